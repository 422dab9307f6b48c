//! `testsift replay` on a short history, whose build is in a subfolder of the repository.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Case, case};
use crate::build::Via;
use crate::project::{Project, files, succeed};
use crate::warm_up::Turn;

pub const CASES: &[Case] = &[
    case!(a_killed_replay_resumes_and_finds_the_miss, [Maven, Gradle]),
    case!(a_peer_keeps_its_records_and_shows_its_miss, [Maven]),
];

const DATA_TEST: &str = r#"public class DataTest {
    @Test public void reads() throws Exception { assertEquals("good", Files.readAllLines(Paths.get("data.txt")).get(0)); }
}"#;

/// Runs the build. Once, it then kills the replay: when the store already holds the third commit's traces.
const KILL_ONCE: &str = r#""$@"; status=$?
if grep -q 'b + a' src/main/java/demo/Calc.java && mkdir "$0.done"; then kill -9 $PPID; fi
exit $status"#;

fn a_killed_replay_resumes_and_finds_the_miss(project: &mut Project) -> Result<()> {
    write_history(project)?;
    project.change_add("not committed")?;
    let (before, scratch) = (contents(&project.folder)?, tempfile::tempdir()?);
    fs::write(scratch.path().join("kill-once"), KILL_ONCE)?;

    let killed = replay(project, scratch.path(), &["--commits=5"])?;
    ensure!(killed.status.code().is_none(), "{killed:?}");
    let resumed = replay(project, scratch.path(), &["--commits=5", "--json"])?;
    let said = String::from_utf8_lossy(&resumed.stderr);
    ensure!(said.contains("resuming after 2 of 5") && said.contains("selection missed 1 failure"), "{said}");
    ensure!(resumed.status.code() == Some(1));
    check_figures(&serde_json::from_slice(&resumed.stdout)?)?;

    let text = String::from_utf8(replay(project, scratch.path(), &["--commits=5"])?.stdout)?;
    for phrase in
        ["[recording] Start", "[does not build] Break", "[MISS] Mend", "missed: demo.DataTest#reads"]
    {
        ensure!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
    let plain = scratch.path().join("replay/plain");
    ensure!(!files(&plain).any(|file| file.ends_with("store.db")), "the plain side has a store");
    ensure!(contents(&project.folder)? == before, "the replay changed the user's checkout");
    Ok(())
}

/// A careless selector: once it has records, it runs the same class for every change.
const PEER: &str = r#"if [ -f .peer/ran ]; then exec "$@" -Dtest=BystanderTest; fi
mkdir .peer && touch .peer/ran && exec "$@""#;

fn a_peer_keeps_its_records_and_shows_its_miss(project: &mut Project) -> Result<()> {
    project.write_build_files()?;
    commit(project, "Start")?;
    project.change_add("a - b")?;
    commit(project, "Break")?;
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("kill-once"), KILL_ONCE)?;
    let build = build_words(project)?;
    let peer = ["sh", "-c", PEER, "sh"].into_iter().chain(build.iter().map(String::as_str));
    let options = ["--commits=2", "--peer", &shlex::try_join(peer)?];

    let text = String::from_utf8(replay(project, scratch.path(), &options)?.stdout)?;
    ensure!(
        text.contains("ran 1 test and missed 1 failure") && text.contains("0 missed, 1 caught"),
        "{text}"
    );
    let report: Value = serde_json::from_slice(&fs::read(scratch.path().join("replay/report.json"))?)?;
    ensure!(report["commits"][0]["peers"][0]["tests"] == 3, "{report:#}");
    ensure!(report["totals"]["peers"][0]["testPhaseMicros"].as_u64() > Some(0), "{report:#}");
    Ok(())
}

fn commit(project: &Project, subject: &str) -> Result<()> {
    let identity =
        ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    [&["init"][..], &["add", "--all"], &["commit", "--message", subject]].into_iter().try_for_each(|words| {
        succeed(Command::new("git").args(identity).args(words).current_dir(&project.folder))
    })
}

fn write_history(project: &Project) -> Result<()> {
    let commit = |subject| commit(project, subject);
    project.write_build_files()?;
    project.write("test/DataTest.java", DATA_TEST)?;
    project.write("data.txt", "good")?;
    // A wrong setting is the surest way to a miss.
    project.write("testsift.toml", "ignore = ['data.txt']")?;
    commit("Start")?;
    project.edit("main/Calc.java", "public class", "// Moves each line.\npublic class")?;
    commit("Comment")?;
    project.change_add("b + a")?;
    commit("Swap")?;
    project.change_add("no Java")?;
    commit("Break")?;
    project.change_add("a - b")?;
    project.write("data.txt", "bad")?;
    commit("Mend")
}

fn check_figures(report: &Value) -> Result<()> {
    let expect = |pointer: &str, wanted: Value| {
        let found: Value = (0..5).map(|at| json!(report["commits"][at].pointer(pointer))).collect();
        ensure!(found == wanted, "{pointer} is {found}, not {wanted}, in {report:#}");
        Ok(())
    };
    expect("/status", json!(["recorded", "reused", "measured", "does-not-build", "measured"]))?;
    expect("/plain/tests", json!([4, 4, 4, 0, 4]))?;
    expect("/selected/tests", json!([4, 0, 1, 0, 1]))?;
    expect("/bound/tests", json!([null, 0, 2, null, 2]))?;
    let totals = &report["totals"];
    ensure!([&totals["caught"], &totals["missed"], &totals["selected"]["tests"]] == [1, 1, 2], "{totals:#}");
    let micros = |side: &str, name: &str| totals[side][name].as_u64().unwrap_or_default();
    for side in ["plain", "selected"] {
        let nested = ["testsiftMicros", "testPhaseMicros", "buildMicros"].map(|name| micros(side, name));
        ensure!(nested.is_sorted_by(|a, b| a < b) && (nested[0] == 0) == (side == "plain"), "{totals:#}");
    }
    ensure!((1..micros("plain", "testPhaseMicros")).contains(&micros("bound", "micros")), "{totals:#}");
    Ok(())
}

fn replay(project: &Project, scratch: &Path, options: &[&str]) -> Result<Output> {
    let run = project.command(Via::Cli(&[]))?;
    let mut replay = Command::new(run.get_program());
    replay.args(["replay", "--dir"]).arg(scratch.join("replay")).args(options);
    replay.args(["--", "sh"]).arg(scratch.join("kill-once"));
    replay.args(build_words(project)?);
    replay.envs(run.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(&project.root);
    let turn = Turn::take(project, Via::Cli(&[]), &["test"]);
    Ok(replay.env("MAVEN_OPTS", turn.maven_options()).output()?)
}

fn build_words(project: &Project) -> Result<Vec<String>> {
    let run = project.command(Via::Cli(&[]))?;
    let words = run.get_args().skip_while(|&word| word != "--").skip(1);
    Ok(words.map(|word| word.to_string_lossy().into_owned()).chain(["test".into()]).collect())
}

fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    files(folder).map(|file| Ok((file.clone(), fs::read(file)?))).collect()
}
