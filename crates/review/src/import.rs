//! Decisions from an edited spreadsheet, or from the file that the report saves. A file with a fault adds none.

use std::fs;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::Meaning;
use shallflow_artifacts::validation::Requirement;
use shallflow_model::{Error, ErrorKind, Result, Text};
use shallflow_wording::phrases::{count, printable};

use super::former::Former;
use super::opinions::is_same_words;
use super::sheet::{self, Row, columns};
use super::{Action, Decision, Entry, FormerIds, Log, Recorder, Standing, Status, id_tail, log};

const FAULTS_SHOWN: usize = 20;
const MOST_BYTES: u64 = 1 << 30;

#[derive(Debug, Default)]
pub struct Imported {
    /// Those that the log does not hold yet.
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    faults: Vec<String>,
}

/// `reviewer` stands in where the file names nobody.
pub fn import(path: &Path, log: &Log, recorder: &Recorder, reviewer: &str) -> Result<Imported> {
    let bytes = read(path)?;
    let mut imported = Imported::default();
    match Some(&bytes).filter(|bytes| !sheet::is_workbook(bytes)).map(|bytes| shallflow_source::text_of(bytes)) {
        Some(text) if text.trim_start().starts_with('{') => imported.add_saved(log::parse(path, &text)?, log, recorder),
        _ => {
            let (known, mut rows) = (Known::new(log), sheet::read(path, &bytes)?);
            // A row that nobody touched must not undo what was decided since the export.
            for row in &mut rows {
                let is_prefilled = known.names_exported_reviewer(row);
                if known.was_exported(row) && (is_prefilled || row.reviewer.is_empty()) {
                    known.clear(row);
                }
                // Whoever changed the row may not be the one whom the export named.
                if is_prefilled
                    && !row.reviewer.eq_ignore_ascii_case(reviewer)
                    && action(row).is_ok_and(|action| action.is_some())
                {
                    let (place, name) = (&row.place, std::mem::take(&mut row.reviewer));
                    imported.warnings.push(format!("{place}: the export put {name} there, so the change is recorded under the name given with --by, or yours"));
                }
            }
            imported.add_rows(&rows, &log.former, recorder, reviewer);
        }
    }
    if imported.faults.is_empty() {
        return Ok(imported);
    }
    let faults: String =
        imported.faults.iter().take(FAULTS_SHOWN).map(|fault| format!("\n  {}", printable(fault))).collect();
    Err(Error::at(
        ErrorKind::Input,
        path,
        format_args!("{}, so nothing was imported:{faults}", count(imported.faults.len(), "fault")),
    )
    .with_hint("mend or clear those rows and import again; an id changes when its rule does"))
}

/// Fails if writing over this file would lose decisions that were made in it.
pub fn check_imported(path: &Path, log: &Log) -> Result<()> {
    let rows = if path.is_file() { read(path).and_then(|bytes| sheet::read(path, &bytes)).ok() } else { None };
    let known = Known::new(log);
    match rows.iter().flatten().find(|row| !known.holds(row)) {
        None => Ok(()),
        Some(row) => Err(Error::at(
            ErrorKind::Output,
            path,
            format_args!("{} holds a decision that was never imported", row.place),
        )
        .with_hint("import it with `shallflow review DIR import FILE`, or replace the file with --force")),
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MOST_BYTES) {
        return Err(Error::at(ErrorKind::Input, path, "it is larger than 1 GiB")
            .with_hint("keep only the rows that hold a decision"));
    }
    fs::read(path).map_err(|cause| Error::at(ErrorKind::Input, path, cause))
}

/// What the log already says, for comparing rows with.
struct Known<'a> {
    by_id: FxHashMap<&'a str, Vec<&'a Entry>>,
    by_time: FxHashMap<&'a str, Vec<&'a Entry>>,
    comments: FxHashSet<Vec<&'a str>>,
}

impl<'a> Known<'a> {
    fn new(log: &'a Log) -> Self {
        let mut known =
            Self { by_id: FxHashMap::default(), by_time: FxHashMap::default(), comments: FxHashSet::default() };
        for entry in &log.entries {
            known.by_id.entry(&entry.id).or_default().push(entry);
            known.by_time.entry(&entry.at).or_default().push(entry);
            known.comments.insert(entry.decision.comment.split_whitespace().collect());
        }
        known
    }

    /// Whether the row's decision is the one that the export put there.
    fn was_exported(&self, row: &Row) -> bool {
        let entries = self.by_time.get(&*row.decided_at).into_iter().flatten();
        row.decided_on.is_empty() && entries.filter(|entry| *entry.id == row.id).any(|entry| says(row, &entry.decision))
    }

