//! What changed between two runs, and what people decided on each requirement.
//!
//! Invariant: the log of decisions only grows, and each entry quotes the rule that it is about. Where a decision
//! stands is worked out from the log and the current run, so a run never has to write the file.

pub mod diff;
mod former;
mod import;
mod log;
mod opinions;
mod sameness;
pub mod sheet;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_artifacts::Meaning;
use shallflow_artifacts::validation::{Class, Requirement, Verdict};
use shallflow_model::{Error, ErrorKind, Result, Text};
use shallflow_wording::phrases::split_statement;
use xxhash_rust::xxh3::xxh3_64;

use self::diff::Stated;

pub use self::former::FormerIds;
pub use self::import::{check_imported, import};
pub use self::log::Log;
pub use self::sheet::{columns, looks_like_a_formula};

/// How much of an id tells the rules of one procedure apart.
const ID_TAIL: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Accept,
    Reject,
    Reword,
    Comment,
    Reopen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    NeedsAnotherLook,
    /// Reviewers who had not seen each other's decisions disagree.
    Disputed,
    Accepted,
    Rejected,
    Reworded,
    Unreviewed,
    /// The rule is no longer in the code.
    Gone,
}

impl Status {
    pub fn words(self) -> &'static str {
        match self {
            Self::NeedsAnotherLook => "needs another look",
            Self::Disputed => "disputed",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Reworded => "reworded",
            Self::Unreviewed => "unreviewed",
            Self::Gone => "gone",
        }
    }
}

impl Action {
    /// What a rule is after it; a comment leaves that as it was.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Accept => Some(Status::Accepted),
            Self::Reject => Some(Status::Rejected),
            Self::Reword => Some(Status::Reworded),
            Self::Reopen => Some(Status::Unreviewed),
            Self::Comment => None,
        }
    }
}

/// What someone says about a requirement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub action: Action,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub wording: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub by: String,
}

/// One line of the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Text,
    /// In UTC, to the millisecond and of fixed width, so that it sorts as text.
    pub at: String,
    #[serde(flatten)]
    pub decision: Decision,
    pub statement: Text,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preconditions: Vec<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
    pub file_path: Text,
    pub program: Text,
    pub symbol: Text,
    /// The id that the rule had when it was last decided on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<Text>,
    /// Marks of the ids and outcomes of similar rules beside it. If this rule goes, none of those is its successor.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub lookalikes: String,
    /// The time of the last entry that its author had before them, or empty for none. The first release kept no such time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_sheet: bool,
}

impl Entry {
    /// Such as "rejected by Ann".
    pub fn opinion(&self) -> String {
        let Decision { action, wording, by, .. } = &self.decision;
        let parts = [(" by ", by), (": ", wording)]
            .map(|(joint, text)| if text.is_empty() { String::new() } else { format!("{joint}{text}") });
        action.status().map_or("commented", Status::words).to_owned() + &parts.concat()
    }

    fn rule(&self) -> Stated {
        Stated {
            id: self.id.clone(),
            statement: self.statement.clone(),
            preconditions: self.preconditions.clone(),
            meaning: self.meaning.clone(),
            class: Class::Business,
            verdict: Verdict::Entailed,
            file_path: self.file_path.clone(),
            program: self.program.clone(),
            symbol: self.symbol.clone(),
            place: String::new(),
        }
    }
}

/// Where the review of one requirement stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Standing {
    pub status: Status,
    /// The rule as it is now, unless it is gone.
    pub rule: Option<Stated>,
    /// Who has decided so, or in a dispute, who has decided at all.
    pub reviewers: Vec<String>,
    /// Oldest first, and never empty.
    pub history: Vec<Entry>,
    /// The places in the history of the decisions that count, oldest first. With none, that of the last entry.
    #[serde(skip)]
    counting: Vec<usize>,
}

