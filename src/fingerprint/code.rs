//! The project's classes, under names that survive renumbering.
//!
//! A compiler numbers anonymous classes, local classes and accessors in source order. Their *stable*
//! names say where they are declared instead, so that adding one does not change those after it.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use testsift_classfile::{flag, is_numbered};

use super::class::Member;
use super::digest::{Digest, class_names, is_accessor};
use super::modifiers::{MODIFIERS, with_modifiers};
use super::{Class, Fingerprint, LOCAL_MARK, of};

#[derive(Default)]
pub struct Code {
    classes: FxHashMap<String, Class>,
    /// Of numbered classes, and of accessors as `Owner.access$000`.
    stable_names: FxHashMap<String, String>,
    actual_names: FxHashMap<String, String>,
    direct_subtypes: OnceLock<FxHashMap<String, Vec<String>>>,
}

impl Code {
    pub fn new(classes: FxHashMap<String, Class>) -> Self {
        let mut code = Self { classes, ..Self::default() };
        let mut numbered: Vec<_> = code
            .classes
            .iter()
            .filter(|(_, class)| class.place.is_some())
            .map(|(name, _)| name.clone())
            .collect();
        // Shorter names first: that puts `$9` before `$10`, and a class before those inside it.
        numbered.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let mut taken = FxHashMap::<String, u32>::default();
        for name in numbered {
            let class = &code.classes[&name];
            let Some(place) = &class.place else { continue };
            let holder = code
                .get(&place.class)
                .and_then(|outer| outer.methods.iter().find(|m| m.name == place.method));
            let holder = holder.map_or(Cow::from(&place.method), |method| code.key(&place.class, method));
            let kind = if class.is(flag::SYNTHETIC) { "synthetic" } else { &place.simple_name };
            let stem = format!("{}{LOCAL_MARK}{holder}{LOCAL_MARK}{kind}-", code.stable(&place.class));
            let rank = taken.entry(stem.clone()).and_modify(|rank| *rank += 1).or_default();
            code.actual_names.insert(format!("{stem}{rank}"), name.clone());
            code.stable_names.insert(name, format!("{stem}{rank}"));
        }
        let mut accessors = Vec::new();
        for (name, class) in &code.classes {
            for method in class.methods.iter().filter(|method| is_accessor(method.simple_name())) {
                accessors.push((
                    format!("{name}.{}", method.simple_name()),
                    format!("access${:x}", code.resolve(&method.body)),
                ));
            }
        }
        code.stable_names.extend(accessors);
        code
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Class)> {
        self.classes.iter().map(|(name, class)| (name.as_str(), class))
    }

    pub fn get(&self, name: &str) -> Option<&Class> {
        self.classes.get(name)
    }

    pub fn stable<'a>(&'a self, name: &'a str) -> &'a str {
        self.stable_names.get(name).map_or(name, String::as_str)
    }

    pub fn actual<'a>(&'a self, stable: &'a str) -> &'a str {
        self.actual_names.get(stable).map_or(stable, String::as_str)
    }

    /// A method's stable name and descriptor.
    pub fn key<'a>(&self, class: &str, method: &'a Member) -> Cow<'a, str> {
        let key = method.lambda_key.as_ref().unwrap_or(&method.name);
        if !is_numbered(key) {
            return key.into();
        }
        let (mut stable, mut done) = (String::new(), 0);
        if let Some(accessor) = self.stable_names.get(&format!("{class}.{}", method.simple_name())) {
            (stable, done) = (accessor.clone(), method.simple_name().len());
        }
        for name in class_names(key) {
            stable.extend([&key[done.min(name.start)..name.start], self.stable(&key[name.clone()])]);
            done = name.end;
        }
        (stable + &key[done..]).into()
    }

    pub fn method(&self, class: &str, key: &str) -> Option<&Member> {
        let methods = &self.get(class)?.methods;
        if key.contains(LOCAL_MARK) || key.starts_with("access$") {
            return methods.iter().find(|method| self.key(class, method) == key);
        }
        methods.iter().find(|method| method.lambda_key.as_ref().unwrap_or(&method.name) == key)
    }

    /// Fills a digest's blanks with stable names.
    pub fn resolve(&self, digest: &Digest) -> Fingerprint {
        if digest.numbered.is_empty() {
            return digest.hash;
        }
        let names: Vec<_> = digest.numbered.iter().map(|name| self.stable(name)).collect();
        with_modifiers(of(&(digest.hash & !MODIFIERS, names)), digest.hash)
    }

    /// The class and all its supertypes, nearest first. Those of a class from outside the project are not known.
    pub fn lineage<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        self.reachable([name], |class| class.supertypes.iter())
    }

    /// The class and the project's classes below it.
    pub fn with_subtypes<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let direct = self.direct_subtypes.get_or_init(|| {
            let mut direct = FxHashMap::<_, Vec<_>>::default();
            for (name, class) in &self.classes {
                for supertype in &class.supertypes {
                    direct.entry(supertype.clone()).or_default().push(name.clone());
                }
            }
            direct
        });
        closure([name], |name| direct.get(name).into_iter().flatten())
    }

    /// `start`, and every class that `next` leads to from there.
    pub fn reachable<'a, I: Iterator<Item = &'a String>>(
        &'a self,
        start: impl IntoIterator<Item = &'a str>,
        next: impl Fn(&'a Class) -> I,
    ) -> Vec<&'a str> {
        closure(start, |name| self.get(name).into_iter().flat_map(&next))
    }

    /// The project's classes among `names`.
    pub fn known<'a>(&'a self, names: Vec<&'a str>) -> impl Iterator<Item = (&'a str, &'a Class)> {
        names.into_iter().filter_map(|name| Some((name, self.get(name)?)))
    }
}

fn closure<'a, I: Iterator<Item = &'a String>>(
    start: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&'a str) -> I,
) -> Vec<&'a str> {
    let mut all = Vec::from_iter(start);
    let mut done = 0;
    while let Some(name) = all.get(done) {
        for name in next(name) {
            if !all.contains(&name.as_str()) {
                all.push(name);
            }
        }
        done += 1;
    }
    all
}
