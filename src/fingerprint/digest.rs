//! Hashes parts of a class file with constants resolved, and compiler-chosen numbers left out.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use testsift_classfile::{Attribute, ClassFile, Code, Constant, Error, Result, is_numbered, op};

use super::{Fingerprint, of_bytes};

/// Constants nest only a few levels in valid classes.
pub const DEEPEST: usize = 64;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    pub hash: Fingerprint,
    /// The numbered classes and accessors that it names, in order. The hash holds a blank for each,
    /// because their stable names depend on other classes.
    pub numbered: Vec<String>,
}

/// Whether javac made this method so that a nested class can reach a private member.
pub fn is_accessor(name: &str) -> bool {
    name.starts_with("access$") && is_numbered(name)
}

/// Where the class names are in a descriptor, a signature or a method's key.
pub fn class_names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = text.find('(').unwrap_or(0);
    std::iter::from_fn(move || {
        let start = at + text[at..].find('L')? + 1;
        at = start + text[start..].find([';', '<'])?;
        Some(start..at)
    })
}

/// A bootstrap method's handle, then its arguments.
pub fn bootstraps(class: &ClassFile) -> Result<Vec<Vec<u16>>> {
    let Some(table) = Attribute::find(&class.attributes, "BootstrapMethods") else { return Ok(Vec::new()) };
    table.reader().list(|r| Ok([vec![r.u16()?], r.list(|r| r.u16())?].concat()))
}

pub struct Digester<'a> {
    pub class: &'a ClassFile<'a>,
    bootstraps: &'a [Vec<u16>],
    /// The keys of the class's lambdas, by name and descriptor.
    lambdas: &'a HashMap<String, String>,
    bytes: Vec<u8>,
    numbered: Vec<String>,
    /// The classes that annotations and signatures have named since this was last emptied.
    pub named: Vec<String>,
    /// How many more constants may be resolved. Sharing could make a small class take for ever.
    fuel: usize,
}

impl<'a> Digester<'a> {
    pub fn new(
        class: &'a ClassFile<'a>,
        bootstraps: &'a [Vec<u16>],
        lambdas: &'a HashMap<String, String>,
    ) -> Self {
        Self {
            class,
            bootstraps,
            lambdas,
            bytes: Vec::new(),
            numbered: Vec::new(),
            named: Vec::new(),
            fuel: 1 << 22,
        }
    }

    /// Gives the digest of all since the last call.
    pub fn finish(&mut self) -> Digest {
        let hash = of_bytes(&self.bytes);
        self.bytes.clear();
        Digest { hash, numbered: std::mem::take(&mut self.numbered) }
    }

    pub fn include(&mut self, part: &Digest) {
        self.bytes.extend(part.hash.to_le_bytes());
        self.numbered.extend_from_slice(&part.numbered);
    }

    pub fn number(&mut self, number: usize) {
        self.bytes.extend((number as u32).to_le_bytes());
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.number(bytes.len());
        self.bytes.extend(bytes);
    }

    pub fn class_name(&mut self, name: &str) {
        match name {
            _ if !is_numbered(name) => self.raw(name.as_bytes()),
            _ if name.starts_with('[') => self.descriptor(name),
            _ => self.blank(name.to_owned()),
        }
    }

    fn blank(&mut self, name: String) {
        self.number(usize::MAX);
        self.numbered.push(name);
    }

    pub fn descriptor(&mut self, text: &str) {
        let mut done = 0;
        if is_numbered(text) {
            for name in class_names(text) {
                self.raw(&text.as_bytes()[done..name.start]);
                done = name.end;
                self.class_name(&text[name]);
            }
        }
        self.raw(&text.as_bytes()[done..]);
    }

    pub fn constant(&mut self, index: u16, depth: usize) -> Result<()> {
        self.fuel = self
            .fuel
            .checked_sub(1)
            .filter(|_| depth < DEEPEST)
            .ok_or(Error::Malformed("constants nest too deeply"))?;
        let pool = &self.class.pool;
        let tag = match pool.get(index)? {
            Constant::Unusable => 0,
            Constant::Utf8(bytes) => {
                self.raw(bytes);
                1
            }
            Constant::Number { tag, bits } => {
                self.raw(bits);
                tag
            }
            Constant::Class(name) => {
                self.class_name(&pool.text(name)?);
                7
            }
            Constant::String(text) | Constant::ModuleOrPackage(text) => {
                self.raw(pool.bytes(text)?);
                8
            }
            Constant::Member { tag, .. } => {
                self.member(index)?;
                tag
            }
            Constant::NameAndType { name, descriptor } => {
                self.raw(pool.bytes(name)?);
                self.descriptor(&pool.text(descriptor)?);
                12
            }
            Constant::MethodHandle { kind, member } => {
                self.number(kind.into());
                self.constant(member, depth + 1)?;
                15
            }
            Constant::MethodType(descriptor) => {
                self.descriptor(&pool.text(descriptor)?);
                16
            }
            Constant::Dynamic { bootstrap, name_and_type } => {
                let parts = self
                    .bootstraps
                    .get(usize::from(bootstrap))
                    .ok_or(Error::Malformed("a bootstrap method is missing"))?;
                self.number(parts.len());
                parts.iter().chain([&name_and_type]).try_for_each(|&part| self.constant(part, depth + 1))?;
                17
            }
        };
        self.bytes.push(tag);
        Ok(())
    }

    fn member(&mut self, index: u16) -> Result<()> {
        let member = self.class.pool.member(index)?;
        self.class_name(&member.owner);
        let may_be_lambda = member.owner == self.class.name && !self.lambdas.is_empty();
        let lambda =
            may_be_lambda.then(|| self.lambdas.get(&format!("{}{}", member.name, member.descriptor)));
        match lambda.flatten() {
            Some(key) => self.descriptor(key),
            None if is_accessor(&member.name) => self.blank(format!("{}.{}", member.owner, member.name)),
            None => self.raw(member.name.as_bytes()),
        }
        self.descriptor(&member.descriptor);
        Ok(())
    }

    /// Jumps count by instruction, because a constant's place in the pool changes their distances.
    pub fn code(&mut self, code: &Code) -> Result<()> {
        let instructions = code.instructions()?;
        let position =
            |offset: usize| instructions.partition_point(|instruction| instruction.offset < offset);
        self.number(instructions.len());
        for instruction in &instructions {
            self.bytes.push(if instruction.opcode == op::LDC_W { op::LDC } else { instruction.opcode });
            let mut operands = instruction.operands;
            if let Some((index, rest)) = instruction.constant() {
                self.constant(index, 0)?;
                operands = rest;
            }
            let mut done = 0;
            for (at, target) in instruction.jumps() {
                self.bytes.extend(&operands[done..at.start]);
                self.number(position(target));
                done = at.end;
            }
            self.bytes.extend(&operands[done..]);
        }
        for handler in &code.handlers {
            [handler.start, handler.end, handler.target]
                .into_iter()
                .for_each(|offset| self.number(position(offset.into())));
            self.constant(handler.caught, 0)?;
        }
        Ok(())
    }
}
