//! Classes that are hard to read or to probe.

use std::fs;

use libtest_mimic::Trial;

use crate::project::Project;
use crate::sample::CART;

pub fn trials() -> Vec<Trial> {
    trials![
        a_change_to_a_method_too_large_for_a_probe_is_seen,
        a_lone_surrogate_in_an_annotation_is_told_from_another,
        a_class_that_becomes_unreadable_runs_its_tests,
        an_unreadable_class_runs_the_test_that_asked_for_it_once_it_is_mended,
    ]
}

/// A version from the future, a cut, and a constant of no known kind.
const DAMAGES: [fn(&mut Vec<u8>); 3] =
    [|class| class[7] = 200, |class| class.truncate(class.len() / 2), |class| class[10] = 99];

fn a_change_to_a_method_too_large_for_a_probe_is_seen() {
    // Three bytes each and two to return: one short of the 65,535 that a method may have.
    let steps = 21_844;
    let test = |name| format!("@Test public void {name}() {{ assertEquals({steps}, Large.count(0)); }}");
    let project = Project::sample_with(
        &(test("counts") + &test("countsAgain")),
        &format!("class Large {{ static int count(int n) {{ {} return n; }} }}", "n++;".repeat(steps)),
    );
    project.build().assert(4, &[]);
    project.build().assert(0, &[]);
    project.edit(CART, "n++;", "n--;");
    assert_eq!(
        Vec::from_iter(project.build().failed),
        ["counts(shop.CartTest)", "countsAgain(shop.CartTest)"]
    );
}

fn a_lone_surrogate_in_an_annotation_is_told_from_another() {
    let project = Project::sample_with(
        "@Test public void readsTheNote() {
            assertEquals(0xd800, Noted.class.getAnnotation(Note.class).value().charAt(0));
        }",
        r#"@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
        @interface Note { String value(); }
        @Note("\ud800") class Noted {}"#,
    );
    project.build().assert(3, &[]);
    project.build().assert(0, &[]);
    project.edit(CART, "ud800", "ud801");
    project.build().assert(1, &["readsTheNote"]);
}

fn damaged(class: &[u8], damage: fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut class = class.to_vec();
    damage(&mut class);
    class
}

fn a_class_that_becomes_unreadable_runs_its_tests() {
    let project = Project::recorded_sample();
    let file = "classes/shop/Cart.class";
    let class = fs::read(project.path(file)).unwrap();
    for damage in DAMAGES {
        project.write(file, damaged(&class, damage));
        project.build().assert(2, &["labels", "totals"]);
    }
}

fn an_unreadable_class_runs_the_test_that_asked_for_it_once_it_is_mended() {
    let project = Project::sample_with(
        r#"@Test(expected = LinkageError.class)
        public void findsNoPlugin() throws Exception { Class.forName("shop.Plugin"); }"#,
        "class Plugin {}",
    );
    let file = "classes/shop/Plugin.class";
    let class = fs::read(project.path(file)).unwrap();
    for damage in DAMAGES {
        project.write(file, damaged(&class, damage));
        project.build().assert(3, &[]);
        project.build().assert(0, &[]);
        project.write(file, &class);
        assert_eq!(Vec::from_iter(project.build().failed), ["findsNoPlugin(shop.CartTest)"]);
        project.testsift(&["clean"]).success();
    }
}
