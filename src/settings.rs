//! The optional `testsift.toml` at the build's root.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use globset::{Glob, GlobSet};
use serde::Deserialize;

use crate::share::Location;

pub const FILE: &str = "testsift.toml";
const MOST_BYTES: u64 = 1 << 20;
/// It also bounds the nesting of braces, on which globs recurse.
const MOST_PATTERN_BYTES: usize = 1000;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Programs, hosts and `host:port`s that hold none of the project's code.
    independent: Vec<String>,
    /// Test names.
    always_run: Globs,
    /// Files and resources that are no input.
    ignore: Globs,
    pub max_age_days: u32,
    /// Whether the selected tests are put in order.
    pub prioritise: bool,
    pub remote: Option<Location>,
    /// Of the store, and so of what it pushes.
    pub max_size_mb: NonZeroU32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            independent: Vec::new(),
            always_run: Globs::default(),
            ignore: Globs::default(),
            max_age_days: 30,
            prioritise: true,
            remote: None,
            max_size_mb: NonZeroU32::new(250).expect("it is not 0"),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Globs(GlobSet);

impl TryFrom<Vec<String>> for Globs {
    type Error = anyhow::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let is_short = patterns.iter().all(|pattern| pattern.len() <= MOST_PATTERN_BYTES);
        ensure!(is_short, "a pattern is longer than {MOST_PATTERN_BYTES} bytes");
        let globs = patterns
            .iter()
            .map(|pattern| Glob::new(pattern.trim().trim_start_matches("./").trim_end_matches('/')));
        Ok(Self(GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)?))
    }
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        match File::open(root.join(FILE)).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {FILE}"))?,
        };
        ensure!(bytes.len() as u64 <= MOST_BYTES, "{FILE} is larger than {} MiB", MOST_BYTES >> 20);
        Self::parse(str::from_utf8(&bytes).with_context(|| format!("{FILE} must be saved as UTF-8"))?)
    }

    fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            let message = with_nearest_key(error.message())
                .replace("a nonzero u32", "a whole number above 0, without quotes")
                .replace("u32", "a whole number, without quotes");
            let unseen = text
                .lines()
                .nth(line - 1)
                .and_then(|it| it.chars().find(|c| c.is_whitespace() && !c.is_ascii()));
            let note =
                unseen.map(|c| format!("; the line holds U+{:04X}, which is no space in TOML", u32::from(c)));
            anyhow!("{FILE}, line {line}: {message}{}", note.unwrap_or_default())
        })
    }

    /// A pattern can name a test, its class or a class around that, with or without the package.
    pub fn always_runs(&self, test: &str) -> bool {
        if self.always_run.0.is_empty() {
            return false;
        }
        let name = test.split('(').next().unwrap_or(test);
        let class = name.split('#').next().unwrap_or(name);
        let simple = class.rfind('.').map_or(0, |dot| dot + 1);
        let ends = || name.match_indices(['#', '$']).map(|(at, _)| at).chain([name.len()]);
        let parts =
            [0, simple].into_iter().flat_map(|start| ends().filter_map(move |end| name.get(start..end)));
        let mut spellings =
            parts.flat_map(|name| [name.to_owned(), name.replace('#', "."), name.replace('.', "/")]);
        spellings.any(|name| self.always_run.0.is_match(name))
    }

    /// A pattern that matches a folder covers all below it.
    pub fn ignores(&self, path: &Path) -> bool {
        !self.ignore.0.is_empty() && path.ancestors().any(|path| self.ignore.0.is_match(path))
    }

    pub fn is_independent(&self, external: &str) -> bool {
        let without_port = external.rsplit_once(':').map(|(host, _)| host);
        self.independent.iter().any(|name| name == external || Some(name.as_str()) == without_port)
    }
}

/// Serde's message for an unknown key quotes it, and then every known one.
fn with_nearest_key(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(unknown) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
        return message.into();
    };
    let likeness = |key: &&str| strsim::jaro_winkler(key, &unknown.to_lowercase());
    match quoted.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        _ if unknown == "push" => {
            "`push` is no key; set TESTSIFT_PUSH=true in the jobs that are to push".into()
        }
        Some(nearest) => format!("unknown field `{unknown}`; the nearest key is `{nearest}`"),
        None => message.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_stands_for_all_its_ports() {
        let settings = Settings::parse("\u{feff}independent = ['git', 'db', 'localhost:5432']\r\n").unwrap();
        for (name, independent) in [
            ("git", true),
            ("gitk", false),
            ("db:1", true),
            ("localhost:5432", true),
            ("localhost:8080", false),
        ] {
            assert_eq!(settings.is_independent(name), independent, "{name}");
        }
    }

    #[test]
    fn always_run_takes_names_as_people_type_them() {
        for (pattern, matches) in [
            ("*ClockTest", true),
            ("ClockTest", true),
            ("a.b.ClockTest", true),
            ("a.b.*", true),
            ("**/ClockTest", true),
            ("ClockTest$Night#ticks", true),
            ("*.ticks", true),
            ("Clock", false),
            ("*#tocks", false),
            ("a.c.*", false),
        ] {
            let settings = Settings::parse(&format!("always-run = ['{pattern}']")).unwrap();
            assert_eq!(settings.always_runs("a.b.ClockTest$Night#ticks(int)"), matches, "{pattern}");
        }
    }

    #[test]
    fn a_bad_glob_is_named_with_its_line() {
        let error = Settings::parse("\nignore = ['logs/[']").unwrap_err().to_string();
        assert!(error.starts_with("testsift.toml, line 2: error parsing glob 'logs/['"), "{error}");
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line_and_the_nearest_key() {
        for (typed, meant) in
            [("independant", "independent"), ("always_run", "always-run"), ("maxAgeDays", "max-age-days")]
        {
            let error = Settings::parse(&format!("# ours\n{typed} = []")).unwrap_err().to_string();
            assert_eq!(
                error,
                format!("testsift.toml, line 2: unknown field `{typed}`; the nearest key is `{meant}`")
            );
        }
    }

    #[test]
    fn a_quoted_number_and_a_pasted_space_are_named() {
        for (text, cause) in [
            ("max-age-days = '30'", "a whole number, without quotes"),
            ("max-age-days =\u{a0}30", "holds U+00A0"),
        ] {
            let error = Settings::parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_file_past_the_limits_of_size_or_nesting_is_refused() {
        let root = tempfile::tempdir().unwrap();
        for (text, cause) in [
            ("#".repeat(MOST_BYTES as usize + 1), "larger than 1 MiB"),
            (format!("ignore = {}{}", "[".repeat(100_000), "]".repeat(100_000)), "line 1: cannot recurse"),
            (format!("{}a = 1", "a.".repeat(100_000)), "line 1: cannot recurse"),
            (
                format!("ignore = ['{}a{}']", "{".repeat(100_000), "}".repeat(100_000)),
                "line 1: a pattern is longer",
            ),
        ] {
            std::fs::write(root.path().join(FILE), text).unwrap();
            let error = Settings::load(root.path()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
