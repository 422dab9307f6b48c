//! `testsift init`, `doctor` and `completions`.

mod doctor;
mod init_gradle;
mod init_maven;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const VERSION: &str = env!("CARGO_PKG_VERSION");

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn testsift(&self, command: &str) -> Command {
        let built = std::env::var_os("E2E_BINARY").filter(|path| path != "none");
        let mut testsift = Command::new(built.unwrap_or(env!("CARGO_BIN_EXE_testsift").into()));
        testsift.arg(command).current_dir(&self.0).env("XDG_CACHE_HOME", self.path("cache"));
        testsift.env_remove("TESTSIFT_MODE").env_remove("TESTSIFT_BINARY");
        testsift
    }
}

/// Asserts the exit code, and a phrase in what was printed.
#[track_caller]
fn assert_ends(command: &mut Command, code: i32, phrase: &str) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.code() == Some(code) && printed.contains(phrase), "no `{phrase}` in:\n{printed}");
    printed
}

/// `init` turns the file into `after`, with either line end and with a BOM, and then leaves it alone.
#[track_caller]
fn assert_init(name: &str, before: &str, after: &str) {
    let after = after.replace("VERSION", VERSION);
    let crlf = if before.contains('\n') { "\r\n" } else { "\n" };
    for (bom, line_end) in [("", "\n"), ("\u{feff}", crlf)] {
        let saved = |text: &str| format!("{bom}{}", text.replace('\n', line_end));
        let folder = Folder::with(&[(name, &saved(before))]);
        for said in [format!("added the plugin to {name}"), format!("{name} already has the plugin")] {
            assert_ends(&mut folder.testsift("init"), 0, &said);
            assert_eq!(folder.read(name), saved(&after));
        }
    }
}

#[track_caller]
fn assert_init_changes_nothing(name: &str, content: impl AsRef<[u8]>, code: i32, phrase: &str) {
    let folder = Folder::with(&[]);
    folder.write(name, &content);
    assert_ends(&mut folder.testsift("init"), code, phrase);
    assert_eq!(fs::read(folder.path(name)).unwrap(), content.as_ref());
}

#[test]
fn init_outside_a_build_says_so() {
    assert_ends(&mut Folder::with(&[]).testsift("init"), 1, "there is no Maven or Gradle build in");
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::with(&[]);
    folder.write("script", assert_ends(folder.testsift("completions").arg("bash"), 0, "complete "));
    for (typed, offered) in [("doc", "doctor\n"), ("run --mo", "--mode\n"), ("run --mode au", "audit\n")] {
        let complete = format!(
            "source ./script; COMP_WORDS=(testsift {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _testsift testsift ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        assert_eq!(
            assert_ends(Command::new("bash").args(["-c", &complete]).current_dir(&folder.0), 0, ""),
            offered
        );
    }
}

#[test]
fn other_shells_get_a_script_and_an_unknown_one_gets_the_list() {
    let folder = Folder::with(&[]);
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_ends(folder.testsift("completions").arg(shell), 0, "doctor");
    }
    assert_ends(folder.testsift("completions").arg("csh"), 2, "bash, elvish, fish");
}
