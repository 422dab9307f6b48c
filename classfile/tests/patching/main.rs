//! Patches classes that javac made, whole and damaged. `PROPTEST_RNG_SEED` tries other cases.

mod java;

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use testsift_classfile::{ClassFile, Editor, Error, Patch, Result, op};

use java::{CLASSES, Classes};

/// For the pieces on entry, on return and on throw: how many `nop`s follow the call, or `None` for no piece.
type Pieces = [Option<usize>; 3];

/// The methods that took no patch, and why.
type Refusals = Vec<(String, Error)>;

const ALL_PIECES: Pieces = [Some(0); 3];

fn runner(cases: u32) -> TestRunner {
    let mut config = Config { cases, failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    TestRunner::new(config)
}

fn patch(bytes: &[u8], pieces: Pieces) -> Result<(Vec<u8>, Refusals)> {
    let class = ClassFile::parse(bytes)?;
    let mut editor = Editor::new(&class);
    let mut refused = Vec::new();
    for method in &class.methods {
        let mut piece = |name, padding: Option<usize>| {
            let call = op::with(op::INVOKESTATIC, editor.pool.member("Counts", name, "()V"));
            padding.map_or_else(Vec::new, |padding| [&call[..], &vec![op::NOP; padding]].concat())
        };
        let patch = Patch {
            on_entry: piece("onEntry", pieces[0]),
            on_return: piece("onReturn", pieces[1]),
            on_throw: piece("onThrow", pieces[2].filter(|_| method.name != "<init>")),
            stack: 0,
        };
        refused.extend(editor.patch(method, patch).err().map(|error| (method.name.to_string(), error)));
    }
    Ok((editor.finish()?, refused))
}

fn patch_all(pieces: Pieces) -> Classes {
    let mut classes = CLASSES.clone();
    for (_, bytes) in classes.iter_mut().filter(|(name, _)| *name != "Counts.class") {
        let (patched, refused) = patch(bytes, pieces).unwrap();
        assert!(refused.iter().all(|(method, _)| method == "atTheLimit"), "{refused:?}");
        *bytes = patched;
    }
    classes
}

#[test]
fn patched_classes_verify_and_behave_the_same() {
    let (plain, _) = java::play(&CLASSES);
    let (printed, counts @ [entered, returned, thrown]) = java::play(&patch_all(ALL_PIECES));
    assert_eq!(printed, plain);
    assert!(returned > 0 && thrown > 0 && entered == returned + thrown, "{counts:?}");

    let pieces = proptest::array::uniform3(proptest::option::weighted(0.7, 0..300_usize));
    let outcome = runner(12).run(&pieces, |pieces| {
        let expected = std::array::from_fn(|at| pieces[at].map_or(0, |_| counts[at]));
        prop_assert_eq!(java::play(&patch_all(pieces)), (plain.clone(), expected));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_patch_that_would_overflow_a_jump_or_a_method_is_refused() {
    let refused = |pieces| patch(&CLASSES["Far.class"], pieces).unwrap().1;
    assert_eq!(refused([Some(0), None, Some(0)]), []);
    assert_eq!(refused([None, Some(0), None]), [("atTheLimit".into(), Error::TooLarge)]);
    assert_eq!(refused([Some(30_000), None, None]), [("wideJumps".into(), Error::TooLarge)]);
}

#[test]
fn a_class_that_is_cut_short_is_malformed() {
    let class = &CLASSES["Shapes.class"];
    for length in 0..class.len() {
        assert!(matches!(ClassFile::parse(&class[..length]), Err(Error::Malformed(_))), "at {length}");
    }
}

fn read_instructions(class: &ClassFile) -> Result<()> {
    for method in &class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        for instruction in code.instructions()? {
            assert_eq!(code.bytes[instruction.offset], instruction.opcode);
            assert!(instruction.jumps().all(|(operand, _)| operand.end <= instruction.operands.len()));
            instruction.constant().map(|(index, _)| class.pool.get(index)).transpose()?;
        }
    }
    Ok(())
}

#[test]
fn damaged_bytes_are_refused_or_patched_but_never_panic() {
    const CASES: u32 = 10_000;
    let class = proptest::sample::select(&["Shapes.class", "Shapes$Child.class"][..]);
    let notable = [0, 0x7f, 0x80, 0xff, op::TABLESWITCH, op::LOOKUPSWITCH, op::WIDE, op::GOTO_W, op::RETURN];
    let byte = prop_oneof![any::<u8>(), proptest::sample::select(notable.to_vec())];
    let (patched, refused) = (Cell::new(0), Cell::new(0));
    let outcome = runner(CASES).run(&(class, vec((any::<Index>(), byte), 1..4)), |(class, damage)| {
        let mut bytes = CLASSES[class].clone();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let read = ClassFile::parse(&bytes).and_then(|class| read_instructions(&class));
        let result = patch(&bytes, ALL_PIECES);
        if let Ok((bytes, _)) = &result {
            prop_assert!(ClassFile::parse(bytes).is_ok(), "patching made the class unreadable");
        }
        let tally = if read.is_ok() && result.is_ok() { &patched } else { &refused };
        tally.set(tally.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    assert!(patched.get().min(refused.get()) > CASES / 10, "{patched:?} patched and {refused:?} refused");
}
