use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

use crate::{Error, Reader, Result};

const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const CLASS: u8 = 7;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;

/// One constant pool entry. Every `u16` but `bootstrap` is an index into the pool.
#[derive(Debug, Clone, Copy)]
pub enum Constant<'a> {
    Unusable,
    Utf8(&'a [u8]),
    Number { tag: u8, bits: &'a [u8] },
    Class(u16),
    String(u16),
    Member { tag: u8, owner: u16, name_and_type: u16 },
    NameAndType { name: u16, descriptor: u16 },
    MethodHandle { kind: u8, member: u16 },
    MethodType(u16),
    Dynamic { bootstrap: u16, name_and_type: u16 },
    ModuleOrPackage(u16),
}

/// A reference to a field or a method.
pub struct MemberRef<'a> {
    pub owner: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// How many bytes of constants one reading of a class may look up. Constants name each other, so a
/// small class could otherwise take any time and memory.
const BUDGET: usize = 64 << 20;
const COST_OF_A_LOOKUP: usize = 16;

pub struct Pool<'a> {
    entries: Vec<Constant<'a>>,
    budget: Cell<usize>,
}

const WRONG_KIND: Error = Error::Malformed("a constant is of the wrong kind");

impl<'a> Pool<'a> {
    pub(crate) fn read(r: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(r.u16()?);
        let mut entries = Vec::with_capacity(count);
        entries.push(Constant::Unusable);
        while entries.len() < count {
            let tag = r.u8()?;
            entries.push(match tag {
                UTF8 => Constant::Utf8(r.u16().and_then(|length| r.take(length.into()))?),
                3 | 4 => Constant::Number { tag, bits: r.take(4)? },
                5 | 6 => Constant::Number { tag, bits: r.take(8)? },
                CLASS => Constant::Class(r.u16()?),
                8 => Constant::String(r.u16()?),
                FIELD..=11 => Constant::Member { tag, owner: r.u16()?, name_and_type: r.u16()? },
                NAME_AND_TYPE => Constant::NameAndType { name: r.u16()?, descriptor: r.u16()? },
                15 => Constant::MethodHandle { kind: r.u8()?, member: r.u16()? },
                16 => Constant::MethodType(r.u16()?),
                17 | 18 => Constant::Dynamic { bootstrap: r.u16()?, name_and_type: r.u16()? },
                19 | 20 => Constant::ModuleOrPackage(r.u16()?),
                _ => return Err(Error::Malformed("a constant has an unknown tag")),
            });
            if matches!(tag, 5 | 6) {
                entries.push(Constant::Unusable);
            }
        }
        Ok(Self { entries, budget: Cell::new(BUDGET) })
    }

    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, index: u16) -> Result<Constant<'a>> {
        let constant =
            *self.entries.get(usize::from(index)).ok_or(Error::Malformed("a constant is missing"))?;
        let cost = COST_OF_A_LOOKUP + if let Constant::Utf8(text) = constant { text.len() } else { 0 };
        self.budget.set(self.budget.get().checked_sub(cost).ok_or(Error::TooCostly)?);
        Ok(constant)
    }

    /// A text as stored. It may hold lone surrogates, which no `str` can.
    pub fn bytes(&self, index: u16) -> Result<&'a [u8]> {
        match self.get(index)? {
            Constant::Utf8(bytes) => Ok(bytes),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn text(&self, index: u16) -> Result<Cow<'a, str>> {
        cesu8::from_java_cesu8(self.bytes(index)?).map_err(|_| Error::Malformed("a name is not text"))
    }

    pub fn class(&self, index: u16) -> Result<Cow<'a, str>> {
        match self.get(index)? {
            Constant::Class(name) => self.text(name),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn name_and_type(&self, index: u16) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
        match self.get(index)? {
            Constant::NameAndType { name, descriptor } => Ok((self.text(name)?, self.text(descriptor)?)),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn member(&self, index: u16) -> Result<MemberRef<'a>> {
        let Constant::Member { owner, name_and_type, .. } = self.get(index)? else {
            return Err(WRONG_KIND);
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef { owner: self.class(owner)?, name, descriptor })
    }
}

/// Constants to append to a pool. Names must be ASCII.
pub struct PoolWriter {
    count: usize,
    bytes: Vec<u8>,
    known: HashMap<Vec<u8>, u16>,
}

impl PoolWriter {
    /// Continues a pool whose next free index is `count`; 1 starts a new pool.
    pub fn after(count: usize) -> Self {
        Self { count, bytes: Vec::new(), known: HashMap::new() }
    }

    /// The pool's new count, and the added entries.
    pub fn finish(&self) -> Result<(u16, &[u8])> {
        Ok((u16::try_from(self.count).map_err(|_| Error::TooLarge)?, &self.bytes))
    }

    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> u16 {
        let entry = [&[tag][..], &parts.concat()].concat();
        *self.known.entry(entry).or_insert_with_key(|entry| {
            self.bytes.extend(entry);
            self.count += 1;
            // An index that wraps is never used: `finish` refuses the pool.
            (self.count - 1) as u16
        })
    }

    pub fn text(&mut self, text: &str) -> u16 {
        self.add(UTF8, &[&(text.len() as u16).to_be_bytes(), text.as_bytes()])
    }

    pub fn integer(&mut self, value: u32) -> u16 {
        self.add(INTEGER, &[&value.to_be_bytes()])
    }

    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.add(CLASS, &[&name.to_be_bytes()])
    }

    /// A field reference, or a class's method reference if `descriptor` is a method's.
    pub fn member(&mut self, owner: &str, name: &str, descriptor: &str) -> u16 {
        let tag = if descriptor.starts_with('(') { METHOD } else { FIELD };
        let (owner, name, descriptor) = (self.class(owner), self.text(name), self.text(descriptor));
        let pair = self.add(NAME_AND_TYPE, &[&name.to_be_bytes(), &descriptor.to_be_bytes()]);
        self.add(tag, &[&owner.to_be_bytes(), &pair.to_be_bytes()])
    }
}
