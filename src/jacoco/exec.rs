//! JaCoCo's execution data format. Its readers join files that were put end to end, and entries of one class.

use std::collections::BTreeMap;

use testsift_trace::Probes;

/// A block's type, the magic number and the format's version, which has stood since JaCoCo 0.7.5.
const HEADER: [u8; 5] = [0x01, 0xC0, 0xC0, 0x10, 0x07];
const CLASS_BLOCK: u8 = 0x11;

pub fn write<'a>(all: impl Iterator<Item = &'a Probes>) -> Vec<u8> {
    let mut classes = BTreeMap::<u64, Probes>::new();
    for probes in all {
        classes.entry(probes.id).or_insert_with(|| probes.clone()).add(&probes.hit);
    }
    let mut out = HEADER.to_vec();
    for Probes { class, id, count, hit } in classes.into_values() {
        let name = cesu8::to_java_cesu8(&class);
        // Both formats write a number in groups of 7 bits, the lowest first.
        let count = postcard::to_stdvec(&count).expect("a number can be written");
        let parts: [&[u8]; 6] =
            [&[CLASS_BLOCK], &id.to_be_bytes(), &(name.len() as u16).to_be_bytes(), &name, &count, &hit];
        out.extend(parts.concat());
    }
    out
}
