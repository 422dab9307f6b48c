//! Numbers, durations and Java names as people read them.

use testsift_classfile::split_descriptor;

use crate::fingerprint::{LAMBDA_MARK, LOCAL_MARK};

pub fn number(n: usize) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn count(n: usize, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(n))
}

pub fn duration(micros: u64) -> String {
    match micros / 1_000_000 {
        0 => format!("{}ms", micros / 1000),
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}

pub fn commit(hash: &str) -> &str {
    hash.get(..10).unwrap_or(hash)
}

pub fn when(unix_seconds: i64, hash: Option<&str>) -> String {
    let time = jiff::Timestamp::from_second(unix_seconds).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC");
    format!("{time}{}", hash.map(|hash| format!(" at commit {}", commit(hash))).unwrap_or_default())
}

/// The first few items, and how many follow. Signatures hold commas, so semicolons part them.
pub fn some_of(items: &[impl AsRef<str>], shown: usize) -> String {
    let (named, others) = items.split_at(items.len().min(shown));
    let more = if others.is_empty() { String::new() } else { format!("; and {} more", number(others.len())) };
    named.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("; ") + &more
}

pub fn module(folder: &str) -> String {
    if folder.is_empty() { "the root module".into() } else { format!("the module {folder}") }
}

/// Keeps a name from a user's code from moving the cursor or starting a line.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

pub fn dotted(class: &str) -> String {
    class.replace('/', ".")
}

pub fn package(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

/// A stable class name without its package: `Order.Line`, or `an anonymous class in Order.total()`.
pub fn class(stable: &str) -> String {
    let mut parts = stable.splitn(3, LOCAL_MARK);
    let outer = parts.next().unwrap_or_default();
    match parts.next() {
        None => outer.rsplit('/').next().unwrap_or_default().replace('$', "."),
        Some("") => format!("an anonymous class in {}", class(outer)),
        Some(key) => format!("an anonymous class in {}", method(outer, key)),
    }
}

/// A method as its source declares it. A lambda, or a method of an anonymous class, goes by the
/// method that holds it.
pub fn method(stable_class: &str, key: &str) -> String {
    if is_in_initialiser(stable_class) {
        return format!("an anonymous class in {}", class(source_method(stable_class, key).0));
    }
    let (owner, key) = source_method(stable_class, key);
    let (name, parameters) = (key.split('(').next().unwrap_or(key), parameters(key, class));
    match name {
        "<clinit>" => format!("the static initialiser of {}", class(owner)),
        "<init>" => format!("new {}({})", class(owner), parameters.join(", ")),
        _ => format!("{}.{name}({})", class(owner), parameters.join(", ")),
    }
}

/// Whether an initialiser, static or not, declares the class.
pub fn is_in_initialiser(stable_class: &str) -> bool {
    stable_class.split(LOCAL_MARK).nth(1) == Some("")
}

pub fn source_method<'a>(stable_class: &'a str, key: &'a str) -> (&'a str, &'a str) {
    let mut parts = stable_class.splitn(3, LOCAL_MARK);
    let owner = parts.next().unwrap_or_default();
    let key = match parts.next() {
        Some("") => "<clinit>()V",
        Some(holder) => holder,
        None => key,
    };
    (owner, key.split(LAMBDA_MARK).next().unwrap_or(key))
}

/// The types of a method's parameters, with each class as `class` names it.
pub fn parameters(key: &str, class: fn(&str) -> String) -> Vec<String> {
    let descriptor = &key[key.find('(').unwrap_or(key.len())..];
    split_descriptor(descriptor).0.into_iter().map(|parameter| type_name(parameter, class)).collect()
}

fn type_name(descriptor: &str, class: fn(&str) -> String) -> String {
    match descriptor {
        "B" => "byte".into(),
        "C" => "char".into(),
        "D" => "double".into(),
        "F" => "float".into(),
        "I" => "int".into(),
        "J" => "long".into(),
        "S" => "short".into(),
        "Z" => "boolean".into(),
        _ => match descriptor.strip_prefix('[') {
            Some(element) => type_name(element, class) + "[]",
            None => class(descriptor.strip_prefix('L').unwrap_or(descriptor).trim_end_matches(';')),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_read_as_in_the_source() {
        assert_eq!(method("a/Order$Line", "add(I[[La/LLM;J)V"), "Order.Line.add(int, LLM[][], long)");
        assert_eq!(method("a/Order", "<init>()V"), "new Order()");
        assert_eq!(method("a/Order", &format!("total()I{LAMBDA_MARK}0")), "Order.total()");
        assert_eq!(method(&format!("a/Order{LOCAL_MARK}total()I{LOCAL_MARK}0"), "run()V"), "Order.total()");
        assert_eq!(
            method(&format!("a/Order{LOCAL_MARK}{LOCAL_MARK}0"), "run()V"),
            "an anonymous class in Order"
        );
    }

    #[test]
    fn amounts_are_short() {
        assert_eq!(count(4692, "test"), "4,692 tests");
        assert_eq!((count(1, "class"), count(2, "class")), ("1 class".into(), "2 classes".into()));
        assert_eq!(
            [duration(4_500), duration(112_000_000), duration(3_720_000_000)],
            ["4ms", "1m 52s", "1h 2m"]
        );
    }
}
