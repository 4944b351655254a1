//! Values in words.

use std::sync::LazyLock;

use shallflow_model::{Cond, Digits, Expr, Field, Literal, Lookup, Operator, Phrase};

use super::forms::{SLOT, Spelled};
use super::grouping::{as_told, bracketed_if, function, is_compound, open_end, starts_open, takes_in_arithmetic};
use super::phrases::joined;

pub fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Number(digits) => String::from(&**digits),
        Literal::Text(text) if text.trim().is_empty() => "blank".into(),
        // Codes are short and in single quotes; messages read as speech.
        Literal::Text(text) if text.trim().contains([' ', '\'']) => ["\"", text.trim(), "\""].concat(),
        Literal::Text(text) => ["'", text.trim_end(), "'"].concat(),
        Literal::Hex(digits) => format!("X'{digits}'"),
        Literal::Boolean(truth) => truth.to_string(),
        Literal::Spaces => "blank".into(),
        Literal::LowValues => "low-values".into(),
        Literal::HighValues => "high-values".into(),
        Literal::Null => "null".into(),
    }
}

pub fn value(expr: &Expr) -> String {
    match expr {
        Expr::Literal(constant) => literal(constant),
        Expr::Field(field) if field.table.as_ref().is_some_and(|table| table.entry == field.name) => {
            format!("the {}", field.table.as_ref().map_or(&field.words, |table| &table.words))
        }
        Expr::Field(field) => match &field.constant {
            Some(constant) if only_spells(&field.words, constant) => literal(constant),
            Some(constant) => format!("{} ({})", definite(&field.words), literal(constant)),
            None => definite(&field.words),
        },
        Expr::Entry(column, subscripts)
            if let Expr::Field(column) = &**column
                && let Some(table) = &column.table =>
        {
            looked_up(column, table, subscripts)
        }
        Expr::Entry(table, subscripts) => {
            let positions = subscripts.iter().map(|subscript| match subscript {
                Expr::Field(field) if field.constant.is_none() => field.words.to_string(),
                other => value(other),
            });
            format!("{} [{}]", value(table), joined(positions, ", "))
        }
        Expr::Slice(slice) => part_of(&slice.0, &slice.1, slice.2.as_ref()),
        Expr::Binary(operator, pair) => arithmetic(*operator, pair, false),
        Expr::Concat(parts) => match message(expr) {
            Some(text) if parts.len() > 1 => text,
            _ => {
                let told = parts.iter().map(|part| match value(part) {
                    blank if blank == "blank" => "a space".into(),
                    words => {
                        let is_open = matches!(as_told(part), Expr::Binary(..)) || starts_open(part);
                        bracketed_if(parts.len() > 1 && is_open, words)
                    }
                });
                told.collect::<Vec<_>>().join(" followed by ")
            }
        },
        Expr::Stored { value: inner, digits, rounded } => match losses(inner, *digits, *rounded) {
            Some(losses) if is_compound(inner) || open_end(inner).is_some() => {
                format!("{} (the result {losses})", value(inner))
            }
            Some(losses) => format!("{} ({losses})", value(inner)),
            None => value(inner),
        },
        Expr::Truth(condition) => format!("whether {}", super::condition::clause(condition)),
        Expr::Name(named) => named.words.to_string(),
        Expr::Phrase(words) => function(&Spelled::of(words)),
    }
}

pub fn definite(words: &str) -> String {
    if words.starts_with("this ") || words.starts_with("the ") { words.to_owned() } else { ["the ", words].concat() }
}

/// Whether a constant's name is no more than its value, as "minus one" is.
fn only_spells(words: &str, constant: &Literal) -> bool {
    const NUMERALS: &str = "minus zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand";
    static EACH: LazyLock<Vec<&str>> = LazyLock::new(|| NUMERALS.split(' ').collect());
    match constant {
        Literal::Number(digits) if words.split_once(' ').is_some_and(|(_, last)| last == &**digits) => true,
        Literal::Number(_) => {
            words.split(' ').all(|word| EACH.iter().any(|numeral| numeral.eq_ignore_ascii_case(word)))
        }
        Literal::Text(text) => {
            let spellings = [words, words.rsplit(' ').next().unwrap_or(words)];
            text.trim().len() > 2 && spellings.iter().any(|words| text.trim().eq_ignore_ascii_case(words))
        }
        _ => false,
    }
}

