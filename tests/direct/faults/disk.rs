//! A store that is damaged, that cannot grow, or that has grown too far.

use std::fs;
use std::process::Command;

use libtest_mimic::Trial;

use super::dice;
use crate::project::{Answer, Project, Report, files_in};
use crate::store::DATABASE;
use crate::tools::{Printed, assert_says};

const PAGE_BYTES: usize = 4096;

pub fn trials() -> Vec<Trial> {
    trials![
        damage_anywhere_in_the_store_hides_no_failure,
        a_store_that_is_damaged_during_a_run_still_records_it,
        a_full_disk_breaks_no_build_and_hides_no_failure,
        old_traces_are_collected_here_and_in_the_remote,
    ]
}

fn damage_anywhere_in_the_store_hides_no_failure() {
    let project = Project::recorded_sample();
    project.break_total();
    let (whole, mut roll) = (fs::read(project.path(DATABASE)).unwrap(), dice());
    // The header names the format, and a store of another format is left alone.
    let in_use: Vec<_> = (100..whole.len()).filter(|&at| whole[at] != 0).collect();
    let mut healed = 0;
    for page in 0..whole.len() / PAGE_BYTES {
        let page = page * PAGE_BYTES..(page + 1) * PAGE_BYTES;
        let here: Vec<_> = in_use.iter().copied().filter(|at| page.contains(at)).collect();
        let [mut flipped, mut zeroed] = [whole.clone(), whole.clone()];
        here.get(roll(here.len().max(1))).into_iter().for_each(|&at| flipped[at] ^= 1 << roll(8));
        zeroed[page.clone()].fill(0);
        for damaged in [flipped, zeroed, whole[..page.start + roll(PAGE_BYTES)].to_vec()] {
            project.write(DATABASE, damaged);
            let answer = project.select();
            assert!(answer.runs_totals(), "after damage in {page:?}: {answer:?}");
            healed += usize::from(answer.lines.concat().contains("was damaged"));
        }
    }
    assert!(healed > 0);
    project.build().assert(2, &["totals"]);
    project.build().assert(1, &["totals"]);
}

fn a_store_that_is_damaged_during_a_run_still_records_it() {
    let project = Project::sample();
    let (report, run) = project.run_unrecorded();
    project.write(DATABASE, "not a database ".repeat(100));
    assert_says(&project.record(&run.unwrap(), &report).success(), "the store was damaged");
    project.build().assert(0, &[]);
}

/// A limit on the size of files stands in for the disk: a write past it is cut short and fails.
fn with_room_for(blocks: usize, command: &Command) -> Command {
    let mut limited = Command::new("/bin/sh");
    limited.arg("-c").arg(format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"")).arg("sh");
    limited
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap());
    limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited
}

fn a_full_disk_breaks_no_build_and_hides_no_failure() {
    let mut project = Project::sample().with_remote_in_a_folder();
    project.jvm_args.push("-XX:-UsePerfData".into());
    let select =
        |blocks| Printed::by(with_room_for(blocks, &project.command(&["select"])).stdin(project.request()));
    select(0).error();
    project.build().assert(2, &[]);
    assert_eq!(fs::read(project.path(".testsift/.gitignore")).unwrap(), b"*\n");
    let export = project.export();
    project.break_total();

    let mut refusals = 0;
    for blocks in [0, 1, 8, 40, 100, 160] {
        // At an error the plugins leave the task as it is.
        let printed = select(blocks);
        refusals += usize::from(printed.code == Some(1));
        assert!(
            printed.code == Some(1)
                || serde_json::from_str::<Answer>(&printed.success()).unwrap().runs_totals()
        );

        let answer = project.select();
        assert!(answer.runs_totals());
        let java = project.junit_command(&[&answer.jvm_arg.unwrap()], &answer.run_classes);
        let report = Report::of(Printed::by(&mut with_room_for(blocks, &java)));
        report.assert(report.ran, &["totals"]);
        let run = answer.run.unwrap();
        for arguments in
            [&["record", run.to_str().unwrap(), "--outcome", "failed"][..], &["finish"], &["export", &export]]
        {
            let printed = Printed::by(&mut with_room_for(blocks, &project.command(arguments)));
            assert!(matches!(printed.code, Some(0 | 1)), "{printed:?}");
        }
        project.testsift(&["import", &export]).success();
    }
    assert!(refusals > 0 && !project.path(".testsift/store.damaged").exists());
    project.build();
    project.fresh_clone().build().assert(1, &["totals"]);
}

fn old_traces_are_collected_here_and_in_the_remote() {
    const LIMIT: u64 = 1_000_000;
    // Each run adds about 300 kB of names that do not compress.
    let test = r#"@Test public void asks() {
        java.util.Random random = new java.util.Random(System.getenv("SEED").hashCode());
        for (int i = 0; i < 1000; i++) System.getenv(new java.math.BigInteger(2400, random).toString(16));
    }"#;
    let mut project = Project::sample_with(test, "").with_remote_in_a_folder();
    project.write("testsift.toml", "remote = 'remote'\nmax-size-mb = 1");
    let mut said = String::new();
    for seed in 0..5 {
        project.environment.insert("SEED", seed.to_string());
        said += &project.build().output;
        let size = |file: &std::path::PathBuf| fs::metadata(file).unwrap().len();
        assert!(size(&project.path(DATABASE)) <= LIMIT);
        assert!(files_in(&project.path("remote")).iter().map(size).sum::<u64>() <= LIMIT);
    }
    assert_says(&said, "dropped the oldest traces");
    project.build().assert(0, &[]);
    project.environment.insert("SEED", "0".into());
    assert_eq!(project.select().run_classes, ["shop.CartTest"]);
}
