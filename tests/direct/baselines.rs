//! What `--since` can name, and `testsift baseline`.

use std::process::Command;

use libtest_mimic::Trial;
use rusqlite::Connection;

use crate::project::Project;
use crate::sample::CART;
use crate::tools::{Printed, assert_says};

const TOTAL: &str = "changed Cart.total(int) 1";
const LABEL: &str = "changed Cart.label() 1";

pub fn trials() -> Vec<Trial> {
    trials![
        the_default_is_the_previous_build_that_differed,
        a_named_baseline_is_saved_listed_and_removed,
        a_ref_means_the_build_of_the_merge_base_and_not_of_edits_on_top,
        a_commit_that_changes_no_class_is_known_too,
        a_commit_becomes_known_once_its_edits_are_undone,
        a_commit_without_a_build_and_a_shallow_clone_say_what_to_do,
        a_folder_jar_or_war_of_a_release_serves,
        a_release_for_an_older_java_gets_a_note_and_its_changes_are_covered,
        an_untraced_task_still_shows_its_changes,
        a_module_that_is_unseen_new_moved_to_or_deleted_is_told_apart,
        the_gate_fails_on_a_source_that_is_edited_and_not_compiled,
        the_gate_fails_on_a_change_to_a_module_that_is_never_tested,
    ]
}

fn git(project: &Project, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(project.path(""));
    Printed::by(&mut git).success()
}

fn commit(project: &Project) {
    git(project, "add src");
    git(project, "commit --allow-empty -m change");
}

fn built_on_main() -> Project {
    let project = Project::sample();
    git(&project, "init -b main");
    commit(&project);
    project.build().assert(2, &[]);
    project
}

fn rewrite_label(project: &Project) {
    project.edit(CART, "\"cart\"", "\"cart\".trim()");
}

fn the_default_is_the_previous_build_that_differed() {
    let project = Project::recorded_sample();
    assert!(project.report(&[])["baseline"].is_null());
    project.rewrite_total();
    project.build().assert(1, &[]);
    project.edit(CART, "class Cart {", "class Cart { // Moves every line.\n");
    project.build().assert(0, &[]);
    assert_eq!(project.changes(&[]), [TOTAL]);
    rewrite_label(&project);
    project.build().assert(1, &[]);
    assert_eq!(project.changes(&[]), [LABEL]);
}

fn a_named_baseline_is_saved_listed_and_removed() {
    let project = Project::recorded_sample();
    let baseline = |arguments: &[&str]| project.testsift(&[&["baseline"], arguments].concat());
    assert_says(&baseline(&["save", "v1"]).success(), "saved the baseline v1: 1 class in 1 module");
    for change in [Project::rewrite_total, rewrite_label] {
        change(&project);
        project.build().assert(1, &[]);
    }
    Connection::open(project.path(".testsift/store.db")).unwrap().execute("DELETE FROM classes", []).unwrap();
    assert_eq!(project.changes(&["--since", "v1"]), [LABEL, TOTAL]);
    assert_says(&baseline(&["list"]).success(), "v1  20");
    assert_says(&baseline(&["save", "--", "-v"]).stderr, "a name starts with a letter or a digit");

    baseline(&["remove", "v1"]).success();
    assert_says(&baseline(&["remove", "v1"]).error(), "no baseline is named v1");
    assert_says(&project.testsift(&["report", "--since", "v1"]).error(), "`testsift baseline save v1`");
    assert_says(&project.testsift(&["report", "--since=--all"]).error(), "`--all` is no baseline's name");
}

fn a_ref_means_the_build_of_the_merge_base_and_not_of_edits_on_top() {
    let project = built_on_main();
    git(&project, "branch topic");
    commit(&project);
    git(&project, "checkout topic");
    git(&project, "pack-refs --all");
    project.rewrite_total();
    project.build().assert(1, &[]);
    assert_eq!(project.changes(&["--since", "HEAD"]), [TOTAL]);
    commit(&project);
    project.build().assert(0, &[]);
    rewrite_label(&project);
    project.build().assert(1, &[]);
    assert_eq!(project.changes(&["--since", "main"]), [LABEL, TOTAL]);
    assert_eq!(project.changes(&["--since", "HEAD"]), [LABEL]);
}

fn a_commit_that_changes_no_class_is_known_too() {
    let project = built_on_main();
    project.write("src/README.md", "A shop");
    commit(&project);
    project.build().assert(0, &[]);
    let hash = git(&project, "rev-parse HEAD");
    assert_says(&project.testsift(&["baseline", "list"]).success(), &format!("commit {}", &hash[..10]));
    assert_says(&project.report(&["--since", "main"])["baseline"].to_string(), &hash[..10]);
}

fn a_commit_becomes_known_once_its_edits_are_undone() {
    let project = built_on_main();
    commit(&project);
    project.write("src/Notes.java", "// No class yet.");
    git(&project, "add src");
    project.build().assert(0, &[]);
    assert_says(&project.testsift(&["report", "--since", "main"]).error(), "there is no baseline for commit");
    git(&project, "stash");
    project.build().assert(0, &[]);
    assert!(project.changes(&["--since", "main"]).is_empty());
}

