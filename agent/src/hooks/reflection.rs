//! Classes that code looks up by name or inspects.

use testsift_classfile::is_numbered;
use testsift_trace::{Asker, Members, Record, Use};

use super::Argument::{Parameter, Second, This};
use super::{Event, Hook, STRING, searches};
use crate::classes::Classes;
use crate::jvm::{Env, Object};
use crate::origin::{MOCKITO, Origin, starts_with_any};
use crate::state;

const CLASS: &[&str] = &["java/lang/Class"];
const SCANNER: &[&str] =
    &["org/springframework/context/annotation/ClassPathScanningCandidateComponentProvider"];
const METHODS: &[&str] = &["privateGetDeclaredMethods", "getDeclaredClasses", "getPermittedSubclasses"];
const FIELDS: &[&str] = &["privateGetDeclaredFields", "getRecordComponents"];
const LOOKUP: &[&str] = &["java/lang/invoke/MethodHandles$Lookup"];
const A_CLASS: &str = "Ljava/lang/Class;";
/// The JDK's frames between a caller of `Method.invoke` or of a method handle, and its target.
const INVOKERS: &[&str] = &[
    "java/lang/reflect/Method",
    "jdk/internal/reflect/",
    "sun/reflect/NativeMethodAccessor",
    "sun/reflect/DelegatingMethodAccessor",
    "java/lang/invoke/LambdaForm",
    "java/lang/invoke/DirectMethodHandle",
    "java/lang/invoke/Invokers",
];
/// A class that looks more often, as a serialiser does, is taken to keep the answers. That spares the stack walks.
const MOST_OWN_LOOKS: u32 = 64;

pub const HOOKS: &[Hook] = &[
    Hook::new(CLASS, &["forName"], &[STRING]).on_entry(|event| look_up(event, true)),
    Hook::new(&["java/lang/ClassLoader"], &["loadClass"], &[STRING])
        .on_entry(|event| look_up(event, false))
        .on_exit(|_| {
            searches::end();
            Some(())
        }),
    Hook::new(CLASS, METHODS, &[This]).on_entry(|event| reflect(event, event.first?, Members::Methods)),
    Hook::new(CLASS, FIELDS, &[This]).on_entry(|event| reflect(event, event.first?, Members::Fields)),
    Hook::new(CLASS, &["privateGetPublicMethods"], &[This]).on_entry(|e| list_inherited(e, Members::Methods)),
    Hook::new(CLASS, &["privateGetPublicFields"], &[This]).on_entry(|e| list_inherited(e, Members::Fields)),
    Hook::new(CLASS, &["privateGetDeclaredConstructors"], &[This])
        .on_entry(|event| reflect(event, event.first?, Members::Constructors)),
    // The JDK calls each once for a class, as it parses the annotations and the signature.
    Hook::new(CLASS, &["createAnnotationData", "getFactory"], &[This]).on_entry(read_annotations),
    Hook::new(LOOKUP, &["resolveOrFail"], &[Parameter(A_CLASS), Second(A_CLASS)])
        .on_entry(|event| resolve(event, event.first?, &[Members::Fields])),
    Hook::new(LOOKUP, &["resolveOrFail"], &[Parameter(A_CLASS), Parameter("Ljava/lang/invoke/MethodType;")])
        .on_entry(|event| resolve(event, event.first?, &[Members::Methods, Members::Constructors])),
    Hook::new(&["sun/instrument/TransformerManager$TransformerInfo"], &["transformer"], &[])
        .on_return(transform),
    Hook::new(
        SCANNER,
        &["addIncludeFilter"],
        &[Parameter("Lorg/springframework/core/type/filter/TypeFilter;")],
    )
    .on_entry(add_filter),
    Hook { numbered_names: true, ..Hook::new(CLASS, &["getName"], &[]).on_return(read_name) },
];

fn look_up(event: &Event, initialise: bool) -> Option<()> {
    let class = event.first?.text().replace('.', "/");
    if !initialise {
        searches::begin(&class);
    }
    let origin = Origin::of_caller(&class, &event.agent.brief);
    if matches!(origin, Origin::Jdk | Origin::BuildTool | Origin::JUnit) || class.starts_with('[') {
        return None;
    }
    let mut recorder = event.recorder();
    let in_test = recorder.nodes().next().is_some();
    // Inside a test, a project class counts whoever asks, and finding that out is slow.
    let asker = if in_test && origin == Origin::Project {
        Origin::Project
    } else {
        // The JDK looks a class up again for each annotation and signature that names it.
        let is_known = in_test
            && initialise
            && recorder.knows(&Use::Lookup { class: class.clone(), initialise, by: Asker::Library });
        let asker = recorder.classes.find_caller(event.env, |frame| match frame.origin {
            Origin::Jdk => {
                (is_known && frame.class.starts_with("sun/reflect/generics/")).then_some(Origin::Jdk)
            }
            origin => Some(origin),
        });
        asker.unwrap_or(Origin::Jdk)
    };
    let by = if matches!(asker, Origin::JUnit | Origin::BuildTool) { Asker::JUnit } else { Asker::Library };
    let what = Use::Lookup { class, initialise, by };
    match asker {
        // A framework remembers which optional libraries are there.
        Origin::Framework(name) if origin != Origin::Project => recorder.add_to_framework(name, what),
        Origin::BuildTool if origin != Origin::Project => {}
        _ => recorder.add(what),
    }
    Some(())
}

