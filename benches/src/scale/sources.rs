//! A made-up project. Each module calls into the few before it, and each test runs a short chain of calls.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

pub const TESTS_A_CLASS: usize = 20;
/// Main classes for each test class.
pub const MAIN_CLASSES: usize = 3;
const METHODS: usize = 10;
const DEPENDENCIES: usize = 8;

pub fn dependencies(module: usize) -> Range<usize> {
    module.saturating_sub(DEPENDENCIES)..module
}

/// Classes call the next of their three, and the last of those calls a leaf in another module.
pub fn main_class(module: usize, class: usize, version: usize) -> String {
    let mut source = format!("package m{module}; public class C{class} {{\n");
    source += &format!("public static int leaf(int n) {{ return n + {version}; }}\n");
    for method in 0..METHODS {
        let call = match dependencies(module) {
            _ if class % MAIN_CLASSES + 1 < MAIN_CLASSES => format!("new C{}().f{method}(n)", class + 1),
            modules if modules.is_empty() => "leaf(n)".into(),
            modules => format!("m{}.C{class}.leaf(n)", modules.start + method % modules.len()),
        };
        writeln!(source, "public int f{method}(int n) {{ return {call} + {method}; }}").ok();
    }
    source + "}"
}

fn test_class(module: usize, class: usize) -> String {
    let test = |test| {
        let call = format!("new C{}().f{}({test})", class * MAIN_CLASSES, test % METHODS);
        format!("@org.junit.Test public void t{test}() {{ org.junit.Assert.assertTrue({call} >= 0); }}\n")
    };
    format!(
        "package m{module}; public class T{class}Test {{\n{}}}",
        (0..TESTS_A_CLASS).map(test).collect::<String>()
    )
}

pub fn write(folder: &Path, module: usize, test_classes: usize) -> Result<()> {
    let (main, test) = (folder.join("src/main/java"), folder.join("src/test/java"));
    [&main, &test].into_iter().try_for_each(fs::create_dir_all)?;
    fs::write(folder.join("pom.xml"), "")?;
    for class in 0..test_classes * MAIN_CLASSES {
        fs::write(main.join(format!("C{class}.java")), main_class(module, class, 0))?;
    }
    for class in 0..test_classes {
        fs::write(test.join(format!("T{class}Test.java")), test_class(module, class))?;
    }
    Ok(())
}
