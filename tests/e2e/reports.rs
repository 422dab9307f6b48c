//! What ran and what failed, from the build's own JUnit reports and not from testsift.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::project::files;

/// Tests are named `Class.method`, without the package.
#[derive(Default)]
pub struct Reports {
    pub ran: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// Each invocation counts, and so does a disabled test.
    pub count: usize,
}

impl Reports {
    pub fn read(root: &Path, since: SystemTime) -> Result<Reports> {
        let mut reports = Reports::default();
        for file in files(root).filter(|file| is_report(file)) {
            if file.metadata()?.modified()? >= since {
                reports
                    .add(&fs::read_to_string(&file)?)
                    .with_context(|| format!("cannot read {}", file.display()))?;
            }
        }
        Ok(reports)
    }

    fn add(&mut self, xml: &str) -> Result<()> {
        let document = roxmltree::Document::parse(xml)?;
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let class = case.attribute("classname").unwrap_or_default();
            let class = class.strip_prefix("demo.").unwrap_or(class);
            let title = case.attribute("name").unwrap_or_default();
            let method = title.split(['(', '[', '{', ' ']).next().unwrap_or_default();
            let has = |tag| case.children().any(|child| child.has_tag_name(tag));
            self.count += 1;
            if !has("skipped") {
                self.ran.insert(format!("{class}.{method}"));
            }
            if has("failure") || has("error") {
                self.failed.insert(format!("{class}.{method}"));
            }
        }
        Ok(())
    }
}

fn is_report(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    // Gradle has a folder for each task. TestNG puts copies below Surefire's.
    let places = [(1, "surefire-reports"), (1, "failsafe-reports"), (2, "test-results")];
    let is_in =
        |&(up, folder): &(usize, &str)| file.ancestors().nth(up).is_some_and(|it| it.ends_with(folder));
    name.starts_with("TEST-") && name.ends_with(".xml") && places.iter().any(is_in)
}
