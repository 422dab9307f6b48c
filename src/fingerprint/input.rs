use std::fmt;

use serde::{Deserialize, Serialize};
use testsift_trace::{Members, Probes};

use crate::words::{class, dotted, method};

/// Something that a test's result can depend on. Classes and methods go by their stable names, and
/// paths are relative to the root where they can be.
///
/// Stores hold variants by position: add new ones at the end.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Input {
    Method {
        class: String,
        key: String,
    },
    /// A project class's shape, a library class's bytes, or that there is no such class.
    Class(String),
    Field {
        class: String,
        name: String,
    },
    Dispatch {
        class: String,
        key: String,
    },
    Overrides(String),
    Members {
        class: String,
        members: Members,
    },
    /// The number in an anonymous class's name.
    ClassName(String),
    Test {
        class: String,
        method: String,
    },
    Fixture(String),
    Roster(String),
    /// A class file as a scanner reads it.
    Scanned(String),
    /// A package as a scanner lists it.
    Package(String),
    Resource {
        name: String,
        aspect: ResourceAspect,
    },
    File {
        path: String,
        aspect: FileAspect,
    },
    Property(String),
    AllProperties,
    Variable(String),
    VariablePrefix(String),
    AllVariables,
    /// The whole project, unless this program or service is declared independent of it.
    External(String),
    AllCode,
    AllJars,
    Runtime(Runtime),
    Modules,
    Filter,
    /// A class file to the byte, as JaCoCo tells classes apart.
    Bytes(String),
    /// What JaCoCo saw run. It never changes, and is here to travel with its scope.
    Probes(Box<Probes>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ResourceAspect {
    First,
    All,
    /// Without what changes with every build.
    Unstamped,
    /// Where it is, and not what it holds.
    Presence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileAspect {
    Kind,
    Size,
    Content,
    Listing,
    Tree,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Runtime {
    Jdk,
    Locale,
    Arguments,
    Settings,
}

impl Input {
    /// Whether its fingerprint is worked out from the project's classes, and depends on nothing but
    /// the class files and jars.
    pub fn is_code(&self) -> bool {
        match self {
            Self::Method { .. }
            | Self::Class(_)
            | Self::Field { .. }
            | Self::Dispatch { .. }
            | Self::Overrides(_)
            | Self::Members { .. }
            | Self::ClassName(_)
            | Self::Test { .. }
            | Self::Fixture(_)
            | Self::Roster(_)
            | Self::Scanned(_)
            | Self::Package(_)
            | Self::Bytes(_)
            | Self::Probes(_) => true,
            Self::Resource { .. }
            | Self::File { .. }
            | Self::Property(_)
            | Self::AllProperties
            | Self::Variable(_)
            | Self::VariablePrefix(_)
            | Self::AllVariables
            | Self::External(_)
            | Self::AllCode
            | Self::AllJars
            | Self::Runtime(_)
            | Self::Modules
            | Self::Filter => false,
        }
    }
}

/// Fits into "… changed".
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match self {
            Self::Method { class, key } => method(class, key),
            Self::Class(name) | Self::Scanned(name) => format!("the class {}", class(name)),
            Self::Field { class: owner, name } => format!("the field {}.{name}", class(owner)),
            Self::Dispatch { class, key } => format!("where a call to {} lands", method(class, key)),
            Self::Overrides(name) => format!("what {} overrides", class(name)),
            Self::Members { class: name, members: Members::Annotations } => {
                format!("the annotations or generic signature of {}", class(name))
            }
            Self::Members { class: name, members } => {
                format!(
                    "the {} of {} that reflection sees",
                    format!("{members:?}").to_lowercase(),
                    class(name)
                )
            }
            Self::ClassName(name) => format!("the name of {}", class(name)),
            Self::Test { class: owner, method } => format!("the declaration of {}.{method}", class(owner)),
            Self::Fixture(name) => format!("the set-up of {}", class(name)),
            Self::Roster(name) => format!("the tests of {}", class(name)),
            Self::Package(name) => format!(
                "the classes scanned in {}",
                if name.is_empty() { "all packages".into() } else { dotted(name) }
            ),
            Self::Resource { name, .. } => format!("the resource {name}"),
            Self::File { path, aspect: FileAspect::Listing | FileAspect::Tree } => {
                format!("the folder {path}")
            }
            Self::File { path, .. } => format!("the file {path}"),
            Self::Property(key) => format!("the property {key}"),
            Self::AllProperties => "a system property".into(),
            Self::Variable(name) => format!("the variable {name}"),
            Self::VariablePrefix(prefix) => format!("a variable for the {prefix} settings"),
            Self::AllVariables => "an environment variable".into(),
            Self::External(name) => format!("the project, whose code may run in {name}"),
            Self::AllCode => "code that could not be traced".into(),
            Self::AllJars => "a library".into(),
            Self::Runtime(Runtime::Jdk) => "the JDK".into(),
            Self::Runtime(Runtime::Locale) => "the locale or time zone".into(),
            Self::Runtime(Runtime::Arguments) => "the JVM's arguments".into(),
            Self::Runtime(Runtime::Settings) => "the test task's settings".into(),
            Self::Modules => "a module descriptor".into(),
            Self::Filter => "the build's test filter".into(),
            Self::Bytes(name) => format!("JaCoCo's id for {}", class(name)),
            Self::Probes(probes) => format!("JaCoCo's probes in {}", class(&probes.class)),
        })
    }
}
