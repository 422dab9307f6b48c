//! The modes, from the CLI and from the plugins.

use anyhow::{Result, ensure};

use super::{Case, RUNS_ALL, RUNS_NOTHING, case};
use crate::build::{Build, Via};
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[
    case!(the_cli_option_sets_the_mode, [Maven, Gradle]),
    case!(a_property_sets_the_mode, [Maven, Gradle]),
    case!(the_variable_sets_the_mode_unless_a_property_does, [Maven, Gradle]),
    case!(a_build_that_an_ide_started_runs_every_test, [Maven, Gradle]),
];

fn check_modes(project: &mut Project, build: impl Fn(&mut Project, &str) -> Result<Build>) -> Result<()> {
    build(project, "off")?.expect(RUNS_ALL)?.expect_lines(0)?;
    ensure!(!project.path(".testsift").exists(), "mode off made a store");
    build(project, "all")?.expect(RUNS_ALL)?;
    build(project, "select")?.expect(RUNS_NOTHING)?;
    build(project, "all")?.expect(RUNS_ALL)?;
    build(project, "audit")?
        .expect(RUNS_ALL)?
        .expect("says: audit: selection would have hidden no failure")?;
    Ok(())
}

fn the_cli_option_sets_the_mode(project: &mut Project) -> Result<()> {
    check_modes(project, |project, mode| project.build(Via::Cli(&["--mode", mode]), &["test"], &[]))
}

fn a_property_sets_the_mode(project: &mut Project) -> Result<()> {
    check_modes(project, |project, mode| project.test_via_plugin(&[&format!("-Dtestsift.mode={mode}")]))
}

fn the_variable_sets_the_mode_unless_a_property_does(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    let off = [("TESTSIFT_MODE", "off")];
    let select = match project.tool {
        Tool::Maven => "-Dtestsift.mode=select",
        Tool::Gradle => "-Ptestsift.mode=select",
    };
    project.build(Via::Repository, &["test", select], &off)?.expect(RUNS_NOTHING)?;
    project.build(Via::Repository, &["test"], &off)?.expect(RUNS_ALL)?.expect_lines(0)
}

fn a_build_that_an_ide_started_runs_every_test(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    project.test_via_plugin(&["-Didea.active=true"])?.expect(RUNS_ALL)?;
    project.test_via_plugin(&[])?.expect(RUNS_NOTHING)?;
    Ok(())
}
