//! What runs in one test task, and what `record` must know of that.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use testsift_trace::owner_of;

use super::order::order;
use super::{Changes, Decision, Reason, Selection, Turn, select};
use crate::fingerprint::{Fingerprint, Input, World};
use crate::protocol::Flag;
use crate::store::{self, Cache, History};
use crate::summary::Savings;
use crate::target::{Target, real};

const PLAN_FILE: &str = "plan";

/// What `record` needs to know about the selection that started a run.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub target: Target,
    pub all_code: Fingerprint,
    pub selection: Selection,
    /// In an audit: the tests that `select` would have skipped, and the classes that it would have left out.
    pub audited: Option<HashMap<String, Proof>>,
    /// The history's latest run before this one.
    pub last_run: u32,
    /// Empty where the build's own order stands.
    pub order: Vec<Turn>,
}

/// What would run now.
pub struct Choice {
    pub selection: Selection,
    pub order: Vec<Turn>,
    /// What has changed for the tests that run.
    pub(super) changed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Proof {
    /// No class has changed since.
    pub on_same_code: bool,
}

impl Plan {
    pub(super) fn save(&self, run: &Path) -> Result<()> {
        Ok(fs::write(run.join(PLAN_FILE), store::pack(self)?)?)
    }

    /// The plan of a run, and when the run began by the file system's clock.
    pub fn load(run: &Path) -> Result<(Self, SystemTime)> {
        let file = run.join(PLAN_FILE);
        let packed = fs::read(&file)
            .with_context(|| format!("{} is not a run that `select` started", run.display()))?;
        Ok((store::unpack(&packed)?, fs::metadata(file)?.modified()?))
    }

    /// Only a build can check the properties and variables of traces that were imported since.
    pub fn can_judge(&self, history: &History) -> bool {
        let salts = || self.target.twins.iter().chain([&self.target]).map(|target| target.salt);
        history.runs.values().all(|run| salts().any(|salt| salt == run.salt))
    }

    /// Whether it is for this checkout, and its test classes are still there.
    pub fn is_compiled_in(&self, root: &Path) -> bool {
        self.target.root == real(root) && self.target.test_class_dirs.iter().any(|folder| folder.exists())
    }

    pub fn savings(&self) -> Savings {
        let proofs = || self.selection.values().filter(|it| !it.elsewhere).flat_map(|class| class.skipped());
        Savings { tests: proofs().count(), micros: proofs().map(|(_, proof)| proof.micros).sum() }
    }
}

impl World<'_> {
    pub fn select(&mut self, history: &History, cache: &Cache) -> Result<Choice> {
        if Changes::need_classes(history, self) {
            self.class_path.load_classes(cache)?;
        }
        let changes = Changes::new(history, self);
        let owners = self.class_path.classes_in(&self.target.test_class_dirs).map(owner_of).collect();
        let selection = select(history, &changes, owners, &self.settings, jiff::Timestamp::now().as_second());
        let mut latest = Vec::new();
        for (class, selected) in
            selection.iter().filter_map(|(owner, selected)| Some((history.classes.get(owner)?, selected)))
        {
            latest
                .extend(class.rosters.last().filter(|_| selected.open.is_some()).map(|roster| &roster.trace));
            let changed = selected
                .tests
                .iter()
                .filter(|(_, decision)| matches!(decision, Decision::Run(Reason::Changed(_))));
            latest.extend(changed.filter_map(|(name, _)| class.tests.get(name)?.last()));
        }
        let mut named = BTreeSet::new();
        let inputs = changes.inputs_of(latest).into_iter().map(Input::to_string);
        let changed = inputs.filter(|input| named.insert(input.clone())).collect();
        let is_ordered = self.settings.prioritise
            && !self.target.has(Flag::OwnOrder)
            && !history.classes.is_empty()
            && selection.values().any(|class| class.runs());
        let order =
            if is_ordered { order(&selection, history, &changes, &self.class_path.code) } else { Vec::new() };
        Ok(Choice { selection, order, changed })
    }
}
