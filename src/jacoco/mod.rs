//! Gives JaCoCo the coverage of the tests that were skipped. See `docs/coverage.md`.

mod exec;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::fingerprint::Input;
use crate::os;
use crate::protocol::Request;
use crate::select::Selection;
use crate::store::History;

const KEPT_FILE: &str = "kept.exec";

/// JaCoCo's agent, as a test task starts it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Jacoco {
    file: PathBuf,
    appends: bool,
}

impl Jacoco {
    /// `None` also where the agent's data goes to no file that is known beforehand.
    pub fn of(request: &Request) -> Option<Self> {
        request.jvm_args.iter().find_map(|argument| Self::parse(argument, &request.working_dir))
    }

    fn parse(argument: &str, working_dir: &Path) -> Option<Self> {
        let named = argument.strip_prefix("-javaagent:")?;
        let (jar, options) = named.split_once('=').unwrap_or((named, ""));
        let jar = Path::new(jar).file_name()?.to_str()?;
        let option = |name: &str| {
            let listed = format!(",{options}");
            let mut parts = listed.rsplit_once(&format!(",{name}="))?.1.split(',');
            // A comma ends a value only before the next option.
            let value = parts.next().into_iter().chain(parts.take_while(|part| !part.contains('=')));
            Some(Vec::from_iter(value).join(","))
        };
        let file = option("destfile").unwrap_or("jacoco.exec".into());
        let is_known = (jar.starts_with("jacocoagent") || jar.starts_with("org.jacoco.agent"))
            && option("output").is_none_or(|output| output == "file")
            && !file.contains("${");
        let appends = option("append").is_none_or(|append| append.eq_ignore_ascii_case("true"));
        is_known.then(|| Self { file: working_dir.join(file), appends })
    }

    /// Adds what [`keep`] left in the run's folder. It must come after the test JVMs, which may empty
    /// JaCoCo's file as they start.
    pub fn deliver(&self, run: &Path, had_jvm: bool) -> Result<()> {
        let kept = run.join(KEPT_FILE);
        if !kept.exists() {
            return Ok(());
        }
        let write = || {
            self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::options().create(true).append(true).open(&self.file)?;
            // Tasks that run at once may share the file.
            os::lock_as_java_does(&file)?;
            if !self.appends && !had_jvm {
                file.set_len(0)?;
            }
            file.write_all(&fs::read(&kept)?)
        };
        write().with_context(|| format!("cannot add the skipped tests' coverage to {}", self.file.display()))
    }

    /// JaCoCo makes no check without data, and would fail one on an earlier build's.
    pub fn discard_data(&self) {
        fs::remove_file(&self.file).ok();
    }
}

/// What the skipped tests of this job covered, in JaCoCo's format. `None` if it skips none.
pub fn of_skipped(selection: &Selection, history: &History) -> Option<Vec<u8>> {
    let classes = selection.values().filter(|class| !class.elsewhere);
    let mut proofs = classes
        .flat_map(|class| {
            class.skipped().map(|(_, proof)| proof).chain(class.set_up.iter().filter(|_| !class.runs()))
        })
        .peekable();
    proofs.peek()?;
    let reached = history.facts.iter().zip(history.facts_of(proofs));
    Some(exec::write(reached.filter_map(|(fact, is_reached)| match &fact.input {
        Input::Probes(probes) if is_reached => Some(&**probes),
        _ => None,
    })))
}

pub fn keep(run: &Path, coverage: &[u8]) -> Result<()> {
    Ok(fs::write(run.join(KEPT_FILE), coverage)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(argument: &str) -> Option<(String, bool)> {
        Jacoco::parse(argument, Path::new("/shop")).map(|it| (it.file.display().to_string(), it.appends))
    }

    #[test]
    fn the_agents_options_name_its_file() {
        assert_eq!(parse("-javaagent:lib/jacocoagent.jar"), Some(("/shop/jacoco.exec".into(), true)));
        let maven = "-javaagent:/m2/org.jacoco.agent-0.8.14-runtime.jar=destfile=/a,b/c.exec,append=false";
        assert_eq!(parse(maven), Some(("/a,b/c.exec".into(), false)));
    }

    #[test]
    fn data_that_goes_elsewhere_is_not_kept() {
        assert_eq!(parse("-javaagent:jacocoagent.jar=output=tcpserver"), None);
        assert_eq!(parse("-javaagent:jacocoagent.jar=destfile=${surefire.forkNumber}.exec"), None);
        assert_eq!(parse("-javaagent:/jacoco/byte-buddy-agent.jar"), None);
    }
}
