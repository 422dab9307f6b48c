//! Every class falls in exactly one shard, whatever the jobs' stores hold.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use libtest_mimic::Trial;
use serde_json::json;

use crate::project::{Answer, Project};
use crate::tools::assert_says;

/// Each with how long it sleeps.
const CLASSES: [(&str, u32); 6] = [("A", 0), ("B", 0), ("C", 900), ("D", 0), ("E", 0), ("F", 0)];
const SHARDS: usize = 3;

pub fn trials() -> Vec<Trial> {
    trials![
        jobs_with_different_stores_run_each_class_once_and_their_traces_merge,
        a_plan_weighs_only_the_selected_tests,
        a_shard_learns_nothing_of_the_classes_of_others,
        shards_split_also_when_everything_runs,
        a_job_that_cannot_follow_the_plan_skips_nothing,
    ]
}

fn add_class(project: &Project, name: &str, millis: u32) {
    let test = format!("@org.junit.Test public void runs() throws Exception {{ Thread.sleep({millis}); }}");
    project.write(&format!("src/{name}Test.java"), format!("public class {name}Test {{ {test} }}"));
}

fn suite() -> Project {
    let project = Project::new();
    CLASSES.iter().for_each(|&(name, millis)| add_class(&project, name, millis));
    project.compile();
    project
}

fn jobs(project: &Project, plan: Option<&str>) -> [Project; SHARDS] {
    std::array::from_fn(|at| {
        let mut job = project.fresh_clone();
        job.request.extend([("shard", format!("{}/{SHARDS}", at + 1).into()), ("shardPlan", json!(plan))]);
        job
    })
}

/// The letters of the classes that run, with repeats.
fn letters<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> String {
    let mut letters: Vec<_> = answers.into_iter().flat_map(|it| &it.run_classes).map(|it| &it[..1]).collect();
    letters.sort_unstable();
    letters.concat()
}

fn jobs_with_different_stores_run_each_class_once_and_their_traces_merge() {
    let mut project = suite();
    project.build().assert(6, &[]);
    assert_says(
        &project.testsift(&["split", "--shards=3", "-o", "plan.json"]).success(),
        "6 classes in 3 shards",
    );
    ["G", "H"].iter().for_each(|name| add_class(&project, name, 0));
    project.compile();

    // The first has the old store, the second none, and the third starts after the second has ended.
    let mut jobs = jobs(&project, Some("plan.json"));
    jobs.iter_mut().for_each(|job| job.mode = "audit");
    jobs[0].copy_store_of(&project);
    let answers = [0, 1, 2].map(|at| {
        if at == 2 {
            jobs[2].testsift(&["import", &jobs[1].export()]).success();
        }
        let answer = jobs[at].select();
        jobs[at].finish(&answer).assert(answer.run_classes.len(), &[]);
        answer
    });
    assert_eq!(letters(&answers), "ABCDEFGH");
    assert_eq!(
        letters([&answers[0]]).trim_end_matches(['G', 'H']),
        "C",
        "the slow class has a shard to itself"
    );

    let [a, b, c] = jobs.each_ref().map(Project::export);
    project = project.fresh_clone();
    assert_says(&project.testsift(&["import", "--all-shards", &a, &c]).error(), "no file is from shard 2/3");
    project.testsift(&["import", "--all-shards", &a, &b, &c]).success();
    project.build().assert(0, &[]);

    jobs[1].request.remove("shardPlan");
    jobs[1].select();
    let mixed = project.testsift(&["merge", "--all-shards", &a, &jobs[1].export(), &c, "-o", "all"]).error();
    assert_says(&mixed, "tests may have run in no shard");
}

fn a_plan_weighs_only_the_selected_tests() {
    let mut project = suite();
    project.build().assert(6, &[]);
    ["A", "B", "D"].iter().for_each(|name| add_class(&project, name, 2));
    project.compile();
    // A build tool that passes on its shard, as the plugins do.
    project.request.insert("shard", "SHARD".into());
    project.write("request", std::io::read_to_string(project.request()).unwrap());
    project.write(
        "mvn",
        "#!/bin/sh\nsed s/SHARD/$TESTSIFT_SHARD/ request | \"$TESTSIFT_BINARY\" select >answer",
    );
    fs::set_permissions(project.path("mvn"), Permissions::from_mode(0o755)).unwrap();
    let planned =
        project.testsift(&["split", "--shards=3", "-o", "plan.json", "--", "./mvn", "test"]).success();
    assert_says(&planned, "3 classes in 3 shards");
    assert_says(&fs::read_to_string(project.path("answer")).unwrap(), r#""runClasses":[]"#);

    let answers = jobs(&project, Some("plan.json")).map(|job| {
        job.copy_store_of(&project);
        job.select()
    });
    assert_eq!((letters(&answers), answers.map(|it| it.run_classes.len())), ("ABD".into(), [1; SHARDS]));
}

fn a_shard_learns_nothing_of_the_classes_of_others() {
    let [mut job, ..] = jobs(&suite(), None);
    let own = job.build().ran;
    assert!((1..CLASSES.len()).contains(&own));
    job.request.clear();
    job.build().assert(CLASSES.len() - own, &[]);
}

fn shards_split_also_when_everything_runs() {
    let project = suite();
    let all_with = |prepare: fn(&mut Project)| {
        let mut jobs = jobs(&project, None);
        prepare(&mut jobs[0]);
        jobs.map(|job| job.select())
    };
    for prepare in [
        (|job| job.mode = "all") as fn(&mut Project),
        |job| drop(job.request.insert("flags", json!(["no-fork"]))),
        |job| job.write("testsift.toml", "nonsense"),
        |job| job.write(".testsift/store.db", "not a database ".repeat(100)),
        |job| job.write(".testsift", "a file is in the way"),
    ] {
        let answers = all_with(prepare);
        assert_eq!(letters(&answers), "ABCDEF");
        assert!(answers[0].narrowed);
    }
    let gated = all_with(|job| drop(job.request.insert("flags", json!(["coverage-gate"]))));
    assert_eq!(letters([&gated[0]]), "ABCDEF");
    assert_says(&gated[0].lines.concat(), "every shard runs this task whole");
}

/// At an error the plugins leave the task as it is.
fn a_job_that_cannot_follow_the_plan_skips_nothing() {
    let [mut job, ..] = jobs(&Project::new(), Some("plan.json"));
    assert_says(&job.try_select().error(), "cannot read the shard plan");
    for (plan, cause) in [
        (r#"{"version": 1, "shards": 3, "classes": {"ATest": 1"#, "EOF while parsing"),
        (r#"{"version": 1, "shards": 4, "classes": {}}"#, "plans 4 shards, and this is shard 1/3"),
        (r#"{"version": 1, "shards": 3, "classes": {"ATest": 4}}"#, "it puts ATest in shard 4 of 3"),
    ] {
        job.write("plan.json", plan);
        assert_says(&job.try_select().error(), cause);
    }
    for shard in ["0/3", "4/3", "2", "1/0"] {
        job.request.insert("shard", shard.into());
        assert_says(&job.try_select().error(), &format!("there is no shard `{shard}`"));
    }
}
