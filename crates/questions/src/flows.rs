//! Lineage and impact without the source folder: the estate is read again from the text that the report holds.

use std::fs;

use serde::Deserialize;
use shallflow_artifacts::METADATA;
use shallflow_artifacts::validation::{Class, Requirement};
use shallflow_engine::{Plugs, Session};
use shallflow_estate::Estate;
use shallflow_lineage::{Answer, Question};
use shallflow_model::{Error, ErrorKind, Result, Text, given_file};
use shallflow_render::outline::Outline;
use shallflow_settings::{CobolSettings, Settings};
use shallflow_source::SourceSettings;

use crate::Run;

pub struct Flows(Session);

/// Of the run's settings, those that decide how its source is read.
#[derive(Deserialize)]
struct Configuration {
    source: SourceSettings,
    cobol: CobolSettings,
}

impl Flows {
    fn read(run: &Run) -> Result<Self> {
        #[derive(Deserialize)]
        struct Metadata {
            configuration: Configuration,
        }
        let report = run.report.as_ref().filter(|report| report.has_source()).ok_or_else(|| {
            Error::new(ErrorKind::Usage, "this run holds no source text, so its values cannot be followed").with_hint(
                "extract again with report.html and report.include_source on, or use `shallflow query` on the source",
            )
        })?;
        let path = run.dir.join(METADATA);
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::at(ErrorKind::Stored, &path, cause).with_hint("run `shallflow extract` again")
        };
        let bytes = fs::read(&path).map_err(|cause| damaged(&cause))?;
        let Metadata { configuration: Configuration { source, cobol } } =
            serde_json::from_slice(&bytes).map_err(|cause| damaged(&cause))?;
        let mut settings = Settings { source, cobol, workers: run.settings.workers, ..Settings::default() };
        (settings.source.encoding, settings.cobol.run_rules) = ("auto".to_owned(), false);

        let texts = report.texts(|path| given_file(path) == path)?;
        let mut session = Session::with(&settings, Plugs::rules())?;
        session.apply(Estate::in_memory(&settings)?.restore(texts))?;
        Ok(Self(session))
    }
}

/// The narrowest rules around a line and those that start on it, business rules first.
fn rules_at(rules: &[Requirement], path: &str, line: u32) -> Vec<Text> {
    let own = rules.iter().filter_map(|rule| Some((rule.evidence.first()?, rule)));
    let around = own.filter(|(own, _)| *own.file_path == *path && (own.start_line..=own.end_line).contains(&line));
    let mut around = Vec::from_iter(around.map(|(own, rule)| (own.end_line - own.start_line, own.start_line, rule)));
    let narrowest = around.iter().map(|(length, ..)| *length).min();
    around.retain(|(length, start, _)| Some(*length) == narrowest || *start == line);
    around.sort_by_key(|(length, _, rule)| (rule.class != Class::Business, *length, &rule.id));
    around.into_iter().map(|(.., rule)| rule.id.clone()).collect()
}

impl Run {
    /// The first question reads the estate. The ids are the run's own, whoever worded its rules.
    pub fn follow(&self, question: &Question) -> Result<Answer> {
        let Flows(session) = match self.flows.get() {
            Some(flows) => flows,
            None => Flows::read(self).map(|flows| self.flows.get_or_init(|| flows))?,
        };
        let outline = Outline::new(&self.validation);
        let rules = |file: &str, path: &str, line: u32| {
            outline
                .file_index(file)
                .map_or_else(Vec::new, |file| rules_at(outline.files[file].requirements(), path, line))
        };
        session.estate().1.answer(question, &rules)
    }
}
