//! The readings of programs, kept from one process to the next.
//!
//! A reading's key is its own text and the settings. It is stored with the names that it looked up and a hash of what
//! they led to, and is used only while they lead to the same.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_cache::{Cache, Key, digest};
use shallflow_jobs::Wiring;
use shallflow_model::{Reading, Result, Text};
use shallflow_source::{Kind, member_name};

use super::ims::Catalogue;
use super::lookup::Lookup;
use super::members::{Member, Members};
use super::read::{Readers, Screens, Unit};
use super::summary::Summary;

pub struct Archive {
    pub cache: Cache,
    settings: u128,
    /// The entries that are known to be whole, each with its `found`.
    held: FxHashMap<Key, u128>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    lookups: Vec<Lookup>,
    found: u128,
    included: Vec<Text>,
    superseded_by: Option<Text>,
    body: Arc<Reading>,
}

/// For each name that a reading can look up, a hash of all that has it.
pub struct Surroundings(FxHashMap<Lookup, u128>);

impl Surroundings {
    pub fn new(members: &Members, screens: &Screens, ims: &Catalogue) -> Self {
        let of_member = |(path, member): (&Text, &Arc<Member>)| {
            let holder = members.by_path.get(shallflow_model::given_file(path)).map(|holder| holder.is_library);
            (Lookup::member(&member_name(path)), digest(&(member.digest(), holder)))
        };
        let members: Vec<_> = members.by_path.par_iter().map(of_member).collect();
        let maps = screens.iter().map(|(name, files)| (Lookup::map(name), digest(files)));
        let mut all = FxHashMap::<Lookup, u128>::default();
        for (lookup, digest) in members.into_iter().chain(maps).chain(ims.digests()) {
            let sum = all.entry(lookup).or_default();
            *sum = sum.wrapping_add(digest);
        }
        Self(all)
    }

    fn found(&self, lookups: &[Lookup]) -> u128 {
        digest(&Vec::from_iter(lookups.iter().map(|lookup| self.0.get(lookup))))
    }
}

/// The other kinds of member are read about as fast as they could be loaded.
pub fn is_kept(member: &Member) -> bool {
    member.kind == Kind::Cobol && member.stands_alone()
}

impl Archive {
    pub fn new(cache: Cache, readers: &Readers) -> Self {
        let Readers { glossary, format, dialect, gate, defines, max_node_tokens, max_analysis_steps } = readers;
        let choices = format!("{format:?} {dialect:?}");
        let settings = digest(&(glossary, choices, gate.is_some(), defines, max_node_tokens, max_analysis_steps));
        Self { cache, settings, held: FxHashMap::default() }
    }

    fn key(&self, member: &Member) -> Key {
        Key::of(&(self.settings, member.digest()))
    }

    /// For each member, its reading if that is stored and still holds.
    pub fn load(&mut self, members: &[Arc<Member>], surroundings: &Surroundings) -> Vec<Option<Unit>> {
        let load = |member: &Arc<Member>| {
            let key = is_kept(member).then(|| self.key(member))?;
            let Entry { lookups, found, included, superseded_by, body } = self.cache.get(key)?;
            (found == surroundings.found(&lookups)).then_some(())?;
            let summary = Arc::new(Summary::of(&body, Wiring::default()));
            Some((Unit { summary, body, lookups, included, is_included: false, superseded_by }, (key, found)))
        };
        let (units, held): (_, Vec<_>) = members.par_iter().map(|member| load(member).unzip()).unzip();
        self.held.extend(held.into_iter().flatten());
        units
    }

    /// Stores the readings that it lacks, and drops those that are not among these.
    pub fn save(&mut self, units: Vec<(&Member, &Unit)>, surroundings: &Surroundings) -> Result<()> {
        let save = |(member, unit): (&Member, &Unit)| {
            let (key, found) = (self.key(member), surroundings.found(&unit.lookups));
            if self.held.get(&key) != Some(&found) {
                let Unit { summary: _, body, lookups, included, is_included: _, superseded_by } = unit.clone();
                self.cache.put(key, &Entry { lookups, found, included, superseded_by, body })?;
            }
            Ok((key, found))
        };
        let saved = units.into_par_iter().filter(|(member, _)| is_kept(member)).map(save).collect::<Result<_>>();
        self.held.clear();
        self.held = saved?;
        self.cache.retain(self.held.keys().copied())
    }
}
