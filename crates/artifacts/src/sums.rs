//! What stays in memory of a file's requirements, ledger and data items: all that work across files needs.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_cache::digest;
use shallflow_model::{Text, Unrun, given_file, shared, tidy};
use xxhash_rust::xxh3::xxh3_64;

use super::paged::{Filed, Page, Paged};
use super::validation::{Checked, Class, DictionaryEntry, Disposition, LedgerEntry, LedgerKind, Requirement, Verdict};

/// Stands for a requirement's id.
pub fn mark(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RuleSums {
    /// That of each requirement, in order.
    pub marks: Vec<u64>,
    /// A hash of all that makes a difference in a list of changes.
    pub said: u128,
    pub programs: Vec<Text>,
    /// Whatever their verdict.
    pub business: usize,
    /// The business rules that are entailed, and those of them that were held against a run.
    pub rules: usize,
    pub run: usize,
    pub not_supported: usize,
    pub contradicted: usize,
    pub filled: usize,
    pub was_gate_off: bool,
    /// The entailed plumbing, by its reason.
    pub plumbing: Vec<(Option<Text>, usize)>,
    /// The lines of other files that are evidence.
    pub borrowed: Vec<Borrowed>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Borrowed {
    #[serde(with = "shared")]
    pub file_path: Text,
    pub lines: (u32, u32),
    /// That of the requirements whose own lines they are. `None` for a definition.
    pub class: Option<Class>,
    pub count: usize,
    /// The id of the first requirement that cites them.
    #[serde(with = "shared")]
    pub first: Text,
}

impl RuleSums {
    pub fn unsupported(&self) -> usize {
        self.not_supported + self.contradicted
    }
}

impl Filed for Requirement {
    type Sums = RuleSums;

    fn file(&self) -> &Text {
        &self.file_path
    }

    fn sum_up(all: &[Self]) -> RuleSums {
        let (mut sums, switched_off) = (RuleSums::default(), Some(Unrun::SwitchedOff.reason()));
        let (mut plumbing, mut borrowed) = (BTreeMap::<_, usize>::new(), BTreeMap::new());
        for rule in all {
            match (rule.verdict, rule.class) {
                (Verdict::Entailed, Class::Business) => {
                    sums.rules += 1;
                    sums.run += usize::from(rule.checked == Checked::Run);
                }
                (Verdict::Entailed, Class::Plumbing) => *plumbing.entry(&rule.reason).or_default() += 1,
                (Verdict::NotSupported, _) => sums.not_supported += 1,
                (Verdict::Contradicted, _) => sums.contradicted += 1,
            }
            sums.business += usize::from(rule.class == Class::Business);
            sums.filled += usize::from(rule.filled);
            sums.was_gate_off |= rule.read_because == switched_off;
            sums.programs.extend((sums.programs.last() != Some(&rule.program)).then(|| rule.program.clone()));
            let own = given_file(&rule.file_path);
            for (rank, cited) in rule.evidence.iter().enumerate().filter(|(_, cited)| *cited.file_path != *own) {
                let key = (&cited.file_path, (cited.start_line, cited.end_line), (rank == 0).then_some(rule.class));
                borrowed.entry(key).or_insert((0, &rule.id)).0 += 1;
            }
        }
        tidy(&mut sums.programs);
        let borrowed = borrowed.into_iter().map(|((path, lines, class), (count, first))| Borrowed {
            file_path: path.clone(),
            lines,
            class,
            count,
            first: first.clone(),
        });
        let said = all.iter().map(|rule| {
            let values = rule.meaning.as_ref().map(|meaning| &meaning.values);
            (&rule.id, &rule.statement, &rule.preconditions, rule.class, rule.verdict, values)
        });
        RuleSums {
            said: digest(&Vec::from_iter(said)),
            marks: all.iter().map(|rule| mark(&rule.id)).collect(),
            plumbing: plumbing.into_iter().map(|(reason, count)| (reason.clone(), count)).collect(),
            borrowed: borrowed.collect(),
            ..sums
        }
    }
}

impl Paged<Requirement> {
    /// The page of each of these ids, by its [`mark`].
    pub fn pages_of<'i>(&self, ids: impl Iterator<Item = &'i Text>) -> FxHashMap<u64, &Page<Requirement>> {
        let wanted: FxHashSet<u64> = ids.map(|id| mark(id)).collect();
        let pages = self.pages().filter(|_| !wanted.is_empty());
        let all = pages.flat_map(|page| page.sums.marks.iter().map(move |mark| (*mark, page)));
        all.filter(|(mark, _)| wanted.contains(mark)).collect()
    }

    /// A hash of all that [`Self::find`] gives.
    pub fn digest_of<'i>(&self, ids: impl Iterator<Item = &'i Text> + Clone) -> u128 {
        let pages = self.pages_of(ids.clone());
        digest(&Vec::from_iter(ids.map(|id| (id, pages.get(&mark(id)).map(|page| &page.entries)))))
    }

    /// Copies of those with these ids.
    pub fn find<'i>(&self, ids: impl Iterator<Item = &'i Text>) -> FxHashMap<Text, Requirement> {
        let wanted: FxHashSet<u64> = ids.map(|id| mark(id)).collect();
        let may_have = |page: &Page<Requirement>| page.sums.marks.iter().any(|mark| wanted.contains(mark));
        let found = self.select(may_have, |rule| wanted.contains(&mark(&rule.id)));
        found.into_iter().map(|rule| (rule.id.clone(), rule)).collect()
    }

    /// Copies of those that are not entailed.
    pub fn doubted(&self) -> Vec<Requirement> {
        self.select(|page| page.sums.unsupported() > 0, |rule| rule.verdict != Verdict::Entailed)
    }
}

