//! Lists as they are kept between runs. Each text stands once, and is a number elsewhere.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::paged::{Filed, List, Page};
use shallflow_cache::Parcel;
use shallflow_model::Text;

use crate::pieces::Pieces;

pub type Number = u32;

#[derive(Default)]
pub struct Numbering<'a> {
    pub texts: Vec<Text>,
    numbers: FxHashMap<&'a str, Number>,
}

impl<'a> Numbering<'a> {
    pub fn one(&mut self, text: &'a Text) -> Number {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text.clone());
            (self.texts.len() - 1) as Number
        })
    }

    pub fn optional<const N: usize>(&mut self, texts: [&'a Option<Text>; N]) -> [Option<Number>; N] {
        texts.map(|text| text.as_ref().map(|text| self.one(text)))
    }

    pub fn all(&mut self, texts: &'a [Text]) -> Vec<Number> {
        texts.iter().map(|text| self.one(text)).collect()
    }
}

pub struct Texts(pub Vec<Text>);

impl Texts {
    pub fn one(&self, number: Number) -> Text {
        self.0[number as usize].clone()
    }

    pub fn optional<const N: usize>(&self, numbers: [Option<Number>; N]) -> [Option<Text>; N] {
        numbers.map(|number| number.map(|number| self.one(number)))
    }

    pub fn all(&self, numbers: Vec<Number>) -> Vec<Text> {
        numbers.into_iter().map(|number| self.one(number)).collect()
    }
}

pub trait Pack {
    type Stored: Serialize + DeserializeOwned;
    /// What it points into.
    type Context;

    fn pack<'a>(&'a self, numbering: &mut Numbering<'a>) -> Self::Stored;
    fn unpack(stored: Self::Stored, known: &Texts, context: &Self::Context) -> Self;
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T: Pack>(Vec<Text>, Vec<T::Stored>);

impl<T: Pack> Packed<T> {
    pub fn new(entries: &[T]) -> Self {
        let mut numbering = Numbering::default();
        let stored = entries.iter().map(|entry| entry.pack(&mut numbering)).collect();
        Self(numbering.texts, stored)
    }

    pub fn unpack(self, context: &T::Context) -> Vec<T> {
        let known = Texts(self.0);
        self.1.into_iter().map(|stored| T::unpack(stored, &known, context)).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "T::Sums: Serialize + DeserializeOwned")]
pub struct StoredPage<T: Filed> {
    len: usize,
    sums: Arc<T::Sums>,
    pub parcel: Parcel,
}

impl<T: Filed> Clone for StoredPage<T> {
    fn clone(&self) -> Self {
        Self { len: self.len, sums: self.sums.clone(), parcel: self.parcel.clone() }
    }
}

impl<T: Filed + Pack + Send + Sync + 'static> StoredPage<T> {
    pub fn new(entries: &[T], pieces: &Pieces) -> Self {
        Self { len: entries.len(), sums: Arc::new(T::sum_up(entries)), parcel: pieces.wrap(&Packed::new(entries)) }
    }

    /// As [`Pieces::open`].
    pub fn open(
        &self,
        path: Text,
        digest: u128,
        present: Option<Vec<T>>,
        pieces: &Pieces,
        finish: impl Fn(Packed<T>) -> Vec<T> + Send + Sync + 'static,
    ) -> Arc<Page<T>> {
        let entries = List::new(self.len, digest, pieces.open(&self.parcel, present, finish));
        Arc::new(Page { path, sums: self.sums.clone(), entries })
    }
}
