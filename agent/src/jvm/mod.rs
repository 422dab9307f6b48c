//! The only `unsafe` code: a thin layer over JNI and JVMTI, and the symbols that the JVM calls.
//!
//! Its soundness rests on three rules. An [`Env`] and its [`Object`]s live no longer than the
//! callback that received them. Every exception is cleared at once. A field is read only from an
//! object of the class that it was listed for.
#![allow(unsafe_code)]

/// Calls a JNI function.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: the JNI pointer is this thread's, and the handles are live: see the module's rules.
        unsafe { ((**$env.jni).$function)($env.jni $(, $argument)*) }
    };
}

/// Calls a JVMTI function, and gives `None` if it fails.
macro_rules! jvmti {
    ($env:expr, $function:ident $(, $argument:expr)*) => {{
        // SAFETY: the JVMTI pointer lasts as long as the JVM, handles are live, and every
        // out-parameter points to a local of the right type and size.
        let error = unsafe { (*(*$env.jvmti).functions).$function.map(|call| call($env.jvmti $(, $argument)*)) };
        (error == Some(jvmti_bindings::sys::jvmti::jvmtiError::NONE)).then_some(())
    }};
}

mod entry;
mod objects;
mod tooling;

use std::borrow::Cow;
use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;

use jvmti_bindings::mutf8;
use jvmti_bindings::sys::{jni::JNIEnv, jvmti::jvmtiEnv};
pub use tooling::{Field, MethodId, Value};

/// The JVM, as seen from the current callback.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    jni: *mut JNIEnv,
    jvmti: *mut jvmtiEnv,
    callback: PhantomData<&'a ()>,
}

/// A Java object that is not null.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    handle: NonNull<c_void>,
    env: Env<'a>,
}

/// A reference that outlives callbacks and does not keep its object alive.
pub struct Weak(usize);

impl<'a> Env<'a> {
    fn object(self, handle: *mut c_void) -> Option<Object<'a>> {
        NonNull::new(handle).map(|handle| Object { handle, env: self })
    }

    /// Gives `result` unless the call that made it threw.
    fn unless_thrown<T>(self, result: T) -> Option<T> {
        if jni!(self, ExceptionCheck) == 0 {
            return Some(result);
        }
        jni!(self, ExceptionClear);
        None
    }

    /// Frees the objects that `work` makes, of which there are about `capacity` at most.
    pub fn scoped<T>(self, capacity: i32, work: impl for<'b> FnOnce(Env<'b>) -> T) -> T {
        let pushed = jni!(self, PushLocalFrame, capacity) == 0;
        self.unless_thrown(());
        let result = work(self);
        if pushed {
            jni!(self, PopLocalFrame, std::ptr::null_mut());
        }
        result
    }
}

impl Object<'_> {
    fn raw(self) -> *mut c_void {
        self.handle.as_ptr()
    }

    pub fn downgrade(self) -> Weak {
        Weak(jni!(self.env, NewWeakGlobalRef, self.raw()) as usize)
    }
}

impl Weak {
    pub fn get<'a>(&self, env: Env<'a>) -> Option<Object<'a>> {
        env.object(jni!(env, NewLocalRef, self.0 as *mut c_void))
    }

    pub fn release(self, env: Env) {
        jni!(env, DeleteWeakGlobalRef, self.0 as *mut c_void);
    }
}

/// The JVM's modified UTF-8 is nearly always plain UTF-8, which is far quicker to check.
fn decode(text: &CStr) -> Cow<'_, str> {
    text.to_str().map_or_else(|_| mutf8::decode_cstr_lossy(text).into(), Cow::from)
}

/// The local and the remote port of a file descriptor, as far as it is a socket that has them.
#[cfg(unix)]
fn ports(descriptor: i32) -> Option<[Option<u16>; 2]> {
    // SAFETY: the descriptor is not -1, and is only asked about. If it has just been closed, the calls fail.
    let descriptor = (descriptor >= 0).then(|| unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) })?;
    let socket = socket2::SockRef::from(&descriptor);
    Some([socket.local_addr(), socket.peer_addr()].map(|address| Some(address.ok()?.as_socket()?.port())))
}

/// The binary never loads the agent on Windows.
#[cfg(windows)]
fn ports(_: i32) -> Option<[Option<u16>; 2]> {
    None
}

pub fn listens_on(descriptor: i32, port: u16) -> bool {
    ports(descriptor) == Some([Some(port), None])
}

pub fn peer_port(descriptor: i32) -> Option<u16> {
    ports(descriptor)?[1]
}
