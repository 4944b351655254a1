//! PERFORM, GO TO and the other statements that move control.

use shallflow_analysis::ir::{Act, Arm, Kind, Statement};
use shallflow_exact::{self as exact, Condition, Exit, Hook, ParagraphId, Procedure, Trigger};
use shallflow_model::{Action, Cobol, Cond, Expr, Named, Outcome, Relation, Repeat};
use shallflow_wording::names::Unnamed;

use super::outcome::outcome;
use super::{Body, Reader};

/// The blocks that NEXT SENTENCE and EXIT PERFORM leave.
#[derive(Default)]
pub struct Labels {
    count: u32,
    sentence: u32,
    /// For each open inline PERFORM, the label around it; the next one is around its body.
    loops: Vec<u32>,
    left: Vec<u32>,
}

impl Labels {
    pub fn start_sentence(&mut self) -> u32 {
        self.count += 1;
        self.sentence = self.count;
        self.left.clear();
        self.count
    }

    pub fn is_left(&self, label: u32) -> bool {
        self.left.contains(&label)
    }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn performed(&mut self, procedure: Procedure, body: &mut Body) {
        let range = self.outline.range(procedure);
        self.forget_moves();
        if let Some(uses) = &self.symbols.uses {
            let [subject, sql_subject] = [&uses.subjects, &uses.sql_subjects].map(|subjects| {
                (range.first..=range.last).rev().take(8).find_map(|routine| subjects.get(&routine)).cloned()
            });
            let theirs = (range.first..=range.last).take(8).filter_map(|routine| uses.responses.get(&routine));
            for (field, subject) in Vec::from_iter(theirs.flat_map(Clone::clone)) {
                match self.with_final_words(&subject) {
                    Some(subject) => self.responses.insert(field, subject),
                    None => self.responses.remove(&field),
                };
            }
            self.subject = subject.and_then(|subject| self.with_final_words(&subject)).or(self.subject.take());
            self.sql_subject =
                sql_subject.and_then(|subject| self.with_final_words(&subject)).or(self.sql_subject.take());
        }
        self.push(Kind::Perform(range), body);
    }

    pub(super) fn perform(&mut self, perform: &'a exact::Perform, body: &mut Body) {
        match &perform.body {
            exact::Body::Procedure(procedure) => {
                let mut inner = Vec::new();
                self.performed(*procedure, &mut inner);
                let repeats = self.repeats(&perform.repeat);
                body.extend(self.looped(repeats, inner));
            }
            exact::Body::Inline(block) => {
                let repeats = self.repeats(&perform.repeat);
                self.perform_inline(repeats, block, body);
            }
        }
    }

    pub(super) fn perform_inline(&mut self, repeats: Vec<Repeat>, block: &'a exact::Block, body: &mut Body) {
        let label = self.labels.count + 1;
        self.labels.count += 2;
        self.labels.loops.push(label);
        let inner = self.block(block);
        self.labels.loops.pop();
        let left = |label: u32, body: Body| match self.labels.is_left(label) {
            true => vec![Statement {
                source: self.here.id,
                lines: self.lines(self.here.span),
                kind: Kind::Block { label, body },
            }],
            false => body,
        };
        body.extend(left(label, self.looped(repeats, left(label + 1, inner))));
    }

    pub(super) fn looped(&self, repeats: Vec<Repeat>, inner: Body) -> Body {
        let lines = self.lines(self.here.span);
        repeats.into_iter().rev().fold(inner, |body, repeat| {
            vec![Statement { source: self.here.id, lines, kind: Kind::Loop { repeat, body } }]
        })
    }

    /// The loops of a PERFORM, outermost first.
    pub(super) fn repeats(&mut self, repeat: &exact::Repeat) -> Vec<Repeat> {
        match repeat {
            exact::Repeat::Once => Vec::new(),
            exact::Repeat::Times(count) => vec![Repeat::Times(self.value(count))],
            exact::Repeat::Until { condition: Condition::Constant(false), .. } => vec![Repeat::Forever],
            exact::Repeat::Until { condition, test_after } => {
                vec![Repeat::Until { end: self.condition(condition), at_least_once: *test_after }]
            }
            exact::Repeat::Varying { loops, test_after } => {
                let counting = |varying: &exact::Varying| Repeat::Counting {
                    counter: self.reference(&varying.counter),
                    from: self.value(&varying.from),
                    by: self.value(&varying.by),
                    end: self.condition(&varying.until),
                    at_least_once: *test_after,
                };
                loops.iter().map(counting).collect()
            }
        }
    }

    /// `None` is a paragraph that is not there.
    fn jump(&self, target: Option<ParagraphId>) -> Kind {
        target.map_or(Kind::Exit(None), |target| Kind::GoTo(self.outline.landing(target)))
    }

