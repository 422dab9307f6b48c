//! Mutations of single instructions.

use anyhow::Result;
use testsift_classfile::op::*;
use testsift_classfile::{Constant, Instruction, Member, Pool, split_descriptor};

use super::edit::{another_text, constant_offset, offset_in};
use super::{Edit, Site};

const ICONST_1: u8 = 4;
const ICONST_5: u8 = 8;
const IMUL: u8 = 104;
const IDIV: u8 = 108;
const DREM: u8 = 115;
const IF_ACMPNE: u8 = 166;

pub fn sites(class: &[u8], pool: &Pool, member: &Member) -> Result<Vec<Site>> {
    let Some(code) = member.code(pool)? else {
        return Ok(Vec::new());
    };
    let mut sites = Vec::new();
    for instruction in code.instructions()? {
        let mut add =
            |operator, edit| sites.push(Site { name: format!("{operator} at {}", instruction.offset), edit });
        let returns_boolean =
            member.descriptor.ends_with(")Z") && code.bytes.get(instruction.offset + 1) == Some(&IRETURN);
        if let Some((operator, bytes)) = replacement(pool, &instruction, returns_boolean) {
            add(operator, Edit::Overwrite { at: offset_in(class, code.bytes) + instruction.offset, bytes });
        }
        if let Some((index, _)) = instruction.constant()
            && let Constant::String(text) = pool.get(index)?
        {
            let text = another_text(pool.bytes(text)?);
            add("change-string", Edit::Retext { at: constant_offset(pool, index) + 1, text });
        }
    }
    Ok(sites)
}

fn replacement(
    pool: &Pool,
    instruction: &Instruction,
    returns_boolean: bool,
) -> Option<(&'static str, Vec<u8>)> {
    let Instruction { opcode, operands, .. } = *instruction;
    Some(match opcode {
        // Opposite conditions are neighbours.
        IFEQ..=IF_ACMPNE => ("negate", vec![IFEQ + ((opcode - IFEQ) ^ 1)]),
        IFNULL | IFNONNULL => ("negate", vec![opcode ^ 1]),
        // Each operator has four opcodes, one per type.
        IADD..ISUB | IMUL..IDIV => ("swap-operator", vec![opcode + 4]),
        ISUB..IMUL | IDIV..=DREM => ("swap-operator", vec![opcode - 4]),
        ICONST_0 | ICONST_1 if returns_boolean => ("flip-return", vec![ICONST_0 + ICONST_1 - opcode]),
        ICONST_M1 | ICONST_0 => ("change-number", vec![opcode + 1]),
        ICONST_1..=ICONST_5 => ("change-number", vec![opcode - 1]),
        BIPUSH => ("change-number", vec![opcode, operands[0] ^ 1]),
        SIPUSH => ("change-number", vec![opcode, operands[0], operands[1] ^ 1]),
        LDC => ("swap-string", vec![opcode, another_string(pool, operands[0])?]),
        INVOKEVIRTUAL..=INVOKEINTERFACE => ("drop-call", dropped_call(pool, instruction)?),
        _ => return None,
    })
}

fn another_string(pool: &Pool, index: u8) -> Option<u8> {
    let is_string = |index: &u8| matches!(pool.get((*index).into()), Ok(Constant::String(_)));
    (0..index).rev().chain((index..=u8::MAX).skip(1)).find(is_string).filter(|_| is_string(&index))
}

/// Pops a void call's arguments, if the pops fit where the call was.
fn dropped_call(pool: &Pool, call: &Instruction) -> Option<Vec<u8>> {
    let callee = pool.member(call.constant()?.0).ok()?;
    let (parameters, result) = split_descriptor(&callee.descriptor);
    let pops = parameters.iter().rev().map(|kind| if matches!(*kind, "J" | "D") { POP2 } else { POP });
    let mut bytes: Vec<_> = pops.chain((call.opcode != INVOKESTATIC).then_some(POP)).collect();
    let room = 1 + call.operands.len();
    (result == "V" && callee.name != "<init>" && bytes.len() <= room).then(|| {
        bytes.resize(room, NOP);
        bytes
    })
}
