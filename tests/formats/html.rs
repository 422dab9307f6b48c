//! Writes pages, and has `tests/browser` use them in Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use testsift::report::html::render;
use testsift::report::model::Report;

use crate::large;
use crate::samples::{HOSTILE, named, predicted, shop, shown};

#[test]
fn works_in_a_browser() {
    // They stay there, to be looked at after a failure.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    fs::create_dir_all(&folder).unwrap();
    let write = |name: &str, report: Report| {
        fs::write(folder.join(format!("{name}.html")), render(&report).unwrap()).unwrap();
    };
    write("shop", shop());
    write("predicted", predicted());
    write("empty", Report::default());
    write("large", large::report(2000));
    for (index, name) in HOSTILE.iter().enumerate() {
        write(&format!("name-{index}"), named(name));
    }
    let output = Command::new("node")
        .args(["--test-reporter=spec", "tests/browser/report.test.js"])
        .env("REPORT_PAGES", &folder)
        .env("REPORT_NAMES", serde_json::to_string(&HOSTILE.map(shown)).unwrap())
        .output()
        .expect("the browser tests need Node.js, and `npm ci`, which `cargo xtask test` runs");
    print!("{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    assert!(output.status.success());
}
