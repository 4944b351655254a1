//! The languages. Each is one module: a translator into the common syntax, and its rules for imports.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod ruby;
mod rust;

use std::borrow::Cow;

use shallflow_model::Language;
use shallflow_source::{file_name, parsed_language};

use super::builder::Builder;
use super::layout::{Layout, Location};
use super::syntax::{File, Form, Import, Type};
use super::tree::{Grammar, Node};

pub struct Dialect {
    pub language: Language,
    pub grammar: &'static Grammar,
    /// Blanks what the grammar would trip over. The length stays the same.
    pub prepare: fn(&str) -> Cow<'_, [u8]>,
    pub translate: fn(&mut Builder, Node) -> Form,
    pub translate_type: fn(&mut Builder, Node) -> Type,
    pub family: &'static Family,
    /// Declared types are checked, so what is assigned to a variable says no more than its type.
    pub is_typed: bool,
}

/// What languages that can import one another have in common.
pub struct Family {
    /// Its first language.
    pub name: Language,
    pub is_manifest: fn(&str) -> bool,
    pub locate: fn(&Layout, &File, &Import) -> Location,
    /// What a name means in the module at a path that does not define it: a submodule, or a crate.
    pub beside: fn(&Layout, &str, &str) -> Option<Location>,
    /// The name of a constructor, where it has one of its own.
    pub constructor: &'static str,
    /// A method sees its class's members by their bare names.
    pub has_implicit_this: bool,
    /// A method called through its class takes the object as its first argument.
    pub has_explicit_receiver: bool,
    /// A local variable is in scope throughout its function, not from its declaration on.
    pub hoists: bool,
    /// Functions of one name are told apart by their parameters.
    pub overloads: bool,
    /// The functions that need no import, where the list is short enough to know that any other is missing.
    pub builtins: Option<&'static str>,
    /// The methods that every object has, where a class can have no others that are unseen.
    pub universal_methods: Option<&'static str>,
    /// Whether the run-time system calls a function of this name.
    pub is_hook: fn(&str) -> bool,
}

/// The answers of most families.
const PLAIN: Family = Family {
    name: Language::C,
    is_manifest: |_| false,
    locate: |_, _, _| Location::Foreign,
    beside: |_, _, _| None,
    constructor: "",
    has_implicit_this: false,
    has_explicit_receiver: false,
    hoists: false,
    overloads: false,
    builtins: None,
    universal_methods: None,
    is_hook: |_| false,
};

static DIALECTS: [&Dialect; 10] = [
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &go::GO,
    &java::JAVA,
    &rust::RUST,
    &ruby::RUBY,
    &c::C,
    &c::CPP,
];

fn as_written(text: &str) -> Cow<'_, [u8]> {
    Cow::Borrowed(text.as_bytes())
}

/// Whether a list of words with spaces between them has `word`.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

pub fn by_extension(path: &str) -> Option<&'static Dialect> {
    let language = parsed_language(path)?;
    if path.ends_with(".tsx") {
        Some(&javascript::TSX)
    } else {
        DIALECTS.into_iter().find(|dialect| dialect.language == language)
    }
}

pub fn dialect_of(path: &str, text: &str) -> Option<&'static Dialect> {
    if path.ends_with(".h") && c::is_cpp_header(text) { Some(&c::CPP) } else { by_extension(path) }
}

/// The family whose imports a manifest bears on.
pub fn manifest_of(path: &str) -> Option<&'static Family> {
    DIALECTS.into_iter().map(|dialect| dialect.family).find(|family| (family.is_manifest)(file_name(path)))
}
