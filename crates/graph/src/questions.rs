//! Callers, dead code, dependents and subclasses. They are read off the same sites as the code index.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use shallflow_model::{EdgeType, Error, ErrorKind, Node, NodeKey, NodeKind, Result, Text};
use shallflow_wording::phrases::printable;

use super::index::is_callable;
use super::render::type_name;
use super::{CodeGraph, FileIndex};

/// One line of an answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Finding {
    pub symbol: Text,
    pub kind: &'static str,
    pub file_path: Text,
    pub start_line: u32,
    pub end_line: u32,
    /// What it calls, or the class that it inherits from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// The types of the edges by which a file depends on another.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub through: BTreeSet<String>,
}

impl Finding {
    fn of(node: &Node) -> Self {
        Self {
            symbol: node.symbol.clone(),
            kind: node.kind.name(),
            file_path: node.place.file_path.clone(),
            start_line: node.place.start_line,
            end_line: node.place.end_line,
            ..Self::default()
        }
    }

    fn of_file(path: &Text, start_line: u32, end_line: u32) -> Self {
        Self { symbol: path.clone(), kind: "file", file_path: path.clone(), start_line, end_line, ..Self::default() }
    }
}

impl CodeGraph {
    /// Each site that calls a function, class, program or paragraph of this name.
    pub fn callers(&self, name: &str) -> Result<Vec<Finding>> {
        let wanted = match self
            .named(name, "function, class, program or paragraph", |kind| is_callable(kind) || kind == NodeKind::Class)
        {
            Ok(wanted) => wanted,
            Err(unknown) => return Some(self.broken_calls(name)).filter(|found| !found.is_empty()).ok_or(unknown),
        };
        let (nodes, mut findings) = (self.nodes(), Vec::new());
        for FileIndex { path, call_sites, .. } in self.index() {
            for site in call_sites {
                let Some((target, confidence)) = site.targets.iter().find(|(key, _)| wanted.contains(key)) else {
                    continue;
                };
                let (start_line, end_line) = (site.start_line, site.end_line);
                let caller = site.caller_function.or(site.caller_class).and_then(|key| nodes.get(&key));
                findings.push(Finding {
                    start_line,
                    end_line,
                    target: Some(nodes[target].symbol.clone()),
                    confidence: Some(f64::from(*confidence) / 100.0),
                    ..caller.map_or_else(|| Finding::of_file(&path, start_line, end_line), |node| Finding::of(node))
                });
            }
        }
        Ok(findings)
    }

    /// The calls of something that is not in the code base.
    fn broken_calls(&self, name: &str) -> Vec<Finding> {
        let unresolved = self.files().flat_map(|file| file.reading.unresolved.iter().chain(&file.unresolved));
        let calls = unresolved.filter(|entry| entry.kind == shallflow_model::UnresolvedType::BrokenCall);
        let findings = calls.filter(|call| is_named(&call.name.to_lowercase(), &name.to_lowercase())).map(|call| {
            Finding { target: Some(call.name.clone()), ..Finding::of_file(&call.file_path, call.line, call.line) }
        });
        findings.collect()
    }

    /// The functions, programs and paragraphs that no site calls, apart from the entry points.
    pub fn dead_code(&self) -> Vec<Finding> {
        let (index, nodes) = (self.index(), self.nodes());
        let sites = index.iter().flat_map(|file| &file.call_sites);
        let mut live: FxHashSet<NodeKey> = sites.flat_map(|site| site.targets.iter().map(|(key, _)| *key)).collect();
        live.extend(self.snapshot.entry_points.iter().map(|entry| entry.node));
        live.extend(self.edges().filter(|edge| edge.kind == EdgeType::ConfigWires).map(|edge| edge.target));
        let functions = index.iter().flat_map(|file| &file.functions);
        let dead = functions.filter(|function| !function.is_called_from_outside && !live.contains(&function.key));
        dead.map(|function| Finding::of(nodes[&function.key])).collect()
    }

    /// The files that call, import, copy or otherwise use this one.
    pub fn dependents(&self, file: &Path) -> Result<Vec<Finding>> {
        let wanted = self.file_named(file)?;
        let mut findings: BTreeMap<&Text, Finding> = BTreeMap::new();
        for (source, _, edge) in self.crossings().into_iter().filter(|(_, target, _)| target.path == wanted) {
            let finding =
                findings.entry(&source.path).or_insert_with(|| Finding::of_file(&source.path, 1, source.line_count));
            finding.through.insert(type_name(edge.kind));
        }
        Ok(findings.into_values().collect())
    }

