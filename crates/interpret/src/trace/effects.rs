//! One traced step, and the tags that a statement leaves.

use std::ops::Range;

use shallflow_exact::{Action, AreaId, Expr, ItemId, Reference, Unit};

use super::*;
use crate::code::Op;
use crate::data::Shape;
use crate::memory::Region;
use crate::run::{Outcome, Place, Run};
use crate::stop::Step;

/// So many tags of one read are kept.
const LONGEST_READ: usize = 4096;
/// A longer text is a buffer, whose parts keep their own tags when it is moved.
const LONGEST_VALUE: usize = 32;
/// A `PERFORM` that returns is looked for among so many of the open ones.
const MOST_LEFT_OPEN: usize = 12;

impl<'a> Run<'a, '_> {
    pub(super) fn trace(&mut self) -> &mut Trace {
        self.machine.trace.as_mut().expect("only a traced run gets here")
    }

    pub(super) fn site(&self, at: usize) -> Site {
        Site::new(self.module.key, self.id.0, at)
    }

    /// Locates an item, and notes that the present statement did.
    pub(crate) fn traced_place(&mut self, reference: &'a Reference, receives: bool) -> Step<Place<'a>> {
        let before = self.trace().live.touched.len();
        let place = self.untraced_place(reference, receives)?;
        if self.trace().path.is_some() && place.size <= LONGEST_VALUE {
            let bytes = self.bytes(place).to_vec();
            self.trace().live.held.push((place.start, bytes));
        }
        let touched = &mut self.trace().live.touched;
        for touch in touched.iter_mut().skip(before) {
            touch.role = Some(Role::Position);
        }
        let (item, is_whole, role) = (reference.item, reference.slice.is_none(), (!receives).then_some(Role::Value));
        touched.push(Touch { item, start: place.start, size: place.size, is_whole, role });
        Ok(place)
    }

    pub(crate) fn traced_step(&mut self, op: &'a Op, at: usize) -> Step<usize> {
        let (site, size) = (self.site(at), self.machine.memory.bytes.len());
        let trace = self.trace();
        trace.cover(size);
        trace.live.touched.clear();
        let outer = trace.live.frames.last().map_or(0, |frame| frame.guards);
        while trace.live.guards.len() > outer
            && trace.live.guards.last().is_some_and(|guard| at < guard.ops.start || at >= guard.ops.end)
        {
            trace.live.guards.pop();
        }
        if let Some(path) = &mut trace.path {
            path.push(site);
            trace.live.held.clear();
        }
        match op {
            Op::Do(Action::Exec(exec)) => self.machine.spend(1).and_then(|()| self.directed_exec(exec, at)),
            Op::Do(action) => self.machine.spend(1).and_then(|()| self.traced_action(action, at)).map(|_| at + 1),
            Op::Try { action, on, end } => {
                self.machine.spend(1)?;
                let first = self.trace().reads.len();
                let outcome = self.traced_action(action, at)?;
                self.note_phrase(action, at, first, outcome);
                Ok(match outcome {
                    Outcome::Success => at + 1,
                    Outcome::Raised => self.code.target(*on),
                    Outcome::Neither => self.code.target(*end),
                })
            }
            Op::Perform { .. } => {
                self.open_frame(at);
                self.step(op, at)
            }
            Op::ParagraphEnd(_) => {
                let next = self.step(op, at)?;
                let live = &mut self.trace().live;
                // A `GO TO` may have left later `PERFORM`s open.
                let open = live.frames.iter().rev().take(MOST_LEFT_OPEN).position(|frame| frame.back == next);
                if let Some(depth) = open.filter(|_| next != at + 1).map(|above| live.frames.len() - 1 - above) {
                    live.guards.truncate(live.frames[depth].guards);
                    live.frames.truncate(depth);
                }
                Ok(next)
            }
            Op::Jump(_) | Op::GoTo { .. } | Op::Mark(_) => self.step(op, at),
            _ => self.traced_decision(op, at),
        }
    }

    fn open_frame(&mut self, at: usize) {
        let site = self.site(at);
        let trace = self.trace();
        let own = mixed(0, site.0);
        let context = mixed(trace.live.frames.last().map_or(0, |outer| outer.own), site.0);
        trace.live.frames.push(Frame { own, context, back: at + 1, guards: trace.live.guards.len() });
    }

    /// Runs other code in the middle of the op at `at`.
    pub(super) fn within_frame<T>(&mut self, at: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        let live = &self.trace().live;
        let (frames, guards) = (live.frames.len(), live.guards.len());
        self.open_frame(at);
        let result = run(self);
        let live = &mut self.trace().live;
        live.frames.truncate(frames);
        live.guards.truncate(guards);
        live.touched.clear();
        result
    }

    fn traced_action(&mut self, action: &'a Action, at: usize) -> Step<Outcome> {
        if let Some(outcome) = self.directed_action(action, at)? {
            return Ok(outcome);
        }
        let outcome = self.act(action);
        // A statement that stops the run is noted too, since what it read is the cause.
        let mut touched = std::mem::take(&mut self.trace().live.touched);
        match action {
            Action::Move { from: Expr::Item(_), .. } | Action::MoveCorresponding { .. } => {
                self.note_moves(at, &touched);
            }
            Action::Display { .. } => {
                let (site, reads) = (self.site(at), self.note_reads(&touched, false));
                let trace = self.trace();
                trace.displays.push(trace.nodes.len());
                trace.add_node(site, None, reads, &[]);
            }
            _ => {
                let is_update = |action: &Action| match action {
                    Action::Arithmetic(sum) => sum.assignments.iter().any(|one| one.update.is_some()),
                    _ => false,
                };
                let kept = match action {
                    Action::String(_) => Some(Role::Earlier),
                    _ => is_update(action).then_some(Role::Value),
                };
                let targets = touched.iter().filter(|touch| touch.role.is_none() && kept.is_some());
                touched.extend(targets.map(|touch| Touch { role: kept, ..*touch }).collect::<Vec<_>>());
                let reads = self.note_reads(&touched, outcome.is_err());
                self.note_writes(at, &touched, reads);
                self.note_pieces(action, &touched);
            }
        }
        self.trace().live.touched = touched;
        outcome
    }

    pub(super) fn note_reads(&mut self, touched: &[Touch], is_tested: bool) -> Range<usize> {
        let key = self.module.key;
        let trace = self.trace();
        let first = trace.reads.len();
        for touch in touched {
            let Some(role) = touch.role else { continue };
            let (field, start) = (FieldId(key, touch.item), trace.read_tags.len());
            trace.cover(touch.start + touch.size);
            trace.read_tags.extend_from_slice(&trace.live.tags[touch.start..][..touch.size.min(LONGEST_READ)]);
            let (is_tested, tags) = (is_tested || role == Role::Position, start..trace.read_tags.len());
            let held = trace.live.held.iter().find(|(start, _)| *start == touch.start);
            let bytes = held.map(|(_, bytes)| bytes.clone()).unwrap_or_default();
            trace.reads.push(Read { field, role, is_whole: touch.is_whole, is_tested, bytes, tags });
            if touch.is_whole && role != Role::Earlier {
                trace.note_view(field, touch.start, touch.size);
            }
        }
        first..trace.reads.len()
    }

    fn note_writes(&mut self, at: usize, touched: &[Touch], reads: Range<usize>) {
        for target in touched.iter().filter(|touch| touch.role.is_none()) {
            self.note_write(at, target.item, target.start..target.start + target.size, reads.clone());
        }
    }

    pub(super) fn note_write(&mut self, at: usize, item: ItemId, range: Range<usize>, reads: Range<usize>) {
        let (site, field) = (self.site(at), FieldId(self.module.key, item));
        let (Some(trace), memory) = (&mut self.machine.trace, &self.machine.memory) else { return };
        let tag = trace.add_node(site, Some(field), reads, &memory.bytes[range.clone()]);
        trace.fill(range, tag);
    }

    /// Input that `STRING` joins or `UNSTRING` parts keeps its tags. The pieces are found again by their bytes.
    fn note_pieces(&mut self, action: &Action, touched: &[Touch]) {
        let (whole, piece) = match action {
            Action::String(_) => (None, Some(Role::Value)),
            Action::Unstring(_) => (Some(Role::Value), None),
            _ => return,
        };
        let Some(whole) = touched.iter().find(|touch| touch.role == whole) else { return };
        let (page, mut done) = (self.page, 0);
        for piece in touched.iter().filter(|touch| touch.role == piece && touch.start != whole.start) {
            let memory = &self.machine.memory.bytes;
            let bytes = page.trim_end(&memory[piece.start..][..piece.size]);
            let Some(found) = memchr::memmem::find(&memory[whole.start..][done..whole.size], bytes) else { continue };
            let (inside, size) = (whole.start + done + found, bytes.len());
            let (from, to) = if piece.role.is_none() { (inside, piece.start) } else { (piece.start, inside) };
            if size > 0 && input_of(self.trace().live.tags[from]).is_some() {
                self.trace().copy(from, to, size);
            }
            done += found + size;
        }
    }

    /// Each target takes the value that was read last before it.
    fn note_moves(&mut self, at: usize, touched: &[Touch]) {
        let mut source = None;
        for touch in touched {
            match (touch.role, source) {
                (Some(Role::Value), _) => source = Some(*touch),
                (Some(_), _) => _ = self.note_reads(&[*touch], false),
                (None, Some(source)) => self.note_move(at, source, *touch),
                (None, None) => {}
            }
        }
    }

    pub(super) fn note_move(&mut self, at: usize, from: Touch, to: Touch) {
        let (key, shared, unit) = (self.module.key, from.size.min(to.size), self.unit);
        let shape = |touch: Touch| if touch.is_whole { Shape::of(&unit[touch.item]) } else { Shape::TEXT };
        let (source, target, bytes) = (shape(from), shape(to), &self.machine.memory.bytes);
        let is_group = source == Shape::Group || target == Shape::Group;
        let is_same = bytes[from.start..][..shared] == bytes[to.start..][..shared]
            && (is_group || !target.is_numeric() || from.size == to.size);
        let trace = self.trace();
        trace.cover((from.start + from.size).max(to.start + to.size));
        if source == Shape::Group && shared == from.size {
            trace.live.groups.insert(to.start, FieldId(key, from.item));
        }
        let is_input = shared > 0 && input_of(trace.live.tags[from.start]).is_some();
        let is_whole_record = is_group && shared > 0 && trace.live.tags[from.start] != FIRST_VALUE;
        if !is_same || !(is_input || is_whole_record || shared > LONGEST_VALUE && is_mixed(trace, from)) {
            let reads = self.note_reads(&[from], false);
            return self.note_write(at, to.item, to.start..to.start + to.size, reads);
        }
        if from.is_whole {
            trace.note_view(FieldId(key, from.item), from.start, from.size);
        }
        trace.copy(from.start, to.start, shared);
        if to.is_whole {
            trace.note_view(FieldId(key, to.item), to.start, shared);
        }
        if shared < to.size {
            self.note_write(at, to.item, to.start + shared..to.start + to.size, 0..0);
        }
    }

    /// After an area has been given its first values.
    pub(crate) fn note_first_values(&mut self, area: AreaId, region: Region) {
        let unit = self.unit;
        let tags = self.module.first_tags[area.index()].get_or_init(|| {
            let is_register = unit[area].section == shallflow_exact::Section::Implicit;
            let mut tags = vec![FIRST_VALUE; unit[area].size as usize];
            if !is_register {
                fill(&mut tags, UNSET);
                unit[area].records.first().into_iter().for_each(|record| mark_values(unit, *record, &mut tags));
            }
            tags
        });
        let size = tags.len().min(region.end - region.start);
        self.trace().tags_mut(region.start..region.start + size).copy_from_slice(&tags[..size]);
    }
}

/// Whether its parts have different origins.
fn is_mixed(trace: &Trace, touch: Touch) -> bool {
    let tags = &trace.live.tags[touch.start..][..touch.size];
    tags[1..] != tags[..tags.len() - 1]
}

fn mark_values(unit: &Unit, id: ItemId, tags: &mut [Tag]) {
    let item = &unit[id];
    let (start, size, end) = (item.offset as usize, item.size as usize, (item.offset + item.extent()) as usize);
    if end > tags.len() {
        return;
    }
    if item.value.is_some() {
        return fill(&mut tags[start..end], FIRST_VALUE);
    }
    for child in item.children.iter().filter(|child| unit[**child].redefines.is_none()) {
        mark_values(unit, *child, tags);
    }
    for copy in (start..end).step_by(size.max(1)).skip(1) {
        tags.copy_within(start..start + size, copy);
    }
}
