//! Opening and closing scopes: tests, their containers, and work done once.

use std::thread::{self, ThreadId};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Node, Outcome, Record, Role, ScopeId, UseId};

use super::{JVM_SCOPE, Key, Recorder};
use crate::jvm::Env;
use crate::state::SlotId;

#[derive(Clone)]
pub struct OpenScope {
    pub id: ScopeId,
    pub role: Role,
    /// The scope that waits for this one.
    pub parent: Option<ScopeId>,
    pub children: u32,
    pub uses: FxHashSet<UseId>,
    pub inherits: FxHashSet<ScopeId>,
    pub slots: FxHashSet<SlotId>,
    /// The static fields that it assigned after an earlier test had read them, and what they held before.
    pub displaced: FxHashMap<SlotId, u64>,
    /// Its code has reached state since that was last looked at.
    pub unchecked: bool,
    /// It put something into shared state, and can go on changing that through its own references.
    pub has_stored: bool,
    /// What later scopes ask for to receive this one's work.
    pub key: Option<Key>,
    /// Another scope has its number already, so it must be written even if it did nothing new.
    pub is_cited: bool,
    /// The scopes that receive its work when it closes.
    heirs: Vec<ScopeId>,
    thread: ThreadId,
    started: Instant,
}

impl OpenScope {
    pub fn new(id: ScopeId, role: Role, parent: Option<ScopeId>) -> Self {
        Self {
            id,
            role,
            parent,
            children: 0,
            uses: FxHashSet::default(),
            inherits: FxHashSet::default(),
            slots: FxHashSet::default(),
            displaced: FxHashMap::default(),
            unchecked: false,
            has_stored: false,
            key: None,
            is_cited: false,
            heirs: Vec::new(),
            thread: thread::current().id(),
            started: Instant::now(),
        }
    }

    pub fn node(&self) -> Option<&Node> {
        match &self.role {
            Role::Test(node) | Role::Container(node) => Some(node),
            _ => None,
        }
    }

    pub fn note_overwrite(&mut self) {
        if let Role::Test(node) | Role::Container(node) = &mut self.role {
            node.overwrites = true;
        }
    }

    pub fn is_test(&self) -> bool {
        matches!(self.role, Role::Test(_))
    }

    pub fn is_on_this_thread(&self) -> bool {
        self.id != JVM_SCOPE && self.thread == thread::current().id()
    }
}

impl Recorder {
    /// The open tests and containers, newest first.
    pub fn nodes(&self) -> impl Iterator<Item = (&OpenScope, &Node)> {
        self.open.iter().rev().filter_map(|scope| Some((scope, scope.node()?)))
    }

    /// Whether nothing is going on but the JVM's own work.
    pub fn is_between_tests(&self) -> bool {
        self.open.len() == 1
    }

    pub fn scope(&mut self, id: ScopeId) -> Option<&mut OpenScope> {
        self.open.iter_mut().rfind(|scope| scope.id == id)
    }

    pub fn node(&mut self, id: ScopeId) -> Option<&mut Node> {
        match &mut self.scope(id)?.role {
            Role::Test(node) | Role::Container(node) => Some(node),
            _ => None,
        }
    }

    pub(super) fn innermost(&self) -> Option<&OpenScope> {
        self.open.iter().rfind(|scope| scope.is_on_this_thread())
    }

    /// The open scopes around one, innermost first, without the JVM's.
    pub(super) fn ancestors(&self, scope: &OpenScope) -> impl Iterator<Item = &OpenScope> {
        let parent = |scope: &OpenScope| self.open[1..].iter().find(|open| Some(open.id) == scope.parent);
        std::iter::successors(parent(scope), move |scope| parent(scope))
    }

    fn push(&mut self, scope: OpenScope) -> ScopeId {
        if let Some(parent) = scope.parent.and_then(|parent| self.scope(parent)) {
            parent.children += 1;
        }
        let id = scope.id;
        self.open.push(scope);
        id
    }

