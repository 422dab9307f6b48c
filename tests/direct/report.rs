//! `testsift report`: the selection, the prediction, the gate and the formats.

use std::fs;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::project::Project;
use crate::sample::CART;
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        coverage_is_a_prediction_until_the_tests_have_run,
        the_gate_passes_only_on_proof,
        the_gate_fails_on_a_class_that_cannot_be_compared,
        the_order_shows_cumulative_coverage_and_the_fewest_tests,
        a_new_test_is_counted_and_a_deleted_one_is_not,
        a_build_ends_with_its_change_coverage_even_if_no_test_runs,
    ]
}

fn of_tests(report: &Value, field: &str) -> Value {
    report["tests"].as_array().unwrap().iter().map(|test| test[field].clone()).collect()
}

fn coverage_is_a_prediction_until_the_tests_have_run() {
    let project = Project::recorded_sample();
    project.edit(CART, "price * 2; }", "twice(price); }\nstatic int twice(int n) { return 2 * n; }");
    let text = || project.testsift(&["report"]).success();
    assert_says(&text(), "predicted change coverage: 1 of 2 covered (50%)");
    assert_says(&text(), "Cart.twice(int)  shop/Cart.java:4");
    assert_eq!(of_tests(&project.report(&[]), "status"), json!(["pending", "skipped"]));
    project.build().assert(1, &[]);
    assert_says(&text(), "testsift  change coverage: 2 of 2 covered (100%)");
    assert_says(&text(), "1 of 2 tests selected, 50% saved");
    assert_eq!(of_tests(&project.report(&[]), "status"), json!(["passed", "skipped"]));
}

fn the_gate_passes_only_on_proof() {
    let project = Project::sample_with("", "class Unused { int number() { return 1; } }");
    project.build().assert(2, &[]);
    let gate = |percent| project.testsift(&["report", "--fail-under", percent]);
    let refusal = |percent| Some(gate(percent)).filter(|printed| printed.code == Some(1)).unwrap().stderr;
    assert_says(&refusal("0"), "no earlier build differs");
    project.rewrite_total();
    project.edit(CART, "return 1;", "return 2;");
    assert_says(&refusal("50"), "0 of 2 covered (0%); some selected tests have not run");
    project.run_unrecorded();
    assert_says(&refusal("50"), "some selected tests have not run");
    project.build().assert(1, &[]);
    gate("50").success();
    assert_says(&refusal("50.1"), "change coverage is under 50.1%: 1 of 2 covered (50%)");
    assert_says(&gate("51").stdout, "Unused.number()");
    for percent in ["-1", "101", "NaN", "most"] {
        assert_says(&gate(percent).stderr, "a percentage is a number from 0 to 100");
    }
    fs::remove_dir_all(project.path("classes")).unwrap();
    assert_says(&refusal("0"), "compile it first");
}

fn the_gate_fails_on_a_class_that_cannot_be_compared() {
    let project = Project::recorded_sample();
    project.write("classes/shop/Odd.class", "junk");
    project.build().assert(0, &[]);
    let printed = project.testsift(&["report", "--fail-under", "0"]);
    assert_eq!(printed.code, Some(1));
    assert_says(&printed.stderr, "cannot be compared by method: shop.Odd");
}

fn the_order_shows_cumulative_coverage_and_the_fewest_tests() {
    let both = "@Test public void both() { assertEquals(\"cart2\", Cart.label() + Cart.total(1)); }";
    let project = Project::sample_with(both, "");
    project.build().assert(3, &[]);
    project.rewrite_total();
    project.edit(CART, "\"cart\"", "\"cart\".trim()");
    project.build().assert(3, &[]);
    let report = project.report(&[]);
    let mut so_far = std::collections::HashSet::new();
    for test in report["tests"].as_array().unwrap() {
        so_far.extend(test["covers"].as_array().unwrap());
        assert_eq!(test["cumulative"], so_far.len());
        assert_eq!(test["essential"], test["name"].to_string().contains("both"));
    }
    assert_eq!(project.changes(&[]), ["changed Cart.label() 2", "changed Cart.total(int) 2"]);
    assert_says(&project.testsift(&["report"]).success(), "* CartTest#both");
}

fn a_new_test_is_counted_and_a_deleted_one_is_not() {
    let project = Project::recorded_sample();
    project.edit("src/CartTest.java", "void labels()", "void names()");
    assert_eq!(project.report(&[])["predicted"], true);
    project.build().assert(1, &[]);
    let report = project.report(&[]);
    assert_eq!(
        (&report["predicted"], of_tests(&report, "status")),
        (&json!(false), json!(["passed", "skipped"]))
    );
    assert_says(&report["tests"][0].to_string(), "names");
    assert_says(&report["tests"][1]["reason"].to_string(), "it passed on ");
}

fn a_build_ends_with_its_change_coverage_even_if_no_test_runs() {
    let project = Project::sample_with("", "class Unused { int number() { return 1; } }");
    assert!(!project.build().output.contains("change coverage"));
    project.rewrite_total();
    project.edit(CART, "return 1;", "return 2;");
    assert_says(&project.build().output, "testsift  change coverage 1 of 2; no test runs Unused.number()");
    project.edit(CART, "return 2;", "return 3;");
    assert_says(&project.select().lines.concat(), "change coverage 0 of 1; no test runs Unused.number()");
    assert!(!project.select().lines.concat().contains("change coverage"));
}
