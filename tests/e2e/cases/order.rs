//! The order in which selected tests really run.

use anyhow::{Result, ensure};

use super::{Case, case};
use crate::build::Build;
use crate::libraries::JUnit;
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[
    case!(failures_run_first_then_new_tests_then_the_quickest, [Maven, Gradle]),
    case!(junit_4_tests_are_ordered_too, [Maven, Gradle]),
    case!(a_class_that_overwrites_what_another_read_stays_behind_it, [Maven, Gradle]),
    case!(a_class_that_leaves_a_setting_keeps_its_place_with_its_readers, [Maven]),
    case!(an_order_that_the_user_declared_stands, [Maven, Gradle]),
];

const PROPERTIES: &str = "src/test/resources/junit-platform.properties";
const BY_NAME: &str = "junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName";
const STEP: &str = r#"public class Step {
    static void take(String name, int millis) throws Exception {
        System.out.println("STEP " + name);
        Thread.sleep(millis);
        Calc.add(1, 1);
    }
}"#;

/// Each test is named after its class and a number, and takes that many tenths of a second.
fn write_class(project: &Project, annotation: &str, name: &str, tenths: &[u32]) -> Result<()> {
    let test =
        |n| format!("@Test public void t{n}() throws Exception {{ Step.take(\"{name}{n}\", {n}00); }}\n");
    let tests: String = tenths.iter().map(test).collect();
    project.write(
        &format!("test/{name}Test.java"),
        &format!("{annotation}\npublic class {name}Test {{\n{tests}}}"),
    )
}

fn expect_order(build: &Build, expected: &str) -> Result<()> {
    let steps: Vec<_> = build.log.lines().filter_map(|line| line.trim().strip_prefix("STEP ")).collect();
    ensure!(steps.join(" ") == expected, "run {} took {steps:?}, not {expected}", build.number);
    Ok(())
}

fn prepare(project: &mut Project) -> Result<()> {
    if project.tool == Tool::Gradle {
        project.more_build = "test { testLogging.showStandardStreams = true }".into();
    }
    project.write("test/Step.java", STEP)
}

fn failures_run_first_then_new_tests_then_the_quickest(project: &mut Project) -> Result<()> {
    prepare(project)?;
    write_class(project, "", "A", &[14])?;
    write_class(project, "", "B", &[0])?;
    write_class(project, "", "C", &[2, 6, 10])?;
    write_class(project, "", "D", &[3])?;
    project.test_via_cli(&[])?;
    project.change_add("b + a")?;
    expect_order(&project.test_via_cli(&[])?, "B0 D3 C2 C6 C10 A14")?;

    project.edit("test/CTest.java", "1000);", "1000); assertEquals(0, Calc.add(0, 1));")?;
    project.test_via_cli(&[])?.expect("fails: CTest.t10")?;
    project.edit("test/CTest.java", "assertEquals(0,", "assertEquals(1,")?;
    project.edit(
        "test/CTest.java",
        "CTest {",
        r#"CTest { @Test public void t5() throws Exception { Step.take("C5", 0); }"#,
    )?;
    write_class(project, "", "E", &[6])?;
    project.change_add("a + b + 0 * a")?;
    expect_order(&project.test_via_cli(&[])?, "C10 C5 C2 C6 E6 B0 D3 A14")
}

fn junit_4_tests_are_ordered_too(project: &mut Project) -> Result<()> {
    Project::with(project.tool, JUnit::Four, &[], |project| {
        project.change_add("a + b")?;
        failures_run_first_then_new_tests_then_the_quickest(project)?;
        write_class(project, "", "F", &[10, 3])?;
        project.test_via_cli(&[])?;
        let by_name = "@org.junit.FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)";
        write_class(project, by_name, "F", &[10, 3])?;
        expect_order(&project.test_via_cli(&[])?, "F10 F3")
    })
}

fn a_class_that_overwrites_what_another_read_stays_behind_it(project: &mut Project) -> Result<()> {
    prepare(project)?;
    project.write(
        "main/Last.java",
        "public class Last { public static String name, other; static void set(String to) { other = to; } }",
    )?;
    // It puts back what it found, so it need not wait.
    write_class(project, "", "C", &[2])?;
    project.edit(
        "test/CTest.java",
        "200);",
        r#"200); String old = Last.other; Last.set("C"); Last.set(old);"#,
    )?;
    write_class(project, "", "A", &[4])?;
    write_class(project, "", "B", &[0])?;
    project.test_via_cli(&[])?;
    project.edit("test/ATest.java", "400);", "400); assertEquals(Last.other, Last.name);")?;
    project.edit("test/BTest.java", "000);", r#"000); Last.name = "B";"#)?;
    // Whatever order the build finds them in, a declared one shows testsift the hazard.
    project.write(PROPERTIES, BY_NAME)?;
    expect_order(&project.test_via_cli(&[])?, "A4 B0 C2")?;
    project.write(PROPERTIES, "")?;
    expect_order(&project.test_via_cli(&[])?, "A4 C2 B0")
}

fn a_class_that_leaves_a_setting_keeps_its_place_with_its_readers(project: &mut Project) -> Result<()> {
    prepare(project)?;
    let classes = [
        ("A", 3, r#"System.setProperty("made", "yes");"#),
        ("B", 1, r#"System.getProperty("made");"#),
        (
            "C",
            6,
            "Locale old = Locale.getDefault(); Locale.setDefault(Locale.KOREA); Locale.setDefault(old);",
        ),
        ("D", 0, "Locale.setDefault(Locale.ITALY);"),
    ];
    for (name, tenths, code) in classes {
        write_class(project, "", name, &[tenths])?;
        project.edit(&format!("test/{name}Test.java"), "00);", &format!("00); {code}"))?;
    }
    project.write(PROPERTIES, BY_NAME)?;
    project.test_via_cli(&[])?;
    project.write(PROPERTIES, "")?;
    let build = project.test_via_cli(&[])?;
    // The slowest is the only one that need not wait.
    let first = build.log.lines().find_map(|line| line.strip_prefix("STEP "));
    ensure!(first == Some("C6"), "{first:?} ran first");
    Ok(())
}

fn an_order_that_the_user_declared_stands(project: &mut Project) -> Result<()> {
    prepare(project)?;
    write_class(project, "", "A", &[10, 2])?;
    write_class(project, "", "B", &[0])?;
    project.test_via_cli(&[])?;
    project.write(
        PROPERTIES,
        "junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName\n\
         junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$MethodName",
    )?;
    expect_order(&project.test_via_cli(&[])?, "A10 A2 B0")?;

    if project.tool == Tool::Maven {
        project.write(PROPERTIES, "")?;
        project.surefire = vec![("runOrder".into(), "alphabetical".into())];
        write_class(project, "", "A", &[10])?;
        expect_order(&project.test_via_cli(&[])?, "A10 B0")?;
    }
    Ok(())
}
