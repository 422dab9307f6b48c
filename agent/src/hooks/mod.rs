//! Calls from methods of the JDK, JUnit and a few frameworks into the agent.

mod caches;
mod external;
mod files;
pub mod jacoco;
mod reflection;
mod searches;
mod settings;

use std::sync::{LazyLock, MutexGuard};

use rustc_hash::FxHashMap;
use testsift_classfile::{ClassFile, Member, Patch, PoolWriter, flag, op, split_descriptor};
use testsift_trace::{Use, UseId};

use crate::bridge::Probe;
use crate::classes::Caller;
use crate::jvm::{Env, Object};
use crate::origin::Origin;
use crate::recorder::Recorder;
use crate::{Agent, bridge, junit};

pub const STRING: Argument = Argument::Parameter("Ljava/lang/String;");
pub const OBJECT: Argument = Argument::Parameter("Ljava/lang/Object;");
/// Stands for every class that is not the JDK's or a build tool's.
pub const ANY_CLASS: &str = "*";
/// Stack slots for a result's copy, the other arguments and the hook's number.
const STACK: u16 = 4;

/// A hooked call. On entry it carries the hook's arguments and the method's first `int` or
/// `boolean`. On return it carries the result if that is an object, and the first argument as `second`. When an
/// exception leaves the method, it carries nothing.
pub struct Event<'a> {
    pub agent: &'a Agent,
    pub env: Env<'a>,
    pub first: Option<Object<'a>>,
    pub second: Option<Object<'a>>,
    pub number: i32,
}

/// `None` means that there was nothing to record.
pub type Handler = fn(&Event) -> Option<()>;

#[derive(Clone, Copy)]
pub enum Argument {
    This,
    /// The first parameter of this type. A method without one is not hooked.
    Parameter(&'static str),
    /// The second parameter of this type.
    Second(&'static str),
}

#[derive(Clone, Copy)]
pub struct Hook {
    classes: &'static [&'static str],
    methods: &'static [&'static str],
    arguments: &'static [Argument],
    on_entry: Option<Handler>,
    on_return: Option<Handler>,
    on_throw: bool,
    /// Whether a class without any such method is still traceable.
    optional: bool,
    /// Only for a result that is the name of one of the project's numbered classes.
    numbered_names: bool,
}

impl Hook {
    pub const fn new(
        classes: &'static [&'static str],
        methods: &'static [&'static str],
        arguments: &'static [Argument],
    ) -> Self {
        Self {
            classes,
            methods,
            arguments,
            on_entry: None,
            on_return: None,
            on_throw: false,
            optional: false,
            numbered_names: false,
        }
    }

    pub const fn on_entry(self, handler: Handler) -> Self {
        Self { on_entry: Some(handler), ..self }
    }

    pub const fn on_return(self, handler: Handler) -> Self {
        Self { on_return: Some(handler), ..self }
    }

    /// On return, and when an exception leaves the method.
    pub const fn on_exit(self, handler: Handler) -> Self {
        Self { on_throw: true, ..self.on_return(handler) }
    }

    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// Comes first in [`HOOKS`]. Its number is the initialiser's use.
const INITIALISER: Hook = Hook::new(&[], &[], &[]).on_entry(open_initialiser).on_exit(close_shared);

/// Comes second. Its number is a probe.
const STORED: Hook = Hook::new(&[], &[], &[]).on_entry(|event| {
    event.recorder().check_after_method(event.env, event.number as Probe);
    Some(())
});

const THREADS: &[Hook] = &[
    // What shutdown hooks do, such as closing Spring contexts, decides no test.
    Hook::new(&["java/lang/ApplicationShutdownHooks"], &["runHooks"], &[]).on_entry(|event| {
        event.recorder().finish(event.env);
        Some(())
    }),
    Hook::new(&["java/lang/VirtualThread"], &["run"], &[Argument::This]).on_entry(|event| {
        event.recorder().thread_started(event.env, event.first?);
        Some(())
    }),
];

static HOOKS: LazyLock<Vec<Hook>> = LazyLock::new(|| {
    let areas = [
        caches::HOOKS,
        caches::texts::HOOKS,
        external::HOOKS,
        files::HOOKS,
        jacoco::HOOKS,
        reflection::HOOKS,
        settings::HOOKS,
    ];
    [
        &[INITIALISER, STORED][..],
        THREADS,
        &areas.concat(),
        junit::order::HOOKS,
        junit::platform::HOOKS,
        junit::runners::HOOKS,
        junit::testng::HOOKS,
    ]
    .concat()
});

static BY_CLASS: LazyLock<FxHashMap<&str, Vec<usize>>> = LazyLock::new(|| {
    let mut by_class = FxHashMap::<_, Vec<_>>::default();
    for (index, hook) in HOOKS.iter().enumerate() {
        hook.classes.iter().for_each(|class| by_class.entry(*class).or_default().push(index));
    }
    by_class
});

pub fn of_class(name: &str) -> impl Iterator<Item = usize> + use<> {
    BY_CLASS.get(if jacoco::is_runtime(name) { jacoco::RUNTIME } else { name }).into_iter().flatten().copied()
}

pub fn dispatch(code: u16, event: &Event) {
    let hook = &HOOKS[usize::from(code / 2)];
    if let Some(handler) = [hook.on_entry, hook.on_return][usize::from(code % 2)] {
        handler(event);
    }
}

