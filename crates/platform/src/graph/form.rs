//! A snapshot in the form that the platform's ingestion gives it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};
use shallflow_model::{EdgeType, NodeKey, NodeKind, Place, Snapshot, SourceFile, Text, UnresolvedType};

use super::write::is_stored;
use super::{Scope, sha256};

/// A file in this encoding counts its columns in bytes, so the graph has to remember it.
pub(super) static DOUBLE_WIDTH: &encoding_rs::Encoding = &encoding_rs::SHIFT_JIS_INIT;
const LONGEST_NODE: u32 = 1000;
const CHUNK_LINES: u32 = 250;
const CHUNK_OVERLAP: u32 = 25;
pub(super) const ID_DIGITS: usize = 24;
/// Stands for `..` in the path of a copybook from outside the folder.
const OUTSIDE: &str = "_outside/";

/// A file of the folder.
pub struct Source {
    pub path: Text,
    pub sha256: String,
    pub language: &'static str,
    /// `None` for a file that is no code, and so stays out of the graph.
    pub text: Option<String>,
    pub is_double_width: bool,
}

#[derive(Serialize)]
pub(super) struct FileRow {
    file_path: String,
    sha256: String,
    language: &'static str,
    line_count: u32,
    encoding: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct NodeRow {
    node_id: String,
    language: &'static str,
    kind: &'static str,
    symbol: Option<Text>,
    file_path: String,
    start_line: u32,
    end_line: u32,
    snippet_hash: String,
    pub text: String,
}

pub struct Ingestion {
    pub scope: Scope,
    pub(super) files: Vec<FileRow>,
    pub(super) nodes: BTreeMap<String, NodeRow>,
    /// The confidence by type, source and target. The target of `INCLUDES` is a file's path.
    pub(super) edges: BTreeMap<(EdgeType, String, String), u8>,
}

/// The lines of one file, and what its nodes have in common.
struct Sheet<'a> {
    language: &'static str,
    lines: Vec<&'a str>,
    /// The id of the node that holds them all.
    root: String,
}

impl Ingestion {
    /// The fingerprint follows from the files, so the same folder gives the same graph.
    pub fn new(project_id: &str, sources: &[Source], snapshot: &Snapshot) -> Self {
        let listing: String = sources.iter().map(|source| format!("{}\0{}\0", source.path, source.sha256)).collect();
        let scope = Scope { project_id: project_id.to_owned(), repo_fingerprint: format!("zip:{}", sha256(listing)) };
        let mut ingestion = Self { scope, files: Vec::new(), nodes: BTreeMap::new(), edges: BTreeMap::new() };
        let sheets: FxHashMap<&Text, Sheet> =
            sources.iter().filter_map(|source| Some((&source.path, ingestion.add_file(source, snapshot)?))).collect();
        let mut ids: FxHashMap<NodeKey, (String, &Text)> = FxHashMap::default();
        for file in snapshot.files.values() {
            ingestion.add_nodes(file, &sheets, &mut ids);
        }
        for file in snapshot.files.values() {
            ingestion.add_edges(file, &sheets, &ids);
        }
        ingestion
    }

    /// Files, nodes and edges.
    pub fn counts(&self) -> [usize; 3] {
        [self.files.len(), self.nodes.len(), self.edges.len()]
    }

    pub fn repo_index(&self) -> Value {
        let file = |file: &FileRow| {
            let FileRow { file_path, sha256, language, line_count, .. } = file;
            json!({"path": file_path, "sha256": sha256, "language": language, "line_count": line_count})
        };
        let [files, nodes, edges] = self.counts();
        json!({
            "project_id": self.scope.project_id,
            "repo_fingerprint": self.scope.repo_fingerprint,
            "created_at": jiff::Timestamp::now().to_string(),
            "files": self.files.iter().map(file).collect::<Value>(),
            "facts": {"file_count": files, "node_count": nodes, "edge_count": edges},
        })
    }

