use std::borrow::Cow;

use crate::{Code, Error, NEWEST_VERSION, Pool, Reader, Result};

/// Access flags of classes and members.
pub mod flag {
    pub const PUBLIC: u16 = 0x0001;
    pub const PRIVATE: u16 = 0x0002;
    pub const STATIC: u16 = 0x0008;
    pub const FINAL: u16 = 0x0010;
    pub const VOLATILE: u16 = 0x0040;
    pub const BRIDGE: u16 = 0x0040;
    pub const NATIVE: u16 = 0x0100;
    pub const INTERFACE: u16 = 0x0200;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ANNOTATION: u16 = 0x2000;
    pub const ENUM: u16 = 0x4000;
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: &'a [u8],
    pub data: &'a [u8],
    pub(crate) name_index: u16,
    /// Where `data` starts in what was being read.
    pub(crate) offset: usize,
}

impl<'a> Attribute<'a> {
    pub(crate) fn read_all(r: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Vec<Self>> {
        r.list(|r| {
            let (name_index, length) = (r.u16()?, r.u32()?);
            let offset = r.position();
            Ok(Self { name: pool.bytes(name_index)?, data: r.take(length as usize)?, name_index, offset })
        })
    }

    pub fn find(all: &[Self], name: &str) -> Option<Self> {
        all.iter().find(|attribute| attribute.name == name.as_bytes()).copied()
    }

    pub fn reader(&self) -> Reader<'a> {
        Reader::new(self.data)
    }
}

/// A field or a method.
pub struct Member<'a> {
    pub flags: u16,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> Member<'a> {
    fn read(r: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Self> {
        Ok(Self {
            flags: r.u16()?,
            name: pool.text(r.u16()?)?,
            descriptor: pool.text(r.u16()?)?,
            attributes: Attribute::read_all(r, pool)?,
        })
    }

    /// Whether every one of `flags` is set.
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags == flags
    }

    /// `None` for abstract and native methods.
    pub fn code(&self, pool: &Pool<'a>) -> Result<Option<Code<'a>>> {
        Attribute::find(&self.attributes, "Code").map(|code| Code::read(code.data, pool)).transpose()
    }
}

pub struct ClassFile<'a> {
    pub version: u16,
    pub pool: Pool<'a>,
    pub flags: u16,
    pub name: Cow<'a, str>,
    /// The superclass, if there is one, then the interfaces.
    pub supertypes: Vec<Cow<'a, str>>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    pub(crate) bytes: &'a [u8],
    pub(crate) pool_end: usize,
}

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let r = &mut Reader::new(bytes);
        if r.u32()? != 0xCAFE_BABE {
            return Err(Error::Malformed("it does not start like one"));
        }
        let (_minor, version) = (r.u16()?, r.u16()?);
        if version > NEWEST_VERSION {
            return Err(Error::UnknownVersion(version));
        }
        let pool = Pool::read(r)?;
        let pool_end = r.position();
        let (flags, name) = (r.u16()?, pool.class(r.u16()?)?);
        let mut supertypes = match r.u16()? {
            0 => Vec::new(),
            superclass => vec![pool.class(superclass)?],
        };
        supertypes.extend(r.list(|r| pool.class(r.u16()?))?);
        let fields = r.list(|r| Member::read(r, &pool))?;
        let methods = r.list(|r| Member::read(r, &pool))?;
        let attributes = Attribute::read_all(r, &pool)?;
        Ok(Self { version, pool, flags, name, supertypes, fields, methods, attributes, bytes, pool_end })
    }
}
