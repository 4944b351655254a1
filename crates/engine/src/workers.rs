//! The threads that run the dataflow.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use shallflow_dataflows::{Config, Output, install};
use shallflow_model::{Error, ErrorKind, Result};
use timely::communication::allocator::AllocatorBuilder;
use timely::communication::{Allocator, WorkerGuards, initialize_from};
use timely::worker::Worker;
use timely::{CommunicationConfig, WorkerConfig};

use super::catalog::Updates;

/// Outputs that were inserted (positive) or retracted (negative), not yet consolidated.
pub type Changes = Vec<(Output, isize)>;

/// What one process needs to take part in a dataflow.
pub struct Network {
    pub allocators: Vec<AllocatorBuilder>,
    /// Dropping it waits for the threads that serve the sockets.
    pub guard: Box<dyn std::any::Any + Send>,
    pub is_cluster: bool,
}

impl Network {
    pub fn local(threads: usize) -> Result<Self> {
        let config = if threads == 1 { CommunicationConfig::Thread } else { CommunicationConfig::Process(threads) };
        let (allocators, guard) = config.try_build().map_err(|cause| Error::new(ErrorKind::System, cause))?;
        Ok(Self { allocators, guard, is_cluster: false })
    }
}

enum Report {
    Stepped(Changes),
    Finished,
    Failed,
}

pub struct Workers {
    orders: Vec<Sender<Updates>>,
    threads: Option<WorkerGuards<()>>,
    reports: Receiver<Report>,
    has_failed: Arc<AtomicBool>,
    is_cluster: bool,
}

impl Workers {
    pub fn start(network: Network, config: Config) -> Result<Self> {
        let Network { allocators, guard, is_cluster } = network;
        let receivers = is_cluster.then_some(allocators.len() as u64);
        let (reporter, reports) = channel();
        let has_failed = Arc::new(AtomicBool::new(false));
        let (orders, inboxes): (Vec<_>, Vec<_>) = allocators.iter().map(|_| channel()).unzip();
        let (inboxes, stop) = (Mutex::new(inboxes), has_failed.clone());
        let threads = initialize_from(allocators, guard, move |allocator: Allocator| {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let inbox = inboxes.lock().ok().and_then(|mut inboxes| inboxes.pop()).expect("one for each worker");
                let mut worker = Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
                serve(&mut worker, config, receivers, &inbox, &reporter, &stop);
            }));
            let _ = reporter.send(if outcome.is_ok() { Report::Finished } else { Report::Failed });
        });
        let threads = threads
            .map_err(|cause| Error::new(ErrorKind::System, format!("cannot start the dataflow's threads: {cause}")))?;
        Ok(Self { orders, threads: Some(threads), reports, has_failed, is_cluster })
    }

    /// Feeds one round of updates, and returns what it changed.
    pub fn step(&mut self, updates: Updates) -> Result<Vec<Changes>> {
        let count = self.orders.len();
        let mut shares: Vec<Updates> = (0..count).map(|_| Vec::with_capacity(updates.len() / count + 1)).collect();
        updates.into_iter().zip((0..count).cycle()).for_each(|(update, worker)| shares[worker].push(update));
        // A worker that has gone has left its report.
        self.orders.iter().zip(shares).for_each(|(orders, share)| _ = orders.send(share));
        self.wake();
        (0..count)
            .map(|_| match self.report() {
                Some(Report::Stepped(changes)) => Ok(changes),
                _ => Err(self.fail()),
            })
            .collect()
    }

    /// Closes the inputs, and waits until the dataflow has ended in every process.
    pub fn finish(&mut self) -> Result<()> {
        let count = std::mem::take(&mut self.orders).len();
        self.wake();
        if !(0..count).all(|_| matches!(self.report(), Some(Report::Finished))) {
            return Err(self.fail());
        }
        let threads = self.threads.take();
        catch_unwind(AssertUnwindSafe(|| drop(threads))).map_err(|_| self.fail())
    }

    fn wake(&self) {
        self.threads.iter().flat_map(WorkerGuards::guards).for_each(|thread| thread.thread().unpark());
    }

    /// An error if a worker has stopped meanwhile.
    pub fn check(&mut self) -> Result<()> {
        if matches!(self.reports.try_recv(), Err(TryRecvError::Empty)) { Ok(()) } else { Err(self.fail()) }
    }

    fn report(&self) -> Option<Report> {
        if self.has_failed.load(Ordering::Relaxed) { None } else { self.reports.recv().ok() }
    }

    fn fail(&mut self) -> Error {
        self.has_failed.store(true, Ordering::Relaxed);
        self.wake();
        // Its drop would wait for sockets that are broken, and then panic.
        std::mem::forget(self.threads.take());
        if self.is_cluster {
            Error::new(
                ErrorKind::Service,
                "lost the connection to another process of the cluster; nothing was published",
            )
            .with_hint("see that process's output, then start all of them again")
        } else {
            Error::new(ErrorKind::Internal, "the dataflow stopped on the internal fault above; nothing was published")
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

fn serve(
    worker: &mut Worker,
    config: Config,
    receivers: Option<u64>,
    inbox: &Receiver<Updates>,
    reporter: &Sender<Report>,
    has_failed: &AtomicBool,
) {
    let changes: Rc<RefCell<Changes>> = Rc::default();
    let sink = changes.clone();
    let (mut inputs, probe) =
        install(worker, config, receivers, move |output, change| sink.borrow_mut().push((output.clone(), change)));
    let is_running = || !has_failed.load(Ordering::Relaxed);
    let mut time = 0;
    while is_running() {
        match inbox.try_recv() {
            Ok(updates) => {
                updates.into_iter().for_each(|(input, change)| inputs.update(input, change));
                time += 1;
                inputs.advance_to(time);
                worker.step_or_park_while(None, || probe.less_than(&time) && is_running());
                let _ = reporter.send(Report::Stepped(changes.take()));
            }
            Err(TryRecvError::Empty) => _ = worker.step_or_park(None),
            Err(TryRecvError::Disconnected) => break,
        }
    }
    drop(inputs);
    while worker.has_dataflows() && is_running() {
        worker.step_or_park(None);
    }
}
