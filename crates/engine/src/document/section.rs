//! The requirements and ledger entries of one file.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_artifacts::LazyLogic;
use shallflow_artifacts::functions::Story;
use shallflow_artifacts::validation::{Checked, Class, Evidence, LedgerEntry, Requirement, TableRow, ValueTable};
use shallflow_boundary::Verdict;
use shallflow_cache::{self as cache, digest, digest_of_stored};
use shallflow_dataflows as flow;
use shallflow_model::{Check, Cond, Place, Plumbing, Result, Row, Text, Unrun};
use shallflow_operators::Key;
use shallflow_wording as wording;

use super::evidence::{self, Citations};
use super::meaning::Meanings;
use super::stored::StoredSection;
use super::{Sources, ledger, share, story, tables};
use crate::answers::Answered;
use crate::file::{File, Opened, Routine};
use crate::hex;
use crate::invariants::{self, Locked};
use crate::leaves::{Extracted, Leaf};
use crate::pieces::Pieces;
use crate::rule_lines::RuleLines;

pub struct Section {
    pub requirements: Vec<Requirement>,
    pub ledger: Vec<LedgerEntry>,
    pub notes: Notes,
}

/// What the rest of the document takes from a section.
pub struct Notes {
    /// The files whose lines are its evidence, each with a hash of what was taken from it.
    pub cited: Vec<(Text, u128)>,
    /// Its procedures with something that is not accounted for.
    pub uncovered: Vec<Key>,
    /// Something outside its procedures was not understood.
    pub has_unread_rest: bool,
    /// For a file with procedures.
    pub story: Option<Arc<Story>>,
    pub tables: Vec<ValueTable>,
    /// For each data item.
    pub item_rules: Vec<Vec<Text>>,
}

/// Where pieces are kept: the key of a section's piece, and a hash of all that the section follows from.
#[derive(Default)]
pub struct Origin {
    pub key: Option<cache::Key>,
    pub digest: u128,
}

/// The routines that have been extracted, in the order in which they run.
type Extractions<'a> = Vec<(&'a Routine, &'a Extracted)>;

impl Section {
    /// The body is loaded only if no piece holds the section.
    pub fn of(file: &File, sources: &Sources) -> Result<(Self, Origin)> {
        let extracted = file.routines.iter().filter_map(|it| Some((it, &**sources.answers.of_node(it.key)?)));
        let mut nodes: Extractions = extracted.collect();
        nodes.sort_by_key(|(routine, _)| routine.run_order);
        let leaves = || nodes.iter().flat_map(|(_, node)| node.leaves.iter().zip(&node.record.claims));
        let (section, origin) = if sources.catalog.pieces.are_kept() {
            let texts = leaves().flat_map(|(leaf, _)| [&leaf.name, &leaf.statement, &leaf.rationale]);
            Self::kept(file, &nodes, texts.cloned().collect(), sources)
        } else {
            (Self::new(&file.open(), &nodes, sources), Origin::default())
        };
        let locked = leaves().map(|(leaf, record)| Locked { id: record.id, name: &leaf.name, text: record.text });
        let tally = sources.results.tallies.get(&file.partition).copied().unwrap_or_default();
        invariants::check(&file.source.path, &Vec::from_iter(locked), tally, &section.requirements)?;
        Ok((section, origin))
    }

    fn kept(file: &File, nodes: &Extractions, texts: Vec<Text>, sources: &Sources) -> (Self, Origin) {
        let (catalog, source) = (sources.catalog, &file.source);
        let claims = nodes.iter().flat_map(|(_, node)| &node.record.claims);
        let doubts = claims.filter_map(|claim| {
            Some((claim.id, sources.results.doubted.get(&claim.id)?, judge_s_reason(claim, sources)))
        });
        let answers = Vec::from_iter(nodes.iter().map(|(routine, node)| (routine.key, node.digest)));
        let extractor = sources.plugs.extractor.name();
        let inputs = digest(&(file.digest, source.language, &source.gaps, extractor, answers, Vec::from_iter(doubts)));
        let reading = &source.reading.whole;
        let key = Pieces::key(reading, ("section", inputs));
        let holds =
            |stored: &StoredSection| stored.cited.iter().all(|(path, cited)| evidence::digest(catalog, path) == *cited);
        let section = match catalog.pieces.get(key).filter(holds) {
            Some(stored) => stored.restore(texts, reading),
            None => {
                let section = Self::new(&file.open(), nodes, sources);
                catalog.pieces.put(key, || StoredSection::new(&section, &texts));
                section
            }
        };
        let body = reading.digest().unwrap_or_else(|| digest_of_stored(reading));
        let digest = digest(&(body, inputs, &section.notes.cited));
        (section, Origin { key, digest })
    }

    fn new(file: &Opened, nodes: &Extractions, sources: &Sources) -> Self {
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
        let mut requirements = Vec::with_capacity(nodes.iter().map(|(_, node)| node.leaves.len()).sum());
        let mut uses = tables::Uses::new(file);
        for (routine, extracted) in nodes {
            let (node_id, inherited) = (hex(routine.key), writer.sentences(&file.procedure(routine).inherited));
            for (leaf, record) in extracted.leaves.iter().zip(&extracted.record.claims) {
                uses.note(&routine.program, &leaf.name, leaf.rules(&file.procedure(routine).code));
                requirements.push(writer.requirement(routine, &node_id, &inherited, leaf, record));
            }
        }
        let (ledger, uncovered, has_unread_rest) = ledger::entries(file, sources);
        let story = (!file.routines.is_empty()).then(|| Arc::new(story::of(file, &requirements, sources)));
        let paths = sources.catalog.atlas.paths(&file.source.path).unwrap_or_else(|| &file.reading.flow.paths);
        let notes = Notes {
            cited: writer.citations.into_digests(),
            uncovered,
            has_unread_rest,
            story,
            tables: uses.into_tables(),
            item_rules: RuleLines::new(file, sources.answers).of_data_items(file, paths),
        };
        Self { requirements, ledger, notes }
    }
}

fn judge_s_reason<'a>(claim: &flow::Claim, sources: &Sources<'a>) -> Option<&'a str> {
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
