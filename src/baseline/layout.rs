//! Tells from a class path entry's place which module it belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

const NO_MODULES: [&str; 5] = ["src", "target", "build", "buildSrc", "node_modules"];
const DEEPEST_MODULE: usize = 4;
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
    let output = |path: &Path| Some(path.strip_prefix(module).ok()?.iter().next()?.to_owned());
    let mut folders = usual_class_folders(module);
    // A module can have been built by both tools.
    folders.retain(|folder| entries.iter().any(|entry| output(entry) == output(folder)));
    if folders.is_empty() { entries.to_vec() } else { folders }
}

fn usual_class_folders(module: &Path) -> Vec<PathBuf> {
    let languages = fs::read_dir(module.join("build/classes")).into_iter().flatten().flatten();
    let all = languages.map(|language| language.path().join("main")).chain([module.join("target/classes")]);
    let mut folders: Vec<_> = all.filter(|folder| folder.is_dir()).collect();
    folders.sort();
    folders
}

/// Deleting a module from git leaves its build's output behind.
pub fn is_deleted(module: &Path) -> bool {
    let mut names = fs::read_dir(module).into_iter().flatten().flatten().map(|file| file.file_name());
    names.all(|name| name == "target" || name == "build" || name.as_encoded_bytes().starts_with(b"."))
}

/// Whether this output folder is such a module's.
pub fn is_left_behind(folder: &Path) -> bool {
    let output = folder.ancestors().take(4).find(|it| it.ends_with("target") || it.ends_with("build"));
    output.and_then(Path::parent).is_some_and(is_deleted)
}

/// The folders of the modules below the root that have classes where Maven and Gradle put them.
pub fn compiled_modules(root: &Path) -> Vec<String> {
    let may_be_module = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || entry.file_type().is_dir() && !name.starts_with('.') && !NO_MODULES.contains(&&*name)
    };
    let is_compiled = |module: &DirEntry| {
        let files = usual_class_folders(module.path()).into_iter().flat_map(WalkDir::new).flatten();
        files.into_iter().any(|file| file.path().extension().is_some_and(|it| it == "class"))
    };
    let folders = WalkDir::new(root).max_depth(DEEPEST_MODULE).sort_by_file_name().into_iter();
    let modules = folders.filter_entry(may_be_module).flatten().filter(is_compiled);
    let modules = modules.filter(|module| !is_deleted(module.path()));
    modules.filter_map(|module| Some(module.path().strip_prefix(root).ok()?.display().to_string())).collect()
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
