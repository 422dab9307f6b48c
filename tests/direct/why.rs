//! `testsift why`, and the setting that it suggests.

use libtest_mimic::Trial;

use crate::project::Project;
use crate::sample::CART;
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        the_reason_follows_a_test_from_new_to_skipped_to_changed_to_failed,
        a_change_in_a_shared_scope_names_the_scope,
        names_match_as_people_type_them_and_a_typo_gets_a_suggestion,
        the_suggested_line_lets_a_test_that_starts_a_process_be_skipped,
        a_misspelt_setting_is_named_with_its_line,
    ]
}

fn why(project: &Project, test: &str) -> String {
    project.testsift(&["why", test]).success()
}

fn the_reason_follows_a_test_from_new_to_skipped_to_changed_to_failed() {
    let project = Project::recorded_sample();
    assert_says(&why(&project, "totals"), "last build  selected it: no pass of it was recorded");
    assert_says(&why(&project, "totals"), "next build  skips it: it passed on ");
    project.break_total();
    assert_says(&why(&project, "totals"), "next build  runs it: this changed: Cart.total(int)");
    project.build().assert(1, &["totals"]);
    assert_says(&why(&project, "totals"), "next build  runs it: it failed last time");
    assert_says(&why(&project, "labels"), "last build  skipped it: it passed on ");
}

fn a_change_in_a_shared_scope_names_the_scope() {
    let project = Project::sample_with(
        "@Test public void readsTheFee() { assertEquals(2, Fees.usual); }",
        "class Fees { static int usual = Cart.total(1); }",
    );
    project.build().assert(3, &[]);
    project.break_total();
    let reason = "Cart.total(int), which it uses through the static initialiser of Fees";
    assert_says(&why(&project, "readsTheFee"), reason);
}

fn names_match_as_people_type_them_and_a_typo_gets_a_suggestion() {
    let project = Project::recorded_sample();
    let found = |name| why(&project, name).lines().filter(|line| line.starts_with("shop.CartTest#")).count();
    for name in ["CartTest.totals", "CartTest#totals", "shop.CartTest#totals()", "shop.CartTest.totals"] {
        assert_eq!(found(name), 1, "{name}");
    }
    for name in ["CartTest", "shop.CartTest", "shop/CartTest"] {
        assert_eq!(found(name), 2, "{name}");
    }
    let error = |name| project.testsift(&["why", name]).error();
    assert_says(&error("CartTest.totlas"), "did you mean shop.CartTest#totals");
    assert_eq!(error("Warehouse"), "error: no recorded test is named Warehouse\n");
}

fn the_suggested_line_lets_a_test_that_starts_a_process_be_skipped() {
    let project = Project::sample_with(
        r#"@Test public void starts() throws Exception {
            assertEquals(0, new ProcessBuilder("true").start().waitFor());
        }"#,
        "class Unused { int number() { return 1; } }",
    );
    project.build().assert(3, &[]);
    project.edit(CART, "return 1;", "return 2;");
    project.build().assert(1, &[]);

    let line = r#"independent = ["true"]"#;
    assert_says(&why(&project, "starts"), &format!("put `{line}` in testsift.toml"));
    project.write("testsift.toml", line);
    project.build();
    project.edit(CART, "return 2;", "return 3;");
    project.build().assert(0, &[]);

    project.write("testsift.toml", "");
    project.build().assert(1, &[]);
}

fn a_misspelt_setting_is_named_with_its_line() {
    let project = Project::sample();
    project.write("testsift.toml", "# Ours\n\nindependant = ['git']\n");
    assert_says(&project.try_select().error(), "testsift.toml, line 3: unknown field `independant`");
}
