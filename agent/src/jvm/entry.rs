//! What the JVM calls. No panic gets past this file.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use jvmti_bindings::sys::jni::{JNIEnv, JavaVM, jclass, jobject};
use jvmti_bindings::sys::jvmti::*;

use super::{Env, decode};
use crate::Agent;

static AGENT: OnceLock<Agent> = OnceLock::new();
static JVMTI: AtomicPtr<jvmtiEnv> = AtomicPtr::new(null_mut());

fn with_agent(jni: *mut JNIEnv, work: impl FnOnce(&Agent, Env)) {
    let Some(agent) = AGENT.get() else { return };
    let env = Env { jni, jvmti: JVMTI.load(Ordering::Relaxed), callback: PhantomData };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(agent, env))) {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let reason = format!("the agent failed: {}", cause.unwrap_or("unknown cause"));
        drop(catch_unwind(AssertUnwindSafe(|| agent.give_up(reason))));
    }
}

/// Always succeeds: a JVM that cannot be traced must still run its tests.
#[unsafe(no_mangle)]
extern "system" fn Agent_OnLoad(vm: *mut JavaVM, options: *const c_char, _: *mut c_void) -> i32 {
    if AGENT.get().is_none() && !options.is_null() {
        // Build tools talk over the JVM's streams, so even a panic prints nothing.
        std::panic::set_hook(Box::new(|_| {}));
        // SAFETY: the JVM passes the options as a NUL-terminated string.
        let options = unsafe { CStr::from_ptr(options) };
        drop(catch_unwind(|| load(vm, options)));
    }
    0
}

fn load(vm: *mut JavaVM, options: &CStr) -> Option<()> {
    let agent = Agent::new(options.to_bytes()).ok()?;
    let mut jvmti = null_mut();
    // SAFETY: `vm` is the JVM that is loading this library.
    (unsafe { ((**vm).GetEnv)(vm, &mut jvmti, JVMTI_VERSION_1_2) } == 0).then_some(())?;
    let env = Env { jni: null_mut(), jvmti: jvmti.cast(), callback: PhantomData };
    JVMTI.store(env.jvmti, Ordering::Relaxed);
    AGENT.set(agent).ok()?;

    let mut capabilities = jvmtiCapabilities::default();
    // This also puts the agent after JaCoCo, whose class ids then stay as they are.
    capabilities.set_can_retransform_classes(true);
    capabilities.set_can_tag_objects(true);
    jvmti!(env, AddCapabilities, &capabilities)?;
    // Not every JVM has this one, and it only saves time.
    capabilities.set_can_get_thread_cpu_time(true);
    jvmti!(env, AddCapabilities, &capabilities);
    // SAFETY: every field is an optional function pointer, for which zero is `None`.
    let mut callbacks: jvmtiEventCallbacks = unsafe { std::mem::zeroed() };
    callbacks.VMInit = Some(vm_init);
    callbacks.VMDeath = Some(vm_death);
    callbacks.ThreadStart = Some(thread_start);
    callbacks.ClassFileLoadHook = Some(class_file_load);
    callbacks.ClassPrepare = Some(class_prepare);
    jvmti!(env, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32)?;
    env.enable(&[JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH])
}

impl Env<'_> {
    fn enable(self, events: &[jvmtiEvent]) -> Option<()> {
        events
            .iter()
            .try_for_each(|&event| jvmti!(self, SetEventNotificationMode, JVMTI_ENABLE, event, null_mut()))
    }

    /// Not before start-up is over: an early class hook turns class data sharing off.
    pub fn watch_classes_and_threads(self) -> Option<()> {
        self.enable(&[JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_THREAD_START])
    }
}

extern "system" fn vm_init(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    with_agent(jni, Agent::start);
}

extern "system" fn vm_death(_: *mut jvmtiEnv, jni: *mut JNIEnv) {
    with_agent(jni, |agent, env| agent.recorder().finish(env));
}

extern "system" fn thread_start(_: *mut jvmtiEnv, jni: *mut JNIEnv, thread: jobject) {
    with_agent(jni, |agent, env| {
        env.object(thread).into_iter().for_each(|t| agent.recorder().thread_started(env, t))
    });
}

extern "system" fn class_prepare(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject, class: jclass) {
    with_agent(jni, |agent, env| {
        env.object(class).into_iter().for_each(|class| agent.class_prepared(env, class))
    });
}

extern "system" fn class_file_load(
    _: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    _redefined: jclass,
    loader: jobject,
    name: *const c_char,
    _domain: jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    with_agent(jni, |agent, env| {
        // SAFETY: the JVM passes `length` bytes, and a name that is null or NUL-terminated.
        let (name, bytes) = unsafe {
            let name = (!name.is_null()).then(|| decode(CStr::from_ptr(name)));
            (name, std::slice::from_raw_parts(bytes, length as usize))
        };
        let Some(rewritten) = agent.rewrite(env, name, loader.is_null(), bytes) else { return };
        let mut memory = null_mut();
        jvmti!(env, Allocate, rewritten.len() as i64, &mut memory).expect("there is memory for a class");
        // SAFETY: `memory` has just been allocated at this size, and the JVM takes it over.
        unsafe {
            memory.copy_from_nonoverlapping(rewritten.as_ptr(), rewritten.len());
            (*new_length, *new_bytes) = (rewritten.len() as i32, memory);
        }
    });
}

/// Found by name, because `RegisterNatives` on a class in `java.lang` makes the JVM print a warning.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_TestsiftBridge0_event(
    jni: *mut JNIEnv,
    _: jclass,
    first: jobject,
    second: jobject,
    number: i32,
    hook: i32,
) {
    with_agent(jni, |agent, env| {
        agent.event(env, hook as u16, env.object(first), env.object(second), number)
    });
}