fn a_commit_without_a_build_and_a_shallow_clone_say_what_to_do() {
    let project = built_on_main();
    let error = |since| project.testsift(&["report", "--since", since]).error();
    git(&project, "checkout -b topic");
    commit(&project);
    assert_says(&error("topic"), "check that commit out and run its tests");
    project.write(".git/shallow", git(&project, "rev-parse HEAD"));
    assert_says(&error("main"), "run `git fetch --unshallow`");
    assert_says(&error("origin/main"), "This clone is shallow");
}

fn a_folder_jar_or_war_of_a_release_serves() {
    let project = Project::recorded_sample();
    project.pack("classes", "", "v1.jar");
    project.pack("classes", "WEB-INF/classes/", "v1.war");
    project.pack("test-classes", "", "other.jar");
    std::fs::rename(project.path("classes"), project.path("v1")).unwrap();
    project.rewrite_total();
    project.build().assert(1, &[]);
    for release in ["v1", "v1.jar", "v1.war"] {
        assert_eq!(project.changes(&["--since", release]), [TOTAL], "{release}");
    }
    assert_says(
        &project.testsift(&["report", "--since", "other.jar"]).error(),
        "holds no class of this project",
    );
}

fn a_release_for_an_older_java_gets_a_note_and_its_changes_are_covered() {
    let project = Project::sample_with(
        "@Test public void greets() { assertEquals(\"hi you\", new Door().greet(\"you\").toString()); }",
        "class Door {
            private String word = \"hi \";
            Object greet(String name) { return new Object() { public String toString() { return word + name; } }; }
        }",
    );
    project.build().assert(3, &[]);
    let mut javac = Command::new("javac");
    Printed::by(javac.args(["--release", "8", "-d", "old", CART]).current_dir(project.path(""))).success();
    assert_eq!(project.changes(&["--since=old"]), ["changed Door.greet(String) 1"]);
    let notes = |since| project.report(&[since])["notes"].to_string();
    assert_says(&notes("--since=old"), "compiled for another Java version");
    assert_eq!(notes("--since=classes"), "[]");
}

fn an_untraced_task_still_shows_its_changes() {
    let mut project = Project::sample();
    project.jvm_args.push("-agentlib:jdwp".into());
    assert!(project.select().run.is_none());
    project.rewrite_total();
    assert_eq!(project.changes(&[]), ["changed Cart.total(int) 0"]);
}

fn a_module_that_is_unseen_new_moved_to_or_deleted_is_told_apart() {
    let project = Project::sample_with("", "class Moved { void run() {} }");
    git(&project, "init -b main");
    commit(&project);
    project.build().assert(2, &[]);
    project.write(
        "tool/src/Tool.java",
        "package shop; class Tool { void use() {} } class Moved { void run() {} }",
    );
    project.javac("tool/src", "tool/target/classes", &[]);
    project.edit(CART, "class Moved { void run() {} }", "");
    project.build().assert(0, &[]);
    let notes = || project.report(&["--since", "main"])["notes"].to_string();
    assert_says(&notes(), "the module tool is left out: no build has run its tests");

    let observe = || project.testsift(&["observe", "tool", "tool/target/classes"]).success();
    observe();
    assert_eq!(project.changes(&["--since", "main"]), ["added Tool.use() 0"]);
    assert_says(&notes(), "the baseline lacks the module tool");

    // This commit holds the module, and its build stops short of it.
    git(&project, "add tool/src");
    commit(&project);
    project.build().assert(0, &[]);
    let gate = || project.testsift(&["report", "--since", "main", "--fail-under", "0"]);
    assert_says(&gate().stderr, "the baseline's build did not reach the module tool");
    observe();
    gate().success();

    std::fs::remove_dir_all(project.path("tool/src")).unwrap();
    project.build().assert(0, &[]);
    assert_eq!(project.changes(&["--since", "main"]), ["removed Moved.run() 0", "removed Tool.use() 0"]);
}

fn the_gate_fails_on_a_source_that_is_edited_and_not_compiled() {
    const TAX: &str = "src/main/java/Tax.java";
    let project = Project::sample();
    project.write(TAX, "class Tax { }");
    project.compile();
    git(&project, "init -b main");
    commit(&project);
    project.build().assert(2, &[]);
    let gate = || project.testsift(&["report", "--since=main", "--fail-under=100"]);
    project.write(TAX, "class Tax { }");
    gate().success();
    project.write(TAX, "class Tax { int rate() { return 1; } }");
    assert_says(&gate().stderr, "cannot be judged: src/main/java/Tax.java is newer than its classes");
    project.compile();
    assert_says(&gate().stderr, "0 of 1 covered");
}

fn the_gate_fails_on_a_change_to_a_module_that_is_never_tested() {
    const TOOL: &str = "tool/src/main/java/Tool.java";
    let project = built_on_main();
    project.write(TOOL, "class Tool { }");
    project.javac("tool/src", "tool/target/classes", &[]);
    let gate = || project.testsift(&["report", "--since=main", "--fail-under=100"]);
    assert_says(&gate().stderr, "cannot be judged: the module tool has changed");
    git(&project, "add tool/src");
    commit(&project);
    project.build().assert(0, &[]);
    assert_says(&gate().success(), "the module tool is left out");
    project.write(TOOL, "class Tool { void work() { } }");
    assert_says(&gate().stderr, "cannot be judged: the module tool has changed");
}
