//! Classes, stacks and tags through JVMTI. Nothing here runs Java code, but `retransform`.

use std::ffi::{CStr, c_char, c_void};
use std::ops::Range;
use std::ptr::null_mut;

use jvmti_bindings::sys::jvmti::jvmtiFrameInfo;
use testsift_classfile::flag;

use super::{Env, Object, decode};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodId(usize);

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub descriptor: String,
    pub flags: u16,
    id: usize,
}

pub enum Value<'a> {
    Bits(u64),
    Reference(Option<Object<'a>>),
}

impl<'a> Env<'a> {
    /// Copies and frees a string that JVMTI allocated.
    fn take_text(self, text: *mut c_char) -> String {
        // SAFETY: JVMTI has just returned this NUL-terminated string.
        let copy = decode(unsafe { CStr::from_ptr(text) }).into_owned();
        jvmti!(self, Deallocate, text.cast());
        copy
    }

    /// Copies and frees the handles that `list` has JVMTI allocate.
    fn take_handles(
        self,
        list: impl FnOnce(*mut i32, *mut *mut *mut c_void) -> Option<()>,
    ) -> Vec<*mut c_void> {
        let (mut count, mut items) = (0, null_mut());
        if list(&mut count, &mut items).is_none() || items.is_null() {
            return Vec::new();
        }
        // SAFETY: JVMTI has just returned `count` items there.
        let copy = unsafe { std::slice::from_raw_parts(items, count as usize) }.to_vec();
        jvmti!(self, Deallocate, items.cast());
        copy
    }

    pub fn vm_property(self, key: &CStr) -> Option<String> {
        let mut value = null_mut();
        jvmti!(self, GetSystemProperty, key.as_ptr(), &mut value)?;
        Some(self.take_text(value))
    }

    pub fn loaded_classes(self) -> Vec<Object<'a>> {
        let classes = self.take_handles(|count, items| jvmti!(self, GetLoadedClasses, count, items));
        classes.into_iter().filter_map(|class| self.object(class)).collect()
    }

    pub fn retransform(self, classes: &[Object]) -> Option<()> {
        let handles: Vec<_> = classes.iter().map(|class| class.raw()).collect();
        jvmti!(self, RetransformClasses, handles.len() as i32, handles.as_ptr())
    }

    pub fn current_thread(self) -> Option<Object<'a>> {
        let mut thread = null_mut();
        jvmti!(self, GetCurrentThread, &mut thread)?;
        self.object(thread)
    }

    /// Some frames of a thread, by default the current one, counted from the innermost. `None` if
    /// the thread has ended, or has no such frames.
    pub fn stack(self, thread: Option<Object>, depths: Range<usize>) -> Option<Vec<MethodId>> {
        let (mut frames, mut count) = (Vec::<jvmtiFrameInfo>::with_capacity(depths.len()), 0);
        let (thread, start, most) =
            (thread.map_or(null_mut(), Object::raw), depths.start as i32, depths.len() as i32);
        jvmti!(self, GetStackTrace, thread, start, most, frames.as_mut_ptr(), &mut count)?;
        // SAFETY: JVMTI has written `count` frames, and no more than `most`.
        unsafe { frames.set_len(count as usize) };
        Some(frames.iter().map(|frame| MethodId(frame.method as usize)).collect())
    }

    /// The method's name and descriptor, joined.
    pub fn method_name(self, method: MethodId) -> Option<String> {
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        jvmti!(self, GetMethodName, method.0 as *mut _, &mut name, &mut descriptor, null_mut())?;
        Some(self.take_text(name) + &self.take_text(descriptor))
    }

    pub fn declaring_class(self, method: MethodId) -> Option<Object<'a>> {
        let mut class = null_mut();
        jvmti!(self, GetMethodDeclaringClass, method.0 as *mut _, &mut class)?;
        self.object(class)
    }
}

impl<'a> Object<'a> {
    /// Of a class: its internal name, or an array's descriptor.
    pub fn class_name(self) -> String {
        let mut signature = null_mut();
        if jvmti!(self.env, GetClassSignature, self.raw(), &mut signature, null_mut()).is_none() {
            return String::new();
        }
        let signature = self.env.take_text(signature);
        let name = signature.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        name.unwrap_or(&signature).to_owned()
    }

