//! How strong examples are: changes one constant, comparison or operator of a business rule, and runs them again.

use shallflow_artifacts::examples::Example;
use shallflow_artifacts::validation::{Class, Requirement};
use shallflow_exact::*;
use shallflow_interpret::Module;

use crate::case::Case;
use crate::library::Cast;
use crate::run::Run;
use crate::tell;
use crate::world::Usual;

pub struct Change {
    pub file_path: Text,
    pub line: u32,
    pub what: &'static str,
    pub is_noticed: bool,
}

/// Goes over all that can be changed in the lines of some rules, and changes the one with the number `chosen`.
struct Changer<'a> {
    is_in_rule: &'a [bool],
    span: Span,
    count: usize,
    chosen: Option<usize>,
    done: Option<(Span, &'static str)>,
}

/// For each line of the expanded text, whether a business rule rests on it.
fn lines_of_rules(unit: &Unit, requirements: &[&Requirement]) -> Vec<bool> {
    let business = requirements.iter().filter(|rule| rule.class == Class::Business);
    let lines = business
        .flat_map(|rule| &rule.evidence)
        .flat_map(|lines| (lines.start_line..=lines.end_line).map(|line| (lines.file_path.clone(), line)));
    let lines: rustc_hash::FxHashSet<_> = lines.collect();
    (0..unit.lines.len() as u32).map(|line| lines.contains(&unit.position(Span { first: line, last: line }))).collect()
}

/// How many changes can be made.
pub fn count(unit: &Unit, requirements: &[&Requirement]) -> usize {
    let is_in_rule = lines_of_rules(unit, requirements);
    let mut changer = Changer { is_in_rule: &is_in_rule, span: Span::default(), count: 0, chosen: None, done: None };
    changer.unit(&mut unit.clone());
    changer.count
}

/// Makes each of the `chosen` changes by itself. An example notices one if it no longer has the same outputs.
pub fn try_out(cast: &Cast, cases: &[Case], requirements: &[&Requirement], chosen: &[usize]) -> Vec<Change> {
    let (unit, usual) = (cast.main.unit(), Usual::default());
    let is_in_rule = lines_of_rules(unit, requirements);
    let runs: Vec<Run> = cases.iter().map(|case| Run::new(cast, &usual, case.clone(), u64::MAX, false)).collect();
    let try_one = |number: &usize| {
        let (mut changed, chosen) = (unit.clone(), Some(*number));
        let mut changer = Changer { is_in_rule: &is_in_rule, span: Span::default(), count: 0, chosen, done: None };
        changer.unit(&mut changed);
        let ((span, what), other) = (changer.done?, Module::new(changed));
        // The inputs stay as they are, though a changed level 88 would suggest others.
        let notices = |run: &Run| {
            let again = Run::with_inputs_of(cast, &other, &usual, run.case.clone(), 4 * run.steps + 10_000);
            !has_same_bytes(run, &again) && outputs(tell::example(cast, run)) != outputs(tell::example(cast, &again))
        };
        let (file_path, line) = unit.position(span);
        Some(Change { file_path, line, what, is_noticed: runs.iter().filter(|run| run.is_clean()).any(notices) })
    };
    chosen.iter().filter_map(try_one).collect()
}

fn has_same_bytes(run: &Run, other: &Run) -> bool {
    let sent = |run: &Run| -> Vec<_> {
        let asks = run.log.asks.iter();
        asks.map(|ask| {
            (ask.site, ask.resource.clone(), ask.sent.iter().map(|sent| sent.bytes.clone()).collect::<Vec<_>>())
        })
        .collect()
    };
    (&run.stop, run.return_code, &run.log.printed) == (&other.stop, other.return_code, &other.log.printed)
        && sent(run) == sent(other)
}

fn outputs(example: Example) -> impl PartialEq {
    let asked: Vec<_> = example.answers.into_iter().map(|answer| (answer.command, answer.resource)).collect();
    (example.then, example.prints, example.arguments, example.ending, asked)
}

