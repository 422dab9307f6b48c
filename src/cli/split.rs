//! `testsift split`: freezes a split of test classes by their recorded durations.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};

use super::run::build_command;
use super::share::root_or_here;
use crate::protocol::Mode;
use crate::select::{ClassSelection, Plan};
use crate::shard::{self, MOST_SHARDS, ShardPlan};
use crate::share;
use crate::store::{Store, TestClass};
use crate::words::{count, dotted, duration};

#[derive(Args)]
pub struct Options {
    /// How many jobs share the tests
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(MOST_SHARDS)))]
    shards: u32,
    /// The file to write. Every job gets it as --shard-plan
    #[arg(long, short)]
    output: PathBuf,
    /// The mode that the jobs will have; overrides TESTSIFT_MODE
    #[arg(long, ignore_case = true, requires = "command")]
    mode: Option<Mode>,
    /// The build, which then compiles and selects but runs no test. Without it, every recorded test counts
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn split(Options { shards, output, mode, command }: Options) -> Result<Vec<String>> {
    let is_selected = !command.is_empty();
    if is_selected {
        let status = build_command(mode, &command)?.env(shard::VARIABLE, shard::PLANNING).status();
        let status = status.with_context(|| format!("cannot start {}", command[0].display()))?;
        ensure!(status.success(), "the build failed ({status}), so there is no plan");
    }
    let (root, build) = (root_or_here()?, (!is_selected).then(|| jiff::Timestamp::now().to_string()));
    let (mut lines, durations) = Store::healing(&root, |store, mishap| {
        let pulled = share::pull_for_build(store, &root, build.as_deref())?;
        Ok((Vec::from_iter(mishap.into_iter().chain(pulled.lines)), durations(store, is_selected)?))
    })?;
    let classes = count(durations.len(), "class");
    let (plan, loads) = ShardPlan::balance(shards, durations);
    plan.write(&output).with_context(|| format!("cannot write {}", output.display()))?;
    let [least, most] = [loads.iter().min(), loads.iter().max()].map(|it| duration(*it.unwrap_or(&0)));
    lines.push(format!(
        "wrote {}: {classes} in {} of {least} to {most}",
        output.display(),
        count(shards as usize, "shard")
    ));
    Ok(lines)
}

/// By class, over all tasks. `None` for one that has never run.
fn durations(store: &Store, is_selected: bool) -> Result<BTreeMap<String, Option<u64>>> {
    let mut all = BTreeMap::<String, Option<u64>>::new();
    let mut add = |owner: &str, micros: Option<u64>| {
        let sum = all.entry(dotted(owner)).or_default();
        *sum = sum.iter().copied().chain(micros).reduce(u64::saturating_add);
    };
    if is_selected {
        for plan in store.last_plans::<Plan>()? {
            let history = store.history(&plan.target.name)?;
            for (owner, selected) in plan.selection.iter().filter(|(_, it)| it.elsewhere && it.is_selected())
            {
                add(owner, history.classes.get(owner).and_then(|class| micros(class, selected)));
            }
        }
    } else {
        for task in store.tasks()? {
            for (owner, class) in store.history(&task)?.classes {
                add(&owner, micros(&class, &ClassSelection::default()));
            }
        }
    }
    Ok(all)
}

/// Of its set-up, and of its tests that are not skipped.
fn micros(class: &TestClass, selected: &ClassSelection) -> Option<u64> {
    let roster = class.rosters.last()?;
    let running = roster.tests.iter().filter(|&name| !selected.skips(name));
    let traces = running.filter_map(|name| class.tests.get(name)?.last()).chain([&roster.trace]);
    traces.map(|trace| trace.micros).reduce(u64::saturating_add)
}
