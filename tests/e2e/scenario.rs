//! Reads the format of fixtures/scenarios/README.md.

use anyhow::{Context, Result, bail};

use crate::libraries::{self, JUnit};

pub struct Scenario {
    pub junit: Option<JUnit>,
    pub libraries: Vec<&'static str>,
    /// Maven `<plugin>` elements.
    pub compilers: String,
    pub modules: Vec<String>,
    pub surefire: Vec<(String, String)>,
    pub steps: Vec<Step>,
}

pub enum Step {
    File { name: String, text: String },
    Edit { name: String, old: String, new: String },
    Delete(String),
    Move(String),
    Run(Directives),
}

impl Scenario {
    pub fn parse(text: &str) -> Result<Scenario> {
        let text = format!("\n{text}");
        let mut parts = text.split("\n== ");
        let header = Directives::parse(parts.next().unwrap_or_default());
        let mut scenario = Scenario {
            junit: None,
            libraries: Vec::new(),
            compilers: header.words("needs").filter_map(libraries::compiler).collect(),
            modules: header.words("modules").map(str::to_owned).collect(),
            surefire: header.pairs("surefire")?,
            steps: parts.map(Step::parse).collect::<Result<_>>()?,
        };
        for need in header.words("needs") {
            match JUnit::named(need) {
                Some(junit) => scenario.junit = Some(junit),
                None => scenario
                    .libraries
                    .extend(libraries::artifacts(need).with_context(|| format!("unknown need `{need}`"))?),
            }
        }
        Ok(scenario)
    }
}

impl Step {
    fn parse(text: &str) -> Result<Step> {
        let text = text.trim_end();
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        let (verb, name) = title.split_once(' ').unwrap_or((title, ""));
        let name = name.to_owned();
        let signed = |sign| {
            let lines = body.lines().filter(|line| line.starts_with(sign));
            lines.map(|line| line.get(2..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
        };
        Ok(match verb {
            "file" => Step::File { name, text: body.to_owned() },
            "edit" => Step::Edit { name, old: signed('-'), new: signed('+') },
            "delete" => Step::Delete(name),
            "move" => Step::Move(name),
            "run" => Step::Run(Directives::parse_run(body)?),
            _ => bail!("unknown step `{title}`"),
        })
    }
}

/// Lines of the form `word: a b c`. Anything else is prose.
pub struct Directives(Vec<(String, String)>);

impl Directives {
    fn parse(text: &str) -> Directives {
        let found = text
            .lines()
            .filter_map(|line| line.split_once(": "))
            .filter(|(key, _)| key.chars().all(|c| c.is_ascii_lowercase()));
        Directives(found.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    /// Rejects a misspelt directive, which would otherwise check nothing.
    pub fn parse_run(text: &str) -> Result<Directives> {
        const KNOWN: [&str; 8] = ["fails", "runs", "skips", "says", "only", "env", "properties", "clean"];
        let directives = Directives::parse(text);
        match directives.0.iter().find(|(key, _)| !KNOWN.contains(&key.as_str())) {
            Some((key, _)) => bail!("unknown directive `{key}:`"),
            None => Ok(directives),
        }
    }

    pub fn texts(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, text)| text.trim())
    }

    pub fn words(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.texts(key).flat_map(str::split_whitespace)
    }

    pub fn is(&self, key: &'static str, word: &str) -> bool {
        self.words(key).eq([word])
    }

    pub fn pairs(&self, key: &'static str) -> Result<Vec<(String, String)>> {
        self.words(key)
            .map(|pair| {
                let (name, value) =
                    pair.split_once('=').with_context(|| format!("`{pair}` is not name=value"))?;
                Ok((name.to_owned(), value.to_owned()))
            })
            .collect()
    }
}
