//! Which methods count as changed, and which of them as covered.

use libtest_mimic::Trial;
use serde_json::json;

use crate::project::Project;
use crate::sample::CART;

pub fn trials() -> Vec<Trial> {
    trials![
        only_code_that_somebody_wrote_counts,
        a_failing_test_covers_nothing,
        a_change_inside_a_lambda_is_covered_only_by_running_it,
        a_change_to_the_fields_of_an_anonymous_class_is_covered_by_its_method,
        an_initialiser_is_covered_by_its_users_and_another_tests_work_is_not,
        the_project_coverage_includes_skipped_tests,
    ]
}

fn only_code_that_somebody_wrote_counts() {
    let project = Project::sample_with("", "class Old { void gone() {} } // more");
    project.build().assert(2, &[]);
    project.edit("src/CartTest.java", "assertEquals(6,", "assertEquals(\"total\", 6,");
    let added = "enum Size { S } record Point(int x) { int twice() { return 2 * x; } } interface Till { void pay(); }
        class Name implements Comparable<Name> { class Part {} public int compareTo(Name other) { return 0; } }";
    project.edit(CART, "void gone() {} } // more", &format!("}} {added}"));
    project.build().assert(1, &[]);
    let expected = [
        "added Name.compareTo(Name) 0",
        "removed Old.gone() 0",
        "added Point.twice() 0",
        "added new Point(int) 0",
        "added the static initialiser of Size 0",
    ];
    assert_eq!(project.changes(&[]), expected);
    assert_eq!(project.report(&[])["changeCoverage"], json!({"covered": 0, "total": 4}));
}

fn a_failing_test_covers_nothing() {
    let project = Project::recorded_sample();
    project.break_total();
    project.build().assert(1, &["totals"]);
    assert_eq!(project.changes(&[]), ["changed Cart.total(int) 0"]);
    assert_eq!(project.report(&[])["tests"][0]["status"], "failed");
}

fn a_change_inside_a_lambda_is_covered_only_by_running_it() {
    let project = Project::sample_with(
        "@Test public void makes() { assertNotNull(Later.made()); }
        @Test public void makesAndRuns() { Later.run().run(); }
        @Test public void onlyMakes() { assertNotNull(Later.run()); }",
        "class Later {
            static Runnable made() { return () -> Math.abs(1); }
            static Runnable run() { return () -> Math.abs(2); }
        }",
    );
    project.build().assert(5, &[]);
    project.edit(CART, "abs(1)", "abs(3)");
    project.edit(CART, "abs(2)", "abs(4)");
    project.build().assert(1, &[]);
    assert_eq!(project.changes(&[]), ["changed Later.made() 0", "changed Later.run() 1"]);
}

fn a_change_to_the_fields_of_an_anonymous_class_is_covered_by_its_method() {
    let project = Project::sample_with(
        "@Test public void makes() { assertNotNull(Maker.make()); }",
        "class Maker { static Object make() { return new Object() { int spare; }; } }",
    );
    project.build().assert(3, &[]);
    project.edit(CART, "int spare", "long spare");
    project.build();
    assert_eq!(project.changes(&[]), ["changed Maker.make() 1"]);
}

fn an_initialiser_is_covered_by_its_users_and_another_tests_work_is_not() {
    let project = Project::sample_with(
        "@Test public void reads() { assertTrue(Fees.usual > 0); }
        @Test public void readsToo() { assertTrue(Fees.usual > 0); }
        @Test public void asks() { assertNotNull(Lazy.get()); }
        @Test public void asksToo() { assertNotNull(Lazy.get()); }",
        "class Fees { static int usual = first(); static int first() { return 10; } }
        class Lazy {
            static String value;
            static String get() { if (value == null) value = load(); return value; }
            static String load() { return \"old\"; }
        }",
    );
    project.build().assert(6, &[]);
    project.edit(CART, "return 10;", "return 11;");
    project.edit(CART, "\"old\"", "\"new\"");
    project.build().assert(4, &[]);
    assert_eq!(project.changes(&[]), ["changed Fees.first() 2", "changed Lazy.load() 1"]);
}

fn the_project_coverage_includes_skipped_tests() {
    let project = Project::sample_with("", "class Unused { void idle() {} }");
    project.build().assert(2, &[]);
    project.rewrite_total();
    project.build().assert(1, &[]);
    assert_eq!(project.report(&[])["methodCoverage"], json!({"covered": 2, "total": 3}));
}
