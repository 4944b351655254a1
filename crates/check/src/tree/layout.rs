//! From a tree's fields to their bytes.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_cobol::Derivation;
use shallflow_exact::{Alphabet, Dialect, ItemId, Unit};
use shallflow_interpret::Page;
use shallflow_model::{Expr, Field};

use super::{Kind, Known, Place, Unknown};

pub struct Layout<'a> {
    pub unit: &'a Unit,
    pub page: Page,
    /// Characters compare in an order that the program defines.
    pub has_own_order: bool,
    pub decimal_comma: bool,
    /// Each table of variable length, with the item that holds its count.
    pub variable_tables: Vec<(ItemId, ItemId)>,
    /// Both by the id of a field.
    items: &'a [Option<ItemId>],
    fixed_places: Vec<Option<Place<'a>>>,
    addresses: Vec<Option<usize>>,
    /// What CICS supplies, by name.
    supplied: FxHashMap<&'a str, ItemId>,
}

/// A program's storage at one moment.
pub struct State<'s, 'a> {
    pub layout: &'s Layout<'a>,
    pub memory: &'s mut [u8],
    /// While a table is searched: its index, and the entry that is looked at.
    pub entry: Option<(ItemId, i128)>,
}

impl<'a> Layout<'a> {
    pub fn new(derivation: &'a Derivation, addresses: Vec<Option<usize>>) -> Self {
        let (unit, program) = (&**derivation.unit, &derivation.unit[derivation.program]);
        let own = || derivation.items.iter().flatten().map(|id| (*id, &unit[*id]));
        let named = own().filter_map(|(id, item)| Some((item.name.as_deref()?, id)));
        let mut layout = Self {
            unit,
            fixed_places: Vec::new(),
            page: Page(unit.dialect),
            has_own_order: program.collation != Alphabet::Native,
            decimal_comma: program.decimal_comma,
            variable_tables: own().filter_map(|(id, item)| Some((id, item.occurs.as_ref()?.depending?))).collect(),
            items: &derivation.items,
            addresses,
            supplied: named.filter(|(name, _)| name.starts_with("DFH") || name.starts_with("EIB")).collect(),
        };
        let varying: FxHashSet<_> = layout.variable_tables.iter().map(|(table, _)| unit[*table].area).collect();
        let fixed =
            |item: &Option<ItemId>| layout.place(item.filter(|it| !varying.contains(&unit[*it].area))?, &[]).ok();
        layout.fixed_places = layout.items.iter().map(fixed).collect();
        layout
    }

    pub fn is_ibm(&self) -> bool {
        self.page.0 == Dialect::Ibm
    }

    #[inline]
    pub fn item(&self, field: &Field) -> Known<ItemId> {
        self.items.get(field.id as usize).copied().flatten().ok_or(Unknown::Form)
    }

    /// Where a field always is, if it is in no table and no table's length bears on it.
    #[inline]
    pub fn fixed_place(&self, field: &Field) -> Option<&Place<'a>> {
        self.fixed_places.get(field.id as usize)?.as_ref()
    }

    pub fn supplied(&self, name: &str) -> Known<ItemId> {
        self.supplied.get(name).copied().ok_or(Unknown::Form)
    }

    pub fn encoded(&self, text: &str) -> Known<Vec<u8>> {
        self.page.encode_text(text).map_err(|_| Unknown::Open)
    }

    pub fn decoded(&self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(&self.page.decode(bytes)).into_owned()
    }

    #[inline]
    pub fn space(&self) -> u8 {
        self.page.byte(b' ')
    }

    /// An item, or its first entries.
    pub fn entries(&self, item: ItemId, most: i128) -> Vec<Place<'a>> {
        let is_in_table = self.unit.ancestry(item).any(|group| self.unit[group].occurs.is_some());
        let positions = 1..=if is_in_table { most } else { 1 };
        positions.map_while(|position| self.place_at(item, std::iter::repeat(position)).ok()).collect()
    }

    /// One occurrence of an item, with every table at its longest.
    pub fn place(&self, id: ItemId, subscripts: &[i128]) -> Known<Place<'a>> {
        self.place_at(id, subscripts.iter().rev().copied())
    }

    /// The innermost subscript comes first.
    fn place_at(&self, id: ItemId, mut subscripts: impl Iterator<Item = i128>) -> Known<Place<'a>> {
        let unit = self.unit;
        let mut start = self.addresses[unit[id].area.index()].ok_or(Unknown::Form)? + unit[id].offset as usize;
        for table in unit.ancestry(id).map(|table| &unit[table]) {
            let Some(occurs) = &table.occurs else { continue };
            let position = subscripts.next().ok_or(Unknown::Form)?;
            if !(1..=occurs.most.into()).contains(&position) {
                return Err(Unknown::BadData);
            }
            start += (position as usize - 1) * table.size as usize;
        }
        let end = self.addresses[unit[id].area.index()].unwrap_or(0) + unit[unit[id].area].size as usize;
        let place = Place { start, size: unit[id].size as usize, kind: Kind::of(&unit[id]) };
        if place.range().end <= end && place.size > 0 { Ok(place) } else { Err(Unknown::Form) }
    }
}

