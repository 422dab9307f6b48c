//! Reads the JUnit XML reports of Surefire and of the console launcher.

use std::path::Path;
use std::time::SystemTime;
use std::{fmt, fs};

use roxmltree::{Document, Node};
use serde::{Deserialize, Serialize};

use crate::checkout::files;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Test {
    /// The top-level class that the runner was asked for. A suite's tests belong to other classes.
    pub owner: String,
    pub class: String,
    pub name: String,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}#{}", self.class, self.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    pub test: Test,
    pub status: Status,
}

pub fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

pub fn failures(cases: &[Case]) -> Vec<Test> {
    cases.iter().filter(|case| case.status == Status::Failed).map(|case| case.test.clone()).collect()
}

/// What is left of `all` when each of `others` cancels one test. The class is not compared, since
/// Surefire can report a test under the nested class that ran last.
pub fn without(all: &[Test], others: &[Test]) -> Vec<Test> {
    let mut left = all.to_vec();
    for other in others {
        let is_alike = |test: &Test| test.owner == other.owner && test.name == other.name;
        if let Some(at) =
            left.iter().position(|test| test == other).or_else(|| left.iter().position(is_alike))
        {
            left.remove(at);
        }
    }
    left
}

/// In the order of running. A report that a dying JVM left unfinished is missing from the result.
pub fn read_since(folder: &Path, start: SystemTime) -> Vec<Case> {
    let written = |file: &Path| fs::metadata(file).and_then(|found| found.modified()).ok();
    let is_fresh_report = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("TEST-") && name.ends_with(".xml") && written(file) >= Some(start)
    };
    let mut reports: Vec<_> = files(folder).filter(|file| is_fresh_report(file)).collect();
    reports.sort_by_cached_key(|file| written(file));
    let reports = reports.into_iter().filter_map(|file| fs::read(file).ok());
    reports.flat_map(|xml| parse(&String::from_utf8_lossy(&xml))).collect()
}

fn parse(xml: &str) -> Vec<Case> {
    // A test's output can hold characters that XML forbids.
    let xml = xml.replace(|c| matches!(c, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "");
    let Ok(document) = Document::parse(&xml) else {
        return Vec::new();
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect()
}

fn case(node: Node) -> Case {
    let has = |tag| node.children().any(|child| child.has_tag_name(tag));
    let status = match (has("failure") || has("error"), has("skipped")) {
        (true, _) => Status::Failed,
        (_, true) => Status::Skipped,
        _ => Status::Passed,
    };
    let owner = class_in_unique_id(node).or_else(|| node.parent()?.attribute("name")).unwrap_or_default();
    let text = |name| node.attribute(name).unwrap_or_default().to_owned();
    Case {
        test: Test { owner: top_level(owner).into(), class: text("classname"), name: text("name") },
        status,
    }
}

/// The console launcher writes a report per engine, and gives each test's id as its output.
fn class_in_unique_id<'a>(case: Node<'a, '_>) -> Option<&'a str> {
    let id = case.children().find_map(|child| child.text()?.trim_start().strip_prefix("unique-id: "))?;
    id.split(']').nth(1)?.split_once(':').map(|(_kind, class)| class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suites_test_belongs_to_the_suite() {
        let surefire =
            r#"<testsuite name="a.Suite"><testcase classname="b.B" name="x"><error/></testcase></testsuite>"#;
        let console = r#"<testsuite name="JUnit Vintage"><testcase classname="b.B" name="x"><failure/>
            <system-out>unique-id: [engine:junit-vintage]/[runner:a.Suite]/[test:x]</system-out></testcase></testsuite>"#;
        for xml in [surefire, console] {
            assert_eq!(
                failures(&parse(xml)),
                [Test { owner: "a.Suite".into(), class: "b.B".into(), name: "x".into() }]
            );
        }
    }
}
