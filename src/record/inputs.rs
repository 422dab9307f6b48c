//! Works out the inputs behind what a JVM's scopes used.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Access, Asker, MOCKITO, Node, Role, Use, UseId};

use super::code::Inspected;
use super::files::{FileInput, FileUses};
use super::graph::{Graph, Interner, Vertex};
use super::jvm::Jvm;
use super::links;
use super::results::Results;
use crate::fingerprint::{ABSENT, Code, Input, References, World};
use crate::protocol::Flag;
use crate::store::FactId;
use crate::words;

pub type AllReferences = FxHashMap<String, Option<References>>;

/// The references of every project class that these JVMs can have reached.
pub fn references(world: &World, jvms: &[Jvm]) -> Result<AllReferences> {
    let code = &world.class_path.code;
    let used = jvms.iter().flat_map(|jvm| jvm.uses.values()).filter_map(|what| match what {
        Use::Method { class, .. } | Use::Reflection { class, .. } => Some(class),
        _ => None,
    });
    let tested = jvms.iter().flat_map(Jvm::nodes).map(|node| &node.class);
    let distinct: FxHashSet<_> = used.chain(tested).collect();
    let with_supertypes: FxHashSet<_> = distinct.into_iter().flat_map(|class| code.lineage(class)).collect();
    world.class_path.reread(&Vec::from_iter(with_supertypes), |bytes| References::read(bytes).ok())
}

/// Adds a JVM's scopes to the history, and its tests to `results`.
pub fn add_jvm(jvm: &Jvm, references: &AllReferences, interner: &mut Interner, results: &mut Results) {
    let world = interner.world;
    let code = &world.class_path.code;
    let mut builder = Builder::new(jvm, references, interner);
    builder.add_scopes(results);
    // A mock of a class looks like any other instance.
    for scope in &jvm.scopes {
        let mocks = |id| matches!(&jvm.uses[id], Use::Framework(name) if name == MOCKITO);
        if let Role::Initialiser { class } = &scope.role
            && builder.test_classes.contains(&**class)
            && scope.uses.iter().any(mocks)
        {
            let holders = jvm.nodes().filter(|node| code.lineage(&node.class).contains(&&**class));
            holders.for_each(|node| results.keep_whole(&node.owner));
        }
    }
    let stored = builder.finish().store(interner);
    results.add(jvm, code, &stored);
}

/// How far code has used a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Touch {
    /// It depends on the class's shape.
    Named,
    /// It also depends on what the class's initialiser did.
    Initialised,
}

/// What one use adds to each scope that holds it.
#[derive(Clone, Default)]
pub struct Meaning {
    pub facts: Vec<FactId>,
    pub inherits: Vec<Vertex>,
}

