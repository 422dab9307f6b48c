//! Dependencies that only show in all that a test used, its shared scopes included.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use testsift_classfile::flag;
use testsift_trace::{Role, Use, UseId};

use super::graph::Vertex;
use super::inputs::{Builder, Touch};
use crate::fingerprint::{Code, Input, LAMBDA_MARK};
use crate::store::FactId;

type MethodsByClass<'a> = FxHashMap<&'a str, Vec<(UseId, &'a str)>>;

/// Something that a test reaches, as a position in its [`Reach`].
type Bit = usize;
/// `None` for the many vertices that reach nothing of interest.
type Reach = Option<Rc<FixedBitSet>>;

/// A touched class, and the methods that it inherits and that ran.
struct Heir {
    bit: Bit,
    calls: Vec<(Bit, Input, Option<FactId>)>,
}

/// Gives a bit to each method and class that is asked about.
#[derive(Default)]
struct Bits {
    methods: FxHashMap<UseId, Bit>,
    classes: FxHashMap<Vertex, Bit>,
}

impl Bits {
    fn count(&self) -> usize {
        self.methods.len() + self.classes.len()
    }

    fn method(&mut self, id: UseId) -> Bit {
        let next = self.count();
        *self.methods.entry(id).or_insert(next)
    }

    fn class(&mut self, vertex: Vertex) -> Bit {
        let next = self.count();
        *self.classes.entry(vertex).or_insert(next)
    }
}

pub fn add(builder: &mut Builder) {
    let mut executed = MethodsByClass::default();
    for (&id, what) in &builder.jvm.uses {
        if let Use::Method { class, method } = what {
            executed.entry(class).or_default().push((id, method));
        }
    }
    inherit_makers(builder, &makers(builder.code, &executed));
    add_dispatch(builder, &executed);
}

fn tests<'a>(builder: &Builder<'a, '_>) -> impl Iterator<Item = usize> + use<'a> {
    let scopes = builder.jvm.scopes.iter().enumerate();
    scopes
        .filter(|(_, scope)| matches!(scope.role, Role::Test(_) | Role::Container(_)))
        .map(|(vertex, _)| vertex)
}

fn reach(builder: &Builder, bits: &Bits) -> Vec<Reach> {
    builder.graph.fold(|members, inherited: Vec<&Reach>| {
        let scopes = members.iter().filter_map(|&member| builder.jvm.scopes.get(member as usize));
        let methods = scopes.flat_map(|scope| &scope.uses).filter_map(|id| bits.methods.get(id));
        let own: Vec<Bit> =
            methods.chain(members.iter().filter_map(|member| bits.classes.get(member))).copied().collect();
        let mut inherited: Vec<_> = inherited.into_iter().flatten().collect();
        inherited.sort_unstable_by_key(|&reach| Rc::as_ptr(reach));
        inherited.dedup_by_key(|reach| Rc::as_ptr(reach));
        if own.is_empty() && inherited.len() < 2 {
            return inherited.pop().cloned();
        }
        let mut reach = FixedBitSet::with_capacity(bits.count());
        reach.extend(own);
        inherited.into_iter().for_each(|other| reach.union_with(other));
        Some(reach.into())
    })
}

fn reaches(reach: &Reach, bit: Bit) -> bool {
    reach.as_ref().is_some_and(|reach| reach.contains(bit))
}

/// For each instance method that ran, the constructors of its class that ran; for each lambda, the
/// method that holds it.
fn makers(code: &Code, executed: &MethodsByClass) -> FxHashMap<UseId, Vec<UseId>> {
    let mut makers = FxHashMap::default();
    for (class, methods) in executed.iter().filter_map(|(name, methods)| Some((code.get(name)?, methods))) {
        let declared: FxHashMap<_, _> =
            class.methods.iter().map(|method| (method.name.as_str(), method)).collect();
        let ran = || methods.iter().filter_map(|&(id, name)| Some((id, *declared.get(name)?)));
        let by_key: FxHashMap<_, _> =
            ran().map(|(id, method)| (method.lambda_key.as_deref().unwrap_or(&method.name), id)).collect();
        let constructors: Vec<_> =
            ran().filter(|(_, method)| method.name.starts_with("<init>")).map(|(id, _)| id).collect();
        for (id, method) in ran() {
            let made_by = match method.lambda_key.as_ref().and_then(|key| key.rsplit_once(LAMBDA_MARK)) {
                // Each constructor holds the lambdas of the field initialisers.
                Some((holder, _)) if holder.starts_with("<init>") && !holder.contains(LAMBDA_MARK) => {
                    constructors.clone()
                }
                Some((holder, _)) => Vec::from_iter(by_key.get(holder).copied()),
                None if method.is(flag::STATIC) => continue,
                None => constructors.clone(),
            };
            makers.insert(id, made_by);
        }
    }
    makers
}

/// A test that runs an object's method, and none of its constructors, got that object from a cache
/// that nothing watches. It inherits the scopes that made such objects.
fn inherit_makers(builder: &mut Builder, makers: &FxHashMap<UseId, Vec<UseId>>) {
    let (jvm, mut bits) = (builder.jvm, Bits::default());
    let needs: FxHashMap<_, Vec<_>> =
        makers.iter().map(|(&id, all)| (id, all.iter().map(|&maker| bits.method(maker)).collect())).collect();
    let reach = reach(builder, &bits);
    let mut all_makers = FxHashMap::<UseId, Vertex>::default();
    for test in tests(builder) {
        let is_unmade = |id: &&UseId| {
            needs.get(id).is_some_and(|needs| !needs.iter().any(|&bit| reaches(&reach[test], bit)))
        };
        for maker in jvm.scopes[test].uses.iter().filter(is_unmade).flat_map(|id| &makers[id]) {
            let vertex = *all_makers.entry(*maker).or_insert_with(|| builder.graph.add());
            builder.graph.at(test as Vertex).inherits.push(vertex);
        }
    }
    for (scope, maker) in jvm.scopes.iter().zip(0..).filter(|_| !all_makers.is_empty()) {
        for &vertex in scope.uses.iter().filter_map(|id| all_makers.get(id)) {
            builder.graph.at(vertex).inherits.push(maker);
            builder
                .graph
                .at(vertex)
                .label
                .get_or_insert_with(|| "the work that made an object that it used".into());
        }
    }
}

/// A test that touched a class, and ran a method that the class inherits, depends on the class
/// not overriding it.
fn add_dispatch(builder: &mut Builder, executed: &MethodsByClass) {
    let (code, mut bits, mut heirs) = (builder.code, Bits::default(), Vec::new());
    for (&(name, _), &vertex) in builder.touches.iter().filter(|((_, touch), _)| *touch == Touch::Named) {
        let mut calls = Vec::new();
        for (supertype, class) in code.known(code.lineage(name)).skip(1) {
            for &(id, method) in
                executed.get(supertype).into_iter().flatten().filter(|(_, method)| !method.starts_with('<'))
            {
                if let Some(method) =
                    class.methods.iter().find(|own| own.name == method && !own.is(flag::PRIVATE))
                {
                    let input = Input::Dispatch {
                        class: code.stable(name).to_owned(),
                        key: code.key(supertype, method).into(),
                    };
                    calls.push((bits.method(id), input, None));
                }
            }
        }
        heirs.extend((!calls.is_empty()).then(|| Heir { bit: bits.class(vertex), calls }));
    }
    let reach = reach(builder, &bits);
    for test in tests(builder) {
        let touched = heirs.iter_mut().filter(|heir| reaches(&reach[test], heir.bit));
        let ran = touched.flat_map(|heir| &mut heir.calls).filter(|(bit, ..)| reaches(&reach[test], *bit));
        let facts = ran
            .map(|(_, input, fact)| *fact.get_or_insert_with(|| builder.interner.fact(input.clone())))
            .collect();
        // Sibling tests often have the same, which is then stored once.
        let vertex = builder.graph.add();
        builder.graph.at(vertex).facts = facts;
        builder.graph.at(test as Vertex).inherits.push(vertex);
    }
}
