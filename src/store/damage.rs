//! Telling a damaged store from one that is only busy, full or out of reach, and starting anew.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rusqlite::ErrorCode;

use super::packing::MOST_UNPACKED_BYTES;
use super::{DATABASE, FOLDER, Store};

/// What is wrong with packed bytes.
#[derive(Debug, thiserror::Error)]
pub enum Damaged {
    #[error("a record is cut short or fails its checksum")]
    Checksum,
    #[error("a record would unpack to more than {} GiB", MOST_UNPACKED_BYTES >> 30)]
    Oversized,
    #[error("a record is malformed")]
    Malformed,
    #[error("no release writes its format, {0}")]
    Unreleased(u32),
}

fn shows_damage(cause: &(dyn std::error::Error + 'static)) -> bool {
    use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, TooBig, Unknown};
    match cause.downcast_ref::<rusqlite::Error>() {
        // `Unknown` is a table or a column that is gone.
        Some(rusqlite::Error::SqliteFailure(error, _)) => {
            matches!(error.code, DatabaseCorrupt | NotADatabase | ConstraintViolation | TooBig | Unknown)
                || error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHORT_READ
        }
        // A row that is gone, or a value of another type.
        Some(_) => true,
        None => cause.is::<Damaged>(),
    }
}

impl Store {
    /// If `error` says that the store is damaged, puts the store aside so that a new one can start.
    /// Gives the words for that.
    pub fn set_aside_if_damaged(root: &Path, error: &anyhow::Error) -> Option<String> {
        let database = root.join(FOLDER).join(DATABASE);
        (error.chain().any(shows_damage) && fs::rename(&database, database.with_extension("damaged")).is_ok())
            .then(|| format!("the store was damaged ({}) and starts anew", error.root_cause()))
    }

    /// Does `work` on the store. If that proves damaged, does it again on a new one, and tells it why.
    pub fn healing<T>(root: &Path, work: impl Fn(&Self, Option<String>) -> Result<T>) -> Result<T> {
        let attempt = |mishap| work(&Self::open(root)?, mishap);
        attempt(None).or_else(|error| attempt(Some(Self::set_aside_if_damaged(root, &error).ok_or(error)?)))
    }
}
