//! The fingerprint that each input has now.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{env, fs};

use anyhow::Result;

use super::files::{Files, is_output};
use super::hierarchy::ForeignTypes;
use super::{ABSENT, ClassPath, FileAspect, Fingerprint, Input, Jar, ResourceAspect, UNSETTLED, of};
use crate::settings::Settings;
use crate::store::Cache;
use crate::target::Target;

/// What a shell or a CI service sets anew for each run; a `*` ends a prefix. These count only where
/// a test asks for one by name.
const PER_RUN_VARIABLES: &str = "TESTSIFT_* MAVEN_CMD_LINE_ARGS MAVEN_PROJECTBASEDIR JAVA_MAIN_CLASS_* \
    _ OLDPWD PWD SHLVL HOSTNAME INVOCATION_ID JOURNAL_STREAM SSH_AUTH_SOCK SSH_CLIENT SSH_CONNECTION SSH_TTY \
    TERM_SESSION_ID TMUX TMUX_PANE XDG_SESSION_ID \
    GITHUB_* ACTIONS_* RUNNER_NAME RUNNER_TRACKING_ID RUNNER_TEMP \
    CI_* GITLAB_* CIRCLE_* BUILDKITE_* TEAMCITY_* BITBUCKET_* TRAVIS_* \
    JENKINS_* HUDSON_* BUILD_NUMBER BUILD_ID BUILD_TAG BUILD_URL BUILD_DISPLAY_NAME EXECUTOR_NUMBER NODE_NAME \
    JOB_NAME JOB_BASE_NAME JOB_URL JOB_DISPLAY_URL RUN_DISPLAY_URL RUN_CHANGES_DISPLAY_URL \
    RUN_ARTIFACTS_DISPLAY_URL RUN_TESTS_DISPLAY_URL \
    BRANCH_NAME GIT_COMMIT GIT_BRANCH GIT_PREVIOUS_COMMIT GIT_PREVIOUS_SUCCESSFUL_COMMIT \
    BUILD_BUILD* BUILD_SOURCE* BUILD_REQUESTED* SYSTEM_JOB* SYSTEM_PLANID SYSTEM_TIMELINEID \
    AGENT_ID AGENT_NAME AGENT_MACHINENAME";
/// Properties that steer the build tool, and reach the test JVM only in passing.
const TOOL_PROPERTIES: &[&str] =
    &["testsift.", "maven.", "surefire.", "failsafe.", "style.", "org.gradle.", "it.test"];

pub struct World<'a> {
    pub target: &'a Target,
    pub class_path: ClassPath,
    pub settings: Settings,
    files: Files,
    project: OnceLock<Fingerprint>,
}

impl<'a> World<'a> {
    /// Its classes are yet to be loaded. `settled_before` is the start of the run that is being
    /// recorded, if one is.
    pub fn scan(target: &'a Target, cache: &Cache, settled_before: Option<SystemTime>) -> Result<Self> {
        // A library is traced by class and the project by method, so a wrong guess is never unsafe.
        let is_project = |jar: &Path| {
            jar.starts_with(&target.root)
                && jar
                    .parent()
                    .is_some_and(|folder| folder.ends_with("target") || folder.ends_with("build/libs"))
        };
        let unlisted = target.test_class_dirs.iter().filter(|folder| !target.class_path.contains(folder));
        let paths: Vec<_> = unlisted.chain(&target.class_path).cloned().collect();
        Ok(Self {
            target,
            settings: Settings::load(&target.root)?,
            class_path: ClassPath::scan(&paths, is_project, cache)?,
            files: Files { settled_before },
            project: OnceLock::new(),
        })
    }

    pub fn fingerprint(&self, input: &Input, foreign: &ForeignTypes) -> Fingerprint {
        self.find(input, foreign).unwrap_or(ABSENT)
    }

    fn find(&self, input: &Input, foreign: &ForeignTypes) -> Option<Fingerprint> {
        let (code, target) = (&self.class_path.code, self.target);
        Some(match input {
            Input::Method { class, key } => code.resolve(&code.method(code.actual(class), key)?.body),
            Input::Class(name) => match code.get(code.actual(name)) {
                Some(class) => code.shape(code.actual(name), class),
                None => self.class_path.library_class(name)?,
            },
            Input::Field { class, name } => code.field(code.actual(class), name),
            Input::Dispatch { class, key } => code.dispatch(code.actual(class), key),
            Input::Overrides(class) => code.overrides(code.actual(class), foreign)?,
            Input::Members { class, members } => {
                code.members(code.actual(class), code.get(code.actual(class))?, *members)
            }
            Input::ClassName(class) => of(&code.actual(class)),
            Input::Test { class, method } => code.test_declaration(code.actual(class), method)?,
            Input::Fixture(class) => code.fixture(code.actual(class))?,
            Input::Roster(owner) => code.roster(owner),
            Input::Scanned(class) => code.scanned(class)?,
            Input::Package(package) => self.package(package),
            Input::Resource { name: path, .. } | Input::File { path, .. } if self.ignores(path) => {
                of(&"ignored")
            }
            Input::Resource { name, aspect } => self.resource(name, *aspect)?,
            Input::File { path, aspect } => self.files.fingerprint(&self.absolute(path), *aspect),
            Input::Property(key) => *target.properties.get(key)?,
            Input::AllProperties => {
                let is_tools =
                    |key: &str| key == "test" || TOOL_PROPERTIES.iter().any(|prefix| key.starts_with(prefix));
                of(&target.properties.iter().filter(|(key, _)| !is_tools(key)).collect::<Vec<_>>())
            }
            Input::Variable(name) => *target.variables.get(name)?,
            Input::VariablePrefix(prefix) => self.variables(|name| binds(prefix, name)),
            Input::AllVariables => self.variables(|_| true),
            Input::External(name) if self.settings.is_independent(name) => return None,
            Input::External(_) => self.project(),
            Input::AllCode => self.class_path.all_code(),
            Input::AllJars => self.class_path.all_jars(),
            Input::Runtime(aspect) => *target.runtime.get(aspect)?,
            Input::Modules => self.class_path.module_descriptors(),
            Input::Filter => target.filter,
            Input::Bytes(class) => self.class_path.bytes(class)?,
            Input::Probes(_) => return None,
        })
    }

