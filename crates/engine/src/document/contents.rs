//! Writes the requirements, the ledger and the story of one file, from its body and its leaves.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::LazyLogic;
use shallflow_artifacts::functions::Story;
use shallflow_artifacts::validation::{
    Checked, Class, DictionaryEntry, Evidence, Finding, LedgerEntry, Requirement, TableRow, ValueTable,
};
use shallflow_boundary::Verdict;
use shallflow_dataflows as flow;
use shallflow_model::{Check, Cond, Place, Plumbing, Result, Row, Text, Unrun};
use shallflow_operators::Key;
use shallflow_wording as wording;

use super::dictionary::{self, Share};
use super::evidence::Citations;
use super::meaning::Meanings;
use super::{Sources, gates, ledger, share, story, tables};
use crate::answers::Answered;
use crate::file::{Opened, Routine};
use crate::hex;
use crate::invariants::{self, Locked};
use crate::leaves::{Extracted, Leaf};
use crate::rule_lines::RuleLines;

pub struct Contents {
    pub requirements: Vec<Requirement>,
    pub ledger: Vec<LedgerEntry>,
    /// For a file with procedures.
    pub story: Option<Story>,
    /// Its part of the dictionary.
    pub uses: Vec<DictionaryEntry>,
    pub tables: Vec<ValueTable>,
    pub notes: Notes,
}

/// What the rest of the document takes from a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Notes {
    /// The files whose lines are its evidence, each with a hash of what was taken from it.
    pub cited: Vec<(Text, u128)>,
    /// Its procedures with something that is not accounted for.
    pub uncovered: Vec<Key>,
    /// Something outside its procedures was not understood.
    pub has_unread_rest: bool,
    pub shares: Vec<Share>,
    pub objections: Vec<Finding>,
}

/// The routines that have been extracted, in the order in which they run.
pub type Extractions<'a> = Vec<(&'a Routine, &'a Extracted)>;

impl Contents {
    /// It is an error if an invariant does not hold.
    pub fn new(file: &Opened, nodes: &Extractions, sources: &Sources) -> Result<Self> {
        let citations = Citations::new(sources.catalog);
        let mut writer = Writer {
            file,
            sources,
            citations,
            meanings: Meanings::default(),
            sentences: FxHashMap::default(),
            reasons: FxHashMap::default(),
            unrun: FxHashMap::default(),
        };
        let leaves = Vec::from_iter(nodes.iter().map(|(_, node)| node.leaves()));
        let mut requirements = Vec::with_capacity(leaves.iter().map(|leaves| leaves.len()).sum());
        let (mut uses, mut locked) = (tables::Uses::new(file), Vec::with_capacity(requirements.capacity()));
        for ((routine, extracted), leaves) in nodes.iter().zip(&leaves) {
            let (node_id, inherited) = (hex(routine.key), writer.sentences(&file.procedure(routine).inherited));
            for (leaf, record) in leaves.iter().zip(&extracted.record.claims) {
                uses.note(&routine.program, &leaf.name, leaf.rules(&file.procedure(routine).code));
                requirements.push(writer.requirement(routine, &node_id, &inherited, leaf, record));
                locked.push(Locked { id: record.id, name: &leaf.name, text: record.text });
            }
        }
        invariants::check(&file.source.path, &locked, sources.results.tally(file.partition), &requirements)?;
        let (ledger, uncovered, has_unread_rest) = ledger::entries(file, sources);
        let story = (!file.routines.is_empty()).then(|| story::of(file, &requirements, sources));
        let paths = sources.catalog.atlas.paths(&file.source.path).unwrap_or_else(|| &file.reading.flow.paths);
        let (items, shares) = dictionary::uses(file, RuleLines::new(file, sources.answers).of_data_items(file, paths));
        name_items(&mut requirements, &items);
        let notes = Notes {
            cited: writer.citations.into_digests(),
            uncovered,
            has_unread_rest,
            shares,
            objections: gates::objections(&requirements),
        };
        Ok(Self { requirements, ledger, story, uses: items, tables: uses.into_tables(), notes })
    }
}

fn name_items(requirements: &mut [Requirement], items: &[DictionaryEntry]) {
    let places: FxHashMap<Text, usize> = requirements.iter().map(|rule| rule.id.clone()).zip(0..).collect();
    for item in items {
        item.requirements.iter().for_each(|id| requirements[places[id]].named.push(item.name.clone()));
    }
}

pub fn judge_s_reason<'a>(claim: &flow::Claim, sources: &Sources<'a>) -> Option<&'a str> {
    let Answered::Entailment(judgement) = sources.answers.get(claim.entailment()?)? else { return None };
    Some(&judgement.reason)
}

struct Writer<'a> {
    file: &'a Opened<'a>,
    sources: &'a Sources<'a>,
    citations: Citations<'a>,
    meanings: Meanings<'a>,
    /// Many rules have the same preconditions and reasons, which are worded and stored once.
    sentences: FxHashMap<&'a [Cond], Vec<Text>>,
    reasons: FxHashMap<Plumbing, Text>,
    unrun: FxHashMap<&'a Unrun, Text>,
}

