//! Whatever befalls the store or a build, no failing test is skipped, and the next build heals.

mod disk;
mod kills;

use std::thread;

use libtest_mimic::Trial;

use crate::project::{Answer, Project};

pub fn trials() -> Vec<Trial> {
    [trials![eight_builds_share_one_store], disk::trials(), kills::trials()].into_iter().flatten().collect()
}

/// The same on every run: the number of this roll, below `sides`.
fn dice() -> impl FnMut(usize) -> usize {
    let mut rolls = blake3::Hasher::new().finalize_xof();
    move |sides| {
        let mut bytes = [0; size_of::<usize>()];
        rolls.fill(&mut bytes);
        usize::from_le_bytes(bytes) % sides
    }
}

impl Answer {
    fn runs_totals(&self) -> bool {
        !self.run_classes.is_empty() && !self.skip_tests.iter().any(|test| test.ends_with("#totals"))
    }
}

fn eight_builds_share_one_store() {
    let project = Project::sample().with_remote_in_a_folder();
    let at_once = || {
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(|| project.build())).map(|it| it.join().unwrap()))
    };
    assert!(at_once().iter().all(|report| report.failed.is_empty()));
    project.build().assert(0, &[]);
    project.break_total();
    at_once().iter().for_each(|report| report.assert(1, &["totals"]));
    assert!(!project.path(".testsift/store.damaged").exists());
}

impl Project {
    /// So that pulls and pushes meet the faults too.
    fn with_remote_in_a_folder(self) -> Self {
        self.write("testsift.toml", "remote = 'remote'");
        self.write("remote/README", "");
        self.pushing()
    }
}
