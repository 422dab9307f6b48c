//! System properties, environment variables, and the default locale and time zone.

use std::ffi::CStr;

use testsift_trace::{Use, is_jvm_property};

use super::Argument::Parameter;
use super::{Event, Hook, OBJECT, STRING};
use crate::origin::{Origin, SPRING};
use crate::recorder::Key;

const SYSTEM: &[&str] = &["java/lang/System"];
const ENVIRONMENT: &[&str] = &["java/lang/ProcessEnvironment$StringEnvironment"];
const ENVIRONMENT_VIEWS: &[&str] = &[
    "java/lang/ProcessEnvironment$StringEntrySet",
    "java/lang/ProcessEnvironment$StringKeySet",
    "java/lang/ProcessEnvironment$StringValues",
];
const BOOT_SOURCE: &[&str] =
    &["org/springframework/boot/context/properties/source/SpringIterableConfigurationPropertySource"];
const BOOT_NAME: &str = "Lorg/springframework/boot/context/properties/source/ConfigurationPropertyName;";

pub const HOOKS: &[Hook] = &[
    Hook::new(SYSTEM, &["getProperty"], &[STRING]).on_entry(read_property),
    Hook::new(SYSTEM, &["setProperty"], &[STRING]).on_entry(write_property),
    Hook::new(SYSTEM, &["clearProperty"], &[STRING]).on_entry(write_property),
    Hook::new(&["java/util/Locale"], &["setDefault"], &[Parameter("Ljava/util/Locale;")])
        .on_entry(|event| set_default(event, c"java/util/Locale", "defaultLocale")),
    Hook::new(&["java/util/TimeZone"], &["setDefault"], &[Parameter("Ljava/util/TimeZone;")])
        .on_entry(|event| set_default(event, c"java/util/TimeZone", "defaultTimeZone")),
    Hook::new(SYSTEM, &["getProperties"], &[]).on_return(read_all_properties),
    Hook::new(ENVIRONMENT, &["get", "containsKey"], &[OBJECT]).on_entry(read_variable),
    Hook::new(ENVIRONMENT_VIEWS, &["iterator"], &[]).on_entry(read_all_variables),
    Hook::new(&["java/lang/ProcessEnvironment$StringKeySet"], &["contains"], &[OBJECT])
        .on_entry(read_variable),
    Hook::new(BOOT_SOURCE, &["getConfigurationProperty", "containsDescendantOf"], &[Parameter(BOOT_NAME)])
        .on_entry(bind_prefix),
];

fn traced_key(event: &Event) -> Option<String> {
    Some(event.first?.text()).filter(|key| !is_jvm_property(key))
}

fn read_property(event: &Event) -> Option<()> {
    let key = traced_key(event)?;
    let caller = event.caller()?;
    let was_set_by_a_test = event.recorder().receive(&Key::Property(key.clone()));
    if was_set_by_a_test {
        event.recorder().note_overwrite();
    }
    event.input(&caller, true, Use::Property(key))
}

fn write_property(event: &Event) -> Option<()> {
    let key = traced_key(event)?;
    let origin = event.caller()?.origin;
    if origin == Origin::Project {
        event.recorder().note_overwrite();
    }
    if matches!(origin, Origin::Project | Origin::Library) {
        event.recorder().publish(
            event.env,
            Key::Property(key.clone()),
            format!("the work that set the property {key}"),
        );
    }
    Some(())
}

fn set_default(event: &Event, class: &CStr, field: &str) -> Option<()> {
    let class = event.env.find_class(class)?;
    let old = class.fields().into_iter().find(|own| own.name == field)?.read_object(class);
    let [old, new] = [old, event.first].map(|value| value.and_then(|it| it.call_text(c"toString")));
    event.recorder().note_new_default(class.class_name(), old.unwrap_or_default(), new.unwrap_or_default());
    Some(())
}

fn read_all_properties(event: &Event) -> Option<()> {
    // The JDK picks out its own keys, and JUnit only lists them.
    let caller = event.caller().filter(|caller| caller.is_direct() && caller.origin != Origin::JUnit)?;
    if caller.origin == Origin::Project {
        event.recorder().touch_object(event.env, event.first?);
    }
    event.input(&event.deepen(caller), false, Use::AllProperties)
}

fn read_variable(event: &Event) -> Option<()> {
    let name = event.first.filter(|name| name.class().class_name() == "java/lang/String")?.text();
    event.input(&event.caller()?, true, Use::Variable(name))
}

fn read_all_variables(event: &Event) -> Option<()> {
    // Spring lists the variables only to bind some of them: see `bind_prefix`.
    let caller = event.caller().filter(|caller| caller.origin != Origin::Framework(SPRING))?;
    event.input(&event.deepen(caller), false, Use::AllVariables)
}

fn bind_prefix(event: &Event) -> Option<()> {
    let name = event.first?.call_text(c"toString")?;
    let first_element = name.split(['.', '[']).next()?;
    event.recorder().add(Use::VariablePrefix(first_element.to_owned()));
    Some(())
}
