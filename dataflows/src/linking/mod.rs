//! Joins the summaries of files: who calls whom, what each job step reaches, and which store each name means.
//!
//! It is a dataflow of its own on the same workers, since [`crate::Input`] and [`crate::Output`] are closed.
//! Files, names, steps and stores are hashes, none of them 0. A name's hash says what kind of name it is.

mod calls;
mod reach;
mod rows;
mod stores;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use differential_dataflow::AsCollection;
use differential_dataflow::input::InputSession;
use serde::{Deserialize, Serialize};
use shallflow_operators::Collection;
use timely::dataflow::operators::Exchange;
use timely::dataflow::operators::probe::Handle;
use timely::worker::Worker;

use crate::hash64;

/// One thing that a file's summary says.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fact {
    /// A file can be called by this name. Of several, a caller gets that in the nearest folder, then the lowest `rank`.
    Defines {
        name: u64,
        file: u64,
        path: Arc<str>,
        rank: u8,
    },
    /// A file calls, runs or names a program.
    Calls {
        name: u64,
        file: u64,
        path: Arc<str>,
    },
    /// A file defines a transaction. It also `Calls` the program.
    Transaction {
        name: u64,
        file: u64,
        program: u64,
    },
    Starts {
        file: u64,
        transaction: u64,
    },
    /// A step of a job in this file runs a program. The file also `Calls` it.
    Runs {
        step: u64,
        file: u64,
        program: u64,
    },
    /// A step gives a DD name to a store.
    Allocates {
        step: u64,
        dd: u64,
        store: u64,
    },
    /// A name is only another for a store, or for a further such name.
    Alias {
        name: u64,
        of: u64,
    },
    /// A file uses a store, by a DD name or by a name that is the same everywhere.
    Uses {
        file: u64,
        name: u64,
        is_dd: bool,
    },
}

/// One thing that follows from the summaries together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Link {
    /// The name of a program or a transaction, as `file` uses it, leads to this program of `target`.
    Callee { file: u64, name: u64, target: u64, program: u64 },
    /// What a name means when `step` runs the file, or with 0 always. See [`unbound_store`].
    Means { file: u64, name: u64, step: u64, store: u64 },
}

/// What stands for a store when nothing says what a file's name for it means.
pub fn unbound_store(file: u64, name: u64) -> u64 {
    hash64(&(0u8, file, name))
}

/// One worker's handle on the input. Dropping it closes it.
pub struct Facts(InputSession<u64, Fact, isize>);

impl Facts {
    /// Inserts a fact, or retracts it when `change` is negative.
    pub fn update(&mut self, fact: Fact, change: isize) {
        self.0.update(fact, change);
    }

    /// Promises that nothing more will come before `time`.
    pub fn advance_to(&mut self, time: u64) {
        self.0.advance_to(time);
        self.0.flush();
    }
}

/// Orders files by how far they are from the first. A call leads to the nearest that defines its name.
pub type Distance = fn(&str, &str) -> (usize, usize);

/// Builds the dataflow on one worker. Its links go to the `sink` of one of the first `receivers` workers. A link holds
/// while the sum of its changes is above 0.
pub fn install(
    worker: &mut Worker,
    receivers: Option<u64>,
    distance: Distance,
    mut sink: Box<dyn FnMut(Link, isize)>,
) -> (Facts, Handle<u64>) {
    let mut facts = InputSession::new();
    let probe = worker.dataflow(|scope| {
        let mut links = link(facts.to_collection(scope), distance);
        if let Some(receivers) = receivers {
            let receiver = scope.index() as u64 % receivers;
            links = links.inner.exchange(move |_| receiver).as_collection();
        }
        links.inspect(move |(link, _, change)| sink(*link, *change)).probe().0
    });
    (Facts(facts), probe)
}

fn link(facts: Collection<'_, Fact>, distance: Distance) -> Collection<'_, Link> {
    let callees = calls::callees(facts.clone(), distance);
    let meanings = stores::meanings(facts.clone(), reach::openers(facts, callees.clone()));
    type Telling = fn(rows::Record) -> Option<Link>;
    let kinds: [(_, Telling); 2] = [
        (callees, |(_, [file, name, target, program, _])| {
            (target != 0).then_some(Link::Callee { file, name, target, program })
        }),
        (meanings, |(store, [file, name, step, ..])| Some(Link::Means { file, name, step, store })),
    ];
    let [first, others @ ..] = kinds.map(|(rows, link)| rows.flat_map(link));
    first.concatenate(others)
}
