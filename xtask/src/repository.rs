//! Puts the published plugins into a local Maven repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::build::{PLUGINS, published_jar};
use crate::shell;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const METADATA: &str = "maven-metadata-local.xml";

/// The user's own, found as Maven and Gradle's `mavenLocal()` find it.
pub fn of_user() -> Result<PathBuf> {
    let home = shell::home()?;
    let settings = fs::read_to_string(home.join(".m2/settings.xml")).unwrap_or_default();
    Ok(match configured(&settings) {
        Some(path) => path.replace("${user.home}", &home.to_string_lossy()).into(),
        None => home.join(".m2/repository"),
    })
}

fn configured(settings: &str) -> Option<&str> {
    let mut outside_comments = settings.split("-->").filter_map(|part| part.split("<!--").next());
    let (path, _) =
        outside_comments.find_map(|text| text.split_once("<localRepository>")?.1.split_once('<'))?;
    Some(path.trim()).filter(|path| !path.is_empty())
}

pub fn install(repository: &Path) -> Result<()> {
    let group = repository.join("dev/testsift");
    for (plugin, packaging) in PLUGINS.into_iter().zip(["maven-plugin", "jar"]) {
        let pom = describe(&group, &format!("testsift-{plugin}"), packaging, "")?;
        shell::copy_if_changed(&published_jar(plugin), &pom.with_extension("jar"))?;
    }

    // Gradle finds a plugin id through this marker.
    let dependency = format!(
        "<dependencies><dependency>{}</dependency></dependencies>",
        coordinates("testsift-gradle-plugin")
    );
    describe(&group, "dev.testsift.gradle.plugin", "pom", &dependency)?;

    // Maven finds the prefix of `testsift:why` through this.
    shell::write(
        &group.join(METADATA),
        "<metadata><plugins><plugin><name>testsift</name><prefix>testsift</prefix>\
         <artifactId>testsift-maven-plugin</artifactId></plugin></plugins></metadata>\n",
    )
}

/// Writes an artifact's POM, which it returns, and the metadata that lets a goal omit the version.
fn describe(group: &Path, artifact: &str, packaging: &str, more: &str) -> Result<PathBuf> {
    shell::write(
        &group.join(artifact).join(METADATA),
        &format!(
            "<metadata><groupId>dev.testsift</groupId><artifactId>{artifact}</artifactId>\
             <versioning><release>{VERSION}</release>\
             <versions><version>{VERSION}</version></versions></versioning></metadata>\n"
        ),
    )?;
    let pom = group.join(format!("{artifact}/{VERSION}/{artifact}-{VERSION}.pom"));
    let coordinates = coordinates(artifact);
    shell::write(
        &pom,
        &format!(
            "<project><modelVersion>4.0.0</modelVersion>{coordinates}\
             <packaging>{packaging}</packaging>{more}</project>\n"
        ),
    )?;
    Ok(pom)
}

fn coordinates(artifact: &str) -> String {
    format!("<groupId>dev.testsift</groupId><artifactId>{artifact}</artifactId><version>{VERSION}</version>")
}

#[cfg(test)]
mod tests {
    use super::configured;

    #[test]
    fn the_example_in_mavens_default_settings_is_not_a_repository() {
        let example = "<settings><!-- <localRepository>/path/to/repo</localRepository> -->";
        assert_eq!(configured(example), None);
        let own = format!("{example}<localRepository> /own </localRepository>");
        assert_eq!(configured(&own), Some("/own"));
    }
}
