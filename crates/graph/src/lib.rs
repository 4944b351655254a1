//! The code graph of a snapshot: its printed forms, its history, and the answers to questions about it.
//!
//! Invariant: it only reads. It writes no file and changes no repository.

mod coupling;
mod git;
mod history;
mod index;
mod questions;
mod render;
mod view;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use shallflow_estate::Estate;
use shallflow_model::{Edge, FileIndex, Node, NodeKey, Result, Snapshot, SourceFile};
use shallflow_settings::{HistorySettings, Settings};

pub use coupling::Coupling;
pub use git::Checkout;
pub use history::History;
pub use questions::Finding;

/// A folder, read and linked.
pub struct CodeGraph {
    pub snapshot: Snapshot,
    estate: Estate,
    /// The folder that paths are relative to.
    folder: PathBuf,
    history_settings: HistorySettings,
}

impl CodeGraph {
    pub fn open(root: &Path, settings: &Settings) -> Result<Self> {
        Self::open_by(root, settings, |settings| {
            let mut estate = Estate::open(root, None, settings)?;
            estate.scan().map(|snapshot| (estate, snapshot))
        })
    }

    /// The same, with the caller's way to read the folder.
    pub fn open_by(
        root: &Path,
        settings: &Settings,
        scan: impl FnOnce(&Settings) -> Result<(Estate, Snapshot)>,
    ) -> Result<Self> {
        let mut settings = settings.clone();
        settings.languages.graph_only = true;
        let (estate, snapshot) = scan(&settings)?;
        let folder = if root.is_file() { root.parent().unwrap_or(root) } else { root };
        Ok(Self { snapshot, estate, folder: Path::new(".").join(folder), history_settings: settings.languages.history })
    }

    /// Every file's definitions and sites, in the order of the paths.
    pub fn index(&self) -> Vec<FileIndex> {
        let nodes = self.nodes();
        let index = |file: &SourceFile| {
            self.estate.languages().index(&file.path).unwrap_or_else(|| index::from_edges(file, &nodes))
        };
        self.files().map(index).collect()
    }

    /// Which files change together. Fails when the folder is not in a git repository.
    pub fn co_changes(&self) -> Result<History> {
        let log = git::log(&self.folder, self.history_settings.commits)?;
        Ok(History::new(&log, &self.snapshot, &self.history_settings))
    }

    fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.snapshot.files.values().map(AsRef::as_ref)
    }

    fn nodes(&self) -> FxHashMap<NodeKey, &Node> {
        self.files().flat_map(|file| &file.reading.nodes).map(|node| (node.key, node)).collect()
    }

    /// The file whose reading holds each node. For a copied paragraph that is the program, not the copybook.
    fn owners(&self) -> FxHashMap<NodeKey, &SourceFile> {
        self.files().flat_map(|file| file.reading.nodes.iter().map(move |node| (node.key, file))).collect()
    }

    fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.files().flat_map(|file| file.reading.edges.iter().chain(&file.links))
    }

    /// Each edge between two files, with the files that it leaves and enters.
    fn crossings(&self) -> Vec<(&SourceFile, &SourceFile, &Edge)> {
        let owners = self.owners();
        let located =
            self.edges().filter_map(|edge| Some((*owners.get(&edge.source)?, *owners.get(&edge.target)?, edge)));
        located.filter(|(source, target, _)| source.path != target.path).collect()
    }
}
