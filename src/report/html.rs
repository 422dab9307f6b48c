//! The report as one page that needs no other file and no network.

mod page;
mod test_columns;

use anyhow::Result;

use self::page::Page;
use super::model::Report;
use super::summary;

const TEMPLATE: &str = include_str!("html/template.html");

const STYLES: [&str; 4] = [
    include_str!("html/style/theme.css"),
    include_str!("html/style/layout.css"),
    include_str!("html/style/tables.css"),
    include_str!("html/style/charts.css"),
];

/// Each after those that it imports.
const MODULES: [&str; 10] = [
    include_str!("html/script/dom.js"),
    include_str!("html/script/data.js"),
    include_str!("html/script/table.js"),
    include_str!("html/script/columns.js"),
    include_str!("html/script/squarify.js"),
    include_str!("html/script/treemap.js"),
    include_str!("html/script/curve.js"),
    include_str!("html/script/details.js"),
    include_str!("html/script/theme.js"),
    include_str!("html/script/main.js"),
];

pub fn render(report: &Report) -> Result<String> {
    // Only `<` can end a script element or open a comment in it, and JSON has it only in strings.
    let data = serde_json::to_string(&Page::of(report))?.replace('<', "\\u003c");
    let headline = format!(
        "{}: {}; {}",
        summary::coverage_title(report),
        summary::covered(report.change_coverage),
        summary::selected(&report.selection)
    );
    // The data goes in last, so that no name is taken for a placeholder.
    Ok(TEMPLATE
        .replace("HEADLINE", &headline)
        .replace("/* STYLE */", &STYLES.concat())
        .replace("/* SCRIPT */", &script())
        .replace("\"DATA\"", &data))
}

/// Joins the modules into one, which spares the build a bundler. So their top-level names must differ,
/// and an import must fit on a line.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
