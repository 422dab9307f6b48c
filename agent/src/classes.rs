//! What is known about loaded classes and the methods on a stack, each worked out once.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use testsift_trace::{Asker, Brief};

use crate::jvm::{Env, MethodId, Object};
use crate::origin::{Origin, SPRING, starts_with_any};

/// The stretches of a stack that are fetched in turn, as each frame takes time and the first few
/// mostly tell. The innermost frame is the bridge's, and the second the hooked method's.
const STRETCHES: [Range<usize>; 4] = [2..3, 3..7, 7..20, 20..DEEPEST];
const DEEPEST: usize = 96;
const LOADERS: &[&str] = &[
    "jdk/internal/loader/",
    "sun/misc/URLClassPath",
    "java/net/URLClassLoader",
    "jdk/internal/module/ModuleReferences",
    "jdk/internal/module/ModulePatcher",
    "sun/net/www/protocol/jar/",
];
/// Reads class files as a scanner does. The folders that it lists itself hold resources to import.
const CONFIGURATION_READER: &str = "org/springframework/context/annotation/ConfigurationClass";
const SCANNERS: &[&str] = &[
    "org/springframework/context/annotation/ClassPathScanningCandidateComponentProvider",
    "org/springframework/orm/jpa/persistenceunit/",
    "org/hibernate/boot/archive/",
    "org/hibernate/boot/model/process/internal/ScanningCoordinator",
];

/// The parts of frameworks that read a file for their caller, and do not keep it.
const PLAIN_READERS: &[&str] = &[
    "org/springframework/core/",
    "org/springframework/util/",
    "org/springframework/test/",
    "org/springframework/boot/test/",
    "org/springframework/jdbc/",
    "org/springframework/transaction/",
    "org/springframework/aop/",
    "org/springframework/cglib/",
    "com/fasterxml/",
    "tools/jackson/",
    "org/assertj/",
    "org/mockito/",
    "io/mockk/",
    "io/cucumber/",
    "kotlin",
    "groovy/",
    "org/codehaus/groovy/",
    "org/spockframework/",
    "org/testcontainers/",
];

pub struct Class {
    pub name: String,
    pub origin: Origin,
}

/// What a class's frames on a stack mean.
#[derive(Clone, Copy)]
struct Habits {
    is_loader: bool,
    is_scanner: bool,
    reads_configuration: bool,
    may_cache: bool,
}

struct Method {
    class: usize,
    habits: Habits,
    name: OnceCell<String>,
}

pub struct Frame<'a> {
    pub class: &'a str,
    pub origin: Origin,
    method: &'a Method,
    source: (Env<'a>, MethodId),
}

impl Frame<'_> {
    /// Its name and descriptor.
    pub fn method(&self) -> &str {
        let (env, id) = self.source;
        self.method.name.get_or_init(|| env.method_name(id).unwrap_or_default())
    }

    fn initialises(&self) -> bool {
        self.method().starts_with("<clinit>")
    }
}

/// Who made the call that a hook saw.
pub struct Caller {
    /// Of the innermost frame that is not the JDK's.
    pub origin: Origin,
    /// The JDK's class loading machinery lies between that frame and the hook.
    pub through_loader: bool,
    /// The JDK is setting itself up, and will remember the answer.
    pub for_jdk: bool,
    /// Of that frame.
    depth: usize,
    /// The rest is known only after [`Classes::look_through_frameworks`].
    /// A class is being initialised for the framework that called.
    pub for_initialiser: bool,
    /// A framework among the callers that may keep what is read, as a template engine does.
    pub keeper: Option<&'static str>,
    scanning: bool,
    configuring: bool,
}

impl Caller {
    /// Whether it called the hooked method itself.
    pub fn is_direct(&self) -> bool {
        self.depth == STRETCHES[0].start
    }

    pub fn asker(&self) -> Asker {
        if self.configuring { Asker::Scanner } else { self.asker_of_folder() }
    }

    pub fn asker_of_folder(&self) -> Asker {
        match self.origin {
            _ if self.scanning => Asker::Scanner,
            Origin::Project => Asker::Project,
            Origin::JUnit | Origin::BuildTool => Asker::JUnit,
            _ => Asker::Library,
        }
    }
}

pub struct Classes {
    pub brief: Arc<Brief>,
    /// A class's tag is its index here, plus one.
    classes: Vec<Class>,
    methods: FxHashMap<MethodId, Method>,
}

