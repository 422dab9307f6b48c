//! `export`, `import` and `merge`.

use std::fs::{self, File};

use libtest_mimic::Trial;

use crate::project::Project;
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        an_export_carries_traces_and_baselines,
        a_failure_cancels_a_pass_from_a_store_with_another_salt,
        a_pass_does_not_come_back_after_its_test_killed_the_jvm,
        a_bad_export_is_refused_and_nothing_is_imported,
    ]
}

fn an_export_carries_traces_and_baselines() {
    let first = Project::recorded_sample();
    first.testsift(&["baseline", "save", "v1"]).success();
    let second = first.fresh_clone();
    second.testsift(&["import", &first.export()]).success();
    second.build().assert(0, &[]);
    second.rewrite_total();
    second.build().assert(1, &[]);
    assert_eq!(second.changes(&["--since", "v1"]), ["changed Cart.total(int) 1"]);
}

fn a_failure_cancels_a_pass_from_a_store_with_another_salt() {
    let passing = Project::flaky_sample();
    let mut failing = passing.fresh_clone();
    failing.stdin = "fail";
    failing.build().assert(3, &["flips"]);
    passing.build().assert(3, &[]);
    let (pass, failure) = (passing.export(), failing.export());
    for [one, other] in [[&pass, &failure], [&failure, &pass]] {
        let third = passing.fresh_clone();
        third.testsift(&["merge", one, other, one, "--output", "all.testsift"]).success();
        third.testsift(&["import", "all.testsift"]).success();
        assert_eq!(third.select().skip_tests, ["shop.CartTest#labels", "shop.CartTest#totals"]);
        assert_says(&third.testsift(&["why", "flips"]).success(), "it is flaky");
    }
}

fn a_pass_does_not_come_back_after_its_test_killed_the_jvm() {
    let test = "@Test public void halts() throws Exception { if (System.in.read() > 0) Runtime.getRuntime().halt(1); }";
    let mut project = Project::sample_with(test, "");
    project.build().assert(3, &[]);
    let passes = project.export();
    (project.mode, project.stdin) = ("all", "halt");
    let answer = project.select();
    project.junit_command(&[&answer.jvm_arg.unwrap()], &answer.run_classes).output().unwrap();
    project.testsift(&["record", answer.run.unwrap().to_str().unwrap(), "--outcome", "failed"]).success();
    project.testsift(&["import", &passes]).success();
    project.mode = "select";
    assert!(!project.select().narrowed);
}

fn a_bad_export_is_refused_and_nothing_is_imported() {
    let first = Project::recorded_sample();
    let (good, second) = (first.export(), first.fresh_clone());
    let whole = fs::read(&good).unwrap();
    let (heading, packed) = whole.split_at(whole.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let refusal = |bytes: &[u8]| {
        second.write("bad", bytes);
        second.testsift(&["import", &good, "bad"]).error()
    };
    for at in (1..=16).map(|step| step * (whole.len() - 1) / 16) {
        assert_says(&refusal(&whole[..at]), "cannot read bad");
        assert_says(&refusal(&[&whole[..at], &[!whole[at]], &whole[at + 1..]].concat()), "cannot read bad");
    }
    assert_says(&refusal(b""), "not a file that `testsift export` wrote");
    assert_says(&refusal(&[b"testsift export, format 999\n", packed].concat()), "it has format 999");
    // A zstd frame that declares 4 GiB.
    let huge = [&[0x28, 0xb5, 0x2f, 0xfd, 0xe0][..], &(4u64 << 30).to_le_bytes()].concat();
    assert_says(&refusal(&[heading, &huge].concat()), "more than 2 GiB");
    // One task, whose one scope holds a fact that is not there.
    let dangling = [&[1, 1, b't', 0, 1, 0, 1, 7, 0][..], &[0; 12]].concat();
    assert_says(&refusal(&[heading, &zstd::bulk::compress(&dangling, 1).unwrap()].concat()), "does not hold");
    File::create(second.path("bad")).unwrap().set_len(2 << 30).unwrap();
    assert_says(&second.testsift(&["import", "bad"]).error(), "larger than 1 GiB");

    assert!(!second.select().narrowed);
}
