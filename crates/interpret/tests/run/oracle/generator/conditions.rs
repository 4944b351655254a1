//! Comparisons within and across categories, and class, sign and level 88 conditions.

use super::Maker;
use super::fields::MIXED;
use super::pictures::{Numeric, Usage, literal};

/// Prints whether the left is less than, equal to or greater than the right, each by a test of its own.
fn compare(maker: &Maker, left: &str, right: &str) {
    let (left, right) = maker.pick(&[(left, right), (right, left)]);
    for relations in [["<", ">=", "NOT <"], ["=", "NOT =", "="], [">", "<=", "<="]] {
        decide(maker, &format!("{left} {} {right}", maker.pick(&relations)));
    }
}

fn decide(maker: &Maker, condition: &str) {
    maker.state(format!("IF {condition} DISPLAY 'yes' ELSE DISPLAY 'no'"));
}

pub fn tests(maker: &Maker) {
    let (numeric, size) = (maker.numeric(), maker.within(1..=5));
    let value = maker.fitting(numeric);
    match maker.within(1..=10) {
        1 => {
            let left = maker.numeric();
            let (field, right) = (maker.number_of(left), maker.operand());
            // Avoided: a negative literal that is longer than the item. cobc decides the test itself, without the sign.
            let is_longer = right.find('.').unwrap_or(right.len()) as i32 - 1 > left.digits - left.scale;
            compare(maker, &field.to_string(), if is_longer { right.trim_start_matches('-') } else { &right });
        }
        2 | 3 => {
            let wider = Numeric { digits: 18, scale: numeric.scale.clamp(0, 9), is_signed: true, ..maker.integer() };
            let near = maker.pick(&[value.clone(), value.clone(), maker.fitting(numeric)]);
            let other = if numeric.digits > 9 || numeric.scale > 9 || maker.one_in(2) {
                near
            } else {
                maker.holding(wider, near).to_string()
            };
            compare(maker, &maker.holding(numeric, value).to_string(), &other);
        }
        4 => compare(maker, &format!("{} + {}", maker.number(), maker.formula(1)), &maker.operand()),
        5 => {
            let other =
                if maker.one_in(2) { maker.figurative() } else { maker.text_operand("A0 ", maker.within(1..=5)) };
            compare(maker, &maker.text("A0 ", size).to_string(), &other);
        }
        6 => {
            let digits = maker.characters("019", size);
            let zoned = Numeric { digits: size, usage: Usage::Display, ..maker.integer() };
            let sign = if zoned.is_signed { maker.maybe(3, "-") } else { "" };
            let number = if maker.one_in(4) {
                digits.clone()
            } else {
                maker.holding(zoned, format!("{sign}{digits}")).to_string()
            };
            let text = maker.pick(&[digits, maker.characters("019 A", size)]);
            let text = maker.field(&format!("PIC X({}) VALUE '{text}'", size + maker.within(0..=1)));
            compare(maker, &number, &maker.pick(&[text.to_string(), text.group]));
        }
        7 => {
            let edited = maker.edited();
            let copy = maker.text(MIXED, maker.within(1..=14));
            maker.state(format!("MOVE {} TO {edited} MOVE {edited} TO {copy}", maker.small_literal()));
            compare(maker, &edited.to_string(), &maker.pick(&[copy.to_string(), "SPACES".into(), "ZERO".into()]));
        }
        8 => {
            let text = maker.text(maker.pick(&["0189", "AZ ", "az ", "Aaz", MIXED]), size);
            for class in ["NUMERIC", "ALPHABETIC", maker.pick(&["ALPHABETIC-UPPER", "ALPHABETIC-LOWER"])] {
                decide(maker, &format!("{text} IS {}{class}", maker.maybe(4, "NOT ")));
            }
        }
        9 => {
            let number = maker.holding(numeric, value);
            decide(maker, &format!("{number} IS {}", maker.pick(&["POSITIVE", "NEGATIVE", "ZERO", "NOT ZERO"])));
            if matches!(numeric.usage, Usage::Display | Usage::Packed) {
                maker.state(format!("MOVE {} TO {}(1:1)", maker.quoted("0159 A+-q", 1), number.group));
                decide(maker, &format!("{number} IS NUMERIC"));
            }
        }
        _ => {
            let (name, scale) = (maker.name("C"), maker.within(0..=2));
            let near = |range| literal(maker.within(range).into(), scale);
            let number = maker.holding(Numeric { digits: 3, scale, is_signed: true, ..maker.integer() }, near(-5..=5));
            maker.declare(format!("  88 {name} VALUE {} {} THRU {}", near(-5..=5), near(-3..=0), near(1..=3)));
            decide(maker, &name);
            decide(maker, &format!("{number} > {} AND < {} OR {}", near(-5..=0), near(0..=5), near(-5..=5)));
            maker.state(format!("SET {name} TO TRUE"));
            maker.show([&number]);
        }
    }
}
