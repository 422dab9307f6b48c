//! Hashes the attributes of a class or a member: all that reflection can see of a declaration.

use testsift_classfile::{Attribute, Error, Reader, Result};

use super::digest::{DEEPEST, Digester, class_names};

/// Debug tables, what is hashed elsewhere, and what a running program cannot see.
const LEFT_OUT: [&[u8]; 14] = [
    b"Code",
    b"BootstrapMethods",
    b"InnerClasses",
    b"EnclosingMethod",
    b"NestHost",
    b"NestMembers",
    b"SourceFile",
    b"SourceDebugExtension",
    b"Deprecated",
    b"Synthetic",
    b"RuntimeInvisibleAnnotations",
    b"RuntimeInvisibleParameterAnnotations",
    b"RuntimeInvisibleTypeAnnotations",
    b"ModulePackages",
];

impl Digester<'_> {
    /// Gives the types of the annotations on the declaration itself.
    pub fn attributes(&mut self, attributes: &[Attribute]) -> Result<Vec<String>> {
        let mut annotations = Vec::new();
        for attribute in attributes.iter().filter(|attribute| !LEFT_OUT.contains(&attribute.name)) {
            self.raw(attribute.name);
            annotations.extend(self.attribute(
                attribute.name,
                &mut attribute.reader(),
                attribute.data.len(),
                0,
            )?);
        }
        Ok(annotations)
    }

    fn attribute(&mut self, name: &[u8], r: &mut Reader, length: usize, depth: usize) -> Result<Vec<String>> {
        match name {
            b"RuntimeVisibleAnnotations" => return self.list(r, |me, r| me.annotation(r, 0)),
            b"RuntimeVisibleParameterAnnotations" => {
                for _ in 0..r.u8()? {
                    self.list(r, |me, r| me.annotation(r, 0))?;
                }
            }
            b"RuntimeVisibleTypeAnnotations" => drop(self.list(r, Self::type_annotation)?),
            b"AnnotationDefault" => self.value(r, 0)?,
            b"Signature" => drop(self.type_at(r.u16()?)?),
            b"ConstantValue" => self.constant(r.u16()?, 0)?,
            b"Exceptions" | b"PermittedSubclasses" => drop(self.list(r, |me, r| me.constant(r.u16()?, 0))?),
            b"MethodParameters" => {
                for _ in 0..r.u8()? {
                    self.constant(r.u16()?, 0)?;
                    self.number(r.u16()?.into());
                }
            }
            b"Record" if depth == 0 => drop(self.list(r, Self::record_component)?),
            b"RuntimeInvisibleAnnotations" | b"RuntimeInvisibleTypeAnnotations" => drop(r.take(length)?),
            _ => self.raw(r.take(length)?),
        }
        Ok(Vec::new())
    }

    fn list<T>(
        &mut self,
        r: &mut Reader,
        mut item: impl FnMut(&mut Self, &mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.number(r.clone().u16()?.into());
        r.list(|r| item(self, r))
    }

    /// Hashes a descriptor or a signature, and gives the first class that it names.
    fn type_at(&mut self, index: u16) -> Result<String> {
        let text = self.class.pool.text(index)?;
        self.descriptor(&text);
        let first = self.named.len();
        self.named.extend(class_names(&text).map(|name| text[name].to_owned()));
        Ok(self.named.get(first).cloned().unwrap_or_default())
    }

    fn record_component(&mut self, r: &mut Reader) -> Result<()> {
        self.constant(r.u16()?, 0)?;
        self.type_at(r.u16()?)?;
        let attribute = |me: &mut Self, r: &mut Reader| {
            let (name, length) = (me.class.pool.bytes(r.u16()?)?, r.u32()? as usize);
            me.raw(name);
            me.attribute(name, r, length, 1)
        };
        self.list(r, attribute).map(drop)
    }

    fn annotation(&mut self, r: &mut Reader, depth: usize) -> Result<String> {
        let class = self.type_at(r.u16()?)?;
        self.list(r, |me, r| me.constant(r.u16()?, 0).and_then(|()| me.value(r, depth + 1)))?;
        Ok(class)
    }

    fn type_annotation(&mut self, r: &mut Reader) -> Result<String> {
        let target = r.u8()?;
        self.number(target.into());
        self.raw(r.take(match target {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            _ => 2,
        })?);
        let path = r.u8()?;
        self.raw(r.take(2 * usize::from(path))?);
        self.annotation(r, 0)
    }

    fn value(&mut self, r: &mut Reader, depth: usize) -> Result<()> {
        let tag = r.u8()?;
        self.number(tag.into());
        match tag {
            _ if depth > DEEPEST => Err(Error::Malformed("annotations nest too deeply")),
            b'e' => self.type_at(r.u16()?).and_then(|_| self.constant(r.u16()?, 0)),
            b'c' => self.type_at(r.u16()?).map(drop),
            b'@' => self.annotation(r, depth + 1).map(drop),
            b'[' => self.list(r, |me, r| me.value(r, depth + 1)).map(drop),
            _ => self.constant(r.u16()?, 0),
        }
    }
}
