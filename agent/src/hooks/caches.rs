//! Caches that frameworks keep for their users, where no watched static field leads to them.

pub mod texts;

use testsift_trace::{Role, Use};

use super::Argument::{Parameter, This};
use super::{Argument, Event, Hook, OBJECT, STRING, close_shared};
use crate::jvm::Object;
use crate::origin::{JACKSON, Origin};
use crate::recorder::Key;

const CONTEXT_LOADER: &[&str] =
    &["org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate"];
const CONTEXT_KEY: &str = "Lorg/springframework/test/context/MergedContextConfiguration;";
const SINGLETONS: &[&str] = &["org/springframework/beans/factory/support/DefaultSingletonBeanRegistry"];
const BEAN_FACTORY: &[&str] = &["org/springframework/beans/factory/support/AbstractBeanFactory"];
const BEAN_MAKER: &[&str] = &["org/springframework/beans/factory/support/AbstractAutowireCapableBeanFactory"];
const CACHES: &[&str] = &[
    "org/springframework/cache/concurrent/ConcurrentMapCache",
    "org/springframework/cache/caffeine/CaffeineCache",
];
const CACHE_METHODS: &[&str] = &["lookup", "get", "retrieve", "put", "putIfAbsent", "getNativeCache"];
const JACKSON_CACHES: &[&str] = &[
    "com/fasterxml/jackson/databind/deser/DeserializerCache",
    "com/fasterxml/jackson/databind/SerializerProvider",
    "tools/jackson/databind/deser/DeserializerCache",
    "tools/jackson/databind/SerializationContext",
];
const EXTENSIONS: &[&str] = &["org/junit/jupiter/engine/extension/MutableExtensionRegistry"];
const STORE: &[&str] = &["org/junit/jupiter/engine/execution/NamespaceAwareStore"];
const STORE_READS: &[&str] = &["get", "getOrComputeIfAbsent", "computeIfAbsent"];

pub const HOOKS: &[Hook] = &[
    Hook::new(&["java/util/ResourceBundle"], &["getBundleImpl"], &[STRING])
        .on_entry(load_bundle)
        .on_exit(close_shared),
    Hook::new(CONTEXT_LOADER, &["loadContext"], &[Parameter(CONTEXT_KEY)])
        .on_entry(load_context)
        .on_exit(close_shared),
    Hook::new(
        SINGLETONS,
        &["getSingleton"],
        &[This, Parameter("Lorg/springframework/beans/factory/ObjectFactory;")],
    )
    .on_entry(make_singleton)
    .on_exit(close_shared),
    Hook::new(BEAN_FACTORY, &["doGetBean"], &[This]).on_entry(get_bean),
    Hook::new(
        BEAN_MAKER,
        &["initializeBean"],
        &[OBJECT, Parameter("Lorg/springframework/beans/factory/support/RootBeanDefinition;")],
    )
    .on_entry(watch_bean),
    Hook::new(
        &["org/springframework/cache/interceptor/CacheInterceptor"],
        &["invoke"],
        &[Parameter("Lorg/aopalliance/intercept/MethodInvocation;")],
    )
    .on_entry(call_cached_method)
    .on_exit(close_shared),
    Hook::new(JACKSON_CACHES, &["_createAndCacheValueDeserializer", "_createAndCacheUntypedSerializer"], &[])
        .on_entry(|e| open(e, "filling Jackson's caches".into(), Some(Key::Framework(JACKSON))))
        .on_exit(close_shared),
    Hook::new(
        EXTENSIONS,
        &["registerExtension"],
        &[Parameter("Lorg/junit/jupiter/api/extension/Extension;")],
    )
    .on_entry(|e| watch(e, e.first)),
    Hook::new(
        &["org/junit/runners/parameterized/TestWithParameters"],
        &["<init>"],
        &[Parameter("Ljava/util/List;")],
    )
    .on_entry(|e| watch(e, e.first?.items()?)),
    Hook::new(CACHES, CACHE_METHODS, &[This]).on_entry(touch_cache),
    Hook::new(STORE, &["put"], &[OBJECT, Argument::Second("Ljava/lang/Object;")])
        .on_entry(|e| use_store(e, e.first?, e.second?, true)),
    Hook::new(STORE, STORE_READS, &[OBJECT]).on_return(|e| use_store(e, e.second?, e.first?, false)),
    Hook::new(&["java/net/URLClassLoader"], &["getResourceAsStream"], &[STRING]).on_entry(stream),
    Hook::new(
        &["jdk/internal/loader/BuiltinClassLoader"],
        &["findResourceAsStream"],
        &[Argument::Second("Ljava/lang/String;")],
    )
    .on_entry(stream),
];

