//! Holds a statement against the words of its draft, where it keeps to them.
//!
//! What it copies is true, however hard it is to read. One thing that it changes amid copied words is false.

use similar::algorithms::{Capture, Replace, diff_slices};
use similar::{Algorithm, DiffOp};

use super::Objection;
use super::lexicon::{INVERTING_OPENERS, SUBJECTS};
use super::order::Order;
use super::token::{Kind, Token};

/// Words that a sentence can gain or lose and still say the same.
const IDLE: &str = "a an the is are was were does do currently now then , ; .";
/// With fewer copied words around a change, they may be alike by chance.
const LEAST_CONTEXT: usize = 3;

/// The words of a text that bear on the facts, each in one spelling.
#[derive(PartialEq)]
pub struct Gist(Vec<Token>);

impl Gist {
    pub fn new(tokens: &[Token]) -> Self {
        let mut gist: Vec<Token> = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let is_subject = token.is(SUBJECTS) && tokens.get(at + 1).is_some_and(Token::is_modal);
            let ends_comparison = token.is("than to from") && at > 0 && tokens[at - 1].order().is_some();
            match token.kind {
                _ if token.is(IDLE) || is_subject || ends_comparison => {}
                _ if token.is_modal() => gist.push(Token::new(Kind::Word, "shall")),
                _ if token.is("if whenever") => gist.push(Token::new(Kind::Word, "when")),
                Kind::Comparison(order) => {
                    let is_negated = gist.pop_if(|last| last.is("not")).is_some();
                    match order.negated_if(is_negated) {
                        Order::EQUAL => {}
                        Order::UNEQUAL => gist.push(Token::new(Kind::Not, "not")),
                        order => gist.push(Token::new(Kind::Comparison(order), order.words())),
                    }
                }
                _ => gist.push(token.clone()),
            }
        }
        Self(gist)
    }

    /// Of a phrase of the response, wherever in the response it stands.
    pub fn of_phrase(tokens: &[Token]) -> Self {
        let mut gist = Self::new(tokens);
        gist.0.retain(|token| !token.is("shall"));
        gist
    }

    /// Fails if it puts another value or comparison into the draft's words, or adds or drops a "not".
    pub fn verify(&self, draft: &Self) -> Result<(), Objection> {
        let [said, own] = [self, draft].map(|gist| gist.0.iter().map(|token| &*token.text).collect::<Vec<_>>());
        // Without compaction, which would part a change that repeats its neighbour: "1, 5, 5" for "1, 3, 5".
        let mut steps = Replace::new(Capture::new());
        let Ok(()) = diff_slices(Algorithm::Myers, &mut steps, &own, &said);
        let steps = steps.into_inner().into_ops();
        let copied = |at: Option<usize>| match at.and_then(|at| steps.get(at)) {
            Some(DiffOp::Equal { len, .. }) => *len,
            _ => 0,
        };
        for (at, step) in steps.iter().enumerate() {
            let (before, after) = (copied(at.checked_sub(1)), copied(Some(at + 1)));
            let (old, new) = (step.old_range(), step.new_range());
            let is_amid_copy = before > 0 && (after > 0 || at + 1 == steps.len()) && before + after >= LEAST_CONTEXT;
            if is_amid_copy && self.is_altered(&self.0[new.clone()], &draft.0[old.clone()], draft) {
                let around = |gist: &Self, place: std::ops::Range<usize>| {
                    super::quoted(
                        &gist.0[place.start - before.min(LEAST_CONTEXT)..place.end + after.min(LEAST_CONTEXT)],
                    )
                };
                let (said, own) = (around(self, new), around(draft, old));
                return Err(Objection::contradicted(format!("it says \"{said}\", and the rule has \"{own}\"")));
            }
        }
        Ok(())
    }

    /// The counts tell a change from a move: "'B' or 'A'" for "'A' or 'B'", or "unless" for a "not".
    fn is_altered(&self, said: &[Token], own: &[Token], draft: &Self) -> bool {
        let gained = |is_it: &dyn Fn(&Token) -> bool| {
            let count = |gist: &Self| gist.0.iter().filter(|token| is_it(token)).count() as isize;
            count(self) - count(draft)
        };
        let gained_like = |like: &Token| gained(&|token| token.text == like.text);
        let is_turned = || {
            gained(&|token| token.is(INVERTING_OPENERS)) != 0
                || gained(&|token| token.kind == Kind::Not && !token.is("not")) != 0
        };
        match (said, own) {
            ([not], []) => not.is("not") && gained_like(not) > 0 && !is_turned(),
            ([], [not]) => not.is("not") && gained_like(not) < 0 && !is_turned(),
            ([said], [own]) if gained_like(said) > 0 && gained_like(own) < 0 => match (said.order(), own.order()) {
                (Some(said), Some(own)) => said != own.mirrored() && !is_turned(),
                _ => is_figure(said) && is_figure(own) && !said.gives(own),
            },
            _ => false,
        }
    }
}

/// A value, or the number in a name such as "address line 2".
fn is_figure(token: &Token) -> bool {
    token.is_value() || token.text.bytes().all(|byte| byte.is_ascii_digit())
}
