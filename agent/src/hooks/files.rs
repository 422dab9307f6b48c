//! Files and resources.

use std::path::Path;
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use testsift_trace::{Access, Use};

use super::Argument::{Parameter, This};
use super::{Argument, Event, Hook, STRING, searches};
use crate::classes::Caller;
use crate::jvm::{Field, Object};
use crate::origin::{BYTE_BUDDY, Origin, SPRING};

const FILE: &[&str] = &["java/io/File"];
const NIO: &[&str] = &["sun/nio/fs/UnixNativeDispatcher"];
const UNIX_PATH: &str = "Lsun/nio/fs/UnixPath;";
const PATH: &[Argument] = &[Parameter(UNIX_PATH)];
const FILE_PARAMETER: &[Argument] = &[Parameter("Ljava/io/File;")];
const URL_CLASS_PATH: &[&str] = &["jdk/internal/loader/URLClassPath", "sun/misc/URLClassPath"];
const BUILTIN_LOADER: &[&str] = &["jdk/internal/loader/BuiltinClassLoader"];
const LOADER: &[&str] = &["java/lang/ClassLoader"];
const JDK_LOADERS: &[&str] =
    &["jdk/internal/loader/ClassLoaders$PlatformClassLoader", "sun/misc/Launcher$ExtClassLoader"];
const FILE_QUESTIONS: &[&str] =
    &["exists", "isFile", "isDirectory", "canRead", "canWrite", "canExecute", "lastModified"];
const PACKAGE_QUESTIONS: &[&str] = &[
    "getImplementationVersion",
    "getImplementationTitle",
    "getImplementationVendor",
    "getSpecificationVersion",
];

/// `open(2)`'s flags.
const WRITE_ONLY: i32 = 1;
const READ_WRITE: i32 = 2;
const TRUNCATE: i32 = if cfg!(target_os = "linux") { 0o1000 } else { 0x400 };
/// `RandomAccessFile`'s.
const RANDOM_READ_WRITE: i32 = 2;

pub const HOOKS: &[Hook] = &[
    Hook::new(&["java/io/FileInputStream"], &["open"], &[STRING])
        .on_entry(|e| access(e, e.first?.text(), Access::Read)),
    Hook::new(&["java/io/FileOutputStream"], &["open"], &[STRING])
        .on_entry(|e| open_to_write(e, e.first?.text(), e.number == 0, false)),
    Hook::new(&["java/io/RandomAccessFile"], &["open"], &[STRING]).on_entry(open_random_access),
    Hook::new(&["java/util/zip/ZipFile"], &["<init>"], FILE_PARAMETER).on_entry(|e| on_file(e, Access::Read)),
    Hook::new(FILE, FILE_QUESTIONS, &[This]).on_entry(ask_about_file),
    Hook::new(FILE, &["length"], &[This]).on_entry(|e| on_file(e, Access::Size)),
    Hook::new(FILE, &["list", "listFiles"], &[This]).on_entry(|e| on_file(e, Access::List)),
    Hook::new(FILE, &["mkdir", "createNewFile"], &[This]).on_entry(|e| create(e, file_path(e.first?)?)),
    Hook::new(FILE, &["createTempFile"], &[]).on_return(|e| on_file(e, Access::Write)),
    Hook::new(FILE, &["renameTo"], &[This, Parameter("Ljava/io/File;")])
        .on_entry(|e| rename(e, file_path(e.first?)?, file_path(e.second?)?)),
    Hook::new(NIO, &["open"], PATH).on_entry(open_path),
    Hook::new(NIO, &["stat", "stat2", "lstat"], PATH).on_entry(|e| on_path(e, Access::Size)),
    Hook::new(NIO, &["access", "exists", "realpath"], PATH).on_entry(|e| on_path(e, Access::Exists)),
    Hook::new(NIO, &["opendir"], PATH).on_entry(|e| on_path(e, Access::List)),
    Hook::new(NIO, &["mkdir", "symlink"], PATH).on_entry(|e| create(e, nio_path(e.first?)?)),
    Hook::new(NIO, &["rename", "link"], &[Parameter(UNIX_PATH), Argument::Second(UNIX_PATH)])
        .on_entry(|e| rename(e, nio_path(e.first?)?, nio_path(e.second?)?)),
    Hook::new(LOADER, &["getResource"], &[STRING, This]).on_entry(|e| resource(e, false)),
    Hook::new(LOADER, &["getResources"], &[STRING, This]).on_entry(|e| resource(e, true)),
    Hook::new(
        BUILTIN_LOADER,
        &["findResourceAsStream", "findResource"],
        &[Argument::Second("Ljava/lang/String;")],
    )
    .on_entry(|e| resource(e, false)),
    Hook::new(&["sun/net/www/protocol/jar/JarURLConnection"], &["connect"], &[This]).on_entry(jar_entry),
    Hook::new(URL_CLASS_PATH, &["<init>"], &[Parameter("[Ljava/net/URL;")])
        .on_entry(|e| load_from(e, e.first?.elements().flatten())),
    Hook::new(URL_CLASS_PATH, &["addURL"], &[Parameter("Ljava/net/URL;")])
        .on_entry(|e| load_from(e, e.first)),
    Hook::new(&["java/lang/Runtime"], &["load0"], &[STRING])
        .on_entry(|e| access(e, e.first?.text(), Access::Read)),
    Hook::new(&["java/lang/Package"], PACKAGE_QUESTIONS, &[]).on_entry(read_manifest),
];

