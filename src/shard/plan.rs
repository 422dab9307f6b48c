//! The file that freezes which shard has which class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::fingerprint::{Fingerprint, of};

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 64 << 20;
/// What a class costs beyond its recorded time. It also spreads classes that have none.
const MICROS_A_CLASS: u64 = 1000;

#[derive(Serialize, Deserialize)]
pub struct ShardPlan {
    version: u32,
    pub shards: u32,
    /// By the name of a top-level class, in whichever task it runs.
    classes: BTreeMap<String, u32>,
}

impl ShardPlan {
    /// Gives the longest class to the idlest shard, until none is left. A class without a recorded duration
    /// counts as an average one. Also gives each shard's time.
    pub fn balance(shards: u32, durations: BTreeMap<String, Option<u64>>) -> (Self, Vec<u64>) {
        let known = || durations.values().flatten();
        let average = known().fold(0, |sum: u64, &it| sum.saturating_add(it)) / known().count().max(1) as u64;
        let mut longest_first: Vec<_> =
            durations.into_iter().map(|(class, it)| (it.unwrap_or(average), class)).collect();
        longest_first.sort_by_key(|&(micros, _)| Reverse(micros));
        let mut loads: BinaryHeap<_> = (1..=shards).map(|shard| Reverse((0u64, shard))).collect();
        let mut classes = BTreeMap::new();
        for (micros, class) in longest_first {
            let Reverse((load, shard)) = &mut *loads.peek_mut().expect("there is a shard");
            *load = load.saturating_add(micros).saturating_add(MICROS_A_CLASS);
            classes.insert(class, *shard);
        }
        (
            Self { version: VERSION, shards, classes },
            loads.into_iter().map(|Reverse((load, _))| load).collect(),
        )
    }

    pub fn shard_of(&self, class: &str) -> Option<u32> {
        self.classes.get(class).copied()
    }

    pub fn id(&self) -> Fingerprint {
        of(self)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
        let plan: Self = serde_json::from_slice(&bytes)?;
        ensure!(plan.version == VERSION, "it has version {}, and this release reads {VERSION}", plan.version);
        for (class, shard) in &plan.classes {
            ensure!((1..=plan.shards).contains(shard), "it puts {class} in shard {shard} of {}", plan.shards);
        }
        Ok(plan)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(fs::write(path, serde_json::to_string_pretty(self)? + "\n")?)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::shard::{Portion, Shard};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_class_has_one_shard_and_loads_differ_by_at_most_one_class(
            count in 1..9u32,
            durations in prop::collection::btree_map("[a-f]\\.[A-F]", prop::option::of(0..9_000_000u64), 0..30),
            classes in prop::collection::vec("[a-f]/[A-F]", 20),
        ) {
            let plan = || ShardPlan::balance(count, durations.clone());
            for is_planned in [true, false] {
                let portion = |index| Portion::Shard(Shard { index, count }, is_planned.then(|| plan().0));
                let portions = Vec::from_iter((1..=count).map(portion));
                for class in &classes {
                    prop_assert_eq!(portions.iter().filter(|it| it.holds(class)).count(), 1);
                }
            }
            let (loads, longest) = (plan().1, durations.values().flatten().max().unwrap_or(&0));
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= longest + MICROS_A_CLASS);
        }
    }
}
