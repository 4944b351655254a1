//! What a rule's tree says, given the bytes of a program's storage.
//!
//! It shares the layout and the code page with the interpreter, and none of its arithmetic, moves or comparisons.

mod assignment;
mod condition;
mod field;
mod function;
mod layout;
mod number;
mod strings;
mod value;

pub use assignment::{Change, Expected};
pub use condition::{is_met, settled};
pub use field::{Kind, Place};
pub use function::day_with_number;
pub use layout::{Layout, State};
pub use number::{Mode, Number, ten};
pub use value::Class;

/// Why a tree has no value here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unknown {
    /// It has a form that only has a meaning in words, or names a field that has no storage or is floating-point.
    Form,
    /// The tree leaves it to the compiler or to the world, as with letters that are moved to a number.
    Open,
    /// Bytes that are no number, or a position outside a table or a text.
    BadData,
    /// The result hangs on digits past those that are worked out here.
    TooClose,
    /// A division by zero.
    Undefined,
}

pub type Known<T> = Result<T, Unknown>;
