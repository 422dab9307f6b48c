//! A small set of tests that covers all that any test covers. The smallest is NP-hard to find.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Takes the test that adds the most methods, the faster of equals, until none adds any. Then drops
/// those that later ones made needless. Each test is its methods and its duration.
pub fn fewest(tests: &[(&[u32], u64)], methods: usize) -> Vec<usize> {
    let mut covering = vec![0u32; methods];
    let of = |at: usize| tests[at].0.iter().map(|&method| method as usize);
    let rank = |at: usize, gain: usize| (gain > 0).then_some((gain, Reverse(tests[at].1), Reverse(at)));
    let mut queue: BinaryHeap<_> = (0..tests.len()).filter_map(|at| rank(at, of(at).len())).collect();
    let mut chosen = Vec::new();
    // Gains only fall, so only the best needs to be worked out again.
    while let Some((promised, _, Reverse(at))) = queue.pop() {
        let gain = of(at).filter(|&method| covering[method] == 0).count();
        if gain == promised {
            of(at).for_each(|method| covering[method] += 1);
            chosen.push(at);
        } else {
            queue.extend(rank(at, gain));
        }
    }
    chosen.retain(|&at| {
        let is_needed = of(at).any(|method| covering[method] == 1);
        of(at).filter(|_| !is_needed).for_each(|method| covering[method] -= 1);
        is_needed
    });
    chosen
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_faster_of_two_equal_tests_is_taken() {
        assert_eq!(fewest(&[(&[0], 1), (&[0, 1], 9), (&[0, 1], 5)], 2), [2]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_chosen_cover_all_and_none_is_needless(sets in vec(btree_set(0..12u32, 0..6), 0..12)) {
            let sets: Vec<_> = sets.into_iter().map(Vec::from_iter).collect();
            let chosen = fewest(&sets.iter().map(|set| (&set[..], 0)).collect::<Vec<_>>(), 12);
            let without = |left_out: Option<usize>| -> BTreeSet<_> {
                chosen.iter().filter(|&&at| Some(at) != left_out).flat_map(|&at| &sets[at]).collect()
            };
            prop_assert_eq!(without(None), sets.iter().flatten().collect());
            prop_assert!(chosen.iter().all(|&at| without(Some(at)) != without(None)));
        }
    }
}
