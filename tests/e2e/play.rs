//! Plays each scenario in fixtures/scenarios under each configuration that applies to it.

use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Completion, Trial};

use crate::build::{Build, Via};
use crate::libraries::JUnit;
use crate::project::{Project, files};
use crate::scenario::{Directives, Scenario, Step};
use crate::setup::{SETUP, Selector, Setup, Tool};

pub fn trials() -> Result<Vec<Trial>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/scenarios");
    let mut trials = Vec::new();
    for file in files(&root).filter(|file| file.extension().is_some_and(|extension| extension == "txt")) {
        let name = file.strip_prefix(&root)?.with_extension("").display().to_string();
        let scenario = Arc::new(Scenario::parse(&fs::read_to_string(&file)?).context(name.clone())?);
        for junit in flavours(&name, &scenario) {
            for &tool in tools(&name, &scenario) {
                let scenario = Arc::clone(&scenario);
                trials.push(Trial::ignorable_test(
                    format!("{}::{}::{name}", tool.name(), junit.name()),
                    move || {
                        Ok(Project::with(tool, junit, &scenario.modules, |project| play(&scenario, project))?)
                    },
                ));
            }
        }
    }
    Ok(trials)
}

fn flavours(name: &str, scenario: &Scenario) -> Vec<JUnit> {
    match (SETUP.junit, scenario.junit) {
        (Some(chosen), Some(JUnit::TestNg)) if chosen != JUnit::TestNg => vec![],
        (Some(chosen), Some(needed)) if chosen.is_jupiter() != needed.is_jupiter() => vec![],
        (Some(junit), _) | (None, Some(junit)) => vec![junit],
        (None, None) if name.starts_with("core/") => vec![JUnit::Five, JUnit::Four],
        (None, None) => vec![JUnit::Five],
    }
}

fn tools(name: &str, scenario: &Scenario) -> &'static [Tool] {
    // The many kinds of change test the binary and the agent, for which one build tool is enough.
    let one_is_enough = name.starts_with("kinds/") && env::var_os("E2E_ALL").is_none();
    let needs_maven = name.starts_with("stacks/") || !scenario.surefire.is_empty();
    if one_is_enough || needs_maven { &[Tool::Maven] } else { &Tool::BOTH }
}

fn play(scenario: &Scenario, project: &mut Project) -> Result<Completion> {
    project.libraries.extend(&scenario.libraries);
    project.surefire.clone_from(&scenario.surefire);
    project.more_build.push_str(&scenario.compilers);
    let mut faults = Vec::new();
    for step in &scenario.steps {
        match step {
            Step::File { name, text } => project.write(name, text)?,
            Step::Edit { name, old, new } => project.edit(name, old, new)?,
            Step::Delete(name) => {
                fs::remove_file(project.path(name)).with_context(|| format!("cannot delete {name}"))?
            }
            Step::Move(name) => project.move_to(name)?,
            Step::Run(want) => {
                let build = run(project, want)?;
                if faults.is_empty() && needs_newer_java(&build) {
                    return Ok(Completion::ignored_with(format!(
                        "does not compile for Java {}",
                        SETUP.release
                    )));
                }
                faults.extend(build.faults(want));
            }
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(Completion::Completed)
}

fn run(project: &mut Project, want: &Directives) -> Result<Build> {
    project.properties = want.pairs("properties")?;
    if !want.is("clean", "no") {
        project.clean()?;
    }
    let only: Vec<_> = want.words("only").collect();
    let filter = match project.tool {
        Tool::Maven if only.is_empty() => vec![],
        Tool::Maven => vec![format!("-Dtest={}", only.join(","))],
        Tool::Gradle => only.iter().map(|name| format!("--tests={name}")).collect(),
    };
    let arguments: Vec<_> = ["test"].into_iter().chain(filter.iter().map(String::as_str)).collect();
    let variables = want.pairs("env")?;
    let variables: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let via = if SETUP.selector == Selector::None { Via::Nothing } else { Via::Cli(&[]) };
    project.build(via, &arguments, &variables)
}

fn needs_newer_java(build: &Build) -> bool {
    SETUP.release < Setup::USUAL_RELEASE
        && ["COMPILATION ERROR", "Compilation failed"].iter().any(|text| build.log.contains(text))
}
