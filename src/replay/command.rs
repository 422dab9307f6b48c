//! The user's build command, as both sides run it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Source;
use crate::build_tool::Tool;
use crate::git;
use crate::target::real;

pub struct BuildCommand {
    program: PathBuf,
    arguments: Vec<OsString>,
    binary: PathBuf,
}

impl BuildCommand {
    pub fn new(typed: &[String], source: &Source) -> Result<Self> {
        let mut words: Vec<_> = typed.iter().map(OsString::from).collect();
        let (at, tool) = Tool::find(&words)?;
        typed.iter().try_for_each(|word| check(word, source))?;
        let mut own = words.split_off(at + 1);
        // A failing test must not hide later modules, and no cache may hand one side the other's work.
        let added = match tool {
            Tool::Maven => ["-Dmaven.test.failure.ignore=true", "-Dmaven.build.cache.enabled=false"],
            Tool::Gradle => ["--continue", "--no-build-cache"],
        };
        own.retain(|word| word != "--build-cache" && added.iter().all(|added| word != added));
        own.extend(added.map(OsString::from));
        tool.add_plugin(&mut own)?;
        words.extend(own);
        let binary = env::current_exe().context("cannot find this binary")?;
        Ok(Self { program: words.remove(0).into(), arguments: words, binary })
    }

    /// The folder, or the wrapper script in it, if a commit lacks that.
    pub fn missing_in(&self, folder: &Path) -> Option<PathBuf> {
        [Some(folder.to_owned()), self.wrapper(folder)].into_iter().flatten().find(|path| !path.exists())
    }

    fn wrapper(&self, folder: &Path) -> Option<PathBuf> {
        (self.program.is_relative() && self.program.components().count() > 1)
            .then(|| folder.join(&self.program))
    }

    pub fn in_folder(&self, folder: &Path) -> Command {
        let mut build = Command::new(self.wrapper(folder).as_ref().unwrap_or(&self.program));
        build.args(&self.arguments).current_dir(folder).env("PWD", folder);
        build.env("TESTSIFT_BINARY", &self.binary).env("TESTSIFT_MODE", "select");
        for name in git::LOCATION_VARIABLES {
            build.env_remove(name);
        }
        build
    }
}

fn check(word: &str, source: &Source) -> Result<()> {
    ensure!(!word.contains("testsift.mode="), "a replay sets the mode itself; leave out `{word}`");
    let goal = word.rsplit(':').next().unwrap_or(word);
    ensure!(!["deploy", "publish"].contains(&goal), "`{word}` would publish every old commit; leave it out");
    let path = Path::new(word.rsplit('=').next().unwrap_or(word));
    ensure!(
        !(path.is_absolute() && real(path).starts_with(&source.top)),
        "`{word}` points into your checkout, and a replay builds a copy; use a relative path"
    );
    Ok(())
}
