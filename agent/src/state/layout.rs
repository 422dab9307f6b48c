//! Which parts of an object count as its state.

use std::collections::HashSet;
use std::iter::successors;
use std::sync::Arc;

use testsift_classfile::flag;

use super::Slot;
use super::gates::{Gate, Gates};
use crate::classes::{Class, Classes};
use crate::jvm::{Field, Object};
use crate::origin::{Origin, starts_with_any};

/// Values, and JDK machinery that changes by itself. Only which object it is counts.
const OPAQUE_PACKAGES: &[&str] = &[
    "java/lang/reflect/",
    "java/lang/invoke/",
    "java/lang/module/",
    "java/lang/ref/ReferenceQueue",
    "java/math/",
    "java/time/",
    "java/net/",
    "java/security/",
    "java/nio/charset/",
    "java/text/",
    "java/util/regex/",
    "java/util/logging/",
    "java/util/concurrent/locks/",
    "java/util/concurrent/ForkJoin",
    "java/util/concurrent/ThreadPoolExecutor",
    "java/util/concurrent/ScheduledThreadPoolExecutor",
    "java/util/concurrent/ThreadLocalRandom",
    "java/util/Random",
    "java/util/Locale",
    "java/util/TimeZone",
    "java/util/Timer",
    "java/io/File",
    "java/io/Print",
    "java/io/ObjectStream",
    "sun/",
    "jdk/",
];
/// The classes of `java.lang` itself that hold data.
const HOLDERS: &[&str] = &["java/lang/StringB", "java/lang/AbstractStringBuilder", "java/lang/ref/"];
/// The parts of frameworks that hold a user's data.
const FRAMEWORK_HOLDERS: &[&str] = &[
    "kotlin/",
    "org/springframework/cache/",
    "org/springframework/util/",
    "com/fasterxml/jackson/databind/node/",
    "tools/jackson/databind/node/",
];
/// Fields of the JDK's that change when their object is only read.
const INCIDENTAL: &[&str] = &[
    "keySet",
    "entrySet",
    "values",
    "keySetView",
    "valuesView",
    "navigableKeySet",
    "descendingMap",
    "modCount",
    "toStringCache",
    "timestamp",
    "discovered",
    "queue",
];

pub enum Layout {
    Opaque,
    /// An array of primitives of this width.
    Primitives(usize),
    Objects,
    Fields {
        fields: Vec<(Field, Option<Gate>)>,
        all_final: bool,
    },
    ThreadLocal,
    /// Holds state that cannot be reached from here.
    Hidden,
}

#[derive(Default)]
pub struct Layouts {
    pub counters: HashSet<Slot>,
    pub gates: Gates,
    known: Vec<Option<Arc<Layout>>>,
    named_fields: Vec<((usize, &'static str), Option<Field>)>,
}

impl Layouts {
    /// The number of the object's class, and its layout.
    pub fn of(&mut self, classes: &mut Classes, object: Object) -> (usize, Arc<Layout>) {
        let class = object.class();
        let (index, _) = classes.describe(class);
        if self.known.len() <= index {
            self.known.resize(index + 1, None);
        }
        let layout = self.known[index]
            .get_or_insert_with(|| Arc::new(work_out(classes, class, &self.counters, &mut self.gates)));
        (index, layout.clone())
    }

    /// Reads one of the JDK's fields without running Java code.
    pub fn read<'a>(
        &mut self,
        classes: &mut Classes,
        object: Object<'a>,
        name: &'static str,
    ) -> Option<Object<'a>> {
        let key = (classes.describe(object.class()).0, name);
        let at = self.named_fields.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.named_fields.push((key, object.field_named(name)));
            self.named_fields.len() - 1
        });
        self.named_fields[at].1.as_ref()?.read_object(object)
    }
}

fn work_out(classes: &mut Classes, class: Object, counters: &HashSet<Slot>, gates: &mut Gates) -> Layout {
    let mut fields = Vec::new();
    for class in successors(Some(class), |class| class.superclass()) {
        let is_record =
            class.superclass().is_some_and(|parent| classes.describe(parent).1.name == "java/lang/Record");
        let (index, described) = classes.describe(class);
        match described.name.as_str() {
            "[Z" | "[B" => return Layout::Primitives(1),
            "[C" | "[S" => return Layout::Primitives(2),
            "[I" | "[F" => return Layout::Primitives(4),
            "[J" | "[D" => return Layout::Primitives(8),
            "java/lang/ThreadLocal" => return Layout::ThreadLocal,
            "java/lang/ClassValue" => return Layout::Hidden,
            name if name.starts_with('[') => return Layout::Objects,
            _ if is_opaque(described) => continue,
            _ => {}
        }
        // Generated code reads the fields of lambdas and records, and handles read volatile ones.
        let has_gates =
            described.origin == Origin::Project && !is_record && !described.name.contains("$$Lambda");
        let held = class.fields().into_iter().filter(|field| {
            let incidental = described.origin == Origin::Jdk
                && (INCIDENTAL.contains(&field.name.as_str()) && !field.descriptor.starts_with('[')
                    || described.name == "java/lang/ref/Reference" && field.name == "next");
            let counts =
                counters.contains(&Slot { class: described.name.clone(), field: field.name.clone() });
            !field.is(flag::STATIC) && !incidental && !counts
        });
        for field in held {
            let gate = (has_gates && !field.is(flag::VOLATILE))
                .then(|| gates.gate(index, &field.name, &field.descriptor));
            fields.push((field, gate));
        }
    }
    if fields.is_empty() {
        return Layout::Opaque;
    }
    Layout::Fields { all_final: fields.iter().all(|(field, _)| field.is(flag::FINAL)), fields }
}

fn is_opaque(Class { name, origin }: &Class) -> bool {
    match origin {
        Origin::Project | Origin::Library => false,
        Origin::JUnit | Origin::BuildTool => true,
        Origin::Framework(_) => !starts_with_any(name, FRAMEWORK_HOLDERS),
        Origin::Jdk if name.starts_with("java/lang/") => {
            !starts_with_any(name, HOLDERS) || starts_with_any(name, OPAQUE_PACKAGES)
        }
        Origin::Jdk => starts_with_any(name, OPAQUE_PACKAGES),
    }
}
