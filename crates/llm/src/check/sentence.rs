//! The parts of a statement: the clauses of its condition, and the phrases of its response.

use super::lexicon::{COMPARING_VERBS, INVERTING_OPENERS, MODALS, OPENERS, RELATIVES, SUBJECTS, VERBS, has};
use super::order::Order;
use super::token::{Kind, Token, is_negated, shared};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
    /// A comma, a bracket or the start.
    Unstated,
}

/// One test, as a statement words it.
#[derive(Debug, Clone)]
pub struct Clause {
    pub tokens: Vec<Token>,
    /// What ties it to the clause before.
    pub joint: Joint,
    /// It follows "unless" or "until".
    pub is_inverted: bool,
    /// It had no verb, and has its neighbour's. It may be a mere part of that neighbour.
    pub is_borrowed: bool,
}

pub struct Sentence {
    /// All that stands before the subject.
    pub opening: Vec<Token>,
    /// The conditions that stand in the response.
    pub provisos: Vec<Clause>,
    pub response: Vec<Vec<Token>>,
}

impl Joint {
    fn inverted_if(self, is_inverted: bool) -> Self {
        match self {
            Self::And if is_inverted => Self::Or,
            Self::Or if is_inverted => Self::And,
            same => same,
        }
    }
}

impl Sentence {
    /// `names` are the words that the code has for its data. They tell a noun from a verb.
    pub fn read(tokens: &[Token], names: &[Token]) -> Option<Self> {
        let modal = MODALS.iter().find_map(|modal| tokens.iter().position(|token| token.is(modal)))?;
        let head = &tokens[..modal];
        let subject = match head {
            [.., the, system] if the.is("the") && system.is(SUBJECTS) => modal - 2,
            _ => head.iter().rposition(|token| token.is(", then")).map_or(0, |comma| comma + 1),
        };
        let mut sentence = Self { opening: head[..subject].to_vec(), provisos: Vec::new(), response: Vec::new() };
        for part in tokens[subject..].split(|token| token.is("; .")) {
            let (response, condition) = part.split_at(opener(part).unwrap_or(part.len()));
            let resumed = condition.windows(2).position(|pair| pair[0].is(", and") && pair[1].is("shall then"));
            let (condition, more) = condition.split_at(resumed.unwrap_or(condition.len()));
            sentence.provisos.extend(clauses(condition, names));
            sentence.response.extend([response, more].into_iter().flat_map(phrases));
        }
        Some(sentence)
    }
}

fn opener(tokens: &[Token]) -> Option<usize> {
    // "Once" at the end of a phrase counts, and opens nothing.
    tokens.windows(2).position(|pair| pair[0].is(OPENERS) && !pair[1].is(", and more again for per"))
}

fn phrases(response: &[Token]) -> Vec<Vec<Token>> {
    let mut depth = 0;
    let parts = response.split(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0 && token.is(", and but then")
    });
    parts.filter(|part| !part.is_empty()).map(<[Token]>::to_vec).collect()
}

/// Where a phrase of the response starts to say which things it applies to: "an amount that exceeds the limit".
pub fn restriction(phrase: &[Token]) -> Option<usize> {
    let relative = phrase.iter().position(|token| token.is(RELATIVES));
    let comparison = phrase.iter().position(|token| token.order().is_some());
    relative.or(comparison)
}

pub fn clauses(condition: &[Token], names: &[Token]) -> Vec<Clause> {
    let mut all = Vec::new();
    for part in condition.chunk_by(|_, next| !next.is(OPENERS)) {
        let is_inverted = part[0].is(INVERTING_OPENERS);
        let (main, asides) = without_asides(&part[usize::from(part[0].is(OPENERS))..]);
        for tokens in std::iter::once(main).chain(asides) {
            let completed = completed(fragments(&tokens), names).into_iter();
            all.extend(completed.map(|clause| Clause {
                is_inverted,
                joint: clause.joint.inverted_if(is_inverted),
                ..clause
            }));
        }
    }
    all
}

