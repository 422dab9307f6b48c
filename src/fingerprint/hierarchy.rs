//! Fingerprints of a class's shape: what can change a test that runs none of the changed code.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use testsift_classfile::flag;
use testsift_trace::Members;

use super::class::Member;
use super::digest::is_accessor;
use super::modifiers::{MODIFIERS, with_modifiers};
use super::{Class, Code, Fingerprint, of};

/// The supertypes from outside the project that the agent has described, by name.
pub type ForeignTypes = BTreeMap<String, ForeignType>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ForeignType {
    pub supertypes: BTreeSet<String>,
    pub methods: BTreeSet<String>,
}

impl Code {
    /// What any user of the class can observe. What only reflection sees has fingerprints of its own.
    pub fn shape(&self, name: &str, class: &Class) -> Fingerprint {
        let initialises = class.methods.iter().any(|method| method.name.starts_with("<clinit>"));
        let package =
            name.rsplit_once('/').and_then(|(package, _)| self.get(&format!("{package}/package-info")));
        of(&(self.resolve(&class.bare_header), initialises, package.map(|info| info.header.hash)))
    }

    /// Which of the class and its supertypes declare a method, and so where a call can land.
    pub fn dispatch(&self, name: &str, key: &str) -> Fingerprint {
        let lineage = self.lineage(name).into_iter();
        of_declarers(
            lineage.filter_map(|class| Some((self.stable(class), self.method(class, key)?.flags.into()))),
        )
    }

    /// The field that a reference through this class finds.
    pub fn field(&self, name: &str, field: &str) -> Fingerprint {
        let declared = self.known(self.lineage(name)).filter_map(|(name, class)| {
            Some((self.stable(name), self.resolve(&class.fields.iter().find(|own| own.name == field)?.body)))
        });
        of_declarers(declared)
    }

    /// The methods that replace one of the JDK's or a library's, whose calls no probe sees.
    /// `None` if the class has a supertype that the agent has not described.
    pub fn overrides(&self, name: &str, foreign: &ForeignTypes) -> Option<Fingerprint> {
        let lineage = self.lineage(name);
        let mut pending: Vec<&str> =
            lineage.iter().copied().filter(|name| self.get(name).is_none()).collect();
        let mut types = BTreeMap::new();
        while let Some(name) = pending.pop() {
            let described = foreign.get(name)?;
            if types.insert(name, described).is_none() {
                pending.extend(described.supertypes.iter().map(String::as_str));
            }
        }
        let mut overrides = BTreeSet::new();
        for (name, class) in self.known(lineage) {
            let replaces =
                |method: &&Member| types.values().any(|described| described.methods.contains(&method.name));
            overrides.extend(
                class
                    .methods
                    .iter()
                    .filter(replaces)
                    .map(|method| (self.stable(name), &method.name, method.is(flag::PRIVATE))),
            );
        }
        Some(of(&overrides))
    }

    /// What reflection lists, in its order. A test class's tests are left out, so that a new one
    /// leaves the others skipped.
    pub fn members(&self, name: &str, class: &Class, members: Members) -> Fingerprint {
        let is_constructor = |method: &&Member| method.name.starts_with("<init>");
        let is_generated =
            |method: &&Member| method.lambda_key.is_some() || is_accessor(method.simple_name());
        match members {
            Members::Annotations => self.resolve(&class.header),
            Members::Fields => of(&self.declarations(name, &class.fields)),
            Members::Constructors => {
                of(&self.declarations(name, class.methods.iter().filter(is_constructor)))
            }
            Members::Methods => {
                let (tests, others): (Vec<_>, Vec<_>) =
                    class.methods.iter().partition(|method| self.is_test(name, method));
                let generated =
                    if tests.is_empty() { others.iter().copied().filter(is_generated).count() } else { 0 };
                let listed = others
                    .into_iter()
                    .filter(|method| !method.name.starts_with('<') && !is_generated(method));
                let member_classes: Vec<_> =
                    class.member_classes.iter().map(|name| self.stable(name)).collect();
                of(&(self.declarations(name, listed), generated, member_classes))
            }
        }
    }

    pub(super) fn declarations<'a>(
        &self,
        class: &str,
        members: impl IntoIterator<Item = &'a Member>,
    ) -> Vec<Fingerprint> {
        members
            .into_iter()
            .map(|member| of(&(self.key(class, member), self.resolve(&member.declaration))))
            .collect()
    }

    /// What a search for annotated classes reads of a class. `None` if no usual filter accepts it.
    pub fn scanned(&self, name: &str) -> Option<Fingerprint> {
        const PLAIN_SUPERTYPES: [&str; 4] =
            ["java/lang/Object", "java/lang/Record", "java/lang/Enum", "java/io/Serializable"];
        let class = self.get(name)?;
        let is_for_tests = |annotation: &String| {
            ["/test/", "org/junit/", "org/mockito/", "org/testcontainers/"]
                .iter()
                .any(|part| annotation.contains(part))
        };
        let is_test_class = class.annotations.iter().all(is_for_tests) && self.holds_tests(name);
        // Spring Data finds a repository's custom code by this ending alone.
        let is_plain = !name.ends_with("Impl")
            && class.annotations.is_empty()
            && class.supertypes.iter().all(|name| PLAIN_SUPERTYPES.contains(&name.as_str()));
        if class.unreadable.is_none()
            && (is_plain || is_test_class || class.place.is_some() || class.is(flag::SYNTHETIC))
        {
            return None;
        }
        let factories = class
            .methods
            .iter()
            .filter(|method| method.annotations.iter().any(|name| name.ends_with("/Bean")));
        Some(of(&(self.resolve(&class.header), self.declarations(name, factories))))
    }
}

/// Combines what each class declares. A member that only one declares keeps its modifiers apart.
fn of_declarers<'a>(declarers: impl Iterator<Item = (&'a str, Fingerprint)>) -> Fingerprint {
    match declarers.collect::<Vec<_>>()[..] {
        [(class, member)] => with_modifiers(of(&(class, member & !MODIFIERS)), member),
        ref several => of(&several),
    }
}
