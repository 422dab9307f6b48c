//! What scenarios cannot say: the ways into a build, the modes, and testsift's own failures.

mod build_cache;
mod ci;
mod failures;
mod features;
mod jacoco;
mod modes;
mod order;
mod own_settings;
mod replay;
mod report;
mod summary;
mod toolchains;
mod ways_in;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::build::{Build, Via};
use crate::libraries::JUnit;
use crate::project::Project;
use crate::setup::{SETUP, Tool};

const RUNS_ALL: &str = "runs: CalcTest.add CalcTest.mul BystanderTest.idle";
const RUNS_ONLY_ADD: &str = "runs: CalcTest.add; skips: CalcTest.mul BystanderTest.idle";
const FAILS_ONLY_ADD: &str = "fails: CalcTest.add; skips: CalcTest.mul BystanderTest.idle";
const RUNS_NOTHING: &str = "skips: all";

const CALC: &str = "public class Calc {
    public static int add(int a, int b) { return a + b; }
    public static int mul(int a, int b) { return a * b; }
}";
const CALC_TEST: &str = "public class CalcTest {
    @Test public void add() { assertEquals(5, Calc.add(2, 3)); }
    @Test public void mul() { assertEquals(6, Calc.mul(2, 3)); }
}";

struct Case {
    name: &'static str,
    tools: &'static [Tool],
    modules: &'static [&'static str],
    test: fn(&mut Project) -> Result<()>,
}

/// A function as a case of that name, under these tools, on a project with these modules.
macro_rules! case {
    ($test:ident, [$($tool:ident),+] $(, $module:literal)*) => {
        super::Case {
            name: stringify!($test),
            tools: &[$(crate::setup::Tool::$tool),+],
            modules: &[$($module),*],
            test: $test,
        }
    };
}
use case;

pub fn trials() -> Vec<Trial> {
    let cases = [
        ways_in::CASES,
        order::CASES,
        jacoco::CASES,
        modes::CASES,
        ci::CASES,
        own_settings::CASES,
        failures::CASES,
        report::CASES,
        replay::CASES,
        summary::CASES,
        build_cache::CASES,
        features::CASES,
    ]
    .into_iter()
    .flatten();
    let toolchains = toolchains::CASES.iter().flat_map(Case::trials);
    let toolchains = toolchains.map(|trial| trial.with_ignored_flag(SETUP.toolchain.is_none()));
    cases.flat_map(Case::trials).chain(toolchains).collect()
}

impl Case {
    fn trials(&'static self) -> impl Iterator<Item = Trial> {
        self.tools.iter().map(move |&tool| {
            Trial::test(format!("{}::plugin::{}", tool.name(), self.name), move || Ok(self.run(tool)?))
        })
    }

    /// Every case starts with `Calc` in the first module and its tests in the last.
    fn run(&self, tool: Tool) -> Result<()> {
        let modules: Vec<_> = self.modules.iter().map(|&module| module.to_owned()).collect();
        Project::with(tool, JUnit::Five, &modules, |project| {
            project.write(&project.calc(), CALC)?;
            project
                .write(&format!("{}:test/CalcTest.java", self.modules.last().unwrap_or(&"")), CALC_TEST)?;
            (self.test)(project)
        })
    }
}

impl Project {
    fn calc(&self) -> String {
        format!("{}:main/Calc.java", self.modules.first().map_or("", String::as_str))
    }

    fn change_add(&self, body: &str) -> Result<()> {
        self.write(&self.calc(), &CALC.replace("a + b", body))
    }

    /// `testsift run -- TOOL test ARGUMENTS`.
    fn test_via_cli(&mut self, arguments: &[&str]) -> Result<Build> {
        self.build(Via::Cli(&[]), &[&["test"], arguments].concat(), &[])
    }

    /// `TOOL test ARGUMENTS`, with the plugin line or block in the build.
    fn test_via_plugin(&mut self, arguments: &[&str]) -> Result<Build> {
        self.declares_plugin = true;
        self.build(Via::Repository, &[&["test"], arguments].concat(), &[])
    }
}

impl Build {
    fn testsift_lines(&self) -> Vec<&str> {
        self.log.lines().filter(|line| line.contains("testsift  ")).collect()
    }

    fn expect_lines(&self, count: usize) -> Result<()> {
        let lines = self.testsift_lines();
        ensure!(
            lines.len() == count,
            "testsift should print {count} lines, not {lines:?} (run {})",
            self.number
        );
        Ok(())
    }
}
