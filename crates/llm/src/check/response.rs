//! Holds the response of a statement against what its rule does.

use shallflow_model::{Action, FieldType};

use super::Objection;
use super::draft::Gist;
use super::facts::{Against, Deed, Facts, Test};
use super::lexicon::{OPPOSITES, PREPOSITIONS, Quality, SCENERY, has};
use super::meaning::{affinity, meaning};
use super::order::Order;
use super::sentence::without_asides;
use super::token::{Kind, Token, is_negated, shared};

/// What a rule that reports a fault or stops may be said to do, in so many words.
const REFUSING: &str = "reject refuse decline deny fail error invalid stop skip flag mark treat";
const CHANGING: &str = "change modify alter";
const LONGEST_CODE: usize = 10;
const GOING_ON: &str = "continue proceed go process carry further accept allow";

pub fn verify(phrases: &[Vec<Token>], drafted: &[Vec<Token>], facts: &Facts) -> Result<(), Objection> {
    let done: Vec<Token> = facts.deeds.iter().flat_map(|deed| &deed.words).cloned().collect();
    let said = phrases.concat();
    let drafted: Vec<Gist> = drafted.iter().map(|phrase| Gist::of_phrase(phrase)).collect();
    for phrase in phrases.iter().filter(|phrase| !drafted.contains(&Gist::of_phrase(phrase))) {
        verify_values(phrase, facts)?;
        verify_comparisons(phrase, &done)?;
        verify_negations(phrase, facts, &done)?;
        verify_flags(phrase, facts)?;
        let telling: Vec<Token> =
            phrase.iter().filter(|token| token.is_content() && !token.is_like(SCENERY)).cloned().collect();
        let is_known = shared(phrase, &facts.vocabulary) > 0
            || phrase.iter().any(|token| token.is_value() || token.is_like(REFUSING));
        if telling.len() > 1 && !is_known {
            return Err(Objection::unsupported(format!("the rule does nothing like \"{}\"", super::quoted(phrase))));
        }
    }
    for (one, other) in OPPOSITES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        let has = |tokens: &[Token], list| tokens.iter().any(|token| token.is_like(list));
        if let Some(word) = said.iter().find(|token| token.is_like(one))
            && !has(&facts.vocabulary, one)
            && has(&done, other)
            && !has(&said, other)
        {
            return Err(Objection::contradicted(format!("it says \"{}\", and the rule does the opposite", word.text)));
        }
    }
    let gives_value = |deed: &Deed| said.iter().any(|value| deed.values.iter().any(|own| value.gives(own)));
    if !facts.deeds.is_empty()
        && shared(&said, &done) == 0
        && !facts.deeds.iter().any(|deed| gives_value(deed) || is_about_flag(&said, deed))
    {
        return Err(Objection::unsupported("it names nothing that the rule does"));
    }
    Ok(())
}

/// Each value must be one of the rule's, and must not be given to a field that gets another.
fn verify_values(phrase: &[Token], facts: &Facts) -> Result<(), Objection> {
    for (at, value) in phrase.iter().enumerate().filter(|(_, token)| token.is_value()) {
        let next = phrase.get(at + 1);
        let has_it = |deed: &&Deed| super::is_among(value, &deed.values, &deed.words);
        let closeness = |deed: &Deed| shared(phrase, &deed.target);
        let Some(closest) = facts.deeds.iter().filter(has_it).map(closeness).max() else {
            if is_incidental(value, next, phrase, facts) {
                continue;
            }
            return Err(Objection::unsupported(format!("what the rule does has no {}", super::shown(value))));
        };
        let is_only_value = phrase.iter().filter(|token| token.is_value()).count() == 1;
        let is_closer = |deed: &&Deed| deed.result.is_some() && !deed.values.is_empty() && closeness(deed) > closest;
        if let Some(other) = facts.deeds.iter().find(is_closer).and_then(|deed| deed.result.as_ref())
            && is_only_value
            && facts.deeds.iter().filter(has_it).all(|deed| deed.result.is_some())
            && value.text.len() <= LONGEST_CODE
        {
            return Err(Objection::contradicted(format!(
                "it says {}, and after the rule {}",
                super::shown(value),
                other.text
            )));
        }
    }
    Ok(())
}

/// A value that no action has, but that is true of the rule all the same.
fn is_incidental(value: &Token, next: Option<&Token>, phrase: &[Token], facts: &Facts) -> bool {
    let targets = || facts.rule.actions.iter().filter_map(|action| action.target()?.field());
    let is_precision = next.is_some_and(|next| next.is_like("decimal"))
        && targets().any(|field| matches!(field.data_type, FieldType::Number(digits) if value.amount() == Some(digits.decimal.into())));
    let is_cleared =
        value.amount() == Some(0.0) && facts.rule.actions.iter().any(|action| matches!(action, Action::Clear(_)));
    let is_article = value.text == "1" && next.is_some_and(|next| next.is_like("record row line entry"));
    let is_counted =
        facts.loop_values.iter().any(|own| value.gives(own)) && phrase.iter().any(|token| token.is("each every times"));
    let is_named_constant = facts.tests.iter().any(|test| {
        matches!(&test.against, Against::Literal(own) if value.gives(own)) && shared(phrase, &test.object) > 0
    });
    is_precision || is_cleared || is_article || is_counted || is_named_constant
}

