//! The value that a field has until the search needs another: valid for its picture, and like what its name suggests.

use shallflow_exact::{Category, Usage};
use shallflow_interpret::Page;

use crate::layout::Leaf;
use crate::library::{Cast, Field};

/// The parts of names that choose a date other than [`USUAL_DATE`].
const DATES: [(&[&str], [u32; 3]); 3] = [
    (&["DOB", "BIRTH"], [1970, 5, 20]),
    (&["START", "OPEN", "ISSUE", "FROM", "EFF", "BEGIN", "ADMI"], [2020, 1, 10]),
    (&["EXP", "END", "MATUR"], [2027, 10, 25]),
];
const USUAL_DATE: [u32; 3] = [2024, 3, 15];

const TEXTS: [(&[&str], &[&str]); 8] = [
    (&["FIRST", "FNAM", "MIDDLE", "MNAM"], &["MARY", "JOHN", "ANNE"]),
    (&["NAME", "NAM"], &["SMITH", "TAYLOR", "WALKER"]),
    (&["MAIL"], &["MARY@EXAMPLE.COM"]),
    (&["CITY", "TOWN"], &["ALBANY", "DENVER"]),
    (&["STATE"], &["NY"]),
    (&["COUNTRY", "CTRY"], &["USA"]),
    (&["ADDR", "STREET"], &["12 HIGH STREET", "7 MILL LANE"]),
    (&["AMT", "AMOUNT", "BAL", "LIM", "PRICE"], &["150.00", "240.00", "75.00"]),
];
const NUMBERED: &[&str] = &["ID", "NUM", "NO", "NBR", "KEY", "CD", "CODE", "ZIP", "SSN", "PHONE", "ACCT", "TYP"];

/// Fills `bytes`, which these leaves describe. Records of one file differ by their `ordinal`, and their keys rise.
pub fn fill(cast: &Cast, leaves: &[Leaf], ordinal: u32, bytes: &mut [u8]) {
    for (index, leaf) in leaves.iter().enumerate() {
        let Some(target) = bytes.get_mut(leaf.offset..leaf.end()) else { break };
        let field = cast.field(leaf.field);
        let value = match described_text(cast, &field, &leaves[index + 1..]) {
            _ if leaf.part.is_some() => None,
            Some(length) if field.is_number() => cast.page.with_number(field.item(), length as i128, 0),
            Some(_) => Some(vec![0]),
            None => sample(cast.page, &field, ordinal + leaf.subscripts.iter().map(|at| at - 1).sum::<u32>()),
        };
        match value {
            Some(value) if value.len() == target.len() => target.copy_from_slice(&value),
            _ => target.fill(cast.page.space()),
        }
    }
}

/// The length of the text whose length or flag this is, on a screen or in a column of varying length.
pub fn described_text(cast: &Cast, field: &Field, following: &[Leaf]) -> Option<usize> {
    if field.item().level == 49 && field.is_number() {
        return following.first().map(|text| text.size.min(12));
    }
    let stem = field.name().strip_suffix(['L', 'F']).filter(|_| field.item().size <= 2)?;
    let is_text = |leaf: &&Leaf| cast.field(leaf.field).name().strip_prefix(stem) == Some("I");
    following.iter().take(3).find(is_text).map(|text| text.size)
}

/// `None` for spaces.
pub fn sample(page: Page, field: &Field, ordinal: u32) -> Option<Vec<u8>> {
    let (unit, item, name) = (field.unit(), field.item(), field.name());
    let form = item.field.as_ref()?;
    if form.usage == Usage::Pointer {
        return Some(vec![0; item.size as usize]);
    }
    let states = item.conditions.iter().flat_map(|state| &unit[*state].values).map(|range| &range.from);
    // A lone state is the exception, and blanks are seldom data.
    let is_data = |value: &&shallflow_exact::Expr| !matches!(value, shallflow_exact::Expr::Figurative(_));
    if let Some(state) = states.clone().find(is_data).filter(|_| states.count() > 1) {
        return page.with_constant(item, state);
    }
    if let Some(value) = item.value.as_ref().filter(|_| name.is_empty()) {
        return page.with_constant(item, value);
    }
    let variety = name.bytes().fold(7u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) >> 3;
    if matches!(form.category(), Some(Category::Numeric | Category::NumericEdited)) {
        let (digits, scale, _) = field.digits().unwrap_or((5, 2, true));
        let (units, scale) = number(name, digits, scale, variety, ordinal);
        return page.with_number(item, units, scale);
    }
    let size = item.size as usize;
    let mut text =
        Some(name).filter(|name| !name.is_empty()).map(|name| text(name, size, variety, ordinal))?.into_bytes();
    text.retain(u8::is_ascii);
    text.truncate(size);
    let mut bytes = vec![page.space(); size];
    bytes[..text.len()].copy_from_slice(&page.bytes(&text));
    Some(bytes)
}

