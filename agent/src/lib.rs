//! The JVMTI agent: records what each test uses, and removes the tests that it is told to skip.
//!
//! Load it with `-agentpath:LIBRARY=RUN`, where `RUN` is the run's folder, percent-encoded. It writes
//! one trace file there, and never prints.
#![deny(unsafe_code)]

mod bridge;
mod classes;
mod counters;
mod hooks;
mod junit;
mod jvm;
mod origin;
mod probes;
mod recorder;
mod state;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use testsift_classfile::is_numbered;
use testsift_trace::{Brief, Record};

use bridge::Page;
use jvm::{Env, Object};
use recorder::Recorder;

/// The newest JDK whose internals the hooks are known to fit.
const NEWEST_JDK: u32 = 25;

struct Agent {
    brief: Arc<Brief>,
    recorder: Mutex<Recorder>,
    /// How many probes the bridge has room for.
    room: Mutex<bridge::Probe>,
    /// Whether the bridge is there for hooks to call.
    started: AtomicBool,
}

impl Agent {
    fn new(options: &[u8]) -> io::Result<Self> {
        let run = percent_encoding::percent_decode(options).decode_utf8().map_err(io::Error::other)?;
        let run = Path::new(&*run);
        let brief = Arc::new(Brief::load(run)?);
        let recorder = Mutex::new(Recorder::new(run, brief.clone())?);
        Ok(Self { brief, recorder, room: Mutex::new(0), started: AtomicBool::new(false) })
    }

    /// No Java code may run while this is held: it would hit a probe, and wait for the lock.
    fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn give_up(&self, reason: String) {
        self.recorder().write(&Record::Untraceable(reason));
    }

    fn start(&self, env: Env) {
        self.recorder()
            .write(&Record::Start { java_home: env.vm_property(c"java.home").unwrap_or_default() });
        let version = env.vm_property(c"java.vm.specification.version").unwrap_or_default();
        if version.parse().is_ok_and(|version: u32| version > NEWEST_JDK) {
            return self.give_up(format!("Java {version} is newer than this release knows"));
        }
        self.add_pages(env);
        self.started.store(true, Ordering::Release);
        env.watch_classes_and_threads().expect("the JVM reports classes and threads");
        let mut hooked = env.loaded_classes();
        hooked.retain(|class| hooks::of_class(&class.class_name()).next().is_some());
        env.retransform(&hooked).expect("the JDK's classes take their hooks");
    }

    /// Makes room for every probe that has been given out.
    fn add_pages(&self, env: Env) {
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        while *room <= self.recorder().probes() {
            let numbered = self.brief.project_classes.iter().filter(|name| is_numbered(name));
            let page = Page::install(env, *room, numbered).expect("the bridge class loads");
            self.recorder().add_page(page);
            *room += bridge::PAGE;
        }
    }

    fn class_prepared(&self, env: Env, class: Object) {
        self.recorder().class_prepared(env, class);
    }

    fn event<'a>(
        &'a self,
        env: Env<'a>,
        code: u16,
        first: Option<Object<'a>>,
        second: Option<Object<'a>>,
        number: i32,
    ) {
        if self.started.load(Ordering::Acquire) {
            hooks::dispatch(code, &hooks::Event { agent: self, env, first, second, number });
        }
    }
}
