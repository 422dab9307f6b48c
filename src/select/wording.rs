//! Decisions in words, for `why` and for reports.

use testsift_trace::Outcome;

use super::{Cause, Decision, Reason};
use crate::settings;
use crate::store::History;

impl Decision {
    pub fn explain(&self, history: &History) -> String {
        let proof = match self {
            Self::Run(reason) => return reason.explain(),
            Self::Skip(proof) => proof,
        };
        let outcome =
            if proof.outcome == Outcome::Skipped { "was disabled or assumed away" } else { "passed" };
        let date = history.runs.get(&proof.run).map(|run| format!(" on {}", run.when())).unwrap_or_default();
        format!("it {outcome}{date}, and no input of that run differs")
    }
}

impl Reason {
    fn explain(&self) -> String {
        match self {
            Self::New => "no pass of it was recorded".into(),
            Self::Changed(Cause { input, through: None }) => format!("this changed: {input}"),
            Self::Changed(Cause { input, through: Some(scope) }) => {
                format!("this changed: {input}, which it uses through {scope}")
            }
            Self::Failed => "it failed last time, on the same inputs".into(),
            Self::Flaky => "it is flaky: it has both passed and failed on these inputs".into(),
            Self::ClassFailed => "its class failed last time, outside its tests".into(),
            Self::WithItsClass => {
                "the tests of its class share state or an order, or their runner cannot be filtered".into()
            }
            Self::Always => format!("`always-run` in {} names it", settings::FILE),
            Self::Expired { days } => format!("its pass is {days} days old; see `max-age-days`"),
            Self::FillsState => {
                "it fills shared state, and JaCoCo must see other tests find that filled".into()
            }
            Self::Forced(reason) => format!("no test was skipped, because {reason}"),
        }
    }
}
