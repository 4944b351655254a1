//! How the code uses each item. A first pass finds this out, so that a second can tell constants and roles.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_analysis::StorageSet;
use shallflow_analysis::ir::{Kind, Statement};
use shallflow_model::{Action, Cobol, Cond, Expr, Literal, Repeat, ResourceKind, Storage, Text, Verb};

use super::data::Data;

/// Copies of copies are followed to this many fields.
const MAX_SOURCES: usize = 64;

#[derive(Default)]
pub struct Uses {
    pub written: StorageSet,
    pub read: StorageSet,
    /// By a file's name, the record that it is read into or written from.
    pub records: FxHashMap<Text, u32>,
    /// By a file's name, all that it is read into.
    pub areas: FxHashMap<Text, FxHashSet<u32>>,
    /// By item, the IMS segments that are read into it.
    pub segments: FxHashMap<u32, std::collections::BTreeSet<Text>>,
    /// The PCBs through which something other than a message passes.
    pub database_blocks: FxHashSet<u32>,
    /// The fields that a decision names.
    pub tested: FxHashSet<u32>,
    /// All the fields that a statement names.
    pub named: FxHashSet<u32>,
    /// The fields that a loop counts with.
    pub counters: FxHashSet<u32>,
    /// The fields whose new value is made from their old one.
    pub accumulators: FxHashSet<u32>,
    /// The fields that are subscripts, or that the end of a loop tests.
    pub positions: FxHashSet<u32>,
    /// The fields that hold the length of an area that CICS passes.
    pub lengths: FxHashSet<u32>,
    /// The areas that CICS keeps until the next input.
    pub saved: FxHashSet<u32>,
    /// The fields that are displayed with nothing beside them.
    pub reported: FxHashSet<u32>,
    /// It stores, shows or passes on something.
    pub has_output: bool,
    /// It writes to a file, a table, a queue or a screen.
    pub has_writes: bool,
    /// It sends a map, and so displays things only for the log.
    pub has_map: bool,
    /// It takes what a person types, and so has someone to display things to.
    pub takes_input: bool,
    /// What a call or a command is given as a whole.
    pub passed: FxHashSet<Storage>,
    /// By index, how many searches move it.
    pub searches: FxHashMap<u32, usize>,
    /// The texts of several words that statements hold.
    pub sayings: Vec<Text>,
    /// Where CICS puts the date and time.
    pub clock: StorageSet,
    /// By the record from which a map is sent or into which it is received, the map's name if that is fixed.
    pub maps: FxHashMap<u32, Option<Text>>,
    /// By item, the first field that it is copied to.
    pub copied_to: FxHashMap<u32, u32>,
    /// What files, screens, tables and other programs see.
    pub exchanged: StorageSet,
    /// Where the run-time system leaves the outcome of input and output.
    pub statuses: StorageSet,
    /// By item, the fields and literals that are moved to it.
    pub sources: FxHashMap<u32, Vec<Expr>>,
    /// By routine, what its last command worked on.
    pub subjects: FxHashMap<u32, super::procedure::Subject>,
    pub sql_subjects: FxHashMap<u32, super::procedure::Subject>,
    pub responses: FxHashMap<u32, FxHashMap<u32, super::procedure::Subject>>,
    /// By routine, where ALTER sends its GO TO.
    pub altered: FxHashMap<u32, Vec<u32>>,
}

/// Calls `visit` on each value that one statement uses, not counting the statements inside it.
pub fn visit_used<'a>(kind: &'a Kind, visit: &mut impl FnMut(&'a Expr)) {
    match kind {
        Kind::Act(act) => {
            act.action.operands().into_iter().for_each(|value| value.visit(visit));
            match act.action.target() {
                Some(Expr::Entry(_, subscripts)) => subscripts.iter().for_each(|value| value.visit(visit)),
                Some(Expr::Slice(slice)) => [&slice.1].into_iter().chain(&slice.2).for_each(|value| value.visit(visit)),
                _ => {}
            }
        }
        Kind::Branch(arms) => arms.iter().for_each(|arm| arm.condition.visit_values(visit)),
        Kind::Loop { repeat, .. } => repeat.visit_values(visit),
        Kind::Halt(action) => action.visit_values(visit),
        _ => {}
    }
}

