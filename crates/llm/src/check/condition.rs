//! Holds the clauses of a statement against the tests of its rule.

use shallflow_model::{Code, Cond};
use shallflow_wording as wording;

use super::Objection;
use super::enclosing::is_in_own_lines;
use super::facts::{Against, Facts, Test};
use super::lexicon::{PREPOSITIONS, REMAINDER, SCENERY, has};
use super::meaning::{affinity, meaning};
use super::order::Order;
use super::sentence::{Clause, Joint};
use super::token::{Kind, Token, is_denial, shared};

/// A statement is likelier to speak of its condition than of a precondition. Less than one shared word.
const OWN_TEST_BONUS: usize = 3;

/// A clause that was found to speak of a test.
struct Mention {
    test: usize,
    order: Order,
    joint: Joint,
}

pub struct Condition<'a> {
    facts: &'a Facts<'a>,
    mentions: Vec<Mention>,
    /// It says "otherwise", or has the draft's whole condition.
    is_all_stated: bool,
}

impl<'a> Condition<'a> {
    pub fn read(clauses: &[Clause], facts: &'a Facts, is_all_stated: bool) -> Result<Self, Objection> {
        let mut condition = Self { facts, mentions: Vec::new(), is_all_stated };
        for clause in clauses {
            if facts.is_remainder() && says_otherwise(clause) {
                condition.is_all_stated = true;
                continue;
            }
            match condition.mention(clause) {
                Some(mention) if clause.is_borrowed && !condition.is_news(&mention) => {
                    condition.ensure_values_known(clause)?
                }
                Some(mention) => condition.add(mention, clause)?,
                None if clause.is_borrowed => condition.ensure_values_known(clause)?,
                None => condition.ensure_harmless(clause)?,
            }
        }
        Ok(condition)
    }

    /// Takes words of the response as clauses, if they all agree with the rule's tests.
    pub fn adopt(&mut self, clauses: &[Clause]) -> bool {
        let agreeing = |clause| {
            self.mention(clause).filter(|mention| self.agrees(mention) && self.stray_value(clause, mention).is_none())
        };
        let mentions: Option<Vec<Mention>> = clauses.iter().map(agreeing).collect();
        mentions.filter(|mentions| !mentions.is_empty()).map(|mentions| self.mentions.extend(mentions)).is_some()
    }

    pub fn verify(&self, has_remainder_word: bool) -> Result<(), Objection> {
        if let Some(wrong) = self.mentions.iter().find(|mention| !self.agrees(mention)) {
            return Err(Objection::contradicted(format!("the code tests that {}", self.facts.tests[wrong.test].text)));
        }
        let when = &self.facts.rule.when;
        for pair in self.mentions.windows(2).filter(|pair| !self.are_one(pair[0].test, pair[1].test)) {
            let joint = joint_between(when, pair[0].test, pair[1].test);
            if pair[1].joint != Joint::Unstated && joint != Joint::Unstated && joint != pair[1].joint {
                let wanted = if joint == Joint::And { "both" } else { "only one" };
                let (one, other) = (&self.facts.tests[pair[0].test].text, &self.facts.tests[pair[1].test].text);
                return Err(Objection::contradicted(format!("the code needs {wanted} of: {one}; {other}")));
            }
        }
        if self.facts.is_remainder() && !self.is_all_stated && !has_remainder_word && self.mentions.is_empty() {
            return Err(Objection::unsupported("it does not say that no earlier case applies"));
        }
        Ok(())
    }

    /// The parts of the condition that it leaves out. Only those of enclosing decisions may be, and never all.
    pub fn taken_for_granted(&self, code: &Code) -> Result<Vec<Cond>, Objection> {
        let parts = self.facts.rule.when.clone().conjuncts();
        let missing = numbered(&parts, 0).filter(|(first, part)| !follows(part, *first, &|test| self.is_stated(test)));
        let missing: Vec<Cond> = missing.map(|(_, part)| part.clone()).collect();
        let is_needed = |part: &&Cond| missing.len() == parts.len() || is_in_own_lines(part, self.facts.rule, code);
        match missing.iter().rfind(is_needed) {
            Some(part) => Err(Objection::unsupported(format!("it does not say that {}", wording::clause(part)))),
            None => Ok(missing),
        }
    }