    /// Of a class: its superclass and its interfaces.
    pub fn supertypes(self) -> Vec<Object<'a>> {
        let env = self.env;
        let interfaces =
            env.take_handles(|count, items| jvmti!(env, GetImplementedInterfaces, self.raw(), count, items));
        self.superclass().into_iter().chain(interfaces.into_iter().filter_map(|i| env.object(i))).collect()
    }

    /// Of a class: the methods that it declares.
    pub fn methods(self) -> Vec<MethodId> {
        let methods =
            self.env.take_handles(|count, items| jvmti!(self.env, GetClassMethods, self.raw(), count, items));
        methods.into_iter().map(|method| MethodId(method as usize)).collect()
    }

    /// Of a class: the fields that it declares.
    pub fn fields(self) -> Vec<Field> {
        let env = self.env;
        let describe = |id: *mut c_void| {
            let (mut name, mut descriptor, mut flags) = (null_mut(), null_mut(), 0);
            jvmti!(env, GetFieldModifiers, self.raw(), id, &mut flags)?;
            jvmti!(env, GetFieldName, self.raw(), id, &mut name, &mut descriptor, null_mut())?;
            let (name, descriptor) = (env.take_text(name), env.take_text(descriptor));
            Some(Field { name, descriptor, flags: flags as u16, id: id as usize })
        };
        let ids = env.take_handles(|count, items| jvmti!(env, GetClassFields, self.raw(), count, items));
        ids.into_iter().filter_map(describe).collect()
    }

    /// A field of the object's class. If several have this name, it is the one furthest up.
    pub fn field_named(self, name: &str) -> Option<Field> {
        let classes = std::iter::successors(Some(self.class()), |class| class.superclass());
        classes.flat_map(Object::fields).filter(|field| field.name == name).last()
    }

    /// Of a thread, in nanoseconds.
    pub fn cpu_time(self) -> Option<i64> {
        let mut time = 0;
        jvmti!(self.env, GetThreadCpuTime, self.raw(), &mut time)?;
        Some(time)
    }

    pub fn identity_hash(self) -> u32 {
        let mut hash = 0;
        jvmti!(self.env, GetObjectHashCode, self.raw(), &mut hash);
        hash as u32
    }

    /// A number attached to the object without keeping it alive; 0 at first.
    pub fn tag(self) -> u64 {
        let mut tag = 0;
        jvmti!(self.env, GetTag, self.raw(), &mut tag);
        tag as u64
    }

    pub fn set_tag(self, tag: u64) {
        jvmti!(self.env, SetTag, self.raw(), tag as i64);
    }
}

impl Field {
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags == flags
    }

    /// `holder` is the class itself for a static field.
    pub fn read<'a>(&self, holder: Object<'a>) -> Value<'a> {
        let (env, holder, id) = (holder.env, holder.raw(), self.id as *mut c_void);
        macro_rules! get {
            ($instance:ident, $static:ident) => {
                if self.is(flag::STATIC) {
                    jni!(env, $static, holder, id)
                } else {
                    jni!(env, $instance, holder, id)
                }
            };
        }
        Value::Bits(match self.descriptor.as_bytes()[0] {
            b'Z' => get!(GetBooleanField, GetStaticBooleanField).into(),
            b'B' => get!(GetByteField, GetStaticByteField) as u64,
            b'C' => get!(GetCharField, GetStaticCharField).into(),
            b'S' => get!(GetShortField, GetStaticShortField) as u64,
            b'I' => get!(GetIntField, GetStaticIntField) as u64,
            b'J' => get!(GetLongField, GetStaticLongField) as u64,
            b'F' => get!(GetFloatField, GetStaticFloatField).to_bits().into(),
            b'D' => get!(GetDoubleField, GetStaticDoubleField).to_bits(),
            _ => return Value::Reference(env.object(get!(GetObjectField, GetStaticObjectField))),
        })
    }

    pub fn read_object<'a>(&self, holder: Object<'a>) -> Option<Object<'a>> {
        match self.read(holder) {
            Value::Reference(object) => object,
            Value::Bits(_) => None,
        }
    }

    /// Sets a static field that holds objects of `value`'s type.
    pub fn write_static(&self, class: Object, value: Object) {
        jni!(class.env, SetStaticObjectField, class.raw(), self.id as *mut _, value.raw());
    }
}
