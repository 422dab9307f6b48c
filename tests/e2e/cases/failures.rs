//! When testsift fails, all tests run and one line names the cause.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Case, RUNS_ALL, RUNS_NOTHING, case};
use crate::build::Via;
use crate::project::{Project, files};
use crate::setup::SETUP;

pub const CASES: &[Case] = &[
    case!(a_broken_binary_runs_every_test_and_says_why, [Maven, Gradle]),
    case!(a_platform_without_a_binary_runs_every_test_and_says_why_once, [Maven], "core", "app"),
    case!(a_missing_or_damaged_native_jar_runs_every_test_and_says_why, [Gradle], "core", "app"),
    case!(a_native_jar_that_the_build_has_not_verified_is_left_alone, [Gradle]),
    case!(a_corrupt_store_runs_every_test_and_says_why, [Maven, Gradle]),
    case!(a_jar_past_a_limit_runs_every_test_and_says_why, [Gradle]),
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

fn a_platform_without_a_binary_runs_every_test_and_says_why_once(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    let build = project.test_via_plugin(&["--offline", "-Dos.arch=sparc"])?;
    build.expect(RUNS_ALL)?.expect("says: running all tests: no binary for")?.expect_lines(1)
}

fn a_missing_or_damaged_native_jar_runs_every_test_and_says_why(project: &mut Project) -> Result<()> {
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    let (own, mut native) = (project.folder.join("repository"), Vec::new());
    for file in files(&SETUP.repository.join("dev/testsift")) {
        let copy = own.join(file.strip_prefix(&SETUP.repository)?);
        fs::create_dir_all(copy.with_file_name(""))?;
        match file.to_string_lossy() {
            name if name.contains("testsift-native") && name.ends_with(".jar") => native.push((file, copy)),
            _ => drop(fs::copy(file, copy)?),
        }
    }
    let repository = format!("-Dmaven.repo.local={}", own.display());
    let mut test = || project.build(Via::Nothing, &["test", "--offline", &repository], &[]);
    test()?.expect(RUNS_ALL)?.expect("says: running all tests: no binary for")?.expect_lines(1)?;
    native.iter().try_for_each(|(_, copy)| fs::write(copy, "no jar"))?;
    test()?.expect(RUNS_ALL)?.expect("says: cannot unpack")?.expect_lines(1)?;
    native.iter().try_for_each(|(file, copy)| fs::copy(file, copy).map(drop))?;
    test()?.expect(RUNS_NOTHING).map(drop)
}

fn a_native_jar_that_the_build_has_not_verified_is_left_alone(project: &mut Project) -> Result<()> {
    let list = "gradle/verification-metadata.xml";
    project
        .test_via_plugin(&["--no-configuration-cache", "--write-verification-metadata", "sha256"])?
        .expect(RUNS_ALL)?;
    project.test_via_plugin(&[])?.expect(RUNS_NOTHING)?;
    // As if the list had been written on another platform.
    project.edit(list, &format!("-{OS}-{ARCH}"), "-other")?;
    let build = project.test_via_plugin(&[])?;
    build.expect(RUNS_ALL)?.expect(&format!("says: .jar to {list}"))?.expect_lines(1)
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

fn a_jar_past_a_limit_runs_every_test_and_says_why(project: &mut Project) -> Result<()> {
    let mut jar = ZipWriter::new(File::create(project.path("deep.jar"))?);
    jar.start_file("a/".repeat(101) + "x", SimpleFileOptions::default())?;
    jar.finish()?;
    project.more_build = "dependencies { testRuntimeOnly files('deep.jar') }".into();
    for _ in 0..2 {
        let build = project.test_via_plugin(&[])?;
        build
            .expect(RUNS_ALL)?
            .expect("says: deep.jar: its folders nest more than 100 deep")?
            .expect_lines(1)?;
    }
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
