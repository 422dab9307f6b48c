//! A JVM's scopes as a graph, and how that becomes stored scopes.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::fingerprint::{Fingerprint, ForeignTypes, Input, UNSETTLED, World};
use crate::store::{Fact, FactId, History, Scope, ScopeId};

/// Numbers things, and gives equal things the same number.
pub struct Numbering<T>(FxHashMap<T, u32>);

impl<T: Hash + Eq> Numbering<T> {
    pub fn new(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().zip(0..).collect())
    }

    pub fn number(&mut self, item: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(item).or_insert(next)
    }

    fn into_list(self) -> Vec<T> {
        let mut items = Vec::from_iter(self.0);
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item).collect()
    }
}

/// Adds facts and scopes to those of a history, each only once.
pub struct Interner<'a> {
    pub world: &'a World<'a>,
    pub foreign_types: ForeignTypes,
    facts: Numbering<Fact>,
    scopes: Numbering<Scope>,
    current: FxHashMap<Input, (FactId, Fingerprint)>,
}

impl<'a> Interner<'a> {
    /// The history lacks its facts and scopes until [`Self::finish`].
    pub fn new(history: &mut History, world: &'a World<'a>) -> Self {
        Self {
            world,
            foreign_types: std::mem::take(&mut history.foreign_types),
            facts: Numbering::new(history.facts.drain(..)),
            scopes: Numbering::new(history.scopes.drain(..)),
            current: FxHashMap::default(),
        }
    }

    /// Says of each fact whether it was just seen to hold.
    pub fn finish(self, history: &mut History) -> Vec<bool> {
        let mut fresh = vec![false; self.facts.0.len()];
        self.current
            .values()
            .for_each(|&(fact, fingerprint)| fresh[fact as usize] = fingerprint != UNSETTLED);
        (history.facts, history.scopes, history.foreign_types) =
            (self.facts.into_list(), self.scopes.into_list(), self.foreign_types);
        fresh
    }

    /// The fact that an input is as it is now, and its fingerprint.
    pub fn current(&mut self, input: Input) -> (FactId, Fingerprint) {
        *self.current.entry(input).or_insert_with_key(|input| {
            let fingerprint = self.world.fingerprint(input, &self.foreign_types);
            (self.facts.number(Fact { input: input.clone(), fingerprint }), fingerprint)
        })
    }

    pub fn fact(&mut self, input: Input) -> FactId {
        self.current(input).0
    }

    /// A fact that the agent saw for itself.
    pub fn observed(&mut self, input: Input, fingerprint: Fingerprint) -> FactId {
        self.facts.number(Fact { input, fingerprint })
    }

    pub fn scope(&mut self, mut scope: Scope) -> ScopeId {
        for ids in [&mut scope.facts, &mut scope.inherits] {
            ids.sort_unstable();
            ids.dedup();
        }
        match scope {
            Scope { label: None, ref facts, ref inherits } if facts.is_empty() && inherits.len() == 1 => {
                inherits[0]
            }
            _ => self.scopes.number(scope),
        }
    }
}

pub type Vertex = u32;

/// Scopes that inherit vertices, and may do so in circles.
#[derive(Default)]
pub struct Graph {
    pub vertices: Vec<Scope>,
}

impl Graph {
    pub fn add(&mut self) -> Vertex {
        self.vertices.push(Scope::default());
        (self.vertices.len() - 1) as Vertex
    }

    pub fn at(&mut self, vertex: Vertex) -> &mut Scope {
        &mut self.vertices[vertex as usize]
    }

    /// Works out a value for each vertex from the values of those that it inherits. The vertices
    /// of a circle come together, and share one.
    pub fn fold<T: Clone>(&self, mut value: impl FnMut(&[Vertex], Vec<&T>) -> T) -> Vec<T> {
        let mut values: Vec<Option<T>> = vec![None; self.vertices.len()];
        self.for_each_circle(|members| {
            let inherited = members.iter().flat_map(|&member| &self.vertices[member as usize].inherits);
            let shared =
                value(members, inherited.filter_map(|&vertex| values[vertex as usize].as_ref()).collect());
            members.iter().for_each(|&member| values[member as usize] = Some(shared.clone()));
        });
        values.into_iter().flatten().collect()
    }

    /// Tarjan's algorithm, which finds each circle after all that it inherits. It does not recurse,
    /// because a chain of scopes can be as long as the suite.
    fn for_each_circle(&self, mut found: impl FnMut(&[Vertex])) {
        const UNSEEN: usize = 0;
        const DONE: usize = usize::MAX;
        // For each vertex: the lowest height of the stack that it is known to lead back to.
        let mut lowest = vec![UNSEEN; self.vertices.len()];
        let (mut stack, mut path) = (Vec::new(), Vec::new());
        for start in 0..self.vertices.len() {
            let mut entering = Some(start).filter(|&start| lowest[start] == UNSEEN);
            loop {
                if let Some(vertex) = entering.take() {
                    stack.push(vertex as Vertex);
                    lowest[vertex] = stack.len();
                    path.push((vertex, stack.len(), self.vertices[vertex].inherits.iter()));
                }
                let Some((vertex, height, rest)) = path.last_mut() else { break };
                let (vertex, height) = (*vertex, *height);
                match rest.next().map(|&next| next as usize) {
                    Some(next) if lowest[next] == UNSEEN => entering = Some(next),
                    Some(next) => lowest[vertex] = lowest[vertex].min(lowest[next]),
                    None => {
                        path.pop();
                        if lowest[vertex] == height {
                            found(&stack[height - 1..]);
                            stack.drain(height - 1..).for_each(|member| lowest[member as usize] = DONE);
                        } else if let Some(&(parent, ..)) = path.last() {
                            lowest[parent] = lowest[parent].min(lowest[vertex]);
                        }
                    }
                }
            }
        }
    }

    /// Gives the stored scope of each vertex.
    pub fn store(&self, interner: &mut Interner) -> Vec<ScopeId> {
        self.fold(|members, inherited: Vec<&ScopeId>| {
            let members = || members.iter().map(|&member| &self.vertices[member as usize]);
            interner.scope(Scope {
                label: members().filter_map(|member| member.label.clone()).min(),
                facts: members().flat_map(|member| member.facts.iter().copied()).collect(),
                inherits: inherited.into_iter().copied().collect(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_vertex_receives_exactly_what_it_can_reach(edges in prop::collection::vec((0..12u32, 0..12u32), 0..30)) {
            let mut graph = Graph { vertices: vec![Scope::default(); 12] };
            edges.iter().for_each(|&(from, to)| graph.at(from).inherits.push(to));
            let folded = graph.fold(|members, inherited: Vec<&BTreeSet<Vertex>>| {
                members.iter().chain(inherited.into_iter().flatten()).copied().collect()
            });
            for start in 0..12 {
                let mut reached = BTreeSet::from([start]);
                while let Some(&(_, to)) = edges.iter().find(|(from, to)| reached.contains(from) && !reached.contains(to)) {
                    reached.insert(to);
                }
                prop_assert_eq!(&folded[start as usize], &reached);
            }
        }
    }
}