fn has(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

/// A date or a part of one, in so many characters.
fn date(name: &str, size: usize) -> Option<String> {
    let [year, month, day] = DATES.iter().find(|(parts, _)| has(name, parts)).map_or(USUAL_DATE, |(_, date)| *date);
    let last = name.rsplit('-').next().unwrap_or(name);
    let is_date = has(name, &["DATE", "DT", "DOB", "YMD"]) && !name.contains("UPDATE");
    Some(match size {
        4 if has(last, &["YEAR", "YY", "YR"]) => year.to_string(),
        2 if has(last, &["YEAR", "YY", "YR"]) => format!("{:02}", year % 100),
        2 if has(last, &["MM", "MON"]) || last == "MO" => format!("{month:02}"),
        2 if has(last, &["DD", "DAY"]) && !last.contains("DAYS") || last == "DA" => format!("{day:02}"),
        2 if last == "CC" => (year / 100).to_string(),
        6 if is_date => format!("{:02}{month:02}{day:02}", year % 100),
        8 if is_date => format!("{year}{month:02}{day:02}"),
        10 if is_date => format!("{year}-{month:02}-{day:02}"),
        26 => format!("{year}-{month:02}-{day:02}-10.30.00.000000"),
        6 if name.contains("TIME") => "103000".to_owned(),
        _ => return None,
    })
}

/// Its units, and their scale.
fn number(name: &str, digits: u32, scale: i32, variety: u32, ordinal: u32) -> (i128, i32) {
    if let Some(date) = date(name, digits as usize).and_then(|date| date.parse().ok()).filter(|_| scale == 0) {
        return (date, 0);
    }
    let (whole, step) = (digits as i32 - scale, i128::from(variety % 8));
    let ordinal = i128::from(ordinal);
    match (whole, scale) {
        (3.., _) if has(name, &["HGT", "HEIGHT"]) => (170, 0),
        (3.., _) if has(name, &["WGT", "WEIGHT"]) && scale < 3 => (70, 0),
        (..=0, _) => (2 + step, 1 - whole),
        (..=2, 1..) | (_, 4..) => (110 + 5 * step + ordinal % 10 * 10, 2),
        (_, 1..) => (120 + 10 * step + ordinal % 16 * 50, 0),
        (1, _) => (1, 0),
        (5.., _) if has(name, NUMBERED) => (10i128.pow(whole.min(9) as u32 - 1) + 100 * step + 1 + ordinal, 0),
        (5.., _) if has(name, TEXTS[7].0) => (1200 + 100 * step + 50 * ordinal, 0),
        _ => (2 + step + ordinal % 80, (-scale).max(0).wrapping_neg()),
    }
}

fn text(name: &str, size: usize, variety: u32, ordinal: u32) -> String {
    if let Some(date) = date(name, size) {
        return date;
    }
    if size == 1 {
        return if has(name, &["FLAG", "FLG", "IND", "SW"]) { "N" } else { "1" }.to_owned();
    }
    match TEXTS.iter().find(|(parts, _)| has(name, parts)) {
        Some((_, texts)) => texts[(variety + ordinal) as usize % texts.len()].to_owned(),
        None if size <= 4 || size <= 20 && has(name, NUMBERED) => {
            let (width, step) = (size.min(9) as u32, u64::from(variety % 8));
            let number = 10u64.pow(width - 1) + if size > 3 { 100 * step } else { step } + 1 + u64::from(ordinal);
            format!("{:0size$}", number % 10u64.pow(width))
        }
        None => name.rsplit('-').next().unwrap_or(name).replace(|letter: char| !letter.is_ascii_alphabetic(), ""),
    }
}
