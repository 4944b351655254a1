//! The readings of programs, kept from one process to the next.
//!
//! A reading's key is its own text and the settings. It is stored with the names that it looked up and a hash of what
//! they led to, and is used only while they lead to the same. That entry holds the summary, and names the body and
//! the field flow, which are stored apart under hashes of their own bytes.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_cache::{Cache, Key, Stowage, Stowed, digest};
use shallflow_model::flow::Flow;
use shallflow_model::{Body, Error, Reading, Reference, Result, Text};
use shallflow_source::{Kind, member_name};

use super::ims::Catalogue;
use super::lookup::Lookup;
use super::members::{Member, Members};
use super::read::{Readers, Screens, Unit};
use super::summary::Summary;

/// Is shown a program's path and its body before that leaves memory, so that it need not be loaded again at once.
pub type Farewell = Box<dyn Fn(&Text, &Body) + Send + Sync>;

/// A text of so many bytes is not worth a file.
const SHORT_TEXT: usize = 4 << 10;

pub struct Archive {
    summaries: Cache,
    bodies: Arc<Stowage>,
    texts: Arc<Stowage>,
    /// Only with one do bodies leave memory.
    pub farewell: Option<Farewell>,
    settings: u128,
    /// The entries that are known to be whole, each with its `found`.
    held: FxHashMap<Key, (u128, Parts)>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    lookups: Vec<Lookup>,
    found: u128,
    included: Vec<Text>,
    superseded_by: Option<Text>,
    summary: Arc<Summary>,
    references: Arc<[Reference]>,
    parts: Parts,
}

/// The digests of a reading and of its flow.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Parts {
    reading: u128,
    flow: u128,
}

/// The flow's digest stands for the flow.
type StoredReading = (u128, Reading);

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

fn settings(readers: &Readers) -> u128 {
    let Readers { glossary, format, dialect, gate, defines, max_node_tokens, max_analysis_steps } = readers;
    let choices = format!("{format:?} {dialect:?}");
    digest(&(glossary, choices, gate.is_some(), defines, max_node_tokens, max_analysis_steps))
}

impl Archive {
    /// The bodies and the texts go into folders beside this one.
    pub fn new(folder: PathBuf, readers: &Readers) -> Self {
        Self {
            bodies: Stowage::new(Cache::new(folder.with_extension("bodies"))),
            texts: Stowage::new(Cache::new(folder.with_extension("texts"))),
            summaries: Cache::new(folder),
            farewell: None,
            settings: settings(readers),
            held: FxHashMap::default(),
        }
    }

    pub fn with_readers(mut self, readers: &Readers) -> Self {
        self.settings = settings(readers);
        self
    }

    pub fn take_fault(&self) -> Option<Error> {
        self.summaries.take_fault().or_else(|| self.stowages().iter().find_map(|it| it.cache.take_fault()))
    }

    pub fn stowages(&self) -> [&Stowage; 2] {
        [&self.bodies, &self.texts]
    }

    /// Lets a program's text leave memory. The source file will not do in its place, since that may change at any time.
    pub fn stream_text(&self, member: &mut Member) {
        let is_streamed = self.farewell.is_some() && is_kept(member);
        if let Some(text) = member.text.as_mut().filter(|_| is_streamed)
            && text.load().len() > SHORT_TEXT
            && self.texts.keep(text.digest(), &text.load()).is_ok()
        {
            text.move_to(self.texts.lazy(text.digest(), None, |text| text));
        }
    }

    fn key(&self, member: &Member) -> Key {
        Key::of(&(self.settings, member.digest()))
    }

    /// For each member, its reading if that is stored and still holds.
    pub fn load(&mut self, members: &[Arc<Member>], surroundings: &Surroundings) -> Vec<Option<Unit>> {
        let present = self.bodies.keys();
        let load = |member: &Arc<Member>| {
            let key = is_kept(member).then(|| self.key(member))?;
            let Entry { lookups, found, included, superseded_by, summary, references, parts } =
                self.summaries.get(key)?;
            let is_there = [parts.reading, parts.flow].iter().all(|part| present.contains(&Key::of(part)));
            (is_there && found == surroundings.found(&lookups)).then_some(())?;
            let body = if self.farewell.is_some() {
                self.lazy(parts, references, None)
            } else {
                let ((_, reading), flow): (StoredReading, Flow) =
                    (self.bodies.get(parts.reading)?, self.bodies.get(parts.flow)?);
                Reading { flow: flow.into(), ..reading }.into()
            };
            Some((Unit { summary, body, lookups, included, is_included: false, superseded_by }, (key, (found, parts))))
        };
        let (units, held): (_, Vec<_>) = members.par_iter().map(|member| load(member).unzip()).unzip();
        self.held.extend(held.into_iter().flatten());
        units
    }

