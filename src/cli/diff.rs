//! `testsift diff`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::diff::{self, Change, Kind};
use crate::outline::read_release;
use crate::words;

pub fn diff(old: &Path, new: &Path) -> Result<Vec<String>> {
    let (old, new) = rayon::join(|| read_release(old), || read_release(new));
    let (old, new) = (old?, new?);
    let changes = diff::diff(&old, &new);
    let mut lines = Vec::new();
    for of_class in changes.chunk_by(|a, b| a.class == b.class) {
        let name = &of_class[0].class;
        lines.push(words::dotted(name));
        match [&new, &old].iter().find_map(|outline| outline.get(name)?.unreadable.as_ref()) {
            Some(why) => {
                lines.push(format!("  changed  its bytes, which cannot be compared by method: {why}"))
            }
            None => lines.extend(of_class.iter().map(line)),
        }
    }
    let methods =
        |kind| changes.iter().filter(|change| change.kind == kind && change.method.is_some()).count();
    let classes: BTreeSet<_> = changes.iter().map(|change| &change.class).collect();
    lines.push(match classes.len() {
        0 => "no changes".into(),
        classes => format!(
            "{} changed, {} added and {} removed in {}",
            words::count(methods(Kind::Changed), "method"),
            words::number(methods(Kind::Added)),
            words::number(methods(Kind::Removed)),
            words::count(classes, "class")
        ),
    });
    Ok(lines)
}

fn line(change: &Change) -> String {
    let what = match (&change.method, change.kind) {
        (Some(key), _) => words::method(&change.class, key),
        (None, Kind::Changed) => "the class's declaration or fields".into(),
        (None, _) => "the class".into(),
    };
    format!("  {:<7}  {what}", format!("{:?}", change.kind).to_lowercase())
}
