//! Decides whether an answer runs a test that a report names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use testsift_classfile::ClassFile;

use crate::checkout::class_files;
use crate::protocol::Answer;
use crate::report::{Test, top_level};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    Runs,
    Skipped,
    /// The names do not tell, so only a real build can.
    Unknown,
}

/// Names, with the descriptors of their overloads.
type Methods = BTreeMap<String, BTreeSet<String>>;

/// The methods of each top-level test class, nested and inherited ones included. They tell a method's
/// name from a display name.
pub struct TestMethods(BTreeMap<String, Methods>);

impl TestMethods {
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let files: Vec<_> =
            folders.iter().flat_map(|folder| class_files(folder)).map(fs::read).collect::<Result<_, _>>()?;
        let parsed = files.iter().filter_map(|bytes| ClassFile::parse(bytes).ok());
        let classes: BTreeMap<_, _> = parsed.map(|class| (class.name.clone(), class)).collect();
        let mut owners = BTreeMap::<_, Methods>::new();
        for (name, class) in &classes {
            let methods = owners.entry(top_level(name).replace('/', ".")).or_default();
            let mut pending = vec![class];
            while let Some(class) = pending.pop() {
                for method in &class.methods {
                    methods.entry(method.name.to_string()).or_default().insert(method.descriptor.to_string());
                }
                pending.extend(class.supertypes.iter().filter_map(|name| classes.get(name)));
            }
        }
        Ok(Self(owners))
    }

    pub fn verdict(&self, answer: &Answer, test: &Test) -> Verdict {
        if !answer.run_classes.contains(&test.owner) {
            return if answer.skip_classes.contains(&test.owner) {
                Verdict::Skipped
            } else {
                Verdict::Unknown
            };
        }
        let skipped: Vec<_> = skipped_in(answer, &test.owner).collect();
        if top_level(&test.class) != test.owner {
            // A suite's member, or a class under a display name. It could be skipped under any name that
            // is not plainly another class's.
            let is_anothers = |name: &String| {
                let owner = name.split(['$', '#']).next().unwrap_or_default();
                owner != test.owner && owner != top_level(&test.class) && answer.run_classes.contains(owner)
            };
            return if answer.skip_tests.iter().all(is_anothers) { Verdict::Runs } else { Verdict::Unknown };
        }
        if skipped.is_empty() {
            return Verdict::Runs;
        }
        let overloads =
            |name| self.0.get(&test.owner).and_then(|all| all.get(method_of(name))).map_or(0, BTreeSet::len);
        if overloads(&test.name) == 0 || skipped.iter().any(|(_, name)| overloads(name) == 0) {
            return Verdict::Unknown;
        }
        let namesakes: Vec<_> =
            skipped.iter().filter(|(_, name)| method_of(name) == method_of(&test.name)).collect();
        let is_this = |(class, name): &&(&str, &str)| {
            let is_whole_method = !name.split('(').next().unwrap_or(name).contains('[');
            *class == test.class && overloads(&test.name) == 1 && (is_whole_method || *name == test.name)
        };
        match (namesakes.is_empty(), namesakes.iter().any(is_this)) {
            (true, _) => Verdict::Runs,
            (_, true) => Verdict::Skipped,
            _ => Verdict::Unknown,
        }
    }
}

/// The class and the rest of each skipped name under a top-level class.
fn skipped_in<'a>(answer: &'a Answer, owner: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let alike = answer.skip_tests.range(owner.to_owned()..).take_while(move |name| name.starts_with(owner));
    alike
        .map(|name| name.split_once('#').unwrap_or((name, "")))
        .filter(move |(class, _)| top_level(class) == owner)
}

/// Without parameters and invocation numbers.
pub fn method_of(name: &str) -> &str {
    name.split(['(', '[', '{']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    fn verdict(skipped: &[&str], owner: &str, class: &str, name: &str) -> Verdict {
        let methods = serde_json::json!({"a.T": {"one": ["()V"], "two": ["(I)V"], "over": ["()V", "(I)V"]}});
        let answer = serde_json::json!({"lines": [], "runClasses": ["a.T"], "skipClasses": ["a.U"], "skipTests": skipped});
        let test = Test { owner: owner.into(), class: class.into(), name: name.into() };
        TestMethods(serde_json::from_value(methods).unwrap())
            .verdict(&serde_json::from_value(answer).unwrap(), &test)
    }

    #[test]
    fn a_method_is_found_behind_its_invocation() {
        assert_eq!(verdict(&["a.T#two(int)"], "a.T", "a.T", "two(int)[3]"), Skipped);
        assert_eq!(verdict(&["a.T$N#one()"], "a.T", "a.T$N", "one"), Skipped);
        assert_eq!(verdict(&["a.T#one()"], "a.T", "a.T", "two(int)[3]"), Runs);
        assert_eq!(verdict(&[], "a.U", "a.U", "anything"), Skipped);
    }

    #[test]
    fn a_doubtful_name_is_never_a_hit() {
        assert_eq!(verdict(&["a.T#one()"], "a.T", "a.T", "a display name"), Unknown);
        assert_eq!(verdict(&["a.T#one()"], "a.T", "a.T", ""), Unknown);
        assert_eq!(verdict(&["a.T#over(int)"], "a.T", "a.T", "over"), Unknown);
        assert_eq!(verdict(&["a.T#one()"], "a.T", "a.T$N", "one"), Unknown);
        assert_eq!(verdict(&["a.T#odd name"], "a.T", "a.T", "one"), Unknown);
        assert_eq!(verdict(&["lib.Member#x"], "a.T", "lib.Member", "x"), Unknown);
        assert_eq!(verdict(&[], "Pretty", "Pretty", "one"), Unknown);
    }
}
