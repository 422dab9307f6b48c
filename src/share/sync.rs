//! Pulling and pushing. A remote is a set of exports that never change. A push adds one, and then deletes
//! only those that the new one contains, so writers need no lock and lose nothing.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::Location;
use super::export::{Export, check_size};
use super::remote::Remote;
use super::trouble::Trouble;
use crate::fingerprint::of_bytes;
use crate::settings::Settings;
use crate::store::Store;
use crate::words::count;

/// It is no key of the settings file, which a pull request can edit.
const PUSH_VARIABLE: &str = "TESTSIFT_PUSH";
const EXTENSION: &str = ".testsift";
/// How often a pull starts over because a push replaced the files that it had listed.
const ATTEMPTS: usize = 8;

/// What a build's `select` has to pass on.
#[derive(Default)]
pub struct Pulled {
    pub lines: Vec<String>,
    pub is_to_push: bool,
}

/// Pulls, unless this build has tried to. Its other modules wait meanwhile.
pub fn pull_for_build(store: &Store, root: &Path, build: Option<&str>) -> Result<Pulled> {
    let settings = Settings::load(root)?;
    let (Some(location), Some(build)) = (&settings.remote, build) else { return Ok(Pulled::default()) };
    let (succeeded, mut lines) = store.exclusively(|| {
        if let Some(succeeded) = store.pull_of(build)? {
            return Ok((succeeded, Vec::new()));
        }
        let (succeeded, line) = match pull(store, root, location) {
            Ok(line) => (true, line),
            Err(error) if error.is::<Trouble>() => {
                (false, Some(format!("using local traces only: {error:#}")))
            }
            Err(error) => return Err(error),
        };
        store.note_pull(build, succeeded)?;
        Ok((succeeded, Vec::from_iter(line)))
    })?;
    lines.extend(store.collect_to(settings.max_size_mb.get())?);
    let is_asked =
        env::var(PUSH_VARIABLE).is_ok_and(|it| ["true", "1"].contains(&&*it.trim().to_lowercase()));
    Ok(Pulled { lines, is_to_push: succeeded && is_asked })
}

/// Gives the line to print.
pub fn push_for_build(root: &Path) -> Result<Option<String>> {
    let Some(location) = Settings::load(root)?.remote else { return Ok(None) };
    push(&Store::open(root)?, root, &location).map(Some)
}

/// Gives a line if there was anything new.
pub fn pull(store: &Store, root: &Path, location: &Location) -> Result<Option<String>> {
    let mut pull = Pull { store, merged: 0, refusal: None };
    let mut attempts = || {
        let remote = Remote::open(location, root)?;
        for _ in 0..ATTEMPTS {
            if pull.attempt(&remote)? {
                return Ok(());
            }
        }
        anyhow::bail!(Trouble::Missing)
    };
    attempts().with_context(|| format!("cannot pull from {location}"))?;
    let line = format!("pulled {} from {location}", count(pull.merged, "file"));
    Ok(match pull.refusal {
        Some(refusal) => Some(format!("{line}, and left out {refusal}")),
        None => (pull.merged > 0).then_some(line),
    })
}

struct Pull<'a> {
    store: &'a Store,
    merged: usize,
    refusal: Option<String>,
}

impl Pull<'_> {
    /// Says whether every file that it listed was still there.
    fn attempt(&mut self, remote: &Remote) -> Result<bool> {
        let (absorbed, listed) = (self.store.absorbed()?, remote.list()?);
        for gone in absorbed.iter().filter(|&name| !listed.contains_key(name)) {
            self.store.forget_absorbed(gone)?;
        }
        for (name, size) in
            listed.into_iter().filter(|(it, _)| it.ends_with(EXTENSION) && !absorbed.contains(it))
        {
            let export = match check_size(size).map(|()| remote.get(&name, size)) {
                Ok(Err(Trouble::Missing)) => return Ok(false),
                Ok(bytes) => Export::from_bytes(&bytes?),
                Err(refusal) => Err(refusal),
            };
            self.store.exclusively(|| {
                match export {
                    Ok(export) => export.merge_into(self.store).map(|()| self.merged += 1)?,
                    // It has nothing to give, so the next push deletes it with the rest.
                    Err(error) => self.refusal = Some(format!("{name}: {error:#}")),
                }
                self.store.note_absorbed(&name)
            })?;
        }
        Ok(true)
    }
}

/// Gives the line to print.
pub fn push(store: &Store, root: &Path, location: &Location) -> Result<String> {
    let (export, contained) = store.exclusively(|| Ok((Export::of(store)?, store.absorbed()?)))?;
    let bytes = export.to_bytes()?;
    // With the time, so that no name comes back after some writer has resolved to delete it.
    let name = format!("{}-{:016x}{EXTENSION}", jiff::Timestamp::now().as_nanosecond(), of_bytes(&bytes));
    let remote = Remote::open(location, root).and_then(|remote| remote.put(&name, bytes).map(|()| remote));
    let remote = remote.with_context(|| format!("cannot push to {location}"))?;
    store.note_absorbed(&name)?;
    let line = format!("pushed {export} to {location}");
    for name in contained {
        match remote.delete(&name) {
            Ok(()) => store.forget_absorbed(&name)?,
            Err(trouble) => return Ok(format!("{line}, and cannot delete the older files there: {trouble}")),
        }
    }
    Ok(line)
}
