//! Follows a function's lines in the order in which they run, through the programs that it calls.
//!
//! A fixed text that a caller passes picks the callee's case, so a function has only the parts that it can reach.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Call, Lead, Line, LineKind, Start, Story};
use shallflow_model::{Operation, Resource, Text, tidy};

use super::estate::Estate;
use super::shelf::Shelf;

/// A function lists this many requirements of other chapters, and for the rest names their functions.
const MAX_BORROWED: usize = 500;
/// Bounds the stack.
const MAX_DEPTH: usize = 400;
/// A program that is called with more sets of values than this is followed once more, with none.
const MAX_VISITS: usize = 8;

/// Fields by name, each with its text.
type Bound = Vec<(Text, Text)>;

pub struct Tour<'a> {
    estate: &'a Estate<'a>,
    shelf: &'a Shelf<'a>,
    home: usize,
    borrowed: usize,
    depth: usize,
    /// How many calls deep it is. What a called routine takes, its caller gives it.
    calls: usize,
    visits: FxHashMap<usize, Vec<Bound>>,
    met: FxHashSet<usize>,
    /// In the order in which each is first met.
    pub files: Vec<usize>,
    /// These may repeat.
    pub requirements: Vec<&'a Text>,
    pub refusals: Vec<&'a Text>,
    pub takes: Vec<&'a Text>,
    pub gives: Vec<&'a Text>,
    /// The refusals that leave a code, each with its file.
    pub signals: Vec<(usize, &'a Line)>,
    /// Each with the file that uses it.
    pub uses: Vec<(usize, &'a Resource, Operation)>,
    /// The first files of the other chapters that its own programs lead to.
    pub others: Vec<usize>,
}

/// One call of one file.
struct Visit<'a> {
    file: usize,
    story: &'a Story,
    bound: Bound,
    seen: FxHashSet<u32>,
}

impl Visit<'_> {
    /// Whether a case holds, if the caller's values settle that.
    fn answer(&self, case: &Line) -> Option<bool> {
        case.reach.0.iter().find_map(|lead| match lead {
            Lead::Requires { field, values } => {
                Some(values.contains(&self.bound.iter().find(|(name, _)| name == field)?.1))
            }
            _ => None,
        })
    }
}

impl<'a> Tour<'a> {
    pub fn new(shelf: &'a Shelf<'a>, home: usize) -> Self {
        let (visits, files, requirements, refusals, takes, gives, signals, uses, others) = Default::default();
        Self {
            estate: shelf.estate,
            shelf,
            home,
            borrowed: 0,
            depth: 0,
            calls: 0,
            visits,
            met: FxHashSet::default(),
            files,
            requirements,
            refusals,
            takes,
            gives,
            signals,
            uses,
            others,
        }
    }

    /// From each way into a file, with the programs that its steps run if it is a job.
    pub fn file(&mut self, file: usize, mut bound: Bound) {
        let estate = self.estate;
        let visits = self.visits.entry(file).or_default();
        if visits.len() >= MAX_VISITS {
            bound.clear();
        }
        if visits.iter().any(|earlier| earlier.is_empty() || *earlier == bound) {
            return;
        }
        visits.push(bound.clone());
        let mut visit = self.visit(file, bound);
        let blocks = (0..).zip(&visit.story.blocks);
        for (index, _) in blocks.filter(|(_, block)| matches!(block.start, Start::Entry | Start::Provided(_))) {
            self.block(&mut visit, index);
        }
        // What no told line calls: the programs of a job, and those of a language whose calls name no program.
        let callees = estate.files[file].calls.iter().filter(|_| !estate.files[file].is_cobol);
        callees.for_each(|callee| self.call(file, *callee, true, Bound::new()));
    }

    pub fn choice(&mut self, file: usize, block: u32) {
        let mut visit = self.visit(file, Bound::new());
        self.block(&mut visit, block);
    }

    fn visit(&mut self, file: usize, bound: Bound) -> Visit<'a> {
        self.files.extend(self.met.insert(file).then_some(file));
        Visit { file, story: self.shelf.story(file), bound, seen: FxHashSet::default() }
    }

    /// A block, and then those that it goes on with.
    fn block(&mut self, visit: &mut Visit<'a>, block: u32) {
        let (story, mut onwards) = (visit.story, VecDeque::from([block]));
        self.depth += 1;
        while let Some(block) = onwards.pop_front().filter(|_| self.depth < MAX_DEPTH) {
            if visit.seen.insert(block) {
                story.blocks[block as usize].lines.iter().for_each(|line| self.line(visit, line, &mut onwards));
            }
        }
        self.depth -= 1;
    }

    fn line(&mut self, visit: &mut Visit<'a>, line: &'a Line, onwards: &mut VecDeque<u32>) {
        let story = visit.story;
        let id = |rule: &u32| &story.ids[*rule as usize];
        if line.kind == LineKind::Refusal {
            self.refusals.extend(self.shelf.first_rule(visit.file, line));
            let has_code = line.reach.0.iter().any(|lead| matches!(lead, Lead::Signals(..)));
            self.signals.extend(has_code.then_some((visit.file, line)));
        }
        self.requirements.extend(line.rules.iter().map(id));
        for lead in &line.reach.0 {
            match lead {
                Lead::Block(block) => self.block(visit, *block),
                Lead::Onwards(block) => onwards.push_back(*block),
                Lead::Call(call) => self.follow(visit.file, &visit.bound, call),
                Lead::Use(resource, operation) => self.uses.push((visit.file, resource, *operation)),
                Lead::Takes(words) => self.takes.extend((self.calls == 0).then_some(words)),
                Lead::Gives(words) => self.gives.extend((self.calls == 0).then_some(words)),
                Lead::Again(rule) => self.requirements.push(id(rule)),
                _ => {}
            }
        }
        for inner in &line.inner {
            let answer = visit.answer(inner);
            if answer != Some(false) {
                self.line(visit, inner, onwards);
            }
            if answer == Some(true) {
                break;
            }
        }
    }

    /// `given` is what the calling file was itself called with.
    pub fn follow(&mut self, file: usize, given: &[(Text, Text)], call: &Call) {
        let estate = self.estate;
        let own = &estate.files[file];
        let passed_on = given.iter().filter(|(name, _)| self.shelf.story(file).assigned.binary_search(name).is_err());
        let mut bound: Bound = passed_on.chain(&call.bound).cloned().collect();
        tidy(&mut bound);
        for callee in own.callees(&call.program) {
            self.call(file, *callee, call.returns, bound.clone());
        }
    }

    fn call(&mut self, caller: usize, callee: usize, returns: bool, bound: Bound) {
        let file = &self.estate.files[callee];
        if file.home != self.home {
            self.others.extend((self.estate.files[caller].home == self.home).then_some(file.home));
            let cost = if self.visits.contains_key(&callee) { 0 } else { file.rule_count.max(1) };
            // A program that takes over is another function.
            if !returns || self.borrowed + cost > MAX_BORROWED {
                return;
            }
            self.borrowed += cost;
        }
        if self.depth < MAX_DEPTH {
            (self.depth, self.calls) = (self.depth + 1, self.calls + 1);
            self.file(callee, bound);
            (self.depth, self.calls) = (self.depth - 1, self.calls - 1);
        }
    }
}
