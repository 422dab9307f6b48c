//! The report goal and task, on real builds.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Case, RUNS_ALL, RUNS_ONLY_ADD, case};
use crate::build::{Build, Via};
use crate::libraries::JUnit;
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[
    case!(a_report_of_12_changes_selects_3_of_30_tests_and_covers_10, [Maven, Gradle]),
    case!(a_report_of_4_changes_covers_3_and_gates_the_build, [Maven, Gradle]),
    case!(a_report_counts_modules_without_tests_and_each_class_once, [Maven, Gradle], "core", "app", "tool"),
    case!(the_skipped_tests_count_as_many_as_a_full_run, [Maven, Gradle]),
    case!(the_report_task_is_there_under_the_cli, [Gradle]),
];

impl Project {
    /// A class whose methods all change with `version`.
    fn write_class(&self, module: &str, class: &str, methods: &str, version: u8) -> Result<()> {
        let method = |name| format!("public static int {name}() {{ return {version}; }}\n");
        let methods: String = methods.split(' ').map(method).collect();
        self.write(&format!("{module}:main/{class}.java"), &format!("public class {class} {{\n{methods}}}"))
    }

    /// A test for each list of calls.
    fn write_tests(&self, module: &str, class: &str, tests: &[&str]) -> Result<()> {
        let test = |(number, calls): (usize, &&str)| {
            format!(
                "@Test public void t{number}() {{ assertTrue({}() > 0); }}\n",
                calls.replace(' ', "() + ")
            )
        };
        let tests: String = tests.iter().enumerate().map(test).collect();
        self.write(&format!("{module}:test/{class}.java"), &format!("public class {class} {{\n{tests}}}"))
    }

    /// Runs `first`, then the report goal or task, in one build.
    fn report_after(&mut self, first: &str, options: &[&str]) -> Result<(Build, Value)> {
        let (report, folder) = match self.tool {
            Tool::Maven => ("testsift:report", "target/testsift"),
            Tool::Gradle => ("testsiftReport", "build/reports/testsift"),
        };
        self.declares_plugin = true;
        let build = self.build(Via::Repository, &[&[first, report], options].concat(), &[])?;
        for file in ["report.html", "report.md", "report.txt", "TEST-testsift.xml"] {
            ensure!(self.path(folder).join(file).exists(), "there is no {file} (run {})", build.number);
        }
        Ok((build, serde_json::from_slice(&fs::read(self.path(folder).join("report.json"))?)?))
    }
}

/// A field of each changed method that no test covers.
fn uncovered(report: &Value, field: &str) -> Value {
    let methods = report["methods"].as_array().into_iter().flatten();
    methods.filter(|method| method["tests"] == 0).map(|method| method[field].clone()).collect()
}

fn expect_equal(found: &Value, expected: Value) -> Result<()> {
    ensure!(*found == expected, "the report should hold {expected}, not {found}");
    Ok(())
}

fn a_report_of_12_changes_selects_3_of_30_tests_and_covers_10(project: &mut Project) -> Result<()> {
    let write = |project: &Project, version| {
        project.write_class("", "Invoice", "total refund", version)?;
        project.write_class("", "Order", "a b c d e", version)?;
        project.write_class("", "Stock", "a b c d audit", version)
    };
    write(project, 1)?;
    let calls =
        ["Invoice.total", "Order.a Order.b Order.c Order.d Order.e", "Stock.a Stock.b Stock.c Stock.d"];
    project.write_tests("", "ShopTest", &calls)?;
    // With the three tests that every case has, these make 30.
    project.write_class("", "Stable", "value", 1)?;
    project.write_tests("", "StableTest", &["Stable.value"; 24])?;
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;

    write(project, 2)?;
    let (build, report) = project.report_after("test", &[])?;
    ensure!(build.tests.ran.len() == 3, "3 tests should run, not {:?}", build.tests.ran);
    build.expect("says: 12 methods changed; says: 3 of 30 tests selected, 90% saved")?;
    build.expect("says: testsift  change coverage: 10 of 12 covered (83.3%)")?;
    build.expect("says: change coverage 10 of 12; says: no test runs Invoice.refund()")?;
    let is_invoice =
        |line: &str| line.trim().starts_with("Invoice ") && line.ends_with("1 of 2 covered (50%)");
    ensure!(build.log.lines().any(is_invoice), "Invoice should have 50% (run {})", build.number);
    expect_equal(&uncovered(&report, "signature"), json!(["Invoice.refund()", "Stock.audit()"]))?;
    expect_equal(&uncovered(&report, "line"), json!([4, 7]))
}

