//! Timely's cluster mode. All processes read programs and hold a share of the dataflow. Process 0 asks and publishes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shallflow_cache::build_id;
use shallflow_dataflows::Config;
use shallflow_estate::Peers;
use shallflow_model::{Error, ErrorKind, Result};
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};

use super::errands::Errands;
use super::workers::{Network, Workers};

/// As in timely, for a cluster on one machine.
const FIRST_PORT: usize = 2101;
const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(50);
const LONGEST_MESSAGE: u64 = 4096;
/// Of what the processes say to one another. The first release has none.
const PROTOCOL: u32 = 1;

/// The connections of one process to all the others.
pub struct Cluster {
    process: usize,
    threads: usize,
    sockets: Sockets,
    errands: Arc<Errands>,
    /// The processes of another build, whose readings could differ from this one's.
    strangers: Vec<usize>,
}

/// By process, with none for this one.
type Sockets = Vec<Option<TcpStream>>;

/// Processes that differ in any of these would exchange records wrongly, or wait for ever.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Terms {
    version: String,
    #[serde(default)]
    protocol: u32,
    processes: usize,
    workers: usize,
}

impl Cluster {
    /// One `host:port` for each process.
    pub fn addresses(processes: usize, hostfile: Option<&Path>) -> Result<Vec<String>> {
        let Some(path) = hostfile else {
            return Ok((0..processes).map(|process| format!("127.0.0.1:{}", FIRST_PORT + process)).collect());
        };
        let text = std::fs::read_to_string(path).map_err(|cause| Error::at(ErrorKind::Input, path, cause))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let addresses: Vec<String> = lines.take(processes).map(str::to_owned).collect();
        let has_port = |line: &&String| line.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let found = addresses.iter().filter(has_port).count();
        if found < processes {
            return Err(Error::at(
                ErrorKind::Input,
                path,
                format_args!("{processes} processes need as many addresses, and it has {found}"),
            )
            .with_hint("write one host:port on each line, in the order of the processes"));
        }
        Ok(addresses)
    }

    /// Waits for the other processes. Timely's own connector would wait for ever, print to stdout, and check nothing.
    pub fn connect(addresses: &[String], process: usize, threads: usize) -> Result<Self> {
        let version = env!("CARGO_PKG_VERSION").into();
        let terms = Terms { version, protocol: PROTOCOL, processes: addresses.len(), workers: threads };
        let deadline = Instant::now() + PATIENCE;
        let own = &addresses[process];
        let listener = TcpListener::bind(own).and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
        let listener =
            listener.map_err(|cause| Error::new(ErrorKind::Service, format!("cannot listen on {own}: {cause}")))?;
        // Timely keeps a socket to itself, so each of the two dataflows has its own.
        let mut lanes: [Sockets; 2] = [(); 2].map(|()| addresses.iter().map(|_| None).collect());
        let (others, mut strangers) = ((0..addresses.len()).filter(|&other| other != process), Vec::new());
        for other in others.clone().flat_map(|other| [other; 2]) {
            let fault = |cause| {
                Error::new(ErrorKind::Service, format!("no connection with every process of the cluster: {cause}"))
                    .with_hint("start them all within two minutes, with the same --processes and --hostfile")
            };
            let socket = until(deadline, || match other < process {
                true => TcpStream::connect(&addresses[other]),
                false => listener.accept().map(|(socket, _)| socket),
            });
            let socket = socket.map_err(fault)?;
            let (peer, theirs) = greet(&socket, process, &terms).map_err(fault)?;
            if theirs != terms {
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("process {peer} has {theirs:?}, and this one has {terms:?}"),
                )
                .with_hint("give every process the same version, --processes and --workers"));
            }
            let build = send(&socket, &build_id().to_string()).and_then(|()| receive::<String>(&socket));
            if build.map_err(fault)? != build_id().to_string() && !strangers.contains(&peer) {
                strangers.push(peer);
            }
            let mut slots = lanes.iter_mut().filter_map(|lane| lane.get_mut(peer));
            match slots.find(|slot| slot.is_none() && peer != process) {
                Some(slot) => *slot = Some(socket),
                None => {
                    return Err(Error::new(
                        ErrorKind::Usage,
                        format!("two processes were started with --process {peer}"),
                    ));
                }
            }
        }
        let ([for_errands, sockets], readers) = (lanes, Vec::from_iter(others.filter(|it| !strangers.contains(it))));
        let errands = Arc::new(Errands::start(network(for_errands, process, 1)?, &readers, threads)?);
        Ok(Self { process, threads, sockets, errands, strangers })
    }

    /// For process 0, until it leads the dataflow.
    pub(super) fn peers(&self) -> Arc<dyn Peers> {
        self.errands.clone()
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let warning = |process| format!("process {process} is another build of shallflow, so it reads no programs");
        self.strangers.iter().map(warning)
    }

    /// For process 0: ends the reading, and tells the others how to build the dataflow.
    pub(super) fn lead(self, config: Config) -> Result<Workers> {
        self.errands.finish()?;
        self.sockets.iter().flatten().try_for_each(|socket| send(socket, &config)).map_err(lost)?;
        Workers::start(network(self.sockets, self.process, self.threads)?, config)
    }

    /// For the others: reads programs, then runs a share of the dataflow until process 0 has finished.
    /// Returns the number of programs.
    pub fn serve(self) -> Result<usize> {
        let leader =
            self.sockets[0].as_ref().ok_or_else(|| Error::new(ErrorKind::Internal, "process 0 leads the cluster"))?;
        let programs = self.errands.serve(self.threads)?;
        let config = receive(leader).map_err(lost)?;
        Workers::start(network(self.sockets, self.process, self.threads)?, config)?.finish().map(|()| programs)
    }
}

fn network(sockets: Sockets, process: usize, threads: usize) -> Result<Network> {
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), hooks.spill.clone());
    let (builders, guard) =
        initialize_networking_from_sockets(local, sockets, process, threads, hooks).map_err(lost)?;
    let allocators = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
    Ok(Network { allocators, guard: Box::new(guard), is_cluster: true })
}

fn lost(cause: io::Error) -> Error {
    Error::new(
        ErrorKind::Service,
        format!("lost the connection to another process of the cluster ({cause}); nothing was published"),
    )
    .with_hint("see that process's output, then start all of them again")
}

fn until<T>(deadline: Instant, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(_) if Instant::now() < deadline => sleep(PAUSE),
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return Err(io::ErrorKind::TimedOut.into()),
            outcome => return outcome,
        }
    }
}

fn greet(socket: &TcpStream, process: usize, terms: &Terms) -> io::Result<(usize, Terms)> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    send(socket, &(process, terms))?;
    let greeting = receive(socket)?;
    socket.set_read_timeout(None)?;
    Ok(greeting)
}

fn send(mut socket: &TcpStream, message: &impl Serialize) -> io::Result<()> {
    socket.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
}

fn receive<T: DeserializeOwned>(socket: &TcpStream) -> io::Result<T> {
    let mut line = String::new();
    // What follows the line is timely's, so nothing may be read ahead.
    if BufReader::with_capacity(1, socket.take(LONGEST_MESSAGE)).read_line(&mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_str(&line)?)
}
