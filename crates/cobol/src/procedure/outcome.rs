//! Tests of a status, read as the outcome of the input or output that set it.

use std::sync::Arc;

use shallflow_analysis::ir::{Arm, Kind};
use shallflow_exact::{Block, Event, FileId, Phrases, Span};
use shallflow_model::{Cobol, Cond, Expr, FieldType, Lines, Literal, Named, Outcome, Relation, Role, State, Verb};
use shallflow_wording::names::Unnamed;

use super::{Body, Reader};

/// What a command worked on.
#[derive(Debug, Clone)]
pub struct Subject {
    pub named: Named,
    /// What was done to it, if it is a file, a table, a screen or a queue.
    pub verb: Option<Verb>,
}

fn keyword(event: Event, is_negated: bool) -> &'static str {
    let negated = match event {
        Event::AtEnd => "NOT AT END",
        Event::InvalidKey => "NOT INVALID KEY",
        Event::SizeError => "NOT ON SIZE ERROR",
        Event::Overflow => "NOT ON OVERFLOW",
        Event::Exception => "NOT ON EXCEPTION",
        Event::EndOfPage => "NOT AT END-OF-PAGE",
        Event::NoData => return if is_negated { "WITH DATA" } else { "NO DATA" },
    };
    if is_negated { negated } else { &negated["NOT ".len()..] }
}

pub fn outcome(subject: &Named, outcome: Outcome) -> Cond {
    Cond::Outcome { subject: subject.clone(), outcome, holds: true }
}

pub fn cics_outcome(condition: &str) -> Option<Outcome> {
    Some(match condition {
        "NORMAL" => Outcome::Success,
        "NOTFND" | "QIDERR" | "CONTAINERERR" => Outcome::NotFound,
        "DUPREC" => Outcome::Duplicate,
        "DUPKEY" => Outcome::SharedKey,
        "ENDFILE" | "QZERO" | "ITEMERR" | "ENDDATA" => Outcome::EndOfData,
        _ => return None,
    })
}

/// For the status of IDMS or Adabas, what a code means if it is a well-known one. IDMS puts the verb first.
fn database_outcome(status: &str, code: &str, nothing_found: Outcome) -> Option<Option<Outcome>> {
    Some(match (status, code) {
        ("ERROR-STATUS", "0000") | ("ADACODE", "0") => Some(Outcome::Success),
        ("ERROR-STATUS", "0326" | "1726") | ("ADACODE", "113") => Some(Outcome::NotFound),
        ("ERROR-STATUS", "0307" | "1707") => Some(Outcome::EndOfData),
        ("ERROR-STATUS", "0705" | "0805" | "1205") | ("ADACODE", "98" | "198") => Some(Outcome::Duplicate),
        ("ADACODE", "3") => Some(nothing_found),
        ("ADACODE", _) => None,
        _ => return None,
    })
}

fn mq_outcome(constant: &str) -> Option<Outcome> {
    match constant {
        "MQCC-OK" | "MQRC-NONE" => Some(Outcome::Success),
        "MQCC-FAILED" => Some(Outcome::Failure),
        "MQRC-NO-MSG-AVAILABLE" => Some(Outcome::EndOfData),
        _ => None,
    }
}

