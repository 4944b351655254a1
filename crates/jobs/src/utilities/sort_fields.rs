//! The fields and constants of sort statements, which are given by position or by a symbol.

use rustc_hash::FxHashMap;
use shallflow_model::{Cond, Expr, Literal, Relation};
use shallflow_source::is_listed;
use shallflow_wording::phrases::joined;
use shallflow_wording::{Glossary, value};

use crate::card::Card;
use crate::logic::{self, Grammar};
use crate::operands::{Operands, append_field, split, unbracketed};

const FORMATS: &str =
    "CH AQ ZD PD PD0 BI FI FL FS CSF UFF SFF CSL CST CLO CTO LS TS OL OT AC ASL AST D1 D2 SS Y2* Y4* UTF*";

/// What the SYMNAMES statements call the parts of a record.
pub struct Layout<'a> {
    glossary: &'a Glossary,
    /// A constant's value; `None` for a field.
    symbols: FxHashMap<String, Option<Literal>>,
}

impl<'a> Layout<'a> {
    pub fn read(cards: &[Card], glossary: &'a Glossary) -> Self {
        let symbol = |card: &Card| {
            let mut text = String::new();
            append_field(&mut text, card.text.trim_start(), false);
            match split(&text).as_slice() {
                [name, constant] if !name.starts_with('*') => Some(((*name).to_owned(), logic::literal(constant))),
                [name, _, ..] if !name.starts_with('*') => Some(((*name).to_owned(), None)),
                _ => None,
            }
        };
        Self { glossary, symbols: cards.iter().filter_map(symbol).collect() }
    }