fn open_initialiser(event: &Event) -> Option<()> {
    event.recorder().open_initialiser(event.env, event.number as UseId);
    Some(())
}

pub fn close_shared(event: &Event) -> Option<()> {
    event.recorder().close_shared(event.env);
    Some(())
}

pub fn add_initialiser_scope(pool: &mut PoolWriter, patch: &mut Patch, code: UseId) {
    let arguments = [&[op::ACONST_NULL; 2][..], &bridge::push_int(pool, code)].concat();
    patch.on_entry.extend([arguments.clone(), bridge::call_event(pool, 0)].concat());
    patch.on_return.extend([arguments, bridge::call_event(pool, 1)].concat());
    patch.on_throw.clone_from(&patch.on_return);
    patch.stack = STACK;
}

pub fn add_store_check(pool: &mut PoolWriter, patch: &mut Patch, probe: Probe) {
    patch.on_return.extend(bridge::call_once(pool, probe, 2));
    patch.stack = STACK;
}

/// Adds the class's hooks to `patches`, which has one for each method. An error names a method
/// that should have been there.
pub fn add(class: &ClassFile, pool: &mut PoolWriter, patches: &mut [Patch]) -> Result<(), &'static str> {
    for index in of_class(&class.name).chain(of_class(ANY_CLASS)) {
        let hook = &HOOKS[index];
        let mut found = false;
        for (method, patch) in class.methods.iter().zip(&mut *patches) {
            if hook.methods.contains(&&*method.name) && !method.is(flag::BRIDGE) {
                found |= add_calls(hook, 2 * index as u16, method, pool, patch).is_some();
            }
        }
        if !found && !hook.optional {
            return Err(hook.methods[0]);
        }
    }
    Ok(())
}

fn add_calls(
    hook: &Hook,
    code: u16,
    method: &Member,
    pool: &mut PoolWriter,
    patch: &mut Patch,
) -> Option<()> {
    let (parameters, result) = split_descriptor(&method.descriptor);
    let slot_of = |wanted: &[&str], nth| {
        let index = (0..parameters.len()).filter(|&at| wanted.contains(&parameters[at])).nth(nth)?;
        let width = |parameter: &&str| if matches!(*parameter, "J" | "D") { 2 } else { 1 };
        Some(u8::from(!method.is(flag::STATIC)) + parameters[..index].iter().map(width).sum::<u8>())
    };
    let load = |index: usize| match hook.arguments.get(index) {
        None => Some(vec![op::ACONST_NULL]),
        Some(Argument::This) => (!method.is(flag::STATIC)).then(|| vec![op::ALOAD_0]),
        Some(Argument::Parameter(wanted)) => slot_of(&[wanted], 0).map(|slot| vec![op::ALOAD, slot]),
        Some(Argument::Second(wanted)) => slot_of(&[wanted], 1).map(|slot| vec![op::ALOAD, slot]),
    };
    let (first, second) = (load(0)?, load(1)?);
    if hook.on_entry.is_some() {
        let number = slot_of(&["I", "Z"], 0).map_or(vec![op::ICONST_0], |slot| vec![op::ILOAD, slot]);
        patch.on_entry.extend([first.clone(), second, number, bridge::call_event(pool, code)].concat());
    }
    if hook.numbered_names {
        patch.on_return.extend([vec![op::DUP], bridge::call_named(pool, code + 1)].concat());
    } else if hook.on_return.is_some() {
        let result = if result.ends_with(';') { op::DUP } else { op::ACONST_NULL };
        patch
            .on_return
            .extend([vec![result], first, vec![op::ICONST_0], bridge::call_event(pool, code + 1)].concat());
    }
    if hook.on_throw {
        let nothing = vec![op::ACONST_NULL, op::ACONST_NULL, op::ICONST_0];
        patch.on_throw.extend([nothing, bridge::call_event(pool, code + 1)].concat());
    }
    patch.stack = STACK;
    Some(())
}

impl Event<'_> {
    pub fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.agent.recorder()
    }

    /// `None` if the build tool made the call for itself.
    pub fn caller(&self) -> Option<Caller> {
        Some(self.recorder().classes.caller(self.env, false))
            .filter(|caller| caller.origin != Origin::BuildTool)
    }

    /// For a read that a framework may make on behalf of another part of it.
    pub fn deepen(&self, mut caller: Caller) -> Caller {
        self.recorder().classes.look_through_frameworks(self.env, &mut caller);
        caller
    }

    /// Records an input. `is_setting` says that a framework which reads it may remember it.
    pub fn input(&self, caller: &Caller, is_setting: bool, what: Use) -> Option<()> {
        let mut recorder = self.recorder();
        match caller.origin {
            _ if caller.for_jdk => recorder.add_to_jvm(what),
            _ if caches::texts::keep(&mut recorder, &what) && !caller.for_initialiser => recorder.add(what),
            Origin::Framework(name)
                if is_setting || caller.for_initialiser || name == crate::origin::LOGGING =>
            {
                recorder.add_to_framework(name, what);
            }
            _ => match caller.keeper.filter(|_| what.is_content() && !recorder.is_starting_spring()) {
                Some(name) => recorder.add_to_framework(name, what),
                None => recorder.add(what),
            },
        }
        Some(())
    }
}
