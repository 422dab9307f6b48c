//! Random `int` expressions.
//!
//! Code names only types of a lower rank than its own, and calls only lower methods of `this`. So it
//! ends, and no value depends on the order of the tests.

use super::dice::Dice;

/// Ranks below this are the interfaces `I0`…, and the others are the classes `C0`….
pub const INTERFACES: usize = 3;
pub const TYPES: usize = INTERFACES + 5;
/// The virtual methods are `m0`….
pub const METHODS: usize = 3;

pub fn name(rank: usize) -> String {
    match rank.checked_sub(INTERFACES) {
        None => format!("I{rank}"),
        Some(class) => format!("C{class}"),
    }
}

pub fn is_abstract(rank: usize) -> bool {
    [INTERFACES, INTERFACES + 2].contains(&rank)
}

fn instance(dice: &mut Dice, below: usize) -> String {
    let rank = INTERFACES + dice.below(below - INTERFACES);
    format!("new {}(){}", name(rank), if is_abstract(rank) { " {}" } else { "" })
}

/// A term that needs no `this`, for code of this rank.
pub fn free(dice: &mut Dice, rank: usize) -> String {
    match dice.below(10) {
        0 => wrapped(dice, rank),
        1 => of_enum(dice),
        2 if rank > 0 => format!("{}.W", name(dice.below(rank.min(INTERFACES)))),
        3..6 if rank > INTERFACES => of_class(dice, rank),
        6.. if rank > INTERFACES => of_instance(dice, rank),
        _ => dice.below(1000).to_string(),
    }
}

/// A term for a test: never a plain number.
pub fn tested(dice: &mut Dice) -> String {
    match dice.below(10) {
        0 => wrapped(dice, TYPES),
        1 => of_enum(dice),
        2..6 => of_class(dice, TYPES),
        _ => of_instance(dice, TYPES),
    }
}

/// A term for the virtual method with this number.
pub fn bound(dice: &mut Dice, rank: usize, method: usize) -> String {
    match dice.below(4) {
        0 if method > 0 => format!("m{}()", dice.below(method)),
        1 if method < METHODS && rank > INTERFACES => format!("super.m{method}()"),
        1 if method < METHODS && (1..INTERFACES).contains(&rank) => {
            format!("{}.super.m{method}()", name(rank - 1))
        }
        2 if rank >= INTERFACES => dice.pick(&["f", "g", "v", "s()", "o(1)"]).into(),
        _ => free(dice, rank),
    }
}

/// A term inside a lambda or an anonymous class.
pub fn wrapped(dice: &mut Dice, rank: usize) -> String {
    let inner = free(dice, rank);
    match dice.below(5) {
        0 | 1 => format!("((IntSupplier) () -> {inner}).getAsInt()"),
        2 | 3 => format!("new IntSupplier() {{ public int getAsInt() {{ return {inner}; }} }}.getAsInt()"),
        _ => "new Object() {}.getClass().getName().hashCode()".into(),
    }
}

fn of_enum(dice: &mut Dice) -> String {
    let terms = [
        "E.values().length",
        "E.B.ordinal()",
        "E.A.weight()",
        "E.values()[1].weight()",
        "EnumSet.allOf(E.class).size()",
        "Switch.on(E.values()[0])",
    ];
    dice.pick(&terms).into()
}

fn of_class(dice: &mut Dice, below: usize) -> String {
    let class = name(INTERFACES + dice.below(below - INTERFACES));
    let uses = ["s()", "v", "u", "K", "one().f", "one().lazy()", "one().m1()", "memo(1)", "Holder.value"];
    let reflections = [
        "class.getDeclaredMethods().length",
        "class.getDeclaredFields().length",
        "class.getDeclaredFields()[0].getName().hashCode()",
        "class.getFields().length",
        "class.getAnnotations().length",
        "class.getDeclaredClasses().length",
        "class.getMethods().length",
        "class.getInterfaces().length",
        "class.getSuperclass().getName().hashCode()",
    ];
    format!("{class}.{}", if dice.one_in(10) { dice.pick(&reflections) } else { dice.pick(&uses) })
}

fn of_instance(dice: &mut Dice, below: usize) -> String {
    let (object, method) = (instance(dice, below), dice.below(METHODS));
    match dice.below(13) {
        0 => format!("{object}.f"),
        1 => format!("((C0) {object}).f"),
        2 => format!("{object}.o(1)"),
        3 => {
            let other = dice.pick(&["Marker", "I1", "I2", "C1", "C2"]);
            format!("((Object) {object} instanceof {other} ? 1 : 2)")
        }
        4 => format!("Check.text(Arrays.asList({object}).toString())"),
        5 => format!("Arrays.<Object>asList(0).indexOf({object})"),
        6 => format!("((IntSupplier) {object}::m{method}).getAsInt()"),
        7 | 8 => format!("((I0) {object}).m{method}()"),
        9 => format!("{object}.g"),
        10 => format!("{object}.hooked()"),
        _ => format!("{object}.m{method}()"),
    }
}
