//! A store's traces and baselines as one file: a line that names the format, then a packed value.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::{fmt, str};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::shard::Receipt;
use crate::store::{self, FORMAT, History, LastCheck, SharedBaselines, Store};
use crate::words::count;

const HEADING: &str = "testsift export, format ";
const MOST_BYTES: u64 = 1 << 30;

/// It holds no plan and no cache, which have this machine's paths.
#[derive(Serialize, Deserialize)]
pub struct Export {
    /// By task.
    histories: BTreeMap<String, History>,
    baselines: SharedBaselines,
    /// Of the job that made it.
    pub shard: Option<Receipt>,
}

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "it is larger than {} GiB", MOST_BYTES >> 30);
    Ok(())
}

impl Export {
    pub fn of(store: &Store) -> Result<Self> {
        let history = |task: String| {
            let history = History { last_check: LastCheck::default(), ..store.history(&task)? };
            Ok((task, history))
        };
        store.exclusively(|| {
            let histories = store.tasks()?.into_iter().map(history).collect::<Result<_>>()?;
            Ok(Self { histories, baselines: store.shared_baselines()?, shard: None })
        })
    }

    pub fn merge_into(self, store: &Store) -> Result<()> {
        store.exclusively(|| {
            for (task, theirs) in self.histories {
                store.update_history(&task, |history| {
                    history.merge(theirs);
                    Ok(())
                })?;
            }
            store.merge_baselines(&self.baselines)
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok([format!("{HEADING}{FORMAT}\n").into_bytes(), store::pack(self)?].concat())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let split = || {
            let mut parts = bytes.strip_prefix(HEADING.as_bytes())?.splitn(2, |&byte| byte == b'\n');
            Some((str::from_utf8(parts.next()?).ok()?.parse::<u32>().ok()?, parts.next()?))
        };
        let (format, packed) = split().context("it is not a file that `testsift export` wrote")?;
        ensure!(format == FORMAT, "it has format {format}, and this release reads format {FORMAT}");
        // As mere words, so that nobody takes it for damage to the store.
        let export: Self = store::unpack(packed).map_err(|error| anyhow!("{error}"))?;
        let is_well_formed =
            export.histories.values().all(History::is_well_formed) && export.baselines.is_well_formed();
        ensure!(is_well_formed, "it cites records that it does not hold");
        Ok(export)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let (file, mut bytes) = (File::open(path)?, Vec::new());
            check_size(file.metadata()?.len())?;
            file.take(MOST_BYTES).read_to_end(&mut bytes)?;
            Self::from_bytes(&bytes)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// An earlier file stays as it is until the new one is whole.
    pub fn write(&self, path: &Path) -> Result<()> {
        let write = || {
            let path = std::path::absolute(path)?;
            let folder = path.parent().context("it is a folder")?;
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
            file.as_file_mut().write_all(&self.to_bytes()?)?;
            anyhow::Ok(file.persist(&path).map(drop).map_err(|failure| failure.error)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let classes = self.histories.values().flat_map(|history| history.classes.values());
        let tests = classes.map(|class| class.tests.len()).sum();
        write!(f, "the traces of {}, and {}", count(tests, "test"), count(self.baselines.count(), "baseline"))
    }
}
