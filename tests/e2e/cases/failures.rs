//! When testsift fails, all tests run and one line names the cause.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};

use super::{Case, RUNS_ALL, case};
use crate::build::Via;
use crate::project::Project;

pub const CASES: &[Case] = &[
    case!(a_broken_binary_runs_every_test_and_says_why, [Maven, Gradle]),
    case!(a_corrupt_store_runs_every_test_and_says_why, [Maven, Gradle]),
    case!(a_test_that_kills_its_jvm_runs_again, [Maven, Gradle]),
];

fn a_broken_binary_runs_every_test_and_says_why(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    project.write("broken", "#!/bin/sh\necho 'some detail' >&2\necho 'out of cheese' >&2\nexit 3")?;
    let script = project.path("broken");
    fs::set_permissions(&script, Permissions::from_mode(0o755))?;
    let build =
        project.build(Via::Repository, &["test"], &[("TESTSIFT_BINARY", &script.to_string_lossy())])?;
    build.expect(RUNS_ALL)?.expect("says: testsift  running all tests: out of cheese")?.expect_lines(1)
}

fn a_corrupt_store_runs_every_test_and_says_why(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    ensure!(project.path(".testsift/store.db").is_file(), "there is no store");
    project.write(".testsift/store.db", &"not a database ".repeat(1000))?;
    let build = project.test_via_plugin(&[])?;
    let lines = build.expect(RUNS_ALL)?.testsift_lines();
    let causes = lines.iter().filter(|line| line.contains("store")).count();
    ensure!(causes == 1, "one line should name the store: {lines:?}");
    Ok(())
}

fn a_test_that_kills_its_jvm_runs_again(project: &mut Project) -> Result<()> {
    project.write(
        "test/HaltTest.java",
        "public class HaltTest { @Test public void halt() { Runtime.getRuntime().halt(7); } }",
    )?;
    for _ in 0..2 {
        let build = project.test_via_cli(&[])?;
        ensure!(
            build.forked && !build.passed,
            "the JVM should start and fail the build (run {})",
            build.number
        );
    }
    Ok(())
}
