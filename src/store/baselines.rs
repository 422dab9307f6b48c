//! The tables of baselines. A package's outline is stored once, however many builds share it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rusqlite::OptionalExtension;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Store, pack, unpack};
use crate::fingerprint::{Fingerprint, of};
use crate::outline::Outline;
use crate::words;

pub(super) const SCHEMA: &str = "
    CREATE TABLE outlines (id INTEGER PRIMARY KEY, outline BLOB NOT NULL);
    CREATE TABLE baselines (
        age INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, name TEXT NOT NULL,
        unix_seconds INTEGER NOT NULL, baseline BLOB NOT NULL, UNIQUE (kind, name));
    CREATE TABLE latest_build (id INTEGER PRIMARY KEY, build BLOB NOT NULL);";

pub const BUILDS_KEPT: usize = 50;
pub const COMMITS_KEPT: usize = 200;
/// Looking for unused outlines reads every baseline, so it waits for this many writes.
const WRITES_BETWEEN_SWEEPS: i64 = 32;

/// What a baseline is known by.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    AsBuild = 0,
    ByCommit = 1,
    ByName = 2,
}

/// Stands for a module's outline: the fingerprint of the list of its packages' fingerprints.
pub type OutlineId = Fingerprint;

/// Ordered by time.
#[derive(Default, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Baseline {
    pub unix_seconds: i64,
    pub commit: Option<String>,
    /// By folder.
    pub modules: BTreeMap<String, OutlineId>,
}

fn package_ids(outline: &Outline) -> BTreeMap<Fingerprint, impl Serialize> {
    let mut packages = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (name, class) in outline {
        packages.entry(words::package(name)).or_default().insert(name, class);
    }
    packages.into_values().map(|package| (of(&package), package)).collect()
}

pub fn outline_id(outline: &Outline) -> OutlineId {
    of(&Vec::from_iter(package_ids(outline).into_keys()))
}

impl Store {
    /// Call it [`Self::exclusively`] with saving the baseline that holds it, or it may be swept away.
    pub fn save_outline(&self, outline: &Outline) -> Result<OutlineId> {
        let packages = package_ids(outline);
        packages.iter().try_for_each(|(&id, package)| self.save_once(id, package))?;
        let list = Vec::from_iter(packages.into_keys());
        self.save_once(of(&list), &list)?;
        Ok(of(&list))
    }

    pub(super) fn save_once(&self, id: Fingerprint, value: &impl Serialize) -> Result<()> {
        if !self.connection.prepare_cached("SELECT 1 FROM outlines WHERE id = ?")?.exists([id as i64])? {
            self.connection.execute("INSERT INTO outlines VALUES (?, ?)", (id as i64, pack(value)?))?;
        }
        Ok(())
    }

    pub(super) fn saved<T: DeserializeOwned>(&self, id: Fingerprint) -> Result<T> {
        let mut query = self.connection.prepare_cached("SELECT outline FROM outlines WHERE id = ?")?;
        unpack(&query.query_row([id as i64], |row| row.get::<_, Vec<u8>>(0))?)
    }

    pub fn outline(&self, id: OutlineId) -> Result<Outline> {
        let packages = self.saved::<Vec<Fingerprint>>(id)?.into_iter().map(|id| self.saved::<Outline>(id));
        Ok(packages.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// With their names, newest first.
    pub fn baselines(&self, known: Known) -> Result<Vec<(String, Baseline)>> {
        let query = "SELECT name, baseline FROM baselines WHERE kind = ? ORDER BY age DESC";
        let mut query = self.connection.prepare(query)?;
        let rows = query.query_map([known as u8], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?)))?;
        rows.map(|row| row.map_err(Into::into).and_then(|(name, it)| Ok((name, unpack(&it)?)))).collect()
    }

    pub fn baseline(&self, known: Known, name: &str) -> Result<Option<Baseline>> {
        let query = "SELECT baseline FROM baselines WHERE kind = ? AND name = ?";
        let packed = self.connection.query_row(query, (known as u8, name), |row| row.get::<_, Vec<u8>>(0));
        packed.optional()?.map(|packed| unpack(&packed)).transpose()
    }

    /// Also drops the oldest baselines that have no name.
    pub fn save_baseline(&self, known: Known, name: &str, baseline: &Baseline) -> Result<()> {
        self.put_baseline(known, name, baseline)?;
        let is_time_to_sweep = self.connection.last_insert_rowid() % WRITES_BETWEEN_SWEEPS == 0;
        self.drop_surplus_baselines()?;
        if is_time_to_sweep { self.sweep_outlines() } else { Ok(()) }
    }

