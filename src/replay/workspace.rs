//! A replay's folder. A commit counts from the moment that `progress.json` is replaced, and each
//! starts from a checkpoint of the stores, so a commit that was cut short leaves nothing behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::copy::ScratchCopy;
use super::model::Report;
use super::progress::{Order, Progress};
use super::{Source, say};
use crate::target::real;
use crate::{bundle, fingerprint};

/// Also marks the folder as one that may be emptied.
const LOCK: &str = "replay.lock";
const PROGRESS: &str = "progress.json";
const CHECKPOINTS: &str = "checkpoints";
/// How the names begin of what else a replay writes.
const PARTS: [&str; 6] = ["report.json", CHECKPOINTS, "logs", "plain", "selected", "peer-"];

pub struct Workspace {
    pub folder: PathBuf,
    lock: File,
}

impl Workspace {
    pub fn open(source: &Source, folder: Option<PathBuf>) -> Result<Self> {
        let folder =
            folder.map_or_else(|| usual_folder(source), |folder| Ok(std::path::absolute(folder)?))?;
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
        ensure!(
            !real(existing).starts_with(&source.top),
            "{} is inside your checkout; give `--dir` a folder outside it",
            folder.display()
        );
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        ensure!(
            folder.join(LOCK).exists() || fs::read_dir(&folder)?.next().is_none(),
            "{} holds files that are no replay's; give `--dir` an empty folder",
            folder.display()
        );
        let lock = File::options().read(true).append(true).create(true).open(folder.join(LOCK))?;
        if lock.try_lock().is_err() {
            say(&format!(
                "waiting for another replay, or a build that one left running, in {}",
                folder.display()
            ));
            lock.lock().context("cannot lock the replay's folder")?;
        }
        Ok(Self { folder: real(&folder), lock })
    }

    /// An empty file for a build's stdin. A build that outlives a killed replay thus keeps the lock.
    pub fn shared_lock(&self) -> io::Result<File> {
        self.lock.try_clone()
    }

    pub fn resume(&self, order: Order, restart: bool) -> Result<Progress> {
        let (file, folder) = (self.folder.join(PROGRESS), self.folder.display());
        if !restart && file.exists() {
            let earlier: Progress = serde_json::from_slice(&fs::read(&file)?)
                .with_context(|| format!("cannot resume the replay in {folder}; add `--restart`"))?;
            match earlier.order.conflict(&order) {
                None => return Ok(earlier),
                Some(other) => bail!(
                    "{folder} holds a replay of {other}; repeat that to resume, or add `--restart` to discard it"
                ),
            }
        }
        // First, so that a kill in between leaves nothing to resume.
        remove_if_there(&file)?;
        for part in fs::read_dir(&self.folder)? {
            let name = part?.file_name();
            if PARTS.iter().any(|part| name.to_string_lossy().starts_with(part)) {
                remove_if_there(&self.folder.join(name))?;
            }
        }
        Ok(Progress { order, rows: Vec::new(), last_built: None })
    }

    pub fn save(&self, progress: &Progress) -> Result<()> {
        self.replace(PROGRESS, &serde_json::to_string(progress)?)?;
        self.replace("report.json", &Report::of(progress).json()?)?;
        let Some(last) = &progress.last_built else { return Ok(()) };
        for checkpoint in fs::read_dir(self.folder.join(CHECKPOINTS))? {
            let checkpoint = checkpoint?.path();
            if checkpoint != self.checkpoint(last.index) {
                remove_if_there(&checkpoint)?;
            }
        }
        Ok(())
    }

    fn replace(&self, name: &str, text: &str) -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    fn checkpoint(&self, index: usize) -> PathBuf {
        self.folder.join(CHECKPOINTS).join(index.to_string())
    }

    /// Keeps the files that a selector needs at the next commit.
    pub fn save_records(&self, copy: &ScratchCopy, pattern: &str, index: usize) -> Result<()> {
        let checkpoint = self.checkpoint(index).join(&copy.side);
        empty_folder(&checkpoint)?;
        let files = copy.written(pattern)?;
        files.iter().try_for_each(|file| copy_file(&copy.top.join(file), &checkpoint.join(file)))
    }

    pub fn restore_records(&self, copy: &ScratchCopy, index: usize) -> Result<()> {
        let checkpoint = self.checkpoint(index).join(&copy.side);
        for entry in WalkDir::new(&checkpoint) {
            let file = entry.context("the replay's checkpoint is damaged; add `--restart`")?.into_path();
            if file.is_file() {
                copy_file(&file, &copy.top.join(file.strip_prefix(&checkpoint)?))?;
            }
        }
        Ok(())
    }
}

fn usual_folder(source: &Source) -> Result<PathBuf> {
    let name = source.top.file_name().unwrap_or_default().display();
    let id = fingerprint::of_bytes(source.top.join(&source.build_folder).as_os_str().as_encoded_bytes());
    Ok(bundle::cache_folder()?.join("replays").join(format!("{name}-{:08x}", id as u32)))
}

fn copy_file(from: &Path, to: &Path) -> Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot write {}", to.display()))
}

pub fn remove_if_there(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    remove_if_there(folder)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
