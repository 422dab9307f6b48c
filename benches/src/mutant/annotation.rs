//! The annotations that a program can see, and mutations of their string values.

use testsift_classfile::{Attribute, Pool, Reader, Result};

use super::edit::{another_text, offset_in};
use super::{Edit, Site};

#[derive(Default)]
pub struct Annotations {
    pub types: Vec<String>,
    pub sites: Vec<Site>,
}

pub fn read(class: &[u8], pool: &Pool, attributes: &[Attribute]) -> Result<Annotations> {
    let mut walk = Walk { class, pool, found: Annotations::default() };
    for attribute in attributes {
        let r = &mut attribute.reader();
        let lists = match attribute.name {
            b"RuntimeVisibleAnnotations" => 1,
            b"RuntimeVisibleParameterAnnotations" => r.u8()?,
            b"AnnotationDefault" => walk.value(r, "default").map(|()| 0)?,
            _ => 0,
        };
        for _ in 0..lists {
            r.list(|r| walk.annotation(r))?;
        }
    }
    Ok(walk.found)
}

struct Walk<'a> {
    class: &'a [u8],
    pool: &'a Pool<'a>,
    found: Annotations,
}

impl Walk<'_> {
    fn annotation(&mut self, r: &mut Reader) -> Result<()> {
        let descriptor = self.pool.text(r.u16()?)?;
        let name = descriptor.trim_end_matches(';').rsplit('/').next().unwrap_or_default();
        self.found.types.push(name.to_owned());
        r.list(|r| {
            let element = format!("@{name}.{}", self.pool.text(r.u16()?)?);
            self.value(r, &element)
        })
        .map(drop)
    }

    fn value(&mut self, r: &mut Reader, element: &str) -> Result<()> {
        match r.u8()? {
            b's' => {
                let at = offset_in(self.class, r.clone().take(2)?);
                let text = another_text(self.pool.bytes(r.u16()?)?);
                let name = format!("change {element} at {}", self.found.sites.len());
                self.found.sites.push(Site { name, edit: Edit::Retext { at, text } });
                Ok(())
            }
            b'@' => self.annotation(r),
            b'[' => r.list(|r| self.value(r, element)).map(drop),
            b'e' => r.take(4).map(drop),
            _ => r.take(2).map(drop),
        }
    }
}
