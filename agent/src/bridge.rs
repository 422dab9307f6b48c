//! The classes that probes and hooks call. They live in `java.lang`, where every class loader and
//! module can see them. Each holds one page of probes, and is in Java:
//!
//! ```java
//! public final class TestsiftBridge0 {
//!     static final byte[] page, names;
//!     public static void hit(int probe) { if (page[probe] == 0) page[probe] = HIT; }
//!     public static void once(int probe, int hook) {
//!         if (page[probe] == 0) { page[probe] = FIRED; TestsiftBridge0.event(null, null, FIRST + probe, hook); }
//!     }
//!     public static void named(String name, int hook) {
//!         if (names[(char) name.hashCode()] != 0) TestsiftBridge0.event(name, null, 0, hook);
//!     }
//!     public static native void event(Object first, Object second, int number, int hook);
//! }
//! ```
//!
//! `hit` compiles to one comparison. It checks before it stores, so that threads do not fight over
//! a cache line, and makes no call, which would keep the JIT from optimising the probed code.

use std::ffi::CString;

use testsift_classfile::op::{self, *};
use testsift_classfile::{PoolWriter, flag};

use crate::jvm::{Env, Weak};

pub type Probe = u32;

/// As many as `sipush` can name.
pub const PAGE: Probe = 1 << 15;
const HIT: u8 = 1;
const FIRED: u8 = 2;
const EVENT: &str = "(Ljava/lang/Object;Ljava/lang/Object;II)V";
const NAMED: &str = "(Ljava/lang/String;I)V";
/// Old enough to need no stack map frames.
const VERSION: u16 = 49;

fn class_of(probe: Probe) -> String {
    format!("java/lang/TestsiftBridge{}", probe / PAGE)
}

fn call(pool: &mut PoolWriter, probe: Probe, method: &str, descriptor: &str) -> [u8; 3] {
    op::with(INVOKESTATIC, pool.member(&class_of(probe), method, descriptor))
}

pub fn push_int(pool: &mut PoolWriter, value: u32) -> [u8; 3] {
    match i16::try_from(value) {
        Ok(small) => op::with(SIPUSH, small as u16),
        Err(_) => op::with(LDC_W, pool.integer(value)),
    }
}

/// Writes calls of `hit` into one class.
#[derive(Default)]
pub struct Hits(Option<(Probe, [u8; 3])>);

impl Hits {
    pub fn code(&mut self, pool: &mut PoolWriter, probe: Probe) -> impl Iterator<Item = u8> + use<> {
        let known = self.0.filter(|&(page, _)| page == probe / PAGE);
        let (_, call) =
            *self.0.insert(known.unwrap_or_else(|| (probe / PAGE, call(pool, probe, "hit", "(I)V"))));
        op::with(SIPUSH, (probe % PAGE) as u16).into_iter().chain(call)
    }
}

/// Calls a hook with the probe as its number, the first time in each scope.
pub fn call_once(pool: &mut PoolWriter, probe: Probe, hook: u16) -> Vec<u8> {
    [op::with(SIPUSH, (probe % PAGE) as u16), op::with(SIPUSH, hook), call(pool, probe, "once", "(II)V")]
        .concat()
}

/// Takes two objects and an `int` from the stack.
pub fn call_event(pool: &mut PoolWriter, hook: u16) -> Vec<u8> {
    [op::with(SIPUSH, hook), call(pool, 0, "event", EVENT)].concat()
}

/// Takes a class's name from the stack, and reports it if it may be one of the watched ones.
pub fn call_named(pool: &mut PoolWriter, hook: u16) -> Vec<u8> {
    [op::with(SIPUSH, hook), call(pool, 0, "named", NAMED)].concat()
}

