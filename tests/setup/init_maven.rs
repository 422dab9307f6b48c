use std::fs;

use crate::{Folder, assert_ends, assert_init, assert_init_changes_nothing};

const NAMED: &str =
    "<plugin><groupId>dev.testsift</groupId><artifactId>testsift-maven-plugin</artifactId></plugin>";

fn block(step: &str, depth: usize) -> String {
    let outer = step.repeat(depth);
    format!(
        "{outer}<plugin>\n{outer}{step}<groupId>dev.testsift</groupId>\n\
         {outer}{step}<artifactId>testsift-maven-plugin</artifactId>\n\
         {outer}{step}<version>VERSION</version>\n{outer}{step}<extensions>true</extensions>\n{outer}</plugin>\n"
    )
}

#[test]
fn the_block_follows_the_other_plugins_in_the_poms_own_indent() {
    let pom = |more: &str| {
        format!(
            "<?xml version=\"1.0\"?>\n<project>\n\t<name>Été &amp; co</name>\n\t<build>\n\t\t<plugins>\n\
             \t\t\t<plugin/> <!-- </plugins> -->\n{more}\t\t</plugins>\n\t</build>\n</project>"
        )
    };
    assert_init("pom.xml", &pom(""), &pom(&block("\t", 3)));
}

#[test]
fn comments_profiles_reporting_and_plugin_management_are_not_the_build() {
    let plugins = format!("<plugins>{NAMED}</plugins>");
    let pom = |more: &str| {
        format!(
            "<project>\n  <!-- <build>{plugins}</build> -->\n\
             <description><![CDATA[<build>{plugins}</build>]]></description>\n\
             <profiles><profile><build>{plugins}</build></profile></profiles>\n\
             <reporting>{plugins}</reporting>\n  \
             <build>\n    <pluginManagement>{plugins}</pluginManagement>\n{more}  </build>\n</project>\n"
        )
    };
    assert_init("pom.xml", &pom(""), &pom(&format!("    <plugins>\n{}    </plugins>\n", block("  ", 3))));
}

#[test]
fn missing_and_empty_elements_are_filled_in() {
    let pom = |build: &str| format!("<project>\n    <name/>\n{build}</project>\n");
    let after = pom(&format!(
        "    <build>\n        <plugins>\n{}        </plugins>\n    </build>\n",
        block("    ", 3)
    ));
    for build in
        ["", "    <build/>\n", "    <build></build>\n", "    <build>\n        <plugins/>\n    </build>\n"]
    {
        assert_init("pom.xml", &pom(build), &after);
    }
}

#[test]
fn a_pom_on_one_line_gets_the_block() {
    let pom = |more: &str| format!("<project><build><plugins>{more}</plugins></build></project>");
    assert_init("pom.xml", &pom(""), &pom(&format!("\n{}", block("  ", 1))));
}

#[test]
fn latin_1_stays_latin_1() {
    let head = b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<project>\n  <name>\xC9t\xE9</name>\n";
    let folder = Folder::with(&[]);
    folder.write("pom.xml", [&head[..], b"</project>"].concat());
    assert_ends(&mut folder.testsift("init"), 0, "added");
    assert!(fs::read(folder.path("pom.xml")).unwrap().starts_with(&[&head[..], b"  <build>"].concat()));
}

#[test]
fn from_a_module_only_the_root_pom_changes() {
    let root = "<project><modules><module>./libs/core/</module></modules></project>";
    let folder =
        Folder::with(&[("pom.xml", root), ("libs/core/pom.xml", "<project/>"), ("libs/core/src/A", "")]);
    assert_ends(folder.testsift("init").current_dir(folder.path("libs/core/src")), 0, "added");
    assert!(folder.read("pom.xml").contains("testsift-maven-plugin"));
    assert_eq!(folder.read("libs/core/pom.xml"), "<project/>");
}

#[test]
fn a_block_that_maven_does_not_load_is_named() {
    let pom = format!("<project><build><plugins>{NAMED}</plugins></build></project>");
    assert_init_changes_nothing("pom.xml", pom, 0, "add <extensions>true</extensions>");
}

#[test]
fn what_is_no_pom_is_refused_and_kept() {
    assert_init_changes_nothing("pom.xml", "<project>\n<build>\n</project>", 1, "line 3");
    assert_init_changes_nothing("pom.xml", "<project><build>", 1, "ends early");
    assert_init_changes_nothing("pom.xml", "<settings/>", 1, "not <project>");
    assert_init_changes_nothing("pom.xml", "<a>".repeat(100_000), 1, "nest more than 256");
    assert_init_changes_nothing("pom.xml", b"\xFF\xFE<\0p\0", 1, "UTF-16");
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real.xml", "<project/>")]);
    symlink("real.xml", folder.path("pom.xml")).unwrap();
    fs::set_permissions(folder.path("real.xml"), PermissionsExt::from_mode(0o444)).unwrap();
    assert_ends(&mut folder.testsift("init"), 1, "read-only");
    fs::set_permissions(folder.path("real.xml"), PermissionsExt::from_mode(0o664)).unwrap();
    assert_ends(&mut folder.testsift("init"), 0, "added");
    assert!(folder.path("pom.xml").is_symlink() && folder.read("real.xml").contains("testsift"));
    assert_eq!(fs::metadata(folder.path("real.xml")).unwrap().permissions().mode() & 0o777, 0o664);
}
