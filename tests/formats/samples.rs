//! Small reports.

use testsift::report::model::{Change, Group, Method, Report, SelectionTotals, Share, Status, Test};

/// Each means something in HTML, Markdown, XML or the page's template.
pub const HOSTILE: [&str; 14] = [
    "</script><script>document.title='taken'</script>",
    "<!--<script>",
    "<img src=x onerror=document.title='taken'>",
    "`a` ``b`` ```",
    "a|b\\|c\\",
    "@octocat fixes #1 :smile: https://example.invalid",
    "<init>",
    "adds  two *items* to [a](cart) _now_",
    "]]> &amp; \"quoted\" 'too'",
    "</details>",
    " padded ",
    "/* SCRIPT */ HEADLINE \"DATA\"",
    "日本語 😀",
    "line\r\nbreak\u{0}\u{1b}[31m\u{85}",
];

/// As every format shows a name.
pub fn shown(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

/// 3 of 30 tests are selected, and cover 3 of 4 methods.
pub fn shop() -> Report {
    let methods = vec![
        method("Cart", "add(Item)", Change::Changed, 120, 2),
        method("Cart", "clear()", Change::Removed, 10, 0),
        method("Cart", "total()", Change::Changed, 60, 1),
        method("Invoice", "print()", Change::Added, 90, 1),
        method("Invoice", "refund(Money)", Change::Added, 30, 0),
    ];
    let selected = |name, reason, covers: &[u32], cumulative, essential| Test {
        status: Status::Passed,
        covers: covers.into(),
        cumulative: Some(cumulative),
        essential,
        ..skipped(name, reason)
    };
    let mut tests = vec![
        selected("shop.InvoiceTest#prints()", "new test", &[3], 1, true),
        selected("shop.CartTest#totals()", "Cart.add(Item) changed", &[2, 0], 3, true),
        selected("shop.CartTest#adds()", "Cart.add(Item) changed", &[0], 3, false),
    ];
    tests.extend((10..37).map(|n| skipped(&format!("shop.ShippingTest#zone{n}()"), "nothing changed")));
    Report {
        baseline: Some("main".into()),
        change_coverage: Share { covered: 3, total: 4 },
        method_coverage: Share { covered: 40, total: 60 },
        selection: SelectionTotals {
            selected: 3,
            total: 30,
            selected_micros: 3_000_000,
            skipped_micros: 27_000_000,
        },
        packages: vec![group("", "shop", None, 3, 4)],
        classes: vec![group("", "shop", Some("Cart"), 2, 2), group("", "shop", Some("Invoice"), 1, 2)],
        methods,
        tests,
        ..Report::default()
    }
}

pub fn predicted() -> Report {
    let mut report = Report { predicted: true, ..shop() };
    report.tests.iter_mut().take(3).for_each(|test| test.status = Status::Pending);
    report
}

/// Has the name in every place that takes one.
pub fn named(name: &str) -> Report {
    let method = |tests| Method {
        module: name.into(),
        package: name.into(),
        signature: name.into(),
        file: Some(name.into()),
        line: None,
        ..method(name, name, Change::Changed, 10, tests)
    };
    let test = |status, cumulative| Test {
        task: name.into(),
        status,
        covers: vec![1],
        cumulative,
        ..skipped(&format!("Names#{name}"), name)
    };
    Report {
        baseline: Some(name.into()),
        notes: vec![name.into()],
        change_coverage: Share { covered: 1, total: 2 },
        methods: vec![method(0), method(1)],
        packages: vec![group(name, name, None, 1, 2)],
        classes: vec![group(name, name, Some(name), 1, 2)],
        tests: vec![Test { essential: true, ..test(Status::Failed, Some(1)) }, test(Status::Skipped, None)],
        ..Report::default()
    }
}

pub fn skipped(name: &str, reason: &str) -> Test {
    Test {
        invocations: 1,
        owner: String::new(),
        name: name.into(),
        task: "test".into(),
        status: Status::Skipped,
        reason: reason.into(),
        micros: 1_000_000,
        covers: Vec::new(),
        cumulative: None,
        essential: false,
    }
}

fn method(class: &str, member: &str, change: Change, size: u32, tests: usize) -> Method {
    Method {
        change,
        module: String::new(),
        package: "shop".into(),
        class: class.into(),
        signature: format!("{class}.{member}"),
        file: Some(format!("shop/{class}.java")),
        line: Some(42),
        size,
        tests,
    }
}

fn group(module: &str, package: &str, class: Option<&str>, covered: usize, total: usize) -> Group {
    Group {
        module: module.into(),
        package: package.into(),
        class: class.map(Into::into),
        coverage: Share { covered, total },
    }
}
