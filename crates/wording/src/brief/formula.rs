//! Arithmetic in symbols, grouped as the code groups it.

use shallflow_model::{Expr, Operator};

use crate::grouping::{as_told, bracketed_if, is_compound};
use crate::value::{self as full, losses};

pub fn is_formula(expr: &Expr) -> bool {
    matches!(expr.unstored(), Expr::Binary(..))
}

/// A formula in symbols, and any other value in its usual words.
pub fn value(expr: &Expr) -> String {
    match as_told(expr) {
        Expr::Binary(operator, pair) => arithmetic(*operator, pair),
        stored if is_formula(stored) => format!("({})", with_losses(stored)),
        _ => full::value(expr),
    }
}

/// For the end of a clause, where what the field loses needs no brackets.
pub fn with_losses(expr: &Expr) -> String {
    match losses_of(expr) {
        lost if lost.is_empty() => value(expr),
        lost => value(expr.unstored()) + &lost,
    }
}

/// After a comma, if there are any.
pub fn losses_of(expr: &Expr) -> String {
    let Expr::Stored { value, digits, rounded } = expr else { return String::new() };
    losses(value, *digits, *rounded).map(|lost| format!(", {lost}")).unwrap_or_default()
}

fn rank(operator: Operator) -> u8 {
    match operator {
        Operator::Add | Operator::Subtract => 0,
        Operator::Multiply | Operator::Divide | Operator::Remainder => 1,
        Operator::Power => 2,
    }
}

fn arithmetic(operator: Operator, (left, right): &(Expr, Expr)) -> String {
    let symbol = match operator {
        Operator::Add => "+",
        Operator::Subtract => "−",
        Operator::Multiply => "×",
        Operator::Divide => "÷",
        Operator::Remainder => "mod",
        Operator::Power => "^",
    };
    // Readers disagree on `a ÷ b × c` and on `a ^ b ^ c`, so only sums and products are read from the left.
    let reads_on = |inner: Operator| {
        rank(inner) > rank(operator) && inner != Operator::Remainder
            || rank(inner) == rank(operator) && (rank(inner) == 0 || inner == Operator::Multiply)
    };
    let binds_closer = |inner: Operator| rank(inner) > rank(operator) && inner != Operator::Remainder;
    format!("{} {symbol} {}", operand(left, reads_on), operand(right, binds_closer))
}

fn operand(expr: &Expr, needs_no_brackets: impl Fn(Operator) -> bool) -> String {
    let told = as_told(expr);
    let words = value(told);
    let bare = super::lists::bare(&words).to_owned();
    match told {
        Expr::Binary(inner, _) => bracketed_if(!needs_no_brackets(*inner), words),
        _ if is_formula(told) => words,
        Expr::Literal(_) => bracketed_if(words.starts_with('-'), words),
        Expr::Field(_) | Expr::Entry(..) => bare,
        _ => bracketed_if(is_compound(told) || bare.contains(' '), bare),
    }
}

#[cfg(test)]
mod tests {
    use shallflow_model::Operator::{Add, Divide, Multiply, Power, Subtract};

    use super::*;

    #[test]
    fn brackets_stand_wherever_the_grouping_is_not_the_usual_one() {
        let [a, b, c] = ["2", "3", "4"].map(Expr::number);
        let early = |first, second| value(&Expr::binary(second, Expr::binary(first, a.clone(), b.clone()), c.clone()));
        let late = |first, second| value(&Expr::binary(first, a.clone(), Expr::binary(second, b.clone(), c.clone())));
        assert_eq!([early(Subtract, Add), late(Subtract, Add)], ["2 − 3 + 4", "2 − (3 + 4)"]);
        assert_eq!([early(Add, Multiply), late(Add, Multiply)], ["(2 + 3) × 4", "2 + 3 × 4"]);
        assert_eq!([early(Multiply, Divide), late(Multiply, Divide)], ["2 × 3 ÷ 4", "2 × (3 ÷ 4)"]);
        assert_eq!([early(Divide, Multiply), late(Divide, Multiply)], ["(2 ÷ 3) × 4", "2 ÷ (3 × 4)"]);
        assert_eq!([early(Power, Power), late(Power, Power)], ["(2 ^ 3) ^ 4", "2 ^ (3 ^ 4)"]);
    }
}
