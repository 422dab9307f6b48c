//! What the binary tells the agent, and what the agent writes back.
//!
//! Both sides come from one build, and the files live for one test run, so the format has no
//! version. Classes go by their internal names (`com/example/Foo`).
#![forbid(unsafe_code)]

mod record;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

pub use record::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// The extension of the files that the agent writes into a run's folder, one for each JVM.
pub const TRACE_EXTENSION: &str = "trace";
/// The name of the [`Use::Framework`] that makes mocks.
pub const MOCKITO: &str = "Mockito";
const BRIEF_FILE: &str = "brief";

/// What the agent needs to know about a run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    /// These are probed by method, and libraries by class.
    pub project_classes: FxHashSet<String>,
    /// Those whose JaCoCo probes are recorded.
    pub covered_classes: FxHashSet<String>,
    /// Tests to remove from classes that do run, by owner.
    pub skipped_tests: HashMap<String, HashSet<String>>,
    /// Lowest first. Owners without one follow in the build's own order.
    pub class_ranks: HashMap<String, u32>,
    /// Of the known tests, for the owners whose tests may be reordered.
    pub test_ranks: HashMap<String, HashMap<String, u32>>,
}

/// The rank of a test that is not known: after recent failures, and before the rest.
pub const NEW_TEST_RANK: u32 = 1 << 31;

impl Brief {
    pub fn save(&self, run: &Path) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        fs::write(run.join(BRIEF_FILE), [&crc32fast::hash(&bytes).to_le_bytes()[..], &bytes].concat())
    }

    /// Checks the bytes first, since one flipped bit could name another test to skip.
    pub fn load(run: &Path) -> io::Result<Self> {
        match fs::read(run.join(BRIEF_FILE))?.split_first_chunk() {
            Some((checksum, bytes)) if *checksum == crc32fast::hash(bytes).to_le_bytes() => {
                postcard::from_bytes(bytes).map_err(io::Error::other)
            }
            _ => Err(io::Error::other("the brief fails its checksum")),
        }
    }

    /// Whether any of the owner's tests are to be removed or moved.
    pub fn arranges(&self, owner: &str) -> bool {
        self.skipped_tests.contains_key(owner) || self.test_ranks.contains_key(owner)
    }

    pub fn rank(&self, owner: &str, test: &str) -> u32 {
        self.test_ranks.get(owner).and_then(|ranks| ranks.get(test)).copied().unwrap_or(NEW_TEST_RANK)
    }

    pub fn skips(&self, owner: &str, test: &str) -> bool {
        self.skipped_tests.get(owner).is_some_and(|tests| tests.contains(test))
    }
}

/// The top-level class that a class is nested in. Build tools include or exclude it as a whole.
pub fn owner_of(class: &str) -> &str {
    let simple = class.rfind('/').map_or(0, |slash| slash + 1);
    let dollar = class.bytes().skip(simple + 1).position(|byte| byte == b'$');
    dollar.map_or(class, |at| &class[..simple + 1 + at])
}

/// Whether a system property is one that the JDK reads for itself, at start-up or just once.
/// Such a property is an input of every test, so reads of it are not traced.
pub fn is_jvm_property(key: &str) -> bool {
    const PREFIXES: [&str; 14] = [
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "com.sun.",
        "user.",
        "os.",
        "file.",
        "line.",
        "path.",
        "native.",
        "stdout.",
        "stderr.",
        "networkaddress.",
    ];
    PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_class_belongs_to_its_top_level_class() {
        assert_eq!(owner_of("a/b/Foo$Inner$1"), "a/b/Foo");
        assert_eq!(owner_of("a$b/Foo"), "a$b/Foo");
        assert_eq!(owner_of("$Proxy$1"), "$Proxy");
        assert_eq!(owner_of("Été$In"), "Été");
    }
}
