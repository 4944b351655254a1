//! Storage as `VALUE` clauses leave it, read without running a program.

use shallflow_exact::{AreaId, Expr, ItemId, Unit};

use crate::data::{Page, Shape};

/// A larger area has no image.
const MAX_BYTES: u32 = 16 << 20;

/// What one occurrence of an item holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Held {
    /// With all the decimal places of its picture.
    Number(String),
    /// Without the spaces at its end.
    Text(String),
    /// Bytes that do not print.
    Bytes(Vec<u8>),
}

pub struct Image<'a> {
    unit: &'a Unit,
    page: Page,
    decimal_comma: bool,
    bytes: Vec<u8>,
    /// For each byte, whether the source gives it a value.
    is_given: Vec<bool>,
}

impl<'a> Image<'a> {
    /// An area in which nothing has a value.
    fn empty(unit: &'a Unit, area: AreaId) -> Option<Self> {
        let (page, size) = (Page(unit.dialect), Some(unit[area].size).filter(|size| *size <= MAX_BYTES)? as usize);
        let decimal_comma = unit[unit[area].owner].decimal_comma;
        Some(Self { unit, page, decimal_comma, bytes: vec![page.space(); size], is_given: vec![false; size] })
    }

    /// An area as its `VALUE` clauses leave it. `None` when one of them cannot be stored.
    pub fn at_start(unit: &'a Unit, area: AreaId) -> Option<Self> {
        let mut image = Self::empty(unit, area)?;
        image.give_first_value(*unit[area].records.first()?)?;
        Some(image)
    }

    fn give_first_value(&mut self, id: ItemId) -> Option<()> {
        let (unit, item) = (self.unit, &self.unit[id]);
        let (start, size) = (item.offset as usize, item.size as usize);
        if let Some(value) = &item.value {
            // Text in a `VALUE` clause is neither edited nor justified.
            let shape = Shape::of(item);
            let is_edited = matches!((shape, value), (Shape::EditedNumber { .. }, Expr::Number(_)));
            self.put(value, start..start + size, if shape.is_numeric() || is_edited { shape } else { Shape::TEXT })?;
        } else {
            let mut own = item.children.iter().filter(|child| unit[**child].redefines.is_none());
            own.try_for_each(|child| self.give_first_value(*child))?;
        }
        let end = Some(start + item.extent() as usize).filter(|end| *end <= self.bytes.len())?;
        for copy in (start..end).step_by(size.max(1)).skip(1) {
            self.bytes.copy_within(start..start + size, copy);
            self.is_given.copy_within(start..start + size, copy);
        }
        Some(())
    }

    fn range(&self, item: ItemId, shift: u32) -> std::ops::Range<usize> {
        let start = self.unit[item].offset as usize + shift as usize;
        start..start + self.unit[item].size as usize
    }

    fn put(&mut self, value: &Expr, range: std::ops::Range<usize>, shape: Shape) -> Option<()> {
        let (page, value) = (self.page, self.page.constant(value)?);
        value.move_to(self.bytes.get_mut(range.clone())?, shape, page, self.decimal_comma).ok()?;
        self.is_given[range].fill(true);
        Some(())
    }

    /// These bytes, if the source gives each of them a value.
    pub fn given(&self, range: std::ops::Range<usize>) -> Option<&[u8]> {
        self.bytes.get(range.clone()).filter(|_| !self.is_given[range].contains(&false))
    }

    /// `None` when the source gives none of its bytes a value. A number whose bytes are none is shown as they are.
    pub fn read(&self, item: ItemId, shift: u32) -> Option<Held> {
        let range = self.range(item, shift);
        let bytes = self.bytes.get(range.clone()).filter(|_| self.is_given[range].contains(&true))?;
        Some(self.page.held(&self.unit[item], bytes))
    }
}
