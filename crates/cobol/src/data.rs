//! One program's items and level 88 names in one list, with their bytes in one address space.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::Expanded;
use shallflow_exact::{self as exact, AreaId, ConditionId, ItemId, ProgramId, Section, Span, Unit};
use shallflow_model::{FieldType, Literal, Storage, Text};

use super::literal::{as_written, constant, filling};
use super::shape::{Shape, Usage};

/// A table of program names is searched up to this many entries.
const MAX_ENTRIES: usize = 2000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Area {
    #[default]
    Working,
    File,
    Linkage,
    /// Named by the code and defined nowhere in the estate. The system may supply it.
    Undefined,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Field,
    Renames,
    Constant,
    Condition,
}

#[derive(Debug, Clone, Default)]
pub struct Item<'a> {
    /// Empty for FILLER.
    pub name: &'a str,
    pub level: Level,
    pub area: Area,
    pub parent: Option<u32>,
    /// Its descendants are the items after it and before this one.
    pub end: u32,
    pub usage: Usage,
    pub shape: Shape,
    pub is_group: bool,
    pub is_redefinition: bool,
    /// From its first occurrence to the end of its last.
    pub storage: Storage,
    pub occurs: Option<u64>,
    pub values: Vec<(Literal, Option<Literal>)>,
    /// GLOBAL or EXTERNAL: other code can change it unseen.
    pub is_shared: bool,
    pub lines: Range<u32>,
    /// `None` for what is no data item of the source.
    pub exact: Option<ItemId>,
    namesake: Option<u32>,
}

impl Item<'_> {
    pub fn is_condition(&self) -> bool {
        self.level == Level::Condition
    }

    /// How many characters it has, if it is text or a group.
    pub fn characters(&self) -> Option<u64> {
        let is_text = self.is_group || self.shape.digits.is_none() && self.shape.data_type != FieldType::Untyped;
        is_text.then_some(self.shape.size)
    }

    pub fn takes_space(&self) -> bool {
        !matches!(self.level, Level::Condition | Level::Renames)
    }
}

/// The tables of a unit by their owners, found once for all its programs.
pub struct Owned {
    pub areas: Vec<Vec<AreaId>>,
    pub files: Vec<Vec<exact::FileId>>,
    renames: FxHashMap<ItemId, Vec<ItemId>>,
}

impl Owned {
    pub fn of(unit: &Unit) -> Self {
        let count = unit.programs.len();
        let (mut areas, mut files) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        (0..).zip(&unit.areas).for_each(|(id, area)| areas[area.owner.index()].push(AreaId(id)));
        (0..).zip(&unit.files).for_each(|(id, file)| files[file.owner.index()].push(exact::FileId(id)));
        let mut renames: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, item) in (0..).zip(&unit.items).filter(|(_, item)| item.renames.is_some()) {
            item.parent.into_iter().for_each(|record| renames.entry(record).or_default().push(ItemId(id)));
        }
        Self { areas, files, renames }
    }
}

pub struct Data<'a> {
    pub unit: &'a Unit,
    pub items: Vec<Item<'a>>,
    /// The records that other programs can change.
    pub shared: Vec<u32>,
    source: &'a Expanded,
    owned: &'a Owned,
    ids: FxHashMap<ItemId, u32>,
    conditions: FxHashMap<ConditionId, u32>,
    constants: FxHashMap<usize, u32>,
    by_name: FxHashMap<&'a str, u32>,
    next_offset: u64,
}

impl<'a> Data<'a> {
    pub fn new(unit: &'a Unit, source: &'a Expanded, owned: &'a Owned, program: ProgramId) -> Self {
        let (items, shared, ids, conditions, constants, by_name) = Default::default();
        let mut data = Self { unit, items, shared, source, owned, ids, conditions, constants, by_name, next_offset: 0 };
        if let [_] = unit.programs[..] {
            data.items.reserve(unit.items.len() + unit.conditions.len());
            data.by_name.reserve(unit.items.len() + unit.conditions.len());
            data.ids.reserve(unit.items.len());
        }
        owned.areas[program.index()].iter().for_each(|area| data.add_area(*area));
        data
    }

    /// What an outer program declares is added when it is first named.
    pub fn id(&mut self, item: ItemId) -> u32 {
        if !self.ids.contains_key(&item) {
            self.add_area(self.unit[item].area);
        }
        self.ids[&item]
    }

    pub fn exact(&self, id: u32) -> Option<ItemId> {
        self.items[id as usize].exact
    }

    /// `None` for what an outer program declares and this one does not name.
    pub fn known(&self, item: ItemId) -> Option<u32> {
        self.ids.get(&item).copied()
    }

