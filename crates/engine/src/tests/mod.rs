//! The engine as a whole, on estates in memory.

mod editor;
mod gates;
mod incremental;
mod invariants;
mod model;
mod random_edits;
mod units;

use shallflow_artifacts::validation::{Class, Requirement, Validation};
use shallflow_artifacts::{Requests, write_validation};
use shallflow_estate::Estate;
use shallflow_render::markdown;
use shallflow_settings::Settings;

use self::editor::{fixed_format, program};
use super::{Plugs, Session};

/// An estate and its session.
struct Bench {
    estate: Estate,
    session: Session,
    settings: Settings,
}

impl Bench {
    fn new(assignments: &[&str], plugs: Plugs) -> Self {
        Self::with(Settings::with(&[&["workers=1"], assignments].concat()).unwrap(), plugs)
    }

    fn with(settings: Settings, plugs: Plugs) -> Self {
        Self {
            estate: Estate::in_memory(&settings).unwrap(),
            session: Session::with(&settings, plugs).unwrap(),
            settings,
        }
    }

    fn rules() -> Self {
        Self::new(&[], Plugs::rules())
    }

    fn feed(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) {
        self.session.feed(self.estate.apply(changes).unwrap()).unwrap();
    }

    fn apply(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) -> Requests {
        self.session.apply(self.estate.apply(changes).unwrap()).unwrap();
        self.session.requests()
    }

    fn write(&mut self, files: &[(&str, &str)]) -> Requests {
        self.apply(files.iter().map(|(path, text)| (path.to_string(), Some(text.as_bytes().to_vec()))).collect())
    }

    fn validation(&mut self) -> &Validation {
        self.session.validation().unwrap()
    }

    fn business(&mut self) -> Vec<Requirement> {
        self.validation().requirements.iter().filter(|leaf| leaf.class == Class::Business).cloned().collect()
    }

    /// `validation.json` and `requirements.md`.
    fn artifacts(&mut self) -> [String; 2] {
        let (validation, mut json) = (self.session.validation().unwrap(), Vec::new());
        write_validation(validation, &mut json).unwrap();
        [json, markdown::render(validation, &self.settings.report).remove(0).1]
            .map(|bytes| String::from_utf8(bytes).unwrap())
    }
}

/// A program with one rule.
fn limit_check(name: &str, limit: u32) -> String {
    program(name, "", &format!("CHECK-AMOUNT.\n    IF AMOUNT > {limit}\n        MOVE 51 TO REASON-CODE\n    END-IF."))
}

/// A program whose first paragraph performs each of `bodies`, as `STEP-0` and so on.
fn steps(name: &str, storage: &str, bodies: &[String]) -> String {
    let performs: String = (0..bodies.len()).map(|index| format!("    PERFORM STEP-{index}\n")).collect();
    let paragraphs: String =
        bodies.iter().enumerate().map(|(index, body)| format!("STEP-{index}.\n    {body}.\n")).collect();
    program(name, storage, &format!("MAIN-LINE.\n{performs}    GOBACK.\n{paragraphs}"))
}

fn fees(count: usize) -> Vec<String> {
    (1..=count).map(|step| format!("IF AGE = {step} ADD {step}00 TO FEE")).collect()
}
