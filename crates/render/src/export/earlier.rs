//! Tells an earlier export, in any format, from a file of the user's.

use std::fs;
use std::path::Path;

use shallflow_artifacts::guard;
use shallflow_review::{Log, columns, sheet};

use super::{View, tables};

const COLUMNS_OF_THE_FIRST_RELEASE: usize = 19;
const SHEETS: [&str; 6] = ["Requirements", "Traceability", "Dictionary", "CRUD", "Functions", "Examples"];
/// How the lines of a feature start, after its first, but for tags and scenarios.
const FEATURE_LINES: [&str; 9] = [
    "  Rule: ",
    "    # ",
    "      # ",
    "      Given ",
    "      When ",
    "      Then ",
    "      And ",
    "      Examples:",
    "        | ",
];

/// Whether the file is an export, or a sheet of nothing but decisions that the log has too.
pub fn is_replaceable(path: &Path, title: &str, log: &Log) -> bool {
    let is_reqif = |head: &str| head.starts_with("<?xml") && head.contains("<REQ-IF-TOOL-ID>shallflow ");
    if guard::holds(path, |head| head.starts_with("Feature:")) {
        let is_ours = |text: String| {
            is_feature(&text) || text.as_bytes() == super::gherkin::render(title, View::Program, &[], &[]).0
        };
        return fs::read(path).is_ok_and(|bytes| is_ours(guard::text(&bytes)));
    }
    guard::holds(path, is_reqif) || fs::read(path).is_ok_and(|bytes| is_sheet(path, &bytes, log))
}

/// A spreadsheet program may have saved it since, but it has no column or sheet of the user's.
fn is_sheet(path: &Path, bytes: &[u8], log: &Log) -> bool {
    let Some((sheets, headings)) = sheet::outline(bytes) else { return false };
    let is_our_sheet = |name: &String| SHEETS.contains(&name.trim_end_matches(|end: char| end.is_ascii_digit()).trim());
    // Later releases add their columns at the end.
    let ours = tables::requirements(&[]).columns.into_iter().map(|column| column.heading);
    if headings.len() >= COLUMNS_OF_THE_FIRST_RELEASE && ours.take(headings.len()).eq(headings.iter().cloned()) {
        return sheets.len() == 1 || sheets.iter().all(is_our_sheet);
    }
    let logged = [columns::ID, columns::DECISION, columns::WORDING, columns::COMMENT, columns::REVIEWER];
    let ids: rustc_hash::FxHashSet<&str> = log.entries.iter().map(|entry| &*entry.id).collect();
    sheets.len() <= 1
        && headings.iter().all(|heading| logged.contains(&heading.as_str()))
        && sheet::read(path, bytes).is_ok_and(|rows| !rows.is_empty() && rows.iter().all(|row| ids.contains(&*row.id)))
}

/// Each of its scenarios is tagged with a requirement's id.
fn is_feature(text: &str) -> bool {
    let is_id = |tag: &str| {
        tag.rsplit_once('-')
            .is_some_and(|(_, hash)| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let has_id = |line: &str| line.strip_prefix("    @").and_then(|tags| tags.split(' ').next()).is_some_and(is_id);
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    let fits = |pair: &[&str]| {
        has_id(pair[1])
            || has_id(pair[0]) && pair[1].starts_with("    Scenario")
            || FEATURE_LINES.iter().any(|start| pair[1].starts_with(start))
    };
    lines.windows(2).all(fits) && lines.iter().any(|line| has_id(line))
}
