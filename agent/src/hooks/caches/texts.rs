//! Templates and messages. A framework keeps them under a name, so they are inputs only for the tests that ask
//! for that name, and not for all its users.

use std::cell::RefCell;

use testsift_trace::Use;

use crate::hooks::Argument::{Parameter, Second};
use crate::hooks::{Event, Hook, STRING};
use crate::jvm::Object;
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
    .on_entry(|e| ask(e, template_cache(&e.first?.call_text(c"getTemplate")?)))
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
    Hook::new(FILE_SOURCE, &["getMergedProperties"], &[]).on_entry(|e| ask(e, MESSAGES.into())),
];

struct Filling {
    cache: String,
    /// A part of the path of what is to be read.
    subject: String,
}

thread_local! {
    static FILLING: RefCell<Option<Filling>> = const { RefCell::new(None) };
}

fn template_cache(name: &str) -> String {
    format!("the template {name:.LONGEST_NAME$}")
}

fn ask(event: &Event, cache: String) -> Option<()> {
    event.recorder().add(Use::Framework(cache));
    Some(())
}

fn ask_for_messages(event: &Event, name: Object) -> Option<()> {
    ask(event, MESSAGES.into());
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
