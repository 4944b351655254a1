//! The snapshot that the dataflow holds, and the inputs that take it to the next.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_dataflows::linking::Fact;
use shallflow_dataflows::{Home, Input};
use shallflow_lineage::{self as lineage, Atlas};
use shallflow_model::{Body, Snapshot, SourceFile, Text};
use shallflow_operators::{Key, Partition};
use shallflow_settings::EdgeWeights;

use super::brief::Unlinked;
use super::file::{File, partition};
use super::pieces::Pieces;
use super::subjects;
use super::subsystems::{self, Mode};

/// Records to insert (1) or to retract (-1).
pub type Updates = Vec<(Input, isize)>;

#[derive(Default)]
pub struct Catalog {
    pub snapshot: Snapshot,
    pub files: FxHashMap<Partition, Arc<File>>,
    /// Of the files that hold procedures.
    pub homes: FxHashMap<Partition, Home>,
    partitions: FxHashMap<Key, Partition>,
    /// The sum of the files' digests.
    pub digest: u128,
    pub atlas: Atlas,
    pub pieces: Arc<Pieces>,
    /// What the dataflow has yet to be told of the files' flows.
    pub facts: Vec<(Fact, isize)>,
}

impl Catalog {
    /// Returns the paths of the files that came, went or changed.
    pub fn update(&mut self, snapshot: Snapshot, weights: &EdgeWeights, updates: &mut Updates) -> Vec<Text> {
        let (gone, come) = (only_in(&self.snapshot, &snapshot), only_in(&snapshot, &self.snapshot));
        let paths = gone.iter().chain(&come).map(|source| source.path.clone()).collect();
        self.pieces.expect(snapshot.files.values().map(|file| file.line_count as usize).sum());
        self.update_atlas(&gone, &come, &snapshot);
        let old: Vec<Arc<File>> =
            gone.iter().filter_map(|source| self.files.remove(&partition(&source.path))).collect();
        old.iter().flat_map(|file| &file.brief.nodes).for_each(|node| _ = self.partitions.remove(&node.key.0));
        let unlinked = |source: &Arc<SourceFile>| unlinked(&self.pieces, &source.path, &source.reading);
        let unlinked: Vec<Unlinked> = come.par_iter().map(unlinked).collect();
        for (source, Unlinked { brief, .. }) in come.iter().zip(&unlinked) {
            let partition = partition(&source.path);
            self.partitions.extend(brief.nodes.iter().map(|node| (node.key.0, partition)));
        }
        let linked = |(source, unlinked)| Arc::new(File::new(source, unlinked, &self.partitions, weights));
        let new: Vec<Arc<File>> = come.into_par_iter().zip(unlinked).map(linked).collect();

        let placement = |file: &Arc<File>| {
            (!file.routines.is_empty()).then(|| {
                (
                    file.partition,
                    file.name(),
                    Mode::of(file),
                    subjects::own(file),
                    Vec::from_iter(subjects::callees(file)),
                )
            })
        };
        let may_move = !old.iter().filter_map(placement).eq(new.iter().filter_map(placement))
            || self.snapshot.entry_points != snapshot.entry_points;
        for file in old {
            self.digest = self.digest.wrapping_sub(file.digest);
            updates.extend(file.inputs().map(|input| (input, -1)));
        }
        for file in new {
            self.digest = self.digest.wrapping_add(file.digest);
            updates.extend(file.inputs().map(|input| (input, 1)));
            self.files.insert(file.partition, file);
        }
        self.snapshot = snapshot;
        if may_move {
            self.rehome(updates);
        }
        paths
    }

