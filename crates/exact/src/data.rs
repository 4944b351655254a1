//! Storage: areas of bytes, and the items that name parts of them.

use std::sync::Arc;

use crate::{AreaId, Category, ConditionId, Dialect, Expr, ItemId, Picture, ProgramId, Span, Text};

/// Bytes that start at one address: a level 01 or 77 item with those that redefine it, the records of a file (or
/// of the files of a `SAME RECORD AREA`), an index name or a special register. Items overlap only within an area.
#[derive(Debug, Clone, PartialEq)]
pub struct Area {
    /// The program that declares it.
    pub owner: ProgramId,
    pub section: Section,
    /// The same, but for a record whose layout a missing member has left undefined.
    pub declared_in: Section,
    /// The programs inside its owner can name it.
    pub is_global: bool,
    /// That of its longest record.
    pub size: u32,
    /// The items in it that have no parent, in source order, without level 66.
    pub records: Vec<ItemId>,
    /// `EXTERNAL`: the name of its record or file, under which all programs share it.
    pub external: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    File,
    /// Set once, and kept from call to call.
    Working,
    /// Set anew on each call.
    Local,
    /// It has no bytes until a caller, `SET ADDRESS OF` or `ALLOCATE` gives it some. `BASED` items are here too.
    Linkage,
    /// An index name or a special register, which no data description declares. It lasts as `Working` does.
    Implicit,
    /// A name that nothing defines, as when a copybook is missing. It has no bytes, and a run that uses it stops.
    /// References to its item may have any subscripts.
    Undefined,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// In upper case. `None` for `FILLER`.
    pub name: Option<Text>,
    /// 1 to 49, 66 or 77; 0 for an index name or a special register.
    pub level: u8,
    /// Its own entry, without its parts.
    pub span: Span,
    /// A level 66 item has its record here, but is not among that record's `children`.
    pub parent: Option<ItemId>,
    pub children: Vec<ItemId>,
    pub area: AreaId,
    /// From the start of the area, in the first occurrence of each table, with every table at its longest.
    pub offset: u32,
    /// Of one occurrence, with its slack bytes and every table in it at its longest.
    pub size: u32,
    /// `None` for a group, and for a level 66 item that spans several items.
    pub field: Option<Field>,
    pub occurs: Option<Occurs>,
    pub redefines: Option<ItemId>,
    /// The first and the last item of `RENAMES`.
    pub renames: Option<(ItemId, ItemId)>,
    /// `VALUE`: a literal, a figurative constant or `NULL`.
    pub value: Option<Expr>,
    /// Its level 88 entries.
    pub conditions: Vec<ConditionId>,
}

impl Item {
    /// How many bytes all its occurrences take.
    pub fn extent(&self) -> u32 {
        self.size.saturating_mul(self.occurs.as_ref().map_or(1, |occurs| occurs.most))
    }
}

/// How an elementary item holds its value, with what it inherits from its groups.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Field {
    /// `None` for the usages that take none.
    pub picture: Option<Arc<Picture>>,
    pub usage: Usage,
    pub sign: Sign,
    pub is_justified: bool,
    pub blank_when_zero: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Usage {
    #[default]
    Display,
    /// `BINARY`, `COMP`, `COMP-4`: big-endian, and cut to its picture.
    Binary,
    /// `COMP-5`: in the machine's byte order, and cut only to its bytes. `BINARY-LONG` and its kin are this, with
    /// the picture that has their size.
    Native,
    /// `COMP-X`: big-endian and unsigned, in the fewest bytes. Its picture is of `9`s or of `X`s.
    Compact,
    /// `PACKED-DECIMAL`, `COMP-3`.
    Packed,
    /// `COMP-1`.
    Float,
    /// `COMP-2`.
    Double,
    /// An index name or an index data item. It holds an occurrence number.
    Index,
    Pointer,
}

/// Where a signed `DISPLAY` number keeps its sign.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Sign {
    pub is_leading: bool,
    pub is_separate: bool,
}

impl Field {
    /// A pointer has none.
    #[inline]
    pub fn category(&self) -> Option<Category> {
        match (self.usage, &self.picture) {
            (Usage::Pointer, _) => None,
            (Usage::Display, Some(picture)) if picture.category == Category::Numeric && self.blank_when_zero => {
                Some(Category::NumericEdited)
            }
            (Usage::Display, Some(picture)) => Some(picture.category),
            _ => Some(Category::Numeric),
        }
    }

    /// Its bytes, or `None` if its usage and its picture do not go together.
    pub fn size(&self, dialect: Dialect) -> Option<u32> {
        let picture = self.picture.as_deref();
        let digits = picture.filter(|picture| picture.category == Category::Numeric).map(|picture| picture.digits);
        match self.usage {
            Usage::Display => {
                picture.map(|picture| picture.size + u32::from(picture.is_signed && self.sign.is_separate))
            }
            Usage::Packed => digits.map(|digits| digits / 2 + 1),
            Usage::Binary | Usage::Native => match digits? {
                1..=2 if dialect == Dialect::GnuCobol => Some(1),
                1..=4 => Some(2),
                5..=9 => Some(4),
                10..=18 => Some(8),
                _ => None,
            },
            Usage::Compact => match digits {
                Some(digits) => (1..=8).find(|bytes| 256u128.pow(*bytes) >= 10u128.pow(digits)),
                None => picture.map(|picture| picture.size).filter(|size| *size <= 8),
            },
            Usage::Float | Usage::Index => Some(4),
            Usage::Double => Some(8),
            Usage::Pointer => Some(if dialect == Dialect::Ibm { 4 } else { 8 }),
        }
    }

    /// The boundary to which `SYNCHRONIZED` moves it.
    pub fn alignment(&self, dialect: Dialect) -> u32 {
        match (self.usage, self.size(dialect)) {
            (Usage::Display | Usage::Packed | Usage::Compact, _) | (_, None) => 1,
            (Usage::Binary | Usage::Native, Some(size)) if dialect == Dialect::Ibm => size.min(4),
            (_, Some(size)) => size,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Occurs {
    pub least: u32,
    pub most: u32,
    /// `DEPENDING ON`. The lengths of the groups around the table follow from it, and the places of later items.
    pub depending: Option<ItemId>,
    pub keys: Vec<SortKey>,
    /// `INDEXED BY`. Each is an item of [`Usage::Index`] in an area of its own, and starts at 1.
    pub indexes: Vec<ItemId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SortKey {
    pub item: ItemId,
    pub is_descending: bool,
}

/// A level 88 entry.
#[derive(Debug, Clone, PartialEq)]
pub struct ConditionName {
    pub name: Text,
    pub span: Span,
    pub item: ItemId,
    pub values: Vec<ValueRange>,
    /// `WHEN SET TO FALSE`.
    pub false_value: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ValueRange {
    pub from: Expr,
    pub thru: Option<Expr>,
}
