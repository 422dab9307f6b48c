//! Reads class files in place and splices code into their methods.
//!
//! The agent needs byte offsets to rewrite a class, and the binary needs every attribute to
//! fingerprint one. Both read through this crate, so they agree on which classes are readable.
#![forbid(unsafe_code)]

mod class;
mod code;
mod edit;
mod frames;
pub mod op;
mod pool;
mod reader;

pub use class::{Attribute, ClassFile, Member, flag};
pub use code::{Code, Handler, Instruction};
pub use edit::{Editor, Patch};
pub use pool::{Constant, MemberRef, Pool, PoolWriter};
pub use reader::Reader;

/// The newest class-file version whose meaning is known: Java 25's.
pub const NEWEST_VERSION: u16 = 69;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("not a valid class file: {0}")]
    Malformed(&'static str),
    #[error("class-file version {0} is newer than this release knows")]
    UnknownVersion(u16),
    #[error("its constants expand to more than 64 MiB")]
    TooCostly,
    #[error("no room for a probe")]
    TooLarge,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Whether a compiler numbered this class, or one around it.
pub fn is_numbered(name: &str) -> bool {
    name.as_bytes().windows(2).any(|pair| pair[0] == b'$' && pair[1].is_ascii_digit())
}

/// Splits a method descriptor into its parameter types and its return type.
pub fn split_descriptor(descriptor: &str) -> (Vec<&str>, &str) {
    let mut rest = descriptor.strip_prefix('(').unwrap_or(descriptor);
    let mut parameters = Vec::new();
    while !rest.starts_with(')') {
        let element = rest.trim_start_matches('[');
        let length = match element.find(';') {
            Some(end) if element.starts_with('L') => end + 1,
            _ => 1,
        };
        let Some((parameter, tail)) = rest.split_at_checked(rest.len() - element.len() + length) else {
            return (parameters, "");
        };
        parameters.push(parameter);
        rest = tail;
    }
    (parameters, &rest[1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_splits_into_parameters_and_result() {
        let expected = (vec!["I", "[[La/B;", "J", "[Z"], "La/C;");
        assert_eq!(split_descriptor("(I[[La/B;J[Z)La/C;"), expected);
        assert_eq!(split_descriptor("()V"), (vec![], "V"));
        assert_eq!(split_descriptor("(I["), (vec!["I"], ""));
    }
}
