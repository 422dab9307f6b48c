//! Frameworks that ask whether a resource is there, and do not read it.
//!
//! A lookup gives a URL, so it mostly counts by the resource's content: native code may read that unseen.
//! Spring's conditions and the links in a template only need to know that there is one.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::{Access, Asker, Role, Use, UseId};

use crate::record::jvm::Jvm;

const WEB_FRAMEWORKS: [&str; 2] = ["Spring", "Thymeleaf"];

pub fn mere_lookups(jvm: &Jvm, paths: &FxHashMap<UseId, (PathBuf, Access)>) -> FxHashSet<UseId> {
    let (mut by_web_frameworks, mut by_others) = (FxHashSet::default(), FxHashSet::default());
    let is_lookup =
        |id: &&UseId| matches!(&jvm.uses[id], Use::Resource { name, .. } if !name.ends_with(".class"));
    for scope in &jvm.scopes {
        match &scope.role {
            Role::Framework(name) if WEB_FRAMEWORKS.contains(&&**name) => &mut by_web_frameworks,
            _ => &mut by_others,
        }
        .extend(scope.uses.iter().filter(is_lookup).copied());
    }
    let streamed = jvm.uses.values().filter_map(|what| match what {
        Use::Streamed(name) => Some(name),
        _ => None,
    });
    let streamed: FxHashSet<_> = streamed.collect();
    let is_read = |name: &str| paths.values().any(|(path, how)| *how == Access::Read && path.ends_with(name));
    let is_mere = |id: &UseId| match &jvm.uses[id] {
        Use::Resource { name, .. } if streamed.contains(name) || name.starts_with("META-INF/") => false,
        // What a context reads as it starts is an input of that context by itself.
        Use::Resource { by: Asker::Scanner, .. } => true,
        Use::Resource { name, .. } => !by_others.contains(id) && !is_read(name),
        _ => false,
    };
    by_web_frameworks.union(&by_others).copied().filter(is_mere).collect()
}
