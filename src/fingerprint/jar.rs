//! A jar by its content: when it was made, and how it is compressed, do not count.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;
use zip::read::ZipFile;

use super::{Fingerprint, is_build_stamp, of, of_bytes, shorten};
use crate::words;

// A jar inside a jar is hashed and never opened, so that nesting needs no limit.
const LARGEST_FILE: u64 = 2 << 30;
const LARGEST_CONTENT: u64 = 8 << 30;
/// Of unpacked to packed size, for more than the harmless content.
const GREATEST_RATIO: u64 = 100;
const HARMLESS_CONTENT: u64 = 256 << 20;
const MOST_ENTRIES: usize = 500_000;
const DEEPEST_FOLDER: usize = 100;
const LARGEST_CLASS: u64 = 64 << 20;
pub const VERSIONS: &str = "META-INF/versions/";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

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
    /// The bytes for [`Self::read`].
    pub fn load(path: &Path) -> Result<Vec<u8>> {
        ensure!(fs::metadata(path)?.len() <= LARGEST_FILE, "it is larger than {} GiB", LARGEST_FILE >> 30);
        Ok(fs::read(path)?)
    }

    pub fn read(bytes: &[u8], list_classes: bool) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        check_limits(&mut archive, bytes.len() as u64)?;
        let mut files = BTreeMap::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            // The JVM goes by the name alone, and reads a link as a file.
            if !name.ends_with('/') {
                let mut hasher = blake3::Hasher::new();
                unpack(entry, &mut hasher).with_context(|| format!("cannot unpack {name}"))?;
                files.insert(name, shorten(hasher.finalize()));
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
            ensure!(entries.len() <= MOST_ENTRIES, too_many_entries());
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

/// Goes by the directory alone, so that a refusal is quick.
fn check_limits(archive: &mut Archive, packed: u64) -> Result<()> {
    let mut unpacked = 0_u64;
    ensure!(archive.len() <= MOST_ENTRIES, too_many_entries());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        unpacked = unpacked.saturating_add(entry.size());
        let depth = entry.name_raw().iter().filter(|&&byte| byte == b'/').count();
        ensure!(depth <= DEEPEST_FOLDER, "its folders nest more than {DEEPEST_FOLDER} deep");
    }
    ensure!(unpacked <= LARGEST_CONTENT, "it unpacks to more than {} GiB", LARGEST_CONTENT >> 30);
    ensure!(
        unpacked <= HARMLESS_CONTENT.max(packed * GREATEST_RATIO),
        "it unpacks to more than {GREATEST_RATIO} times its size"
    );
    Ok(())
}

fn too_many_entries() -> String {
    format!("it holds more than {} files and folders", words::number(MOST_ENTRIES))
}

/// The limits rest on stated sizes, and the JVM reads past them, so an entry must be as long as it says.
fn unpack(entry: ZipFile<Cursor<&[u8]>>, out: &mut impl Write) -> Result<()> {
    let size = entry.size();
    ensure!(io::copy(&mut entry.take(size + 1), out)? == size, "it is not of its stated size");
    Ok(())
}

/// Reads one class file from a jar.
pub fn class_bytes(archive: &mut Archive, name: &str) -> Result<Vec<u8>> {
    let entry = archive.by_name(name)?;
    ensure!(entry.size() <= LARGEST_CLASS, "{name} is larger than {} MiB", LARGEST_CLASS >> 20);
    let mut bytes = Vec::with_capacity(entry.size() as usize);
    unpack(entry, &mut bytes).with_context(|| format!("cannot unpack {name}"))?;
    Ok(bytes)
}
