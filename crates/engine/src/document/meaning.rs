//! Hashes of all that a rule means, on which a reviewer's decision rests.

use rustc_hash::FxHashMap;
use shallflow_artifacts::Meaning;
use shallflow_model::{Action, Cond, Expr, Literal, Phrase, Repeat, Rule};
use xxhash_rust::xxh3::xxh3_64;

use crate::fingerprint::significant;
use crate::hex;

/// The hash of some logic, and that of its values.
type Hashes = (u64, u64);

#[derive(Default)]
pub struct Meanings<'a> {
    /// Many rules have the same preconditions.
    preconditions: FxHashMap<&'a [Cond], Hashes>,
}

impl<'a> Meanings<'a> {
    pub fn of(&mut self, rule: &'a Rule, inherited: &'a [Cond]) -> Meaning {
        let given = add(self.given(inherited), self.given(&rule.given));
        let mut print = Print::new();
        print.rule(rule);
        let (logic, values) = print.finish();
        let joined = |own: u64, given: u64| hex(xxh3_64([own.to_le_bytes(), given.to_le_bytes()].as_flattened()));
        Meaning { logic: joined(logic, given.0), values: joined(values, given.1) }
    }

    /// A sum, since the order of preconditions means nothing.
    fn given(&mut self, conditions: &'a [Cond]) -> Hashes {
        *self.preconditions.entry(conditions).or_insert_with(|| {
            let hashes = conditions.iter().map(|condition| {
                let mut print = Print::new();
                print.condition(condition);
                print.finish()
            });
            hashes.fold((0, 0), add)
        })
    }
}

fn add(one: Hashes, other: Hashes) -> Hashes {
    (one.0.wrapping_add(other.0), one.1.wrapping_add(other.1))
}

struct Print {
    logic: Vec<u8>,
    values: Vec<u8>,
}

impl Print {
    fn new() -> Self {
        Self { logic: Vec::with_capacity(256), values: Vec::new() }
    }

    fn finish(self) -> Hashes {
        (xxh3_64(&self.logic), if self.values.is_empty() { 0 } else { xxh3_64(&self.values) })
    }

    fn word(&mut self, word: &str) {
        self.logic.extend(word.bytes().chain([0xff]));
    }

    fn flag(&mut self, flag: bool) {
        self.logic.push(flag.into());
    }

    fn datum(&mut self, bytes: &[u8]) {
        for hashed in [&mut self.logic, &mut self.values] {
            hashed.extend(bytes.iter().chain(&[0xff]));
        }
    }

