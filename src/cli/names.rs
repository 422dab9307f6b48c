//! Names match as people type them: with or without package and parameters, `#` or `.`.

use std::collections::BTreeSet;

const SUGGESTIONS: usize = 3;

fn plain(name: &str) -> String {
    name.split('(').next().unwrap_or(name).trim().replace(['#', '$', '/'], ".")
}

/// Parameters pick among overloads. They may be pasted from the source, with names and type arguments.
pub fn has_parameters(types: &[String], query: &str) -> bool {
    let Some((_, list)) = query.split_once('(') else { return true };
    let mut depth = 0;
    let is_kept = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    let list: String = list.chars().take_while(|&c| c != ')').filter(is_kept).collect();
    let list = list.replace("...", "[] ").replace(" [", "[");
    let is_type = |word: &&str| *word != "final" && !word.starts_with('@');
    let asked: Vec<_> = list.split(',').filter_map(|it| it.split_whitespace().find(is_type)).collect();
    let fits =
        |(own, asked): (&String, &&str)| format!(".{}", plain(own)).ends_with(&format!(".{}", plain(asked)));
    types.len() == asked.len() && types.iter().zip(&asked).all(fits)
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
