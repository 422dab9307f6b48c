//! A small project: two methods, and a test for each.

use serde_json::Value;

use crate::project::Project;

pub const CART: &str = "src/Cart.java";

impl Project {
    /// Compiled, with `tests` added to `CartTest` and `classes` to its package.
    pub fn sample_with(tests: &str, classes: &str) -> Self {
        let project = Self::new();
        let cart = "package shop;
            class Cart {
                static int total(int price) { return price * 2; }
                static String label() { return \"cart\"; }
            }";
        project.write(CART, format!("{cart}\n{classes}"));
        let test = "package shop;
            import static org.junit.Assert.*;
            import org.junit.Test;
            public class CartTest {
                @Test public void totals() { assertEquals(6, Cart.total(3)); }
                @Test public void labels() { assertEquals(\"cart\", Cart.label()); }";
        project.write("src/CartTest.java", format!("{test}\n{tests}\n}}"));
        project.compile();
        project
    }

    pub fn sample() -> Self {
        Self::sample_with("", "")
    }

    pub fn recorded_sample() -> Self {
        let project = Self::sample();
        project.build().assert(2, &[]);
        project
    }

    /// Changes `Cart.total`, and not its result.
    pub fn rewrite_total(&self) {
        self.edit(CART, "price * 2", "price + price");
    }

    /// `testsift report OPTIONS` as JSON.
    pub fn report(&self, options: &[&str]) -> Value {
        serde_json::from_str(&self.testsift(&[&["report", "--format=json"], options].concat()).success())
            .unwrap()
    }

    /// The report's methods, each as `CHANGE SIGNATURE TESTS`.
    pub fn changes(&self, options: &[&str]) -> Vec<String> {
        let line =
            |it: &Value| format!("{} {} {}", it["change"], it["signature"], it["tests"]).replace('"', "");
        self.report(options)["methods"].as_array().unwrap().iter().map(line).collect()
    }

    /// Makes `totals` fail.
    pub fn break_total(&self) {
        self.edit(CART, "price * 2", "price * 3");
    }
}
