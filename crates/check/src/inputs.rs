//! The fields of a paragraph that get seeded values.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::{Kind, Routine};
use shallflow_exact::StatementId;
use shallflow_model::{Action, Cobol, Expr, Field, FieldType, Operator, Storage};

use crate::paragraph::Stated;
use crate::program::Program;
use crate::tree::Place;

/// So many entries of a table get seeded values.
pub const SEEDED_ENTRIES: i128 = 3;

/// What keeps a field from taking just any value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Any,
    /// A subscript, a position or an exponent.
    Position,
    Date,
}

pub struct Input<'a> {
    pub storage: Storage,
    pub places: Vec<Place<'a>>,
    pub purpose: Purpose,
    pub is_status: bool,
}

#[derive(Default)]
pub struct Inputs<'a> {
    /// A group comes before its parts, and a number last, so that each has a value of its own kind.
    all: Vec<Input<'a>>,
    /// Each statement, in order, with an input that it names.
    uses: Vec<(StatementId, usize)>,
    /// By the id of the field that it sets, each assignment whose value rules follow, with its target and its value.
    copies: FxHashMap<u32, Vec<(StatementId, &'a Expr, &'a Expr)>>,
}

impl<'a> Inputs<'a> {
    pub fn new(program: &Program<'a>, routine: &'a Routine, rules: &[Stated<'a>]) -> Self {
        let (mut values, mut copies) = (Vec::<(StatementId, &Expr)>::new(), Vec::new());
        let is_followed = |field: &Field| program.derivation.provenance.followed.contains(&field.id);
        for statement in &routine.body {
            statement.visit(&mut |inner| {
                let mut note = |value| values.push((inner.source, value));
                match &inner.kind {
                    Kind::Act(act) => act.action.visit_values(&mut note),
                    Kind::Halt(action) => action.visit_values(&mut note),
                    Kind::Branch(arms) => arms.iter().for_each(|arm| arm.condition.visit_values(&mut note)),
                    Kind::Loop { repeat, .. } => repeat.visit_values(&mut note),
                    _ => {}
                }
                if let Kind::Act(act) = &inner.kind
                    && let Action::Set { target, value } = &act.action
                {
                    copies.push((inner.source, target, value));
                }
            });
        }
        rules.iter().for_each(|stated| stated.rule.visit_values(&mut |value| values.push((stated.start, value))));
        let purposes = purposes(values.iter().map(|(_, value)| *value), &copies);
        let mut followed: FxHashMap<u32, Vec<_>> = FxHashMap::default();
        for copy @ (_, target, _) in copies {
            if let Some(field) = target.field().filter(|field| is_followed(field)) {
                followed.entry(field.id).or_default().push(copy);
            }
        }
        let rank = |field: &Field| (matches!(field.data_type, FieldType::Number(_)), field.id);
        let named = values.iter().filter_map(|(statement, value)| Some((*statement, &**value.field()?)));
        let mut named = Vec::from_iter(named.map(|(statement, field)| (rank(field), statement, field)));
        named.sort_unstable_by_key(|(rank, ..)| *rank);
        let (mut fields, mut uses) = (Vec::new(), Vec::with_capacity(named.len()));
        for same in named.chunk_by(|one, next| one.0 == next.0).filter(|same| program.can_vary(same[0].2)) {
            uses.extend(same.iter().map(|(_, statement, _)| (*statement, fields.len())));
            fields.push(same[0].2);
        }
        shallflow_model::tidy(&mut uses);
        let input = |field: &&Field| Input {
            storage: field.storage,
            places: program
                .layout
                .item(field)
                .map(|item| program.layout.entries(item, SEEDED_ENTRIES))
                .unwrap_or_default(),
            purpose: purposes.get(&field.id).copied().unwrap_or(Purpose::Any),
            is_status: program.statuses.iter().any(|status| status.storage.overlaps(field.storage)),
        };
        Self { all: fields.iter().map(input).collect(), uses, copies: followed }
    }

    pub fn has_copies(&self) -> bool {
        !self.copies.is_empty()
    }

    /// The target and the value of each followed assignment to a field that is among some statements.
    pub fn copies_to<'s>(
        &'s self,
        field: &Field,
        among: Range<StatementId>,
    ) -> impl Iterator<Item = (&'a Expr, &'a Expr)> + use<'s, 'a> {
        let all = self.copies.get(&field.id).filter(|_| !among.is_empty()).map_or(&[][..], Vec::as_slice);
        all.iter().filter(move |(statement, ..)| among.contains(statement)).map(|(_, target, value)| (*target, *value))
    }

    /// Those that some statements name.
    pub fn within(&self, statements: &Range<StatementId>) -> Rc<[&Input<'a>]> {
        let from = self.uses.partition_point(|(statement, _)| *statement < statements.start);
        let named = self.uses[from..].iter().take_while(|(statement, _)| *statement < statements.end);
        let mut indexes: Vec<usize> = named.map(|(_, index)| *index).collect();
        shallflow_model::tidy(&mut indexes);
        indexes.into_iter().map(|index| &self.all[index]).collect()
    }
}

fn purposes<'a>(
    values: impl Iterator<Item = &'a Expr>,
    copies: &[(StatementId, &Expr, &Expr)],
) -> FxHashMap<u32, Purpose> {
    let mut found = FxHashMap::default();
    let mut note =
        |value: &Expr, purpose| value.visit(&mut |part| found.extend(part.field().map(|field| (field.id, purpose))));
    for value in values {
        match value {
            Expr::Entry(_, subscripts) => subscripts.iter().for_each(|one| note(one, Purpose::Position)),
            Expr::Slice(slice) => [&slice.1].into_iter().chain(&slice.2).for_each(|one| note(one, Purpose::Position)),
            Expr::Binary(Operator::Power, pair) => note(&pair.1, Purpose::Position),
            Expr::Phrase(call) if call.is(Cobol::Function) && call.name(0) == Some("INTEGER-OF-DATE") => {
                note(value, Purpose::Date)
            }
            _ => {}
        }
    }
    for (_, target, value) in copies.iter().rev() {
        let purpose = target.field().and_then(|field| found.get(&field.id)).copied();
        found.extend(value.unstored().field().map(|field| field.id).zip(purpose));
    }
    found
}
