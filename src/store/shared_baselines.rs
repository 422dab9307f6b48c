//! The baselines that mean the same in every checkout: those of commits and names.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Baseline, Known, Store};
use crate::fingerprint::{Fingerprint, of};
use crate::outline::Outline;

/// As in the store, a module is a list of packages, and each list and package is there once.
#[derive(Default, Serialize, Deserialize)]
pub struct SharedBaselines {
    by_commit: Vec<(String, Baseline)>,
    by_name: Vec<(String, Baseline)>,
    modules: Vec<Vec<Fingerprint>>,
    packages: Vec<Outline>,
}

impl SharedBaselines {
    pub fn count(&self) -> usize {
        self.by_commit.len() + self.by_name.len()
    }

    fn module_ids(&self) -> BTreeSet<Fingerprint> {
        self.by_commit.iter().chain(&self.by_name).flat_map(|(_, it)| it.modules.values().copied()).collect()
    }

    /// Whether it holds every outline that it cites.
    pub fn is_well_formed(&self) -> bool {
        let packages: BTreeSet<_> = self.packages.iter().map(of).collect();
        self.module_ids().is_subset(&self.modules.iter().map(of).collect())
            && self.modules.iter().flatten().all(|id| packages.contains(id))
    }
}

impl Store {
    pub fn shared_baselines(&self) -> Result<SharedBaselines> {
        let (by_commit, by_name) = (self.baselines(Known::ByCommit)?, self.baselines(Known::ByName)?);
        let mut shared = SharedBaselines { by_commit, by_name, ..SharedBaselines::default() };
        shared.modules = shared.module_ids().into_iter().map(|id| self.saved(id)).collect::<Result<_>>()?;
        let packages: BTreeSet<_> = shared.modules.iter().flatten().collect();
        shared.packages = packages.into_iter().map(|&id| self.saved(id)).collect::<Result<_>>()?;
        Ok(shared)
    }

    /// Of two with one name, the later wins. Two builds of a commit may each have reached other modules.
    pub fn merge_baselines(&self, shared: &SharedBaselines) -> Result<()> {
        self.exclusively(|| {
            shared.packages.iter().try_for_each(|package| self.save_once(of(package), package))?;
            shared.modules.iter().try_for_each(|module| self.save_once(of(module), module))?;
            for (known, baselines) in [(Known::ByCommit, &shared.by_commit), (Known::ByName, &shared.by_name)]
            {
                for (name, theirs) in baselines.iter().rev() {
                    let own = self.baseline(known, name)?;
                    let mut both = [own.as_ref().unwrap_or(theirs), theirs];
                    both.sort();
                    let mut merged = both[1].clone();
                    if known == Known::ByCommit {
                        merged.modules = both.iter().flat_map(|it| it.modules.clone()).collect();
                    }
                    if own.as_ref() != Some(&merged) {
                        self.put_baseline(known, name, &merged)?;
                    }
                }
            }
            self.drop_surplus_baselines()?;
            self.sweep_outlines()
        })
    }
}