fn verify_comparisons(phrase: &[Token], done: &[Token]) -> Result<(), Objection> {
    let has_direction = done.iter().any(|token| token.order().is_some_and(Order::has_direction));
    for (at, token) in phrase.iter().enumerate() {
        let Some(order) = token.order().filter(|order| order.has_direction()) else { continue };
        let is_preposition = token.text.split(' ').any(|word| has(PREPOSITIONS, word))
            && phrase.get(at + 1).is_none_or(|next| next.amount().is_none());
        let order = order.negated_if(is_negated(&phrase[at.saturating_sub(2)..at]));
        let is_division = token.text == "over" && done.iter().any(|own| own.is("divided"));
        if (has_direction || !is_preposition) && !is_division && !done.iter().any(|own| own.order() == Some(order)) {
            return Err(Objection::unsupported(format!(
                "the rule has no comparison \"{}\"",
                super::quoted(&phrase[at..])
            )));
        }
    }
    Ok(())
}

fn verify_negations(phrase: &[Token], facts: &Facts, done: &[Token]) -> Result<(), Objection> {
    let denies = |tokens: &[Token]| {
        tokens.iter().any(|token| token.kind == Kind::Not || token.quality().is_some_and(|(_, denies)| denies))
    };
    let halts = facts.deeds.is_empty()
        || facts.rule.actions.iter().any(|action| {
            matches!(
                action,
                Action::Stop(_) | Action::End | Action::Abort(_) | Action::ContinueWith(_) | Action::Raise { .. }
            )
        });
    for (at, _) in phrase.iter().enumerate().filter(|(_, token)| token.kind == Kind::Not) {
        let rest = &phrase[at + 1..];
        let verb = rest.iter().find(|token| token.is_content());
        let is_of_the_verb = phrase[..at].last().is_none_or(Token::is_modal);
        let is_true = match verb {
            Some(verb) if verb.is_like("round") => !done.iter().any(|own| own.is_like("round")),
            Some(verb) if verb.is_like(GOING_ON) && (halts || denies(done)) => true,
            _ if is_of_the_verb => facts.deeds.is_empty(),
            _ => {
                (halts || denies(done)) && !is_affirmed(verb, done)
                    || facts.deeds.iter().any(|deed| is_about_flag(phrase, deed))
            }
        };
        if !is_true {
            return Err(Objection::contradicted(format!(
                "the rule does not bear out \"{}\"",
                super::quoted(&phrase[at..])
            )));
        }
    }
    let is_denied = |word: &&Token| {
        word.quality().is_some_and(|(_, denies)| !denies) && done.contains(word) && !is_affirmed(Some(word), done)
    };
    match phrase.iter().find(is_denied).filter(|_| !denies(phrase)) {
        Some(word) => Err(Objection::contradicted(format!("it says \"{}\", and the rule says not", word.text))),
        None => Ok(()),
    }
}

/// Whether the rule has this word of quality with no negation just before it.
fn is_affirmed(word: Option<&Token>, done: &[Token]) -> bool {
    const REACH: usize = 3;
    let Some(word) = word.filter(|word| word.quality().is_some()) else { return false };
    let mut places = done.iter().enumerate().filter(|(_, own)| own.stem == word.stem);
    places.any(|(at, _)| !done[at.saturating_sub(REACH)..at].iter().any(|token| token.kind == Kind::Not))
}

fn is_flag(result: &Test) -> bool {
    match &result.against {
        Against::Literal(value) => has("y n true false", &value.stem),
        Against::State(ranges) => ranges.iter().all(|(value, _)| value.text.len() <= LONGEST_CODE),
        _ => false,
    }
}

fn is_about_flag(phrase: &[Token], deed: &Deed) -> bool {
    deed.result.as_ref().is_some_and(|result| is_flag(result) && affinity(phrase, result) > 0)
}

/// "Mark the input as valid" must agree with the state that the rule sets.
fn verify_flags(phrase: &[Token], facts: &Facts) -> Result<(), Objection> {
    let (mut phrase, _) = without_asides(phrase);
    // As a verb, "change" denies nothing.
    if let Some(verb) = phrase.iter_mut().find(|token| token.is(CHANGING)) {
        *verb = Token::new(Kind::Word, "set");
    }
    let phrase = &phrase;
    let is_polar = |token: &Token| {
        token.kind == Kind::Not
            || token.is("on")
            || token.quality().is_some_and(|(quality, _)| matches!(quality, Quality::Sound | Quality::Switched))
    };
    let is_setting = phrase.iter().any(|token| token.is_like("set mark flag turn switch raise clear reset treat"));
    if !is_setting || !phrase.iter().any(is_polar) {
        return Ok(());
    }
    let flags = facts.deeds.iter().filter_map(|deed| deed.result.as_ref()).filter(|result| is_flag(result));
    let rank = |result: &&Test| (affinity(phrase, result), meaning(phrase, result) != Some(Order::UNEQUAL));
    let wrong = flags.max_by_key(rank).filter(|result| matches!(rank(result), (1.., false)));
    wrong.map_or(Ok(()), |result| Err(Objection::contradicted(format!("after the rule {}", result.text))))
}
