//! Mode `audit`: which failures selection would have hidden.

use testsift_trace::Outcome;

use super::results::Results;
use crate::select::Plan;
use crate::words::{count, dotted};

pub fn lines(plan: &Plan, results: &Results) -> Vec<String> {
    let Some(would_skip) = &plan.audited else { return Vec::new() };
    let failed = results.tests().filter(|&(_, _, outcome)| outcome == Outcome::Failed);
    let failed = failed.map(|(owner, name, _)| (name.clone(), results.passed_on_retry(owner, name)));
    let (mut misses, mut flaky) = (Vec::new(), Vec::new());
    for (name, recovered) in failed.chain(results.failed_classes().map(|owner| (dotted(owner), false))) {
        match would_skip.get(&name) {
            None => {}
            Some(_) if recovered => flaky.push(format!("audit: flaky: {name} failed, then passed on a retry")),
            Some(proof) if proof.on_same_code => flaky.push(format!(
                "audit: flaky: {name} would have been skipped, and fails on the same classes and inputs that it passed on"
            )),
            Some(_) => misses.push(name),
        }
    }
    let verdict = match misses.len() {
        0 if flaky.is_empty() => Some("audit: selection would have hidden no failure".into()),
        0 => None,
        n => Some(format!(
            "audit: miss: selection would have hidden {}: {}",
            count(n, "failure"),
            misses.join(", ")
        )),
    };
    verdict.into_iter().chain(flaky).collect()
}
