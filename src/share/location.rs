//! The setting `remote`.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Location {
    Bucket {
        name: String,
        prefix: String,
    },
    /// A relative one starts at the build's root.
    Folder(PathBuf),
}

impl TryFrom<String> for Location {
    /// It never repeats the text, which may hold a password.
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const FORMS: &str = "`remote` is s3://BUCKET/PREFIX or the path of a folder";
        let text = text.trim();
        match text.split_once("://") {
            None if text.is_empty() => Err(FORMS),
            None => Ok(Self::Folder(text.into())),
            Some((_, rest)) if rest.contains(['@', '?']) => {
                Err("`remote` takes no credentials or options; set them in AWS_* variables")
            }
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => {
                let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
                (is_name && !name.is_empty())
                    .then(|| Self::Bucket { name: name.into(), prefix: prefix.trim_matches('/').into() })
                    .ok_or("`remote` must start with a bucket's name; a server goes in AWS_ENDPOINT_URL")
            }
            Some(_) => Err(FORMS),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bucket { name, prefix } => {
                f.write_str(format!("s3://{name}/{prefix}").trim_end_matches('/'))
            }
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Location, &'static str> {
        text.to_owned().try_into()
    }

    #[test]
    fn a_remote_is_a_bucket_or_a_folder() {
        let bucket = |prefix: &str| Ok(Location::Bucket { name: "ci".into(), prefix: prefix.into() });
        assert_eq!([parse("s3://ci"), parse(" S3://ci/a/b/")], [bucket(""), bucket("a/b")]);
        assert_eq!(parse("../traces"), Ok(Location::Folder("../traces".into())));
    }

    #[test]
    fn other_forms_are_refused_with_the_remedy() {
        for (text, remedy) in [
            ("", "s3://BUCKET"),
            ("gs://ci", "s3://BUCKET"),
            ("s3://key:se/cret@ci", "AWS_*"),
            ("s3://localhost:9000/ci", "AWS_ENDPOINT_URL"),
            ("s3:///ci", "bucket's name"),
        ] {
            assert!(parse(text).unwrap_err().contains(remedy), "{text}");
        }
    }
}
