//! The requirements that were added, removed and changed between two runs.

mod pairing;
mod tables;
mod values;
mod words;

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::Meaning;
use shallflow_artifacts::validation::{Class, Evidence, Requirement, ValueTable, Verdict, verdict_words};
use shallflow_model::{Result, Text};

pub use self::pairing::{are_alike, pair};
pub use self::tables::{Row, RowChange, TableChange, compare_tables};
pub use self::words::{Piece, pieces};

/// The version of `diff --json`.
const FORMAT_VERSION: u32 = 1;

/// What a reader sees of a requirement in one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stated {
    pub id: Text,
    pub statement: Text,
    pub preconditions: Vec<Text>,
    #[serde(skip)]
    pub meaning: Option<Meaning>,
    pub class: Class,
    pub verdict: Verdict,
    pub file_path: Text,
    pub program: Text,
    pub symbol: Text,
    /// Its own lines, such as `cbl/WDRAW.cbl:41-43`.
    pub place: String,
}

impl Stated {
    pub fn new(requirement: &Requirement) -> Self {
        Self {
            id: requirement.id.clone(),
            statement: requirement.statement.clone(),
            preconditions: requirement.preconditions.clone(),
            meaning: requirement.meaning.clone(),
            class: requirement.class,
            verdict: requirement.verdict,
            file_path: requirement.file_path.clone(),
            program: requirement.program.clone(),
            symbol: requirement.symbol.clone(),
            place: requirement.evidence.first().map(Evidence::place).unwrap_or_default(),
        }
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.statement == other.statement && only_in(self, other).is_empty() && only_in(other, self).is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Statement,
    Precondition,
    Class,
    Verdict,
}

/// Words that were replaced, such as "500" by "750". One side is empty when words came or went.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Difference {
    #[serde(rename = "in")]
    pub aspect: Aspect,
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub old: Stated,
    pub new: Stated,
    pub differences: Vec<Difference>,
}

impl Change {
    fn new(old: Stated, new: Stated) -> Self {
        let mut differences = words::differences(Aspect::Statement, &old.statement, &new.statement);
        let (gone, came) = (only_in(&old, &new), only_in(&new, &old));
        for index in 0..gone.len().max(came.len()) {
            let (old, new) = (gone.get(index).unwrap_or(&""), came.get(index).unwrap_or(&""));
            differences.extend(words::differences(Aspect::Precondition, old, new));
        }
        let labels = [
            (Aspect::Class, old.class.words(), new.class.words()),
            (Aspect::Verdict, verdict_words(old.verdict), verdict_words(new.verdict)),
        ];
        for (aspect, old, new) in labels.into_iter().filter(|(_, old, new)| old != new) {
            differences.push(Difference { aspect, old: old.to_owned(), new: new.to_owned() });
        }
        Self { old, new, differences }
    }

    /// The rule is as it was, but it now applies under other conditions.
    pub fn is_inherited(&self) -> bool {
        self.differences.iter().all(|difference| difference.aspect == Aspect::Precondition)
    }

    fn is_business(&self) -> bool {
        self.old.class == Class::Business || self.new.class == Class::Business
    }
}

/// The preconditions that one rule has and the other has not.
pub fn only_in<'a>(rule: &'a Stated, other: &Stated) -> Vec<&'a str> {
    rule.preconditions.iter().filter(|text| !other.preconditions.contains(text)).map(|text| &**text).collect()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Diff {
    pub added: Vec<Stated>,
    pub removed: Vec<Stated>,
    pub changed: Vec<Change>,
    /// Rules that say the same under a new id, as when their paragraph is renamed. They are no change.
    pub moved: Vec<Change>,
    /// How many differences in plumbing were left out of the lists.
    pub plumbing_left_out: usize,
    /// Only between two programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables: Option<Vec<TableChange>>,
}

/// The differences in the business rules.
pub fn compare(old: &[Requirement], new: &[Requirement]) -> Diff {
    let mut diff = compare_with_plumbing(old, new);
    let all = diff.len();
    diff.added.retain(|rule| rule.class == Class::Business);
    diff.removed.retain(|rule| rule.class == Class::Business);
    diff.changed.retain(Change::is_business);
    diff.moved.retain(Change::is_business);
    diff.plumbing_left_out = all - diff.len();
    diff
}