    fn update_atlas(&mut self, gone: &[Arc<SourceFile>], come: &[Arc<SourceFile>], snapshot: &Snapshot) {
        for source in gone.iter().filter(|source| !snapshot.files.contains_key(&source.path)) {
            self.atlas.set(&source.path, None, &mut self.facts);
        }
        let earlier = &self.snapshot.files;
        let is_new = |new: &&Arc<SourceFile>| {
            earlier.get(&new.path).is_none_or(|old| !old.reading.flow.is_same(&new.reading.flow))
        };
        let fields = lineage::KnownFields::default();
        let index = |source: &Arc<SourceFile>| {
            let (path, flow) = (&source.path, source.reading.flow.clone());
            let file = match abstracted(&self.pieces, path, &source.reading) {
                None => lineage::File::new(path, flow),
                Some(stored) => lineage::File::restored(path, flow, stored, &fields),
            };
            (path.clone(), (!file.is_empty()).then(|| Arc::new(file)))
        };
        for (path, file) in come.par_iter().filter(is_new).map(index).collect::<Vec<_>>() {
            self.atlas.set(&path, file, &mut self.facts);
        }
    }

    /// Every record, for a dataflow that starts afresh.
    pub fn inputs(&self) -> Updates {
        let homes = self.homes.iter().map(|(file, home)| Input::Home(*file, home.clone()));
        self.files.values().flat_map(|file| file.inputs()).chain(homes).map(|input| (input, 1)).collect()
    }

    /// In the order of their paths.
    pub fn in_order(&self) -> impl Iterator<Item = &File> + Clone {
        self.snapshot.files.keys().map(|path| &*self.files[&partition(path)])
    }

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = shallflow_cache::Key> {
        self.snapshot
            .files
            .values()
            .flat_map(|it| [brief_key, flow_key].map(|key| key(&it.path, &it.reading)))
            .flatten()
    }

    pub fn file(&self, path: &str) -> Option<&Arc<File>> {
        self.files.get(&partition(path))
    }

    pub fn file_of(&self, node: Key) -> Option<&Arc<File>> {
        self.files.get(self.partitions.get(&node)?)
    }

    fn rehome(&mut self, updates: &mut Updates) {
        let programs = self.files.values().filter(|file| !file.routines.is_empty()).map(|file| &**file);
        let file_of = |node: shallflow_model::NodeKey| self.file_of(node.0).map(|file| &**file);
        let homes =
            subsystems::assign(programs, &self.snapshot.entry_points, file_of).into_iter().map(|(path, subsystem)| {
                let partition = partition(&path);
                (partition, Home { name: self.files[&partition].name(), subsystem })
            });
        let homes: FxHashMap<Partition, Home> = homes.collect();
        for (these, others, change) in [(&self.homes, &homes, -1), (&homes, &self.homes, 1)] {
            let differing = these.iter().filter(|(file, home)| others.get(file) != Some(home));
            updates.extend(differing.map(|(file, home)| (Input::Home(*file, home.clone()), change)));
        }
        self.homes = homes;
    }
}

fn brief_key(path: &Text, body: &Body) -> Option<shallflow_cache::Key> {
    Pieces::key(&body.whole, ("brief", path))
}

fn flow_key(path: &Text, body: &Body) -> Option<shallflow_cache::Key> {
    Pieces::key(&body.flow, ("flow", path))
}

fn unlinked(pieces: &Pieces, path: &Text, body: &Body) -> Unlinked {
    pieces.get_or_make(brief_key(path, body), || Unlinked::new(path, &body.whole.load()))
}

/// `None` for a flow that stays in memory.
fn abstracted(pieces: &Pieces, path: &Text, body: &Body) -> Option<lineage::Abstract> {
    let key = flow_key(path, body)?;
    Some(pieces.get_or_make(Some(key), || lineage::File::abstracted(path, &body.flow)))
}

/// Stores what a catalog will want of a body. A piece that cannot be written is made again then, and reported.
pub fn store_pieces(pieces: &Pieces, path: &Text, body: &Body) {
    if body.whole.digest().is_some() {
        drop((unlinked(pieces, path, body), abstracted(pieces, path, body)));
    }
}

/// The files of `one` that `other` lacks, or holds in another state.
fn only_in(one: &Snapshot, other: &Snapshot) -> Vec<Arc<SourceFile>> {
    let mut others = other.files.values().peekable();
    let is_lacking = |file: &&Arc<SourceFile>| {
        while others.next_if(|other| !Arc::ptr_eq(other, file) && other.path < file.path).is_some() {}
        others.next_if(|other| Arc::ptr_eq(other, file) || other == file).is_none()
    };
    one.files.values().filter(is_lacking).cloned().collect()
}