fn file_path(file: Object) -> Option<String> {
    static PATH: OnceLock<Option<Field>> = OnceLock::new();
    PATH.get_or_init(|| file.field_named("path")).as_ref()?.read_object(file).map(Object::text)
}

fn nio_path(path: Object) -> Option<String> {
    path.get(c"path", c"[B")?.with_memory(1, |bytes| String::from_utf8_lossy(bytes).into_owned())
}

fn url_path(url: Object) -> Option<String> {
    let text = |field| url.get(field, c"Ljava/lang/String;").map(Object::text);
    let path = text(c"path")?;
    let path = match text(c"protocol")?.as_str() {
        "file" => &path,
        "jar" => path.strip_prefix("file:")?.split("!/").next()?,
        _ => return None,
    };
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
}

fn on_file(event: &Event, how: Access) -> Option<()> {
    access(event, file_path(event.first?)?, how)
}

fn ask_about_file(event: &Event) -> Option<()> {
    let path = file_path(event.first?).filter(|path| !searches::includes(path))?;
    let caller = event.recorder().classes.caller(event.env, true);
    if caller.through_loader {
        searches::learn_from(&path);
    }
    access_by(event, caller, path, Access::Exists)
}

fn on_path(event: &Event, how: Access) -> Option<()> {
    access(event, nio_path(event.first?)?, how)
}

pub fn access(event: &Event, path: String, how: Access) -> Option<()> {
    let caller = event.recorder().classes.caller(event.env, true);
    access_by(event, caller, path, how)
}

fn access_by(event: &Event, caller: Caller, path: String, how: Access) -> Option<()> {
    // Byte Buddy reads its own jar and the attach API's files to attach itself.
    if caller.through_loader || matches!(caller.origin, Origin::BuildTool | Origin::Framework(BYTE_BUDDY)) {
        return None;
    }
    // Spring asks about every jar, many times over.
    let is_kept = matches!(how, Access::Exists | Access::Size)
        && path.ends_with(".jar")
        && caller.origin == Origin::Framework(SPRING);
    let caller = if is_kept { caller } else { event.deepen(caller) };
    let access = match std::fs::metadata(if path.is_empty() { "." } else { &path }) {
        _ if how == Access::Write => how,
        Err(_) => Access::Missing,
        // NIO lists a folder by opening it.
        Ok(found) if found.is_dir() && how == Access::Read => Access::List,
        Ok(_) => how,
    };
    let by = if access == Access::List { caller.asker_of_folder() } else { caller.asker() };
    event.input(&caller, is_kept, Use::File { path, access, by })
}

