//! Moves a `StackMapTable` along with its code.

use crate::reader::push_u16;
use crate::{Error, Reader, Result};

const SAME_EXTENDED: u8 = 251;
const ONE_ITEM_EXTENDED: u8 = 247;
const FULL: u8 = 255;
const OBJECT: u8 = 7;
const UNINITIALISED: u8 = 8;

/// `handler` adds a last frame, at that offset, with no locals and that class on the stack.
pub(crate) fn relocate(
    table: &[u8],
    moved: impl Fn(usize) -> usize,
    handler: Option<(usize, u16)>,
) -> Result<Vec<u8>> {
    let r = &mut Reader::new(table);
    let count = usize::from(r.u16()?);
    let mut out = Vec::with_capacity(table.len() + 16);
    push_u16(&mut out, count + usize::from(handler.is_some()))?;
    // Each frame's offset is stored as its distance from the byte after the previous frame's.
    let (mut old_base, mut new_base) = (0, 0);
    for _ in 0..count {
        let (kind, distance) = match r.u8()? {
            short @ 0..64 => (SAME_EXTENDED, short.into()),
            short @ 64..128 => (ONE_ITEM_EXTENDED, (short - 64).into()),
            128..ONE_ITEM_EXTENDED => return Err(Error::Malformed("a frame is of an unknown kind")),
            kind => (kind, usize::from(r.u16()?)),
        };
        let offset = moved(old_base + distance);
        out.push(kind);
        push_u16(&mut out, offset - new_base)?;
        (old_base, new_base) = (old_base + distance + 1, offset + 1);
        match kind {
            ONE_ITEM_EXTENDED => copy_types(r, 1, &mut out, &moved)?,
            252..FULL => copy_types(r, (kind - SAME_EXTENDED).into(), &mut out, &moved)?,
            FULL => {
                for _locals_then_stack in 0..2 {
                    let types = r.u16()?;
                    out.extend(types.to_be_bytes());
                    copy_types(r, types, &mut out, &moved)?;
                }
            }
            _ => {}
        }
    }
    if let Some((offset, throwable)) = handler {
        out.push(FULL);
        let distance = offset.checked_sub(new_base);
        push_u16(&mut out, distance.ok_or(Error::Malformed("a frame lies past the code"))?)?;
        out.extend([0, 0, 0, 1, OBJECT]);
        out.extend(throwable.to_be_bytes());
    }
    Ok(out)
}

fn copy_types(r: &mut Reader, count: u16, out: &mut Vec<u8>, moved: impl Fn(usize) -> usize) -> Result<()> {
    for _ in 0..count {
        let tag = r.u8()?;
        out.push(tag);
        match tag {
            OBJECT => out.extend(r.take(2)?),
            UNINITIALISED => push_u16(out, moved(r.u16()?.into()))?,
            _ => {}
        }
    }
    Ok(())
}
