//! Rewrites a class file's bytes. No instruction moves, so frames and jumps stay right.

use anyhow::Result;
use testsift_classfile::{ClassFile, Constant, Editor, Pool};

/// `at` is an offset in the class file.
pub enum Edit {
    Overwrite {
        at: usize,
        bytes: Vec<u8>,
    },
    /// Points a reference at a new text. The old one may also be a name, so it has to stay.
    Retext {
        at: usize,
        text: String,
    },
}

impl Edit {
    pub fn apply(&self, original: &[u8]) -> Result<Vec<u8>> {
        let (mut class, at, bytes) = match self {
            Self::Overwrite { at, bytes } => (original.to_vec(), *at, bytes.clone()),
            Self::Retext { at, text } => {
                let (grown, index) = with_text(original, text)?;
                let is_in_pool = *at < constant_offset(&ClassFile::parse(original)?.pool, u16::MAX);
                let moved = if is_in_pool { *at } else { at + grown.len() - original.len() };
                (grown, moved, index.to_vec())
            }
        };
        class[at..at + bytes.len()].copy_from_slice(&bytes);
        Ok(class)
    }
}

/// A change that means nothing to a JVM, and that a selector can only blame on the whole class.
pub fn with_unknown_attribute(original: &[u8]) -> Result<Vec<u8>> {
    let attributes = ClassFile::parse(original)?.attributes;
    let (mut class, name) = with_text(original, "Unknown")?;
    let count_at =
        class.len() - attributes.iter().map(|attribute| 6 + attribute.data.len()).sum::<usize>() - 2;
    class[count_at..count_at + 2].copy_from_slice(&u16::try_from(attributes.len() + 1)?.to_be_bytes());
    class.extend([name[0], name[1], 0, 0, 0, 1, 0]);
    Ok(class)
}

/// The class with one more constant, and that constant's index.
fn with_text(original: &[u8], text: &str) -> Result<(Vec<u8>, [u8; 2])> {
    let class = ClassFile::parse(original)?;
    let mut editor = Editor::new(&class);
    let index = editor.pool.text(text);
    Ok((editor.finish()?, index.to_be_bytes()))
}

pub fn another_text(old: &[u8]) -> String {
    let ascii = old.iter().take(1000).filter(|byte| byte.is_ascii());
    ascii.map(|&byte| char::from(byte)).chain(['X']).collect()
}

/// Where `part`, a slice of `whole`, starts.
pub fn offset_in(whole: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Where a constant starts. An index past the pool gives the pool's end.
pub fn constant_offset(pool: &Pool, index: u16) -> usize {
    let sizes = (1..index).map_while(|earlier| pool.get(earlier).ok()).map(|constant| match constant {
        Constant::Unusable => 0,
        Constant::Utf8(bytes) => 3 + bytes.len(),
        Constant::Number { bits, .. } => 1 + bits.len(),
        Constant::Class(_) | Constant::String(_) | Constant::MethodType(_) | Constant::ModuleOrPackage(_) => {
            3
        }
        Constant::MethodHandle { .. } => 4,
        Constant::Member { .. } | Constant::NameAndType { .. } | Constant::Dynamic { .. } => 5,
    });
    10 + sizes.sum::<usize>()
}
