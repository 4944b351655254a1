//! The nodes and edges of a file's programs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::Kind;
use shallflow_analysis::{Provenance, analyse_with, chunks};
use shallflow_cobol_syntax::text::Expanded;
use shallflow_exact::Unit;
use shallflow_flow::Mention;
use shallflow_model::{
    Access, Check, Edge, EdgeType, Gap, GapKind, Lines, Name, Namespace, Node, NodeKey, NodeKind, Place, Procedure,
    Reading, Reference, Text, Unrun,
};

use super::flows::Flows;
use super::headings::Part;
use super::program::Program;
use super::{Derivation, comments, dictionary, place};

pub struct Graph<'a> {
    pub reading: Reading,
    source: &'a Expanded,
    ordinals: FxHashMap<(NodeKind, Text), u32>,
    programs: Vec<NodeKey>,
    flows: Flows,
}

impl<'a> Graph<'a> {
    pub fn new(source: &'a Expanded, flows: Flows) -> Self {
        Self { reading: Reading::default(), source, ordinals: FxHashMap::default(), programs: Vec::new(), flows }
    }

    fn add_node(&mut self, kind: NodeKind, symbol: Text, parent: Option<NodeKey>, place: Place) -> &mut Node {
        let ordinal = self.ordinals.entry((kind, symbol.clone())).or_default();
        let key = NodeKey::new(&self.source.files[0], kind, &symbol, *ordinal);
        *ordinal += 1;
        self.reading.edges.extend(parent.map(|parent| Edge::certain(parent, key, EdgeType::Contains)));
        self.reading.nodes.push_mut(Node { key, kind, symbol, parent, place, description: None, procedure: None })
    }

    fn define(&mut self, name: &str, node: NodeKey) {
        self.reading.definitions.push((Name { space: Namespace::Program, text: name.to_uppercase().into() }, node));
    }

    pub fn add_program(&mut self, mut program: Program, unit: &Arc<Unit>, mentions: &[Mention]) {
        let (source, exact) = (self.source, program.exact);
        let (name, first_line): (Text, _) = (exact.name.trim().into(), exact.span.first);
        let parent = exact.parent.map(|parent| self.programs[parent.index()]);
        let node = self.add_node(NodeKind::Program, name.clone(), parent, place(source, first_line, exact.span.last));
        node.description = comments::of_program(source, &name, first_line, exact.data_line);
        let key = node.key;
        self.programs.push(key);
        self.define(&name, key);

        let Some((procedures, falls)) = checked_procedures(&program, unit) else {
            let (start, steps) = (place(source, first_line, first_line), program.symbols.context.max_analysis_steps);
            let message = format!(
                "not read: the analysis of {name} passes the limit of {steps} steps (cobol.max_analysis_steps)"
            );
            return self
                .reading
                .gaps
                .push(Gap::new(&start.file_path, start.start_line, message).of_kind(GapKind::NotRead));
        };
        let is_reachable: Vec<bool> = procedures.iter().map(|procedure| procedure.is_reachable).collect();
        let errors = dictionary::errors(&procedures);
        super::defects::add(&program, &procedures, &self.flows, &mut self.reading);
        super::terms::add(&program, &procedures, mentions, &mut self.reading);
        let keys = self.add_routines(&program, key, procedures);
        self.add_flow(&program, key, &keys, &falls);

        let Program { findings, .. } = &program;
        let at = |line: u32| place(source, line, line);
        for (site, resource, operation) in
            findings.accesses.iter().filter(|(site, ..)| is_reachable[site.routine as usize])
        {
            self.reading.accesses.push(Access {
                program: key,
                resource: resource.clone(),
                operation: *operation,
                place: at(site.line),
            });
        }
        self.reading.references.extend(findings.references.iter().map(|(site, kind, target, confidence)| Reference {
            source: keys[site.routine as usize],
            kind: *kind,
            target: target.clone(),
            confidence: *confidence,
            place: at(site.line),
        }));
        for (line, kind, message) in &findings.gaps {
            let place = at(*line);
            self.reading.gaps.push(Gap::new(&place.file_path, place.start_line, message).of_kind(*kind));
        }
        if let Some(namer) = program.symbols.namer() {
            self.reading.tables.extend(program.symbols.tables.of_program(&namer, key));
        }
        dictionary::add(&mut program, mentions, key, &keys, errors, &mut self.reading);
    }

