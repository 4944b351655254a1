//! The exact form of COBOL programs to nodes, edges and rules.
//!
//! Invariant: it parses no COBOL, and never fails. What it does not understand becomes a gap, with its file and line.

mod affixes;
mod bearing;
mod chores;
mod comments;
mod data;
mod defects;
mod derivation;
mod dictionary;
mod distinct;
mod flows;
mod headings;
mod legends;
mod literal;
mod map_fields;
mod messages;
mod naming;
mod nodes;
mod procedure;
mod program;
mod registers;
mod screens;
mod shape;
mod symbols;
mod tables;
mod terms;
mod usage;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use derivation::{Derivation, Entrance, Gate};
use shallflow_cobol_syntax::text::Expanded;
use shallflow_exact::{Dialect, ProgramId, Statement};
use shallflow_model::{Edge, EdgeType, Name, Namespace, NodeKind, Place, Reading, Reference, Text};
use shallflow_wording::Glossary;

/// What the rest of the estate contributes to the reading of one program.
pub struct Context<'a> {
    pub glossary: &'a Glossary,
    pub dialect: Dialect,
    /// A procedure above this many tokens is chunked at statement boundaries.
    pub max_node_tokens: u32,
    /// A program whose analysis takes more is not read.
    pub max_analysis_steps: usize,
    /// The label of each field of a screen map, by the map's name and then the field's.
    pub screen_labels: &'a dyn Fn(&str) -> Option<BTreeMap<Text, Text>>,
    /// Gate 2. Without it, rules are only read.
    pub gate: Option<&'a Gate<'a>>,
    /// What the estate says of an IMS database, segment, PSB or program of this name, the nearest first.
    pub ims: &'a dyn Fn(&str) -> Vec<shallflow_model::ims::Ims>,
}

/// The path of the file or copybook that holds a line of the expanded text.
fn file_at(source: &Expanded, line: u32) -> &str {
    source.lines.get(line as usize).map_or("", |line| &source.files[line.file as usize])
}

/// Reads the programs of one file. The reading includes the gaps and copybooks of `source`.
pub fn read(source: Expanded, context: &Context) -> Reading {
    let unit = Arc::new(shallflow_exact::lower::lower(&source, context.dialect));
    let owned = data::Owned::of(&unit);
    let ids = (0..unit.programs.len() as u32).map(ProgramId);
    let mut programs: Vec<_> = ids.map(|id| program::Program::read(&source, &unit, &owned, id, context)).collect();
    let analysis = shallflow_flow::analyse(&unit);
    bearing::weigh(&mut programs, &analysis);
    let mut graph = nodes::Graph::new(&source, flows::Flows::of(&analysis));
    for (program, id) in programs.into_iter().zip((0..).map(ProgramId)) {
        let rest = &analysis.mentions[analysis.mentions.partition_point(|it| it.program < id)..];
        graph.add_program(program, &unit, &rest[..rest.partition_point(|it| it.program == id)]);
    }
    let mut reading = graph.reading;
    reading.flow = analysis.into_flow().into();
    let starts = unit.programs.iter().map(|program| program.span.first);
    let owners: Vec<_> = starts.zip(reading.nodes.iter().filter(|node| node.kind == NodeKind::Program)).collect();
    let found = source.included.iter().map(|it| (it.line, it.path.clone(), it.statement.clone()));
    // These link to nothing, but the report marks their lines.
    let absent = source.absent.iter().filter(|(line, _)| (*line as usize) < source.lines.len());
    let absent = absent.map(|(line, name)| (*line, Text::from(&**name), place(&source, *line, *line)));
    for (line, member, place) in found.chain(absent) {
        let owner = owners.iter().rfind(|(start, _)| *start <= line).or(owners.first());
        reading.references.extend(owner.map(|(_, program)| Reference {
            source: program.key,
            kind: EdgeType::Includes,
            target: Name { space: Namespace::Copybook, text: member },
            confidence: Edge::CERTAIN,
            place,
        }));
    }
    let sentences = unit.programs.iter().flat_map(|program| &program.paragraphs).flat_map(|part| &part.sentences);
    reading.statements = sentences.map(|sentence| statement_count(sentence)).sum();
    reading.gaps.extend(unit.gaps.iter().cloned());
    reading.gaps.sort_unstable();
    reading.gaps.dedup();
    reading.edges.sort_unstable();
    reading.edges.dedup();
    reading.unresolved.clone_from(&source.missing);
    // It is kept for the whole run, and a copy has no spare room in its lists.
    reading.clone()
}

/// With those inside them. One statement of the source may have become several that follow one another.
fn statement_count(block: &[Statement]) -> u32 {
    let written = block.chunk_by(|one, next| one.span == next.span && one.written.verb == next.written.verb).count();
    let inner = block.iter().flat_map(|statement| statement.action.blocks());
    written as u32 + inner.map(|block| statement_count(block)).sum::<u32>()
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
