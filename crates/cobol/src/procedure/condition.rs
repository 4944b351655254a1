//! Conditions, abbreviated ones included.

use shallflow_model::{Cond, Expr, Relation};

use super::Parser;
use crate::cursor::{Cursor, keyword};
use crate::data::Area;

/// The subject and the relation that an abbreviated test takes over from the one before.
#[derive(Default)]
pub struct Implied {
    subject: Option<Expr>,
    relation: Option<Relation>,
    follows_literal: bool,
}

impl Implied {
    pub fn of(subject: Expr) -> Self {
        Self { subject: Some(subject), relation: Some(Relation::Equal), follows_literal: false }
    }
}

impl Parser<'_, '_> {
    pub(super) fn condition(&mut self) -> Option<Cond> {
        self.alternatives(&mut Implied::default())
    }

    pub(super) fn alternatives(&mut self, implied: &mut Implied) -> Option<Cond> {
        let mut any = Vec::new();
        loop {
            let mut all = vec![self.negatable(implied)?];
            while self.cursor.eat("AND") {
                all.push(self.negatable(implied)?);
            }
            any.push(Cond::all(all));
            if !self.cursor.eat("OR") {
                return Some(Cond::any(any));
            }
        }
    }

    fn negatable(&mut self, implied: &mut Implied) -> Option<Cond> {
        if self.is_predicate_ahead() && implied.subject.is_some() {
            return self.predicate(implied);
        }
        if self.cursor.eat("NOT") {
            return Some(self.nested(|parser| parser.negatable(implied))?.negated());
        }
        if self.is_group_ahead() {
            self.cursor.advance();
            let inner = self.nested(|parser| parser.alternatives(implied))?;
            return self.cursor.expect(")").map(|()| inner);
        }
        if let Some(test) = self.condition_name() {
            return Some(test);
        }
        let value = self.expression()?;
        if self.is_predicate_ahead() {
            implied.subject = Some(value);
            return self.predicate(implied);
        }
        if let Some(relation) = zero_test(&mut self.cursor) {
            return Some(self.compare(value, relation, Expr::number("0")));
        }
        let is_undefined =
            value.field().is_some_and(|field| self.symbols.data.items[field.id as usize].area == Area::Undefined);
        match (&implied.subject, implied.relation) {
            (Some(subject), Some(relation)) if !(is_undefined && implied.follows_literal) => {
                Some(self.compare(subject.clone(), relation, value))
            }
            // An 88-level of a missing copybook, or a switch.
            _ => is_undefined.then(|| Cond::phrase("{} is true", "{} is not true", [value])),
        }
    }

    /// Whether the brackets ahead hold a condition, rather than start an arithmetic expression.
    fn is_group_ahead(&self) -> bool {
        let mut after = self.cursor;
        after.bracketed().is_some()
            && !matches!(after.word(), "+" | "-" | "*" | "/" | "**")
            && !self.starts_predicate(after)
            && zero_test(&mut after).is_none()
    }

    pub(super) fn condition_name(&mut self) -> Option<Cond> {
        let data = &self.symbols.data;
        data.named(self.cursor.word()).find(|id| data.items[*id as usize].is_condition())?;
        let start = self.cursor;
        let test = self.item().filter(|id| self.symbols.data.items[*id as usize].is_condition()).and_then(|id| {
            let (field, state) = self.symbols.state(id);
            let subject = self.subscripted(Expr::Field(field))?;
            Some(self.in_state(subject, state))
        });
        if test.is_none() {
            self.cursor = start;
        }
        test
    }

    pub(super) fn is_predicate_ahead(&self) -> bool {
        self.starts_predicate(self.cursor)
    }

    fn starts_predicate(&self, mut cursor: Cursor) -> bool {
        cursor.skip(&["IS", "NOT"]);
        let word = cursor.word();
        class(word).is_some() || self.environment.classes.contains(&word) || relation(&mut cursor).is_some()
    }

    fn predicate(&mut self, implied: &mut Implied) -> Option<Cond> {
        let subject = implied.subject.clone()?;
        self.cursor.eat("IS");
        let is_negated = self.cursor.eat("NOT");
        self.cursor.eat("IS");
        let Some(mut relation) = relation(&mut self.cursor) else {
            let word = self.cursor.advance().map(keyword)?;
            let test = match class(word) {
                Some(Class::Sign(relation)) => self.compare(subject, relation, Expr::number("0")),
                Some(Class::Named(words)) => {
                    Cond::phrase(format!("{{}} is {words}"), format!("{{}} is not {words}"), [subject])
                }
                None => Cond::phrase(
                    format!("{{}} is all of the class {word}"),
                    format!("{{}} is not all of the class {word}"),
                    [subject],
                ),
            };
            return Some(if is_negated { test.negated() } else { test });
        };
        relation = if is_negated { relation.negated() } else { relation };
        implied.relation = Some(relation);
        // `A = (1 OR 2)`.
        let inside = self.cursor.clone().bracketed().unwrap_or_default();
        if inside.iter().any(|token| matches!(keyword(token), "OR" | "AND")) {
            return self.negatable(implied);
        }
        let object = self.expression()?;
        implied.follows_literal = matches!(object, Expr::Literal(_));
        Some(self.compare(subject, relation, object))
    }
}

enum Class {
    Sign(Relation),
    Named(&'static str),
}

fn class(word: &str) -> Option<Class> {
    Some(match word {
        "POSITIVE" => Class::Sign(Relation::Greater),
        "NEGATIVE" => Class::Sign(Relation::Less),
        "NUMERIC" => Class::Named("numeric"),
        "ALPHABETIC" => Class::Named("alphabetic"),
        "ALPHABETIC-LOWER" => Class::Named("in lower-case letters"),
        "ALPHABETIC-UPPER" => Class::Named("in capital letters"),
        "OMITTED" => Class::Named("omitted"),
        "DBCS" | "KANJI" => Class::Named("in double-byte characters"),
        _ => return None,
    })
}

/// `IS NOT ZERO`. Apart from the other classes, because after OR the word ZERO is a value.
pub fn zero_test(cursor: &mut Cursor) -> Option<Relation> {
    let mut ahead = *cursor;
    ahead.eat("IS");
    let relation = if ahead.eat("NOT") { Relation::NotEqual } else { Relation::Equal };
    ahead.eat_any(&["ZERO", "ZEROS", "ZEROES"])?;
    *cursor = ahead;
    Some(relation)
}

fn relation(cursor: &mut Cursor) -> Option<Relation> {
    let found = match cursor.word() {
        "=" | "EQUAL" | "EQUALS" => Relation::Equal,
        "<>" | "UNEQUAL" => Relation::NotEqual,
        ">" | "GREATER" | "EXCEEDS" => Relation::Greater,
        "<" | "LESS" => Relation::Less,
        ">=" => Relation::AtLeast,
        "<=" => Relation::AtMost,
        _ => return None,
    };
    let is_word = cursor.advance()?.text.len() > 2;
    cursor.eat("THAN");
    let or_equal = is_word && cursor.eat_all(&["OR", "EQUAL"]) || cursor.eat("=");
    cursor.eat("TO");
    Some(match found {
        Relation::Greater if or_equal => Relation::AtLeast,
        Relation::Less if or_equal => Relation::AtMost,
        other => other,
    })
}