#[rustfmt::skip]
fn class_bytes(first: Probe) -> Vec<u8> {
    let (pool, class) = (&mut PoolWriter::after(1), class_of(first));
    let page = op::with(GETSTATIC, pool.member(&class, "page", "[B"));
    let event = call(pool, 0, "event", EVENT);
    // `condition`, then `body` unless the jump is taken, then return.
    let unless = |condition: &[&[u8]], jump, body: &[&[u8]]| {
        let body = body.concat();
        [&condition.concat()[..], &op::with(jump, 3 + body.len() as u16), &body, &[RETURN]].concat()
    };
    let read: &[&[u8]] = &[&page, &[ILOAD_0, BALOAD]];
    let hit = unless(read, IFNE, &[&page, &[ILOAD_0, ICONST_0 + HIT, BASTORE]]);
    let once = unless(read, IFNE, &[
        &page, &[ILOAD_0, ICONST_0 + FIRED, BASTORE],
        &[ACONST_NULL, ACONST_NULL], &push_int(pool, first), &[ILOAD_0, IADD, ILOAD_0 + 1], &event,
    ]);
    let names = op::with(GETSTATIC, pool.member(&class, "names", "[B"));
    let hash_code = op::with(INVOKEVIRTUAL, pool.member("java/lang/String", "hashCode", "()I"));
    let named = unless(&[&names, &[ALOAD_0], &hash_code, &[I2C, BALOAD]], IFEQ, &[&[ALOAD_0, ACONST_NULL, ICONST_0, ILOAD_0 + 1], &event]);

    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let (interfaces, fields, methods, public) = (0, 2, 4, flag::PUBLIC | flag::STATIC);
    let mut body = words(&[flag::PUBLIC | flag::FINAL, pool.class(&class), pool.class("java/lang/Object"), interfaces]);
    body.extend(words(&[fields]));
    for name in ["page", "names"] {
        body.extend(words(&[flag::STATIC | flag::FINAL, pool.text(name), pool.text("[B"), 0]));
    }
    body.extend(words(&[methods, public | flag::NATIVE, pool.text("event"), pool.text(EVENT), 0]));
    for (name, descriptor, code) in [("hit", "(I)V", hit), ("once", "(II)V", once), ("named", NAMED, named)] {
        let (length, max_stack, max_locals) = (code.len() as u16, 4, 2);
        body.extend(words(&[public, pool.text(name), pool.text(descriptor), 1]));
        body.extend(words(&[pool.text("Code"), 0, length + 12, max_stack, max_locals, 0, length]));
        body.extend(code);
        body.extend(words(&[0, 0]));
    }
    let (count, constants) = pool.finish().expect("the bridge has few constants");
    [&words(&[0xCAFE, 0xBABE, 0, VERSION, count]), constants, &body, &[0, 0]].concat()
}

/// The low half of `String.hashCode`.
fn java_hash(text: &str) -> u16 {
    text.encode_utf16().fold(0, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit))
}

pub struct Page {
    first: Probe,
    marks: Weak,
}

impl Page {
    /// Defines the class for the probes from `first` on. This runs the agent's class hooks.
    pub fn install<'a>(
        env: Env,
        first: Probe,
        watched_names: impl Iterator<Item = &'a String>,
    ) -> Option<Self> {
        let class = env.define_boot_class(&CString::new(class_of(first)).ok()?, &class_bytes(first))?;
        class.initialise_through(c"hit", c"(I)V")?;
        let marks = env.new_bytes(PAGE as usize)?;
        let [page, names] = &class.fields()[..] else { return None };
        page.write_static(class, marks);
        if first == 0 {
            let filter = env.new_bytes(1 << u16::BITS)?;
            names.write_static(class, filter);
            let hashes = watched_names.map(|name| java_hash(&name.replace('/', ".")));
            filter
                .downgrade()
                .with_bytes(env, |filter| hashes.for_each(|hash| filter[usize::from(hash)] = 1));
            // Linking a native method runs Java code, which must not meet a hook that calls that method.
            class.call_static_with_zeroes(c"event", c"(Ljava/lang/Object;Ljava/lang/Object;II)V")?;
        }
        Some(Self { first, marks: marks.downgrade() })
    }

    /// Moves the probes that were hit into `hits`, of the first `used` in all pages. With `rearm`,
    /// those that call a hook once will do so again.
    pub fn drain(&self, env: Env, used: Probe, rearm: bool, hits: &mut Vec<Probe>) {
        const STRIDE: usize = 32;
        let used = (used.saturating_sub(self.first).min(PAGE) as usize).next_multiple_of(STRIDE);
        self.marks.with_bytes(env, |marks| {
            for (marks, start) in
                marks[..used].as_chunks_mut::<STRIDE>().0.iter_mut().zip((self.first..).step_by(STRIDE))
            {
                if *marks == [0; STRIDE] {
                    continue;
                }
                // Only what was read is cleared: other threads go on marking.
                for (mark, probe) in marks.iter_mut().zip(start..) {
                    if *mark == HIT {
                        hits.push(probe);
                        *mark = 0;
                    } else if *mark == FIRED && rearm {
                        *mark = 0;
                    }
                }
            }
        });
    }
}