/// Takes out each bracket that says a test again in other words, and marks those that only give values.
pub fn without_asides(tokens: &[Token]) -> (Vec<Token>, Vec<Vec<Token>>) {
    let (mut main, mut asides): (Vec<Token>, _) = (Vec::new(), Vec::new());
    let mut rest = tokens;
    while let Some((first, after)) = rest.split_first() {
        rest = after;
        let close = after.iter().position(|token| token.is(") ] (")).filter(|at| !after[*at].is("("));
        let is_group = main.last().is_none_or(|last| last.is("and or , ("));
        let Some(close) = close.filter(|_| first.is("( [") && !is_group) else {
            main.push(first.clone());
            continue;
        };
        let inside = &after[..close];
        rest = &after[close + 1..];
        if inside.iter().any(|token| token.is(VERBS) || token.kind == Kind::Not || token.order().is_some()) {
            let clause = main.rsplit(|token| token.is("and or ,")).next().unwrap_or_default();
            let subject = if starts_predicate(inside) { &clause[..predicate(clause)] } else { &[] };
            asides.push([subject, inside].concat());
        } else {
            let is_kept = |token: &&Token| token.is_value() || token.is_content();
            main.extend(inside.iter().filter(is_kept).map(Token::as_gloss));
        }
    }
    (main, asides)
}

/// Cuts at each "and", "or" and comma, and spells ranges out.
fn fragments(tokens: &[Token]) -> Vec<Clause> {
    let new = |joint, tokens| Clause { tokens, joint, is_inverted: false, is_borrowed: false };
    let mut all = vec![new(Joint::Unstated, Vec::new())];
    let mut rest = tokens;
    while let Some((token, after)) = rest.split_first() {
        let last = all.len() - 1;
        let is_position =
            all[last].tokens.last().is_some_and(|word| word.is_like("character position digit byte column"));
        if let Some((low, high, length)) = range(rest).filter(|_| !is_position) {
            let mut subject = std::mem::take(&mut all[last].tokens);
            let is_outside = is_negated(&subject) ^ subject.iter().any(|token| token.is("outside out"));
            subject
                .retain(|token| token.kind != Kind::Not && token.order().is_none() && !token.is("outside out range"));
            let bound = |order: Order, end: &[Token]| {
                [&subject, &[Token::new(Kind::Comparison(order.negated_if(is_outside)), "between")][..], end].concat()
            };
            all[last].tokens = bound(Order::AT_LEAST, low);
            all.push(new(Joint::And.inverted_if(is_outside), bound(Order::AT_MOST, high)));
            rest = &rest[length..];
            continue;
        }
        rest = after;
        let is_exception = token.order() == Some(Order::UNEQUAL)
            && all[last].tokens.iter().any(|word| word.is_like("fail error"))
            && !after.iter().take(2).any(Token::is_value);
        let joint = match token.text.as_str() {
            _ if is_exception => Joint::Unstated,
            "and" | "but" | "yet"
                if token.kind == Kind::Word
                    && !after.is_empty()
                    && !all[last].tokens.last().is_some_and(|word| word.is("not")) =>
            {
                Joint::And
            }
            "or" | "nor" if token.is("or nor") => Joint::Or,
            _ if token.is(", ; because since meaning indicating") => Joint::Unstated,
            _ => {
                all[last].tokens.extend((token.kind != Kind::Mark).then(|| token.clone()));
                continue;
            }
        };
        if all[last].tokens.is_empty() {
            all.pop();
        }
        all.push(new(joint, Vec::from_iter((is_exception || token.is("nor")).then(|| token.clone()))));
    }
    all.retain(|fragment| !fragment.tokens.is_empty());
    all
}

/// The two ends and the length of "between A and B" or "1 to 5".
fn range(tokens: &[Token]) -> Option<(&[Token], &[Token], usize)> {
    if let [low, to, high, ..] = tokens
        && [low, high].iter().all(|end| end.is_value() && !end.is_gloss)
        && to.is("to through thru –")
    {
        return Some((&tokens[..1], &tokens[2..3], 3));
    }
    let ends = tokens.strip_prefix(&[Token::new(Kind::Word, "between")])?;
    let and = ends.iter().position(|token| token.is("and"))?;
    let length = ends[and + 1..].iter().take_while(|token| !token.is("and or but ,")).count();
    Some((&ends[..and], &ends[and + 1..][..length], and + length + 2))
}

