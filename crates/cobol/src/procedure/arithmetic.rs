//! ADD, SUBTRACT, MULTIPLY, DIVIDE and COMPUTE.

use shallflow_analysis::ir::{Act, Kind, MAX_NESTING};
use shallflow_model::{Action, Cond, Expr, Operator};

use super::outcome::Handler;
use super::{Body, Parser};

/// A receiving field, and whether it is ROUNDED.
type Receiver = (Expr, bool);

impl Parser<'_, '_> {
    pub(super) fn arithmetic(&mut self, verb: &str, body: &mut Body) -> Option<()> {
        let actions = match verb {
            "COMPUTE" => {
                let receivers = self.receivers()?;
                self.cursor.eat_any(&["=", "EQUAL", "EQUALS"])?;
                let value = self.expression()?;
                self.given(receivers, &value)
            }
            "ADD" => self.operation(Operator::Add, &["TO"])?,
            "SUBTRACT" => self.operation(Operator::Subtract, &["FROM"])?,
            "MULTIPLY" => self.operation(Operator::Multiply, &["BY"])?,
            _ => self.operation(Operator::Divide, &["INTO", "BY"])?,
        };
        let overflow = too_large(&actions);
        let mut acts = Vec::new();
        actions.into_iter().for_each(|action| self.act(Act::new(action), &mut acts));
        let mut arms = self.handlers(&[Handler::SizeError], |_| overflow);
        self.cursor.eat(&format!("END-{verb}"));
        // A result that does not fit is not stored, so the calculation belongs to the other arm.
        match arms.as_mut_slice() {
            [_, fits] if acts.len() == 1 => _ = fits.body.splice(..0, acts),
            _ => body.append(&mut acts),
        }
        if !arms.is_empty() {
            self.push(Kind::Branch(arms), body);
        }
        Some(())
    }

    fn receivers(&mut self) -> Option<Vec<Receiver>> {
        let mut receivers = Vec::new();
        while self.is_operand_ahead() {
            receivers.push((self.operand()?, self.cursor.eat("ROUNDED")));
            if self.cursor.eat("MODE") {
                self.cursor.eat("IS");
                self.cursor.advance();
            }
        }
        Some(receivers).filter(|receivers| !receivers.is_empty())
    }

    fn operation(&mut self, operator: Operator, prepositions: &[&str]) -> Option<Vec<Action>> {
        let is_corresponding = self.cursor.eat_any(&["CORR", "CORRESPONDING"]).is_some();
        let amounts = self.operands().filter(|amounts| amounts.len() < MAX_NESTING)?;
        let amount = amounts.into_iter().reduce(|sum, next| Expr::binary(Operator::Add, sum, next))?;
        let preposition = self.cursor.eat_any(prepositions);
        let mut others = if preposition.is_some() { self.receivers()? } else { Vec::new() };
        if !self.cursor.eat("GIVING") {
            preposition?;
            let mut actions = Vec::new();
            for (target, rounded) in others {
                let pairs = if is_corresponding {
                    self.corresponding(&target, &amount)
                } else {
                    vec![(target, amount.clone())]
                };
                for (target, amount) in
                    pairs.into_iter().filter(|(target, _)| !is_corresponding || target.digits().is_some())
                {
                    let result = self.stored(&target, Expr::binary(operator, target.clone(), amount.clone()), rounded);
                    actions.push(Action::Adjust { target, operator, amount, result });
                }
            }
            return Some(actions);
        }
        let receivers = self.receivers()?;
        let (left, right) = match (others.pop(), preposition) {
            (Some((other, _)), Some("FROM" | "INTO")) => (other, amount),
            (Some((other, _)), _) => (amount, other),
            (None, _) => return Some(self.given(receivers, &amount)),
        };
        let mut actions = self.given(receivers, &Expr::binary(operator, left.clone(), right.clone()));
        if self.cursor.eat("REMAINDER") {
            let (target, quotient) = (self.identifier()?, actions[0].target()?.clone());
            let rest = match self.stored(&quotient, Expr::binary(operator, left.clone(), right.clone()), false) {
                whole @ Expr::Stored { digits, .. } if digits.decimal > 0 => {
                    Expr::binary(Operator::Subtract, left, Expr::binary(Operator::Multiply, whole, right))
                }
                _ => Expr::binary(Operator::Remainder, left, right),
            };
            actions.extend(self.given(vec![(target, false)], &rest));
            actions.sort_by_key(|action| action.target().is_some_and(|target| is_read_by(target, &rest)));
        }
        Some(actions)
    }

    /// The value is worked out once, so a receiver that it reads is set last.
    fn given(&self, mut receivers: Vec<Receiver>, value: &Expr) -> Vec<Action> {
        receivers.sort_by_key(|(target, _)| is_read_by(target, value));
        let set = |(target, rounded): Receiver| {
            let result = self.stored(&target, value.clone(), rounded);
            match value {
                Expr::Binary(operator @ (Operator::Add | Operator::Subtract), pair)
                    if pair.0 == target && !matches!(pair.1, Expr::Binary(..)) =>
                {
                    Action::Adjust { target, operator: *operator, amount: pair.1.clone(), result }
                }
                _ => Action::Set { target, value: result },
            }
        };
        receivers.into_iter().map(set).collect()
    }

    fn stored(&self, target: &Expr, value: Expr, rounded: bool) -> Expr {
        match target.field().and_then(|field| self.symbols.data.items[field.id as usize].shape.digits) {
            Some(digits) => value.stored_in(digits, rounded),
            None => value,
        }
    }
}

fn is_read_by(target: &Expr, value: &Expr) -> bool {
    let mut is_read = false;
    value.visit(&mut |part| {
        is_read |= part.field().zip(target.field()).is_some_and(|(read, set)| read.storage.overlaps(set.storage))
    });
    is_read
}

fn too_large(actions: &[Action]) -> Cond {
    let [Action::Set { target, value: result } | Action::Adjust { target, result, .. }] = actions else {
        return Cond::phrase("a result is too large for its field", "each result fits its field", []);
    };
    let value = result.unstored().clone();
    let mut divides = false;
    value.visit(&mut |part| {
        divides |= matches!(part, Expr::Binary(Operator::Divide, pair) if pair.1.literal().is_none())
    });
    let words = if divides { "{} is undefined or too large for {}" } else { "{} is too large for {}" };
    Cond::phrase(words, "{} fits {}", [value, target.clone()])
}
