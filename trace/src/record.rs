use std::io::{self, Write};

use serde::{Deserialize, Serialize};

/// Names a [`Use`] within one file.
pub type UseId = u32;
/// Names a [`Scope`] within one file.
pub type ScopeId = u32;

/// A trace file is a sequence of these.
#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Start {
        java_home: String,
    },
    /// Comes before the first scope that holds `id`.
    Use {
        id: UseId,
        what: Use,
    },
    /// A probed class from outside the project, and the classes that it needs without running
    /// their code: its supertypes, and the owners of static fields.
    Library {
        class: String,
        needs: Vec<String>,
    },
    /// A supertype of project classes from outside the project.
    ForeignType {
        class: String,
        supertypes: Vec<String>,
        methods: Vec<String>,
    },
    /// A project class that did not get all its probes.
    Unprobed {
        class: String,
    },
    /// Jupiter was told in which order to run this class's methods.
    Ordered {
        class: String,
    },
    /// A scanner was given a filter that can accept a class with no annotation or supertype.
    OpenScan,
    /// JaCoCo's runtime took its hook.
    Jacoco,
    /// Written at once, so that a JVM that dies names what it was running.
    Started {
        owner: String,
    },
    Scope(Scope),
    /// Nothing in this file proves a pass, for this reason.
    Untraceable(String),
    End,
}

/// Writes records, and a checksum of them all after the last.
pub struct Writer<W> {
    out: W,
    checksum: crc32fast::Hasher,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { out, checksum: crc32fast::Hasher::new() }
    }

    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        let bytes = postcard::to_stdvec(record).map_err(io::Error::other)?;
        self.checksum.update(&bytes);
        self.out.write_all(&bytes)?;
        match record {
            Record::End => self.out.write_all(&self.checksum.clone().finalize().to_le_bytes())?,
            // What tells of a failure must outlast a JVM that dies.
            Record::Started { .. } | Record::Untraceable(_) => {}
            Record::Scope(Scope { role: Role::Test(node) | Role::Container(node), .. })
                if node.outcome == Outcome::Failed => {}
            _ => return Ok(()),
        }
        self.out.flush()
    }
}

impl Record {
    /// The records up to the first one that is cut off. `End` is among them only if the checksum holds.
    pub fn read_all(file: &[u8]) -> impl Iterator<Item = Self> {
        let mut bytes = file;
        std::iter::from_fn(move || {
            let record;
            (record, bytes) = postcard::take_from_bytes(bytes).ok()?;
            if !matches!(record, Self::End) {
                return Some(record);
            }
            // The checksum could be read as one more record.
            let checksum = std::mem::take(&mut bytes);
            (checksum == crc32fast::hash(&file[..file.len() - checksum.len()]).to_le_bytes())
                .then_some(record)
        })
    }
}

/// A stretch of work, what it used, and the scopes whose results it received.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scope {
    pub id: ScopeId,
    pub role: Role,
    pub uses: Vec<UseId>,
    pub inherits: Vec<ScopeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Role {
    /// All that happened outside the other scopes. Every test inherits it.
    Jvm,
    Container(Node),
    Test(Node),
    Initialiser {
        class: String,
    },
    /// All that a [`Use::Framework`] loaded and read.
    Framework(String),
    /// Other work done once, and what it was.
    Shared(String),
}

/// A test or a container of tests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Node {
    /// The top-level class that the build tool asked for.
    pub owner: String,
    /// As users see it, and unique within the owner: `com.example.FooTest#adds(int)`.
    pub name: String,
    /// The class that it runs in, and for a test the name of its method.
    pub class: String,
    pub method: Option<String>,
    /// It is one of several runs of a test, each with arguments of its own.
    pub has_arguments: bool,
    /// How many tests a build's report counts it as.
    pub invocations: u32,
    pub outcome: Outcome,
    pub micros: u64,
    /// The owner's tests cannot run apart.
    pub whole: bool,
    /// The classes whose static state it changed.
    pub wrote: Vec<String>,
    /// It left shared state changed for later tests, or read what another had left.
    pub overwrites: bool,
    /// It was the first test to change some state of a class whose JaCoCo probes are recorded.
    pub fills: bool,
}

/// When a test runs several times, the greatest outcome counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    /// Disabled, or an assumption did not hold.
    Skipped,
    #[default]
    Passed,
    Failed,
}

/// Something that running code used.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Use {
    /// A project method ran. `method` is its name and descriptor.
    Method {
        class: String,
        method: String,
    },
    /// A library class ran.
    Class(String),
    /// A library class ran that could not be probed, so any class may have been used.
    AllCode,
    /// A well-known framework ran, or was asked for a template or a message.
    Framework(String),
    /// A class was asked for by name, and may not exist.
    Lookup {
        class: String,
        initialise: bool,
        by: Asker,
    },
    /// If it is `by` the project, only code whose state is watched can have kept the answer.
    Reflection {
        class: String,
        members: Members,
        by: Asker,
    },
    /// A project class's own annotations or generic signature were read, and the JDK keeps them.
    Annotations(String),
    /// A Java agent saw the bytes of classes as they loaded.
    Transformer,
    /// A class loader opened this resource itself, so no [`Use::File`] shows that.
    Streamed(String),
    /// The name of an anonymous or local class was read.
    ClassName(String),
    File {
        path: String,
        access: Access,
        by: Asker,
    },
    Resource {
        name: String,
        all: bool,
        by: Asker,
    },
    JarEntry {
        jar: String,
        entry: String,
        by: Asker,
    },
    /// A class loader was made for this folder or jar.
    LoaderPath(String),
    Property(String),
    AllProperties,
    Variable(String),
    /// Every variable that Spring Boot would bind under this name.
    VariablePrefix(String),
    AllVariables,
    /// Code ran in another process: a program, or what listens on a `host:port`.
    External(String),
    /// Testcontainers started this image.
    Image(String),
    Probes(Box<Probes>),
}

/// Some of JaCoCo's probes in one class.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Probes {
    pub class: String,
    /// JaCoCo's checksum of the class file.
    pub id: u64,
    pub count: u32,
    /// A bit for each, from the lowest of the first byte.
    pub hit: Vec<u8>,
}

impl Probes {
    pub fn add(&mut self, hit: &[u8]) {
        self.hit.iter_mut().zip(hit).for_each(|(own, other)| *own |= other);
    }
}

impl Use {
    pub fn is_content(&self) -> bool {
        self.content().is_some()
    }

    /// For a read of a file or a resource that is no class: its path.
    pub fn content(&self) -> Option<&str> {
        match self {
            Self::File { path: name, access: Access::Read | Access::Missing, .. }
            | Self::Resource { name, .. }
            | Self::JarEntry { entry: name, .. } => Some(&**name).filter(|name| !name.ends_with(".class")),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Members {
    Constructors,
    Methods,
    Fields,
    /// The class's own, and its generic signature.
    Annotations,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    /// Any other access, to a path that was not there.
    Missing,
    Exists,
    Size,
    Read,
    List,
    /// It and everything below it.
    Tree,
    /// Created, or replaced as a whole.
    Write,
}

/// Whose code asked, looking through the JDK's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Asker {
    Project,
    Library,
    JUnit,
    /// Spring's or Hibernate's search for annotated classes.
    Scanner,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_checksum_is_taken_for_a_record() {
        for owner in 0..2_000 {
            let mut writer = Writer::new(Vec::new());
            writer.write(&Record::Started { owner: owner.to_string() }).unwrap();
            writer.write(&Record::End).unwrap();
            assert!(matches!(Vec::from_iter(Record::read_all(&writer.out))[..], [_, Record::End]));
        }
    }
}
