//! What the page's script gets: the report with every figure in words. `script/types.d.ts` mirrors it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::test_columns::TestColumns;
use crate::report::model::{Change, Group, Method, Report, Share, Status};
use crate::report::summary;
use crate::words::{count, duration, number, printable};

#[derive(Serialize)]
pub struct Page {
    changes: String,
    predicted: bool,
    notes: Vec<String>,
    title: &'static str,
    cards: [Card; 4],
    reach: Option<String>,
    fewest: Option<String>,
    methods: Vec<MethodRow>,
    packages: Vec<GroupRow>,
    classes: Vec<GroupRow>,
    causes: Vec<CauseRow>,
    /// The change coverage with none, one, two and so on of the methods covered.
    steps: Vec<Meter>,
    tests: TestColumns,
}

#[derive(Serialize)]
struct Card {
    title: &'static str,
    figure: Option<String>,
    note: String,
    fill: f32,
    alert: Option<String>,
}

#[derive(Serialize)]
struct Meter {
    fraction: String,
    percent: Option<String>,
    fill: f32,
}

#[derive(Serialize)]
struct MethodRow {
    signature: String,
    /// The signature without its class, for a tile that lies in that class.
    member: String,
    module: String,
    package: String,
    /// A position in [`Page::classes`].
    class: Option<usize>,
    location: Option<String>,
    change: &'static str,
    state: &'static str,
    verdict: String,
    size: u32,
}

#[derive(Serialize)]
struct GroupRow {
    name: String,
    module: String,
    /// Of a class: a position in [`Page::packages`].
    package: Option<usize>,
    coverage: Meter,
}

#[derive(Serialize)]
struct CauseRow {
    reason: String,
    count: String,
    time: String,
    tests: Vec<usize>,
}

type Positions<'a> = FxHashMap<(&'a str, &'a str, Option<&'a str>), usize>;

impl Page {
    pub fn of(report: &Report) -> Self {
        let packages = summary::worst_first(&report.packages);
        let classes = summary::worst_first(&report.classes);
        let positions: Positions = (packages.iter().enumerate().chain(classes.iter().enumerate()))
            .map(|(index, group)| ((&*group.module, &*group.package, group.class.as_deref()), index))
            .collect();
        let total = report.change_coverage.total;
        let prediction = report.predicted.then(|| summary::PREDICTION.to_owned());
        Self {
            changes: match &report.baseline {
                Some(baseline) => format!("{} since {}", summary::changes(report), printable(baseline)),
                None => summary::NO_BASELINE.into(),
            },
            predicted: report.predicted,
            notes: prediction.into_iter().chain(report.notes.iter().map(|note| printable(note))).collect(),
            title: summary::coverage_title(report),
            cards: cards(report),
            reach: summary::reach(report),
            fewest: summary::fewest(report),
            methods: report.methods.iter().map(|method| method_row(method, report, &positions)).collect(),
            packages: packages.iter().map(|group| group_row(group, &positions)).collect(),
            classes: classes.iter().map(|group| group_row(group, &positions)).collect(),
            causes: summary::causes(report).into_iter().map(cause_row).collect(),
            steps: (0..=total).map(|covered| meter(Share { covered, total })).collect(),
            tests: TestColumns::of(&report.tests),
        }
    }
}

fn cards(report: &Report) -> [Card; 4] {
    let selection = &report.selection;
    let alert = |n: usize, noun, what| (n > 0).then(|| format!("{} {what}", count(n, noun)));
    let uncovered = report.methods.iter().filter(|method| summary::is_uncovered(method)).count();
    let failed = report.tests.iter().filter(|test| test.status == Status::Failed).count();
    let coverage = |title, share: Share, alert| Card {
        title,
        figure: summary::share_percent(share),
        note: summary::covered(share),
        fill: meter(share).fill,
        alert,
    };
    let time_share = summary::time_share(selection);
    [
        coverage(
            summary::coverage_title(report),
            report.change_coverage,
            alert(uncovered, "method", "uncovered"),
        ),
        Card {
            title: "Selection",
            figure: (selection.total > 0).then(|| summary::saved(selection)),
            note: summary::selected(selection),
            fill: fill(selection.total.saturating_sub(selection.selected) as u64, selection.total as u64),
            alert: alert(failed, "test", "failed"),
        },
        Card {
            title: "Time saved",
            figure: time_share.is_some().then(|| duration(selection.skipped_micros)),
            note: time_share.unwrap_or_else(|| "no duration on record".into()),
            fill: fill(selection.skipped_micros, selection.skipped_micros + selection.selected_micros),
            alert: None,
        },
        coverage(summary::project_title(report), report.method_coverage, None),
    ]
}

fn fill(part: u64, whole: u64) -> f32 {
    part as f32 / whole.max(1) as f32
}

fn meter(share: Share) -> Meter {
    Meter {
        fraction: summary::fraction(share),
        percent: summary::share_percent(share),
        fill: fill(share.covered as u64, share.total as u64),
    }
}

fn method_row(method: &Method, report: &Report, positions: &Positions) -> MethodRow {
    let (state, verdict) = match (method.change, method.tests) {
        (Change::Removed, _) => ("removed", "nothing to cover".into()),
        (_, 0) => ("uncovered", "no test".into()),
        (_, tests) => ("covered", count(tests, "test")),
    };
    let label = if report.predicted && method.change != Change::Removed { ", predicted" } else { "" };
    let member = method.signature.strip_prefix(&method.class).and_then(|rest| rest.strip_prefix('.'));
    MethodRow {
        signature: printable(&method.signature),
        member: printable(member.unwrap_or(&method.signature)),
        module: printable(&method.module),
        package: printable(summary::package(&method.package)),
        class: positions.get(&(&*method.module, &*method.package, Some(&*method.class))).copied(),
        location: summary::location(method).as_deref().map(printable),
        change: summary::change(method.change),
        state,
        verdict: verdict + label,
        size: method.size,
    }
}

fn group_row(group: &Group, positions: &Positions) -> GroupRow {
    GroupRow {
        name: printable(group.class.as_deref().unwrap_or(summary::package(&group.package))),
        module: printable(&group.module),
        package: group.class.as_ref().and(positions.get(&(&*group.module, &*group.package, None)).copied()),
        coverage: meter(group.coverage),
    }
}

fn cause_row(cause: summary::Cause) -> CauseRow {
    CauseRow {
        reason: printable(cause.reason),
        count: number(cause.tests.len()),
        time: duration(cause.micros),
        tests: cause.tests,
    }
}
