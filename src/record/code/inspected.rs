//! What was asked about classes at any time in a JVM. An answer that is kept unseen can reach every
//! test that touches the class.

use rustc_hash::FxHashSet;
use testsift_trace::{Asker, Members, Use};

use crate::fingerprint::Code;
use crate::record::jvm::Jvm;

#[derive(Default)]
pub struct Inspected<'a> {
    listed: FxHashSet<(&'a str, Members)>,
    kept: FxHashSet<(&'a str, Members)>,
    /// A Java agent can match any part of any declaration.
    is_transformed: bool,
    pub named_by_number: FxHashSet<&'a str>,
}

impl<'a> Inspected<'a> {
    pub fn new(jvm: &'a Jvm, code: &'a Code) -> Self {
        // A subclass from outside the project overrides whatever it can, and no compiler has checked that.
        let needed = jvm.library_needs.values().flatten().filter(|name| code.get(name).is_some());
        Self {
            kept: needed.flat_map(|name| code.lineage(name)).map(|name| (name, Members::Methods)).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, what: &'a Use) {
        match what {
            Use::Reflection { class, members, by } => {
                self.listed.insert((class, *members));
                if *by != Asker::Project {
                    self.kept.insert((class, *members));
                }
            }
            Use::Annotations(class) => drop(self.kept.insert((class, Members::Annotations))),
            Use::Transformer => self.is_transformed = true,
            Use::ClassName(class) => drop(self.named_by_number.insert(class)),
            _ => {}
        }
    }

    pub fn was_listed(&self, class: &str, members: Members) -> bool {
        self.listed.contains(&(class, members))
    }

    pub fn may_be_kept(&self, class: &str, members: Members) -> bool {
        self.is_transformed || self.kept.contains(&(class, members))
    }
}