    /// Whether each part of the condition that it speaks of is given in full.
    pub fn has_every_alternative(&self) -> bool {
        numbered(&self.facts.rule.when.clone().conjuncts(), 0).all(|(first, part)| {
            (first..first + part.test_count()).all(|test| self.is_stated(test))
                || !follows(part, first, &|test| self.is_stated(test))
        })
    }

    /// The first of the rule's own tests that no clause gives.
    pub fn unstated(&self) -> Option<&'a Test> {
        (0..self.facts.rule.when.test_count()).find(|test| !self.is_stated(*test)).map(|test| &self.facts.tests[test])
    }

    fn is_stated(&self, test: usize) -> bool {
        let tests = &self.facts.tests;
        // "Fails for another reason" need not list the reasons that it is not.
        let is_other_outcome = |mention: &Mention| {
            let is_outcome =
                |test: &Test| matches!(test.against, Against::Answer([_, ..])) && test.order == Order::UNEQUAL;
            is_outcome(&tests[test])
                && is_outcome(&tests[mention.test])
                && tests[test].subject == tests[mention.test].subject
        };
        self.is_all_stated
            || self.mentions.iter().any(|mention| self.are_one(mention.test, test) || is_other_outcome(mention))
    }

    /// To a reader, spaces and low-values are one test, and so are 'U' and 'u', or "not on" and "off".
    fn are_one(&self, one: usize, other: usize) -> bool {
        let (first, second) = (&self.facts.tests[one], &self.facts.tests[other]);
        let are_alike = match (&first.against, &second.against) {
            (Against::Blank, Against::Blank) => first.order == second.order,
            (Against::Literal(one), Against::Literal(other)) => one.stem == other.stem && first.order == second.order,
            (Against::State(_), Against::State(_)) => {
                is_denial(&first.object) != is_denial(&second.object) && first.order != second.order
            }
            _ => false,
        };
        first.text == second.text || are_alike && first.subject == second.subject
    }

    fn agrees(&self, mention: &Mention) -> bool {
        self.facts.tests[mention.test].is_met_by(mention.order)
    }

    fn is_news(&self, mention: &Mention) -> bool {
        self.agrees(mention) && !self.is_stated(mention.test)
    }

    /// Of the tests that the clause says something about, the one that it names best.
    fn mention(&self, clause: &Clause) -> Option<Mention> {
        let own = self.facts.rule.when.test_count();
        let candidates = self.facts.tests.iter().enumerate().filter_map(|(index, test)| {
            let affinity = Some(affinity(&clause.tokens, test)).filter(|affinity| *affinity > 0)?;
            let order = meaning(&clause.tokens, test)?.negated_if(clause.is_inverted);
            let mention = Mention { test: index, order, joint: clause.joint };
            let fits = self.stray_value(clause, &mention).is_none();
            let affinity = affinity + if index < own { OWN_TEST_BONUS } else { 0 };
            Some(((affinity, fits, index < own && !self.is_stated(index), self.agrees(&mention), index < own), mention))
        });
        candidates.rev().max_by_key(|(rank, _)| *rank).map(|(_, mention)| mention)
    }

    fn stray_value<'c>(&self, clause: &'c Clause, mention: &Mention) -> Option<&'c Token> {
        let test = &self.facts.tests[mention.test];
        let is_next_number = |value: &Token| match &test.against {
            Against::Literal(limit) if test.is_whole_number && mention.order.has_direction() => {
                let is_exact = clause.tokens.iter().any(|other| other.gives(limit));
                !is_exact && value.amount().zip(limit.amount()).is_some_and(|(said, own)| (said - own).abs() == 1.0)
            }
            _ => false,
        };
        let is_own = |value: &Token| super::is_among(value, &test.values, &[&test.subject[..], &test.object].concat());
        // In "the two-digit year is 0", the two only describes what is tested.
        let has_own = clause.tokens.iter().any(|value| value.is_value() && is_own(value));
        let is_width = |at: usize| has_own && clause.tokens.get(at + 1).is_some_and(|next| next.is_like("digit"));
        let values = clause.tokens.iter().enumerate().filter(|(at, value)| value.is_value() && !is_width(*at));
        values.map(|(_, value)| value).find(|value| !is_own(value) && !is_next_number(value))
    }

    fn add(&mut self, mention: Mention, clause: &Clause) -> Result<(), Objection> {
        if let Some(value) = self.stray_value(clause, &mention) {
            let test = &self.facts.tests[mention.test].text;
            return Err(Objection::contradicted(format!(
                "it says {}, and the code tests that {test}",
                super::shown(value)
            )));
        }
        let is_ordering = self.facts.tests[mention.test].order.has_direction();
        match self.mentions.last_mut().filter(|last| last.test == mention.test && is_ordering) {
            // "Is zero or negative" is one comparison.
            Some(last) if mention.joint == Joint::Or => last.order = last.order.or(mention.order),
            Some(last) if mention.joint == Joint::And => last.order = last.order.and(mention.order),
            _ => self.mentions.push(mention),
        }
        Ok(())
    }

    fn ensure_values_known(&self, clause: &Clause) -> Result<(), Objection> {
        let values: Vec<Token> =
            self.facts.tests.iter().flat_map(|test| &test.values).chain(&self.facts.loop_values).cloned().collect();
        let stray = clause
            .tokens
            .iter()
            .find(|value| value.is_value() && !super::is_among(value, &values, &self.facts.vocabulary));
        stray.map_or(Ok(()), |value| {
            Err(Objection::unsupported(format!("the rule tests for no {}", super::shown(value))))
        })
    }

    /// A clause that states no test may only set the scene: "when a transaction is posted".
    fn ensure_harmless(&self, clause: &Clause) -> Result<(), Objection> {
        self.ensure_values_known(clause)?;
        let tokens = &clause.tokens;
        let values = || tokens.iter().filter(|token| token.is_value());
        let is_counting = values().next().is_some()
            && values().all(|value| self.facts.loop_values.iter().any(|own| value.gives(own)));
        let is_claim = |token: &Token| match token.kind {
            Kind::Comparison(_) => !is_counting && (!has(PREPOSITIONS, &token.text) || values().next().is_some()),
            Kind::Number | Kind::Percentage => !is_counting,
            kind => kind == Kind::Not,
        };
        let telling: Vec<Token> =
            tokens.iter().filter(|token| token.is_content() && !token.is_like(SCENERY)).cloned().collect();
        let is_familiar = telling.len() <= 1
            && !tokens.iter().any(|token| token.quality().is_some_and(|(_, denies)| denies))
            || 2 * shared(&telling, &self.facts.vocabulary) > telling.len();
        if tokens.iter().any(is_claim) || !is_familiar && !is_counting {
            return Err(Objection::unsupported(format!("the rule has no test that \"{}\"", super::quoted(tokens))));
        }
        Ok(())
    }
}