    /// The classes that inherit from this one, however indirectly, nearest first.
    pub fn subclasses(&self, name: &str) -> Result<Vec<Finding>> {
        let nodes = self.nodes();
        let mut children: FxHashMap<NodeKey, Vec<NodeKey>> = FxHashMap::default();
        for edge in self.edges().filter(|edge| edge.kind == EdgeType::InheritsFrom) {
            children.entry(edge.target).or_default().push(edge.source);
        }
        let child_of = |parent: &Text, child: NodeKey| {
            (child, Finding { target: Some(parent.clone()), ..Finding::of(nodes[&child]) })
        };
        let below = |parent: NodeKey| {
            let symbol = &nodes[&parent].symbol;
            children.get(&parent).into_iter().flatten().map(move |&child| child_of(symbol, child))
        };
        let mut queue: VecDeque<_> = match self.named(name, "class", |kind| kind == NodeKind::Class) {
            Ok(classes) => classes.into_iter().flat_map(below).collect(),
            Err(unknown) => {
                // A library's class is known only by the name that its subclasses give it.
                let classes = self.index().into_iter().flat_map(|file| file.classes);
                let heirs = classes.filter(|class| class.parents.iter().any(|parent| is_named(parent, name)));
                let heirs: VecDeque<_> = heirs.map(|class| child_of(&name.into(), class.key)).collect();
                Some(heirs).filter(|heirs| !heirs.is_empty()).ok_or(unknown)?
            }
        };
        let (mut seen, mut findings) = (FxHashSet::default(), Vec::new());
        while let Some((class, finding)) = queue.pop_front() {
            if seen.insert(class) {
                findings.push(finding);
                queue.extend(below(class));
            }
        }
        Ok(findings)
    }

    /// The nodes of this name, or failing that, of this name in any case.
    fn named(&self, name: &str, what: &str, accepts: impl Fn(NodeKind) -> bool) -> Result<BTreeSet<NodeKey>> {
        let name = name.replace("::", ".").replace('#', ".");
        let nodes = self.files().flat_map(|file| &file.reading.nodes);
        let candidates: Vec<&Node> = nodes.filter(|node| accepts(node.kind)).collect();
        for fold in [str::to_owned, str::to_lowercase] {
            let found = candidates.iter().filter(|node| is_named(&fold(&node.symbol), &fold(&name)));
            let found: BTreeSet<NodeKey> = found.map(|node| node.key).collect();
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let names =
            candidates.iter().flat_map(|node| [&*node.symbol].into_iter().chain(node.symbol.rsplit('.').next()));
        Err(suggesting(Error::new(ErrorKind::Usage, format!("no {what} is named {name}")), &name, names))
    }

    /// A file by its path from the root or from the current folder, or by the end of its path.
    fn file_named(&self, file: &Path) -> Result<Text> {
        let written = file.to_string_lossy().replace('\\', "/");
        let written = written.trim_start_matches("./");
        let paths = || self.snapshot.files.keys();
        let on_disk = file.canonicalize().ok().zip(self.folder.canonicalize().ok());
        let inside = on_disk.as_ref().and_then(|(file, folder)| file.strip_prefix(folder).ok());
        if let Some(path) = paths()
            .find(|path| &***path == written)
            .or_else(|| paths().find(|path| Some(Path::new(&***path)) == inside))
        {
            return Ok(path.clone());
        }
        let ending = format!("/{}", written.to_lowercase());
        match paths()
            .filter(|path| format!("/{}", path.to_lowercase()).ends_with(&ending))
            .cloned()
            .collect::<Vec<_>>()
            .as_slice()
        {
            [path] => Ok(path.clone()),
            [] => Err(suggesting(
                Error::at(ErrorKind::Usage, file, "no source file has this path"),
                written,
                paths().map(AsRef::as_ref),
            )),
            several => Err(Error::at(ErrorKind::Usage, file, "several files have this name")
                .with_hint(format!("give one of {}", several.join(", ")))),
        }
    }
}

/// Whether `name` is all of `symbol`, or its last parts.
fn is_named(symbol: &str, name: &str) -> bool {
    symbol.strip_suffix(name).is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
}

fn suggesting<'a>(error: Error, written: &str, known: impl Iterator<Item = &'a str>) -> Error {
    const SIMILAR: f64 = 0.6;
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &written.to_lowercase());
    let nearest = known.map(|name| (likeness(name), name)).max_by(|one, other| one.0.total_cmp(&other.0));
    error.with_hint(match nearest {
        Some((likeness, name)) if likeness >= SIMILAR => format!("did you mean {}?", printable(name)),
        _ => "`shallflow graph` lists every name and file".to_owned(),
    })
}