/// The differences between the business rules of two programs. Rules that both have are in no list.
pub fn compare_programs(old: &[&Requirement], new: &[&Requirement]) -> Diff {
    let homes: FxHashMap<&Text, &Requirement> = old.iter().chain(new).map(|rule| (&rule.id, *rule)).collect();
    // Rules are paired within a file and a program, so for now they have the same.
    let homeless =
        |rule: &&Requirement| Requirement { file_path: Text::default(), program: Text::default(), ..(*rule).clone() };
    let mut diff = compare(&Vec::from_iter(old.iter().map(homeless)), &Vec::from_iter(new.iter().map(homeless)));
    (diff.moved, diff.plumbing_left_out) = (Vec::new(), 0);
    let changed = diff.changed.iter_mut().flat_map(|change| [&mut change.old, &mut change.new]);
    for rule in diff.added.iter_mut().chain(&mut diff.removed).chain(changed) {
        (rule.file_path, rule.program) = (homes[&rule.id].file_path.clone(), homes[&rule.id].program.clone());
    }
    diff
}

pub fn compare_with_plumbing(old: &[Requirement], new: &[Requirement]) -> Diff {
    let (gone, came) = without_unchanged(old, new);
    let partners = pair(&gone, &came, &|_, _| true);
    let mut gone: Vec<Option<Stated>> = gone.into_iter().map(Some).collect();
    let mut diff = Diff::default();
    let by_id = OnceCell::<[FxHashMap<&str, &Requirement>; 2]>::new();
    let unworded = |change: &Change| {
        let [old, new] = by_id.get_or_init(|| [old, new].map(|run| run.iter().map(|leaf| (&*leaf.id, leaf)).collect()));
        values::difference(old[&*change.old.id], new[&*change.new.id])
    };
    for (new, partner) in came.into_iter().zip(partners) {
        match partner.and_then(|index| gone[index].take()) {
            None => diff.added.push(new),
            Some(old) => match Change::new(old, new) {
                change if !change.differences.is_empty() => diff.changed.push(change),
                mut change if !change.old.means_the_same_as(&change.new) => {
                    let difference = unworded(&change);
                    change.differences.push(difference);
                    diff.changed.push(change);
                }
                change if change.old.id != change.new.id => diff.moved.push(change),
                _ => {}
            },
        }
    }
    diff.removed = gone.into_iter().flatten().collect();
    diff
}

fn without_unchanged(old: &[Requirement], new: &[Requirement]) -> (Vec<Stated>, Vec<Stated>) {
    // `RuleSums::said` hashes the same fields, so that files with no difference need not be loaded.
    let is_same = |(old, new): &(&Requirement, &Requirement)| {
        (&old.id, &old.statement, &old.preconditions, old.class, old.verdict)
            == (&new.id, &new.statement, &new.preconditions, new.class, new.verdict)
            && old.meaning.as_ref().zip(new.meaning.as_ref()).is_none_or(|(old, new)| old.values == new.values)
    };
    // An edit leaves most of both ends alone, and those need no table.
    let head = old.iter().zip(new).take_while(is_same).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    let mut unmatched: FxHashMap<&str, &Requirement> = old.iter().map(|leaf| (&*leaf.id, leaf)).collect();
    let mut came = Vec::new();
    for leaf in new {
        if unmatched.get(&*leaf.id).is_some_and(|&before| is_same(&(before, leaf))) {
            unmatched.remove(&*leaf.id);
        } else {
            came.push(Stated::new(leaf));
        }
    }
    (old.iter().filter(|leaf| unmatched.contains_key(&*leaf.id)).map(Stated::new).collect(), came)
}

impl Diff {
    /// As `diff --json` prints it, and `requirements-diff.json` stores it.
    pub fn json(&self) -> String {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            format_version: u32,
            #[serde(flatten)]
            diff: &'a Diff,
        }
        let document = Document { format_version: FORMAT_VERSION, diff: self };
        serde_json::to_string_pretty(&document).expect("a diff has only text and numbers") + "\n"
    }

    fn len(&self) -> usize {
        self.added.len() + self.removed.len() + self.changed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What is compared of a run.
#[derive(Deserialize)]
pub struct Compared {
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub tables: Vec<ValueTable>,
}

impl Compared {
    pub fn read(out_dir: &Path) -> Result<Self> {
        shallflow_artifacts::stored::read(out_dir)
    }
}

/// The requirements of the run whose artifacts are in this folder.
pub fn read_requirements(out_dir: &Path) -> Result<Vec<Requirement>> {
    Ok(Compared::read(out_dir)?.requirements)
}