/// How many ledger entries have each disposition.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    pub captured: usize,
    pub plumbing: usize,
    pub unreachable: usize,
    pub unaccounted: usize,
}

impl Tally {
    fn add(&mut self, disposition: Disposition) {
        *match disposition {
            Disposition::Captured => &mut self.captured,
            Disposition::Plumbing => &mut self.plumbing,
            Disposition::Unreachable => &mut self.unreachable,
            Disposition::Unaccounted => &mut self.unaccounted,
        } += 1;
    }

    pub fn accounted(&self) -> usize {
        self.captured + self.plumbing + self.unreachable
    }

    pub fn total(&self) -> usize {
        self.accounted() + self.unaccounted
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.captured += other.captured;
        self.plumbing += other.plumbing;
        self.unreachable += other.unreachable;
        self.unaccounted += other.unaccounted;
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LedgerSums {
    pub decisions: Tally,
    pub procedures: Tally,
    pub statements: Tally,
    /// A hash of the entries that are dead code, if there are any.
    pub dead_code: Option<u128>,
}

impl LedgerSums {
    fn has_unaccounted(&self) -> bool {
        self.decisions.unaccounted + self.procedures.unaccounted + self.statements.unaccounted > 0
    }
}

impl Filed for LedgerEntry {
    type Sums = LedgerSums;

    fn file(&self) -> &Text {
        self.included_by.as_ref().unwrap_or(&self.file_path)
    }

    fn sum_up(all: &[Self]) -> LedgerSums {
        let dead = Vec::from_iter(all.iter().filter(|entry| entry.is_dead_code()));
        let mut sums = LedgerSums { dead_code: (!dead.is_empty()).then(|| digest(&dead)), ..LedgerSums::default() };
        for entry in all {
            match entry.kind {
                LedgerKind::Decision => sums.decisions.add(entry.disposition),
                LedgerKind::Paragraph | LedgerKind::Function => sums.procedures.add(entry.disposition),
                LedgerKind::Statement => sums.statements.add(entry.disposition),
            }
        }
        sums
    }
}

impl Paged<LedgerEntry> {
    /// Copies of the entries that are not accounted for.
    pub fn unaccounted(&self) -> Vec<LedgerEntry> {
        self.select(|page| page.sums.has_unaccounted(), |entry| entry.disposition == Disposition::Unaccounted)
    }

    /// A hash of all that [`Self::unaccounted`] gives.
    pub fn digest_of_unaccounted(&self) -> u128 {
        digest(&Vec::from_iter(self.pages().filter(|page| page.sums.has_unaccounted()).map(|page| &page.entries)))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ItemSums {
    /// A hash of the items' names.
    pub names: u128,
    /// The same with their words, their places and how much each is used.
    pub headings: u128,
}

impl Filed for DictionaryEntry {
    type Sums = ItemSums;

    fn file(&self) -> &Text {
        &self.definition.file_path
    }

    fn sum_up(all: &[Self]) -> ItemSums {
        let headings = all.iter().map(|item| (&item.name, &item.words, &item.definition, item.use_counts()));
        ItemSums {
            names: digest(&Vec::from_iter(all.iter().map(|item| &item.name))),
            headings: digest(&Vec::from_iter(headings)),
        }
    }
}
