//! Adds probes and hooks to a class as it loads.

use std::borrow::Cow;
use std::collections::BTreeSet;

use testsift_classfile::{ClassFile, Editor, Member, Patch, Result, flag, op};
use testsift_trace::{Record, Use, UseId};

use crate::bridge::Hits;
use crate::jvm::Env;
use crate::origin::Origin;
use crate::recorder::Site;
use crate::state::Slot;
use crate::{Agent, counters, hooks};

const INITIALISER: &str = "<clinit>";

/// The static state that some code can reach.
#[derive(Default)]
struct StateAccess {
    slots: BTreeSet<Slot>,
    /// The project's that it reads objects from, by name and descriptor.
    instance_fields: BTreeSet<(String, String)>,
    /// It assigns a static field or fetches a static collection, as code that fills a cache does.
    may_store: bool,
}

impl Agent {
    /// The class's new bytes, or `None` to leave it alone.
    pub(crate) fn rewrite(
        &self,
        env: Env,
        name: Option<Cow<str>>,
        boot: bool,
        bytes: &[u8],
    ) -> Option<Vec<u8>> {
        let name = name.or_else(|| Some(ClassFile::parse(bytes).ok()?.name))?;
        let origin = if boot { Origin::Jdk } else { Origin::of(&name, &self.brief) };
        self.recorder().class_loaded(&name, origin);
        let hooked = hooks::of_class(&name).next().is_some();
        if !hooked && matches!(origin, Origin::Jdk | Origin::BuildTool) {
            return None;
        }
        let mut whole = true;
        let rewritten = ClassFile::parse(bytes).and_then(|class| self.patch(&class, origin, &mut whole));
        if !whole || rewritten.is_err() {
            match origin {
                _ if hooked => self.give_up(format!("{name} cannot take its hooks")),
                Origin::Project => self.recorder().write(&Record::Unprobed { class: name.into() }),
                _ => self.recorder().add_to_jvm(Use::AllCode),
            }
        }
        if !boot {
            self.add_pages(env);
        }
        rewritten.ok().flatten()
    }

    /// Clears `whole` if a method could not be patched.
    fn patch(&self, class: &ClassFile, origin: Origin, whole: &mut bool) -> Result<Option<Vec<u8>>> {
        let mut editor = Editor::new(class);
        let mut patches: Vec<Patch> = class.methods.iter().map(|_| Patch::default()).collect();
        match origin {
            Origin::Project => self.probe_each_method(class, &mut editor, &mut patches)?,
            Origin::Library => self.probe_as_one_class(class, &mut editor, &mut patches)?,
            Origin::Framework(name) => self.probe_as_framework(name, class, &mut editor, &mut patches),
            Origin::Jdk | Origin::BuildTool | Origin::JUnit => {}
        }
        if let Err(method) = hooks::add(class, &mut editor.pool, &mut patches) {
            self.give_up(format!("{} has no method {method} to hook", class.name));
        }
        let mut changed = false;
        for (method, patch) in class.methods.iter().zip(patches).filter(|(_, patch)| patch.stack > 0) {
            *whole &= editor.patch(method, patch).is_ok();
            changed = true;
        }
        changed.then(|| editor.finish()).transpose()
    }

    fn probe_each_method(&self, class: &ClassFile, editor: &mut Editor, patches: &mut [Patch]) -> Result<()> {
        let counters = counters::of(class)?;
        self.recorder().state().exempt(&class.name, counters);
        let (mut hits, is_covered) = (Hits::default(), self.brief.covered_classes.contains(&*class.name));
        for (method, patch) in class.methods.iter().zip(patches) {
            let mut access = StateAccess::default();
            self.find_state_access(class, method, &mut access)?;
            let what = Use::Method {
                class: class.name.to_string(),
                method: format!("{}{}", method.name, method.descriptor),
            };
            let code = self.number_code(what, &mut access);
            if is_covered {
                self.recorder().coverage().add_method(&class.name, code);
            }
            self.add_probe(editor, &mut hits, (class, method), patch, code);
            if access.may_store && method.name != INITIALISER {
                hooks::add_store_check(&mut editor.pool, patch, self.recorder().probe(code, Site::Return));
            }
        }
        Ok(())
    }

