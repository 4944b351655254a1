//! The roundabout ways in which code asks whether a field holds anything.

use rustc_hash::FxHashMap;
use shallflow_model::{Action, Cobol, Cond, Database, Expr, FieldType, Literal, Phrase, Relation, Role, Rule, Text};

/// By the name of each null indicator, the column for which it stands.
#[derive(Default)]
pub struct Nulls(FxHashMap<Text, Option<Expr>>);

impl Nulls {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut columns = FxHashMap::default();
        let read = rules.flat_map(|rule| &rule.actions).filter_map(|action| match action {
            Action::Transfer(transfer) => transfer.content.as_ref(),
            _ => None,
        });
        for taken in read.flat_map(|content| content.operands.iter()).filter_map(|it| it.as_form(Database::TakenOrNull))
        {
            if let [column, _, Expr::Name(indicator)] = &*taken.operands {
                let known = columns.entry(indicator.name.clone()).or_insert_with(|| Some(column.clone()));
                known.take_if(|other| other != column);
            }
        }
        Self(columns)
    }

    /// A test of an indicator, as one of its column.
    pub fn test(&self, test: &Cond) -> Option<Cond> {
        let Cond::Compare { left: Expr::Field(indicator), relation, right } = test else { return None };
        let (column, Literal::Number(digits)) = (self.0.get(&indicator.name)?.clone()?, right.literal()?) else {
            return None;
        };
        let holds = match (relation, &**digits) {
            (Relation::Equal, "-1") | (Relation::Less, "0") => true,
            (Relation::NotEqual, "-1") | (Relation::AtLeast, "0") => false,
            _ => return None,
        };
        Some(Cond::Phrase { test: Phrase::new(Database::IsNull, [column]), holds })
    }

    /// The columns that a statement reads, without the indicators for which they speak.
    pub fn columns(&self, content: &Phrase) -> Phrase {
        let plain = |taken: &Expr| match taken.as_form(Database::TakenOrNull).map(|it| &*it.operands) {
            Some([column, field, Expr::Name(indicator)]) if matches!(self.0.get(&indicator.name), Some(Some(_))) => {
                Expr::phrase(Database::Taken, [column.clone(), field.clone()])
            }
            _ => taken.clone(),
        };
        Phrase::new(content.form.clone(), Vec::from_iter(content.operands.iter().map(plain)))
    }
}

fn argument_of<'a>(value: &'a Expr, function: &str) -> Option<&'a Expr> {
    let call = value.as_form(Cobol::Function).filter(|call| call.name(0) == Some(function))?;
    if let [_, only] = &*call.operands { Some(only) } else { None }
}

/// Whether a length is asked to be 0, or to be more.
fn asks_for_none(test: &Cond) -> Option<(&Expr, Relation)> {
    let Cond::Compare { left, relation, right } = test else { return None };
    let relation = if *relation == Relation::Greater { Relation::NotEqual } else { *relation };
    (*right == Expr::number("0") && matches!(relation, Relation::Equal | Relation::NotEqual))
        .then_some((left, relation))
}

/// A text that has no length once it is trimmed is blank.
pub fn of_trimmed(test: &Cond) -> Option<Cond> {
    let (length, relation) = asks_for_none(test)?;
    let text = argument_of(argument_of(length, "LENGTH")?, "TRIM")?;
    Some(Cond::compare(text.clone(), relation, Expr::Literal(Literal::Spaces)))
}

/// Beside a test for blanks, that nothing was typed in a screen's field makes it a test for an empty field.
pub fn with_lengths_joined(mut tests: Vec<Cond>) -> Vec<Cond> {
    let joined = |length: &Cond, blank: &Cond| {
        let ((Expr::Field(length), asked), Cond::Compare { left: left @ Expr::Field(field), relation, right }) =
            (asks_for_none(length)?, blank)
        else {
            return None;
        };
        let is_length = length.role == Role::ScreenAttribute && matches!(length.data_type, FieldType::Number(_));
        // A map puts a field's length and its attributes just before it.
        let is_its_own = field.storage.start.checked_sub(length.storage.end).is_some_and(|gap| gap <= MOST_ATTRIBUTES);
        (is_length && is_its_own && asked == *relation && *right == Expr::Literal(Literal::Spaces))
            .then(|| Cond::compare(left.clone(), asked, Expr::Literal(Literal::LowValues)))
    };
    for at in 1..tests.len() {
        for (length, blank) in [(at - 1, at), (at, at - 1)] {
            if let Some(unset) = joined(&tests[length], &tests[blank]) {
                tests[length] = unset;
            }
        }
    }
    tests.dedup();
    tests
}

const MOST_ATTRIBUTES: u64 = 8;
