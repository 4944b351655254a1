//! What one clause says about one test.

use super::facts::{Against, Test};
use super::lexicon::Quality;
use super::order::Order;
use super::sentence::predicate;
use super::token::{Kind, Token, is_denial, is_negated, shared};

/// How much of the clause points to this test.
pub fn affinity(said: &[Token], test: &Test) -> usize {
    let values = said.iter().filter(|value| test.values.iter().any(|own| value.gives(own))).count();
    let names = shared(said, &[&test.subject[..], &test.object].concat());
    let is_answer = |quality| match test.against {
        Against::Answer(qualities) if qualities.contains(&quality) => true,
        Against::Blank => quality == Quality::Present,
        Against::Variable => quality == Quality::Unchanged,
        _ => qualities(&test.subject).chain(qualities(&test.object)).any(|own| own == quality),
    };
    4 * names + 5 * values.min(1) + 2 * usize::from(qualities(said).any(is_answer))
}

/// The outcomes of the test's comparison that the clause allows. Nothing if it does not say.
pub fn meaning(said: &[Token], test: &Test) -> Option<Order> {
    let direction = said.iter().position(|token| token.order().is_some_and(Order::has_direction));
    let stated = |own: &Token| said.iter().any(|value| value.gives(own) && !value.is_gloss);
    let plainly = Order::EQUAL.negated_if(is_negated(said));
    match (&test.against, direction) {
        (Against::Answer(_), _) if shared(said, &test.opposite) > 0 => Some(plainly.negated_if(true)),
        (Against::Answer(_), _) if test.object.iter().any(|token| token.order().is_some()) => by_phrase(said, test),
        (Against::State(ranges), Some(at)) => bound_of_state(said, at, ranges),
        (Against::Blank, Some(_)) if !test.order.has_direction() => None,
        (Against::Variable | Against::Literal(_) | Against::Blank, Some(at)) => ordering(said, at, test),
        (Against::Variable, None) => {
            let is_comparing = said.iter().any(|token| token.order().is_some());
            let is_matching = qualities(said).any(|quality| quality == Quality::Unchanged);
            let names_object = shared(said, &test.object)
                > shared(&said[..predicate(said)], &test.subject).min(shared(said, &common(test)))
                || test.values.iter().any(stated);
            if is_matching && !is_comparing {
                let unnamed: Vec<Token> = said
                    .iter()
                    .filter(|token| token.quality().is_none_or(|(quality, _)| quality == Quality::Unchanged))
                    .cloned()
                    .collect();
                return Some(Order::EQUAL.negated_if(is_denial(&unnamed)));
            }
            (is_comparing || names_object).then_some(plainly)
        }
        (Against::Literal(value), None) if stated(value) => Some(plainly),
        (Against::Literal(value), None) => by_gloss(said, value, test),
        (Against::State(ranges), None) if ranges.iter().any(|(value, _)| stated(value)) => Some(plainly),
        (Against::State(ranges), None) => by_state(said, ranges, test),
        (Against::Blank, None) => {
            let says = qualities(said).any(|quality| quality == Quality::Present)
                || is_negated(said)
                || said.iter().any(|token| token.is_like("hold contain has select choose type"));
            says.then(|| by_denial(said, true, test))
        }
        (Against::Answer(wanted), _) => {
            let says = shared(said, &test.object) > 0
                || qualities(said).any(|quality| wanted.contains(&quality) || wanted.is_empty())
                || !wanted.is_empty() && is_negated(said)
                || wanted.is_empty() && said.iter().any(|token| token.is_like("digit number"));
            says.then(|| by_denial(said, is_denial(&test.object), test))
        }
    }
}

fn qualities(tokens: &[Token]) -> impl Iterator<Item = Quality> {
    tokens.iter().filter_map(|token| Some(token.quality()?.0))
}

/// The words that both sides of a comparison have.
fn common(test: &Test) -> Vec<Token> {
    test.object.iter().filter(|word| shared(std::slice::from_ref(word), &test.subject) > 0).cloned().collect()
}

/// "Greater", "at most" and the like, turned round if the clause names the sides in the other order.
fn ordering(said: &[Token], at: usize, test: &Test) -> Option<Order> {
    let (before, after) = (&said[..at], &said[at + 1..]);
    let order = said[at].order()?.negated_if(is_negated(said));
    let straight = shared(before, &test.subject) + shared(after, &test.object);
    let crossed = shared(before, &test.object) + shared(after, &test.subject);
    let Against::Literal(limit) = &test.against else {
        return Some(if crossed > straight { order.mirrored() } else { order });
    };
    let is_postfix = said[at].text.starts_with("or ") || said[at].text.starts_with("and ");
    let gives = |side: &[Token]| side.iter().any(|value| value.gives(limit));
    if gives(after) || is_postfix && gives(before) {
        return Some(order);
    }
    if gives(before) {
        return Some(order.mirrored());
    }
    let Some(amount) = after.iter().chain(before).find_map(Token::amount) else {
        return (shared(said, &test.object) > 0).then(|| if crossed > straight { order.mirrored() } else { order });
    };
    // Of whole numbers, "at least 1" is "greater than 0".
    match (amount - limit.amount()?, order) {
        (1.0, Order::AT_LEAST) if test.is_whole_number => Some(Order::GREATER),
        (1.0, Order::LESS) if test.is_whole_number => Some(Order::AT_MOST),
        (-1.0, Order::AT_MOST) if test.is_whole_number => Some(Order::LESS),
        (-1.0, Order::GREATER) if test.is_whole_number => Some(Order::AT_LEAST),
        // Another limit leaves the outcome open.
        _ => Some(Order::ANY),
    }
}

