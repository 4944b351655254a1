//! What bytes mean: text, numbers and edited pictures, and the moves between them. Nothing here knows a running program.

mod convert;
pub mod edit;
pub mod float;
mod number;
mod page;

use bigdecimal::BigDecimal;
pub use number::{Digits, Fixed, Numeric};
pub use page::{Collation, Page};
use shallflow_exact::{Category, Item, Picture, Usage};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape<'a> {
    Group,
    Text {
        is_justified: bool,
    },
    EditedText(&'a Picture),
    Number(Numeric),
    /// `COMP-1` or `COMP-2`, as its size says.
    Float,
    EditedNumber {
        picture: &'a Picture,
        blank_when_zero: bool,
    },
    Pointer,
}

impl<'a> Shape<'a> {
    pub const TEXT: Self = Self::Text { is_justified: false };

    pub fn of(item: &'a Item) -> Self {
        let Some(field) = &item.field else { return Self::Group };
        let picture = match (field.usage, field.picture.as_deref()) {
            (Usage::Pointer, _) => return Self::Pointer,
            (Usage::Float | Usage::Double, _) => return Self::Float,
            (Usage::Index, _) => return Self::Number(Numeric::INDEX),
            (_, None) => return Self::Group,
            (_, Some(picture)) => picture,
        };
        match field.category() {
            Some(Category::Numeric) => Self::Number(Numeric {
                usage: field.usage,
                // `PIC XX COMP-X` has as many digits as its bytes always hold.
                digits: if picture.category != Category::Numeric {
                    256u128.saturating_pow(item.size).ilog10()
                } else {
                    picture.digits
                },
                scale: picture.scale,
                is_signed: picture.is_signed,
                sign: field.sign,
            }),
            Some(Category::NumericEdited) => Self::EditedNumber { picture, blank_when_zero: field.blank_when_zero },
            Some(Category::AlphanumericEdited) => Self::EditedText(picture),
            _ => Self::Text { is_justified: field.is_justified },
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number(_) | Self::Float)
    }
}

/// What an operand gives.
#[derive(Debug, Clone)]
pub enum Value<'a> {
    /// A copy of an item, a literal, or a function's text.
    Field(Vec<u8>, Shape<'a>),
    /// The result of a formula or a function.
    Computed(BigDecimal),
    /// It repeats to any length, and is never empty.
    Repeated(Vec<u8>),
    Zero,
}

impl Value<'_> {
    pub fn text(bytes: Vec<u8>) -> Self {
        Self::Field(bytes, Shape::TEXT)
    }

    pub fn is_numeric(&self) -> bool {
        match self {
            Self::Field(_, shape) => shape.is_numeric(),
            Self::Computed(_) | Self::Zero => true,
            Self::Repeated(_) => false,
        }
    }
}

/// Copies from the left, and pads or cuts on the right.
pub fn fill_from(target: &mut [u8], source: &[u8], padding: u8) {
    let shared = target.len().min(source.len());
    target[..shared].copy_from_slice(&source[..shared]);
    target[shared..].fill(padding);
}

pub fn repeated(pattern: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = pattern.repeat(length.div_ceil(pattern.len().max(1)));
    bytes.resize(length, 0);
    bytes
}
