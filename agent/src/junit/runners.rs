//! JUnit 4's runners, on their own or under Vintage.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use testsift_trace::{Node, Outcome, Role, ScopeId, owner_of};

use super::{dotted, inside_test, slashed};
use crate::hooks::Argument::{Parameter, This};
use crate::hooks::{ANY_CLASS, Argument, Event, Hook};
use crate::jvm::Object;
use crate::recorder::Key;

const NOTIFIER: &[&str] = &["org/junit/runner/notification/RunNotifier"];
const DESCRIPTION: &[Argument] = &[Parameter("Lorg/junit/runner/Description;")];
const FAILURE: &[Argument] = &[Parameter("Lorg/junit/runner/notification/Failure;")];
const JUNIT_3: &str = "org/junit/internal/runners/JUnit38ClassRunner";
/// Runners that work the same with fewer methods. Mockito's, for one, fails on stubs left unused.
const BY_METHOD: [&str; 6] = [
    "org/junit/runners/BlockJUnit4ClassRunner",
    "org/junit/runners/JUnit4",
    "org/junit/runners/parameterized/BlockJUnit4ClassRunnerWithParameters",
    "org/springframework/test/context/junit4/SpringJUnit4ClassRunner",
    "org/springframework/test/context/junit4/SpringRunner",
    JUNIT_3,
];
/// Runners that only group the parts of one class.
const GROUPING: [&str; 2] = ["org/junit/runners/Parameterized", "org/junit/experimental/runners/Enclosed"];

pub const HOOKS: &[Hook] = &[
    Hook::new(
        &["org/junit/internal/builders/AllDefaultPossibilitiesBuilder"],
        &["runnerForClass"],
        &[Parameter("Ljava/lang/Class;")],
    )
    .on_entry(build_runner)
    .on_exit(runner_built),
    Hook::new(&[ANY_CLASS], &["run"], &[This, Parameter("Lorg/junit/runner/notification/RunNotifier;")])
        .on_entry(enter_runner)
        .on_exit(leave_runner)
        .optional(),
    Hook::new(NOTIFIER, &["fireTestStarted"], DESCRIPTION).on_entry(|e| start_test(e, e.first?).map(drop)),
    Hook::new(NOTIFIER, &["fireTestFinished"], DESCRIPTION).on_entry(finish_test),
    Hook::new(NOTIFIER, &["fireTestIgnored"], DESCRIPTION).on_entry(ignore_test),
    Hook::new(NOTIFIER, &["fireTestFailure"], FAILURE).on_entry(|e| report(e, Outcome::Failed)),
    Hook::new(NOTIFIER, &["fireTestAssumptionFailed"], FAILURE)
        .on_entry(|e| report(e, Outcome::Skipped))
        .optional(),
];

