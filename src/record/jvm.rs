//! One JVM's trace file, read back.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Node, Outcome, Record, Role, Scope, TRACE_EXTENSION, Use, UseId};

use crate::fingerprint::ForeignTypes;
use crate::target::{Target, real};

#[derive(Default)]
pub struct Jvm {
    /// Why nothing in the file proves a pass.
    pub fault: Option<String>,
    /// Numbered in the order in which they were first met.
    pub uses: FxHashMap<UseId, Use>,
    pub scopes: Vec<Scope>,
    pub library_needs: FxHashMap<String, Vec<String>>,
    pub unprobed: FxHashSet<String>,
    pub ordered: FxHashSet<String>,
    pub scans_openly: bool,
    /// The agent said that it cannot trace these tests, so earlier traces of them are in doubt too.
    pub gave_up: bool,
    foreign_types: Vec<(String, Vec<String>, Vec<String>)>,
    started: Vec<String>,
}

impl Jvm {
    pub fn read_all(run: &Path, target: &Target) -> Result<Vec<Self>> {
        let mut paths = fs::read_dir(run)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == TRACE_EXTENSION));
        paths.sort();
        paths.par_iter().map(|path| Ok(Self::read(&fs::read(path)?, target))).collect()
    }

    fn read(bytes: &[u8], target: &Target) -> Self {
        let (mut jvm, mut ended, mut has_jacoco) = (Self::default(), false, false);
        for record in Record::read_all(bytes) {
            match record {
                // Java 8 runs from the `jre` folder inside its home.
                Record::Start { java_home }
                    if !real(Path::new(&java_home)).starts_with(&target.java_home) =>
                {
                    jvm.fault = Some(format!(
                        "they ran on {java_home}, and the build named {}",
                        target.java_home.display()
                    ));
                }
                Record::Start { .. } => {}
                Record::Use { id, what } => drop(jvm.uses.insert(id, what)),
                Record::Library { class, needs } => drop(jvm.library_needs.insert(class, needs)),
                Record::ForeignType { class, supertypes, methods } => {
                    jvm.foreign_types.push((class, supertypes, methods))
                }
                Record::Unprobed { class } => drop(jvm.unprobed.insert(class)),
                Record::Ordered { class } => drop(jvm.ordered.insert(class)),
                Record::OpenScan => jvm.scans_openly = true,
                Record::Jacoco => has_jacoco = true,
                Record::Started { owner } => jvm.started.push(owner),
                Record::Scope(scope) => jvm.scopes.push(scope),
                Record::Untraceable(reason) => {
                    jvm.fault.get_or_insert(reason);
                    jvm.gave_up = true;
                }
                Record::End => ended = true,
            }
        }
        if !ended {
            jvm.fault.get_or_insert("a test JVM stopped early, or its trace file is damaged".into());
        } else if !jvm.is_closed() {
            jvm.fault.get_or_insert("a trace file is incomplete".into());
        } else if target.jacoco.is_some() && !has_jacoco {
            jvm.fault.get_or_insert("the coverage of this release of JaCoCo cannot be kept".into());
        }
        jvm
    }

    /// Whether every use and scope that the file cites is in it.
    fn is_closed(&self) -> bool {
        let ids: FxHashSet<_> = self.scopes.iter().map(|scope| scope.id).collect();
        self.scopes.iter().all(|scope| {
            scope.uses.iter().all(|id| self.uses.contains_key(id))
                && scope.inherits.iter().all(|id| ids.contains(id))
        })
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.scopes.iter().filter_map(|scope| match &scope.role {
            Role::Test(node) | Role::Container(node) => Some(node),
            _ => None,
        })
    }

    /// In a file that proves nothing: the classes that failed or never finished. Their earlier
    /// passes are no proof any more.
    pub fn unproven_owners(&self) -> BTreeSet<&String> {
        if self.fault.is_none() {
            return BTreeSet::new();
        }
        let failed = self.nodes().filter(|node| node.outcome == Outcome::Failed).map(|node| &node.owner);
        let finished: FxHashSet<_> =
            self.nodes().filter(|node| node.method.is_none()).map(|node| &node.owner).collect();
        failed
            .chain(self.started.iter().filter(|owner| !finished.contains(owner)))
            .chain(self.started.last())
            .collect()
    }

    pub fn describe_foreign_types(&self, known: &mut ForeignTypes) {
        for (class, supertypes, methods) in &self.foreign_types {
            let described = known.entry(class.clone()).or_default();
            described.supertypes.extend(supertypes.iter().cloned());
            described.methods.extend(methods.iter().cloned());
        }
    }
}
