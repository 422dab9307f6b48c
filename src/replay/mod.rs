//! Replays a checkout's recent commits with and without selection: see `docs/replay.md`.

mod bound;
mod build;
mod command;
mod commit;
mod copy;
mod failures;
mod impact;
mod junit;
mod model;
mod peer;
mod progress;
mod source;
mod stopwatch;
mod text;
mod totals;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;
use command::BuildCommand;
use commit::Replayer;
use model::Report;
use peer::Peer;
pub use progress::Order;
pub use source::Source;
pub use stopwatch::Stopwatch;
use workspace::Workspace;

use crate::words;

/// Carries out the order, or what an earlier call left of it.
pub fn replay(source: &Source, order: Order, folder: Option<PathBuf>, restart: bool) -> Result<Report> {
    let command = BuildCommand::new(&order.command, source)?;
    let peers = Peer::all(&order.peers, source)?;
    let workspace = Workspace::open(source, folder)?;
    let mut progress = workspace.resume(order, restart)?;
    let (done, all) = (progress.rows.len(), progress.order.commits.len());
    say(&match done {
        0 => format!("replaying {} in {}", words::count(all, "commit"), workspace.folder.display()),
        _ => format!("resuming after {done} of {all} commits in {}", workspace.folder.display()),
    });
    let replayer = Replayer { source, command: &command, peers: &peers, workspace: &workspace };
    while progress.rows.len() < all {
        let row = replayer.next_commit(&mut progress)?;
        say(&format!("{} {}", progress.position(), text::outcome(&row)));
        progress.rows.push(row);
        workspace.save(&progress)?;
    }
    Ok(Report::of(&progress))
}

/// Progress goes to stderr, which leaves stdout to the report.
fn say(line: &str) {
    eprintln!("testsift  {}", words::printable(line));
}
