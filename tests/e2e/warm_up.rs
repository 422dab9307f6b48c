//! The first Maven build of each kind runs alone: Maven 3.8 does not lock its local repository, so
//! two builds that download the same file can break each other.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use crate::build::Via;
use crate::project::Project;
use crate::setup::{SCRATCH, Tool};

static WARM: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Holds back Maven builds that start while one may be downloading.
pub struct Turn {
    _alone: Option<MutexGuard<'static, BTreeSet<String>>>,
    is_first: bool,
}

impl Turn {
    pub fn take(project: &Project, via: Via, arguments: &[&str]) -> Turn {
        if project.tool != Tool::Maven {
            return Turn { _alone: None, is_first: false };
        }
        let goals: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
        let own_repository = matches!(via, Via::Repository);
        let kind = format!("{own_repository} {goals:?} {:?}", project.libraries);
        let mut warm = WARM.lock().unwrap_or_else(PoisonError::into_inner);
        let is_first = warm.is_empty();
        Turn { _alone: warm.insert(kind).then_some(warm), is_first }
    }

    /// Maven's start-up is most of a build, so the very first build archives its classes.
    pub fn maven_options(&self) -> String {
        let archive = format!("{SCRATCH}/maven.jsa");
        let sharing = if archive.contains(char::is_whitespace) {
            // Maven's script splits its options at white space.
            String::new()
        } else if self.is_first {
            fs::remove_file(&archive).ok();
            format!("-XX:ArchiveClassesAtExit={archive}")
        } else {
            format!("-XX:SharedArchiveFile={archive}")
        };
        let own = env::var("MAVEN_OPTS").unwrap_or_default();
        format!("{own} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms128m -Xlog:disable {sharing}")
    }
}
