//! A replay's report for a terminal.

use super::bound::Bound;
use super::model::{Figures, Report, Row, Status};
use crate::words::{self, count, number};

const HEADINGS: [&str; 9] =
    ["commit", "tests", "of", "test phase", "plain", "bound", "build", "plain", "testsift"];
const SUBJECT_WIDTH: usize = 40;
const NAMED_TESTS: usize = 5;

/// Cells, and the text after them.
type Line = (Vec<String>, String);

impl Report {
    pub fn text(&self) -> Vec<String> {
        let totals = &self.totals;
        let mut table = vec![(HEADINGS.map(String::from).into(), String::new())];
        table.extend(self.commits.iter().map(line));
        let sums = cells("total", totals.selected, totals.plain, Some(totals.bound), "");
        table.push((sums, format!("{} compared", count(totals.compared, "commit"))));
        let notes = self.commits.iter().flat_map(notes);
        let lines = aligned(&table).into_iter().chain([String::new()]).chain(self.summary()).chain(notes);
        lines.map(|line| words::printable(&line)).collect()
    }

    fn summary(&self) -> Vec<String> {
        let (totals, mut lines) = (&self.totals, Vec::new());
        let (selected, plain, bound) = (totals.selected, totals.plain, totals.bound);
        let mut add = |label: &str, text: String| lines.push(format!("{label:<12} {text}"));
        if totals.compared > 0 {
            let phase = selected.test_phase_micros;
            add("test phase", against(phase, plain.test_phase_micros, "plain"));
            add("", against(phase, bound.micros, "the class-level bound"));
            add("", against(phase, bound.with_start_up_micros, "that bound with JVM start-up"));
            add("whole build", against(selected.build_micros, plain.build_micros, "plain"));
            for (peer, position) in totals.peers.iter().zip(1..) {
                let (own, tests) = (peer.figures, count(peer.figures.tests, "test"));
                let missed = count(peer.missed, "failure");
                add(
                    &format!("peer {position}"),
                    format!("`{}` ran {tests} and missed {missed}", peer.command),
                );
                add("", against(phase, own.test_phase_micros, "its test phase"));
                add("", against(selected.build_micros, own.build_micros, "its whole build"));
                if peer.not_built > 0 {
                    add(
                        "",
                        format!("it did not build {}, taken at plain times", count(peer.not_built, "commit")),
                    );
                }
            }
        }
        let recording = self.commits.iter().find(|row| row.status == Status::Recorded);
        if let Some((selected, plain)) = recording.and_then(|row| row.selected.zip(row.plain)) {
            let cost = against(selected.test_phase_micros, plain.test_phase_micros, "plain");
            add("recording", format!("{cost}; once, and not in the total"));
        }
        if totals.reused > 0 {
            let commits = count(totals.reused, "commit");
            add(
                "reused (*)",
                format!("{commits} had no plain build, so could show no miss; see --measure-all"),
            );
        }
        if totals.not_counted > 0 {
            add("not counted", count(totals.not_counted, "commit"));
        }
        add(
            "failures",
            format!(
                "{} missed, {} caught, {} flaky, {} only with selection",
                totals.missed, totals.caught, totals.flaky, totals.only_with_selection
            ),
        );
        lines
    }
}

/// A finished commit, as progress.
pub fn outcome(row: &Row) -> String {
    let missed = match row.failures.missed.len() {
        0 => String::new(),
        missed => format!("; MISSED {}", count(missed, "failure")),
    };
    match row.selected.zip(row.plain).filter(|_| row.cause.is_none()) {
        None => format!("{}{missed}", remark(row.status).unwrap_or_default()),
        Some((selected, plain)) => format!(
            "ran {} of {} in {} against {}{missed}",
            number(selected.tests),
            count(plain.tests, "test"),
            time(selected.test_phase_micros),
            time(plain.test_phase_micros)
        ),
    }
}

fn remark(status: Status) -> Option<&'static str> {
    match status {
        Status::Measured | Status::Reused => None,
        Status::Recorded => Some("recording"),
        Status::DoesNotBuild => Some("does not build"),
        Status::BreaksWithSelection => Some("builds only without selection"),
        Status::RunsNoTests => Some("runs no test task"),
    }
}

fn line(row: &Row) -> Line {
    let name = words::commit(&row.commit.commit);
    let mark = if row.status == Status::Reused { "*" } else { "" };
    let cells = match row.selected.zip(row.plain).filter(|_| row.cause.is_none()) {
        Some((selected, plain)) => cells(name, selected, plain, row.bound, mark),
        None => [name].into_iter().chain(["-"; HEADINGS.len() - 1]).map(String::from).collect(),
    };
    let remarks = remark(row.status).into_iter().chain((!row.failures.missed.is_empty()).then_some("MISS"));
    let subject = row.commit.subject.chars().take(SUBJECT_WIDTH).collect();
    (cells, remarks.map(|remark| format!("[{remark}] ")).chain([subject]).collect())
}

fn cells(name: &str, selected: Figures, plain: Figures, bound: Option<Bound>, mark: &str) -> Vec<String> {
    vec![
        name.into(),
        number(selected.tests),
        number(plain.tests),
        time(selected.test_phase_micros),
        format!("{mark}{}", time(plain.test_phase_micros)),
        bound.map_or("-".into(), |bound| time(bound.micros)),
        time(selected.build_micros),
        format!("{mark}{}", time(plain.build_micros)),
        time(selected.testsift_micros),
    ]
}

fn aligned(table: &[Line]) -> Vec<String> {
    let width = |column: usize| table.iter().map(|(cells, _)| cells[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    let line = |(cells, rest): &Line| {
        let figures = cells.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        format!("{:<2$}{}  {rest}", cells[0], String::from_iter(figures), widths[0]).trim_end().to_owned()
    };
    table.iter().map(line).collect()
}

fn notes(row: &Row) -> Vec<String> {
    let failures = &row.failures;
    let lists = [
        ("missed", &failures.missed),
        ("flaky", &failures.flaky),
        ("failed only with selection", &failures.only_with_selection),
    ];
    let lists = lists.into_iter().filter(|(_, tests)| !tests.is_empty()).map(|(kind, tests)| {
        let names: Vec<_> = tests.iter().map(|name| &name.test).collect();
        format!("{kind}: {}", words::some_of(&names, NAMED_TESTS))
    });
    let cause =
        remark(row.status).zip(row.cause.as_ref()).map(|(remark, cause)| format!("{remark}: {cause}"));
    cause
        .into_iter()
        .chain(lists)
        .map(|note| format!("{:<12} {note}", words::commit(&row.commit.commit)))
        .collect()
}

fn against(own: u64, other: u64, name: &str) -> String {
    let ratio = if other == 0 { String::new() } else { format!(" ({:.2}×)", own as f64 / other as f64) };
    format!("{} against {} for {name}{ratio}", time(own), time(other))
}

/// Finer than [`words::duration`] where whole seconds would hide the difference.
fn time(micros: u64) -> String {
    match micros {
        1_000_000..60_000_000 => format!("{:.1}s", micros as f64 / 1e6),
        _ => words::duration(micros),
    }
}
