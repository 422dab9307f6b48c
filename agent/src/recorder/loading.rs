//! What is recorded when a class loads.

use testsift_trace::{Record, Use};

use super::Recorder;
use crate::hooks::jacoco;
use crate::jvm::{Env, Object};
use crate::origin::Origin;
use crate::state;

impl Recorder {
    pub fn class_loaded(&mut self, name: &str, origin: Origin) {
        match origin {
            Origin::JUnit => self.add_to_jvm(Use::Class(name.into())),
            Origin::Framework(framework) => self.add_to_framework(framework, Use::Class(name.into())),
            Origin::BuildTool if jacoco::is_runtime(name) => self.write(&Record::Jacoco),
            _ => {}
        }
    }

    pub fn class_prepared(&mut self, env: Env, class: Object) {
        let name = class.class_name();
        let origin = Origin::of_caller(&name, &self.classes.brief);
        if !state::is_watched(origin) {
            return;
        }
        let supertypes = class.supertypes();
        self.state.watch_statics(
            &name,
            class,
            supertypes.iter().map(|supertype| supertype.class_name()).collect(),
        );
        if origin == Origin::Project {
            supertypes.into_iter().for_each(|supertype| self.describe_foreign_type(env, supertype));
        }
    }

    /// The binary reads no JDK, yet must know which new methods override one of the JDK's.
    fn describe_foreign_type(&mut self, env: Env, class: Object) {
        let name = class.class_name();
        if self.classes.brief.project_classes.contains(&name) || !self.described_types.insert(name.clone()) {
            return;
        }
        let methods = class.methods().into_iter().filter_map(|method| env.method_name(method));
        let methods = methods.filter(|method| !method.starts_with('<')).collect();
        let supertypes = class.supertypes();
        let names = supertypes.iter().map(|supertype| supertype.class_name()).collect();
        self.write(&Record::ForeignType { class: name, supertypes: names, methods });
        supertypes.into_iter().for_each(|supertype| self.describe_foreign_type(env, supertype));
    }
}
