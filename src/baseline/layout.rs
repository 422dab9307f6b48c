//! Tells from a class path entry's place which module it belongs to.

use std::fs;
use std::path::{Path, PathBuf};

const TEST_JARS: [&str; 3] = ["-tests.jar", "-test.jar", "-test-fixtures.jar"];

/// The folder, relative to the root, of the module that built this folder or jar. `None` if it holds
/// a module's tests.
pub fn module_of(root: &Path, entry: &Path) -> Option<String> {
    let relative = entry.strip_prefix(root).unwrap_or(entry).to_string_lossy();
    let parts: Vec<_> = relative.split('/').collect();
    let (module, name) = match &parts[..] {
        [module @ .., "target", name]
        | [module @ .., "build", "libs", name]
        | [module @ .., "build", "classes", _, name]
        | [module @ .., "classes", _, name]
        | [module @ .., name] => (module, name),
        [] => return None,
    };
    let holds_tests = match name.ends_with(".jar") {
        true => TEST_JARS.iter().any(|ending| name.ends_with(ending)),
        false => name.starts_with("test") || name.contains("Test") || name.contains("-test"),
    };
    (!holds_tests).then(|| module.join("/"))
}

/// Where a module's classes are, given that a class path has `entries` of it. Its class folders stand
/// for its jar, which may bundle libraries, and whose name changes with the version.
pub fn class_folders(module: &Path, entries: &[PathBuf]) -> Vec<PathBuf> {
    let is_in = |folder| entries.iter().any(|entry| entry.starts_with(module.join(folder)));
    let mut folders = Vec::from_iter(is_in("target").then(|| module.join("target/classes")));
    if is_in("build") {
        let languages = fs::read_dir(module.join("build/classes")).into_iter().flatten().flatten();
        folders.extend(languages.map(|language| language.path().join("main")));
    }
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    if folders.is_empty() { entries.to_vec() } else { folders }
}

/// Deleting a module from git leaves its build's output behind.
pub fn is_deleted(module: &Path) -> bool {
    let mut names = fs::read_dir(module).into_iter().flatten().flatten().map(|file| file.file_name());
    names.all(|name| name == "target" || name == "build" || name.as_encoded_bytes().starts_with(b"."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_belongs_to_the_module_that_built_it() {
        for (entry, module) in [
            ("target/classes", Some("")),
            ("a/core/target/classes", Some("a/core")),
            ("test-kit/target/test-kit-1.jar", Some("test-kit")),
            ("build/build/classes/kotlin/main", Some("build")),
            ("core/build/libs/core.jar", Some("core")),
            ("out/core/classes/java/main", Some("out/core")),
            ("core/target/test-classes", None),
            ("core/target/core-1-tests.jar", None),
            ("core/build/classes/java/integrationTest", None),
            ("core/build/libs/core-test-fixtures.jar", None),
        ] {
            assert_eq!(
                module_of(Path::new("/r"), &Path::new("/r").join(entry)).as_deref(),
                module,
                "{entry}"
            );
        }
    }
}
