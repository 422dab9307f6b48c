//! Credits what running code uses to the scopes that are open, and writes them out as they close.
//!
//! There is one timeline for all threads. Whatever happens is credited to every open scope that has
//! no open child, so where tests overlap, each is credited with the work of all.

mod coverage;
mod loading;
mod overwrites;
mod scopes;
mod sharing;
mod symbols;
mod workers;

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Brief, Members, Record, Role, Scope, ScopeId, TRACE_EXTENSION, Use, UseId, Writer};

use crate::bridge::Page;
use crate::classes::Classes;
use crate::jvm::Env;
use crate::state::{SlotId, State};
use scopes::OpenScope;
pub use sharing::Key;
pub use symbols::Site;
use symbols::Symbols;

const JVM_SCOPE: ScopeId = 0;

pub struct Recorder {
    /// `None` once the file has ended, or a write has failed.
    out: Option<Writer<BufWriter<File>>>,
    pub classes: Classes,
    symbols: Symbols,
    pages: Vec<Page>,
    /// Oldest first, starting with the JVM's own.
    open: Vec<OpenScope>,
    last_scope: ScopeId,
    frameworks: FxHashMap<&'static str, FxHashSet<UseId>>,
    described_types: FxHashSet<String>,
    reflections: FxHashMap<(usize, Members), UseId>,
    shared: FxHashMap<Key, sharing::Shared>,
    state: State,
    overwrites: overwrites::Overwrites,
    /// Those that a test has changed.
    filled: FxHashSet<SlotId>,
    workers: workers::Workers,
    coverage: coverage::Coverage,
}

impl Recorder {
    pub fn new(run: &Path, brief: Arc<Brief>) -> io::Result<Self> {
        // Process ids come round again when every class gets a JVM of its own.
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let file = File::create_new(run.join(format!("{time}-{}.{TRACE_EXTENSION}", std::process::id())))?;
        Ok(Self {
            out: Some(Writer::new(BufWriter::with_capacity(1 << 16, file))),
            classes: Classes::new(brief),
            symbols: Symbols::default(),
            pages: Vec::new(),
            open: vec![OpenScope::new(JVM_SCOPE, Role::Jvm, None)],
            last_scope: JVM_SCOPE,
            frameworks: FxHashMap::default(),
            described_types: FxHashSet::default(),
            reflections: FxHashMap::default(),
            shared: FxHashMap::default(),
            state: State::default(),
            overwrites: overwrites::Overwrites::default(),
            filled: FxHashSet::default(),
            workers: workers::Workers::default(),
            coverage: coverage::Coverage::default(),
        })
    }

    pub fn add_page(&mut self, page: Page) {
        self.pages.push(page);
    }

    pub fn state(&mut self) -> &mut State {
        &mut self.state
    }

    /// A file that lacks its end proves nothing, so a failed write needs no other handling.
    pub fn write(&mut self, record: &Record) {
        if self.out.as_mut().is_some_and(|out| out.write(record).is_err()) {
            self.out = None;
        }
    }

    fn write_scope(
        &mut self,
        id: ScopeId,
        role: Role,
        uses: &FxHashSet<UseId>,
        inherits: &FxHashSet<ScopeId>,
    ) {
        for &id in uses {
            if let Some(what) = self.symbols.take_unwritten(id) {
                self.write(&Record::Use { id, what });
            }
        }
        let (uses, inherits) = (uses.iter().copied().collect(), inherits.iter().copied().collect());
        self.write(&Record::Scope(Scope { id, role, uses, inherits }));
    }

    fn new_scope_id(&mut self) -> ScopeId {
        self.last_scope += 1;
        self.last_scope
    }

    /// The scopes that are credited with what happens now.
    fn active(&mut self) -> impl Iterator<Item = &mut OpenScope> {
        self.open.iter_mut().filter(|scope| scope.children == 0)
    }

    /// Credits the probes that were hit since the last call. This must come before the running scopes
    /// change, which is what `at_boundary` says, and before their work is looked at.
    fn collect_hits(&mut self, env: Env, at_boundary: bool) {
        let mut hits = Vec::with_capacity(256);
        self.pages.iter().for_each(|page| page.drain(env, self.probes(), at_boundary, &mut hits));
        self.active().for_each(|scope| scope.uses.reserve(hits.len()));
        hits.into_iter().for_each(|probe| self.credit(self.symbols.probes[probe as usize]));
        if at_boundary {
            self.collect_coverage(env);
        }
    }

    fn credit(&mut self, id: UseId) {
        let slots = self.symbols.slots(id);
        for scope in self.open.iter_mut().filter(|scope| scope.children == 0) {
            if scope.uses.insert(id) {
                scope.slots.extend(slots.iter().filter(|&&slot| !self.state.is_constant(slot)));
            }
            scope.unchecked |= !slots.is_empty();
        }
    }

    pub fn add(&mut self, what: Use) {
        let id = self.symbols.intern(what);
        self.credit(id);
    }

    /// Adds a look at a class's members, and remembers it by the class's number.
    pub fn reflect(&mut self, class: usize, members: Members, what: Use) {
        let id = self.symbols.intern(what);
        self.reflections.insert((class, members), id);
        self.credit(id);
    }

    /// Repeats a remembered look, as frameworks do by the thousand. Says whether there was one.
    pub fn reflect_again(&mut self, class: usize, members: Members) -> bool {
        self.reflections.get(&(class, members)).copied().map(|id| self.credit(id)).is_some()
    }

    /// Whether any scope has used this.
    pub fn knows(&self, what: &Use) -> bool {
        self.symbols.find(what).is_some()
    }

    /// For what every test in this JVM depends on.
    pub fn add_to_jvm(&mut self, what: Use) {
        let id = self.symbols.intern(what);
        self.open[0].uses.insert(id);
    }

    /// For what every user of a framework depends on.
    pub fn add_to_framework(&mut self, name: &'static str, what: Use) {
        let id = self.symbols.intern(what);
        self.frameworks.entry(name).or_default().insert(id);
    }

    /// The JVM is shutting down. With a test still open, the file is left without its end.
    pub fn finish(&mut self, env: Env) {
        self.restore_coverage(env);
        self.collect_hits(env, false);
        if self.open.iter().all(|scope| scope.node().is_none()) {
            for (name, uses) in std::mem::take(&mut self.frameworks) {
                let id = self.new_scope_id();
                self.write_scope(id, Role::Framework(name.into()), &uses, &FxHashSet::default());
            }
            for index in 0..self.open.len() {
                let OpenScope { id, role, uses, inherits, .. } = self.open[index].clone();
                self.write_scope(id, role, &uses, &inherits);
            }
            self.write(&Record::End);
        }
        self.out = None;
    }
}
