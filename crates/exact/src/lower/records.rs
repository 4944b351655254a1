//! Entries to items.

use shallflow_cobol_syntax::tree::{self, Entry};

use super::data::{MOST_ITEMS, Outline, Pending, is_layout};
use super::scope::{Declared, Symbol};
use super::{Lowered, Lowerer};
use crate::{AreaId, ConditionName, Dialect, Field, FileId, ItemId, Occurs, Section, SortKey, Usage, ValueRange};

/// Levels allow 49, and types in types no more.
const MOST_DEPTH: usize = 50;

/// What an item takes from the groups around it.
#[derive(Clone, Copy)]
pub struct Inherited {
    area: AreaId,
    file: Option<FileId>,
    parent: Option<ItemId>,
    depth: usize,
    pub usage: Option<tree::Usage>,
    pub sign: Option<(tree::Side, bool)>,
    is_global: bool,
    is_synchronized: bool,
}

/// What is found out about one record while its items are made.
#[derive(Default)]
struct Record<'e> {
    synchronized: Vec<ItemId>,
    renames: Vec<(usize, Inherited)>,
    tables: Vec<(ItemId, &'e tree::Occurs, Inherited)>,
    is_cut: bool,
}

impl Lowerer<'_> {
    pub(super) fn records<'e>(&mut self, outline: &Outline<'e>, pending: &mut Pending<'e>) {
        self.unit.items.reserve(outline.entries.len());
        self.scope().reserve(outline.entries.len());
        let mut previous = Vec::new();
        for &root in &outline.roots {
            let entry = outline.entries[root];
            self.here = entry.span.into();
            match (entry.level, &entry.name, entry.values.first()) {
                (78, Some(name), Some(value)) => {
                    let outcome = self.declare_constant(name, &value.first);
                    self.or_fault(outcome);
                }
                // Those of a member that is missing.
                (66 | 88, ..) if !self.source.absent.is_empty() => {}
                (66 | 78 | 88, ..) => self.fault(self.here, format!("a level {} entry is not complete", entry.level)),
                _ if entry.is_typedef || is_layout(entry) => {}
                _ => previous.push(self.record(outline, root, &previous, pending)),
            }
        }
    }

    fn record<'e>(
        &mut self,
        outline: &Outline<'e>,
        root: usize,
        earlier: &[ItemId],
        pending: &mut Pending<'e>,
    ) -> ItemId {
        let entry = outline.entries[root];
        let file = entry.file.and_then(|index| pending.files.get(index).copied());
        let redefined = self.redefined(entry, earlier).filter(|_| file.is_none());
        let area = match (file, redefined) {
            (Some(file), _) => self.unit[file].area,
            (_, Some(redefined)) => self.unit[redefined].area,
            _ => self.add_area(section_of(entry)),
        };
        if entry.is_external {
            self.unit[area].external = entry.name.as_deref().map(Into::into);
        }
        let is_global = file.is_some_and(|file| self.is_global_file(file));
        self.unit[area].is_global |= is_global || entry.is_global;
        let inherited = Inherited {
            area,
            file,
            parent: None,
            depth: 0,
            usage: None,
            sign: None,
            is_global,
            is_synchronized: false,
        };
        let is_cut = entry.redefines.is_some() && redefined.is_none() && file.is_none();
        let mut record = Record { is_cut, ..Record::default() };
        let item = self.describe(outline, root, inherited, &mut record);
        self.unit[item].redefines = redefined;
        self.unit[area].records.push(item);
        file.into_iter().for_each(|file| self.unit[file].records.push(item));
        self.here = entry.span.into();
        let size = self.lay_out(item, &record.synchronized);
        self.unit[area].size = self.unit[area].size.max(size);
        for (index, inherited) in std::mem::take(&mut record.renames) {
            let outcome = self.rename(outline, index, inherited, item);
            self.or_fault(outcome);
        }
        for (table, occurs, inherited) in record.tables {
            self.declare_indexes(table, occurs, inherited);
            pending.tables.push((table, occurs));
        }
        // A record that does not start at level 1 has lost its start, with a member or by mistake.
        if record.is_cut || !matches!(entry.level, 1 | 77) {
            let reason = format!("the layout of {} is not known", self.name_of(item));
            match file {
                None if record.is_cut || !self.source.absent.is_empty() => self.unit[area].section = Section::Undefined,
                _ => self.fault(entry.span.into(), reason),
            }
        }
        item
    }

    /// The item among `earlier` whose bytes an entry describes again.
    fn redefined(&mut self, entry: &Entry, earlier: &[ItemId]) -> Option<ItemId> {
        let name = entry.redefines.as_deref()?;
        let last = earlier.last().map(|last| self.unit[*last].redefines.unwrap_or(*last));
        let found =
            last.into_iter().chain(earlier.iter().rev().take(1024).copied()).find(|item| self.name_of(*item) == name);
        // A record may redefine one of a member that is missing.
        let is_excused = entry.file.is_some() || (matches!(entry.level, 1 | 77) && !self.source.missing.is_empty());
        if found.is_none() && !is_excused {
            self.fault(entry.span.into(), format!("{name}, which is redefined, does not stand before it at its level"));
        }
        found.map(|found| self.unit[found].redefines.unwrap_or(found))
    }

    fn describe<'e>(
        &mut self,
        outline: &Outline<'e>,
        index: usize,
        mut from: Inherited,
        record: &mut Record<'e>,
    ) -> ItemId {
        let entry = outline.entries[index];
        self.here = entry.span.into();
        let item = self.add_item(entry.name.as_deref(), self.here, from.area, from.parent);
        self.unit[item].level = entry.level;
        from.is_global |= entry.is_global;
        entry.name.iter().for_each(|name| self.declare_in(name, Symbol::Item(item), from));
        let model = self.model_of(outline, index, from.depth);
        let shape = outline.entries[model];
        from.usage = entry.usage.filter(|_| model == index).or(shape.usage).or(from.usage);
        from.sign = shape.sign.or(from.sign);
        // GnuCOBOL does not hand a group's SYNCHRONIZED down.
        from.is_synchronized = shape.is_synchronized || (from.is_synchronized && self.unit.dialect == Dialect::Ibm);
        record.is_cut |= outline.is_cut[index];
        let value = entry.values.first().or(shape.values.first()).map(|value| self.constant(&value.first));
        self.unit[item].value = value.and_then(|value| self.or_fault(value));
        if let Some(occurs) = &entry.occurs {
            let counts = self.occurs(occurs);
            self.unit[item].occurs = Some(self.or_fault(counts).unwrap_or(Occurs { most: 1, ..Occurs::default() }));
            record.tables.push((item, occurs, from));
        }
        let inner = Inherited { parent: Some(item), depth: from.depth + 1, ..from };
        let own = if model == index { &[][..] } else { &outline.inside[index] };
        let mut children = Vec::new();
        for &part in outline.inside[model].iter().chain(own) {
            record.is_cut |= outline.is_cut[part];
            match outline.entries[part].level {
                88 => self.condition_name(outline.entries[part], item, inner),
                66 => record.renames.push((part, inner)),
                _ if inner.depth > 2 * MOST_DEPTH => {}
                _ => {
                    let redefined = self.redefined(outline.entries[part], &children);
                    children.push(self.describe(outline, part, inner, record));
                    self.unit[children[children.len() - 1]].redefines = redefined;
                }
            }
        }
        self.here = entry.span.into();
        if children.is_empty() && !(outline.is_cut[index] && shape.picture.is_none()) {
            self.elementary(item, shape, from);
            record.synchronized.extend(from.is_synchronized.then_some(item));
        } else if shape.picture.is_some() && shape.usage != Some(tree::Usage::Sql(tree::SqlType::Counted)) {
            self.fault(self.here, format!("{} has both a picture and parts", self.name_of(item)));
        }
        self.unit[item].children = children;
        item
    }

    /// The entry that gives this one its shape: itself, or the one that its `TYPE` names.
    fn model_of(&mut self, outline: &Outline, index: usize, mut depth: usize) -> usize {
        let mut model = index;
        while let Some(like) = &outline.entries[model].like {
            let reason = match outline.named.get(like.name.as_str()) {
                _ if depth > MOST_DEPTH || self.unit.items.len() > MOST_ITEMS => "makes the data too large",
                Some(&earlier) if outline.last_of(earlier) < model && like.qualifiers.is_empty() => {
                    (model, depth) = (earlier, depth + 1);
                    continue;
                }
                _ => "is not known",
            };
            self.fault(self.here, format!("the type {} {reason}", like.name));
            return index;
        }
        model
    }

    fn declare_in(&mut self, name: &str, symbol: Symbol, from: Inherited) {
        self.declare(name, Declared { symbol, above: from.parent, file: from.file, is_global: from.is_global });
    }

    fn condition_name(&mut self, entry: &Entry, item: ItemId, from: Inherited) {
        self.here = entry.span.into();
        let range = |lowerer: &mut Self, range: &tree::ValueRange| {
            let from = lowerer.constant(&range.first)?;
            Ok(ValueRange { from, thru: lowerer.maybe(range.last.as_ref(), Self::constant)? })
        };
        let values = self.each(&entry.values, range);
        let false_value = self.maybe(entry.false_value.as_ref(), Self::constant);
        let (values, false_value) = (self.or_fault(values).unwrap_or_default(), self.or_fault(false_value).flatten());
        let Some(name) = &entry.name else { return };
        let condition = ConditionName { name: name.as_str().into(), span: self.here, item, values, false_value };
        let condition = self.add_condition(condition);
        self.declare_in(name, Symbol::Condition(condition), from);
    }

    fn occurs(&mut self, occurs: &tree::Occurs) -> Lowered<Occurs> {
        let most = self.count(occurs.most.as_ref().ok_or("a table with no bound is not supported")?)?;
        let least = match (&occurs.least, &occurs.depending_on) {
            (Some(least), _) => self.count(least)?,
            (None, Some(_)) => 1,
            (None, None) => most,
        };
        if most == 0 || least > most {
            return Err(format!("a table cannot have from {least} to {most} occurrences"));
        }
        Ok(Occurs { least, most, ..Occurs::default() })
    }

    fn declare_indexes(&mut self, table: ItemId, occurs: &tree::Occurs, from: Inherited) {
        for name in &occurs.indexes {
            let index = self.register(name, Field { usage: Usage::Index, ..Field::default() }, self.unit[table].span);
            self.unit[table].occurs.iter_mut().for_each(|occurs| occurs.indexes.push(index));
            self.declare_in(name, Symbol::Item(index), Inherited { parent: Some(table), ..from });
        }
    }

    /// An item that no entry describes.
    pub(super) fn register(&mut self, name: &str, field: Field, span: crate::Span) -> ItemId {
        let item = self.lone_item(name, Section::Implicit, span);
        let (area, size) = (self.unit[item].area, field.size(self.unit.dialect).unwrap_or_default());
        (self.unit[item].field, self.unit[item].size, self.unit[area].size) = (Some(field), size, size);
        item
    }

    pub(super) fn settle_tables(&mut self, tables: &[(ItemId, &tree::Occurs)]) {
        for &(table, written) in tables {
            self.here = self.unit[table].span;
            let depending = self.maybe(written.depending_on.as_ref(), |lowerer, count| lowerer.item_near(count, table));
            let keys = self.each(&written.keys, |lowerer, key| {
                Ok(SortKey { item: lowerer.item_near(&key.item, table)?, is_descending: key.is_descending })
            });
            let (depending, keys) = (self.or_fault(depending).flatten(), self.or_fault(keys).unwrap_or_default());
            if let Some(occurs) = &mut self.unit[table].occurs {
                (occurs.depending, occurs.keys) = (depending, keys);
            }
        }
    }

    /// In the clauses of a record, a name that several items have means the one nearest to `near`.
    pub(super) fn item_near(&mut self, written: &tree::Reference, near: ItemId) -> Lowered<ItemId> {
        self.item(written).or_else(|reason| {
            for group in self.unit.ancestry(near) {
                if self.name_of(group) == written.name {
                    return Ok(group);
                }
                let mut qualifiers = written.qualifiers.clone();
                qualifiers.extend(
                    self.unit.ancestry(group).filter_map(|item| self.unit[item].name.as_deref()).map(Into::into),
                );
                if let Ok(Some(Symbol::Item(item))) = self.lookup(&written.name, &qualifiers) {
                    return Ok(*item);
                }
            }
            Err(reason)
        })
    }

    fn rename(&mut self, outline: &Outline, index: usize, from: Inherited, record: ItemId) -> Lowered<()> {
        let entry = outline.entries[index];
        self.here = entry.span.into();
        let ends = self.each(&entry.renames, |lowerer, end| lowerer.item_near(end, record))?;
        let (&first, &last) = ends.first().zip(ends.last()).ok_or("a level 66 entry renames nothing")?;
        let (offset, end) = (self.unit[first].offset, self.unit[last].offset.saturating_add(self.unit[last].extent()));
        if ends.iter().any(|end| self.unit[*end].area != from.area) || end <= offset {
            return Err("a level 66 entry must rename a run of items of its record".to_owned());
        }
        let field = self.unit[first].field.clone().filter(|_| first == last && self.unit[first].occurs.is_none());
        let item = self.add_item(entry.name.as_deref(), self.here, from.area, Some(record));
        let renamed = &mut self.unit[item];
        (renamed.level, renamed.offset, renamed.size) = (66, offset, end - offset);
        (renamed.field, renamed.renames) = (field, Some((first, last)));
        entry.name.iter().for_each(|name| self.declare_in(name, Symbol::Item(item), from));
        for &condition in &outline.inside[index] {
            self.condition_name(outline.entries[condition], item, Inherited { parent: Some(item), ..from });
        }
        Ok(())
    }
}

fn section_of(entry: &Entry) -> Section {
    match entry.section {
        _ if entry.is_based => Section::Linkage,
        tree::Section::Linkage => Section::Linkage,
        tree::Section::LocalStorage => Section::Local,
        _ => Section::Working,
    }
}
