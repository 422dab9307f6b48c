//! `testsift doctor`: each check says what it found, or fails with the cause and the next step.

mod machine;
mod project;

use std::path::Path;

use anyhow::{Result, ensure};

use super::build_file::BuildFile;
use crate::build_tool::Tool;
use crate::words;

pub fn doctor(start: &Path) -> Result<()> {
    let mut problems = 0;
    // Line by line, since starting a build tool takes seconds.
    let mut report = |subject: &str, finding: Result<String>| {
        problems += usize::from(finding.is_err());
        let (verdict, text) = finding.map_or_else(|error| ("problem", format!("{error:#}")), |it| ("ok", it));
        crate::cli::print(&[words::printable(&format!("{verdict:<7}  {subject:<8}  {text}"))])
    };
    report("platform", machine::platform())?;
    report("java", machine::java())?;
    report("mode", machine::mode())?;
    report("binary", machine::binary())?;
    match BuildFile::roots(start) {
        Err(error) => report("build", Err(error))?,
        Ok(files) => {
            report("settings", project::settings(files[0].folder()))?;
            report("store", project::store(files[0].folder()))?;
            for file in &files {
                report("plugin", project::plugin(file))?;
                if matches!(file.tool, Tool::Maven) {
                    report("surefire", project::surefire(file))?;
                }
            }
        }
    }
    ensure!(problems == 0, "found {}", words::count(problems, "problem"));
    Ok(())
}
