//! The parts of a validation that come straight from the snapshot: files, entry points, gaps and data.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::{
    Abbreviation, Class, CrudEntry, DictionaryEntry, EntryPoint, FileSummary, Requirement, Subsystem,
};
use shallflow_model::{
    DataItem, EdgeType, EntryKind, Gap, IoContract, MEMBER_MARK, NodeKey, NodeKind, Operation, Resource, ResourceKind,
    Snapshot, Text, tidy,
};

use super::Sources;
use crate::catalog::Catalog;
use crate::file::File;

pub fn entry_points(snapshot: &Snapshot) -> Vec<EntryPoint> {
    let entries = snapshot.entry_points.iter().map(|entry| EntryPoint {
        symbol: entry.symbol.clone(),
        file_path: entry.file_path.clone(),
        kind: entry.kind,
        runs: entry.runs.clone(),
        io_contract: entry.io_contract.clone(),
        data: entry.data.clone(),
    });
    entries.collect()
}

/// Gives the contract of each entry point to the first business requirement of its program or function.
pub fn attach_contracts(requirements: &mut [Requirement], snapshot: &Snapshot) {
    let mut own: FxHashMap<(&str, &str), &IoContract> = FxHashMap::default();
    let mut started: FxHashMap<&str, &IoContract> = FxHashMap::default();
    for entry in snapshot.entry_points.iter().filter(|entry| entry.kind != EntryKind::Job) {
        own.entry((&entry.file_path, &entry.symbol)).or_insert(&entry.io_contract);
        if matches!(entry.kind, EntryKind::JobStep | EntryKind::Transaction) {
            entry.runs.iter().for_each(|program| _ = started.entry(program).or_insert(&entry.io_contract));
        }
    }
    for program in requirements.chunk_by_mut(|a, b| a.program == b.program && a.file_path == b.file_path) {
        let (path, name) = (program[0].file_path.clone(), program[0].program.clone());
        let mut whole = own.get(&(&*path, &*name)).or_else(|| started.get(&*name)).copied();
        for procedure in program.chunk_by_mut(|a, b| a.symbol == b.symbol) {
            procedure.iter_mut().for_each(|leaf| leaf.io_contract = None);
            if let Some(first) = procedure.iter_mut().find(|leaf| leaf.class == Class::Business) {
                let contract = own.get(&(&*path, &*first.symbol)).copied().cloned();
                first.io_contract = contract.or(whole.take().cloned()).map(Box::new);
            }
        }
    }
}

pub fn gaps(catalog: &Catalog) -> Vec<Gap> {
    let mut gaps: Vec<&Gap> =
        catalog.in_order().flat_map(|file| file.brief.gaps.iter().chain(&file.source.gaps)).collect();
    gaps.sort_unstable();
    gaps.dedup();
    gaps.into_iter().cloned().collect()
}

pub fn files(catalog: &Catalog) -> Vec<FileSummary> {
    let summary = |File { source: file, brief, .. }: &File| {
        let heads = || {
            brief.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Program | NodeKind::Job | NodeKind::Module))
        };
        let called = file.links.iter().filter(|edge| matches!(edge.kind, EdgeType::Calls | EdgeType::ConfigWires));
        let called =
            called.filter_map(|edge| catalog.file_of(edge.target.0)).filter(|other| !other.routines.is_empty());
        let mut calls: Vec<Text> =
            called.map(|other| other.source.path.clone()).filter(|path| *path != file.path).collect();
        calls.sort_unstable();
        calls.dedup();
        FileSummary {
            file_path: file.path.clone(),
            language: file.language,
            lines: file.line_count.saturating_sub(lines_of_members(&catalog.snapshot, &file.path)),
            programs: heads().map(|node| node.symbol.clone()).collect(),
            description: heads().find_map(|node| node.description.clone()),
            calls,
        }
    };
    Vec::from_iter(catalog.in_order()).into_par_iter().map(summary).collect()
}

