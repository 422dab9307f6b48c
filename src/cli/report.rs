//! `testsift report`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::report::model::Report;
use crate::report::{self, html, junit, markdown, text};
use crate::store::Store;
use crate::words;

#[derive(Args)]
pub struct Options {
    /// A baseline's name, a git ref, or a class folder, jar or war [default: the previous build that differed]
    #[arg(long, value_name = "BASELINE")]
    since: Option<String>,
    /// What to print
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,
    /// Also write every format into this folder
    #[arg(long, value_name = "FOLDER")]
    out_dir: Option<PathBuf>,
    /// Fail unless passing tests cover this share of the changed methods
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_under: Option<f64>,
    /// Cut no list short in the text
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Html,
    Json,
    Markdown,
    Junit,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("a percentage is a number from 0 to 100")
}

impl Format {
    fn file(self) -> &'static str {
        match self {
            Self::Text => "report.txt",
            Self::Html => "report.html",
            Self::Json => "report.json",
            Self::Markdown => "report.md",
            Self::Junit => "TEST-testsift.xml",
        }
    }

    fn render(self, report: &Report, all: bool) -> Result<String> {
        let text = match self {
            Self::Text => {
                text::render(report, all).iter().map(|line| words::printable(line) + "\n").collect()
            }
            Self::Html => html::render(report)?,
            Self::Json => serde_json::to_string(report)?,
            Self::Markdown => markdown::render(report)?,
            Self::Junit => junit::render(report)?,
        };
        Ok(text.trim_end().to_owned())
    }
}

/// Prints for itself, because a report that fails the gate is the one that gets read.
pub fn report(root: &Path, options: &Options) -> Result<()> {
    let findings = report::findings(&Store::open(root)?, root, options.since.as_deref())?;
    let mut printed = vec![options.format.render(&findings.report, options.all)?];
    if let Some(folder) = &options.out_dir {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        for format in Format::value_variants() {
            let file = folder.join(format.file());
            fs::write(&file, format.render(&findings.report, true)? + "\n")
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let page = words::printable(&folder.join(Format::Html.file()).to_string_lossy());
        printed.extend(
            (options.format == Format::Text)
                .then(|| format!("\ntestsift  wrote {page} and the other formats")),
        );
    }
    super::print(&printed)?;
    options.fail_under.map_or(Ok(()), |percent| findings.require(percent))
}
