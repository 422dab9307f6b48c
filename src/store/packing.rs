//! Values as compressed bytes with a checksum: SQLite has none, and a flipped bit must not skip a test.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Damaged;

pub const MOST_UNPACKED_BYTES: u64 = 2 << 30;

pub fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    compressor.include_checksum(true)?;
    Ok(compressor.compress(&postcard::to_stdvec(value)?)?)
}

pub fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten().context(Damaged::Checksum)?;
    ensure!(size <= MOST_UNPACKED_BYTES, Damaged::Oversized);
    let bytes = zstd::bulk::decompress(packed, size as usize).or(Err(Damaged::Checksum))?;
    Ok(postcard::from_bytes(&bytes).or(Err(Damaged::Malformed))?)
}
