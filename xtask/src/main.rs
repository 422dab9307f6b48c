//! The project's commands, as `cargo xtask COMMAND`.

mod bench;
mod build;
mod check;
mod demo;
mod dist;
mod dist_check;
mod install;
mod matrix;
mod node;
mod repository;
mod sample;
mod shell;
mod tools;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  build                   build the plugins, the agent and the binary
  install [--prefix DIR]  put testsift in DIR/bin and the plugins in the local Maven repository
  dist                    build this platform's archive and Maven repository in target/dist
  dist check [WAY]        use them outside the checkout; WAY is archive, repository or cargo
  demo                    show testsift on a small project, under Maven and Gradle
  test [ARGS]             run all tests; ARGS go to `cargo test`
  lint                    check formatting, run clippy, and lint and type-check the HTML report
  bench overhead|audit    measure testsift on a checkout; see benches/README.md
  bench html [TESTS]      time the opening of an HTML report, by default of 100,000 tests
  matrix [WORD]           play the core scenarios on other versions, or the rows that hold WORD";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["build"] => build::all().map(drop),
        ["install"] => install::run(None),
        ["install", "--prefix", prefix] => install::run(Some(Path::new(prefix))),
        ["dist"] => dist::run().map(drop),
        ["dist", "check"] => dist_check::run(None),
        ["dist", "check", way] => dist_check::run(Some(way)),
        ["demo"] => demo::run(),
        ["test", rest @ ..] => check::test(rest),
        ["lint"] => check::lint(),
        ["bench", "html"] => bench::html("100000"),
        ["bench", "html", tests] => bench::html(tests),
        ["bench", rest @ ..] => bench::run(rest),
        ["matrix"] => matrix::run(""),
        ["matrix", word] => matrix::run(word),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("cannot understand `{}`\n\n{USAGE}", arguments.join(" ")),
    }
}