fn reflect(event: &Event, object: Object, members: Members) -> Option<()> {
    let mut recorder = event.recorder();
    let (index, class) = recorder.classes.describe(object);
    let origin = Some(class.origin).filter(|&origin| state::is_watched(origin))?;
    // Once others have looked, JUnit's look inside a test adds nothing, so who asks does not matter.
    if (origin == Origin::Library || recorder.nodes().next().is_some())
        && recorder.reflect_again(index, members)
    {
        return Some(());
    }
    let name = recorder.classes.describe(object).1.name.clone();
    // A lambda's class has no class file, and a test's fixture holds its constructors anyway.
    if members == Members::Constructors
        && (name.contains("$$Lambda")
            || origin == Origin::Project && recorder.nodes().any(|(_, node)| node.class == name))
    {
        return None;
    }
    if members == Members::Fields {
        recorder.state().gates().open_all(index);
    }
    if origin == Origin::Library {
        recorder.reflect(index, members, Use::Class(name));
        return Some(());
    }
    let by = |by| Use::Reflection { class: name.clone(), members, by };
    let asker = recorder.classes.find_caller(event.env, |frame| {
        (frame.origin != Origin::Jdk).then(|| (frame.origin, frame.class.to_owned()))
    });
    match asker {
        Some((Origin::BuildTool, _)) => {}
        Some((Origin::JUnit, _)) => recorder.add(by(Asker::JUnit)),
        Some((Origin::Project, asker))
            if recorder.count(Use::Class(asker.clone())) <= MOST_OWN_LOOKS
                && is_only_project_running(&mut recorder.classes, event.env) =>
        {
            recorder.add(by(Asker::Project))
        }
        _ => recorder.reflect(index, members, by(Asker::Library)),
    }
    Some(())
}

/// The JDK looks at the supertypes only for the first to ask, and no class file names those of a lambda or a proxy.
fn list_inherited(event: &Event, members: Members) -> Option<()> {
    let class = event.first?;
    reflect(event, class, members);
    if !is_traced(event, class) {
        for supertype in class.supertypes() {
            resolve(event, supertype, &[members]);
        }
    }
    Some(())
}

fn is_traced(event: &Event, class: Object) -> bool {
    let mut recorder = event.recorder();
    let (_, class) = recorder.classes.describe(class);
    state::is_watched(class.origin) && !class.name.contains("$$Lambda")
}

/// Whether the stack holds nothing but the project's code from here down to JUnit's. No cache of the JDK's or a
/// framework's is then waiting for the answer.
fn is_only_project_running(classes: &mut Classes, env: Env) -> bool {
    let outsider = classes.find_caller(env, |frame| match frame.origin {
        Origin::Project => None,
        // `Class.newInstance` keeps its constructor, and does not ask again.
        Origin::Jdk if frame.class == CLASS[0] && !frame.method().starts_with("newInstance(") => None,
        Origin::Jdk if starts_with_any(frame.class, INVOKERS) => None,
        origin => Some(origin),
    });
    outsider == Some(Origin::JUnit)
}

/// The JVM finds the member for a method handle or a `VarHandle` by name, in the class or above it.
fn resolve(event: &Event, class: Object, kinds: &[Members]) -> Option<()> {
    is_traced(event, class).then_some(())?;
    for &members in kinds {
        reflect(event, class, members);
    }
    for supertype in class.supertypes() {
        resolve(event, supertype, kinds);
    }
    Some(())
}

fn read_annotations(event: &Event) -> Option<()> {
    let mut recorder = event.recorder();
    let (_, class) = recorder.classes.describe(event.first?);
    let what = (class.origin == Origin::Project).then(|| Use::Annotations(class.name.clone()))?;
    recorder.add_to_jvm(what);
    Some(())
}

/// JaCoCo and Mockito rewrite classes whatever their annotations and modifiers. Other agents may not.
fn transform(event: &Event) -> Option<()> {
    let mut recorder = event.recorder();
    let origin = recorder.classes.describe(event.first?.class()).1.origin;
    (!matches!(origin, Origin::BuildTool | Origin::Framework(MOCKITO)))
        .then(|| recorder.add_to_jvm(Use::Transformer))
}

fn add_filter(event: &Event) -> Option<()> {
    let filter = event.first?;
    let kind = filter.class().class_name();
    let wanted = filter.get(c"targetType", c"Ljava/lang/Class;").map(|class| class.class_name());
    let is_open = !kind.starts_with("org/springframework/")
        || ["RegexPattern", "AspectJ"].iter().any(|part| kind.contains(part))
        || wanted.is_some_and(|class| class.starts_with("java/"));
    is_open.then(|| event.recorder().write(&Record::OpenScan))
}

/// Anonymous classes are matched across renumbering, unless something has seen their number.
fn read_name(event: &Event) -> Option<()> {
    let class = event.first?.text().replace('.', "/");
    (is_numbered(&class) && event.agent.brief.project_classes.contains(&class)).then_some(())?;
    let mut recorder = event.recorder();
    let is_housekeeping = recorder.classes.find_caller(event.env, |frame| {
        let is_housekeeping = matches!(frame.origin, Origin::JUnit | Origin::BuildTool)
            || frame.method().starts_with("getPackageName(")
            || frame.class == "java/lang/ClassLoader"
            || frame.class.starts_with("java/lang/invoke/");
        (is_housekeeping || frame.origin != Origin::Jdk).then_some(is_housekeeping)
    });
    (is_housekeeping != Some(true)).then(|| recorder.add(Use::ClassName(class)))
}
