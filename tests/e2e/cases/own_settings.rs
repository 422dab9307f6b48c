//! What the user set on the test task stays set.

use anyhow::Result;

use super::{Case, RUNS_ALL, RUNS_NOTHING, RUNS_ONLY_ADD, case};
use crate::project::Project;
use crate::setup::Tool;

pub const CASES: &[Case] = &[
    case!(the_users_excludes_and_jvm_arguments_are_kept, [Maven, Gradle]),
    case!(a_late_bound_argument_is_kept_and_counts_by_its_value, [Maven]),
    case!(a_property_set_in_do_first_is_an_input, [Gradle]),
];

const BROKEN_TEST: &str = "public class BrokenTest { @Test public void always() { fail(); } }";
const COLOUR_TEST: &str = r#"public class ColourTest {
    @Test public void red() { assertEquals("red", System.getProperty("colour")); Calc.add(1, 1); }
}"#;

fn the_users_excludes_and_jvm_arguments_are_kept(project: &mut Project) -> Result<()> {
    project.write("test/BrokenTest.java", BROKEN_TEST)?;
    project.write("test/ColourTest.java", COLOUR_TEST)?;
    project.jvm_args.push("-Dcolour=red".into());
    match project.tool {
        Tool::Maven => project.surefire = vec![("excludes".into(), "<exclude>**/Broken*</exclude>".into())],
        Tool::Gradle => project.more_build = "test { exclude '**/Broken*' }".into(),
    }
    project.test_via_cli(&[])?.expect(RUNS_ALL)?.expect("runs: ColourTest.red")?;
    project.change_add("b + a")?;
    project.test_via_cli(&[])?.expect(RUNS_ONLY_ADD)?.expect("runs: ColourTest.red")?;
    project.test_via_cli(&[])?.expect(RUNS_NOTHING)?;

    project.surefire.clear();
    project.more_build.clear();
    project.test_via_cli(&[])?.expect("fails: BrokenTest.always")?;
    Ok(())
}

fn a_late_bound_argument_is_kept_and_counts_by_its_value(project: &mut Project) -> Result<()> {
    project.write("test/ColourTest.java", COLOUR_TEST)?;
    // Any property of the POM will do, and this is the one that it has.
    project.jvm_args.push("-Dcolour=@{project.build.sourceEncoding}".into());
    project.edit("test/ColourTest.java", "\"red\"", "\"UTF-8\"")?;
    project.test_via_cli(&[])?.expect("runs: ColourTest.red")?;
    project.jvm_args.pop();
    project.jvm_args.push("-Dcolour=UTF-8".into());
    project.test_via_cli(&[])?.expect(RUNS_NOTHING)?;
    Ok(())
}

fn a_property_set_in_do_first_is_an_input(project: &mut Project) -> Result<()> {
    project.write("test/ColourTest.java", COLOUR_TEST)?;
    project.more_build = "test { doFirst { systemProperty 'colour', 'red' } }".into();
    project.test_via_cli(&[])?.expect("runs: ColourTest.red")?;
    project.more_build = project.more_build.replace("'red'", "'blue'");
    project.test_via_cli(&[])?.expect("fails: ColourTest.red")?;
    Ok(())
}