    /// The field with which `parts` start, and the parts after its format.
    fn field<'p, T: AsRef<str>>(&self, parts: &'p [T]) -> Option<(Expr, &'p [T])> {
        let number = |index: usize| parts.get(index)?.as_ref().parse::<u16>().ok().map(u32::from);
        let first = parts.first()?.as_ref();
        let (field, rest) = match (self.symbols.get(first), number(0).zip(number(1))) {
            (Some(constant), _) => (logic::field(first, &self.glossary.words(first), constant.clone()), &parts[1..]),
            (None, Some((start, length @ 1..))) => {
                let words = match length {
                    1 => format!("field in position {start}"),
                    _ => format!("field in positions {start} to {}", start + length - 1),
                };
                (logic::field(&format!("{start},{length}"), &words, None), &parts[2..])
            }
            _ => return None,
        };
        let has_format =
            rest.first().is_some_and(|format| format.as_ref() != "SS" && is_listed(FORMATS, format.as_ref()));
        Some((field, &rest[usize::from(has_format)..]))
    }

    /// Each field of a list, in words, with the parts that follow it.
    fn fields<'t>(&self, text: &'t str) -> Vec<(String, Vec<&'t str>)> {
        let (parts, mut fields) = (split(text), Vec::<(String, Vec<&str>)>::new());
        let mut rest = parts.as_slice();
        while let Some((first, others)) = rest.split_first() {
            rest = match self.field(rest) {
                Some((field, after)) => {
                    fields.push((value(&field), Vec::new()));
                    after
                }
                None => {
                    fields.last_mut().into_iter().for_each(|(_, extras)| extras.push(first));
                    others
                }
            };
        }
        if fields.is_empty() { vec![(format!("the fields ({text})"), Vec::new())] } else { fields }
    }

    pub fn field_words(&self, text: &str) -> String {
        joined(self.fields(text).into_iter().map(|(words, _)| words), " and ")
    }

    pub fn keys(&self, text: &str) -> String {
        let key = |(words, extras): (String, Vec<&str>)| {
            format!("{words} in {} order", if extras.contains(&"D") { "descending" } else { "ascending" })
        };
        self.fields(text).into_iter().map(key).collect::<Vec<_>>().join(", then by ")
    }

    pub fn condition(&self, text: &str) -> Option<Cond> {
        let tokens: Vec<String> = logic::tokens(text).into_iter().filter(|token| token != ",").collect();
        Grammar { is_left_to_right: false, test: &|tokens| self.test(tokens) }.parse(&tokens)
    }

    fn test(&self, tokens: &[String]) -> Option<Cond> {
        let (subject, rest) = self.field(tokens)?;
        let searches = rest.first()? == "SS";
        let (operator, operand) = rest[usize::from(searches)..].split_first()?;
        let Some(relation) = logic::relation(operator) else {
            let mask = Expr::text(rest.join(" "));
            return Some(Cond::phrase("{} passes the bit test {}", "{} fails the bit test {}", [subject, mask]));
        };
        let object = match (operand, self.field(operand)) {
            (_, Some((field, []))) => field,
            ([word], _) if word == "NUM" => {
                return equality(Cond::phrase("{} is numeric", "{} is not numeric", [subject]), relation);
            }
            ([first, ..], _) if first.starts_with("DATE") || first.starts_with("&DATE") => run_date(&operand.concat()),
            ([constant], _) => Expr::Literal(logic::literal(constant)?),
            ([minus, number], _) if minus == "-" => Expr::Literal(logic::literal(&format!("-{number}"))?),
            _ => return None,
        };
        if !searches {
            return Some(Cond::compare(subject, relation, object));
        }
        // The shorter of the two is looked for in the longer.
        let length = tokens.get(1).and_then(|length| length.parse::<usize>().ok());
        let found = match (object.literal(), length) {
            (Some(Literal::Text(text)), Some(length)) if text.chars().count() > length => {
                ("{} is found in {}", "{} is not found in {}")
            }
            (_, Some(_)) => ("{} contains {}", "{} does not contain {}"),
            _ => ("{} contains or is found in {}", "{} neither contains nor is found in {}"),
        };
        equality(Cond::phrase(found.0, found.1, [subject, object]), relation)
    }

    /// What a BUILD, OVERLAY or FINDREP does to `records`, starting with a verb.
    pub fn change(&self, operands: &Operands, records: &str) -> Option<String> {
        let get = |keyword| operands.get(keyword).map(unbracketed);
        if let Some(items) = get("BUILD").or(get("FIELDS")).or(get("OUTREC")) {
            return Some(format!("build {records} from {}", self.items(items)));
        }
        let replacement = || get("FINDREP").map(|how| format!("find and replace text in {records} ({how})"));
        let overlay = get("OVERLAY").or(get("PUSH"));
        overlay.map(|items| format!("overwrite parts of {records} with {}", self.items(items))).or_else(replacement)
    }

    /// Fields and constants in words. What converts or edits one is quoted after it, and blanks are left out.
    fn items(&self, text: &str) -> String {
        let mut columns = Vec::new();
        let mut without_column = |part| {
            let (column, item) = str::split_once(part, ':').filter(|(column, _)| !column.contains(['\'', '('])).unzip();
            columns.push(column);
            item.unwrap_or(part)
        };
        let parts: Vec<&str> = split(text).into_iter().map(&mut without_column).collect();
        let (mut told, mut at) = (Vec::<String>::new(), 0);
        while let Some(part) = parts.get(at) {
            let column = columns[at].map(|column| format!(" at position {column}")).unwrap_or_default();
            let (item, rest) = match (self.field(&parts[at..]), logic::literal(part)) {
                (Some((field, rest)), _) => (Some(field), rest.len()),
                (None, constant) => (constant.map(Expr::Literal), parts.len() - at - 1),
            };
            let is_blank = part.trim_start_matches(|c: char| c.is_ascii_digit()) == "X";
            match (item, told.last_mut()) {
                (Some(item), _) => told.push(format!("{}{column}", value(&item))),
                _ if is_blank && column.is_empty() => {}
                _ if is_blank => told.push(format!("blanks{column}")),
                (None, Some(last)) if column.is_empty() => last.extend([" [", part, "]"]),
                (None, _) => told.push(format!("{part}{column}")),
            }
            at = parts.len() - rest;
        }
        if told.is_empty() { "blanks".to_owned() } else { joined(told, " and ") }
    }
}

fn equality(test: Cond, relation: Relation) -> Option<Cond> {
    match relation {
        Relation::Equal => Some(test),
        Relation::NotEqual => Some(test.negated()),
        _ => None,
    }
}

/// `DATE1`, `DATE1(-)` or `DATE1-30`. `DATE2` counts months.
fn run_date(text: &str) -> Expr {
    let unit = if text.contains("DATE2") { "months" } else { "days" };
    let shift =
        |sign: char| text.rsplit_once(sign).map(|(_, count)| count).filter(|count| count.parse::<u32>().is_ok());
    let words = match (shift('-'), shift('+')) {
        (Some(count), _) => format!("the date of the run minus {count} {unit}"),
        (_, Some(count)) => format!("the date of the run plus {count} {unit}"),
        _ => "the date of the run".to_owned(),
    };
    Expr::phrase(words, [])
}
