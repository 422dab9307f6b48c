//! One module of the made-up project, built and tested as a plugin would.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Options, sources};
use crate::checkout::files;
use crate::protocol::{Answer, Request};

pub struct Module {
    pub folder: PathBuf,
    pub request: Request,
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.stdin(Stdio::null()).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{} failed: {said}", command.get_program().display());
    Ok(())
}

impl Module {
    /// Writes and compiles it, unless an earlier run has.
    pub fn prepare(root: &Path, number: usize, options: &Options) -> Result<Self> {
        let folder = root.join(format!("m{number}"));
        let tests = folder.join("target/test-classes");
        let mains = [number].into_iter().chain(sources::dependencies(number));
        let mains = mains.map(|number| root.join(format!("m{number}/target/classes")));
        let jars = options.junit.iter().map(fs::canonicalize).collect::<Result<Vec<_>, _>>()?;
        let class_path: Vec<_> = [tests.clone()].into_iter().chain(mains).chain(jars).collect();
        let is_compiled = tests.exists();
        sources::write(&folder, number, options.test_classes)?;
        let request = json!({
            "version": 1, "root": root, "module": folder, "workingDir": folder, "task": "test",
            "testClassDirs": [tests], "classPath": class_path, "javaHome": options.java_home,
            "jvmArgs": [], "environment": {}, "properties": {}, "filter": {}, "settings": {},
        });
        fs::write(folder.join("request.json"), request.to_string())?;
        let module = Self { request: Request::read(folder.join("request.json"))?, folder };
        if !is_compiled {
            module.compile("main", "classes")?;
            module.compile("test", "test-classes")?;
        }
        Ok(module)
    }

    pub fn tool(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(self.request.java_home.join("bin").join(name));
        command.current_dir(&self.folder).arg("-cp").arg(env::join_paths(&self.request.class_path)?);
        Ok(command)
    }

    pub fn compile(&self, sources: &str, classes: &str) -> Result<()> {
        let mut javac = self.tool("javac")?;
        javac
            .args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-d"])
            .arg(self.folder.join("target").join(classes));
        succeed(javac.args(files(&self.folder.join("src").join(sources))))
    }

    pub fn run_tests(&self, answer: &Answer) -> Result<()> {
        let mut java = self.tool("java")?;
        succeed(java.args(&answer.jvm_arg).arg("org.junit.runner.JUnitCore").args(&answer.run_classes))
    }
}
