//! Credits JaCoCo's probes to the scopes that hit them. JaCoCo only ever sets a probe, so each is cleared once
//! it has been seen, and all are set again before JaCoCo writes its file.

use rustc_hash::FxHashMap;
use testsift_trace::{Probes, Use, UseId};

use super::Recorder;
use crate::jvm::{Env, Object, Weak};

struct Array {
    marks: Weak,
    /// All that have been cleared.
    taken: Probes,
}

#[derive(Default)]
pub struct Coverage {
    numbers: FxHashMap<String, usize>,
    /// By class number. A class has several if loaders define it from different bytes.
    arrays: Vec<Vec<Array>>,
    /// By use: the number of a method's class.
    holders: Vec<Option<usize>>,
    is_restored: bool,
}

impl Coverage {
    fn number(&mut self, class: String) -> usize {
        *self.numbers.entry(class).or_insert_with(|| {
            self.arrays.push(Vec::new());
            self.arrays.len() - 1
        })
    }

    pub fn add_method(&mut self, class: &str, code: UseId) {
        self.holders.resize(self.holders.len().max(code as usize + 1), None);
        self.holders[code as usize] = Some(self.number(class.into()));
    }

    pub fn add_array(&mut self, class: String, id: u64, marks: Object) {
        let number = self.number(class.clone());
        if !self.is_restored && self.arrays[number].iter().all(|known| known.taken.id != id) {
            let (count, hit) = (marks.length() as u32, vec![0; marks.length().div_ceil(8)]);
            self.arrays[number]
                .push(Array { marks: marks.downgrade(), taken: Probes { class, id, count, hit } });
        }
    }
}

impl Array {
    /// Only what was read is cleared: other threads go on marking.
    fn take(&mut self, env: Env) -> Option<Use> {
        let mut hit = Vec::new();
        self.marks.with_bytes(env, |marks| {
            for (at, mark) in marks.iter_mut().enumerate().filter(|(_, mark)| **mark != 0) {
                hit.resize(self.taken.hit.len(), 0);
                hit[at / 8] |= 1 << (at % 8);
                *mark = 0;
            }
        });
        self.taken.add(&hit);
        let Probes { class, id, count, .. } = &self.taken;
        (!hit.is_empty())
            .then(|| Use::Probes(Probes { class: class.clone(), id: *id, count: *count, hit }.into()))
    }

    fn restore(&self, env: Env) {
        self.marks.with_bytes(env, |marks| {
            let was_taken = |(at, _): &(usize, &mut u8)| self.taken.hit[at / 8] >> (at % 8) & 1 == 1;
            marks.iter_mut().enumerate().filter(was_taken).for_each(|(_, mark)| *mark = 1);
        });
    }
}

impl Recorder {
    pub fn coverage(&mut self) -> &mut Coverage {
        &mut self.coverage
    }

    /// Looks only at the classes whose code the running scopes have entered.
    pub(super) fn collect_coverage(&mut self, env: Env) {
        if self.coverage.arrays.is_empty() {
            return;
        }
        let uses = self.open.iter().filter(|scope| scope.children == 0).flat_map(|scope| &scope.uses);
        let mut classes: Vec<_> = uses.filter_map(|&id| *self.coverage.holders.get(id as usize)?).collect();
        classes.sort_unstable();
        classes.dedup();
        for class in classes {
            let taken = self.coverage.arrays[class].iter_mut().filter_map(|array| array.take(env));
            Vec::from_iter(taken).into_iter().for_each(|probes| self.add(probes));
        }
    }

    /// What no scope has claimed is the JVM's own.
    pub(super) fn restore_coverage(&mut self, env: Env) {
        self.coverage.is_restored = true;
        for mut array in Vec::from_iter(self.coverage.arrays.iter_mut().flat_map(std::mem::take)) {
            let unclaimed = array.take(env);
            array.restore(env);
            unclaimed.into_iter().for_each(|probes| self.add_to_jvm(probes));
        }
    }
}
