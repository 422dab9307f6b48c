//! `testsift why`, the setting that it suggests, and `testsift who`.

use libtest_mimic::Trial;

use crate::project::Project;
use crate::sample::CART;
use crate::tools::assert_says;

pub fn trials() -> Vec<Trial> {
    trials![
        the_reason_follows_a_test_from_new_to_skipped_to_changed_to_failed,
        a_change_in_a_shared_scope_names_the_scope,
        the_call_path_follows_interfaces_lambdas_and_callbacks,
        who_lists_the_tests_of_a_method_however_it_is_typed,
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
    let path = "CartTest.readsTheFee() → the static initialiser of Fees → Cart.total(int) (inferred)";
    assert_says(&why(&project, "readsTheFee"), path);
}

fn the_call_path_follows_interfaces_lambdas_and_callbacks() {
    let project = Project::sample_with(
        r#"@Test public void pays() { Till till = new Card(); assertEquals(2, till.pay(false)); }
        @Test public void prints() { assertEquals("2", String.valueOf(new Card())); }"#,
        "interface Till { int pay(boolean now); }
        class Card implements Till {
            public int pay(boolean now) { return now ? direct() : later().getAsInt(); }
            int direct() { return Cart.total(1); }
            java.util.function.IntSupplier later() { return () -> fee(); }
            int fee() { return Cart.total(1); }
            public String toString() { return Integer.toString(fee()); }
        }",
    );
    project.build().assert(4, &[]);
    project.rewrite_total();
    // `direct` is the shorter way, and did not run.
    let path = "CartTest.pays() → Card.pay(boolean) → Card.later() → Card.fee() → Cart.total(int) (inferred)";
    assert_says(&why(&project, "pays"), path);
    project.build().assert(3, &[]);
    assert_says(&why(&project, "pays"), path);
    assert_says(
        &why(&project, "prints"),
        "CartTest.prints() → … → Card.toString() → Card.fee() → Cart.total",
    );
}

fn who_lists_the_tests_of_a_method_however_it_is_typed() {
    let project = Project::sample_with(
        "@Test public void taxes() { assertEquals(2, new Tax(1).on(1)); }",
        "class Tax { Tax(int rate) {} int on(int n) { return Cart.total(n); } int on(long n, char c) { return 0; }
            void at(java.util.Date day) {} void at(java.sql.Date day) {} void all(java.util.Map<String, int[]> rates, String... names) {} }",
    );
    project.build().assert(3, &[]);
    let who = |name| project.testsift(&["who", name]);
    for name in ["Cart.total", "Cart#total", "shop.Cart.total(int)", "total"] {
        let expected =
            "Cart.total(int) in shop: 2 tests\n  shop.CartTest#taxes()\n  shop.CartTest#totals()\n";
        assert_eq!(who(name).success().replace("()", ""), expected.replace("()", ""), "{name}");
    }
    assert_eq!(who("Tax.on(long,char)").success(), "Tax.on(long, char) in shop: no test\n");
    for name in
        ["at(java.sql.Date)", "all(Map, String[])", "all(final Map<String, int[]> rates, String... names)"]
    {
        assert_eq!(who(name).success().lines().count(), 1, "{name}");
    }
    assert_says(&who("new Tax").success(), "new Tax(int) in shop: 1 test");
    assert_says(&who("Cart.totla").error(), "did you mean shop.Cart.total(int)");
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
