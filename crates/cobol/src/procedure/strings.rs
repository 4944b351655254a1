//! STRING, UNSTRING and INSPECT.

use shallflow_analysis::ir::Act;
use shallflow_model::{Action, Cond, Expr, Literal};

use super::outcome::Handler;
use super::{Body, Parser, slots, storages};

impl Parser<'_, '_> {
    pub(super) fn string(&mut self, body: &mut Body) -> Option<()> {
        let mut parts = Vec::new();
        while !self.cursor.eat("INTO") {
            let sent = self.operands().filter(|sent| !sent.is_empty())?;
            self.cursor.skip(&["DELIMITED", "BY"]);
            let delimiter =
                if self.cursor.eat("SIZE") || self.cursor.word() == "INTO" { None } else { Some(self.operand()?) };
            parts.extend(sent.into_iter().map(|part| delimited(part, delimiter.as_ref())));
        }
        let target = self.identifier()?;
        let pointer = self.option(&["WITH"], "POINTER")?;
        let value = Expr::Concat(parts.into());
        let action = match pointer {
            Some(_) => Action::phrase("append {} to {}", [value, target.clone()]),
            None => Action::Set { target: target.clone(), value },
        };
        self.act(
            Act { writes: storages(pointer.iter().chain([&target])), reads: storages(&pointer), ..Act::new(action) },
            body,
        );
        let overflow = |_| Cond::phrase("the text is too long for {}", "the text fits {}", [target]);
        self.finish("END-STRING", &[Handler::Overflow], overflow, body);
        Some(())
    }

    /// `[WITH] POINTER P` and the like.
    fn option(&mut self, noise: &[&str], keyword: &str) -> Option<Option<Expr>> {
        self.cursor.skip(noise);
        if !self.cursor.eat(keyword) {
            return Some(None);
        }
        self.cursor.eat("IN");
        self.identifier().map(Some)
    }

    pub(super) fn unstring(&mut self, body: &mut Body) -> Option<()> {
        let whole = self.operand()?;
        let (mut delimiters, mut receivers, mut others) = (Vec::new(), Vec::new(), Vec::new());
        while !self.cursor.eat("INTO") {
            self.cursor.skip(&["DELIMITED", "BY", "OR", "ALL"]);
            delimiters.push(self.operand()?);
        }
        while self.is_name_ahead() {
            receivers.push(self.identifier()?);
            others.extend(self.option(&[], "DELIMITER")?.into_iter().chain(self.option(&[], "COUNT")?));
        }
        others.extend(self.option(&["WITH"], "POINTER")?.into_iter().chain(self.option(&[], "TALLYING")?));
        let at =
            if delimiters.is_empty() { String::new() } else { format!(" at each {}", slots(delimiters.len(), " or ")) };
        let (template, writes) = (
            format!("split {{}}{at} into {}", slots(receivers.len(), " and ")),
            storages(receivers.iter().chain(&others)),
        );
        let operands: Vec<Expr> = [whole.clone()].into_iter().chain(delimiters).chain(receivers).collect();
        self.act(Act { writes, reads: storages(&others), ..Act::new(Action::phrase(template, operands)) }, body);
        let overflow =
            |_| Cond::phrase("{} has more parts than there are fields", "every part of {} has a field", [whole]);
        self.finish("END-UNSTRING", &[Handler::Overflow], overflow, body);
        Some(())
    }

    pub(super) fn inspect(&mut self, body: &mut Body) -> Option<()> {
        let whole = self.operand()?;
        let mut acts = Vec::new();
        if self.cursor.eat("TALLYING") {
            while self.is_name_ahead() {
                let counter = self.identifier()?;
                self.cursor.expect("FOR")?;
                let (words, mut operands) = self.patterns(false)?;
                operands.extend([whole.clone(), counter.clone()]);
                let action = Action::phrase(format!("add the count of {words} in {{}} to {{}}"), operands);
                acts.push(Act { writes: storages([&counter]), ..Act::new(action) });
            }
        }
        let changed = match self.cursor.eat_any(&["REPLACING", "CONVERTING"]) {
            Some("REPLACING") => {
                self.patterns(true).map(|(words, operands)| (format!("replace {words} in {{}}"), operands))
            }
            Some(_) => {
                let from = self.operand()?;
                self.cursor.expect("TO")?;
                let mut operands = vec![from, self.operand()?];
                Some((
                    format!("convert the characters of {{}} to {{}}{} in {{}}", self.bounds(&mut operands)?),
                    operands,
                ))
            }
            None => None,
        };
        if let Some((template, mut operands)) = changed {
            operands.push(whole.clone());
            acts.push(Act { writes: storages([&whole]), ..Act::new(Action::phrase(template, operands)) });
        }
        (!acts.is_empty()).then(|| acts.into_iter().for_each(|act| self.act(act, body)))
    }

    /// What INSPECT counts or replaces, as words with a slot for each operand.
    fn patterns(&mut self, are_replaced: bool) -> Option<(String, Vec<Expr>)> {
        let (mut told, mut operands, mut way) = (Vec::new(), Vec::new(), None);
        loop {
            let named = self.cursor.eat_any(&["ALL", "LEADING", "FIRST", "TRAILING", "CHARACTERS"]);
            if named.is_none() && (!self.is_operand_ahead() || self.is_counter_ahead()) {
                return Some((shallflow_wording::phrases::joined(told, " and "), operands));
            }
            way = named.or(way);
            let mut words = match way? {
                "CHARACTERS" => "every character",
                "ALL" => "each {}",
                "LEADING" => "each leading {}",
                "TRAILING" => "each trailing {}",
                _ => "the first {}",
            }
            .to_owned();
            if way != Some("CHARACTERS") {
                operands.push(self.operand()?);
            }
            if are_replaced {
                self.cursor.expect("BY")?;
                operands.push(self.operand()?);
                words.push_str(" by {}");
            }
            told.push(words + &self.bounds(&mut operands)?);
        }
    }

    fn is_counter_ahead(&mut self) -> bool {
        let start = self.cursor;
        let is_counter = self.identifier().is_some() && self.cursor.word() == "FOR";
        self.cursor = start;
        is_counter
    }

    fn bounds(&mut self, operands: &mut Vec<Expr>) -> Option<String> {
        let mut words = String::new();
        while let Some(side) = self.cursor.eat_any(&["BEFORE", "AFTER"]) {
            self.cursor.eat("INITIAL");
            operands.push(self.operand()?);
            words.push_str(if side == "BEFORE" { " before the first {}" } else { " after the first {}" });
        }
        Some(words)
    }
}

/// Cutting a field at its padding is not worth saying.
fn delimited(part: Expr, delimiter: Option<&Expr>) -> Expr {
    let end = match delimiter.map(Expr::literal) {
        None => return part,
        Some(Some(Literal::Spaces)) => Some(" "),
        Some(Some(Literal::Text(text))) => Some(&**text),
        Some(_) => None,
    };
    match (&part, end) {
        (Expr::Literal(Literal::Text(text)), Some(end)) => Expr::text(text.split(end).next().unwrap_or_default()),
        (_, Some(end)) if end.trim().is_empty() => part,
        _ => Expr::phrase("{} up to the first {}", [part].into_iter().chain(delimiter.cloned()).collect::<Vec<_>>()),
    }
}
