//! Embeds the agent and the plugins, which `cargo xtask build` leaves in `target/bundle`.
//! Without them the binary still builds, for linting and unit tests, and says what it lacks.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let bundle = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/bundle");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::create_dir_all(&bundle)?;
    println!("cargo::rerun-if-changed={}", bundle.display());
    let mut id = blake3::Hasher::new();
    for name in ["agent", "maven-plugin.jar", "gradle-plugin.jar"] {
        let bytes = fs::read(bundle.join(name)).unwrap_or_default();
        id.update(&bytes);
        fs::write(out.join(name), bytes)?;
    }
    println!("cargo::rustc-env=TESTSIFT_BUNDLE_ID={}", &id.finalize().to_hex()[..16]);
    Ok(())
}