/// "The rate (rate table, by the grade)".
fn looked_up(column: &Field, table: &Lookup, subscripts: &[Expr]) -> String {
    let key = match subscripts {
        [index] if is_search_index(table, index) => "entry found".to_owned(),
        _ if subscripts.iter().all(|subscript| matches!(subscript, Expr::Literal(_))) => {
            format!("entry {}", joined(subscripts.iter().map(value), ", "))
        }
        _ => format!("by {}", joined(subscripts.iter().map(value), " and ")),
    };
    format!("the {} ({}, {key})", column.words, table.words)
}

fn is_search_index(table: &Lookup, subscript: &Expr) -> bool {
    matches!(subscript, Expr::Field(index) if table.search_indexes.contains(&index.name))
}

/// In the test of a search, a column stands for its value in the entry at hand.
fn at_hand(test: &Cond) -> Cond {
    let bare = |side: &Expr| match side {
        Expr::Entry(column, subscripts) => match (&**column, &**subscripts) {
            (Expr::Field(field), [index]) if field.table.as_ref().is_some_and(|it| is_search_index(it, index)) => {
                Expr::Field(Field { table: None, ..(**field).clone() }.into())
            }
            _ => side.clone(),
        },
        _ => side.clone(),
    };
    match test {
        Cond::All(parts) => Cond::All(parts.iter().map(at_hand).collect()),
        Cond::Any(parts) => Cond::Any(parts.iter().map(at_hand).collect()),
        Cond::Compare { left, relation, right } => Cond::compare(bare(left), *relation, bare(right)),
        other => other.clone(),
    }
}

fn parts_of(text: &Expr) -> &[Expr] {
    if let Expr::Concat(parts) = text { parts } else { std::slice::from_ref(text) }
}

fn fixed(part: &Expr) -> Option<&str> {
    match part.literal()? {
        Literal::Text(text) => Some(text),
        Literal::Spaces => Some(" "),
        _ => None,
    }
}

pub fn has_fixed_text(expr: &Expr) -> bool {
    parts_of(expr).iter().filter_map(fixed).any(|text| !text.trim().is_empty())
}

/// Text for a person, with each variable part in braces; `None` when it has no fixed text.
pub fn message(expr: &Expr) -> Option<String> {
    has_fixed_text(expr).then_some(())?;
    let mut text = String::new();
    for part in parts_of(expr) {
        match fixed(part) {
            Some(fixed) => text.push_str(fixed),
            None => text.extend(["{", value(part).trim_start_matches("the "), "}"]),
        }
    }
    Some(["\"", text.trim(), "\""].concat())
}

pub fn phrase(phrase: &Phrase) -> String {
    let spelled = Spelled::of(phrase);
    fill(&spelled.template, &spelled.values)
}

pub fn fill(template: &str, operands: &[&Expr]) -> String {
    let mut pieces = template.split(SLOT);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let is_search = matches!(operands.first(), Some(Expr::Field(entry)) if entry.table.is_some());
    for (operand, piece) in operands.iter().zip(pieces) {
        text.push_str(&match operand {
            Expr::Truth(condition) if is_search => super::condition::clause(&at_hand(condition)),
            Expr::Truth(condition) if text.ends_with("where ") || text.ends_with("for which ") => {
                super::condition::clause(condition)
            }
            other => value(other),
        });
        text.push_str(piece);
    }
    text
}

