//! Which records that a port writes another port can take, where a store holds several kinds.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use shallflow_dataflows::hash128;
use shallflow_flow::{Content, content};
use shallflow_model::flow::{End, Port, Test};

use crate::Atlas;
use crate::file::{File, having};

/// The lowest bit stands for the readers of a store that take every record, and each other for one test of its readers.
/// A record goes from a writer to a reader if they have a bit in common.
pub type Kinds = u32;
pub const EVERY_KIND: Kinds = Kinds::MAX;

/// The tests of the stores that have been asked about since the atlas last changed.
#[derive(Default)]
pub struct Tests(RwLock<FxHashMap<u64, Arc<[Test]>>>);

impl Tests {
    pub fn forget(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// Whether a port may write records of some kind, by a hash of its flow, of the port and of the test. Only the whole
/// flow tells that, so where flows are on disk, one publication hands these to the next.
pub type Findings = FxHashMap<u128, bool>;

#[derive(Default)]
pub struct KnownWrites {
    earlier: Findings,
    used: Mutex<Findings>,
}

impl File {
    fn kind_of(&self, port: &Port) -> Option<&Test> {
        having(&self.flow.kinds, port.value, |it| it.0).first().map(|it| &it.1)
    }

    fn may_write(&self, port: &Port, test: &Test) -> bool {
        let (bytes, flow) = (test.bytes.start..test.bytes.end, self.flow.whole.load());
        let written = Vec::from_iter(bytes.map(|byte| content(&flow, port.value, byte, &|_, _, _| false)));
        let may_be = |(written, wanted)| !matches!(written, &Some(Content::OneOf(ref any)) if !any.contains(wanted));
        test.literals.iter().any(|literal| written.iter().zip(literal).all(may_be))
    }
}

impl Atlas {
    pub fn recall(&mut self, earlier: Findings) {
        self.writes = KnownWrites { earlier, used: Mutex::default() };
    }

    /// Those that were wanted since [`Atlas::recall`].
    pub fn findings(&self) -> Findings {
        self.writes.used.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn may_write(&self, file: &File, port: &Port, test: &Test) -> bool {
        let Some(flow) = file.flow.whole.digest() else { return file.may_write(port, test) };
        let key = hash128(&(flow, port.value, test.bytes.start, test.bytes.end, &test.literals));
        let used = || self.writes.used.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = used().get(&key) {
            return *known;
        }
        let may_write = self.writes.earlier.get(&key).copied().unwrap_or_else(|| file.may_write(port, test));
        used().insert(key, may_write);
        may_write
    }

    pub(crate) fn kinds(&self, store: u64, file: &File, port: &Port) -> Kinds {
        let is_kind = |test: &Test| match file.kind_of(port) {
            None => port.is_outward && self.may_write(file, port, test),
            Some(own) => own == test,
        };
        let kinds: Kinds =
            self.tests(store).iter().zip(1..).filter(|(test, _)| is_kind(test)).map(|(_, bit)| 1 << bit).sum();
        if port.is_outward || kinds == 0 { kinds | 1 } else { kinds }
    }

    fn tests(&self, store: u64) -> Arc<[Test]> {
        if let Some(known) = self.tests.0.read().unwrap_or_else(PoisonError::into_inner).get(&store) {
            return known.clone();
        }
        let mut users = Vec::from_iter(self.users.starting(&[store]).map(|[_, file, name, _]| (file, name)));
        users.dedup();
        let mut tests = Vec::new();
        for (file, name) in users.into_iter().filter_map(|(file, name)| Some((self.file(file)?, name))) {
            let ports = file.channels_named(name).flat_map(|(channel, _)| file.ports_at(End::Channel(channel), false));
            tests.extend(ports.filter_map(|port| file.kind_of(port)));
        }
        shallflow_model::tidy(&mut tests);
        let tests: Arc<[Test]> = tests.into_iter().take(Kinds::BITS as usize - 1).cloned().collect();
        self.tests.0.write().unwrap_or_else(PoisonError::into_inner).insert(store, tests.clone());
        tests
    }
}
