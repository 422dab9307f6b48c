//! `testsift observe`.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::fingerprint::ClassPath;
use crate::store::{Cache, Store};
use crate::target::real;
use crate::{baseline, report};

/// The plugins call it in the build's root.
pub fn observe(task: &str, folders: &[PathBuf]) -> Result<Option<String>> {
    let root = real(&env::current_dir()?);
    let folders: Vec<_> = folders.iter().filter(|path| path.is_dir()).map(|path| real(path)).collect();
    let class_path = ClassPath::scan(&folders, |_| true, &Cache::NONE)?;
    if !class_path.entries.iter().any(|entry| entry.has_project_classes()) {
        return Ok(None);
    }
    let store = Store::open(&root)?;
    baseline::observe(&store, &root, task, &class_path, &[])?;
    Ok(report::closing_line(&store, &root))
}
