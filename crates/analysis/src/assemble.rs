//! From the drafts of a routine to its facts: rules, the fate of each decision, and evidence.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use shallflow_model::{
    Action, Code, Cond, Decision, Expr, Fate, Place, Plumbing, Procedure, Role, Rule, StorageSet, Text,
    variable_storage,
};

use super::conditions::Origin;
use super::draft::DecisionDraft;
use super::inherit::Inheritance;
use super::ir::{Definition, Program};
use super::provenance::Trace;
use super::ranges::{Analysis, Walked};
use super::remainder::remainder;
use super::sketch::Sketch;
use super::sources::Read;
use super::walk::unreached_decisions;

/// A routine that always ends abnormally is an abend routine, unless it does more than this first.
const MAX_RULES_OF_ABEND: usize = 4;

/// `found` is `None` for a routine that control never gets to.
pub fn procedure(
    analysis: &Analysis,
    index: usize,
    found: Option<(Walked, Inheritance)>,
    read: &Read,
    mut traces: Option<&mut Vec<Trace>>,
) -> (Procedure, Sketch) {
    let (program, routine) = (analysis.program, &analysis.program.routines[index]);
    let is_reachable = found.is_some();
    let (walked, inheritance) = found.unwrap_or_else(|| {
        let walked = Walked { decisions: unreached_decisions(&routine.body), ..Walked::default() };
        (walked, Inheritance { run_order: (program.routines.len() + index) as u32, ..Inheritance::default() })
    });

    let is_entry = analysis.starts.contains(&(index as u32));
    let only_aborts = walked.aborts
        && walked.exits.is_empty()
        && walked.halts.is_empty()
        && !is_entry
        && walked.drafts.len() <= MAX_RULES_OF_ABEND;
    let (mut rules, mut support, mut used) = (Vec::new(), Vec::new(), Vec::new());
    let mut tested = StorageSet::default();
    for rule in walked.drafts.iter().map(|draft| &draft.rule).filter(|_| !is_entry) {
        let tests = rule.repeats.iter().filter_map(|repeat| repeat.end()).chain([&rule.when]);
        tests.for_each(|test| {
            test.visit_values(&mut |value| variable_storage(value).into_iter().for_each(|read| tested.insert(read)))
        });
    }
    let (mut started, mut details) = (FxHashSet::default(), Vec::new());
    // For each draft, how many rules come before it.
    let mut positions = Vec::with_capacity(walked.drafts.len() + 1);
    for (at, mut draft) in walked.drafts.into_iter().enumerate() {
        draft.rule.sequence.message_can_be_replaced = analysis.overwritten.contains(&(index as u32, at));
        positions.push(rules.len());
        draft.retain_steps(|(action, _)| !is_spent_temporary(analysis, action));
        if draft.steps.is_empty() {
            continue;
        }
        draft.context = draft.context.or((inheritance.handles_fault || only_aborts).then_some(Plumbing::Abend));
        if draft
            .only_notes_outcome(|flag| analysis.replaced.contains(&flag.id) && !analysis.named.overlaps(flag.storage))
        {
            draft.context = draft.context.or(Some(Plumbing::StatusCheck));
        }
        if inheritance.conditions.is_empty() {
            draft.demote_settings();
        }
        draft.keep_resets(&tested);
        draft.reveal_sources(read, is_entry && at == 0);
        let mut origins = std::mem::take(&mut draft.origins);
        let log = std::mem::take(&mut draft.log);
        let (mut rule, detail) = draft.finish(is_entry && at == 0);
        details.push(detail);
        note_starts(program, &mut rule, &mut started);
        traces.iter_mut().for_each(|traces| traces.push(log.trace(&rule, analysis)));
        origins.extend(pointed_to(analysis, index as u32, &rule));
        let relied_on = definitions_of(&rule, &mut used);
        support.push(evidence(program, index, &rule, &relied_on, &origins));
        rules.push(rule);
    }
    positions.push(rules.len());

    let mut decisions: Vec<Decision> =
        walked.decisions.iter().map(|draft| decision(draft, &rules, &positions)).collect();
    decisions.sort_by_key(|decision| decision.lines);
    let remainder = if is_reachable { remainder(routine, &rules, &decisions, &walked.dead) } else { Vec::new() };
    let definitions = texts(program, used);
    let (symbol, title, text) = (routine.symbol.clone(), routine.title.clone(), routine.text.clone());
    let mut sketch = if inheritance.handles_fault || only_aborts { Sketch::default() } else { walked.sketch };
    sketch.rules = positions.windows(2).map(|pair| (pair[0] < pair[1]).then_some(pair[0] as u32)).collect();
    sketch.details = details;
    sketch.calls = walked.calls.iter().map(|call| call.to).collect();
    sketch.calls.sort_by_key(|range| &program.routines[range.first as usize].symbol);
    sketch.calls.dedup();
    let procedure = Procedure {
        is_reachable,
        inherited: Arc::from(inheritance.conditions),
        run_order: inheritance.run_order,
        support,
        remainder,
        ..Procedure::new(Code { symbol, title, text, definitions, rules, decisions }, routine.line_map.clone())
    };
    (procedure, sketch)
}

