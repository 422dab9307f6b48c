//! Templates and messages. A framework keeps them under a name, so they are inputs only for the tests that ask
//! for that name, and not for all its users.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use testsift_trace::Use;

use crate::hooks::Argument::{Parameter, Second};
use crate::hooks::{Event, Hook, STRING};
use crate::jvm::Object;
use crate::origin::{Origin, SPRING, THYMELEAF};
use crate::recorder::{Key, Recorder};

const TEMPLATES: &[&str] = &["org/thymeleaf/engine/TemplateManager"];
const TEMPLATE_HANDLERS: &[&str] =
    &["org/thymeleaf/engine/ModelBuilderTemplateHandler", "org/thymeleaf/engine/ProcessorTemplateHandler"];
const BUNDLE_SOURCE: &[&str] = &["org/springframework/context/support/ResourceBundleMessageSource"];
const FILE_SOURCE: &[&str] = &["org/springframework/context/support/ReloadableResourceBundleMessageSource"];
const MESSAGES: &str = "Spring's message sources";
/// A template's name can be its whole text. Names that start alike only share their inputs.
const LONGEST_NAME: usize = 200;

pub const HOOKS: &[Hook] = &[
    Hook::new(TEMPLATES, &["parseStandalone"], &[STRING])
        .on_entry(|e| ask(e, template_cache(&e.first?.text())))
        .on_exit(stop_filling),
    Hook::new(
        TEMPLATES,
        &["parseAndProcess", "parseAndProcessThrottled"],
        &[Parameter("Lorg/thymeleaf/TemplateSpec;")],
    )
    .on_entry(render)
    .on_exit(stop_filling),
    // A template is opened between these two. What its processing reads is for other caches.
    Hook::new(TEMPLATES, &["resolveTemplate"], &[Second("Ljava/lang/String;")]).on_entry(|e| {
        let name = e.first?.text();
        start_filling(template_cache(&name), name.trim_start_matches('/'))
    }),
    Hook::new(TEMPLATE_HANDLERS, &["handleTemplateStart"], &[]).on_entry(stop_filling),
    Hook::new(BUNDLE_SOURCE, &["getResourceBundle"], &[STRING])
        .on_entry(|e| {
            // The JDK may have had the bundle before the source first asked.
            let name = e.first?.text();
            e.recorder().receive(&Key::Bundle(name));
            ask_for_messages(e, e.first?)
        })
        .on_exit(stop_filling),
    Hook::new(FILE_SOURCE, &["getProperties"], &[STRING])
        .on_entry(|e| ask_for_messages(e, e.first?))
        .on_exit(stop_filling),
    Hook::new(FILE_SOURCE, &["getMergedProperties"], &[]).on_entry(ask_any_source),
];

struct Filling {
    cache: String,
    /// A part of the path of what is to be read.
    subject: String,
}

/// A library has had a template rendered, and may keep it with its fragments and messages.
static IS_OUTPUT_KEPT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static FILLING: RefCell<Option<Filling>> = const { RefCell::new(None) };
}

fn template_cache(name: &str) -> String {
    format!("the template {name:.LONGEST_NAME$}")
}

fn ask(event: &Event, cache: String) -> Option<()> {
    let mut recorder = event.recorder();
    if IS_OUTPUT_KEPT.load(Ordering::Relaxed) {
        recorder.add_to_framework(THYMELEAF, Use::Framework(cache.clone()));
    }
    recorder.add(Use::Framework(cache));
    Some(())
}

fn render(event: &Event) -> Option<()> {
    IS_OUTPUT_KEPT.fetch_or(may_keep_answer(event, "org/thymeleaf/"), Ordering::Relaxed);
    ask(event, template_cache(&event.first?.call_text(c"getTemplate")?))
}

fn ask_any_source(event: &Event) -> Option<()> {
    if may_keep_answer(event, "org/springframework/context/") {
        event.recorder().add_to_framework(SPRING, Use::Framework(MESSAGES.into()));
    }
    ask(event, MESSAGES.into())
}

/// Whether the code that called into `package` may keep the text unseen, as a validator does.
fn may_keep_answer(event: &Event, package: &str) -> bool {
    let asker = event.recorder().classes.find_caller(event.env, |frame| {
        (frame.origin != Origin::Jdk && !frame.class.starts_with(package)).then_some(frame.origin)
    });
    !matches!(asker, Some(Origin::Project | Origin::Framework(SPRING | THYMELEAF)))
}

fn ask_for_messages(event: &Event, name: Object) -> Option<()> {
    ask_any_source(event);
    start_filling(MESSAGES.into(), name.text().rsplit([':', '/', '.']).next()?)
}

fn start_filling(cache: String, subject: &str) -> Option<()> {
    FILLING.set(Some(Filling { cache, subject: subject.into() }));
    Some(())
}

fn stop_filling(_: &Event) -> Option<()> {
    FILLING.take().map(drop)
}

/// Files a read under the cache that this thread is filling with it. Says whether there is one.
pub fn keep(recorder: &mut Recorder, what: &Use) -> bool {
    let Some(path) = what.content() else { return false };
    // The JDK keeps a bundle for all who ask, whichever framework asked first.
    if recorder.is_loading_bundle() {
        recorder.add(what.clone());
    }
    // A servlet container has a cache of its own for these.
    let is_served = path.contains("/webapp/") || path.contains("/WEB-INF/");
    FILLING.with_borrow(|filling| {
        let filling = filling.as_ref().filter(|filling| path.contains(&filling.subject) && !is_served);
        filling.map(|filling| recorder.add_to_cache(&filling.cache, what.clone())).is_some()
    })
}