/// "Holds any other value", "is not recognised", "no earlier case applies".
fn says_otherwise(clause: &Clause) -> bool {
    let tokens = &clause.tokens;
    let has = |list| tokens.iter().any(|token| token.is_like(list));
    let is_denial = is_denial(tokens) != clause.is_inverted;
    let is_worded_so = if has("case condition rule recognise recognize support expect valid invalid known unknown list")
    {
        is_denial || has("other") && tokens.iter().any(|token| token.is("any all every"))
    } else {
        !is_denial && tokens.iter().any(|token| token.is(REMAINDER))
    };
    is_worded_so && !tokens.iter().any(Token::is_value)
}

/// Whether the condition holds when the stated tests do. Its tests are numbered from `first`.
fn follows(condition: &Cond, first: usize, is_stated: &impl Fn(usize) -> bool) -> bool {
    match condition {
        Cond::All(parts) => numbered(parts, first).all(|(first, part)| follows(part, first, is_stated)),
        Cond::Any(parts) => numbered(parts, first).any(|(first, part)| follows(part, first, is_stated)),
        Cond::Earlier(inner) => follows(inner, first, is_stated),
        _ => is_stated(first),
    }
}

fn numbered(parts: &[Cond], first: usize) -> impl Iterator<Item = (usize, &Cond)> {
    parts.iter().scan(first, |next, part| Some((std::mem::replace(next, *next + part.test_count()), part)))
}

/// How the condition joins two of its tests.
fn joint_between(condition: &Cond, one: usize, other: usize) -> Joint {
    let (parts, joint) = match condition {
        _ if one.max(other) >= condition.test_count() => return Joint::Unstated,
        Cond::All(parts) => (parts, Joint::And),
        Cond::Any(parts) => (parts, Joint::Or),
        Cond::Earlier(inner) => return joint_between(inner, one, other),
        _ => return Joint::Unstated,
    };
    let holds_both =
        |(first, part): &(usize, &Cond)| *first <= one.min(other) && one.max(other) < first + part.test_count();
    numbered(parts, 0).find(holds_both).map_or(joint, |(first, part)| joint_between(part, one - first, other - first))
}
