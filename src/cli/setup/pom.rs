//! The plugin block in a POM.

use anyhow::{Result, ensure};

use super::VERSION;
use super::build_file::{Declaration, Edit, indent_at, line_start};
use super::xml::Element;

const ARTIFACT: &str = "testsift-maven-plugin";

/// Only `build/plugins` counts: a profile may be off, and `pluginManagement` loads nothing.
pub fn declaration(text: &[u8]) -> Result<Option<Declaration>> {
    let project = Element::parse(text)?;
    let Some(build) = project.child("build") else { return Ok(None) };
    let Some(plugin) = our_plugin(build) else { return Ok(None) };
    let managed = build.child("pluginManagement").and_then(our_plugin);
    let value = |name| plugin.text_of(name).or_else(|| managed?.text_of(name));
    let is_loaded = value("extensions") == Some("true") || !plugin.all_named("goal").is_empty();
    Ok(Some(Declaration {
        version: value("version").filter(|version| !version.contains('$')).map(str::to_owned),
        flaw: (!is_loaded)
            .then_some("Maven does not load the plugin; add <extensions>true</extensions> to it"),
    }))
}

fn our_plugin(holder: &Element) -> Option<&Element> {
    holder.child("plugins")?.children.iter().find(|plugin| plugin.text_of("artifactId") == Some(ARTIFACT))
}

/// Their folders, from all profiles.
pub fn modules(text: &[u8]) -> Result<Vec<String>> {
    let project = Element::parse(text)?;
    let modules = project.all_named("modules").into_iter().flat_map(|modules| &modules.children);
    Ok(modules.map(|module| module.text.trim_end_matches("pom.xml").to_owned()).collect())
}

pub fn add_plugin(text: &[u8]) -> Result<Edit> {
    let project = Element::parse(text)?;
    ensure!(project.name == "project", "its root element is <{}>, not <project>", project.name);
    let build = project.child("build");
    let (parent, missing) = match (build, build.and_then(|build| build.child("plugins"))) {
        (_, Some(plugins)) => (plugins, &["plugin"][..]),
        (Some(build), None) => (build, &["plugins", "plugin"][..]),
        (None, None) => (&project, &["build", "plugins", "plugin"][..]),
    };
    let mut indents = project.children.iter().filter_map(|child| indent_at(text, child.start));
    let step = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let outer = indent_at(text, parent.start).unwrap_or_default();
    let inner = parent.children.last().and_then(|last| indent_at(text, last.start));
    let inner = inner.map_or_else(|| format!("{outer}{step}"), str::to_owned);
    let block: String = block(missing, step).iter().map(|line| format!("{inner}{line}\n")).collect();

    let end = parent.end.start;
    Ok(match (parent.has_end_tag, indent_at(text, end)) {
        (false, _) => Edit(parent.end.clone(), format!(">\n{block}{outer}</{}>", parent.name)),
        (true, Some(_)) => Edit(line_start(text, end)..line_start(text, end), block),
        (true, None) => Edit(end..end, format!("\n{block}{outer}")),
    })
}

/// The plugin's lines, inside these elements.
fn block(elements: &[&str], step: &str) -> Vec<String> {
    let Some((name, inner)) = elements.split_first() else {
        let values = [
            ("groupId", "dev.testsift"),
            ("artifactId", ARTIFACT),
            ("version", VERSION),
            ("extensions", "true"),
        ];
        return values.map(|(name, value)| format!("<{name}>{value}</{name}>")).into();
    };
    let inner = block(inner, step).into_iter().map(|line| format!("{step}{line}"));
    [format!("<{name}>")].into_iter().chain(inner).chain([format!("</{name}>")]).collect()
}
