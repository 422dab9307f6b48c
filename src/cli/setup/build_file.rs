//! A root build's file, as bytes: whatever its encoding, an edit leaves the rest of it alone.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use super::{pom, script};
use crate::build_tool::Tool;

const BOM: &[u8] = b"\xEF\xBB\xBF";
const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

pub struct BuildFile {
    pub tool: Tool,
    pub path: PathBuf,
    has_bom: bool,
    pub text: Vec<u8>,
}

/// What a build file says of the plugin.
pub struct Declaration {
    /// Unless it comes from elsewhere, such as a property or a catalog.
    pub version: Option<String>,
    /// Why it has no effect, and how to mend that.
    pub flaw: Option<&'static str>,
}

/// New text for a range of a file, with `\n` for line ends.
pub struct Edit(pub Range<usize>, pub String);

impl BuildFile {
    /// The root files of the builds that `start` is in. A project can have both tools.
    pub fn roots(start: &Path) -> Result<Vec<Self>> {
        let nearest = start.ancestors().find(|folder| {
            ["pom.xml"].iter().chain(&SCRIPTS).chain(&SETTINGS).any(|name| folder.join(name).is_file())
        });
        let nearest = nearest.with_context(|| {
            format!("there is no Maven or Gradle build in {} or above it", start.display())
        })?;
        let poms = root_pom(nearest).map(|path| Self::read(Tool::Maven, path));
        poms.into_iter().chain(root_script(nearest).map(|path| Self::read(Tool::Gradle, path))).collect()
    }

    /// A root script need not exist.
    pub fn read(tool: Tool, path: PathBuf) -> Result<Self> {
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        ensure!(!bytes.contains(&0), "{} is in UTF-16, or is no text; save it as UTF-8", path.display());
        let text = bytes.strip_prefix(BOM).unwrap_or(&bytes).to_vec();
        Ok(Self { tool, path, has_bom: bytes.starts_with(BOM), text })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().expect("a file has a folder")
    }

    pub fn declaration(&self) -> Result<Option<Declaration>> {
        match self.tool {
            Tool::Maven => pom::declaration(&self.text),
            Tool::Gradle => Ok(script::declaration(&self.text, self.is_kotlin())),
        }
        .with_context(|| format!("cannot read {}", self.path.display()))
    }

    pub fn add_plugin(&self) -> Result<()> {
        let edit = match self.tool {
            Tool::Maven => pom::add_plugin(&self.text),
            Tool::Gradle => script::add_plugin(&self.text, self.is_kotlin()),
        };
        edit.and_then(|edit| self.save(edit)).with_context(|| format!("cannot edit {}", self.path.display()))
    }

    fn is_kotlin(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "kts")
    }

    fn save(&self, Edit(range, new): Edit) -> Result<()> {
        let is_crlf = self.text.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r"));
        let new = if is_crlf { new.replace('\n', "\r\n") } else { new };
        let bom = if self.has_bom { BOM } else { &[] };
        let bytes = [bom, &self.text[..range.start], new.as_bytes(), &self.text[range.end..]].concat();
        if !self.path.exists() {
            return Ok(fs::write(&self.path, bytes)?);
        }
        // Through a link, and in one step, so that a full disk loses nothing.
        let path = self.path.canonicalize()?;
        let permissions = fs::metadata(&path)?.permissions();
        ensure!(!permissions.readonly(), "it is read-only");
        let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
        file.write_all(&bytes)?;
        file.as_file().set_permissions(permissions)?;
        file.persist(path)?;
        Ok(())
    }
}

/// The outermost POM that has this folder among its modules, however indirectly.
fn root_pom(folder: &Path) -> Option<PathBuf> {
    let mut root = folder.join("pom.xml").is_file().then_some(folder)?;
    for outer in folder.ancestors().skip(1) {
        let modules =
            BuildFile::read(Tool::Maven, outer.join("pom.xml")).and_then(|it| pom::modules(&it.text));
        if modules.unwrap_or_default().iter().any(|module| outer.join(module) == root) {
            root = outer;
        }
    }
    Some(root.join("pom.xml"))
}

/// Beside the nearest settings file, and in its language if there is none yet.
fn root_script(folder: &Path) -> Option<PathBuf> {
    let first = |folder: &Path, names: [&str; 2]| names.iter().position(|name| folder.join(name).is_file());
    first(folder, SCRIPTS).or(first(folder, SETTINGS))?;
    let root = folder.ancestors().find(|outer| first(outer, SETTINGS).is_some()).unwrap_or(folder);
    Some(root.join(SCRIPTS[first(root, SCRIPTS).or(first(root, SETTINGS))?]))
}

/// Where the line that holds `at` starts.
pub fn line_start(text: &[u8], at: usize) -> usize {
    text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)
}

/// The white space before `at`, if nothing else precedes it on its line.
pub fn indent_at(text: &[u8], at: usize) -> Option<&str> {
    str::from_utf8(&text[line_start(text, at)..at]).ok().filter(|before| before.trim().is_empty())
}
