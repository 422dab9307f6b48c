//! The class reader, the rewriter and the fingerprinter.

use std::fs;
use std::process::Command;

use testsift::{Class, References};
use testsift_classfile::{ClassFile, Editor, Patch, Result, op};

use crate::damage::fuzz;
use crate::within;

fn compiled() -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/Features.java");
    let mut javac = Command::new("javac");
    javac.args(["-g", "-parameters", "-encoding", "UTF-8", source, "-d"]).arg(folder.path());
    assert!(javac.status().expect("a JDK is on the PATH").success());
    let mut paths = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn rewrite(bytes: &[u8]) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let mut editor = Editor::new(&class);
    let call = op::with(op::INVOKESTATIC, editor.pool.member("Probe", "hit", "()V")).to_vec();
    for method in &class.methods {
        let [on_entry, on_return, on_throw] = [(); 3].map(|()| call.clone());
        editor.patch(method, Patch { on_entry, on_return, on_throw, stack: 0 })?;
    }
    editor.finish()
}

#[test]
fn a_damaged_class_is_read_or_refused() {
    let accepted = fuzz(&compiled(), |_, bytes| {
        within(16, || {
            if let Ok(rewritten) = rewrite(bytes) {
                assert!(ClassFile::parse(&rewritten).is_ok(), "rewriting made the class unreadable");
            }
            References::read(bytes).is_ok() & Class::read(bytes).unreadable.is_none()
        })
    });
    assert!((0.05..0.95).contains(&accepted), "{accepted} of the classes were readable");
}

fn numbers(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&[1], &numbers(&[text.len()])[..], text.as_bytes()].concat()
}

fn attribute(name: usize, data: &[u8]) -> Vec<u8> {
    [&numbers(&[name, data.len() >> 16, data.len()]), data].concat()
}

/// The index of the first of `more` in [`class`].
const OWN: usize = 7;

/// A class with more constants, and `methods` methods named by the first of them, which load the last.
fn class(more: &[Vec<u8>], methods: usize, loads: usize, bootstraps: &[usize]) -> Vec<u8> {
    let usual =
        [text("A"), vec![7, 0, 1], text("()V"), text("Code"), text("BootstrapMethods"), vec![12, 0, 1, 0, 3]];
    let code = op::with(op::LDC_W, (usual.len() + more.len()) as u16).repeat(loads);
    let code = attribute(4, &[numbers(&[1, 1, 0, code.len()]), code, numbers(&[0, 0])].concat());
    [
        numbers(&[0xCAFE, 0xBABE, 0, 61, OWN + more.len()]),
        [&usual, more].concat().concat(),
        numbers(&[0, 2, 0, 0, 0, methods]),
        [numbers(&[0, OWN, 3, 1]), code].concat().repeat(methods),
        numbers(&[1]),
        attribute(5, &numbers(bootstraps)),
    ]
    .concat()
}

#[test]
fn a_small_class_that_names_its_constants_without_end_is_refused() {
    let long = [text(&"x".repeat(65_535)), vec![8, 0, OWN as u8]];
    // Each constant is made from the one before it, twice.
    let levels = 50;
    let dynamic = (0..levels).map(|level| [vec![17], numbers(&[level, 6])].concat());
    let doubling = Vec::from_iter([text("m")].into_iter().chain(dynamic));
    let bootstraps = (0..levels).flat_map(|level| [OWN + level, 1, OWN + level]);
    let bootstraps = Vec::from_iter([levels].into_iter().chain(bootstraps));

    assert_eq!(Class::read(&class(&long, 2, 2, &[0])).unreadable, None);
    for bytes in
        [class(&long, 1, 20_000, &[0]), class(&long, 20_000, 1, &[0]), class(&doubling, 1, 1, &bootstraps)]
    {
        let why = within(512, || Class::read(&bytes)).unreadable.unwrap();
        assert!(why.contains("constants"), "{why}");
        within(512, || References::read(&bytes).is_ok());
    }
}
