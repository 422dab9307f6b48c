//! Follows JUnit and TestNG to learn where tests begin and end, removes the tests to skip, and orders the rest.

pub mod order;
pub mod platform;
pub mod runners;
pub mod testng;

use crate::hooks::Event;
use crate::jvm::Object;

fn dotted(class: &str) -> String {
    class.replace('/', ".")
}

fn slashed(class: &str) -> String {
    class.replace('.', "/")
}

/// Calls a method whose result is a `Class`, and gives that class's name.
fn class_from(object: Object, method: &std::ffi::CStr) -> Option<String> {
    object.call(method, c"()Ljava/lang/Class;", &[]).map(Object::class_name)
}

/// A test can launch tests of its own. Those are part of it, and are never skipped.
fn inside_test(event: &Event) -> bool {
    event.recorder().nodes().any(|(scope, _)| scope.is_test() && scope.is_on_this_thread())
}
