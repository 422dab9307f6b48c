//! Gradle's build cache serves a task that has no traces, and never gets a partial run.

use std::fs;

use anyhow::{Result, ensure};

use super::{Case, RUNS_ALL, RUNS_NOTHING, RUNS_ONLY_ADD, case};
use crate::build::{Build, Via};
use crate::project::Project;

pub const CASES: &[Case] = &[
    case!(a_task_without_traces_comes_from_a_plain_builds_cache, [Gradle]),
    case!(a_partial_run_is_never_reused_as_a_full_one, [Gradle]),
];

impl Project {
    fn test_with_cache(&mut self, via: Via, variables: &[(&str, &str)]) -> Result<Build> {
        self.build(via, &["test", "--build-cache"], variables)
    }

    fn forget_traces(&self) -> Result<()> {
        Ok(fs::remove_dir_all(self.path(".testsift"))?)
    }
}

impl Build {
    fn expect_cached(&self) -> Result<()> {
        let is_cached = self.passed && !self.forked && self.log.contains(":test FROM-CACHE");
        ensure!(is_cached, "the tests should come from the cache (run {})", self.number);
        Ok(())
    }

    fn expect_real_full_run(&self) -> Result<()> {
        ensure!(self.expect(RUNS_ALL)?.forked, "the results came from a cache (run {})", self.number);
        Ok(())
    }
}

fn a_task_without_traces_comes_from_a_plain_builds_cache(project: &mut Project) -> Result<()> {
    let cli = Via::Cli(&[]);
    project.test_with_cache(Via::Nothing, &[])?.expect_real_full_run()?;
    project.clean()?;
    project.test_with_cache(cli, &[])?.expect_cached()?;
    for mode in ["all", "audit"] {
        project.test_with_cache(cli, &[("TESTSIFT_MODE", mode)])?.expect_real_full_run()?;
        project.forget_traces()?;
    }

    // What the cache lacks is run whole, recorded and cached.
    project.change_add("b + a")?;
    project.test_with_cache(cli, &[])?.expect("says: recorded 3 tests")?.expect_real_full_run()?;
    project.test_with_cache(cli, &[])?.expect(RUNS_NOTHING)?;
    project.forget_traces()?;
    project.clean()?;
    project.declares_plugin = true;
    project.test_with_cache(Via::Repository, &[])?.expect_cached()
}

fn a_partial_run_is_never_reused_as_a_full_one(project: &mut Project) -> Result<()> {
    let cli = Via::Cli(&[]);
    project.write(
        "plan.json",
        r#"{"version": 1, "shards": 2, "classes": {"demo.CalcTest": 1, "demo.BystanderTest": 2}}"#,
    )?;
    project.test_with_cache(cli, &[("TESTSIFT_SHARD", "planning")])?.expect(RUNS_NOTHING)?;
    project
        .test_with_cache(Via::Cli(&["--shard", "1/2", "--shard-plan", "plan.json"]), &[])?
        .expect("runs: CalcTest.add; skips: BystanderTest.idle")?;
    project.test_with_cache(Via::Nothing, &[])?.expect_real_full_run()?;

    project.declares_plugin = true;
    project.test_with_cache(Via::Repository, &[])?.expect("runs: BystanderTest.idle")?;
    project.change_add("b + a")?;
    project.test_with_cache(Via::Repository, &[])?.expect(RUNS_ONLY_ADD)?;
    project.test_with_cache(Via::Repository, &[("TESTSIFT_MODE", "off")])?.expect_real_full_run()
}
