//! The sums over a replay. Times and tests are those of the compared commits, and failures those of all.

use serde::Serialize;

use super::bound::Bound;
use super::model::{Figures, Row, Status};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub compared: usize,
    pub reused: usize,
    pub not_counted: usize,
    pub plain: Figures,
    pub selected: Figures,
    pub bound: Bound,
    pub peers: Vec<PeerTotals>,
    pub caught: usize,
    pub missed: usize,
    pub flaky: usize,
    pub only_with_selection: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PeerTotals {
    pub command: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub not_built: usize,
    pub missed: usize,
}

impl Totals {
    pub fn of(rows: &[Row], peers: &[String]) -> Self {
        let compared = || rows.iter().filter(|row| row.status.is_compared());
        let failures = || rows.iter().map(|row| &row.failures);
        let peer = |(at, command): (usize, &String)| {
            let builds = || compared().map(|row| &row.peers[at]);
            PeerTotals {
                command: command.clone(),
                figures: sum(builds().map(|build| build.figures)),
                not_built: builds().filter(|build| !build.built).count(),
                missed: builds().map(|build| build.missed.len()).sum(),
            }
        };
        Self {
            compared: compared().count(),
            reused: rows.iter().filter(|row| row.status == Status::Reused).count(),
            not_counted: rows.iter().filter(|row| row.cause.is_some()).count(),
            plain: sum(compared().filter_map(|row| row.plain)),
            selected: sum(compared().filter_map(|row| row.selected)),
            bound: compared().filter_map(|row| row.bound).sum(),
            peers: peers.iter().enumerate().map(peer).collect(),
            caught: failures().map(|all| all.caught.len()).sum(),
            missed: failures().map(|all| all.missed.len()).sum(),
            flaky: failures().map(|all| all.flaky.len()).sum(),
            only_with_selection: failures().map(|all| all.only_with_selection.len()).sum(),
        }
    }
}

fn sum(all: impl Iterator<Item = Figures>) -> Figures {
    all.fold(Figures::default(), |a, b| Figures {
        tests: a.tests + b.tests,
        test_phase_micros: a.test_phase_micros + b.test_phase_micros,
        build_micros: a.build_micros + b.build_micros,
        testsift_micros: a.testsift_micros + b.testsift_micros,
    })
}
