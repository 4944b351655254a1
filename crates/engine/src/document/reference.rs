//! The parts of a validation that come straight from the snapshot: files, entry points, gaps and data.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::{Abbreviation, CrudEntry, EntryPoint, FileSummary, Subsystem};
use shallflow_model::{EdgeType, Gap, MEMBER_MARK, NodeKind, Operation, Resource, ResourceKind, Snapshot, Text, tidy};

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

/// Both are in order.
fn merge<T>(kept: &mut Vec<T>, new: Vec<T>, order: impl Fn(&T, &T) -> Ordering) {
    if kept.is_empty() {
        *kept = new;
    } else {
        kept.extend(new);
        kept.sort_by(order);
    }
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
