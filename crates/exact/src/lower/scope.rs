//! What names stand for.

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::tree::{self, Name};

use shallflow_model::GapKind;

use super::{Lowered, Lowerer};
use crate::{
    Alphabet, Area, AreaId, Class, ConditionId, ConditionName, Currency, Expr, FileId, Item, ItemId, ProgramId,
    Section, Span,
};

/// How many meanings of an ambiguous name are looked at.
const MOST_MEANINGS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub enum Symbol {
    Item(ItemId),
    Condition(ConditionId),
    File(FileId),
    /// Level 78, or a symbolic character.
    Constant(Expr),
    /// The name of a device, a channel or a switch stands for the system's own.
    Mnemonic(Name),
    /// The system's name of a switch, and the state that the name tests.
    SwitchState(Name, bool),
    Alphabet(Alphabet),
    Class(Class),
    Layout(Layout),
}

/// An entry of a screen or a report.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Layout {
    pub shown: Vec<tree::Reference>,
    pub filled: Vec<tree::Reference>,
    /// What is performed while it takes input.
    pub procedures: Vec<tree::Labels>,
}

pub struct Declared {
    pub symbol: Symbol,
    /// The nearest item whose name can qualify it.
    pub above: Option<ItemId>,
    pub file: Option<FileId>,
    pub is_global: bool,
}

/// The names of one program.
#[derive(Default)]
pub struct Scope {
    /// In the order of their declarations.
    names: FxHashMap<Name, Vec<Declared>>,
    /// What stands in for the names that nothing defines, each with its qualifiers.
    undefined: FxHashMap<String, ItemId>,
    pub undefined_files: FxHashMap<Name, FileId>,
    pub currencies: Vec<Currency>,
    pub pictures: FxHashMap<Name, std::sync::Arc<crate::Picture>>,
    pub global_files: rustc_hash::FxHashSet<FileId>,
    pub has_separate_signs: bool,
    /// The items of `CRT STATUS` and `CURSOR`.
    pub screen_status: Vec<tree::Reference>,
    /// The names that have no storage here, and are no gaps: a precompiler, a screen or an `ASSIGN` defines them.
    pub generated: rustc_hash::FxHashSet<Name>,
    pub has_subschema: bool,
    /// The IDMS subschema whose records are not in the text.
    pub missing_subschema: Option<(Span, Name)>,
    /// The IDMS records that its statements have named so far.
    pub database_records: Vec<ItemId>,
    /// Those of its `REPOSITORY`.
    pub functions: Vec<Name>,
}

impl Scope {
    pub fn reserve(&mut self, names: usize) {
        self.names.reserve(names);
    }

    /// That of a program inside this one's.
    pub fn inner(&self) -> Self {
        Self { currencies: self.currencies.clone(), has_separate_signs: self.has_separate_signs, ..Self::default() }
    }
}