/// What storing does to a value that a reader would notice: its decimals, its leading digits and its sign.
pub fn losses(stored: &Expr, kept: Digits, rounded: bool) -> Option<String> {
    let needed = stored.digits();
    let is_calculated = matches!(stored, Expr::Binary(Operator::Multiply | Operator::Divide | Operator::Power, _));
    let decimals = needed.map_or(rounded || is_calculated, |needed| needed.decimal > kept.decimal).then(|| {
        let verb = if rounded { "rounded" } else { "truncated" };
        match kept.decimal {
            0 => format!("{verb} to a whole number"),
            1 => format!("{verb} to 1 decimal place"),
            places => format!("{verb} to {places} decimal places"),
        }
    });
    let whole = if kept.decimal > 0 || decimals.is_some() { "whole " } else { "" };
    let leading = stored.outgrows(kept).then(|| match kept.integer {
        0 => "without its whole part".to_owned(),
        1 => format!("keeping only its last {whole}digit"),
        digits => format!("keeping only its last {digits} {whole}digits"),
    });
    let sign = (!kept.signed && needed.is_some_and(|needed| needed.signed)).then(|| "without its sign".to_owned());
    Some(joined(decimals.into_iter().chain(leading).chain(sign), ", ")).filter(|losses| !losses.is_empty())
}

fn operator_words(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "plus",
        Operator::Subtract => "minus",
        Operator::Multiply => "times",
        Operator::Divide => "divided by",
        Operator::Remainder => "modulo",
        Operator::Power => "to the power of",
    }
}

/// `goes_on` when another operator follows it without a bracket between.
fn arithmetic(operator: Operator, (left, right): &(Expr, Expr), goes_on: bool) -> String {
    let is_sum = |operator| matches!(operator, Operator::Add | Operator::Subtract);
    let is_whole = |side: &Expr| is_compound(side) || matches!(as_told(side), Expr::Stored { .. });
    // Words have no precedence, so only a sum or a product read from left to right goes without brackets.
    let left = match as_told(left) {
        Expr::Binary(inner, pair)
            if is_sum(*inner) && is_sum(operator) || *inner == Operator::Multiply && operator == *inner =>
        {
            arithmetic(*inner, pair, true)
        }
        _ => bracketed_if(is_whole(left) || takes_in_arithmetic(left), value(left)),
    };
    let is_open = starts_open(right) || goes_on && takes_in_arithmetic(right);
    format!("{left} {} {}", operator_words(operator), bracketed_if(is_whole(right) || is_open, value(right)))
}

fn part_of(whole: &Expr, from: &Expr, length: Option<&Expr>) -> String {
    let number = |expr: &Expr| match expr {
        Expr::Literal(Literal::Number(digits)) => digits.parse::<u32>().ok(),
        _ => None,
    };
    let whole = bracketed_if(is_compound(whole) || starts_open(whole), value(whole));
    match (number(from), length.map(|length| (number(length), length))) {
        (Some(1), Some((Some(1), _))) => format!("the first character of {whole}"),
        (Some(1), Some((Some(length), _))) => format!("the first {length} characters of {whole}"),
        (Some(first), Some((Some(length @ 2..), _))) => {
            format!("characters {first} to {} of {whole}", first.saturating_add(length - 1))
        }
        (_, Some((Some(1), _))) => {
            format!("the character of {whole} at {}", bracketed_if(is_compound(from), value(from)))
        }
        (Some(1), Some((None, length))) => format!("{whole} (up to {})", value(length)),
        (_, Some((_, length))) => format!("{whole} (from {}, for a length of {})", value(from), value(length)),
        (_, None) => format!("{whole} (from {})", value(from)),
    }
}

/// Two values that would read alike get their names in the source beside them.
pub fn told_apart(left: &Expr, right: &Expr) -> (String, String) {
    let (left_words, right_words) = (value(left), value(right));
    match (left.field(), right.field()) {
        (Some(one), Some(other)) if left_words == right_words && one.name != other.name => {
            (format!("{left_words} ({})", one.name), format!("{right_words} ({})", other.name))
        }
        (Some(one), Some(other)) if left_words == right_words && one.record != other.record => {
            (format!("{left_words} of the {}", one.record), format!("{right_words} of the {}", other.record))
        }
        (None, Some(_)) if left_words == right_words => (left_words.replacen("the ", "the stored ", 1), right_words),
        _ => (left_words, right_words),
    }
}