thread_local! {
    /// For each `run` method on this thread's stack: its runner's identity and container.
    static RUNNING: RefCell<Vec<Option<(u32, ScopeId)>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
struct Registry {
    /// The class that each runner was built for. A runner's tag is its index here, plus one.
    runner_classes: Vec<String>,
    /// The running tests by display name.
    tests: HashMap<String, Vec<ScopeId>>,
}

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

/// Building a runner runs `@Parameters` and `suite` methods.
fn build_runner(event: &Event) -> Option<()> {
    let class = event.first.map(Object::class_name).unwrap_or_default();
    let role = Role::Shared(format!("building the runner of {}", dotted(&class)));
    event.recorder().open_shared(event.env, role, Some(Key::Runner(class)));
    Some(())
}

fn runner_built(event: &Event) -> Option<()> {
    event.recorder().close_shared(event.env);
    let (runner, classes) = (event.first?, &mut REGISTRY.lock().ok()?.runner_classes);
    classes.push(event.second?.class_name());
    runner.set_tag(classes.len() as u64);
    Some(())
}

fn description_of(object: Object) -> Option<Object> {
    object.call(c"getDescription", c"()Lorg/junit/runner/Description;", &[])
}

fn display_name(description: Object) -> Option<String> {
    description.get(c"fDisplayName", c"Ljava/lang/String;").map(Object::text)
}

/// The class and the method in `method(class)` or `class`. JUnit's own getters use a slow pattern.
fn split_name(display_name: &str) -> (String, Option<&str>) {
    match display_name.strip_suffix(')').and_then(|name| name.rsplit_once('(')) {
        Some((method, class)) => (slashed(class), Some(method)),
        None => (slashed(display_name), None),
    }
}

fn described_class(description: Object) -> Option<String> {
    Some(split_name(&display_name(description)?).0)
}

/// The container that work on this thread belongs to. A parallel runner's threads have none of
/// their own, so there it is the newest one for `class`.
fn container_for(event: &Event, class: Option<&str>) -> Option<(ScopeId, String)> {
    let recorder = event.recorder();
    let containers = || recorder.nodes().filter(|(scope, _)| !scope.is_test());
    let own = containers().find(|(scope, _)| scope.is_on_this_thread());
    let (scope, node) = own.or_else(|| containers().find(|(_, node)| Some(node.class.as_str()) == class))?;
    Some((scope.id, node.owner.clone()))
}

fn enter_runner(event: &Event) -> Option<()> {
    RUNNING.with_borrow_mut(|running| running.push(None));
    let runner = event.first.filter(|_| !inside_test(event))?;
    let identity = runner.identity_hash();
    // An override calls `super.run`.
    if RUNNING.with_borrow(|running| running.iter().flatten().any(|&(outer, _)| outer == identity)) {
        return None;
    }
    let kind = runner.class().class_name();
    let built_for =
        REGISTRY.lock().ok()?.runner_classes.get((runner.tag() as usize).wrapping_sub(1)).cloned();
    let tested = || {
        super::class_from(
            runner.call(c"getTestClass", c"()Lorg/junit/runners/model/TestClass;", &[])?,
            c"getJavaClass",
        )
    };
    let class = built_for.clone().or_else(tested);
    let parent = container_for(event, class.as_deref().filter(|_| built_for.is_none()));
    let class = match class {
        Some(class) => class,
        None if parent.is_some() || kind.ends_with("/ErrorReportingRunner") => {
            described_class(description_of(runner)?)?
        }
        // A build tool's wrapper around the runners of all classes.
        None => return None,
    };
    let owner = parent.as_ref().map_or_else(|| owner_of(&class).to_owned(), |(_, owner)| owner.clone());
    let by_method = BY_METHOD.contains(&kind.as_str()) && owner_of(&class) == owner;
    if by_method && event.agent.brief.arranges(&owner) {
        let arrange = if kind == JUNIT_3 { remove_junit_3_tests } else { arrange_methods };
        arrange(event, runner, &owner);
    }
    let whole = !by_method && !GROUPING.contains(&kind.as_str());
    let node = Node { owner, name: dotted(&class), class: class.clone(), whole, ..Node::default() };
    let mut recorder = event.recorder();
    let id = recorder.open_node(event.env, Role::Container(node), parent.map(|(id, _)| id));
    recorder.receive(&Key::Runner(class));
    RUNNING.with_borrow_mut(|running| running.last_mut().map(|last| *last = Some((identity, id))))
}

fn leave_runner(event: &Event) -> Option<()> {
    let (_, id) = RUNNING.with_borrow_mut(Vec::pop)??;
    let mut recorder = event.recorder();
    // The runner is not at hand when an exception ends the run, as at a build's first failure.
    if event.second.is_none() {
        recorder.note_outcome(id, Outcome::Failed);
    }
    recorder.close(event.env, id);
    Some(())
}

/// Removes the tests to skip, and orders the rest.
fn arrange_methods(event: &Event, runner: Object, owner: &str) -> Option<()> {
    let methods = runner.call(c"getFilteredChildren", c"()Ljava/util/List;", &[]);
    let methods =
        methods.or_else(|| runner.call(c"getFilteredChildren", c"()Ljava/util/Collection;", &[]))?;
    let (brief, mut ranked) = (&event.agent.brief, Vec::new());
    for method in methods.items()? {
        let description = runner.call(
            c"describeChild",
            c"(Ljava/lang/Object;)Lorg/junit/runner/Description;",
            &[Some(method)],
        )?;
        let name = describe(description)?.name;
        ranked.extend((!brief.skips(owner, &name)).then(|| (brief.rank(owner, &name), method)));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let kept = event.env.new_list()?;
    for (_, method) in ranked {
        kept.call(c"add", c"(Ljava/lang/Object;)Z", &[Some(method)]);
    }
    // As the field is declared in 4.13, 4.12 and 4.11.
    let declarations = [
        (c"filteredChildren", c"Ljava/util/List;"),
        (c"filteredChildren", c"Ljava/util/Collection;"),
        (c"fFilteredChildren", c"Ljava/util/List;"),
    ];
    declarations.into_iter().find_map(|(name, descriptor)| runner.set(name, descriptor, Some(kept)))
}

fn remove_junit_3_tests(event: &Event, runner: Object, owner: &str) -> Option<()> {
    let tests =
        runner.call(c"getTest", c"()Ljunit/framework/Test;", &[])?.get(c"fTests", c"Ljava/util/Vector;")?;
    for test in tests.items()? {
        let name = format!("{}#{}", dotted(&test.class().class_name()), test.call_text(c"getName")?);
        if event.agent.brief.skips(owner, &name) {
            tests.call(c"remove", c"(Ljava/lang/Object;)Z", &[Some(test)]);
        }
    }
    Some(())
}

/// The runs of a parameterized test, `adds[0]` and `adds[1]`, are one test.
fn describe(description: Object) -> Option<Node> {
    let display_name = display_name(description)?;
    let (class, method) = split_name(&display_name);
    let has_arguments = method.is_some_and(|method| method.contains('['));
    let method = method.and_then(|method| method.split('[').next()).map(str::to_owned);
    let name = method.iter().fold(dotted(&class), |class, method| format!("{class}#{method}"));
    Some(Node {
        owner: owner_of(&class).to_owned(),
        name,
        class,
        method,
        has_arguments,
        invocations: 1,
        ..Node::default()
    })
}

fn start_test(event: &Event, description: Object) -> Option<ScopeId> {
    if inside_test(event) {
        return None;
    }
    let mut node = describe(description)?;
    let container = container_for(event, Some(&node.class));
    if let Some((_, owner)) = &container {
        node.whole = node.owner != *owner;
        node.owner.clone_from(owner);
    } else {
        event.agent.give_up(format!("{} ran outside any runner that testsift knows", node.name));
    }
    let id = event.recorder().open_node(event.env, Role::Test(node), container.map(|(id, _)| id));
    let name = display_name(description)?;
    REGISTRY.lock().ok()?.tests.entry(name).or_default().push(id);
    Some(id)
}

fn finish_test(event: &Event) -> Option<()> {
    let name = display_name(event.first?)?;
    let id = REGISTRY.lock().ok()?.tests.get_mut(&name)?.pop()?;
    event.recorder().close(event.env, id);
    Some(())
}

fn ignore_test(event: &Event) -> Option<()> {
    let description = event.first?;
    container_for(event, Some(&described_class(description)?))?;
    describe(description)?.method?;
    let id = start_test(event, description)?;
    event.recorder().note_outcome(id, Outcome::Skipped);
    finish_test(event)
}

fn report(event: &Event, outcome: Outcome) -> Option<()> {
    let description = description_of(event.first?)?;
    let name = display_name(description)?;
    let tests = REGISTRY.lock().ok()?.tests.get(&name).cloned().unwrap_or_default();
    if tests.is_empty() && !inside_test(event) {
        match container_for(event, described_class(description).as_deref()) {
            Some((id, _)) => event.recorder().note_outcome(id, outcome),
            None if outcome == Outcome::Failed => event.recorder().fail_jvm(),
            None => {}
        }
    }
    tests.into_iter().for_each(|id| event.recorder().note_outcome(id, outcome));
    Some(())
}
