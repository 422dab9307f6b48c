//! The classes under test, and a JVM to run them.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

/// Class files by file name.
pub type Classes = BTreeMap<String, Vec<u8>>;

pub static CLASSES: LazyLock<Classes> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let sources = [
        ("Counts.java", include_str!("Counts.java")),
        ("Shapes.java", include_str!("Shapes.java")),
        ("Far.java", &far()),
    ];
    sources.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    run(Command::new("javac").current_dir(&folder).arg("-g").args(sources.map(|(name, _)| name)));
    let names = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let classes = names.filter(|name| name.ends_with(".class"));
    classes.map(|name| (name.clone(), fs::read(folder.path().join(name)).unwrap())).collect()
});

/// Methods that jump over a return and many steps of three bytes each.
fn far() -> String {
    let method = |(name, steps): (&str, usize)| {
        let steps = "n++;".repeat(steps);
        format!("static int {name}(int n) {{ while (n < 3) {{ if (n == 0) return 0; {steps} }} return n; }}")
    };
    // The longest that a 16-bit jump spans is 10,918 steps, and a method holds about twice that.
    let methods = [("shortJumps", 10_000), ("wideJumps", 12_000), ("atTheLimit", 10_918)];
    format!("class Far {{ {} }}", methods.map(method).concat())
}

/// What `Shapes` prints, and how often the patches ran on entry, on return and on throw.
pub fn play(classes: &Classes) -> (String, [u32; 3]) {
    let folder = tempfile::tempdir().unwrap();
    classes.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (printed, counts) =
        run(Command::new("java").current_dir(&folder).args(["-Xint", "-cp", ".", "Counts"]));
    let counts = counts.lines().last().unwrap().split(' ').map(|count| count.parse().unwrap());
    (printed, Vec::from_iter(counts).try_into().unwrap())
}

fn run(command: &mut Command) -> (String, String) {
    let output = command.output().expect("a JDK is on the PATH");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    (stdout, stderr)
}
