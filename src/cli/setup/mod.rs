//! Commands that get testsift going in a project or a shell.

mod build_file;
mod doctor;
mod init;
mod pom;
mod script;
mod source;
mod xml;

use std::env;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Subcommand)]
pub enum Command {
    /// Add the plugin to the root build of this Maven or Gradle project
    Init,
    /// Check this machine and this project, and say how to mend what is wrong
    Doctor,
    /// Print the script that completes testsift's commands in a shell
    Completions { shell: Shell },
}

pub fn execute(command: Command) -> Result<Vec<String>> {
    match command {
        Command::Init => init::init(&env::current_dir()?),
        Command::Doctor => doctor::doctor(&env::current_dir()?).map(|()| Vec::new()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut super::Cli::command(), "testsift", &mut script);
            Ok(String::from_utf8(script)?.lines().map(str::to_owned).collect())
        }
    }
}