impl Standing {
    fn new(rule: Option<Stated>, history: Vec<Entry>, former: &FormerIds) -> Self {
        let holds = |entry: &Entry| rule.as_ref().is_some_and(|rule| former.rule(entry).means_the_same_as(rule));
        let counting = opinions::counting(&history, holds);
        let (first, basis) = (&history[counting[0]], &history[counting[counting.len() - 1]]);
        let status = match basis.decision.action.status() {
            _ if rule.is_none() => Status::Gone,
            None | Some(Status::Unreviewed) => Status::Unreviewed,
            Some(_) if !holds(basis) => Status::NeedsAnotherLook,
            Some(status) if counting.iter().all(|at| opinions::agree(&history[*at].decision, &first.decision)) => {
                status
            }
            Some(_) => Status::Disputed,
        };
        let named = counting.iter().map(|at| history[*at].decision.by.clone()).filter(|by| !by.is_empty());
        let reviewers = named.filter(|_| status != Status::Unreviewed).collect();
        Self { status, rule, reviewers, history, counting }
    }

    pub fn counting(&self) -> impl Iterator<Item = &Entry> {
        self.counting.iter().map(|at| &self.history[*at])
    }

    /// The last decision that counts, or else the last comment.
    pub fn basis(&self) -> &Entry {
        &self.history[self.counting[self.counting.len() - 1]]
    }

    pub fn latest(&self) -> &Entry {
        &self.history[self.history.len() - 1]
    }

    /// The reviewer's words for the rule, while they hold.
    pub fn wording(&self) -> &str {
        if self.status == Status::Reworded { &self.basis().decision.wording } else { "" }
    }

    pub fn last_comment(&self) -> &str {
        self.history.iter().map(|entry| &*entry.decision.comment).rfind(|comment| !comment.is_empty()).unwrap_or("")
    }
}

impl Log {
    /// The files and programs in which a rule that was decided on is looked for.
    pub fn homes(&self) -> FxHashSet<&str> {
        self.entries.iter().flat_map(|entry| [&*entry.file_path, &*entry.program]).collect()
    }
}

/// By the requirement's current id, or by its last one when it is gone.
pub type Standings = BTreeMap<Text, Standing>;

pub fn standings<'a>(log: &Log, requirements: impl IntoIterator<Item = &'a Requirement>) -> Standings {
    let Log { entries, former, .. } = log;
    let mut threads = BTreeMap::<&str, Vec<&Entry>>::new();
    entries.iter().for_each(|entry| threads.entry(former.current(&entry.id)).or_default().push(entry));
    if threads.is_empty() {
        return Standings::new();
    }
    let homes = log.homes();
    let is_near = |leaf: &&Requirement| homes.contains(&*leaf.file_path) || homes.contains(&*leaf.program);
    let current: Vec<Stated> = requirements.into_iter().filter(is_near).map(Stated::new).collect();
    let present: FxHashSet<&str> = current.iter().map(|rule| &*rule.id).collect();
    let followed: FxHashSet<&str> = entries.iter().filter_map(|entry| earlier_thread(entry, former)).collect();

    let open = threads.iter().filter(|(id, _)| present.contains(*id) || !followed.contains(*id));
    let latest: Vec<&Entry> =
        open.filter_map(|(_, thread)| thread.iter().copied().max_by_key(|entry| &entry.at)).collect();
    let decided: Vec<Stated> = latest.iter().map(|entry| former.rule(entry)).collect();
    let mut outcomes = FxHashMap::<_, usize>::default();
    current
        .iter()
        .for_each(|rule| *outcomes.entry((&rule.file_path, &rule.symbol, outcome(&rule.statement))).or_default() += 1);
    let is_successor = |index: usize, rule: &Stated| {
        let entry = latest[index];
        // An outcome that a neighbour had marks that neighbour, unless a second rule has it now.
        let is_only_one = || outcomes[&(&rule.file_path, &rule.symbol, outcome(&rule.statement))] == 1;
        let stood_beside = || {
            let own = outcome_mark(&rule.statement);
            entry.lookalikes.split(' ').any(|mark| mark == id_tail(&rule.id) || mark == own && is_only_one())
        };
        let is_elsewhere = || rule.symbol != entry.symbol && !decided[index].says_the_same_as(rule);
        let is_same_logic = entry.meaning.is_some() && entry.meaning == rule.meaning && rule.symbol == entry.symbol;
        let was_twin = || entry.lookalikes.split(' ').any(|mark| mark == id_tail(&rule.id));
        rule.id == decided[index].id || is_same_logic && !was_twin() || !(stood_beside() || is_elsewhere())
    };
    let mut successors = vec![None; decided.len()];
    for (rule, partner) in current.iter().zip(diff::pair(&decided, &current, &is_successor)) {
        if let Some(index) = partner {
            successors[index] = Some(rule.clone());
        }
    }
    let standings = latest.iter().zip(successors).map(|(entry, rule)| {
        let id = rule.as_ref().map_or(&entry.id, |rule| &rule.id).clone();
        (id, Standing::new(rule, history(&threads, former.current(&entry.id), former), former))
    });
    standings.collect()
}

