//! Which shard a job was. Its export carries that, so that a last job can see whether the shards add up.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{MOST_SHARDS, Shard};
use crate::fingerprint::Fingerprint;
use crate::store::{self, Store};
use crate::words::some_of;

const FILE: &str = "shard";
/// How many missing shards an error names.
const NAMED_SHARDS: usize = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Receipt {
    pub(super) shard: Shard,
    pub(super) plan: Option<Fingerprint>,
}

/// Fits after "split".
pub(super) fn split(plan: Option<Fingerprint>) -> String {
    plan.map_or("by name".into(), |id| format!("by plan {:08x}", id >> 32))
}

impl Receipt {
    /// If it cannot, that only fails the check.
    pub(super) fn leave_in(self, root: &Path) {
        let leave = || anyhow::Ok(fs::write(Store::make_folder(root)?.join(FILE), store::pack(&self)?)?);
        leave().ok();
    }

    pub fn found_in(store: &Store) -> Option<Self> {
        store::unpack(&fs::read(store.folder.join(FILE)).ok()?).ok()
    }

    /// Fails unless the files come from every shard of one split.
    pub fn check_complete(files: &[(&PathBuf, Option<Self>)]) -> Result<()> {
        let mut known = Vec::new();
        for (file, receipt) in files {
            known.push((
                file.display(),
                receipt.with_context(|| format!("{} is not from a shard", file.display()))?,
            ));
        }
        let (first_file, first) = known.first().context("there are no files")?;
        let describe = |it: &Self| format!("shard {}, split {}", it.shard, split(it.plan));
        for (file, other) in &known {
            ensure!(
                (other.shard.count, other.plan) == (first.shard.count, first.plan),
                "tests may have run in no shard: {first_file} is from {}, and {file} from {}",
                describe(first),
                describe(other)
            );
        }
        let all = (1..=first.shard.count.min(MOST_SHARDS)).map(|index| Shard { index, ..first.shard });
        let missing = all.filter(|&shard| known.iter().all(|(_, it)| it.shard != shard));
        let missing: Vec<_> = missing.map(|shard| shard.to_string()).collect();
        ensure!(missing.is_empty(), "no file is from shard {}", some_of(&missing, NAMED_SHARDS));
        Ok(())
    }
}
