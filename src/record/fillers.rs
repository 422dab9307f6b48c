//! JaCoCo's probes for a branch that only a later user of shared state takes, such as a cache's hit.

use rustc_hash::FxHashMap;
use testsift_trace::{Probes, Role, Use};

use super::jvm::Jvm;
use crate::jacoco;
use crate::store::History;

/// In a partial run, a test can be the first to fill a class's static state, and so miss what it covered
/// behind the tests that are now skipped. It keeps its earlier probes in that class, which are returned.
pub fn keep_earlier_probes(jvm: &mut Jvm, history: &History) -> Vec<Probes> {
    let fillers = jvm.nodes().filter(|node| !node.wrote.is_empty());
    let traces = fillers.filter_map(|node| history.classes.get(&node.owner)?.tests.get(&node.name)?.last());
    let mut earlier = FxHashMap::<u64, Probes>::default();
    for probes in jacoco::probes_of(history, traces) {
        earlier.entry(probes.id).or_insert_with(|| probes.clone()).add(&probes.hit);
    }
    let mut all_kept = Vec::new();
    let mut next_id = jvm.uses.keys().max().map_or(0, |last| last + 1);
    for scope in &mut jvm.scopes {
        let Role::Test(node) = &scope.role else { continue };
        let kept = scope.uses.iter().filter_map(|id| match &jvm.uses[id] {
            Use::Probes(now) if node.wrote.contains(&now.class) => earlier.get(&now.id),
            _ => None,
        });
        for probes in Vec::from_iter(kept) {
            jvm.uses.insert(next_id, Use::Probes(probes.clone().into()));
            scope.uses.push(next_id);
            next_id += 1;
            all_kept.push(probes.clone());
        }
    }
    all_kept
}
