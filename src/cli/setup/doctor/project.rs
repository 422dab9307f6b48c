//! Checks of a project.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::build_tool::Tool;
use crate::cli::setup::build_file::BuildFile;
use crate::cli::setup::xml::Element;
use crate::cli::setup::{VERSION, pom};
use crate::settings::{self, Settings};
use crate::store::{self, Store};

pub fn settings(root: &Path) -> Result<String> {
    Settings::load(root).map_err(|error| anyhow!("{error:#}; all tests run until that is mended"))?;
    Ok(if root.join(settings::FILE).exists() { settings::FILE } else { "the defaults" }.into())
}

pub fn store(root: &Path) -> Result<String> {
    if !root.join(store::FOLDER).exists() {
        return Ok("none yet, so the next build runs every test".into());
    }
    Store::open(root).map_err(|error| anyhow!("{error:#}; `testsift clean` starts anew"))?;
    Ok(root.join(store::FOLDER).display().to_string())
}

pub fn plugin(file: &BuildFile) -> Result<String> {
    let name = file.path.file_name().unwrap_or_default().display();
    let Some(declared) = file.declaration()? else {
        file.tool.add_plugin(&mut Vec::new()).with_context(|| {
            format!("{name} has no plugin, and needs `testsift init`, because `testsift run` cannot add it")
        })?;
        return Ok(format!("not in {name}: build with `testsift run`, or add it with `testsift init`"));
    };
    if let Some(flaw) = declared.flaw {
        bail!("{name}: {flaw}");
    }
    if let Some(version) = declared.version.filter(|version| version != VERSION) {
        bail!("{name} has version {version}, and this binary is {VERSION}; make them the same");
    }
    load_build(file).with_context(|| name.to_string())?;
    Ok(format!("in {name}, and the build finds it"))
}

/// Only the build tool knows its mirrors, profiles and init scripts.
fn load_build(file: &BuildFile) -> Result<()> {
    let (wrapper, installed, on_windows, arguments) = match file.tool {
        Tool::Maven => ("mvnw", "mvn", "cmd", ["--batch-mode", "--non-recursive", "validate"]),
        Tool::Gradle => ("gradlew", "gradle", "bat", ["--console=plain", "--quiet", "help"]),
    };
    let script = |path: PathBuf| path.with_extension(if cfg!(windows) { on_windows } else { "" });
    let wrapper = script(file.folder().join(wrapper));
    let program = if wrapper.exists() { wrapper } else { script(installed.into()) };
    let output = Command::new(&program).args(arguments).current_dir(file.folder()).output();
    let output =
        output.map_err(|error| anyhow!("cannot start {}: {error}; install it", program.display()))?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_not_found = |line: &str| {
        line.contains("dev.testsift") && ["not found", "be resolved"].iter().any(|it| line.contains(it))
    };
    ensure!(
        !log.lines().any(is_not_found),
        "no plugin repository holds testsift; add its repository folder to them{}",
        match file.tool {
            Tool::Maven => ", or run `cargo xtask install`",
            Tool::Gradle => ", or mavenLocal() after `cargo xtask install`",
        }
    );
    ensure!(output.status.success(), "the build fails; `{} {}` says why", program.display(), arguments[2]);
    Ok(())
}

/// Looks through the POMs of all modules for the settings that leave tests untraced.
pub fn surefire(root: &BuildFile) -> Result<String> {
    let (mut waiting, mut seen, mut flaws) = (vec![root.path.clone()], HashSet::new(), Vec::new());
    while let Some(path) = waiting.pop() {
        if !path.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let file = BuildFile::read(Tool::Maven, path)?;
        let name = file.path.strip_prefix(root.folder()).unwrap_or(&file.path).display();
        let project = Element::parse(&file.text).with_context(|| format!("cannot read {name}"))?;
        flaws.extend(untraced(&project).map(|flaw| format!("{name} {flaw}")));
        waiting.extend(pom::modules(&file.text)?.iter().map(|it| file.folder().join(it).join("pom.xml")));
    }
    ensure!(flaws.is_empty(), "{}", flaws.join(". "));
    Ok("no POM keeps tests from being traced".into())
}

/// Profiles are left out, since they may be off.
fn untraced(project: &Element) -> impl Iterator<Item = &'static str> {
    let has = |name, value| {
        let parts = ["properties", "build"].into_iter().filter_map(|part| project.child(part));
        parts.flat_map(|part| part.all_named(name)).any(|setting| setting.text == value)
    };
    [
        (has("forkCount", "0"), "runs tests inside Maven's JVM, untraced; set forkCount to 1 or more"),
        (has("forkMode", "never"), "runs tests inside Maven's JVM, untraced; remove forkMode"),
        (has("suiteXmlFiles", ""), "runs a suite file, untraced; use includes instead of suiteXmlFiles"),
    ]
    .into_iter()
    .filter_map(|(applies, flaw)| applies.then_some(flaw))
}
