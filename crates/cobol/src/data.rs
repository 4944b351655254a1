//! The DATA DIVISION: items, their place in memory, and finding one by name.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_model::{FieldType, Literal, Storage};

use super::cursor::{Cursor, keyword};
use super::literal::literal;
use super::picture::{Shape, Usage};

const CONDITION_LEVEL: u8 = 88;
const CONSTANT_LEVEL: u8 = 78;
const RENAMES_LEVEL: u8 = 66;
/// Far above any compiler's limit, and low enough that no sum of sizes overflows.
const MAX_SIZE: u64 = 1 << 36;
const CLAUSES: [&str; 22] = [
    "PIC",
    "PICTURE",
    "REDEFINES",
    "VALUE",
    "VALUES",
    "OCCURS",
    "USAGE",
    "SIGN",
    "SYNC",
    "SYNCHRONIZED",
    "JUST",
    "JUSTIFIED",
    "BLANK",
    "IS",
    "GLOBAL",
    "EXTERNAL",
    "INDEXED",
    "ASCENDING",
    "DESCENDING",
    "RENAMES",
    "BASED",
    "DEPENDING",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Area {
    #[default]
    Working,
    File,
    Linkage,
    /// Reports, screens and communication.
    Other,
    /// Named by the code and defined nowhere that was read.
    Undefined,
}

#[derive(Debug, Clone, Default)]
pub struct Item<'a> {
    /// Empty for FILLER.
    pub name: &'a str,
    pub level: u8,
    pub area: Area,
    pub parent: Option<u32>,
    /// Its descendants are the items after it and before this one.
    pub end: u32,
    pub file: Option<&'a str>,
    pub usage: Usage,
    pub shape: Shape,
    pub is_group: bool,
    /// Where its first occurrence starts.
    pub offset: u64,
    /// From its first occurrence to the end of its last.
    pub storage: Storage,
    pub occurs: Option<u64>,
    pub values: Vec<(Literal, Option<Literal>)>,
    pub false_value: Option<Literal>,
    /// GLOBAL, EXTERNAL or BASED: other code can change it unseen.
    pub is_shared: bool,
    pub lines: Range<u32>,
    pub first_index: Option<&'a str>,
    /// In a screen entry, the field that takes what is typed.
    pub receives: Option<&'a str>,
    pub(super) redefines: Option<&'a str>,
    pub(super) renames: Vec<&'a str>,
    namesake: Option<u32>,
}

impl Item<'_> {
    pub fn is_condition(&self) -> bool {
        self.level == CONDITION_LEVEL
    }

    pub fn is_named_constant(&self) -> bool {
        self.level == CONSTANT_LEVEL
    }

    pub fn takes_space(&self) -> bool {
        !matches!(self.level, CONDITION_LEVEL | RENAMES_LEVEL)
    }
}

#[derive(Default)]
pub struct Data<'a> {
    pub items: Vec<Item<'a>>,
    pub sort_files: Vec<&'a str>,
    /// The records of each file.
    pub records: FxHashMap<&'a str, Vec<u32>>,
    /// The records that other programs can change.
    pub shared: Vec<u32>,
    /// The lines of entries that were not understood.
    pub unread: Vec<u32>,
    by_name: FxHashMap<&'a str, u32>,
    next_offset: u64,
}

impl<'a> Data<'a> {
    /// Adds the entries of one DATA DIVISION.
    pub fn read(&mut self, tokens: &'a [Token], decimal_comma: bool) {
        let (mut cursor, first) = (Cursor::new(tokens), self.items.len());
        let (mut area, mut file, mut is_shared_file) = (Area::Working, None, false);
        let (mut open, mut indexes): (Vec<u32>, Vec<Item>) = Default::default();
        while !cursor.is_done() {
            if cursor.eat("EXEC") {
                cursor.until("END-EXEC");
                continue;
            }
            let tokens = entry(&mut cursor);
            let mut entry = Cursor::new(tokens);
            match (entry.word(), entry.look(1)) {
                _ if tokens.is_empty() => {}
                (name, "SECTION" | "DIVISION") => (area, file, is_shared_file) = (section(name), None, false),
                (kind @ ("FD" | "SD" | "RD" | "CD"), name) => {
                    file = Some(name);
                    is_shared_file = tokens.iter().any(|token| matches!(keyword(token), "GLOBAL" | "EXTERNAL"));
                    self.sort_files.extend(file.filter(|_| kind == "SD"));
                }
                _ => match entry.take(TokenKind::Number).and_then(|level| level.parse::<u8>().ok()) {
                    Some(level) => {
                        let lines = tokens[0].line..tokens[tokens.len() - 1].line + 1;
                        let mut item = Item { level, area, file, lines, is_shared: is_shared_file, ..Item::default() };
                        self.attach(&mut item, &mut open);
                        self.clauses(&mut item, entry, decimal_comma, &mut indexes);
                        self.add(item);
                    }
                    None => self.unread.push(tokens[0].line),
                },
            }
        }
        indexes.into_iter().for_each(|index| _ = self.add(index));
        self.next_offset = super::layout::lay_out(self, first, self.next_offset, MAX_SIZE);
    }

