//! `STRING`, `UNSTRING` and `INSPECT`. Their alphabets are small, so that patterns match and overlap.

use super::Maker;
use super::fields::listed;
use super::pictures::{Numeric, Usage};

const FEW: &str = "AAB, 0";

fn overflow(maker: &Maker) -> &'static str {
    maker.maybe(2, "\n      ON OVERFLOW DISPLAY 'over' NOT ON OVERFLOW DISPLAY 'room'")
}

fn pattern(maker: &Maker, size: i32) -> String {
    if size == 1 && maker.one_in(4) { maker.pick(&["SPACE", "ZERO"]).into() } else { maker.text_operand(FEW, size) }
}

fn short_pattern(maker: &Maker) -> String {
    pattern(maker, maker.pick(&[1, 1, 2]))
}

fn zoned(maker: &Maker) -> Numeric {
    Numeric { usage: Usage::Display, ..maker.integer() }
}

pub fn string(maker: &Maker) {
    let size = maker.within(1..=20);
    let (target, pointer) = (maker.text("#", size), maker.counter(maker.within(0..=size + 1)));
    let source = || match maker.within(1..=8) {
        1 => maker.number_of(Numeric { is_signed: false, ..zoned(maker) }).to_string(),
        2 => format!("{}{}", maker.text(FEW, 8), maker.slice(8)),
        3 => short_pattern(maker),
        _ => maker.text_operand(FEW, maker.within(1..=7)),
    };
    let delimiter = || if maker.one_in(3) { "SIZE".into() } else { short_pattern(maker) };
    let parts =
        maker.several(1..=3, || format!("{} DELIMITED BY {}", listed(&maker.several(1..=2, source)), delimiter()));
    let with_pointer = maker.maybe(2, format!(" WITH POINTER {pointer}"));
    maker.state(format!("STRING {}\n      INTO {target}{with_pointer}{}", parts.join("\n      "), overflow(maker)));
    maker.show([&target, &pointer]);
}

pub fn unstring(maker: &Maker) {
    let (size, is_digits) = (maker.within(1..=16), maker.one_in(4));
    let source =
        maker.field(&format!("PIC X({size}) VALUE {}", maker.quoted(if is_digits { "01279," } else { FEW }, size)));
    let mut delimiters = maker.several(0..=2, || format!("{}{}", maker.maybe(2, "ALL "), short_pattern(maker)));
    if is_digits {
        delimiters = vec![format!("{}','", maker.maybe(2, "ALL "))];
    }
    let mut statement = format!("UNSTRING {source}");
    if !delimiters.is_empty() {
        statement += &format!(" DELIMITED BY {}", delimiters.join(" OR "));
    }
    let mut shown = Vec::new();
    let mut phrase = |words: &str, field| {
        let phrase = format!(" {words}{field}");
        shown.push(field);
        phrase
    };
    statement += " INTO";
    for _ in 0..maker.within(1..=3) {
        statement += &phrase("\n      ", if is_digits { maker.number_of(zoned(maker)) } else { maker.text_target() });
        if !delimiters.is_empty() && maker.one_in(3) {
            statement += &phrase("DELIMITER IN ", maker.text_target());
        }
        if !delimiters.is_empty() && maker.one_in(3) {
            statement += &phrase("COUNT IN ", maker.counter(77));
        }
    }
    if maker.one_in(2) {
        statement += &phrase("WITH POINTER ", maker.counter(maker.within(0..=size + 1)));
    }
    if maker.one_in(2) {
        statement += &phrase("TALLYING IN ", maker.counter(maker.within(0..=5)));
    }
    maker.state(statement + overflow(maker));
    maker.show(&shown);
}

fn bounds(maker: &Maker) -> String {
    let bound = |word| if maker.one_in(4) { format!(" {word} {}", short_pattern(maker)) } else { String::new() };
    bound("BEFORE") + &bound("AFTER")
}

pub fn inspect(maker: &Maker) {
    if maker.one_in(8) {
        let (number, tally) = (maker.number_of(zoned(maker)), maker.counter(0));
        let digit = || maker.quoted("0159", 1);
        maker.state(format!("INSPECT {number} TALLYING {tally} FOR ALL {} REPLACING ALL {} BY '3'", digit(), digit()));
        return maker.show([&number, &tally]);
    }
    let size = maker.within(1..=16);
    let subject = maker.text(FEW, size);
    let mut statement = format!("INSPECT {subject}{}", if maker.one_in(6) { maker.slice(size) } else { String::new() });
    let form = maker.within(1..=6);
    let tallies = if form <= 3 { maker.several(1..=2, || maker.counter(maker.within(0..=3))) } else { Vec::new() };
    for (at, tally) in tallies.iter().enumerate() {
        let phrase = || match maker.pick(&["CHARACTERS", "ALL", "ALL", "LEADING", "LEADING"]) {
            "CHARACTERS" => format!("CHARACTERS{}", bounds(maker)),
            kind => format!("{kind} {}{}", short_pattern(maker), bounds(maker)),
        };
        // Avoided: ALL or LEADING straight after CHARACTERS, which cobc refuses.
        let mut phrases = maker.several(1..=2, phrase);
        phrases.sort_by_key(|phrase| phrase.starts_with("CHARACTERS"));
        statement += &format!("{}\n      {tally} FOR {}", if at == 0 { " TALLYING" } else { "" }, listed(&phrases));
    }
    if (3..=5).contains(&form) {
        let phrase = || match (maker.pick(&["CHARACTERS", "ALL", "ALL", "LEADING", "FIRST"]), maker.pick(&[1, 1, 2])) {
            ("CHARACTERS", _) => format!("CHARACTERS BY '='{}", bounds(maker)),
            (kind, size) => {
                format!("{kind} {} BY {}{}", pattern(maker, size), maker.text_operand("xyAB", size), bounds(maker))
            }
        };
        statement += &format!("\n      REPLACING {}", maker.several(1..=3, phrase).join("\n      "));
    }
    if form == 6 {
        let from = maker.pick(&["A", "AB", "BA0", " ,", "0, BA"]);
        statement +=
            &format!(" CONVERTING '{from}' TO {}{}", maker.text_operand("xyAB", from.len() as i32), bounds(maker));
    }
    maker.state(statement);
    maker.show(tallies.iter().chain([&subject]));
}
