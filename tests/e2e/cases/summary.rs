//! A build with several test tasks has one summary.

use anyhow::{Result, ensure};

use super::{Case, FAILS_ONLY_ADD, RUNS_ALL, RUNS_NOTHING, case};
use crate::build::{Build, Via};
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[case!(parallel_modules_share_one_summary, [Maven, Gradle], "core", "app")];

const CORE_TEST: &str = "public class CoreTest {
    @Test public void zero() { assertEquals(1, Calc.add(1, 0)); }
    @Test public void one() { assertEquals(1, Calc.mul(1, 1)); }
}";

impl Build {
    /// These are all of testsift's lines. A duration may follow each.
    pub(super) fn expect_summary(&self, expected: &[&str]) -> Result<()> {
        let lines = self.testsift_lines().into_iter().filter_map(|line| line.split_once("testsift  "));
        let lines: Vec<_> = lines.filter_map(|(_, line)| line.split(", saving about").next()).collect();
        ensure!(lines == expected, "testsift should print {expected:?}, not {lines:?} (run {})", self.number);
        Ok(())
    }
}

fn parallel_modules_share_one_summary(project: &mut Project) -> Result<()> {
    project.write("core:test/CoreTest.java", CORE_TEST)?;
    let parallel = match project.tool {
        Tool::Maven => {
            project.declares_plugin = true;
            "-T2"
        }
        Tool::Gradle => {
            // Each module applies the plugin, as with a convention plugin.
            let version = env!("CARGO_PKG_VERSION");
            project.write(
                "build.gradle",
                &format!("plugins {{ id 'dev.testsift' version '{version}' apply false }}"),
            )?;
            project.more_build = "apply plugin: 'dev.testsift'".into();
            "--parallel"
        }
    };
    let test = |project: &mut Project, variables: &[_]| {
        project.build(Via::Repository, &["test", parallel], variables)
    };

    test(project, &[])?
        .expect(RUNS_ALL)?
        .expect_summary(&["ran all tests: there were no traces yet", "recorded 5 tests"])?;
    test(project, &[])?.expect(RUNS_NOTHING)?.expect_summary(&["no test is affected: skipping 5 tests"])?;
    test(project, &[("TESTSIFT_MODE", "audit"), ("TESTSIFT_SHARD", "1/1")])?
        .expect(RUNS_ALL)?
        .expect_summary(&[
            "running all tests: the mode is `audit`",
            "shard 1/1 takes 3 of 3 selected classes, split by name",
            "recorded 5 tests",
            "audit: selection would have hidden no failure",
        ])?;
    project.change_add("a - b")?;
    test(project, &[])?
        .expect(&format!("{FAILS_ONLY_ADD}; runs: CoreTest.zero; skips: CoreTest.one"))?
        .expect_summary(&["changed: Calc.add(int, int)", "ran 2 of 5 tests", "change coverage 1 of 1"])
}
