//! `testsift init`.

use std::path::Path;

use anyhow::Result;

use super::build_file::{BuildFile, Declaration};

pub fn init(start: &Path) -> Result<Vec<String>> {
    let mut has_added = false;
    for file in BuildFile::roots(start)? {
        let path = file.path.strip_prefix(start).unwrap_or(&file.path).display();
        // At once, since the next file may fail.
        crate::cli::print(&[match file.declaration()? {
            Some(Declaration { flaw: Some(flaw), .. }) => {
                format!("{path} already names the plugin, but {flaw}")
            }
            Some(_) => format!("{path} already has the plugin"),
            None => {
                file.add_plugin()?;
                has_added = true;
                format!("added the plugin to {path}")
            }
        }])?;
    }
    let next = "the build now needs testsift in a plugin repository; `testsift doctor` checks that";
    Ok(Vec::from_iter(has_added.then(|| next.to_owned())))
}