    /// Lets the body of a program that was just read leave memory. One that cannot be written stays, and
    /// [`Archive::save`] reports that.
    pub fn stream(&self, member: &Member, unit: &mut Unit) {
        if let Some(farewell) = self.farewell.as_ref().filter(|_| is_kept(member)) {
            let Body { whole, references, .. } = std::mem::take(&mut unit.body);
            let reading = whole.load();
            drop(whole);
            let mut reading = Arc::unwrap_or_clone(reading);
            unit.body = match self.put(&mut reading) {
                Ok(stowed) => self.lazy(stowed.into(), references, Some((stowed, reading))),
                Err(_) => reading.into(),
            };
            if self.bodies.is_crowded() {
                farewell(&member.path, &unit.body);
            }
        }
    }

    fn put(&self, reading: &mut Reading) -> Result<[Stowed; 2]> {
        let flow = self.bodies.put(&reading.flow)?;
        let taken = std::mem::take(&mut reading.flow);
        let rest = self.bodies.put(&(flow.digest, &*reading));
        reading.flow = taken;
        Ok([rest?, flow])
    }

    fn lazy(&self, parts: Parts, references: Arc<[Reference]>, present: Option<([Stowed; 2], Reading)>) -> Body {
        let present_flow = present.as_ref().map(|([_, stowed], reading)| (*stowed, reading.flow.load()));
        let flow = self.bodies.lazy(parts.flow, present_flow, |flow: Flow| flow);
        let own = flow.clone();
        let finish = move |(_, reading): StoredReading| Reading { flow: own.clone(), ..reading };
        let present = present.map(|([stowed, _], reading)| (stowed, Arc::new(finish((parts.flow, reading)))));
        Body { whole: self.bodies.lazy(parts.reading, present, finish), flow, references }
    }

    /// Stores the readings that it lacks, and drops those that are not among these.
    pub fn save(&mut self, units: Vec<(&Member, &Unit)>, surroundings: &Surroundings) -> Result<()> {
        let save = |(member, unit): (&Member, &Unit)| {
            let (key, found) = (self.key(member), surroundings.found(&unit.lookups));
            let stowed = unit.body.whole.digest().zip(unit.body.flow.digest());
            let is_current = |(earlier, parts): &&(u128, Parts)| {
                *earlier == found && stowed.is_none_or(|(reading, _)| reading == parts.reading)
            };
            if let Some(held) = self.held.get(&key).filter(is_current) {
                return Ok((key, *held));
            }
            let Unit { summary, body, lookups, included, is_included: _, superseded_by } = unit.clone();
            let parts = match stowed {
                Some((reading, flow)) => Parts { reading, flow },
                None => self.put(&mut Reading::clone(&body))?.into(),
            };
            let entry = Entry { lookups, found, included, superseded_by, summary, references: body.references, parts };
            self.summaries.put(key, &entry).map(|()| (key, (found, parts)))
        };
        self.texts
            .cache
            .retain(units.iter().filter_map(|(member, _)| Some(Key::of(&member.text.as_ref()?.digest()))))?;
        let saved = units.into_par_iter().filter(|(member, _)| is_kept(member)).map(save).collect::<Result<_>>();
        self.held.clear();
        self.held = saved?;
        self.summaries.retain(self.held.keys().copied())?;
        let parts = self.held.values().flat_map(|(_, parts)| [parts.reading, parts.flow]);
        self.bodies.cache.retain(parts.map(|digest| Key::of(&digest)))
    }
}

impl Drop for Archive {
    fn drop(&mut self) {
        self.bodies.release();
    }
}

impl From<[Stowed; 2]> for Parts {
    fn from([reading, flow]: [Stowed; 2]) -> Self {
        Self { reading: reading.digest, flow: flow.digest }
    }
}
