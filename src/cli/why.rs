//! `testsift why`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::names::{is_asked_for, suggest};
use crate::fingerprint::{ABSENT, Input, World};
use crate::report::call_path::CallPaths;
use crate::select::{Decision, Plan, Reason, Selection};
use crate::settings;
use crate::store::{Fact, History, Store};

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
        let (mut world, mut next) = (None, None);
        if !asked.is_empty() && plan.is_compiled_in(root) && plan.can_judge(&history) {
            let world = world.insert(World::scan(&plan.target, &store.cache(), None)?);
            next = Some(world.select(&history, &store.cache())?.selection);
            world.class_path.load_classes(&store.cache())?;
        }
        let paths = world.as_ref().map(|world| CallPaths::new(&world.class_path)).transpose()?;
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
            let next = next.as_ref().map(|next| decision(next, owner, name));
            if let Some(next) = &next {
                lines.push(format!(
                    "  next build  {}",
                    explain(next.as_ref(), ["runs it", "skips it"], &history)
                ));
            }
            let latest = history.classes[owner].tests[name].last();
            let changed = [next.flatten(), last].into_iter().find_map(|decision| match decision? {
                Decision::Run(Reason::Changed(cause)) => Some(cause.input),
                _ => None,
            });
            if let Some(path) =
                changed.and_then(|input| paths.as_ref()?.find(&history, latest?, name, &input))
            {
                lines.push(format!("  call path   {} (inferred)", path.join(" → ")));
            }
            let facts = latest.map(|trace| history.facts_with_sources(trace)).unwrap_or_default();
            lines.extend(facts.iter().filter_map(|(fact, _)| external_note(fact)));
            if list_inputs {
                let inputs: BTreeSet<_> = facts
                    .iter()
                    .map(|(fact, through)| (through, &fact.input))
                    .filter(|(_, input)| !matches!(input, Input::Probes(_)))
                    .collect();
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

fn decision(selection: &Selection, owner: &str, name: &str) -> Option<Decision> {
    let class = selection.get(owner)?;
    class.tests.get(name).cloned().or_else(|| class.open.as_ref().map(|_| Decision::Run(Reason::New)))
}

fn explain(decision: Option<&Decision>, [runs, skips]: [&str; 2], history: &History) -> String {
    match decision {
        None => "has no such test".into(),
        Some(run @ Decision::Run(_)) => format!("{runs}: {}", run.explain(history)),
        Some(skip) => format!("{skips}: {}", skip.explain(history)),
    }
}

/// Says that another process ties the test to the whole project, and how to untie it.
fn external_note(fact: &Fact) -> Option<String> {
    let Input::External(name) = &fact.input else { return None };
    let line = format!("independent = [{}]", toml::Value::from(name.as_str()));
    let remedy = format!("If {name} holds none of the project's code, put `{line}` in {}", settings::FILE);
    (fact.fingerprint != ABSENT)
        .then(|| format!("  note        it uses {name}, so any change to the project runs it. {remedy}"))
}
