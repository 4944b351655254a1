//! Operands, formulas and conditions.

pub use shallflow_cobol_syntax::tree::{Operator, Relation};

use crate::{ConditionId, ItemId, Text};

/// A use of an item.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    pub item: ItemId,
    /// One for each of [`crate::Unit::dimensions`].
    pub subscripts: Vec<Expr>,
    pub slice: Option<Box<Slice>>,
}

impl From<ItemId> for Reference {
    fn from(item: ItemId) -> Self {
        Self { item, subscripts: Vec::new(), slice: None }
    }
}

/// Reference modification.
#[derive(Debug, Clone, PartialEq)]
pub struct Slice {
    /// Counted from 1.
    pub start: Expr,
    /// `None` for the rest.
    pub length: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    Number(Number),
    Literal(Literal),
    Figurative(Figurative),
    /// `ALL 'AB'`, and a symbolic character.
    All(Literal),
    Item(Reference),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    Function(Box<FunctionCall>),
    /// The user's own function, or an intrinsic one that is not supported. A run that needs it stops.
    OtherFunction(Box<OtherCall>),
    /// `LENGTH OF`. The reference may lack its subscripts.
    LengthOf(Reference),
    AddressOf(Reference),
    Null,
    /// The subscript `ALL`, in a function's argument.
    EveryOccurrence,
}

/// A numeric literal: `units` ÷ 10^`scale`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    pub units: i128,
    pub scale: u8,
    /// How many digits were written. Leading zeros show when it is moved to text.
    pub digits: u8,
    pub has_sign: bool,
}

impl Number {
    /// Reads `-012.50` and the like, with a point for the decimal mark and at most 38 digits.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = whole.len() + fraction.len();
        let all = || whole.bytes().chain(fraction.bytes());
        if !(1..=38).contains(&digits) || !all().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let units = all().fold(0, |units, digit| units * 10 + i128::from(digit - b'0'));
        Some(Self {
            units: if text.starts_with('-') { -units } else { units },
            scale: fraction.len() as u8,
            digits: digits as u8,
            has_sign: unsigned.len() < text.len(),
        })
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        let digits = value.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1);
        Self { units: value.into(), scale: 0, digits, has_sign: value < 0 }
    }
}

/// An alphanumeric literal, apart from any code page.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Literal {
    Text(Text),
    /// `X'..'`: the same bytes in every code page.
    Bytes(Vec<u8>),
    /// Both kinds, joined by `&`.
    Joined(Vec<Literal>),
}

/// One character of an alphabet or a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Character {
    Text(char),
    /// From `X'..'`, from an ordinal number less 1, or from `LOW-VALUE` or `HIGH-VALUE`.
    Byte(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Figurative {
    Zero,
    Space,
    HighValue,
    LowValue,
    Quote,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FunctionCall {
    pub function: Function,
    pub arguments: Vec<Expr>,
    pub slice: Option<Slice>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OtherCall {
    pub name: Text,
    /// It is not an intrinsic function.
    pub is_users: bool,
    pub arguments: Vec<Expr>,
    pub slice: Option<Slice>,
}

macro_rules! functions {
    ($($variant:ident $name:literal,)*) => {
        /// An intrinsic function.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Function {
            $($variant,)*
        }

        impl Function {
            /// `TRIM` with `LEADING` or `TRAILING` is found as `TRIM LEADING` or `TRIM TRAILING`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

functions! {
    Abs "ABS", Acos "ACOS", Annuity "ANNUITY", Asin "ASIN", Atan "ATAN", ByteLength "BYTE-LENGTH", Char "CHAR",
    Concatenate "CONCATENATE", Cos "COS", CurrentDate "CURRENT-DATE", DateOfInteger "DATE-OF-INTEGER",
    DateToYyyymmdd "DATE-TO-YYYYMMDD", DayOfInteger "DAY-OF-INTEGER", DayToYyyyddd "DAY-TO-YYYYDDD", E "E", Exp "EXP",
    Exp10 "EXP10", Factorial "FACTORIAL", FractionPart "FRACTION-PART", HexOf "HEX-OF", Integer "INTEGER",
    IntegerOfDate "INTEGER-OF-DATE", IntegerOfDay "INTEGER-OF-DAY", IntegerPart "INTEGER-PART", Length "LENGTH",
    Log "LOG", Log10 "LOG10", LowerCase "LOWER-CASE", Max "MAX", Mean "MEAN", Median "MEDIAN", Midrange "MIDRANGE",
    Min "MIN", Mod "MOD", Numval "NUMVAL", NumvalC "NUMVAL-C", Ord "ORD", OrdMax "ORD-MAX", OrdMin "ORD-MIN", Pi "PI",
    PresentValue "PRESENT-VALUE", Random "RANDOM", Range "RANGE", Rem "REM", Reverse "REVERSE", Sign "SIGN",
    Sin "SIN", Sqrt "SQRT", StandardDeviation "STANDARD-DEVIATION", StoredCharLength "STORED-CHAR-LENGTH",
    Substitute "SUBSTITUTE", Sum "SUM", Tan "TAN", TestDateYyyymmdd "TEST-DATE-YYYYMMDD",
    TestDayYyyyddd "TEST-DAY-YYYYDDD", TestNumval "TEST-NUMVAL", TestNumvalC "TEST-NUMVAL-C", Trim "TRIM",
    TrimLeading "TRIM LEADING", TrimTrailing "TRIM TRAILING", UpperCase "UPPER-CASE", Variance "VARIANCE",
    WhenCompiled "WHEN-COMPILED", YearToYyyy "YEAR-TO-YYYY",
}

/// Abbreviated conditions are written out. `And` and `Or` stop at the first part that decides them.
#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// `ANY`, and `TRUE` or `FALSE` against another.
    Constant(bool),
    /// A sign condition is a comparison with the number 0, and `OMITTED` one of `ADDRESS OF` with `NULL`.
    Compare(Expr, Relation, Expr),
    /// `WHEN low THRU high`.
    Within {
        value: Expr,
        low: Expr,
        high: Expr,
    },
    Class(Expr, Class),
    /// A level 88 name. The reference is to its item, with the subscripts that the name was given.
    Named(ConditionId, Reference),
    /// A switch is on. `UPSI-0` and `SWITCH-0` are 0.
    Switch(u8),
    /// An IDMS set has no member, or with `is_member` has the current record. A run that must decide it stops.
    Set {
        name: Text,
        is_member: bool,
    },
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    /// It was not understood. A run that must decide it stops.
    Unsupported {
        reason: Text,
        items: Vec<ItemId>,
        /// For readers, what it tests if a name that is unknown or ambiguous means what it most likely means.
        likely: Option<Box<Condition>>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Class {
    Numeric,
    Alphabetic,
    AlphabeticLower,
    AlphabeticUpper,
    /// A `CLASS` of `SPECIAL-NAMES`. A single character is a range from itself to itself.
    Listed {
        name: Text,
        ranges: Vec<(Character, Character)>,
    },
}