    /// Opens a test or a container.
    pub fn open_node(&mut self, env: Env, role: Role, parent: Option<ScopeId>) -> ScopeId {
        self.collect_hits(env, true);
        let mut scope = OpenScope::new(self.new_scope_id(), role, Some(parent.unwrap_or(JVM_SCOPE)));
        scope.inherits.extend(scope.parent);
        match (parent, scope.node()) {
            (Some(parent), _) => self.check_before_child(env, parent),
            (None, Some(node)) => self.write(&Record::Started { owner: node.owner.clone() }),
            (None, None) => {}
        }
        let id = self.push(scope);
        self.credit_workers(env);
        id
    }

    pub fn note_outcome(&mut self, id: ScopeId, outcome: Outcome) {
        if let Some(node) = self.node(id).filter(|node| node.outcome != Outcome::Failed) {
            node.outcome = outcome;
        }
    }

    /// The JUnit Platform failed outside any class.
    pub fn fail_jvm(&mut self) {
        self.write(&Record::Untraceable("a test engine failed".into()));
    }

    /// Opens a scope for work that is done once. Whoever was running receives it.
    pub fn open_shared(&mut self, env: Env, role: Role, key: Option<Key>) {
        self.collect_hits(env, true);
        let waiting =
            self.innermost().map(|scope| scope.id).or((self.open[0].children == 0).then_some(JVM_SCOPE));
        let mut scope = OpenScope::new(self.new_scope_id(), role, waiting);
        scope.heirs = match waiting {
            // A runner is built for its own tests, not for the JVM that looks for them.
            Some(JVM_SCOPE) if matches!(key, Some(Key::Runner(_))) => Vec::new(),
            Some(waiting) => vec![waiting],
            None => self.active().map(|scope| scope.id).collect(),
        };
        scope.key = key;
        // An heir on another thread may close first.
        if waiting.is_none() {
            self.hand_over(&scope.heirs, scope.id);
            scope.is_cited = true;
        }
        self.push(scope);
    }

    pub fn open_initialiser(&mut self, env: Env, code: UseId) {
        let class = self.symbols.initialised[&code].clone();
        self.open_shared(env, Role::Initialiser { class }, None);
        self.credit(code);
    }

    /// Closes the innermost scope that `open_shared` opened on this thread.
    pub fn close_shared(&mut self, env: Env) {
        if let Some(id) = self.innermost().filter(|scope| scope.node().is_none()).map(|scope| scope.id) {
            self.close(env, id);
        }
    }

    pub fn close(&mut self, env: Env, id: ScopeId) {
        // A stack overflow, or a virtual thread that moved, can leave a child open.
        while let Some(child) = self.open.iter().rfind(|scope| scope.parent == Some(id)).map(|scope| scope.id)
        {
            self.note_outcome(child, Outcome::Failed);
            self.close(env, child);
        }
        let Some(index) = self.open.iter().position(|scope| scope.id == id) else { return };
        self.collect_hits(env, true);
        self.check_at_close(env, index);
        let mut scope = self.open.remove(index);
        self.note_leftovers(&mut scope);
        let was_container = !scope.is_test();
        if let Some(parent) = scope.parent.and_then(|parent| self.scope(parent)) {
            parent.children -= 1;
        }
        if let Role::Test(node) | Role::Container(node) = &mut scope.role {
            node.micros = scope.started.elapsed().as_micros() as u64;
            self.workers.node_ended(id, std::mem::take(&mut scope.slots), was_container);
        }
        let result = self.share(&mut scope);
        if result == id {
            self.write_scope(id, scope.role, &scope.uses, &scope.inherits);
        }
        self.hand_over(&scope.heirs, result);
    }

    fn hand_over(&mut self, heirs: &[ScopeId], result: ScopeId) {
        for heir in self.open.iter_mut().filter(|open| heirs.contains(&open.id)) {
            heir.inherits.insert(result);
        }
    }
}
