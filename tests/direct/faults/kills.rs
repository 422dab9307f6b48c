//! Builds that are killed at random moments. `FAULT_KILLS` says how many.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use libtest_mimic::Trial;

use super::dice;
use crate::project::{Answer, Project};

const KILLS: usize = 12;
const CART_CLASS: &str = "classes/shop/Cart.class";
/// `select` with its pull, the test JVM, `record`, and the push.
const STEPS: usize = 4;

pub fn trials() -> Vec<Trial> {
    trials![a_killed_build_hides_no_failure_and_the_next_heals]
}

/// Runs a build's steps, and kills one after a delay. Gives the time of each that it began, and whether
/// the kill came in time.
fn build(project: &Project, is_broken: bool, kill: Option<(usize, Duration)>) -> (Vec<Duration>, bool) {
    let mut times = Vec::new();
    let mut step = |command: &mut Command| {
        let (started, mut child) = (Instant::now(), command.stdout(Stdio::piped()).spawn().unwrap());
        if let Some((_, delay)) = kill.filter(|&(step, _)| step == times.len()) {
            thread::sleep(delay);
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        times.push(started.elapsed());
        output.status.code().map(|_| output.stdout)
    };
    let mut steps = || {
        let answer: Answer =
            serde_json::from_slice(&step(project.command(&["select"]).stdin(project.request()))?).unwrap();
        // The build tool outlives a test JVM, and records.
        let ended = step(&mut project.junit_command(&[&answer.jvm_arg.unwrap()], &answer.run_classes));
        let outcome = if is_broken || ended.is_none() { "failed" } else { "passed" };
        step(&mut project.command(&["record", answer.run.unwrap().to_str().unwrap(), "--outcome", outcome]))?;
        step(&mut project.command(&["finish"])).and(ended)
    };
    let was_killed = steps().is_none();
    (times, was_killed)
}

fn a_killed_build_hides_no_failure_and_the_next_heals() {
    let reads = r#"@Test public void reads() throws Exception { new java.io.FileReader("round").close(); }"#;
    let project = Project::sample_with(reads, "").with_remote_in_a_folder();
    let sound = fs::read(project.path(CART_CLASS)).unwrap();
    project.break_total();
    let broken = fs::read(project.path(CART_CLASS)).unwrap();
    project.write("round", "");
    let (mut times, _) = build(&project, true, None);

    let wanted = env::var("FAULT_KILLS").map_or(KILLS, |it| it.parse().expect("FAULT_KILLS is a number"));
    let (mut roll, mut kills) = (dice(), 0);
    for round in 0..wanted * 20 {
        let (is_broken, step) = (roll(2) == 0, kills % STEPS);
        project.write(CART_CLASS, if is_broken { &broken } else { &sound });
        project.write("round", round.to_string());
        let delay = times[step].mul_f64(roll(1000) as f64 / 1000.0);
        if !build(&project, is_broken, Some((step, delay))).1 {
            times[step] = delay;
            continue;
        }
        let next = project.build();
        next.assert(next.ran, if is_broken { &["totals"] } else { &[] });
        for checkout in [&project, &project.fresh_clone()] {
            let healed = checkout.select();
            assert_eq!(
                (healed.runs_totals(), healed.skip_tests.len()),
                (is_broken, if is_broken { 2 } else { 0 })
            );
            assert!(is_broken || healed.run_classes.is_empty(), "round {round}: {healed:?}");
        }
        assert!(!project.path(".testsift/store.damaged").exists());
        kills += 1;
        if kills == wanted {
            return;
        }
    }
    panic!("only {kills} kills came in time");
}
