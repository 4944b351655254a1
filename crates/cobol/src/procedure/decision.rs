//! IF, EVALUATE and SEARCH.

use std::sync::Arc;

use shallflow_analysis::ir::{Act, Arm, Kind, Statement};
use shallflow_model::{Action, Cond, Expr, Lines, Plumbing, Relation};

use super::condition::{Implied, zero_test};
use super::outcome::Handler;
use super::{Body, Parser};

/// What an EVALUATE selects on.
enum Selector {
    Truth(Cond),
    Value(Expr),
}

type Decisions = Vec<(&'static str, Lines)>;

impl Parser<'_, '_> {
    pub(super) fn if_statement(&mut self, body: &mut Body) -> Option<()> {
        let (line, mut decisions) = (self.site.line, Vec::new());
        let condition = self.test("IF", line, Self::condition, &mut decisions, body);
        let mut arms = vec![Arm { decisions, condition, body: self.block() }];
        if self.cursor.eat_any(&["ELSE", "OTHERWISE"]).is_some() {
            arms.push(Arm { decisions: Vec::new(), condition: Cond::ALWAYS, body: self.block() });
        }
        self.cursor.eat("END-IF");
        body.push(Statement { lines: self.lines_from(line), kind: Kind::Branch(arms) });
        Some(())
    }

    /// Reads a decision's condition. One that is not understood is a gap, and its arms are still read.
    fn test(
        &mut self,
        keyword: &'static str,
        line: u32,
        read: impl FnOnce(&mut Self) -> Option<Cond>,
        decisions: &mut Decisions,
        body: &mut Body,
    ) -> Cond {
        let condition = read(self);
        self.cursor.eat("THEN");
        let is_whole = self.skip_operands().is_empty();
        let lines = self.lines_from(line);
        if let Some(condition) = condition.filter(|_| is_whole) {
            decisions.push((keyword, lines));
            return condition;
        }
        self.site.line = line;
        self.gap(format!("the condition of this {keyword} is not understood"));
        body.push(Statement { lines, kind: Kind::Unread(keyword) });
        Cond::phrase(
            "a condition that was not understood holds",
            "a condition that was not understood does not hold",
            [],
        )
    }

    pub(super) fn evaluate(&mut self, body: &mut Body) -> Option<()> {
        let line = self.site.line;
        let selectors = self.selectors().filter(|_| self.cursor.word() == "WHEN");
        self.skip_operands();
        let mut arms = Vec::new();
        let mut is_closed = false;
        while self.cursor.word() == "WHEN" && !is_closed {
            let (mut decisions, mut tests) = (Vec::new(), Vec::new());
            while self.cursor.word() == "WHEN" && !is_closed {
                let line = self.cursor.line();
                self.cursor.advance();
                is_closed = self.cursor.eat("OTHER");
                let read = |parser: &mut Self| {
                    if is_closed { Some(Cond::ALWAYS) } else { parser.objects(selectors.as_ref()?) }
                };
                tests.push(self.test("WHEN", line, read, &mut decisions, body));
            }
            let condition = if tests.iter().any(Cond::is_always) { Cond::ALWAYS } else { Cond::any(tests) };
            arms.push(Arm { decisions, condition, body: self.block() });
        }
        self.cursor.eat("END-EVALUATE");
        body.push(Statement { lines: self.lines_from(line), kind: Kind::Branch(arms) });
        Some(())
    }

    fn selectors(&mut self) -> Option<Vec<Selector>> {
        let mut selectors = Vec::new();
        loop {
            let start = self.cursor;
            selectors.push(match self.cursor.eat_any(&["TRUE", "FALSE"]) {
                Some("TRUE") => Selector::Truth(Cond::ALWAYS),
                Some(_) => Selector::Truth(Cond::ALWAYS.negated()),
                None => {
                    let value = if self.condition_name().is_some() { None } else { self.expression() };
                    match value.filter(|_| matches!(self.cursor.word(), "ALSO" | "WHEN")) {
                        Some(value) => Selector::Value(value),
                        None => {
                            self.cursor = start;
                            Selector::Truth(self.condition()?)
                        }
                    }
                }
            });
            if !self.cursor.eat("ALSO") {
                return Some(selectors);
            }
        }
    }

    fn objects(&mut self, selectors: &[Selector]) -> Option<Cond> {
        let mut tests = Vec::new();
        for (position, selector) in selectors.iter().enumerate() {
            (position == 0 || self.cursor.eat("ALSO")).then_some(())?;
            if !self.cursor.eat("ANY") {
                tests.push(self.object(selector)?);
            }
        }
        Some(Cond::all(tests))
    }

    fn object(&mut self, selector: &Selector) -> Option<Cond> {
        let subject = match (selector, self.cursor.eat_any(&["TRUE", "FALSE"])) {
            (Selector::Truth(truth), Some("TRUE")) => return Some(truth.clone()),
            (Selector::Truth(truth), Some(_)) => return Some(truth.negated()),
            (Selector::Value(name), Some(word)) => {
                let test = Cond::phrase("{} is true", "{} is not true", [name.clone()]);
                return Some(if word == "TRUE" { test } else { test.negated() });
            }
            (Selector::Truth(truth), None) => {
                let own = self.condition()?;
                return Some(match truth {
                    _ if truth.is_always() => own,
                    _ if truth.negated().is_always() => own.negated(),
                    _ => Cond::any([
                        Cond::all([truth.clone(), own.clone()]),
                        Cond::all([truth.negated(), own.negated()]),
                    ]),
                });
            }
            (Selector::Value(subject), None) => subject.clone(),
        };
        if self.cursor.word() == "IS"
            && let Some(relation) = zero_test(&mut self.cursor)
        {
            return Some(self.compare(subject, relation, Expr::number("0")));
        }
        let (start, is_negated) = (self.cursor, self.cursor.eat("NOT"));
        let first = self.expression().filter(|_| self.cursor.eat_any(&["THRU", "THROUGH"]).is_some());
        let Some(first) = first else {
            self.cursor = start;
            return self.alternatives(&mut Implied::of(subject));
        };
        let last = self.expression()?;
        let range = Cond::all([
            Cond::compare(subject.clone(), Relation::AtLeast, first),
            Cond::compare(subject, Relation::AtMost, last),
        ]);
        Some(if is_negated { range.negated() } else { range })
    }

    pub(super) fn search(&mut self, body: &mut Body) -> Option<()> {
        let line = self.site.line;
        self.cursor.eat("ALL");
        let table = self.item()?;
        let data = &self.symbols.data;
        let index = data.items[table as usize].first_index.and_then(|index| data.find(index, &[]));
        let varied = if self.cursor.eat("VARYING") { Some(self.item()?) } else { None };
        let writes = index.into_iter().chain(varied).map(|id| self.symbols.data.items[id as usize].storage).collect();
        let table = Expr::Field(self.symbols.field(table));
        let action = Action::phrase("search {}", [table.clone()]);
        self.act(Act { writes, plumbing: Some(Plumbing::Sequencing), ..Act::new(action) }, body);

        let at_end = self.handlers(&[Handler::End], |_| Cond::ALWAYS).into_iter().next();
        let mut arms = Vec::new();
        while self.cursor.word() == "WHEN" {
            let (line, mut decisions) = (self.cursor.line(), Vec::new());
            self.cursor.advance();
            let test = Expr::Truth(Arc::new(self.test("WHEN", line, Self::condition, &mut decisions, body)));
            let condition = Cond::phrase("{} has an entry where {}", "{} has no entry where {}", [table.clone(), test]);
            arms.push(Arm { decisions, condition, body: self.block() });
        }
        arms.extend(at_end);
        self.cursor.eat("END-SEARCH");
        body.push(Statement { lines: self.lines_from(line), kind: Kind::Branch(arms) });
        Some(())
    }
}