impl Uses {
    pub fn note(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| statement.visit(&mut |inner| self.note_one(&inner.kind)));
    }

    fn note_one(&mut self, kind: &Kind) {
        visit_used(kind, &mut |value| match value {
            Expr::Field(field) => self.read.insert(field.storage),
            Expr::Entry(_, subscripts) => self.note_positions(subscripts),
            Expr::Literal(Literal::Text(text)) if text.trim().contains(' ') => self.sayings.push(text.clone()),
            _ => {}
        });
        match kind {
            Kind::Act(act) => {
                act.reads.iter().for_each(|storage| self.read.insert(*storage));
                act.writes.iter().for_each(|storage| self.written.insert(*storage));
                if matches!(act.action, Action::Transfer(_) | Action::Call { .. }) {
                    act.writes.iter().chain(&act.reads).for_each(|storage| self.exchanged.insert(*storage));
                }
                self.note_output(&act.action);
                self.passed.extend(&act.reads);
                if let Some(Expr::Entry(_, subscripts)) = act.action.target() {
                    self.note_positions(subscripts);
                }
                let Some(target) = act.action.target().and_then(Expr::field) else { return };
                self.written.insert(target.storage);
                let source = match &act.action {
                    Action::Set { value: Expr::Stored { value, .. }, .. } => (**value).clone(),
                    Action::Set { value, .. } | Action::Adjust { result: value, .. } => value.clone(),
                    Action::Mark { state, .. } if !state.values.is_empty() => Expr::Literal(state.values[0].0.clone()),
                    _ => return,
                };
                source.field().into_iter().for_each(|field| _ = self.copied_to.entry(field.id).or_insert(target.id));
                source.visit(&mut |part| {
                    self.accumulators.extend(part.field().map(|it| it.id).filter(|id| *id == target.id));
                });
                self.sources.entry(target.id).or_default().push(source);
            }
            Kind::Branch(arms) => {
                visit_used(kind, &mut |value| self.tested.extend(value.field().map(|field| field.id)));
                arms.iter().for_each(|arm| arm.condition.visit_tests(&mut |test| self.note_length(test)));
            }
            Kind::Loop { repeat: Repeat::Until { end, .. }, .. } => {
                end.visit_values(&mut |value| self.note_positions(std::slice::from_ref(value)));
            }
            Kind::Loop { repeat: Repeat::Counting { counter, .. }, .. } => {
                counter.field().into_iter().for_each(|field| self.written.insert(field.storage));
                self.note_positions(std::slice::from_ref(counter));
                self.counters.extend(counter.field().map(|field| field.id));
            }
            _ => {}
        }
    }

    fn note_positions(&mut self, values: &[Expr]) {
        self.positions.extend(values.iter().filter_map(Expr::field).map(|field| field.id));
    }

    fn note_length(&mut self, test: &Cond) {
        if let Cond::Compare { left: Expr::Field(left), right: Expr::Field(right), .. } = test
            && [left, right].iter().any(|field| &*field.name == "EIBCALEN")
        {
            self.lengths.extend([left.id, right.id]);
        }
    }

    fn note_output(&mut self, action: &Action) {
        let changes = |verb| matches!(verb, Verb::Add | Verb::Update | Verb::Delete | Verb::Show);
        self.has_writes |= matches!(action, Action::Transfer(transfer) if changes(transfer.verb));
        self.has_map |= matches!(action, Action::Transfer(transfer) if transfer.resource.kind == ResourceKind::Map);
        self.takes_input |= matches!(action, Action::Phrase(phrase) if phrase.is(Cobol::TakeInput));
        self.has_output |= self.has_writes || matches!(action, Action::Report(_) | Action::Call { .. });
        if let Action::Report(Expr::Field(field)) = action {
            self.reported.insert(field.id);
        }
    }

    /// Whether an item is given nothing but statuses and literals, and at least one status.
    pub fn copies_status(&self, id: u32) -> bool {
        let mut variables =
            self.sources.get(&id).into_iter().flatten().filter(|source| source.literal().is_none()).peekable();
        variables.peek().is_some()
            && variables.all(|source| source.field().is_some_and(|field| self.statuses.overlaps(field.storage)))
    }

    /// Every text that an item can be seen to hold, by VALUE clauses and chains of MOVEs.
    pub fn texts(&self, data: &Data, id: u32) -> Vec<Text> {
        let (mut seen, mut pending, mut texts) = (FxHashSet::from_iter([id]), vec![id], Vec::new());
        while let Some(id) = pending.pop() {
            texts.extend(data.initial_texts(id));
            for source in self.sources.get(&id).into_iter().flatten() {
                match (source, source.field()) {
                    (Expr::Literal(Literal::Text(text)), _) => texts.push(text.trim().into()),
                    (_, Some(field)) if seen.len() < MAX_SOURCES && seen.insert(field.id) => pending.push(field.id),
                    _ => {}
                }
            }
        }
        texts.retain(|text| !text.is_empty());
        texts.sort_unstable();
        texts.dedup();
        texts
    }
}
