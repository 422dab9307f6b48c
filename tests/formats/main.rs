//! The formats of a report, each read back as its readers would.

mod html;
mod junit;
mod large;
mod markdown;
mod samples;
