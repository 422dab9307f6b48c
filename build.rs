//! Embeds the agent and the plugins. `cargo xtask build` leaves them in `target/bundle`, and a release
//! build by Cargo alone, such as `cargo install`, builds them here. A debug build does without them
//! if they are not there, for linting and unit tests, and says what it lacks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PLUGINS: [&str; 2] = ["maven-plugin", "gradle-plugin"];
const NAMES: [&str; 3] = ["agent", "maven-plugin.jar", "gradle-plugin.jar"];

fn main() -> io::Result<()> {
    let out = PathBuf::from(variable("OUT_DIR"));
    println!("cargo::rerun-if-env-changed=TESTSIFT_PREBUILT");
    let parts = if variable("PROFILE") == "release" && env::var_os("TESTSIFT_PREBUILT").is_none() {
        let agent = fs::read(build_agent(&out.join("cargo"))?)?;
        let [maven, gradle] = build_plugins(&out.join("maven"))?;
        [agent, maven, gradle]
    } else {
        prebuilt()?
    };
    let mut id = blake3::Hasher::new();
    for (name, bytes) in NAMES.into_iter().zip(parts) {
        id.update(&bytes);
        fs::write(out.join(name), bytes)?;
    }
    println!("cargo::rustc-env=TESTSIFT_BUNDLE_ID={}", &id.finalize().to_hex()[..16]);
    Ok(())
}

fn prebuilt() -> io::Result<[Vec<u8>; 3]> {
    let bundle = Path::new(ROOT).join("target/bundle");
    fs::create_dir_all(&bundle)?;
    watch(["target/bundle"]);
    Ok(NAMES.map(|name| fs::read(bundle.join(name)).unwrap_or_default()))
}

/// Stable Cargo cannot depend on a `cdylib`. The outer Cargo locks its own folder, so this has another.
fn build_agent(folder: &Path) -> io::Result<PathBuf> {
    watch(["agent", "classfile", "trace", "Cargo.toml", "Cargo.lock"]);
    let target = variable("TARGET");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--release", "--package", "testsift-agent", "--target", &target]);
    // These flags would hide those in .cargo/config.toml, and the wrapper may be clippy.
    cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder))?;
    Ok(folder.join(target).join("release").join(match &*variable("CARGO_CFG_TARGET_OS") {
        "windows" => "testsift_agent.dll",
        "macos" => "libtestsift_agent.dylib",
        _ => "libtestsift_agent.so",
    }))
}

/// Empty without Maven. The binary then serves the builds that find the plugins by their coordinates.
fn build_plugins(folder: &Path) -> io::Result<[Vec<u8>; 2]> {
    watch(["pom.xml", "plugin-common"].into_iter().chain(PLUGINS));
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven.args(["--batch-mode", "--quiet", "clean", "package"]);
    match run(maven.arg(format!("-Dtestsift.output={}", folder.display()))) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            println!("cargo::warning=Maven is not installed, so `testsift run` will lack the plugins");
            return Ok(Default::default());
        }
        outcome => outcome?,
    }
    let [maven, gradle] = PLUGINS.map(|name| folder.join(format!("testsift-{name}/testsift-{name}.jar")));
    Ok([fs::read(maven)?, fs::read(gradle)?])
}

/// Cargo reads a build script's stdout as orders, so the command's goes to stderr.
fn run(command: &mut Command) -> io::Result<()> {
    match command.current_dir(ROOT).stdout(io::stderr()).status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("{} failed ({status})", command.get_program().display()))),
    }
}

fn watch<'a>(paths: impl IntoIterator<Item = &'a str>) {
    paths.into_iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("Cargo's {name}: {error}"))
}
