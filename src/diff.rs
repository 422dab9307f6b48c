//! The methods that differ between two builds.

use std::collections::{BTreeMap, BTreeSet};

use testsift_classfile::flag;

use crate::fingerprint::{Code, Fingerprint, of};
use crate::words;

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

/// Each method of the source, with the lambdas and anonymous classes inside it.
fn source_methods(code: &Code) -> BTreeMap<(String, Option<String>), BTreeSet<Fingerprint>> {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, class) in code.iter() {
        let stable = code.stable(name);
        let mut add = |key: Option<&str>, part: Fingerprint| {
            let (owner, holder) = words::source_method(stable, key.unwrap_or_default());
            let holder = (!holder.is_empty()).then(|| holder.to_owned());
            all.entry((owner.to_owned(), holder)).or_default().insert(of(&(stable, key, part)));
        };
        add(None, code.resolve(&class.header));
        class.fields.iter().for_each(|field| add(None, of(&(&field.name, code.resolve(&field.declaration)))));
        for method in
            class.methods.iter().filter(|method| !method.is(flag::SYNTHETIC) || method.lambda_key.is_some())
        {
            add(
                Some(&code.key(name, method)),
                of(&(code.resolve(&method.body), code.resolve(&method.declaration))),
            );
        }
    }
    all
}

/// Sorted by class, then by method.
pub fn diff(old: &Code, new: &Code) -> Vec<Change> {
    let (old, new) = (source_methods(old), source_methods(new));
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let change = |key: &(String, Option<String>)| {
        let kind = match (old.get(key), new.get(key)) {
            (None, _) => Kind::Added,
            (_, None) => Kind::Removed,
            (before, after) if before != after => Kind::Changed,
            _ => return None,
        };
        Some(Change { kind, class: key.0.clone(), method: key.1.clone() })
    };
    keys.into_iter().filter_map(change).collect()
}