    fn project(&self) -> Fingerprint {
        // Not `get_or_init`: while it waits, rayon may hand this thread another such input.
        self.project.get().copied().unwrap_or_else(|| {
            let files = self.files.project(&self.target.root, |path| self.settings.ignores(path));
            *self.project.get_or_init(|| combine(&[files, self.class_path.all_code()]))
        })
    }

    fn variables(&self, wanted: impl Fn(&str) -> bool) -> Fingerprint {
        let is_per_run = |name: &str| {
            let matches = |known: &str| {
                known.strip_suffix('*').map_or(name == known, |prefix| name.starts_with(prefix))
            };
            PER_RUN_VARIABLES.split(' ').any(matches)
        };
        of(&self
            .target
            .variables
            .iter()
            .filter(|(name, _)| wanted(name) && !is_per_run(name))
            .collect::<Vec<_>>())
    }

    fn resource(&self, name: &str, aspect: ResourceAspect) -> Option<Fingerprint> {
        let (name, key) = (name.trim_start_matches('/'), Jar::key(name.trim_start_matches('/')));
        let entries = self.class_path.entries.iter();
        if aspect == ResourceAspect::Unstamped {
            let texts = self.class_path.folders().filter_map(|folder| fs::read(folder.join(name)).ok());
            let in_jar = self.class_path.jars().any(|jar| jar.entry(key).is_some());
            return Some(of(&(texts.map(|text| unstamped(&text)).collect::<Vec<_>>(), in_jar)));
        }
        let of_file = if aspect == ResourceAspect::Presence { FileAspect::Kind } else { FileAspect::Content };
        let mut found = entries.filter_map(|entry| match &entry.jar {
            Some(jar) => jar.entry(key),
            None => {
                Some(self.files.fingerprint(&entry.path.join(name), of_file)).filter(|&found| found != ABSENT)
            }
        });
        if aspect == ResourceAspect::First { found.next() } else { Some(combine(&found.collect::<Vec<_>>())) }
    }

    fn package(&self, package: &str) -> Fingerprint {
        let code = &self.class_path.code;
        let below = code.iter().filter(|(name, _)| {
            package.is_empty() || name.strip_prefix(package).is_some_and(|rest| rest.starts_with('/'))
        });
        let mut accepted: Vec<_> = below.filter_map(|(name, _)| Some((name, code.scanned(name)?))).collect();
        accepted.sort_unstable();
        let libraries = self.class_path.libraries().filter_map(|jar| jar.entry(Jar::key(package)));
        of(&(accepted, libraries.collect::<Vec<_>>()))
    }

    /// A resource goes by its name, also when it is read as a file in a class folder.
    pub fn ignores(&self, path: &str) -> bool {
        let absolute = self.absolute(path);
        let as_resource = self.class_path.folders().filter_map(|folder| absolute.strip_prefix(folder).ok());
        as_resource.chain([Path::new(path)]).any(|path| self.settings.ignores(path))
    }

    /// Whether a file is in the checkout, and in no folder that a build writes to.
    pub fn is_source(&self, path: &Path) -> bool {
        let root = &self.target.root;
        path.starts_with(root) && !path.ancestors().take_while(|folder| folder != root).any(is_output)
    }

    /// A file as the run left it.
    pub fn content_left(&self, path: &Path) -> Fingerprint {
        Files { settled_before: None }.fingerprint(path, FileAspect::Content)
    }

    /// The inverse of [`Self::portable`].
    pub fn absolute(&self, path: &str) -> PathBuf {
        match (path.strip_prefix("~/"), env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.target.root.join(path),
        }
    }

    /// A path as it is stored: the same wherever the checkout is, and whoever the user.
    pub fn portable(&self, path: &Path) -> String {
        let home = env::home_dir().filter(|home| home.parent().is_some());
        match (path.strip_prefix(&self.target.root), home.and_then(|home| path.strip_prefix(home).ok())) {
            (Ok(inside), _) if inside.as_os_str().is_empty() || inside.starts_with("~") => {
                format!("./{}", inside.display())
            }
            (Ok(inside), _) => inside.display().to_string(),
            (_, Some(at_home)) => format!("~/{}", at_home.display()),
            _ => path.display().to_string(),
        }
    }
}

/// Whether Spring Boot could bind the variable under this prefix.
pub fn binds(prefix: &str, variable: &str) -> bool {
    let relaxed = |name: &str| name.replace(['_', '-', '.'], "").to_uppercase();
    relaxed(variable).starts_with(&relaxed(prefix))
}

fn combine(parts: &[Fingerprint]) -> Fingerprint {
    if parts.contains(&UNSETTLED) { UNSETTLED } else { of(&parts) }
}

/// A build stamp's lines, without those that hold a date, a commit or a builder.
fn unstamped(text: &[u8]) -> Vec<String> {
    const STAMPS: [&str; 9] = [
        "#",
        "git.",
        "build.time",
        "Build-",
        "Built-",
        "Created-By",
        "Bnd-LastModified",
        "Implementation-Build",
        "SCM-",
    ];
    let text = String::from_utf8_lossy(text);
    text.lines()
        .filter(|line| !STAMPS.iter().any(|stamp| line.starts_with(stamp)))
        .map(str::to_owned)
        .collect()
}
