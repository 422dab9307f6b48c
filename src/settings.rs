//! The optional `testsift.toml` at the build's root.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use globset::{Glob, GlobSet};
use serde::Deserialize;

pub const FILE: &str = "testsift.toml";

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
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            independent: Vec::new(),
            always_run: Globs::default(),
            ignore: Globs::default(),
            max_age_days: 30,
            prioritise: true,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Globs(GlobSet);

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let globs = patterns
            .iter()
            .map(|pattern| Glob::new(pattern.trim().trim_start_matches("./").trim_end_matches('/')));
        GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?).map(Self)
    }
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self> {
        match fs::read_to_string(root.join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(&text.with_context(|| format!("cannot read {FILE}"))?),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            anyhow!("{FILE}, line {line}: {}", error.message())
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
    fn a_misspelt_key_is_named_with_its_line() {
        let error = Settings::parse("# ours\nindependant = []").unwrap_err().to_string();
        assert_eq!(
            error,
            "testsift.toml, line 2: unknown field `independant`, expected one of `independent`, `always-run`, `ignore`, `max-age-days`, `prioritise`"
        );
    }
}
