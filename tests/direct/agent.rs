//! The agent as a guest in the user's JVM.

use libtest_mimic::Trial;

use crate::project::{Project, Report};

pub fn trials() -> Vec<Trial> {
    trials![a_strict_jvm_prints_the_same_with_the_agent_as_without, loading_the_agent_twice_is_harmless]
}

fn a_strict_jvm_prints_the_same_with_the_agent_as_without() {
    let mut project = Project::sample_with(
        r#"@Test public void reachesTheHooks() throws Exception {
            java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("src/Cart.java"));
            assertFalse(new java.io.File("missing").exists());
            assertNull(Cart.class.getResource("missing"));
            assertNull(System.getenv("MISSING"));
            assertNull(System.getProperty("missing"));
            assertEquals(2, Class.forName("shop.Cart").getDeclaredMethods().length);
            Thread worker = new Thread(() -> Prices.of(1));
            worker.start();
            worker.join();
            assertEquals(2, Prices.of(1));
        }"#,
        "class Prices {
            static final java.util.Map<Integer, Integer> KNOWN = new java.util.HashMap<>();
            static int of(int item) { return KNOWN.computeIfAbsent(item, Cart::total); }
        }",
    );
    project.jvm_args = vec!["-Xverify:all".into(), "-Xcheck:jni".into()];
    let timeless = |report: &Report| {
        Vec::from_iter(report.output.lines().filter(|line| !line.starts_with("Time: ")).map(String::from))
    };
    let (traced, run) = project.run_unrecorded();
    traced.assert(3, &[]);
    assert_eq!(timeless(&traced), timeless(&project.junit(&[], &["shop.CartTest".into()])));
    project.record(&run.unwrap(), &traced).success();
    project.build().assert(0, &[]);
}

fn loading_the_agent_twice_is_harmless() {
    let project = Project::sample();
    let answer = project.select();
    let agent = &answer.jvm_arg.unwrap();
    let report = project.junit(&[agent, agent], &answer.run_classes);
    report.assert(2, &[]);
    project.record(&answer.run.unwrap(), &report).success();
    project.break_total();
    project.build().assert(1, &["totals"]);
}
