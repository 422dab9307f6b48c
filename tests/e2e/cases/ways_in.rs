//! The plugin line, the plugin block, the goal, and Failsafe.

use std::process::Command;

use anyhow::{Result, bail, ensure};

use super::{CALC_TEST, Case, FAILS_ONLY_ADD, RUNS_ALL, RUNS_NOTHING, case};
use crate::build::Via;
use crate::maven;
use crate::project::Project;
use crate::setup::{SCRATCH, SETUP, Selector};

pub const CASES: &[Case] = &[
    case!(one_line_in_the_root_script_covers_every_module, [Gradle], "core", "app"),
    case!(rerun_tasks_runs_every_test, [Gradle]),
    case!(one_block_in_the_root_pom_covers_every_module, [Maven], "core", "app"),
    case!(doctor_finds_no_problem_after_init, [Maven], "core", "app"),
    case!(the_goal_selects_on_an_unedited_pom, [Maven], "core", "app"),
    case!(failsafe_selects_and_forgets_its_last_summary, [Maven]),
    case!(a_build_that_has_the_plugin_selects_once_under_the_cli, [Maven, Gradle]),
];

fn one_line_in_the_root_script_covers_every_module(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    let reused = "says: Reusing configuration cache";
    project.test_via_plugin(&[])?.expect(RUNS_NOTHING)?.expect(reused)?;
    project.change_add("a - b")?;
    project.test_via_plugin(&[])?.expect(&format!("{FAILS_ONLY_ADD}; {reused}"))?;
    Ok(())
}

fn rerun_tasks_runs_every_test(project: &mut Project) -> Result<()> {
    project.test_via_cli(&[])?.expect(RUNS_ALL)?;
    project.test_via_cli(&["--rerun-tasks"])?.expect(RUNS_ALL)?;
    project.test_via_cli(&[])?.expect(RUNS_NOTHING)?;
    Ok(())
}

fn one_block_in_the_root_pom_covers_every_module(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    project.test_via_plugin(&[])?.expect(RUNS_NOTHING)?;
    project.change_add("a - b")?;
    project.test_via_plugin(&[])?.expect(FAILS_ONLY_ADD)?;
    // From inside a module, and so only if that finds the root's store.
    let why = ["-q", "-f", "app", "testsift:why", "-Dtest=CalcTest"];
    project.build(Via::Repository, &why, &[])?.expect("says: add")?;
    Ok(())
}

fn doctor_finds_no_problem_after_init(project: &mut Project) -> Result<()> {
    let Selector::Binary(binary) = &SETUP.selector else { bail!("E2E_BINARY names no binary") };
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    project.declares_plugin = false;
    project.write_build_files()?;
    project.write(".mvn/maven.config", &format!("-Dmaven.repo.local={}", SETUP.repository.display()))?;
    for (command, phrase) in [("init", "added the plugin"), ("doctor", "in pom.xml, and the build finds it")]
    {
        let mut testsift = Command::new(binary);
        testsift
            .arg(command)
            .current_dir(project.path("app"))
            .env("XDG_CACHE_HOME", format!("{SCRATCH}/cache"));
        let output = testsift.env_remove("TESTSIFT_MODE").env_remove("TESTSIFT_BINARY").output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        ensure!(output.status.success() && printed.contains(phrase), "{command} said: {printed}");
    }
    Ok(())
}

fn the_goal_selects_on_an_unedited_pom(project: &mut Project) -> Result<()> {
    let goals = ["-T2", "dev.testsift:testsift-maven-plugin:select", "test"];
    project.build(Via::Repository, &goals, &[])?.expect(RUNS_ALL)?;
    project.build(Via::Repository, &goals, &[])?.expect(RUNS_NOTHING)?;
    project.change_add("a - b")?;
    project.build(Via::Repository, &goals, &[])?.expect(FAILS_ONLY_ADD)?;
    Ok(())
}

fn failsafe_selects_and_forgets_its_last_summary(project: &mut Project) -> Result<()> {
    project.write("test/CalcIT.java", &CALC_TEST.replace("CalcTest", "CalcIT"))?;
    project.surefire = vec![("failIfNoTests".into(), "true".into())];
    let goals = "<executions><execution><goals>\
        <goal>integration-test</goal><goal>verify</goal></goals><configuration><summaryFiles>\
        <file>target/failsafe-reports/failsafe-summary.xml</file></summaryFiles></configuration></execution></executions>";
    project.more_build =
        maven::plugin("failsafe", &SETUP.surefire, &(maven::test_configuration(project) + goals));
    project.edit("test/CalcTest.java", "Calc.add(2, 3)", "5")?;
    let verify = |project: &mut Project| project.build(Via::Cli(&[]), &["verify"], &[]);

    verify(project)?.expect(RUNS_ALL)?.expect("runs: CalcIT.add CalcIT.mul")?;
    project.change_add("a - b")?;
    verify(project)?.expect("fails: CalcIT.add; skips: CalcIT.mul CalcTest.add CalcTest.mul")?;
    project.change_add("a + b")?;
    verify(project)?.expect(RUNS_NOTHING)?;
    Ok(())
}

fn a_build_that_has_the_plugin_selects_once_under_the_cli(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    let plugin_alone = project.test_via_plugin(&[])?;
    let repository = format!("-Dmaven.repo.local={}", SETUP.repository.display());
    let both = project.test_via_cli(&[&repository])?;
    both.expect(RUNS_NOTHING)?.expect_lines(plugin_alone.testsift_lines().len())
}