impl<'a> State<'_, 'a> {
    #[inline]
    pub fn bytes(&self, place: Place) -> &[u8] {
        &self.memory[place.range()]
    }

    pub fn read_item(&self, item: ItemId) -> Known<i128> {
        let place = self.layout.place(item, &[])?;
        place.kind.read(self.bytes(place), self.layout.page)?.integer()
    }

    /// How many entries a table has now.
    pub fn entries(&self, table: ItemId) -> Known<i128> {
        let occurs = self.layout.unit[table].occurs.as_ref().ok_or(Unknown::Form)?;
        let count = occurs.depending.map_or(Ok(occurs.most.into()), |count| self.read_item(count))?;
        if (0..=occurs.most.into()).contains(&count) { Ok(count) } else { Err(Unknown::BadData) }
    }

    pub fn locate(&self, reference: &Expr) -> Known<Place<'a>> {
        self.find(reference, false)
    }

    pub fn locate_target(&self, reference: &Expr) -> Known<Place<'a>> {
        self.find(reference, true)
    }

    fn find(&self, reference: &Expr, receives: bool) -> Known<Place<'a>> {
        let position = |subscript| self.number(subscript)?.integer();
        let at = |field, subscripts: &[i128]| {
            let item = self.layout.item(field)?;
            let place = self.layout.place(item, subscripts)?;
            Ok(Place { size: place.size.saturating_sub(self.unused(item, receives)?), ..place })
        };
        match reference {
            Expr::Field(field) => self.layout.fixed_place(field).map_or_else(|| at(field, &[]), |place| Ok(*place)),
            Expr::Entry(table, subscripts) if let Expr::Field(field) = &**table => match &subscripts[..] {
                [only] => at(field, &[position(only)?]),
                several => at(field, &several.iter().map(position).collect::<Known<Vec<_>>>()?),
            },
            Expr::Slice(slice) => {
                let whole = self.find(&slice.0, receives)?;
                let part = self.part(&slice.1, slice.2.as_ref(), whole.size)?;
                Ok(Place { start: whole.start + part.start, size: part.len(), kind: Kind::TEXT })
            }
            _ => Err(Unknown::Form),
        }
    }

    /// The bytes at an item's end that a table of variable length leaves out now.
    fn unused(&self, item: ItemId, receives: bool) -> Known<usize> {
        let (unit, mut unused) = (self.layout.unit, 0);
        let is_within = |inner: ItemId, outer: ItemId| unit.ancestry(inner).any(|group| group == outer);
        for &(table, count) in
            self.layout.variable_tables.iter().filter(|(table, _)| unit[*table].area == unit[item].area)
        {
            if is_within(item, table) || receives && is_within(count, item) {
                continue;
            } else if is_within(table, item) {
                let missing = unit[table].extent() as usize - self.entries(table)? as usize * unit[table].size as usize;
                unused += if unit.dimensions(table).len() == 1 { missing } else { return Err(Unknown::Form) };
            } else if unit[item].offset > unit[table].offset
                && unit.ancestry(item).last() == unit.ancestry(table).last()
            {
                return Err(Unknown::Form);
            }
        }
        Ok(unused)
    }

    /// Some of so many characters.
    pub fn part(&self, from: &Expr, length: Option<&Expr>, size: usize) -> Known<std::ops::Range<usize>> {
        let count = |value: &Expr| usize::try_from(self.number(value)?.integer()?).map_err(|_| Unknown::BadData);
        let start = count(from)?.checked_sub(1).ok_or(Unknown::BadData)?;
        let end = length.map_or(Ok(size), |length| Ok(start.saturating_add(count(length)?)))?;
        if start < end && end <= size { Ok(start..end) } else { Err(Unknown::BadData) }
    }
}
