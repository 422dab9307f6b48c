//! A project's POMs.

use anyhow::Result;

use crate::project::Project;
use crate::setup::SETUP;

const HEAD: &str = "<project><modelVersion>4.0.0</modelVersion>";
const ROOT: &str = "<groupId>demo</groupId><artifactId>demo</artifactId><version>1</version>";
const PLUGIN_BLOCK: &str = concat!(
    "<plugin><groupId>dev.testsift</groupId><artifactId>testsift-maven-plugin</artifactId><version>",
    env!("CARGO_PKG_VERSION"),
    "</version><extensions>true</extensions></plugin>\n"
);

pub fn write_poms(project: &Project, vendor: bool) -> Result<()> {
    let mut dependencies: String = project.libraries.iter().map(|library| dependency(library, "")).collect();
    if vendor {
        let system = "<scope>system</scope><systemPath>${project.basedir}/libs/vendor.jar</systemPath>";
        dependencies += &dependency("vendor:vendor:1", system);
    }
    let modules: String = project.modules.iter().map(|module| element("module", module)).collect();
    let packaging = if modules.is_empty() { "jar" } else { "pom" };
    let (plugins, more) = (plugins(project), &project.more_root);
    project.write(
        "pom.xml",
        &format!(
            "{HEAD}{ROOT}<packaging>{packaging}</packaging><modules>{modules}</modules>\n\
             <properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>\n\
             <dependencies>\n{dependencies}</dependencies>\n\
             <build><plugins>\n{plugins}</plugins></build>{more}</project>"
        ),
    )?;
    for (module, before) in project.module_chain() {
        let uses = before.map(|before| dependency(&format!("demo:{before}:1"), "")).unwrap_or_default();
        project.write(
            &format!("{module}:pom.xml"),
            &format!(
                "{HEAD}<parent>{ROOT}</parent><artifactId>{module}</artifactId>\
                 <dependencies>{uses}</dependencies></project>"
            ),
        )?;
    }
    Ok(())
}

fn plugins(project: &Project) -> String {
    let compiler = format!("<release>{}</release><parameters>true</parameters>", SETUP.release);
    [
        plugin("resources", "3.3.1", "").as_str(),
        &plugin("compiler", "3.14.1", &element("configuration", &compiler)),
        &plugin("jar", "3.5.1", ""),
        &plugin("surefire", &SETUP.surefire, &test_configuration(project)),
        if project.declares_plugin { PLUGIN_BLOCK } else { "" },
        &project.more_build,
    ]
    .concat()
}

/// For Surefire or Failsafe.
pub fn test_configuration(project: &Project) -> String {
    let mut arg_line = project.jvm_args.join(" ");
    let mut parameters = String::new();
    for (name, value) in &project.surefire {
        if name == "argLine" {
            arg_line = format!("{arg_line} {value}");
        } else {
            parameters += &element(name, value);
        }
    }
    if let Some(java) = &SETUP.java {
        parameters += &element("jvm", &java.to_string_lossy());
    }
    let properties: String = project.properties.iter().map(|(name, value)| element(name, value)).collect();
    format!(
        "<configuration><argLine>{arg_line}</argLine>{parameters}\
         <systemPropertyVariables>{properties}</systemPropertyVariables></configuration>"
    )
}

pub fn plugin(name: &str, version: &str, body: &str) -> String {
    format!(
        "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version>{body}</plugin>\n"
    )
}

fn dependency(coordinates: &str, more: &str) -> String {
    let parts = ["groupId", "artifactId", "version"].into_iter().zip(coordinates.split(':'));
    let parts: String = parts.map(|(name, value)| element(name, value)).collect();
    format!("<dependency>{parts}{more}</dependency>\n")
}

fn element(name: &str, content: &str) -> String {
    format!("<{name}>{content}</{name}>")
}
