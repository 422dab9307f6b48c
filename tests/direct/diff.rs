//! `testsift diff`.

use libtest_mimic::Trial;

use crate::project::Project;
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        overloads_differ_in_folders_and_in_jars,
        lambdas_and_anonymous_classes_count_under_their_source_method,
        an_anonymous_class_in_an_initialiser_counts_under_that_initialiser,
        a_cosmetic_change_is_none,
        an_enum_switch_counts_under_the_method_that_switches,
        constructors_have_the_parameters_of_their_source,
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
    project.pack("old", "", "old.jar");
    project.pack("new", "", "new.jar");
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

fn an_anonymous_class_in_an_initialiser_counts_under_that_initialiser() {
    for (member, holder) in [
        ("Object field = ANONYMOUS;", "new Cart(int)"),
        ("{ Object local = ANONYMOUS; }", "new Cart(int)"),
        ("Runnable field = () -> ANONYMOUS.hashCode();", "new Cart(int)"),
        ("Object field = new Object() { Object inner = ANONYMOUS; };", "new Cart(int)"),
        ("static Object field = ANONYMOUS;", "the static initialiser of Cart"),
    ] {
        let members = |number: u8| {
            let anonymous = format!("new Object() {{ int number() {{ return {number}; }} }}");
            format!("Cart(int size) {{}} {}", member.replace("ANONYMOUS", &anonymous))
        };
        let lines = diff(&versions(&members(1), &members(2)), "old", "new");
        assert_eq!(lines[1..lines.len() - 1], [format!("  changed  {holder}")], "{member}");
    }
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

fn an_enum_switch_counts_under_the_method_that_switches() {
    let members = |first: &str, second: &str| {
        format!(
            "enum Size {{ S, M, L }}
            int first(Size size) {{ switch (size) {{ case S: return 1; default: return 0; }} }}
            int second(Size size) {{ switch (size) {{ {first}: {second} return 1; default: return 0; }} }}"
        )
    };
    let more_cases = versions(&members("case M", ""), &members("case M", "case L:"));
    assert_eq!(diff(&more_cases, "old", "new")[1..2], ["  changed  Cart.second(Cart.Size)"]);
    assert_says(&diff(&more_cases, "old", "new")[2], "1 method changed");
    // No instruction of `second` differs.
    let another_label = versions(&members("case M", ""), &members("case L", ""));
    assert_says(&diff(&another_label, "old", "new").concat(), "changed  Cart.second(Cart.Size)");
}

fn constructors_have_the_parameters_of_their_source() {
    let members = |number: u8| {
        format!(
            "class Line {{ int n; Line(long id) {{ n = {number}; }} }}
            enum Size {{ S('s'); int n; Size(char mark) {{ n = {number}; }} }}"
        )
    };
    let changes = diff(&versions(&members(1), &members(2)), "old", "new");
    assert_eq!(
        [&changes[1], &changes[3]],
        ["  changed  new Cart.Line(long)", "  changed  new Cart.Size(char)"]
    );
}

fn a_path_without_classes_is_named_in_the_error() {
    let project = Project::new();
    project.write("notes/todo.txt", "not a jar");
    project.pack("notes", "", "notes.jar");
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