/// The members that lie in a file count their own lines.
fn lines_of_members(snapshot: &Snapshot, path: &str) -> u32 {
    let start = [path, MEMBER_MARK].concat();
    let inside = snapshot
        .files
        .range(Text::from(start.as_str())..)
        .map_while(|(path, file)| Some((path.strip_prefix(&start)?, file)));
    inside.filter(|(name, _)| !name.contains(MEMBER_MARK)).map(|(_, file)| file.line_count).sum()
}

/// Within each, what an entry point starts comes first, in the order of its steps; then what is called, by depth.
pub fn subsystems(sources: &Sources) -> Vec<Subsystem> {
    let mut started: FxHashMap<&str, usize> = FxHashMap::default();
    for (position, program) in sources.catalog.snapshot.entry_points.iter().flat_map(|entry| &entry.runs).enumerate() {
        started.entry(program).or_insert(position);
    }
    let mut members: BTreeMap<&Text, Vec<_>> = BTreeMap::new();
    for (file, home) in &sources.catalog.homes {
        let path = &sources.catalog.files[file].source.path;
        let placed =
            sources.catalog.files[file].routines.first().and_then(|first| sources.results.placed(*file, first.key));
        let order = (started.get(&*home.name).copied().unwrap_or(usize::MAX), placed.map(|placed| placed.level));
        members.entry(&home.subsystem).or_default().push((order, path));
    }
    let subsystem = |(name, mut files): (&Text, Vec<(_, &Text)>)| {
        files.sort_unstable();
        Subsystem { name: name.clone(), files: files.into_iter().map(|(_, path)| path.clone()).collect() }
    };
    members.into_iter().map(subsystem).collect()
}

/// The files in which its data items are defined.
pub fn definers(file: &File) -> Vec<Text> {
    let mut paths = Vec::from_iter(file.brief.data_items.iter().map(|item| &item.definition.file_path));
    paths.dedup();
    tidy(&mut paths);
    paths.into_iter().cloned().collect()
}

/// Makes again the entries of the items that are defined in `stale`. `users` are the files that have such an item, each
/// with the rules that name each of its items.
pub fn update_dictionary(
    dictionary: &mut Vec<DictionaryEntry>,
    stale: &FxHashSet<Text>,
    users: &[(&File, &[Vec<Text>])],
) {
    dictionary.retain(|entry| !stale.contains(&entry.definition.file_path));
    let new = dictionary_entries(stale, users);
    merge(dictionary, new, |one, other| one.definition.cmp(&other.definition));
}

/// Both are in order.
fn merge<T>(kept: &mut Vec<T>, new: Vec<T>, order: impl Fn(&T, &T) -> Ordering) {
    if kept.is_empty() {
        *kept = new;
    } else {
        kept.extend(new);
        kept.sort_by(order);
    }
}

/// An item that several programs copy in stands once, with the uses of all.
fn dictionary_entries(definers: &FxHashSet<Text>, users: &[(&File, &[Vec<Text>])]) -> Vec<DictionaryEntry> {
    let names: Vec<Names> = users.par_iter().map(|(file, _)| procedure_names(file)).collect();
    let mut uses: Vec<(&DataItem, &Text, &Names, &Vec<Text>)> = Vec::new();
    for ((file, rules), names) in users.iter().zip(&names) {
        let items = file.brief.data_items.iter().zip(*rules);
        let items = items.filter(|(item, _)| definers.contains(&item.definition.file_path));
        uses.extend(items.map(|(item, rules)| (item, &file.source.path, names, rules)));
    }
    uses.par_sort_by_key(|&(item, path, ..)| (&item.definition, &item.name, path));
    let entry = |uses: &[(&DataItem, &Text, &Names, &Vec<Text>)]| {
        let named = |nodes: fn(&DataItem) -> &Vec<NodeKey>| {
            let all =
                uses.iter().flat_map(|(item, _, names, _)| nodes(item).iter().filter_map(|node| names.get(&node.0)));
            let mut all: Vec<&Text> = all.collect();
            all.sort_unstable();
            all.dedup();
            all.into_iter().cloned().collect()
        };
        let item = uses[0].0;
        DictionaryEntry {
            name: item.name.clone(),
            words: item.words.clone(),
            guess: item.guess.clone(),
            record: item.record.clone(),
            data_type: item.data_type.clone(),
            size: item.size,
            valid_values: item.valid_values.clone(),
            definition: item.definition.clone(),
            set_in: named(|item| &item.set_in),
            used_in: named(|item| &item.used_in),
            requirements: uses.iter().flat_map(|(.., rules)| *rules).cloned().collect(),
        }
    };
    uses.par_chunk_by(|(a, ..), (b, ..)| (&a.definition, &a.name) == (&b.definition, &b.name)).map(entry).collect()
}

