//! A comparison, as the outcomes that it allows.

use shallflow_model::Relation;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order(u8);

impl Order {
    pub const LESS: Self = Self(0b100);
    pub const EQUAL: Self = Self(0b010);
    pub const GREATER: Self = Self(0b001);
    pub const AT_MOST: Self = Self(0b110);
    pub const AT_LEAST: Self = Self(0b011);
    pub const UNEQUAL: Self = Self(0b101);
    pub const ANY: Self = Self(0b111);

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self(self.0 ^ Self::ANY.0) } else { self }
    }

    /// With its two sides exchanged.
    pub fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }

    pub fn has_direction(self) -> bool {
        self != self.mirrored()
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::LESS => "less than",
            Self::AT_MOST => "at most",
            Self::GREATER => "greater than",
            Self::AT_LEAST => "at least",
            Self::EQUAL => "equal to",
            _ => "other than",
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl From<Relation> for Order {
    fn from(relation: Relation) -> Self {
        match relation {
            Relation::Equal => Self::EQUAL,
            Relation::NotEqual => Self::UNEQUAL,
            Relation::Less => Self::LESS,
            Relation::AtMost => Self::AT_MOST,
            Relation::Greater => Self::GREATER,
            Relation::AtLeast => Self::AT_LEAST,
        }
    }
}
