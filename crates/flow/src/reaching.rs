//! Which stored values each read can see.
//!
//! Storage is cut into *cells* at every boundary that a statement names. For each body and cell that a read asks
//! about, the stores and the merges of static single assignment are placed, and no others.

use rustc_hash::FxHashMap;
use shallflow_exact::{AreaId, Section};
use shallflow_model::flow::{Bytes, Crossing, NONE};
use shallflow_model::tidy;

use crate::Budget;
use crate::control::{Bodies, ENTRY, GOBACK, RETURN};
use crate::dominance::Dominance;
use crate::draft::Draft;
use crate::lower::Code;
use crate::storage::Location;

/// Where each cell starts, in order. It ends where the next starts.
struct Cells(Vec<(AreaId, u32)>);

impl Cells {
    fn within(&self, area: AreaId, bytes: Bytes) -> std::ops::Range<u32> {
        let index = |byte: u32| self.0.partition_point(|start| *start < (area, byte)) as u32;
        index(bytes.start)..index(bytes.end)
    }

    fn bytes(&self, cell: u32) -> Bytes {
        Bytes { start: self.0[cell as usize].1, end: self.0[cell as usize + 1].1 }
    }
}

#[derive(Clone, Copy)]
enum Source {
    Entry,
    Merge,
    /// The value, and whether it leaves nothing of the one before.
    Store(u32, bool),
    /// The index in the body's `returns`.
    Return(u32),
}

/// A point from which a cell has a new value.
#[derive(Clone, Copy)]
struct Change {
    /// Twice the node's position in the tree of dominators, and 1 more if it comes after the node's reads.
    position: u32,
    /// Past the last position that it dominates.
    end: u32,
    node: u32,
    source: Source,
    /// The nearest change that dominates it.
    outer: u32,
    value: u32,
}

struct Resolver<'a, 'b> {
    draft: &'a mut Draft<'b>,
    code: &'a Code,
    bodies: &'a Bodies,
    cells: Cells,
    dominance: Vec<Dominance>,
    /// For each body, in order: each cell, a node that stores in it, the value, and whether it is all of the cell.
    stores: Vec<Vec<(u32, u32, u32, bool)>>,
    /// For each cell, a bit for each body that may store in it, itself or in what it performs.
    changers: Vec<Vec<u64>>,
    /// For each body, the indexes in its `returns`, by the body that comes back.
    returns: Vec<Vec<(u32, Vec<u32>)>>,
    /// For each cell, that nothing stores in it.
    is_constant: Vec<bool>,
    changes: Vec<Change>,
    /// By cell and then by body, where its changes are. One cell is followed at a time, so its map stays in the cache.
    placed: Vec<FxHashMap<u32, (u32, u32)>>,
    initial: FxHashMap<AreaId, u32>,
    /// Each body, cell and change whose value still lacks its arrows.
    open: Vec<(u32, u32, u32)>,
    /// For each node, the last placing that gave it a merge.
    marks: Vec<u32>,
    steps: usize,
    /// Empty lists, kept for their room.
    spare_changes: Vec<u32>,
    spare_sources: Vec<(u32, Crossing)>,
}

pub fn connect(draft: &mut Draft, code: &Code, bodies: &Bodies, budget: &mut Budget) -> Option<()> {
    let mut resolver = Resolver::new(draft, code, bodies, budget)?;
    for (body, index) in bodies.all.iter().zip(0..) {
        for (operation, node) in body.operations.iter().zip(0..).skip(GOBACK as usize + 1) {
            let operation = &code.operations[*operation as usize];
            for read in code.reads_of(operation) {
                if resolver.draft.is_shared[read.from.area.index()] {
                    continue;
                }
                read.connect(&mut resolver, operation.value, Crossing::None, |resolver, bytes, found| {
                    for cell in resolver.cells.within(read.from.area, bytes) {
                        let (value, bytes) = (resolver.value_at(index, cell, node, false), resolver.cells.bytes(cell));
                        match found.last_mut() {
                            Some((last, joined)) if *last == value => joined.end = bytes.end,
                            _ => found.push((value, bytes)),
                        }
                    }
                });
                while let Some((body, cell, change)) = resolver.open.pop() {
                    resolver.complete(body, cell, change);
                    budget.spend(std::mem::take(&mut resolver.steps))?;
                }
                budget.spend(std::mem::take(&mut resolver.steps))?;
            }
        }
    }
    Some(())
}

