//! Which of the files and resources that a JVM used are inputs.

mod lookups;

use std::path::{Component, Path, PathBuf};

use lookups::mere_lookups;
use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Access, Asker, Scope, Use, UseId};

use super::graph::Vertex;
use super::jvm::Jvm;
use crate::fingerprint::{
    ABSENT, Entry, FileAspect, Fingerprint, Input, ResourceAspect, UNSETTLED, World, is_build_stamp,
};
use crate::target::real;

const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];

pub enum FileInput {
    Current(Input),
    /// It was there when it was used, so if it is gone now, what it held is not known.
    Present(Input),
    Observed(Input, Fingerprint),
}

/// A path that the JVM created or replaced.
struct Written {
    first: UseId,
    by: Vec<Vertex>,
}

pub struct FileUses<'a> {
    world: &'a World<'a>,
    class_path: FxHashMap<&'a Path, &'a Entry>,
    paths: FxHashMap<UseId, (PathBuf, Access)>,
    written: FxHashMap<PathBuf, Written>,
    /// Lookups that show where a resource is, and lead to no read of it.
    mere_lookups: FxHashSet<UseId>,
    /// Whether scanners accept only annotated classes and subtypes.
    scans_are_usual: bool,
}

impl<'a> FileUses<'a> {
    pub fn new(jvm: &Jvm, world: &'a World<'a>) -> Self {
        let resolve = |path| resolve(&world.target.working_dir, path);
        let paths = jvm.uses.iter().filter_map(|(&id, what)| match what {
            Use::File { path, access, .. } => Some((id, (resolve(path), *access))),
            Use::JarEntry { jar, .. } => Some((id, (resolve(jar), Access::Read))),
            Use::LoaderPath(path) => Some((id, (resolve(path), Access::Tree))),
            _ => None,
        });
        let paths: FxHashMap<_, _> = paths.collect();
        let mut written = FxHashMap::<PathBuf, Written>::default();
        for (scope, vertex) in jvm.scopes.iter().zip(0..) {
            for (&id, (path, _)) in scope
                .uses
                .iter()
                .filter_map(|id| paths.get_key_value(id))
                .filter(|(_, (_, how))| *how == Access::Write)
            {
                let entry = written.entry(path.clone()).or_insert(Written { first: id, by: Vec::new() });
                entry.first = entry.first.min(id);
                entry.by.push(vertex);
            }
        }
        let class_path = world.class_path.entries.iter().map(|entry| (&*entry.path, entry)).collect();
        let mere_lookups = mere_lookups(jvm, &paths);
        Self { world, class_path, paths, written, mere_lookups, scans_are_usual: !jvm.scans_openly }
    }

    /// The scopes that wrote the files which this one reads and did not write itself.
    pub fn writers_for(&self, scope: &Scope) -> Vec<Vertex> {
        if self.written.is_empty() {
            return Vec::new();
        }
        let used = |wanted| {
            let own = scope.uses.iter().filter_map(|id| self.paths.get(id));
            own.filter(move |(_, how)| *how == wanted).map(|(path, _)| path)
        };
        let own: FxHashSet<_> = used(Access::Write).collect();
        let others =
            used(Access::Read).filter(|path| !own.contains(path)).filter_map(|path| self.written.get(path));
        others.flat_map(|written| written.by.iter().copied()).collect()
    }

    pub fn input(&self, id: UseId, what: &Use) -> Option<FileInput> {
        let by = match what {
            // The class path's root is found in folders only, and listing those is traced by itself.
            Use::Resource { name, .. } if name.is_empty() => return None,
            Use::Resource { name, all, by } => {
                return Some(FileInput::Current(match self.resource(name, *all, *by)? {
                    Input::Resource { name, .. } if self.mere_lookups.contains(&id) => {
                        Input::Resource { name, aspect: ResourceAspect::Presence }
                    }
                    input => input,
                }));
            }
            Use::File { by, .. } | Use::JarEntry { by, .. } => *by,
            _ => Asker::Library,
        };
        let &(ref path, access) = self.paths.get(&id)?;
        let target = self.world.target;
        if NOT_FILES.iter().any(|folder| path.starts_with(folder)) || path.starts_with(&target.java_home) {
            return None;
        }
        let (portable, aspect) = (self.world.portable(path), aspect_of(path, access));
        let file = |aspect| Input::File { path: portable.clone(), aspect };
        if self.world.ignores(&portable) {
            // The fact stays, so that the test runs again once the file is no longer ignored.
            return Some(FileInput::Current(file(aspect)));
        }
        if let Some(written) = path.ancestors().find_map(|path| self.written.get(path)) {
            return match access {
                _ if id > written.first => None,
                // What it held before it was overwritten is lost.
                Access::Read => Some(FileInput::Observed(file(aspect), UNSETTLED)),
                // A test that writes a file only if it is missing, such as a golden file, reads it next time.
                Access::Missing if path.is_file() && self.world.is_source(path) => {
                    Some(FileInput::Observed(file(FileAspect::Content), self.world.content_left(path)))
                }
                _ => None,
            };
        }
        if let Some(input) = self.on_class_path(path, access, what, by) {
            return input.map(FileInput::Current);
        }
        // The test runner looks for the folders that it writes its reports to.
        let is_report_folder = by == Asker::JUnit
            && aspect == FileAspect::Kind
            && path.extension().is_none()
            && path.starts_with(&target.root)
            && !self.world.is_source(path);
        match (what, access) {
            _ if is_report_folder || is_added_by_surefire(path) => None,
            (_, Access::Missing) => Some(FileInput::Observed(file(aspect), ABSENT)),
            (Use::File { .. }, _) => Some(FileInput::Present(file(aspect))),
            _ => Some(FileInput::Current(file(aspect))),
        }
    }