    fn probe_as_one_class(
        &self,
        class: &ClassFile,
        editor: &mut Editor,
        patches: &mut [Patch],
    ) -> Result<()> {
        let counters = counters::of(class)?;
        self.recorder().state().exempt(&class.name, counters);
        let mut access = StateAccess::default();
        for method in &class.methods {
            self.find_state_access(class, method, &mut access)?;
        }
        self.describe_library(class, access.slots.iter().map(|slot| slot.class.clone()).collect());
        let code = self.number_code(Use::Class(class.name.to_string()), &mut access);
        let mut hits = Hits::default();
        for (method, patch) in class.methods.iter().zip(patches) {
            self.add_probe(editor, &mut hits, (class, method), patch, code);
        }
        Ok(())
    }

    /// Whoever calls a framework's instance method made that instance, inherits the scope that did,
    /// or read it from a static field. So other methods need no probe.
    fn probe_as_framework(&self, name: &str, class: &ClassFile, editor: &mut Editor, patches: &mut [Patch]) {
        let code = self.recorder().code(Use::Framework(name.into()), []);
        let mut hits = Hits::default();
        for (method, patch) in class.methods.iter().zip(patches) {
            if method.is(flag::PUBLIC | flag::STATIC) || method.name == "<init>" && method.is(flag::PUBLIC) {
                self.add_probe(editor, &mut hits, (class, method), patch, code);
            }
        }
    }

    fn number_code(&self, what: Use, access: &mut StateAccess) -> UseId {
        let mut recorder = self.recorder();
        let code = recorder.code(what, std::mem::take(&mut access.slots));
        for (name, descriptor) in &access.instance_fields {
            recorder.state().gates().add_user(name, descriptor, code);
        }
        code
    }

    fn add_probe(
        &self,
        editor: &mut Editor,
        hits: &mut Hits,
        (class, method): (&ClassFile, &Member),
        patch: &mut Patch,
        code: UseId,
    ) {
        if method.name == INITIALISER {
            self.recorder().name_initialiser(code, &class.name);
            hooks::add_initialiser_scope(&mut editor.pool, patch, code);
        } else {
            patch.on_entry.extend(hits.code(&mut editor.pool, self.recorder().probe(code, Site::Entry)));
            patch.stack = 1;
        }
    }

    fn describe_library(&self, class: &ClassFile, mut needs: BTreeSet<String>) {
        needs.extend(class.supertypes.iter().map(|name| name.to_string()));
        needs.retain(|name| *name != class.name && Origin::of(name, &self.brief) != Origin::Jdk);
        if !needs.is_empty() {
            self.recorder()
                .write(&Record::Library { class: class.name.to_string(), needs: Vec::from_iter(needs) });
        }
    }

    fn find_state_access(&self, class: &ClassFile, method: &Member, access: &mut StateAccess) -> Result<()> {
        let Some(code) = method.code(&class.pool)? else { return Ok(()) };
        if !method.is(flag::STATIC) {
            access.slots.insert(Slot::shared_instances(&class.name));
            // The JDK hands out an enum's constants without reading its fields again.
            if class.flags & flag::ENUM != 0 {
                access.slots.insert(Slot { class: class.name.to_string(), field: "$VALUES".into() });
            }
        }
        for instruction in code.instructions()? {
            let (op::GETSTATIC..=op::PUTFIELD, Some((index, _))) =
                (instruction.opcode, instruction.constant())
            else {
                continue;
            };
            let field = class.pool.member(index)?;
            if instruction.opcode >= op::GETFIELD {
                if instruction.opcode == op::GETFIELD
                    && field.descriptor.len() > 1
                    && self.brief.project_classes.contains(&*field.owner)
                {
                    access.instance_fields.insert((field.name.into_owned(), field.descriptor.into_owned()));
                }
            } else if Origin::of(&field.owner, &self.brief) != Origin::Jdk {
                access.may_store |=
                    instruction.opcode == op::PUTSTATIC || field.descriptor.starts_with("Ljava/util/");
                access.slots.insert(Slot { class: field.owner.into_owned(), field: field.name.into_owned() });
            }
        }
        Ok(())
    }
}
