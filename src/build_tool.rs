//! Maven and Gradle command lines, and adding the plugin to them from outside.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result};

use crate::bundle;

const EXTENSIONS: &str = "-Dmaven.ext.class.path=";
const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

#[derive(Clone, Copy)]
pub enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    /// The tool and its position. It need not come first: `nice ./gradlew test`.
    pub fn find(command: &[OsString]) -> Result<(usize, Self)> {
        command.iter().enumerate().find_map(|(at, word)| Some((at, Self::named(word)?))).with_context(|| {
            format!("`{}` is not Maven or Gradle; run mvn, mvnw, gradle or gradlew", command[0].display())
        })
    }

    fn named(word: &OsStr) -> Option<Self> {
        let name = Path::new(word).file_name()?.to_str()?;
        match name.trim_end_matches(".cmd").trim_end_matches(".bat") {
            "mvn" | "mvnw" | "mvnd" => Some(Self::Maven),
            "gradle" | "gradlew" => Some(Self::Gradle),
            _ => None,
        }
    }

    pub fn add_plugin(self, arguments: &mut Vec<OsString>) -> Result<()> {
        match self {
            Self::Maven => {
                let plugin = bundle::MAVEN_PLUGIN.unpack()?;
                match arguments
                    .iter_mut()
                    .rfind(|argument| argument.to_string_lossy().starts_with(EXTENSIONS))
                {
                    Some(own) => own.extend([OsStr::new(PATH_SEPARATOR), plugin.as_os_str()]),
                    None => arguments
                        .insert(0, [OsStr::new(EXTENSIONS), plugin.as_os_str()].into_iter().collect()),
                }
            }
            Self::Gradle => {
                bundle::GRADLE_PLUGIN.unpack()?;
                arguments.splice(..0, ["--init-script".into(), bundle::GRADLE_INIT_SCRIPT.unpack()?.into()]);
            }
        }
        Ok(())
    }
}
