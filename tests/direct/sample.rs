//! A small project: two methods, and a test for each.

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

    /// Makes `totals` fail.
    pub fn break_total(&self) {
        self.edit(CART, "price * 2", "price * 3");
    }
}