    /// Returns the node of each routine.
    fn add_routines(&mut self, program: &Program, owner: NodeKey, procedures: Vec<Procedure>) -> Vec<NodeKey> {
        let (source, headings) = (self.source, &program.outline.headings);
        let mut keys: Vec<NodeKey> = Vec::with_capacity(headings.len());
        for (index, (heading, procedure)) in headings.iter().zip(procedures).enumerate() {
            let section = heading.section.and_then(|section| keys.get(section as usize).copied());
            let (kind, last) = match heading.part {
                Part::SectionEnd => {
                    keys.push(keys[index - 1]);
                    continue;
                }
                Part::Section => (
                    NodeKind::Section,
                    headings[index..=heading.last as usize].iter().map(|inner| inner.last_line).max(),
                ),
                Part::Paragraph | Part::Entry => (NodeKind::Paragraph, None),
            };
            let lines = place(source, heading.line, last.unwrap_or(heading.last_line));
            let mut parts = chunks(&program.flow, index, procedure, program.symbols.context.max_node_tokens);
            let node = self.add_node(kind, heading.name.into(), section.or(Some(owner)), lines);
            node.description = comments::of_paragraph(source, heading.line, heading.name);
            let key = node.key;
            if parts.len() == 1 {
                node.procedure =
                    parts.pop().filter(|_| kind == NodeKind::Paragraph || !heading.sentences.is_empty()).map(Box::new);
            }
            let mut previous = key;
            for part in parts {
                let lines = part.line_map.places(Lines::new(0, part.line_map.len() - 1)).remove(0);
                let chunk = self.add_node(NodeKind::Chunk, heading.name.into(), Some(key), lines);
                chunk.procedure = Some(Box::new(part));
                let edge = Edge::certain(std::mem::replace(&mut previous, chunk.key), chunk.key, EdgeType::NextChunk);
                self.reading.edges.push(edge);
            }
            if heading.part == Part::Entry {
                self.define(heading.name, owner);
            }
            keys.push(key);
        }
        keys
    }

    fn add_flow(&mut self, program: &Program, owner: NodeKey, keys: &[NodeKey], falls: &[bool]) {
        let (flow, edges) = (&program.flow, &mut self.reading.edges);
        let roots = flow.entries.iter().chain(flow.handlers.iter().map(|(range, _)| range));
        edges.extend(roots.map(|range| Edge::certain(owner, keys[range.first as usize], EdgeType::Performs)));
        for (index, routine) in flow.routines.iter().enumerate() {
            let mut add = |target: u32, kind| edges.push(Edge::certain(keys[index], keys[target as usize], kind));
            let is_real = |target: u32| {
                program.outline.headings.get(target as usize).is_some_and(|heading| heading.part != Part::SectionEnd)
            };
            for statement in &routine.body {
                statement.visit(&mut |inner| match inner.kind {
                    Kind::Perform(range) => add(range.first, EdgeType::Performs),
                    Kind::GoTo(target) if is_real(target) => add(target, EdgeType::GoesTo),
                    _ => {}
                });
            }
            if falls[index] && is_real(index as u32 + 1) {
                add(index as u32 + 1, EdgeType::FallsThrough);
            }
        }
    }
}

/// As [`shallflow_analysis::analyse`], with what Gate 2 finds.
fn checked_procedures(program: &Program, unit: &Arc<Unit>) -> Option<(Vec<Procedure>, Vec<bool>)> {
    let (gate, mut provenance) = (program.symbols.context.gate, Provenance::default());
    let (mut procedures, falls) =
        analyse_with(&program.flow, gate.map(|_| &mut provenance), program.symbols.context.max_analysis_steps)?;
    let found = gate.map(|gate| gate(&Derivation::new(program, unit, &procedures, &provenance)));
    let mut found = found.into_iter().flatten();
    for procedure in &mut procedures {
        let unchecked = || vec![Check::Read(Unrun::SwitchedOff); procedure.code.rules.len()];
        procedure.checks = found.next().unwrap_or_else(unchecked);
    }
    Some((procedures, falls))
}
