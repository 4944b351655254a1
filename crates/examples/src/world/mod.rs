//! The world of one run. It reaches nothing: it answers from a [`Case`], and notes all that it gave and was sent.

mod calls;
mod cics;
mod databases;
mod files;
mod task;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use jiff::civil::{DateTime, datetime};
use rustc_hash::FxHashMap;
use shallflow_exact::{Device, System, Text};
use shallflow_interpret::trace::{FieldId, Question, Reply, Scene, Site, Spot, Tag};
use shallflow_interpret::{Answer, Clock, Page, Refusal, World};

use crate::case::{Case, Feed, Slot, Source};
use crate::layout::{layout, leaves};
use crate::library::Cast;
use crate::samples;

pub use task::{KEYS, key_name};

/// An ordinary Friday, the ends of a year, a leap day and a Sunday.
pub const CLOCKS: [DateTime; 5] = [
    datetime(2024, 6, 14, 10, 30, 15, 0),
    datetime(2024, 12, 31, 23, 59, 59, 0),
    datetime(2025, 1, 1, 0, 0, 1, 0),
    datetime(2024, 2, 29, 14, 0, 0, 0),
    datetime(2023, 9, 3, 7, 5, 0, 0),
];

/// A loop that asks by key until it finds nothing gets so many answers.
const MOST_LOOKUPS: u32 = 150;

/// Bytes of input.
pub struct Given {
    pub slot: Slot,
    /// The number of its first byte among all input.
    pub first: usize,
    pub bytes: Vec<u8>,
    pub field: Option<FieldId>,
    pub kind: GivenKind,
    /// The index in [`Log::asks`].
    pub ask: usize,
}

pub enum GivenKind {
    Data,
    /// It stays as the program had it, but for its edits.
    Kept,
    /// With the statuses that it may have, that of success first.
    Status(Vec<Vec<u8>>),
}

/// Bytes of output.
pub struct Sent {
    /// The option that held it, for what is not an item.
    pub option: Text,
    pub field: Option<FieldId>,
    pub bytes: Vec<u8>,
    pub tags: Vec<Tag>,
    pub groups: Vec<(usize, FieldId)>,
    /// For a parameter, the index in [`Log::givens`] of what it held before.
    pub before: Option<usize>,
}

pub struct Ask {
    pub site: Site,
    /// Empty for the start and the end of the program.
    pub system: &'static str,
    pub command: Text,
    pub resource: String,
    pub status: String,
    pub failed: bool,
    pub sent: Vec<Sent>,
    /// A record, or the arguments of a call.
    pub bytes: Vec<Vec<u8>>,
    /// How many of each the trace had before it.
    pub decisions: usize,
    pub nodes: usize,
    pub views: usize,
    /// Where a handler took control.
    pub jump: Option<u32>,
}

/// Values of input that lead elsewhere though no condition tests them.
pub struct Fork {
    pub site: Site,
    pub slot: Slot,
    pub offset: usize,
    pub values: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Log {
    pub givens: Vec<Given>,
    pub asks: Vec<Ask>,
    pub forks: Vec<Fork>,
    /// Each with the statement that reads it.
    pub feeds: Vec<(Feed, Site)>,
    pub printed: Vec<u8>,
    pub has_abended: bool,
    pub uses_clock: bool,
    pub uses_blocks: bool,
    /// The last turn left the conversation open.
    pub can_go_on: bool,
}

/// The usual bytes of a source, which last from run to run.
#[derive(Default)]
pub struct Usual(RefCell<FxHashMap<UsualKey, Rc<Vec<u8>>>>);

type UsualKey = (FieldId, usize, u32, Vec<(usize, FieldId)>);

pub struct Director<'a> {
    cast: &'a Cast<'a>,
    usual: &'a Usual,
    case: &'a Case,
    page: Page,
    pub log: Log,
    /// How many turns of the conversation are over.
    turn: u32,
    /// How often each statement has asked in this turn, and how often the present one had before.
    asked: FxHashMap<Site, u32>,
    times: u32,
    /// How many records each feed has given since it was opened.
    counts: FxHashMap<Feed, u32>,
    task: task::Task,
}

impl<'a> Director<'a> {
    pub fn new(cast: &'a Cast<'a>, usual: &'a Usual, case: &'a Case) -> Self {
        let (log, asked, counts, task) = Default::default();
        Self { cast, usual, case, page: cast.page, log, turn: 0, asked, times: 0, counts, task }
    }

    fn begin(&mut self, scene: &Scene, system: &'static str, command: &str, resource: String) {
        self.log.asks.push(Ask {
            site: scene.site,
            system,
            command: command.into(),
            resource,
            status: String::new(),
            failed: false,
            sent: Vec::new(),
            bytes: Vec::new(),
            decisions: scene.trace().decisions.len(),
            nodes: scene.trace().nodes.len(),
            views: scene.trace().views.len(),
            jump: None,
        });
    }

