//! What values, tests and actions mean where the trees have no variant of their own for them.
//!
//! Each form's comment lists its operands. Rule ids rest on the names of the forms, so none is ever renamed.

/// Declares the forms of one area. Those under `parts` only group or qualify the operands of another phrase.
macro_rules! forms {
    (
        $(#[$about:meta])*
        $area:ident { $($(#[$doc:meta])* $whole:ident,)* }
        parts { $($(#[$part_doc:meta])* $part:ident,)* }
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $area {
            $($(#[$doc])* $whole,)*
            $($(#[$part_doc])* $part,)*
        }

        impl $area {
            pub const ALL: &[Self] = &[$(Self::$whole,)* $(Self::$part,)*];

            pub(super) fn key(self) -> &'static str {
                match self {
                    $(Self::$whole => stringify!($whole),)*
                    $(Self::$part => stringify!($part),)*
                }
            }

            pub(super) fn is_part(self) -> bool {
                match self {
                    $(Self::$whole => false,)*
                    $(Self::$part => true,)*
                }
            }
        }

        impl From<$area> for super::Form {
            fn from(form: $area) -> Self {
                Self::$area(form)
            }
        }
    };
}

mod cobol;
mod common;
mod databases;
mod jobs;
mod languages;

use std::sync::Arc;

pub use cobol::Cobol;
pub use common::Common;
pub use databases::Database;
pub use jobs::Job;
pub use languages::Idiom;

use serde::{Deserialize, Serialize};

use super::{Expr, Text};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Common(Common),
    Cobol(Cobol),
    Database(Database),
    Job(Job),
    Idiom(Idiom),
}

impl Form {
    /// Its name in the encoding on which ids rest.
    pub fn key(&self) -> &str {
        match self {
            Self::Common(form) => form.key(),
            Self::Cobol(form) => form.key(),
            Self::Database(form) => form.key(),
            Self::Job(form) => form.key(),
            Self::Idiom(form) => form.key(),
        }
    }

    /// Whether it is no value of its own, but a piece of the phrase that holds it.
    pub fn is_part(&self) -> bool {
        match self {
            Self::Common(form) => form.is_part(),
            Self::Cobol(form) => form.is_part(),
            Self::Database(form) => form.is_part(),
            Self::Job(form) => form.is_part(),
            Self::Idiom(form) => form.is_part(),
        }
    }
}

/// A step, file, program or other thing that is no variable. Only its name is part of a rule's identity.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Named {
    /// As in the source.
    pub name: Text,
    /// As the glossary reads it, with no article.
    pub words: Text,
}

impl Named {
    pub fn new(name: impl Into<Text>, words: impl Into<Text>) -> Self {
        Self { name: name.into(), words: words.into() }
    }

    /// One that is told just as the source spells it.
    pub fn spelled(name: impl Into<Text>) -> Self {
        let name = name.into();
        Self { words: name.clone(), name }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phrase {
    pub form: Form,
    pub operands: Arc<[Expr]>,
}

impl Phrase {
    pub fn new(form: impl Into<Form>, operands: impl Into<Arc<[Expr]>>) -> Self {
        Self { form: form.into(), operands: operands.into() }
    }

    pub fn is(&self, form: impl Into<Form>) -> bool {
        self.form == form.into()
    }

    /// The values among its operands and in its parts, without names.
    pub fn values(&self) -> Vec<&Expr> {
        let mut values = Vec::with_capacity(self.operands.len());
        for operand in self.operands.iter() {
            match operand {
                Expr::Name(_) => {}
                Expr::Phrase(part) if part.form.is_part() => values.extend(part.values()),
                value => values.push(value),
            }
        }
        values
    }

    /// The name in the source of the operand at this index, if it is a name.
    pub fn name(&self, index: usize) -> Option<&str> {
        match self.operands.get(index) {
            Some(Expr::Name(named)) => Some(&named.name),
            _ => None,
        }
    }
}

impl Expr {
    pub fn phrase(form: impl Into<Form>, operands: impl Into<Arc<[Expr]>>) -> Self {
        Self::Phrase(Phrase::new(form, operands))
    }

    pub fn name(name: impl Into<Text>, words: impl Into<Text>) -> Self {
        Self::Name(Named::new(name, words))
    }

    /// A name, or a count that belongs to a form rather than to the data, told as it is spelled.
    pub fn spelled(name: impl ToString) -> Self {
        Self::Name(Named::spelled(name.to_string()))
    }

    pub fn all_of(members: impl IntoIterator<Item = Expr>) -> Self {
        Self::phrase(Common::AllOf, Vec::from_iter(members))
    }

    pub fn any_of(members: impl IntoIterator<Item = Expr>) -> Self {
        Self::phrase(Common::AnyOf, Vec::from_iter(members))
    }

    /// The options that a statement was given, of those that it can have.
    pub fn options(given: impl IntoIterator<Item = Expr>) -> Self {
        Self::phrase(Common::Options, Vec::from_iter(given))
    }

    /// Its phrase, if it has this form.
    pub fn as_form(&self, form: impl Into<Form>) -> Option<&Phrase> {
        match self {
            Self::Phrase(phrase) if phrase.is(form) => Some(phrase),
            _ => None,
        }
    }
}