    fn names_exported_reviewer(&self, row: &Row) -> bool {
        let mut entries = self.by_time.get(&*row.decided_at).into_iter().flatten();
        !row.reviewer.is_empty() && entries.any(|entry| entry.decision.by.trim() == row.reviewer)
    }

    /// Takes the exported decision out of a row, and leaves a comment that is new.
    fn clear(&self, row: &mut Row) {
        row.decision.clear();
        row.wording.clear();
        let mut entries = self.by_id.get(&*row.id).into_iter().flatten();
        if entries.any(|entry| is_same_words(&entry.decision.comment, &row.comment)) {
            row.comment.clear();
        }
    }

    fn holds(&self, row: &Row) -> bool {
        let has_comment =
            row.comment.is_empty() || self.comments.contains(&row.comment.split_whitespace().collect::<Vec<_>>());
        let mut entries = self.by_id.get(&*row.id).into_iter().flatten();
        let is_undecided = matches!(action(row), Ok(None | Some(Action::Comment | Action::Reopen)));
        has_comment && (is_undecided || self.was_exported(row) || entries.any(|entry| says(row, &entry.decision)))
    }
}

fn says(row: &Row, decision: &Decision) -> bool {
    action(row) == Ok(Some(decision.action)) && is_same_words(&decision.wording, &row.wording)
}

impl Imported {
    fn add_saved(&mut self, saved: Vec<(usize, Entry)>, log: &Log, recorder: &Recorder) {
        let key = |entry: &Entry| (log.former.current(&entry.id).to_owned(), entry.at.clone());
        let known: FxHashSet<_> = log.entries.iter().map(key).collect();
        for (line, saved) in saved.into_iter().filter(|(_, entry)| !known.contains(&key(entry))) {
            match recorder.get(log.former.current(&saved.id)) {
                Some(rule) => {
                    let Entry { id, follows, lookalikes, meaning, .. } = recorder.entry(rule, saved.decision.clone());
                    let is_as_shown = saved.statement == rule.statement && saved.preconditions == rule.preconditions;
                    let meaning = log.former.rule(&saved).meaning.or(meaning.filter(|_| is_as_shown));
                    self.entries.push(Entry { id, follows, lookalikes, meaning, ..saved });
                }
                None if recorder.neighbour(&saved.id, "").is_some() => {
                    self.warnings.push(format!("line {line}: {}", has_changed(&saved.id)));
                    self.entries.push(Entry { meaning: Some(unknown_meaning()), ..saved });
                }
                None => self.faults.push(format!("line {line}: no requirement has the id {}", saved.id)),
            }
        }
    }

    fn add_rows(&mut self, rows: &[Row], former: &FormerIds, recorder: &Recorder, reviewer: &str) {
        let mut decided = FxHashMap::<&str, (&Row, Action)>::default();
        let by_lower_id: FxHashMap<String, &Requirement> =
            recorder.requirements.iter().copied().map(|leaf| (leaf.id.to_lowercase(), leaf)).collect();
        let shown: FxHashSet<&str> = rows.iter().map(|row| &*row.id).collect();
        for row in rows {
            let rule = recorder.get(former.current(&row.id));
            let rule = rule.or_else(|| by_lower_id.get(&row.id.to_lowercase()).copied());
            let former =
                former.get(&row.id).filter(|former| rule.is_some_and(|rule| is_as_released(row, former, rule)));
            match (action(row), rule) {
                (Err(fault), _) => self.faults.push(format!("{}: {fault}", row.place)),
                (Ok(None), None) if row.id.is_empty() => {}
                (Ok(None), None) => self
                    .warnings
                    .push(format!("{}: no requirement has the id {}; the row holds no decision", row.place, row.id)),
                (Ok(Some(_)), None) if row.id.is_empty() => {
                    self.faults.push(format!("{}: it has a decision but no id", row.place))
                }
                (Ok(Some(action)), None) if let Some(entry) = changed_row(row, action, &shown, recorder, reviewer) => {
                    if !recorder
                        .standings
                        .values()
                        .flat_map(|standing| &standing.history)
                        .any(|earlier| is_repeated_by(earlier, &entry))
                    {
                        self.warnings.push(format!("{}: {}", row.place, has_changed(&row.id)));
                        self.entries.push(entry);
                    }
                }
                (Ok(Some(_)), None) => self.faults.push(format!("{}: no requirement has the id {}", row.place, row.id)),
                (Ok(None), Some(_)) if former.is_some() => {}
                (Ok(Some(action)), Some(rule)) if let Some(former) = former => {
                    self.add_released_row(row, action, (former, rule), recorder, reviewer);
                }
                (Ok(None), Some(rule)) => self.check_statement(row, rule),
                (Ok(Some(action)), Some(rule)) => match decided.insert(&rule.id, (row, action)) {
                    None => self.add_row(row, action, rule, recorder, reviewer),
                    Some((other, was))
                        if (was, &other.wording, &other.comment) == (action, &row.wording, &row.comment) => {}
                    Some((other, _)) => {
                        self.faults.push(format!("{}: {} says otherwise about {}", row.place, other.place, rule.id))
                    }
                },
            }
        }
    }