    /// Gives `item` its parent, and what it inherits from it.
    fn attach(&mut self, item: &mut Item<'a>, open: &mut Vec<u32>) {
        match item.level {
            CONDITION_LEVEL => {}
            RENAMES_LEVEL => open.truncate(1),
            CONSTANT_LEVEL => return,
            77 => open.clear(),
            level => while open.pop_if(|last| self.items[*last as usize].level >= level).is_some() {},
        }
        item.parent = open.last().copied();
        if let Some(parent) = item.parent.map(|parent| &mut self.items[parent as usize]) {
            parent.is_group |= item.takes_space();
            (item.usage, item.is_shared) = (parent.usage, parent.is_shared);
        }
        let id = self.items.len() as u32;
        open.iter().for_each(|above| self.items[*above as usize].end = id + 1);
        if item.takes_space() {
            open.push(id);
        }
    }

    fn clauses(&self, item: &mut Item<'a>, mut entry: Cursor<'a>, decimal_comma: bool, indexes: &mut Vec<Item<'a>>) {
        let is_name = |entry: &Cursor| {
            let word = entry.word();
            entry.kind() == Some(TokenKind::Word) && !CLAUSES.contains(&word) && Usage::named(word).is_none()
        };
        if !entry.eat("FILLER") && is_name(&entry) {
            item.name = entry.take(TokenKind::Word).unwrap_or_default();
        }
        let (mut picture, mut has_separate_sign) = (None, false);
        while let Some(token) = entry.advance() {
            match keyword(token) {
                _ if token.kind == TokenKind::Picture => picture = Some(token.text.as_str()),
                "REDEFINES" => item.redefines = entry.take(TokenKind::Word),
                "RENAMES" => item.renames = entry.rest().iter().map(keyword).collect(),
                "GLOBAL" | "EXTERNAL" | "BASED" => item.is_shared = true,
                "USING" | "TO" if item.area == Area::Other => item.receives = entry.take(TokenKind::Word),
                "SEPARATE" => has_separate_sign = true,
                "CONSTANT" => item.level = CONSTANT_LEVEL,
                "OCCURS" => {
                    let least = self.value(&mut entry);
                    let most = if entry.eat("TO") { self.value(&mut entry) } else { least };
                    let count = if let Some(Literal::Number(count)) = most { count.parse().ok() } else { None };
                    item.occurs = Some(count.unwrap_or(1).clamp(1, MAX_SIZE));
                }
                "INDEXED" => {
                    entry.eat("BY");
                    while is_name(&entry) {
                        let name = entry.take(TokenKind::Word).unwrap_or_default();
                        item.first_index.get_or_insert(name);
                        let shape = Shape::of(None, Usage::Index, false);
                        indexes.push(Item {
                            name,
                            level: 77,
                            usage: Usage::Index,
                            shape,
                            lines: item.lines.clone(),
                            ..Item::default()
                        });
                    }
                }
                "VALUE" | "VALUES" | "AS" => {
                    entry.skip(&["IS", "ARE"]);
                    while let Some(first) = self.value(&mut entry) {
                        let last = entry.eat_any(&["THRU", "THROUGH"]).and_then(|_| self.value(&mut entry));
                        item.values.push((first, last));
                    }
                }
                "FALSE" => {
                    entry.eat("IS");
                    item.false_value = self.value(&mut entry);
                }
                word => item.usage = Usage::named(word).unwrap_or(item.usage),
            }
        }
        item.shape = Shape::of(picture, item.usage, decimal_comma);
        item.shape.size = (item.shape.size + u64::from(has_separate_sign)).min(MAX_SIZE);
    }

