//! Traces that move between checkouts: as a copy of the store, as exports, and through a remote.

mod exports;
mod folder;
mod s3;
mod s3_server;

use std::fs;

use libtest_mimic::Trial;

use crate::project::{Project, files_in, write};

pub fn trials() -> Vec<Trial> {
    let own = trials![another_user_with_a_copy_of_the_store_skips_what_passed];
    [own, exports::trials(), folder::trials(), s3::trials()].into_iter().flatten().collect()
}

impl Project {
    /// The same files at another path, without a store.
    pub fn fresh_clone(&self) -> Self {
        let mut clone = Self::new();
        (clone.variables, clone.environment) = (self.variables.clone(), self.environment.clone());
        clone.jvm_args.clone_from(&self.jvm_args);
        clone.copy(self, |file| !file.starts_with(".testsift/"));
        clone
    }

    pub fn copy_store_of(&self, other: &Self) {
        self.copy(other, |file| file.starts_with(".testsift/"));
    }

    fn copy(&self, other: &Self, is_wanted: fn(&str) -> bool) {
        for file in files_in(&other.path("")) {
            let relative = file.strip_prefix(other.path("")).unwrap().to_str().unwrap();
            if is_wanted(relative) {
                self.write(relative, fs::read(&file).unwrap());
            }
        }
    }

    /// Gives the path of the file.
    pub fn export(&self) -> String {
        let file = self.path("traces.testsift").to_str().unwrap().to_owned();
        self.testsift(&["export", &file]).success();
        file
    }

    /// The sample with a test `flips`, which fails if told to in a way that no trace shows.
    fn flaky_sample() -> Self {
        Self::sample_with(
            "@Test public void flips() throws Exception { assertEquals(-1, System.in.read()); }",
            "",
        )
    }

    pub fn pushing(mut self) -> Self {
        self.variables.insert("TESTSIFT_PUSH", "true".into());
        self
    }
}

fn another_user_with_a_copy_of_the_store_skips_what_passed() {
    let first = Project::sample_with(
        r#"@Test public void readsFiles() throws Exception {
            assertEquals('1', new java.io.FileReader(System.getenv("HOME") + "/.shoprc").read());
            assertEquals('2', new java.io.FileReader(System.getProperty("data")).read());
        }"#,
        "",
    );
    first.write("data.txt", "2");
    let second = first.fresh_clone();
    let homes = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut projects = [first, second];
    for ((project, home), (user, repository)) in
        projects.iter_mut().zip(&homes).zip([("ann", ".m2"), ("bob", "jars")])
    {
        write(&home.path().join(".shoprc"), "1");
        for jar in &*crate::tools::JUNIT {
            project.libraries.push(home.path().join(repository).join(jar.file_name().unwrap()));
            write(project.libraries.last().unwrap(), fs::read(jar).unwrap());
        }
        project.variables.extend([("HOME", home.path().display().to_string()), ("USER", user.into())]);
        project.environment.extend(project.variables.clone());
        project.jvm_args = vec![format!("-Ddata={}", project.path("data.txt").display())];
    }
    let [first, second] = projects;
    first.build().assert(3, &[]);
    second.copy_store_of(&first);
    second.build().assert(0, &[]);
    write(&homes[1].path().join(".shoprc"), "another");
    second.build().assert(1, &["readsFiles"]);
}
