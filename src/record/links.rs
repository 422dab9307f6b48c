//! Dependencies that only show in all that a test used, its shared scopes included.

use std::rc::Rc;

use roaring::{MultiOps, RoaringBitmap};
use rustc_hash::FxHashMap;
use testsift_classfile::flag;
use testsift_trace::{Role, Use, UseId};

use super::graph::Vertex;
use super::inputs::{Builder, Touch};
use crate::fingerprint::{Input, LAMBDA_MARK};
use crate::store::FactId;

/// The project methods that ran, by use, and the project classes that were touched, by vertex.
#[derive(Clone, Default)]
struct Reach {
    methods: RoaringBitmap,
    classes: RoaringBitmap,
}

type MethodsByClass<'a> = FxHashMap<&'a str, Vec<(UseId, &'a str)>>;

pub fn add(builder: &mut Builder) {
    let mut executed = MethodsByClass::default();
    for (&id, what) in &builder.jvm.uses {
        if let Use::Method { class, method } = what {
            executed.entry(class).or_default().push((id, method));
        }
    }
    let mut reach = reach(builder);
    if inherit_makers(builder, &executed, &reach) {
        reach = self::reach(builder);
    }
    add_dispatch(builder, &executed, &reach);
}

fn tests<'a>(builder: &Builder<'a, '_>) -> impl Iterator<Item = usize> + use<'a> {
    let scopes = builder.jvm.scopes.iter().enumerate();
    scopes
        .filter(|(_, scope)| matches!(scope.role, Role::Test(_) | Role::Container(_)))
        .map(|(vertex, _)| vertex)
}

fn reach(builder: &Builder) -> Vec<Rc<Reach>> {
    let is_project = |(&(class, touch), &vertex): (&(&str, Touch), &Vertex)| {
        (touch == Touch::Named && builder.code.get(class).is_some()).then_some(vertex)
    };
    let project_classes: RoaringBitmap = builder.touches.iter().filter_map(is_project).collect();
    builder.graph.fold(|members, inherited: Vec<&Rc<Reach>>| {
        let mut reach = Reach {
            methods: inherited.iter().map(|reach| &reach.methods).union(),
            classes: inherited.iter().map(|reach| &reach.classes).union(),
        };
        for &member in members {
            let uses = builder.jvm.scopes.get(member as usize).into_iter().flat_map(|scope| &scope.uses);
            reach.methods.extend(uses.filter(|id| matches!(builder.jvm.uses[id], Use::Method { .. })));
            reach.classes.extend(project_classes.contains(member).then_some(member));
        }
        reach.into()
    })
}

/// A test that runs an object's method, and none of its constructors, got that object from a cache
/// that nothing watches. It inherits the scopes that made such objects. Lambdas count as objects
/// too. Says whether there was such a test.
fn inherit_makers(builder: &mut Builder, executed: &MethodsByClass, reach: &[Rc<Reach>]) -> bool {
    let mut makers = FxHashMap::<UseId, Vec<UseId>>::default();
    for (name, methods) in executed {
        let Some(class) = builder.code.get(name) else { continue };
        let declared: FxHashMap<_, _> =
            class.methods.iter().map(|method| (method.name.as_str(), method)).collect();
        let by_key: FxHashMap<&str, _> = methods
            .iter()
            .filter_map(|&(id, name)| Some((declared.get(name)?.lambda_key.as_deref().unwrap_or(name), id)))
            .collect();
        let constructors: Vec<_> =
            methods.iter().filter(|(_, name)| name.starts_with("<init>")).map(|&(id, _)| id).collect();
        for (id, method) in methods.iter().filter_map(|&(id, name)| Some((id, declared.get(name)?))) {
            match method.lambda_key.as_ref().and_then(|key| key.rsplit_once(LAMBDA_MARK)) {
                // Each constructor holds the lambdas of the field initialisers.
                Some((holder, _)) if holder.starts_with("<init>") && !holder.contains(LAMBDA_MARK) => {
                    makers.insert(id, constructors.clone())
                }
                Some((holder, _)) => makers.insert(id, Vec::from_iter(by_key.get(holder).copied())),
                None if method.is(flag::STATIC) => None,
                None => makers.insert(id, constructors.clone()),
            };
        }
    }
    let mut wanted = FxHashMap::<UseId, Vec<usize>>::default();
    for test in tests(builder) {
        let ran = &reach[test].methods;
        let needs = builder.jvm.scopes[test].uses.iter().filter_map(|id| makers.get(id));
        for maker in needs.filter(|makers| !makers.iter().any(|&maker| ran.contains(maker))).flatten() {
            wanted.entry(*maker).or_default().push(test);
        }
    }
    let mut any = false;
    let mut made = FxHashMap::<UseId, Vertex>::default();
    let jvm = builder.jvm;
    for (scope, vertex) in jvm.scopes.iter().zip(0..) {
        for id in scope.uses.iter().filter(|id| wanted.contains_key(id)) {
            let all_makers = *made.entry(*id).or_insert_with(|| builder.graph.add());
            builder.graph.at(all_makers).inherits.push(vertex);
            builder.graph.at(all_makers).label = Some("the work that made an object that it used".into());
        }
    }
    for (maker, tests) in wanted {
        for (test, &all_makers) in tests.into_iter().zip(made.get(&maker).into_iter().cycle()) {
            builder.graph.at(test as Vertex).inherits.push(all_makers);
            any = true;
        }
    }
    any
}

/// A test that touched a class, and ran a method that the class inherits, depends on the class
/// not overriding it.
fn add_dispatch(builder: &mut Builder, executed: &MethodsByClass, reach: &[Rc<Reach>]) {
    let code = builder.code;
    let classes: FxHashMap<_, _> =
        builder.touches.iter().map(|(&(class, _), &vertex)| (vertex, class)).collect();
    let mut inherited = FxHashMap::<Vertex, Vec<(UseId, Input, Option<FactId>)>>::default();
    let inherited_by = |name: &str| {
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
                    calls.push((id, input, None));
                }
            }
        }
        calls
    };
    for test in tests(builder) {
        let mut facts = Vec::new();
        for class in &reach[test].classes {
            let calls = inherited.entry(class).or_insert_with(|| inherited_by(classes[&class]));
            for (_, input, fact) in calls.iter_mut().filter(|(id, ..)| reach[test].methods.contains(*id)) {
                facts.push(*fact.get_or_insert_with(|| builder.interner.fact(input.clone())));
            }
        }
        // Sibling tests often have the same, which is then stored once.
        let vertex = builder.graph.add();
        builder.graph.at(vertex).facts = facts;
        builder.graph.at(test as Vertex).inherits.push(vertex);
    }
}
