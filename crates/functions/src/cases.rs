//! A decision as a line with its cases, each of them plain, a refusal or a function of its own.

use shallflow_artifacts::functions::{Lead, Line, LineKind, Reach};
use shallflow_model::{Common, Cond, Passage, Text};

use super::lines::{Place, Teller, Wanted};
use super::reach::selection;
use super::{Stated, choices, refusals};

/// Bounds the work on a long decision whose cases all do the same.
const MAX_JOINED: usize = 24;
/// A case that sets more fields than this is no row of a table.
const MAX_COLUMNS: usize = 6;

impl<'a> Teller<'a> {
    pub fn choice(&mut self, cases: &'a [(Cond, Vec<Passage>)], place: Place) -> Line {
        let may_dispatch = self.seeks_dispatch && !place.is_in_loop;
        let functions = if may_dispatch { choices::functions(self, place.routine, cases) } else { Vec::new() };
        self.seeks_dispatch &= functions.is_empty();
        let (mut told, before) = (Vec::<Line>::with_capacity(cases.len()), self.recent.clone());
        // The first of the cases that the last line tells.
        let mut first = 0;
        let has_flagged = cases.iter().any(|(_, body)| refusals::sets_usual_flag(self, place.routine, body));
        let may_refuse = !place.is_in_refusal && !refusals::pick_next_state(self, place.routine, cases);
        for (index, (test, body)) in cases.iter().enumerate() {
            self.recent = before.clone();
            self.recent.used = None;
            let tests = [place.tests, &[test]].concat();
            let own = if test.is_always() { none_of(&cases[..index]) } else { test.clone() };
            let holder = matches!(&body[..], [Passage::Choice(_)]).then_some(&own);
            let inside = Place { depth: place.depth + 1, tests: &tests, holder, ..place };
            let (kind, inner) = if functions.contains(&index) {
                let reach = Reach(vec![Lead::Block(self.want(Wanted::Choice(place.routine, test, body)))]);
                (LineKind::Case, vec![Line { reach, ..Line::new(LineKind::Function, "", Vec::new()) }])
            } else if may_refuse && refusals::is_refusal(self, inside, body, has_flagged) {
                (LineKind::Refusal, self.lines(body, Place { is_in_refusal: true, ..inside }))
            } else {
                (LineKind::Case, self.lines(body, inside))
            };
            let heeded = self.heeded(if kind == LineKind::Refusal { &own } else { test });
            let shown = before.named_in(&match kind {
                LineKind::Refusal => {
                    let own = self.own_condition(place.routine, test, body).unwrap_or(own);
                    // A case that does nothing is there only to keep the next from applying.
                    let excused = cases[..index].last().filter(|(_, body)| body.is_empty() && !test.is_always());
                    within(place.holder, within(excused.map(|(test, _)| test.negated()).as_ref(), own))
                }
                _ => test.clone(),
            });
            let mut line = self.case(kind, &shown, test, inner);
            line.reach.0.extend(heeded);
            match (kind, before.used) {
                (LineKind::Refusal, _) => line.reach.0.extend(self.signals(place.routine, body)),
                (_, Some(used)) if matches!(shown, Cond::Outcome { .. }) => {
                    line.text = self.words.clause_after(&shown, used).into();
                }
                _ => {}
            }
            let sets = if kind == LineKind::Case { self.assignments(place.routine, body) } else { None };
            line.reach.0.extend(sets.clone());
            if let (LineKind::Refusal, Cond::All(parts)) = (kind, &shown)
                && let [first, rest @ ..] = &parts[..]
                && !rest.is_empty()
            {
                line.reach.0.push(Lead::Parts(
                    self.words.clause(first).into(),
                    self.words.clause(&Cond::all(rest.to_vec())).into(),
                ));
            }
            // Neighbouring values that lead to the same deed are one case.
            let is_same = |last: &&mut Line| has_same_deed(last, &line) && is_same_subject(&cases[first].0, test);
            if let Some(last) = told.last_mut().filter(is_same).filter(|_| index - first < MAX_JOINED) {
                let joined = Cond::any(cases[first..=index].iter().map(|(test, _)| test.clone()));
                let mut inner = std::mem::take(&mut last.inner);
                for (deed, same) in inner.iter_mut().zip(line.inner) {
                    deed.rules.extend(same.rules);
                    deed.reach.0.extend(same.reach.0);
                }
                *last = self.case(kind, &before.named_in(&joined), &joined, inner);
                last.reach.0.extend(sets.into_iter().chain(self.heeded(&joined)));
            } else {
                first = index;
                told.push(line);
            }
        }
        // "Otherwise", over nothing but a further decision, goes on with that one's cases.
        let goes_on = |last: &mut Line| {
            last.text.is_empty()
                && last.reach.0.is_empty()
                && matches!(&last.inner[..], [only] if only.kind == LineKind::Choice && only.rules.is_empty())
        };
        let mut reach = Reach::default();
        if let Some(mut last) = told.pop_if(goes_on) {
            let further = last.inner.remove(0);
            reach = further.reach;
            told.extend(further.inner);
        }
        Line { reach, ..Line::new(LineKind::Choice, "", told) }
    }

