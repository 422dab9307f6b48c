//! What has been worked out from class files and jars, so that no bytes are parsed twice.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fingerprint::{Class, Fingerprint, Jar, of, of_bytes};

pub const SCHEMA: &str = "
    CREATE TABLE classes (bytes INTEGER PRIMARY KEY, class BLOB NOT NULL);
    CREATE TABLE jars (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, bytes INTEGER NOT NULL, jar BLOB NOT NULL);
    CREATE INDEX jars_by_stamp ON jars (stamp);
    CREATE INDEX jars_by_bytes ON jars (bytes);";

/// Part of every key, so that no release reads what another worked out. The number counts the
/// shapes that rows have had within a release.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "/3");

pub struct Cache<'a>(Option<&'a Connection>);

impl<'a> Cache<'a> {
    pub const NONE: Self = Self(None);

    pub(super) fn new(connection: &'a Connection) -> Self {
        Self(Some(connection))
    }

    /// The classes with these names and bytes. `read` is asked for those not seen before.
    pub fn classes(
        &self,
        files: &[(&str, Fingerprint)],
        read: impl FnOnce(&[&str]) -> Result<Vec<Class>>,
    ) -> Result<Vec<Class>> {
        let keys: Vec<_> = files.iter().map(|(_, bytes)| of(&(RELEASE, bytes)) as i64).collect();
        let rows = self.fetch("SELECT class FROM classes WHERE bytes = ?", &keys)?;
        let mut classes: Vec<Option<Class>> =
            (rows, &keys).into_par_iter().map(|(row, &key)| unseal(key, &row?)).collect();
        let missing: Vec<_> = (0..files.len()).filter(|&at| classes[at].is_none()).collect();
        let fresh = read(&missing.iter().map(|&at| files[at].0).collect::<Vec<_>>())?;
        self.save(
            "REPLACE INTO classes VALUES (?, ?)",
            missing.iter().zip(&fresh).map(|(&at, class)| (keys[at], seal(&[keys[at]], class))),
        )?;
        missing.into_iter().zip(fresh).for_each(|(at, class)| classes[at] = Some(class));
        Ok(classes.into_iter().flatten().collect())
    }

    /// The jars at these paths, each with whether its classes are to be listed.
    pub fn jars(&self, paths: &[(&Path, bool)]) -> Result<Vec<Jar>> {
        let stamp = |&(path, list): &(&Path, bool)| {
            let m = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(of(&(RELEASE, list, crate::os::stamp(&m))) as i64)
        };
        let stamps = paths.iter().map(stamp).collect::<Result<Vec<_>>>()?;
        let rows = self.fetch("SELECT jar FROM jars WHERE stamp = ?", &stamps)?;
        let mut jars: Vec<Option<Jar>> =
            (rows, &stamps).into_par_iter().map(|(row, &stamp)| unseal(stamp, &row?)).collect();
        let missing: Vec<_> = (0..paths.len()).filter(|&at| jars[at].is_none()).collect();

        // A jar that was only downloaded again, as on a new CI machine, need not be unpacked.
        for batch in missing.chunks(16) {
            let read = |&at: &usize| {
                let bytes = Jar::load(paths[at].0)
                    .with_context(|| format!("cannot read {}", paths[at].0.display()))?;
                Ok((of(&(RELEASE, paths[at].1, of_bytes(&bytes))) as i64, bytes))
            };
            let (keys, files): (Vec<_>, Vec<_>) =
                batch.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().unzip();
            let rows = self.fetch("SELECT jar FROM jars WHERE bytes = ?", &keys)?;
            let index = |(&at, &key, bytes, row): (&usize, &i64, Vec<u8>, Option<Vec<u8>>)| match row
                .and_then(|row| unseal(key, &row))
            {
                Some(jar) => Ok(jar),
                None => Jar::read(&bytes, paths[at].1)
                    .with_context(|| format!("cannot read {}", paths[at].0.display())),
            };
            let fresh = (batch, &keys, files, rows).into_par_iter().map(index).collect::<Result<Vec<_>>>()?;
            let rows = batch.iter().zip(keys).zip(&fresh);
            let rows = rows.map(|((&at, key), jar)| {
                (paths[at].0.to_string_lossy(), stamps[at], key, seal(&[stamps[at], key], jar))
            });
            self.save("REPLACE INTO jars VALUES (?, ?, ?, ?)", rows)?;
            batch.iter().zip(fresh).for_each(|(&at, jar)| jars[at] = Some(jar));
        }
        Ok(jars.into_iter().flatten().collect())
    }

    pub(super) fn clear(&self) -> Result<()> {
        Ok(self.0.map_or(Ok(()), |it| it.execute_batch("DELETE FROM classes; DELETE FROM jars"))?)
    }

    fn fetch(&self, query: &str, keys: &[i64]) -> Result<Vec<Option<Vec<u8>>>> {
        let Some(connection) = self.0 else { return Ok(vec![None; keys.len()]) };
        let _one_lock = connection.unchecked_transaction()?;
        let mut query = connection.prepare_cached(query)?;
        keys.iter().map(|key| Ok(query.query_row([key], |row| row.get(0)).optional()?)).collect()
    }

    fn save(
        &self,
        statement: &str,
        rows: impl ExactSizeIterator<Item = impl rusqlite::Params>,
    ) -> Result<()> {
        let Some(connection) = self.0.filter(|_| rows.len() > 0) else { return Ok(()) };
        let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
        for row in rows {
            connection.prepare_cached(statement)?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }
}

/// A value after its checksum. These rows are small or random, so compressing them gains little.
/// A row repeats its keys, because a damaged index can lead to another row that is whole.
fn seal(keys: &[i64], value: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::to_stdvec(&(keys, value)).expect("plain data serialises");
    [&of_bytes(&bytes).to_le_bytes()[..], &bytes].concat()
}

fn unseal<T: DeserializeOwned>(key: i64, row: &[u8]) -> Option<T> {
    let (checksum, bytes) = row.split_first_chunk()?;
    let (keys, value): (Vec<i64>, T) =
        (of_bytes(bytes).to_le_bytes() == *checksum).then(|| postcard::from_bytes(bytes).ok())??;
    keys.contains(&key).then_some(value)
}
