//! A glossary for the user to fill in. Once it is edited it is theirs, and no run touches it again.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;

use rustc_hash::FxHashMap;
use shallflow_model::{Result, Text};

use super::earlier::digest;
use super::guard::{self, Guard, Obstacle};
use super::validation::Validation;
use super::{Output, Reuse, file};

pub const STARTER_GLOSSARY: &str = "starter-glossary.csv";
/// The first line is this and the digest of the other lines.
const MARK: &str = "# shallflow starter glossary 1 ";
const HEAD: &str = "# Fill in the words that you know and give this file as the setting wording.glossary. \
                    A hyphen drops the part.\nabbreviation,words,uses,example\n";

/// Writes the file, or removes it when every name is explained. A file of the user's stays, even with `--overwrite`.
pub fn publish(output: &Output, validation: &Validation, reuse: &Reuse) -> Result<()> {
    let (path, mut guard) = (output.root().join(STARTER_GLOSSARY), Guard::new(false));
    guard.claim_with(&path, || (!is_untouched(&path)).then_some(Obstacle::Edited));
    if guard.finish().is_err() || path.is_symlink() {
        return Ok(());
    }
    if validation.unknown_abbreviations.is_empty() {
        return file::remove(&path);
    }
    let rows = rows(validation, reuse);
    output.replace(&path, |file| write!(file, "{MARK}{}\n{rows}", digest(rows.as_bytes())))
}

fn is_untouched(path: &Path) -> bool {
    let text = std::fs::read(path).map(|bytes| guard::text(&bytes)).unwrap_or_default();
    let marked = text.strip_prefix(MARK).and_then(|rest| rest.split_once('\n'));
    marked.is_some_and(|(recorded, rows)| recorded == digest(rows.as_bytes()))
}

/// What is not a plain name would need quoting, and a spreadsheet might take it for a formula.
fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
}

/// For each of these parts, the first name that has it.
fn examples(validation: &Validation, parts: &[&str]) -> Vec<Text> {
    let mut open: FxHashMap<&str, usize> = parts.iter().copied().zip(0..).collect();
    let (mut examples, mut pages) = (vec![Text::default(); parts.len()], validation.dictionary.pages());
    while let Some(page) = pages.next().filter(|_| !open.is_empty()) {
        for name in page.entries.load().iter().map(|entry| &entry.name).filter(|name| is_plain(name)) {
            name.split(['-', '_']).filter_map(|part| open.remove(part)).for_each(|at| examples[at] = name.clone());
        }
    }
    examples
}

fn rows(validation: &Validation, reuse: &Reuse) -> String {
    let unknown = Vec::from_iter(validation.unknown_abbreviations.iter().filter(|entry| is_plain(&entry.abbreviation)));
    let parts = Vec::from_iter(unknown.iter().map(|entry| &*entry.abbreviation));
    let names = Vec::from_iter(validation.dictionary.pages().map(|page| page.sums.names));
    let key = reuse.key(|| shallflow_cache::digest(&("starter", &parts, names)));
    let examples = reuse.recall(key).unwrap_or_else(|| examples(validation, &parts));
    reuse.note(key, &examples);
    let mut text = HEAD.to_owned();
    for (entry, example) in unknown.iter().zip(examples) {
        let _ = writeln!(text, "{},,{},{example}", entry.abbreviation, entry.uses);
    }
    text
}
