//! Shows the main job on a copy of fixtures/demo.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{build, shell, tools};

const EDITED: &str = "src/main/java/shop/Discount.java";
const OLD: &str = "cents * percent / 100";
const NEW: &str = "Math.floorDiv(cents * percent, 100)";

pub fn run() -> Result<()> {
    let binary = build::all()?;
    show(&binary, Path::new("mvn"))?;
    show(&binary, &tools::any_gradle()?)
}

fn show(binary: &Path, tool: &Path) -> Result<()> {
    let copy = tempfile::tempdir()?;
    let sample = shell::root().join("fixtures/demo");
    for file in shell::files(&sample) {
        shell::copy_if_changed(&file, &copy.path().join(file.strip_prefix(&sample)?))?;
    }
    let name = tool.file_name().unwrap_or_default().display();
    let step = |story: &str| {
        println!("\n# {story}\n$ testsift run -- {name} test");
        test(binary, tool, copy.path())
    };

    step("The first build runs every test and records what each one uses.")?;
    step("Nothing has changed, so no test JVM starts.")?;
    let edited = copy.path().join(EDITED);
    shell::write(&edited, &fs::read_to_string(&edited)?.replace(OLD, NEW))?;
    step(&format!("In Discount.java, `{OLD}` becomes `{NEW}`."))
}

fn test(binary: &Path, tool: &Path, project: &Path) -> Result<()> {
    let output = Command::new(binary)
        .args(["run", "--"])
        .arg(tool)
        .arg("test")
        .current_dir(project)
        .output()
        .context("cannot start testsift")?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "the sample's build failed\n{log}");
    for line in log.lines() {
        if let Some(start) = line.find("testsift  ") {
            println!("{}", &line[start..]);
        }
    }
    Ok(())
}
