//! The plugin line in a Groovy or Kotlin build script.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::VERSION;
use super::build_file::{Declaration, Edit, indent_at};
use super::source::Source;

pub fn declaration(text: &[u8], is_kotlin: bool) -> Option<Declaration> {
    let source = Source::new(text, is_kotlin);
    let statements = |range: Range<usize>| {
        let text = String::from_utf8_lossy(&source.uncommented[range]).into_owned();
        Vec::from_iter(text.split(['\n', ';']).map(str::to_owned))
    };
    let requested = source.block("plugins").map(statements).unwrap_or_default();
    let requested = requested.iter().find(|statement| {
        ["'dev.testsift'", "\"dev.testsift\"", ".testsift)"].iter().any(|id| statement.contains(id))
    });
    let is_applied = statements(0..text.len()).iter().any(|statement| {
        statement.split_once("apply").is_some_and(|(_, applied)| applied.contains("dev.testsift"))
    });
    let after = |word| Some(requested?.split_once(word)?.1);
    let version = after("version").and_then(|rest| rest.split(['"', '\'']).nth(1));
    let is_held_back = !is_applied && after("apply").is_some_and(|rest| rest.contains("false"));
    (requested.is_some() || is_applied).then(|| Declaration {
        version: version.filter(|version| !version.contains('$')).map(str::to_owned),
        flaw: is_held_back.then_some("the root build does not apply the plugin; remove its `apply false`"),
    })
}

pub fn add_plugin(text: &[u8], is_kotlin: bool) -> Result<Edit> {
    let source = Source::new(text, is_kotlin);
    let line = match is_kotlin {
        true => format!("id(\"dev.testsift\") version \"{VERSION}\""),
        false => format!("id 'dev.testsift' version '{VERSION}'"),
    };
    let insert = |at, new| Ok(Edit(at..at, new));
    let Some(block) = source.block("plugins") else {
        let at = end_of_preamble(&source)?;
        let before = match &text[..at] {
            [] | [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'] => "",
            [.., b'\n'] => "\n",
            _ => "\n\n",
        };
        let after = if matches!(text[at..], [] | [b'\r' | b'\n', ..]) { "" } else { "\n" };
        return insert(at, format!("{before}plugins {{\n    {line}\n}}\n{after}"));
    };
    ensure!(block.end < text.len(), "its plugins block is not closed");
    let (next_line, first) = (source.next_line(block.start), source.skip_blanks(block.start));
    match indent_at(text, first) {
        _ if first < next_line && first == block.end => insert(block.start, format!(" {line} ")),
        _ if first < next_line => insert(block.start, format!(" {line};")),
        Some(indent) if first < block.end => insert(next_line, format!("{indent}{line}\n")),
        _ => insert(next_line, format!("    {line}\n")),
    }
}

/// Past what Gradle wants before a plugins block: a header, imports and `buildscript`.
fn end_of_preamble(source: &Source) -> Result<usize> {
    let mut end = source.end_of_header();
    loop {
        let at = source.skip_blanks(end);
        let starts = |word: &str| source.code[at..].starts_with(word.as_bytes());
        if !["import ", "package ", "@file:", "buildscript"].into_iter().any(starts) {
            break;
        }
        end = source.end_of_statement(at).context("a bracket is not closed")?;
    }
    ensure!(
        source.block("buildscript").is_none_or(|block| block.end < end),
        "a plugins block must follow `buildscript` and nothing else; move `buildscript` to the top"
    );
    Ok(end)
}
