//! A small Java project in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::libraries::JUnit;
use crate::setup::{SETUP, Tool};

const IMPORTS: &str = "import java.util.*; import java.util.function.*; import java.nio.file.*; ";
const BYSTANDER: &str =
    "public class BystanderTest { @Test public void idle() { assertEquals(2, Math.abs(-2)); } }";

/// The public fields go into the build files, which are written before each build.
pub struct Project {
    /// Holds the checkout and the logs.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub builds: usize,
    pub tool: Tool,
    pub junit: JUnit,
    /// Each depends on the one before.
    pub modules: Vec<String>,
    pub libraries: Vec<&'static str>,
    pub properties: Vec<(String, String)>,
    pub jvm_args: Vec<String>,
    /// Whether the build has testsift's plugin line or block.
    pub declares_plugin: bool,
    pub surefire: Vec<(String, String)>,
    /// More `<plugin>` elements, or more lines of each module's Gradle script.
    pub more_build: String,
    /// More elements of the root POM, or more lines of Gradle's settings.
    pub more_root: String,
}

impl Project {
    /// Runs `test` on a new project, and keeps the folder if it fails.
    pub fn with<T>(
        tool: Tool,
        junit: JUnit,
        modules: &[String],
        test: impl FnOnce(&mut Project) -> Result<T>,
    ) -> Result<T> {
        let folder = tempfile::Builder::new().prefix("testsift-e2e-").tempdir()?.keep();
        let mut project = Project {
            root: folder.join("project"),
            folder,
            builds: 0,
            tool,
            junit,
            modules: modules.to_vec(),
            libraries: junit.artifacts().to_vec(),
            properties: Vec::new(),
            jvm_args: vec![SETUP.fork_mark().to_owned()],
            declares_plugin: false,
            surefire: Vec::new(),
            more_build: String::new(),
            more_root: String::new(),
        };
        let last = modules.last().map_or("", String::as_str);
        project.write(&format!("{last}:test/BystanderTest.java"), BYSTANDER)?;
        let result = test(&mut project)
            .map_err(|error| anyhow::anyhow!("{error:#}\nkept in {}", project.folder.display()))?;
        fs::remove_dir_all(&project.folder)?;
        Ok(result)
    }

    /// Where a scenario's `[module:]name` lies.
    pub fn path(&self, name: &str) -> PathBuf {
        let (module, name) = name.rsplit_once(':').unwrap_or(("", name));
        let module = self.root.join(module);
        match name.split_once('/').filter(|_| name.ends_with(".java")) {
            Some(("main", rest)) => module.join("src/main/java/demo").join(rest),
            Some(("test", rest)) => module.join("src/test/java/demo").join(rest),
            Some(("lib", rest)) => module.join("libs/src").join(rest),
            _ => module.join(name),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let local = name.rsplit(':').next().unwrap_or(name);
        let head = if name.ends_with(".java") && !name.ends_with("module-info.java") {
            let package = if local.starts_with("lib/") { "vendor" } else { "demo" };
            let junit = if local.starts_with("test/") { self.junit.imports() } else { "" };
            format!("package {package}; {IMPORTS}{junit}\n")
        } else {
            String::new()
        };
        let path = self.path(name);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, format!("{head}{text}\n"))?)
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> Result<()> {
        let text = fs::read_to_string(self.path(name)).with_context(|| format!("cannot edit {name}"))?;
        let count = text.matches(old).count();
        ensure!(count == 1, "{name}: {old:?} stands {count} times, not once");
        Ok(fs::write(self.path(name), text.replace(old, new))?)
    }

    pub fn move_to(&mut self, name: &str) -> Result<()> {
        let moved = self.folder.join(name);
        fs::rename(&self.root, &moved)?;
        self.root = moved;
        Ok(())
    }

    pub fn clean(&self) -> Result<()> {
        for module in self.modules.iter().map(String::as_str).chain([""]) {
            for output in ["target", "build"].map(|name| self.root.join(module).join(name)) {
                if output.exists() {
                    fs::remove_dir_all(output)?;
                }
            }
        }
        Ok(())
    }

    /// Each module with the one that it depends on.
    pub fn module_chain(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let names = || self.modules.iter().map(String::as_str);
        names().zip([None].into_iter().chain(names().map(Some)))
    }

    /// Builds `lib/` into `libs/vendor.jar`, and returns whether there is one.
    pub fn build_vendor_jar(&self) -> Result<bool> {
        let sources: Vec<_> = files(&self.root.join("libs/src")).collect();
        if sources.is_empty() {
            return Ok(false);
        }
        let classes = tempfile::tempdir()?;
        let release = SETUP.release.to_string();
        succeed(Command::new("javac").args(["--release", &release, "-d"]).arg(classes.path()).args(sources))?;
        succeed(
            Command::new("jar")
                .arg("cf")
                .arg(self.root.join("libs/vendor.jar"))
                .arg(".")
                .current_dir(&classes),
        )?;
        Ok(true)
    }
}

pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
