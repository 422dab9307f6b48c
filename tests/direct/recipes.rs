//! The recipes in `docs/ci.md`.

use std::env;
use std::process::Command;

use libtest_mimic::Trial;

use crate::project::Project;
use crate::tools::{Printed, needing};

const PAGE: &str = include_str!("../../docs/ci.md");

pub fn trials() -> Vec<Trial> {
    let linted = needing("ACTIONLINT", trials![the_github_workflows_pass_actionlint]);
    linted.into_iter().chain(trials![the_recipes_use_only_commands_and_options_that_exist]).collect()
}

fn the_github_workflows_pass_actionlint() {
    let workflows: Vec<_> = PAGE.split("```").filter_map(|it| it.strip_prefix("yaml\n# .github/")).collect();
    assert_eq!(workflows.len(), 2);
    for workflow in workflows {
        let project = Project::new();
        project.write("workflow.yml", format!("# {workflow}"));
        Printed::by(Command::new(env::var_os("ACTIONLINT").unwrap()).arg(project.path("workflow.yml")))
            .success();
    }
}

fn the_recipes_use_only_commands_and_options_that_exist() {
    let recipes = PAGE.split("```").skip(1).step_by(2);
    let calls: Vec<_> = recipes
        .flat_map(str::lines)
        .filter_map(|line| line.split_once(" testsift ").or(line.split_once("\"testsift ")))
        .collect();
    assert!(calls.len() >= 9, "{calls:?}");
    for (_, call) in calls {
        let mut words = call.split(' ').take_while(|&word| word != "--");
        let help = Project::new().testsift(&[words.next().unwrap(), "--help"]).success();
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == option), "no {option} in:\n{help}");
        }
    }
}
