//! How a test reaches what changed. Traces hold no calls, so the path is inferred: it is the shortest
//! that the code allows among the methods that the test executed.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fingerprint::{ClassPath, Code, CodeReferences, Input, Member, References};
use crate::store::{History, Trace};
use crate::words;

/// What a step costs that no instruction shows, such as a callback from the JDK. A call costs 1.
const UNSEEN_STEP: u32 = 8;
const GAP: &str = "…";

pub struct CallPaths<'a> {
    code: &'a Code,
    references: FxHashMap<String, Option<References>>,
}

type Method<'a> = (&'a str, &'a Member);

impl<'a> CallPaths<'a> {
    /// The class path's classes must be loaded.
    pub fn new(class_path: &'a ClassPath) -> Result<Self> {
        let names: Vec<_> = class_path.code.iter().map(|(name, _)| name).collect();
        Ok(Self {
            code: &class_path.code,
            references: class_path.reread(&names, |it| References::read(it).ok())?,
        })
    }

    /// From the test to the changed method, or to a method that uses the changed class or field.
    pub fn find(&self, history: &History, trace: &Trace, test: &str, changed: &Input) -> Option<Vec<String>> {
        let code = self.code;
        let facts = history.facts_with_sources(trace).into_iter();
        let executed: Vec<Method> = facts.filter_map(|(fact, _)| self.method(&fact.input)).collect();
        let (class, name) = test.split('(').next()?.split_once('#')?;
        let class = class.replace('.', "/");
        let lineage = code.lineage(&class);

        // Dijkstra's algorithm. JUnit calls the test, and the set-up around it.
        let mut queue = BinaryHeap::new();
        for (at, (_, member)) in executed.iter().enumerate().filter(|(_, (class, _))| lineage.contains(class))
        {
            let is_set_up = member.name.starts_with('<') || !member.annotations.is_empty();
            let cost =
                if member.simple_name() == name { Some(0) } else { is_set_up.then_some(UNSEEN_STEP / 2) };
            queue.extend(cost.map(|cost| Reverse((cost, at, None))));
        }
        let by_name = group(&executed, |(_, member)| &member.name);
        let by_class = group(&executed, |(class, _)| class);
        let calls = executed.iter().filter_map(|&method| self.used_by(method)).flat_map(|used| &used.calls);
        let called: FxHashSet<_> = calls.map(|(_, method)| method).collect();
        let mut reached_from = FxHashMap::<usize, Option<(usize, u32)>>::default();
        while let Some(Reverse((cost, at, from))) = queue.pop() {
            if reached_from.contains_key(&at) {
                continue;
            }
            reached_from.insert(at, from);
            if self.meets(executed[at], changed) {
                return Some(self.path_to(at, &executed, &reached_from));
            }
            for (next, step) in self.steps(executed[at], &executed, &by_name, &by_class) {
                // A method that executed code calls is less likely to have been a callback.
                let doubt =
                    if step == UNSEEN_STEP && called.contains(&executed[next].1.name) { 2 } else { 1 };
                queue.push(Reverse((cost + doubt * step, next, Some((at, step)))));
            }
        }
        let unreached = executed.iter().find(|&&method| self.meets(method, changed))?;
        Some(vec![format!("{}.{name}", words::class(&class)), GAP.into(), self.name(*unreached)])
    }

    fn method<'s>(&'s self, input: &'s Input) -> Option<Method<'s>> {
        let Input::Method { class, key } = input else { return None };
        let name = self.code.actual(class);
        Some((name, self.code.method(name, key)?))
    }

    fn name(&self, (class, member): Method) -> String {
        words::method(self.code.stable(class), &self.code.key(class, member))
    }

    fn used_by(&self, (class, member): Method) -> Option<&CodeReferences> {
        self.references.get(class)?.as_ref()?.methods.get(&member.name)
    }

    fn meets(&self, method @ (own, member): Method, changed: &Input) -> bool {
        let (code, used) = (self.code, self.used_by(method));
        let has = |members: &BTreeSet<(String, String)>, class: &str, name: Option<&String>| {
            members.iter().any(|it| code.stable(&it.0) == class && name.is_none_or(|name| *name == it.1))
        };
        match changed {
            Input::Method { class, key } => code.stable(own) == class && code.key(own, member) == **key,
            Input::Field { class, name } => used.is_some_and(|used| has(&used.fields, class, Some(name))),
            Input::Dispatch { key, .. } => {
                used.is_some_and(|used| used.calls.iter().any(|call| call.1 == *key))
            }
            Input::Class(class) | Input::Overrides(class) | Input::Members { class, .. } => {
                code.stable(own) == class
                    || used.is_some_and(|used| {
                        used.classes.contains(class)
                            || has(&used.fields, class, None)
                            || has(&used.calls, class, None)
                    })
            }
            _ => false,
        }
    }

    /// The executed methods that a method can lead to, each with the cost of the step.
    fn steps(
        &self,
        from: Method,
        executed: &[Method],
        by_name: &Groups,
        by_class: &Groups,
    ) -> Vec<(usize, u32)> {
        let (code, mut steps) = (self.code, Vec::new());
        let Some(used) = self.used_by(from) else { return steps };
        let found = |groups: &Groups, key: &str| groups.get(key).cloned().unwrap_or_default();
        for (owner, called) in &used.calls {
            let can_land = |&at: &usize| {
                let class = executed[at].0;
                class == owner
                    || !called.starts_with('<')
                        && (code.lineage(class).contains(&&**owner) || code.lineage(owner).contains(&class))
            };
            steps.extend(found(by_name, called).into_iter().filter(can_land).map(|at| (at, 1)));
        }
        let members = used.calls.iter().chain(&used.fields).map(|(owner, _)| owner);
        for at in members.chain(&used.classes).flat_map(|class| found(by_class, class)) {
            steps.push((at, if executed[at].1.name.starts_with("<clinit>") { 1 } else { UNSEEN_STEP }));
        }
        steps
    }

    fn path_to(
        &self,
        end: usize,
        executed: &[Method],
        from: &FxHashMap<usize, Option<(usize, u32)>>,
    ) -> Vec<String> {
        let (mut path, mut at) = (vec![self.name(executed[end])], end);
        while let Some((before, step)) = from[&at] {
            path.extend((step == UNSEEN_STEP).then(|| GAP.to_owned()));
            path.push(self.name(executed[before]));
            at = before;
        }
        path.reverse();
        // A lambda goes by the name of the method that holds it.
        path.dedup();
        path
    }
}

type Groups<'a> = FxHashMap<&'a str, Vec<usize>>;

fn group<'a>(methods: &[Method<'a>], key: impl Fn(Method<'a>) -> &'a str) -> Groups<'a> {
    let mut groups = Groups::default();
    methods.iter().enumerate().for_each(|(at, &method)| groups.entry(key(method)).or_default().push(at));
    groups
}
