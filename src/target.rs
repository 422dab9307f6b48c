//! A test task: its class path and its surroundings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use testsift_trace::is_jvm_property;

use crate::fingerprint::{Fingerprint, Runtime, of, of_bytes};
use crate::jacoco::Jacoco;
use crate::protocol::{Flag, Request};

const LOCALE_VARIABLES: [&str; 6] = ["LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "LANGUAGE", "TZ"];
const JVM_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// Holds no value of a property or a variable, only salted fingerprints, so it can be stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    /// The module's folder relative to the root, and the task.
    pub name: String,
    pub root: PathBuf,
    pub test_class_dirs: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub java_home: PathBuf,
    pub working_dir: PathBuf,
    pub runtime: BTreeMap<Runtime, Fingerprint>,
    pub filter: Fingerprint,
    pub properties: BTreeMap<String, Fingerprint>,
    pub variables: BTreeMap<String, Fingerprint>,
    pub flags: Vec<Flag>,
    pub jacoco: Option<Jacoco>,
    pub salt: u64,
    /// The same, without a class path, under each other salt that its history holds.
    pub twins: Vec<Target>,
}

impl Target {
    pub fn new(request: &Request, salt: u64) -> Self {
        let root = real(&request.root);
        let home = env::home_dir().filter(|home| home.parent().is_some());
        let places = [(Some(&request.root), "<root>"), (Some(&root), "<root>"), (home.as_ref(), "<home>")];
        let portable = |text: &str| {
            let places = places.iter().filter_map(|(path, name)| Some((path.as_ref()?.to_str()?, name)));
            places.fold(text.to_owned(), |text, (path, name)| text.replace(path, name))
        };
        let salted = |(key, value): (&String, &String)| (key.clone(), of(&(salt, key, portable(value))));
        let all_salted = |map: &BTreeMap<_, _>| map.iter().map(salted).collect::<BTreeMap<_, _>>();

        let mut properties = all_salted(&request.properties);
        let mut arguments = Vec::new();
        for argument in &request.jvm_args {
            if let Some(definition) = argument.strip_prefix("-D") {
                let (key, value) = definition.split_once('=').unwrap_or((definition, ""));
                // Which of the two wins depends on the build tool, so both count.
                let (key, value) = salted((&key.to_owned(), &value.to_owned()));
                properties.entry(key).and_modify(|other| *other = of(&(*other, value))).or_insert(value);
            } else {
                arguments.push(by_content(argument, &request.working_dir, portable));
            }
        }
        let variables = all_salted(&request.environment);
        let pick = |names: &[&str]| names.iter().map(|name| variables.get(*name)).collect::<Vec<_>>();
        let jvm_properties: Vec<_> = properties.iter().filter(|(key, _)| is_jvm_property(key)).collect();
        let working_dir = real(&request.working_dir);
        let runtime = BTreeMap::from([
            (Runtime::Jdk, jdk(&request.java_home)),
            (Runtime::Locale, of(&(pick(&LOCALE_VARIABLES), fs::read("/etc/localtime").ok()))),
            (Runtime::Arguments, of(&(salt, arguments, jvm_properties, pick(&JVM_VARIABLES)))),
            (
                Runtime::Settings,
                of(&(all_salted(&request.settings), portable(&working_dir.to_string_lossy()))),
            ),
        ]);
        let all_real = |paths: &[PathBuf]| paths.iter().map(|path| real(path)).collect();
        Self {
            name: Self::name_of(request),
            test_class_dirs: all_real(&request.test_class_dirs),
            class_path: all_real(&request.class_path),
            java_home: real(&request.java_home),
            filter: of(&all_salted(&request.filter)),
            flags: request.flags.clone(),
            jacoco: Jacoco::of(request),
            root,
            working_dir,
            runtime,
            properties,
            variables,
            salt,
            twins: Vec::new(),
        }
    }

    pub fn name_of(request: &Request) -> String {
        let module = real(&request.module);
        match module.strip_prefix(real(&request.root)).unwrap_or(&module).to_string_lossy() {
            folder if folder.is_empty() => request.task.clone(),
            folder => format!("{folder} {}", request.task),
        }
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }
}

pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// An argument that names an agent or an argument file counts by that file's content.
fn by_content(
    argument: &str,
    working_dir: &Path,
    portable: impl Fn(&str) -> String,
) -> (Option<Fingerprint>, String) {
    let named = ["-javaagent:", "-agentpath:", "-Xbootclasspath/a:", "@"]
        .iter()
        .find_map(|start| argument.strip_prefix(start));
    let (file, options) = named.map_or(("", ""), |named| named.split_once('=').unwrap_or((named, "")));
    match fs::read(working_dir.join(file)) {
        Ok(bytes) => (Some(of_bytes(&bytes)), portable(options)),
        Err(_) => (None, portable(argument)),
    }
}

/// The same build of a JDK has the same fingerprint wherever it is installed.
fn jdk(home: &Path) -> Fingerprint {
    let size = ["lib/modules", "lib/rt.jar", "jre/lib/rt.jar"]
        .iter()
        .find_map(|file| fs::metadata(home.join(file)).ok());
    let release = ["release", "../release"].iter().find_map(|file| fs::read(home.join(file)).ok());
    of(&(env::consts::OS, env::consts::ARCH, size.map(|found| found.len()), release))
}