/// Builds a graph whose first vertices are the JVM's scopes, in the file's order.
pub struct Builder<'a, 'w> {
    pub jvm: &'a Jvm,
    pub code: &'a Code,
    pub interner: &'a mut Interner<'w>,
    pub graph: Graph,
    pub touches: FxHashMap<(&'a str, Touch), Vertex>,
    pub references: &'a AllReferences,
    files: FileUses<'a>,
    unbuilt: Vec<(&'a str, Touch, Vertex)>,
    pub initialisers: FxHashMap<&'a str, Vec<Vertex>>,
    /// The frameworks' scopes, by name and by each class that they loaded.
    frameworks: FxHashMap<&'a str, Vertex>,
    pub framework_classes: FxHashMap<&'a str, Vertex>,
    /// The classes of this JVM's tests, and their supertypes.
    test_classes: FxHashSet<&'a str>,
    pub inspected: Inspected<'a>,
}

impl<'a, 'w: 'a> Builder<'a, 'w> {
    fn new(jvm: &'a Jvm, references: &'a AllReferences, interner: &'a mut Interner<'w>) -> Self {
        let world = interner.world;
        let code = &world.class_path.code;
        let node_classes: FxHashSet<_> = jvm.nodes().map(|node| node.class.as_str()).collect();
        let mut builder = Self {
            jvm,
            code,
            interner,
            references,
            graph: Graph::default(),
            files: FileUses::new(jvm, world),
            touches: FxHashMap::default(),
            unbuilt: Vec::new(),
            initialisers: FxHashMap::default(),
            frameworks: FxHashMap::default(),
            framework_classes: FxHashMap::default(),
            test_classes: node_classes.into_iter().flat_map(|class| code.lineage(class)).collect(),
            inspected: Inspected::new(jvm, code),
        };
        for scope in &jvm.scopes {
            let vertex = builder.graph.add();
            match &scope.role {
                Role::Initialiser { class } => builder.initialisers.entry(class).or_default().push(vertex),
                Role::Framework(name) => {
                    builder.frameworks.insert(name, vertex);
                    for what in scope.uses.iter().map(|id| &jvm.uses[id]) {
                        if let Use::Class(class) = what {
                            builder.framework_classes.insert(class, vertex);
                        }
                    }
                }
                _ => {}
            }
            for what in scope.uses.iter().map(|id| &jvm.uses[id]) {
                if !builder.is_discovery(&scope.role, what) {
                    builder.inspected.add(code, what);
                }
            }
        }
        builder
    }

    /// JUnit's own look at test classes. Rosters, fixtures and test declarations stand for it.
    fn is_discovery(&self, role: &Role, what: &Use) -> bool {
        match what {
            Use::Reflection { class, by: Asker::JUnit, .. } => {
                matches!(role, Role::Jvm) || self.test_classes.contains(&**class)
            }
            // Loading a test class loads the classes in its signatures. One that is missing stays an input.
            Use::Lookup { class, by: Asker::JUnit, .. } if matches!(role, Role::Jvm) => {
                self.code.get(class).is_some()
                    || self.interner.world.class_path.library_class(class).is_some()
            }
            // Reading a framework's annotations runs its code, which is no use of it by every test.
            Use::Framework(_) => matches!(role, Role::Jvm),
            _ => false,
        }
    }

    fn add_scopes(&mut self, results: &mut Results) {
        let (jvm, mut meanings) = (self.jvm, FxHashMap::default());
        let vertices: FxHashMap<_, _> = jvm.scopes.iter().map(|scope| scope.id).zip(0..).collect();
        for (scope, vertex) in jvm.scopes.iter().zip(0..) {
            let mut all = self.role(&scope.role);
            all.inherits.extend(scope.inherits.iter().map(|id| vertices[id]));
            for writer in self.files.writers_for(scope) {
                all.inherits.push(writer);
                // One test hands a file to its sibling.
                if let (Role::Test(reader), Role::Test(writer)) =
                    (&scope.role, &jvm.scopes[writer as usize].role)
                    && reader.owner == writer.owner
                    && reader.name != writer.name
                {
                    results.keep_whole(&reader.owner);
                }
            }
            for &id in &scope.uses {
                if self.is_discovery(&scope.role, &jvm.uses[&id]) {
                    continue;
                }
                let meaning = meanings.entry(id).or_insert_with(|| self.meaning(id, &jvm.uses[&id]));
                all.facts.extend(&meaning.facts);
                all.inherits.extend(&meaning.inherits);
            }
            let own = self.graph.at(vertex);
            (own.facts, own.inherits) = (all.facts, all.inherits);
            own.label = match &scope.role {
                Role::Initialiser { class } => {
                    Some(format!("the static initialiser of {}", words::class(class)))
                }
                Role::Framework(name) => Some(format!("the caches of {name}")),
                Role::Shared(label) => Some(label.clone()),
                Role::Container(node) => Some(format!("the set-up of {}", words::class(&node.class))),
                Role::Jvm | Role::Test(_) => None,
            };
        }
    }

    fn finish(mut self) -> Graph {
        while let Some((class, touch, vertex)) = self.unbuilt.pop() {
            let meaning = match touch {
                Touch::Named => self.named(class),
                Touch::Initialised => self.initialised(class),
            };
            (self.graph.at(vertex).facts, self.graph.at(vertex).inherits) = (meaning.facts, meaning.inherits);
        }
        links::add(&mut self);
        self.graph
    }

    fn role(&mut self, role: &'a Role) -> Meaning {
        let mut meaning = Meaning::default();
        let target = self.interner.world.target;
        match role {
            Role::Jvm => {
                let inputs =
                    target.runtime.keys().map(|&aspect| Input::Runtime(aspect)).chain([Input::Modules]);
                // A test that the filter now leaves out would still give its coverage.
                let inputs = inputs.chain(target.jacoco.as_ref().map(|_| Input::Filter));
                self.add_facts(
                    &mut meaning,
                    inputs.chain(target.has(Flag::LooseClassPath).then_some(Input::AllJars)),
                );
            }
            Role::Test(node @ Node { class, .. }) | Role::Container(node @ Node { class, .. }) => {
                self.touch(&mut meaning, class, Touch::Named);
                let stable = self.code.stable(class).to_owned();
                match &node.method {
                    Some(method) => self.add_facts(
                        &mut meaning,
                        [Input::Test { class: stable.clone(), method: method.clone() }],
                    ),
                    // Another engine's class, or a suite, is one test.
                    None if matches!(role, Role::Test(_)) => {
                        self.add_facts(&mut meaning, [Input::Roster(node.owner.clone())])
                    }
                    None => {}
                }
                self.add_facts(&mut meaning, [Input::Fixture(stable)]);
            }
            _ => {}
        }
        meaning
    }

    pub fn add_facts(&mut self, meaning: &mut Meaning, inputs: impl IntoIterator<Item = Input>) {
        meaning.facts.extend(inputs.into_iter().map(|input| self.interner.fact(input)));
    }

    pub fn touch(&mut self, meaning: &mut Meaning, class: &'a str, touch: Touch) {
        if !class.starts_with("java/") && !class.starts_with('[') {
            meaning.inherits.push(*self.touches.entry((class, touch)).or_insert_with(|| {
                let vertex = self.graph.add();
                self.unbuilt.push((class, touch, vertex));
                vertex
            }));
        }
    }

    fn meaning(&mut self, id: UseId, what: &'a Use) -> Meaning {
        let mut meaning = Meaning::default();
        let m = &mut meaning;
        match what {
            Use::Method { class, method } => self.method(m, class, method),
            Use::Class(class) => self.touch(m, class, Touch::Initialised),
            Use::Reflection { class, members, by } => self.reflection(m, class, *members, *by),
            Use::ClassName(class) => self.touch(m, class, Touch::Named),
            Use::Annotations(_) | Use::Transformer | Use::Streamed(_) => {}
            Use::Lookup { class, initialise, .. } => {
                self.touch(m, class, if *initialise { Touch::Initialised } else { Touch::Named });
                self.add_facts(m, [Input::Class(self.code.stable(class).to_owned())]);
            }
            Use::Framework(name) => m.inherits.extend(self.frameworks.get(&**name)),
            Use::Probes(probes) => {
                self.add_facts(m, [Input::Bytes(probes.class.clone()), Input::Probes(probes.clone())])
            }
            Use::AllCode => self.add_facts(m, [Input::AllCode]),
            Use::Property(key) => self.add_facts(m, [Input::Property(key.clone())]),
            Use::AllProperties => self.add_facts(m, [Input::AllProperties]),
            Use::Variable(name) => self.add_facts(m, [Input::Variable(name.clone())]),
            Use::VariablePrefix(prefix) => self.add_facts(m, [Input::VariablePrefix(prefix.clone())]),
            Use::AllVariables => self.add_facts(m, [Input::AllVariables]),
            Use::External(name) => self.add_facts(m, [Input::External(name.clone())]),
            Use::Image(name) => {
                self.add_facts(m, self.files.may_be_built_here(name).then(|| Input::External(name.clone())))
            }
            Use::File { access: Access::Write, .. } => {}
            Use::File { .. } | Use::Resource { .. } | Use::JarEntry { .. } | Use::LoaderPath(_) => match self
                .files
                .input(id, what)
            {
                None => {}
                Some(FileInput::Current(input)) => self.add_facts(m, [input]),
                Some(FileInput::Present(input)) => m.facts.push(match self.interner.current(input.clone()) {
                    (_, ABSENT) => self.interner.observed(input, crate::fingerprint::UNSETTLED),
                    (fact, _) => fact,
                }),
                Some(FileInput::Observed(input, fingerprint)) => {
                    m.facts.push(self.interner.observed(input, fingerprint))
                }
            },
        }
        meaning
    }
}