    fn ask(&mut self) -> &mut Ask {
        self.log.asks.last_mut().expect("each question begins an ask")
    }

    fn settle(&mut self, status: impl Into<String>, failed: bool) {
        (self.ask().status, self.ask().failed) = (status.into(), failed);
    }

    fn slot(&self, scene: &Scene, operand: usize) -> Slot {
        Slot { source: Source { site: scene.site, operand: operand as u32 }, turn: self.turn, times: self.times }
    }

    fn edit(&self, slot: Slot, bytes: &mut [u8]) {
        for edit in self.case.edits_of(slot) {
            let Some(target) = bytes.get_mut(edit.offset..) else { continue };
            let size = target.len().min(edit.bytes.len());
            target[..size].copy_from_slice(&edit.bytes[..size]);
        }
    }

    /// Makes what a spot now holds, with the case's edits, an input.
    fn give(&mut self, scene: &mut Scene, operand: usize, spot: &Spot, kind: GivenKind) {
        let slot = self.slot(scene, operand);
        self.edit(slot, &mut scene.bytes[spot.range.clone()]);
        let (first, bytes) = (scene.take_input(spot.range.clone()), scene.bytes[spot.range.clone()].to_vec());
        let field = spot.item.map(|item| FieldId(scene.module.key(), item));
        self.log.givens.push(Given { slot, first, bytes, field, kind, ask: self.log.asks.len() - 1 });
    }

    fn give_data(&mut self, scene: &mut Scene, operand: usize, spot: &Spot, ordinal: u32) {
        self.put_usual(scene, operand, spot, ordinal);
        self.give(scene, operand, spot, GivenKind::Data);
    }

    /// A record that was asked for by key has that key. One that lies inside the record stays as it is.
    fn give_record(&mut self, scene: &mut Scene, operand: usize, record: &Spot, key: Option<&Spot>, ordinal: u32) {
        let Some(key) = key.filter(|key| key.item.is_some()) else {
            return self.give_data(scene, operand, record, ordinal);
        };
        let (bytes, tags) = (scene.bytes[key.range.clone()].to_vec(), scene.tags(key.range.clone()).to_vec());
        let is_inside = record.range.start <= key.range.start && key.range.end <= record.range.end;
        self.put_usual(scene, operand, record, ordinal);
        let unit = scene.module.unit();
        let firsts = std::iter::successors(record.item, |item| unit[*item].children.first().copied());
        if !is_inside
            && firsts.skip(1).any(|item| unit[item].size as usize == bytes.len())
            && is_digits(self.page, &bytes)
        {
            scene.bytes[record.range.start..][..bytes.len()].copy_from_slice(&bytes);
        }
        self.give(scene, operand, record, GivenKind::Data);
        if is_inside {
            scene.bytes[key.range.clone()].copy_from_slice(&bytes);
            scene.tags(key.range.clone()).copy_from_slice(&tags);
        }
    }

    fn put_usual(&self, scene: &mut Scene, operand: usize, spot: &Spot, ordinal: u32) {
        let Some(item) = spot.item else { return scene.bytes[spot.range.clone()].fill(self.page.space()) };
        let (field, size) = (FieldId(scene.module.key(), item), spot.range.len());
        let laid = self.case.layouts_of(self.slot(scene, operand).source);
        let mut kept = self.usual.0.borrow_mut();
        let bytes = kept.entry((field, size, ordinal, laid.to_vec())).or_insert_with(|| {
            let mut bytes = vec![self.page.space(); size];
            samples::fill(self.cast, &layout(self.cast, field, size, &[], None), ordinal, &mut bytes);
            for &(offset, group) in laid.iter().filter(|(offset, _)| *offset < size) {
                samples::fill(self.cast, &leaves(self.cast, group, None), ordinal, &mut bytes[offset..]);
            }
            Rc::new(bytes)
        });
        scene.bytes[spot.range.clone()].copy_from_slice(bytes);
    }

    /// Gives a numeric status, and returns it. `codes` starts with that of success.
    fn give_code(&mut self, scene: &mut Scene, operand: usize, spot: &Spot, usual: i128, codes: &[i128]) -> i128 {
        let (Some(item), page) = (spot.item.map(|item| &scene.module.unit()[item]), self.page) else { return usual };
        let bytes_of = |code: i128| page.with_number(item, code, 0).filter(|bytes| bytes.len() == spot.range.len());
        let Some(bytes) = bytes_of(usual) else { return usual };
        scene.bytes[spot.range.clone()].copy_from_slice(&bytes);
        self.give(scene, operand, spot, GivenKind::Status(codes.iter().copied().filter_map(bytes_of).collect()));
        page.number_in(item, &scene.bytes[spot.range.clone()], 0).unwrap_or(usual)
    }

