//! The inputs behind running a method, and behind touching a class.

mod inspected;

pub use inspected::Inspected;
use testsift_classfile::flag;
use testsift_trace::{Asker, Members};

use super::inputs::{Builder, Meaning, Touch};
use crate::fingerprint::{ABSENT, Code, Input, Member, References};

impl<'a, 'w: 'a> Builder<'a, 'w> {
    pub fn method(&mut self, meaning: &mut Meaning, class: &'a str, name: &str) {
        let code = self.code;
        // JaCoCo adds methods that the class file lacks.
        let method = code.get(class).and_then(|own| own.methods.iter().find(|method| method.name == name));
        let input = method.map(|method| Input::Method {
            class: code.stable(class).to_owned(),
            key: code.key(class, method).into(),
        });
        self.add_facts(meaning, input);

        // What the method names is the same for every test, so it is stored once.
        let mut named = Meaning::default();
        self.touch(&mut named, class, Touch::Initialised);
        self.add_facts(&mut named, method.into_iter().flat_map(|method| overridden(code, class, method)));
        if let Some(references) =
            self.references_of(class).and_then(|references| references.methods.get(name))
        {
            for class in references.classes.iter().chain(&references.declared) {
                self.touch(&mut named, class, Touch::Named);
            }
            for (owner, field) in &references.fields {
                self.touch(&mut named, owner, Touch::Initialised);
                // A framework's constant can be used without hitting any of its probes.
                named.inherits.extend(self.framework_classes.get(&**owner));
                let input = code
                    .get(owner)
                    .map(|_| Input::Field { class: code.stable(owner).to_owned(), name: field.clone() });
                self.add_facts(&mut named, input);
            }
            for (owner, called) in references.calls.iter().filter(|(_, called)| !called.starts_with("<init>"))
            {
                self.touch(&mut named, owner, Touch::Named);
                // No probe reports a method that has no code.
                let declared = code
                    .known(code.lineage(owner))
                    .find_map(|(_, class)| class.methods.iter().find(|m| m.name == *called));
                if declared.is_some_and(|method| method.is(flag::ABSTRACT) || method.is(flag::NATIVE)) {
                    self.add_facts(
                        &mut named,
                        [Input::Dispatch { class: code.stable(owner).to_owned(), key: called.clone() }],
                    );
                }
            }
        }
        let vertex = self.graph.add();
        (self.graph.at(vertex).facts, self.graph.at(vertex).inherits) = (named.facts, named.inherits);
        meaning.inherits.push(vertex);
    }

    pub fn reflection(&mut self, meaning: &mut Meaning, class: &'a str, members: Members, by: Asker) {
        let code = self.code;
        self.touch(
            meaning,
            class,
            if members == Members::Fields { Touch::Initialised } else { Touch::Named },
        );
        if by == Asker::Project {
            // The JDK looks at the supertypes only for the first to ask for inherited members.
            let classes = code.known(code.lineage(class)).map(|(name, _)| code.stable(name).to_owned());
            self.add_facts(meaning, classes.map(|class| Input::Members { class, members }));
        }
    }

    fn references_of(&self, class: &str) -> Option<&'a References> {
        self.references.get(class)?.as_ref()
    }

    pub fn named(&mut self, name: &'a str) -> Meaning {
        let (mut meaning, code) = (Meaning::default(), self.code);
        let stable = || code.stable(name).to_owned();
        let Some(class) = code.get(name) else {
            // A class that is nowhere on the class path was generated, or is the JDK's.
            let (fact, fingerprint) = self.interner.current(Input::Class(stable()));
            meaning.facts.extend((fingerprint != ABSENT).then_some(fact));
            for needed in self.jvm.library_needs.get(name).into_iter().flatten() {
                self.touch(&mut meaning, needed, Touch::Named);
            }
            return meaning;
        };
        let untraced = class.unreadable.is_some() || self.jvm.unprobed.contains(name);
        // A class with a supertype that the agent has not seen was never linked, so had no instance.
        let linked = code.overrides(name, &self.interner.foreign_types).is_some();
        let inputs = [
            Some(Input::Class(stable())),
            linked.then(|| Input::Overrides(stable())),
            untraced.then_some(Input::AllCode),
            self.inspected.named_by_number.contains(name).then(|| Input::ClassName(stable())),
        ];
        self.add_facts(&mut meaning, inputs.into_iter().flatten());
        let references = self.references_of(name);
        let mut others: Vec<_> = class.supertypes.iter().chain(&class.annotations).collect();
        others.extend(references.into_iter().flat_map(|references| &references.header));
        for members in [Members::Constructors, Members::Methods, Members::Fields, Members::Annotations] {
            // An annotation's retention, elements and defaults are read wherever it is used.
            let is_implied =
                class.is(flag::ANNOTATION) && matches!(members, Members::Methods | Members::Annotations);
            if is_implied || self.inspected.may_be_kept(name, members) {
                self.add_facts(&mut meaning, [Input::Members { class: stable(), members }]);
            }
            if members != Members::Annotations && (is_implied || self.inspected.was_listed(name, members)) {
                let types = references
                    .map(|all| if members == Members::Fields { &all.field_types } else { &all.method_types });
                others.extend(types.into_iter().flatten());
                others.extend(class.member_classes.iter().filter(|_| members == Members::Methods));
            }
        }
        others.into_iter().for_each(|other| self.touch(&mut meaning, other, Touch::Named));
        // The JDK hands out an enum's constants without running any of its code.
        if class.is(flag::ENUM) {
            self.touch(&mut meaning, name, Touch::Initialised);
        }
        meaning
    }

    pub fn initialised(&mut self, name: &'a str) -> Meaning {
        let mut meaning = Meaning::default();
        self.touch(&mut meaning, name, Touch::Named);
        meaning.inherits.extend(self.initialisers.get(name).into_iter().flatten());
        let needs = self.code.get(name).map(|class| &class.supertypes).or(self.jvm.library_needs.get(name));
        needs.into_iter().flatten().for_each(|needed| self.touch(&mut meaning, needed, Touch::Initialised));
        meaning
    }
}

/// The methods that this one ran in place of. A call no longer comes here if one of them loses visibility.
fn overridden(code: &Code, class: &str, method: &Member) -> Vec<Input> {
    if method.is(flag::STATIC) || method.is(flag::PRIVATE) || method.name.starts_with('<') {
        return Vec::new();
    }
    // An abstract one is an input of the code that calls it.
    let is_overridden = |own: &Member| own.name == method.name && !own.is(flag::ABSTRACT);
    (code.known(code.lineage(class)).skip(1))
        .filter(|(_, supertype)| supertype.methods.iter().any(is_overridden))
        .map(|(name, _)| Input::Dispatch {
            class: code.stable(name).into(),
            key: code.key(name, method).into(),
        })
        .collect()
}
