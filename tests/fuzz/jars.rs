//! The jar reader, and its limits.

use std::fs::File;
use std::io::{Cursor, Write};
use std::process::Command;

use testsift::Jar;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::damage::fuzz;
use crate::within;

const ENTRIES: [(&str, &[u8]); 3] =
    [("a/B.class", b"one one one one"), ("META-INF/versions/9/a/B.class", b"two"), ("é.txt", b"")];
const DIRECTORY_RECORD: &[u8] = b"PK\x01\x02";

fn jar(entries: &[(&str, &[u8])], options: SimpleFileOptions) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer.start_file(*name, options).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Makes each entry claim this size.
fn claiming(size: u32, mut jar: Vec<u8>) -> Vec<u8> {
    for at in 0..jar.len() {
        if jar[at..].starts_with(DIRECTORY_RECORD) {
            jar[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
        }
    }
    jar
}

#[track_caller]
fn assert_refused(jar: &[u8], phrase: &str) {
    let error = within(64, || Jar::read(jar, true)).err().expect("the jar is refused").to_string();
    assert!(error.contains(phrase), "{error}");
}

#[test]
fn a_damaged_jar_is_refused_or_gives_no_entry_another_content() {
    let deflated = SimpleFileOptions::default();
    let options =
        [deflated, deflated.large_file(true), deflated.compression_method(CompressionMethod::Stored)];
    let accepted = fuzz(&options.map(|options| jar(&ENTRIES, options)), |original, bytes| {
        let Ok(read) = within(16, || Jar::read(bytes, true)) else { return false };
        let original = Jar::read(original, true).unwrap().classes;
        for (name, content) in &read.classes {
            assert!(
                original.iter().all(|(known, was)| known != name || was == content),
                "{name} was misread"
            );
        }
        true
    });
    assert!((0.05..0.95).contains(&accepted), "{accepted} of the jars were readable");
}

#[test]
fn a_bomb_is_refused_before_it_is_unpacked() {
    let small = || jar(&ENTRIES, Default::default());
    assert_refused(&claiming(4_000_000_000, small()), "it unpacks to more than 8 GiB");
    assert_refused(&claiming(100 << 20, small()), "more than 100 times its size");
}

#[test]
fn an_entry_that_lies_about_its_size_is_refused() {
    let zeros = jar(&[("zeros", &vec![0; 1 << 20])], Default::default());
    assert_refused(&claiming(10, zeros.clone()), "zeros");
    assert_refused(&claiming(2 << 20, zeros), "zeros");
}

#[test]
fn folders_nest_only_so_deep_and_entries_are_only_so_many() {
    let nested = |top: usize, depth: usize| format!("{top}/{}x", "a/".repeat(depth - 1));
    assert!(Jar::read(&jar(&[(&nested(0, 100), b"")], Default::default()), true).is_ok());
    assert_refused(&jar(&[(&nested(0, 101), b"")], Default::default()), "nest more than 100 deep");

    let names = Vec::from_iter((0..5_000).map(|top| nested(top, 100)));
    let entries = Vec::from_iter(names.iter().map(|name| (name.as_str(), &[][..])));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    assert_refused(&jar(&entries, stored), "more than 500,000 files and folders");
}

#[test]
fn an_entry_marked_as_a_link_is_a_file_as_it_is_to_the_jvm() {
    let content = |target| {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.add_symlink("rates.txt", target, SimpleFileOptions::default()).unwrap();
        Jar::read(writer.finish().unwrap().get_ref(), false).unwrap().content
    };
    assert_ne!(content("old"), content("new"));
}

#[test]
fn a_huge_war_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("huge.war")).unwrap().set_len(3 << 30).unwrap();
    let mut diff = Command::new(env!("CARGO_BIN_EXE_testsift"));
    let output = diff.args(["diff", "huge.war", "huge.war"]).current_dir(&folder).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "error: cannot read huge.war: it is larger than 2 GiB\n"
    );
}
