//! Answers a plugin's request, also where tests cannot be traced or the store cannot be used.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use testsift_trace::owner_of;

use super::answer::plan_with_store;
use crate::fingerprint::ClassPath;
use crate::protocol::{Answer, Flag, Mode, Request, VERSION};
use crate::shard::Portion;
use crate::store::{Cache, Store};
use crate::summary::Tally;
use crate::target::Target;
use crate::{baseline, bundle, share, words};

fn mode_of(request: &Request) -> Result<Mode> {
    ensure!(
        request.version == VERSION,
        "the plugin speaks protocol {}, and this binary {VERSION}",
        request.version
    );
    let typed = request.mode.as_deref().map(str::trim).filter(|mode| !mode.is_empty()).unwrap_or("select");
    Mode::from_str(typed, true)
        .map_err(|_| anyhow!("there is no mode `{typed}`; use select, all, audit or off"))
}

impl Request {
    /// Whether the build tool's cache may stand for this task, and keep its run: only if all its tests would
    /// run, for no other reason than that it has no traces.
    pub fn inquire(&self) -> Result<Answer> {
        let is_sharded = self.shard.as_deref().is_some_and(|shard| !shard.trim().is_empty());
        if mode_of(self)? != Mode::Select || is_sharded || self.flags.contains(&Flag::Ide) {
            return Ok(Answer::saying([]));
        }
        after_pull(self, |store, mishap| {
            let mut answer = Answer::saying(mishap);
            answer.cacheable = store.history(&Target::name_of(self))?.classes.is_empty();
            Ok(answer)
        })
    }
}

pub fn plan(request: &Request) -> Result<Answer> {
    let mode = mode_of(request)?;
    if mode == Mode::Off {
        return Ok(Answer::saying([]));
    }
    let portion = Portion::of(request)?;
    if let Some(reason) = bundle::platform_doubt().or_else(|| untraceable(request)) {
        // Its module's changes are to show as uncovered. If that fails, so will the report.
        let task = format!("{} {}", request.module.display(), request.task);
        let classes = request.class_path.iter().filter(|path| !request.test_class_dirs.contains(path));
        baseline::observe_folders(&request.root, &task, &Vec::from_iter(classes.cloned())).ok();
        return untraced(request, portion.as_ref(), reason);
    }
    let answer =
        after_pull(request, |store, mishap| plan_with_store(store, request, mode, portion.as_ref(), mishap));
    match answer {
        Err(error) if portion.is_some() => untraced(request, portion.as_ref(), &format!("{error:#}")),
        answer => answer,
    }
}

fn after_pull(
    request: &Request,
    answer: impl Fn(&Store, Option<String>) -> Result<Answer>,
) -> Result<Answer> {
    Store::healing(&request.root, |store, mishap| {
        let pulled = share::pull_for_build(store, &request.root, request.build.as_deref())?;
        let mut answer = answer(store, mishap)?;
        answer.lines.splice(..0, Answer::saying(pulled.lines).lines);
        answer.push = pulled.is_to_push;
        Ok(answer)
    })
}

fn untraceable(request: &Request) -> Option<&'static str> {
    let debugs =
        request.jvm_args.iter().any(|arg| arg.starts_with("-agentlib:jdwp") || arg.starts_with("-Xrunjdwp"));
    [
        (debugs || request.flags.contains(&Flag::Debug), "a debugger can change code as it runs"),
        (
            request.flags.contains(&Flag::NoFork),
            "they run inside the build tool's JVM; set forkCount to 1 or more",
        ),
        (
            request.flags.contains(&Flag::NotJunit),
            "this task runs a suite file, another framework, or tests from outside the module",
        ),
    ]
    .into_iter()
    .find_map(|(applies, reason)| applies.then_some(reason))
}

/// All tests run, and a shard still takes only its own.
fn untraced(request: &Request, portion: Option<&Portion>, reason: &str) -> Result<Answer> {
    let mut answer = Answer::saying([format!("running all tests, untraced: {reason}")]);
    let mut tally = Tally { untraced_tasks: 1, ..Tally::default() };
    if let Some(portion) = portion {
        let class_path = ClassPath::scan(&request.test_class_dirs, |_| true, &Cache::NONE)?;
        let owners: BTreeSet<_> = class_path.classes_in(&request.test_class_dirs).map(owner_of).collect();
        answer.lines.extend(Answer::saying(tally.offer(request, portion, owners.iter().copied())).lines);
        for owner in owners {
            let list = if portion.holds(owner) { &mut answer.run_classes } else { &mut answer.skip_classes };
            list.push(words::dotted(owner));
        }
    }
    answer.tally = request.flags.contains(&Flag::SeveralTasks).then_some(tally);
    answer.narrowed = !answer.skip_classes.is_empty();
    Ok(answer)
}
