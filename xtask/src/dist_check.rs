//! Does the main job outside the checkout, after each way of installing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use crate::dist::{self, Dist};
use crate::sample::{self, Sample};
use crate::shell::{self, root, target};
use crate::{build, tools};

const WAYS: [&str; 3] = ["archive", "repository", "cargo"];

struct User {
    /// Holds what the user installs, and their cache.
    home: TempDir,
    maven_and_gradle: [PathBuf; 2],
}

pub fn run(only: Option<&str>) -> Result<()> {
    ensure!(only.is_none_or(|way| WAYS.contains(&way)), "the ways are {}", WAYS.join(", "));
    let dist = dist::run()?;
    for way in WAYS.into_iter().filter(|&way| only.is_none_or(|only| only == way)) {
        let user = User {
            home: tempfile::tempdir()?,
            maven_and_gradle: [shell::MAVEN.into(), tools::any_gradle()?],
        };
        match way {
            "archive" => user.runs_builds_with(&user.unpack(&dist)?)?,
            "repository" => user.declares_plugins(&user.unpack(&dist)?, &dist, false)?,
            _ => {
                let binary = user.cargo_install()?;
                user.runs_builds_with(&binary)?;
                user.declares_plugins(&binary, &dist, true)?;
            }
        }
    }
    Ok(())
}

impl User {
    fn unpack(&self, dist: &Dist) -> Result<PathBuf> {
        shell::run(Command::new("tar").arg("xzf").arg(&dist.archive).current_dir(&self.home))?;
        let binary = self.home.path().join(&dist.binary);
        ensure!(binary.with_file_name("LICENSE").is_file(), "the archive holds no licence");
        Ok(binary)
    }

    /// Installs the last commit.
    fn cargo_install(&self) -> Result<PathBuf> {
        let mut cargo = shell::cargo(&["install", "--locked", "--git", &url(root()), "testsift", "--root"]);
        cargo.arg(self.home.path()).arg("--target-dir").arg(target("dist-check/cargo"));
        shell::run(cargo.current_dir(&self.home))?;
        Ok(self.home.path().join("bin").join(build::executable()))
    }

    fn runs_builds_with(&self, binary: &Path) -> Result<()> {
        self.maven_and_gradle.iter().try_for_each(|tool| {
            shell::status("Checking", &format!("testsift run -- {} test", tool.display()));
            main_job(&Sample::new()?, self.command(binary).args(["run", "--"]).arg(tool).arg("test"))
        })
    }

    /// With `is_own_binary`, the repository holds no binary, and the plugins are told of this one.
    fn declares_plugins(&self, binary: &Path, dist: &Dist, is_own_binary: bool) -> Result<()> {
        let repository = self.home.path().join("repository");
        for file in shell::files(&dist.repository) {
            let relative = file.strip_prefix(&dist.repository)?;
            if !(is_own_binary && relative.starts_with("dev/testsift/testsift-native")) {
                shell::copy_if_changed(&file, &repository.join(relative))?;
            }
        }
        // Kept between checks for the sample's libraries, and for nothing of ours.
        let local = target("dist-check/m2");
        if local.join("dev").exists() {
            fs::remove_dir_all(local.join("dev"))?;
        }
        let options = [format!("-Dmaven.repo.local={}", local.display()), "--configuration-cache".into()];
        for (tool, option) in self.maven_and_gradle.iter().zip(options) {
            shell::status("Checking", &format!("testsift init, then {} test", tool.display()));
            let sample = Sample::new()?;
            add_plugin_repository(&sample, &url(&repository))?;
            sample.run(self.command(binary).arg("init"))?;
            let mut build = self.command(tool);
            build.args([&option, "test"]).envs(is_own_binary.then_some(("TESTSIFT_BINARY", binary)));
            main_job(&sample, &mut build)?;
        }
        Ok(())
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("XDG_CACHE_HOME", self.home.path().join("cache")).env("TESTSIFT_TRY_PLATFORM", "1");
        command.env_remove("TESTSIFT_BINARY").env_remove("TESTSIFT_MODE");
        command
    }
}

fn url(folder: &Path) -> String {
    format!("file://{}", folder.display()).replace(' ', "%20")
}

fn add_plugin_repository(sample: &Sample, url: &str) -> Result<()> {
    let maven = format!(
        "<pluginRepositories><pluginRepository><id>testsift</id><url>{url}</url>\
         <releases><checksumPolicy>fail</checksumPolicy></releases>\
         </pluginRepository></pluginRepositories><build>"
    );
    sample.replace("pom.xml", "<build>", &maven)?;
    let gradle =
        format!("pluginManagement {{ repositories {{ maven {{ url = uri('{url}') }} }} }}\nrootProject");
    sample.replace("settings.gradle", "rootProject", &gradle)
}

/// A full run, a run of nothing, an edit, and a run of few tests.
fn main_job(sample: &Sample, build: &mut Command) -> Result<()> {
    let mut expect = |phrase: &str| {
        let log = sample.run(build)?;
        let Some(line) = sample::lines(&log).find(|line| line.contains(phrase)) else {
            bail!("testsift should have said `{phrase}`\n{log}")
        };
        shell::status("", line);
        Ok(())
    };
    expect("there are no traces yet")?;
    expect("no test is affected")?;
    sample.edit_one_method()?;
    expect("ran 2 of 10 tests")
}
