//! Values in words.

use shallflow_model::{Digits, Expr, Literal, Operator, Phrase};

use super::phrases::joined;

pub fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Number(digits) => digits.to_string(),
        Literal::Text(text) if text.trim().is_empty() => "blank".into(),
        // Codes are short and in single quotes; messages read as speech.
        Literal::Text(text) if text.trim().contains([' ', '\'']) => format!("\"{}\"", text.trim()),
        Literal::Text(text) => format!("'{}'", text.trim_end()),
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
        Expr::Field(field) => {
            let article = if field.words.starts_with("this ") { "" } else { "the " };
            match &field.constant {
                Some(constant) => format!("{article}{} ({})", field.words, literal(constant)),
                None => format!("{article}{}", field.words),
            }
        }
        Expr::Entry(table, subscripts) => {
            let positions = subscripts.iter().map(|subscript| match subscript {
                Expr::Field(field) if field.constant.is_none() => field.words.to_string(),
                other => value(other),
            });
            format!("{} [{}]", value(table), joined(positions, ", "))
        }
        Expr::Slice(slice) => part_of(&slice.0, &slice.1, slice.2.as_ref()),
        Expr::Binary(operator, pair) => {
            let (left, right) = (operand(&pair.0, *operator, true), operand(&pair.1, *operator, false));
            format!("{left} {} {right}", operator_words(*operator))
        }
        Expr::Concat(parts) => match message(expr) {
            Some(text) if parts.len() > 1 => text,
            _ => {
                let told = parts.iter().map(value).map(|part| if part == "blank" { "a space".into() } else { part });
                told.collect::<Vec<_>>().join(" followed by ")
            }
        },
        Expr::Stored { value: inner, digits, rounded } => match losses(inner, *digits, *rounded) {
            Some(losses) => format!("{} ({losses})", value(inner)),
            None => value(inner),
        },
        Expr::Truth(condition) => format!("whether {}", super::condition::clause(condition)),
        Expr::Phrase(words) => phrase(words),
    }
}

/// Text for a person, with each variable part in braces; `None` when it has no fixed text.
pub fn message(expr: &Expr) -> Option<String> {
    let parts = match expr {
        Expr::Concat(parts) => parts,
        single => std::slice::from_ref(single),
    };
    let fixed = |part: &Expr| match part.literal() {
        Some(Literal::Text(text)) => Some(text.to_string()),
        Some(Literal::Spaces) => Some(" ".to_owned()),
        _ => None,
    };
    parts.iter().find(|part| fixed(part).is_some_and(|text| !text.trim().is_empty()))?;
    let variable = |part: &Expr| format!("{{{}}}", value(part).trim_start_matches("the "));
    let text: String = parts.iter().map(|part| fixed(part).unwrap_or_else(|| variable(part))).collect();
    Some(format!("\"{}\"", text.trim()))
}

pub fn phrase(phrase: &Phrase) -> String {
    fill(&phrase.template, &phrase.operands)
}

pub fn fill(template: &str, operands: &[Expr]) -> String {
    let mut pieces = template.splitn(operands.len() + 1, "{}");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (operand, piece) in operands.iter().zip(pieces) {
        text.push_str(&match operand {
            Expr::Truth(condition) if text.ends_with("where ") => super::condition::clause(condition),
            other => value(other),
        });
        text.push_str(piece);
    }
    text
}

/// What storing does to a value that a reader would notice: its decimals and its sign.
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
    let sign = (!kept.signed && needed.is_some_and(|needed| needed.signed)).then(|| "without its sign".to_owned());
    Some(joined(decimals.into_iter().chain(sign), ", ")).filter(|losses| !losses.is_empty())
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

/// Words have no precedence, so only a sum or a product read from left to right goes without brackets.
fn operand(expr: &Expr, outer: Operator, is_left: bool) -> String {
    let is_sum = |operator| matches!(operator, Operator::Add | Operator::Subtract);
    match expr {
        Expr::Binary(inner, _)
            if is_left && (is_sum(*inner) && is_sum(outer) || *inner == Operator::Multiply && outer == *inner) =>
        {
            value(expr)
        }
        Expr::Stored { value: inner, digits, rounded } if losses(inner, *digits, *rounded).is_none() => {
            operand(inner, outer, is_left)
        }
        Expr::Binary(..) | Expr::Stored { .. } => format!("({})", value(expr)),
        _ => value(expr),
    }
}

fn part_of(whole: &Expr, from: &Expr, length: Option<&Expr>) -> String {
    let number = |expr: &Expr| match expr {
        Expr::Literal(Literal::Number(digits)) => digits.parse::<u32>().ok(),
        _ => None,
    };
    let whole = value(whole);
    match (number(from), length.map(|length| (number(length), length))) {
        (Some(1), Some((Some(1), _))) => format!("the first character of {whole}"),
        (Some(1), Some((Some(length), _))) => format!("the first {length} characters of {whole}"),
        (Some(first), Some((Some(length @ 2..), _))) => {
            format!("characters {first} to {} of {whole}", first.saturating_add(length - 1))
        }
        (_, Some((Some(1), _))) => format!("the character of {whole} at {}", value(from)),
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
        _ => (left_words, right_words),
    }
}
