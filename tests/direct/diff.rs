//! `testsift diff`.

use std::fs::{self, File};
use std::io::Write;

use libtest_mimic::Trial;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::project::{Project, files_in};
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        overloads_differ_in_folders_and_in_jars,
        lambdas_and_anonymous_classes_count_under_their_source_method,
        a_cosmetic_change_is_none,
        a_path_without_classes_is_named_in_the_error,
        an_unreadable_class_differs_by_its_bytes,
    ]
}

/// Two versions of a class's members, compiled into `old` and `new`.
fn versions(old: &str, new: &str) -> Project {
    let project = Project::new();
    for (name, members) in [("old", old), ("new", new)] {
        project.write("src/Cart.java", format!("package shop; class Cart {{ {members} }}"));
        project.javac("src", name, &[]);
    }
    project
}

fn diff(project: &Project, old: &str, new: &str) -> Vec<String> {
    project.testsift(&["diff", old, new]).success().lines().map(String::from).collect()
}

fn pack(project: &Project, folder: &str) {
    let mut jar = ZipWriter::new(File::create(project.path(&format!("{folder}.jar"))).unwrap());
    for file in files_in(&project.path(folder)) {
        let name = file.strip_prefix(project.path(folder)).unwrap().to_str().unwrap();
        jar.start_file(name, SimpleFileOptions::default()).unwrap();
        jar.write_all(&fs::read(&file).unwrap()).unwrap();
    }
    jar.finish().unwrap();
}

fn overloads_differ_in_folders_and_in_jars() {
    let project = versions(
        "int add(int n) { return 1; } int add(long n) { return 1; } int add(char n) { return 1; }",
        "int add(int n) { return 1; } int add(long n) { return 2; } int add(String[] n) { return 1; }",
    );
    let expected = [
        "shop.Cart",
        "  removed  Cart.add(char)",
        "  changed  Cart.add(long)",
        "  added    Cart.add(String[])",
        "1 method changed, 1 added and 1 removed in 1 class",
    ];
    pack(&project, "old");
    pack(&project, "new");
    for (old, new) in [("old", "new"), ("old.jar", "new.jar"), ("old", "new.jar")] {
        assert_eq!(diff(&project, old, new), expected, "{old} against {new}");
    }
    assert_eq!(diff(&project, "new", "new.jar"), ["no changes"]);
}

fn lambdas_and_anonymous_classes_count_under_their_source_method() {
    let members = |first: &str, number: u8| {
        format!(
            "void first() {{ {first} }}
            Runnable lambda() {{ return () -> System.out.println({number}); }}
            Object anonymous() {{ return new Object() {{ public int hashCode() {{ return {number}; }} }}; }}
            Runnable renumbered() {{ return () -> new Object() {{ void run() {{}} }}.run(); }}"
        )
    };
    let project = versions(&members("", 1), &members("Runnable added = () -> new Object() {};", 2));
    let expected = [
        "shop.Cart",
        "  changed  Cart.anonymous()",
        "  changed  Cart.first()",
        "  changed  Cart.lambda()",
        "3 methods changed, 0 added and 0 removed in 1 class",
    ];
    assert_eq!(diff(&project, "old", "new"), expected);
}

fn a_cosmetic_change_is_none() {
    let project = versions(
        r#"int twice(int n) { int sum = n + n; return sum; }
        Runnable greet() { return () -> System.out.println("hello"); }
        Runnable leave() { return () -> System.out.println("bye"); }"#,
        r#"Runnable leave() { return () -> System.out.println("bye"); }
        // Moved, renamed and spread over more lines.
        Runnable greet() { return () -> System.out.println("hel" + "lo"); }
        int twice(int number) {
            int doubled = (number + number);
            return doubled;
        }"#,
    );
    assert_eq!(diff(&project, "old", "new"), ["no changes"]);
}

fn a_path_without_classes_is_named_in_the_error() {
    let project = Project::new();
    project.write("notes/todo.txt", "not a jar");
    pack(&project, "notes");
    for (path, phrase) in [
        ("missing", "there is no missing"),
        ("notes", "notes holds no class files"),
        ("notes.jar", "notes.jar holds no class files"),
        ("notes/todo.txt", "notes/todo.txt"),
    ] {
        assert_says(&project.testsift(&["diff", path, path]).error(), phrase);
    }
}

fn an_unreadable_class_differs_by_its_bytes() {
    let project = Project::new();
    for (start, why) in [(&b"\xCA\xFE\xBA\xBE\0\0\0\xC8"[..], "version 200"), (b"junk", "not a valid class")]
    {
        project.write("old/Cart.class", [start, b"1"].concat());
        project.write("new/Cart.class", [start, b"2"].concat());
        assert_says(&diff(&project, "old", "new")[1], why);
        assert_eq!(diff(&project, "old", "old"), ["no changes"]);
    }
}
