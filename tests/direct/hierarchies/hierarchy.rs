//! One package of types and tests, and the edits to it. Whatever the edits, it compiles.

use super::dice::Dice;
use super::members::{Kind, Member, QUIET};
use super::terms::{self, INTERFACES, TYPES, name};

pub const TEST_CLASSES: [&str; 2] = ["FirstTest", "SecondTest"];
const TESTS_PER_CLASS: usize = 20;
const IMPORTS: &str = "import check.Check; import java.util.*; import java.util.function.IntSupplier;";

#[derive(Clone)]
struct Type {
    rank: usize,
    is_deprecated: bool,
    supertypes: String,
    members: Vec<Member>,
}

#[derive(Clone)]
pub struct Hierarchy {
    pub package: String,
    types: Vec<Type>,
    constants: Vec<String>,
    /// What each test computes.
    tests: Vec<String>,
}

/// Interfaces form a chain, so that their defaults never clash.
fn supertypes(dice: &mut Dice, rank: usize) -> String {
    let marker = dice.pick(&["", "", ", Marker"]);
    match rank {
        0 => String::new(),
        1..INTERFACES => format!("extends {}{marker}", name(rank - 1)),
        INTERFACES => format!("implements {}{marker}", name(dice.below(INTERFACES))),
        _ => {
            let parent = name(INTERFACES + dice.below(rank - INTERFACES));
            let interface = dice.pick(&["", "", " implements I1", " implements I2", " implements Marker"]);
            format!("extends {parent}{interface}")
        }
    }
}

fn constant(dice: &mut Dice, name: char) -> String {
    let body = dice.pick(&["", "", " { int weight() { return -super.weight(); } }"]);
    format!("{name}({}){body}", dice.below(1000))
}

fn swap_two<T>(dice: &mut Dice, items: &mut [T]) {
    if !items.is_empty() {
        items.swap(dice.below(items.len()), dice.below(items.len()));
    }
}

impl Type {
    fn new(dice: &mut Dice, rank: usize) -> Self {
        let mut kinds = Kind::all(rank);
        kinds.retain(|kind| kind.is_required(rank) || dice.one_in(if QUIET.contains(kind) { 8 } else { 3 }));
        let members = kinds.into_iter().map(|kind| Member::new(dice, kind, rank)).collect();
        Self { rank, is_deprecated: false, supertypes: supertypes(dice, rank), members }
    }

    fn edit(&mut self, dice: &mut Dice) {
        let quiet = self.rank >= INTERFACES && dice.one_in(4);
        let kind = if quiet { dice.pick(&QUIET) } else { dice.pick(&Kind::all(self.rank)) };
        let declared = self.members.iter().position(|member| member.kind == kind);
        match (dice.below(13), declared) {
            (0, _) => self.supertypes = supertypes(dice, self.rank),
            (1, _) => swap_two(dice, &mut self.members),
            (10, _) => self.is_deprecated = !self.is_deprecated,
            (11.., _) => {
                for member in &mut self.members {
                    member.modifier = dice.pick(member.kind.modifiers(self.rank));
                }
            }
            (_, None) => {
                let at = dice.below(self.members.len() + 1);
                self.members.insert(at, Member::new(dice, kind, self.rank));
            }
            (2..5, Some(at)) if !kind.is_required(self.rank) => drop(self.members.remove(at)),
            (5 | 6, Some(at)) => self.members[at].terms.insert(0, terms::wrapped(dice, self.rank)),
            (_, Some(at)) => self.members[at].terms[0] = kind.term(dice, self.rank),
        }
    }

    fn source(&self) -> String {
        let (keyword, field) = match self.rank {
            ..INTERFACES => ("interface", ""),
            INTERFACES => {
                ("abstract class", " static int u; { this.g = 7; } int hooked() { return hook(); }")
            }
            rank if terms::is_abstract(rank) => ("abstract class", " static int u;"),
            _ => ("class", " static int u;"),
        };
        let members: Vec<_> = self.members.iter().map(|member| member.source(self.rank)).collect();
        let annotation = if self.is_deprecated { "@Deprecated " } else { "" };
        format!(
            "{annotation}{keyword} {} {} {{{field}\n  {}\n}}\n",
            name(self.rank),
            self.supertypes,
            members.join("\n  ")
        )
    }
}

impl Hierarchy {
    pub fn new(dice: &mut Dice, package: String) -> Self {
        Self {
            package,
            types: (0..TYPES).map(|rank| Type::new(dice, rank)).collect(),
            constants: ['A', 'B', 'C'].map(|name| constant(dice, name)).into(),
            tests: (0..TEST_CLASSES.len() * TESTS_PER_CLASS).map(|_| terms::tested(dice)).collect(),
        }
    }

    /// A copy whose sources differ by one edit.
    pub fn edited(&self, dice: &mut Dice) -> Self {
        let mut edited = self.clone();
        while edited.sources() == self.sources() {
            match dice.below(24) {
                0 => edited.constants.insert(dice.below(4), constant(dice, 'D')),
                1 => edited.constants.truncate(2),
                2 => edited.constants[0] = constant(dice, 'A'),
                3 => swap_two(dice, &mut edited.constants),
                4 => edited.tests[dice.below(self.tests.len())] = terms::wrapped(dice, TYPES),
                5..9 => edited.types[dice.below(INTERFACES)].edit(dice),
                _ => edited.types[INTERFACES + dice.below(TYPES - INTERFACES)].edit(dice),
            }
        }
        edited
    }

    /// Each file's name and text.
    pub fn sources(&self) -> Vec<(&'static str, String)> {
        let Self { package, .. } = self;
        let types = format!(
            "package {package}; {IMPORTS}\n\
             interface Marker {{}}\n\
             enum E {{ {}; final int n; E(int n) {{ this.n = n; }} int weight() {{ return n; }} }}\n\
             class Switch {{ static int on(E e) {{ switch (e) {{ case A: return 1; }} return 2; }} }}\n\
             {}",
            self.constants.join(", "),
            self.types.iter().map(Type::source).collect::<String>(),
        );
        let tests = TEST_CLASSES.into_iter().zip(self.tests.chunks(TESTS_PER_CLASS)).map(|(class, tests)| {
            let method = |(number, term)| {
                let check = format!("Check.same(\"{package}.{class}.t{number}\", {term});");
                format!("  @org.junit.Test public void t{number}() throws Exception {{ {check} }}\n")
            };
            let methods: String = tests.iter().enumerate().map(method).collect();
            (class, format!("package {package}; {IMPORTS}\npublic class {class} {{\n{methods}}}\n"))
        });
        tests.chain([("Types", types)]).collect()
    }
}
