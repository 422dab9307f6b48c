//! Names match as people type them: with or without package and parameters, `#` or `.`.

use std::collections::BTreeSet;

const SUGGESTIONS: usize = 3;

fn plain(name: &str) -> String {
    name.split('(').next().unwrap_or(name).trim().replace(['#', '$', '/'], ".")
}

/// Parameters pick among overloads.
pub fn has_parameters_of(name: &str, query: &str) -> bool {
    let parameters = |text: &str| Some(text.split_once('(')?.1.replace([' ', ')'], ""));
    parameters(query).is_none_or(|asked| parameters(name) == Some(asked))
}

pub fn is_asked_for(name: &str, query: &str) -> bool {
    format!(".{}.", plain(name)).contains(&format!(".{}.", plain(query)))
}

pub fn suggest(query: &str, known: &BTreeSet<String>) -> String {
    let query = plain(query).to_lowercase();
    let likeness = |name: &String| {
        let name = plain(name).to_lowercase();
        let parts: Vec<_> = name.split('.').collect();
        let candidates = parts.windows(query.split('.').count().min(parts.len()));
        candidates
            .map(|part| strsim::normalized_damerau_levenshtein(&query, &part.join(".")))
            .fold(0.0, f64::max)
    };
    let mut near: Vec<_> = known
        .iter()
        .map(|name| (likeness(name), name.as_str()))
        .filter(|&(likeness, _)| likeness > 0.6)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names: Vec<_> = near.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect();
    if names.is_empty() { String::new() } else { format!("; did you mean {}?", names.join(" or ")) }
}
