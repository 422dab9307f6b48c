//! Builds that use many features of their tool at once, in a folder with spaces and accents.

use anyhow::Result;

use super::{CALC_TEST, Case, RUNS_ALL, RUNS_NOTHING, RUNS_ONLY_ADD, case};
use crate::build::Via;
use crate::maven;
use crate::project::Project;
use crate::setup::SETUP;

pub const CASES: &[Case] = &[
    case!(profiles_tags_executions_and_forks_each_select, [Maven], "core", "app"),
    case!(suites_fixtures_and_included_builds_each_select, [Gradle]),
];

const FOLDER: &str = "mön projet é";

fn copy_of_calc_test(name: &str) -> String {
    CALC_TEST.replace("CalcTest", name)
}

fn profiles_tags_executions_and_forks_each_select(project: &mut Project) -> Result<()> {
    project.move_to(FOLDER)?;
    project.write("core:test/CoreTest.java", &copy_of_calc_test("CoreTest"))?;
    project.write("app:test/CalcIT.java", &copy_of_calc_test("CalcIT"))?;
    for name in ["SlowTest", "SlowerTest"] {
        project.write(
            &format!("app:test/{name}.java"),
            &format!("@Tag(\"slow\") {}", copy_of_calc_test(name)),
        )?;
    }
    project.surefire = vec![("excludedGroups".into(), "slow".into())];
    let slow = "<executions><execution><id>slow</id><goals><goal>test</goal></goals><configuration>\
        <groups>slow</groups><excludedGroups>none</excludedGroups><forkCount>2</forkCount>\
        </configuration></execution></executions>";
    let integration = "<configuration><reuseForks>false</reuseForks></configuration><executions><execution>\
        <goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>";
    let plugins = maven::plugin("surefire", &SETUP.surefire, slow)
        + &maven::plugin("failsafe", &SETUP.surefire, integration);
    project.more_root = format!(
        "<profiles><profile><id>slow</id><build><plugins>{plugins}</plugins></build></profile></profiles>"
    );
    let verify = |project: &mut Project| project.build(Via::Cli(&[]), &["verify", "-T2", "-Pslow"], &[]);

    project.test_via_cli(&["-pl", "core"])?.expect("runs: CoreTest.add CoreTest.mul; skips: CalcTest.add")?;
    verify(project)?.expect(RUNS_ALL)?.expect("runs: SlowTest.mul SlowerTest.mul CalcIT.mul")?;
    project.change_add("b + a")?;
    verify(project)?
        .expect(RUNS_ONLY_ADD)?
        .expect("runs: CoreTest.add SlowTest.add SlowerTest.add CalcIT.add")?
        .expect("skips: CoreTest.mul SlowTest.mul SlowerTest.mul CalcIT.mul")?
        .expect_summary(&["changed: Calc.add(int, int)", "ran 5 of 11 tests", "change coverage 1 of 1"])?;
    // Two executions of `core` find no test. That proves nothing, so one of them still starts a JVM.
    verify(project)?.expect_summary(&["no test is affected: skipping 11 tests"])?;
    project.test_via_cli(&["-DforkCount=0"])?.expect(RUNS_ALL)?.expect("runs: CoreTest.mul")?.expect_summary(
        &["running all tests, untraced: they run inside the build tool's JVM; set forkCount to 1 or more"],
    )
}

const SUITES: &str = "apply plugin: 'java-test-fixtures'
dependencies { implementation 'demo:rates:1' }
test { maxParallelForks = 2; useJUnitPlatform { excludeTags 'slow' } }
tasks.register('slowTest', Test) {
    testClassesDirs = sourceSets.test.output.classesDirs
    classpath = sourceSets.test.runtimeClasspath
    useJUnitPlatform { includeTags 'slow' }
}
testing.suites.register('ngTest', JvmTestSuite) {
    useTestNG('7.12.0')
    dependencies { implementation project(); implementation testFixtures(project()) }
}";
const NG_TEST: &str = "public class NgTest {
    @org.testng.annotations.Test public void two() { org.testng.Assert.assertEquals(Samples.two(), 2); }
}";
const NG_IDLE_TEST: &str = "public class NgIdleTest { @org.testng.annotations.Test public void idle() { } }";
const USES_TEST: &str = "public class UsesTest {
    @Test public void fixture() { assertEquals(2, Samples.two()); }
    @Test public void included() { assertEquals(7, Rates.vat()); }
}";

fn suites_fixtures_and_included_builds_each_select(project: &mut Project) -> Result<()> {
    let samples = "src/testFixtures/java/demo/Samples.java";
    let rates = "rates:main/Rates.java";
    project.move_to(FOLDER)?;
    project.write("rates:settings.gradle", "rootProject.name = 'rates'")?;
    project.write("rates:build.gradle", "plugins { id 'java-library' }\ngroup = 'demo'")?;
    project.write(rates, "public class Rates { public static int vat() { return 7; } }")?;
    project.write(samples, "public class Samples { public static int two() { return 2; } }")?;
    project.write("src/ngTest/java/demo/NgTest.java", NG_TEST)?;
    project.write("src/ngTest/java/demo/NgIdleTest.java", NG_IDLE_TEST)?;
    project.write("test/UsesTest.java", USES_TEST)?;
    project.write("test/SlowTest.java", &format!("@Tag(\"slow\") {}", copy_of_calc_test("SlowTest")))?;
    project.more_root = "includeBuild 'rates'".into();
    project.more_build = SUITES.into();
    let test = |project: &mut Project| project.test_via_cli(&["slowTest", "ngTest"]);

    test(project)?
        .expect(RUNS_ALL)?
        .expect("runs: SlowTest.mul NgTest.two NgIdleTest.idle UsesTest.included")?;
    test(project)?.expect(RUNS_NOTHING)?.expect_summary(&["no test is affected: skipping 9 tests"])?;
    project.change_add("a - b")?;
    project.edit(samples, "return 2", "return 3")?;
    test(project)?.expect(
        "fails: CalcTest.add SlowTest.add UsesTest.fixture NgTest.two; \
        skips: CalcTest.mul SlowTest.mul UsesTest.included NgIdleTest.idle BystanderTest.idle",
    )?;
    project.change_add("a + b")?;
    project.edit(samples, "return 3", "return 2")?;
    project.edit(rates, "return 7", "return 8")?;
    test(project)?
        .expect("fails: UsesTest.included; skips: CalcTest.add UsesTest.fixture NgTest.two")
        .map(drop)
}
