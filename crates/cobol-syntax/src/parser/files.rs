//! The statements on files, `SORT` and `MERGE`, and `USE`.

use super::Parser;
use crate::tree::{
    Advancing, Closing, Direction, Name, OpenMode, OtherVerb, Sort, SortEnd, SortKey, StartAt, StatementKind, Trigger,
};

impl Parser<'_> {
    fn open_mode(&mut self) -> Option<OpenMode> {
        Some(match self.eat_any(&["INPUT", "OUTPUT", "I-O", "EXTEND"])? {
            "INPUT" => OpenMode::Input,
            "OUTPUT" => OpenMode::Output,
            "I-O" => OpenMode::InputOutput,
            _ => OpenMode::Extend,
        })
    }

    fn names(&mut self) -> Option<Vec<Name>> {
        self.several(Self::is_name_ahead, Self::name)
    }

    /// Passes over the phrases that matter only when programs share a file.
    fn skip_locks(&mut self) {
        self.skip(&["WITH", "NO", "KEPT", "IGNORE", "IGNORING", "WAIT", "LOCK"]);
    }

    pub(super) fn open_files(&mut self) -> Option<StatementKind> {
        let mut files = Vec::new();
        self.eat("EXCLUSIVE");
        while let Some(mode) = self.open_mode() {
            if self.eat("SHARING") {
                self.skip(&["WITH", "ALL", "NO", "OTHER", "READ", "ONLY"]);
            }
            loop {
                files.push((mode, self.name()?));
                self.skip(&["WITH", "NO", "REWIND", "LOCK", "MASS-UPDATE", "BULK-ADDITION"]);
                if self.eat("ALLOWING") {
                    self.skip(&["NO", "OTHERS", "READERS", "WRITERS", "UPDATERS", "ALL"]);
                }
                if self.word() == "REVERSED" {
                    return self.other(OtherVerb::OpenReversed);
                }
                if !self.is_name_ahead() {
                    break;
                }
            }
        }
        (!files.is_empty()).then_some(StatementKind::Open(files))
    }

    pub(super) fn close_files(&mut self) -> Option<StatementKind> {
        let file = |parser: &mut Self| {
            let (name, mut closing) = (parser.name()?, Closing::Plain);
            while let Some(word) = parser.eat_any(&["REEL", "UNIT", "FOR", "REMOVAL", "WITH", "NO", "REWIND", "LOCK"]) {
                closing = match word {
                    "REEL" | "UNIT" => Closing::Reel,
                    "REWIND" if closing == Closing::Plain => Closing::NoRewind,
                    "LOCK" => Closing::Lock,
                    _ => closing,
                };
            }
            Some((name, closing))
        };
        self.several(Self::is_name_ahead, file).map(StatementKind::Close)
    }

    pub(super) fn read(&mut self, verb: &str) -> Option<StatementKind> {
        let file = self.name()?;
        let direction = match self.word() {
            "NEXT" if self.look(1) != "SENTENCE" => Some(Direction::Next),
            "PREVIOUS" | "BACKWARD" => Some(Direction::Previous),
            _ => None,
        };
        self.at += usize::from(direction.is_some());
        self.eat("RECORD");
        self.skip_locks();
        let into = self.after("INTO", Self::boxed_reference)?;
        if verb == "RETURN" {
            return Some(StatementKind::Return { file, into });
        }
        self.skip_locks();
        let key = self.after("KEY", |parser| {
            parser.eat("IS");
            parser.boxed_reference()
        })?;
        self.skip_locks();
        Some(StatementKind::Read { file, direction, into, key })
    }

    pub(super) fn write(&mut self, verb: &str) -> Option<StatementKind> {
        let record = self.boxed_reference()?;
        let from = self.after("FROM", Self::operand)?;
        let mut advancing = None;
        if let Some(when) = self.eat_any(&["BEFORE", "AFTER"]).filter(|_| verb == "WRITE") {
            self.eat("ADVANCING");
            let by = if self.eat("PAGE") || self.eat_all(&["CHANNEL", "1"]) { None } else { Some(self.operand()?) };
            self.eat_any(&["LINE", "LINES"]);
            advancing = Some(Box::new(Advancing { is_before: when == "BEFORE", by }));
        }
        self.skip_locks();
        Some(match verb {
            "WRITE" => StatementKind::Write { record, from, advancing },
            "REWRITE" => StatementKind::Rewrite { record, from },
            _ => StatementKind::Release { record, from },
        })
    }

    pub(super) fn delete(&mut self) -> Option<StatementKind> {
        let file = self.name()?;
        self.eat("RECORD");
        Some(StatementKind::Delete { file })
    }

    pub(super) fn start(&mut self) -> Option<StatementKind> {
        let file = self.name()?;
        let position = match self.eat_any(&["KEY", "FIRST", "LAST"]) {
            Some("KEY") => StartAt::Key(self.relation()?, self.boxed_reference()?),
            Some("FIRST") => StartAt::First,
            Some(_) => StartAt::Last,
            None => StartAt::Default,
        };
        Some(StatementKind::Start { file, position })
    }

    pub(super) fn sort(&mut self, is_merge: bool) -> Option<StatementKind> {
        let (subject, mut keys) = (self.reference()?, Vec::new());
        while self.eat_after("ON", "ASCENDING") || self.eat_after("ON", "DESCENDING") {
            let is_descending = self.tokens[self.at - 1].text == "DESCENDING";
            self.skip(&["KEY", "IS"]);
            // A table with no key named is its own key.
            let items = if self.is_name_ahead() { self.references()? } else { vec![subject.clone()] };
            keys.extend(items.into_iter().map(|item| SortKey { item, is_descending }));
        }
        let keeps_order = self.eat_after("WITH", "DUPLICATES");
        self.skip(&["IN", "ORDER"]);
        let mut collating_sequence = None;
        if self.eat_after("COLLATING", "SEQUENCE") {
            self.eat("IS");
            collating_sequence = Some(self.name()?);
        }
        let (input, output) = (self.sort_end("USING", "INPUT")?, self.sort_end("GIVING", "OUTPUT")?);
        let sort = Sort { is_merge, subject, keys, keeps_order, collating_sequence, input, output };
        Some(StatementKind::Sort(Box::new(sort)))
    }

    fn sort_end(&mut self, files: &str, procedure: &str) -> Option<Option<SortEnd>> {
        if self.eat(files) {
            return Some(Some(SortEnd::Files(self.names()?)));
        }
        self.after(procedure, |parser| {
            parser.skip(&["PROCEDURE", "IS"]);
            parser.labels().map(SortEnd::Procedure)
        })
    }

    pub(super) fn use_statement(&mut self) -> Option<StatementKind> {
        let is_global = self.eat("GLOBAL");
        self.skip(&["FOR", "BEFORE", "AFTER", "STANDARD", "BEGINNING", "ENDING", "FILE", "REEL", "UNIT"]);
        let trigger = match self.eat_any(&["DEBUGGING", "REPORTING", "LABEL", "ERROR", "EXCEPTION"])? {
            "DEBUGGING" => Trigger::Debugging,
            "REPORTING" => Trigger::Reporting,
            "LABEL" => Trigger::Labels,
            _ => {
                self.skip(&["PROCEDURE", "ON"]);
                let trigger = self.open_mode().map(Trigger::Mode).or_else(|| self.names().map(Trigger::Files))?;
                return Some(StatementKind::Use { trigger, is_global });
            }
        };
        self.skip_to_boundary();
        Some(StatementKind::Use { trigger, is_global })
    }
}
