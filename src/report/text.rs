//! The report for a terminal.

use super::model::{Change, Group, Method, Report, Status, Test};
use super::summary;
use crate::words::{count, duration, number, some_of};

/// How many rows a list has, and how many methods a test's row names, unless all are asked for.
const ROWS: usize = 40;
const NAMES: usize = 3;
/// A longer cell pushes its own row out of line, and not the whole column.
const WIDEST_COLUMN: usize = 72;

type Row = [String; 2];

pub fn render(report: &Report, all: bool) -> Vec<String> {
    let (rows, names) = if all { (usize::MAX, usize::MAX) } else { (ROWS, NAMES) };
    let mut lines: Vec<_> = headlines(report).into_iter().map(|line| format!("testsift  {line}")).collect();
    let mut section = |title: &str, content: &mut dyn Iterator<Item = Row>| {
        let shown: Vec<_> = content.take(rows).collect();
        if shown.is_empty() {
            return;
        }
        lines.extend([String::new(), title.to_owned()]);
        let widths =
            shown.iter().filter(|[_, right]| !right.is_empty()).map(|[left, _]| left.chars().count());
        let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
        lines.extend(
            shown.iter().map(|[left, right]| format!("  {left:width$}  {right}").trim_end().to_owned()),
        );
        if content.next().is_some() {
            lines.push("  and more: `testsift report --all` lists everything".into());
        }
    };
    let uncovered = report.methods.iter().filter(|method| summary::is_uncovered(method));
    section(
        if report.predicted { "Predicted to be uncovered" } else { "Uncovered changes" },
        &mut uncovered
            .map(|method| [method.signature.clone(), summary::location(method).unwrap_or_default()]),
    );
    section("Changes", &mut change_rows(report));
    section("Selected tests, by cause", &mut cause_rows(report, names));
    if let Some(fewest) = summary::fewest(report) {
        let tests = report.tests.iter().filter(|test| test.status != Status::Skipped || test.essential);
        let title = format!("Cumulative change coverage in running order (* {fewest})");
        section(&title, &mut tests.map(|test| order_row(report, test)));
    }
    lines
}

fn headlines(report: &Report) -> Vec<String> {
    let selection = &report.selection;
    let time = summary::time_saved(selection).filter(|_| selection.skipped_micros > 0);
    let time = time.map(|time| format!("; {time}")).unwrap_or_default();
    let predicted = if report.predicted { "predicted " } else { "" };
    let mut lines = vec![
        match &report.baseline {
            Some(baseline) => format!("{} since {baseline}", summary::changes(report).to_lowercase()),
            None => "no earlier build differs from this one, so there is nothing to compare".into(),
        },
        format!("{}, {}{time}", summary::selected(selection), summary::saved(selection)),
    ];
    let change = format!("{predicted}change coverage: {}", summary::covered(report.change_coverage));
    lines.extend(report.baseline.is_some().then_some(change));
    lines.push(format!(
        "{predicted}method coverage of the project: {}",
        summary::covered(report.method_coverage)
    ));
    lines.extend(
        report.predicted.then(|| "the prediction is from earlier traces of tests that are yet to run".into()),
    );
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    lines
}

fn change_rows(report: &Report) -> impl Iterator<Item = Row> {
    // Both lists are in the methods' order.
    let coverage = |groups: &[Group], method: &Method| {
        let found = groups.binary_search_by(|it| {
            let class = it.class.as_ref().unwrap_or(&method.class);
            (&it.module, &it.package, class).cmp(&(&method.module, &method.package, &method.class))
        });
        found.map(|at| summary::covered(groups[at].coverage)).unwrap_or_default()
    };
    let method_row = |method: &Method| {
        let tests = match (method.change, method.tests) {
            (Change::Removed, _) => String::new(),
            (_, 0) => "no test".into(),
            (_, tests) => count(tests, "test"),
        };
        [format!("    {:<7}  {}", summary::change(method.change), method.signature), tests]
    };
    report.methods.chunk_by(|a, b| (&a.module, &a.package) == (&b.module, &b.package)).flat_map(
        move |package| {
            let Method { module, package: name, .. } = &package[0];
            let module = if module.is_empty() { String::new() } else { format!("{module}: ") };
            let heading =
                [format!("{module}{}", summary::package(name)), coverage(&report.packages, &package[0])];
            [heading].into_iter().chain(package.chunk_by(|a, b| a.class == b.class).flat_map(move |class| {
                let heading = [format!("  {}", class[0].class), coverage(&report.classes, &class[0])];
                [heading].into_iter().chain(class.iter().map(method_row))
            }))
        },
    )
}

fn cause_rows(report: &Report, names: usize) -> impl Iterator<Item = Row> {
    let test_row = move |at: usize| {
        let test = &report.tests[at];
        let methods: Vec<_> = test.covers.iter().map(|&at| &report.methods[at as usize].signature).collect();
        let result = match test.status {
            Status::Failed | Status::Disabled => summary::status(test.status).into(),
            _ if methods.is_empty() => String::new(),
            _ => format!("covers {}", some_of(&methods, names)),
        };
        [format!("  {}", without_package(test)), result]
    };
    summary::causes(report).into_iter().flat_map(move |cause| {
        let heading =
            format!("{} ({}, {})", cause.reason, count(cause.tests.len(), "test"), duration(cause.micros));
        [[heading, String::new()]].into_iter().chain(cause.tests.into_iter().map(test_row))
    })
}

fn order_row(report: &Report, test: &Test) -> Row {
    let total = number(report.change_coverage.total);
    let progress =
        test.cumulative.map_or("skipped".into(), |so_far| format!("{} of {total}", number(so_far)));
    [format!("{} {}", if test.essential { '*' } else { ' ' }, without_package(test)), progress]
}

fn without_package(test: &Test) -> &str {
    let (class, _) = summary::split_test(&test.name);
    &test.name[class.rfind('.').map_or(0, |dot| dot + 1)..]
}
