//! `status`, `clean`, `run` and the modes.

use libtest_mimic::Trial;

use crate::project::Project;
use crate::tools::{self, Printed, assert_says};

pub fn trials() -> Vec<Trial> {
    trials![
        run_refuses_a_command_that_is_not_maven_or_gradle,
        run_lists_the_modes_for_an_unknown_one,
        status_and_why_say_how_to_make_the_first_traces,
    ]
}

pub fn traced_trials() -> Vec<Trial> {
    trials![
        status_counts_what_the_next_build_runs,
        clean_makes_the_next_build_run_every_test,
        select_lists_the_modes_for_an_unknown_one,
        mode_off_loads_no_agent_and_makes_no_store,
        an_audit_names_only_the_failure_that_selection_would_hide,
        an_audit_calls_a_failure_on_unchanged_classes_flaky,
    ]
}

fn run_refuses_a_command_that_is_not_maven_or_gradle() {
    let project = Project::new();
    assert_says(&project.testsift(&["run", "--", "touch", "ran"]).error(), "`touch` is not Maven or Gradle");
    assert!(!project.path("ran").exists());
}

fn run_lists_the_modes_for_an_unknown_one() {
    let printed = Project::new().testsift(&["run", "--mode", "fast", "--", "mvn", "test"]);
    assert_eq!(printed.code, Some(2));
    assert_says(&printed.stderr, "select, all, audit, off");
}

fn status_and_why_say_how_to_make_the_first_traces() {
    let project = Project::new();
    for command in [&["status"][..], &["why", "CartTest"]] {
        assert_says(&project.testsift(command).error(), "`testsift run -- mvn test` makes them");
    }
    assert!(!project.path(".testsift").exists());
}

fn status_counts_what_the_next_build_runs() {
    let project = Project::recorded_sample();
    let status = || Printed::by(tools::testsift().arg("status").current_dir(project.path("src"))).success();
    assert_says(&status(), "recorded    2 tests");
    assert_says(&status(), "next build  runs 0 of 2 tests");
    project.break_total();
    assert_says(&status(), "next build  runs 1 of 2 tests");
    std::fs::remove_dir_all(project.path("test-classes")).unwrap();
    assert_says(&status(), "not known until the classes are compiled");
}

fn clean_makes_the_next_build_run_every_test() {
    let project = Project::recorded_sample();
    project.build().assert(0, &[]);
    assert_says(&project.testsift(&["clean"]).success(), "removed");
    assert_says(&project.testsift(&["clean"]).success(), "there are no traces here");
    project.build().assert(2, &[]);
}

fn select_lists_the_modes_for_an_unknown_one() {
    let mut project = Project::new();
    project.mode = "fast";
    assert_says(&project.try_select().error(), "there is no mode `fast`; use select, all, audit or off");
}

fn mode_off_loads_no_agent_and_makes_no_store() {
    let mut project = Project::sample();
    project.mode = "off";
    let answer = project.select();
    assert!(answer.jvm_arg.is_none() && !answer.narrowed && answer.lines.is_empty(), "{answer:?}");
    assert!(!project.path(".testsift").exists());
}

fn an_audit_names_only_the_failure_that_selection_would_hide() {
    // No tracer sees what arrives on standard input.
    let test = "@Test public void hearsNothing() throws Exception { assertEquals(-1, System.in.read()); }";
    let mut project = Project::sample_with(test, "");
    project.build().assert(3, &[]);
    project.mode = "audit";
    assert_says(&project.build().output, "would have hidden no failure");

    project.stdin = "noise";
    project.break_total();
    let audit = project.build();
    audit.assert(3, &["hearsNothing", "totals"]);
    assert_says(&audit.output, "would have hidden 1 failure: shop.CartTest#hearsNothing");
    project.mode = "select";
    project.build().assert(2, &["hearsNothing", "totals"]);
}

fn an_audit_calls_a_failure_on_unchanged_classes_flaky() {
    let test = "@Test public void hearsNothing() throws Exception { assertEquals(-1, System.in.read()); }";
    let mut project = Project::sample_with(test, "");
    project.build().assert(3, &[]);
    (project.mode, project.stdin) = ("audit", "noise");
    let audit = project.build().output;
    assert_says(&audit, "audit: flaky: shop.CartTest#hearsNothing would have been skipped");
    assert!(!audit.contains("miss"), "{audit}");
}
