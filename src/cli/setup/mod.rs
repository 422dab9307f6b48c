//! Commands that get testsift going in a project or a shell.

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

#[derive(Subcommand)]
pub enum Command {
    /// Print the script that completes testsift's commands in a shell
    Completions { shell: Shell },
}

pub fn execute(command: Command) -> Result<Vec<String>> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut super::Cli::command(), "testsift", &mut script);
            Ok(String::from_utf8(script)?.lines().map(str::to_owned).collect())
        }
    }
}