impl<'a> Reader<'_, 'a> {
    /// A subject from the first pass, in which files had neither their constants nor their records.
    pub(super) fn with_final_words(&mut self, subject: &Subject) -> Option<Subject> {
        let named = &subject.named;
        let is_meant = |file: &&FileId| self.symbols.resource_words(&self.unit[**file].name, "file") == named.words;
        let named =
            self.files.iter().find(is_meant).map_or_else(|| named.clone(), |file| self.file_resource(*file).named());
        // A resource with no name is known by a variable, which had no words then.
        let is_either = [Unnamed::FileJustUsed, Unnamed::TableJustUsed].iter().any(|either| either.named() == named);
        (subject.verb.is_none() || !named.name.is_empty() || is_either).then_some(Subject { named, ..*subject })
    }

    /// The current statement's phrase with or without NOT, as a decision.
    pub(super) fn phrase_decision(&self, is_negated: bool) -> Option<(&'static str, Lines)> {
        let phrase = self.here.written.phrases.iter().find(|phrase| phrase.is_negated == is_negated)?;
        Some((keyword(phrase.event, is_negated), self.lines(Span { first: phrase.line, last: phrase.line })))
    }

    /// The arms of a statement's phrases, the one for the exception first; none when it has no phrase.
    pub(super) fn handlers(&mut self, phrases: &'a Phrases, exception: impl FnOnce(Event) -> Cond) -> Vec<Arm> {
        let Some(written) = self.here.written.phrases.last() else { return Vec::new() };
        let arm = |(block, is_negated): (&'a Option<Block>, bool)| Arm {
            decisions: self.phrase_decision(is_negated).into_iter().collect(),
            condition: Cond::ALWAYS,
            body: block.as_ref().map(|block| self.block(block)).unwrap_or_default(),
        };
        let mut arms = [(&phrases.on, false), (&phrases.not_on, true)].map(arm);
        arms[0].condition = exception(written.event);
        arms.into()
    }

    pub(super) fn finish(&mut self, phrases: &'a Phrases, exception: impl FnOnce(Event) -> Cond, body: &mut Body) {
        let arms = self.handlers(phrases, exception);
        if !arms.is_empty() {
            self.push_whole(Kind::Branch(arms), body);
        }
    }

    pub(super) fn compare(&mut self, left: Expr, relation: Relation, right: Expr) -> Cond {
        let name = left.field().map(|field| field.name.clone()).unwrap_or_default();
        if &*name == "EIBCALEN"
            && right == Expr::number("0")
            && matches!(relation, Relation::Equal | Relation::NotEqual | Relation::Greater)
        {
            let test = Cond::test(Cobol::NoDataPassed, []);
            return if relation == Relation::Equal { test } else { test.negated() };
        }
        match (relation, self.status_outcome(&left, &right)) {
            (Relation::Equal, Some(test)) => test,
            (Relation::NotEqual, Some(test)) => test.negated(),
            (Relation::Less | Relation::AtLeast, Some(Cond::Outcome { subject, outcome: Outcome::Success, .. }))
                if name.contains("SQL") =>
            {
                Cond::Outcome { subject, outcome: Outcome::Failure, holds: relation == Relation::Less }
            }
            (Relation::Equal | Relation::NotEqual, _) => {
                let test =
                    self.named_test(&left, &right).unwrap_or_else(|| Cond::compare(left, Relation::Equal, right));
                if relation == Relation::Equal { test } else { test.negated() }
            }
            _ => Cond::compare(left, relation, right),
        }
    }

    /// An equality that has a better name: an 88-level for that very value, or a valid number.
    fn named_test(&mut self, subject: &Expr, value: &Expr) -> Option<Cond> {
        if let Some(call) = subject.as_form(Cobol::Function)
            && let (Some("TEST-NUMVAL" | "TEST-NUMVAL-C"), [_, text]) = (call.name(0), &*call.operands)
            && *value == Expr::number("0")
        {
            return Some(Cond::test(Cobol::IsValidNumber, [text.clone()]));
        }
        Some(Cond::InState { subject: subject.clone(), state: self.symbols.state_for(subject, value)?, holds: true })
    }

    pub(super) fn in_state(&self, subject: Expr, state: Arc<State>) -> Cond {
        let outcomes = state.values.iter().map(|(first, last)| {
            self.status_outcome(&subject, &Expr::Literal(first.clone())).filter(|_| last.is_none())
        });
        let mut known: Vec<Cond> = outcomes.clone().flatten().collect();
        known.dedup();
        // Beside '00', other values such as '97' are further kinds of success.
        let has_success = known.iter().any(|test| matches!(test, Cond::Outcome { outcome: Outcome::Success, .. }));
        if has_success || !known.is_empty() && outcomes.clone().all(|test| test.is_some()) {
            return Cond::any(known);
        }
        Cond::InState { subject, state, holds: true }
    }

    /// After arms that do the same to different files or tables, a test is of whichever was used.
    pub(super) fn join_subjects(&mut self, rivals: impl IntoIterator<Item = Subject>) {
        let Some(last) = self.subject.clone().filter(|last| last.verb.is_some()) else { return };
        if rivals.into_iter().any(|rival| rival.verb == last.verb && rival.named != last.named) {
            let is_sql = self.sql_subject.as_ref().is_some_and(|sql| sql.named == last.named);
            let either = if is_sql { Unnamed::TableJustUsed } else { Unnamed::FileJustUsed }.named();
            let known = self.subject.iter_mut().chain(&mut self.sql_subject).chain(self.responses.values_mut());
            known.filter(|subject| subject.named == last.named).for_each(|subject| subject.named = either.clone());
        }
    }

    /// What the last command that can have set this status worked on.
    fn subject_of(&self, status: &Expr, value: &Expr) -> Option<&Subject> {
        let is_of_sql = |subject: &&Subject| self.sql_subject.as_ref().is_some_and(|sql| sql.named == subject.named);
        match status.field() {
            Some(field) if field.name.contains("SQL") => self.sql_subject.as_ref(),
            Some(field) if let Some(subject) = self.responses.get(&field.id) => Some(subject),
            _ if value.as_form(Cobol::Response).is_some() => {
                self.subject.as_ref().filter(|subject| !is_of_sql(subject))
            }
            _ => self.subject.as_ref(),
        }
    }

    /// What it means for `status` to equal `value`, if it is a status and the value a well-known one.
    fn status_outcome(&self, status: &Expr, value: &Expr) -> Option<Cond> {
        let subject = self.subject_of(status, value);
        let last = |fallback: Unnamed| subject.map_or_else(|| fallback.named(), |subject| subject.named.clone());
        let verb = subject.and_then(|subject| subject.verb);
        // Programs test for DUPKEY beside DUPREC after a write, and mean the same by it.
        let shared_key =
            if matches!(verb, Some(Verb::Add | Verb::Update)) { Outcome::Duplicate } else { Outcome::SharedKey };
        if let Expr::Phrase(phrase) = value {
            return match cics_outcome(phrase.name(0).filter(|_| phrase.is(Cobol::Response))?)? {
                Outcome::SharedKey => Some(outcome(&last(Unnamed::Resource), shared_key)),
                meaning => Some(outcome(&last(Unnamed::Resource), meaning)),
            };
        }
        if let Expr::Field(constant) = value
            && let Some(meaning) = mq_outcome(&constant.name)
        {
            return Some(outcome(&last(Unnamed::MessageQueue), meaning));
        }
        let Expr::Field(field) = status else { return None };
        (field.role == Role::Status).then_some(())?;
        let code = match value.literal()? {
            Literal::Number(code) | Literal::Text(code) => code.trim(),
            Literal::Spaces => "",
            _ => return None,
        };
        let nothing_found = || match verb {
            Some(Verb::ReadNext | Verb::ReadPrevious) => Outcome::EndOfData,
            _ => Outcome::NotFound,
        };
        if let Some(files) = self.file_statuses.get(&field.id) {
            let files: Vec<Named> = files.iter().map(|file| self.resources[file].named()).collect();
            let subject = match files.as_slice() {
                [only] => only.clone(),
                several => Some(last(Unnamed::File))
                    .filter(|last| several.contains(last))
                    .unwrap_or_else(|| Unnamed::File.named()),
            };
            return Some(outcome(
                &subject,
                match code {
                    "00" | "0" => Outcome::Success,
                    "10" => Outcome::EndOfData,
                    "22" => Outcome::Duplicate,
                    "23" => Outcome::NotFound,
                    _ => return None,
                },
            ));
        }
        if let Some(meaning) = database_outcome(&field.name, code, nothing_found()) {
            return meaning.map(|meaning| outcome(&last(Unnamed::Database), meaning));
        }
        if let ("GB", Some(segment)) = (code, &self.walked) {
            return Some(outcome(segment, Outcome::EndOfData));
        }
        let is_response = !field.name.contains("SQL") && matches!(field.data_type, FieldType::Number(_));
        Some(outcome(
            &last(Unnamed::Database),
            match code {
                _ if field.name.ends_with("RESP2") => return None,
                "0" | "00" | "00000" | "" => Outcome::Success,
                "100" | "02000" => nothing_found(),
                "13" if is_response => Outcome::NotFound,
                "14" if is_response => Outcome::Duplicate,
                "15" if is_response => shared_key,
                "20" if is_response => Outcome::EndOfData,
                "GE" => Outcome::NotFound,
                "GB" | "QC" | "QD" => Outcome::EndOfData,
                "-803" | "23505" | "II" => Outcome::Duplicate,
                _ => return None,
            },
        ))
    }

    /// Notes that a command leaves its outcome in a field that the run-time system owns.
    pub(super) fn system_statuses(&mut self, names: &[&str]) -> Vec<shallflow_model::Storage> {
        let data = &self.symbols.data;
        let found: Vec<_> =
            names.iter().flat_map(|name| data.named(name)).map(|id| data.items[id as usize].storage).collect();
        found.iter().for_each(|storage| self.found.uses.statuses.insert(*storage));
        found
    }
}
