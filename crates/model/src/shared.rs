//! Keeps an `Arc` shared through serde: `#[serde(with = "crate::shared")]`.
//!
//! Within a [`scope`], a value is written once and is a number after that. Outside one, it is written in full.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Default)]
struct Table {
    /// Each is an `Arc`, in the order in which they were finished. Holding it keeps its address from being used again.
    values: Vec<Box<dyn Any>>,
    numbers: FxHashMap<(TypeId, usize), usize>,
}

thread_local! {
    static TABLE: RefCell<Option<Table>> = const { RefCell::new(None) };
}

#[derive(Serialize, Deserialize)]
enum Slot<T> {
    First(T),
    Again(usize),
}

/// What is written in one scope must be read in one.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Table>);
    impl Drop for Restore {
        fn drop(&mut self) {
            TABLE.set(self.0.take());
        }
    }
    let _outer = Restore(TABLE.replace(Some(Table::default())));
    work()
}

fn with_table<T>(work: impl FnOnce(&mut Table) -> T) -> Option<T> {
    TABLE.with_borrow_mut(|table| table.as_mut().map(work))
}

pub fn serialize<T: Serialize + ?Sized + 'static, S: Serializer>(value: &Arc<T>, out: S) -> Result<S::Ok, S::Error> {
    let address = (TypeId::of::<T>(), Arc::as_ptr(value).addr());
    match with_table(|table| table.numbers.get(&address).copied()) {
        None => value.serialize(out),
        Some(Some(number)) => Slot::<()>::Again(number).serialize(out),
        Some(None) => Slot::First(value).serialize(out).inspect(|_| {
            with_table(|table| {
                table.numbers.insert(address, table.values.len());
                table.values.push(Box::new(value.clone()));
            });
        }),
    }
}

pub fn deserialize<'de, T: ?Sized + 'static, D: Deserializer<'de>>(input: D) -> Result<Arc<T>, D::Error>
where
    Arc<T>: Deserialize<'de>,
{
    if with_table(|_| ()).is_none() {
        return Arc::deserialize(input);
    }
    let slot = Slot::<Arc<T>>::deserialize(input)?;
    let value = with_table(|table| match slot {
        Slot::First(value) => {
            table.values.push(Box::new(value.clone()));
            Some(value)
        }
        Slot::Again(number) => table.values.get(number)?.downcast_ref::<Arc<T>>().cloned(),
    });
    value.flatten().ok_or_else(|| D::Error::custom("a shared value is missing"))
}

/// The same for an `Option`.
pub mod optional {
    use super::{Arc, Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(bound(serialize = "T: Serialize + 'static", deserialize = "T: Deserialize<'de> + 'static"))]
    struct Shared<T>(#[serde(with = "super")] Arc<T>);

    pub fn serialize<T: Serialize + 'static, S: Serializer>(value: &Option<Arc<T>>, out: S) -> Result<S::Ok, S::Error> {
        value.clone().map(Shared).serialize(out)
    }

    pub fn deserialize<'de, T: Deserialize<'de> + 'static, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Option<Arc<T>>, D::Error> {
        Ok(Option::<Shared<T>>::deserialize(input)?.map(|shared| shared.0))
    }
}

/// One of the few words that the readers have as literals. Each is leaked once.
pub(crate) fn keyword<'de, D: Deserializer<'de>>(input: D) -> Result<&'static str, D::Error> {
    static KNOWN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let word = String::deserialize(input)?;
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let word: &'static str = known.get(word.as_str()).copied().unwrap_or_else(|| word.leak());
    known.insert(word);
    Ok(word)
}
