//! `testsift status`.

use std::path::Path;

use anyhow::Result;

use crate::fingerprint::World;
use crate::select::{Plan, Selection};
use crate::store::{self, History, Store};
use crate::words::{count, number};

/// What a task's next build would decide, if it compiles nothing new and its environment is the same.
/// `None` if that cannot be told.
fn next_selection(store: &Store, root: &Path, plan: &Plan, history: &History) -> Result<Option<Selection>> {
    if !plan.is_compiled_in(root) || !plan.can_judge(history) {
        return Ok(None);
    }
    Ok(Some(World::scan(&plan.target, &store.cache(), None)?.select(history, &store.cache())?.selection))
}

pub fn status(root: &Path) -> Result<Vec<String>> {
    let store = Store::open(root)?;
    let megabytes = store.size()? as f64 / 1e6;
    let mut lines = vec![format!("{}: format {}, {megabytes:.1} MB", store.folder.display(), store::FORMAT)];
    for plan in store.last_plans::<Plan>()? {
        let history = store.history(&plan.target.name)?;
        lines.push(plan.target.name.clone());
        let tests = history
            .classes
            .values()
            .filter_map(|class| class.rosters.last())
            .map(|roster| roster.tests.len())
            .sum();
        lines.push(match history.runs.values().max_by_key(|run| run.stamp) {
            Some(run) => format!("  recorded    {}, last on {}", count(tests, "test"), run.when()),
            None => "  recorded    nothing".into(),
        });
        let Some(selection) = next_selection(&store, root, &plan, &history)? else {
            let until = if plan.can_judge(&history) {
                "the classes are compiled"
            } else {
                "a build has seen the imported traces"
            };
            lines.push(format!("  next build  not known until {until}"));
            continue;
        };
        let known: usize = selection.values().map(|class| class.tests.len()).sum();
        let skipped: usize = selection.values().map(|class| class.skipped().count()).sum();
        let open = match selection.values().filter(|class| class.open.is_some()).count() {
            0 => String::new(),
            classes => format!(", and any new ones in {}", count(classes, "class")),
        };
        lines.push(format!(
            "  next build  runs {} of {}{open}",
            number(known - skipped),
            count(known, "test")
        ));
    }
    Ok(lines)
}
