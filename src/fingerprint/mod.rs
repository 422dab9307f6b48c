//! Fingerprints of everything that a test can depend on.

mod attributes;
mod class;
mod class_path;
mod code;
mod digest;
mod files;
mod hierarchy;
mod input;
mod jar;
mod modifiers;
mod references;
mod tests_in_code;
mod world;

pub use class::{Class, Member};
pub use class_path::{ClassPath, Entry};
pub use code::Code;
pub use files::is_build_stamp;
pub use hierarchy::ForeignTypes;
pub use input::{FileAspect, Input, ResourceAspect, Runtime};
pub use jar::Jar;
pub use references::{CodeReferences, References};
use serde::Serialize;
pub use world::{World, binds};

/// The first 64 bits of a BLAKE3 hash.
pub type Fingerprint = u64;

/// The fingerprint of an input that is not there.
pub const ABSENT: Fingerprint = 0;
/// Recorded for an input that could not be read, or changed during the run. It matches nothing.
pub const UNSETTLED: Fingerprint = 1;

/// In a method's key, before a lambda's position in that method. No Java name holds it.
pub const LAMBDA_MARK: char = '→';
/// In a stable class name, around the method that holds an anonymous or local class.
pub const LOCAL_MARK: char = '¦';

pub fn of_bytes(bytes: &[u8]) -> Fingerprint {
    shorten(blake3::hash(bytes))
}

pub fn of(value: &impl Serialize) -> Fingerprint {
    of_bytes(&postcard::to_stdvec(value).expect("plain data serialises"))
}

fn shorten(hash: blake3::Hash) -> Fingerprint {
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
