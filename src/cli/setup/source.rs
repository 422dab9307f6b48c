//! Tells the code of a Groovy or Kotlin script from its comments and strings.

use std::ops::Range;

/// Each view is as long as the text, with spaces for what it leaves out.
pub struct Source<'a> {
    text: &'a [u8],
    pub uncommented: Vec<u8>,
    /// Without comments, and without what is in strings.
    pub code: Vec<u8>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8], is_kotlin: bool) -> Self {
        let (mut uncommented, mut code, mut at) = (text.to_vec(), text.to_vec(), 0);
        while at < text.len() {
            let rest = &text[at..];
            if let Some(length) = comment_length(rest, is_kotlin) {
                uncommented[at..at + length].fill(b' ');
                code[at..at + length].fill(b' ');
                at += length;
            } else if let Some(length) = string_length(rest, is_kotlin) {
                code[at + 1..at + length].fill(b' ');
                at += length;
            } else {
                at += 1;
            }
        }
        Self { text, uncommented, code }
    }

    /// What is between the braces of the top-level block of this name.
    pub fn block(&self, name: &str) -> Option<Range<usize>> {
        self.depths(0).find_map(|(at, depth)| {
            let starts_word = at == 0 || b" \t\r\n;}".contains(&self.code[at - 1]);
            (depth == 0 && starts_word && self.code[at..].starts_with(name.as_bytes())).then_some(())?;
            let open =
                Some(self.skip_blanks(at + name.len())).filter(|&at| self.code.get(at) == Some(&b'{'))?;
            let close = self.depths(open).find(|&(_, depth)| depth == 0);
            Some(open + 1..close.map_or(self.code.len(), |(at, _)| at))
        })
    }

    pub fn skip_blanks(&self, at: usize) -> usize {
        self.code.len() - self.code[at..].trim_ascii_start().len()
    }

    pub fn next_line(&self, at: usize) -> usize {
        self.code[at..].iter().position(|&byte| byte == b'\n').map_or(self.code.len(), |end| at + end + 1)
    }

    /// Past the first line end that is in no bracket and that no brace follows.
    pub fn end_of_statement(&self, start: usize) -> Option<usize> {
        let ends = |at: usize| {
            at + 1 == self.code.len()
                || self.code[at] == b'\n' && self.code.get(self.skip_blanks(at)) != Some(&b'{')
        };
        self.depths(start).find(|&(at, depth)| depth == 0 && ends(at)).map(|(at, _)| at + 1)
    }

    /// Past a `#!` line, and the first comments if a blank line parts them from the code.
    pub fn end_of_header(&self) -> usize {
        let (first, mut at) = (self.skip_blanks(0), 0);
        let mut end = if self.text.starts_with(b"#!") { self.next_line(0) } else { 0 };
        while at < first {
            let next = self.next_line(at);
            if self.text[at..next].trim_ascii().is_empty() && next <= first {
                end = next;
            }
            at = next;
        }
        end
    }

    /// Each position from `start`, and how many brackets are open after it.
    fn depths(&self, start: usize) -> impl Iterator<Item = (usize, isize)> {
        (start..self.code.len()).scan(0, |depth, at| {
            *depth +=
                isize::from(b"{([".contains(&self.code[at])) - isize::from(b"})]".contains(&self.code[at]));
            Some((at, *depth))
        })
    }
}

fn comment_length(text: &[u8], nests: bool) -> Option<usize> {
    if text.starts_with(b"//") || text.starts_with(b"#!") {
        return Some(text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len()));
    }
    text.starts_with(b"/*").then_some(())?;
    let (mut open, mut at) = (1, 2);
    while open > 0 && at < text.len() {
        (open, at) = match text[at..] {
            [b'*', b'/', ..] => (open - 1, at + 2),
            [b'/', b'*', ..] if nests => (open + 1, at + 2),
            _ => (open, at + 1),
        };
    }
    Some(at)
}

/// A quote that its line does not close, as in a Groovy `/pattern's/`, starts no string.
fn string_length(text: &[u8], is_kotlin: bool) -> Option<usize> {
    let quote =
        ["\"\"\"", "'''", "\"", "'"].map(str::as_bytes).into_iter().find(|it| text.starts_with(it))?;
    let (is_long, mut open_templates, mut at) = (quote.len() > 1, 0, quote.len());
    while open_templates > 0 || !text.get(at..)?.starts_with(quote) {
        match text.get(at..)? {
            [b'\n', ..] if !is_long && open_templates == 0 => return None,
            [b'\\', ..] if !(is_long && is_kotlin) => at += 1,
            [b'$', b'{', ..] if quote[0] == b'"' => (open_templates, at) = (open_templates + 1, at + 1),
            [b'{', ..] if open_templates > 0 => open_templates += 1,
            [b'}', ..] if open_templates > 0 => open_templates -= 1,
            _ => {}
        }
        at += 1;
    }
    Some(at + quote.len())
}
