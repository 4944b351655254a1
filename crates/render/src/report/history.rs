//! What does not follow from the source alone: the changes since the last run, and people's decisions.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use shallflow_artifacts::Companions;
use shallflow_artifacts::guard::{self, Guard};
use shallflow_artifacts::paged::{Page, Paged};
use shallflow_artifacts::validation::Requirement;
use shallflow_model::{Result, Text};
use shallflow_review::diff::{self, Diff, Piece};
use shallflow_review::{self as review, FormerIds, Log, Status};
use shallflow_settings::ReportSettings;

use super::files::{self, Folder};
use crate::changes;

const CHANGES_MARKDOWN: &str = "requirements-diff.md";
const CHANGES_JSON: &str = "requirements-diff.json";
/// The longest list of changes in the page. The two files above give all.
const LONGEST_LIST: usize = 2_000;

pub fn claim_changes(guard: &mut Guard, out_dir: &Path) {
    guard.claim(&out_dir.join(CHANGES_MARKDOWN), |head| {
        let summary = head.strip_prefix("# Changes to the requirements\n\n").and_then(|rest| rest.lines().next());
        summary.is_some_and(|line| [" added, ", "removed", " changed"].iter().all(|word| line.contains(word)))
    });
    guard.claim(&out_dir.join(CHANGES_JSON), |head| {
        guard::after_version(head).is_some_and(|rest| rest.starts_with("\"added\":["))
    });
}

/// `changes` is none after a first run.
pub fn list_of_changes(changes: Option<&Diff>) -> Companions {
    vec![
        (CHANGES_MARKDOWN.to_owned(), changes.map(|diff| changes::markdown(diff).into_bytes())),
        (CHANGES_JSON.to_owned(), changes.map(|diff| diff.json().into_bytes())),
    ]
}

pub fn changes_script(changes: Option<&Diff>) -> Vec<u8> {
    script(files::CHANGES, &changes.map_or(Value::Null, changes_data))
}

/// A damaged log must not stop a run, so the report says what is wrong with it instead.
pub fn reviews_script(out_dir: &Path, requirements: &Paged<Requirement>, settings: &ReportSettings) -> Vec<u8> {
    reviews_script_of(Log::open(out_dir, settings), Some(out_dir), requirements)
}

pub fn reviews_script_of(log: Result<Log>, out_dir: Option<&Path>, requirements: &Paged<Requirement>) -> Vec<u8> {
    let data = match log {
        Ok(log) => json!({ "standings": standings_data(&log, requirements) }),
        Err(fault) => {
            tracing::warn!("{fault}");
            let hidden = |fault: String, folder: &Path| fault.replace(&folder.display().to_string(), "DIR");
            json!({ "standings": [], "fault": out_dir.into_iter().fold(fault.to_string(), hidden) })
        }
    };
    script(files::REVIEWS, &data)
}

/// The name of the data that leads from an earlier release's ids to the present ones, if there are any.
pub fn write_former_ids(folder: &Folder, out_dir: &Path) -> Result<Option<String>> {
    // A damaged file is reported with the decisions.
    let former = FormerIds::open(out_dir).unwrap_or_default();
    let moved: BTreeMap<&Text, &Text> = former.moved().collect();
    (!moved.is_empty()).then(|| folder.put("former", &moved)).transpose()
}

fn script(file: &str, data: &Value) -> Vec<u8> {
    files::script(file.trim_end_matches(".js"), &files::json(data))
}

fn standings_data(log: &Log, requirements: &Paged<Requirement>) -> Vec<Value> {
    let homes = log.homes();
    let is_near =
        |page: &Page<Requirement>| page.sums.programs.iter().chain([&page.path]).any(|it| homes.contains(&**it));
    let standings =
        review::standings(log, &requirements.select(is_near, |_| true)).into_iter().map(|(id, standing)| {
            let basis = standing.basis();
            let changed = standing.rule.as_ref().filter(|_| standing.status == Status::NeedsAnotherLook);
            let comparison = changed.map(|rule| {
                comparison((&basis.statement, &basis.preconditions), (&rule.statement, &rule.preconditions))
            });
            json!({
                "id": id,
                "file_path": standing.rule.as_ref().map(|rule| &rule.file_path),
                "status": standing.status,
                "reviewers": standing.reviewers,
                "history": standing.history,
                "comparison": comparison,
            })
        });
    standings.collect()
}

fn changes_data(diff: &Diff) -> Value {
    let (inherited, own): (Vec<_>, Vec<_>) = diff.changed.iter().partition(|change| change.is_inherited());
    let changed = own.into_iter().chain(inherited).take(LONGEST_LIST).map(|change| {
        let (old, new) = (&change.old, &change.new);
        let comparison = comparison((&old.statement, &old.preconditions), (&new.statement, &new.preconditions));
        json!({ "id": new.id, "place": new.place, "comparison": comparison })
    });
    json!({
        "summary": changes::summary(diff),
        "changed": changed.collect::<Vec<_>>(),
        "added": diff.added[..diff.added.len().min(LONGEST_LIST)],
        "removed": diff.removed[..diff.removed.len().min(LONGEST_LIST)],
        "is_cut": diff.changed.len().max(diff.added.len()).max(diff.removed.len()) > LONGEST_LIST,
    })
}

/// The statement and the preconditions of a rule before and after, for showing side by side.
fn comparison(old: (&str, &[Text]), new: (&str, &[Text])) -> [Vec<Piece>; 2] {
    [diff::pieces(old.0, new.0), diff::pieces(&old.1.join("\n"), &new.1.join("\n"))]
}
