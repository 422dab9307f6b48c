//! The tests by column, with whatever repeats stored once: a large suite must open at once.

use indexmap::IndexSet;
use serde::Serialize;

use crate::report::model::{MethodIndex, Test};
use crate::report::summary;
use crate::words::{duration, printable};

#[derive(Default, Serialize)]
pub struct TestColumns {
    texts: Vec<String>,
    // Positions in `texts`, one for each test.
    class: Vec<usize>,
    name: Vec<usize>,
    task: Vec<usize>,
    status: Vec<usize>,
    reason: Vec<usize>,
    time: Vec<usize>,
    /// Sets of methods, each as the gaps between their positions, which take fewer digits.
    sets: Vec<Vec<MethodIndex>>,
    /// Positions in `sets`.
    covers: Vec<usize>,
    /// Of the selected tests, which come first.
    cumulative: Vec<usize>,
    /// The positions of the fewest tests that cover every covered change.
    essential: Vec<usize>,
}

impl TestColumns {
    pub fn of(tests: &[Test]) -> Self {
        let (mut texts, mut sets) = (IndexSet::new(), IndexSet::new());
        let mut text = |text: &str| texts.insert_full(printable(text)).0;
        let mut columns = Self::default();
        for (index, test) in tests.iter().enumerate() {
            let (class, name) = summary::split_test(&test.name);
            columns.class.push(text(class));
            columns.name.push(text(name));
            columns.task.push(text(&test.task));
            columns.status.push(text(summary::status(test.status)));
            columns.reason.push(text(&test.reason));
            columns.time.push(text(&duration(test.micros)));
            columns.covers.push(sets.insert_full(gaps(&test.covers)).0);
            columns.cumulative.extend(test.cumulative);
            columns.essential.extend(test.essential.then_some(index));
        }
        Self { texts: texts.into_iter().collect(), sets: sets.into_iter().collect(), ..columns }
    }
}

fn gaps(methods: &[MethodIndex]) -> Vec<MethodIndex> {
    let mut sorted = methods.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().scan(0, |last, method| Some(method - std::mem::replace(last, method))).collect()
}
