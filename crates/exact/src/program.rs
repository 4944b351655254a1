//! A source file's programs, and the tables that they share.

use shallflow_model::Dialect;

use crate::{Area, Character, ConditionName, File, Item, OpenMode, Statement, Text};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident: $owner:ident.$table:ident -> $entry:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for $owner {
            type Output = $entry;
            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

ids! {
    ProgramId: Unit.programs -> Program;
    AreaId: Unit.areas -> Area;
    ItemId: Unit.items -> Item;
    ConditionId: Unit.conditions -> ConditionName;
    FileId: Unit.files -> File;
    /// Counted within one program.
    ParagraphId: Program.paragraphs -> Paragraph;
}

/// One source file with its copybooks. Its programs share the tables, so a `GLOBAL` name is an id like any other.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Unit {
    pub dialect: Dialect,
    /// The file itself, then its copybooks.
    pub paths: Vec<Text>,
    /// The lines of the expanded text, which a [`Span`] counts.
    pub lines: Vec<SourceLine>,
    /// In source order, so a program comes before those that it contains.
    pub programs: Vec<Program>,
    pub areas: Vec<Area>,
    /// In source order, so a group comes before its parts.
    pub items: Vec<Item>,
    pub conditions: Vec<ConditionName>,
    pub files: Vec<File>,
    /// The named constants. Where one is used, its value stands.
    pub constants: Vec<Constant>,
    /// Those that a condition uses.
    pub switch_names: Vec<crate::SwitchName>,
    /// All that was not found, not understood or has no form here, in order.
    pub gaps: Vec<shallflow_model::Gap>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    pub name: Text,
    pub span: Span,
    pub value: crate::Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SourceLine {
    /// The index in [`Unit::paths`].
    pub path: u32,
    /// Counted from 1 in that file.
    pub number: u32,
}

/// The first and the last line of something, as indexes in [`Unit::lines`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Unit {
    /// The file and the line on which a span starts.
    pub fn position(&self, span: Span) -> (Text, u32) {
        let line = self.lines.get(span.first as usize).copied().unwrap_or(SourceLine { path: 0, number: 1 });
        (self.paths.get(line.path as usize).map(shallflow_model::given_path).unwrap_or_default(), line.number)
    }

    /// The item, then the groups around it, nearest first.
    pub fn ancestry(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| self[item].parent)
    }

    /// The tables that an item is or lies in, outermost first: one for each subscript that it takes.
    pub fn dimensions(&self, item: ItemId) -> Vec<ItemId> {
        let mut tables: Vec<_> = self.ancestry(item).filter(|&item| self[item].occurs.is_some()).collect();
        tables.reverse();
        tables
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Program {
    /// As calls name it: a word in upper case, a literal as written.
    pub name: Text,
    pub span: Span,
    /// The line on which its data, or else its procedure, starts.
    pub data_line: u32,
    /// The program that contains it.
    pub parent: Option<ProgramId>,
    pub is_initial: bool,
    pub is_common: bool,
    pub is_recursive: bool,
    /// `DECIMAL-POINT IS COMMA`, its own or inherited.
    pub decimal_comma: bool,
    /// `PROGRAM COLLATING SEQUENCE`, its own or inherited.
    pub collation: Alphabet,
    /// `PROCEDURE DIVISION USING`.
    pub parameters: Vec<Parameter>,
    pub returning: Option<ItemId>,
    /// Its `RETURN-CODE` register, if it names it. The interpreter passes its value between programs.
    pub return_code: Option<ItemId>,
    /// In source order, declaratives first. Control falls from each into the next.
    pub paragraphs: Vec<Paragraph>,
    /// The index of the first paragraph after the declaratives. It may be past the last.
    pub start: u32,
    pub declaratives: Vec<Declarative>,
    /// The other declarative sections.
    pub hooks: Vec<(crate::Hook, Procedure)>,
    /// The `EXEC` blocks that do nothing at run time: `DECLARE`, `WHENEVER` and the like.
    pub declarations: Vec<(Span, crate::Exec)>,
    /// What outside its statements was not understood and may change behaviour. With any, it does not run.
    pub faults: Vec<Fault>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub span: Span,
    pub reason: Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    /// A level 01 or 77 item of the linkage section.
    pub item: ItemId,
    pub by_value: bool,
}

/// A paragraph, or a section's header with the sentences before its first paragraph.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Paragraph {
    /// `None` for the sentences before the first header.
    pub name: Option<Text>,
    pub span: Span,
    /// The header of its section. A header names itself.
    pub section: Option<ParagraphId>,
    /// Its section's priority number. From 50 up, `ALTER`s are undone on entry from another segment.
    pub segment: u8,
    /// `NEXT SENTENCE` goes to the start of the next one.
    pub sentences: Vec<Block>,
}

pub type Block = Vec<Statement>;

/// What a `PERFORM` runs: from the start of `first` until control passes the end of `last`.
/// A section's name stands for its header as `first`, and for its last paragraph as `last`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Procedure {
    pub first: ParagraphId,
    pub last: ParagraphId,
}

/// A `USE AFTER ERROR` section.
#[derive(Debug, Clone, PartialEq)]
pub struct Declarative {
    pub trigger: Trigger,
    pub is_global: bool,
    pub procedure: Procedure,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Trigger {
    Files(Vec<FileId>),
    Mode(OpenMode),
}

/// An order of characters.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Alphabet {
    #[default]
    Native,
    /// `STANDARD-1`, `STANDARD-2` and `ASCII`.
    Ascii,
    Ebcdic,
    /// In rising order. The characters that it leaves out follow in their native order.
    Listed(Vec<AlphabetEntry>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum AlphabetEntry {
    /// One character, or several joined by `ALSO`, which share a place. A longer literal gives an entry for each.
    Same(Vec<Character>),
    /// `THRU`, rising or falling in the native order.
    Range(Character, Character),
}
