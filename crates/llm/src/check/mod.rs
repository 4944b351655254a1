//! Holds a statement against the facts of the rule that it claims to state.
//!
//! The statement is cut into clauses, and each is paired with the test or the action that it names best. Its
//! numbers, literals, comparison and negation must then be that test's or that action's.

mod condition;
mod draft;
mod enclosing;
mod facts;
mod lexicon;
mod meaning;
mod order;
mod response;
mod scan;
mod sentence;
mod token;

use shallflow_boundary::Verdict;
use shallflow_model::{Action, Code, Cond, Expr, Rule};

use condition::Condition;
use draft::Gist;
use facts::Facts;
use sentence::Sentence;
use token::{Kind, Token};

/// Bounds the work on a model that runs on. A statement may always be twice as long as its draft.
const LONGEST_STATEMENT: usize = 2000;

#[derive(Debug, PartialEq)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: String,
}

impl Objection {
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::NotSupported, reason: reason.into() }
    }

    fn contradicted(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Contradicted, reason: reason.into() }
    }
}

/// A statement that the facts bear out.
#[derive(Debug, PartialEq)]
pub struct Accepted {
    /// With the tests of the enclosing decisions in front, if it took them for granted.
    pub statement: String,
    /// It leaves out no alternative, and no number that the rule sets.
    pub is_whole: bool,
}

pub fn check(statement: &str, rule: &Rule, code: &Code) -> Result<Accepted, Objection> {
    let draft = shallflow_wording::statement(rule);
    if statement == draft {
        return Ok(Accepted { statement: draft, is_whole: true });
    }
    if statement.len() > LONGEST_STATEMENT.max(2 * draft.len()) {
        return Err(Objection::unsupported("it is too long to be one requirement"));
    }
    let facts = Facts::new(rule, code);
    let tokens = scan::sentence(statement, &facts.names);
    let names = facts.names.concat();
    let read = |tokens: &[Token]| {
        Sentence::read(tokens, &names).ok_or_else(|| Objection::unsupported("it is not a \"shall\" statement"))
    };
    let Sentence { opening, provisos, mut response } = read(&tokens)?;
    let draft = scan::sentence(&draft, &facts.names);
    let (gist, own_gist, own) = (Gist::new(&tokens), Gist::new(&draft), read(&draft)?);
    if gist == own_gist {
        return Ok(Accepted { statement: statement.to_owned(), is_whole: true });
    }
    let is_copied = Gist::new(&opening) == Gist::new(&own.opening);
    let clauses = if is_copied { provisos } else { [sentence::clauses(&opening, &names), provisos].concat() };
    let mut condition = Condition::read(&clauses, &facts, is_copied)?;
    for phrase in &mut response {
        if let Some(at) = sentence::restriction(phrase)
            && condition.unstated().is_some()
        {
            let noun = at - usize::from(at > 0 && phrase[at - 1].is_content());
            let end = phrase[at..].iter().position(|token| token.is("shall")).map_or(phrase.len(), |end| at + end);
            if condition.adopt(&sentence::clauses(&phrase[noun..end], &names)) {
                phrase.drain(at..end);
            }
        }
    }
    condition.verify(tokens.iter().any(|token| token.is(lexicon::REMAINDER)))?;
    let granted = condition.taken_for_granted(code)?;
    response::verify(&response, &own.response, &facts)?;
    gist.verify(&own_gist)?;
    let is_whole = condition.has_every_alternative() && gives_codes(&response.concat(), &facts);
    Ok(Accepted { statement: provided(granted, statement), is_whole })
}

fn provided(conditions: Vec<Cond>, statement: &str) -> String {
    if conditions.is_empty() {
        return statement.to_owned();
    }
    let (first, rest) = statement.split_at(statement.ceil_char_boundary(1));
    format!("Provided that {}: {}{rest}", shallflow_wording::clause(&Cond::all(conditions)), first.to_lowercase())
}

