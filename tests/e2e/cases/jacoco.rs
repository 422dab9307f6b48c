//! JaCoCo's report and its check see the same with selection as in a full run without testsift.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Case, case};
use crate::build::{Build, Via};
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[case!(jacoco_sees_the_coverage_of_skipped_tests, [Maven, Gradle])];

const MAVEN: &str = "<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
<version>0.8.14</version><executions><execution>
<goals><goal>prepare-agent</goal><goal>report</goal><goal>check</goal></goals>
<configuration><rules><rule><limits><limit><counter>BRANCH</counter><minimum>1.0</minimum></limit></limits></rule></rules>
</configuration></execution></executions></plugin>";
const GRADLE: &str = "apply plugin: 'jacoco'
jacoco { toolVersion = '0.8.14' }
jacocoTestReport { dependsOn test; reports { xml.required = true; html.required = false } }
jacocoTestCoverageVerification {
    dependsOn jacocoTestReport
    violationRules { rule { limit { counter = 'BRANCH'; minimum = 1.0 } } }
}";
const CHECK_FAILS: &str = "branches covered ratio is 0.7";

const SIGN: &str = r#"public class Sign {
    static final List<String> NAMES = Arrays.asList("minus", "plus");
    public static String of(int n) {
        if (n < 0) return NAMES.get(0);
        return NAMES.get(1);
    }
}"#;
const SIGN_TEST: &str = r#"public class SignTest {
    @Test public void minus() { assertEquals("minus", Sign.of(-1)); }
    @Test public void plus() { assertEquals("plus", Sign.of(1)); }
}"#;
const LAZY: &str = "public class Lazy {
    private static int[] value;
    public static int get() {
        if (value == null) value = new int[] {7};
        return value[0];
    }
}";
/// Only the second of two such classes takes the branch for a value that is there.
const LAZY_TEST: &str = "public class LazyTest {
    @Test public void first() { assertEquals(7, Lazy.get()); }
}";
const ASSUMED_TEST: &str = "public class AssumedTest {
    @BeforeAll static void needsEngine() { Assumptions.assumeTrue(Engine.isThere()); }
    @Test public void never() {}
}";

fn jacoco_sees_the_coverage_of_skipped_tests(project: &mut Project) -> Result<()> {
    project.write("main/Sign.java", SIGN)?;
    project.write("test/SignTest.java", SIGN_TEST)?;
    project.write("main/Lazy.java", LAZY)?;
    project.write("test/OneTest.java", &LAZY_TEST.replace("LazyTest", "OneTest"))?;
    project.write(
        "main/Engine.java",
        "public class Engine { public static boolean isThere() { return false; } }",
    )?;
    project.write("test/AssumedTest.java", ASSUMED_TEST)?;
    match project.tool {
        Tool::Maven => {
            (project.more_build, project.surefire) =
                (MAVEN.into(), vec![("argLine".into(), "@{argLine}".into())])
        }
        Tool::Gradle => project.more_build = GRADLE.into(),
    }
    let (first, _) = build(project, Via::Cli(&[]))?;
    ensure!(first.log.contains(CHECK_FAILS), "one user of `Lazy` takes both its branches");
    project.write("test/TwoTest.java", &LAZY_TEST.replace("LazyTest", "TwoTest"))?;
    let (_, full) = build(project, Via::Nothing)?;
    let same_as = |wanted: &str, project: &mut Project, tests: &str| {
        let (build, report) = build(project, Via::Cli(&[]))?;
        ensure!(report == wanted, "run {} covers\n{report}\nand not\n{wanted}", build.number);
        build.expect(tests).map(drop)
    };
    same_as(&full, project, "runs: TwoTest.first; skips: SignTest.minus SignTest.plus")?;
    same_as(&full, project, "skips: all")?;

    // A comment changes JaCoCo's id for the class.
    project.edit("main/Calc.java", "public class", "// Moves each line.\npublic class")?;
    project.edit("test/SignTest.java", "of(1)", "of(2)")?;
    let (_, moved) = build(project, Via::Nothing)?;
    ensure!(moved != full, "the report has no line numbers");
    same_as(&moved, project, "runs: CalcTest.add CalcTest.mul SignTest.plus; skips: SignTest.minus")?;

    project.edit("test/SignTest.java", r#""plus", Sign.of(2)"#, r#""minus", Sign.of(-2)"#)?;
    let (weakened, report) = build(project, Via::Cli(&[]))?;
    ensure!(!weakened.passed && weakened.log.contains(CHECK_FAILS), "the check passed");
    ensure!(report.contains(r#"<line nr="6" mi="5" ci="0""#), "the unused line is covered in\n{report}");
    Ok(())
}

/// A clean build, and its XML report without the names and times of JVMs.
fn build(project: &mut Project, via: Via) -> Result<(Build, String)> {
    let (goal, report) = match project.tool {
        Tool::Maven => ("verify", "target/site/jacoco/jacoco.xml"),
        Tool::Gradle => ("jacocoTestCoverageVerification", "build/reports/jacoco/test/jacocoTestReport.xml"),
    };
    project.clean()?;
    let build = project.build(via, &[goal], &[])?;
    let report = fs::read_to_string(project.path(report)).context("JaCoCo wrote no report")?;
    let mut elements: Vec<_> =
        report.split_inclusive('>').filter(|it| !it.starts_with("<sessioninfo")).collect();
    // Classes come in the file system's order.
    elements.sort_unstable();
    Ok((build, elements.join("\n")))
}
