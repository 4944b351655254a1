//! What a subsystem is for, in few enough words for the first screen.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use shallflow_wording::phrases::{capitalised, list_of_at_most, number, split_statement};

use crate::outline::{Outline, Role, Subsystem};

const MOST_PURPOSES: usize = 6;
const LONGEST_PURPOSE: usize = 120;

/// A model's summary; or else the header comments of its largest programs; or else the data that it works on;
/// or else the names of those programs.
pub fn of(outline: &Outline, subsystem: &Subsystem) -> String {
    let summary = subsystem.reductions.first();
    let stated = summary.map(|summary| match split_statement(&summary.statement) {
        Some(("", duties)) if !summary.synthesised && duties.starts_with("apply its rules") => {
            names(outline, subsystem)
        }
        Some(("", duties)) if !summary.synthesised => format!("{}.", capitalised(duties)),
        _ => summary.statement.to_string(),
    });
    let comments = summary.is_none_or(|summary| !summary.synthesised).then(|| from_comments(outline, subsystem));
    comments.flatten().or(stated).unwrap_or_default()
}

fn names(outline: &Outline, subsystem: &Subsystem) -> String {
    let mut files: Vec<_> = subsystem.files.iter().map(|&index| &outline.files[index]).collect();
    files.sort_by_key(|file| Reverse(file.totals.rules));
    format!("The rules of {}.", list_of_at_most(MOST_PURPOSES, files.iter().map(|file| file.name())))
}

fn from_comments(outline: &Outline, subsystem: &Subsystem) -> Option<String> {
    let files = subsystem.files.iter().map(|&index| &outline.files[index]);
    let has_programs = subsystem.totals.programs > 0;
    let mut files: Vec<_> = files.filter(|file| !has_programs || file.role() == Some(Role::Program)).collect();
    // A job that runs none of the estate's programs only keeps house.
    files.sort_by_key(|file| (!file.is_program() && file.calls.is_empty(), Reverse(file.totals.rules)));
    let mut seen = FxHashSet::default();
    let purposes = files.iter().filter_map(|file| file.summary.description.as_deref()).map(in_brief);
    let mut purposes: Vec<String> = purposes.filter(|text| seen.insert(text.to_lowercase())).collect();
    if purposes.len() > MOST_PURPOSES {
        let rest = purposes.drain(MOST_PURPOSES..).count();
        purposes.push(format!("and {} more", number(rest)));
    }
    (!purposes.is_empty()).then(|| purposes.join(" · "))
}

/// The first sentence of a comment, not shouted, and cut at a word if it is long.
fn in_brief(comment: &str) -> String {
    let sentence = comment.split(". ").next().unwrap_or(comment).trim().trim_end_matches('.');
    let sentence = if sentence.contains(char::is_lowercase) { sentence.to_owned() } else { sentence.to_lowercase() };
    if sentence.len() <= LONGEST_PURPOSE {
        return capitalised(&sentence);
    }
    let start = &sentence[..sentence.floor_char_boundary(LONGEST_PURPOSE)];
    format!("{}…", capitalised(start.rsplit_once(' ').map_or(start, |(words, _)| words)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_purpose_is_one_quiet_short_sentence() {
        assert_eq!(in_brief("PRINT THE STATEMENTS. RUN MONTHLY."), "Print the statements");
        assert_eq!(in_brief("Reads the VSAM file."), "Reads the VSAM file");
        assert_eq!(in_brief(&"été ".repeat(40)), format!("Été {}été…", "été ".repeat(18)));
    }
}
