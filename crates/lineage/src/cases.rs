//! What a program's parameters must be for a way through it to be taken, and whether a call can give them that.

use rustc_hash::FxHashMap;
use shallflow_flow::{Content, content};
use shallflow_model::flow::{Bytes, End, Test};

use crate::Atlas;
use crate::file::{File, having};

/// A file, and one of its calls.
pub type CallSite<'a> = (&'a File, u32);

/// A walk tells no more cases apart than this. Any further one counts as none.
const MOST_CASES: usize = 4096;

/// Cases by number. 0 asks for nothing.
pub struct Cases<'a> {
    all: Vec<Vec<Test>>,
    numbers: FxHashMap<Vec<Test>, u32>,
    of_sites: FxHashMap<(u64, u32), u32>,
    joined: FxHashMap<(u32, u32), Option<u32>>,
    passed: FxHashMap<(u32, CallSite<'a>), Option<u32>>,
}

impl Default for Cases<'_> {
    fn default() -> Self {
        let (of_sites, joined, passed) = Default::default();
        Self { all: vec![Vec::new()], numbers: FxHashMap::from_iter([(Vec::new(), 0)]), of_sites, joined, passed }
    }
}

impl<'a> Cases<'a> {
    fn number(&mut self, tests: Vec<Test>) -> u32 {
        if self.all.len() >= MOST_CASES {
            return self.numbers.get(&tests).copied().unwrap_or(0);
        }
        *self.numbers.entry(tests).or_insert_with_key(|tests| {
            self.all.push(tests.clone());
            self.all.len() as u32 - 1
        })
    }

    /// That of the statement which makes a value.
    pub fn of(&mut self, file: &File, value: u32) -> u32 {
        let Some((case, tests)) =
            file.site_of(value).and_then(|site| Some((site.case, file.flow.cases.get(site.case as usize)?)))
        else {
            return 0;
        };
        self.of_sites.get(&(file.key, case)).copied().unwrap_or_else(|| {
            let number = self.number(tests.clone());
            self.of_sites.insert((file.key, case), number);
            number
        })
    }

    /// `None` if they exclude each other.
    pub fn both(&mut self, one: u32, other: u32) -> Option<u32> {
        if one == 0 || other == 0 || one == other {
            return Some(one.max(other));
        }
        self.joined.get(&(one, other)).copied().unwrap_or_else(|| {
            let both = Test::both(&self.all[one as usize], &self.all[other as usize]).map(|tests| self.number(tests));
            self.joined.insert((one, other), both);
            both
        })
    }

    /// What a callee's case asks of the caller's own parameters, or `None` if the call cannot meet it.
    pub fn through(&mut self, case: u32, site: CallSite<'a>, atlas: &Atlas) -> Option<u32> {
        if case == 0 {
            return Some(0);
        }
        self.passed.get(&(case, site)).copied().unwrap_or_else(|| {
            let mut tests = self.all[case as usize].iter();
            let outer = tests.try_fold(Vec::new(), |outer, test| Test::both(&outer, atlas.ask(test, site)?.as_slice()));
            let outer = outer.map(|tests| self.number(tests));
            self.passed.insert((case, site), outer);
            outer
        })
    }
}

impl Atlas {
    /// `None` if the argument fails the test. Otherwise the same test of a parameter, if the argument is one.
    fn ask(&self, test: &Test, site: CallSite) -> Option<Option<Test>> {
        let given: Vec<_> =
            (test.bytes.start..test.bytes.end).map(|byte| self.given(site, test.position, byte)).collect();
        let may_be = |(given, wanted): (&Option<Content>, &u8)| !matches!(given, Some(Content::OneOf(any)) if !any.contains(wanted));
        test.literals.iter().find(|literal| given.iter().zip(*literal).all(may_be))?;
        let Some(Content::Parameter(position, start)) = given[0] else { return Some(None) };
        let is_handed_on =
            given.iter().zip(start..).all(|(given, byte)| *given == Some(Content::Parameter(position, byte)));
        Some(is_handed_on.then(|| Test {
            position,
            bytes: Bytes::at(start, test.bytes.length()),
            literals: test.literals.clone(),
        }))
    }

    /// What a call passes in one byte of an argument.
    pub(crate) fn given(&self, (file, call): CallSite, position: u32, byte: u32) -> Option<Content> {
        let port = file.ports_at(End::Argument(call, position), true).first()?;
        content(&file.flow.whole.load(), port.value, byte, &|call, position, byte| {
            self.keeps((file, call), position, byte)
        })
    }

    fn keeps(&self, site @ (file, call): CallSite, position: u32, byte: u32) -> bool {
        let is_kept = |(target, door): (&File, u32)| {
            let exit = target.ports_at(End::Parameter(door, position), true).first();
            exit.is_some_and(|exit| {
                content(&target.flow.whole.load(), exit.value, byte, &|_, _, _| false)
                    == Some(Content::Parameter(position, byte))
            })
        };
        let call = &file.flow.calls[call as usize];
        call.holder.is_none() && self.targets(site).count() >= call.names.len() && self.targets(site).all(is_kept)
    }

    /// The files and doors that a call leads to.
    pub(crate) fn targets<'a>(&'a self, (file, call): CallSite<'a>) -> impl Iterator<Item = (&'a File, u32)> {
        let callees =
            file.callee_keys(&file.flow.calls[call as usize]).flat_map(|name| self.callees.starting(&[file.key, name]));
        let targets = callees.filter_map(|[.., target, program]| Some((self.file(target)?, program)));
        targets.flat_map(|(target, program)| {
            having(&target.doors, program, |it| it.0).iter().map(move |(_, door)| (target, *door))
        })
    }
}
