//! `MOVE` between elementary items of every category.

use super::Maker;
use super::fields::{Field, MIXED, listed};
use super::pictures::{Numeric, Usage};

fn move_and_show(maker: &Maker, source: &str, targets: &[Field]) {
    maker.state(format!("MOVE {source} TO {}", listed(targets)));
    maker.show(targets);
}

pub fn numbers(maker: &Maker) {
    let numeric = maker.numeric();
    let (source, is_integer) = match maker.within(1..=10) {
        1 | 2 => (maker.fitting(numeric), numeric.scale <= 0),
        3 => (maker.pick(&["ZERO", "0", "1", "-1", "+007"]).to_owned(), true),
        4 => {
            let size = maker.within(1..=9);
            (maker.field(&format!("PIC X({size}) VALUE {}", maker.quoted("0123456789", size))).to_string(), true)
        }
        _ => {
            let field = maker.number_of(numeric);
            maker.show([&field]);
            (field.to_string(), numeric.scale <= 0)
        }
    };
    let target = || match maker.within(1..=8) {
        // Avoided: an unsigned zoned number to a JUSTIFIED item. If it is too long, GnuCOBOL cuts it on the right.
        1 | 2 if is_integer && numeric.usage == Usage::Display && !numeric.is_signed => {
            maker.text("#", maker.within(1..=12))
        }
        1 | 2 if is_integer => maker.text_target(),
        3 if is_integer => maker.field(&maker.edited_text()),
        _ => maker.number_of(maker.numeric_that(|target| numeric.can_move_to(target.usage))),
    };
    move_and_show(maker, &source, &maker.several(2..=3, target));
}

pub fn editing(maker: &Maker) {
    let (clauses, shown) = maker.edited_number();
    let edited = maker.field(&clauses);
    for _ in 0..3 {
        let near = Numeric { is_signed: true, usage: maker.pick(&[Usage::Display, Usage::Packed]), ..shown };
        let numeric = maker.pick(&[near, near, maker.numeric()]);
        let source = if maker.one_in(2) { maker.fitting(numeric) } else { maker.number_of(numeric).to_string() };
        maker.state(format!("MOVE {source} TO {edited} DISPLAY {edited}"));
    }
    // Avoided: de-editing of DB, V and an inserted 0. GnuCOBOL loses the sign and the point, and takes 0 for a digit.
    let may_de_edit = !["DB", "V", "0"].iter().any(|symbol| clauses.contains(symbol));
    let target = match maker.within(1..=8) {
        _ if !may_de_edit => maker.text_target(),
        1 => maker.text_target(),
        2 => maker.edited(),
        3 => maker.number(),
        _ => maker.number_of(Numeric { is_signed: true, ..shown }),
    };
    move_and_show(maker, &edited.to_string(), &[target]);
}

pub fn texts(maker: &Maker) {
    let size = maker.within(1..=12);
    let source = match maker.within(1..=6) {
        1 => maker.figurative(),
        2 => maker.text(MIXED, size).group,
        3 => format!("{}{}", maker.text(MIXED, size), maker.slice(size)),
        4 => {
            let zoned =
                Numeric { digits: size, scale: maker.within(0..=size), usage: Usage::Display, ..maker.integer() };
            format!("{}{}", maker.number_of(zoned), maker.slice(size))
        }
        _ => maker.text_operand(MIXED, size),
    };
    // Avoided: ALL of one character to an edited item, which GnuCOBOL fills without editing.
    let may_edit = !source.starts_with("ALL") || source.len() > "ALL 'A'".len();
    let target = || if may_edit && maker.one_in(3) { maker.field(&maker.edited_text()) } else { maker.text_target() };
    move_and_show(maker, &source, &maker.several(1..=2, target));
    // Avoided: a part of a JUSTIFIED item. GnuCOBOL justifies a literal to the whole item, and stores some of that.
    let part = maker.field("PIC X(9) VALUE ALL '#'");
    maker.state(format!("MOVE {source} TO {part}{}", maker.slice(9)));
    maker.show([&part]);
}
