//! Parts of a stored condition in words, for the steps that its sentence has no clause for.

use shallflow_model::{Clause, Operator, Relation, Term};

/// The clause in words, or with `holds` false, its opposite.
pub fn words(clause: &Clause, holds: bool, is: &str) -> String {
    match clause {
        Clause::All(parts) | Clause::Any(parts) => {
            let part = |part: &Clause| match part {
                Clause::All(_) | Clause::Any(_) => format!("({})", words(part, holds, is)),
                _ => words(part, holds, is),
            };
            let is_all = matches!(clause, Clause::All(_)) == holds;
            parts.iter().map(part).collect::<Vec<_>>().join(if is_all { " and " } else { " or " })
        }
        Clause::Earlier(inner) => words(inner, holds, "was"),
        Clause::Compare(left, relation, right) => {
            let relation = match if holds { *relation } else { relation.negated() } {
                Relation::Equal => "",
                Relation::NotEqual => "not ",
                Relation::Less => "less than ",
                Relation::AtMost => "at most ",
                Relation::Greater => "greater than ",
                Relation::AtLeast => "at least ",
            };
            format!("{} {is} {relation}{}", term(left), term(right))
        }
        Clause::State { subject, values, holds: is_in, .. } => {
            let range = |ends: &Vec<Term>| ends.iter().map(term).collect::<Vec<_>>().join(" to ");
            let opening = match (*is_in == holds, values.len()) {
                (true, 1) => "",
                (true, _) => "one of ",
                (false, 1) => "not ",
                (false, _) => "none of ",
            };
            format!("{} {is} {opening}{}", term(subject), values.iter().map(range).collect::<Vec<_>>().join(", "))
        }
        Clause::Other { text, holds: is_so, .. } if *is_so == holds => text.clone(),
        Clause::Other { text, .. } => format!("it {is} not the case that {text}"),
    }
}

pub fn term(value: &Term) -> String {
    match value {
        Term::Number(digits) => digits.clone(),
        Term::Text(text) if text.trim().is_empty() => "blank".to_owned(),
        Term::Text(text) => format!("'{text}'"),
        Term::Field { words, value: Some(constant), .. } => format!("the {words} ({})", term(constant)),
        Term::Field { words, .. } => format!("the {words}"),
        Term::Arithmetic(left, operator, right) => {
            let operator = match operator {
                Operator::Add => "plus",
                Operator::Subtract => "minus",
                Operator::Multiply => "times",
                Operator::Divide => "divided by",
                Operator::Remainder => "modulo",
                Operator::Power => "to the power of",
            };
            format!("{} {operator} {}", operand(left), operand(right))
        }
        Term::Stored { value, decimals, rounded, .. } => {
            format!("{}, {} to {decimals} decimal places,", term(value), if *rounded { "rounded" } else { "cut" })
        }
        Term::Other { text, .. } | Term::Truth { text, .. } => text.clone(),
    }
}

fn operand(value: &Term) -> String {
    match value {
        Term::Arithmetic(..) | Term::Stored { .. } => format!("({})", term(value).trim_end_matches(',')),
        _ => term(value),
    }
}
