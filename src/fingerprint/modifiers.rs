//! Changes of modifiers that running code cannot observe.
//!
//! Visibility and `final` only decide whether code links and what overrides what, and `transient` is for
//! reflection, which has fingerprints of its own. A member's fingerprint holds these flags as they are, so a
//! recorded one tells which it had.

use testsift_classfile::flag::{FINAL, INTERFACE, PRIVATE, PUBLIC, STATIC};

use super::{Class, Code, Fingerprint, Input, Member};

const PROTECTED: u16 = 0x0004;
/// A field's. On a method this bit means `varargs`.
const TRANSIENT: u16 = 0x0080;
/// The bits of a member's fingerprint that are its flags.
pub const MODIFIERS: Fingerprint = (PUBLIC | PRIVATE | PROTECTED | FINAL | TRANSIENT) as Fingerprint;

/// `fingerprint`, with the bits that [`MODIFIERS`] reserves taken from `flags`.
pub fn with_modifiers(fingerprint: Fingerprint, flags: impl Into<Fingerprint>) -> Fingerprint {
    fingerprint & !MODIFIERS | flags.into() & MODIFIERS
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

impl Visibility {
    fn of(flags: u16) -> Self {
        match flags & (PUBLIC | PROTECTED | PRIVATE) {
            PUBLIC => Self::Public,
            PROTECTED => Self::Protected,
            PRIVATE => Self::Private,
            _ => Self::Package,
        }
    }
}

impl Code {
    /// Whether code that ran when the input had the fingerprint `recorded` does the same with `current`.
    pub fn acts_alike(&self, input: &Input, recorded: Fingerprint, current: Fingerprint) -> bool {
        let differing = recorded ^ current;
        differing == 0 || differing & !MODIFIERS == 0 && self.tolerates(input, differing as u16) == Some(true)
    }

    fn tolerates(&self, input: &Input, differing: u16) -> Option<bool> {
        let lineage = |class| self.known(self.lineage(self.actual(class)));
        let (name, class, member) = match input {
            Input::Method { class, key } | Input::Dispatch { class, key } => {
                lineage(class).find_map(|(name, class)| Some((name, class, self.method(name, key)?)))?
            }
            Input::Field { class, name: field } => lineage(class).find_map(|(name, class)| {
                Some((name, class, class.fields.iter().find(|own| own.name == *field)?))
            })?,
            _ => return None,
        };
        let (old, new) = (Visibility::of(member.flags ^ differing), Visibility::of(member.flags));
        let became_final = differing & member.flags & FINAL != 0;
        let is_reachable = new >= old || new != Visibility::Private && self.is_hidden(name);
        Some(match input {
            // Only the classes of its own source file can assign a private field, and the compiler has checked those.
            Input::Field { .. } => is_reachable && (!became_final || old == Visibility::Private),
            _ if differing & TRANSIENT != 0 => false,
            _ if member.is(STATIC) || member.name.starts_with("<init>") => is_reachable,
            _ => new >= old && !became_final && (new == old || self.overrides_alike(name, class, member)),
        })
    }

    /// Whether no other package can name the class, or one that inherits its members.
    fn is_hidden(&self, name: &str) -> bool {
        self.known(self.with_subtypes(name)).all(|(_, class)| !class.is(PUBLIC) && class.unreadable.is_none())
    }

    /// Whether the method's visibility has no say in where a call lands.
    fn overrides_alike(&self, name: &str, class: &Class, method: &Member) -> bool {
        let relatives = self.with_subtypes(name).into_iter().flat_map(|subtype| self.lineage(subtype));
        let rivals = |(other, class): (&str, &Class)| {
            other != name
                && (class.unreadable.is_some() || class.methods.iter().any(|own| own.name == method.name))
        };
        !class.is(INTERFACE) && !self.known(relatives.collect()).any(rivals)
    }
}

/// A compiler refuses most of these changes. They reach a test where a class that uses the member is stale.
#[cfg(test)]
mod tests {
    use super::super::digest::Digest;
    use super::*;

    const PACKAGE: u16 = 0;

    /// `A` declares the member, which is a method if it has a descriptor, and `B` extends `A`.
    fn acts_alike([a, b]: [u16; 2], name: &str, old: u16, new: u16) -> bool {
        let body = Digest { hash: with_modifiers(1 << 40, new), numbered: Vec::new() };
        let member = vec![Member { name: name.into(), flags: new, body, ..Member::default() }];
        let (class, name) = ("A".to_owned(), name.to_owned());
        let (declarer, input) = match name.contains('(') {
            true => (Class { methods: member, ..Class::default() }, Input::Method { class, key: name }),
            false => (Class { fields: member, ..Class::default() }, Input::Field { class, name }),
        };
        let heir = Class { flags: b, supertypes: vec!["A".into()], ..Class::default() };
        let classes = [("A".into(), Class { flags: a, ..declarer }), ("B".into(), heir)];
        let [old, new] = [old, new].map(|flags| with_modifiers(1 << 40, flags));
        Code::new(classes.into_iter().collect()).acts_alike(&input, old, new)
    }

    #[test]
    fn a_member_may_lose_visibility_only_where_no_other_package_could_reach_it() {
        for (name, kind) in [("field", 0), ("<init>()V", 0), ("make()V", STATIC)] {
            assert!(acts_alike([PACKAGE, PACKAGE], name, kind | PUBLIC, kind));
            assert!(!acts_alike([PACKAGE, PACKAGE], name, kind, kind | PRIVATE));
            assert!(!acts_alike([PUBLIC, PACKAGE], name, kind | PUBLIC, kind | PROTECTED));
            assert!(!acts_alike([PACKAGE, PUBLIC], name, kind | PUBLIC, kind));
        }
        // It may implement an interface.
        assert!(!acts_alike([PACKAGE, PACKAGE], "run()V", PUBLIC, PACKAGE));
    }

    #[test]
    fn a_member_may_become_final_only_if_no_other_source_could_assign_or_override_it() {
        let becomes_final = |name, flags| acts_alike([PUBLIC, PUBLIC], name, flags, flags | FINAL);
        assert!(becomes_final("field", PRIVATE) && becomes_final("make()V", STATIC));
        assert!(!becomes_final("field", PACKAGE) && !becomes_final("run()V", PUBLIC));
    }

    #[test]
    fn varargs_is_a_change_and_transient_is_none() {
        assert!(!acts_alike([PUBLIC, PUBLIC], "make([I)V", STATIC, STATIC | TRANSIENT));
        assert!(acts_alike([PUBLIC, PUBLIC], "field", PUBLIC, PUBLIC | TRANSIENT));
    }
}
