//! The threads that run the dataflow.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use shallflow_dataflows::linking::{self, Fact, Link};
use shallflow_dataflows::{Config, Output, install};
use shallflow_model::{Error, ErrorKind, Halt, Result};
use timely::communication::allocator::AllocatorBuilder;
use timely::communication::{Allocator, WorkerGuards, initialize_from};
use timely::worker::Worker;
use timely::{CommunicationConfig, WorkerConfig};

use super::catalog::Updates;

/// How long a halt may go unnoticed while the dataflow works.
const PULSE: Duration = Duration::from_millis(100);

/// Outputs that were inserted (positive) or retracted (negative), not yet consolidated.
pub type Changes = Vec<(Output, isize)>;

/// With no facts for any worker, the linking dataflow is left at rest.
type Order = (Updates, Option<Facts>);
pub type Facts = Vec<(Fact, isize)>;
pub type Links = Vec<(Link, isize)>;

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
    Stepped(Changes, Links),
    Finished,
    Failed,
}

pub struct Workers {
    orders: Vec<Sender<Order>>,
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
    pub fn step(&mut self, updates: Updates, facts: Facts) -> Result<Vec<(Changes, Links)>> {
        let count = self.orders.len();
        let has_facts = !facts.is_empty();
        let facts = shared_out(facts, count).into_iter().map(|share| has_facts.then_some(share));
        let shares = shared_out(updates, count).into_iter().zip(facts);
        // A worker that has gone has left its report.
        self.orders.iter().zip(shares).for_each(|(orders, share)| _ = orders.send(share));
        self.wake();
        (0..count)
            .map(|_| match self.report() {
                Some(Report::Stepped(changes, links)) => Ok((changes, links)),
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
        while !self.has_failed.load(Ordering::Relaxed) && !Halt::is_called() {
            match self.reports.recv_timeout(PULSE) {
                Err(RecvTimeoutError::Timeout) => {}
                report => return report.ok(),
            }
        }
        None
    }

    fn fail(&mut self) -> Error {
        self.has_failed.store(true, Ordering::Relaxed);
        self.wake();
        if Halt::is_called() && !self.is_cluster {
            self.threads = None;
            return Error::new(ErrorKind::Interrupted, "the run was interrupted");
        }
        // Its drop would wait for sockets that are broken, and then panic.
        std::mem::forget(self.threads.take());
        if self.is_cluster {
            lost_process()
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

pub fn lost_process() -> Error {
    Error::new(ErrorKind::Service, "lost the connection to another process of the cluster; nothing was published")
        .with_hint("see that process's output, then start all of them again")
}

fn shared_out<T>(all: Vec<T>, count: usize) -> Vec<Vec<T>> {
    let mut shares: Vec<Vec<T>> = (0..count).map(|_| Vec::with_capacity(all.len() / count + 1)).collect();
    all.into_iter().zip((0..count).cycle()).for_each(|(one, worker)| shares[worker].push(one));
    shares
}

fn serve(
    worker: &mut Worker,
    config: Config,
    receivers: Option<u64>,
    inbox: &Receiver<Order>,
    reporter: &Sender<Report>,
    has_failed: &AtomicBool,
) {
    let changes: Rc<RefCell<Changes>> = Rc::default();
    let sink = changes.clone();
    let (mut inputs, probe) =
        install(worker, config, receivers, move |output, change| sink.borrow_mut().push((output.clone(), change)));
    let links: Rc<RefCell<Links>> = Rc::default();
    let sink = links.clone();
    let (mut summaries, linked) = linking::install(
        worker,
        receivers,
        shallflow_source::distance,
        Box::new(move |link, change| sink.borrow_mut().push((link, change))),
    );
    let is_running = || !has_failed.load(Ordering::Relaxed);
    let (mut time, mut linked_at) = (0, 0);
    while is_running() {
        match inbox.try_recv() {
            Ok((updates, facts)) => {
                updates.into_iter().for_each(|(input, change)| inputs.update(input, change));
                time += 1;
                inputs.advance_to(time);
                if let Some(facts) = facts {
                    facts.into_iter().for_each(|(fact, change)| summaries.update(fact, change));
                    linked_at += 1;
                    summaries.advance_to(linked_at);
                }
                worker.step_or_park_while(None, || {
                    (probe.less_than(&time) || linked.less_than(&linked_at)) && is_running()
                });
                let _ = reporter.send(Report::Stepped(changes.take(), links.take()));
            }
            Err(TryRecvError::Empty) => _ = worker.step_or_park(None),
            Err(TryRecvError::Disconnected) => break,
        }
    }
    drop((inputs, summaries));
    while worker.has_dataflows() && is_running() {
        worker.step_or_park(None);
    }
}
