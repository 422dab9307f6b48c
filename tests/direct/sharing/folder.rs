//! A shared folder as the remote, and what holds for any remote.

use std::fs;
use std::path::PathBuf;

use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::project::{Project, files_in};
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        only_a_build_that_is_told_to_pushes,
        a_build_pulls_once_and_a_failure_travels,
        a_damaged_file_is_left_out_and_then_replaced,
        a_missing_folder_costs_a_build_one_line,
    ]
}

fn share(project: &Project) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    project.write("testsift.toml", format!("remote = '{}'", folder.path().display()));
    folder
}

fn only_file(remote: &TempDir) -> PathBuf {
    let [file] = files_in(remote.path()).try_into().expect("one file");
    file
}

fn only_a_build_that_is_told_to_pushes() {
    let first = Project::sample();
    let remote = share(&first);
    first.build().assert(2, &[]);
    assert!(files_in(remote.path()).is_empty());
    let second = first.fresh_clone();
    assert_says(&first.pushing().build().output, "pushed the traces of 2 tests");
    second.build().assert(0, &[]);
    second.write("testsift.toml", "push = true");
    assert_says(&second.try_select().error(), "line 1: `push` is no key; set TESTSIFT_PUSH");
}

fn a_build_pulls_once_and_a_failure_travels() {
    let mut writer = Project::flaky_sample().pushing();
    let remote = share(&writer);
    let mut reader = writer.fresh_clone();
    writer.build().assert(3, &[]);
    reader.request.insert("build", "one build".into());
    assert_says(&reader.select().lines[0], "pulled 1 file");

    (writer.mode, writer.stdin) = ("audit", "fail");
    writer.build().assert(3, &["flips"]);
    only_file(&remote);
    assert!(reader.select().run_classes.is_empty(), "it pulled again");
    reader.request.clear();
    reader.build().assert(1, &[]);
}

fn a_damaged_file_is_left_out_and_then_replaced() {
    let first = Project::sample().pushing();
    let remote = share(&first);
    first.build().assert(2, &[]);
    let whole = fs::read(only_file(&remote)).unwrap();
    fs::write(only_file(&remote), &whole[..whole.len() / 2]).unwrap();
    let second = first.fresh_clone();
    let answer = second.select();
    assert_says(&answer.lines[0], "and left out");
    second.finish(&answer).assert(2, &[]);
    only_file(&remote);
    first.fresh_clone().build().assert(0, &[]);
}

fn a_missing_folder_costs_a_build_one_line() {
    let mut project = Project::recorded_sample().pushing();
    project.write("testsift.toml", "remote = 'unmounted'");
    project.request.insert("build", "one build".into());
    let (first, second) = (project.select(), project.select());
    assert_says(&first.lines[0], "using local traces only: cannot pull from unmounted: there is no such");
    assert_eq!(first.lines[1..], second.lines);
    assert!(first.run_classes.is_empty() && !first.push && !second.push);
    assert_says(&project.testsift(&["push"]).error(), "cannot pull from unmounted");
}
