//! TestNG's own runner. Its tests can depend on each other, so each class is one test.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use testsift_trace::{Node, Outcome, Role, ScopeId, owner_of};

use super::{class_from, dotted, inside_test};
use crate::hooks::Argument::{Parameter, This};
use crate::hooks::{Argument, Event, Hook, close_shared};
use crate::jvm::Object;
use crate::recorder::Key;

const WORKER: &[&str] =
    &["org/testng/internal/invokers/TestMethodWorker", "org/testng/internal/TestMethodWorker"];
const LISTENERS: &[&str] = &["org/testng/internal/TestListenerHelper"];
const RESULT: &[Argument] = &[Parameter("Lorg/testng/ITestResult;")];
const METHOD: &std::ffi::CStr = c"()Lorg/testng/ITestNGMethod;";
/// The statuses of an `ITestResult`.
const SUCCESS: i32 = 1;
const FAILURE: i32 = 2;
const SKIP: i32 = 3;

pub const HOOKS: &[Hook] = &[
    Hook::new(&["org/testng/TestNG"], &["run"], &[]).on_entry(start_run),
    Hook::new(&["org/testng/internal/ClassImpl"], &["getDefaultInstance"], &[This])
        .on_entry(make_instance)
        .on_exit(close_shared),
    Hook::new(WORKER, &["run"], &[This]).on_entry(start_work).on_exit(finish_work),
    Hook::new(LISTENERS, &["runTestListeners"], RESULT).on_entry(report_test),
    Hook::new(LISTENERS, &["runPostConfigurationListeners"], RESULT).on_entry(report_configuration),
];

thread_local! {
    /// For each worker on this thread's stack, the test that it opened.
    static WORKING: RefCell<Vec<Option<ScopeId>>> = const { RefCell::new(Vec::new()) };
}
static ANY_REPORTED: AtomicBool = AtomicBool::new(false);
static ANY_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether TestNG runs for the build itself, and not for the JUnit Platform or inside a test.
static IS_RUNNER: AtomicBool = AtomicBool::new(false);

fn start_run(event: &Event) -> Option<()> {
    let is_runner = event.recorder().nodes().next().is_none() && !super::platform::is_in_use();
    IS_RUNNER.fetch_or(is_runner, Ordering::Relaxed);
    Some(())
}

/// TestNG makes the instances of all classes before it runs any.
fn make_instance(event: &Event) -> Option<()> {
    let class = event.first.and_then(|class| class_from(class, c"getRealClass")).unwrap_or_default();
    let role = Role::Shared(format!("making the instance of {}", dotted(&class)));
    let key = IS_RUNNER.load(Ordering::Relaxed).then_some(Key::Runner(class));
    event.recorder().open_shared(event.env, role, key);
    Some(())
}

fn class_of(method: Object) -> Option<String> {
    class_from(method.call(c"getTestClass", c"()Lorg/testng/ITestClass;", &[])?, c"getRealClass")
}

fn start_work(event: &Event) -> Option<()> {
    WORKING.with_borrow_mut(|working| working.push(None));
    let worker = event.first.filter(|_| IS_RUNNER.load(Ordering::Relaxed) && !inside_test(event))?;
    let Some(class) = sole_class(worker) else {
        event.agent.give_up("TestNG's tests depend on groups or on other classes".into());
        return None;
    };
    let node = Node {
        owner: owner_of(&class).into(),
        name: dotted(&class),
        class: class.clone(),
        whole: true,
        has_arguments: true,
        ..Node::default()
    };
    let mut recorder = event.recorder();
    let id = recorder.open_node(event.env, Role::Test(node), None);
    recorder.receive(&Key::Runner(class));
    WORKING.with_borrow_mut(|working| working.last_mut().map(|last| *last = Some(id)))
}

/// The class that a worker's methods are in, if it can run without any other.
fn sole_class(worker: Object) -> Option<String> {
    let methods = worker.call(c"getTasks", c"()Ljava/util/List;", &[])?.items()?;
    let class = class_of(*methods.first()?)?;
    for method in methods {
        let names = |getter| method.call(getter, c"()[Ljava/lang/String;", &[]);
        let lineage = std::iter::successors(
            method.call(c"getTestClass", c"()Lorg/testng/ITestClass;", &[])?.call(
                c"getRealClass",
                c"()Ljava/lang/Class;",
                &[],
            ),
            |class| class.superclass(),
        );
        let lineage: Vec<_> = lineage.map(|class| dotted(&class.class_name())).collect();
        let is_own = |needed: String| {
            needed.rsplit_once('.').is_none_or(|(class, _)| lineage.iter().any(|own| own == class))
        };
        let alone = names(c"getGroupsDependedUpon")?.length() == 0
            && names(c"getMethodsDependedUpon")?.elements().flatten().map(Object::text).all(is_own);
        (alone && class_of(method)? == class).then_some(())?;
    }
    Some(class)
}

fn finish_work(event: &Event) -> Option<()> {
    let id = WORKING.with_borrow_mut(Vec::pop)??;
    event.recorder().close(event.env, id);
    if !ANY_REPORTED.load(Ordering::Relaxed) {
        event.agent.give_up("this TestNG reports results in a way that testsift does not know".into());
    }
    Some(())
}

fn report_test(event: &Event) -> Option<()> {
    let result = event.first?;
    // A result is reported to several kinds of listener in turn.
    if let Some(Some(id)) = WORKING.with_borrow(|all| all.last().copied())
        && matches!(result.call_int(c"getStatus"), Some(SUCCESS | SKIP))
        && result.tag() == 0
    {
        result.set_tag(1);
        event.recorder().node(id).into_iter().for_each(|node| node.invocations += 1);
    }
    report(event, result)
}

fn report(event: &Event, result: Object) -> Option<()> {
    let status = result.call_int(c"getStatus").filter(|_| IS_RUNNER.load(Ordering::Relaxed))?;
    ANY_REPORTED.store(true, Ordering::Relaxed);
    // A try that is repeated counts as skipped, and so does a test after a failed set-up.
    let retried = || {
        result
            .call(c"getThrowable", c"()Ljava/lang/Throwable;", &[])
            .is_some_and(|cause| !cause.class().class_name().ends_with("SkipException"))
    };
    if status == FAILURE || status == SKIP && (ANY_FAILED.load(Ordering::Relaxed) || retried()) {
        ANY_FAILED.store(true, Ordering::Relaxed);
        // A method with a time limit or a pool of its own reports from another thread.
        let class = result.call(c"getMethod", METHOD, &[]).and_then(class_of);
        let mut recorder = event.recorder();
        let own = recorder
            .nodes()
            .filter(|(_, node)| Some(&node.class) == class.as_ref())
            .map(|(scope, _)| scope.id);
        match own.collect::<Vec<_>>() {
            tests if tests.is_empty() => recorder.fail_jvm(),
            tests => tests.into_iter().for_each(|id| recorder.note_outcome(id, Outcome::Failed)),
        }
    }
    Some(())
}

/// Set-up for a suite or a group serves other classes than its own, which must then not be skipped.
fn report_configuration(event: &Event) -> Option<()> {
    let result = event.first.filter(|_| IS_RUNNER.load(Ordering::Relaxed))?;
    let groups =
        result.call(c"getMethod", METHOD, &[])?.call(c"getBeforeGroups", c"()[Ljava/lang/String;", &[]);
    if event.recorder().nodes().next().is_none() || groups.is_some_and(|groups| groups.length() > 0) {
        event.agent.give_up("TestNG has set-up for a whole suite or group".into());
    }
    report(event, result)
}
