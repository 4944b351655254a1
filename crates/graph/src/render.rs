//! The graph for Graphviz and for Mermaid. A name never becomes syntax of either.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use shallflow_model::EdgeType;
use shallflow_wording::phrases::printable;

use super::view::{View, ViewEdge, ViewNode};

/// Less certain edges are drawn dashed.
const SOLID_FROM: f64 = 0.9;

impl View<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "digraph code {{\n  rankdir=LR;\n  node [shape=box];")?;
        for (number, (group, nodes)) in self.groups().into_iter().enumerate() {
            if let Some(path) = group {
                writeln!(out, "  subgraph cluster_{number} {{\n    label=\"{}\";", dot_text(path))?;
            }
            for node in nodes {
                writeln!(out, "    n{} [label=\"{}\"];", node.id, dot_text(node.symbol))?;
            }
            if group.is_some() {
                writeln!(out, "  }}")?;
            }
        }
        for edge in self.drawn_edges() {
            let style = if edge.confidence < SOLID_FROM { ", style=dashed" } else { "" };
            writeln!(out, "  n{} -> n{} [label=\"{}\"{style}];", edge.source, edge.target, label(edge))?;
        }
        writeln!(out, "}}")
    }

    pub fn write_mermaid(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "flowchart LR")?;
        for (number, (group, nodes)) in self.groups().into_iter().enumerate() {
            if let Some(path) = group {
                writeln!(out, "  subgraph file{number}[\"{}\"]", mermaid_text(path))?;
            }
            for node in nodes {
                writeln!(out, "    n{}[\"{}\"]", node.id, mermaid_text(node.symbol))?;
            }
            if group.is_some() {
                writeln!(out, "  end")?;
            }
        }
        for edge in self.drawn_edges() {
            let arrow = if edge.confidence < SOLID_FROM { "-.->" } else { "-->" };
            writeln!(out, "  n{} {arrow}|{}| n{}", edge.source, label(edge), edge.target)?;
        }
        Ok(())
    }

    /// Definitions by their file. Nodes that are files stand in no group.
    fn groups(&self) -> BTreeMap<Option<&str>, Vec<&ViewNode<'_>>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for node in &self.nodes {
            groups.entry((node.kind != "file").then_some(node.file_path)).or_default().push(node);
        }
        groups
    }

    /// The box around a file's nodes already shows what contains them.
    fn drawn_edges(&self) -> impl Iterator<Item = &ViewEdge> {
        self.edges.iter().filter(|edge| edge.kind != EdgeType::Contains || edge.weight.is_some())
    }
}

fn label(edge: &ViewEdge) -> String {
    edge.weight.map_or_else(|| type_name(edge.kind), |weight| weight.to_string())
}

pub(super) fn type_name(kind: EdgeType) -> String {
    serde_json::to_value(kind).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

fn dot_text(name: &str) -> String {
    printable(name).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Mermaid reads HTML and Markdown in a label, so all but plain characters become entities.
fn mermaid_text(name: &str) -> String {
    let characters: Vec<char> = printable(name).chars().collect();
    let is_letter = |position: usize| characters.get(position).is_some_and(|character| character.is_alphanumeric());
    let escaped = characters.iter().enumerate().map(|(position, &character)| {
        let follows_letter = is_letter(position.wrapping_sub(1));
        let is_plain = is_letter(position)
            || character == '/'
            || ("_.-".contains(character) && follows_letter && is_letter(position + 1));
        if is_plain { character.to_string() } else { format!("#{};", u32::from(character)) }
    });
    escaped.collect()
}
