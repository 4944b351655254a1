//! Which requirements an example shows.
//!
//! A requirement is shown when its first own statement has run. Its own statements are those in the lines of its first
//! evidence that lie in no narrower requirement's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use shallflow_artifacts::examples::{Example, Formula, Values};
use shallflow_artifacts::validation::Requirement;
use shallflow_exact::{Action, Text};
use shallflow_interpret::Module;
use shallflow_interpret::code::Op;
use shallflow_interpret::trace::{FieldId, Role, Site};

use super::readable;
use crate::library::Cast;
use crate::run::Run;

/// What a run did in its own file. It is kept, so that new requirements need no new run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Footprint {
    /// The ops that ran, without those whose phrase for a failure was taken.
    ops: Vec<u64>,
    formulas: Vec<(u64, Values, Values)>,
}

impl Footprint {
    pub fn of(cast: &Cast, run: &Run) -> Self {
        let (trace, main) = (&run.trace, cast.main.key());
        let path = trace.path.as_deref().unwrap_or_default();
        let mut ops: BTreeSet<u64> = path.iter().filter(|site| site.module() == main).map(|site| site.0).collect();
        let op = |site: Site| &cast.main.code()[site.program()].ops[site.at()].1;
        let mut outcomes: BTreeMap<Site, bool> = BTreeMap::new();
        for decision in
            trace.decisions.iter().filter(|one| one.site.module() == main && matches!(op(one.site), Op::Try { .. }))
        {
            *outcomes.entry(decision.site).or_default() |= decision.outcome == 0;
        }
        ops.retain(|site| outcomes.get(&Site(*site)) != Some(&false));
        let (mut formulas, mut done) = (Vec::new(), BTreeSet::new());
        for node in trace.nodes.iter().filter(|node| node.site.module() == main && ops.contains(&node.site.0)) {
            let (Op::Do(Action::Arithmetic(_)) | Op::Try { action: Action::Arithmetic(_), .. }) = op(node.site) else {
                continue;
            };
            let value = |field: FieldId, bytes: &[u8]| {
                let field = cast.field(field);
                (bytes.len() == field.item().size as usize)
                    .then(|| (field.name().to_owned(), readable(cast.page.held(field.item(), bytes))))
            };
            let mut operands: Vec<(String, String)> = Vec::new();
            for read in trace.reads[node.reads.clone()].iter().filter(|read| read.role == Role::Value) {
                operands.extend(
                    value(read.field, &read.bytes).filter(|(name, _)| !operands.iter().any(|(known, _)| known == name)),
                );
            }
            if let Some(result) =
                node.field.and_then(|field| value(field, &node.bytes)).filter(|_| done.insert(node.site))
            {
                formulas.push((node.site.0, Values(operands), Values(vec![result])));
            }
        }
        Self { ops: ops.into_iter().collect(), formulas }
    }
}

/// The requirements of one file, each with its own ops and the one among them that shows it.
pub struct Rules(Vec<(Text, Site, Vec<Site>)>);

impl Rules {
    pub fn new(module: &Module, requirements: &[&Requirement]) -> Self {
        let unit = module.unit();
        let mut by_line: BTreeMap<(Text, u32), Vec<(Site, &Op)>> = BTreeMap::new();
        for (program, code) in (0..).zip(module.code()) {
            for (at, (span, op)) in
                code.ops.iter().enumerate().filter(|(_, (_, op))| !matches!(op, Op::ParagraphEnd(_)))
            {
                by_line.entry(unit.position(*span)).or_default().push((Site::new(module.key(), program, at), op));
            }
        }
        let mut by_lines: BTreeMap<(Text, u32, u32), Vec<&Text>> = BTreeMap::new();
        for (rule, lines) in requirements.iter().filter_map(|rule| Some((rule, rule.evidence.first()?))) {
            by_lines.entry((lines.file_path.clone(), lines.start_line, lines.end_line)).or_default().push(&rule.id);
        }
        let mut rules = Vec::new();
        for ((path, start, end), ids) in by_lines.iter().filter(|((_, start, end), _)| start <= end) {
            let inside = by_lines.range((path.clone(), *start, 0)..=(path.clone(), *end, *end)).map(|(lines, _)| lines);
            let narrower: Vec<_> = inside.filter(|(_, from, to)| to <= end && (from, to) != (start, end)).collect();
            let lines = by_line.range((path.clone(), *start)..=(path.clone(), *end));
            let is_own = |line: u32| !narrower.iter().any(|(_, from, to)| (*from..=*to).contains(&line));
            let mut ops: Vec<(Site, &Op, bool)> =
                lines.flat_map(|((_, line), ops)| ops.iter().map(|(site, op)| (*site, *op, is_own(*line)))).collect();
            ops.sort_by_key(|(site, ..)| *site);
            // A copybook may be copied many times, each with a requirement of its own for the same lines.
            let copies: Vec<_> = ops.chunk_by(|one, next| ids.len() == 1 || next.0.0 <= one.0.0 + 2).collect();
            for (id, ops) in ids.iter().zip(&copies).filter(|_| ids.len() == copies.len()) {
                let own: Vec<_> = ops.iter().filter(|(.., is_own)| *is_own).collect();
                let is_test = |op: &Op| matches!(op, Op::Branch { .. } | Op::PastTable { .. } | Op::CountDown { .. });
                let is_deed = |op: &Op| !is_test(op) && !matches!(op, Op::Jump(_));
                let Some(last) = own.iter().rposition(|(_, op, _)| is_deed(op)) else { continue };
                let first = own[..last].iter().rposition(|(_, op, _)| !is_deed(op)).map_or(0, |before| before + 1);
                rules.push(((*id).clone(), own[first].0, own.iter().map(|(site, ..)| *site).collect()));
            }
        }
        let order = |id: &Text| requirements.iter().position(|rule| rule.id == *id);
        rules.sort_by_cached_key(|(id, ..)| order(id));
        Self(rules)
    }

    pub fn attach(&self, example: &mut Example, footprint: &Footprint) {
        for (id, _, own) in self.0.iter().filter(|(_, sign, _)| footprint.ops.binary_search(&sign.0).is_ok()) {
            example.requirements.push(id.clone());
            for (_, operands, results) in footprint.formulas.iter().filter(|(site, ..)| own.contains(&Site(*site))) {
                example.formulas.push(Formula {
                    requirement: id.clone(),
                    operands: operands.clone(),
                    results: results.clone(),
                });
            }
        }
    }
}