impl Lowerer<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.program.index()]
    }

    pub(super) fn declare(&mut self, name: &str, declared: Declared) {
        self.scope().names.entry(name.into()).or_insert_with(|| Vec::with_capacity(1)).push(declared);
    }

    /// Declares a name that takes no qualifier, and that inner programs see.
    pub(super) fn declare_plain(&mut self, name: &str, symbol: Symbol) {
        self.declare(name, Declared { symbol, above: None, file: None, is_global: true });
    }

    /// The names that can qualify a declaration, nearest first.
    fn qualifiers_of(&self, declared: &Declared) -> impl Iterator<Item = &str> {
        let items = declared.above.into_iter().flat_map(|above| self.unit.ancestry(above));
        let file = declared.file.map(|file| &*self.unit[file].name);
        items.filter_map(|item| self.unit[item].name.as_deref()).chain(file)
    }

    /// What the program, or else one around it, declares under a name.
    pub(super) fn lookup(&self, name: &str, qualifiers: &[Name]) -> Lowered<Option<&Symbol>> {
        for program in std::iter::successors(Some(self.program), |program| self.unit[*program].parent) {
            let is_meant = |declared: &&Declared| {
                let mut above = self.qualifiers_of(declared);
                (declared.is_global || program == self.program)
                    && qualifiers.iter().all(|qualifier| above.any(|name| name == qualifier))
            };
            let mut found = self.candidates(program, name, qualifiers).iter().filter(is_meant).take(MOST_MEANINGS);
            let Some(first) = found.next() else { continue };
            if found.clone().all(|other| other.symbol == first.symbol) {
                return Ok(Some(&first.symbol));
            }
            // Of several, IBM takes the one whose qualifiers are all written.
            let is_whole = |declared: &&Declared| self.qualifiers_of(declared).eq(qualifiers.iter().map(Name::as_str));
            let mut whole = std::iter::once(first).chain(found).filter(is_whole);
            return match (whole.next(), whole.next()) {
                (Some(only), None) => Ok(Some(&only.symbol)),
                _ => Err(format!("{} names more than one thing", written(name, qualifiers))),
            };
        }
        Ok(None)
    }

    pub(super) fn last_meaning(&self, name: &str, qualifiers: &[Name]) -> Option<Symbol> {
        let is_meant = |declared: &&Declared| {
            let mut above = self.qualifiers_of(declared);
            qualifiers.iter().all(|qualifier| above.any(|name| name == qualifier))
        };
        self.candidates(self.program, name, qualifiers).iter().rfind(is_meant).map(|declared| declared.symbol.clone())
    }

    /// A copybook that is put in a thousand times gives a name a thousand meanings. Its record tells which.
    fn candidates(&self, program: ProgramId, name: &str, qualifiers: &[Name]) -> &[Declared] {
        let named = |name: &str| self.scopes[program.index()].names.get(name).map_or(&[][..], Vec::as_slice);
        let all = named(name);
        let Some([Declared { symbol: Symbol::Item(group), .. }]) = qualifiers.last().map(|last| named(last)) else {
            return all;
        };
        if all.len() < 16 {
            return all;
        }
        let rest = &all[all.partition_point(|declared| declared.above < Some(*group))..];
        let is_inside = |declared: &Declared| {
            declared.above.is_some_and(|above| self.unit.ancestry(above).any(|item| item == *group))
        };
        match rest.iter().take_while(|declared| is_inside(declared)).count() {
            0 => all,
            count => &rest[..count],
        }
    }

    /// All that a name stands for here, whatever its qualifiers.
    pub(super) fn meanings(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        let programs = std::iter::successors(Some(self.program), |program| self.unit[*program].parent);
        programs.flat_map(move |program| {
            let is_seen = move |declared: &&Declared| declared.is_global || program == self.program;
            self.candidates(program, name, &[])
                .iter()
                .filter(is_seen)
                .take(MOST_MEANINGS)
                .map(|declared| &declared.symbol)
        })
    }

    /// As `lookup`, with the names that the compiler and its translators supply.
    pub(super) fn find(&mut self, name: &str, qualifiers: &[Name]) -> Lowered<Option<Symbol>> {
        match self.lookup(name, qualifiers) {
            Ok(Some(symbol)) => return Ok(Some(symbol.clone())),
            Ok(None) => {}
            Err(reason) => return self.likely_symbol(name, qualifiers, reason).map(Some),
        }
        if self.lookup(name, &[]) == Ok(None) && self.supply(name) {
            return self.lookup(name, qualifiers).map(Option::<&Symbol>::cloned);
        }
        Ok(None)
    }

    pub(super) fn item_named(&mut self, name: &str, qualifiers: &[Name]) -> Lowered<ItemId> {
        match self.find(name, qualifiers)? {
            Some(Symbol::Item(item)) => Ok(item),
            Some(Symbol::Layout(_)) => {
                self.scope().generated.insert(name.into());
                Ok(self.undefined(name, qualifiers))
            }
            Some(_) => Err(format!("{name} is not a data item")),
            None => Ok(self.undefined(name, qualifiers)),
        }
    }

    pub(super) fn item(&mut self, reference: &tree::Reference) -> Lowered<ItemId> {
        self.item_named(&reference.name, &reference.qualifiers)
    }

    pub(super) fn file(&mut self, name: &Name) -> Lowered<FileId> {
        // Where only a file can stand, an item of the same name is not meant.
        let file =
            self.meanings(name).find_map(|symbol| if let Symbol::File(file) = symbol { Some(*file) } else { None });
        match file {
            Some(file) => Ok(file),
            None => self.likely_file(name, format!("the file {name} is not defined")),
        }
    }

    pub(super) fn is_undefined(&self, item: ItemId) -> bool {
        self.unit[self.unit[item].area].section == Section::Undefined
    }

    /// The item that already stands in for a name.
    pub(super) fn stand_in(&mut self, reference: &tree::Reference) -> Option<ItemId> {
        self.scope().undefined.get(&written(&reference.name, &reference.qualifiers)).copied()
    }

    pub(super) fn undefined(&mut self, name: &str, qualifiers: &[Name]) -> ItemId {
        let is_generated = self.scope().generated.contains(name);
        let written = written(name, if is_generated { &[] } else { qualifiers });
        if let Some(item) = self.scope().undefined.get(&written) {
            return *item;
        }
        if !is_generated && !self.lacks_member() && !self.is_vendors(name) {
            let (kind, span, message) = match self.scope().missing_subschema.clone() {
                Some((span, name)) => (
                    GapKind::MissingMember,
                    span,
                    format!("the records of subschema {name} were not found; copy them in"),
                ),
                None => (GapKind::Undefined, self.here, format!("{written} is not defined")),
            };
            self.gap_of(kind, span, message);
        }
        self.add_stand_in(name, written, self.here)
    }

    pub(super) fn add_stand_in(&mut self, name: &str, written: String, span: Span) -> ItemId {
        let item = self.lone_item(name, Section::Undefined, span);
        self.scope().undefined.insert(written, item);
        item
    }

    /// A name that is used as a level 88 name, and that nothing defines. It has no values.
    pub(super) fn undefined_condition(&mut self, reference: &tree::Reference) -> ConditionId {
        let item = self.undefined(&reference.name, &reference.qualifiers);
        self.unit[item].conditions.first().copied().unwrap_or_else(|| {
            let (name, span) = (reference.name.as_str().into(), self.here);
            self.add_condition(ConditionName { name, span, item, values: Vec::new(), false_value: None })
        })
    }

    pub(super) fn add_condition(&mut self, condition: ConditionName) -> ConditionId {
        let id = ConditionId(self.unit.conditions.len() as u32);
        self.unit[condition.item].conditions.push(id);
        self.unit.conditions.push(condition);
        id
    }

    pub(super) fn add_area(&mut self, section: Section) -> AreaId {
        self.unit.areas.push(Area {
            owner: self.program,
            section,
            declared_in: section,
            is_global: false,
            size: 0,
            records: Vec::new(),
            external: None,
        });
        AreaId(self.unit.areas.len() as u32 - 1)
    }

    /// An item of no size yet.
    pub(super) fn add_item(&mut self, name: Option<&str>, span: Span, area: AreaId, parent: Option<ItemId>) -> ItemId {
        let id = ItemId(self.unit.items.len() as u32);
        self.unit.items.push(Item {
            name: name.map(Into::into),
            level: 0,
            span,
            parent,
            children: Vec::new(),
            area,
            offset: 0,
            size: 0,
            field: None,
            occurs: None,
            redefines: None,
            renames: None,
            value: None,
            conditions: Vec::new(),
        });
        id
    }

    /// An item in an area of its own.
    pub(super) fn lone_item(&mut self, name: &str, section: Section, span: Span) -> ItemId {
        let area = self.add_area(section);
        let item = self.add_item(Some(name), span, area, None);
        self.unit[area].records.push(item);
        item
    }
}

fn written(name: &str, qualifiers: &[Name]) -> String {
    qualifiers.iter().fold(name.to_owned(), |written, qualifier| written + " OF " + qualifier)
}