    /// The reverse of [`Self::id`], for the items that have storage.
    pub fn exact_items(&self) -> Vec<Option<ItemId>> {
        let mut items = vec![None; self.items.len()];
        for (item, id) in
            self.ids.iter().filter(|(item, _)| self.unit[self.unit[**item].area].section != Section::Undefined)
        {
            items[*id as usize] = Some(*item);
        }
        items
    }

    /// `None` for a name that nothing defines.
    pub fn condition(&mut self, condition: ConditionId) -> Option<u32> {
        self.id(self.unit[condition].item);
        self.conditions.get(&condition).copied()
    }

    /// The named constant with this index in the unit.
    pub fn constant(&mut self, index: usize) -> u32 {
        if !self.constants.contains_key(&index) {
            let exact::Constant { name, span, value } = &self.unit.constants[index];
            let (values, storage) = (constant(value).map(|value| (value, None)).into_iter().collect(), self.reserve(1));
            let (level, shape) = (Level::Constant, Shape { size: 1, ..Shape::default() });
            let id = self.add(Item { name, level, shape, values, storage, lines: lines_of(*span), ..Item::default() });
            self.constants.insert(index, id);
        }
        self.constants[&index]
    }

    /// The name of a state of a switch, as a field of its own.
    pub fn switch(&mut self, name: &'a str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let storage = self.reserve(1);
            self.add(Item { name, area: Area::Undefined, storage, ..Item::default() })
        })
    }

    fn reserve(&mut self, size: u64) -> Storage {
        let start = self.next_offset;
        self.next_offset += size;
        Storage { start, end: self.next_offset }
    }

    fn add_area(&mut self, id: AreaId) {
        let area = &self.unit[id];
        // An item whose size is not known is given one byte, which may lie past the end.
        let base = self.reserve(u64::from(area.size) + 1).start;
        for record in &area.records {
            let mut supplied = vec![];
            self.add_item(*record, None, base, &mut supplied);
            while let Some(id) = supplied.pop() {
                let item = &self.unit[id];
                let (name, storage) = (item.name.as_deref().unwrap_or_default(), self.storage(id, base));
                let own = self.add(Item { name, area: Area::Undefined, storage, ..Item::default() });
                self.ids.insert(id, own);
                supplied.extend(&item.children);
            }
            self.shared.extend((area.is_global || area.external.is_some()).then(|| self.ids[record]));
        }
    }

    fn storage(&self, id: ItemId, base: u64) -> Storage {
        let (unit, start) = (self.unit, base + u64::from(self.unit[id].offset));
        let repeats = unit.ancestry(id).map(|table| u64::from(unit[table].extent() - unit[table].size));
        Storage { start, end: start + repeats.sum::<u64>() + u64::from(unit[id].size.max(1)) }
    }

    /// Whether the system, a vendor's member or nothing at all defines an item.
    fn is_foreign(&self, item: &exact::Item) -> bool {
        let is_index = item.field.as_ref().is_some_and(|field| field.usage == exact::Usage::Index);
        let name = item.name.as_deref().unwrap_or("FILLER");
        let is_written_there = || {
            let text = self.source.line_text(&self.source.lines[item.span.first as usize]).to_uppercase();
            text.split("COPY").next().is_some_and(|entry| entry.contains(name)) && !text.contains("INCLUDE")
        };
        match (self.unit[item.area].section, self.unit[item.area].declared_in) {
            (_, Section::Undefined) => true,
            (Section::Implicit, _) => !is_index || name == "RETURN-CODE",
            _ => {
                self.source.absent.binary_search_by_key(&item.span.first, |(line, _)| *line).is_ok()
                    && !is_written_there()
            }
        }
    }

    fn add_item(&mut self, exact_id: ItemId, parent: Option<u32>, base: u64, supplied: &mut Vec<ItemId>) {
        let (unit, owned) = (self.unit, self.owned);
        let (item, area) = (&unit[exact_id], &unit[unit[exact_id].area]);
        if self.is_foreign(item) {
            return supplied.push(exact_id);
        }
        let id = self.add(Item {
            name: item.name.as_deref().unwrap_or_default(),
            level: if item.renames.is_some() { Level::Renames } else { Level::Field },
            area: match area.declared_in {
                Section::File => Area::File,
                Section::Linkage => Area::Linkage,
                _ => Area::Working,
            },
            parent,
            usage: item.field.as_ref().map_or(Usage::Display, Usage::of),
            shape: Shape::of(item),
            is_redefinition: item.redefines.is_some(),
            storage: self.storage(exact_id, base),
            occurs: item.occurs.as_ref().map(|occurs| occurs.most.into()),
            values: item
                .value
                .iter()
                .filter_map(|value| Some((filling(value, item.size.into()).or_else(|| constant(value))?, None)))
                .collect(),
            is_shared: area.is_global || area.external.is_some(),
            lines: lines_of(item.span),
            exact: Some(exact_id),
            ..Item::default()
        });
        self.ids.insert(exact_id, id);
        item.conditions.iter().for_each(|condition| self.add_condition(*condition, id));
        let first_part = self.items.len();
        item.children.iter().for_each(|child| self.add_item(*child, Some(id), base, supplied));
        self.items[id as usize].is_group = self.items.len() > first_part;
        owned
            .renames
            .get(&exact_id)
            .into_iter()
            .flatten()
            .for_each(|part| self.add_item(*part, Some(id), base, supplied));
        self.items[id as usize].end = self.items.len() as u32;
    }

    fn add_condition(&mut self, condition: ConditionId, parent: u32) {
        let exact::ConditionName { name, span, values, .. } = &self.unit[condition];
        let size = self.unit[self.unit[condition].item]
            .field
            .as_ref()
            .map_or(Some(self.items[parent as usize].shape.size), |_| self.items[parent as usize].characters());
        let constant = |value: &exact::Expr| {
            size.and_then(|size| as_written(value, size).or_else(|| filling(value, size))).or_else(|| constant(value))
        };
        let range = |range: &exact::ValueRange| Some((constant(&range.from)?, range.thru.as_ref().and_then(constant)));
        let &Item { area, storage, .. } = &self.items[parent as usize];
        let (level, parent, values) = (Level::Condition, Some(parent), values.iter().filter_map(range).collect());
        let id =
            self.add(Item { name, level, area, parent, storage, values, lines: lines_of(*span), ..Item::default() });
        self.conditions.insert(condition, id);
    }

    fn add(&mut self, mut item: Item<'a>) -> u32 {
        let id = self.items.len() as u32;
        item.end = id + 1;
        if !item.name.is_empty() {
            item.namesake = self.by_name.insert(item.name, id);
        }
        self.items.push(item);
        id
    }

    /// The items of this name, the last defined first.
    pub fn named(&self, name: &str) -> impl Iterator<Item = u32> + use<'_, 'a> {
        std::iter::successors(self.find(name), |id| self.items[*id as usize].namesake)
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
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
        std::iter::successors(inside(id + 1), move |child| inside(self.items[*child as usize].end))
    }

    pub fn data_type(&self, id: u32) -> FieldType {
        let item = &self.items[id as usize];
        if item.is_group || !item.takes_space() { FieldType::Formatted } else { item.shape.data_type }
    }

    pub fn layout(&self, id: u32) -> Option<Text> {
        let field = self.unit[self.exact(id).filter(|_| !self.items[id as usize].is_condition())?].field.as_ref()?;
        let picture = field.picture.as_ref()?;
        let form = match picture.category {
            exact::Category::Numeric if !field.blank_when_zero => return None,
            exact::Category::Alphabetic | exact::Category::Alphanumeric => picture.size.to_string(),
            _ => picture.text.to_uppercase(),
        };
        let clauses = [(field.is_justified, " JUSTIFIED"), (field.blank_when_zero, " BLANK")];
        Some(clauses.iter().filter(|(holds, _)| *holds).fold(form, |form, (_, clause)| form + clause).into())
    }

    /// The text with which each occurrence of an item starts out, by its own VALUE or one that it redefines.
    pub fn initial_texts(&self, id: u32) -> Vec<Text> {
        let item = &self.items[id as usize];
        let mut offsets = vec![item.storage.start];
        for table in self.lineage(id).map(|above| &self.items[above as usize]) {
            let steps = (0..table.occurs.unwrap_or(1)).map(|position| position * table.shape.size);
            offsets =
                steps.flat_map(|step| offsets.iter().map(move |offset| offset + step)).take(MAX_ENTRIES).collect();
        }
        let valued: Vec<_> =
            self.items.iter().filter(|other| other.takes_space() && other.storage.overlaps(item.storage)).collect();
        let text_at = |offset: &u64| {
            valued.iter().find_map(|other| {
                let (Literal::Text(text), _) = other.values.first()? else { return None };
                let skipped = offset.checked_sub(other.storage.start).filter(|skipped| *skipped < other.shape.size)?;
                Some(text.chars().skip(skipped as usize).take(item.shape.size as usize).collect::<String>())
            })
        };
        offsets.iter().filter_map(text_at).map(|text| text.trim().into()).collect()
    }
}

fn lines_of(span: Span) -> Range<u32> {
    span.first..span.last + 1
}