    pub(super) fn put_baseline(&self, known: Known, name: &str, baseline: &Baseline) -> Result<()> {
        let save = "REPLACE INTO baselines (kind, name, unix_seconds, baseline) VALUES (?, ?, ?, ?)";
        self.connection.execute(save, (known as u8, name, baseline.unix_seconds, pack(baseline)?))?;
        Ok(())
    }

    pub(super) fn drop_surplus_baselines(&self) -> Result<()> {
        self.keep_latest(Known::AsBuild, BUILDS_KEPT)?;
        self.keep_latest(Known::ByCommit, COMMITS_KEPT).map(drop)
    }

    /// Drops the older half of those without a name, and says whether there were any.
    pub(super) fn drop_older_baselines(&self) -> Result<bool> {
        let halve = |known| self.keep_latest(known, self.baselines(known)?.len() / 2);
        let dropped = halve(Known::AsBuild)? + halve(Known::ByCommit)?;
        self.sweep_outlines()?;
        Ok(dropped > 0)
    }

    /// Gives the number dropped. Those of commits also arrive from other stores, long after they were made.
    fn keep_latest(&self, known: Known, kept: usize) -> Result<usize> {
        let drop = "DELETE FROM baselines WHERE age IN (SELECT age FROM baselines WHERE kind = ?
            ORDER BY iif(?, unix_seconds, 0) DESC, age DESC LIMIT -1 OFFSET ?)";
        Ok(self.connection.execute(drop, (known as u8, known == Known::ByCommit, kept as i64))?)
    }

    /// Says whether there was one.
    pub fn remove_baseline(&self, name: &str) -> Result<bool> {
        let remove = "DELETE FROM baselines WHERE kind = ? AND name = ?";
        Ok(self.connection.execute(remove, (Known::ByName as u8, name))? > 0)
    }

    pub(super) fn sweep_outlines(&self) -> Result<()> {
        let mut used = HashSet::new();
        for known in [Known::AsBuild, Known::ByCommit, Known::ByName] {
            used.extend(self.baselines(known)?.into_iter().flat_map(|(_, it)| it.modules.into_values()));
        }
        for module in used.clone() {
            used.extend(self.saved::<Vec<Fingerprint>>(module)?);
        }
        let mut query = self.connection.prepare("SELECT id FROM outlines")?;
        let all = query.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
        for unused in all.into_iter().filter(|&id| !used.contains(&(id as Fingerprint))) {
            self.connection.execute("DELETE FROM outlines WHERE id = ?", [unused])?;
        }
        Ok(())
    }

    pub fn latest_build<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let packed = self.connection.query_row("SELECT build FROM latest_build", [], |row| row.get(0));
        packed.optional()?.map_or_else(|| Ok(T::default()), |packed: Vec<u8>| unpack(&packed))
    }

    pub fn save_latest_build(&self, build: &impl Serialize) -> Result<()> {
        self.connection.execute("REPLACE INTO latest_build VALUES (0, ?)", [pack(build)?])?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outline::SourceClass;

    fn version(number: usize) -> Outline {
        let class = |number| SourceClass { declaration: [number as u64].into(), ..SourceClass::default() };
        Outline::from([("stays/A".into(), class(0)), ("moves/B".into(), class(number))])
    }

    #[test]
    fn old_builds_are_collected_and_a_named_baseline_stays() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let save = |known, number: usize| {
            let modules = [(String::new(), store.save_outline(&version(number)).unwrap())].into();
            store.save_baseline(known, &number.to_string(), &Baseline { modules, ..Baseline::default() })
        };
        save(Known::ByName, 0).unwrap();
        let last = 4 * WRITES_BETWEEN_SWEEPS as usize - 1;
        (1..=last).for_each(|number| save(Known::AsBuild, number).unwrap());

        let builds = store.baselines(Known::AsBuild).unwrap();
        assert_eq!((builds.len(), &builds[0].0), (BUILDS_KEPT, &last.to_string()));
        for (name, baseline) in builds.into_iter().chain(store.baselines(Known::ByName).unwrap()) {
            assert_eq!(store.outline(baseline.modules[""]).unwrap(), version(name.parse().unwrap()));
        }
        // A list and one package for each baseline, and the package that they all share.
        let rows = store.connection.query_row("SELECT count(*) FROM outlines", [], |row| row.get(0));
        assert_eq!(rows, Ok(2 * (BUILDS_KEPT as u32 + 1) + 1));
    }
}
