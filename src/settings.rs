//! The optional `testsift.toml` at the build's root.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

pub const FILE: &str = "testsift.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Programs, hosts and `host:port`s that hold none of the project's code.
    independent: Vec<String>,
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
    fn a_misspelt_key_is_named_with_its_line() {
        let error = Settings::parse("# ours\nindependant = []").unwrap_err().to_string();
        assert_eq!(error, "testsift.toml, line 2: unknown field `independant`, expected `independent`");
    }
}
