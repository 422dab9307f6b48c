//! Puts the plugins and the native jar into a Maven repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha1::{Digest, Sha1};

use crate::build::{self, PLUGINS, VERSION};
use crate::shell;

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

pub fn install(local_repository: &Path) -> Result<()> {
    write(local_repository, "maven-metadata-local.xml")
}

/// Makes a folder that builds can name as a remote repository.
pub fn publish(folder: &Path) -> Result<()> {
    write(folder, "maven-metadata.xml")?;
    for file in Vec::from_iter(shell::files(folder)) {
        let checksum = format!("{:x}", Sha1::digest(shell::read(&file)?));
        shell::write(Path::new(&format!("{}.sha1", file.display())), &checksum)?;
    }
    Ok(())
}

fn write(repository: &Path, metadata: &str) -> Result<()> {
    let group = repository.join("dev/testsift");
    let describe = |artifact: &str, packaging, more: &str| {
        let folder = group.join(artifact);
        shell::write(&folder.join(metadata), &versions(artifact))?;
        let file = folder.join(format!("{VERSION}/{artifact}-{VERSION}.pom"));
        shell::write(&file, &pom(artifact, packaging, more)).map(|()| file)
    };
    for (plugin, packaging) in PLUGINS.into_iter().zip(["maven-plugin", "jar"]) {
        let pom = describe(&format!("testsift-{plugin}"), packaging, "")?;
        shell::copy_if_changed(&build::plugin_jar(plugin), &pom.with_extension("jar"))?;
    }

    // Its POM names no platform, so the folders that were built on several can be copied together.
    let native = describe("testsift-native", "pom", "")?
        .with_file_name(format!("testsift-native-{VERSION}-{}.jar", build::classifier()));
    shell::copy_if_changed(&build::native_jar(), &native)?;

    // Gradle finds a plugin id through this marker.
    let dependency = format!(
        "<dependencies><dependency>{}</dependency></dependencies>",
        coordinates("testsift-gradle-plugin")
    );
    describe("dev.testsift.gradle.plugin", "pom", &dependency)?;

    // Maven finds the prefix of `testsift:why` through this.
    shell::write(
        &group.join(metadata),
        "<metadata><plugins><plugin><name>testsift</name><prefix>testsift</prefix>\
         <artifactId>testsift-maven-plugin</artifactId></plugin></plugins></metadata>\n",
    )
}

/// The metadata that lets a goal omit the version.
fn versions(artifact: &str) -> String {
    format!(
        "<metadata><groupId>dev.testsift</groupId><artifactId>{artifact}</artifactId>\
         <versioning><release>{VERSION}</release>\
         <versions><version>{VERSION}</version></versions></versioning></metadata>\n"
    )
}

fn pom(artifact: &str, packaging: &str, more: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion>{}<packaging>{packaging}</packaging>\
         <licenses><license><name>{}</name></license></licenses>{more}</project>\n",
        coordinates(artifact),
        env!("CARGO_PKG_LICENSE")
    )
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