fn create(event: &Event, path: String) -> Option<()> {
    let how = if Path::new(&path).exists() { Access::Exists } else { Access::Write };
    access(event, path, how)
}

/// What was in the file matters only if it stays there and can be read.
fn open_to_write(event: &Event, path: String, truncates: bool, can_read: bool) -> Option<()> {
    if truncates || !Path::new(&path).exists() {
        return access(event, path, Access::Write);
    }
    can_read.then(|| access(event, path, Access::Read))?
}

fn open_random_access(event: &Event) -> Option<()> {
    match event.number & RANDOM_READ_WRITE {
        0 => access(event, event.first?.text(), Access::Read),
        _ => open_to_write(event, event.first?.text(), false, true),
    }
}

fn open_path(event: &Event) -> Option<()> {
    match event.number & (WRITE_ONLY | READ_WRITE) {
        0 => on_path(event, Access::Read),
        mode => {
            open_to_write(event, nio_path(event.first?)?, event.number & TRUNCATE != 0, mode == READ_WRITE)
        }
    }
}

fn rename(event: &Event, from: String, to: String) -> Option<()> {
    access(event, from, Access::Tree)?;
    access(event, to, Access::Write)
}

/// Whether any framework that reads this resource is taken to keep it. That errs on the safe side,
/// and spares a long look at the stack for each of the thousands that Spring reads.
fn is_kept(event: &Event, name: &str) -> bool {
    match name.strip_suffix(".class") {
        Some(class) => !event.agent.brief.project_classes.contains(class),
        None => name.starts_with("META-INF/") && !name.ends_with('/'),
    }
}

fn resource(event: &Event, all: bool) -> Option<()> {
    // Every loader asks this parent first, which holds only the JDK.
    let is_jdks =
        |loader: Object| JDK_LOADERS.contains(&&*event.recorder().classes.describe(loader.class()).1.name);
    let name = event.first.filter(|_| !event.second.is_some_and(is_jdks))?.text();
    let (caller, is_kept) = (event.caller()?, is_kept(event, &name));
    let caller = if is_kept { caller } else { event.deepen(caller) };
    // Spring reads tests' data as well as its own settings.
    let is_setting = !name.ends_with(".class")
        && (caller.origin != Origin::Framework(SPRING) || name.starts_with("META-INF/"));
    let by = if name.ends_with('/') { caller.asker_of_folder() } else { caller.asker() };
    event.input(&caller, is_setting || is_kept, Use::Resource { name, all, by })
}

fn jar_entry(event: &Event) -> Option<()> {
    let connection = event.first?;
    let jar = url_path(connection.call(c"getJarFileURL", c"()Ljava/net/URL;", &[])?)?;
    let entry = connection.call_text(c"getEntryName").unwrap_or_default();
    let (caller, is_kept) = (event.caller()?, is_kept(event, &entry));
    let caller = if is_kept { caller } else { event.deepen(caller) };
    event.input(&caller, is_kept, Use::JarEntry { jar, entry, by: caller.asker() })
}

/// What a class loader reads is not traced, so a new loader's whole class path is an input.
fn load_from<'a>(event: &Event, urls: impl IntoIterator<Item = Object<'a>>) -> Option<()> {
    let caller = event.caller().filter(|caller| caller.origin != Origin::Jdk)?;
    let caller = event.deepen(caller);
    for path in urls.into_iter().filter_map(url_path) {
        event.input(&caller, false, Use::LoaderPath(path));
    }
    Some(())
}

fn read_manifest(event: &Event) -> Option<()> {
    let caller = event.caller().filter(|caller| caller.origin == Origin::Project)?;
    event.input(
        &caller,
        false,
        Use::Resource { name: "META-INF/MANIFEST.MF".into(), all: true, by: caller.asker() },
    )
}
