//! Finds the fields that only count. Their values come from no code that a later test would miss.

use std::collections::{HashMap, HashSet};

use testsift_classfile::{ClassFile, Instruction, Result, op};

const ATOMIC: &str = "java/util/concurrent/atomic/";
const ATOMIC_NUMBERS: [&str; 3] = ["AtomicInteger;", "AtomicLong;", "LongAdder;"];
const STEPS: [&str; 6] =
    ["incrementAndGet", "getAndIncrement", "decrementAndGet", "getAndDecrement", "increment", "decrement"];
const READS: [&str; 5] = ["get", "sum", "intValue", "longValue", "reset"];
/// How far after a read a comparison with it can be.
const COMPARISON_REACH: usize = 4;

/// The names of the class's fields that it only ever steps by a constant, resets, or hands out.
pub fn of(class: &ClassFile) -> Result<HashSet<String>> {
    let is_atomic = |descriptor: &str| {
        descriptor[1..].strip_prefix(ATOMIC).is_some_and(|simple| ATOMIC_NUMBERS.contains(&simple))
    };
    let candidates = class.fields.iter().filter(|field| {
        matches!(&*field.descriptor, "I" | "J") && !field.is(testsift_classfile::flag::FINAL)
            || field.descriptor.starts_with('L') && is_atomic(&field.descriptor)
    });
    // Whether each candidate has been seen to step.
    let mut steps: HashMap<&str, bool> = candidates.map(|field| (&*field.name, false)).collect();
    for method in &class.methods {
        let Some(code) = method.code(&class.pool)?.filter(|_| !steps.is_empty()) else { continue };
        let instructions = code.instructions()?;
        for (at, instruction) in instructions.iter().enumerate() {
            let (op::GETSTATIC..=op::PUTFIELD, Some((index, _))) =
                (instruction.opcode, instruction.constant())
            else {
                continue;
            };
            let field = class.pool.member(index)?;
            if field.owner != class.name || !steps.contains_key(&*field.name) {
                continue;
            }
            let writes = matches!(instruction.opcode, op::PUTSTATIC | op::PUTFIELD);
            let stepped = match (field.descriptor.len() == 1, writes) {
                (true, true) => classify_write(&instructions[..at]),
                (true, false) => Some(false),
                (false, true) => method.name.starts_with('<').then_some(false),
                (false, false) => {
                    let call = instructions.get(at + 1).filter(|next| next.opcode == op::INVOKEVIRTUAL);
                    let called =
                        call.and_then(Instruction::constant).map(|(index, _)| class.pool.member(index));
                    let name = called.transpose()?.map(|called| called.name).unwrap_or_default();
                    (STEPS.contains(&&*name) || READS.contains(&&*name)).then(|| STEPS.contains(&&*name))
                }
            };
            // A value that decides what its class does is more than a count.
            let mut after = instructions[at + 1..].iter().take(COMPARISON_REACH).map(|next| next.opcode);
            let next_use = after.find(|opcode| {
                matches!(*opcode, op::IFEQ..=op::RETURN | op::PUTSTATIC | op::PUTFIELD | op::POP | op::POP2)
            });
            let decides =
                !writes && next_use.is_some_and(|opcode| (op::IFEQ..=op::IF_ICMPLE).contains(&opcode));
            match (stepped.filter(|_| !decides), steps.get_mut(&*field.name)) {
                (Some(stepped), Some(seen)) => *seen |= stepped,
                _ => drop(steps.remove(&*field.name)),
            }
        }
    }
    Ok(steps.into_iter().filter(|&(_, stepped)| stepped).map(|(name, _)| name.to_owned()).collect())
}

/// From the code before a write: `true` for a step, `false` for a constant, `None` for anything else.
fn classify_write(before: &[Instruction]) -> Option<bool> {
    let is_constant = |opcode| (op::ICONST_M1..=op::SIPUSH).contains(&opcode);
    let mut opcodes =
        before.iter().rev().map(|i| i.opcode).filter(|opcode| !(op::DUP..=op::DUP2_X2).contains(opcode));
    match opcodes.next()? {
        op::IADD | op::LADD | op::ISUB | op::LSUB => (is_constant(opcodes.next()?)
            && matches!(opcodes.next()?, op::GETSTATIC | op::GETFIELD))
        .then_some(true),
        other => is_constant(other).then_some(false),
    }
}
