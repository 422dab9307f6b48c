//! The methods that differ between two builds.

use std::collections::{BTreeSet, HashSet};

use crate::outline::{Outline, SourceClass, SourceMethod};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, PartialEq)]
pub struct Change {
    pub kind: Kind,
    pub class: String,
    /// A method's name and descriptor, or `None` for the class's header and fields.
    pub method: Option<String>,
}

fn kind<T: PartialEq>(old: Option<T>, new: Option<T>) -> Option<Kind> {
    match (old, new) {
        (None, _) => Some(Kind::Added),
        (_, None) => Some(Kind::Removed),
        (old, new) => (old != new).then_some(Kind::Changed),
    }
}

/// Sorted by class, then by method.
pub fn diff(old: &Outline, new: &Outline) -> Vec<Change> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let classes = names.into_iter().map(|name| (name, old.get(name), new.get(name)));
    let classes: Vec<_> = classes.filter(|(_, old, new)| old != new).collect();

    // A changed `case` label shows in no method's code. Unless a method that shares the labels did
    // change, each of them may be the one.
    let mut explained = HashSet::new();
    for (_, old, new) in classes.iter().flat_map(|&(_, old, new)| methods(old, new)) {
        if old.map(|old| &old.parts) != new.map(|new| &new.parts) {
            explained.extend([old, new].into_iter().filter_map(|method| method?.switch_labels));
        }
    }
    let is_explained = |method: &SourceMethod| method.switch_labels.is_some_and(|it| explained.contains(&it));

    let mut changes = Vec::new();
    for (name, old, new) in classes {
        let mut add = |kind: Option<Kind>, method: Option<&String>| {
            changes.extend(kind.map(|kind| Change { kind, class: name.clone(), method: method.cloned() }))
        };
        add(kind(old.map(|old| &old.declaration), new.map(|new| &new.declaration)), None);
        for (key, old, new) in methods(old, new) {
            match [old, new].into_iter().flatten().any(is_explained) {
                true => add(kind(old.map(|old| &old.parts), new.map(|new| &new.parts)), Some(key)),
                false => add(kind(old, new), Some(key)),
            }
        }
    }
    changes
}

/// Each method of either version, with what it is in both.
fn methods<'a>(
    old: Option<&'a SourceClass>,
    new: Option<&'a SourceClass>,
) -> impl Iterator<Item = (&'a String, Option<&'a SourceMethod>, Option<&'a SourceMethod>)> {
    let keys: BTreeSet<_> = [old, new].into_iter().flatten().flat_map(|class| class.methods.keys()).collect();
    let find = |class: Option<&'a SourceClass>, key: &String| class?.methods.get(key);
    keys.into_iter().map(move |key| (key, find(old, key), find(new, key)))
}