/// `PROGRAM.PARAGRAPH`, by the key of its node.
type Names = FxHashMap<u64, Text>;

fn procedure_names(file: &File) -> Names {
    let routines = file.routines.iter();
    routines
        .map(|routine| {
            (file.owner(routine).key.0, [&routine.program, ".", &file.owner(routine).symbol].concat().into())
        })
        .collect()
}

/// One entry for each program and store, whatever the program calls it. Only those of the stale files are made again.
pub fn update_crud(crud: &mut Vec<CrudEntry>, catalog: &Catalog, is_stale: impl Fn(&Text) -> bool) {
    let of_file = |file: &File| {
        let path = &file.source.path;
        let mut uses: Vec<_> = file
            .brief
            .accesses
            .iter()
            .map(|it| ((it.program, it.resource.kind, &it.resource.name), it.operation))
            .collect();
        tidy(&mut uses);
        let mut entries: BTreeMap<_, (Vec<Text>, Vec<Operation>)> = BTreeMap::new();
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let (program, kind, name) = uses[0].0;
            let Some(program) = file.brief.nodes.iter().find(|node| node.key == program) else { continue };
            let is_mq = kind == ResourceKind::Queue && **name == *Resource::MQ;
            let mut stores = if is_mq { catalog.atlas.queues_of(path, &program.symbol) } else { Vec::new() };
            if stores.is_empty() {
                let meanings = catalog.atlas.meanings_of(path, &program.symbol, kind, name);
                stores.extend(
                    meanings.iter().flat_map(|store| uses.iter().map(|(_, operation)| (store.clone(), *operation))),
                );
            }
            for (store, operation) in stores {
                let alias = (store.name != *name && !is_mq).then(|| name.clone());
                let (aliases, operations) =
                    entries.entry((&program.symbol, store.name, store.kind, store.scope)).or_default();
                aliases.extend(alias);
                operations.push(operation);
            }
        }
        Vec::from_iter(entries.into_iter().map(|((program, resource, kind, scope), (mut aliases, mut operations))| {
            tidy(&mut aliases);
            tidy(&mut operations);
            CrudEntry { program: program.clone(), file_path: path.clone(), resource, kind, operations, aliases, scope }
        }))
    };
    crud.retain(|entry| !is_stale(&entry.file_path));
    let stale = Vec::from_iter(catalog.in_order().filter(|file| is_stale(&file.source.path)));
    let new = stale.into_par_iter().flat_map_iter(of_file).collect();
    merge(crud, new, |one, other| one.file_path.cmp(&other.file_path));
}

pub fn abbreviations(catalog: &Catalog) -> Vec<Abbreviation> {
    let mut totals: FxHashMap<&Text, u32> = FxHashMap::default();
    for (abbreviation, uses) in catalog.in_order().flat_map(|file| &file.brief.unknown_abbreviations) {
        *totals.entry(abbreviation).or_default() += uses;
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_unstable_by_key(|&(abbreviation, uses)| (Reverse(uses), abbreviation));
    totals.into_iter().map(|(abbreviation, uses)| Abbreviation { abbreviation: abbreviation.clone(), uses }).collect()
}
