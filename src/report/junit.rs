//! The skipped tests as JUnit XML. The build's own reports hold the others, so that CI counts each once.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{TestCase, TestCaseStatus, TestSuite};

use super::model::{Report, Status};
use super::summary;
use crate::words::printable;

pub fn render(report: &Report) -> Result<String> {
    let mut suites = BTreeMap::new();
    for test in report.tests.iter().filter(|test| test.status == Status::Skipped) {
        let (class, name) = summary::split_test(&test.name);
        let mut status = TestCaseStatus::skipped();
        status.set_message(format!("testsift: {}", text(&test.reason)));
        let name = text(if name.is_empty() { class } else { name });
        let suite = suites.entry((&test.task, class)).or_insert_with(|| suite(&test.task, class));
        for number in 1..=test.invocations {
            let name = if test.invocations == 1 { name.clone() } else { format!("{name}[{number}]") };
            let mut case = TestCase::new(name, status.clone());
            case.set_classname(text(class)).set_time(Duration::ZERO);
            suite.add_test_case(case);
        }
    }
    let mut xml = quick_junit::Report::new("testsift");
    xml.add_test_suites(suites.into_values());
    Ok(xml.to_string()?)
}

/// One for each class, as Maven and Gradle write them.
fn suite(task: &str, class: &str) -> TestSuite {
    let mut suite = TestSuite::new(text(class));
    suite.set_time(Duration::ZERO).add_property(("testsift.task", text(task).as_str()));
    suite
}

/// XML cannot hold these two characters, even escaped.
fn text(name: &str) -> String {
    printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
