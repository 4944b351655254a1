//! Intrinsic functions, on arguments for which they are defined.

use super::Maker;
use super::fields::MIXED;
use super::pictures::{Numeric, Usage, literal, run};

/// What `NUMVAL` reads, or with a currency sign and commas what `NUMVAL-C` reads.
fn numeral(maker: &Maker, is_money: bool) -> String {
    let gap = || run(" ", maker.within(0..=2));
    let (before, after) = maker.pick(&[("", ""), ("-", ""), ("+", ""), ("", "-"), ("", "+"), ("", "CR"), ("", "DB")]);
    let thousands = if is_money { maker.pick(&["", "$", "$1,00", "12,34"]) } else { "" };
    let digits = literal(maker.within(0..=9).into(), 0) + &maker.maybe(2, format!(".{}", maker.within(0..=9999)));
    let whole = if is_money { String::new() } else { maker.characters("0123456789", maker.within(0..=8)) };
    let text = format!("{}{before}{}{thousands}{whole}{digits}{}{after}", gap(), gap(), gap());
    maker.field(&format!("PIC X(24) VALUE '{text}'")).to_string()
}

fn call(maker: &Maker) -> String {
    let whole = || maker.number_of(maker.integer());
    let small = |least, most, scale| {
        let numeric = Numeric { digits: 7, scale, is_signed: true, ..maker.integer() };
        maker.holding(numeric, literal(maker.within(least..=most).into(), scale))
    };
    let operand = || if maker.one_in(3) { maker.small_literal() } else { maker.number_of(maker.movable()).to_string() };
    let days = || small(1, 3_000_000, 0);
    match maker.within(1..=16) {
        1..=3 => {
            let name = maker.pick(&["ABS", "INTEGER", "INTEGER", "INTEGER-PART", "SIGN"]);
            let argument = if maker.one_in(4) { maker.formula(1) } else { small(-9999, 9999, 2).to_string() };
            format!("{name}({argument})")
        }
        4..=6 => {
            let names = ["MAX", "MIN", "SUM", "MEAN", "MEDIAN", "MIDRANGE", "RANGE", "ORD-MAX", "ORD-MIN"];
            format!("{}({})", maker.pick(&names), maker.several(2..=4, operand).join(", "))
        }
        7 | 8 => format!("MOD({}, {})", whole(), maker.within(1..=99) * maker.pick(&[1, -1])),
        9 => format!("REM({}, {})", maker.operand(), maker.nonzero()),
        10 => format!("NUMVAL({})", numeral(maker, false)),
        11 => format!("NUMVAL-C({})", numeral(maker, true)),
        12 => format!("{}({})", maker.pick(&["DATE-OF-INTEGER", "DAY-OF-INTEGER"]), days()),
        13 if maker.one_in(2) => format!("INTEGER-OF-DAY({}{:03})", maker.within(1601..=9999), maker.within(1..=365)),
        13 => format!(
            "INTEGER-OF-DATE({}{:02}{:02})",
            maker.within(1601..=2400),
            maker.within(1..=12),
            maker.within(1..=28)
        ),
        14 if maker.one_in(2) => format!("FACTORIAL({})", maker.count(maker.within(0..=15))),
        14 => format!("ORD({})", maker.text_operand(MIXED, 1)),
        15 => format!(
            "{}({})",
            maker.pick(&["SQRT", "SQRT", "LOG", "LOG10", "EXP", "SIN", "COS", "ATAN"]),
            small(1, 9999, 3)
        ),
        _ if maker.one_in(2) => format!("ANNUITY({}, {})", small(0, 200, 3), maker.count(maker.within(1..=60))),
        _ => format!("ABS({} ** {})", small(1, 99999, 2), small(-2000, 2000, 3)),
    }
}

pub fn numeric(maker: &Maker) {
    for _ in 0..2 {
        let roomy =
            Numeric { digits: 18, scale: 6, is_signed: true, usage: maker.pick(&[Usage::Display, Usage::Packed]) };
        let (form, call) = (maker.within(1..=4), call(maker));
        let target = maker.number_of(if form > 1 && maker.one_in(2) { maker.numeric() } else { roomy });
        maker.state(match form {
            1 => format!("MOVE FUNCTION {call} TO {target}"),
            2 => format!("COMPUTE {target} ROUNDED = FUNCTION {call} * {}", maker.small_literal()),
            _ => format!("COMPUTE {target}{} = FUNCTION {call}", maker.maybe(2, " ROUNDED")),
        });
        maker.show([&target]);
    }
}

pub fn textual(maker: &Maker) {
    let size = maker.within(1..=10);
    let text = || maker.text_operand(MIXED, size);
    let padded =
        || maker.field(&format!("PIC X(12) VALUE '{}x{}'", maker.characters("  a", 3), maker.characters("  b", 3)));
    let call = match maker.within(1..=8) {
        1..=3 => {
            let slice = if maker.one_in(3) { maker.slice(size) } else { String::new() };
            format!("{}({}){slice}", maker.pick(&["UPPER-CASE", "LOWER-CASE", "REVERSE"]), text())
        }
        4 | 5 => format!("TRIM({}{})", padded(), maker.pick(&["", " LEADING", " TRAILING"])),
        6 => format!("CHAR({})", maker.count(maker.within(1..=256))),
        7 => format!("{}({}, {})", maker.pick(&["MAX", "MIN"]), text(), text()),
        _ => format!("CONCATENATE({}, FUNCTION REVERSE({}))", text(), text()),
    };
    let (target, length) = (maker.text_target(), maker.counter(0));
    maker.state(format!("DISPLAY '[' FUNCTION {call} ']'"));
    maker.state(format!("MOVE FUNCTION {call} TO {target}"));
    maker.state(format!("COMPUTE {length} = FUNCTION LENGTH(FUNCTION {call})"));
    maker.show([&target, &length]);
}
