//! Small edits to compiled classes, each of which leaves the class verifiable.

mod annotation;
mod code;
mod edit;
mod order;
mod patched;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use edit::{Edit, with_unknown_attribute};
pub use order::shuffle;
pub use patched::Patched;
use serde::{Deserialize, Serialize};
use testsift_classfile::{ClassFile, Member, flag};

use crate::checkout::class_files;

/// The ends of annotation names, so that a project's own variants count too.
const CONFIGURATION: &[&str] = &["Bean", "Configuration", "ConfigurationProperties", "Application"];
const COMPONENT: &[&str] = &["Component", "Service", "Repository", "Controller", "ControllerAdvice"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stratum {
    Method,
    StaticInitialiser,
    Constructor,
    Configuration,
    Component,
    Annotation,
}

pub struct Mutant {
    /// Where and what. The same class file always gives the same ids.
    pub id: String,
    pub stratum: Stratum,
    pub file: PathBuf,
    pub edit: Edit,
    /// The class and its member.
    place: String,
}

/// One edit within a member.
struct Site {
    name: String,
    edit: Edit,
}

pub fn find_all(classes: &Path) -> Result<Vec<Mutant>> {
    let mut all = Vec::new();
    for file in class_files(classes) {
        all.extend(find_in(&file).with_context(|| format!("cannot mutate {}", file.display()))?);
    }
    Ok(all)
}

fn find_in(file: &Path) -> Result<Vec<Mutant>> {
    let bytes = fs::read(file)?;
    let class = ClassFile::parse(&bytes)?;
    let mut mutants = Vec::new();
    let mut add = |member: &str, stratum, sites: Vec<Site>| {
        let place = format!("{}#{member}", class.name.replace('/', "."));
        mutants.extend(sites.into_iter().map(|Site { name, edit }| Mutant {
            id: format!("{place} {name}"),
            stratum,
            file: file.to_owned(),
            edit,
            place: place.clone(),
        }));
    };
    let on_class = annotation::read(&bytes, &class.pool, &class.attributes)?;
    for member in
        class.fields.iter().chain(&class.methods).filter(|member| !member.is(flag::BRIDGE | flag::SYNTHETIC))
    {
        let name = format!("{}:{}", member.name, member.descriptor);
        let on_member = annotation::read(&bytes, &class.pool, &member.attributes)?;
        let stratum = stratum_of(member, &[&on_class.types[..], &on_member.types].concat());
        add(&name, stratum, code::sites(&bytes, &class.pool, member)?);
        add(&name, Stratum::Annotation, on_member.sites);
    }
    add("", Stratum::Annotation, on_class.sites);
    Ok(mutants)
}

fn stratum_of(method: &Member, annotations: &[String]) -> Stratum {
    let has = |ends: &[&str]| annotations.iter().any(|name| ends.iter().any(|end| name.ends_with(end)));
    match &*method.name {
        "<clinit>" => Stratum::StaticInitialiser,
        "<init>" => Stratum::Constructor,
        _ if has(CONFIGURATION) => Stratum::Configuration,
        _ if has(COMPONENT) => Stratum::Component,
        _ => Stratum::Method,
    }
}
