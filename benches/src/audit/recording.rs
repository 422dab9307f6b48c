//! The traces of the unmutated checkout, and what they select for a mutant.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::names::{TestMethods, Verdict};
use crate::checkout::{Checkout, remove_folder};
use crate::mutant::{Patched, with_unknown_attribute};
use crate::protocol::{Answer, Request};
use crate::report::{Case, Status, Test};

pub struct Recording<'a> {
    pub checkout: &'a Checkout,
    pub request: Request,
    pub cases: Vec<Case>,
    /// The answer when nothing has changed.
    pub idle: Answer,
    /// Tells which binary made a selection.
    pub binary: String,
    /// For a build with a mutant.
    pub limit: Duration,
    methods: TestMethods,
    class_level_shares: RefCell<HashMap<PathBuf, f64>>,
}

impl<'a> Recording<'a> {
    /// Starts from an empty store, since the binary may not be the one that recorded last.
    pub fn new(checkout: &'a Checkout) -> Result<Self> {
        remove_folder(&checkout.store())?;
        let (run, mut requests) = checkout.capture()?;
        ensure!(requests.len() == 1, "the command runs {} test tasks; narrow it to one", requests.len());
        let has_run = run.cases.iter().any(|case| case.status == Status::Passed);
        ensure!(has_run, "no test passed; see {}", checkout.output().display());
        let request = requests.remove(0);
        let idle = request.select(&checkout.testsift)?;
        println!(
            "recorded   {} tests; unchanged, it runs {:?}",
            run.cases.len(),
            Vec::from_iter(&idle.run_classes)
        );
        Ok(Self {
            checkout,
            idle,
            cases: run.cases,
            binary: blake3::hash(&fs::read(&checkout.testsift)?).to_hex()[..12].to_owned(),
            limit: Duration::from_secs_f64(10.0 + 5.0 * run.process.cost.wall),
            methods: TestMethods::read(&request.test_class_dirs)?,
            class_level_shares: RefCell::default(),
            request,
        })
    }

    pub fn main_classes(&self) -> Result<PathBuf> {
        let Request { class_path, test_class_dirs, .. } = &self.request;
        let folder = class_path.iter().find(|path| path.is_dir() && !test_class_dirs.contains(path));
        folder.cloned().context("the class path has no folder of main classes; name one with --classes")
    }

    pub fn select(&self) -> Result<Answer> {
        self.request.select(&self.checkout.testsift)
    }

    pub fn verdict(&self, answer: &Answer, test: &Test) -> Verdict {
        self.methods.verdict(answer, test)
    }

    /// A test in doubt counts as selected, so the share is never flattering.
    pub fn share(&self, answer: &Answer) -> f64 {
        self.share_of(|test| self.verdict(answer, test) != Verdict::Skipped)
    }

    /// The share in every test class that uses this class at all. Nothing else may be patched.
    pub fn class_level_share(&self, file: &Path) -> Result<f64> {
        if let Some(known) = self.class_level_shares.borrow().get(file) {
            return Ok(*known);
        }
        let _patched = Patched::new(self.checkout, file, with_unknown_attribute)?;
        let answer = self.select()?;
        let share = self.share_of(|test| answer.run_classes.contains(&test.owner));
        self.class_level_shares.borrow_mut().insert(file.to_owned(), share);
        Ok(share)
    }

    /// Tests count as reports count them, one per invocation, and without the disabled ones.
    fn share_of(&self, is_selected: impl Fn(&Test) -> bool) -> f64 {
        let executed = || self.cases.iter().filter(|case| case.status != Status::Skipped);
        executed().filter(|case| is_selected(&case.test)).count() as f64 / executed().count() as f64
    }
}
