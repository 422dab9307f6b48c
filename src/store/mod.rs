//! `.testsift/`: a SQLite database of traces and caches, and a folder for each run in progress.

mod baselines;
mod cache;
mod collection;
mod damage;
mod history;
mod merge;
mod packing;
mod pulls;
mod retention;
mod shared_baselines;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub use baselines::*;
pub use cache::Cache;
use damage::Damaged;
pub use history::*;
pub use packing::{pack, unpack};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use shared_baselines::SharedBaselines;

pub const FOLDER: &str = ".testsift";
const DATABASE: &str = "store.db";
pub const FORMAT: u32 = 3;
/// How long a build waits for another that is writing.
const PATIENCE: Duration = Duration::from_secs(60);
/// A run's folder that is older than this belongs to a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

const SCHEMA: &str = "
    CREATE TABLE salt (value INTEGER NOT NULL);
    INSERT INTO salt VALUES (random());
    CREATE TABLE histories (target TEXT PRIMARY KEY, history BLOB NOT NULL);
    CREATE TABLE last_plans (target TEXT PRIMARY KEY, plan BLOB NOT NULL);";

pub struct Store {
    pub folder: PathBuf,
    connection: Connection,
}

impl Store {
    /// Creates the store if there is none.
    pub fn open(root: &Path) -> Result<Self> {
        let folder = root.join(FOLDER);
        let open = || connect(&Self::make_folder(root)?.join(DATABASE));
        let connection = open().with_context(|| format!("cannot open the store in {}", folder.display()))?;
        Ok(Self { folder, connection })
    }

    pub fn make_folder(root: &Path) -> Result<PathBuf> {
        let folder = root.join(FOLDER);
        fs::create_dir_all(&folder)?;
        // A full disk or a killed build can leave it empty.
        if !fs::metadata(folder.join(".gitignore")).is_ok_and(|found| found.len() > 0) {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(folder)
    }

    /// The root of the build that `start` is in.
    pub fn find_root(start: &Path) -> Result<&Path> {
        match start.ancestors().find(|folder| folder.join(FOLDER).is_dir()) {
            Some(root) => Ok(root),
            None => bail!(
                "there are no traces in {} or above it; `testsift run -- mvn test` makes them",
                start.display()
            ),
        }
    }

    pub fn cache(&self) -> Cache<'_> {
        Cache::new(&self.connection)
    }

    /// Keeps the fingerprints of secrets from being looked up in a table. A task without runs starts with it.
    pub fn salt(&self) -> Result<u64> {
        Ok(self.connection.query_row("SELECT value FROM salt", [], |row| row.get::<_, i64>(0))? as u64)
    }

    /// The names of the tasks that have a history.
    pub fn tasks(&self) -> Result<Vec<String>> {
        let mut query = self.connection.prepare("SELECT target FROM histories ORDER BY target")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn history(&self, target: &str) -> Result<History> {
        let query = "SELECT history FROM histories WHERE target = ?";
        let packed: Option<Vec<u8>> =
            self.connection.query_row(query, [target], |row| row.get(0)).optional()?;
        packed.map_or_else(|| Ok(History::default()), |packed| unpack(&packed))
    }

    /// Changes a history while no other build can.
    pub fn update_history<T>(
        &self,
        target: &str,
        change: impl FnOnce(&mut History) -> Result<T>,
    ) -> Result<T> {
        self.exclusively(|| {
            let mut history = self.history(target)?;
            let result = change(&mut history)?;
            self.connection.execute("REPLACE INTO histories VALUES (?, ?)", (target, pack(&history)?))?;
            Ok(result)
        })
    }

    /// Runs `change` while no other build can write.
    pub fn exclusively<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return change();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = change()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Keeps what `why` and `status` need to know of the latest build.
    pub fn save_last_plan(&self, target: &str, plan: &impl Serialize) -> Result<()> {
        self.connection.execute("REPLACE INTO last_plans VALUES (?, ?)", (target, pack(plan)?))?;
        Ok(())
    }

    /// One that another release wrote, or that is damaged, is left out until its task's next build.
    pub fn last_plans<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut query = self.connection.prepare("SELECT plan FROM last_plans ORDER BY target")?;
        let rows = query.query_map([], |row| row.get(0))?.collect::<Result<Vec<Vec<u8>>, _>>()?;
        Ok(rows.iter().filter_map(|packed| unpack(packed).ok()).collect())
    }

    /// A new folder for a run's files.
    pub fn new_run(&self) -> Result<PathBuf> {
        let runs = self.folder.join("runs");
        fs::create_dir_all(&runs)?;
        for run in fs::read_dir(&runs)?.flatten() {
            let age =
                run.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                fs::remove_dir_all(run.path()).ok();
            }
        }
        Ok(tempfile::Builder::new().prefix("run-").tempdir_in(&runs)?.keep())
    }

    pub fn size(&self) -> Result<u64> {
        Ok(fs::metadata(self.folder.join(DATABASE))?.len())
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    // A killed build loses nothing this way. What a power cut damages fails its checksum.
    connection.pragma_update(None, "synchronous", "OFF")?;
    let format = || connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    if format()? == 0 {
        let transaction = Transaction::new_unchecked(&connection, TransactionBehavior::Immediate)?;
        if format()? == 0 {
            transaction.execute_batch(&[SCHEMA, cache::SCHEMA, baselines::SCHEMA, pulls::SCHEMA].concat())?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
    }
    let found = format()?;
    ensure!(found >= FORMAT, Damaged::Unreleased(found));
    ensure!(
        found == FORMAT,
        "it has format {found}, and this release reads format {FORMAT}; update testsift, or run `testsift clean`"
    );
    Ok(connection)
}
