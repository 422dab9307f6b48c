//! Splices code into methods, and copies the rest of a class as it is.

use std::ops::Range;

use crate::reader::push_u16;
use crate::{Attribute, ClassFile, Code, Error, Member, PoolWriter, Result, frames, op};

/// The first class-file version that has stack map frames.
const FRAMES_SINCE: u16 = 50;

/// Code to add to one method. No piece may jump, and each must leave the stack as it found it.
#[derive(Default)]
pub struct Patch {
    pub on_entry: Vec<u8>,
    pub on_return: Vec<u8>,
    /// Runs when an exception leaves the method. It has no locals. Not for constructors.
    pub on_throw: Vec<u8>,
    /// The most stack slots that any piece needs.
    pub stack: u16,
}

pub struct Editor<'a> {
    class: &'a ClassFile<'a>,
    pub pool: PoolWriter,
    /// New `Code` attributes, by the bytes that they replace.
    bodies: Vec<(Range<usize>, Vec<u8>)>,
}

impl<'a> Editor<'a> {
    pub fn new(class: &'a ClassFile<'a>) -> Self {
        Self { class, pool: PoolWriter::after(class.pool.count()), bodies: Vec::new() }
    }

    /// Patches each method at most once. A method without code, or an error, changes nothing.
    pub fn patch(&mut self, method: &Member<'a>, mut patch: Patch) -> Result<()> {
        let Some(attribute) = Attribute::find(&method.attributes, "Code") else {
            return Ok(());
        };
        // Whole words keep every switch's padding right.
        for piece in [&mut patch.on_entry, &mut patch.on_return] {
            piece.resize(piece.len().next_multiple_of(4), op::NOP);
        }
        let body = self.splice(&Code::read(attribute.data, &self.class.pool)?, &patch)?;
        self.bodies.push((attribute.offset - 4..attribute.offset + attribute.data.len(), body));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        let ClassFile { bytes, pool_end, .. } = *self.class;
        let (count, constants) = self.pool.finish()?;
        let mut out = Vec::with_capacity(bytes.len() + constants.len() + 32 * self.bodies.len());
        for part in [&bytes[..8], &count.to_be_bytes(), &bytes[10..pool_end], constants] {
            out.extend(part);
        }
        self.bodies.sort_by_key(|(replaced, _)| replaced.start);
        let mut copied = pool_end;
        for (replaced, body) in &self.bodies {
            out.extend(&bytes[copied..replaced.start]);
            push_sized(&mut out, body);
            copied = replaced.end;
        }
        out.extend(&bytes[copied..]);
        Ok(out)
    }

    fn splice(&mut self, code: &Code, patch: &Patch) -> Result<Vec<u8>> {
        let mut bytes = patch.on_entry.clone();
        let mut returns = Vec::new();
        let instructions = if patch.on_return.is_empty() { Vec::new() } else { code.instructions()? };
        returns.extend(instructions.iter().filter(|i| i.is_return()).map(|i| i.offset));
        // A jump to a return lands on the code put before it.
        let moved = |offset: usize| {
            let earlier_returns = returns.partition_point(|&at| at < offset);
            offset.saturating_add(patch.on_entry.len() + patch.on_return.len() * earlier_returns)
        };
        if instructions.is_empty() {
            bytes.extend(code.bytes);
        }
        for instruction in &instructions {
            if instruction.is_return() {
                bytes.extend(&patch.on_return);
            }
            bytes.extend(&code.bytes[instruction.offset..instruction.end]);
            let operands = bytes.len() - instruction.operands.len();
            for (at, target) in instruction.jumps() {
                let distance = moved(target).wrapping_sub(moved(instruction.offset)) as i64;
                if at.len() == 2 && i16::try_from(distance).is_err() {
                    return Err(Error::TooLarge);
                }
                bytes[operands..][at.clone()].copy_from_slice(&distance.to_be_bytes()[8 - at.len()..]);
            }
        }
        let handler = (!patch.on_throw.is_empty()).then_some(bytes.len());
        if handler.is_some() {
            bytes.extend(&patch.on_throw);
            bytes.push(op::ATHROW);
        }
        if bytes.len() > usize::from(u16::MAX) {
            return Err(Error::TooLarge);
        }

        let mut out = Vec::with_capacity(2 * bytes.len() + 64);
        push_u16(&mut out, usize::from(code.max_stack.max(1)) + usize::from(patch.stack))?;
        out.extend(code.max_locals.to_be_bytes());
        push_sized(&mut out, &bytes);
        push_u16(&mut out, code.handlers.len() + usize::from(handler.is_some()))?;
        for own in &code.handlers {
            for offset in [own.start, own.end, own.target] {
                push_u16(&mut out, moved(offset.into()))?;
            }
            out.extend(own.caught.to_be_bytes());
        }
        for value in handler.into_iter().flat_map(|at| [moved(0), at, at, 0]) {
            push_u16(&mut out, value)?;
        }
        self.push_tables(&mut out, code, moved, handler)?;
        Ok(out)
    }

    /// Keeps the tables that a JVM reads. Type annotations on code are invisible to a program.
    fn push_tables(
        &mut self,
        out: &mut Vec<u8>,
        code: &Code,
        moved: impl Fn(usize) -> usize,
        handler: Option<usize>,
    ) -> Result<()> {
        // Added code belongs to the first line, and parameters are in scope from the start.
        let start = |offset: u16| if offset == 0 { 0 } else { moved(offset.into()) };
        let mut tables = Vec::new();
        for attribute in &code.attributes {
            let (has_range, rest) = match attribute.name {
                b"LineNumberTable" => (false, 2),
                b"LocalVariableTable" | b"LocalVariableTypeTable" => (true, 6),
                _ => continue,
            };
            let r = &mut attribute.reader();
            let count = r.u16()?;
            let mut table = Vec::with_capacity(attribute.data.len());
            table.extend(count.to_be_bytes());
            for _ in 0..count {
                let from = r.u16()?;
                push_u16(&mut table, start(from))?;
                if has_range {
                    push_u16(&mut table, moved(usize::from(from) + usize::from(r.u16()?)) - start(from))?;
                }
                table.extend(r.take(rest)?);
            }
            tables.push((attribute.name_index, table));
        }
        let own_frames = Attribute::find(&code.attributes, "StackMapTable");
        if own_frames.is_some() || handler.is_some() && self.class.version >= FRAMES_SINCE {
            let handler = handler.map(|at| (at, self.pool.class("java/lang/Throwable")));
            let table = frames::relocate(own_frames.map_or(&[0, 0], |own| own.data), &moved, handler)?;
            tables.push((
                own_frames.map_or_else(|| self.pool.text("StackMapTable"), |own| own.name_index),
                table,
            ));
        }
        push_u16(out, tables.len())?;
        for (name, table) in tables {
            out.extend(name.to_be_bytes());
            push_sized(out, &table);
        }
        Ok(())
    }
}

fn push_sized(out: &mut Vec<u8>, data: &[u8]) {
    out.extend((data.len() as u32).to_be_bytes());
    out.extend(data);
}
