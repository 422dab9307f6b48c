use crate::op::*;
use crate::{Attribute, Error, Pool, Reader, Result};

pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub target: u16,
    /// A class constant, or 0 for any exception.
    pub caught: u16,
}

/// A method's `Code` attribute.
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    pub handlers: Vec<Handler>,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> Code<'a> {
    pub(crate) fn read(data: &'a [u8], pool: &Pool<'a>) -> Result<Self> {
        let r = &mut Reader::new(data);
        Ok(Self {
            max_stack: r.u16()?,
            max_locals: r.u16()?,
            bytes: r.u32().and_then(|length| r.take(length as usize))?,
            handlers: r.list(|r| {
                Ok(Handler { start: r.u16()?, end: r.u16()?, target: r.u16()?, caught: r.u16()? })
            })?,
            attributes: Attribute::read_all(r, pool)?,
        })
    }

    pub fn instructions(&self) -> Result<Vec<Instruction<'a>>> {
        let mut r = Reader::new(self.bytes);
        let mut all = Vec::with_capacity(self.bytes.len() / 2);
        while r.position() < self.bytes.len() {
            let (offset, opcode) = (r.position(), r.u8()?);
            if matches!(opcode, TABLESWITCH | LOOKUPSWITCH) {
                r.take(3 - offset % 4)?;
            }
            let operands = r.take(operand_length(opcode, r.clone())?)?;
            all.push(Instruction { offset, opcode, operands, end: r.position() });
        }
        Ok(all)
    }
}

fn operand_length(opcode: u8, mut r: Reader) -> Result<usize> {
    Ok(match opcode {
        BIPUSH | LDC | ILOAD..=ALOAD | 54..=58 | 169 | 188 => 1,
        SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => 2,
        NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => 2,
        MULTIANEWARRAY => 3,
        INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 4,
        WIDE if r.u8()? == IINC => 5,
        WIDE => 3,
        TABLESWITCH => {
            let (_default, low, high) = (r.u32()?, r.u32()?, r.u32()?);
            16 + 4 * high.wrapping_sub(low) as usize
        }
        LOOKUPSWITCH => {
            let (_default, pairs) = (r.u32()?, r.u32()?);
            8 + 8 * pairs as usize
        }
        0..=JSR_W => 0,
        _ => return Err(Error::Malformed("an opcode is unknown")),
    })
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub offset: usize,
    pub opcode: u8,
    /// Without a switch's padding.
    pub operands: &'a [u8],
    pub(crate) end: usize,
}

impl<'a> Instruction<'a> {
    pub fn is_return(&self) -> bool {
        (IRETURN..=RETURN).contains(&self.opcode)
    }

    /// The constant that the instruction names, and its other operands.
    pub fn constant(&self) -> Option<(u16, &'a [u8])> {
        match (self.opcode, self.operands) {
            (LDC, [index]) => Some(((*index).into(), &[])),
            (
                LDC_W | LDC2_W | GETSTATIC..=NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY,
                [high, low, rest @ ..],
            ) => Some((u16::from_be_bytes([*high, *low]), rest)),
            _ => None,
        }
    }

    /// Each jump: the range of `operands` that holds it, and the offset that it leads to.
    pub fn jumps(&self) -> impl Iterator<Item = (std::ops::Range<usize>, usize)> {
        let all = self.operands.len();
        let (first, others, step, width) = match self.opcode {
            IFEQ..=JSR | IFNULL | IFNONNULL => (0..1, 0..0, 1, 2),
            GOTO_W | JSR_W => (0..1, 0..0, 1, 4),
            TABLESWITCH => (0..1, 12..all, 4, 4),
            LOOKUPSWITCH => (0..1, 12..all, 8, 4),
            _ => (0..0, 0..0, 1, 0),
        };
        first.chain(others.step_by(step)).map(move |at| {
            let bytes = &self.operands[at..at + width];
            let distance =
                bytes[1..].iter().fold(isize::from(bytes[0] as i8), |sum, &b| sum << 8 | isize::from(b));
            (at..at + width, self.offset.wrapping_add_signed(distance))
        })
    }
}
