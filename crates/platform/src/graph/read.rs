//! Reads one ingestion from Neo4j: the spans first, and then only as much text as holds every line.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use shallflow_model::{EdgeType, Gap, Skipped, Text};
use shallflow_source::limits;

use super::assemble::{Lines, Texts, cover, uncovered};
use super::form::DOUBLE_WIDTH;
use super::stored::{Span, StoredEdge, StoredFile, StoredGraph, StoredNode, Target, relative_path};
use super::wholeness::Census;
use super::{Scope, sha256};
use crate::services::{Neo4j, Served};

/// A page of text has this many lines for each row that a page may have.
const LINES_PER_ROW: usize = 50;

const UNFINISHED: &str = "
    MATCH (repo:__Repo__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    WHERE repo.shallflow_unfinished
    RETURN repo.repo_fingerprint AS repo_fingerprint";

// Testing the third key lets Neo4j use the index of the platform's constraint.
const FILES: &str = "
    MATCH (file:__File__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    WHERE file.file_path IS NOT NULL
    RETURN toString(file.file_path) AS file_path, toStringOrNull(file.language) AS language,
           toStringOrNull(file.sha256) AS sha256,
           toIntegerOrNull(file.line_count) AS line_count, toStringOrNull(file.encoding) AS encoding";

const NODES: &str = "
    MATCH (node:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    WHERE node.node_id IS NOT NULL
    RETURN toString(node.node_id) AS node_id, toStringOrNull(node.kind) AS kind, toStringOrNull(node.symbol) AS symbol,
           toStringOrNull(node.file_path) AS file_path, toStringOrNull(node.snippet_hash) AS snippet_hash,
           toIntegerOrNull(node.start_line) AS start_line, toIntegerOrNull(node.end_line) AS end_line,
           coalesce(node.text, '') <> '' AND NOT (node:__DbTable__ OR node:__ExecSqlTable__) AS has_text";

const TEXTS: &str = "
    MATCH (node:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    WHERE node.node_id IN $ids
    RETURN node.node_id AS node_id, toStringOrNull(node.text) AS text";

/// The readers know more than the platform about the edges within a file, chunk pipes included.
const EDGES: &str = "
    MATCH (source:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
          -[edge:IMPORTS|CALLS|PERFORMS|INCLUDES|CONFIG_WIRES]->(target)
    WHERE source.node_id IS NOT NULL AND target.project_id = $project_id AND target.repo_fingerprint = $repo_fingerprint
      AND (target.kind = 'unresolved' OR target.file_path <> source.file_path)
    RETURN toString(source.node_id) AS source, type(edge) AS kind, toFloatOrNull(edge.confidence) AS confidence,
           toStringOrNull(target.node_id) AS target, toStringOrNull(target.file_path) AS target_path";

#[derive(Deserialize)]
struct FileRow {
    file_path: String,
    language: Option<String>,
    sha256: Option<String>,
    line_count: Option<i64>,
    encoding: Option<String>,
}

#[derive(Deserialize)]
struct NodeRow {
    node_id: Text,
    kind: Option<String>,
    symbol: Option<Text>,
    file_path: Option<String>,
    snippet_hash: Option<Text>,
    start_line: Option<i64>,
    end_line: Option<i64>,
    has_text: bool,
}

#[derive(Deserialize)]
struct TextRow {
    node_id: Text,
    text: Option<String>,
}

#[derive(Deserialize)]
struct EdgeRow {
    source: Text,
    kind: String,
    confidence: Option<f64>,
    target: Option<Text>,
    target_path: Option<String>,
}

/// `other_ids` are tried in turn when the graph has nothing under the project's id.
pub async fn read(neo4j: &Neo4j, scope: &Scope, other_ids: &[String]) -> Served<StoredGraph> {
    let mut graph = read_one(neo4j, scope).await?;
    for project_id in other_ids.iter().cloned() {
        if graph.census.is_empty() {
            graph = read_one(neo4j, &Scope { project_id, ..scope.clone() }).await?;
        }
    }
    Ok(graph)
}

async fn read_one(neo4j: &Neo4j, scope: &Scope) -> Served<StoredGraph> {
    let parameters = scope.parameters();
    let (mut graph, mut unresolved) = (StoredGraph::default(), FxHashMap::default());
    // First, since an ingestion may end while its graph is being read.
    let is_unfinished = !neo4j.rows::<BTreeMap<String, String>>(UNFINISHED, &parameters).await?.is_empty();
    let nodes = neo4j.rows::<NodeRow>(NODES, &parameters).await?;
    graph.census = Census { is_unfinished, nodes: nodes.len(), ..Census::default() };
    for row in nodes {
        match row.kind.as_deref() {
            Some("unresolved") => unresolved.extend(row.symbol.map(|symbol| (row.node_id, symbol))),
            Some("sql_table") => {}
            _ if row.has_text => graph.add_node(row),
            _ => {}
        }
    }
    let mut page = Vec::new();
    let mut lines = 0;
    for file in graph.files.values_mut() {
        lines += file.nodes.iter().map(|node| node.end_line as usize).max().unwrap_or_default();
        page.push(file);
        if lines >= neo4j.page_size * LINES_PER_ROW || page.len() >= neo4j.page_size {
            fill(neo4j, scope, std::mem::take(&mut page)).await?;
            lines = 0;
        }
    }
    fill(neo4j, scope, page).await?;
    graph.describe_files(neo4j.rows(FILES, &parameters).await?);
    graph.add_edges(neo4j.rows(EDGES, &parameters).await?, &unresolved);
    Ok(graph)
}

/// Gives the files their text. Inner nodes are read only where the outer ones fall short of their spans.
async fn fill(neo4j: &Neo4j, scope: &Scope, files: Vec<&mut StoredFile>) -> Served<()> {
    let outer = files.iter().flat_map(|file| cover(&file.nodes)).collect();
    let mut texts = texts_of(neo4j, scope, outer).await?;
    let mut inner = Vec::new();
    for file in &files {
        let lines = Lines::new(&file.nodes, &texts);
        inner.extend(file.nodes.iter().filter(|node| !texts.contains_key(&node.node_id) && lines.lacks_some_of(node)));
    }
    texts.extend(texts_of(neo4j, scope, inner).await?);
    for file in files {
        file.bytes = Lines::new(&file.nodes, &texts).into_text().into_bytes();
    }
    Ok(())
}

async fn texts_of(neo4j: &Neo4j, scope: &Scope, nodes: Vec<&StoredNode>) -> Served<Texts> {
    let mut texts = Texts::default();
    for page in nodes.chunks(neo4j.page_size) {
        let mut parameters = scope.parameters();
        parameters["ids"] = page.iter().map(|node| &*node.node_id).collect();
        let rows = neo4j.rows::<TextRow>(TEXTS, &parameters).await?;
        texts.extend(rows.into_iter().map(|row| (row.node_id, row.text.unwrap_or_default())));
    }
    Ok(texts)
}

impl StoredGraph {
    fn add_node(&mut self, row: NodeRow) {
        let given = row.file_path.unwrap_or_default();
        let Some(path) = relative_path(&given) else {
            let reason = "its path in the graph is empty or leads outside the project".to_owned();
            return self.skipped.push(Skipped { file_path: given.into(), reason, language: None, lines: 0 });
        };
        let file = self.files.entry(path.clone()).or_default();
        match (line_number(row.start_line), line_number(row.end_line)) {
            (Some(start_line), Some(end_line)) if start_line <= end_line => file.nodes.push(StoredNode {
                node_id: row.node_id,
                snippet_hash: row.snippet_hash.unwrap_or_default(),
                symbol: row.symbol,
                start_line,
                end_line,
            }),
            _ => {
                let (id, limit) = (row.node_id, limits::EXPANDED_LINES);
                let message = format!("the node {id} is not read: its lines are no span between 1 and {limit}");
                file.gaps.push(Gap::new(&path, 1, message));
            }
        }
    }

    fn describe_files(&mut self, rows: Vec<FileRow>) {
        let (mut line_counts, blank) = (BTreeMap::new(), ["", "\n", "\r\n"].map(sha256));
        for row in rows {
            let Some(path) = relative_path(&row.file_path) else { continue };
            let lines = line_number(row.line_count).unwrap_or_default();
            let language = row.language.clone().unwrap_or_default();
            self.census.files.insert(path.clone());
            if self.files.contains_key(&path) {
                self.census.languages.insert(language.clone());
            }
            match self.files.get_mut(&path) {
                Some(file) if row.encoding.as_deref() == Some(DOUBLE_WIDTH.name()) => {
                    file.bytes = DOUBLE_WIDTH.encode(&String::from_utf8_lossy(&file.bytes)).0.into_owned();
                }
                Some(_) => {}
                // An empty file has no node, and may still make its folder a package.
                None if row.sha256.is_some_and(|hash| blank.contains(&hash)) => {
                    self.files.insert(path, StoredFile::default());
                    continue;
                }
                None => {
                    self.census.textless.extend((lines > 0).then(|| (path.clone(), language)));
                    self.skipped.push(Skipped {
                        file_path: path.clone(),
                        reason: "no node of the graph holds its text".into(),
                        language: row.language.filter(|language| !matches!(&**language, "other" | "xml")),
                        lines,
                    });
                }
            }
            line_counts.insert(path, lines);
        }
        for (path, file) in &mut self.files {
            if let Some((first, count)) = uncovered(&file.nodes, line_counts.get(path).copied().unwrap_or_default()) {
                let message = format!("lines in no node of the graph are not read: {count}, the first of them here");
                file.gaps.push(Gap::new(path, first, message));
                self.census.cut.insert(path.clone());
            }
            file.gaps.sort();
        }
        self.skipped.sort();
        self.skipped.dedup();
    }

    fn add_edges(&mut self, rows: Vec<EdgeRow>, unresolved: &FxHashMap<Text, Text>) {
        let nodes = self.files.iter().flat_map(|(path, file)| file.nodes.iter().map(move |node| (path, node)));
        let nodes: FxHashMap<&Text, (&Text, &StoredNode)> = nodes.map(|entry| (&entry.1.node_id, entry)).collect();
        let span = |id: &Text| nodes.get(id).map(|(path, node)| node.span(path));
        let edge = |row: EdgeRow| {
            let target =
                match (row.target.as_ref().and_then(|id| unresolved.get(id)), row.target.as_ref().and_then(span)) {
                    (Some(symbol), _) => Target::Unresolved(symbol.clone()),
                    (None, Some(span)) => Target::Found(span),
                    (None, None) => Target::Found(Span::whole(&relative_path(&row.target_path?)?)),
                };
            let kind: EdgeType = serde_json::from_value(row.kind.into()).ok()?;
            let confidence = (row.confidence.unwrap_or(1.0).clamp(0.0, 1.0) * 100.0).round() as u8;
            Some(StoredEdge { source: span(&row.source)?, kind, target, confidence })
        };
        self.edges = rows.into_iter().filter_map(edge).collect();
    }
}

fn line_number(value: Option<i64>) -> Option<u32> {
    u32::try_from(value?).ok().filter(|line| (1..=limits::EXPANDED_LINES).contains(&(*line as usize)))
}