    /// The same for a status of letters or digits.
    fn give_word(&mut self, scene: &mut Scene, operand: usize, spot: &Spot, usual: &str, words: &[&str]) -> String {
        let page = self.page;
        if spot.range.len() == usual.len() {
            scene.bytes[spot.range.clone()].copy_from_slice(&page.bytes(usual.as_bytes()));
            let words = words.iter().map(|word| page.bytes(word.as_bytes())).collect();
            self.give(scene, operand, spot, GivenKind::Status(words));
        }
        page.string(&scene.bytes[spot.range.clone()])
    }

    fn put_number(&self, scene: &mut Scene, spot: &Spot, number: i128) {
        let bytes = spot.item.and_then(|item| self.page.with_number(&scene.module.unit()[item], number, 0));
        if let Some(bytes) = bytes.filter(|bytes| bytes.len() == spot.range.len()) {
            scene.bytes[spot.range.clone()].copy_from_slice(&bytes);
        }
    }

    fn put_text(&self, scene: &mut Scene, range: Range<usize>, text: &str) {
        let (bytes, target) = (self.page.bytes(text.as_bytes()), &mut scene.bytes[range]);
        let size = bytes.len().min(target.len());
        target.fill(self.page.space());
        target[..size].copy_from_slice(&bytes[..size]);
    }

    fn send(&mut self, scene: &mut Scene, option: &Text, spot: &Spot) {
        let field = spot.item.map(|item| FieldId(scene.module.key(), item));
        let bytes = match spot.number.filter(|_| field.is_none()) {
            Some(number) => self.page.bytes(number.to_string().as_bytes()),
            None => scene.bytes_of(spot).to_vec(),
        };
        let (tags, groups) = (scene.tags(spot.range.clone()).to_vec(), scene.groups_in(spot.range.clone()));
        let field = field.filter(|_| spot.is_whole);
        self.ask().sent.push(Sent { option: option.clone(), field, bytes, tags, groups, before: None });
    }

    fn text_of(&self, scene: &Scene, spot: &Spot) -> String {
        self.page.string(scene.bytes_of(spot))
    }

    /// The ordinal of the feed's next record, and whether it has so many.
    fn next_of(&mut self, scene: &Scene, feed: Feed) -> (u32, bool) {
        if !self.log.feeds.contains(&(feed, scene.site)) {
            self.log.feeds.push((feed, scene.site));
        }
        let count = self.counts.entry(feed).or_default();
        *count += 1;
        (*count - 1, *count <= self.case.length(feed))
    }

    /// The same for a question by key.
    fn lookup(&self) -> (u32, bool) {
        (self.times, self.times < MOST_LOOKUPS)
    }

    fn now(&mut self) -> DateTime {
        self.log.uses_clock = true;
        CLOCKS[self.case.clock]
    }
}

fn feed_of(system: &str, resource: &str) -> Feed {
    xxhash_rust::xxh3::xxh3_64(format!("{system} {resource}").as_bytes())
}

fn is_digits(page: Page, bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| page.latin(*byte).is_ascii_digit())
}

impl World for Director<'_> {
    fn display(&mut self, _: Device, text: &[u8]) -> Answer<()> {
        self.log.printed.extend_from_slice(text);
        Ok(())
    }

    fn accept(&mut self) -> Answer<Option<Vec<u8>>> {
        Err(Refusal::Unanswered)
    }

    fn read_file(&mut self, _: &str, _: usize) -> Answer<Option<Vec<u8>>> {
        Err(Refusal::Unanswered)
    }

    fn write_file(&mut self, _: &str, _: &[u8], _: bool) -> Answer<()> {
        Err(Refusal::Unanswered)
    }

    fn clock(&mut self) -> Answer<Clock> {
        Ok(Clock { time: self.now(), offset: 0 })
    }

    fn direct(&mut self, scene: &mut Scene) -> Answer<Reply> {
        if !matches!(scene.question, Question::End | Question::Unlinked(_)) {
            let times = self.asked.entry(scene.site).or_default();
            (self.times, *times) = (*times, *times + 1);
        }
        Ok(match scene.question {
            Question::Start => self.start(scene),
            Question::End => self.end(scene),
            Question::Exec(exec) if exec.system == System::Cics => self.cics(scene, exec),
            Question::Exec(exec) => self.database(scene, exec),
            Question::Unlinked(exec) => self.unlinked(scene, exec),
            Question::File { file, verb, is_keyed, handles_failure } => {
                self.file(scene, file, verb, is_keyed, handles_failure)
            }
            Question::Call { program, handles_failure } => self.missing_program(scene, program, handles_failure),
            Question::Block => self.block(scene),
            Question::Accept => {
                let spot = &scene.spots[0];
                self.begin(scene, "input", "ACCEPT", String::new());
                self.give_data(scene, 0, spot, self.times);
                self.ask().bytes.push(scene.bytes_of(spot).to_vec());
                Reply::Done
            }
        })
    }
}
