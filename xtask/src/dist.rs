//! This platform's part of a release: an archive, and a Maven repository folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::build::{self, VERSION};
use crate::repository;
use crate::shell::{self, root, target};

const PAPERS: [&str; 3] = ["LICENSE", "README.md", "CHANGELOG.md"];

pub struct Dist {
    pub archive: PathBuf,
    /// Within the archive.
    pub binary: PathBuf,
    pub repository: PathBuf,
}

pub fn run() -> Result<Dist> {
    let built = build::all()?;
    let folder = target("dist");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let name = format!("testsift-{VERSION}-{}", build::classifier());
    let dist = Dist {
        archive: folder.join(format!("{name}.tar.gz")),
        binary: [&name, &build::executable()].iter().collect(),
        repository: folder.join("repository"),
    };

    repository::publish(&dist.repository)?;
    shell::status("Wrote", &dist.repository.to_string_lossy());

    let stage = tempfile::tempdir_in(&folder)?;
    shell::copy_if_changed(&built, &stage.path().join(&dist.binary))?;
    for file in PAPERS.map(|paper| root().join(paper)).into_iter().chain(shell::files(&root().join("docs"))) {
        shell::copy_if_changed(&file, &stage.path().join(&name).join(file.strip_prefix(root())?))?;
    }
    // Relative, since GNU tar takes a drive letter for a host.
    shell::run(Command::new("tar").args(["czf", &format!("../{name}.tar.gz"), &name]).current_dir(&stage))?;
    shell::status("Wrote", &dist.archive.to_string_lossy());
    Ok(dist)
}
