//! COBOL programs to nodes, edges and rules.
//!
//! Invariant: it never fails. What it does not understand becomes a gap, with its file and line.

mod chores;
mod comments;
mod cursor;
mod data;
mod dictionary;
mod environment;
mod layout;
mod literal;
mod naming;
mod nodes;
mod outline;
mod picture;
mod procedure;
mod program;
mod registers;
mod reserved;
mod screens;
mod symbols;
mod usage;

use std::collections::BTreeMap;

use shallflow_cobol_syntax::text::Expanded;
use shallflow_model::{Edge, EdgeType, Gap, Name, Namespace, NodeKind, Place, Reading, Reference, Text};
use shallflow_wording::Glossary;

/// What the rest of the estate contributes to the reading of one program.
pub struct Context<'a> {
    pub glossary: &'a Glossary,
    /// A procedure above this many tokens is chunked at statement boundaries.
    pub max_node_tokens: u32,
    /// The label of each field of a screen map, by the map's name and then the field's.
    pub screen_labels: &'a dyn Fn(&str) -> Option<BTreeMap<Text, Text>>,
}

/// Reads the programs of one file. The reading includes the gaps and copybooks of `source`.
pub fn read(source: Expanded, context: &Context) -> Reading {
    let mut graph = nodes::Graph::new(&source);
    let programs = outline::programs(&source.tokens);
    for index in 0..programs.len() {
        let program = program::Program::read(&source, &programs, index, context);
        graph.add_program(program, &programs[index]);
    }
    let mut reading = graph.reading;
    let starts = programs.iter().map(|program| program.all[0].line);
    let owners: Vec<_> = starts.zip(reading.nodes.iter().filter(|node| node.kind == NodeKind::Program)).collect();
    for included in &source.included {
        let owner = owners.iter().rfind(|(start, _)| *start <= included.line).or(owners.first());
        reading.references.extend(owner.map(|(_, program)| Reference {
            source: program.key,
            kind: EdgeType::Includes,
            target: Name { space: Namespace::Copybook, text: included.path.clone() },
            confidence: Edge::CERTAIN,
            place: included.statement.clone(),
        }));
    }
    if programs.is_empty() && (source.gaps.is_empty() || !source.tokens.is_empty()) {
        reading.gaps.push(Gap::new(&source.files[0], 1, "no COBOL program was found in this file"));
    }
    reading.gaps.extend(source.gaps.iter().cloned());
    reading.gaps.sort_unstable();
    reading.gaps.dedup();
    reading.edges.sort_unstable();
    reading.edges.dedup();
    reading.unresolved.clone_from(&source.missing);
    // It is kept for the whole run, and a copy has no spare room in its lists.
    reading.clone()
}

/// Where lines `first` to `last` of the expanded text stand, as far as they are in the file of the first.
fn place(source: &Expanded, first: u32, last: u32) -> Place {
    let start = &source.lines[first as usize];
    let end = source.lines[first as usize..=last.max(first) as usize].iter().rfind(|line| line.file == start.file);
    Place::new(
        &source.files[start.file as usize],
        start.number,
        end.map_or(start.number, |end| end.number.max(start.number)),
    )
}
