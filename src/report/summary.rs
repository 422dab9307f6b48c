//! The figures, sentences and orders that all formats share.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::model::{Change, Group, Method, Report, SelectionTotals, Share, Status};
use crate::words::{count, duration, number};

/// To one decimal. Only all is 100%, and only none is 0%.
pub fn percent(part: u64, whole: u64) -> String {
    let tenths = match part {
        0 => 0,
        _ if part >= whole => 1000,
        _ => ((part as f64 * 1000.0 / whole as f64).round() as u32).clamp(1, 999),
    };
    format!("{}%", f64::from(tenths) / 10.0)
}

/// `83.3%`, unless there is nothing to cover.
pub fn share_percent(share: Share) -> Option<String> {
    (share.total > 0).then(|| percent(share.covered as u64, share.total as u64))
}

/// `10 of 12`
pub fn fraction(share: Share) -> String {
    format!("{} of {}", number(share.covered), number(share.total))
}

/// `10 of 12 covered (83.3%)`
pub fn covered(share: Share) -> String {
    match share_percent(share) {
        Some(percent) => format!("{} covered ({percent})", fraction(share)),
        None => "nothing to cover".into(),
    }
}

pub fn coverage_title(report: &Report) -> &'static str {
    if report.predicted { "Predicted change coverage" } else { "Change coverage" }
}

pub fn project_title(report: &Report) -> &'static str {
    if report.predicted { "All methods, predicted" } else { "All methods" }
}

pub const PREDICTION: &str =
    "The selected tests have not run on this code yet, so coverage is predicted from their earlier traces.";

pub const NO_BASELINE: &str = "No earlier build differs from this one, so there is no baseline.";

/// `3 of 30 tests selected`
pub fn selected(selection: &SelectionTotals) -> String {
    format!("{} of {} selected", number(selection.selected), count(selection.total, "test"))
}

/// `90% saved`, of the number of tests.
pub fn saved(selection: &SelectionTotals) -> String {
    let skipped = selection.total.saturating_sub(selection.selected);
    format!("{} saved", percent(skipped as u64, selection.total as u64))
}

/// `93.3% of 2m 0s`, unless no duration is on record.
pub fn time_share(selection: &SelectionTotals) -> Option<String> {
    let all = selection.selected_micros + selection.skipped_micros;
    (all > 0).then(|| format!("{} of {}", percent(selection.skipped_micros, all), duration(all)))
}

/// `about 1m 52s saved (93.3% of 2m 0s)`
pub fn time_saved(selection: &SelectionTotals) -> Option<String> {
    Some(format!("about {} saved ({})", duration(selection.skipped_micros), time_share(selection)?))
}

/// `10 methods changed, 2 added, 1 removed`
pub fn changes(report: &Report) -> String {
    let mut parts = Vec::new();
    for kind in [Change::Changed, Change::Added, Change::Removed] {
        let n = report.methods.iter().filter(|method| method.change == kind).count();
        if n > 0 {
            let amount = if parts.is_empty() { count(n, "method") } else { number(n) };
            parts.push(format!("{amount} {}", change(kind)));
        }
    }
    if parts.is_empty() { "No method changed".into() } else { parts.join(", ") }
}

pub fn change(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Changed => "changed",
        Change::Removed => "removed",
    }
}

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Pending => "pending",
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Disabled => "disabled",
        Status::Skipped => "skipped",
    }
}

pub fn is_uncovered(method: &Method) -> bool {
    method.change != Change::Removed && method.tests == 0
}

/// `com/example/Order.java:12`, as far as it is known.
pub fn location(method: &Method) -> Option<String> {
    let file = method.file.as_ref()?;
    Some(method.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

pub fn package(name: &str) -> &str {
    if name.is_empty() { "(default package)" } else { name }
}

/// Those with the most uncovered methods first.
pub fn worst_first(groups: &[Group]) -> Vec<&Group> {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|group| Reverse(group.coverage.total - group.coverage.covered));
    groups
}

/// The selected tests that share a reason.
pub struct Cause<'a> {
    pub reason: &'a str,
    /// Positions in [`Report::tests`].
    pub tests: Vec<usize>,
    pub micros: u64,
}

/// The cause of the most tests first.
pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let mut causes = IndexMap::new();
    for (index, test) in report.tests.iter().enumerate().filter(|(_, test)| test.status != Status::Skipped) {
        let reason = test.reason.as_str();
        let cause = causes.entry(reason).or_insert(Cause { reason, tests: Vec::new(), micros: 0 });
        cause.tests.push(index);
        cause.micros += test.micros;
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.sort_by_key(|cause| Reverse(cause.tests.len()));
    causes
}

/// `10 of 12 covered (83.3%) after 2 tests`: where the running order has covered all that it will.
pub fn reach(report: &Report) -> Option<String> {
    let most = report.tests.iter().filter_map(|test| test.cumulative).max()?;
    let last = report.tests.iter().position(|test| test.cumulative == Some(most))?;
    let share = Share { covered: most, ..report.change_coverage };
    (most > 0).then(|| format!("{} after {}", covered(share), count(last + 1, "test")))
}

/// `2 tests are enough to cover every covered change`
pub fn fewest(report: &Report) -> Option<String> {
    let n = report.tests.iter().filter(|test| test.essential).count();
    let verb = if n == 1 { "is" } else { "are" };
    (n > 0).then(|| format!("{} {verb} enough to cover every covered change", count(n, "test")))
}

/// A test's class, and the rest of its name. A test that is a whole class has no rest.
pub fn split_test(name: &str) -> (&str, &str) {
    name.split_once('#').unwrap_or((name, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_have_at_most_one_decimal() {
        assert_eq!([percent(10, 12), percent(2, 3), percent(3, 4)], ["83.3%", "66.7%", "75%"]);
    }

    #[test]
    fn only_all_is_100_percent_and_only_none_is_0() {
        assert_eq!([percent(99_999, 100_000), percent(1, 100_000)], ["99.9%", "0.1%"]);
        assert_eq!([percent(7, 7), percent(0, 7), percent(0, 0)], ["100%", "0%", "0%"]);
    }

    #[test]
    fn headlines_give_counts_and_shares() {
        let selection = SelectionTotals {
            selected: 3,
            total: 30,
            selected_micros: 8_000_000,
            skipped_micros: 112_000_000,
        };
        assert_eq!([selected(&selection), saved(&selection)], ["3 of 30 tests selected", "90% saved"]);
        assert_eq!(time_saved(&selection).unwrap(), "about 1m 52s saved (93.3% of 2m 0s)");
        assert_eq!(covered(Share { covered: 10, total: 12 }), "10 of 12 covered (83.3%)");
    }

    #[test]
    fn nothing_has_no_share() {
        assert_eq!(covered(Share::default()), "nothing to cover");
        assert_eq!(time_saved(&SelectionTotals::default()), None);
    }
}