/// The first business rule of a routine that reads a variable says which value its definition gives it.
fn note_starts(program: &Program, rule: &mut Rule, started: &mut FxHashSet<u32>) {
    let mut starts = Vec::new();
    let mut note = |value: &Expr| {
        if let Expr::Field(field) = value
            && let Some(first) = definition(program, field.id).and_then(|found| found.start.as_ref())
            && started.insert(field.id)
        {
            starts.push((value.clone(), first.clone()));
        }
    };
    if rule.plumbing.is_none() {
        rule.repeats
            .iter()
            .filter_map(|repeat| repeat.end())
            .chain([&rule.when])
            .for_each(|test| test.visit_values(&mut note));
        rule.actions.iter().flat_map(Action::operands).for_each(|value| value.visit(&mut note));
    }
    rule.sequence.starts = starts;
}

/// The decisions that a rule's conditions point to, being too many to list.
fn pointed_to(analysis: &Analysis, routine: u32, rule: &Rule) -> Vec<Origin> {
    let (known, mut origins) = (&analysis.conditions.pointed_to, Vec::<Origin>::new());
    for condition in rule.given.iter().chain([&rule.when]).filter(|_| !known.is_empty()) {
        condition.visit_tests(&mut |test| {
            if let Cond::Phrase { holds, .. } = test {
                let positive = if *holds { test.clone() } else { test.negated() };
                origins.extend(known.get(&(routine, positive)).into_iter().flatten());
            }
        });
    }
    origins
}

/// The definitions of all that `rules` name.
pub fn definition_texts(program: &Program, rules: &[Rule]) -> Vec<Text> {
    let mut used = Vec::new();
    rules.iter().for_each(|rule| _ = definitions_of(rule, &mut used));
    texts(program, used)
}

fn texts(program: &Program, ids: Vec<u32>) -> Vec<Text> {
    let mut texts: Vec<_> =
        ids.iter().filter_map(|id| definition(program, *id)).map(|found| found.text.clone()).collect();
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// An assignment whose value stands in every use of its field has nothing left to say.
fn is_spent_temporary(analysis: &Analysis, action: &Action) -> bool {
    let Action::Set { target: Expr::Field(field), value } = action else { return false };
    (field.role == Role::Scratch || field.role == Role::Working && value.literal().is_none())
        && analysis.replaced.contains(&field.id)
        && !analysis.named.overlaps(field.storage)
}

fn definition(program: &Program, id: u32) -> Option<&Definition> {
    program.definitions.get(id as usize)?.as_ref()
}

/// Adds all that `rule` names to `used`, and returns the definitions whose values it quotes.
fn definitions_of(rule: &Rule, used: &mut Vec<u32>) -> Vec<u32> {
    let mut quoted: Vec<u32> = rule.sequence.starts.iter().filter_map(|(field, _)| Some(field.field()?.id)).collect();
    for condition in std::iter::once(&rule.when).chain(rule.repeats.iter().filter_map(|repeat| repeat.end())) {
        condition.visit_tests(&mut |test| {
            if let Cond::InState { state, .. } = test {
                quoted.push(state.id);
            }
        });
    }
    for action in &rule.actions {
        if let Action::Mark { state, .. } = action {
            quoted.push(state.id);
        }
    }
    rule.visit_values(&mut |value| match value {
        Expr::Field(field) if field.constant.is_some() => quoted.push(field.id),
        Expr::Field(field) => used.push(field.id),
        _ => {}
    });
    used.extend(&quoted);
    quoted
}

fn evidence(program: &Program, index: usize, rule: &Rule, definitions: &[u32], origins: &[Origin]) -> Vec<Place> {
    if rule.plumbing.is_some() {
        return Vec::new();
    }
    let is_outside = |(routine, lines): &&Origin| *routine as usize != index || rule.lines.joined(*lines) != rule.lines;
    let statements = origins.iter().filter(is_outside);
    let statements =
        statements.flat_map(|(routine, lines)| program.routines[*routine as usize].line_map.places(*lines));
    let defined = definitions.iter().filter_map(|id| definition(program, *id)).map(|found| found.place.clone());
    let mut seen = FxHashSet::default();
    defined.chain(statements).filter(|place| seen.insert(place.clone())).collect()
}

fn decision(draft: &DecisionDraft, rules: &[Rule], positions: &[usize]) -> Decision {
    let rules_of =
        |drafts: &std::ops::Range<usize>| positions[drafts.start]..positions[drafts.end.min(positions.len() - 1)];
    let business = |range: std::ops::Range<usize>, most: usize| -> Vec<u32> {
        range.filter(|rule| rules[*rule].plumbing.is_none()).take(most).map(|rule| rule as u32).collect()
    };
    let fate = match &draft.own {
        None => Fate::Unreachable,
        Some(_) if !draft.is_understood => Fate::Unaccounted("its condition was not understood".into()),
        Some(own) => {
            let reason = rules_of(own).find_map(|rule| rules[rule].plumbing);
            let mut stating = business(rules_of(own), usize::MAX);
            if stating.is_empty() && reason.is_none() {
                stating = business(rules_of(&draft.guarded), 1);
            }
            if stating.is_empty() {
                Fate::Plumbing(reason.unwrap_or(Plumbing::NoEffect))
            } else {
                Fate::Captured(stating)
            }
        }
    };
    Decision { keyword: draft.keyword, lines: draft.lines, fate }
}
