//! The JDK that counts is the toolchain's, and not the build tool's own.

use anyhow::{Context, Result};

use super::{Case, RUNS_ALL, RUNS_ONLY_ADD, case};
use crate::project::Project;
use crate::setup::{SETUP, Tool, java_version};

pub const CASES: &[Case] = &[case!(another_toolchain_runs_every_test_and_then_selects, [Maven, Gradle])];

fn another_toolchain_runs_every_test_and_then_selects(project: &mut Project) -> Result<()> {
    let home = SETUP.toolchain.as_deref().context("E2E_TOOLCHAIN names no JDK")?;
    let (version, home) = (java_version(home), home.display());
    let test =
        format!("@Test public void usual() {{ assertNotEquals({version}, Runtime.version().feature()); }}");
    project.write("test/JdkTest.java", &format!("public class JdkTest {{ {test} }}"))?;
    project.test_via_cli(&[])?.expect(RUNS_ALL)?;

    let option = match project.tool {
        Tool::Maven => {
            let provides = format!("<version>{version}</version>");
            let jdk = format!(
                "<provides>{provides}</provides><configuration><jdkHome>{home}</jdkHome></configuration>"
            );
            project.write(
                "jdks.xml",
                &format!("<toolchains><toolchain><type>jdk</type>{jdk}</toolchain></toolchains>"),
            )?;
            project.surefire = vec![("jdkToolchain".into(), provides)];
            "--toolchains=jdks.xml".into()
        }
        Tool::Gradle => {
            let toolchain = format!("languageVersion = JavaLanguageVersion.of({version})");
            project.more_build =
                format!("test {{ javaLauncher = javaToolchains.launcherFor {{ {toolchain} }} }}");
            format!("-Dorg.gradle.java.installations.paths={home}")
        }
    };
    project.test_via_cli(&[&option])?.expect(&format!("{RUNS_ALL}; fails: JdkTest.usual"))?;
    project.change_add("b + a")?;
    project.test_via_cli(&[&option])?.expect(&format!("{RUNS_ONLY_ADD}; fails: JdkTest.usual")).map(drop)
}
