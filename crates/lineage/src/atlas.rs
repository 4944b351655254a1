//! The flows of all files, and the links between them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_dataflows::linking::{Fact, Link};
use shallflow_model::Text;

use crate::file::{File, file_key};
use crate::kinds;

/// Rows in order, so that those which start alike can be listed.
#[derive(Default, Clone)]
pub struct Table(BTreeSet<[u64; 4]>);

impl Table {
    pub fn starting(&self, start: &[u64]) -> impl Iterator<Item = [u64; 4]> + use<'_> {
        let [mut first, mut last] = [[0; 4], [u64::MAX; 4]];
        first[..start.len()].copy_from_slice(start);
        last[..start.len()].copy_from_slice(start);
        self.0.range(first..=last).copied()
    }

    fn set(&mut self, row: [u64; 4], holds: bool) {
        if holds {
            self.0.insert(row)
        } else {
            self.0.remove(&row)
        };
    }
}

#[derive(Default)]
pub struct Atlas {
    files: FxHashMap<u64, Arc<File>>,
    /// The file and the owner of each job step.
    steps: FxHashMap<u64, (u64, u32)>,
    counts: FxHashMap<Link, isize>,
    /// File, name, target, program.
    pub(crate) callees: Table,
    /// Target, program, file, name.
    pub(crate) callers: Table,
    /// File, name, step, store.
    pub(crate) meanings: Table,
    /// Store, file, name, step.
    pub(crate) users: Table,
    pub(crate) tests: kinds::Tests,
    pub(crate) writes: kinds::KnownWrites,
}

impl Atlas {
    /// Puts in a file, or with `None` takes it out, and lists what the dataflow must be told.
    pub fn set(&mut self, path: &str, new: Option<Arc<File>>, updates: &mut Vec<(Fact, isize)>) {
        self.tests.forget();
        let old = self.files.remove(&file_key(path));
        let facts = |file: &'_ Option<Arc<File>>| file.as_ref().map_or(Vec::new(), |file| file.facts.clone());
        let (was, is) = (facts(&old), facts(&new));
        for (these, others, change) in [(&was, &is, -1), (&is, &was, 1)] {
            let differing = these.iter().filter(|fact| others.binary_search(fact).is_err());
            updates.extend(differing.map(|fact| (fact.clone(), change)));
        }
        let steps = |file: &File| {
            Vec::from_iter(
                (0..file.flow.owners.len() as u32).filter_map(|owner| Some((file.step_key(owner)?, (file.key, owner)))),
            )
        };
        old.iter().flat_map(|file| steps(file)).for_each(|(step, _)| _ = self.steps.remove(&step));
        if let Some(file) = new {
            self.steps.extend(steps(&file));
            self.files.insert(file.key, file);
        }
    }

    /// Forgets the links, and lists every fact for a dataflow that starts afresh.
    pub fn restart(&mut self) -> Vec<(Fact, isize)> {
        *self =
            Self { files: std::mem::take(&mut self.files), steps: std::mem::take(&mut self.steps), ..Self::default() };
        let facts = self.files.values().flat_map(|file| &file.facts);
        facts.map(|fact| (fact.clone(), 1)).collect()
    }

    /// Takes in one change of the dataflow's output.
    pub fn absorb(&mut self, link: Link, change: isize) {
        self.tests.forget();
        let count = self.counts.remove(&link).unwrap_or(0) + change;
        if count != 0 {
            self.counts.insert(link, count);
        }
        let holds = count > 0;
        match link {
            Link::Callee { file, name, target, program } => {
                self.callees.set([file, name, target, program], holds);
                self.callers.set([target, program, file, name], holds);
            }
            Link::Means { file, name, step, store } => {
                self.meanings.set([file, name, step, store], holds);
                self.users.set([store, file, name, step], holds);
            }
        }
    }

    /// A hash of all that [`Atlas::stores`], [`Atlas::meanings_of`] and [`Atlas::queues_of`] depend on. The links follow
    /// from the files, once the dataflow has settled.
    pub fn digest(&self) -> u128 {
        self.files.par_iter().map(|(_, file)| file.digest()).reduce(|| 0, u128::wrapping_add)
    }

    /// The file itself, then the members that it takes in.
    pub fn paths(&self, path: &str) -> Option<&[Text]> {
        self.file(file_key(path)).map(|file| &file.flow.paths[..])
    }

    pub(crate) fn file(&self, key: u64) -> Option<&File> {
        self.files.get(&key).map(|file| &**file)
    }

    /// In no order.
    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.files.values().map(|file| &**file)
    }

    /// A step's file and its owner there.
    pub(crate) fn step(&self, step: u64) -> Option<(&File, u32)> {
        let (file, owner) = self.steps.get(&step)?;
        Some((self.file(*file)?, *owner))
    }

    pub(crate) fn job_of(&self, step: u64) -> Option<&Text> {
        self.step(step).and_then(|(file, owner)| file.flow.owners[owner as usize].job.as_ref())
    }

    /// The jobs that run a file or one that calls it, however indirectly, but for those of the files in `seen`.
    pub(crate) fn jobs_above(&self, file: u64, seen: &mut FxHashSet<u64>) -> Vec<&Text> {
        let (mut pending, mut jobs) = (Vec::from_iter(seen.insert(file).then_some(file)), Vec::new());
        while let Some(callee) = pending.pop() {
            // A transaction that is started runs outside the step.
            for [.., key, name] in self.callers.starting(&[callee]).filter(|[_, program, _, name]| name == program) {
                let Some(caller) = self.file(key) else { continue };
                let owners = caller.calls_of(name).map(|call| caller.flow.calls[call as usize].owner);
                jobs.extend(owners.filter_map(|owner| caller.flow.owners.get(owner as usize)?.job.as_ref()));
                pending.extend(seen.insert(key).then_some(key));
            }
        }
        shallflow_model::tidy(&mut jobs);
        jobs
    }

    /// The files that call into a file, each with its calls.
    pub(crate) fn calls_into<'a>(&'a self, file: &'a File, door: Option<u32>) -> impl Iterator<Item = (&'a File, u32)> {
        let names = file.doors.iter().filter(move |(_, it)| door.is_none_or(|door| door == *it));
        let callers = names.flat_map(|(program, _)| self.callers.starting(&[file.key, *program]));
        let callers = callers.filter_map(|[_, _, caller, name]| Some((self.file(caller)?, name)));
        callers.flat_map(|(caller, name)| caller.calls_of(name).map(move |call| (caller, call)))
    }
}
