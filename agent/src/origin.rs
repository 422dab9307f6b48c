//! Where a class comes from, which decides how closely it is traced.

use testsift_trace::Brief;
pub use testsift_trace::MOCKITO;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Jdk,
    /// Not traced, and what it reads is no input.
    BuildTool,
    /// Not probed: every test depends on all of it that was loaded.
    JUnit,
    /// Probed as one thing: see [`FRAMEWORKS`].
    Framework(&'static str),
    /// Probed by class, and its static state is watched.
    Library,
    /// Probed by method, and its static state is watched.
    Project,
}

pub const SPRING: &str = "Spring";
pub const THYMELEAF: &str = "Thymeleaf";
pub const LOGGING: &str = "logging";
pub const TESTCONTAINERS: &str = "Testcontainers";
pub const JACKSON: &str = "Jackson";
pub const BYTE_BUDDY: &str = "Byte Buddy";

/// The frameworks whose objects work the same whichever tests have used them, or are looked into.
pub const STATELESS: [&str; 5] = [LOGGING, JACKSON, "AssertJ", "Kotlin", "Groovy"];

const JDK: &[&str] = &["java/", "jdk/", "sun/", "com/sun/proxy/"];
/// Packages of the JDK that libraries use too. Only a class's loader tells which it is from.
const JDK_OR_LIBRARY: &[&str] = &["javax/", "com/sun/", "org/w3c/", "org/xml/"];
const BUILD_TOOLS: &[&str] = &[
    "org/apache/maven/surefire/",
    "org/apache/maven/plugin/surefire/",
    "org/gradle/",
    "worker/org/gradle/",
    "net/rubygrapefruit/",
    "org/jacoco/agent/",
];
const JUNIT: &[&str] = &["org/junit/", "junit/", "org/testng/", "org/opentest4j/", "org/apiguardian/"];

/// Libraries whose static caches fill with their own work in nearly every test. Watching that state
/// would tie each test to all before it. Instead, a test that uses one depends on all of it that the
/// JVM loaded, and on the settings that it read.
const FRAMEWORKS: &[(&str, &[&str])] = &[
    (SPRING, &["org/springframework/", "org/aspectj/", "org/aopalliance/", "io/micrometer/"]),
    (MOCKITO, &["org/mockito/", "io/mockk/", "org/objenesis/"]),
    (BYTE_BUDDY, &["net/bytebuddy/"]),
    ("AssertJ", &["org/assertj/"]),
    (JACKSON, &["com/fasterxml/", "tools/jackson/"]),
    ("Hibernate", &["org/hibernate/", "org/antlr/", "org/jboss/jandex/", "org/glassfish/jaxb/", "jakarta/"]),
    ("databases", &["org/h2/", "org/hsqldb/", "org/apache/derby/", "com/zaxxer/hikari/"]),
    (
        "web servers",
        &[
            "org/apache/catalina/",
            "org/apache/coyote/",
            "org/apache/tomcat/",
            "org/eclipse/jetty/",
            "io/netty/",
            "reactor/",
        ],
    ),
    (THYMELEAF, &["org/thymeleaf/", "org/attoparser/"]),
    (TESTCONTAINERS, &["org/testcontainers/", "com/github/dockerjava/"]),
    ("Cucumber", &["io/cucumber/"]),
    ("Kotest", &["io/kotest/"]),
    ("Kotlin", &["kotlin/", "kotlinx/"]),
    ("Groovy", &["groovy/", "org/codehaus/groovy/", "org/apache/groovy/", "org/spockframework/"]),
    (
        LOGGING,
        &[
            "org/slf4j/",
            "ch/qos/logback/",
            "org/apache/logging/",
            "org/apache/log4j/",
            "org/apache/commons/logging/",
            "org/jboss/logging/",
        ],
    ),
];

pub fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

impl Origin {
    pub fn of(class: &str, brief: &Brief) -> Self {
        if starts_with_any(class, JDK) {
            Self::Jdk
        } else if brief.project_classes.contains(class) {
            Self::Project
        } else if class.rsplit('/').next().is_some_and(|simple| simple.starts_with("$Proxy")) {
            // The JDK puts the proxy of an interface that is not public into that interface's package.
            Self::Jdk
        } else if starts_with_any(class, BUILD_TOOLS) {
            Self::BuildTool
        } else if starts_with_any(class, JUNIT) {
            Self::JUnit
        } else {
            let known = FRAMEWORKS.iter().find(|(_, packages)| starts_with_any(class, packages));
            known.map_or(Self::Library, |(name, _)| Self::Framework(name))
        }
    }

    /// For a frame on the stack, where the JDK's own code is to be looked through.
    pub fn of_caller(class: &str, brief: &Brief) -> Self {
        match Self::of(class, brief) {
            // These open the JVM's main jar and its agents.
            Self::Jdk if starts_with_any(class, &["sun/launcher/", "sun/instrument/"]) => Self::BuildTool,
            Self::Library if starts_with_any(class, JDK_OR_LIBRARY) => Self::Jdk,
            origin => origin,
        }
    }
}
