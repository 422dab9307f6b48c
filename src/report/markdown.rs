//! The report for a pull request or a job summary.

mod table;

use anyhow::Result;

use self::table::{code, table};
use super::model::{Method, Report, Status};
use super::summary;
use crate::words::{count, duration, number};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for the headlines.
const TABLES_BYTES: usize = 60_000;

pub fn render(report: &Report) -> Result<String> {
    let sections = [notes, uncovered, failed, classes, causes, other_methods];
    let bytes = TABLES_BYTES / sections.len();
    let mut blocks = headlines(report);
    blocks.extend(sections.iter().filter_map(|section| section(report, bytes)));
    Ok(blocks.join("\n\n") + "\n")
}

fn headlines(report: &Report) -> Vec<String> {
    let selection = &report.selection;
    let mut savings = vec![format!("{}, {}", summary::selected(selection), summary::saved(selection))];
    savings.extend(summary::time_saved(selection));
    let changes = match &report.baseline {
        Some(baseline) => format!("{} since {}", summary::changes(report), code(baseline)),
        None => summary::NO_BASELINE.into(),
    };
    let figures = [
        format!("- **{}:** {}", summary::coverage_title(report), summary::covered(report.change_coverage)),
        format!("- **Changes:** {changes}"),
        format!("- **Selection:** {}", savings.join("; ")),
        format!("- **{}:** {}", summary::project_title(report), summary::covered(report.method_coverage)),
    ];
    let mut blocks = vec!["## testsift".into(), figures.join("\n")];
    blocks.extend(report.predicted.then(|| format!("> {}", summary::PREDICTION)));
    blocks
}

fn notes(report: &Report, bytes: usize) -> Option<String> {
    table(["Note"], &report.notes, bytes, |note| [code(note)])
}

fn uncovered(report: &Report, bytes: usize) -> Option<String> {
    let methods: Vec<_> = report.methods.iter().filter(|method| summary::is_uncovered(method)).collect();
    let title = if report.predicted { "Predicted to be uncovered" } else { "Not covered" };
    let rows = table(["Method", "Change", "Source"], &methods, bytes, |method| {
        [code(&method.signature), summary::change(method.change).into(), source(method)]
    })?;
    Some(format!("### {title}: {}\n\n{rows}", count(methods.len(), "method")))
}

fn failed(report: &Report, bytes: usize) -> Option<String> {
    let tests: Vec<_> = report.tests.iter().filter(|test| test.status == Status::Failed).collect();
    let rows = table(["Test", "Cause"], &tests, bytes, |test| [code(&test.name), code(&test.reason)])?;
    Some(format!("### Failed: {}\n\n{rows}", count(tests.len(), "test")))
}

fn classes(report: &Report, bytes: usize) -> Option<String> {
    let classes = summary::worst_first(&report.classes);
    let rows = table(["Class", "Package", "Methods"], &classes, bytes, |group| {
        let class = group.class.as_deref().unwrap_or_default();
        [code(class), package(&group.module, &group.package), summary::covered(group.coverage)]
    })?;
    Some(folded(&format!("{} by class", summary::coverage_title(report)), &rows))
}

fn causes(report: &Report, bytes: usize) -> Option<String> {
    let rows = table(["Cause", "Tests", "Time"], &summary::causes(report), bytes, |cause| {
        [code(cause.reason), number(cause.tests.len()), duration(cause.micros)]
    })?;
    let fewest = summary::fewest(report).map(|sentence| format!("{sentence}.\n\n")).unwrap_or_default();
    Some(folded("Selected tests by cause", &(fewest + &rows)))
}

fn other_methods(report: &Report, bytes: usize) -> Option<String> {
    let methods: Vec<_> = report.methods.iter().filter(|method| !summary::is_uncovered(method)).collect();
    let rows = table(["Method", "Change", "Source", "Tests"], &methods, bytes, |method| {
        let tests = if method.tests == 0 { String::new() } else { number(method.tests) };
        [code(&method.signature), summary::change(method.change).into(), source(method), tests]
    })?;
    Some(folded("Covered and removed methods", &rows))
}

fn source(method: &Method) -> String {
    in_module(&method.module, &summary::location(method).unwrap_or_else(|| method.package.clone()))
}

fn package(module: &str, package: &str) -> String {
    in_module(module, summary::package(package))
}

fn in_module(module: &str, place: &str) -> String {
    match (module, place) {
        ("", only) | (only, "") => code(only),
        _ => format!("{} in {}", code(place), code(module)),
    }
}

fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>")
}
