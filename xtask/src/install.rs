//! Installs the binary and the plugins for the current user.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::Result;

use crate::{build, repository, shell};

pub fn run(prefix: Option<&Path>) -> Result<()> {
    let binary = build::all()?;
    let folder = path::absolute(prefix.map_or_else(cargo_home, |prefix| Ok(prefix.to_owned()))?.join("bin"))?;
    let installed = folder.join(build::executable());
    shell::copy_if_changed(&binary, &installed)?;
    shell::status("Installed", &installed.to_string_lossy());

    let repository = repository::of_user()?;
    repository::install(&repository)?;
    shell::status("Installed", &format!("the Maven and Gradle plugins in {}", repository.display()));

    if !shell::search_path().contains(&folder) {
        shell::status("Note", &format!("{} is not on your PATH", folder.display()));
    }
    Ok(())
}

/// Whoever runs this has Cargo's `bin` on their PATH.
fn cargo_home() -> Result<PathBuf> {
    env::var_os("CARGO_HOME").map_or_else(|| Ok(shell::home()?.join(".cargo")), |home| Ok(home.into()))
}
