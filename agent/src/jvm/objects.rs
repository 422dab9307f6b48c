//! Java objects through JNI. Looking a member up by name can run Java code, so these calls are
//! not for use under the recorder's lock, but for those marked as inert.

use std::ffi::CStr;
use std::ptr::null_mut;

use jvmti_bindings::sys::jni::jvalue;

use super::{Env, Object, Weak, decode};

impl<'a> Env<'a> {
    pub fn find_class(self, name: &CStr) -> Option<Object<'a>> {
        self.object(self.unless_thrown(jni!(self, FindClass, name.as_ptr()))?)
    }

    pub fn define_boot_class(self, name: &CStr, bytes: &[u8]) -> Option<Object<'a>> {
        let length = bytes.len().try_into().ok()?;
        let class = jni!(self, DefineClass, name.as_ptr(), null_mut(), bytes.as_ptr().cast(), length);
        self.object(self.unless_thrown(class)?)
    }

    /// Inert.
    pub fn new_bytes(self, length: usize) -> Option<Object<'a>> {
        let length = length.try_into().ok()?;
        self.object(self.unless_thrown(jni!(self, NewByteArray, length))?)
    }

    pub fn new_list(self) -> Option<Object<'a>> {
        let class = self.find_class(c"java/util/ArrayList")?.raw();
        let constructor =
            self.unless_thrown(jni!(self, GetMethodID, class, c"<init>".as_ptr(), c"()V".as_ptr()))?;
        self.object(self.unless_thrown(jni!(self, NewObjectA, class, constructor, std::ptr::null()))?)
    }
}

impl Weak {
    /// Lends the memory of a byte array that something else keeps alive. Inert.
    pub fn with_bytes(&self, env: Env, work: impl FnOnce(&mut [u8])) {
        let array = self.0 as *mut _;
        let length = jni!(env, GetArrayLength, array) as usize;
        let memory = jni!(env, GetPrimitiveArrayCritical, array, null_mut());
        assert!(!memory.is_null(), "the probes' array can be read");
        // SAFETY: the array is pinned until it is released below, and holds `length` bytes. Java code
        // may set one of them meanwhile, and is then seen now or next time.
        work(unsafe { std::slice::from_raw_parts_mut(memory.cast(), length) });
        jni!(env, ReleasePrimitiveArrayCritical, array, memory, 0);
    }
}

