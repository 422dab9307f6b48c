//! Damages real inputs of each reader, and holds it to a time and to an amount of memory.
//!
//! The suite tries the same few cases each time. A long run is
//! `PROPTEST_CASES=300000 PROPTEST_RNG_SEED=$RANDOM cargo test --test fuzz`.

mod classes;
mod damage;
mod jars;
mod traces;

use std::time::{Duration, Instant};

/// Panics if reading takes more than this much memory, or far longer than any reader should.
#[track_caller]
fn within<T>(mebibytes: u64, read: impl FnOnce() -> T) -> T {
    let (started, mut outcome) = (Instant::now(), None);
    let memory = allocation_counter::measure(|| outcome = Some(read())).bytes_max;
    assert!(memory <= mebibytes << 20, "it took {memory} bytes");
    assert!(started.elapsed() < Duration::from_secs(30), "it took {:?}", started.elapsed());
    outcome.unwrap()
}