impl Changer<'_> {
    fn is_chosen(&mut self, what: &'static str) -> bool {
        let is_in_rule = self.is_in_rule.get(self.span.first as usize) == Some(&true);
        let is_chosen = is_in_rule && self.chosen == Some(self.count);
        self.count += usize::from(is_in_rule);
        self.done = self.done.or(is_chosen.then_some((self.span, what)));
        is_chosen
    }

    fn unit(&mut self, unit: &mut Unit) {
        for item in &mut unit.items {
            self.span = item.span;
            item.value.iter_mut().for_each(|value| self.expr(value));
        }
        for name in &mut unit.conditions {
            self.span = name.span;
            // A list of hundreds of codes would outweigh all else.
            name.values
                .iter_mut()
                .take(3)
                .flat_map(|range| [&mut range.from].into_iter().chain(&mut range.thru))
                .for_each(|value| self.expr(value));
        }
        let paragraphs = unit.programs.iter_mut().flat_map(|program| &mut program.paragraphs);
        paragraphs.flat_map(|paragraph| &mut paragraph.sentences).for_each(|block| self.block(block));
    }

    fn block(&mut self, block: &mut Block) {
        for statement in block {
            self.span = statement.head;
            match &mut statement.action {
                Action::Move { from, .. } => self.expr(from),
                Action::If { condition, then, otherwise } => {
                    self.condition(condition);
                    [then, otherwise].into_iter().for_each(|block| self.block(block));
                }
                Action::Evaluate(evaluate) => {
                    self.arms(&mut evaluate.arms);
                    evaluate.other.iter_mut().for_each(|(_, block)| self.block(block));
                }
                Action::Search(search) => {
                    self.arms(&mut search.arms);
                    search.at_end.iter_mut().for_each(|block| self.block(block));
                }
                Action::Perform(perform) => {
                    match &mut perform.repeat {
                        Repeat::Times(count) => self.expr(count),
                        Repeat::Until { condition, .. } => self.condition(condition),
                        Repeat::Varying { loops, .. } => {
                            loops.iter_mut().for_each(|level| self.condition(&mut level.until))
                        }
                        Repeat::Once => {}
                    }
                    if let Body::Inline(block) = &mut perform.body {
                        self.block(block);
                    }
                }
                Action::Arithmetic(arithmetic) => {
                    for assignment in &mut arithmetic.assignments {
                        assignment.update.iter_mut().for_each(|operator| self.operator(operator));
                        self.expr(&mut assignment.value);
                    }
                    self.phrases(&mut arithmetic.size_error);
                }
                Action::String(string) => string.parts.iter_mut().for_each(|(part, _)| self.expr(part)),
                Action::Record(access) => self.phrases(&mut access.phrases),
                _ => {}
            }
        }
    }

    fn phrases(&mut self, phrases: &mut Phrases) {
        phrases.on.iter_mut().chain(&mut phrases.not_on).for_each(|block| self.block(block));
    }

    fn arms(&mut self, arms: &mut [Arm]) {
        for arm in arms {
            for when in &mut arm.whens {
                self.span = when.span;
                when.tests.iter_mut().for_each(|test| self.condition(test));
            }
            self.block(&mut arm.body);
        }
    }

    fn condition(&mut self, condition: &mut Condition) {
        match condition {
            Condition::Compare(left, relation, right) => {
                if self.is_chosen("a comparison") {
                    *relation = match relation {
                        Relation::Equal => Relation::NotEqual,
                        Relation::NotEqual => Relation::Equal,
                        Relation::Less => Relation::AtMost,
                        Relation::AtMost => Relation::Less,
                        Relation::Greater => Relation::AtLeast,
                        Relation::AtLeast => Relation::Greater,
                    };
                }
                [left, right].into_iter().for_each(|side| self.expr(side));
            }
            Condition::Within { low, high, .. } => [low, high].into_iter().for_each(|limit| self.expr(limit)),
            Condition::Not(inner) => self.condition(inner),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter_mut().for_each(|part| self.condition(part));
                if parts.len() > 1 && self.is_chosen("AND or OR") {
                    let parts = std::mem::take(parts);
                    *condition = if matches!(condition, Condition::And(_)) {
                        Condition::Or(parts)
                    } else {
                        Condition::And(parts)
                    };
                }
            }
            _ => {}
        }
    }

    fn operator(&mut self, operator: &mut Operator) {
        if self.is_chosen("an operator") {
            *operator = match operator {
                Operator::Add => Operator::Subtract,
                Operator::Subtract => Operator::Add,
                Operator::Multiply => Operator::Divide,
                Operator::Divide | Operator::Power => Operator::Multiply,
            };
        }
    }

    /// A number goes up by one in its last place, and a text gets another first character.
    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Number(number) => number.units += i128::from(self.is_chosen("a number")),
            Expr::Literal(Literal::Text(text)) if !text.is_empty() && self.is_chosen("a text") => {
                let first = match text.as_bytes()[0] {
                    digit @ b'0'..=b'9' => b'0' + (digit - b'0' + 1) % 10,
                    b'X' => b'Q',
                    _ => b'X',
                };
                *text = [char::from(first)].into_iter().chain(text.chars().skip(1)).collect::<String>().into();
            }
            Expr::Negate(inner) => self.expr(inner),
            Expr::Binary(left, operator, right) => {
                self.expr(left);
                self.operator(operator);
                self.expr(right);
            }
            Expr::Function(call) => call.arguments.iter_mut().for_each(|argument| self.expr(argument)),
            _ => {}
        }
    }
}