    fn check_statement(&mut self, row: &Row, rule: &Requirement) {
        if row.wording.is_empty() && row.statement.as_ref().is_some_and(|text| !is_same_text(text, &rule.statement)) {
            let (place, id, column) = (&row.place, &rule.id, columns::WORDING);
            self.warnings.push(format!(
                "{place}: the statement is not that of {id}; to reword a rule, use the column \"{column}\""
            ));
        }
    }

    fn add_row(&mut self, row: &Row, action: Action, rule: &Requirement, recorder: &Recorder, reviewer: &str) {
        self.check_statement(row, rule);
        let stale = row.preconditions.as_ref().filter(|text| !is_same_text(text, &rule.preconditions.join("\n")));
        let earlier = row.meaning().filter(|meaning| Some(meaning) != rule.meaning.as_ref());
        let is_stale = if row.meaning().is_some() { earlier.is_some() } else { stale.is_some() };
        let Some(mut entry) = new_entry(row, action, rule, is_stale, recorder, reviewer) else { return };
        // The decision is about the rule as the sheet showed it.
        if is_stale {
            entry.preconditions = stale.map_or(entry.preconditions, |text| lines_of(text));
            entry.meaning = earlier;
            let what = if stale.is_some() { "preconditions" } else { "values" };
            self.warnings.push(format!(
                "{}: the {what} of {} are not those in the sheet, so it needs another look",
                row.place, rule.id
            ));
        }
        self.entries.push(entry);
    }

    /// The decision is about the rule as an earlier release stated it.
    fn add_released_row(
        &mut self,
        row: &Row,
        action: Action,
        (former, rule): (&Former, &Requirement),
        recorder: &Recorder,
        reviewer: &str,
    ) {
        let meaning = Some(former.meaning());
        let entry = new_entry(row, action, rule, meaning != rule.meaning, recorder, reviewer);
        let (statement, preconditions) = (former.statement.clone(), former.preconditions.clone());
        self.entries.extend(entry.map(|entry| Entry { statement, preconditions, meaning, ..entry }));
    }
}

fn lines_of(cell: &str) -> Vec<Text> {
    cell.lines().map(|line| Text::from(line.trim())).collect()
}

fn has_changed(id: &str) -> String {
    format!("{id} has changed or gone since; the decision is kept, and a changed rule needs another look")
}

/// No rule has it.
fn unknown_meaning() -> Meaning {
    Meaning { logic: "unknown".into(), values: "unknown".into() }
}

/// The decision of a row whose rule no longer has its id, about the rule as the row quotes it.
fn changed_row(
    row: &Row,
    action: Action,
    shown: &FxHashSet<&str>,
    recorder: &Recorder,
    reviewer: &str,
) -> Option<Entry> {
    let statement = row.statement.as_deref().filter(|statement| !statement.is_empty())?;
    let neighbour = recorder.neighbour(&row.id, &row.procedure)?;
    let is_beside = |leaf: &&Requirement| {
        leaf.file_path == neighbour.file_path && leaf.symbol == neighbour.symbol && shown.contains(&*leaf.id)
    };
    let by = if row.reviewer.is_empty() { reviewer } else { &row.reviewer }.to_owned();
    Some(Entry {
        id: row.id.as_str().into(),
        statement: statement.into(),
        preconditions: lines_of(row.preconditions.as_deref().unwrap_or_default()),
        meaning: Some(row.meaning().unwrap_or_else(unknown_meaning)),
        follows: None,
        lookalikes: Vec::from_iter(
            recorder.requirements.iter().copied().filter(is_beside).map(|leaf| id_tail(&leaf.id)),
        )
        .join(" "),
        seen: Some(row.decided_at.clone()),
        from_sheet: true,
        ..recorder.entry(neighbour, Decision { action, wording: row.wording.clone(), comment: row.comment.clone(), by })
    })
}

fn is_repeated_by(earlier: &Entry, entry: &Entry) -> bool {
    (&earlier.id, &earlier.decision, &earlier.seen) == (&entry.id, &entry.decision, &entry.seen)
}

