//! The arithmetic verbs, with rounding, remainders and size errors.

use super::Maker;
use super::fields::{Field, is_literal, listed};
use super::pictures::{Numeric, literal};

const MODES: [&str; 7] = [
    "AWAY-FROM-ZERO",
    "NEAREST-AWAY-FROM-ZERO",
    "NEAREST-EVEN",
    "NEAREST-TOWARD-ZERO",
    "TOWARD-GREATER",
    "TOWARD-LESSER",
    "TRUNCATION",
];
const GUARDS: [&str; 2] =
    ["\n      ON SIZE ERROR DISPLAY 'size'", "\n      ON SIZE ERROR DISPLAY 'size' NOT ON SIZE ERROR DISPLAY 'fits'"];

impl Maker {
    pub fn operand(&self) -> String {
        if self.one_in(3) { self.small_literal() } else { self.number().to_string() }
    }

    pub fn formula(&self, depth: i32) -> String {
        if depth == 0 {
            return self.operand();
        }
        let side = || match self.within(0..=depth - 1) {
            0 => self.operand(),
            depth if self.one_in(2) => self.formula(depth),
            depth => format!("({})", self.formula(depth)),
        };
        match self.within(1..=12) {
            1 => format!("(- {})", self.number()),
            2 => {
                let (base, mut exponent) = (self.nonzero(), self.count(self.within(0..=4)));
                // Avoided: a literal to the power of a literal, which cobc works out in 64 bits.
                if is_literal(&base) && is_literal(&exponent) {
                    exponent = self.field(&format!("PIC 9 VALUE {exponent}")).to_string();
                }
                format!("({base} ** {exponent})")
            }
            3..=5 => format!("{} / {}", side(), self.nonzero()),
            _ => format!("{} {} {}", side(), self.pick(&["+", "-", "*"]), side()),
        }
    }

    pub fn nonzero(&self) -> String {
        let numeric = self.numeric();
        let is_zero = |value: &String| value.chars().all(|digit| "0.".contains(digit));
        let value = std::iter::repeat_with(|| self.fitting(numeric)).find(|value| !is_zero(value)).unwrap();
        if self.one_in(3) { value } else { self.holding(numeric, value).to_string() }
    }

    pub fn guard(&self) -> &'static str {
        self.maybe(2, self.pick(&GUARDS))
    }

    pub fn rounded(&self) -> String {
        match (self.within(1..=4), self.pick(&MODES)) {
            (1, mode) => format!(" ROUNDED MODE {mode}"),
            (2, _) => " ROUNDED".into(),
            _ => String::new(),
        }
    }

    /// Avoided: a plain ADD or SUBTRACT that may overflow a packed item. GnuCOBOL carries into its unused half byte.
    pub fn rounded_update(&self, may_overflow_packed: bool) -> String {
        let phrase = self.rounded();
        if phrase.is_empty() && may_overflow_packed { " ROUNDED MODE TRUNCATION".into() } else { phrase }
    }

    fn result(&self) -> Field {
        if self.one_in(6) { self.edited() } else { self.number() }
    }

    fn receivers(&self, fields: &[Field], is_unguarded_sum: bool) -> String {
        let receiver = |field: &Field| format!("{field}{}", self.rounded_update(is_unguarded_sum && field.is_packed));
        listed(&fields.iter().map(receiver).collect::<Vec<_>>())
    }
}

pub fn verb(maker: &Maker) {
    let (guard, gives) = (maker.guard(), maker.one_in(2));
    // Avoided: adding to an item whose picture ends in P. GnuCOBOL cuts the operand before it adds.
    let updated = || maker.number_of(maker.numeric_that(|numeric| numeric.scale >= 0));
    let targets = maker.several(1..=2, || if gives { maker.result() } else { updated() });
    let terms = || listed(&maker.several(1..=maker.pick(&[1, 3]), || maker.operand()));
    let divisor = || if guard.is_empty() { maker.nonzero() } else { maker.number().to_string() };
    for _ in 0..maker.within(1..=2) {
        let (head, is_complete) = match maker.within(1..=7) {
            1 | 2 => (format!("ADD {} TO", terms()), false),
            3 | 4 => (format!("SUBTRACT {} FROM", terms()), false),
            5 => (format!("MULTIPLY {} BY", maker.operand()), false),
            6 if gives => (format!("DIVIDE {} BY {} GIVING", maker.operand(), divisor()), true),
            _ => (format!("DIVIDE {} INTO", divisor()), false),
        };
        let giving = if gives && !is_complete { format!(" {} GIVING", maker.operand()) } else { String::new() };
        let is_unguarded_sum = !gives && guard.is_empty() && (head.ends_with("TO") || head.ends_with("FROM"));
        maker.state(format!("{head}{giving} {}{guard}", maker.receivers(&targets, is_unguarded_sum)));
        maker.show(&targets);
    }
}

pub fn compute(maker: &Maker) {
    let (guard, targets) = (maker.guard(), maker.several(1..=2, || maker.result()));
    let mut formula = maker.formula(maker.within(0..=3));
    if !guard.is_empty() && maker.one_in(5) {
        formula = format!("{formula} / {}", maker.number());
    }
    maker.state(format!("COMPUTE {} = {formula}{guard}", maker.receivers(&targets, false)));
    maker.show(&targets);
}

/// Ties and near ties, which random operands seldom give.
pub fn rounding(maker: &Maker) {
    let scale = maker.within(0..=2);
    let target = maker.number_of(Numeric { digits: scale + 3, scale, ..maker.integer() });
    for _ in 0..3 {
        let kept = maker.pick(&[maker.within(0..=999), maker.within(0..=9), 10i32.pow(scale as u32 + 3) - 1]);
        let cut = maker.pick(&[50, 50, 50, 49, 51, 1, 0]);
        let units = (kept * 100 + cut) * maker.pick(&[1, -1]);
        // Avoided: PROHIBITED where only zeros are cut. GnuCOBOL calls that a size error.
        let mode = if cut != 0 && maker.one_in(8) { "PROHIBITED" } else { maker.pick(&MODES) };
        let exact = Numeric { digits: scale + 5, scale: scale + 2, is_signed: true, ..maker.integer() };
        let source = maker.holding(exact, literal(units.into(), scale + 2));
        maker.state(format!("COMPUTE {target} ROUNDED MODE {mode} = {source}{}", GUARDS[0]));
        maker.show([&target]);
    }
}

pub fn remainder(maker: &Maker) {
    let guard = maker.guard();
    let (dividend, divisor) =
        (maker.operand(), if guard.is_empty() { maker.nonzero() } else { maker.number().to_string() });
    let (quotient, rest) = (maker.result(), maker.result());
    let division = maker.pick(&[format!("{dividend} BY {divisor}"), format!("{divisor} INTO {dividend}")]);
    maker.state(format!("DIVIDE {division} GIVING {quotient}{} REMAINDER {rest}{guard}", maker.rounded()));
    maker.show([&quotient, &rest]);
}
