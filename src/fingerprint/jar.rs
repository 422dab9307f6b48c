//! A jar by its content: when it was made, and how it is compressed, do not count.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::{Fingerprint, is_build_stamp, of, of_bytes, shorten};

/// The most that is unpacked from one jar, and into memory for one class.
const LARGEST_CONTENT: u64 = 8 << 30;
const LARGEST_CLASS: u64 = 64 << 20;
pub const VERSIONS: &str = "META-INF/versions/";

#[derive(Default, Serialize, Deserialize)]
pub struct Jar {
    /// Of all entries but build stamps.
    pub content: Fingerprint,
    /// The fingerprints of each entry's name and of its content, sorted. A folder's content is the
    /// names below it.
    entries: Vec<([u8; 8], [u8; 8])>,
    /// The class files by entry name. Only for a jar of the project's.
    pub classes: Vec<(String, Fingerprint)>,
}

impl Jar {
    pub fn read(bytes: &[u8], list_classes: bool) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let mut files = BTreeMap::new();
        let mut room = LARGEST_CONTENT;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            ensure!(entry.size() <= room, "it unpacks to more than {} GiB", LARGEST_CONTENT >> 30);
            room -= entry.size();
            if entry.is_file() {
                let (name, size) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size());
                files
                    .insert(name, shorten(blake3::Hasher::new().update_reader(entry.take(size))?.finalize()));
            }
        }
        let mut entries = BTreeMap::<&str, Fingerprint>::new();
        for (name, &content) in &files {
            let mut add = |name, value: Fingerprint| {
                entries.entry(name).and_modify(|sum| *sum = sum.rotate_left(1) ^ value).or_insert(value);
            };
            add(name, content);
            // The JVM may pick a multi-release jar's variant instead.
            if let Some((_, plain)) = name.strip_prefix(VERSIONS).and_then(|rest| rest.split_once('/')) {
                add(plain, of(&(name, content)));
            }
            let listed = of_bytes(name.as_bytes());
            name.match_indices('/').map(|(at, _)| at).chain([0]).for_each(|end| add(&name[..end], listed));
        }
        let mut entries: Vec<_> =
            entries.into_iter().map(|(name, content)| (Self::key(name), content.to_le_bytes())).collect();
        entries.sort_unstable();
        files.retain(|name, _| !is_build_stamp(name));
        let content = of(&files);
        let classes =
            files.into_iter().filter(|(name, _)| list_classes && name.ends_with(".class")).collect();
        Ok(Self { content, entries, classes })
    }

    pub fn key(name: &str) -> [u8; 8] {
        of_bytes(name.trim_end_matches('/').as_bytes()).to_le_bytes()
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = ([u8; 8], Fingerprint)> {
        self.entries.iter().map(|&(key, content)| (key, u64::from_le_bytes(content)))
    }

    pub fn entry(&self, key: [u8; 8]) -> Option<Fingerprint> {
        let at = self.entries.binary_search_by_key(&key, |&(key, _)| key).ok()?;
        Some(u64::from_le_bytes(self.entries[at].1))
    }
}

/// Reads one class file from a jar.
pub fn class_bytes(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Vec<u8>> {
    let entry = archive.by_name(name)?;
    ensure!(entry.size() <= LARGEST_CLASS, "{name} is larger than {} MiB", LARGEST_CLASS >> 20);
    let mut bytes = Vec::with_capacity(entry.size() as usize);
    entry.take(LARGEST_CLASS).read_to_end(&mut bytes)?;
    Ok(bytes)
}