impl Classes {
    pub fn new(brief: Arc<Brief>) -> Self {
        Self { brief, classes: Vec::new(), methods: FxHashMap::default() }
    }

    /// A small number for the class, and what it is.
    pub fn describe(&mut self, class: Object) -> (usize, &Class) {
        let mut tag = class.tag() as usize;
        if tag == 0 {
            let name = class.class_name();
            let origin = if name.starts_with('[') {
                Origin::Jdk
            } else {
                Origin::of_caller(host_of(&name), &self.brief)
            };
            self.classes.push(Class { name, origin });
            tag = self.classes.len();
            class.set_tag(tag as u64);
        }
        (tag - 1, &self.classes[tag - 1])
    }

    pub fn frame<'a>(&'a mut self, env: Env<'a>, id: MethodId) -> Option<Frame<'a>> {
        if !self.methods.contains_key(&id) {
            let (class, Class { name, origin }) = self.describe(env.declaring_class(id)?);
            let is_framework = matches!(origin, Origin::Framework(_));
            let habits = Habits {
                is_loader: *origin == Origin::Jdk && starts_with_any(name, LOADERS),
                is_scanner: is_framework && starts_with_any(name, SCANNERS),
                reads_configuration: is_framework && name.starts_with(CONFIGURATION_READER),
                may_cache: is_framework && !starts_with_any(name, PLAIN_READERS),
            };
            self.methods.insert(id, Method { class, habits, name: OnceCell::new() });
        }
        let method = &self.methods[&id];
        let Class { name, origin } = &self.classes[method.class];
        Some(Frame { class: name, origin: *origin, method, source: (env, id) })
    }

    /// The first answer that `ask` gives for a frame above the hooked method.
    pub fn find_caller<T>(&mut self, env: Env, mut ask: impl FnMut(&Frame) -> Option<T>) -> Option<T> {
        let mut methods = STRETCHES.into_iter().map_while(|depths| env.stack(None, depths)).flatten();
        methods.find_map(|method| ask(&self.frame(env, method)?))
    }

    /// With `loaders_suffice`, a call that comes through a class loader is followed no further.
    pub fn caller(&mut self, env: Env, loaders_suffice: bool) -> Caller {
        let mut caller = Caller {
            origin: Origin::Jdk,
            through_loader: false,
            for_jdk: false,
            depth: STRETCHES[0].start,
            for_initialiser: false,
            keeper: None,
            scanning: false,
            configuring: false,
        };
        self.find_caller(env, |frame| {
            caller.origin = frame.origin;
            if frame.origin != Origin::Jdk {
                return Some(());
            }
            caller.depth += 1;
            caller.through_loader |= frame.method.habits.is_loader;
            caller.for_jdk |= frame.initialises();
            (loaders_suffice && caller.through_loader).then_some(())
        });
        caller
    }

    /// Finds out what a framework that made the call is doing. This is slow.
    pub fn look_through_frameworks(&mut self, env: Env, caller: &mut Caller) {
        if !matches!(caller.origin, Origin::Framework(_)) {
            return;
        }
        for method in env.stack(None, caller.depth..DEEPEST).unwrap_or_default() {
            let Some(frame) = self.frame(env, method) else { break };
            match (frame.origin, caller.keeper) {
                // Spring reads for the others, which have fewer users.
                (Origin::Framework(name), None | Some(SPRING)) if frame.method.habits.may_cache => {
                    caller.keeper = Some(name)
                }
                (Origin::Framework(_) | Origin::Jdk, _) => {}
                _ => break,
            }
            caller.scanning |= frame.method.habits.is_scanner;
            caller.configuring |= frame.method.habits.reads_configuration;
            caller.for_initialiser |= frame.initialises();
        }
    }

    /// Whether a hooked method of JUnit's is at work for JUnit itself, not for an extension.
    pub fn is_called_by_junit_alone(&mut self, env: Env) -> bool {
        let is_outsider = |frame: &Frame| frame.origin != Origin::Jdk && !frame.class.contains("Store");
        self.find_caller(env, |frame| is_outsider(frame).then_some(frame.origin)) == Some(Origin::JUnit)
    }
}

/// A lambda's class is named after the class that holds its code.
fn host_of(class: &str) -> &str {
    class.split_once("$$Lambda").map_or(class, |(host, _)| host)
}
