//! `testsift who`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::names::{has_parameters, is_asked_for, suggest};
use crate::baseline::Project;
use crate::report::model::Status;
use crate::report::{Targets, Task};
use crate::store::Store;
use crate::words;

pub fn who(root: &Path, query: &str) -> Result<Vec<String>> {
    let store = Store::open(root)?;
    let project = Project::read(&store, root)?;
    let query = query.trim();
    let typed = query.strip_prefix("new ").map_or(query.to_owned(), |rest| match rest.find('(') {
        Some(at) => format!("{}.<init>{}", &rest[..at], &rest[at..]),
        None => format!("{rest}.<init>"),
    });
    let (mut targets, mut found, mut others) = (Targets::new(&project), Vec::new(), BTreeSet::new());
    for (folder, module) in &project.modules {
        for (class, source) in &module.outline {
            for (key, method) in &source.methods {
                let signature = words::method(class, key);
                let name = key.split('(').next().unwrap_or(key);
                let parameters = &signature[signature.find('(').unwrap_or(signature.len())..];
                let full = format!("{}.{name}{parameters}", words::dotted(class).replace('$', "."));
                if is_asked_for(&full, &typed)
                    && has_parameters(&words::parameters(key, words::dotted), &typed)
                {
                    targets.add_whole(folder, method);
                    found.push((signature, words::dotted(words::package(class)), Vec::new()));
                } else {
                    others.insert(full);
                }
            }
        }
    }
    if found.is_empty() {
        bail!("no method of the project is named {query}{}", suggest(&typed, &others));
    }
    let tasks = Task::all(&store, root)?;
    for task in &tasks {
        let traces: Vec<_> = task.tests.iter().map(|test| test.trace.as_ref()).collect();
        for (test, methods) in task.tests.iter().zip(targets.in_task(task).by_each(&traces)) {
            let place = if tasks.len() > 1 { format!(" in {}", task.name) } else { String::new() };
            let remark = match test.status {
                Status::Pending => " (when it last ran)",
                Status::Failed => " (failed)",
                _ => "",
            };
            methods
                .iter()
                .for_each(|&at| found[at as usize].2.push(format!("  {}{place}{remark}", test.name)));
        }
    }
    let mut lines = Vec::new();
    for (signature, package, mut tests) in found {
        let place = if package.is_empty() { package } else { format!(" in {package}") };
        let amount = if tests.is_empty() { "no test".into() } else { words::count(tests.len(), "test") };
        lines.push(format!("{signature}{place}: {amount}"));
        tests.sort_unstable();
        lines.extend(tests);
    }
    Ok(lines)
}
