//! What Unix and Windows do differently. No test is selected on Windows, so its side serves only the
//! other commands.

pub use platform::*;

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::time::{Duration, SystemTime, UNIX_EPOCH};

    /// Unlike the time of modification, no program can set this back.
    pub fn changed_at(file: &Metadata) -> SystemTime {
        UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
    }

    /// Differs once the file has been written to or replaced.
    pub fn stamp(file: &Metadata) -> impl serde::Serialize {
        (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
    }

    pub fn execute_bit(file: &Metadata) -> u32 {
        file.mode() & 0o100
    }

    /// Java's locks and the standard library's do not see each other.
    pub fn lock_as_java_does(file: &File) -> io::Result<()> {
        Ok(rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::LockExclusive)?)
    }

    /// Returns only if the program cannot start.
    pub fn replace_process(command: &mut Command) -> io::Error {
        command.exec()
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::windows::fs::MetadataExt;
    use std::process::{self, Command};
    use std::time::SystemTime;

    pub fn changed_at(file: &Metadata) -> SystemTime {
        file.modified().unwrap_or_else(|_| SystemTime::now())
    }

    pub fn stamp(file: &Metadata) -> impl serde::Serialize {
        (file.len(), file.creation_time(), file.last_write_time())
    }

    pub fn execute_bit(_: &Metadata) -> u32 {
        0
    }

    pub fn lock_as_java_does(file: &File) -> io::Result<()> {
        file.lock()
    }

    pub fn replace_process(command: &mut Command) -> io::Error {
        match command.status() {
            Ok(status) => process::exit(status.code().unwrap_or(1)),
            Err(error) => error,
        }
    }
}
