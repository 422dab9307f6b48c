//! A project's Gradle scripts.

use anyhow::Result;

use crate::libraries::JUnit;
use crate::project::Project;
use crate::setup::SETUP;

/// Valid in both Kotlin and Groovy.
const PLUGIN_LINE: &str = concat!("id(\"dev.testsift\") version \"", env!("CARGO_PKG_VERSION"), "\"");

/// These JVM arguments keep the tests' daemons apart from the user's, and they end soon after us.
const PROPERTIES: &str = "\
org.gradle.jvmargs=-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m
org.gradle.daemon.idletimeout=90000
org.gradle.vfs.watch=false";

pub fn write_scripts(project: &Project, vendor: bool) -> Result<()> {
    project.write("gradle.properties", PROPERTIES)?;
    let includes: String = project.modules.iter().map(|module| format!("include '{module}'\n")).collect();
    project.write(
        "settings.gradle",
        &format!(
            "pluginManagement {{ repositories {{ mavenLocal() }} }}\n\
             buildCache {{ local {{ directory = new File(rootDir, '../build-cache') }} }}\n\
             rootProject.name = 'demo'\n{includes}{}",
            project.more_root
        ),
    )?;
    let plugin_line = if project.declares_plugin { PLUGIN_LINE } else { "" };
    if project.modules.is_empty() {
        return project.write("build.gradle", &script(project, plugin_line, vendor, None));
    }
    if project.declares_plugin {
        project.write("build.gradle.kts", &format!("plugins {{ {plugin_line} }}"))?;
    }
    for (module, before) in project.module_chain() {
        project.write(&format!("{module}:build.gradle"), &script(project, "", vendor, before))?;
    }
    Ok(())
}

fn script(project: &Project, plugin_line: &str, vendor: bool, before: Option<&str>) -> String {
    let mut dependencies: Vec<_> =
        project.libraries.iter().map(|library| format!("implementation '{library}'")).collect();
    dependencies.extend(vendor.then(|| "implementation files('libs/vendor.jar')".to_owned()));
    dependencies.extend(before.map(|before| format!("api project(':{before}')")));

    let mut test: Vec<_> = project.jvm_args.iter().map(|argument| format!("jvmArgs '{argument}'")).collect();
    test.extend((project.junit != JUnit::Four).then(|| "useJUnitPlatform()".to_owned()));
    test.extend(project.properties.iter().map(|(name, value)| format!("systemProperty '{name}', '{value}'")));
    test.extend(SETUP.java.iter().map(|java| format!("executable = '{}'", java.display())));

    let (dependencies, test) = (dependencies.join("; "), test.join("; "));
    let (release, more) = (SETUP.release, &project.more_build);
    format!(
        "plugins {{ id 'java-library'; {plugin_line} }}\n\
         repositories {{ mavenCentral() }}\n\
         dependencies {{ {dependencies} }}\n\
         tasks.withType(JavaCompile).configureEach {{ \
         options.release = {release}; options.encoding = 'UTF-8'; options.compilerArgs << '-parameters' }}\n\
         test {{ {test} }}\n\
         {more}"
    )
}
