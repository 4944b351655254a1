//! Tables of variable length, indexes, `SEARCH` and `SEARCH ALL`.

use super::Maker;
use super::fields::MIXED;
use super::pictures::Numeric;

pub fn variable(maker: &Maker) {
    let (record, entry, most) = (maker.name("R"), maker.name("M"), maker.within(2..=6));
    let (is_inside, size) = (maker.one_in(2), maker.within(1..=3));
    let count = if is_inside { maker.name("M") } else { maker.counter(most).to_string() };
    let head = if is_inside { format!("{count} PIC 9 VALUE {most}") } else { "FILLER PIC X".into() };
    maker.declare(format!("01 {record}. 05 {head}"));
    maker.declare(format!("  05 {entry} PIC X({size}) OCCURS 0 TO {most} DEPENDING ON {count}"));
    maker.state(format!("MOVE ALL '{most}' TO {record}"));
    for _ in 0..2 {
        let (length, other) = (maker.within(0..=most), maker.text(MIXED, maker.within(1..=20)));
        maker.state(format!("MOVE {length} TO {count} DISPLAY {record} '|' FUNCTION LENGTH({record})"));
        maker.state(match maker.within(1..=5) {
            1 if length > 0 => format!("MOVE {other} TO {entry}({})", maker.count(maker.within(1..=length))),
            2 => format!("MOVE '{}{}' TO {record}", maker.within(0..=most), maker.characters(MIXED, 9)),
            3 => format!("STRING {record} '<' DELIMITED SIZE INTO {other}"),
            4 if !is_inside => format!("INSPECT {record} REPLACING CHARACTERS BY '='"),
            _ => format!("MOVE {record} TO {other}"),
        });
        maker.state(format!("MOVE {most} TO {count} DISPLAY {record} '|' {other}"));
    }
}

pub fn search(maker: &Maker) {
    let [record, entry, major, minor, index] = ["R", "M", "M", "M", "I"].map(|prefix| maker.name(prefix));
    let (size, descends) = (maker.within(1..=7), maker.one_in(3));
    let used = if maker.one_in(3) { maker.within(1..=size) } else { size };
    let extent =
        if used < size { format!("1 TO {size} DEPENDING ON {}", maker.counter(used)) } else { size.to_string() };
    let order = if descends { "DESCENDING" } else { "ASCENDING" };
    let keys = format!("{order} {major} ASCENDING {minor}");
    maker.declare(format!("01 {record}. 05 {entry} OCCURS {extent} {keys} INDEXED BY {index}"));
    maker.declare(format!("  10 {major} {}", maker.clauses(Numeric { digits: 3, is_signed: true, ..maker.integer() })));
    maker.declare(format!("  10 {minor} PIC XX"));

    // No two rows have the same keys, for then SEARCH ALL may find either.
    let mut rows: Vec<_> = (0..used).map(|at| (maker.within(-2..=3), char::from(b'A' + at as u8))).collect();
    rows.sort_by_key(|&(number, letter)| (if descends { -number } else { number }, letter));
    for (at, (number, letter)) in (1..).zip(&rows) {
        maker.state(format!("MOVE {number} TO {major}({at}) MOVE '{letter}' TO {minor}({at})"));
    }
    let (found, (number, letter)) = (maker.counter(0), maker.pick(&rows));
    let number = number + maker.maybe(4, 1);
    let (at_end, hit) = ("\n      AT END DISPLAY 'none'\n     ", format!("SET {found} TO {index}"));
    if maker.one_in(2) {
        maker.state(format!(
            "SEARCH ALL {entry}{at_end} WHEN {major}({index}) = {number} AND {minor}({index}) = '{letter}' {hit}"
        ));
    } else {
        // Avoided: a VARYING item that does not start as the index does. GnuCOBOL copies the index to it.
        let start = maker.within(1..=used);
        let (steps, relation) = (maker.counter(start), maker.pick(&["=", ">", "<="]));
        maker.state(format!("SET {index} TO {}", maker.count(start)));
        if maker.one_in(3) {
            maker.state(format!("SET {index} UP BY 2 SET {index} DOWN BY {}", maker.count(2)));
        }
        maker.state(format!(
            "SEARCH {entry}{}{at_end} WHEN {major}({index}) {relation} {number} {hit}\n      \
             WHEN {minor}({index}) = '{letter}' DISPLAY {entry}({index})",
            maker.maybe(3, format!(" VARYING {steps}"))
        ));
        maker.show([&steps]);
    }
    maker.show([&found]);
}