fn a_report_of_4_changes_covers_3_and_gates_the_build(project: &mut Project) -> Result<()> {
    project.write_class("", "Order", "a b c d", 1)?;
    project.write_tests("", "OrderTest", &["Order.a Order.b", "Order.c"])?;
    project.test_via_plugin(&[])?.expect(RUNS_ALL)?;
    project.write_class("", "Order", "a b c d", 2)?;
    let (build, _) = project.report_after("test", &["-Dtestsift.failUnder=75"])?;
    build.expect("runs: OrderTest.t0 OrderTest.t1; says: change coverage: 3 of 4 covered (75%)")?;

    for (option, error) in [
        ("-Dtestsift.failUnder=76", "change coverage is under 76%: 3 of 4"),
        ("-Dtestsift.failUnder=101", "a percentage is a number from 0 to 100"),
        ("-Dtestsift.since=v0", "testsift baseline save v0"),
    ] {
        let (build, _) = project.report_after("test", &[option])?;
        ensure!(!build.passed && build.log.contains(error), "{option} should fail (run {})", build.number);
    }
    Ok(())
}

/// `core` reaches `app` as a jar, and nothing depends on `tool`. Only `app` has tests at first.
fn a_report_counts_modules_without_tests_and_each_class_once(project: &mut Project) -> Result<()> {
    fs::create_dir_all(project.path("app:src"))?;
    fs::rename(project.path("tool:src/test"), project.path("app:src/test"))?;
    let write = |project: &Project, version| {
        project.write_class("core", "Order", "own used", version)?;
        project.write_class("tool", "Tool", "run", version)
    };
    write(project, 1)?;
    project.write_tests("app", "AppTest", &["Order.used"])?;
    let first = if project.tool == Tool::Maven { "package" } else { "test" };
    project.report_after(first, &[])?.0.expect(RUNS_ALL)?;

    write(project, 2)?;
    project.write_tests("core", "OrderTest", &["Order.own"])?;
    let (build, report) = project.report_after(first, &[])?;
    build.expect("runs: AppTest.t0 OrderTest.t0; skips: CalcTest.add")?;
    expect_equal(&report["changeCoverage"], json!({"covered": 2, "total": 3}))?;
    expect_equal(&report["methodCoverage"], json!({"covered": 4, "total": 5}))?;
    expect_equal(&uncovered(&report, "module"), json!(["tool"]))?;

    write(project, 3)?;
    let (build, _) = project.report_after(first, &[])?;
    let closing =
        Value::from_iter(build.log.lines().filter_map(|line| Some(line.split_once("  change coverage ")?.1)));
    expect_equal(&closing, json!(["2 of 3; no test runs Tool.run()"]))
}

fn the_report_task_is_there_under_the_cli(project: &mut Project) -> Result<()> {
    project.test_via_cli(&["testsiftReport"])?.expect(RUNS_ALL)?;
    project.change_add("b + a")?;
    let covered = "says: change coverage: 1 of 1 covered (100%)";
    let build = project.test_via_cli(&["testsiftReport"])?;
    build.expect(RUNS_ONLY_ADD)?.expect(covered)?.expect("says: Reusing configuration cache")?;
    project.build(Via::Cli(&[]), &["testsiftReport", "--fail-under", "100"], &[])?.expect(covered).map(drop)
}

const SHAPES_TEST: &str = r#"public class ShapesTest {
    @RepeatedTest(3) void repeated() { }
    @Disabled @RepeatedTest(2) void disabled() { }
    @TestFactory DynamicNode grouped() {
        var test = DynamicTest.dynamicTest("one", () -> { });
        return DynamicContainer.dynamicContainer("group", List.of(test, test));
    }
}"#;

fn the_skipped_tests_count_as_many_as_a_full_run(project: &mut Project) -> Result<()> {
    let counts_add_up = |project: &mut Project| {
        let (full, _) = project.report_after("test", &[])?;
        let (_, report) = project.report_after("test", &[])?;
        let tests = report["tests"].as_array().into_iter().flatten();
        let skipped: u64 = tests
            .filter(|test| test["status"] == "skipped")
            .filter_map(|test| test["invocations"].as_u64())
            .sum();
        ensure!(skipped == full.tests.count as u64, "{skipped} are skipped, of {}", full.tests.count);
        Ok(())
    };
    project.write("test/ShapesTest.java", SHAPES_TEST)?;
    project.write(
        "test/OffTest.java",
        "@Disabled public class OffTest { @Test void a() { } @Test void b() { } }",
    )?;
    if project.tool == Tool::Gradle {
        return counts_add_up(project);
    }
    // Gradle counts such a factory as a test, and Surefire does not.
    project.write(
        "test/EmptyTest.java",
        "public class EmptyTest { @TestFactory List<DynamicNode> none() { return List.of(); } }",
    )?;
    counts_add_up(project)?;
    Project::with(Tool::Maven, JUnit::TestNg, &[], |project| {
        project.write(
            "test/TwiceTest.java",
            "public class TwiceTest { @Test(invocationCount = 2) public void a() { } }",
        )?;
        counts_add_up(project)
    })
}
