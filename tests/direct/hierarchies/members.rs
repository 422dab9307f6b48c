//! What a generated type can declare.

use super::dice::Dice;
use super::terms::{self, INTERFACES, METHODS};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Virtual(usize),
    /// Source in which `$` stands for the body and `#` for the type's name.
    Static(&'static str),
    /// The same, with a body that may use `this`.
    Instance(&'static str),
    Constant,
}

/// The first interface and the first class declare these, and the others may override or hide them.
const OF_INTERFACES: [Kind; 4] =
    [Kind::Virtual(0), Kind::Virtual(1), Kind::Virtual(2), Kind::Static("int W = $;")];
const OF_CLASSES: [Kind; 11] = [
    BARE_FIELD,
    HOOK,
    Kind::Constant,
    Kind::Static("int f = $;"),
    Kind::Static("static int v = $;"),
    Kind::Static("static int s() { return $; }"),
    Kind::Static("int o(long n) { return $; }"),
    Kind::Static("static class Holder { static int value = $; }"),
    Kind::Static(
        "private static C0 one; \
         static C0 one() { if (one == null) { C0 made = new #() {}; made.f = $; one = made; } return one; }",
    ),
    Kind::Static(
        "private static final Map<Integer, Integer> MEMO = new HashMap<>(); \
         static int memo(int n) { return MEMO.computeIfAbsent(n, key -> key + $); }",
    ),
    Kind::Instance("private int known; int lazy() { if (known == 0) known = $; return known; }"),
];
/// No code needs these to compile.
const OPTIONAL: [Kind; 9] = [
    Kind::Virtual(0),
    Kind::Virtual(1),
    Kind::Virtual(2),
    Kind::Static("static { u = $; }"),
    Kind::Static("{ this.f += $; }"),
    Kind::Static("int o(int n) { return $; }"),
    Kind::Static("private int unused() { return $; }"),
    EQUALS,
    TO_STRING,
];
/// Adding one of these changes no code that a test ran, and no call that the project makes.
pub const QUIET: [Kind; 3] = [BARE_FIELD, EQUALS, TO_STRING];
const BARE_FIELD: Kind = Kind::Static("int g;");
/// The first class calls it, so its visibility there decides whether the others override it.
const HOOK: Kind = Kind::Static("int hook() { return $; }");
const EQUALS: Kind = Kind::Static("public boolean equals(Object other) { return ($) % 4 != 0; }");
const TO_STRING: Kind = Kind::Instance("public String toString() { return \"is \" + ($); }");

impl Kind {
    pub fn all(rank: usize) -> Vec<Self> {
        if rank < INTERFACES { OF_INTERFACES.into() } else { [&OF_CLASSES[..], &OPTIONAL].concat() }
    }

    pub fn is_required(self, rank: usize) -> bool {
        rank == 0 || rank == INTERFACES && OF_CLASSES.contains(&self)
    }

    /// Those that it can have, whatever the other types declare.
    pub fn modifiers(self, rank: usize) -> &'static [&'static str] {
        match self {
            HOOK if rank == INTERFACES => &["private", "private", "", "public"],
            HOOK => &["public"],
            BARE_FIELD | Self::Constant => &["", "public", "protected", "transient"],
            _ => &[""],
        }
    }

    pub fn term(self, dice: &mut Dice, rank: usize) -> String {
        match self {
            Self::Virtual(method) => terms::bound(dice, rank, method),
            Self::Instance(_) => terms::bound(dice, rank, METHODS),
            Self::Static(_) => terms::free(dice, rank),
            Self::Constant => dice.below(1000).to_string(),
        }
    }
}

#[derive(Clone)]
pub struct Member {
    pub kind: Kind,
    pub modifier: &'static str,
    pub terms: Vec<String>,
}

impl Member {
    pub fn new(dice: &mut Dice, kind: Kind, rank: usize) -> Self {
        let count = dice.pick(&[1, 1, 2]);
        let modifier = dice.pick(kind.modifiers(rank));
        Self { kind, modifier, terms: (0..count).map(|_| kind.term(dice, rank)).collect() }
    }

    pub fn source(&self, rank: usize) -> String {
        let template = match self.kind {
            Kind::Virtual(method) => {
                let modifier = if rank < INTERFACES { "default" } else { "public" };
                &format!("{modifier} int m{method}() {{ return $; }}")
            }
            Kind::Static(template) | Kind::Instance(template) => template,
            Kind::Constant => "static final int K = $;",
        };
        let source = template.replace('#', &terms::name(rank)).replace('$', &self.terms.join(" * 31 + "));
        format!("{} {source}", self.modifier)
    }
}
