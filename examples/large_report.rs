//! Writes the page that `cargo xtask bench html` opens.

#[path = "../tests/formats/large.rs"]
mod large;

use std::{env, fs};

use anyhow::{Result, bail};
use testsift::report::html;

fn main() -> Result<()> {
    let [_, tests, file] = &env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: large_report TESTS FILE")
    };
    Ok(fs::write(file, html::render(&large::report(tests.parse()?))?)?)
}