/// Opens a scope whatever the arguments, because the exit hook will close one.
fn open(event: &Event, label: String, key: Option<Key>) -> Option<()> {
    event.recorder().open_shared(event.env, Role::Shared(label), key);
    Some(())
}

fn load_bundle(event: &Event) -> Option<()> {
    let name = event.first.map(Object::text).unwrap_or_default();
    open(event, format!("loading the resource bundle {name}"), Some(Key::Bundle(name)))
}

fn load_context(event: &Event) -> Option<()> {
    let key = event.first.and_then(|configuration| configuration.call_int(c"hashCode"));
    open(event, "starting its Spring context".into(), key.map(Key::SpringContext))
}

/// A lazy bean is made after its context, by the first test that asks for it.
fn make_singleton(event: &Event) -> Option<()> {
    open(
        event,
        "creating a Spring bean".into(),
        event.first.map(|factory| Key::BeanFactory(factory.identity_hash())),
    )
}

fn get_bean(event: &Event) -> Option<()> {
    event.recorder().receive(&Key::BeanFactory(event.first?.identity_hash())).then_some(())
}

fn watch_bean(event: &Event) -> Option<()> {
    // Test instances are initialised as beans too, with no definition.
    watch(event, event.second.and(event.first))
}

/// Objects that a framework holds and hands to many tests.
fn watch<'a>(event: &Event, objects: impl IntoIterator<Item = Object<'a>>) -> Option<()> {
    let mut recorder = event.recorder();
    objects.into_iter().for_each(|object| recorder.watch_instance(event.env, object));
    Some(())
}

fn call_cached_method(event: &Event) -> Option<()> {
    let method = event.first.and_then(|call| call.call(c"getMethod", c"()Ljava/lang/reflect/Method;", &[]));
    let key = method.and_then(|method| method.call_int(c"hashCode"));
    open(event, "a call that Spring caches".into(), key.map(Key::CachedMethod))
}

fn touch_cache(event: &Event) -> Option<()> {
    event.recorder().touch_object(event.env, event.first?);
    Some(())
}

/// The first scope to see a value under a key made it, and later ones receive that work.
fn use_store(event: &Event, key: Object, value: Object, puts: bool) -> Option<()> {
    let is_junits =
        |object: Object| event.recorder().classes.describe(object.class()).1.origin == Origin::JUnit;
    if is_junits(value) || event.recorder().classes.is_called_by_junit_alone(event.env) {
        return None;
    }
    let key = Key::Stored(key.call_int(c"hashCode")?, value.identity_hash());
    let mut recorder = event.recorder();
    if puts || !recorder.receive(&key) {
        recorder.publish(event.env, key, "the work that filled JUnit's store".into());
    }
    recorder.touch_object(event.env, value);
    Some(())
}

/// A framework may keep what a loader opens for it, and the file hooks pass over a loader's reads.
fn stream(event: &Event) -> Option<()> {
    let name = Some(event.first?.text()).filter(|name| !name.ends_with(".class"))?;
    event.recorder().add_to_jvm(Use::Streamed(name));
    Some(())
}