    fn all<'e>(&mut self, word: &str, values: impl IntoIterator<Item = &'e Expr>) {
        self.word(word);
        values.into_iter().for_each(|value| self.value(value));
        self.logic.push(0xfe);
    }

    fn phrase(&mut self, phrase: &Phrase) {
        self.all(phrase.form.key(), phrase.operands.iter());
    }

    fn rule(&mut self, rule: &Rule) {
        self.condition(&rule.when);
        for repeat in &rule.repeats {
            match repeat {
                Repeat::Until { at_least_once, .. } => self.flag(*at_least_once),
                Repeat::Times(count) => self.all("times", [count]),
                Repeat::Counting { counter, from, by, at_least_once, .. } => {
                    self.all("counting", [counter, from, by]);
                    self.flag(*at_least_once);
                }
                Repeat::Each { item, collection } => self.all("each", [item, collection]),
                Repeat::Forever => self.word("forever"),
            }
            repeat.end().into_iter().for_each(|end| self.condition(end));
        }
        rule.actions.iter().for_each(|action| self.action(action));
        self.flag(rule.sequence.is_later_in_pass);
        self.flag(rule.sequence.message_can_be_replaced);
        rule.sequence.starts.iter().for_each(|(_, first)| self.literal(first));
    }

    fn condition(&mut self, condition: &Cond) {
        match condition {
            Cond::All(parts) | Cond::Any(parts) => {
                self.word(if matches!(condition, Cond::All(_)) { "all" } else { "any" });
                parts.iter().for_each(|part| self.condition(part));
                self.logic.push(0xfe);
            }
            Cond::Earlier(inner) => {
                self.word("earlier");
                self.condition(inner);
            }
            Cond::Compare { left, relation, right } => self.all(relation.symbol(), [left, right]),
            Cond::InState { subject, state, holds } => {
                self.all("state", [subject]);
                self.flag(*holds);
                for (first, last) in &state.values {
                    self.datum(&[last.is_some().into()]);
                    [first].into_iter().chain(last).for_each(|end| self.literal(end));
                }
            }
            Cond::Outcome { subject, outcome, holds } => {
                self.word(&subject.name);
                self.logic.extend([*outcome as u8, (*holds).into()]);
            }
            Cond::Phrase { test, holds } => {
                self.phrase(test);
                self.flag(*holds);
            }
        }
    }

    fn action(&mut self, action: &Action) {
        let word = match action {
            Action::Set { .. } | Action::Adjust { .. } => "set",
            Action::Mark { state, .. } => {
                state.values.iter().take(1).for_each(|(value, _)| self.literal(value));
                "mark"
            }
            Action::Clear(_) => "clear",
            Action::Report(_) => "report",
            Action::Transfer(transfer) => {
                self.logic.push(transfer.verb as u8);
                transfer.content.iter().chain(&transfer.selection).for_each(|phrase| self.phrase(phrase));
                return self.word(&transfer.resource.name);
            }
            Action::Run(title) => {
                self.word(&title.name);
                "run"
            }
            Action::ContinueWith(title) => {
                self.word(&title.name);
                "go to"
            }
            Action::Stop(title) => {
                self.word(&title.name);
                "leave"
            }
            Action::Call { returns: true, .. } => "call",
            Action::Call { returns: false, .. } => "transfer",
            Action::Return(_) => "return",
            Action::Raise { error, .. } => &error.name,
            Action::End => "end",
            Action::Abort(_) => "abort",
            Action::Phrase(phrase) => {
                // Any of them may be where it puts its result.
                phrase.values().into_iter().for_each(|value| self.layout(value));
                return self.phrase(phrase);
            }
        };
        action.target().into_iter().for_each(|target| self.layout(target));
        self.all(word, action.target().into_iter().chain(action.operands()));
    }

    /// A text is cut, padded or edited to fit its target, which its rule does not say.
    fn layout(&mut self, target: &Expr) {
        match target {
            Expr::Field(field) => field.layout.iter().for_each(|layout| self.datum(layout.as_bytes())),
            Expr::Entry(table, _) => self.layout(table),
            _ => {}
        }
    }

    fn value(&mut self, value: &Expr) {
        match value {
            Expr::Literal(literal) => self.literal(literal),
            Expr::Field(field) => {
                self.word(&field.name);
                field.constant.iter().for_each(|constant| self.literal(constant));
                field.table.iter().for_each(|table| self.datum(&table.digest.to_le_bytes()));
            }
            Expr::Entry(table, subscripts) => self.all("entry", [&**table].into_iter().chain(subscripts.iter())),
            Expr::Slice(slice) => self.all("slice", [&slice.0, &slice.1].into_iter().chain(&slice.2)),
            Expr::Binary(operator, pair) => {
                self.logic.push(*operator as u8);
                self.all("binary", [&pair.0, &pair.1]);
            }
            Expr::Concat(parts) => self.all("joined", parts.iter()),
            Expr::Stored { value, digits, rounded } => {
                self.datum(&[digits.integer, digits.decimal, digits.signed.into(), (*rounded).into()]);
                self.all("stored", [&**value]);
            }
            Expr::Truth(condition) => self.condition(condition),
            Expr::Name(named) => self.word(&named.name),
            Expr::Phrase(phrase) => self.phrase(phrase),
        }
    }

    fn literal(&mut self, literal: &Literal) {
        let (kind, text) = match literal {
            Literal::Number(digits) => (b'n', significant(digits)),
            Literal::Text(text) => (b't', &**text),
            Literal::Hex(digits) => (b'x', &**digits),
            Literal::Boolean(truth) => (b'0' + u8::from(*truth), ""),
            Literal::Spaces => (b's', ""),
            Literal::LowValues => (b'l', ""),
            Literal::HighValues => (b'h', ""),
            Literal::Null => (b'-', ""),
        };
        self.datum(&[kind]);
        self.datum(text.as_bytes());
    }
}
