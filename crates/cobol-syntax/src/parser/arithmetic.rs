//! The statements that give items a value: moves, arithmetic, `INITIALIZE` and `SET`.

use super::Parser;
use crate::tree::{Arithmetic, Category, Expr, Initialize, Rounding, Setting, StatementKind, Target, Verb};

impl Parser<'_> {
    fn corresponding(&mut self) -> bool {
        self.eat_any(&["CORRESPONDING", "CORR"]).is_some()
    }

    pub(super) fn move_statement(&mut self) -> Option<StatementKind> {
        let is_corresponding = self.corresponding();
        let from = self.operand()?;
        self.expect("TO")?;
        Some(StatementKind::Move { from, to: self.references()?, is_corresponding })
    }

    pub(super) fn arithmetic(&mut self, verb: &str) -> Option<StatementKind> {
        let is_corresponding = self.corresponding();
        let operands = self.operands()?;
        let joint = self.eat_any(&["TO", "FROM", "BY", "INTO"]);
        let verb = match (verb, joint) {
            ("ADD", Some("TO") | None) => Verb::Add,
            ("SUBTRACT", Some("FROM")) => Verb::Subtract,
            ("MULTIPLY", Some("BY")) => Verb::Multiply,
            ("DIVIDE", Some("INTO")) => Verb::DivideInto,
            ("DIVIDE", Some("BY")) => Verb::DivideBy,
            _ => return None,
        };
        let others = if joint.is_some() { self.targets()? } else { Vec::new() };
        let giving = self.after("GIVING", Self::targets)?.unwrap_or_default();
        let remainder = self.after("REMAINDER", Self::reference)?;
        let arithmetic = Arithmetic { verb, is_corresponding, operands, others, giving, remainder };
        (joint.is_some() || !arithmetic.giving.is_empty()).then(|| StatementKind::Arithmetic(Box::new(arithmetic)))
    }

    pub(super) fn compute(&mut self) -> Option<StatementKind> {
        let targets = self.targets()?;
        self.eat_any(&["=", "EQUAL", "EQUALS"])?;
        self.eat("TO");
        Some(StatementKind::Compute { targets, value: self.expression()? })
    }

    fn targets(&mut self) -> Option<Vec<Target>> {
        self.several(Self::is_operand_ahead, |parser| {
            Some(Target { item: parser.operand()?, rounding: parser.after("ROUNDED", Self::rounding)? })
        })
    }

    fn rounding(&mut self) -> Option<Rounding> {
        if !self.eat("MODE") {
            return Some(Rounding::NearestAwayFromZero);
        }
        self.eat("IS");
        Some(match self.advance()?.text.as_str() {
            "NEAREST-AWAY-FROM-ZERO" => Rounding::NearestAwayFromZero,
            "NEAREST-EVEN" => Rounding::NearestEven,
            "NEAREST-TOWARD-ZERO" => Rounding::NearestTowardZero,
            "AWAY-FROM-ZERO" => Rounding::AwayFromZero,
            "TOWARD-GREATER" => Rounding::TowardGreater,
            "TOWARD-LESSER" => Rounding::TowardLesser,
            "TRUNCATION" => Rounding::Truncation,
            "PROHIBITED" => Rounding::Prohibited,
            _ => return None,
        })
    }

    pub(super) fn initialize(&mut self) -> Option<StatementKind> {
        let is_target = |parser: &Self| parser.is_name_ahead() && !matches!(parser.word(), "DEFAULT" | "NATIONAL");
        let mut initialize = Initialize { targets: self.several(is_target, Self::reference)?, ..Initialize::default() };
        initialize.with_filler = self.eat_after("WITH", "FILLER");
        while let Some(category) = self.category() {
            initialize.to_value.push(category);
        }
        if !initialize.to_value.is_empty() {
            self.eat_after("TO", "VALUE").then_some(())?;
        }
        if self.eat_after("THEN", "REPLACING") {
            while let Some(category) = self.category() {
                self.eat("DATA");
                self.expect("BY")?;
                initialize.replacing.push((category, self.operand()?));
            }
            initialize.replacing.first()?;
        }
        initialize.to_default = self.eat_all(&["THEN", "TO", "DEFAULT"]) || self.eat_after("TO", "DEFAULT");
        Some(StatementKind::Initialize(Box::new(initialize)))
    }

    fn category(&mut self) -> Option<Category> {
        let category = match self.word() {
            "ALL" => Category::All,
            "ALPHABETIC" => Category::Alphabetic,
            "ALPHANUMERIC" => Category::Alphanumeric,
            "ALPHANUMERIC-EDITED" => Category::AlphanumericEdited,
            "NUMERIC" => Category::Numeric,
            "NUMERIC-EDITED" => Category::NumericEdited,
            "NATIONAL" | "NATIONAL-EDITED" | "DBCS" | "EGCS" => Category::National,
            _ => return None,
        };
        self.at += 1;
        Some(category)
    }

    pub(super) fn set(&mut self) -> Option<StatementKind> {
        self.several(Self::is_name_ahead, Self::setting).map(StatementKind::Set)
    }

    fn setting(&mut self) -> Option<(Vec<Expr>, Setting)> {
        let is_environment = !self.declared.contains("ENVIRONMENT") && self.eat("ENVIRONMENT");
        let targets = self.operands()?;
        let setting = match self.eat_any(&["TO", "UP", "DOWN"])? {
            "UP" => Setting::UpBy(self.after("BY", Self::expression)??),
            "DOWN" => Setting::DownBy(self.after("BY", Self::expression)??),
            _ if is_environment => Setting::Environment(self.operand()?),
            _ => match self.eat_any(&["TRUE", "FALSE", "ON", "OFF", "ENTRY", "SIZE"]) {
                Some(word @ ("TRUE" | "FALSE")) => Setting::Truth(word == "TRUE"),
                Some("ENTRY") => Setting::To(Expr::EntryOf(Box::new(self.operand()?))),
                Some("SIZE") => Setting::To(Expr::LengthOf(Box::new(self.after("OF", Self::operand)??))),
                Some(word) => Setting::Switch(word == "ON"),
                None => Setting::To(self.expression()?),
            },
        };
        Some((targets, setting))
    }
}
