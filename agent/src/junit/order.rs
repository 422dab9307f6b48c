//! Puts test classes in the order that the brief asks for. This happens before the build tool and
//! JUnit apply any order of the user's, which therefore wins.

use crate::hooks::Argument::{Parameter, This};
use crate::hooks::{Event, Hook};
use crate::jvm::Object;

const SUREFIRE_SCAN: &[&str] = &[
    "org/apache/maven/surefire/api/util/DefaultScanResult",
    "org/apache/maven/surefire/util/DefaultScanResult",
];

pub const HOOKS: &[Hook] = &[
    Hook::new(SUREFIRE_SCAN, &["<init>"], &[Parameter("Ljava/util/List;")])
        .on_entry(|e| order_classes(e, e.first?, |name| Some(name.text())))
        .optional(),
    Hook::new(&["org/junit/platform/launcher/core/LauncherDiscoveryRequestBuilder"], &["build"], &[This])
        .on_entry(|e| {
            let selectors = e.first?.get(c"selectors", c"Ljava/util/List;")?;
            order_classes(e, selectors, |selector| selector.call_text(c"getClassName"))
        })
        .optional(),
];

fn order_classes(event: &Event, list: Object, name_of: impl Fn(Object) -> Option<String>) -> Option<()> {
    let ranks = &event.agent.brief.class_ranks;
    // A suite, or a test that launches others, has an order of its own.
    if ranks.is_empty() || !event.recorder().is_between_tests() {
        return None;
    }
    let mut classes = Vec::new();
    for class in list.items()? {
        let rank = ranks.get(testsift_trace::owner_of(&super::slashed(&name_of(class)?)));
        classes.push((rank.copied().unwrap_or(u32::MAX), class));
    }
    classes.sort_by_key(|&(rank, _)| rank);
    // A list that cannot be changed refuses this, and stays whole.
    list.call(c"clear", c"()V", &[]);
    (list.call_int(c"size")? == 0).then_some(())?;
    for (_, class) in classes {
        list.call(c"add", c"(Ljava/lang/Object;)Z", &[Some(class)]);
    }
    Some(())
}