/// The entries under an id and under the ids that it follows.
fn history(threads: &BTreeMap<&str, Vec<&Entry>>, id: &str, former: &FormerIds) -> Vec<Entry> {
    let (mut pending, mut seen, mut history) = (vec![id], FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        for &entry in threads.get(id).filter(|_| seen.insert(id)).into_iter().flatten() {
            pending.extend(earlier_thread(entry, former));
            history.push(entry.clone());
        }
    }
    history.sort_by(|left, right| left.at.cmp(&right.at));
    history
}

fn earlier_thread<'a>(entry: &'a Entry, former: &'a FormerIds) -> Option<&'a str> {
    Some(former.current(entry.follows.as_deref()?)).filter(|earlier| *earlier != former.current(&entry.id))
}

fn id_tail(id: &str) -> &str {
    id.get(id.len().saturating_sub(ID_TAIL)..).unwrap_or(id)
}

fn outcome(statement: &str) -> &str {
    split_statement(statement).map_or(statement, |(_, outcome)| outcome)
}

/// It stays when only a rule's condition changes, as that of "otherwise" does when a row before it goes.
fn outcome_mark(statement: &str) -> String {
    id_tail(&format!("{:016x}", xxh3_64(outcome(statement).as_bytes()))).to_owned()
}

fn timestamp(time: jiff::Timestamp) -> String {
    format!("{time:.3}")
}

/// Each rule that is gone, as its last decision quotes it, so that it can be listed with the present ones.
pub fn gone_rules(standings: &Standings) -> Vec<Requirement> {
    let quoted = |(id, standing): (&Text, &Standing)| {
        let Entry { statement, preconditions, file_path, program, symbol, .. } = standing.basis();
        let rule = serde_json::json!({
            "id": id, "identity": "", "statement": statement, "preconditions": preconditions,
            "rationale": "It is no longer in the code.", "confidence": 0, "class": "business", "verdict": "entailed",
            "evidence": [], "file_path": file_path, "program": program, "symbol": symbol, "title": "",
        });
        serde_json::from_value(rule).expect("format 1 asks for no other key")
    };
    standings.iter().filter(|(_, standing)| standing.status == Status::Gone).map(quoted).collect()
}

/// Makes entries about the requirements of one run.
pub struct Recorder<'a> {
    requirements: Vec<&'a Requirement>,
    by_id: FxHashMap<&'a str, usize>,
    pub standings: Standings,
    /// Ids that rules once had, in lower case, with those that they have now.
    successors: FxHashMap<String, Text>,
}

impl<'a> Recorder<'a> {
    pub fn new(log: &Log, requirements: impl IntoIterator<Item = &'a Requirement>) -> Self {
        let requirements = Vec::from_iter(requirements);
        let by_id = requirements.iter().enumerate().map(|(index, leaf)| (&*leaf.id, index)).collect();
        let standings = standings(log, requirements.iter().copied());
        let decided =
            standings.iter().flat_map(|(id, standing)| standing.history.iter().map(move |entry| (&entry.id, id)));
        let moved = log.former.moved().chain(decided.filter(|(old, new)| old != new));
        let successors = moved.map(|(old, new)| (old.to_lowercase(), new.clone())).collect();
        Self { requirements, by_id, standings, successors }
    }

