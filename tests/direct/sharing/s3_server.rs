//! SeaweedFS on loopback, with a bucket, a key that may write to it and one that may only read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::project::Project;

/// Each is a key's id; its secret is that and `-secret`.
pub const WRITER: &str = "made-up-writer";
pub const READER: &str = "made-up-reader";
const SERVICES: [&str; 4] = ["master", "volume", "filer", "s3"];
const STARTS_WITHIN: Duration = Duration::from_secs(60);

pub struct Server {
    process: Child,
    /// For each service: HTTP and gRPC.
    ports: [[u16; 2]; 4],
    folder: TempDir,
}

impl Server {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let identity = |key: &str, actions: &[&str]| json!({"name": key, "credentials": [{"accessKey": key, "secretKey": format!("{key}-secret")}], "actions": actions});
        let identities = [identity(WRITER, &["Read", "List", "Write"]), identity(READER, &["Read", "List"])];
        fs::write(folder.path().join("s3.json"), json!({"identities": identities}).to_string()).unwrap();
        let listeners = SERVICES.map(|_| [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()));
        let ports = listeners.map(|pair| pair.map(|it| it.local_addr().unwrap().port()));

        let mut weed = Command::new(env::var_os("WEED").unwrap());
        weed.env_clear().env("HOME", folder.path()).current_dir(&folder);
        weed.args(["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]);
        weed.args(["-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=16"]);
        weed.args(["-volume.max=100", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"]);
        weed.args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock"]);
        for (service, [http, grpc]) in SERVICES.iter().zip(ports) {
            weed.args([format!("-{service}.port={http}"), format!("-{service}.port.grpc={grpc}")]);
        }
        let log = File::create(folder.path().join("log")).unwrap();
        let process = weed.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let server = Self { process, ports, folder };
        // A bucket is a folder of the filer's. This makes it, and ends once it is there already.
        await_answer("409 Conflict", || {
            post(ports[2][0], "/buckets/traces/").unwrap_or_else(|it| it.to_string())
        });
        let first = Project::new().on_s3("warm-up", server.port(), WRITER);
        // After its first write it warms up for 15 seconds, which is longer than a build would wait.
        (0..2).for_each(|_| await_answer("pushed", || format!("{:?}", first.testsift(&["push"]))));
        server
    }

    pub fn port(&self) -> u16 {
        self.ports[3][0]
    }
}

fn post(port: u16, path: &str) -> io::Result<String> {
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    stream.set_read_timeout(Some(Duration::from_secs(1)))?;
    stream.write_all(format!("POST {path} HTTP/1.0\r\nContent-Length: 0\r\n\r\n").as_bytes())?;
    io::read_to_string(stream)
}

fn await_answer(phrase: &str, ask: impl Fn() -> String) {
    let started = Instant::now();
    while !ask().contains(phrase) {
        assert!(started.elapsed() < STARTS_WITHIN, "SeaweedFS did not start: {}", ask());
        thread::sleep(Duration::from_millis(100));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.folder.path().join("log")).unwrap_or_default());
        }
        // No option moves these.
        for (service, [_, grpc]) in SERVICES.iter().zip(self.ports) {
            fs::remove_file(format!("/tmp/seaweedfs-{service}-grpc-{grpc}.sock")).ok();
        }
    }
}

impl Project {
    /// The only way to an S3 remote here: without an endpoint and a key, the client would look for AWS.
    pub fn on_s3(mut self, prefix: &str, port: u16, key: &str) -> Self {
        self.write("testsift.toml", format!("remote = 's3://traces/{prefix}'"));
        self.variables.extend([
            ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}")),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", key.into()),
            ("AWS_SECRET_ACCESS_KEY", format!("{key}-secret")),
        ]);
        self.environment.extend(self.variables.clone());
        self
    }
}