    fn case(&self, kind: LineKind, shown: &Cond, test: &Cond, inner: Vec<Line>) -> Line {
        let mut line = Line::new(kind, if shown.is_always() { String::new() } else { self.words.clause(shown) }, inner);
        line.reach.0 = self.leads_of_test(shown);
        line.reach.0.extend(self.required_by(test));
        if kind == LineKind::Case && line.inner.iter().all(|inner| inner.kind == LineKind::Deed) {
            line.reach.0.extend(self.words.questions(shown).map(|asked| Lead::Asks(as_texts(asked))));
        }
        let own = if kind == LineKind::Refusal { test } else { shown };
        let parts = self.words.subject_and_predicate(own);
        line.reach.0.extend(parts.map(|(subject, predicate)| Lead::Subject {
            subject: subject.into(),
            predicate: predicate.into(),
            is_exact: selection(own).is_some(),
        }));
        line
    }

    fn assignments(&self, routine: usize, body: &[Passage]) -> Option<Lead> {
        let [Passage::Do { rule, actions }] = body else { return None };
        let (rule, stated) = self.routines[routine].rules[*rule as usize];
        (stated != Stated::Doubted && actions.len() <= MAX_COLUMNS).then_some(())?;
        self.words
            .assignments(rule, actions.clone())
            .filter(|sets| !sets.is_empty())
            .map(|sets| Lead::Sets(as_texts(sets)))
    }

    /// That of the rule which a case opens with, if it adds those of the cases around it.
    fn own_condition(&self, routine: usize, test: &Cond, body: &[Passage]) -> Option<Cond> {
        let (Passage::Do { rule, .. } | Passage::Jump { rule: Some(rule), .. }) = body.first()? else { return None };
        let when = &self.routines[routine].rules[*rule as usize].0.when;
        let (mut parts, own) = (when.clone().conjuncts(), test.clone().conjuncts());
        let adds = !test.is_always() && own.iter().all(|part| parts.contains(part));
        parts.retain(|part| Some(part) != self.selected_by || own.contains(part));
        (adds && !when.is_about_the_past()).then(|| Cond::all(parts))
    }
}

/// In its table a refusal stands apart from the case that holds it.
fn within(holder: Option<&Cond>, own: Cond) -> Cond {
    let (outer, mut parts) = (holder.cloned().unwrap_or(Cond::ALWAYS).conjuncts(), own.conjuncts());
    let is_plain = |part: &Cond| !matches!(part, Cond::Phrase { test, .. } if test.is(Common::NoEarlierCase));
    let missing = Vec::from_iter(outer.into_iter().filter(|part| is_plain(part) && !parts.contains(part)));
    parts.splice(..0, missing);
    Cond::all(parts)
}

fn as_texts(pairs: Vec<(String, String)>) -> Vec<(Text, Text)> {
    pairs.into_iter().map(|(one, other)| (one.into(), other.into())).collect()
}

fn has_same_deed(one: &Line, other: &Line) -> bool {
    let is_same =
        |(one, other): (&Line, &Line)| one.kind == LineKind::Deed && (one.kind, &one.text) == (other.kind, &other.text);
    (one.kind, other.kind) == (LineKind::Case, LineKind::Case)
        && one.inner.len() == other.inner.len()
        && one.inner.iter().zip(&other.inner).all(is_same)
}

fn is_same_subject(one: &Cond, other: &Cond) -> bool {
    selection(one).zip(selection(other)).is_some_and(|(one, other)| one.0 == other.0)
}

/// What "otherwise" means after some cases, for where it stands apart from them.
fn none_of(cases: &[(Cond, Vec<Passage>)]) -> Cond {
    const MAX_TESTS: usize = 24;
    const MAX_SUBJECTS: usize = 6;
    let failed = Cond::all(cases.iter().take(MAX_TESTS + 1).map(|(test, _)| test.negated()));
    // Values of one field make a short list.
    if failed.test_count() <= MAX_TESTS && failed.subjects().len() <= MAX_SUBJECTS {
        failed
    } else {
        Cond::test(Common::NoEarlierCase, [])
    }
}