    /// The requirement with this id, or the only one whose id starts so, in any letter case.
    /// An id from an earlier release finds the rule that took its place.
    pub fn find(&self, id: &str) -> Result<&'a Requirement> {
        if let Some(requirement) = self.get(id).or_else(|| self.successor(id)) {
            return Ok(requirement);
        }
        let starts_so =
            |leaf: &&Requirement| leaf.id.get(..id.len()).is_some_and(|start| start.eq_ignore_ascii_case(id));
        match self.requirements.iter().copied().filter(starts_so).take(2).collect::<Vec<_>>()[..] {
            [only] if !id.is_empty() => Ok(only),
            [first, second] => Err(Error::new(
                ErrorKind::Usage,
                format!("{id} is the start of several ids, such as {} and {}", first.id, second.id),
            )),
            [] if let Some(successor) = self.successor_by_start(id) => Ok(successor),
            _ => Err(Error::new(ErrorKind::Usage, format!("no requirement has the id {id}"))
                .with_hint("an id changes when its rule does; requirements.md and the report show the current ones")),
        }
    }

    /// The id of the rule that took the place of one which is no more. Any other text stays as it is.
    pub fn current_id<'t>(&'t self, id: &'t str) -> &'t str {
        self.get(id).or_else(|| self.successor(id)).map_or(id, |rule| &rule.id)
    }

    fn get(&self, id: &str) -> Option<&'a Requirement> {
        self.by_id.get(id).map(|&index| self.requirements[index])
    }

    fn successor(&self, id: &str) -> Option<&'a Requirement> {
        self.get(self.successors.get(&id.to_lowercase())?)
    }

    fn successor_by_start(&self, start: &str) -> Option<&'a Requirement> {
        let start = start.to_lowercase();
        let mut found = self.successors.iter().filter(|(old, _)| old.starts_with(&start));
        found.next().filter(|_| found.next().is_none()).and_then(|(_, new)| self.get(new))
    }

    pub fn entry(&self, rule: &Requirement, decision: Decision) -> Entry {
        let previous = self.standings.get(&rule.id).map(Standing::latest);
        // A colleague's clock may be ahead, and the later decision must still win.
        let after_previous = previous
            .and_then(|entry| entry.at.parse::<jiff::Timestamp>().ok())
            .and_then(|time| time.checked_add(jiff::SignedDuration::from_millis(1)).ok());
        Entry {
            id: rule.id.clone(),
            at: timestamp(jiff::Timestamp::now().max(after_previous.unwrap_or_default())),
            decision,
            statement: rule.statement.clone(),
            preconditions: rule.preconditions.clone(),
            meaning: rule.meaning.clone(),
            file_path: rule.file_path.clone(),
            program: rule.program.clone(),
            symbol: rule.symbol.clone(),
            follows: previous.map(|entry| entry.id.clone()).filter(|id| *id != rule.id),
            lookalikes: self.lookalikes(rule),
            seen: Some(previous.map(|entry| entry.at.clone()).unwrap_or_default()),
            from_sheet: false,
        }
    }

    /// A rule of the program that an id names, from the procedure with this title if there is one.
    fn neighbour(&self, id: &str, title: &str) -> Option<&'a Requirement> {
        let (program, hash) = id
            .rsplit_once('-')
            .filter(|(_, hash)| hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        let own = self
            .requirements
            .iter()
            .copied()
            .filter(|leaf| leaf.id.len() == program.len() + 1 + hash.len() && leaf.id.starts_with(program));
        own.min_by_key(|leaf| !(leaf.title.eq_ignore_ascii_case(title) || leaf.symbol.eq_ignore_ascii_case(title)))
    }

    fn lookalikes(&self, rule: &Requirement) -> String {
        let (before, after) = self.requirements.split_at(self.by_id[&*rule.id]);
        let in_file = |other: &&Requirement| other.file_path == rule.file_path;
        let others =
            before.iter().copied().rev().take_while(in_file).chain(after[1..].iter().copied().take_while(in_file));
        let is_alike = |other: &&Requirement| {
            let is_near = other.symbol == rule.symbol;
            other.statement == rule.statement
                || (is_near && diff::are_alike(&other.statement, &rule.statement))
                || (is_near && diff::are_alike(outcome(&other.statement), outcome(&rule.statement)))
        };
        let own = outcome_mark(&rule.statement);
        let marks =
            others.filter(is_alike).flat_map(|other| [id_tail(&other.id).to_owned(), outcome_mark(&other.statement)]);
        marks.filter(|mark| *mark != own).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
    }
}
