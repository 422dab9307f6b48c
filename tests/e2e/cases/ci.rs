//! Remotes and shards, as the plugins pass them on.

use std::fs;

use anyhow::{Result, ensure};

use super::{Case, RUNS_ALL, RUNS_NOTHING, case};
use crate::build::Via;
use crate::project::Project;

pub const CASES: &[Case] = &[
    case!(a_clone_elsewhere_skips_what_one_push_proved, [Maven, Gradle], "core", "app"),
    case!(two_shards_follow_one_plan, [Maven, Gradle]),
];

fn a_clone_elsewhere_skips_what_one_push_proved(project: &mut Project) -> Result<()> {
    let remote = project.folder.join("remote");
    fs::create_dir(&remote)?;
    project.write("testsift.toml", "remote = '../remote'")?;
    project.write("core:test/CoreTest.java", "public class CoreTest { @Test public void runs() {} }")?;
    let first = project.build(Via::Cli(&[]), &["test"], &[("TESTSIFT_PUSH", "true")])?;
    first.expect(RUNS_ALL)?.expect("says: pushed the traces of 4 tests")?;
    ensure!(first.log.matches("pushed").count() == 1, "it should push once");

    project.clean()?;
    fs::remove_dir_all(project.path(".testsift"))?;
    project.move_to("clone")?;
    let second = project.build(Via::Cli(&[]), &["test"], &[("USER", "another")])?;
    second
        .expect(RUNS_NOTHING)?
        .expect_summary(&["pulled 1 file from ../remote", "no test is affected: skipping 4 tests"])
}

fn two_shards_follow_one_plan(project: &mut Project) -> Result<()> {
    project.write(
        "plan.json",
        r#"{"version": 1, "shards": 2, "classes": {"demo.CalcTest": 1, "demo.BystanderTest": 2}}"#,
    )?;
    project.build(Via::Cli(&[]), &["test"], &[("TESTSIFT_SHARD", "planning")])?.expect(RUNS_NOTHING)?;
    project
        .build(Via::Cli(&["--shard", "1/2", "--shard-plan", "plan.json"]), &["test"], &[])?
        .expect("runs: CalcTest.add CalcTest.mul; skips: BystanderTest.idle")?;
    let properties =
        ["test", "-Dtestsift.mode=all", "-Dtestsift.shard=2/2", "-Dtestsift.shardPlan=plan.json"];
    project
        .build(Via::Cli(&["--shard", "1/2"]), &properties, &[])?
        .expect("runs: BystanderTest.idle; skips: CalcTest.add CalcTest.mul; says: shard 2/2 takes 1 of 2")?;
    project.test_via_cli(&[])?.expect(RUNS_NOTHING)?;
    Ok(())
}
