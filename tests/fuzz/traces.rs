//! The files that the binary and the agent leave for each other.

use std::fs;

use testsift_trace::{Access, Asker, Brief, Node, Record, Role, Scope, Use, Writer};

use crate::damage::fuzz;
use crate::within;

fn trace_file() -> Vec<u8> {
    let name = || "shop/Cart".to_owned();
    let node = Node { owner: name(), method: Some("adds".into()), micros: 1 << 40, ..Node::default() };
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    for record in [
        Record::Start { java_home: "/jdk".into() },
        Record::Use { id: 1, what: Use::Method { class: name(), method: "total()I".into() } },
        Record::Use {
            id: 300,
            what: Use::File { path: "é".into(), access: Access::Read, by: Asker::Project },
        },
        Record::ForeignType { class: name(), supertypes: vec![name()], methods: vec![name(), name()] },
        Record::Started { owner: name() },
        Record::Scope(Scope { id: 0, role: Role::Test(node), uses: vec![1, 300], inherits: vec![1] }),
        Record::Scope(Scope { id: 1, role: Role::Jvm, uses: vec![], inherits: vec![] }),
        Record::End,
    ] {
        writer.write(&record).unwrap();
    }
    bytes
}

#[test]
fn a_damaged_trace_file_never_reaches_its_end() {
    let ends = |bytes: &[u8]| within(16, || Record::read_all(bytes).any(|it| matches!(it, Record::End)));
    assert!(ends(&trace_file()));
    assert_eq!(fuzz(&[trace_file()], |_, bytes| ends(bytes)), 0.0);
}

#[test]
fn a_damaged_brief_is_refused() {
    let run = tempfile::tempdir().unwrap();
    let skipped = [("shop/CartTest".into(), ["shop.CartTest#adds1".into()].into())];
    Brief { skipped_tests: skipped.into(), ..Brief::default() }.save(run.path()).unwrap();
    assert!(Brief::load(run.path()).unwrap().skips("shop/CartTest", "shop.CartTest#adds1"));

    let file = run.path().join("brief");
    let accepted = fuzz(&[fs::read(&file).unwrap()], |_, bytes| {
        fs::write(&file, bytes).unwrap();
        within(16, || Brief::load(run.path())).is_ok()
    });
    assert_eq!(accepted, 0.0);
}
