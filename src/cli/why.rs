//! `testsift why`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use testsift_trace::Outcome;

use super::status::{next_selection, when};
use crate::fingerprint::{ABSENT, Input};
use crate::select::{Cause, Decision, Plan, Reason, Selection};
use crate::settings;
use crate::store::{Fact, History, Store};

const SUGGESTIONS: usize = 3;

pub fn why(root: &Path, query: &str, list_inputs: bool) -> Result<Vec<String>> {
    let store = Store::open(root)?;
    let plans = store.last_plans::<Plan>()?;
    let (mut lines, mut known) = (Vec::new(), BTreeSet::new());
    for plan in &plans {
        let history = store.history(&plan.target.name)?;
        let tests = history
            .classes
            .iter()
            .flat_map(|(owner, class)| class.tests.keys().map(move |name| (owner, name)));
        let (asked, others): (Vec<_>, Vec<_>) = tests.partition(|(_, name)| is_asked_for(name, query));
        known.extend(others.into_iter().map(|(_, name)| name.clone()));
        let next = if asked.is_empty() { None } else { next_selection(&store, root, plan, &history)? };
        for (owner, name) in asked {
            lines.push(if plans.len() > 1 {
                format!("{name} in {}", plan.target.name)
            } else {
                name.clone()
            });
            let last = decision(&plan.selection, owner, name);
            lines.push(format!(
                "  last build  {}",
                explain(last.as_ref(), ["selected it", "skipped it"], &history)
            ));
            if let Some(next) = &next {
                let next = decision(next, owner, name);
                lines.push(format!(
                    "  next build  {}",
                    explain(next.as_ref(), ["runs it", "skips it"], &history)
                ));
            }
            let latest = history.classes[owner].tests[name].last();
            let facts = latest.map(|trace| history.facts_with_sources(trace)).unwrap_or_default();
            lines.extend(facts.iter().filter_map(|(fact, _)| external_note(fact)));
            if list_inputs {
                let inputs: BTreeSet<_> =
                    facts.iter().map(|(fact, through)| (through, &fact.input)).collect();
                lines.extend(inputs.into_iter().map(|(through, input)| match through {
                    Some(scope) => format!("  input       {input}, through {scope}"),
                    None => format!("  input       {input}"),
                }));
                lines.dedup();
            }
        }
    }
    if lines.is_empty() {
        bail!("no recorded test is named {query}{}", suggest(query, &known));
    }
    Ok(lines)
}

/// Names match as people type them: with or without package and parameters, `#` or `.`.
fn plain(name: &str) -> String {
    name.split('(').next().unwrap_or(name).trim().replace(['#', '$', '/'], ".")
}

fn is_asked_for(name: &str, query: &str) -> bool {
    format!(".{}.", plain(name)).contains(&format!(".{}.", plain(query)))
}

fn suggest(query: &str, known: &BTreeSet<String>) -> String {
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

fn decision(selection: &Selection, owner: &str, name: &str) -> Option<Decision> {
    let class = selection.get(owner)?;
    class.tests.get(name).cloned().or_else(|| class.open.as_ref().map(|_| Decision::Run(Reason::New)))
}

fn explain(decision: Option<&Decision>, [runs, skips]: [&str; 2], history: &History) -> String {
    let reason = match decision {
        None => return "has no such test".into(),
        Some(Decision::Run(reason)) => reason,
        Some(Decision::Skip(proof)) => {
            let outcome =
                if proof.outcome == Outcome::Skipped { "was disabled or assumed away" } else { "passed" };
            let date =
                history.runs.get(&proof.run).map(|run| format!(" on {}", when(run))).unwrap_or_default();
            return format!("{skips}: it {outcome}{date}, and no input of that run differs");
        }
    };
    format!(
        "{runs}: {}",
        match reason {
            Reason::New => "no pass of it was recorded".into(),
            Reason::Changed(Cause { input, through: None }) => format!("this changed: {input}"),
            Reason::Changed(Cause { input, through: Some(scope) }) =>
                format!("this changed: {input}, which it uses through {scope}"),
            Reason::Failed => "it failed last time, on the same inputs".into(),
            Reason::Flaky => "it is flaky: it has both passed and failed on these inputs".into(),
            Reason::ClassFailed => "its class failed last time, outside its tests".into(),
            Reason::WithItsClass =>
                "the tests of its class share state or an order, or their runner cannot be filtered".into(),
            Reason::Always => format!("`always-run` in {} names it", settings::FILE),
            Reason::Expired { days } => format!("its pass is {days} days old; see `max-age-days`"),
            Reason::Forced(reason) => format!("no test was skipped, because {reason}"),
        }
    )
}

/// Says that another process ties the test to the whole project, and how to untie it.
fn external_note(fact: &Fact) -> Option<String> {
    let Input::External(name) = &fact.input else { return None };
    let line = format!("independent = [{}]", toml::Value::from(name.as_str()));
    let remedy = format!("If {name} holds none of the project's code, put `{line}` in {}", settings::FILE);
    (fact.fingerprint != ABSENT)
        .then(|| format!("  note        it uses {name}, so any change to the project runs it. {remedy}"))
}
