//! Classes as their source declares them: what a compiler made counts under the method that it made it for.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use testsift_classfile::flag;

use crate::fingerprint::{Class, ClassPath, Code, Fingerprint, Member, of};
use crate::store::Cache;
use crate::words;

/// Where a war and Spring Boot's jar keep their own classes.
const PACKED_CLASSES: [&str; 2] = ["WEB-INF/classes/", "BOOT-INF/classes/"];

/// By the internal name of a top-level or member class. Baselines store it.
pub type Outline = BTreeMap<String, SourceClass>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceClass {
    /// Its header and fields.
    pub declaration: BTreeSet<Fingerprint>,
    pub unreadable: Option<String>,
    /// By name and descriptor.
    pub methods: BTreeMap<String, SourceMethod>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceMethod {
    /// Its own code, and that of the lambdas and anonymous classes inside it.
    pub parts: BTreeSet<Fingerprint>,
    /// javac keeps the `case` labels of all a file's enum switches in one class of their own.
    pub switch_labels: Option<Fingerprint>,
    /// It has code that somebody wrote, so a test can be asked to run it.
    pub is_testable: bool,
}

/// A method of a class file, as part of a method of the source.
pub struct Part {
    pub class: String,
    pub method: String,
    pub fingerprint: Fingerprint,
}

impl Part {
    /// `None` for a bridge, an accessor and the like.
    pub fn of(code: &Code, name: &str, member: &Member) -> Option<Self> {
        if code.get(name)?.is(flag::SYNTHETIC) || member.is(flag::SYNTHETIC) && member.lambda_key.is_none() {
            return None;
        }
        let (stable, key) = (code.stable(name), code.key(name, member));
        let (class, holder) = source_method(code, name, &key);
        Some(Self {
            class: class.to_owned(),
            method: without_hidden_parameters(code.get(class), &holder),
            fingerprint: of(&(stable, &key, code.resolve(&member.body), code.resolve(&member.declaration))),
        })
    }
}

/// A class file does not say which initialiser declares an anonymous class, but the code that creates it does.
fn source_method<'a>(code: &'a Code, name: &'a str, key: &'a str) -> (&'a str, String) {
    let stable = code.stable(name);
    let (owner, holder) = words::source_method(stable, key);
    let constructor = || {
        let around = |name: &&'a str| Some(code.get(name)?.place.as_ref()?.class.as_str());
        let nesting = successors(Some(name), around).take(stable.len());
        let outermost = nesting.take_while(|name| *name != owner).last()?;
        let methods = code.get(owner)?.methods.iter();
        let creators = methods.filter(|method| method.body.numbered.iter().any(|it| it == outermost));
        let keys = creators.map(|method| words::source_method(owner, &code.key(owner, method)).1.to_owned());
        keys.filter(|key| key.starts_with("<init>")).min()
    };
    (owner, words::is_in_initialiser(stable).then(constructor).flatten().unwrap_or_else(|| holder.to_owned()))
}

/// A compiler passes a constructor an enum constant's name and ordinal, or the outer instance.
fn without_hidden_parameters(class: Option<&Class>, key: &str) -> String {
    let declared = class.zip(key.strip_prefix("<init>(")).and_then(|(class, parameters)| match class {
        _ if class.is(flag::ENUM) => parameters.strip_prefix("Ljava/lang/String;I"),
        _ if class.is_inner => Some(parameters.split_once(';')?.1),
        _ => None,
    });
    declared.map_or_else(|| key.to_owned(), |parameters| format!("<init>({parameters}"))
}

/// What the language supplies is told by its size, being the shortest code that could do its job.
fn is_testable(name: &str, class: &Class, member: &Member, key: &str) -> bool {
    let is_record = class.supertypes.first().is_some_and(|parent| parent == "java/lang/Record");
    let is_supplied = match key {
        "<init>()V" if class.is(flag::ENUM) => member.size <= 7,
        "<init>()V" if class.is_inner => member.size <= 11,
        "<init>()V" => member.size <= 5,
        "toString()Ljava/lang/String;" | "hashCode()I" if is_record => {
            member.is(flag::FINAL) && member.size == 7
        }
        "equals(Ljava/lang/Object;)Z" if is_record => member.is(flag::FINAL) && member.size == 8,
        _ if is_record => {
            member.size == 5 && class.fields.iter().any(|field| field.name == member.simple_name())
        }
        _ if class.is(flag::ENUM) => {
            key == format!("values()[L{name};") || key == format!("valueOf(Ljava/lang/String;)L{name};")
        }
        _ => false,
    };
    member.size > 0 && !is_supplied
}

fn switch_labels(code: &Code, member: &Member) -> Option<Fingerprint> {
    let mut named = member.body.numbered.iter().filter_map(|name| code.get(name));
    let labels = named.find(|class| class.is(flag::SYNTHETIC) && !class.methods.is_empty())?;
    Some(of(&labels.methods.iter().map(|method| code.resolve(&method.body)).collect::<Vec<_>>()))
}

pub fn outline(code: &Code) -> Outline {
    let mut all = Outline::new();
    for (name, class) in code.iter().filter(|(_, class)| !class.is(flag::SYNTHETIC) || class.place.is_none())
    {
        let stable = code.stable(name);
        let (owner, holder) = source_method(code, name, "");
        let source = all.entry(owner.to_owned()).or_default();
        let fields = class.fields.iter().filter(|field| !field.is(flag::SYNTHETIC));
        let fields = fields.map(|field| of(&(stable, &field.name, code.resolve(&field.declaration))));
        let declaration = fields.chain([of(&(stable, code.resolve(&class.header)))]);
        if holder.is_empty() {
            source.declaration.extend(declaration);
            source.unreadable.clone_from(&class.unreadable);
        } else {
            let holder = without_hidden_parameters(code.get(owner), &holder);
            source.methods.entry(holder).or_default().parts.extend(declaration);
        }
        for member in &class.methods {
            let Some(part) = Part::of(code, name, member) else { continue };
            let is_testable = is_testable(name, class, member, &part.method);
            let method = source.methods.entry(part.method).or_default();
            method.parts.insert(part.fingerprint);
            method.is_testable |= is_testable;
            method.switch_labels = method.switch_labels.max(switch_labels(code, member));
        }
    }
    all
}

/// The classes in these folders and jars.
pub fn read_code(paths: &[PathBuf], cache: &Cache) -> Result<Code> {
    let mut class_path = ClassPath::scan(paths, |_| true, cache)?;
    class_path.load_classes(cache)?;
    Ok(class_path.code)
}

/// The classes of a folder, jar or war that the user named.
pub fn read_release(path: &Path) -> Result<Outline> {
    ensure!(path.exists(), "there is no {}", path.display());
    let code = read_code(&[path.to_owned()], &Cache::NONE)?;
    let packed = code.iter().filter_map(|(name, class)| {
        Some((PACKED_CLASSES.iter().find_map(|folder| name.strip_prefix(folder))?.to_owned(), class.clone()))
    });
    let packed = Code::new(packed.collect());
    let outline = outline(if packed.iter().next().is_some() { &packed } else { &code });
    ensure!(!outline.is_empty(), "{} holds no class files", path.display());
    Ok(outline)
}
