//! What the store has had from the remote.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::Store;

pub(super) const SCHEMA: &str = "
    CREATE TABLE absorbed (file TEXT PRIMARY KEY);
    CREATE TABLE pulls (age INTEGER PRIMARY KEY, build TEXT NOT NULL UNIQUE, succeeded INTEGER NOT NULL);";

/// More builds than ever run at once on one store.
const PULLS_KEPT: u32 = 100;

impl Store {
    /// The remote's files that have nothing to add to this store.
    pub fn absorbed(&self) -> Result<BTreeSet<String>> {
        let mut query = self.connection.prepare("SELECT file FROM absorbed")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn note_absorbed(&self, file: &str) -> Result<()> {
        Ok(self.connection.execute("REPLACE INTO absorbed VALUES (?)", [file]).map(drop)?)
    }

    pub fn forget_absorbed(&self, file: &str) -> Result<()> {
        Ok(self.connection.execute("DELETE FROM absorbed WHERE file = ?", [file]).map(drop)?)
    }

    /// Whether this build's pull succeeded, if it has tried one.
    pub fn pull_of(&self, build: &str) -> Result<Option<bool>> {
        let query = "SELECT succeeded FROM pulls WHERE build = ?";
        Ok(self.connection.query_row(query, [build], |row| row.get(0)).optional()?)
    }

    pub fn note_pull(&self, build: &str, succeeded: bool) -> Result<()> {
        self.connection.execute("REPLACE INTO pulls (build, succeeded) VALUES (?, ?)", (build, succeeded))?;
        self.connection.execute("DELETE FROM pulls WHERE age <= last_insert_rowid() - ?", [PULLS_KEPT])?;
        Ok(())
    }
}
