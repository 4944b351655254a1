//! `repo_index_json`: its entry points, endpoints and symbol map are used where it has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use shallflow_estate::Estate;
use shallflow_model::{EntryKind, EntryPoint, IoContract, Node, NodeKind, Snapshot, Text};

use super::form::ID_DIGITS;
use super::links::Definitions;
use super::stored::{Span, StoredGraph, relative_path};

pub struct RepoIndex(Option<Value>);

impl RepoIndex {
    /// `None` when the project has no row. A row may hold its JSON as a string.
    pub fn new(row: Option<Value>) -> Self {
        Self(row.map(|value| value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)))
    }

    fn field(&self, names: &[&str]) -> Option<&Value> {
        names.iter().find_map(|name| self.0.as_ref()?.get(name).filter(|value| !value.is_null()))
    }

    /// The paths of the ingestion's files.
    pub(super) fn files(&self) -> impl Iterator<Item = Text> {
        let files = self.field(&["files"]).and_then(Value::as_array).into_iter().flatten();
        files.filter_map(|file| relative_path(file["path"].as_str()?))
    }

    pub(super) fn node_count(&self) -> Option<u64> {
        self.field(&["facts"])?["node_count"].as_u64()
    }

    /// From each alias to its canonical name. A canonical name may also list its aliases.
    pub fn symbol_map(&self) -> BTreeMap<String, String> {
        let entries = self.field(&["symbol_map", "symbols"]).and_then(Value::as_object).into_iter().flatten();
        let mut map = BTreeMap::new();
        for (name, value) in entries {
            let aliases = value.as_array().into_iter().flatten().filter_map(Value::as_str);
            map.extend(aliases.map(|alias| (alias.to_owned(), name.clone())));
            map.extend(
                value.as_str().filter(|text| !is_node_id(text)).map(|canonical| (name.clone(), canonical.to_owned())),
            );
        }
        map
    }

    /// Puts the declared entry points and endpoints in place of the inferred ones. Returns what came from where.
    pub fn apply(&self, graph: &StoredGraph, estate: &Estate, snapshot: &mut Snapshot) -> Value {
        let origin = |is_declared: bool| if is_declared { "repo_index" } else { "inferred" };
        let mut account = json!({"row_found": self.0.is_some(), "symbol_map": origin(!self.symbol_map().is_empty())});
        let (mut entry_points, mut not_found) = (Vec::new(), Vec::new());
        let finder = Finder { graph, estate, snapshot, definitions: Definitions::new(snapshot) };
        let lists = [(["entry_points", "entrypoints"], false), (["endpoints", "public_endpoints"], true)];
        for (names, are_endpoints) in lists {
            let mut declared = Vec::new();
            for item in self.field(&names).and_then(Value::as_array).into_iter().flatten() {
                match finder.node(item) {
                    Some(node) => declared.push(finder.entry_point(node, are_endpoints)),
                    None => not_found.push(item),
                }
            }
            account[names[0]] = origin(!declared.is_empty()).into();
            if declared.is_empty() {
                let inferred =
                    snapshot.entry_points.iter().filter(|entry| (entry.kind == EntryKind::Route) == are_endpoints);
                declared.extend(inferred.cloned());
            }
            entry_points.extend(declared);
        }
        account["not_found"] = json!(not_found);
        if lists.iter().any(|(names, _)| account[names[0]] == origin(true)) {
            entry_points.sort_by(|left, right| (&left.file_path, left.node).cmp(&(&right.file_path, right.node)));
            entry_points.dedup_by_key(|entry| entry.node);
            snapshot.entry_points = entry_points;
        }
        account
    }
}

/// A map from symbols to nodes gives no symbol another name.
fn is_node_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

struct Finder<'a> {
    graph: &'a StoredGraph,
    estate: &'a Estate,
    snapshot: &'a Snapshot,
    definitions: Definitions<'a>,
}

impl<'a> Finder<'a> {
    /// An item is a node id, a symbol or a path, or an object with some of those.
    fn node(&self, item: &Value) -> Option<&'a Node> {
        let text = |names: &[&str]| item.as_str().or_else(|| names.iter().find_map(|name| item[name].as_str()));
        let symbol = text(&["symbol", "handler", "name"]);
        let by_id = || self.graph.span_of(text(&["node_id"])?)?.locate(self.snapshot);
        let by_path = || {
            let path = relative_path(text(&["file_path", "file", "path"])?)?;
            Span { symbol: symbol.map(Into::into), ..Span::whole(&path) }.locate(self.snapshot)
        };
        let mut node = by_id().or_else(by_path).or_else(|| self.definitions.only(symbol?))?;
        // A program is entered as a whole.
        let siblings = self.snapshot.files.get(&node.place.file_path).map_or(&[][..], |file| &file.reading.nodes);
        while matches!(node.kind, NodeKind::Chunk | NodeKind::Paragraph | NodeKind::Section) {
            node = siblings.iter().find(|parent| Some(parent.key) == node.parent)?;
        }
        Some(node)
    }

    fn entry_point(&self, node: &Node, is_endpoint: bool) -> Arc<EntryPoint> {
        let inferred = self.snapshot.entry_points.iter().find(|entry| entry.node == node.key);
        let known = inferred.map(|entry| (**entry).clone()).or_else(|| self.estate.entry_points_at(&[node.key]).pop());
        let mut entry = known.unwrap_or_else(|| self.function_entry(node));
        if is_endpoint {
            entry.kind = EntryKind::Route;
        }
        Arc::new(entry)
    }

    fn function_entry(&self, node: &Node) -> EntryPoint {
        let file = self.snapshot.files.get(&node.place.file_path);
        let mut io_contract = IoContract::default();
        for interface in file.iter().flat_map(|file| &file.reading.interfaces).filter(|it| it.program == node.key) {
            io_contract.inputs.extend(interface.parameters.iter().map(|it| format!("parameter {}", it.name)));
            io_contract.errors.extend(interface.errors.iter().map(ToString::to_string));
        }
        EntryPoint {
            node: node.key,
            symbol: node.symbol.clone(),
            file_path: node.place.file_path.clone(),
            kind: EntryKind::Main,
            runs: vec![node.symbol.clone()],
            io_contract,
            data: Vec::new(),
        }
    }
}
