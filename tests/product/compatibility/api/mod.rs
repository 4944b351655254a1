//! A program that uses all of the released crates' API, with exact types. The test is that it compiles.
//!
//! Nothing here is called, so no dataflow is built again.
#![expect(dead_code, reason = "it is only type-checked")]
#![allow(clippy::type_complexity, reason = "each signature is spelt out")]

/// Each type has all of these traits.
macro_rules! implement {
    ([$($bounds:tt)*]: $($type:ty),+ $(,)?) => {
        const _: () = {
            fn check<T: $($bounds)*>() {}
            fn types() {
                $(check::<$type>();)+
            }
        };
    };
}

/// The struct has these public fields of these types and no others, so a literal of it still compiles.
macro_rules! closed_struct {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {
        $(const _: fn($($type),+) -> $name = |$($field),+| $name { $($field),+ };
        const _: fn($name) -> ($($type,)+) = |$name { $($field),+ }| ($($field,)+);)+
    };
}

/// The enum has these variants with these fields and no others, so a `match` on it still compiles.
macro_rules! closed_enum {
    ($($name:ident { $($variant:ident $(($($type:ty),+))?),+ $(,)? })+) => {
        $(const _: fn($name) = |value| match value { $($name::$variant { .. } => {})+ };
        $(const _: closed_enum!(@type $name $($($type),+)?) = $name::$variant;)+)+
    };
    (@type $name:ident) => { $name };
    (@type $name:ident $($type:ty),+) => { fn($($type),+) -> $name };
}

mod dataflows;
mod engine;
mod operators;

use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The traits that the compiler gives, and that a private field can take away.
trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Auto for T {}

trait Record: Auto + Debug + Clone + Ord + Hash + Serialize + DeserializeOwned + 'static {}
impl<T: Auto + Debug + Clone + Ord + Hash + Serialize + DeserializeOwned + 'static> Record for T {}
