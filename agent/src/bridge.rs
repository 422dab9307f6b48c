//! The one class that probes and hooks call. It lives in `java.lang`, where every class loader and
//! module can see it. In Java:
//!
//! ```java
//! public final class TestsiftBridge {
//!     static byte[] seen;
//!     public static void hit(int probe) { if (probe >= seen.length || seen[probe] == 0) first(probe); }
//!     public static void named(String name, int hook) {
//!         if (name.indexOf('$') >= 0) event(name, null, 0, hook);
//!     }
//!     static native void first(int probe);
//!     public static native void event(Object first, Object second, int number, int hook);
//! }
//! ```

use testsift_classfile::op::{self, *};
use testsift_classfile::{PoolWriter, flag};

use crate::jvm::{Env, Field, Weak};

const CLASS: &str = "java/lang/TestsiftBridge";
const EVENT: &str = "(Ljava/lang/Object;Ljava/lang/Object;II)V";
const NAMED: &str = "(Ljava/lang/String;I)V";
/// Old enough to need no stack map frames.
const VERSION: u16 = 49;
const FIRST_CAPACITY: usize = 1 << 12;

pub fn push_int(pool: &mut PoolWriter, value: u32) -> [u8; 3] {
    match i16::try_from(value) {
        Ok(small) => op::with(SIPUSH, small as u16),
        Err(_) => op::with(LDC_W, pool.integer(value)),
    }
}

pub fn call_hit(pool: &mut PoolWriter) -> [u8; 3] {
    op::with(INVOKESTATIC, pool.member(CLASS, "hit", "(I)V"))
}

/// Takes two objects and an `int` from the stack.
pub fn call_event(pool: &mut PoolWriter, hook: u16) -> Vec<u8> {
    [op::with(SIPUSH, hook), op::with(INVOKESTATIC, pool.member(CLASS, "event", EVENT))].concat()
}

/// Takes a class's name from the stack, and reports it only if the class is nested.
pub fn call_named(pool: &mut PoolWriter, hook: u16) -> Vec<u8> {
    [op::with(SIPUSH, hook), op::with(INVOKESTATIC, pool.member(CLASS, "named", NAMED))].concat()
}

fn class_bytes() -> Vec<u8> {
    let pool = &mut PoolWriter::after(1);
    let seen = op::with(GETSTATIC, pool.member(CLASS, "seen", "[B"));
    let hit = [
        &[ILOAD_0][..],
        &seen,
        &[ARRAYLENGTH],
        &op::with(IF_ICMPGE, 11),
        &seen,
        &[ILOAD_0, BALOAD],
        &op::with(IFNE, 7),
        &[ILOAD_0],
        &op::with(INVOKESTATIC, pool.member(CLASS, "first", "(I)V")),
        &[RETURN],
    ];
    let named = [
        &[ALOAD_0, BIPUSH, b'$'][..],
        &op::with(INVOKEVIRTUAL, pool.member("java/lang/String", "indexOf", "(I)I")),
        &op::with(IFLT, 10),
        &[ALOAD_0, ACONST_NULL, ICONST_0, ILOAD_0 + 1],
        &op::with(INVOKESTATIC, pool.member(CLASS, "event", EVENT)),
        &[RETURN],
    ];
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let mut body = words(&[flag::PUBLIC | flag::FINAL, pool.class(CLASS), pool.class("java/lang/Object"), 0]);
    body.extend(words(&[1, flag::STATIC, pool.text("seen"), pool.text("[B"), 0, 4]));
    for (name, descriptor) in [("first", "(I)V"), ("event", EVENT)] {
        body.extend(words(&[
            flag::PUBLIC | flag::STATIC | flag::NATIVE,
            pool.text(name),
            pool.text(descriptor),
            0,
        ]));
    }
    for (name, descriptor, code) in [("hit", "(I)V", hit.concat()), ("named", NAMED, named.concat())] {
        let (length, max_stack, max_locals) = (code.len() as u16, 4, 2);
        body.extend(words(&[flag::PUBLIC | flag::STATIC, pool.text(name), pool.text(descriptor), 1]));
        body.extend(words(&[pool.text("Code"), 0, length + 12, max_stack, max_locals, 0, length]));
        body.extend(code);
        body.extend(words(&[0, 0]));
    }
    let (count, constants) = pool.finish().expect("the bridge has few constants");
    [&words(&[0xCAFE, 0xBABE, 0, VERSION, count]), constants, &body, &[0, 0]].concat()
}

/// The bridge's record of the probes that need not report again. It keeps repeated hits in Java.
pub struct SeenProbes {
    class: Weak,
    field: Field,
    array: Weak,
    zeroes: Vec<u8>,
}

impl SeenProbes {
    /// Defines the bridge.
    pub fn install(env: Env) -> Option<Self> {
        let class = env.define_boot_class(c"java/lang/TestsiftBridge", &class_bytes())?;
        // Linking a native method runs Java code, which must not meet a hook that calls that method.
        class.call_static_with_zeroes(c"first", c"(I)V")?;
        class.call_static_with_zeroes(c"event", c"(Ljava/lang/Object;Ljava/lang/Object;II)V")?;
        let (field, array) = (class.fields().pop()?, env.new_bytes(FIRST_CAPACITY)?);
        field.write_static(class, array);
        Some(Self {
            class: class.downgrade(),
            field,
            array: array.downgrade(),
            zeroes: vec![0; FIRST_CAPACITY],
        })
    }

    pub fn insert(&mut self, env: Env, probe: u32) {
        let index = probe as usize;
        if index >= self.zeroes.len() {
            let capacity = (index + 1).next_power_of_two();
            let (Some(class), Some(array)) = (self.class.get(env), env.new_bytes(capacity)) else { return };
            // Compiled code may go on reading the old array.
            self.clear(env);
            self.field.write_static(class, array);
            std::mem::replace(&mut self.array, array.downgrade()).release(env);
            self.zeroes.resize(capacity, 0);
        }
        self.array.write_bytes(env, index, &[1]);
    }

    pub fn clear(&self, env: Env) {
        self.array.write_bytes(env, 0, &self.zeroes);
    }
}
