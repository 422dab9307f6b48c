//! What was asked about classes at any time in a JVM. An answer that is kept unseen can reach every
//! test that touches the class.

use rustc_hash::FxHashSet;
use testsift_trace::{Asker, Members, Use};

use crate::fingerprint::Code;
use crate::record::jvm::Jvm;

type Asked<'a> = FxHashSet<(&'a str, Members)>;

#[derive(Default)]
pub struct Inspected<'a> {
    listed: Asked<'a>,
    /// Others than the project asked the class or a subtype. For inherited members, the JDK looks at a
    /// supertype only once, which may have been for the project.
    wanted_by_others: Asked<'a>,
    /// Known to others without any listing.
    exposed: Asked<'a>,
    /// A Java agent can match any part of any declaration.
    is_transformed: bool,
    pub named_by_number: FxHashSet<&'a str>,
}

impl<'a> Inspected<'a> {
    pub fn new(jvm: &'a Jvm, code: &'a Code) -> Self {
        let mut inspected = Self::default();
        let needed = jvm.library_needs.values().flatten().filter(|name| code.get(name).is_some());
        for class in needed.flat_map(|name| code.lineage(name)) {
            // A library's subclass overrides whatever it can, and no compiler has checked that.
            inspected.exposed.insert((class, Members::Methods));
            inspected.wanted_by_others.insert((class, Members::Fields));
        }
        inspected
    }

    pub fn add(&mut self, code: &'a Code, what: &'a Use) {
        match *what {
            Use::Reflection { ref class, members, by } => {
                self.listed.insert((class, members));
                if by != Asker::Project && !self.wanted_by_others.contains(&(class, members)) {
                    self.wanted_by_others.extend(code.lineage(class).into_iter().map(|name| (name, members)));
                }
            }
            Use::Annotations(ref class) => drop(self.exposed.insert((class, Members::Annotations))),
            Use::Transformer => self.is_transformed = true,
            Use::ClassName(ref class) => drop(self.named_by_number.insert(class)),
            _ => {}
        }
    }

    pub fn was_listed(&self, class: &str, members: Members) -> bool {
        self.listed.contains(&(class, members))
    }

    pub fn may_be_kept(&self, class: &str, members: Members) -> bool {
        self.is_transformed
            || self.exposed.contains(&(class, members))
            || self.was_listed(class, members) && self.wanted_by_others.contains(&(class, members))
    }
}