    fn add_file<'a>(&mut self, source: &'a Source, snapshot: &Snapshot) -> Option<Sheet<'a>> {
        let lines: Vec<&str> = source.text.as_deref().unwrap_or_default().lines().collect();
        let line_count = lines.len() as u32;
        self.files.push(FileRow {
            file_path: inside(&source.path),
            sha256: source.sha256.clone(),
            language: source.language,
            line_count,
            encoding: source.is_double_width.then(|| DOUBLE_WIDTH.name()),
        });
        let mut sheet = Sheet { language: source.language, lines, root: String::new() };
        let kind = if source.language == "cobol" { "program" } else { "module" };
        let first = snapshot.files.get(&source.path).and_then(|file| file.reading.nodes.first());
        let symbol = first.filter(|node| is_whole_file(node.kind)).map(|node| &node.symbol);
        sheet.root = self.add_node(&sheet, kind, symbol, &Place::new(&source.path, 1, line_count))?;
        Some(sheet)
    }

    fn add_nodes<'a>(
        &mut self,
        file: &'a SourceFile,
        sheets: &FxHashMap<&Text, Sheet>,
        ids: &mut FxHashMap<NodeKey, (String, &'a Text)>,
    ) {
        for (index, node) in file.reading.nodes.iter().enumerate() {
            let Some(sheet) = sheets.get(&node.place.file_path) else { continue };
            let parent = node.parent.and_then(|parent| ids.get(&parent)).map_or(&sheet.root, |(id, _)| id).clone();
            let id = match node.kind {
                kind if index == 0 && is_whole_file(kind) => Some(sheet.root.clone()),
                NodeKind::Chunk => Some(parent.clone()),
                kind => self.add_node(sheet, kind.name(), Some(&node.symbol), &node.place),
            };
            if let Some(id) = id {
                self.add_edge(EdgeType::Contains, &parent, &id, 100);
                ids.insert(node.key, (id, &node.place.file_path));
            }
        }
        for item in &file.reading.data_items {
            if let Some(sheet) = sheets.get(&item.definition.file_path) {
                self.add_node(sheet, "data_item", Some(&item.name), &item.definition);
            }
        }
    }

    fn add_edges(
        &mut self,
        file: &SourceFile,
        sheets: &FxHashMap<&Text, Sheet>,
        ids: &FxHashMap<NodeKey, (String, &Text)>,
    ) {
        for edge in file.reading.edges.iter().chain(&file.links) {
            if let (Some((source, _)), Some((target, path))) = (ids.get(&edge.source), ids.get(&edge.target)) {
                let target = if edge.kind == EdgeType::Includes { &inside(path) } else { target };
                self.add_edge(edge.kind, source, target, edge.confidence);
            }
        }
        for missing in file.reading.unresolved.iter().chain(&file.unresolved) {
            let Some(sheet) = sheets.get(&missing.file_path) else { continue };
            let holds = |place: &Place| {
                place.file_path == missing.file_path && (place.start_line..=place.end_line).contains(&missing.line)
            };
            let holder = file.reading.nodes.iter().rfind(|node| holds(&node.place));
            let source = holder.and_then(|node| ids.get(&node.key)).map_or(&sheet.root, |(id, _)| id);
            let place = Place::new(&missing.file_path, missing.line, missing.line);
            if missing.kind == UnresolvedType::BrokenCall {
                let target = self.add_row(sheet, "unresolved", Some(&missing.name), &place, String::new());
                self.add_edge(EdgeType::Calls, source, &target, 0);
            }
        }
    }

    /// `None` when the file has no such lines. A long node stays, and gets chunks too.
    fn add_node(&mut self, sheet: &Sheet, kind: &'static str, symbol: Option<&Text>, place: &Place) -> Option<String> {
        let text = |place: &Place| {
            let lines = sheet.lines.get((place.start_line as usize).checked_sub(1)?..place.end_line as usize)?;
            (!lines.is_empty()).then(|| lines.join("\n"))
        };
        let id = self.add_row(sheet, kind, symbol, place, text(place)?);
        if place.end_line - place.start_line >= LONGEST_NODE {
            let mut previous: Option<String> = None;
            for start in
                (place.start_line..=place.end_line - CHUNK_OVERLAP).step_by((CHUNK_LINES - CHUNK_OVERLAP) as usize)
            {
                let part = Place::new(&place.file_path, start, place.end_line.min(start + CHUNK_LINES - 1));
                let chunk = self.add_row(sheet, "chunk", symbol, &part, text(&part)?);
                self.add_edge(EdgeType::Contains, &id, &chunk, 100);
                if let Some(previous) = previous.replace(chunk.clone()) {
                    self.add_edge(EdgeType::NextChunk, &previous, &chunk, 100);
                }
            }
        }
        Some(id)
    }

    fn add_row(
        &mut self,
        sheet: &Sheet,
        kind: &'static str,
        symbol: Option<&Text>,
        place: &Place,
        text: String,
    ) -> String {
        let (file_path, Place { start_line, end_line, .. }) = (inside(&place.file_path), place.clone());
        let (Scope { project_id, repo_fingerprint }, name) = (&self.scope, symbol.map_or("", |symbol| symbol));
        let mut node_id =
            sha256(format!("{project_id}|{repo_fingerprint}|{file_path}|{kind}|{name}|{start_line}|{end_line}"));
        node_id.truncate(ID_DIGITS);
        self.nodes.entry(node_id.clone()).or_insert_with(|| {
            let trimmed: Vec<&str> = text.split('\n').map(str::trim_end).collect();
            NodeRow {
                node_id: node_id.clone(),
                language: sheet.language,
                kind,
                symbol: symbol.cloned(),
                snippet_hash: sha256(format!("{file_path}|{start_line}|{end_line}|\n{}", trimmed.join("\n"))),
                file_path,
                start_line,
                end_line,
                text,
            }
        });
        node_id
    }

    fn add_edge(&mut self, kind: EdgeType, source: &str, target: &str, confidence: u8) {
        if is_stored(kind) && (source != target || kind == EdgeType::Calls) {
            let known = self.edges.entry((kind, source.to_owned(), target.to_owned())).or_default();
            *known = confidence.max(*known);
        }
    }
}

fn is_whole_file(kind: NodeKind) -> bool {
    matches!(kind, NodeKind::Program | NodeKind::Copybook | NodeKind::Module)
}

fn inside(path: &str) -> String {
    let rest = path.trim_start_matches("../");
    format!("{}{rest}", OUTSIDE.repeat((path.len() - rest.len()) / "../".len()))
}