    /// For a part of the class path that is not to count as a plain file: the input that stands for it, if any.
    fn on_class_path(&self, path: &Path, access: Access, what: &Use, by: Asker) -> Option<Option<Input>> {
        let (entry, inside) = path
            .ancestors()
            .find_map(|home| Some((self.class_path.get(home)?, path.strip_prefix(home).ok()?.to_str()?)))?;
        Some(match (what, access) {
            // Classes are traced by name, whichever loader defines them.
            (Use::LoaderPath(_), _) => None,
            (Use::JarEntry { entry, .. }, _) => self.resource(entry, true, by),
            (_, Access::Read | Access::Tree) if entry.jar.is_some() => Some(Input::AllJars),
            _ if entry.jar.is_some() => None,
            _ if self.is_scan(by) && access == Access::List => Some(Input::Package(inside.into())),
            _ if self.is_scan(by) && access != Access::Read => None,
            _ if self.is_scan(by) && inside.ends_with(".class") || is_build_stamp(inside) => {
                self.resource(inside, true, by)
            }
            _ => return None,
        })
    }

    fn is_scan(&self, by: Asker) -> bool {
        by == Asker::Scanner && self.scans_are_usual
    }

    fn resource(&self, name: &str, all: bool, by: Asker) -> Option<Input> {
        let class_path = &self.world.class_path;
        let class = name.strip_suffix(".class").filter(|class| class_path.code.get(class).is_some());
        let is_scratch = class_path.folders().any(|folder| self.written.contains_key(&folder.join(name)));
        let aspect = match class {
            _ if is_scratch => return None,
            Some(class) if self.is_scan(by) => return Some(Input::Scanned(class.into())),
            _ if self.is_scan(by) && name.ends_with('/') => {
                return Some(Input::Package(name.trim_matches('/').into()));
            }
            _ if is_build_stamp(name) && by != Asker::Project => ResourceAspect::Unstamped,
            _ if all => ResourceAspect::All,
            _ => ResourceAspect::First,
        };
        Some(Input::Resource { name: name.into(), aspect })
    }

    /// Whether a container image may hold the project: it has a moving tag, or a module's name.
    pub fn may_be_built_here(&self, image: &str) -> bool {
        let last_part = image.rsplit('/').next().unwrap_or(image);
        let (name, tag) = last_part.split_once(':').unwrap_or((last_part, "latest"));
        let root = &self.world.target.root;
        let is_module =
            root.file_name().is_some_and(|folder| folder == name) || root.join(name).join("src").is_dir();
        !image.contains('@')
            && (is_module
                || !tag.starts_with(|c: char| c.is_ascii_digit() || c == 'v')
                || tag.contains("SNAPSHOT"))
    }
}

fn aspect_of(path: &Path, access: Access) -> FileAspect {
    match access {
        Access::Size => FileAspect::Size,
        Access::Read => FileAspect::Content,
        Access::List => FileAspect::Listing,
        Access::Tree => FileAspect::Tree,
        // The JDK checks that a native library is there, and then loads it unseen.
        _ if path.extension().is_some_and(|extension| extension == "so" || extension == "dylib") => {
            FileAspect::Content
        }
        _ => FileAspect::Kind,
    }
}

/// Surefire adds its provider and JUnit's launcher to the class path, and may download them only
/// as the tests start. Scanners then read them like any other jar.
fn is_added_by_surefire(path: &Path) -> bool {
    let is_tools =
        |folder: &Path| folder.ends_with("org/junit") || folder.ends_with("org/apache/maven/surefire");
    path.extension().is_some_and(|extension| extension == "jar") && path.ancestors().any(is_tools)
}

/// Makes a path absolute, so that two spellings of one file are equal. Links stay as they are,
/// because they can be changed to lead elsewhere.
fn resolve(working_dir: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in working_dir.join(path).components() {
        if component == Component::ParentDir {
            resolved = real(&resolved);
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_jars_of_surefire_and_junit_count_as_its_additions() {
        for (path, added) in [
            (
                "/m2/org/junit/platform/junit-platform-launcher/1.14.4/junit-platform-launcher-1.14.4.jar",
                true,
            ),
            ("/m2/org/apache/maven/surefire/surefire-api/3.6.1/surefire-api-3.6.1.jar", true),
            ("/m2/org/junit-pioneer/junit-pioneer/2.3.0/junit-pioneer-2.3.0.jar", false),
            ("/project/src/org/junit/data.txt", false),
        ] {
            assert_eq!(is_added_by_surefire(Path::new(path)), added, "{path}");
        }
    }
}
