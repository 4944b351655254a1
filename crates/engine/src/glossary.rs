//! The glossary that a model writes. A run only adds rows, so a name that is there stays, edited or not.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use shallflow_artifacts::{MODEL_GLOSSARY, Output};
use shallflow_boundary::Proposal;
use shallflow_estate::Estate;
use shallflow_model::{Error, ErrorKind, Nameable, Result, Snapshot};
use shallflow_settings::Settings;
use shallflow_wording::{Glossary, read_terms};

const HEADER: &str = "name,words,note";
const PREFACE: &str = "# shallflow model glossary 1\n\
                       # Change any words. A hyphen keeps those of the word lists. Delete a row to have it asked for again.\n";
const UNCHANGED: &str = "-";

type Rows = Vec<(String, String)>;

pub struct ModelGlossary {
    out: PathBuf,
    /// Those that the estate was last given.
    in_use: Option<Rows>,
    /// Those that the file could not take.
    unwritten: Rows,
}

impl ModelGlossary {
    pub fn new(out: &Path) -> Self {
        Self { out: out.to_owned(), in_use: None, unwritten: Vec::new() }
    }

    pub fn path(&self) -> PathBuf {
        self.out.join(MODEL_GLOSSARY)
    }

    fn read(&self) -> Result<Rows> {
        if self.path().exists() { read_terms(&self.path()) } else { Ok(Vec::new()) }
    }

    /// Has the estate use the rows as they now are. If they have changed, it must be scanned again, and this says so.
    pub fn hand_to(&mut self, estate: &mut Estate, settings: &Settings) -> Result<bool> {
        let rows = [self.unwritten.clone(), self.read()?].concat();
        if self.in_use.as_ref() == Some(&rows) {
            return Ok(false);
        }
        estate.use_glossary(Glossary::load_over(&settings.wording.glossary, rows.clone())?, settings)?;
        self.in_use = Some(rows);
        Ok(true)
    }

    /// Returns a warning if the file is not one to which rows can be added. They then serve this process only.
    pub fn add(&mut self, terms: &[Nameable], settled: &[(usize, Proposal)]) -> Result<Option<String>> {
        let (output, path) = (Output::lock(&self.out)?, self.path());
        let known: FxHashSet<String> = self.read()?.into_iter().map(|(key, _)| key).collect();
        let rows = settled.iter().map(|(index, proposal)| row(&terms[*index], proposal));
        let rows = rows.filter(|[key, ..]| !known.contains(key));
        let text = match path.exists() {
            true => std::fs::read(&path).map_err(|cause| Error::at(ErrorKind::Input, &path, cause))?,
            false => format!("{PREFACE}{HEADER}\n").into_bytes(),
        };
        let has_header = |text: &&str| text.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with(HEADER));
        let Some(text) = str::from_utf8(&text).ok().filter(has_header).filter(|_| !path.is_symlink()) else {
            self.unwritten.extend(rows.map(|[key, words, _]| (key, words)));
            let form = format!("a plain file in UTF-8 with the header `{HEADER}`");
            return Ok(Some(format!("{}: the new names are not added, since it is not {form}", path.display())));
        };
        output.replace(&path, |file| {
            writeln!(file, "{}", text.trim_end_matches(['\r', '\n']))?;
            let mut table = csv::Writer::from_writer(file);
            rows.into_iter().try_for_each(|row| table.write_record(row))?;
            table.flush()
        })?;
        Ok(None)
    }
}

/// No cell starts with the source's or the model's marks, so a spreadsheet takes none for a formula.
fn row(term: &Nameable, proposal: &Proposal) -> [String; 3] {
    let own = term.words.replace(|letter: char| letter.is_control() || ";|".contains(letter), " ");
    let (words, note) = match proposal {
        Proposal::Words(words) => (words.as_str(), format!("was: {own}")),
        Proposal::Kept => (UNCHANGED, format!("is: {own}")),
        Proposal::Refused(_, reason) => (UNCHANGED, format!("is: {own} (the model's was refused: {reason})")),
    };
    [term.key(), words.to_owned(), note]
}

/// Each once, by file. Of a copybook's names, that is as the first program shows it.
pub fn terms(snapshot: &Snapshot) -> Vec<Nameable> {
    let mut all = BTreeMap::new();
    let terms = Vec::from_iter(snapshot.files.values().flat_map(|file| file.reading.whole.load().terms.clone()));
    for term in &terms {
        all.entry((&term.file, term.kind, &term.owner, &term.name)).or_insert(term);
    }
    let mut seen = FxHashSet::default();
    all.into_values().filter(|term| seen.insert(term.key().to_uppercase())).cloned().collect()
}
