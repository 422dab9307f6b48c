//! Splits test classes over the jobs of a CI matrix. See `docs/ci.md`.
//!
//! A class's shard follows from its name and the plan file alone. Jobs may differ in their stores, and so
//! in what they select, and still each class has exactly one job that runs it or has proof to skip it.

mod plan;
mod receipt;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
pub use plan::ShardPlan;
pub use receipt::Receipt;
use serde::{Deserialize, Serialize};

use crate::fingerprint::of_bytes;
use crate::protocol::{Flag, Request};
use crate::words::{count, dotted, number};

pub const VARIABLE: &str = "TESTSIFT_SHARD";
pub const PLAN_VARIABLE: &str = "TESTSIFT_SHARD_PLAN";
/// The shard of the build that `testsift split` starts. It selects, and has no class.
pub const PLANNING: &str = "planning";
pub const MOST_SHARDS: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let is_valid = |it: &Self| (1..=it.count).contains(&it.index) && it.count <= MOST_SHARDS;
        text.split_once('/').and_then(parse).filter(is_valid).with_context(|| {
            format!("there is no shard `{text}`; write 2/8 for the second of eight, counting from 1 to at most {MOST_SHARDS}")
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The part of a test task that falls to this build.
pub enum Portion {
    Planning,
    Shard(Shard, Option<ShardPlan>),
    /// Every shard runs the whole task, for this reason.
    Unsplit(&'static str),
}

impl Portion {
    /// `None` in a build without shards. A job that cannot read the plan gets an error, and so runs all tests:
    /// any other split would leave a gap between it and the jobs that could.
    pub fn of(request: &Request) -> Result<Option<Self>> {
        let typed = |text: &Option<String>| {
            text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned)
        };
        let shard: Shard = match typed(&request.shard) {
            None => return Ok(None),
            Some(text) if text == PLANNING => return Ok(Some(Self::Planning)),
            Some(text) => text.parse()?,
        };
        let plan =
            typed(&request.shard_plan).map(|path| read_plan(&request.root.join(path), shard)).transpose()?;
        Receipt { shard, plan: plan.as_ref().map(ShardPlan::id) }.leave_in(&request.root);
        let obstacle = [
            (Flag::Named, "its tests were asked for by name"),
            (Flag::CoverageGate, "JaCoCo's coverage check needs every test"),
            (Flag::NotJunit, "it does not find its tests by class"),
        ];
        let obstacle = obstacle.into_iter().find(|(flag, _)| request.flags.contains(flag));
        Ok(Some(obstacle.map_or(Self::Shard(shard, plan), |(_, reason)| Self::Unsplit(reason))))
    }

    /// `owner` is the internal name of a top-level class.
    pub fn holds(&self, owner: &str) -> bool {
        match self {
            Self::Planning => false,
            Self::Unsplit(_) => true,
            Self::Shard(shard, plan) => {
                let by_name = || 1 + (of_bytes(owner.as_bytes()) % u64::from(shard.count)) as u32;
                plan.as_ref().and_then(|plan| plan.shard_of(&dotted(owner))).unwrap_or_else(by_name)
                    == shard.index
            }
        }
    }

    /// What becomes of the selected classes.
    pub fn line<'a>(&self, selected: impl Iterator<Item = &'a str> + Clone) -> String {
        let (own, all) = (selected.clone().filter(|owner| self.holds(owner)).count(), selected.count());
        match self {
            Self::Planning => {
                format!("running no tests: this build only plans shards for {}", count(all, "class"))
            }
            Self::Unsplit(reason) => format!("every shard runs this task whole: {reason}"),
            Self::Shard(shard, plan) => {
                let split = receipt::split(plan.as_ref().map(ShardPlan::id));
                format!(
                    "shard {shard} takes {} of {}, split {split}",
                    number(own),
                    count(all, "selected class")
                )
            }
        }
    }
}

fn read_plan(path: &Path, shard: Shard) -> Result<ShardPlan> {
    let plan =
        ShardPlan::read(path).with_context(|| format!("cannot read the shard plan {}", path.display()))?;
    ensure!(
        plan.shards == shard.count,
        "{} plans {}, and this is shard {shard}",
        path.display(),
        count(plan.shards as usize, "shard")
    );
    Ok(plan)
}
