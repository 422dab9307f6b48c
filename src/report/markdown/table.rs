//! Markdown tables of bounded size, in which names stay text.

use crate::words::{count, printable};

const MAX_ROWS: usize = 50;
const MAX_NAME_CHARS: usize = 200;

/// The first rows that fit in `bytes`, and a line that counts the rest. `None` without any item.
pub fn table<T, const N: usize>(
    titles: [&str; N],
    items: &[T],
    bytes: usize,
    cells: impl Fn(&T) -> [String; N],
) -> Option<String> {
    let mut text = format!("| {} |\n{}|", titles.join(" | "), "|---".repeat(N));
    let mut left_out = items.len();
    for item in items.iter().take(MAX_ROWS) {
        // A pipe ends a cell even inside a code span.
        let row = format!("\n| {} |", cells(item).map(|cell| cell.replace('|', "\\|")).join(" | "));
        if text.len() + row.len() > bytes {
            break;
        }
        text += &row;
        left_out -= 1;
    }
    if left_out > 0 {
        text += &format!("\n\n_{} left out. The HTML and JSON reports have all._", count(left_out, "row"));
    }
    (!items.is_empty()).then_some(text)
}

/// A code span: the one place where GitHub makes no mention, link or emoji out of text.
pub fn code(name: &str) -> String {
    let mut text = printable(name);
    if let Some((end, _)) = text.char_indices().nth(MAX_NAME_CHARS) {
        text.replace_range(end.., "…");
    }
    if text.is_empty() {
        return text;
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    // A renderer strips one space from both ends.
    let pad = if longest_run > 0 || text.starts_with(' ') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
