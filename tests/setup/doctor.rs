use crate::{Folder, VERSION, assert_ends};

const EMPTY_POM: (&str, &str) = ("pom.xml", "<project/>");

fn pom_with_plugin(version: &str, extensions: bool) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>\
         <version>1</version><build><plugins><plugin><groupId>dev.testsift</groupId>\
         <artifactId>testsift-maven-plugin</artifactId><version>{version}</version>\
         <extensions>{extensions}</extensions></plugin></plugins></build></project>"
    )
}

#[test]
fn each_fault_of_a_project_is_named_with_its_next_step() {
    let unforked =
        "<project><build><configuration><forkCount>0</forkCount></configuration></build></project>";
    let parent = "<project><modules><module>app</module><module>.</module></modules></project>";
    for (files, phrase) in [
        (&[][..], "there is no Maven or Gradle build"),
        (&[EMPTY_POM, ("testsift.toml", "\nignor = []")], "testsift.toml, line 2"),
        (&[("pom.xml", &pom_with_plugin(VERSION, false))], "add <extensions>true</extensions>"),
        (&[("pom.xml", &pom_with_plugin("0.0.1", true))], "pom.xml has version 0.0.1"),
        (&[("build.gradle", "plugins { id 'dev.testsift' version '0.0.1' }")], "has version 0.0.1"),
        (&[("pom.xml", parent), ("app/pom.xml", unforked)], "app/pom.xml runs tests inside Maven's JVM"),
        (&[EMPTY_POM, (".testsift/store.db/in-the-way", "")], "`testsift clean` starts anew"),
    ] {
        assert_ends(&mut Folder::with(files).testsift("doctor"), 1, phrase);
    }
}

#[test]
fn every_fault_of_the_environment_is_named_at_once() {
    let folder = Folder::with(&[EMPTY_POM]);
    let mut doctor = folder.testsift("doctor");
    doctor
        .env("JAVA_HOME", folder.path("no-jdk"))
        .env("TESTSIFT_MODE", "fast")
        .env("TESTSIFT_BINARY", "true");
    let printed = assert_ends(&mut doctor, 1, "set JAVA_HOME to a JDK");
    assert!(
        printed.contains("there is no mode `fast`") && printed.contains("true is not testsift"),
        "{printed}"
    );
}

#[test]
fn a_plugin_that_maven_cannot_find_is_named() {
    let folder = Folder::with(&[("pom.xml", &pom_with_plugin(VERSION, true))]);
    folder.write(".mvn/maven.config", "--offline\n-Dmaven.repo.local=empty");
    assert_ends(&mut folder.testsift("doctor"), 1, "no plugin repository holds testsift");
}
