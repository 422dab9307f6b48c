//! Runs a command in a process group of its own, and measures it.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use signal_hook::consts::{SIGINT, SIGTERM};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A terminal's signal misses the command's group, so it becomes an error that unwinds and cleans up.
pub fn stop_on_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

pub fn ensure_not_interrupted() -> Result<()> {
    ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}

/// Seconds. CPU time is user plus system.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    /// The whole process tree.
    pub cpu: f64,
    /// What the command started. Maven's script becomes its JVM, so these are the test JVMs and testsift.
    pub children_cpu: f64,
}

pub struct Finished {
    pub passed: bool,
    pub timed_out: bool,
    pub cost: Cost,
}

pub fn run(command: &mut Command, output: &Path, limit: Option<Duration>) -> Result<Finished> {
    let output = File::create(output)?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).process_group(0);
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let pid = Pid::from_child(&child);
    // Until it is reaped, the child keeps its times readable and its group's id from being reused.
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let mut timed_out = false;
    while !timed_out && ensure_not_interrupted().is_ok() && waitid(WaitId::Pid(pid), peek)?.is_none() {
        thread::sleep(Duration::from_millis(5));
        timed_out = limit.is_some_and(|limit| start.elapsed() > limit);
    }
    let wall = start.elapsed().as_secs_f64();
    let times = cpu_times(child.id());
    // It fails if the group is already empty.
    let _ = kill_process_group(pid, Signal::KILL);
    let passed = child.wait()?.success();
    ensure_not_interrupted()?;
    let (own, children_cpu) = times.context("cannot read CPU times; the benchmarks need Linux's /proc")?;
    Ok(Finished { passed, timed_out, cost: Cost { wall, cpu: own + children_cpu, children_cpu } })
}

/// The process's own time, and that of the descendants that it waited for. See proc_pid_stat(5).
fn cpu_times(pid: u32) -> Option<(f64, f64)> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let ticks = rustix::param::clock_ticks_per_second() as f64;
    let seconds = |at: usize| Some(fields.get(at)?.parse::<f64>().ok()? / ticks);
    Some((seconds(11)? + seconds(12)?, seconds(13)? + seconds(14)?))
}
