//! Tests of a status, read as the outcome of the input or output that set it.

use std::sync::Arc;

use shallflow_analysis::ir::{Arm, Kind, Statement};
use shallflow_model::{Cond, Expr, FieldType, Literal, Outcome, Relation, Role, State, Text};

use super::value::RESPONSE;
use super::{Body, Parser};
use crate::cursor::Cursor;
use crate::registers::function;

/// What a command worked on, in words.
#[derive(Debug, Clone)]
pub struct Subject {
    pub words: Text,
    /// Finding nothing means the end of the data, as after a FETCH.
    pub is_sequential: bool,
}

/// A phrase such as AT END, which starts statements of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handler {
    End,
    InvalidKey,
    SizeError,
    Overflow,
    Exception,
    EndOfPage,
}

impl Handler {
    fn keyword(self, is_negated: bool) -> &'static str {
        let negated = match self {
            Self::End => "NOT AT END",
            Self::InvalidKey => "NOT INVALID KEY",
            Self::SizeError => "NOT ON SIZE ERROR",
            Self::Overflow => "NOT ON OVERFLOW",
            Self::Exception => "NOT ON EXCEPTION",
            Self::EndOfPage => "NOT AT END-OF-PAGE",
        };
        if is_negated { negated } else { &negated["NOT ".len()..] }
    }
}

pub fn outcome(subject: &Text, outcome: Outcome) -> Cond {
    Cond::Outcome { subject: subject.clone(), outcome, holds: true }
}

pub fn cics_outcome(condition: &str) -> Option<Outcome> {
    Some(match condition {
        "NORMAL" => Outcome::Success,
        "NOTFND" | "QIDERR" | "CONTAINERERR" => Outcome::NotFound,
        "DUPREC" | "DUPKEY" => Outcome::Duplicate,
        "ENDFILE" | "QZERO" | "ITEMERR" | "ENDDATA" => Outcome::EndOfData,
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

impl<'a> Parser<'_, 'a> {
    /// A subject from the first parse, in which files had neither their constants nor their records.
    pub(super) fn with_final_words(&self, subject: &Subject) -> Option<Subject> {
        let mut files = self.environment.files.iter();
        let file = files.find(|file| self.symbols.resource_words(file.name, "file") == subject.words);
        let words = file.map_or_else(|| subject.words.clone(), |file| self.file_resource(file.name).words);
        (!words.contains(" named by ")).then_some(Subject { words, ..*subject })
    }

    /// The handler that starts here, whether NOT stands before it, and the cursor after it.
    pub(super) fn handler_ahead(&self) -> Option<(Handler, bool, Cursor<'a>)> {
        let mut ahead = self.cursor;
        let is_negated = ahead.eat("NOT");
        ahead.eat_any(&["AT", "ON"]);
        let handler = match (ahead.word(), ahead.look(1)) {
            ("END", _) => Handler::End,
            ("INVALID", _) => Handler::InvalidKey,
            ("SIZE", "ERROR") => Handler::SizeError,
            ("OVERFLOW", _) => Handler::Overflow,
            ("EXCEPTION", _) => Handler::Exception,
            ("END-OF-PAGE" | "EOP", _) if self.symbols.data.named(ahead.word()).next().is_none() => Handler::EndOfPage,
            _ => return None,
        };
        ahead.advance();
        ahead.eat_any(&["KEY", "ERROR"]);
        Some((handler, is_negated, ahead))
    }

    /// The arms of a statement's handlers, the one for the exception first; none when it has no handler.
    pub(super) fn handlers(&mut self, accepted: &[Handler], exception: impl FnOnce(Handler) -> Cond) -> Vec<Arm> {
        let (site, mut met) = (self.site, None);
        let mut arms = [(); 2].map(|()| Arm { decisions: Vec::new(), condition: Cond::ALWAYS, body: Vec::new() });
        while let Some((handler, is_negated, after)) = self.handler_ahead() {
            let arm = &mut arms[usize::from(is_negated)];
            if !accepted.contains(&handler) || !arm.decisions.is_empty() {
                break;
            }
            let line = self.cursor.line();
            self.cursor = after;
            arm.decisions.push((handler.keyword(is_negated), self.lines_from(line)));
            arm.body = self.block();
            met = Some(handler);
        }
        self.site = site;
        let Some(handler) = met else { return Vec::new() };
        arms[0].condition = exception(handler);
        arms.into()
    }

    /// Reads a statement's handlers and its terminator.
    pub(super) fn finish(
        &mut self,
        terminator: &str,
        accepted: &[Handler],
        exception: impl FnOnce(Handler) -> Cond,
        body: &mut Body,
    ) {
        let arms = self.handlers(accepted, exception);
        self.cursor.eat(terminator);
        if !arms.is_empty() {
            body.push(Statement { lines: self.lines_from(self.site.line), kind: Kind::Branch(arms) });
        }
    }

    pub(super) fn compare(&mut self, left: Expr, relation: Relation, right: Expr) -> Cond {
        let name = left.field().map(|field| field.name.clone()).unwrap_or_default();
        if &*name == "EIBCALEN"
            && right == Expr::number("0")
            && matches!(relation, Relation::Equal | Relation::NotEqual | Relation::Greater)
        {
            let test = Cond::phrase("no data is passed in", "data is passed in", []);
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
        if let Expr::Phrase(phrase) = subject
            && Some(&*phrase.template) == function("TEST-NUMVAL", 1)
            && *value == Expr::number("0")
        {
            return Some(Cond::phrase("{} is a valid number", "{} is not a valid number", phrase.operands.clone()));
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

    /// What it means for `status` to equal `value`, if it is a status and the value a well-known one.
    fn status_outcome(&self, status: &Expr, value: &Expr) -> Option<Cond> {
        let last =
            |fallback: &str| self.subject.as_ref().map_or_else(|| fallback.into(), |subject| subject.words.clone());
        if let Expr::Phrase(phrase) = value {
            return Some(outcome(&last("resource"), cics_outcome(phrase.template.strip_prefix(RESPONSE)?)?));
        }
        if let Expr::Field(constant) = value
            && let Some(meaning) = mq_outcome(&constant.name)
        {
            return Some(outcome(&last("message queue"), meaning));
        }
        let Expr::Field(field) = status else { return None };
        (field.role == Role::Status).then_some(())?;
        let code = match value.literal()? {
            Literal::Number(code) | Literal::Text(code) => code.trim(),
            Literal::Spaces => "",
            _ => return None,
        };
        let nothing_found = || match &self.subject {
            Some(Subject { is_sequential: true, .. }) => Outcome::EndOfData,
            _ => Outcome::NotFound,
        };
        if let Some(files) = self.file_statuses.get(&field.id) {
            let words: Vec<Text> = files.iter().map(|file| self.file_resource(file).words).collect();
            let subject = match words.as_slice() {
                [only] => only.clone(),
                several => Some(last("file")).filter(|last| several.contains(last)).unwrap_or_else(|| "file".into()),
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
        let is_response = !field.name.contains("SQL") && matches!(field.data_type, FieldType::Number(_));
        Some(outcome(
            &last("database"),
            match code {
                _ if field.name.ends_with("RESP2") => return None,
                "0" | "00" | "00000" | "" => Outcome::Success,
                "100" | "02000" => nothing_found(),
                "13" if is_response => Outcome::NotFound,
                "14" | "15" if is_response => Outcome::Duplicate,
                "20" if is_response => Outcome::EndOfData,
                "GE" => Outcome::NotFound,
                "GB" => Outcome::EndOfData,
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
