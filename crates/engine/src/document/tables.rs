//! The tables of values, each with the rules that use it.

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::ValueTable;
use shallflow_model::{Expr, Rule, Table, Text};

use crate::file::Opened;

/// Gathers the tables of one file while its requirements are written.
pub struct Uses {
    tables: Vec<ValueTable>,
    /// By a program's name and a field's id.
    by_field: FxHashMap<(Text, u32), Vec<usize>>,
}

impl Uses {
    pub fn new(file: &Opened) -> Self {
        let (reading, mut by_field) = (&file.reading, FxHashMap::<_, Vec<_>>::default());
        let stored = |(index, table): (usize, &Table)| {
            let program = reading.nodes.iter().find(|node| node.key == table.program);
            let program = program.map(|node| node.symbol.clone()).unwrap_or_default();
            table.fields.iter().for_each(|id| by_field.entry((program.clone(), *id)).or_default().push(index));
            let Table { name, words, kind, place, columns, rows, .. } = table.clone();
            ValueTable { name, words, kind, place, programs: vec![program], requirements: Vec::new(), columns, rows }
        };
        let tables = reading.tables.iter().enumerate().map(stored).collect();
        Self { tables, by_field }
    }

    pub fn note<'a>(&mut self, program: &Text, id: &Text, rules: impl Iterator<Item = &'a Rule>) {
        for rule in rules.filter(|_| !self.by_field.is_empty()) {
            rule.visit_values(&mut |value| {
                let Expr::Field(field) = value else { return };
                for index in self.by_field.get(&(program.clone(), field.id)).into_iter().flatten() {
                    let users = &mut self.tables[*index].requirements;
                    users.extend((users.last() != Some(id)).then(|| id.clone()));
                }
            });
        }
    }

    pub fn into_tables(self) -> Vec<ValueTable> {
        self.tables
    }
}

/// A table that several programs copy in stands once, with the uses of all.
pub fn merged<'a>(tables: impl Iterator<Item = &'a ValueTable>) -> Vec<ValueTable> {
    let key = |table: &'a ValueTable| (&table.place, &table.name, table.kind, &table.rows);
    let mut tables: Vec<&ValueTable> = tables.collect();
    tables.sort_by_key(|table| key(table));
    let joined = |copies: &[&ValueTable]| ValueTable {
        programs: copies.iter().flat_map(|table| &table.programs).cloned().collect(),
        requirements: copies.iter().flat_map(|table| &table.requirements).cloned().collect(),
        ..copies[0].clone()
    };
    tables.chunk_by(|one, other| key(one) == key(other)).map(joined).collect()
}
