//! A Python call graph that another tool made, in the JSON of PyCG and JARVIS.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_model::{CallSite, Edge, EdgeType, Error, ErrorKind, Result};

use super::findings::{Findings, tidy_edges};
use super::outline::Outline;
use super::syntax::File;

/// Each caller's dotted name, with those of its callees.
#[derive(Default)]
pub struct Supplied(BTreeMap<String, Vec<String>>);

impl Supplied {
    /// An empty path is no graph.
    pub fn read(path: &str) -> Result<Self> {
        if path.is_empty() {
            return Ok(Self::default());
        }
        let text = std::fs::read_to_string(path)
            .map_err(|cause| Error::at(ErrorKind::Input, path, format!("the call graph cannot be read: {cause}")))?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map(Self).map_err(|cause| {
            Error::at(ErrorKind::Input, path, format!("not a call graph: {cause}"))
                .with_hint(r#"give PyCG's or JARVIS's JSON, such as {"app.main": ["app.billing.charge"]}"#)
        })
    }

    /// Adds the edges whose two ends are in the files. The graph has no lines, so a site has its caller's.
    pub fn merge(&self, files: &[Arc<File>], outlines: &[&Outline], findings: &mut [Findings]) {
        // The tool's root is not known: a module may go by any end of its path, and the fewest dropped folders win.
        let mut nodes: FxHashMap<String, (usize, usize, usize)> = FxHashMap::default();
        for (index, file) in files.iter().enumerate().filter(|_| !self.0.is_empty()) {
            let stem = file.path.rsplit_once('.').map_or(&*file.path, |(stem, _)| stem).trim_end_matches("/__init__");
            let folders: Vec<&str> = stem.split('/').collect();
            for (dropped, scope) in
                (0..folders.len()).flat_map(|dropped| (0..file.scopes.len()).map(move |scope| (dropped, scope)))
            {
                let symbol = (scope > 0).then_some(&*outlines[index].symbols[scope]);
                let name = folders[dropped..].iter().copied().chain(symbol).collect::<Vec<_>>().join(".");
                let known = nodes.entry(name).or_insert((dropped, index, scope));
                *known = (*known).min((dropped, index, scope));
            }
        }
        for (caller, callees) in &self.0 {
            let Some(&(_, index, scope)) = nodes.get(caller) else { continue };
            let (file, source, findings) = (&files[index], outlines[index].keys[scope], &mut findings[index]);
            for &(_, other, callee) in callees.iter().filter_map(|callee| nodes.get(callee)) {
                let target = outlines[other].keys[callee];
                let is_known = findings
                    .edges
                    .iter()
                    .any(|edge| (edge.source, edge.target, edge.kind) == (source, target, EdgeType::Calls));
                findings.edges.push(Edge::certain(source, target, EdgeType::Calls));
                let (start_line, end_line) = file.lines(file.scopes[scope].span);
                findings.index.call_sites.extend((!is_known).then(|| CallSite {
                    caller_function: file.scopes[scope].function().map(|_| source),
                    call_name: files[other].scopes[callee].short_name().into(),
                    start_line,
                    end_line,
                    targets: vec![(target, Edge::CERTAIN)],
                    ..CallSite::default()
                }));
            }
            tidy_edges(&mut findings.edges);
        }
    }
}
