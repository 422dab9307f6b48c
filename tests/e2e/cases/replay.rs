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

pub const CASES: &[Case] = &[case!(a_killed_replay_resumes_and_finds_the_miss, [Maven, Gradle])];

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

    let killed = replay(project, scratch.path(), &[])?;
    ensure!(killed.status.code().is_none(), "{killed:?}");
    let resumed = replay(project, scratch.path(), &["--json"])?;
    let said = String::from_utf8_lossy(&resumed.stderr);
    ensure!(said.contains("resuming after 2 of 5") && said.contains("selection missed 1 failure"), "{said}");
    ensure!(resumed.status.code() == Some(1));
    check_figures(&serde_json::from_slice(&resumed.stdout)?)?;

    let text = String::from_utf8(replay(project, scratch.path(), &[])?.stdout)?;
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

fn write_history(project: &Project) -> Result<()> {
    let git = |arguments: &[&str]| {
        let identity =
            ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        succeed(Command::new("git").args(identity).args(arguments).current_dir(&project.folder))
    };
    let commit = |subject| git(&["add", "--all"]).and_then(|()| git(&["commit", "--message", subject]));
    git(&["init"])?;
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
    replay.args(["replay", "--commits=5", "--dir"]).arg(scratch.join("replay")).args(options);
    replay.args(["--", "sh"]).arg(scratch.join("kill-once"));
    replay.args(run.get_args().skip_while(|&word| word != "--").skip(1)).arg("test");
    replay.envs(run.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(&project.root);
    let turn = Turn::take(project, Via::Cli(&[]), &["test"]);
    Ok(replay.env("MAVEN_OPTS", turn.maven_options()).output()?)
}

fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    files(folder).map(|file| Ok((file.clone(), fs::read(file)?))).collect()
}
