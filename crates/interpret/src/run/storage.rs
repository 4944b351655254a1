//! From a reference to its bytes, with every bound checked; and operands as values.

use bigdecimal::ToPrimitive;
use shallflow_exact::{AreaId, Expr, Figurative, ItemId, Reference, Section, Slice, Usage};

use super::{Run, unsupported};
use crate::StopKind;
use crate::data::{Digits, Fixed, Numeric, Shape, Value};
use crate::memory::Region;
use crate::stop::{Halt, Step};

/// Bytes that are known to be inside the memory.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub start: usize,
    pub size: usize,
    pub shape: Shape<'a>,
}

const ADDRESS: Numeric = Numeric { usage: Usage::Native, ..Numeric::zoned(18, 0, false) };

impl<'a> Run<'a, '_> {
    pub fn base(&mut self, area: AreaId) -> &mut Option<Region> {
        &mut self.machine.instances[self.instance].bases[area.index()]
    }

    pub fn bytes(&self, place: Place) -> &[u8] {
        &self.machine.memory.bytes[place.start..place.start + place.size]
    }

    pub fn bytes_mut(&mut self, place: Place) -> &mut [u8] {
        &mut self.machine.memory.bytes[place.start..place.start + place.size]
    }

    pub fn item_name(&self, item: ItemId) -> &'a str {
        self.unit[item].name.as_deref().unwrap_or("FILLER")
    }

    fn out_of_range(&self, item: ItemId, fault: impl std::fmt::Display) -> Halt {
        StopKind::OutOfRange.because(format!("{}: {fault}", self.item_name(item)))
    }

    pub fn lacks_address(&mut self, item: ItemId) -> bool {
        let area = self.unit[item].area;
        self.unit[area].section == Section::Linkage && self.base(area).is_none()
    }

    fn check_defined(&self, item: ItemId) -> Step {
        match self.unit[self.unit[item].area].section {
            Section::Undefined => Err(unsupported(&format!("{} is not defined", self.item_name(item)))),
            _ => Ok(()),
        }
    }

    /// How many occurrences a table has now.
    pub fn occurrences(&mut self, table: ItemId) -> Step<usize> {
        let Some(occurs) = &self.unit[table].occurs else { return self.check_defined(table).map(|()| 1) };
        let Some(depending) = occurs.depending else { return Ok(occurs.most as usize) };
        if self.module.layouts[depending.index()].slides && depending >= table {
            return Err(unsupported(&format!("the place of {} depends on its own value", self.item_name(depending))));
        }
        match self.item_integer(depending)? {
            count if (0..=occurs.most.into()).contains(&count) => Ok(count as usize),
            count => {
                Err(self.out_of_range(table, format!("it cannot occur {count} times, only up to {}", occurs.most)))
            }
        }
    }

    /// The size of one occurrence now. A group that receives a value is at its longest if it holds its own count.
    pub fn size_of(&mut self, item: ItemId, receiver: Option<ItemId>) -> Step<usize> {
        let mut size = self.unit[item].size as usize;
        if self.module.layouts[item.index()].varies {
            for &child in &self.unit[item].children {
                size = size.saturating_sub(self.unused(child, receiver)?);
            }
        }
        Ok(size)
    }

    /// By how much an item with all its occurrences is now shorter than at its longest.
    fn unused(&mut self, item: ItemId, receiver: Option<ItemId>) -> Step<usize> {
        let entry = &self.unit[item];
        let count = match entry.occurs.as_ref().map(|occurs| (occurs.depending, occurs.most)) {
            Some((Some(count), most)) if self.unit.ancestry(count).any(|group| Some(group) == receiver) => {
                most as usize
            }
            _ => self.occurrences(item)?,
        };
        Ok((entry.extent() as usize).saturating_sub(count * self.size_of(item, receiver)?))
    }

    fn offset_of(&mut self, item: ItemId) -> Step<usize> {
        let unit = self.unit;
        let mut offset = unit[item].offset as usize;
        if self.module.layouts[item.index()].slides {
            for (inner, group) in unit.ancestry(item).zip(unit.ancestry(item).skip(1)) {
                for &earlier in
                    unit[group].children.iter().take_while(|&&child| unit[child].offset < unit[inner].offset)
                {
                    offset = offset.saturating_sub(self.unused(earlier, None)?);
                }
            }
        }
        Ok(offset)
    }

    /// The address of an item's first occurrence, and the region of its area.
    fn origin(&mut self, item: ItemId) -> Step<(usize, Region)> {
        let Some(region) = *self.base(self.unit[item].area) else {
            self.check_defined(item)?;
            return Err(self.out_of_range(item, "it has no address: no caller passed it, and none was set"));
        };
        Ok((region.start.saturating_add(self.offset_of(item)?), region))
    }

    /// The distance from a table's first occurrence to another.
    pub fn displacement(&mut self, table: ItemId, subscript: i64) -> Step<usize> {
        let most = self.unit[table].occurs.as_ref().map_or(1, |occurs| occurs.most);
        if !(1..=most.into()).contains(&subscript) {
            return Err(self.out_of_range(table, format!("the subscript {subscript} is outside 1 to {most}")));
        }
        Ok((subscript as usize - 1) * self.size_of(table, None)?)
    }

    /// The start, the size and the area's region. The bytes may run past the region's end.
    pub fn extent_of(&mut self, reference: &'a Reference, receives: bool) -> Step<(usize, usize, Region)> {
        let item = reference.item;
        let (mut start, region) = self.origin(item)?;
        for (&table, subscript) in self.module.layouts[item.index()].dimensions.iter().zip(&reference.subscripts) {
            if !matches!(subscript, Expr::EveryOccurrence) {
                let subscript = self.integer(subscript)?;
                start = start.saturating_add(self.displacement(table, subscript)?);
            }
        }
        let Some(slice) = &reference.slice else {
            return Ok((start, self.size_of(item, receives.then_some(item))?, region));
        };
        let size = match slice.length {
            Some(_) => self.unit[item].size as usize,
            None => self.size_of(item, receives.then_some(item))?,
        };
        let range = self.slice(slice, size, self.item_name(item))?;
        Ok((start.saturating_add(range.start), range.len(), region))
    }

    pub fn slice(&mut self, slice: &'a Slice, size: usize, name: &str) -> Step<std::ops::Range<usize>> {
        let start = i128::from(self.integer(&slice.start)?);
        let length = match &slice.length {
            Some(length) => self.integer(length)?.into(),
            None => size as i128 - start + 1,
        };
        // GnuCOBOL allows a length of zero.
        if start < 1 || length < i128::from(self.page.is_ibm()) || start - 1 + length > size as i128 {
            let message = format!("{name}: the reference modification ({start}:{length}) is outside its {size} bytes");
            return Err(StopKind::OutOfRange.because(message));
        }
        Ok(start as usize - 1..(start - 1 + length) as usize)
    }

    pub fn checked(&mut self, item: ItemId, (start, size, region): (usize, usize, Region)) -> Step<Place<'a>> {
        if start.saturating_add(size) > region.end {
            return Err(self.out_of_range(item, "it lies outside the storage that its address leads to"));
        }
        self.machine.spend_on(size)?;
        Ok(Place { start, size, shape: Shape::of(&self.unit[item]) })
    }

    fn place(&mut self, reference: &'a Reference, receives: bool) -> Step<Place<'a>> {
        match self.machine.trace {
            Some(_) => self.traced_place(reference, receives),
            None => self.untraced_place(reference, receives),
        }
    }

    pub fn untraced_place(&mut self, reference: &'a Reference, receives: bool) -> Step<Place<'a>> {
        let (item, layout) = (&self.unit[reference.item], &self.module.layouts[reference.item.index()]);
        let is_fixed = reference.subscripts.is_empty() && reference.slice.is_none() && !layout.varies && !layout.slides;
        let extent = match *self.base(item.area) {
            Some(region) if is_fixed => (region.start.saturating_add(item.offset as usize), item.size as usize, region),
            _ => self.extent_of(reference, receives)?,
        };
        let place = self.checked(reference.item, extent)?;
        Ok(if reference.slice.is_some() { Place { shape: Shape::TEXT, ..place } } else { place })
    }

    pub fn locate(&mut self, reference: &'a Reference) -> Step<Place<'a>> {
        self.place(reference, false)
    }

    pub fn locate_target(&mut self, reference: &'a Reference) -> Step<Place<'a>> {
        self.place(reference, true)
    }

    pub fn locate_item(&mut self, item: ItemId) -> Step<Place<'a>> {
        let (start, region) = self.origin(item)?;
        let size = self.size_of(item, None)?;
        self.checked(item, (start, size, region))
    }

    pub fn value_at(&self, place: Place<'a>) -> Value<'a> {
        Value::Field(self.bytes(place).to_vec(), place.shape)
    }

    pub fn fetch(&mut self, reference: &'a Reference) -> Step<Value<'a>> {
        self.locate(reference).map(|place| self.value_at(place))
    }

    pub fn store(&mut self, value: &Value, place: Place) -> Step {
        let (page, decimal_comma) = (self.page, self.program.decimal_comma);
        value.move_to(self.bytes_mut(place), place.shape, page, decimal_comma)
    }

    pub fn assign(&mut self, value: &Value, target: &'a Reference) -> Step {
        let place = self.locate_target(target)?;
        self.store(value, place)
    }

    pub fn set_item(&mut self, item: ItemId, number: i64) -> Step {
        let place = self.locate_item(item)?;
        self.store(&Value::whole(number.into(), 1, self.page), place)
    }

    pub fn value(&mut self, expr: &'a Expr) -> Step<Value<'a>> {
        let page = self.page;
        Ok(match expr {
            Expr::Item(reference) => self.fetch(reference)?,
            Expr::Number(number) => {
                Value::zoned(&Digits::of((*number).into(), number.digits.into()), number.has_sign, page)
            }
            Expr::Literal(literal) => Value::text(page.literal(literal)?),
            Expr::All(literal) => Value::Repeated(
                Some(page.literal(literal)?).filter(|bytes| !bytes.is_empty()).unwrap_or(vec![page.space()]),
            ),
            Expr::Figurative(Figurative::Zero) => Value::Zero,
            Expr::Figurative(Figurative::Space) => Value::Repeated(vec![page.space()]),
            Expr::Figurative(Figurative::Quote) => Value::Repeated(vec![page.byte(b'"')]),
            Expr::Figurative(Figurative::HighValue) => Value::Repeated(vec![self.collation.highest]),
            Expr::Figurative(Figurative::LowValue) => Value::Repeated(vec![self.collation.lowest]),
            Expr::Function(call) => self.function(call)?,
            // In GnuCOBOL `LENGTH OF` a group of variable length has a sign, and `FUNCTION LENGTH` has none.
            Expr::LengthOf(reference @ Reference { item, slice: None, .. })
                if !self.page.is_ibm() && self.module.layouts[item.index()].varies =>
            {
                let size = self.length_of(reference)?;
                Value::zoned(&Digits::of(Fixed::whole(self.integer_of(&size)?.into()), 9), true, self.page)
            }
            Expr::LengthOf(reference) => self.length_of(reference)?,
            Expr::Null => self.pointer(0),
            Expr::AddressOf(reference) if self.lacks_address(reference.item) => self.pointer(0),
            Expr::AddressOf(reference) => {
                let (start, ..) = self.extent_of(reference, false)?;
                self.pointer(start)
            }
            Expr::Negate(_) | Expr::Binary(..) => Value::Computed(self.formula_alone(expr)?),
            Expr::OtherFunction(call) => {
                return Err(unsupported(&format!("the function {} is not supported", call.name)));
            }
            Expr::EveryOccurrence => return Err(unsupported("ALL cannot stand here")),
        })
    }

    /// GnuCOBOL makes a literal of a length that it knows when it compiles.
    pub fn length_of(&mut self, reference: &'a Reference) -> Step<Value<'a>> {
        self.check_defined(reference.item)?;
        let mut size = self.size_of(reference.item, None)?;
        if let Some(slice) = &reference.slice {
            size = self.slice(slice, self.unit[reference.item].size as usize, self.item_name(reference.item))?.len();
        }
        let is_constant = reference.slice.is_none() && !self.module.layouts[reference.item.index()].varies;
        Ok(Value::whole(size as i128, if is_constant && !self.page.is_ibm() { 1 } else { 9 }, self.page))
    }

    /// An item or a literal that is a fixed-point number.
    pub fn fixed(&mut self, expr: &'a Expr) -> Step<Option<Fixed>> {
        match expr {
            Expr::Number(number) => Ok(Some((*number).into())),
            Expr::Figurative(Figurative::Zero) => Ok(Some(Fixed::whole(0))),
            Expr::Item(reference) if self.is_fixed(expr) => {
                let place = self.locate(reference)?;
                self.fixed_at(place, reference.item)
            }
            _ => Ok(None),
        }
    }

    /// cobc itself cuts a whole literal to a zoned integer, and gives no sign to a zero that is left.
    pub(super) fn is_cut_to_plain_zero(&self, from: &Expr, shape: Shape) -> bool {
        let (Expr::Number(number), Shape::Number(to)) = (from, shape) else { return false };
        let is_plain =
            to.usage == shallflow_exact::Usage::Display && to.scale == 0 && !to.sign.is_separate && !to.sign.is_leading;
        let is_zero = 10i128.checked_pow(to.digits).is_some_and(|limit| number.units % limit == 0);
        !self.page.is_ibm() && number.scale == 0 && is_plain && is_zero
    }

    pub fn is_fixed(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Item(Reference { item, slice: None, .. }) => matches!(Shape::of(&self.unit[*item]), Shape::Number(_)),
            _ => matches!(expr, Expr::Number(_) | Expr::Figurative(Figurative::Zero)),
        }
    }

    pub fn fixed_at(&self, place: Place, item: ItemId) -> Step<Option<Fixed>> {
        let Shape::Number(numeric) = place.shape else { return Ok(None) };
        numeric.read(self.bytes(place), self.page).map(Some).map_err(|mut halt| {
            if let Halt::Stop(stop) = &mut halt {
                stop.message = format!("{}: {}", self.item_name(item), stop.message);
            }
            halt
        })
    }

    /// Without its fraction. A number too large for the result gives the nearest that fits.
    pub fn integer(&mut self, expr: &'a Expr) -> Step<i64> {
        match self.small_integer(expr)? {
            Some(number) => Ok(number),
            None => self.value(expr).and_then(|value| self.integer_of(&value)),
        }
    }

    /// The usual subscripts, such as `I + 1`, without the cost of a formula.
    fn small_integer(&mut self, expr: &'a Expr) -> Step<Option<i64>> {
        use shallflow_exact::Operator::{Add, Subtract};
        Ok(match expr {
            Expr::Binary(left, operator @ (Add | Subtract), right) if self.is_fixed(left) && self.is_fixed(right) => {
                let (left, right) = (self.small_integer(left)?, self.small_integer(right)?);
                left.zip(right).and_then(|(left, right)| {
                    if *operator == Add { left.checked_add(right) } else { left.checked_sub(right) }
                })
            }
            _ => self.fixed(expr)?.filter(|number| number.scale == 0).and_then(|number| number.units.try_into().ok()),
        })
    }

    pub fn integer_of(&self, value: &Value) -> Step<i64> {
        let number = value.decimal(self.page, self.program.decimal_comma)?.with_scale(0);
        Ok(number.to_i64().unwrap_or(if bigdecimal::Signed::is_negative(&number) { -i64::MAX } else { i64::MAX }))
    }

    pub fn item_integer(&mut self, item: ItemId) -> Step<i64> {
        let place = self.locate_item(item)?;
        match self.fixed_at(place, item)?.and_then(|number| number.units_at(0)?.try_into().ok()) {
            Some(number) => Ok(number),
            None => self.integer_of(&self.value_at(place)),
        }
    }

    pub(super) fn pointer(&self, address: usize) -> Value<'a> {
        let mut bytes = vec![0; if self.page.is_ibm() { 4 } else { 8 }];
        ADDRESS.write_bits(address as i128, &mut bytes, self.page);
        Value::Field(bytes, Shape::Pointer)
    }

    pub fn address_in(&self, pointer: &Value) -> Step<usize> {
        match pointer {
            Value::Field(bytes, Shape::Pointer) => Ok(ADDRESS.read(bytes, self.page)?.units as usize),
            _ => Err(unsupported("what is not a pointer is used as one")),
        }
    }
}
