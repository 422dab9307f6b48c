//! The folders and jars that tests run against.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::jar::{self, VERSIONS};
use super::{Class, Code, Fingerprint, Jar, of, of_bytes};
use crate::store::Cache;

const MODULE_INFO: &str = "module-info.class";

pub struct Entry {
    pub path: PathBuf,
    /// `None` for a folder.
    pub jar: Option<Jar>,
    /// The project's class files in it, by relative path.
    class_files: Vec<(String, Fingerprint)>,
}

pub struct ClassPath {
    pub entries: Vec<Entry>,
    /// Empty until [`Self::load_classes`].
    pub code: Code,
    /// The entry that each project class comes from.
    homes: FxHashMap<String, usize>,
    library_index: OnceLock<FxHashMap<[u8; 8], Fingerprint>>,
}

impl ClassPath {
    /// Folders are the project's, and so are the jars that `is_project` picks. Paths that are not
    /// there are left out, as the JVM leaves them out.
    pub fn scan(paths: &[PathBuf], is_project: impl Fn(&Path) -> bool, cache: &Cache) -> Result<Self> {
        let jar_paths: Vec<_> =
            paths.iter().filter(|path| path.is_file()).map(|path| (&**path, is_project(path))).collect();
        let mut jars: FxHashMap<_, _> =
            jar_paths.iter().map(|&(path, _)| path).zip(cache.jars(&jar_paths)?).collect();
        let mut entries = Vec::new();
        for path in paths {
            let mut jar = jars.remove(&**path);
            let class_files = match &mut jar {
                Some(jar) => std::mem::take(&mut jar.classes),
                None if path.is_dir() => {
                    class_files_in(path).with_context(|| format!("cannot read {}", path.display()))?
                }
                None => continue,
            };
            entries.push(Entry { path: path.clone(), jar, class_files });
        }

        Ok(Self {
            entries,
            code: Code::default(),
            homes: FxHashMap::default(),
            library_index: OnceLock::new(),
        })
    }

