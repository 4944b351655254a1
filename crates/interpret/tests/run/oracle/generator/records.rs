//! Records: layout, first values, `REDEFINES`, subscripts, group moves, `INITIALIZE` and `CORRESPONDING`.

use super::Maker;
use super::fields::{MIXED, listed};
use super::pictures::{Numeric, Usage};

/// A named item of a record, with the size of each table around it.
#[derive(Clone)]
struct Member {
    name: String,
    tables: Vec<i32>,
    is_numeric: bool,
}

impl Member {
    fn reference(&self, maker: &Maker) -> String {
        let subscript = |&size: &i32| match maker.within(1..=size) {
            at if maker.one_in(4) => format!("{} + 1", maker.counter(at - 1)),
            at => maker.count(at),
        };
        let subscripts: Vec<_> = self.tables.iter().map(subscript).collect();
        if subscripts.is_empty() { self.name.clone() } else { format!("{}({})", self.name, subscripts.join(", ")) }
    }
}

/// The clauses of an elementary item, and whether it is numeric.
fn elementary(maker: &Maker, has_value: bool) -> (String, bool) {
    let (numeric, size) = (maker.movable(), maker.within(1..=5));
    let (clauses, value, is_numeric) = match maker.within(1..=10) {
        1 => (maker.edited_number().0, None, false),
        2 => (maker.edited_text(), None, false),
        3 => (format!("PIC A({size})"), Some(maker.quoted("ABC ", size)), false),
        4 => (format!("PIC X({size})"), Some(maker.figurative()).filter(|_| size > 2), false),
        5 => (
            format!("PIC X({size}){}", maker.maybe(2, " JUSTIFIED")),
            Some(maker.quoted(MIXED, maker.within(1..=size))),
            false,
        ),
        _ => (maker.clauses(numeric), Some(maker.fitting(numeric)), true),
    };
    (clauses + &value.filter(|_| has_value).map(|value| format!(" VALUE {value}")).unwrap_or_default(), is_numeric)
}

fn children(maker: &Maker, level: i32, tables: &[i32], members: &mut Vec<Member>) {
    for _ in 0..maker.within(2..=3) {
        let (name, mut tables) = (maker.name("M"), tables.to_vec());
        let mut head = format!("{}{level:02} {name}", " ".repeat(level as usize / 2));
        let repeats = maker.one_in(4);
        if repeats {
            tables.push(maker.within(2..=3));
            head += &format!(" OCCURS {}", tables[tables.len() - 1]);
        }
        let mut is_numeric = false;
        match maker.within(1..=12) {
            1..=3 if level < 15 => {
                maker.declare(head);
                children(maker, level + 5, &tables, members);
            }
            4 => {
                // Avoided: a FILLER with a separate sign. GnuCOBOL's INITIALIZE does not pass over it.
                let clauses = elementary(maker, !maker.one_in(3)).0.replace(" SEPARATE", "");
                maker.declare(format!("{} {clauses}", head.replace(&name, "FILLER")));
                continue;
            }
            5 if !repeats => {
                maker.declare(format!("{head} PIC X(6) VALUE {}", maker.quoted("0123456789", 6)));
                let other = Member { name: maker.name("M"), tables: tables.clone(), is_numeric: true };
                let picture = maker.pick(&["9(6)", "S9(4)V99", "S9(5) COMP-3", "9(8) COMP", "S9(4) COMP-5"]);
                maker.declare(format!("{} REDEFINES {name} PIC {picture}", head.replace(&name, &other.name)));
                members.push(other);
            }
            6 => {
                let (shared, picture) =
                    maker.pick(&[("COMP-3", "S9(4)"), ("COMP", "9(5)"), ("SIGN LEADING SEPARATE", "S99")]);
                maker.declare(format!("{head} {shared}. {} {} PIC {picture} VALUE 12", level + 5, maker.name("M")));
            }

            _ => {
                let clauses;
                (clauses, is_numeric) = elementary(maker, !maker.one_in(4));
                maker.declare(format!("{head} {clauses}"));
            }
        }
        members.push(Member { name, tables, is_numeric });
    }
}

