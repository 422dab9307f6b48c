//! The calls that a plugin makes for a build as a whole, and for its build cache.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::project::{Project, input};
use crate::tools::{Printed, assert_says};

pub fn trials() -> Vec<Trial> {
    trials![a_summary_names_the_misses_of_every_task, a_task_that_may_be_cached_runs_whole_even_with_traces]
}

fn parse(answer: &str) -> Value {
    serde_json::from_str(answer).unwrap()
}

/// Builds two tasks, and gives the summary.
fn build_both(project: &mut Project) -> Value {
    let mut tallies = Vec::new();
    for task in ["unit", "integration"] {
        project.request.extend([("task", task.into()), ("flags", json!(["several-tasks"]))]);
        let selected = parse(&project.try_select().success());
        let answer: crate::project::Answer = serde_json::from_value(selected.clone()).unwrap();
        let report = project.junit(&[&answer.jvm_arg.unwrap()], &answer.run_classes);
        let recorded = parse(&project.record(&answer.run.unwrap(), &report).success());
        assert_eq!(recorded["lines"], json!([]));
        tallies.extend([selected["tally"].clone(), recorded["tally"].clone()]);
    }
    let summary = Printed::by(project.command(&["summarise"]).stdin(input(&json!(tallies).to_string())));
    parse(&summary.success())["lines"].take()
}

fn a_summary_names_the_misses_of_every_task() {
    // No tracer sees what arrives on standard input.
    let test = "@Test public void hears() throws Exception { assertEquals(-1, System.in.read()); }";
    let mut project = Project::sample_with(test, "");
    build_both(&mut project);
    (project.mode, project.stdin) = ("audit", "noise");
    project.break_total();
    let summary = build_both(&mut project).to_string();
    assert_says(&summary, "would have hidden 2 failures: shop.CartTest#hears, shop.CartTest#hears");
    assert_eq!(summary.matches("audit:").count(), 1, "{summary}");
}

/// As when another build records the task between `inquire` and `select`.
fn a_task_that_may_be_cached_runs_whole_even_with_traces() {
    let mut project = Project::sample_with("", "");
    project.request.insert("flags", json!(["cacheable"]));
    let inquire = |project: &Project| {
        parse(&Printed::by(project.command(&["inquire"]).stdin(project.request())).success())["cacheable"]
            .take()
    };
    assert_eq!(inquire(&project), true);
    project.build().assert(2, &[]);
    assert_eq!(inquire(&project), false);
    project.build().assert(2, &[]);
}
