//! Seeded changes to bytes.

use std::cell::Cell;
use std::env;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const QUICK_CASES: u32 = 3_000;

#[derive(Debug, Clone)]
enum Damage {
    Overwrite(Index, Vec<u8>),
    /// Turns an index into its neighbour's.
    Nudge(Index, i8),
    Insert(Index, Vec<u8>),
    Remove(Index, usize),
    Copy {
        from: Index,
        to: Index,
        length: usize,
    },
    Cut(Index),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let bytes = || prop_oneof![vec(any::<u8>(), 1..3), vec(select(&[0, 1, 0x7f, 0x80, 0xff][..]), 1..9)];
        let at = any::<Index>;
        prop_oneof![
            6 => (at(), bytes()).prop_map(|(at, bytes)| Self::Overwrite(at, bytes)),
            6 => (at(), -3..4_i8).prop_map(|(at, step)| Self::Nudge(at, step)),
            1 => (at(), bytes()).prop_map(|(at, bytes)| Self::Insert(at, bytes)),
            1 => (at(), 1..9_usize).prop_map(|(at, length)| Self::Remove(at, length)),
            2 => (at(), at(), 1..9_usize).prop_map(|(from, to, length)| Self::Copy { from, to, length }),
            1 => at().prop_map(Self::Cut),
        ]
    }

    fn apply(&self, bytes: &mut Vec<u8>) {
        let all = bytes.len();
        let span = |at: &Index, length: usize| at.index(all)..all.min(at.index(all) + length);
        match self {
            _ if bytes.is_empty() => {}
            Self::Overwrite(at, new) => drop(bytes.splice(span(at, new.len()), new.clone())),
            Self::Nudge(at, step) => bytes[at.index(all)] = at.get(bytes).wrapping_add_signed(*step),
            Self::Insert(at, new) => drop(bytes.splice(span(at, 0), new.clone())),
            Self::Remove(at, length) => drop(bytes.drain(span(at, *length))),
            Self::Copy { from, to, length } => {
                Self::Overwrite(*to, bytes[span(from, *length)].to_vec()).apply(bytes);
            }
            Self::Cut(at) => bytes.truncate(at.index(all)),
        }
    }
}

/// Hands `read` each original and a damaged copy, and gives the share of copies that it accepted.
pub fn fuzz(originals: &[Vec<u8>], read: impl Fn(&[u8], &[u8]) -> bool) -> f64 {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if env::var_os("PROPTEST_CASES").is_none() {
        config.cases = QUICK_CASES;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let (cases, accepted) = (config.cases, Cell::new(0_u32));
    let outcome =
        TestRunner::new(config).run(&(any::<Index>(), vec(Damage::any(), 1..4)), |(which, damages)| {
            let original = which.get(originals);
            let mut bytes = original.clone();
            damages.iter().for_each(|damage| damage.apply(&mut bytes));
            accepted.set(accepted.get() + u32::from(bytes != *original && read(original, &bytes)));
            Ok(())
        });
    outcome.unwrap();
    f64::from(accepted.get()) / f64::from(cases)
}
