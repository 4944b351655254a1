//! Tells the tests that a rule's own lines make from those of the decisions around it.

use shallflow_model::{Code, Cond, Expr, Literal, Rule};

/// Whether the rule's lines name all that this part of its condition is written with.
pub fn is_in_own_lines(part: &Cond, rule: &Rule, code: &Code) -> bool {
    let own = code.text.lines().take(rule.lines.last as usize + 1).skip(rule.lines.first as usize);
    let text = own.collect::<Vec<_>>().join(" ").to_uppercase();
    let mut is_own = true;
    part.visit_tests(&mut |test| {
        let names = names(test);
        is_own &= !names.is_empty() && names.iter().all(|name| text.contains(&name.to_uppercase()));
    });
    is_own
}

fn names(test: &Cond) -> Vec<&str> {
    if let Cond::InState { state, .. } = test {
        return vec![&state.name];
    }
    let mut names = Vec::new();
    test.visit_values(&mut |value| match value {
        Expr::Field(field) => names.push(&*field.name),
        Expr::Literal(Literal::Text(text)) => names.push(text),
        Expr::Literal(Literal::Spaces) => names.push("SPACE"),
        Expr::Literal(Literal::LowValues) => names.push("LOW-VALUE"),
        _ => {}
    });
    names
}
