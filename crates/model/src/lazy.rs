//! A value that may be on disk, and is loaded when it is wanted.

use std::fmt;
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// [`Lazy::load`] holds the value for as long as the caller does. A dereference holds it for good, so work that goes
/// through every file should not use one.
pub struct Lazy<T>(Holding<T>);

enum Holding<T> {
    Held(Arc<T>),
    Stored(Arc<Stored<T>>),
}

struct Stored<T> {
    digest: u128,
    load: Box<dyn Fn() -> Arc<T> + Send + Sync>,
    lent: Mutex<Weak<T>>,
    pinned: OnceLock<Arc<T>>,
}

/// A load that unwinds leaves nothing half changed.
impl<T: RefUnwindSafe> RefUnwindSafe for Stored<T> {}

impl<T> Lazy<T> {
    /// `load` unwinds if the value is lost. It is not called while anything holds `present`.
    pub fn stored(digest: u128, present: Weak<T>, load: impl Fn() -> Arc<T> + Send + Sync + 'static) -> Self {
        let stored = Stored { digest, load: Box::new(load), lent: Mutex::new(present), pinned: OnceLock::new() };
        Self(Holding::Stored(Arc::new(stored)))
    }

    pub fn load(&self) -> Arc<T> {
        match &self.0 {
            Holding::Held(value) => value.clone(),
            Holding::Stored(stored) => {
                let mut lent = stored.lent.lock().unwrap_or_else(PoisonError::into_inner);
                let value = lent.upgrade().unwrap_or_else(|| (stored.load)());
                *lent = Arc::downgrade(&value);
                value
            }
        }
    }

    /// A hash of the value, if it is on disk.
    pub fn digest(&self) -> Option<u128> {
        match &self.0 {
            Holding::Held(_) => None,
            Holding::Stored(stored) => Some(stored.digest),
        }
    }

    /// Whether they can be seen to be equal without a look at the values.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Holding::Held(one), Holding::Held(other)) => Arc::ptr_eq(one, other),
            _ => self.digest() == other.digest(),
        }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match &self.0 {
            Holding::Held(value) => value,
            Holding::Stored(stored) => stored.pinned.get_or_init(|| self.load()),
        }
    }
}

impl<T> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self(match &self.0 {
            Holding::Held(value) => Holding::Held(value.clone()),
            Holding::Stored(stored) => Holding::Stored(stored.clone()),
        })
    }
}

impl<T> From<Arc<T>> for Lazy<T> {
    fn from(value: Arc<T>) -> Self {
        Self(Holding::Held(value))
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Arc::new(value).into()
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

/// A value on disk equals only one with its digest.
impl<T: PartialEq> PartialEq for Lazy<T> {
    fn eq(&self, other: &Self) -> bool {
        self.is_same(other) || matches!((&self.0, &other.0), (Holding::Held(one), Holding::Held(other)) if one == other)
    }
}

impl<T: fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Holding::Held(value) => value.fmt(out),
            Holding::Stored(stored) => write!(out, "stored as {:032x}", stored.digest),
        }
    }
}

impl<T: Serialize> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        T::serialize(&self.load(), out)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::deserialize(input).map(Self::from)
    }
}

#[test]
fn a_stored_value_is_loaded_once_for_all_who_hold_it_and_a_dereference_holds_it_for_good() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let loads = Arc::new(AtomicUsize::new(0));
    let lazy = Lazy::stored(1, Weak::new(), move || Arc::new(loads.fetch_add(1, Relaxed)));
    let first = lazy.load();
    assert_eq!((*first, *lazy.load()), (0, 0));
    drop(first);
    assert_eq!(*lazy, 1);
    assert_eq!(*lazy.clone().load(), 1);
}
