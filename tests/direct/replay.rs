//! What `testsift replay` refuses. The end-to-end tests replay real builds.

use std::process::Command;

use libtest_mimic::Trial;

use crate::project::Project;
use crate::tools::{self, Printed, assert_says};

pub fn trials() -> Vec<Trial> {
    trials![
        a_folder_outside_git_is_refused,
        a_short_or_shallow_history_is_named_as_such,
        a_command_that_cannot_be_replayed_is_refused,
    ]
}

/// These get as far as unpacking the plugin.
pub fn bundled_trials() -> Vec<Trial> {
    trials![a_folder_with_other_files_is_left_alone, only_the_same_replay_resumes]
}

fn git(project: &Project, line: &str) {
    let identity =
        ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    Printed::by(Command::new("git").args(identity).args(line.split(' ')).current_dir(project.path("")))
        .success();
}

/// Three empty commits in `repo`.
fn history() -> Project {
    let project = Project::new();
    git(&project, "init repo");
    (0..3).for_each(|_| git(&project, "-C repo commit --allow-empty --message Empty"));
    project
}

fn replay(project: &Project, folder: &str, line: &str) -> Printed {
    Printed::by(tools::testsift().arg("replay").args(line.split(' ')).current_dir(project.path(folder)))
}

fn a_folder_outside_git_is_refused() {
    assert_says(&replay(&Project::new(), "", "-- mvn test").error(), "is not in a git checkout");
}

fn a_short_or_shallow_history_is_named_as_such() {
    let project = history();
    assert_says(&replay(&project, "repo", "-- mvn test").error(), "only 3 commits; use `--commits 3`");
    assert_says(&replay(&project, "repo", "--until nope -- mvn test").error(), "`nope` names no commit");
    git(&project, "clone --no-local --depth=2 repo shallow");
    assert_says(&replay(&project, "shallow", "-- mvn test").error(), "shallow, with 2 commits of the 50");
}

fn a_command_that_cannot_be_replayed_is_refused() {
    let project = history();
    let refusal = |command: &str| replay(&project, "repo", &format!("--commits 3 -- {command}")).error();
    assert_says(&refusal("make test"), "`make` is not Maven or Gradle");
    let open_quote = replay(&project, "repo", "--commits 3 --peer 'mvn -- mvn test").error();
    assert_says(&open_quote, "`--peer 'mvn` is no command line");
    assert_says(&refusal("mvn deploy"), "would publish every old commit");
    assert_says(&refusal("mvn test -Dtestsift.mode=off"), "sets the mode itself");
    assert_says(
        &refusal(&format!("mvn -f {} test", project.path("repo").display())),
        "points into your checkout",
    );
}

fn a_folder_with_other_files_is_left_alone() {
    let project = history();
    project.write("mine/logs/keep", "");
    let refusal =
        |folder| replay(&project, "repo", &format!("--commits 3 --dir {folder} -- mvn test")).error();
    assert_says(&refusal("../mine"), "holds files that are no replay's");
    assert_says(&refusal("scratch"), "is inside your checkout");
    assert!(project.path("mine/logs/keep").exists() && !project.path("repo/scratch").exists());
}

fn only_the_same_replay_resumes() {
    let project = history();
    let replay = |line| replay(&project, "repo", &format!("--dir ../scratch {line}"));
    let first = replay("--commits 3 -- ./mvnw test");
    assert_eq!(first.stdout.matches("does not build: it has no mvnw").count(), 3, "{first:?}");
    assert_says(&first.stderr, "nothing was compared");
    assert_says(&replay("--commits 3 -- ./mvnw test").stderr, "resuming after 3 of 3");
    assert_says(&replay("--commits 3 -- ./mvnw verify").error(), "another command, `./mvnw test`");
    assert_says(&replay("--commits 2 -- ./mvnw test").error(), "other commits, `--commits 3 --until ");
    assert_says(&replay("--commits 2 --restart -- ./mvnw verify").stderr, "replaying 2 commits");
}
