//! What ran and what failed, from the build's own JUnit reports. They are the one witness that both
//! sides have.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::path::Path;

use anyhow::Result;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};
use testsift_trace::owner_of;

use super::copy::ScratchCopy;
use super::say;

/// A report below one of these is a test's resource.
const RESOURCE_FOLDERS: [&str; 3] = ["classes", "test-classes", "resources"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    pub test: String,
    /// The folder of its report, which tells modules and tasks apart.
    pub reports: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reports {
    pub ran: usize,
    pub failed: BTreeSet<TestName>,
    /// By top-level class.
    pub micros: BTreeMap<String, u64>,
}

impl Reports {
    pub fn read(copy: &ScratchCopy) -> Result<Self> {
        let mut reports = Self::default();
        for file in copy.written("**/TEST-*.xml")? {
            // A JVM that dies leaves half a report.
            if !file.iter().any(|part| RESOURCE_FOLDERS.iter().any(|folder| part == *folder))
                && let Err(error) = reports.add(&file, Reader::from_file(copy.top.join(&file))?)
            {
                say(&format!("cannot read all of {}: {error}", file.display()));
            }
        }
        Ok(reports)
    }

    fn add(&mut self, file: &Path, mut xml: Reader<impl BufRead>) -> Result<()> {
        let folder = file.parent().unwrap_or(file).to_string_lossy();
        // A suite's own name may be a display name.
        let class = file.file_stem().unwrap_or_default().to_string_lossy().replacen("TEST-", "", 1);
        let owner = owner_of(&class.replace('.', "/")).to_owned();
        let (mut buffer, mut open_case) = (Vec::new(), None);
        xml.config_mut().expand_empty_elements = true;
        loop {
            buffer.clear();
            match xml.read_event_into(&mut buffer)? {
                Event::Eof => return Ok(()),
                Event::Start(tag) => match tag.name().as_ref() {
                    b"testsuite" => {
                        let seconds: f64 =
                            attribute(&tag, "time")?.replace(',', "").parse().unwrap_or_default();
                        *self.micros.entry(owner.clone()).or_default() += (seconds * 1e6) as u64;
                    }
                    b"testcase" => {
                        let name = without_identities(&attribute(&tag, "name")?);
                        let test = format!("{}#{name}", attribute(&tag, "classname")?);
                        open_case = Some(TestName { test, reports: folder.to_string() });
                    }
                    b"skipped" => open_case = None,
                    b"failure" | b"error" => self.failed.extend(open_case.clone()),
                    _ => {}
                },
                Event::End(tag) if tag.name().as_ref() == b"testcase" => {
                    self.ran += usize::from(open_case.take().is_some())
                }
                _ => {}
            }
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String> {
    let Some(found) = tag.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(quick_xml::escape::unescape(&String::from_utf8_lossy(&found.value))?.into_owned())
}

/// An argument printed as `Order@1b6d3586` would give its test another name in each run.
fn without_identities(name: &str) -> String {
    let mut parts = name.split('@');
    let first = parts.next().into_iter();
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit()));
    first.chain(rest).collect::<Vec<_>>().join("@")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipped_tests_did_not_run_and_retried_ones_did_not_fail() {
        let xml = r#"<testsuite name="A display name" time="1,001.5">
            <testcase classname="a.B" name="passes"/>
            <testcase classname="a.B" name="off"><skipped/></testcase>
            <testcase classname="a.B" name="retried"><flakyFailure/></testcase>
            <testcase classname="a.B" name="[1] Order@1b6d3586 &lt; 2"><error>boom</error></testcase>
        </testsuite>"#;
        let mut reports = Reports::default();
        reports.add(Path::new("out/TEST-a.B$Inner.xml"), Reader::from_str(xml)).unwrap();
        assert_eq!(reports.ran, 3);
        let failed = TestName { test: "a.B#[1] Order@ < 2".into(), reports: "out".into() };
        assert_eq!(reports.failed, [failed].into());
        assert_eq!(reports.micros, [("a/B".into(), 1_001_500_000)].into());
    }
}
