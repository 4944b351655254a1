//! The differences between the tables of two programs, or of two runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_artifacts::validation::ValueTable;
use shallflow_model::Text;

use super::values::OTHER_VALUES;
use super::{Aspect, Diff, Difference};

/// A rule lists so many of its tables' values. `validation.json` has the tables.
const MOST_VALUES: usize = 20;

pub type Row = Box<[Option<Text>]>;

/// A table that only one of them has lacks the other's place.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TableChange {
    pub name: Text,
    pub old_place: Option<String>,
    pub new_place: Option<String>,
    pub rows: Vec<RowChange>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RowChange {
    /// Counted from 1, in the new table if it is there.
    pub row: usize,
    pub old: Option<Row>,
    pub new: Option<Row>,
}

/// Tables are paired by name.
pub fn compare_tables(tables: &[ValueTable], old: &Text, new: &Text) -> Vec<TableChange> {
    let mut pairs = BTreeMap::<&Text, [Option<&ValueTable>; 2]>::new();
    for (side, program) in [old, new].into_iter().enumerate() {
        let own = tables.iter().filter(|table| table.programs.contains(program));
        own.for_each(|table| pairs.entry(&table.name).or_default()[side] = Some(table));
    }
    let place = |table: &ValueTable| format!("{}:{}", table.place.file_path, table.place.start_line);
    let change = |(name, [old, new]): (&Text, [Option<&ValueTable>; 2])| TableChange {
        name: name.clone(),
        old_place: old.map(place),
        new_place: new.map(place),
        rows: rows(old.map_or(&[], |table| &table.rows), new.map_or(&[], |table| &table.rows)),
    };
    pairs.into_iter().map(change).filter(|change| !change.rows.is_empty()).collect()
}

impl Diff {
    /// Names the values of each rule that reads as it did, but whose tables have changed.
    #[must_use]
    pub fn with_values_of(mut self, old: &[ValueTable], new: &[ValueTable]) -> Self {
        let is_unnamed = |differences: &[Difference]| matches!(differences, [only] if only.new == OTHER_VALUES);
        if !self.changed.iter().any(|change| is_unnamed(&change.differences)) {
            return self;
        }
        let (old, new) = (by_rule(old), by_rule(new));
        for change in self.changed.iter_mut().filter(|change| is_unnamed(&change.differences)) {
            let (Some(were), Some(are)) = (old.get(&change.old.id), new.get(&change.new.id)) else { continue };
            let pairs = are.iter().filter_map(|is| Some((were.iter().find(|was| was.name == is.name)?, is)));
            let changes = pairs.flat_map(|(was, is)| rows(&was.rows, &is.rows));
            let named = Vec::from_iter(changes.take(MOST_VALUES).map(differing_cells));
            if !named.is_empty() {
                change.differences = named;
            }
        }
        self
    }
}

fn by_rule(tables: &[ValueTable]) -> FxHashMap<&Text, Vec<&ValueTable>> {
    let mut found = FxHashMap::<&Text, Vec<&ValueTable>>::default();
    for table in tables {
        table.requirements.iter().for_each(|id| found.entry(id).or_default().push(table));
    }
    found
}

fn differing_cells(RowChange { old, new, .. }: RowChange) -> Difference {
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    let only = |own: &Row, other: &Row| {
        let cells = own.iter().enumerate().filter(|(at, cell)| other.get(*at) != Some(*cell));
        Vec::from_iter(cells.map(|(_, cell)| cell.as_deref().unwrap_or("none"))).join(", ")
    };
    Difference { aspect: Aspect::Statement, old: only(&old, &new), new: only(&new, &old) }
}

/// Each row's place by its first cell, if that is a key: no two rows have the same, and there is more to a row.
fn by_key(rows: &[Row]) -> Option<FxHashMap<&Option<Text>, usize>> {
    let places: FxHashMap<_, usize> = rows.iter().filter(|row| row.len() > 1).map(|row| &row[0]).zip(0..).collect();
    (places.len() == rows.len()).then_some(places)
}

/// Paired by their keys if they have any in common, so that one new row does not make all after it differ.
fn rows(old: &[Row], new: &[Row]) -> Vec<RowChange> {
    let keys = by_key(old).zip(by_key(new)).filter(|(old, new)| old.keys().any(|key| new.contains_key(key)));
    let partner = |places: Option<&FxHashMap<&Option<Text>, usize>>, at: usize, row: &Row, others: &[Row]| match places
    {
        Some(places) => places.get(&row[0]).map(|at| others[*at].clone()),
        None => others.get(at).cloned(),
    };
    let (old_places, new_places) = keys.as_ref().map(|(old, new)| (old, new)).unzip();
    let kept = new.iter().enumerate().map(|(at, row)| RowChange {
        row: at + 1,
        old: partner(old_places, at, row, old),
        new: Some(row.clone()),
    });
    let gone = old.iter().enumerate().filter(|(at, row)| partner(new_places, *at, row, new).is_none());
    let gone = gone.map(|(at, row)| RowChange { row: at + 1, old: Some(row.clone()), new: None });
    kept.filter(|change| change.old != change.new).chain(gone).collect()
}
