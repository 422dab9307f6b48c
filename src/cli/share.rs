//! `testsift export`, `import`, `merge`, `pull` and `push`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use crate::settings::{self, Settings};
use crate::shard::Receipt;
use crate::share::{self, Export, Location};
use crate::store::{self, Store};
use crate::words::count;

#[derive(Subcommand)]
pub enum Command {
    /// Write the traces and baselines to one file
    Export { file: PathBuf },
    /// Add the traces and baselines in exported files to the store
    Import(Exports),
    /// Join exported files into one, without a store
    Merge {
        #[command(flatten)]
        exports: Exports,
        /// The file to write
        #[arg(long, short)]
        output: PathBuf,
    },
    /// Add the remote's traces and baselines to the store, as each build does
    Pull,
    /// Pull, and then send the store's traces and baselines to the remote
    Push,
}

#[derive(Args)]
pub struct Exports {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Fail unless the files come from every shard of one split
    #[arg(long)]
    all_shards: bool,
}

impl Exports {
    /// All of them, or none.
    fn merge_into(&self, store: &Store) -> Result<()> {
        store.exclusively(|| {
            let mut receipts = Vec::new();
            for file in &self.files {
                let export = Export::read(file)?;
                receipts.push((file, export.shard));
                export.merge_into(store)?;
            }
            if self.all_shards { Receipt::check_complete(&receipts) } else { Ok(()) }
        })
    }
}

/// Where a store is, or is to be: a fresh clone has none.
pub fn root_or_here() -> Result<PathBuf> {
    let here = env::current_dir()?;
    let is_root =
        |folder: &&Path| [store::FOLDER, settings::FILE, ".git"].iter().any(|it| folder.join(it).exists());
    let root = here
        .ancestors()
        .find(is_root)
        .filter(|it| it.join(store::FOLDER).exists() || it.join(settings::FILE).exists());
    Ok(root.unwrap_or(&here).to_owned())
}

pub fn execute(command: Command) -> Result<Vec<String>> {
    match command {
        Command::Export { file } => {
            Store::healing(Store::find_root(&env::current_dir()?)?, |store, mishap| {
                let mut export = Export::of(store)?;
                export.shard = Receipt::found_in(store);
                Ok(mishap.into_iter().chain([write(&export, &file)?]).collect())
            })
        }
        Command::Merge { exports, output } => {
            let scratch = tempfile::tempdir()?;
            let store = Store::open(scratch.path())?;
            exports.merge_into(&store)?;
            Ok(vec![write(&Export::of(&store)?, &output)?])
        }
        Command::Import(exports) => grow_store(|store, _, _| {
            exports.merge_into(store)?;
            Ok(format!("imported {} into {}", count(exports.files.len(), "file"), store.folder.display()))
        }),
        Command::Pull => pull(),
        Command::Push => {
            let (mut lines, root) = (pull()?, root_or_here()?);
            lines.push(share::push(&Store::open(&root)?, &root, remote(&Settings::load(&root)?)?)?);
            Ok(lines)
        }
    }
}

fn write(export: &Export, file: &Path) -> Result<String> {
    export.write(file)?;
    Ok(format!("wrote {export} to {}", file.display()))
}

fn remote(settings: &Settings) -> Result<&Location> {
    settings
        .remote
        .as_ref()
        .with_context(|| format!("there is no remote; set `remote` in {}", settings::FILE))
}

fn pull() -> Result<Vec<String>> {
    grow_store(|store, root, settings| {
        let location = remote(settings)?;
        Ok(share::pull(store, root, location)?.unwrap_or_else(|| format!("{location} has nothing new")))
    })
}

fn grow_store(add: impl Fn(&Store, &Path, &Settings) -> Result<String>) -> Result<Vec<String>> {
    let root = root_or_here()?;
    let settings = Settings::load(&root)?;
    Store::healing(&root, |store, mishap| {
        let line = add(store, &root, &settings)?;
        Ok(mishap.into_iter().chain([line]).chain(store.collect_to(settings.max_size_mb.get())?).collect())
    })
}
