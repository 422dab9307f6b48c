use roxmltree::Document;
use testsift::report::junit::render;
use testsift::report::model::Report;

use crate::samples::{HOSTILE, named, shop, shown, skipped};

fn attributes(report: &Report, tag: &str, name: &str) -> Vec<String> {
    let xml = render(report).unwrap();
    let document = Document::parse(&xml).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(tag));
    elements.map(|node| node.attribute(name).unwrap().to_owned()).collect()
}

#[test]
fn lists_the_skipped_tests_and_no_other() {
    assert_eq!(attributes(&shop(), "testsuites", "tests"), ["27"]);
    assert_eq!(attributes(&shop(), "testsuite", "skipped"), ["27"]);
    assert_eq!(attributes(&shop(), "testcase", "classname"), ["shop.ShippingTest"; 27]);
    assert_eq!(attributes(&shop(), "testcase", "name")[0], "zone10()");
    assert_eq!(attributes(&shop(), "skipped", "message"), ["testsift: nothing changed"; 27]);
}

#[test]
fn a_class_has_a_suite_for_each_task() {
    let mut tests = vec![skipped("a.Suite", "same"), skipped("a.Suite", "same")];
    tests[1].task = "verify".into();
    let report = Report { tests, ..Report::default() };
    assert_eq!(attributes(&report, "property", "value"), ["test", "verify"]);
    assert_eq!(attributes(&report, "testcase", "name"), ["a.Suite"; 2]);
}

#[test]
fn each_invocation_counts() {
    let mut tests = vec![skipped("a.T#each(int)", "same")];
    tests[0].invocations = 2;
    let report = Report { tests, ..Report::default() };
    assert_eq!(attributes(&report, "testcase", "name"), ["each(int)[1]", "each(int)[2]"]);
}

#[test]
fn without_skipped_tests_it_counts_none() {
    assert_eq!(attributes(&Report::default(), "testsuites", "tests"), ["0"]);
}

#[test]
fn names_stay_text() {
    for name in HOSTILE {
        assert_eq!(attributes(&named(name), "testcase", "name"), [shown(name)]);
        assert_eq!(attributes(&named(name), "skipped", "message"), [format!("testsift: {}", shown(name))]);
    }
    assert_eq!(attributes(&named("a\u{ffff}"), "testcase", "name"), ["a\u{fffd}"]);
}
