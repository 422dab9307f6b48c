//! The selected classes that a shard takes its own from.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Tally;
use crate::protocol::{Flag, Request};
use crate::shard::Portion;

#[derive(Serialize, Deserialize)]
pub struct Offered {
    shard: Option<String>,
    plan: Option<String>,
    classes: Vec<String>,
}

impl Tally {
    /// Gives the shard's line, unless that can wait for the sum.
    pub fn offer<'a>(
        &mut self,
        request: &Request,
        portion: &Portion,
        classes: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<String> {
        if !request.flags.contains(&Flag::SeveralTasks) || matches!(portion, Portion::Unsplit(_)) {
            return Some(portion.line(classes));
        }
        let classes = classes.map(str::to_owned).collect();
        self.offered =
            Some(Offered { shard: request.shard.clone(), plan: request.shard_plan.clone(), classes });
        None
    }
}

impl Offered {
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.classes.extend(other.classes);
        self
    }

    pub(super) fn line(&self, root: &Path) -> Result<Option<String>> {
        let (shard, shard_plan) = (self.shard.clone(), self.plan.clone());
        let portion = Portion::of(&Request { root: root.into(), shard, shard_plan, ..Request::default() })?;
        Ok(portion.map(|portion| portion.line(self.classes.iter().map(String::as_str))))
    }
}
