//! What a variable may hold, and which units of code must be looked at again when that grows.

use std::collections::VecDeque;

use crate::syntax::Symbol;

/// A scope, numbered across all the files of a family.
pub type ScopeId = u32;
pub type CellId = u32;
pub type Values = Vec<Value>;

/// A cell takes no more values than this, so that the search for them ends soon.
const MAX_VALUES: usize = 24;
const MAX_KEYS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Function(ScopeId),
    Class(ScopeId),
    /// An object of just this class.
    Instance(ScopeId),
    /// An object of this class or of one below it.
    Typed(ScopeId),
    Module(ScopeId),
    Package(Symbol),
    Folder(usize),
    /// A collection, an option or a plain object, known by where it was made.
    Holder(u64),
    /// A literal, which may pick an entry of a holder.
    Key(Symbol),
    Constant(CellId),
    /// A name for the type of this variable.
    Alias(CellId),
    /// Something that is not the project's, with the name of its type.
    Foreign(Symbol),
    /// What an import that leads nowhere brings in.
    Missing,
}

impl Value {
    pub const FOREIGN: Self = Self::Foreign(Symbol::of(""));
    pub const TEXT: Self = Self::Foreign(Symbol::of("String"));
    pub const BOOLEAN: Self = Self::Foreign(Symbol::of("boolean"));

    pub fn function(self) -> Option<ScopeId> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn class(self) -> Option<ScopeId> {
        if let Self::Class(class) | Self::Instance(class) | Self::Typed(class) = self { Some(class) } else { None }
    }

    pub fn is_foreign(self) -> bool {
        matches!(self, Self::Foreign(_) | Self::Key(_))
    }
}

pub fn add_all(values: &mut Values, more: &[Value]) {
    for value in more {
        if values.len() < MAX_VALUES && !values.contains(value) {
            values.push(*value);
        }
    }
}

#[derive(Default)]
pub struct Cell {
    pub values: Values,
    readers: Vec<u32>,
    /// Its type or its value is declared. It takes nothing more but functions.
    pub is_pinned: bool,
    /// The next member or global of the same name.
    pub namesake: Option<CellId>,
}

#[derive(Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    /// The unit that is being evaluated.
    pub reader: Option<u32>,
    pending: VecDeque<u32>,
    is_pending: Vec<bool>,
}

impl Cells {
    pub fn add(&mut self) -> CellId {
        self.all.push(Cell::default());
        self.all.len() as CellId - 1
    }

    pub fn at(&mut self, cell: CellId) -> &mut Cell {
        &mut self.all[cell as usize]
    }

    pub fn read(&mut self, cell: CellId) -> &[Value] {
        let cell = &mut self.all[cell as usize];
        if let Some(reader) = self.reader.filter(|reader| cell.readers.last() != Some(reader)) {
            cell.readers.push(reader);
        }
        &cell.values
    }

    /// Adds the values of a cell and of its namesakes.
    pub fn read_all(&mut self, first: CellId, values: &mut Values) {
        let mut next = Some(first);
        while let Some(cell) = next.filter(|_| values.len() < MAX_VALUES) {
            add_all(values, self.read(cell));
            next = self.at(cell).namesake;
        }
    }

    pub fn write(&mut self, cell: CellId, values: &[Value]) {
        let cell = &mut self.all[cell as usize];
        let before = cell.values.len();
        for &value in values.iter().filter(|value| !cell.is_pinned || value.function().is_some()) {
            let is_crowded = || cell.values.iter().filter(|held| held.is_foreign()).count() >= MAX_KEYS;
            if !cell.values.contains(&value) {
                let value = if value.is_foreign() && is_crowded() { Value::FOREIGN } else { value };
                add_all(&mut cell.values, &[value]);
            }
        }
        if cell.values.len() > before {
            std::mem::take(&mut cell.readers).into_iter().for_each(|unit| self.schedule(unit));
        }
    }

    pub fn schedule(&mut self, unit: u32) {
        if self.is_pending.len() <= unit as usize {
            self.is_pending.resize(unit as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_pending[unit as usize], true) {
            self.pending.push_back(unit);
        }
    }

    pub fn next_unit(&mut self) -> Option<u32> {
        self.reader = self.pending.pop_front().inspect(|unit| self.is_pending[*unit as usize] = false);
        self.reader
    }
}
