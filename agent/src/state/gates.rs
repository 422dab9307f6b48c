//! A scope that runs no code which reads a field has not seen what lies behind it.

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::UseId;

/// The code that a scope ran, or `None` if it may hold references that it read from no field.
pub type Ran<'a> = Option<&'a [&'a FxHashSet<UseId>]>;

/// An instance field of a project class.
#[derive(Clone, Copy)]
pub struct Gate {
    class: usize,
    name: usize,
}

#[derive(Default)]
pub struct Gates {
    /// Fields go by name and descriptor alone, because code can name them through a subclass.
    names: FxHashMap<String, usize>,
    /// For each name: the code that reads such a field.
    users: Vec<Vec<UseId>>,
    reflected_classes: FxHashSet<usize>,
}

impl Gates {
    fn number(&mut self, name: &str, descriptor: &str) -> usize {
        *self.names.entry(format!("{name} {descriptor}")).or_insert_with(|| {
            self.users.push(Vec::new());
            self.users.len() - 1
        })
    }

    pub fn gate(&mut self, class: usize, name: &str, descriptor: &str) -> Gate {
        Gate { class, name: self.number(name, descriptor) }
    }

    pub fn add_user(&mut self, name: &str, descriptor: &str, code: UseId) {
        let number = self.number(name, descriptor);
        self.users[number].push(code);
    }

    /// From now on any code may read the class's fields.
    pub fn open_all(&mut self, class: usize) {
        self.reflected_classes.insert(class);
    }

    pub fn is_open(&self, gate: Gate, ran: Ran) -> bool {
        let Some(ran) = ran else { return true };
        self.reflected_classes.contains(&gate.class)
            || self.users[gate.name].iter().any(|code| ran.iter().any(|uses| uses.contains(code)))
    }
}
