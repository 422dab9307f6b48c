use pulldown_cmark::{Event, Options, Parser};
use testsift::report::markdown::render;
use testsift::report::model::{Report, Status};

use crate::large;
use crate::samples::{HOSTILE, named, predicted, shop, shown};

const GITHUB_COMMENT_LIMIT: usize = 65_536;

#[test]
fn gives_the_headlines_and_then_the_uncovered_methods() {
    let expected = "\
## testsift

- **Change coverage:** 3 of 4 covered (75%)
- **Changes:** 2 methods changed, 2 added, 1 removed since `main`
- **Selection:** 3 of 30 tests selected, 90% saved; about 27s saved (90% of 30s)
- **All methods:** 40 of 60 covered (66.7%)

### Not covered: 1 method

| Method | Change | Source |
|---|---|---|
| `Invoice.refund(Money)` | added | `shop/Invoice.java:42` |
";
    let text = render(&shop()).unwrap();
    assert_eq!(&text[..expected.len()], expected);
    assert!(text.contains("| `Invoice` | `shop` | 1 of 2 covered (50%) |\n| `Cart` |"), "{text}");
    assert!(text.contains("| `Cart.add(Item) changed` | 2 | 2s |\n| `new test` | 1 | 1s |"), "{text}");
    assert!(!text.contains("left out") && !text.contains("redicted"), "{text}");
}

#[test]
fn a_prediction_is_labelled() {
    let text = render(&predicted()).unwrap();
    assert!(text.contains("**Predicted change coverage:** 3 of 4"), "{text}");
    assert!(text.contains("### Predicted to be uncovered"), "{text}");
}

#[test]
fn notes_come_before_the_methods() {
    let text = render(&Report { notes: vec!["web is left out".into()], ..shop() }).unwrap();
    assert!(text.contains("| `web is left out` |\n\n### Not covered"), "{text}");
}

#[test]
fn a_first_build_has_no_tables() {
    let text = render(&Report::default()).unwrap();
    assert!(text.contains("no baseline") && !text.contains('|'), "{text}");
}

#[test]
fn a_long_table_says_what_it_leaves_out() {
    let text = render(&large::report(1000)).unwrap();
    assert!(text.contains("### Not covered: 286 methods"), "{text}");
    assert!(text.contains("_236 rows left out."), "{text}");
}

#[test]
fn fits_in_a_comment_whatever_the_names() {
    for long in ["😀", "`", "|"].map(|piece| piece.repeat(1000)) {
        let mut report = Report { baseline: Some(long.repeat(100)), ..large::report(1000) };
        report.methods.iter_mut().for_each(|method| method.signature = long.clone());
        report.methods.iter_mut().for_each(|method| method.module = long.clone());
        report.notes = vec![long.clone(); 100];
        report.classes.iter_mut().for_each(|class| class.module = long.clone());
        for test in &mut report.tests {
            test.status = Status::Failed;
            test.reason += &long;
        }
        assert!(render(&report).unwrap().len() <= GITHUB_COMMENT_LIMIT);
    }
}

/// The document parses as it does with a plain name, but for the text of its code spans.
#[test]
fn names_stay_text() {
    let events = |name: &str| -> Vec<_> {
        let text = render(&named(name)).unwrap();
        Parser::new_ext(&text, Options::ENABLE_TABLES).map(Event::into_static).collect()
    };
    for name in HOSTILE {
        let expected = events("PLAIN").into_iter().map(|event| match event {
            Event::Code(code) => Event::Code(code.replace("PLAIN", &shown(name)).into()),
            other => other,
        });
        assert_eq!(events(name), expected.collect::<Vec<_>>(), "{name}");
    }
}
