//! What testsift asks of git. Selection needs none of it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

const SOURCES: [&str; 4] = ["*.java", "*.kt", "*.groovy", "*.scala"];

/// Set in a hook. They would point a command in another checkout at the hook's own.
pub const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// What git printed, or else its complaint.
pub fn run(root: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
    let mut git = Command::new("git");
    git.arg("--no-optional-locks").args(arguments).current_dir(root);
    for name in LOCATION_VARIABLES {
        git.env_remove(name);
    }
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim().replace('\n', " "));
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    run(root, arguments).ok()
}

fn line(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim_end().to_owned())
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    // In a worktree or a submodule, `.git` is a file that points to the folder.
    Some(top.join(line(&top.join(".git")).as_deref().map_or(Some(".git"), |it| it.strip_prefix("gitdir: "))?))
}

/// When git last changed the checkout's files, or noticed a change.
pub fn touched(root: &Path) -> Option<SystemTime> {
    fs::metadata(git_folder(root)?.join("index")).ok()?.modified().ok()
}

/// The commit that is checked out. Every build asks, so this reads git's files and starts no process.
pub fn head(root: &Path) -> Option<String> {
    let own = git_folder(root)?;
    let shared = own.join(line(&own.join("commondir")).unwrap_or_default());
    let head = line(&own.join("HEAD"))?;
    let packed = |branch: &str| {
        let all = fs::read_to_string(shared.join("packed-refs")).ok()?;
        all.lines().find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
    };
    let commit = match head.strip_prefix("ref: ") {
        Some(_) if shared.join("reftable").exists() => commit_of(root, "HEAD")?,
        Some(branch) => line(&shared.join(branch)).or_else(|| packed(branch))?,
        None => head,
    };
    (commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(commit)
}

/// Whether the sources, tests aside, are those of the commit that is checked out.
pub fn is_clean(root: &Path) -> bool {
    let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"];
    let counts = |entry: &str| {
        let path = format!("/{}", entry.get(3..).unwrap_or_default());
        match path.split_once("/src/") {
            Some((_, below)) if below.starts_with("test/") => false,
            // Generated sources, in a checkout that does not ignore them.
            split => !["/target/", "/build/"].iter().any(|out| split.map_or(&*path, |it| it.0).contains(out)),
        }
    };
    git(root, &[&status[..], &SOURCES].concat()).is_some_and(|all| !all.split_terminator('\0').any(counts))
}

/// Whether the files in these folders are not the commit's, or git cannot say.
pub fn differs(root: &Path, commit: &str, folders: &[PathBuf]) -> bool {
    let folders = folders.iter().filter_map(|folder| folder.strip_prefix(root).ok()?.to_str());
    let folders: Vec<_> = folders.collect();
    let questions =
        [&["diff", "--name-only", commit, "--"][..], &["ls-files", "-o", "--exclude-standard", "--"]];
    questions
        .iter()
        .any(|question| git(root, &[question, &folders[..]].concat()).is_none_or(|files| !files.is_empty()))
}

pub fn commit_of(root: &Path, name: &str) -> Option<String> {
    git(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
}

pub fn is_shallow(root: &Path) -> bool {
    git(root, &["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
}

/// Where the checkout parted from `commit`, which the user called `name`.
pub fn merge_base(root: &Path, commit: &str, name: &str) -> Result<String> {
    match git(root, &["merge-base", "HEAD", commit]) {
        Some(base) => Ok(base),
        None if is_shallow(root) => {
            bail!("this clone is too shallow to hold the merge base with {name}; run `git fetch --unshallow`")
        }
        None => bail!("{name} shares no history with this checkout"),
    }
}

/// Whether a commit holds this folder, which is relative to the root.
pub fn holds(root: &Path, commit: &str, folder: &str) -> bool {
    git(root, &["cat-file", "-e", &format!("{commit}:./{folder}")]).is_some()
}