impl<'a> Object<'a> {
    /// Inert.
    pub fn class(self) -> Object<'a> {
        self.env.object(jni!(self.env, GetObjectClass, self.raw())).expect("every object has a class")
    }

    /// Of a class. Inert.
    pub fn superclass(self) -> Option<Object<'a>> {
        self.env.object(jni!(self.env, GetSuperclass, self.raw()))
    }

    /// Inert.
    pub fn is_same(self, other: Object) -> bool {
        jni!(self.env, IsSameObject, self.raw(), other.raw()) != 0
    }

    fn method(self, name: &CStr, descriptor: &CStr) -> Option<*mut std::ffi::c_void> {
        let class = self.class().raw();
        self.env.unless_thrown(jni!(self.env, GetMethodID, class, name.as_ptr(), descriptor.as_ptr()))
    }

    /// Calls a method that takes objects. Gives its result if that is an object.
    pub fn call(self, name: &CStr, descriptor: &CStr, arguments: &[Option<Object>]) -> Option<Object<'a>> {
        let (env, method) = (self.env, self.method(name, descriptor)?);
        let values: Vec<_> =
            arguments.iter().map(|a| jvalue { l: a.map_or(null_mut(), Object::raw) }).collect();
        let result = match descriptor.to_bytes() {
            [.., b';'] | [.., b'[', _] => jni!(env, CallObjectMethodA, self.raw(), method, values.as_ptr()),
            [.., b'Z'] => {
                jni!(env, CallBooleanMethodA, self.raw(), method, values.as_ptr());
                null_mut()
            }
            _ => {
                jni!(env, CallVoidMethodA, self.raw(), method, values.as_ptr());
                null_mut()
            }
        };
        env.object(env.unless_thrown(result)?)
    }

    pub fn call_int(self, name: &CStr) -> Option<i32> {
        let method = self.method(name, c"()I")?;
        self.env.unless_thrown(jni!(self.env, CallIntMethodA, self.raw(), method, std::ptr::null()))
    }

    pub fn call_text(self, name: &CStr) -> Option<String> {
        self.call(name, c"()Ljava/lang/String;", &[]).map(Object::text)
    }

    fn static_method(self, name: &CStr, descriptor: &CStr) -> Option<*mut std::ffi::c_void> {
        self.env.unless_thrown(jni!(
            self.env,
            GetStaticMethodID,
            self.raw(),
            name.as_ptr(),
            descriptor.as_ptr()
        ))
    }

    /// Initialises a class by looking up one of its static methods.
    pub fn initialise_through(self, name: &CStr, descriptor: &CStr) -> Option<()> {
        self.static_method(name, descriptor).map(drop)
    }

    /// Calls a class's static `void` method with nulls and zeroes, four at most.
    pub fn call_static_with_zeroes(self, name: &CStr, descriptor: &CStr) -> Option<()> {
        let (method, zeroes) = (self.static_method(name, descriptor)?, [jvalue { j: 0 }; 4]);
        jni!(self.env, CallStaticVoidMethodA, self.raw(), method, zeroes.as_ptr());
        self.env.unless_thrown(())
    }

    fn field_id(self, name: &CStr, descriptor: &CStr) -> Option<*mut std::ffi::c_void> {
        let class = self.class().raw();
        self.env.unless_thrown(jni!(self.env, GetFieldID, class, name.as_ptr(), descriptor.as_ptr()))
    }

    /// Reads a field that holds an object.
    pub fn get(self, name: &CStr, descriptor: &CStr) -> Option<Object<'a>> {
        let field = self.field_id(name, descriptor)?;
        self.env.object(jni!(self.env, GetObjectField, self.raw(), field))
    }

    pub fn get_int(self, name: &CStr) -> Option<i32> {
        let field = self.field_id(name, c"I")?;
        Some(jni!(self.env, GetIntField, self.raw(), field))
    }

    pub fn get_long(self, name: &CStr) -> Option<i64> {
        let field = self.field_id(name, c"J")?;
        Some(jni!(self.env, GetLongField, self.raw(), field))
    }

    pub fn set(self, name: &CStr, descriptor: &CStr, value: Option<Object>) -> Option<()> {
        let field = self.field_id(name, descriptor)?;
        jni!(self.env, SetObjectField, self.raw(), field, value.map_or(null_mut(), Object::raw));
        Some(())
    }

    /// Of a `String`. Inert.
    pub fn text(self) -> String {
        let chars = jni!(self.env, GetStringUTFChars, self.raw(), null_mut());
        assert!(!chars.is_null(), "there is memory for a string");
        // SAFETY: the JVM has just returned this NUL-terminated string, which is released below.
        let text = decode(unsafe { CStr::from_ptr(chars) }).into_owned();
        jni!(self.env, ReleaseStringUTFChars, self.raw(), chars);
        text
    }

    /// Of an array. Inert.
    pub fn length(self) -> usize {
        jni!(self.env, GetArrayLength, self.raw()) as usize
    }

    /// Of an array of objects. Inert.
    pub fn elements(self) -> impl Iterator<Item = Option<Object<'a>>> {
        let env = self.env;
        (0..self.length() as i32)
            .map(move |index| env.object(jni!(env, GetObjectArrayElement, self.raw(), index)))
    }

    /// Of a `Collection`.
    pub fn items(self) -> Option<Vec<Object<'a>>> {
        Some(self.call(c"toArray", c"()[Ljava/lang/Object;", &[])?.elements().flatten().collect())
    }

    /// Shows the memory of an array of primitives, each `width` bytes wide. Inert.
    pub fn with_memory<T>(self, width: usize, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        const DISCARD_CHANGES: i32 = 2;
        let length = self.length() * width;
        let memory = jni!(self.env, GetPrimitiveArrayCritical, self.raw(), null_mut());
        if memory.is_null() {
            return self.env.unless_thrown(None)?;
        }
        // SAFETY: the array is pinned until it is released below, and holds `length` bytes.
        let result = read(unsafe { std::slice::from_raw_parts(memory.cast(), length) });
        jni!(self.env, ReleasePrimitiveArrayCritical, self.raw(), memory, DISCARD_CHANGES);
        Some(result)
    }
}
