//! The contract of each entry point, which the first business requirement of its program or function bears.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::{Class, Requirement};
use shallflow_model::{EntryKind, EntryPoint, IoContract, Snapshot, Text};

use crate::file::File;

/// The entry points that bear on one file.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Contracts {
    own: Vec<Arc<EntryPoint>>,
    /// For each of its programs, the first step or transaction that runs it.
    started: Vec<(Text, Arc<EntryPoint>)>,
}

#[derive(Default)]
pub struct Entrances<'a> {
    by_path: FxHashMap<&'a Text, Vec<&'a Arc<EntryPoint>>>,
    by_program: FxHashMap<&'a Text, &'a Arc<EntryPoint>>,
}

impl<'a> Entrances<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut found = Self::default();
        for entry in snapshot.entry_points.iter().filter(|entry| entry.kind != EntryKind::Job) {
            found.by_path.entry(&entry.file_path).or_default().push(entry);
            if matches!(entry.kind, EntryKind::JobStep | EntryKind::Transaction) {
                entry.runs.iter().for_each(|program| _ = found.by_program.entry(program).or_insert(entry));
            }
        }
        found
    }

    pub fn of(&self, file: &File) -> Contracts {
        let programs = file.routines.chunk_by(|one, next| one.program == next.program).map(|own| &own[0].program);
        Contracts {
            own: self.by_path.get(&file.source.path).into_iter().flatten().copied().cloned().collect(),
            started: programs.filter_map(|name| Some((name.clone(), Arc::clone(self.by_program.get(name)?)))).collect(),
        }
    }
}

impl Contracts {
    pub fn attach(&self, requirements: &mut [Requirement]) {
        let own: FxHashMap<&Text, &IoContract> =
            self.own.iter().rev().map(|it| (&it.symbol, &it.io_contract)).collect();
        let started: FxHashMap<&Text, &IoContract> =
            self.started.iter().map(|(name, entry)| (name, &entry.io_contract)).collect();
        for program in requirements.chunk_by_mut(|one, next| one.program == next.program) {
            let mut whole = own.get(&program[0].program).or_else(|| started.get(&program[0].program)).copied();
            for procedure in program.chunk_by_mut(|one, next| one.symbol == next.symbol) {
                if let Some(first) = procedure.iter_mut().find(|leaf| leaf.class == Class::Business) {
                    first.io_contract = own.get(&first.symbol).copied().or(whole.take()).cloned().map(Box::new);
                }
            }
        }
    }
}