/// Whether the response has each number that the rule sets or calculates with. A 0 or a 1 can go without saying.
fn gives_codes(response: &[Token], facts: &Facts) -> bool {
    let mut wanted = Vec::new();
    let mut pending: Vec<&Expr> =
        facts.rule.actions.iter().filter(|action| action.target().is_some()).flat_map(Action::operands).collect();
    while let Some(value) = pending.pop() {
        match value {
            Expr::Binary(_, pair) => pending.extend([&pair.0, &pair.1]),
            Expr::Stored { value, .. } => pending.push(value),
            other => wanted.extend(other.literal().map(facts::literal)),
        }
    }
    wanted.retain(|own| own.amount().is_some_and(|amount| amount.abs() > 1.0 || amount.fract() != 0.0));
    wanted.iter().all(|own| response.iter().any(|value| value.gives(own)))
}

/// Whether a summary has only the values, comparisons and refusals of its sources.
pub fn follows_from(summary: &str, sources: &[&str]) -> bool {
    let sources: Vec<Vec<Token>> = sources.iter().map(|source| scan::sentence(source, &[])).collect();
    let all = sources.concat();
    let said = scan::sentence(summary, &[]);
    let is_refusal = |pair: &[Token]| pair[0].is("shall") && pair[1].kind == Kind::Not;
    let is_borne_out = |(at, token): (usize, &Token)| match token.amount() {
        _ if !token.is_value() => true,
        Some(_) => sources.iter().any(|source| {
            (0..source.len()).any(|own| {
                token.gives(&source[own]) && bound(&said, at).is_none_or(|order| bound(source, own) == Some(order))
            })
        }),
        None => is_among(token, &all, &all),
    };
    said.iter().enumerate().all(is_borne_out) && (!said.windows(2).any(is_refusal) || all.windows(2).any(is_refusal))
}

/// The comparison in which the number at this place is the limit.
fn bound(tokens: &[Token], at: usize) -> Option<order::Order> {
    let clause = tokens[..at].rsplit(|token| token.is("and or , ; shall")).next()?;
    let postfix = tokens.get(at + 1).filter(|next| next.text.starts_with("or "));
    let order = postfix.into_iter().chain(clause.iter().rev()).find_map(Token::order)?;
    order.has_direction().then(|| order.negated_if(token::is_negated(clause)))
}

pub fn is_requirement(statement: &str) -> bool {
    statement.len() <= LONGEST_STATEMENT && scan::words(statement).iter().any(|token| token.is("shall"))
}

/// Whether a value of a statement is one of these values, or only quotes some of these words.
fn is_among(value: &Token, values: &[Token], words: &[Token]) -> bool {
    if values.iter().any(|own| value.gives(own)) {
        return true;
    }
    let inside = if value.kind == Kind::Quoted { scan::words(&value.text) } else { vec![value.clone()] };
    let inside: Vec<&Token> = inside.iter().filter(|token| token.kind != Kind::Mark).collect();
    let is_here = |run: &[&Token]| run.iter().zip(&inside).all(|(own, said)| own.stem == said.stem || said.gives(own));
    let words: Vec<&Token> = words.iter().filter(|token| token.kind != Kind::Mark).collect();
    let is_name = value.kind == Kind::Code && value.text.len() > 1
        || value.kind == Kind::Quoted && value.text.len() > 2 && value.amount().is_none();
    let is_in_message = value.kind != Kind::Quoted
        && values.iter().any(|own| {
            own.kind == Kind::Quoted
                && own.text.contains(' ')
                && scan::words(&own.text).iter().any(|part| value.gives(part))
        });
    is_in_message || is_name && !inside.is_empty() && words.windows(inside.len()).any(is_here)
}

fn shown(value: &Token) -> String {
    match value.kind {
        Kind::Quoted => format!("\"{}\"", value.text),
        Kind::Percentage => format!("{}%", value.text),
        _ => value.text.clone(),
    }
}

/// The start of some words of a statement, for an objection.
fn quoted(tokens: &[Token]) -> String {
    const MOST_WORDS: usize = 12;
    let words = tokens.iter().filter(|token| token.kind != Kind::Mark).take(MOST_WORDS);
    words.map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests;
