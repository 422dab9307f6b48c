//! Fingerprints of what JUnit reads from a test class by reflection.

use std::collections::BTreeSet;

use testsift_classfile::flag;

use super::class::Member;
use super::{Code, Fingerprint, of};

const TEST_ANNOTATIONS: [&str; 4] = ["Test", "TestFactory", "TestTemplate", "Theory"];
const TESTNG_TEST: &str = "org/testng/annotations/Test";
const ORDER_ANNOTATIONS: [&str; 4] = [
    "org/junit/FixMethodOrder",
    "org/junit/runner/OrderWith",
    "org/junit/jupiter/api/TestMethodOrder",
    "org/junit/jupiter/api/TestClassOrder",
];

impl Code {
    /// The annotations, and those on the project's annotations among them.
    fn with_meta_annotations<'a>(
        &'a self,
        annotations: impl IntoIterator<Item = &'a String>,
    ) -> Vec<&'a str> {
        let distinct: BTreeSet<_> = annotations.into_iter().map(String::as_str).collect();
        self.reachable(distinct, |class| class.annotations.iter())
    }

    /// When in doubt it is no test, and then adding it runs its siblings.
    pub fn is_test(&self, class: &str, method: &Member) -> bool {
        if method.annotations.is_empty() {
            return method.name.starts_with("test")
                && self.lineage(class).contains(&"junit/framework/TestCase");
        }
        let annotations = self.with_meta_annotations(&method.annotations).into_iter();
        let names: Vec<_> = annotations
            .filter(|name| self.get(name).is_none())
            .filter_map(|name| name.rsplit('/').next())
            .collect();
        names.iter().any(|name| TEST_ANNOTATIONS.iter().any(|ending| name.ends_with(ending)))
            && !names.iter().any(|name| name.starts_with("Before") || name.starts_with("After"))
    }

    pub fn holds_tests(&self, name: &str) -> bool {
        self.known(self.lineage(name))
            .any(|(name, class)| class.methods.iter().any(|method| self.is_test(name, method)))
    }

    pub fn declares_order(&self, name: &str) -> bool {
        let annotations = self.known(self.lineage(name)).flat_map(|(_, class)| &class.annotations);
        self.with_meta_annotations(annotations).iter().any(|name| ORDER_ANNOTATIONS.contains(name))
    }

    /// The declarations of the chosen members of `classes`, in any order, and of their annotations.
    fn declared(&self, classes: Vec<&str>, chosen: impl Fn(&str, &Member) -> bool) -> Option<Fingerprint> {
        let mut parts = BTreeSet::new();
        for (name, class) in self.known(classes) {
            let members: Vec<_> =
                class.fields.iter().chain(&class.methods).filter(|member| chosen(name, member)).collect();
            let annotations =
                self.with_meta_annotations(members.iter().flat_map(|member| &member.annotations));
            for (name, annotation) in self.known(annotations) {
                parts.insert((
                    name,
                    of(&(annotation.header.hash, self.declarations(name, &annotation.methods))),
                ));
            }
            parts.extend(
                self.declarations(name, members)
                    .into_iter()
                    .map(|declaration| (self.stable(name), declaration)),
            );
        }
        (!parts.is_empty()).then(|| of(&parts))
    }

    /// One test method's annotations and parameters. `None` if no project class declares it.
    pub fn test_declaration(&self, class: &str, method: &str) -> Option<Fingerprint> {
        self.declared(self.lineage(class), |_, member| {
            member.name.strip_prefix(method).is_some_and(|rest| rest.starts_with('('))
        })
    }

    /// What JUnit runs around each test of a class: constructors, lifecycle methods, rules and extensions.
    pub fn fixture(&self, class: &str) -> Option<Fingerprint> {
        self.declared(self.lineage(class), |class, member| {
            matches!(member.simple_name(), "<init>" | "suite") && !member.is(flag::SYNTHETIC)
                || !member.annotations.is_empty() && !self.is_test(class, member)
        })
    }

    /// A top-level class with all that it inherits and nests.
    pub fn test_family<'a>(&'a self, owner: &'a str) -> Vec<&'a str> {
        self.reachable([owner], |class| class.supertypes.iter().chain(&class.member_classes))
    }

    /// All that decides which tests a top-level class holds.
    pub fn roster(&self, owner: &str) -> Fingerprint {
        let family = self.test_family(owner);
        let headers: Vec<_> =
            self.known(family.clone()).map(|(name, class)| (name, self.resolve(&class.header))).collect();
        // On a class, TestNG's annotation makes a test of every public method.
        let all_are_tests = self
            .known(family.clone())
            .any(|(_, class)| class.annotations.iter().any(|name| name == TESTNG_TEST));
        let may_be_test = |_: &str, member: &Member| {
            all_are_tests && member.is(flag::PUBLIC)
                || !member.annotations.is_empty()
                || member.name.starts_with("test")
                || member.simple_name() == "suite"
        };
        of(&(headers, self.declared(family, may_be_test)))
    }
}
