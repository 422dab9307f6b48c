//! Code that runs in other processes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Mutex;

use testsift_trace::{Access, Use};

use super::Argument::{Parameter, This};
use super::files::access;
use super::{Event, Hook, STRING};
use crate::jvm::{Object, listens_on, peer_port};
use crate::origin::{BYTE_BUDDY, MOCKITO, Origin, TESTCONTAINERS};

const ADDRESS: &str = "Ljava/net/InetAddress;";
const CONTAINER: &[&str] = &["org/testcontainers/containers/GenericContainer"];

/// The ports that lead to Testcontainers' containers.
static CONTAINER_PORTS: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

/// The services in other processes that have been connected to, by port.
static SERVICES: Mutex<BTreeMap<u16, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

pub const HOOKS: &[Hook] = &[
    Hook::new(&["java/lang/ProcessImpl"], &["start"], &[Parameter("[Ljava/lang/String;"), STRING])
        .on_entry(start_process),
    Hook::new(&["sun/nio/ch/Net"], &["connect"], &[Parameter(ADDRESS)])
        .on_entry(|e| connect(e, e.first?, e.number)),
    Hook::new(&["sun/nio/ch/Net"], &["connect"], &[Parameter("Ljava/net/SocketAddress;")])
        .on_entry(connect_socket_address)
        .optional(),
    Hook::new(&["java/net/AbstractPlainSocketImpl"], &["doConnect"], &[Parameter(ADDRESS)])
        .on_entry(|e| connect(e, e.first?, e.number)),
    Hook::new(&["io/netty/channel/unix/Socket"], &["connect"], &[Parameter("Ljava/net/SocketAddress;")])
        .on_entry(connect_socket_address),
    Hook::new(
        &["sun/nio/ch/SocketDispatcher"],
        &["write", "writev"],
        &[Parameter("Ljava/io/FileDescriptor;")],
    )
    .on_entry(|e| send(e, || e.first)),
    Hook::new(&["java/net/SocketOutputStream"], &["socketWrite"], &[This])
        .on_entry(|e| send(e, || e.first?.call(c"getFD", c"()Ljava/io/FileDescriptor;", &[]))),
    Hook::new(&["sun/nio/ch/UnixDomainSockets"], &["connect"], &[Parameter("Ljava/nio/file/Path;")])
        .on_entry(|e| external(e, e.first?.call_text(c"toString")?)),
    Hook::new(&["org/testcontainers/containers/ContainerState"], &["getMappedPort"], &[]).on_return(map_port),
    Hook::new(CONTAINER, &["start"], &[This]).on_entry(start_container),
    Hook::new(&["org/testcontainers/images/builder/ImageFromDockerfile"], &["resolve"], &[])
        .on_entry(|e| add(e, "a Dockerfile".into())),
    Hook::new(&["org/testcontainers/utility/MountableFile"], &["getResolvedPath"], &[])
        .on_return(|e| access(e, e.first?.text(), Access::Tree)),
];

fn add(event: &Event, name: String) -> Option<()> {
    event.recorder().add(Use::External(name));
    Some(())
}

/// Unless a tool is talking to its own helpers.
fn external(event: &Event, name: String) -> Option<()> {
    let is_tool = matches!(event.caller()?.origin, Origin::Framework(MOCKITO | TESTCONTAINERS | BYTE_BUDDY));
    (!is_tool).then(|| add(event, name))?
}

fn start_process(event: &Event) -> Option<()> {
    let command: Vec<String> = event.first?.elements().flatten().map(Object::text).collect();
    external(event, Path::new(command.first()?).file_name()?.to_string_lossy().into_owned())?;
    // Even a program that is declared independent depends on its environment and the files that it is given.
    event.recorder().add(Use::AllVariables);
    let folder = event.second.map(Object::text).unwrap_or_default();
    for file in command.iter().map(|word| Path::new(&folder).join(word)).filter(|path| path.is_file()) {
        access(event, file.to_string_lossy().into_owned(), Access::Read);
    }
    Some(())
}

fn connect_socket_address(event: &Event) -> Option<()> {
    let address = event.first?;
    connect(
        event,
        address.call(c"getAddress", c"()Ljava/net/InetAddress;", &[])?,
        address.call_int(c"getPort")?,
    )
}

fn connect(event: &Event, address: Object, port: i32) -> Option<()> {
    // `host/1.2.3.4`, with no look-up.
    let text = address.call_text(c"toString")?;
    let (host, ip) = text.split_once('/')?;
    let is_local = ip.split('%').next()?.parse().is_ok_and(is_local);
    let port = port as u16;
    if is_local && serves(port) || CONTAINER_PORTS.lock().ok()?.contains(&port) {
        SERVICES.lock().ok()?.remove(&port);
        return None;
    }
    let host = [is_local.then_some("localhost"), Some(host), Some(ip)]
        .into_iter()
        .flatten()
        .find(|name| !name.is_empty())?;
    external(event, format!("{host}:{port}"))?;
    SERVICES.lock().ok()?.entry(port).or_default().insert(format!("{host}:{port}"));
    Some(())
}

/// A pool hands a connection that one test opened to the next.
fn send<'a>(event: &Event, descriptor: impl FnOnce() -> Option<Object<'a>>) -> Option<()> {
    if SERVICES.lock().ok()?.is_empty() {
        return None;
    }
    let port = peer_port(descriptor()?.get_int(c"fd")?)?;
    let names = SERVICES.lock().ok()?.get(&port)?.clone();
    names.into_iter().try_for_each(|name| add(event, name))
}

/// Only an address of this machine can be bound.
fn is_local(ip: IpAddr) -> bool {
    ip.is_loopback() || UdpSocket::bind(SocketAddr::new(ip, 0)).is_ok()
}

/// Whether this JVM itself listens on the port.
fn serves(port: u16) -> bool {
    let descriptors = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    descriptors
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .any(|descriptor| listens_on(descriptor, port))
}

fn map_port(event: &Event) -> Option<()> {
    let port = event.first?.call_int(c"intValue")? as u16;
    CONTAINER_PORTS.lock().ok()?.insert(port);
    Some(())
}

fn start_container(event: &Event) -> Option<()> {
    let container = event.first?;
    for bind in container.call(c"getBinds", c"()Ljava/util/List;", &[])?.items()? {
        access(event, bind.call_text(c"getPath")?, Access::Tree);
    }
    let image = container.call(c"getImage", c"()Lorg/testcontainers/images/RemoteDockerImage;", &[]);
    let name = image.and_then(|image| image.call_text(c"imageNameToString")).unwrap_or_default();
    event.recorder().add(Use::Image(name));
    Some(())
}