/// One end of a range of an 88-level, said as a comparison.
fn bound_of_state(said: &[Token], at: usize, ranges: &[(Token, Option<Token>)]) -> Option<Order> {
    let order = said[at].order()?.negated_if(is_negated(said));
    let gives = |end: &Token| said.iter().any(|value| value.gives(end));
    ranges.iter().find_map(|(low, high)| match order {
        Order::AT_LEAST | Order::LESS if gives(low) => Some(Order::EQUAL.negated_if(order == Order::LESS)),
        Order::AT_MOST | Order::GREATER if gives(high.as_ref().unwrap_or(low)) => {
            Some(Order::EQUAL.negated_if(order == Order::GREATER))
        }
        _ => None,
    })
}

/// A test in words that hold a comparison, such as "is positive".
fn by_phrase(said: &[Token], test: &Test) -> Option<Order> {
    let order = |tokens: &[Token]| {
        let direction = tokens.iter().filter_map(Token::order).find(|order| order.has_direction());
        direction.unwrap_or(Order::EQUAL).negated_if(is_negated(tokens))
    };
    let (said, own) = (order(said), order(&test.object));
    (said == own || said == own.negated_if(true)).then(|| Order::EQUAL.negated_if(said != own))
}

/// Whether a flag's value means "no".
fn flag(value: &Token) -> Option<bool> {
    match value.stem.as_str() {
        "n" | "no" | "off" | "fals" | "false" | "0" | "blank" => Some(true),
        "y" | "yes" | "on" | "true" | "1" => Some(false),
        _ => None,
    }
}

/// A literal that is given by its meaning: "is not the first time" for 'N', or "is an administrator" for 'A'.
fn by_gloss(said: &[Token], value: &Token, test: &Test) -> Option<Order> {
    if said.iter().any(|other| other.is_value() && !test.values.iter().any(|own| other.gives(own))) {
        return None;
    }
    let is_named = shared(said, &test.object) > shared(said, &common(test));
    let Some(is_no) = flag(value).filter(|_| !is_named || value.kind == Kind::Word) else {
        let is_initial = |word: &Token| {
            word.is_content()
                && word.stem.starts_with(&value.stem)
                && shared(std::slice::from_ref(word), &test.subject) == 0
        };
        let is_given = is_named || said.iter().any(|token| token.gives(value) || is_initial(token));
        return is_given.then(|| Order::EQUAL.negated_if(is_negated(said)));
    };
    let is_plain = !is_negated(said)
        && qualities(said).next().is_none()
        && !said.iter().any(|token| token.is("any some on set") || token.is_value());
    if is_plain && (value.kind == Kind::Number || shared(said, &test.subject) == 0) {
        return None;
    }
    match (by_denial(said, is_no, test), test.order) {
        // "Any" and "no" count, and so know nothing below 0.
        (Order::UNEQUAL, Order::GREATER | Order::AT_MOST) if is_no => Some(Order::GREATER),
        (Order::EQUAL, Order::GREATER | Order::AT_MOST) if is_no => Some(Order::AT_MOST),
        (order, _) => Some(order),
    }
}

fn by_state(said: &[Token], ranges: &[(Token, Option<Token>)], test: &Test) -> Option<Order> {
    let is_quoted = |token: &Token| token.kind == Kind::Quoted && super::scan::words(&token.text) == test.object;
    if said.iter().any(is_quoted) {
        return Some(Order::EQUAL.negated_if(is_negated(said)));
    }
    let has_polarity = qualities(&test.object).next().is_some()
        || test.object.iter().any(|word| word.is("on") || word.kind == Kind::Not);
    // "There is a next page" gives the flag of that name.
    let named = shared(said, &test.subject);
    let names_only_subject = named > 1 || named == said.iter().filter(|token| token.is_content()).count();
    let says = shared(said, &test.object) > 0
        || said.iter().any(|value| ranges.iter().any(|(own, _)| value.gives(own)))
        || has_polarity
            && (qualities(said).next().is_some()
                || is_negated(said)
                || said.iter().any(|token| token.is("on set"))
                || names_only_subject);
    // "No" in "is no ('N')" is the state's name.
    says.then(|| by_denial(said, is_denial(&test.object), test))
}

/// Compares the clause's sense with the test's. "No error has occurred" agrees with "the error flag is off".
fn by_denial(said: &[Token], is_object_denial: bool, test: &Test) -> Order {
    let is_in_both =
        |quality| qualities(said).any(|own| own == quality) && !qualities(&test.object).any(|own| own == quality);
    let echoed: Vec<Token> = test
        .subject
        .iter()
        .filter(|word| word.quality().is_some_and(|(quality, _)| is_in_both(quality)))
        .cloned()
        .collect();
    Order::EQUAL.negated_if(is_denial(said) != (is_object_denial ^ is_denial(&echoed)))
}
