//! The JUnit Platform: Jupiter by method, and any other engine by class. Vintage is left to
//! [`super::runners`].
//!
//! Each test descriptor is tagged with its [`Place`].

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::percent_decode_str;
use testsift_trace::{Brief, Node, Outcome, Role, ScopeId, owner_of};

use super::{class_from, dotted, slashed};
use crate::hooks::Argument::{Parameter, This};
use crate::hooks::{Argument, Event, Hook, close_shared};
use crate::jvm::Object;
use crate::recorder::Key;

const LISTENER: &[&str] = &["org/junit/platform/launcher/core/ExecutionListenerAdapter"];
const DESCRIPTOR: Argument = Parameter("Lorg/junit/platform/engine/TestDescriptor;");
const RESULT: Argument = Parameter("Lorg/junit/platform/engine/TestExecutionResult;");
const JUPITER: &str = "junit-jupiter";
const TEST_SEGMENTS: [&str; 3] = ["method", "test-template", "test-factory"];

static IN_USE: AtomicBool = AtomicBool::new(false);
/// The top-level classes in which Jupiter has applied an order of the user's.
static ORDERED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub const HOOKS: &[Hook] = &[
    // Jupiter makes the test instance and checks conditions before it tells its listeners.
    Hook::new(&["org/junit/platform/engine/support/hierarchical/NodeTestTask"], &["execute"], &[This])
        .on_entry(|e| {
            enter(e, e.first?.get(c"testDescriptor", c"Lorg/junit/platform/engine/TestDescriptor;")?)
                .map(drop)
        }),
    Hook::new(LISTENER, &["executionStarted"], &[DESCRIPTOR]).on_entry(|e| enter(e, e.first?).map(drop)),
    Hook::new(LISTENER, &["executionSkipped"], &[DESCRIPTOR]).on_entry(|e| skip(e, e.first?)),
    Hook::new(LISTENER, &["executionFinished"], &[DESCRIPTOR, RESULT])
        .on_entry(|e| finish(e, e.first?, outcome(e.second))),
    Hook::new(&["org/junit/platform/suite/engine/SuiteTestDescriptor"], &["discover"], &[This])
        .on_entry(discover_suite)
        .on_exit(close_shared),
    Hook::new(&["org/junit/jupiter/engine/JupiterTestEngine"], &["discover"], &[]).on_return(arrange),
    Hook::new(
        &["org/junit/jupiter/engine/discovery/DefaultMethodOrdererContext"],
        &["<init>"],
        &[Parameter("Ljava/lang/Class;")],
    )
    .on_entry(note_order),
    Hook::new(&["org/junit/platform/launcher/core/DefaultLauncher"], &["discover", "execute"], &[]).on_entry(
        |_| {
            IN_USE.store(true, Ordering::Relaxed);
            Some(())
        },
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Jupiter,
    Vintage,
    OtherEngine,
    /// Traced some other way, or part of a test that launched it.
    Ignored,
    Container(ScopeId),
    Test(ScopeId),
    /// An invocation or a dynamic test.
    InTest(ScopeId),
}

impl Place {
    fn of(descriptor: Object) -> Option<Self> {
        let tag = descriptor.tag();
        let id = (tag >> 8) as ScopeId;
        let all = [
            Self::Jupiter,
            Self::Vintage,
            Self::OtherEngine,
            Self::Ignored,
            Self::Container(id),
            Self::Test(id),
            Self::InTest(id),
        ];
        all.into_iter().find(|place| place.tag() == tag)
    }

    fn tag(self) -> u64 {
        let (kind, id) = match self {
            Self::Jupiter => (1, 0),
            Self::Vintage => (2, 0),
            Self::OtherEngine => (3, 0),
            Self::Ignored => (4, 0),
            Self::Container(id) => (5, id),
            Self::Test(id) => (6, id),
            Self::InTest(id) => (7, id),
        };
        u64::from(id) << 8 | kind
    }
}

fn parent(descriptor: Object) -> Option<Object> {
    let parent = descriptor.call(c"getParent", c"()Ljava/util/Optional;", &[])?;
    parent.get(c"value", c"Ljava/lang/Object;")
}

/// The kinds and values that make up a descriptor's unique id.
fn segments(descriptor: Object) -> Option<Vec<(String, String)>> {
    let id = descriptor
        .call(c"getUniqueId", c"()Lorg/junit/platform/engine/UniqueId;", &[])?
        .call_text(c"toString")?;
    let segment = |text: &str| {
        let (kind, value) = text.strip_prefix('[')?.strip_suffix(']')?.split_once(':')?;
        Some((kind.to_owned(), percent_decode_str(value).decode_utf8_lossy().into_owned()))
    };
    id.split('/').map(segment).collect()
}

/// What a unique id says. The invocations of a parameterized class share their tests' names.
fn describe(segments: &[(String, String)]) -> Option<Node> {
    let (_, class) = segments.get(1)?;
    let mut node = Node {
        owner: owner_of(&slashed(class)).to_owned(),
        class: slashed(class),
        name: class.clone(),
        ..Node::default()
    };
    for (kind, value) in &segments[2..] {
        node.has_arguments |= kind.ends_with("invocation");
        if kind.starts_with("nested-class") {
            node.name = format!("{}${value}", node.name);
        } else if TEST_SEGMENTS.contains(&kind.as_str()) {
            node.name = format!("{}#{value}", node.name);
            let (qualified, _parameters) = value.rsplit_once('(')?;
            node.method = qualified.rsplit('#').next().map(str::to_owned);
        }
    }
    Some(node)
}

fn enter(event: &Event, descriptor: Object) -> Option<Place> {
    if let Some(place) = Place::of(descriptor) {
        return Some(place);
    }
    let place = place_for(event, descriptor).unwrap_or_else(|| {
        event.agent.give_up("the JUnit Platform reported a test that cannot be placed".into());
        Place::Ignored
    });
    descriptor.set_tag(place.tag());
    Some(place)
}

fn place_for(event: &Event, descriptor: Object) -> Option<Place> {
    let Some(parent) = parent(descriptor) else {
        let nested = event.recorder().nodes().next().is_some();
        return Some(match segments(descriptor)?.first()?.1.as_str() {
            _ if nested => Place::Ignored,
            JUPITER => Place::Jupiter,
            "junit-vintage" => Place::Vintage,
            _ => Place::OtherEngine,
        });
    };
    let container = match enter(event, parent)? {
        Place::Vintage | Place::Ignored => return Some(Place::Ignored),
        Place::Test(id) | Place::InTest(id) => return Some(Place::InTest(id)),
        Place::OtherEngine => {
            let node = Node { whole: true, ..describe(&segments(descriptor)?)? };
            let (key, mut recorder) = (Key::Runner(node.class.clone()), event.recorder());
            let id = recorder.open_node(event.env, Role::Test(node), None);
            recorder.receive(&key);
            return Some(Place::Test(id));
        }
        Place::Jupiter => None,
        Place::Container(id) => Some(id),
    };
    let mut node = describe(&segments(descriptor)?)?;
    node.class = class_from(descriptor, c"getTestClass").unwrap_or(node.class);
    if node.method.is_some() {
        return Some(Place::Test(event.recorder().open_node(event.env, Role::Test(node), container)));
    }
    node.whole = shares_one_instance(descriptor);
    Some(Place::Container(event.recorder().open_node(event.env, Role::Container(node), container)))
}

fn shares_one_instance(class: Object) -> bool {
    const LIFECYCLE: &std::ffi::CStr = c"Lorg/junit/jupiter/api/TestInstance$Lifecycle;";
    // From 5.13 on, the field is in `classInfo`.
    let info = || {
        class.get(c"classInfo", c"Lorg/junit/jupiter/engine/descriptor/ClassBasedTestDescriptor$ClassInfo;")
    };
    let lifecycle = class.get(c"lifecycle", LIFECYCLE).or_else(|| info()?.get(c"lifecycle", LIFECYCLE));
    match lifecycle.and_then(|lifecycle| lifecycle.call_text(c"name")) {
        Some(name) => name == "PER_CLASS",
        None => !class.class().class_name().ends_with("InvocationTestDescriptor"),
    }
}

fn outcome(result: Option<Object>) -> Outcome {
    let status = result
        .and_then(|r| r.call(c"getStatus", c"()Lorg/junit/platform/engine/TestExecutionResult$Status;", &[]));
    match status.and_then(|status| status.call_text(c"name")).as_deref() {
        Some("SUCCESSFUL") => Outcome::Passed,
        Some("ABORTED") => Outcome::Skipped,
        _ => Outcome::Failed,
    }
}

/// As opposed to a container.
fn is_test(descriptor: Object) -> bool {
    let kind = descriptor.call(c"getType", c"()Lorg/junit/platform/engine/TestDescriptor$Type;", &[]);
    kind.and_then(|kind| kind.call_text(c"name")).is_some_and(|name| name != "CONTAINER")
}

/// Only a disabled class is reported, yet a build counts each test in it.
fn skip(event: &Event, descriptor: Object) -> Option<()> {
    match enter(event, descriptor)? {
        Place::Container(_) => {
            for child in children(descriptor).unwrap_or_default() {
                skip(event, child);
            }
        }
        Place::Test(id) if !is_test(descriptor) => event.recorder().node(id)?.invocations += 1,
        _ => {}
    }
    finish(event, descriptor, Outcome::Skipped)
}

fn finish(event: &Event, descriptor: Object, outcome: Outcome) -> Option<()> {
    let place = enter(event, descriptor)?;
    let is_counted = matches!(place, Place::Test(_) | Place::InTest(_)) && is_test(descriptor);
    let mut recorder = event.recorder();
    if let (Place::Test(id) | Place::InTest(id), true) = (place, is_counted) {
        recorder.node(id).into_iter().for_each(|node| node.invocations += 1);
    }
    match place {
        Place::Container(id) | Place::Test(id) => {
            recorder.note_outcome(id, outcome);
            recorder.close(event.env, id);
            // A retry can run the same descriptor again.
            descriptor.set_tag(0);
        }
        Place::InTest(id) if outcome == Outcome::Failed => recorder.note_outcome(id, outcome),
        Place::Jupiter | Place::Vintage | Place::OtherEngine if outcome == Outcome::Failed => {
            recorder.fail_jvm()
        }
        _ => {}
    }
    Some(())
}

/// What a suite reads to find its tests, such as Cucumber's features, is an input of that suite alone.
fn discover_suite(event: &Event) -> Option<()> {
    let class = event.first.and_then(|suite| describe(&segments(suite)?)).map(|node| node.class);
    let role = Role::Shared(format!("finding the tests of {}", dotted(class.as_deref().unwrap_or_default())));
    event.recorder().open_shared(event.env, role, class.map(Key::Runner));
    Some(())
}

fn arrange(event: &Event) -> Option<()> {
    let Brief { skipped_tests, test_ranks, .. } = &*event.agent.brief;
    let engine = event.first.filter(|_| !skipped_tests.is_empty() || !test_ranks.is_empty())?;
    // Inside a suite or a test, Jupiter runs on behalf of another class.
    if segments(engine)?.len() > 1 || event.recorder().nodes().next().is_some() {
        return None;
    }
    for class in children(engine)? {
        let node = describe(&segments(class)?)?;
        if event.agent.brief.arranges(&node.owner) {
            arrange_below(event, class, &node);
        }
    }
    Some(())
}

fn children(container: Object) -> Option<Vec<Object>> {
    container.call(c"getChildren", c"()Ljava/util/Set;", &[])?.items()
}

/// Removes the tests to skip, and orders the rest.
fn arrange_below(event: &Event, container: Object, class: &Node) -> Option<()> {
    const CHILD: &std::ffi::CStr = c"(Lorg/junit/platform/engine/TestDescriptor;)V";
    let (brief, mut tests, mut nested) = (&event.agent.brief, Vec::new(), Vec::new());
    for child in children(container)? {
        let node = describe(&segments(child)?)?;
        if brief.skips(&node.owner, &node.name) {
            child.call(c"removeFromHierarchy", c"()V", &[]);
        } else if node.method.is_some() {
            tests.push((brief.rank(&node.owner, &node.name), child));
        } else {
            arrange_below(event, child, &node);
            nested.push(child);
        }
    }
    if !brief.test_ranks.contains_key(&class.owner) || ORDERED.lock().ok()?.contains(&class.owner) {
        return None;
    }
    tests.sort_by_key(|&(rank, _)| rank);
    for child in tests.into_iter().map(|(_, test)| test).chain(nested) {
        container.call(c"removeChild", CHILD, &[Some(child)]);
        container.call(c"addChild", CHILD, &[Some(child)]);
    }
    Some(())
}

fn note_order(event: &Event) -> Option<()> {
    let class = event.first?.class_name();
    ORDERED.lock().ok()?.insert(owner_of(&class).to_owned());
    event.recorder().write(&testsift_trace::Record::Ordered { class });
    Some(())
}

/// Whether the Platform has started to look for tests or to run them.
pub fn is_in_use() -> bool {
    IN_USE.load(Ordering::Relaxed)
}