/// The columns of a matrix of bits, each without the zeros at its end.
fn transposed(rows: &[Vec<u64>], count: usize) -> Vec<Vec<u64>> {
    let mut columns = vec![Vec::new(); count];
    for (row, words) in rows.iter().enumerate().rev() {
        for (at, mut word) in words.iter().copied().enumerate() {
            while word != 0 {
                let column = &mut columns[at * 64 + word.trailing_zeros() as usize];
                column.resize(column.len().max(row / 64 + 1), 0);
                column[row / 64] |= 1 << (row % 64);
                word &= word - 1;
            }
        }
    }
    columns
}

impl<'b> AsMut<Draft<'b>> for Resolver<'_, 'b> {
    fn as_mut(&mut self) -> &mut Draft<'b> {
        self.draft
    }
}

impl<'a, 'b> Resolver<'a, 'b> {
    fn new(draft: &'a mut Draft<'b>, code: &'a Code, bodies: &'a Bodies, budget: &mut Budget) -> Option<Self> {
        let mut starts = Vec::new();
        let writes = code.operations.iter().filter_map(|operation| operation.write);
        for Location { area, bytes, .. } in writes.chain(code.reads.iter().map(|read| read.from)) {
            match draft.storage.pieces(area, bytes) {
                None => starts.extend([(area, bytes.start), (area, bytes.end)]),
                Some(pieces) => {
                    starts.extend(pieces.iter().flat_map(|it| [(area, it.folded.start), (area, it.folded.end)]))
                }
            }
        }
        tidy(&mut starts);
        let cells = Cells(starts);
        let words = cells.0.len().div_ceil(64);
        budget.spend(words * bodies.all.len())?;

        let (mut dominance, mut stores, mut changed, mut returns) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for body in &bodies.all {
            let unreached = [RETURN, GOBACK].into_iter().filter(|exit| !body.exits[*exit as usize]);
            let edges: Vec<_> = body.edges.iter().copied().chain(unreached.map(|exit| (ENTRY, exit))).collect();
            dominance.push(Dominance::new(body.operations.len(), ENTRY, &edges, budget)?);
            let mut own = Vec::new();
            for (operation, node) in body.operations.iter().zip(0..).skip(GOBACK as usize + 1) {
                let operation = &code.operations[*operation as usize];
                let Some(write) = operation.write.filter(|write| !draft.is_shared[write.area.index()]) else {
                    continue;
                };
                let before = own.len();
                let mut add = |bytes, value, is_whole| {
                    own.extend(cells.within(write.area, bytes).map(|cell| (cell, node, value, is_whole)))
                };
                match draft.storage.pieces(write.area, write.bytes) {
                    None => add(write.bytes, operation.value, write.is_whole),
                    Some(pieces) => {
                        let value = draft.folded(operation.value, &pieces);
                        pieces.iter().for_each(|piece| add(piece.folded, value, write.is_whole && piece.is_alone));
                    }
                }
                budget.spend(own.len() - before)?;
            }
            tidy(&mut own);
            let mut bits = vec![0u64; words];
            own.iter().for_each(|(cell, ..)| bits[*cell as usize / 64] |= 1 << (cell % 64));
            let mut by_callee: Vec<(u32, u32)> = body.returns.iter().map(|it| it.1).zip(0..).collect();
            by_callee.sort_unstable();
            returns.push(
                by_callee
                    .chunk_by(|a, b| a.0 == b.0)
                    .map(|all| (all[0].0, all.iter().map(|it| it.1).collect()))
                    .collect(),
            );
            stores.push(own);
            changed.push(bits);
        }
        let returns: Vec<Vec<(u32, Vec<u32>)>> = returns;
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (caller, callees) in returns.iter().enumerate().rev() {
                budget.spend(callees.len() * words.div_ceil(4))?;
                for (callee, _) in callees {
                    let Ok([outer, inner]) = changed.get_disjoint_mut([caller, *callee as usize]) else { continue };
                    for (outer, inner) in outer.iter_mut().zip(inner) {
                        has_grown |= *inner & !*outer != 0;
                        *outer |= *inner;
                    }
                }
            }
        }
        let marks = vec![NONE; bodies.all.iter().map(|body| body.operations.len()).max().unwrap_or(0)];
        let mut is_constant = vec![true; cells.0.len()];
        stores.iter().flatten().for_each(|(cell, ..)| is_constant[*cell as usize] = false);
        let changers = transposed(&changed, cells.0.len());
        let placed = vec![FxHashMap::default(); cells.0.len()];
        let (changes, initial, open, steps, spare_changes, spare_sources) = Default::default();
        Some(Self {
            draft,
            code,
            bodies,
            cells,
            dominance,
            stores,
            changers,
            returns,
            is_constant,
            changes,
            placed,
            initial,
            open,
            marks,
            steps,
            spare_changes,
            spare_sources,
        })
    }

    fn is_changed(&self, body: u32, cell: u32) -> bool {
        self.changers[cell as usize].get(body as usize / 64).is_some_and(|word| word >> (body % 64) & 1 == 1)
    }

    /// Lists the changes of a cell in a body, in the order of their positions.
    fn place(&mut self, body: u32, cell: u32) -> (u32, u32) {
        if let Some(known) = self.placed[cell as usize].get(&body) {
            return *known;
        }
        let (first, dominance) = (self.changes.len(), &self.dominance[body as usize]);
        let change = |node: u32, source: Source| {
            let (start, end) = dominance.intervals[node as usize];
            let position = start * 2 + u32::from(matches!(source, Source::Store(..) | Source::Return(_)));
            Change { position, end: end * 2, node, source, outer: NONE, value: NONE }
        };
        self.changes.push(change(ENTRY, Source::Entry));
        let stores = &self.stores[body as usize];
        let stores =
            stores[stores.partition_point(|store| store.0 < cell)..].iter().take_while(|store| store.0 == cell);
        self.changes.extend(stores.map(|&(_, node, value, is_whole)| change(node, Source::Store(value, is_whole))));
        for (callee, indexes) in &self.returns[body as usize] {
            if self.is_changed(*callee, cell) {
                let returns = &self.bodies.all[body as usize].returns;
                self.changes
                    .extend(indexes.iter().map(|index| change(returns[*index as usize].0, Source::Return(*index))));
            }
        }
        let mut next = first + 1;
        while let Some(Change { node, .. }) = self.changes.get(next).copied() {
            for &merge in dominance.frontiers.of(node) {
                self.steps += 1;
                if std::mem::replace(&mut self.marks[merge as usize], first as u32) != first as u32 {
                    self.changes.push(change(merge, Source::Merge));
                }
            }
            next += 1;
        }
        self.steps += next - first + self.returns[body as usize].len() / 4;
        self.changes[first..].sort_unstable_by_key(|change| change.position);
        for index in first + 1..next {
            self.changes[index].outer = self.dominating(index as u32 - 1, self.changes[index].position);
        }
        self.placed[cell as usize].insert(body, (first as u32, next as u32));
        (first as u32, next as u32)
    }

    /// The change that holds at a position, given the last one before it.
    fn dominating(&mut self, mut change: u32, position: u32) -> u32 {
        while self.changes[change as usize].end <= position {
            self.steps += 1;
            change = self.changes[change as usize].outer;
        }
        change
    }

    /// The value of a cell as a node reads it, or as it leaves it.
    fn value_at(&mut self, mut body: u32, cell: u32, mut node: u32, mut is_after: bool) -> u32 {
        let area = self.cells.0[cell as usize].0;
        if self.is_constant[cell as usize] {
            return self.initial(area);
        }
        // The changes that only hand on another's value.
        let mut passed = std::mem::take(&mut self.spare_changes);
        let value = loop {
            self.steps += 1;
            let (first, end) = self.place(body, cell);
            let position = self.dominance[body as usize].intervals[node as usize].0 * 2 + u32::from(is_after);
            let earlier =
                self.changes[first as usize..end as usize].partition_point(|change| change.position <= position);
            let index = self.dominating(first + earlier as u32 - 1, position);
            let (change, this) = (self.changes[index as usize], &self.bodies.all[body as usize]);
            if change.value != NONE {
                break change.value;
            }
            passed.push(index);
            (body, node, is_after) = match change.source {
                Source::Store(value, true) => break value,
                Source::Entry if this.is_inline() => (this.callers[0].0, this.callers[0].1, false),
                Source::Entry if body == 0 && !self.lasts(area) => break self.initial(area),
                Source::Return(at) if self.bodies.all[this.returns[at as usize].1 as usize].is_inline() => {
                    (this.returns[at as usize].1, this.returns[at as usize].2, false)
                }
                _ => {
                    self.open.push((body, cell, index));
                    break self.draft.merged(self.cells.bytes(cell));
                }
            };
        };
        passed.drain(..).for_each(|index| self.changes[index as usize].value = value);
        self.spare_changes = passed;
        value
    }

    fn initial(&mut self, area: AreaId) -> u32 {
        *self.initial.entry(area).or_insert_with(|| self.draft.initial(area))
    }

    /// Whether an area keeps its content from one call of the program to the next.
    fn lasts(&self, area: AreaId) -> bool {
        let section = self.draft.unit[area].section;
        self.code.keeps_storage
            && self.bodies.all[0].exits[RETURN as usize]
            && !matches!(section, Section::Local | Section::Linkage)
    }

    /// Draws the arrows into the value of a change.
    fn complete(&mut self, body: u32, cell: u32, change: u32) {
        let (Change { node, source, value, .. }, bodies) = (self.changes[change as usize], self.bodies);
        let (this, bytes) = (&bodies.all[body as usize], self.cells.bytes(cell));
        let mut sources = std::mem::take(&mut self.spare_sources);
        match source {
            Source::Store(stored, _) => {
                sources.extend([(stored, Crossing::None), (self.value_at(body, cell, node, false), Crossing::None)])
            }
            Source::Merge => {
                for way in 0..self.dominance[body as usize].predecessors.of(node).len() {
                    let from = self.dominance[body as usize].predecessors.of(node)[way];
                    sources.push((self.value_at(body, cell, from, true), Crossing::None));
                }
            }
            Source::Return(at) => {
                let (_, callee, way, perform) = this.returns[at as usize];
                sources.push((self.value_at(callee, cell, way, false), bodies.all[callee as usize].left_for(perform)));
            }
            Source::Entry if body == 0 => {
                let initial = self.initial(self.cells.0[cell as usize].0);
                sources.extend([(initial, Crossing::None), (self.value_at(0, cell, RETURN, false), Crossing::Lasts)]);
            }
            Source::Entry => {
                for &(caller, node) in &this.callers {
                    let perform = bodies.all[caller as usize].operations[node as usize];
                    sources.push((self.value_at(caller, cell, node, false), this.entered_by(perform)));
                }
            }
        }
        tidy(&mut sources);
        sources.drain(..).for_each(|(from, crossing)| self.draft.same(from, value, bytes, crossing));
        self.spare_sources = sources;
    }
}
