//! Shows the main job on a copy of fixtures/demo.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::sample::{self, NEW, OLD, Sample};
use crate::{build, shell, tools};

pub fn run() -> Result<()> {
    let binary = build::all()?;
    show(&binary, Path::new(shell::MAVEN))?;
    show(&binary, &tools::any_gradle()?)
}

fn show(binary: &Path, tool: &Path) -> Result<()> {
    let sample = Sample::new()?;
    let name = tool.file_name().unwrap_or_default().display();
    let step = |story: &str| {
        println!("\n# {story}\n$ testsift run -- {name} test");
        let mut build = Command::new(binary);
        // A wrong skip harms nobody here.
        build.args(["run", "--"]).arg(tool).arg("test").env("TESTSIFT_TRY_PLATFORM", "1");
        sample.run(&mut build).map(|log| sample::lines(&log).for_each(|line| println!("{line}")))
    };

    step("The first build runs every test and records what each one uses.")?;
    step("Nothing has changed, so no test JVM starts.")?;
    sample.edit_one_method()?;
    step(&format!("In Discount.java, `{OLD}` becomes `{NEW}`."))
}