impl<'a> Writer<'a> {
    fn sentences(&mut self, conditions: &'a [Cond]) -> Vec<Text> {
        let worded = || wording::preconditions(conditions).into_iter().map(Text::from).collect();
        self.sentences.entry(conditions).or_insert_with(worded).clone()
    }

    fn requirement(
        &mut self,
        routine: &Routine,
        node_id: &Text,
        inherited: &[Text],
        leaf: &Leaf,
        record: &flow::Claim,
    ) -> Requirement {
        let (file, procedure) = (self.file, self.file.procedure(routine));
        let rule = leaf.rules(&procedure.code).next();
        let given = rule.map(|rule| self.sentences(&rule.given)).unwrap_or_default();
        let verdict = self.sources.results.doubted.get(&record.id).copied().unwrap_or(Verdict::Entailed);
        let reason = if verdict == Verdict::Entailed {
            let plumbing = rule.and_then(|rule| rule.plumbing);
            plumbing.map(|plumbing| self.reasons.entry(plumbing).or_insert_with(|| plumbing.reason().into()).clone())
        } else {
            judge_s_reason(record, self.sources).map(refusal).or_else(|| leaf.objection.clone())
        };
        let (path, read_because) = (&file.source.path, self.read_because(leaf, &procedure.checks));
        Requirement {
            id: leaf.name.clone(),
            identity: [path, ":", self.sources.plugs.extractor.name(), ":", &leaf.name].concat().into(),
            statement: leaf.statement.clone(),
            preconditions: [inherited, &given].concat(),
            rationale: leaf
                .remark
                .as_ref()
                .map_or_else(|| leaf.rationale.clone(), |remark| wording::with_remark(&leaf.rationale, remark).into()),
            remark: leaf.remark.clone(),
            confidence: share(record.confidence),
            class: if record.is_business { Class::Business } else { Class::Plumbing },
            verdict,
            checked: if read_because.is_none() { Checked::Run } else { Checked::Read },
            read_because,
            evidence: self.evidence(routine, node_id, leaf),
            file_path: path.clone(),
            program: routine.program.clone(),
            symbol: file.owner(routine).symbol.clone(),
            title: procedure.code.title.clone(),
            reason,
            filled: leaf.is_filled,
            row: rule.and_then(|rule| rule.row.as_ref()).map(table_row),
            logic: leaf
                .rules
                .first()
                .filter(|_| record.is_business)
                .map(|&rule| Box::new(LazyLogic::new(&file.source.reading.whole, routine.index, rule))),
            meaning: rule
                .filter(|_| verdict == Verdict::Entailed)
                .map(|rule| self.meanings.of(rule, &procedure.inherited)),
            io_contract: None,
            named: Vec::new(),
        }
    }

    /// `None` when each of its rules was run.
    fn read_because(&mut self, leaf: &Leaf, checks: &'a [Check]) -> Option<Text> {
        let unrun = leaf.rules.iter().find_map(|rule| match checks.get(*rule as usize) {
            None => Some(&Unrun::NotCobol),
            Some(Check::Read(unrun)) => Some(unrun),
            Some(Check::Run | Check::Contradicted(_)) => None,
        });
        let unrun = unrun.or(leaf.rules.is_empty().then_some(&Unrun::NothingCompared))?;
        Some(self.unrun.entry(unrun).or_insert_with(|| unrun.reason()).clone())
    }

    fn evidence(&mut self, routine: &Routine, node_id: &Text, leaf: &Leaf) -> Vec<Evidence> {
        let procedure = self.file.procedure(routine);
        let mut own = procedure.line_map.places(leaf.lines);
        if own.is_empty() {
            own.push(self.file.node(routine).place.clone());
        }
        let mut support: Vec<&Place> = Vec::new();
        for place in leaf.rules.iter().filter_map(|&rule| procedure.support.get(rule as usize)).flatten() {
            if !own.contains(place) && !support.contains(&place) {
                support.push(place);
            }
        }
        let mut evidence = Vec::with_capacity(own.len() + support.len());
        evidence.extend(own.iter().map(|place| self.citations.own(place, node_id)));
        evidence.extend(support.into_iter().map(|place| self.citations.support(place, node_id)));
        evidence
    }
}

/// A reader weighs a model's opinion otherwise than a fact, so the reason says whose it is.
fn refusal(reason: &str) -> Text {
    let colon = if reason.is_empty() { "" } else { ": " };
    ["the model, as judge, refuses it", colon, reason].concat().into()
}

fn table_row(row: &Row) -> Box<TableRow> {
    let test = (!row.test.is_always()).then(|| wording::clause(&row.test));
    Box::new(TableRow { table: row.table, position: row.position, test, implied: row.implied })
}
