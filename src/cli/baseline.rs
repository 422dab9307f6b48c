//! `testsift baseline`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Subcommand;

use crate::baseline::{Project, describe};
use crate::store::{Baseline, Known, Store};
use crate::{git, words};

#[derive(Subcommand)]
pub enum Action {
    /// Keep the classes as they are compiled now under a name, for `report --since NAME`
    Save {
        #[arg(value_parser = name)]
        name: String,
    },
    /// List the named baselines, and the commits that have one
    List,
    /// Delete a named baseline
    Remove { name: String },
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_alphanumeric() || "._-+/@".contains(c);
    match text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain) {
        true => Ok(text.to_owned()),
        false => Err("a name starts with a letter or a digit, and may also hold . _ - + / @"),
    }
}

pub fn baseline(root: &Path, action: Action) -> Result<Vec<String>> {
    let store = Store::open(root)?;
    match action {
        Action::Save { name } => save(&store, root, &name).map(|line| vec![line]),
        Action::List => list(&store),
        Action::Remove { name } => {
            ensure!(
                store.remove_baseline(&name)?,
                "no baseline is named {name}; see `testsift baseline list`"
            );
            Ok(vec![format!("removed the baseline {name}")])
        }
    }
}

fn save(store: &Store, root: &Path, name: &str) -> Result<String> {
    let project = Project::read(store, root)?;
    let uncompiled: Vec<_> = project.uncompiled.iter().map(|folder| words::module(folder)).collect();
    ensure!(uncompiled.is_empty(), "compile {} first", uncompiled.join(" and "));
    let unix_seconds = jiff::Timestamp::now().as_second();
    let mut baseline = Baseline { unix_seconds, commit: git::head(root), ..Baseline::default() };
    let verb = if store.baseline(Known::ByName, name)?.is_some() { "replaced" } else { "saved" };
    store.exclusively(|| {
        for (folder, module) in &project.modules {
            baseline.modules.insert(folder.clone(), store.save_outline(&module.outline)?);
        }
        store.save_baseline(Known::ByName, name, &baseline)
    })?;
    let classes = words::count(project.modules.values().map(|module| module.outline.len()).sum(), "class");
    Ok(format!("{verb} the baseline {name}: {classes} in {}", words::count(project.modules.len(), "module")))
}

fn list(store: &Store) -> Result<Vec<String>> {
    let named = store.baselines(Known::ByName)?.into_iter().map(|(name, it)| (name, describe(&it)));
    let commits = store.baselines(Known::ByCommit)?.into_iter();
    let commits = commits
        .map(|(hash, it)| (format!("commit {}", words::commit(&hash)), words::when(it.unix_seconds, None)));
    let rows: Vec<_> = named.chain(commits).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let builds = words::count(store.baselines(Known::AsBuild)?.len(), "recent build");
    let rows = rows.iter().map(|(name, date)| format!("{name:width$}  {date}"));
    Ok(rows.chain([format!("{builds} without a name")]).collect())
}