    fn value(&self, entry: &mut Cursor) -> Option<Literal> {
        if entry.word() == "ALL"
            && let Some(Token { kind: TokenKind::Text, text, .. }) = entry.rest().get(1)
        {
            entry.at += 2;
            return Some(Literal::Text(text.repeat(MAX_REPEATED / text.len().max(1)).into()));
        }
        literal(entry).or_else(|| {
            let constant = &self.items[self.find(entry.word(), &[])? as usize];
            let (value, _) = constant.values.first().filter(|_| constant.is_named_constant())?;
            entry.advance().map(|_| value.clone())
        })
    }

    fn add(&mut self, mut item: Item<'a>) -> u32 {
        let id = self.items.len() as u32;
        item.end = id + 1;
        if !item.name.is_empty() {
            item.namesake = self.by_name.insert(item.name, id);
        }
        if item.parent.is_none() {
            item.file.into_iter().for_each(|file| self.records.entry(file).or_default().push(id));
            self.shared.extend(item.is_shared.then_some(id));
        }
        self.items.push(item);
        id
    }

    /// Stands in for a name whose definition is not in the estate.
    pub fn add_undefined(&mut self, name: &'a str) -> u32 {
        let storage = Storage { start: self.next_offset, end: self.next_offset + 1 };
        self.next_offset += 1;
        self.add(Item { name, level: 77, area: Area::Undefined, offset: storage.start, storage, ..Item::default() })
    }

    /// The items of this name, the last defined first.
    pub fn named(&self, name: &str) -> impl Iterator<Item = u32> {
        std::iter::successors(self.by_name.get(name).copied(), |id| self.items[*id as usize].namesake)
    }

    pub fn find(&self, name: &str, qualifiers: &[&str]) -> Option<u32> {
        let is_qualified = |id: &u32| {
            let ancestors = self.lineage(*id).skip(1).map(|above| self.items[above as usize].name);
            let mut above = ancestors.chain(self.items[*id as usize].file);
            qualifiers.iter().all(|qualifier| above.any(|name| name == *qualifier))
        };
        self.named(name).find(is_qualified).or_else(|| self.named(name).next())
    }

    /// The item, then each group around it.
    pub fn lineage(&self, id: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(id), |id| self.items[*id as usize].parent)
    }

    pub fn record(&self, id: u32) -> u32 {
        self.lineage(id).last().unwrap_or(id)
    }

    pub fn children(&self, id: u32) -> impl Iterator<Item = u32> {
        let end = self.items[id as usize].end;
        let inside = move |child: u32| (child < end).then_some(child);
        let following = std::iter::successors(inside(id + 1), move |child| inside(self.items[*child as usize].end));
        following.filter(move |child| self.items[*child as usize].parent == Some(id))
    }

    pub fn data_type(&self, id: u32) -> FieldType {
        let item = &self.items[id as usize];
        if item.is_group || !item.takes_space() { FieldType::Formatted } else { item.shape.data_type }
    }
}

/// `VALUE ALL '*'` is kept to this many characters.
const MAX_REPEATED: usize = 256;

fn section(name: &str) -> Area {
    match name {
        "FILE" => Area::File,
        "LINKAGE" => Area::Linkage,
        "REPORT" | "SCREEN" | "COMMUNICATION" => Area::Other,
        _ => Area::Working,
    }
}

/// One entry. A forgotten period does not swallow a following entry that starts its own line.
fn entry<'a>(cursor: &mut Cursor<'a>) -> &'a [Token] {
    let start = cursor.at;
    while let Some(token) = cursor.advance() {
        if token.kind == TokenKind::Period {
            return cursor.since(start).split_last().map_or(&[], |(_, entry)| entry);
        }
        let starts_entry = cursor.kind() == Some(TokenKind::Number)
            && cursor.line() != token.line
            && matches!(cursor.look(2), "PIC" | "PICTURE" | "REDEFINES");
        if starts_entry || cursor.word() == "EXEC" {
            break;
        }
    }
    cursor.since(start)
}
