//! How an elementary item holds its value.

use std::sync::Arc;

use shallflow_cobol_syntax::tree::{self, Entry};

use super::literal::length_of;
use super::records::Inherited;
use super::{Lowered, Lowerer};
use crate::{Category, Dialect, Expr, Field, ItemId, Picture, Sign, Usage};

impl Lowerer<'_> {
    pub(super) fn elementary(&mut self, item: ItemId, entry: &Entry, from: Inherited) {
        let field = self.field(entry, from).and_then(|field| match field.size(self.unit.dialect) {
            Some(size) => Ok((field, size)),
            None if field.picture.is_none() => Err("it has no picture".to_owned()),
            None => Err("its picture does not go with its usage".to_owned()),
        });
        let (field, size) = field.unwrap_or_else(|reason| {
            if entry.like.is_none() && !entry.is_partly_unread && !entry.has_open_length {
                self.fault(self.here, format!("{} cannot be laid out: {reason}", self.name_of(item)));
            }
            stand_in_field(entry)
        });
        if entry.has_open_length {
            self.fault(self.here, format!("{} has no fixed length, which is not supported", self.name_of(item)));
        }
        (self.unit[item].field, self.unit[item].size) = (Some(field), size);
    }

    fn field(&mut self, entry: &Entry, from: Inherited) -> Lowered<Field> {
        use tree::{SqlType, Usage as Written};
        let integer = |bytes: u8, is_signed: bool| {
            let digits = [2, 4, 9, 18][bytes.ilog2().min(3) as usize];
            Some(format!("{}9({digits})", if is_signed { "S" } else { "" }))
        };
        let (usage, implied) = match from.usage.unwrap_or(Written::Display) {
            Written::Display => match entry.values.first().filter(|_| entry.picture.is_none()) {
                // With no picture, a literal gives its own.
                Some(value) => match self.constant(&value.first)? {
                    Expr::Literal(literal) => (Usage::Display, Some(format!("X({})", length_of(&literal)))),
                    _ => (Usage::Display, None),
                },
                None => (Usage::Display, None),
            },
            // `PIC X(n) COMP-5` counts bytes. One byte has no order.
            Written::Comp5 => match self.text_bytes(entry) {
                Some(1) => (Usage::Compact, None),
                Some(bytes @ (2 | 4 | 8)) => (Usage::Native, integer(bytes as u8, false)),
                _ => (Usage::Native, None),
            },
            Written::Integer { bytes: 1, .. } if self.unit.dialect == Dialect::Ibm => {
                return Err("BINARY-CHAR needs the dialect gnucobol".to_owned());
            }
            Written::Binary if self.has_option(&["TRUNC(BIN)", "TRUNC(STD)", "TRUNC(OPT)"]) => (Usage::Native, None),
            Written::Binary => (Usage::Binary, None),
            Written::Comp1 => (Usage::Float, None),
            Written::Comp2 => (Usage::Double, None),
            Written::Packed => (Usage::Packed, None),
            Written::CompX => (Usage::Compact, None),
            Written::Integer { bytes, is_signed } => (Usage::Native, integer(bytes, is_signed)),
            Written::Index => (Usage::Index, None),
            Written::Pointer | Written::ProcedurePointer => (Usage::Pointer, None),
            Written::Sql(SqlType::Locator) => (Usage::Native, integer(4, true)),
            Written::Sql(SqlType::Fixed(bytes) | SqlType::Large(bytes) | SqlType::Varying(bytes)) => {
                (Usage::Display, Some(format!("X({bytes})")))
            }
            Written::Comp6 => return Err("COMP-6 is not supported".to_owned()),
            Written::National | Written::DoubleByte | Written::Utf8 => {
                return Err("national and double-byte data are not supported".to_owned());
            }
        };
        let takes_picture = !matches!(usage, Usage::Float | Usage::Double | Usage::Index | Usage::Pointer);
        let written = implied.as_deref().or(entry.picture.as_deref()).filter(|_| takes_picture);
        let picture = written.map(|written| self.picture(written)).transpose()?;
        let default = self.scope().has_separate_signs.then_some((tree::Side::Trailing, true));
        let has_sign = usage == Usage::Display && picture.as_ref().is_some_and(|picture| picture.is_signed);
        let sign = from.sign.or(default).filter(|_| has_sign);
        let sign = sign.map(|(side, is_separate)| Sign { is_leading: side == tree::Side::Leading, is_separate });
        let (is_justified, blank_when_zero) = (entry.is_justified, entry.is_blank_when_zero);
        Ok(Field { picture, usage, sign: sign.unwrap_or_default(), is_justified, blank_when_zero })
    }

    fn text_bytes(&mut self, entry: &Entry) -> Option<u32> {
        let picture = self.picture(entry.picture.as_ref()?).ok()?;
        (picture.category == Category::Alphanumeric).then_some(picture.size)
    }

    fn picture(&mut self, written: &str) -> Lowered<Arc<Picture>> {
        if let Some(known) = self.scope().pictures.get(written) {
            return Ok(known.clone());
        }
        let mut text = String::with_capacity(written.len());
        for (index, piece) in written.split_inclusive(['(', ')']).enumerate() {
            match piece.strip_suffix(')').filter(|count| index > 0 && count.parse::<u64>().is_err()) {
                Some(name) => {
                    let constant = tree::Reference { name: name.into(), ..tree::Reference::default() };
                    text += &format!("{})", self.count(&tree::Expr::Reference(Box::new(constant)))?);
                }
                None => text += piece,
            }
        }
        let decimal_comma = self.current().decimal_comma;
        let picture = Picture::parse(&text, &self.scope().currencies, decimal_comma);
        let picture = Arc::new(picture.map_err(|reason| format!("in its picture, {reason}"))?);
        self.scope().pictures.insert(written.into(), picture.clone());
        Ok(picture)
    }
}

/// Text in place of a field that has no exact form. Its program has a fault, so only readers see it.
fn stand_in_field(entry: &Entry) -> (Field, u32) {
    let as_text = |picture: &tree::Name| Picture::parse(&picture.replace(['N', 'G', 'U'], "X"), &[], false).ok();
    let width = if entry.picture.as_ref().is_some_and(|picture| picture.contains(['N', 'G'])) { 2 } else { 1 };
    let picture = entry.picture.as_ref().and_then(as_text).or_else(|| as_text(&"X".into())).map(Arc::new);
    let size = picture.as_ref().map_or(1, |picture| picture.size) * width;
    (Field { picture, ..Field::default() }, size)
}
