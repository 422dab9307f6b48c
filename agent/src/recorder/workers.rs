//! Threads that outlive the test that started them. They go on running methods that they entered
//! long ago, and so hit no probe.

use rustc_hash::FxHashSet;
use testsift_trace::{ScopeId, Use, UseId};

use super::{JVM_SCOPE, Recorder};
use crate::jvm::{Env, Field, MethodId, Object, Weak};
use crate::origin::Origin;
use crate::state::SlotId;

const DEPTH: usize = 256;

struct Worker {
    thread: Weak,
    /// The scopes whose results may be in its local variables.
    sources: Vec<ScopeId>,
    /// The state that they could reach, and that it may yet fill.
    slots: Vec<SlotId>,
    /// The probed code on its stack, and how long it had run when that was taken.
    code: Vec<UseId>,
    cpu_time: Option<i64>,
    was_in_project_code: bool,
    /// Where it waited when its stack was taken, if that held only the JDK's code, as in an idle pool.
    idle_at: Option<(Field, u32)>,
}

/// The identity of what a thread is parked on.
fn blocker(thread: Object, field: &Field) -> Option<u32> {
    field.read_object(thread).map(Object::identity_hash)
}

#[derive(Default)]
pub struct Workers {
    all: Vec<Worker>,
    /// The test that ended last and the containers that ended after it, and the state that they could reach.
    last_nodes: Vec<(ScopeId, FxHashSet<SlotId>)>,
}

impl Workers {
    pub fn threads(&self) -> Vec<&Weak> {
        self.all.iter().map(|worker| &worker.thread).collect()
    }

    pub fn node_ended(&mut self, id: ScopeId, slots: FxHashSet<SlotId>, is_container: bool) {
        if !is_container {
            self.last_nodes.clear();
        }
        self.last_nodes.push((id, slots));
    }
}

impl Recorder {
    pub fn thread_started(&mut self, env: Env, thread: Object) {
        self.collect_hits(env, false);
        // The build tool's and JUnit's threads start before any code of the user's has run.
        if self.open.len() == 1 && self.open[0].slots.is_empty() {
            return;
        }
        let starters = self.active().filter(|scope| scope.id != JVM_SCOPE);
        let sources = starters
            .map(|scope| {
                scope.is_cited = true;
                scope.id
            })
            .collect();
        self.workers.all.push(Worker {
            thread: thread.downgrade(),
            sources,
            slots: Vec::new(),
            code: Vec::new(),
            cpu_time: None,
            was_in_project_code: false,
            idle_at: None,
        });
    }

    pub(super) fn credit_workers(&mut self, env: Env) {
        let mut workers = std::mem::take(&mut self.workers.all);
        let has_ended =
            |worker: &mut Worker| env.scoped(DEPTH as i32, |env| self.credit_worker(env, worker).is_none());
        workers.extract_if(.., has_ended).for_each(|worker| worker.thread.release(env));
        self.workers.all = workers;
    }

    /// `None` once the thread has ended.
    fn credit_worker(&mut self, env: Env, worker: &mut Worker) -> Option<()> {
        let thread = worker.thread.get(env)?;
        let is_idle = worker.idle_at.as_ref().is_some_and(|(field, at)| blocker(thread, field) == Some(*at));
        if is_idle || env.current_thread().is_some_and(|current| current.is_same(thread)) {
            return Some(());
        }
        // A thread that has not run is where it was, and asking for its stack is slow.
        let time = thread.cpu_time();
        if time.is_none() || std::mem::replace(&mut worker.cpu_time, time) != time {
            let stack = env.stack(Some(thread), 0..DEPTH)?;
            worker.code = stack.iter().filter_map(|&method| self.code_of(env, method)).collect();
            let is_jdks = stack.iter().all(|&method| {
                self.classes.frame(env, method).is_some_and(|frame| frame.origin == Origin::Jdk)
            });
            let field = is_jdks.then(|| thread.field_named("parkBlocker")).flatten();
            let parked = field.and_then(|field| blocker(thread, &field).map(|at| (field, at)));
            // It may have moved on between the two looks.
            worker.idle_at = parked.filter(|_| time.is_some() && thread.cpu_time() == time);
        }
        worker.code.iter().for_each(|&code| self.credit(code));
        let in_project_code = worker.code.iter().any(|&code| self.symbols.is_project_code(code));
        if in_project_code {
            for (id, slots) in self.workers.last_nodes.iter().filter(|_| !worker.was_in_project_code) {
                worker.sources.push(*id);
                worker.slots.extend(slots);
            }
            for scope in self.active() {
                scope.inherits.extend(&worker.sources);
                scope.slots.extend(&worker.slots);
            }
        }
        worker.was_in_project_code = in_project_code;
        Some(())
    }

    fn code_of(&mut self, env: Env, method: MethodId) -> Option<UseId> {
        let frame = self.classes.frame(env, method)?;
        self.symbols.find(&match frame.origin {
            Origin::Project => Use::Method { class: frame.class.into(), method: frame.method().into() },
            Origin::Library => Use::Class(frame.class.into()),
            _ => return None,
        })
    }
}