fn is_predicate(token: &Token) -> bool {
    token.is(VERBS) || token.kind == Kind::Not || token.order().is_some() || token.is_value() && !token.is_gloss
}

/// Where a clause stops naming its subject.
pub fn predicate(tokens: &[Token]) -> usize {
    let after_first = tokens.iter().skip(1).position(is_predicate).map(|at| at + 1);
    after_first.or_else(|| tokens.iter().rposition(|token| token.quality().is_some())).unwrap_or(tokens.len())
}

fn starts_predicate(tokens: &[Token]) -> bool {
    let has_own_verb = tokens.iter().skip(1).any(|token| token.is(VERBS)) && !tokens[0].is(VERBS);
    let first = tokens.iter().find(|token| !token.is("a an the either also still"));
    !has_own_verb
        && first.is_some_and(|first| {
            is_predicate(first) && !first.is("no")
                || first.quality().is_some() && first.kind != Kind::Name && tokens.len() <= 2
        })
}

/// Gives each fragment the subject or the predicate that it shares with its neighbour.
fn completed(fragments: Vec<Clause>, names: &[Token]) -> Vec<Clause> {
    let has_verb = |tokens: &[Token]| {
        let is_inflected = |token: &Token| token.text.ends_with('s') || token.text.ends_with("ed");
        let is_verb = |token: &Token| {
            token.is_content() && is_inflected(token) && shared(std::slice::from_ref(token), names) == 0
        };
        tokens
            .iter()
            .skip(1)
            .any(|token| is_predicate(token) || is_verb(token) || token.kind == Kind::Word && token.quality().is_some())
    };
    let mut done: Vec<Clause> = Vec::new();
    for (at, fragment) in fragments.iter().enumerate() {
        let mut clause = fragment.clone();
        // In "a key other than PF3 or PF4 is pressed", the verb comes after the list.
        let ends_list = clause.tokens[0].is_value()
            && done.last().is_some_and(|previous| !previous.tokens.iter().any(|token| token.is(VERBS)));
        let is_predicate = ends_list || starts_predicate(&clause.tokens);
        if is_predicate || !has_verb(&clause.tokens) {
            let later =
                fragments[at + 1..].iter().find(|later| has_verb(&later.tokens) && !starts_predicate(&later.tokens));
            let is_listed = clause.joint != Joint::And || later.is_none();
            match (done.last(), later) {
                (Some(previous), _) if is_predicate || is_listed => continue_from(previous, &mut clause),
                (_, Some(later)) if !is_predicate => {
                    clause.tokens.extend_from_slice(&later.tokens[predicate(&later.tokens)..])
                }
                _ => {}
            }
            clause.is_borrowed = !is_predicate && clause.tokens.len() > fragment.tokens.len();
        } else if clause.tokens[0].is("nor") {
            clause.joint = Joint::And;
        }
        done.push(clause);
    }
    done
}

/// "Is not 'A' or 'B'" denies both, and "is not 'A' or is 'B'" does not.
fn continue_from(previous: &Clause, clause: &mut Clause) {
    let (subject, predicate) = previous.tokens.split_at(predicate(&previous.tokens));
    let own = &clause.tokens;
    let is_nor = own[0].is("nor");
    let has_own_verb = !own[0].is_value()
        && own.iter().any(|token| token.is(VERBS) || token.kind == Kind::Not && !token.is("nor"))
        || has(COMPARING_VERBS, &own[0].text);
    let has_own_comparison = own.iter().any(|token| token.order().is_some());
    let shares_negation = !has_own_verb && (!has_own_comparison || clause.joint == Joint::Or);
    let is_shared = |token: &&Token| match token.kind {
        Kind::Not => shares_negation && !is_nor && !token.is("non"),
        Kind::Comparison(order) => !has_own_verb && !has_own_comparison && !order.has_direction(),
        _ => token.is(VERBS),
    };
    let carried: Vec<Token> = predicate.iter().filter(is_shared).cloned().collect();
    if is_nor || is_negated(&carried) {
        clause.joint = Joint::And;
    }
    let subject = subject.iter().filter(|token| token.kind != Kind::Not || shares_negation && !is_nor);
    clause.tokens = subject.chain(&carried).chain(own).cloned().collect();
}
