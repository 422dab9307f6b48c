//! Replays one commit: with selection, then plainly unless that figure can be reused.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Context, Result};

use super::bound::Bound;
use super::build::Build;
use super::command::BuildCommand;
use super::copy::ScratchCopy;
use super::failures::Failures;
use super::impact::Impact;
use super::model::{Row, Status};
use super::peer::{self, Peer, PeerBuild};
use super::progress::{LastBuilt, Progress};
use super::stopwatch::{Side, Task};
use super::workspace::Workspace;
use super::{Source, say};
use crate::select::Plan;
use crate::store::{self, Store};
use crate::words;

pub struct Replayer<'a> {
    pub source: &'a Source,
    pub command: &'a BuildCommand,
    pub peers: &'a [Peer],
    pub workspace: &'a Workspace,
}

impl Replayer<'_> {
    /// A commit that is not counted leaves `last_built` alone, so its work is no gift to the next.
    pub fn next_commit(&self, progress: &mut Progress) -> Result<Row> {
        let (index, last) = (progress.rows.len(), progress.last_built.as_ref());
        let copy = self.check_out(Side::Selected.name(), progress)?;
        if let Some(missing) = self.command.missing_in(&copy.top.join(&self.source.build_folder)) {
            let cause = format!("it has no {}", missing.strip_prefix(&copy.top)?.display());
            return Ok(Row { cause: Some(cause), ..Row::new(progress.current(), Status::DoesNotBuild) });
        }
        last.map_or(Ok(()), |last| self.workspace.restore_records(&copy, last.index))?;
        // Selection goes first, so any download or cold cache counts against it.
        let (selected, tasks) = self.build(self.command, Side::Selected, &copy, progress, "selected")?;
        // There is a store for each build in the checkout, such as Gradle's included builds.
        self.workspace.save_records(&copy, &format!("**/{}/**", store::FOLDER), index)?;
        let impacts = if selected.is_broken() { BTreeMap::new() } else { impacts(&tasks, &copy, last)? };

        let build_plainly = |label| {
            let copy = self.check_out(Side::Plain.name(), progress)?;
            Ok(self.build(self.command, Side::Plain, &copy, progress, label)?.0)
        };
        let reused = last.filter(|last| !progress.order.measure_all && can_reuse(last, &selected, &impacts));
        let plain = reused.map_or_else(|| build_plainly("plain"), |last| Ok(last.plain.clone()))?;
        let failures = Failures::compare(&plain, &selected, || build_plainly("plain-again"))?;
        let (status, log) = match (plain.is_broken(), selected.is_broken()) {
            (true, _) => (Status::DoesNotBuild, Some(&plain.log)),
            (_, true) => (Status::BreaksWithSelection, Some(&selected.log)),
            _ if plain.task_micros.is_empty() => (Status::RunsNoTests, Some(&plain.log)),
            _ if selected.task_micros.is_empty() => (Status::RunsNoTests, Some(&selected.log)),
            _ if last.is_none() => (Status::Recorded, None),
            _ if reused.is_some() => (Status::Reused, None),
            _ => (Status::Measured, None),
        };
        let peers = self.peers.iter().filter(|_| log.is_none());
        let peers =
            peers.map(|peer| Ok(PeerBuild::of(&self.build_peer(peer, progress)?, &plain, &failures.caught)));
        let row = Row {
            peers: peers.collect::<Result<_>>()?,
            cause: log.map(|log| format!("see {}", log.display())),
            plain: Some(plain.figures),
            selected: Some(selected.figures),
            bound: status.is_compared().then(|| bound(&plain, &impacts)),
            failures,
            said: selected.said,
            ..Row::new(progress.current(), status)
        };
        if row.cause.is_none() {
            let snapshots = impacts.into_iter().map(|(task, impact)| (task, impact.snapshot)).collect();
            progress.last_built = Some(LastBuilt { index, snapshots, plain });
        }
        Ok(row)
    }

    fn build_peer(&self, peer: &Peer, progress: &Progress) -> Result<Build> {
        let copy = self.check_out(&peer.name, progress)?;
        let last = progress.last_built.as_ref();
        last.map_or(Ok(()), |last| self.workspace.restore_records(&copy, last.index))?;
        let (build, _) = self.build(&peer.command, Side::Plain, &copy, progress, &peer.name)?;
        self.workspace.save_records(&copy, peer::RECORDS, progress.rows.len())?;
        Ok(build)
    }

    fn check_out(&self, side: &str, progress: &Progress) -> Result<ScratchCopy> {
        ScratchCopy::at_commit(self.source, &self.workspace.folder, side, &progress.current().commit)
    }

    fn build(
        &self,
        command: &BuildCommand,
        side: Side,
        copy: &ScratchCopy,
        progress: &Progress,
        label: &str,
    ) -> Result<(Build, Vec<Task>)> {
        say(&format!("{} building: {label}", progress.position()));
        let commit = words::commit(&progress.current().commit);
        let log =
            self.workspace.folder.join(format!("logs/{:03}-{commit}-{label}.log", progress.rows.len() + 1));
        let command = command.in_folder(&copy.top.join(&self.source.build_folder));
        Build::run(command, side, copy, self.workspace, log)
    }
}

/// By task. One that ran untraced has none.
fn impacts(tasks: &[Task], copy: &ScratchCopy, last: Option<&LastBuilt>) -> Result<BTreeMap<String, Impact>> {
    let (mut impacts, mut stores) = (BTreeMap::new(), BTreeMap::new());
    for task in tasks.iter().filter(|task| task.is_planned) {
        let (store, plans) = match stores.entry(&task.root) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => {
                let store = Store::open(&task.root)?;
                let plans = store.last_plans::<Plan>()?;
                place.insert((store, plans))
            }
        };
        let key = task.key(copy);
        let plan = plans.iter().find(|plan| plan.target.name == task.name);
        let plan = plan.with_context(|| format!("the store has lost the plan of {key}"))?;
        let impact = Impact::of(plan, store, last.and_then(|last| last.snapshots.get(&key)))?;
        impacts.insert(key, impact);
    }
    Ok(impacts)
}

fn can_reuse(last: &LastBuilt, selected: &Build, impacts: &BTreeMap<String, Impact>) -> bool {
    impacts.keys().eq(last.plain.task_micros.keys())
        && impacts.keys().eq(selected.task_micros.keys())
        && impacts.values().all(|impact| impact.is_unchanged)
        && selected.reports.failed == last.plain.reports.failed
}

fn bound(plain: &Build, impacts: &BTreeMap<String, Impact>) -> Bound {
    let of_task = |(task, &phase): (&String, &u64)| {
        let classes = impacts.get(task).map_or(&[][..], |impact| &impact.classes);
        Bound::of_task(classes, phase, &plain.reports.micros)
    };
    plain.task_micros.iter().map(of_task).sum()
}
