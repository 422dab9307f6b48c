//! Replaces a class file for a while, in a way that survives being killed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::checkout::Checkout;

const BACKUP: &str = "backup.json";

/// Dropping it puts the original back.
pub struct Patched<'a>(&'a Checkout);

impl<'a> Patched<'a> {
    pub fn new(
        checkout: &'a Checkout,
        file: &Path,
        edit: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        // A restore that failed earlier must not lose its backup.
        Self::restore(&checkout.root, &checkout.scratch)?;
        let original = fs::read(file)?;
        let edited = edit(&original)?;
        // Relative, so that a copy of the checkout mends its own file.
        let name = file.strip_prefix(&checkout.root).context("the classes lie outside the checkout")?;
        let partial = checkout.scratch.join("backup.partial");
        fs::write(&partial, serde_json::to_vec(&(name, original))?)?;
        fs::rename(partial, checkout.scratch.join(BACKUP))?;
        let patched = Self(checkout);
        fs::write(file, edited)?;
        Ok(patched)
    }

    pub fn restore(root: &Path, scratch: &Path) -> Result<()> {
        let backup = scratch.join(BACKUP);
        if backup.exists() {
            let (name, original): (PathBuf, Vec<u8>) = serde_json::from_slice(&fs::read(&backup)?)?;
            fs::write(root.join(&name), original)
                .with_context(|| format!("cannot restore {}", name.display()))?;
            fs::remove_file(backup)?;
        }
        Ok(())
    }
}

impl Drop for Patched<'_> {
    fn drop(&mut self) {
        if let Err(error) = Self::restore(&self.0.root, &self.0.scratch) {
            eprintln!("error: {error:#}");
        }
    }
}
