//! Mode `audit`: which failures selection would have hidden.

use testsift_trace::Outcome;

use super::results::Results;
use crate::select::Plan;
use crate::summary::Audit;
use crate::words::dotted;

pub fn of(plan: &Plan, results: &Results) -> Option<Audit> {
    let would_skip = plan.audited.as_ref()?;
    let failed = results.tests().filter(|&(_, _, outcome)| outcome == Outcome::Failed);
    let failed = failed.map(|(owner, name, _)| (name.clone(), results.passed_on_retry(owner, name)));
    let mut audit = Audit::default();
    for (name, recovered) in failed.chain(results.failed_classes().map(|owner| (dotted(owner), false))) {
        match would_skip.get(&name) {
            None => {}
            Some(_) if recovered => audit.passed_on_retry.push(name),
            Some(proof) if proof.on_same_code => audit.failed_on_same_code.push(name),
            Some(_) => audit.misses.push(name),
        }
    }
    Some(audit)
}
