//! The methods that differ from a baseline, as a report lists them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Targets;
use super::model::{Change, Group, Method, Share};
use crate::baseline::{Earlier, Module, Project};
use crate::diff::{self, Kind};
use crate::fingerprint::Fingerprint;
use crate::outline::{Outline, Part, SourceMethod};
use crate::words;

pub struct Changes<'a> {
    /// In the report's order.
    pub methods: Vec<Method>,
    /// Numbered as `methods` are.
    pub targets: Targets<'a>,
    /// The changes that cannot be told by method.
    pub gaps: Vec<String>,
}

#[derive(Default)]
struct Extent {
    line: Option<u32>,
    size: u32,
    /// Those that can run, which an anonymous class's declaration cannot.
    parts: Vec<Fingerprint>,
}

impl<'a> Changes<'a> {
    pub fn new(project: &'a Project, earlier: Option<&'a Earlier>) -> Self {
        let (mut found, mut unreadable, nothing) = (Vec::new(), Vec::new(), Outline::new());
        for (folder, old) in earlier.iter().flat_map(|earlier| &earlier.modules) {
            let module = project.modules.get(folder);
            let new = module.map_or(&nothing, |module| &module.outline);
            let changes = diff::diff(old, new);
            let mut extents = module.filter(|_| !changes.is_empty()).map(extents).unwrap_or_default();
            for diff::Change { kind, class, method: key } in changes {
                if let Some(why) = new.get(&class).and_then(|class| class.unreadable.as_ref()) {
                    unreadable.extend(key.is_none().then(|| format!("{} ({why})", words::dotted(&class))));
                    continue;
                }
                let Some(key) = key else { continue };
                let [before, after] = [old, new].map(|outline| outline.get(&class)?.methods.get(&key));
                if !after.or(before).is_some_and(|method| method.is_testable) {
                    continue;
                }
                let package = words::package(&class);
                let source = module.and_then(|module| module.code.get(&class)?.source_file.as_ref());
                let Extent { line, size, parts } =
                    extents.remove(&(class.clone(), key.clone())).unwrap_or_default();
                let method = Method {
                    change: match kind {
                        Kind::Added => Change::Added,
                        Kind::Changed => Change::Changed,
                        Kind::Removed => Change::Removed,
                    },
                    module: folder.clone(),
                    package: words::dotted(package),
                    class: words::class(&class),
                    signature: words::method(&class, &key),
                    file: source.map(|file| {
                        if package.is_empty() { file.clone() } else { format!("{package}/{file}") }
                    }),
                    line,
                    size,
                    tests: 0,
                };
                found.push((method, folder, new_parts(before, parts)));
            }
        }
        found.sort_by_cached_key(|(it, ..)| {
            [&it.module, &it.package, &it.class, &it.signature].map(String::clone)
        });
        let gap = || {
            format!("classes changed that cannot be compared by method: {}", words::some_of(&unreadable, 3))
        };
        let gaps = Vec::from_iter((!unreadable.is_empty()).then(gap));
        let mut changes = Self { methods: Vec::new(), targets: Targets::new(project), gaps };
        for (method, folder, parts) in found {
            changes.methods.push(method);
            changes.targets.add(folder, parts);
        }
        changes
    }
}

/// Running a method does not cover a change that is all inside a lambda which it only creates.
fn new_parts(before: Option<&SourceMethod>, parts: Vec<Fingerprint>) -> Vec<Fingerprint> {
    let is_new = |part: &Fingerprint| before.is_none_or(|before| !before.parts.contains(part));
    let new: Vec<_> = parts.iter().copied().filter(is_new).collect();
    if new.is_empty() { parts } else { new }
}

/// By class and method of the source.
fn extents(module: &Module) -> FxHashMap<(String, String), Extent> {
    let mut all = FxHashMap::<_, Extent>::default();
    for (name, class) in module.code.iter() {
        for member in &class.methods {
            let Some(part) = Part::of(&module.code, name, member) else { continue };
            let extent = all.entry((part.class, part.method)).or_default();
            extent.line = extent.line.into_iter().chain(member.first_line.map(u32::from)).min();
            extent.size += member.size;
            extent.parts.push(part.fingerprint);
        }
    }
    all
}

/// The change coverage of each package, or of each class.
pub fn groups(methods: &[Method], by_class: bool) -> Vec<Group> {
    let mut all = BTreeMap::<_, Share>::new();
    for method in methods.iter().filter(|method| method.change != Change::Removed) {
        let share =
            all.entry((&method.module, &method.package, by_class.then_some(&method.class))).or_default();
        share.total += 1;
        share.covered += usize::from(method.tests > 0);
    }
    let group = |((module, package, class), coverage): ((&String, &String, Option<&String>), _)| Group {
        module: module.clone(),
        package: package.clone(),
        class: class.cloned(),
        coverage,
    };
    all.into_iter().map(group).collect()
}