    fn step(&self, routine: u32) -> Expr {
        let name = self.outline.headings[routine as usize].name;
        Expr::name(name, self.symbols.title(name))
    }

    /// `None` leads nowhere until it is altered.
    pub(super) fn go_to(&mut self, target: Option<Option<ParagraphId>>, body: &mut Body) {
        let mut cases: Vec<(Cond, Kind)> = Vec::new();
        let altered = self.symbols.uses.as_ref().and_then(|uses| uses.altered.get(&self.routine));
        for target in altered.into_iter().flatten() {
            cases.push((Cond::test(Cobol::WasAlteredTo, [self.step(*target)]), Kind::GoTo(*target)));
        }
        match target {
            Some(target) if cases.is_empty() => self.push(self.jump(target), body),
            Some(target) => cases.push((Cond::ALWAYS, self.jump(target))),
            None => {}
        }
        self.choose(cases, body);
    }

    pub(super) fn go_to_one_of(
        &mut self,
        targets: impl Iterator<Item = Option<ParagraphId>>,
        on: &exact::Expr,
        body: &mut Body,
    ) {
        let selector = self.value(on);
        let case = |position: u32| Cond::compare(selector.clone(), Relation::Equal, Expr::number(position.to_string()));
        self.choose((1..).zip(targets).map(|(position, target)| (case(position), self.jump(target))).collect(), body);
    }

    fn choose(&mut self, cases: Vec<(Cond, Kind)>, body: &mut Body) {
        let lines = self.lines(self.here.head);
        let arm = |(condition, kind)| Arm {
            decisions: Vec::new(),
            condition,
            body: vec![Statement { source: self.here.id, lines, kind }],
        };
        let mut arms: Vec<Arm> = cases.into_iter().map(arm).collect();
        if let Some(first) = arms.first_mut() {
            first.decisions.push(("GO TO", lines));
            self.push(Kind::Branch(arms), body);
        }
    }

    pub(super) fn alter(&mut self, changes: &[(ParagraphId, ParagraphId)], body: &mut Body) {
        for (altered, target) in changes {
            let (altered, target) = (self.outline.landing(*altered), self.outline.landing(*target));
            let targets = self.found.uses.altered.entry(altered).or_default();
            targets.extend(Some(target).filter(|target| !targets.contains(target)));
            self.act(Act::new(Action::phrase(Cobol::Alter, [self.step(altered), self.step(target)])), body);
        }
    }

    pub(super) fn next_sentence(&mut self, body: &mut Body) {
        self.leave(self.labels.sentence, self.labels.loops.last().map(|_| Cobol::LeaveLoops), body);
    }

    pub(super) fn exit(&mut self, exit: Exit, body: &mut Body) {
        let headings = &self.outline.headings;
        match (exit, self.labels.loops.last().copied()) {
            (Exit::Perform, Some(label)) => self.leave(label, Some(Cobol::StopRepeating), body),
            (Exit::PerformCycle, Some(label)) => self.leave(label + 1, Some(Cobol::NextPass), body),
            (Exit::Perform | Exit::PerformCycle, None) => {}
            (Exit::Paragraph, _) => self.push(Kind::Exit(None), body),
            (Exit::Section, _) => {
                let section = headings[self.routine as usize].section;
                self.push(
                    section.map_or(Kind::Exit(None), |section| Kind::GoTo(headings[section as usize].last)),
                    body,
                );
            }
            (Exit::Goback | Exit::Program, _) => self.push(Kind::Halt(Action::End), body),
        }
    }

    fn leave(&mut self, label: u32, form: Option<Cobol>, body: &mut Body) {
        self.labels.left.push(label);
        self.push(Kind::Leave { label, action: form.map(|form| Action::phrase(form, [])) }, body);
    }

    /// A declarative section runs when its USE statement's condition arises.
    pub(super) fn declaratives(&mut self) {
        let fails = |file: Named| outcome(&file, Outcome::Failure);
        for declarative in &self.program.declaratives {
            let condition = match &declarative.trigger {
                Trigger::Files(files) => Cond::any(files.iter().map(|file| fails(self.file_resource(*file).named()))),
                Trigger::Mode(_) => fails(Unnamed::File.named()),
            };
            self.found.handlers.push((self.outline.range(declarative.procedure), condition));
        }
        for (hook, procedure) in &self.program.hooks {
            let condition = match hook {
                Hook::Debugging => Cond::test(Cobol::IsDebugging, []),
                Hook::Reporting => Cond::test(Cobol::IsReporting, []),
                Hook::File => fails(Unnamed::File.named()),
            };
            self.found.handlers.push((self.outline.range(*procedure), condition));
        }
    }
}
