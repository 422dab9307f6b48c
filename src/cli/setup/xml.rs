//! An XML file's elements, with their places in its bytes.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::Reader;
use quick_xml::events::Event;

const DEEPEST: usize = 256;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    pub start: usize,
    /// Its end tag, or the `/>` of an element that has none.
    pub end: Range<usize>,
    pub has_end_tag: bool,
}

impl Element {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut reader = Reader::from_reader(text);
        let mut open = Vec::<Self>::new();
        loop {
            let start = reader.buffer_position() as usize;
            let line = || 1 + text[..start].iter().filter(|&&byte| byte == b'\n').count();
            let event = reader.read_event().with_context(|| format!("line {}", line()))?;
            let end = reader.buffer_position() as usize;
            let new =
                |name: &[u8]| Self { name: String::from_utf8_lossy(name).into(), start, ..Self::default() };
            let closed = match event {
                Event::Start(tag) => {
                    ensure!(open.len() < DEEPEST, "line {}: elements nest more than {DEEPEST} deep", line());
                    open.push(new(tag.name().as_ref()));
                    continue;
                }
                Event::Text(text) => {
                    if let Some(element) = open.last_mut() {
                        element.text += String::from_utf8_lossy(&text).trim();
                    }
                    continue;
                }
                Event::Empty(tag) => Self { end: end - "/>".len()..end, ..new(tag.name().as_ref()) },
                Event::End(_) => Self {
                    end: start..end,
                    has_end_tag: true,
                    ..open.pop().context("an end tag comes first")?
                },
                Event::Eof => bail!("it ends early"),
                _ => continue,
            };
            match open.last_mut() {
                Some(parent) => parent.children.push(closed),
                None => return Ok(closed),
            }
        }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn text_of(&self, child: &str) -> Option<&str> {
        Some(&self.child(child)?.text)
    }

    /// At any depth.
    pub fn all_named(&self, name: &str) -> Vec<&Self> {
        let below = self.children.iter().flat_map(|child| child.all_named(name));
        (self.name == name).then_some(self).into_iter().chain(below).collect()
    }
}