    /// Fills `code`, unless that is done.
    pub fn load_classes(&mut self, cache: &Cache) -> Result<()> {
        if !self.homes.is_empty() {
            return Ok(());
        }
        let (entries, homes, mut classes) = (&self.entries, &mut self.homes, FxHashMap::default());
        let mut variants = BTreeMap::<&str, Vec<Fingerprint>>::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut visible = Vec::new();
            for (file, content) in entry.class_files.iter().filter(|(file, _)| !file.ends_with(MODULE_INFO)) {
                let name = &file[..file.len() - ".class".len()];
                let in_earlier_jar = || {
                    let mut jars =
                        entries[..index].iter().filter_map(|earlier| earlier.jar.as_ref()).peekable();
                    jars.peek().is_some() && {
                        let key = Jar::key(file);
                        jars.any(|jar| jar.entry(key).is_some())
                    }
                };
                if let Some((_, plain)) = name.strip_prefix(VERSIONS).and_then(|rest| rest.split_once('/')) {
                    variants.entry(plain).or_default().push(*content);
                } else if !homes.contains_key(name) && !in_earlier_jar() {
                    homes.insert(name.to_owned(), index);
                    visible.push((name, *content));
                }
            }
            let read = cache.classes(&visible, |missing| entry.read_classes(missing, Class::read))?;
            classes.extend(visible.iter().map(|(name, _)| name.to_string()).zip(read));
        }
        for (name, contents) in variants {
            let files = entries.iter().flat_map(|entry| &entry.class_files);
            let plain =
                files.filter(|(file, _)| file.strip_suffix(".class") == Some(name)).collect::<Vec<_>>();
            classes.insert(
                name.to_owned(),
                Class::opaque(of(&(contents, plain)), "it has variants for several JDKs".into()),
            );
        }
        self.code = Code::new(classes);
        Ok(())
    }

    /// Reads project classes again, to give `read` their bytes.
    pub fn reread<T: Send>(
        &self,
        names: &[&str],
        read: impl Fn(&[u8]) -> T + Sync + Copy,
    ) -> Result<FxHashMap<String, T>> {
        let mut all = FxHashMap::default();
        for (index, entry) in self.entries.iter().enumerate() {
            let here: Vec<_> =
                names.iter().copied().filter(|name| self.homes.get(*name) == Some(&index)).collect();
            all.extend(here.iter().map(|name| name.to_string()).zip(entry.read_classes(&here, read)?));
        }
        Ok(all)
    }

    /// The project classes that come from these folders.
    pub fn classes_in(&self, folders: &[PathBuf]) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter().filter(|entry| folders.contains(&entry.path));
        let files =
            entries.flat_map(|entry| &entry.class_files).filter(|(file, _)| !file.ends_with("-info.class"));
        files.filter_map(|(file, _)| file.strip_suffix(".class")).filter(|name| !name.starts_with(VERSIONS))
    }

    /// Of a project class, once classes are loaded.
    pub fn bytes(&self, class: &str) -> Option<Fingerprint> {
        let (files, wanted) = (&self.entries[*self.homes.get(class)?].class_files, format!("{class}.class"));
        Some(files[files.binary_search_by(|(file, _)| file.cmp(&wanted)).ok()?].1)
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter(|entry| entry.jar.is_none()).map(|entry| &*entry.path)
    }

    pub fn jars(&self) -> impl Iterator<Item = &Jar> {
        self.entries.iter().filter_map(|entry| entry.jar.as_ref())
    }

    pub fn libraries(&self) -> impl Iterator<Item = &Jar> {
        self.entries
            .iter()
            .filter(|entry| entry.class_files.is_empty())
            .filter_map(|entry| entry.jar.as_ref())
    }

    pub fn library_class(&self, name: &str) -> Option<Fingerprint> {
        let index = self.library_index.get_or_init(|| {
            // An earlier jar hides a later one.
            let jars: Vec<_> = self.jars().collect();
            let mut index = FxHashMap::default();
            index.reserve(jars.iter().map(|jar| jar.entries().len()).sum());
            index.extend(jars.into_iter().rev().flat_map(Jar::entries));
            index
        });
        index.get(&Jar::key(&format!("{name}.class"))).copied()
    }

    /// Changes with any byte of a class, and any entry of a jar.
    pub fn all_code(&self) -> Fingerprint {
        let entries =
            self.entries.iter().map(|entry| (entry.jar.as_ref().map(|jar| jar.content), &entry.class_files));
        of(&entries.collect::<Vec<_>>())
    }

    pub fn all_jars(&self) -> Fingerprint {
        of(&self.jars().map(|jar| jar.content).collect::<Vec<_>>())
    }

    pub fn module_descriptors(&self) -> Fingerprint {
        let files = self.entries.iter().flat_map(|entry| &entry.class_files);
        of(&files.filter(|(file, _)| file.ends_with(MODULE_INFO)).collect::<Vec<_>>())
    }
}

impl Entry {
    pub fn has_project_classes(&self) -> bool {
        !self.class_files.is_empty()
    }

    /// Changes with any byte of the project's classes in it. `None` if it holds none.
    pub fn project_classes(&self) -> Option<Fingerprint> {
        self.has_project_classes().then(|| of(&self.class_files))
    }

    fn read_classes<T: Send>(&self, names: &[&str], read: impl Fn(&[u8]) -> T + Sync) -> Result<Vec<T>> {
        let files = names.par_iter().map(|name| format!("{name}.class"));
        let all = || -> Result<Vec<T>> {
            if self.jar.is_none() || names.is_empty() {
                return files.map(|file| Ok(read(&fs::read(self.path.join(file))?))).collect();
            }
            let bytes = fs::read(&self.path)?;
            let archive = ZipArchive::new(Cursor::new(&bytes[..]))?;
            files.map_with(archive, |archive, file| Ok(read(&jar::class_bytes(archive, &file)?))).collect()
        };
        all().with_context(|| format!("cannot read {}", self.path.display()))
    }
}

fn class_files_in(folder: &Path) -> Result<Vec<(String, Fingerprint)>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let entry = match entry {
            // A link that leads nowhere holds no class.
            Err(error)
                if error.loop_ancestor().is_some() || error.path().is_some_and(|path| !path.exists()) =>
            {
                continue;
            }
            entry => entry?,
        };
        if entry.file_type().is_file()
            && entry.path().extension().is_some_and(|extension| extension == "class")
        {
            paths.push(entry.into_path());
        }
    }
    let hash = |path: PathBuf| {
        Ok((path.strip_prefix(folder)?.to_string_lossy().into_owned(), of_bytes(&fs::read(&path)?)))
    };
    let mut files = paths.into_par_iter().map(hash).collect::<Result<Vec<_>>>()?;
    files.sort_unstable();
    Ok(files)
}
