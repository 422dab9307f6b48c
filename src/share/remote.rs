//! The files in a bucket or a shared folder. No call waits for long.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::{Builder, Runtime};

use super::Location;
use super::trouble::Trouble;
use crate::store::FORMAT;

/// A call gets this long, and a second more for each so many bytes that it moves.
const PATIENCE_SECONDS: u64 = 4;
const SLOWEST_BYTES_A_SECOND: u64 = 500_000;
const RETRIES: usize = 2;

pub struct Remote {
    files: Box<dyn ObjectStore>,
    folder: Path,
    waiter: Waiter,
}

impl Remote {
    pub fn open(location: &Location, root: &std::path::Path) -> Result<Self, Trouble> {
        let waiter = Waiter(Some(Builder::new_current_thread().enable_all().build()?));
        let (files, prefix): (Box<dyn ObjectStore>, _) = match location {
            Location::Bucket { name, prefix } => (Box::new(bucket(name)?.build()?), &**prefix),
            Location::Folder(path) => {
                // It must exist: making it would hide a share that is not mounted. A dead one blocks.
                let path = root.join(path);
                let open = move || Ok::<_, Trouble>(LocalFileSystem::new_with_prefix(path.canonicalize()?)?);
                let opened = async { tokio::task::spawn_blocking(open).await.or(Err(Trouble::Other))? };
                (Box::new(waiter.wait(0, opened)?), "")
            }
        };
        // Releases with other formats share a remote without meeting.
        Ok(Self { files, folder: Path::from(format!("{prefix}/format-{FORMAT}")), waiter })
    }

    /// Names and sizes.
    pub fn list(&self) -> Result<BTreeMap<String, u64>, Trouble> {
        let listed = self.waiter.wait(0, self.files.list_with_delimiter(Some(&self.folder)))?.objects;
        Ok(listed.iter().filter_map(|it| Some((it.location.filename()?.to_owned(), it.size))).collect())
    }

    pub fn get(&self, name: &str, size: u64) -> Result<Vec<u8>, Trouble> {
        let get = async { self.files.get(&self.path(name)).await?.bytes().await };
        self.waiter.wait(size, get).map(Vec::from)
    }

    /// Readers see the whole file or none.
    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), Trouble> {
        self.waiter.wait(bytes.len() as u64, self.files.put(&self.path(name), bytes.into())).map(drop)
    }

    pub fn delete(&self, name: &str) -> Result<(), Trouble> {
        match self.waiter.wait(0, self.files.delete(&self.path(name))) {
            Err(Trouble::Missing) => Ok(()),
            result => result,
        }
    }

    fn path(&self, name: &str) -> Path {
        self.folder.clone().join(name)
    }
}

/// As `AmazonS3Builder::from_env`, but an empty variable is unset. CI leaves a withheld secret empty,
/// and so does Gradle's daemon with an earlier build's variables.
fn bucket(name: &str) -> Result<AmazonS3Builder, Trouble> {
    let mut builder = AmazonS3Builder::new();
    for (variable, value) in env::vars_os() {
        let (Some(variable), Some(value)) = (variable.to_str(), value.to_str().map(str::trim)) else {
            continue;
        };
        let key = variable.to_ascii_lowercase().parse().ok();
        let Some(key) = key.filter(|_| variable.starts_with("AWS_") && !value.is_empty()) else { continue };
        // The library panics on a request that it cannot form.
        let is_address = || ["http://", "https://"].iter().any(|scheme| value.starts_with(scheme));
        if variable.contains("ENDPOINT") && !(is_address() && value.parse::<http::Uri>().is_ok()) {
            return Err(Trouble::Variable(
                variable.into(),
                "is no address that starts with https:// or http://",
            ));
        } else if value.contains(char::is_control) || variable.ends_with("REGION") && value.contains(' ') {
            return Err(Trouble::Variable(variable.into(), "holds a line break or a space"));
        }
        builder = builder.with_config(key, value);
    }
    Ok(builder
        // The waiter sets the limit, by the size of the file.
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h")
        .with_retry(RetryConfig { max_retries: RETRIES, ..RetryConfig::default() })
        .with_bucket_name(name))
}

struct Waiter(Option<Runtime>);

impl Waiter {
    fn wait<T, E: Into<Trouble>>(
        &self,
        bytes: u64,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Trouble> {
        let seconds = PATIENCE_SECONDS + bytes / SLOWEST_BYTES_A_SECOND;
        let limited = async { tokio::time::timeout(Duration::from_secs(seconds), call).await };
        let runtime = self.0.as_ref().expect("only dropping takes it");
        runtime.block_on(limited).or(Err(Trouble::Silent(seconds)))?.map_err(Into::into)
    }
}

impl Drop for Waiter {
    /// Otherwise it would wait for a look-up of a name, or for a folder, that hangs.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
