//! The dataflow that takes programs to the processes that read them, and their readings back to process 0.
//!
//! It has one worker in each process, which only routes. It ends before the main dataflow starts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::Thread;
use std::time::Instant;

use serde_bytes::ByteBuf;
use shallflow_estate::{Peer, Peers};
use shallflow_model::{Error, ErrorKind, Result, STACK_BYTES};
use timely::WorkerConfig;
use timely::communication::{Allocator, WorkerGuards, initialize_from};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::{Exchange, Inspect, Probe};
use timely::worker::Worker;

use super::workers::{Network, lost_process};

/// One is being read and one waits, so that no thread is idle while a reply travels.
const SEATS_FOR_THREAD: usize = 2;

/// The process that it is for, its ticket, and a request or a reply.
type Parcel = (usize, usize, ByteBuf);

/// One process's end. Parcels that come to it wait in `inbox`.
pub struct Errands {
    outbox: Mutex<Option<Sender<Parcel>>>,
    inbox: Mutex<Receiver<Option<Parcel>>>,
    router: Thread,
    /// With whether the worker ended in good order.
    guards: Mutex<Option<(WorkerGuards<()>, Receiver<bool>)>>,
    seats: Vec<usize>,
}

impl Errands {
    /// `readers` are the processes that can read for this one, each with so many `threads`.
    pub fn start(network: Network, readers: &[usize], threads: usize) -> Result<Self> {
        let ((outbox, posted), (arrivals, inbox), (end, ended)) = (channel(), channel(), channel());
        let ends = Mutex::new(Some((posted, arrivals)));
        let guards = initialize_from(network.allocators, network.guard, move |allocator: Allocator| {
            let (posted, arrivals) = ends.lock().ok().and_then(|mut ends| ends.take()).expect("there is one worker");
            // A worker without a clock never parks.
            let worker = || Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
            let work = || route(&mut worker(), &posted, &arrivals);
            _ = end.send(catch_unwind(AssertUnwindSafe(work)).is_ok());
        });
        let guards =
            guards.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))?;
        Ok(Self {
            outbox: Mutex::new(Some(outbox)),
            inbox: Mutex::new(inbox),
            router: guards.guards()[0].thread().clone(),
            guards: Mutex::new(Some((guards, ended))),
            seats: readers.repeat(threads * SEATS_FOR_THREAD),
        })
    }

    /// Reads what process 0 sends, until it has no more. Returns the number of programs.
    pub fn serve(&self, threads: usize) -> Result<usize> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))?;
        let (mut peer, mut count) = (Peer::default(), 0);
        pool.in_place_scope_fifo(|pool| {
            while let Some((ticket, request)) = self.reply() {
                if let Some(read) = peer.take(&request)? {
                    count += 1;
                    pool.spawn_fifo(move |_| self.send(0, ticket, read()));
                }
            }
            Ok(())
        })?;
        self.finish().map(|()| count)
    }

    /// Sends no more, and waits until every process has said the same.
    pub fn finish(&self) -> Result<()> {
        drop(self.outbox.lock().ok().and_then(|mut outbox| outbox.take()));
        self.router.unpark();
        let Some((guards, ended)) = self.guards.lock().ok().and_then(|mut guards| guards.take()) else { return Ok(()) };
        if ended.recv() != Ok(true) {
            // Its drop would wait for sockets that are broken.
            std::mem::forget(guards);
            return Err(lost_process());
        }
        catch_unwind(AssertUnwindSafe(|| drop(guards))).map_err(|_| lost_process())
    }
}

/// A run that fails does not wait for the others. They see its sockets close.
impl Drop for Errands {
    fn drop(&mut self) {
        std::mem::forget(self.guards.get_mut().ok().and_then(Option::take));
        std::mem::forget(self.outbox.get_mut().ok().and_then(Option::take));
    }
}

impl Peers for Errands {
    fn seats(&self) -> Vec<usize> {
        if self.outbox.lock().is_ok_and(|outbox| outbox.is_some()) { self.seats.clone() } else { Vec::new() }
    }

    fn send(&self, process: usize, ticket: usize, bytes: Vec<u8>) {
        if let Ok(Some(outbox)) = self.outbox.lock().as_deref() {
            _ = outbox.send((process, ticket, bytes.into()));
            self.router.unpark();
        }
    }

    fn reply(&self) -> Option<(usize, Vec<u8>)> {
        let (_, ticket, bytes) = self.inbox.lock().ok()?.recv().ok()??;
        Some((ticket, bytes.into_vec()))
    }
}

/// Process 0 posts requests and the others replies. `None` arrives when the requests have ended.
fn route(worker: &mut Worker, posted: &Receiver<Parcel>, arrivals: &Sender<Option<Parcel>>) {
    let [(requests, asked), (replies, _)] = [(); 2].map(|()| {
        let (mut input, arrivals) = (InputHandleVec::<u64, Parcel>::new(), arrivals.clone());
        let probe = worker.dataflow(|scope| {
            let routed = input.to_stream(scope).exchange(|parcel: &Parcel| parcel.0 as u64);
            routed.inspect(move |parcel: &Parcel| _ = arrivals.send(Some(parcel.clone()))).probe().0
        });
        (input, probe)
    });
    let (mut own, other) = if worker.index() == 0 { (requests, replies) } else { (replies, requests) };
    drop(other);
    let mut is_asked = true;
    loop {
        match posted.try_recv() {
            Ok(parcel) => {
                own.send(parcel);
                own.advance_to(own.time() + 1);
            }
            Err(TryRecvError::Empty) => _ = worker.step_or_park(None),
            Err(TryRecvError::Disconnected) => break,
        }
        if asked.done() && std::mem::take(&mut is_asked) {
            _ = arrivals.send(None);
        }
    }
    drop(own);
    while worker.has_dataflows() {
        worker.step_or_park(None);
    }
}
