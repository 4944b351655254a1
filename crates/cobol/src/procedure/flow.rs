//! PERFORM, GO TO and the other statements that move control.

use shallflow_analysis::ir::{Arm, Kind, Range, Statement};
use shallflow_cobol_syntax::text::TokenKind;
use shallflow_model::{Action, Cond, Expr, Outcome, Relation, Repeat, Text};

use super::outcome::outcome;
use super::{Body, Parser};
use crate::cursor::keyword;
use crate::outline::Part;
use crate::reserved::is_reserved;

/// The blocks that NEXT SENTENCE and EXIT PERFORM leave.
#[derive(Default)]
pub struct Labels {
    count: u32,
    sentence: u32,
    /// For each open inline PERFORM, the label around it; the next one is around its body.
    loops: Vec<u32>,
    left: Vec<u32>,
}

impl Labels {
    pub fn start_sentence(&mut self) -> u32 {
        self.count += 1;
        self.sentence = self.count;
        self.left.clear();
        self.count
    }

    pub fn is_left(&self, label: u32) -> bool {
        self.left.contains(&label)
    }
}

impl Parser<'_, '_> {
    /// The paragraph or section that is named here. One that does not exist is a gap.
    pub(super) fn procedure_name(&mut self) -> Option<Option<Range>> {
        let token = self.cursor.peek().filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Number))?;
        (!is_reserved(&token.text)).then_some(())?;
        self.cursor.advance();
        let qualifier = self.cursor.eat_any(&["OF", "IN"]).and_then(|_| self.cursor.advance());
        let range = self.outline.find(&token.text, qualifier.map(|section| section.text.as_str()), self.site.routine);
        if range.is_none() {
            self.gap(format!("paragraph {} was not found", token.text));
        }
        Some(range)
    }

    /// `A THRU B` as the statement that performs it.
    pub(super) fn performed(&mut self, body: &mut Body) -> Option<()> {
        let name = &self.cursor.peek()?.text;
        let first = self.procedure_name()?;
        let last = if self.cursor.eat_any(&["THRU", "THROUGH"]).is_some() { self.procedure_name()? } else { None };
        self.moved.clear();
        let Some(first) = first else {
            let action = Action::Run(self.symbols.context.glossary.title(name));
            self.act(shallflow_analysis::ir::Act::new(action), body);
            return Some(());
        };
        let range = Range { first: first.first, last: last.unwrap_or(first).last };
        if let Some(uses) = &self.symbols.uses {
            let subject = (range.first..=range.last).rev().take(8).find_map(|routine| uses.subjects.get(&routine));
            self.subject = subject.and_then(|subject| self.with_final_words(subject)).or(self.subject.take());
        }
        self.push(Kind::Perform(range), body);
        Some(())
    }

    pub(super) fn perform(&mut self, body: &mut Body) -> Option<()> {
        let line = self.site.line;
        let named = self.cursor.peek().filter(|token| self.outline.find(&token.text, None, 0).is_some());
        let is_inline = self.cursor.look(1) == "TIMES" && self.cursor.look(2) != "TIMES"
            || named.is_none()
                && (is_reserved(self.cursor.word())
                    || self.is_count_ahead()
                    || matches!(self.cursor.word(), "FOREVER" | "."));
        let mut inner = Vec::new();
        if !is_inline {
            self.performed(&mut inner)?;
        }
        let repeats = self.repeats()?;
        let label = self.labels.count + 1;
        if is_inline {
            self.labels.count += 2;
            self.labels.loops.push(label);
            inner = self.block();
            self.labels.loops.pop();
            self.cursor.eat("END-PERFORM");
        }
        let lines = self.lines_from(line);
        let wrap = |kind: Kind| vec![Statement { lines, kind }];
        if is_inline && self.labels.is_left(label + 1) {
            inner = wrap(Kind::Block { label: label + 1, body: inner });
        } else if !is_inline {
            inner.iter_mut().for_each(|statement| statement.lines = lines);
        }
        inner = repeats.into_iter().rev().fold(inner, |body, repeat| wrap(Kind::Loop { repeat, body }));
        if is_inline && self.labels.is_left(label) {
            inner = wrap(Kind::Block { label, body: inner });
        }
        body.append(&mut inner);
        Some(())
    }

    fn is_count_ahead(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat("FUNCTION");
        ahead.advance();
        while ahead.eat_any(&["OF", "IN"]).is_some() {
            ahead.advance();
        }
        ahead.bracketed();
        ahead.word() == "TIMES"
    }

    /// The loops of a PERFORM, outermost first.
    fn repeats(&mut self) -> Option<Vec<Repeat>> {
        if self.cursor.eat("FOREVER") || self.cursor.eat_all(&["UNTIL", "EXIT"]) {
            return Some(vec![Repeat::Forever]);
        }
        if self.is_operand_ahead() {
            let count = self.operand()?;
            return self.cursor.expect("TIMES").map(|()| vec![Repeat::Times(count)]);
        }
        self.cursor.eat("WITH");
        let at_least_once = self.cursor.eat("TEST") && self.cursor.eat_any(&["BEFORE", "AFTER"])? == "AFTER";
        if self.cursor.eat("UNTIL") {
            return Some(vec![Repeat::Until { end: self.condition()?, at_least_once }]);
        }
        let mut repeats = Vec::new();
        while self.cursor.eat(if repeats.is_empty() { "VARYING" } else { "AFTER" }) && repeats.len() < 16 {
            let counter = self.identifier()?;
            self.cursor.expect("FROM")?;
            let from = self.expression()?;
            let by = if self.cursor.eat("BY") { self.expression()? } else { Expr::number("1") };
            self.cursor.expect("UNTIL")?;
            repeats.push(Repeat::Counting { counter, from, by, end: self.condition()?, at_least_once });
        }
        Some(repeats)
    }

    /// A section with no statements of its own is entered at its first paragraph.
    pub(super) fn landing(&self, range: Range) -> u32 {
        let heading = &self.outline.headings[range.first as usize];
        range.first + u32::from(heading.part == Part::Section && heading.body.is_empty() && range.last > range.first)
    }

    pub(super) fn go_to(&mut self, body: &mut Body) -> Option<()> {
        self.cursor.eat("TO");
        let mut targets = Vec::new();
        while let Some(target) = self.procedure_name() {
            targets.push(target.map(|range| self.landing(range)));
        }
        let jump = |target: Option<u32>| target.map_or(Kind::Exit(None), Kind::GoTo);
        let mut cases: Vec<(Cond, Kind)> = Vec::new();
        if self.cursor.eat("DEPENDING") {
            self.cursor.eat("ON");
            let selector = self.identifier()?;
            let case = |position: usize| {
                Cond::compare(selector.clone(), Relation::Equal, Expr::number((position + 1).to_string()))
            };
            cases.extend(targets.into_iter().enumerate().map(|(position, target)| (case(position), jump(target))));
        } else {
            let altered = self.symbols.uses.as_ref().and_then(|uses| uses.altered.get(&self.site.routine));
            for target in altered.into_iter().flatten() {
                let title = self.symbols.context.glossary.title(self.outline.headings[*target as usize].name);
                let words = |not| format!("this jump was {not}last altered to \"{title}\"");
                cases.push((Cond::phrase(words(""), words("not "), []), Kind::GoTo(*target)));
            }
            match targets.first() {
                Some(target) if cases.is_empty() => self.push(jump(*target), body),
                Some(target) => cases.push((Cond::ALWAYS, jump(*target))),
                None => {}
            }
        }
        let lines = self.lines_from(self.site.line);
        let arm = |(condition, kind)| Arm { decisions: Vec::new(), condition, body: vec![Statement { lines, kind }] };
        let mut arms: Vec<Arm> = cases.into_iter().map(arm).collect();
        if let Some(first) = arms.first_mut() {
            first.decisions.push(("GO TO", lines));
            self.push(Kind::Branch(arms), body);
        }
        Some(())
    }

    pub(super) fn alter(&mut self) -> Option<()> {
        while let Some(altered) = self.procedure_name() {
            self.cursor.expect("TO")?;
            self.cursor.eat_all(&["PROCEED", "TO"]);
            if let Some((altered, target)) = altered.zip(self.procedure_name()?) {
                let (altered, target) = (self.landing(altered), self.landing(target));
                let targets = self.found.uses.altered.entry(altered).or_default();
                targets.extend(Some(target).filter(|target| !targets.contains(target)));
            }
        }
        Some(())
    }

    pub(super) fn leave(&mut self, verb: &str, body: &mut Body) -> Option<()> {
        let heading = &self.outline.headings[self.site.routine as usize];
        let is_same_line = self.cursor.line() == self.site.line;
        let kind = match (verb, self.cursor.word()) {
            ("NEXT", _) => self.cursor.expect("SENTENCE").map(|()| self.leaving(self.labels.sentence, None))?,
            ("EXIT", "PERFORM") if is_same_line => {
                self.cursor.advance();
                let label = *self.labels.loops.last()?;
                let (label, words) = if self.cursor.eat("CYCLE") {
                    (label + 1, "go on with the next pass")
                } else {
                    (label, "stop repeating")
                };
                self.leaving(label, Some(Action::phrase(words, [])))
            }
            ("EXIT", "PARAGRAPH") => self.cursor.advance().map(|_| Kind::Exit(None))?,
            ("EXIT", "SECTION") => {
                self.cursor.advance();
                heading
                    .section
                    .map_or(Kind::Exit(None), |section| Kind::GoTo(self.outline.headings[section as usize].last))
            }
            ("GOBACK", _) | ("EXIT", "PROGRAM" | "FUNCTION" | "METHOD") | ("STOP", "RUN") => {
                self.skip_operands();
                Kind::Halt(Action::End)
            }
            ("STOP", _) => return self.display(body),
            _ => return Some(()),
        };
        self.push(kind, body);
        Some(())
    }

    fn leaving(&mut self, label: u32, action: Option<Action>) -> Kind {
        self.labels.left.push(label);
        Kind::Leave { label, action }
    }

    /// A declarative section runs when its USE statement's condition arises.
    pub(super) fn use_statement(&mut self) -> Option<()> {
        let tokens = self.cursor.until(".");
        self.cursor.at -= 1;
        let section = self.outline.headings[self.site.routine as usize].section?;
        let has = |word: &str| tokens.iter().any(|token| keyword(token) == word);
        let condition = if has("DEBUGGING") {
            Cond::phrase("debugging is switched on", "debugging is switched off", [])
        } else if has("REPORTING") {
            Cond::phrase("a report group is about to be printed", "no report group is about to be printed", [])
        } else {
            let file = tokens.iter().find_map(|token| self.environment.file(&token.text));
            let subject: Text = file.map_or_else(|| "file".into(), |file| self.file_resource(file.name).words);
            outcome(&subject, Outcome::Failure)
        };
        self.found
            .handlers
            .push((Range { first: section, last: self.outline.headings[section as usize].last }, condition));
        Some(())
    }
}
