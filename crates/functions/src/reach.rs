//! What a line's actions and tests lead to: programs, stored data, screen fields and lists of values.

use rustc_hash::FxHashSet;
use shallflow_analysis::is_clearing;
use shallflow_artifacts::functions::{Call, Lead};
use shallflow_model::{
    Action, Common, Cond, Database, Exposure, Expr, Literal, Named, Operation, Relation, Repeat, Resource,
    ResourceKind, Role, Rule, StorageSet, Text, Transfer,
};
use shallflow_wording::brief;

use super::lines::Teller;

impl<'a> Teller<'a> {
    pub fn leads(&mut self, actions: &'a [Action]) -> Vec<Lead> {
        let mut leads = Vec::new();
        for action in actions {
            action.operands().into_iter().for_each(|value| value.visit(&mut |part| leads.extend(self.taken(part))));
            let result = action.target().and_then(Expr::field).filter(|field| {
                self.is_routine && field.role == Role::Data && matches!(field.exposure, Exposure::Parameter(_))
            });
            leads.extend(result.filter(|_| !is_clearing(action)).map(|field| Lead::Gives(field.words.clone())));
            match action {
                Action::Call { program, arguments, returns } => program.visit(&mut |part| {
                    let name = match (part, part.literal()) {
                        (Expr::Name(named), _) => &named.name,
                        (_, Some(Literal::Text(name))) => name,
                        _ => return,
                    };
                    let program = name.trim().to_uppercase().into();
                    leads.push(Lead::Call(Call { program, returns: *returns, bound: self.recent.bound(arguments) }));
                }),
                Action::Transfer(transfer) => {
                    leads.extend(transfer.verb.operation().map(|done| Lead::Use(transfer.resource.clone(), done)));
                    leads.extend(other_tables(transfer).into_iter().map(|table| Lead::Use(table, Operation::Read)));
                }
                _ => {}
            }
            self.recent.note(action);
        }
        leads
    }

    pub fn taken(&self, value: &Expr) -> Option<Lead> {
        let Expr::Field(field) = value else { return None };
        let is_parameter =
            || self.is_routine && field.constant.is_none() && field.table.is_none() && self.given.contains(&field.id);
        (field.role == Role::Data && (self.screens.contains(&field.record) || is_parameter()))
            .then(|| Lead::Takes(field.words.clone()))
    }

    pub fn leads_of_test(&self, test: &Cond) -> Vec<Lead> {
        let mut leads = Vec::new();
        test.visit_values(&mut |value| leads.extend(self.taken(value)));
        test.visit_tests(&mut |single| match single {
            Cond::InState { state, .. } if brief::is_listed_apart(state) => leads.push(Lead::List(state.clone())),
            _ => {}
        });
        leads
    }

    /// What a caller must have passed for a test to hold.
    pub fn required_by(&self, test: &Cond) -> Option<Lead> {
        let (Expr::Field(field), values) = selection(test)? else { return None };
        let is_given = field.role == Role::Data && !self.assigned.overlaps(field.storage);
        let text =
            |value: &Literal| if let Literal::Text(text) = value { Some(Text::from(text.trim_end())) } else { None };
        let values = values.into_iter().map(text).collect::<Option<_>>().filter(|_| is_given)?;
        Some(Lead::Requires { field: field.name.clone(), values })
    }
}

/// The tables that a statement joins, or that its subqueries read.
fn other_tables(transfer: &Transfer) -> Vec<Resource> {
    use Database::{From, Joined, JoinedBothWays, JoinedIfAny, JoinedToAll, JoinedToNone};
    let mut tables = Vec::new();
    let clauses = transfer.selection.iter().chain(&transfer.content).flat_map(|phrase| phrase.operands.iter());
    for clause in clauses.filter(|_| transfer.resource.kind == ResourceKind::Table) {
        clause.visit(&mut |part| {
            let forms = [From, Joined, JoinedIfAny, JoinedToAll, JoinedBothWays, JoinedToNone];
            let source =
                forms.into_iter().find_map(|form| part.as_form(form)?.operands.first()?.as_form(Common::Thing));
            if let Some([Expr::Name(Named { name, words })]) = source.map(|source| &*source.operands)
                && !name.is_empty()
            {
                tables.push(Resource { kind: ResourceKind::Table, name: name.clone(), words: words.clone() });
            }
        });
    }
    tables
}

/// The ids of the fields that some rules, in the order in which they run, read before any of them sets those.
pub fn read_first<'r>(rules: impl Iterator<Item = &'r Rule>) -> FxHashSet<u32> {
    let (mut written, mut read) = (StorageSet::default(), FxHashSet::default());
    let mut note = |value: &Expr, written: &StorageSet| {
        read.extend(value.field().filter(|field| !written.overlaps(field.storage)).map(|field| field.id));
    };
    for rule in rules {
        let tests = rule.given.iter().chain(rule.repeats.iter().filter_map(Repeat::end)).chain([&rule.when]);
        tests.for_each(|test| test.visit_values(&mut |value| note(value, &written)));
        for action in &rule.actions {
            action.operands().into_iter().for_each(|value| value.visit(&mut |part| note(part, &written)));
            // What is set in only some cases is the caller's in the others.
            let target =
                action.target().and_then(Expr::field).filter(|_| rule.when.is_always() || !is_clearing(action));
            target.into_iter().for_each(|field| written.insert(field.storage));
        }
    }
    read
}

/// The one thing that a test compares with single fixed values, and those values.
pub fn selection(test: &Cond) -> Option<(&Expr, Vec<&Literal>)> {
    match test {
        Cond::Compare { left, relation: Relation::Equal, right } => Some((left, vec![right.literal()?])),
        Cond::InState { subject, state, holds: true } => Some((
            subject,
            state.values.iter().map(|(first, last)| last.is_none().then_some(first)).collect::<Option<_>>()?,
        )),
        Cond::Any(parts) => {
            let (subject, mut values) = selection(parts.first()?)?;
            for part in &parts[1..] {
                values.extend(selection(part).filter(|(other, _)| *other == subject)?.1);
            }
            Some((subject, values))
        }
        _ => None,
    }
}