fn initialize(maker: &Maker, target: &str) -> String {
    let replacements = [
        format!("NUMERIC BY {}", maker.small_literal()),
        format!("ALPHANUMERIC BY {}", maker.quoted(MIXED, 2)),
        format!("NUMERIC-EDITED BY {}", maker.within(0..=9)),
        "ALPHABETIC BY 'Q'".into(),
        "ALPHANUMERIC-EDITED BY 'ED'".into(),
    ];
    let first = maker.within(0..=4) as usize;
    let replacing = format!(" REPLACING {}", listed(&replacements[first..5.min(first + maker.within(1..=3) as usize)]));
    let phrases = ["", "", " ALL TO VALUE", &replacing, &replacing, &format!("{replacing} THEN TO DEFAULT")];
    format!("INITIALIZE {target}{}{}", maker.maybe(3, " WITH FILLER"), maker.pick(&phrases))
}

pub fn nested(maker: &Maker) {
    let record = maker.name("R");
    let mut members = Vec::new();
    maker.declare(format!("01 {record}"));
    children(maker, 5, &[], &mut members);
    members.push(Member { name: record.clone(), tables: Vec::new(), is_numeric: false });
    maker.state(format!("DISPLAY {record} '|' FUNCTION LENGTH({record})"));
    for _ in 0..2 {
        let member = maker.pick(&members);
        let reference = member.reference(maker);
        match maker.within(1..=5) {
            1 | 2 if member.is_numeric => {
                maker.state(format!("MOVE {} TO {reference}", maker.number_of(maker.movable())))
            }
            1 => maker.state(format!("MOVE {} TO {reference}", maker.text(MIXED, maker.within(1..=9)).group)),
            2 | 3 => {
                let copy = maker.text(MIXED, maker.within(1..=20)).group;
                maker.state(format!("MOVE {reference} TO {copy} DISPLAY {copy}"));
                continue;
            }
            4 => maker.state(initialize(maker, &reference)),
            _ => maker.state(format!("MOVE ALL '7' TO {record} {}", initialize(maker, &record))),
        }
        maker.state(format!("DISPLAY {record}"));
    }
}

/// Slack bytes have no first value, so the record is filled first.
pub fn synchronized(maker: &Maker) {
    let record = maker.name("R");
    maker.declare(format!("01 {record}"));
    maker.state(format!("MOVE ALL '#' TO {record}"));
    for _ in 0..maker.within(1..=3) {
        let name = maker.name("M");
        let binary = Numeric { usage: maker.pick(&[Usage::Binary, Usage::Native]), ..maker.integer() };
        maker.declare(format!("  05 FILLER PIC X({}). 05 {name} {} SYNC", maker.within(1..=4), maker.clauses(binary)));
        maker.state(format!("MOVE {} TO {name}", maker.fitting(binary)));
    }
    maker.state(format!("DISPLAY {record}"));
}

pub fn corresponding(maker: &Maker) {
    let names = maker.several(3..=4, || maker.name("M"));
    let inner = maker.name("M");
    let record = || {
        let record = maker.name("R");
        maker.declare(format!("01 {record}"));
        let is_nested = !maker.one_in(3);
        for (at, name) in names.iter().enumerate() {
            let level = if is_nested && at == names.len() - 1 { format!("05 {inner}. 10") } else { "05".into() };
            let (numeric, occurs) = (maker.movable(), if at > 0 { maker.maybe(5, " OCCURS 2") } else { "" });
            maker.declare(format!(
                "  {level} {name}{occurs} {} VALUE {}",
                maker.clauses(numeric),
                maker.fitting(numeric)
            ));
        }
        record
    };
    let (from, to, guard) = (record(), record(), maker.guard());
    maker.state(match maker.within(1..=3) {
        1 => format!("MOVE CORRESPONDING {from} TO {to}"),
        2 => format!("ADD CORRESPONDING {from} TO {to}{}{guard}", maker.rounded_update(guard.is_empty())),
        _ => format!("SUBTRACT CORR {from} FROM {to}{}{guard}", maker.rounded_update(guard.is_empty())),
    });
    maker.state(format!("DISPLAY {to}"));
}