/// Whether a row shows a rule as an earlier release did, which is not as it is now.
fn is_as_released(row: &Row, former: &Former, rule: &Requirement) -> bool {
    let shows = |statement: &str, preconditions: &[Text]| {
        row.statement.as_ref().is_none_or(|cell| is_same_text(cell, statement))
            && row.preconditions.as_ref().is_none_or(|cell| is_same_text(cell, &preconditions.join("\n")))
    };
    let has_given = row.preconditions.as_ref().is_none_or(|cell| is_same_text(cell, &former.preconditions.join("\n")));
    match *rule.id == row.id {
        true => shows(&former.statement, &former.preconditions) && !shows(&rule.statement, &rule.preconditions),
        false => has_given,
    }
}

/// `None` when the log already says what the row says.
fn new_entry(
    row: &Row,
    action: Action,
    rule: &Requirement,
    is_stale: bool,
    recorder: &Recorder,
    reviewer: &str,
) -> Option<Entry> {
    let standing = recorder.standings.get(&rule.id);
    let is_new_comment = |comment: &&String| standing.is_none_or(|standing| !has_comment(standing, comment));
    let comment = Some(&row.comment).filter(is_new_comment).cloned().unwrap_or_default();
    let by = if row.reviewer.is_empty() { reviewer } else { &row.reviewer }.to_owned();
    let action = if is_recorded(action, row, &by, standing, is_stale) { Action::Comment } else { action };
    if action == Action::Comment && comment.is_empty() {
        return None;
    }
    let wording = if action == Action::Reword { row.wording.clone() } else { String::new() };
    let entry = recorder.entry(rule, Decision { action, wording, comment, by });
    Some(Entry { seen: Some(row.decided_at.clone()), from_sheet: true, ..entry })
}

fn has_comment(standing: &Standing, comment: &str) -> bool {
    standing.history.iter().any(|entry| is_same_words(&entry.decision.comment, comment))
}

/// Whether the log already says what the row says, so that importing a sheet twice changes nothing.
fn is_recorded(action: Action, row: &Row, by: &str, standing: Option<&Standing>, is_stale: bool) -> bool {
    let Some(standing) = standing else { return action == Action::Reopen };
    let is_same = |entry: &Entry| {
        let Decision { action: done, wording, by: author, .. } = &entry.decision;
        *done == action
            && author.eq_ignore_ascii_case(by)
            && (action != Action::Reword || is_same_words(wording, &row.wording))
    };
    // It came from this row, and someone has decided since.
    let was_imported = |entry: &Entry| match &entry.seen {
        Some(seen) => entry.from_sheet && *seen == row.decided_at && *entry.id == row.id,
        None => *entry.at > *row.decided_at && *entry.id == row.id,
    };
    let is_overtaken = |entry: &&Entry| !standing.counting().any(|counted| std::ptr::eq(counted, *entry));
    standing.history.iter().filter(is_overtaken).any(|entry| is_same(entry) && was_imported(entry))
        || match standing.status {
            Status::Unreviewed => action == Action::Reopen,
            Status::NeedsAnotherLook => is_same(standing.basis()) && is_stale,
            Status::Disputed => standing.counting().any(is_same) && *standing.basis().at > *row.decided_at,
            _ => standing.counting().any(is_same),
        }
}

/// Spreadsheets change spaces and quotation marks, and some encodings lose letters, so those are not compared.
fn is_same_text(cell: &str, text: &str) -> bool {
    let kept = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).collect::<Vec<_>>();
    match cell.strip_suffix(columns::CUT_SHORT) {
        Some(start) => kept(text).starts_with(&kept(start)),
        None => kept(cell) == kept(text),
    }
}

fn action(row: &Row) -> std::result::Result<Option<Action>, String> {
    let has_wording = !row.wording.is_empty();
    let words: Vec<String> = row.decision.split([' ', '_', '-', '\u{A0}']).map(str::to_lowercase).collect();
    match words.join(" ").as_str() {
        "reject" | "rejected" | "no" if has_wording => {
            Err("it is rejected, yet has a new wording; clear one of them".to_owned())
        }
        "reject" | "rejected" | "no" => Ok(Some(Action::Reject)),
        "accept" | "accepted" | "approve" | "approved" | "yes" | "ok" => {
            Ok(Some(if has_wording { Action::Reword } else { Action::Accept }))
        }
        "reword" | "reworded" | "" | "needs another look" | "disputed" | "unreviewed" if has_wording => {
            Ok(Some(Action::Reword))
        }
        "reword" | "reworded" => Err(format!("it is reworded, but the column \"{}\" is empty", columns::WORDING)),
        "reopen" | "reopened" | "unreviewed" => Ok(Some(Action::Reopen)),
        "" | "comment" | "needs another look" | "disputed" | "gone" => {
            Ok((!row.comment.is_empty()).then_some(Action::Comment))
        }
        _ => Err(format!("\"{}\" is not a decision; write accepted, rejected, reworded or unreviewed", row.decision)),
    }
}
