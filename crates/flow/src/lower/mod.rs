//! A program's statements as a row of operations, each of which makes at most one value from what it reads.

mod assumptions;
mod calls;
mod cics;
mod control;
mod files;
mod moves;
mod operands;
mod segments;
mod sql;
mod strings;

use rustc_hash::FxHashMap;
use shallflow_exact::{ParagraphId, Procedure, Program, ProgramId, Span, Unit};
use shallflow_model::flow::{Arrow, Bytes, Crossing, Effect, End, Medium, NONE, Origin, Use};
use shallflow_model::{Operation as Access, Text};

use crate::draft::{BIT, Draft};
use crate::storage::Location;

/// How far after a `PERFORM` control comes back, when its paragraphs end the program's call and when they return.
pub const AFTER_GOBACK: u32 = 2;
pub const AFTER_RETURN: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub struct Label(u32);

pub enum Control {
    Next,
    Jump(Label),
    /// On, or to any of these.
    Fork(Vec<Label>),
    Perform(Procedure),
    /// It follows the `Perform`, and goes on as the paragraphs ended.
    ComeBack(Procedure),
    End(ParagraphId),
    Goback,
    /// The run ends.
    Halt,
    /// The caller has its results.
    Finish,
}

pub struct Operation {
    pub control: Control,
    pub value: u32,
    /// Where the value is stored, once all is read.
    pub write: Option<Location>,
    reads: std::ops::Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub from: Location,
    /// The bytes of the operation's value. For a copy, as many as are read.
    target: Bytes,
    effect: Effect,
}

impl Read {
    /// Draws its arrows. `find` lists the values that some bytes of the folded area can have.
    pub fn connect<'a, D: AsMut<Draft<'a>>>(
        &self,
        holder: &mut D,
        to: u32,
        crossing: Crossing,
        find: impl Fn(&mut D, Bytes, &mut Vec<(u32, Bytes)>),
    ) {
        let (Self { from: Location { area, item, bytes, .. }, target, effect }, mut found) = (*self, Vec::new());
        let pieces = holder.as_mut().storage.pieces(area, bytes);
        match pieces.filter(|pieces| pieces.iter().any(|piece| piece.real != piece.folded)) {
            None => find(holder, bytes, &mut found),
            Some(pieces) => {
                let unfolded = holder.as_mut().merged(bytes);
                for piece in pieces {
                    find(holder, piece.folded, &mut found);
                    for (from, source) in found.drain(..) {
                        let real =
                            if piece.is_copy { source.moved(piece.folded.start, piece.real.start) } else { piece.real };
                        holder.as_mut().arrow((from, source), (unfolded, real), piece.effect(), crossing);
                    }
                }
                found.push((unfolded, bytes));
            }
        }
        holder.as_mut().flow.arrows.extend(found.into_iter().map(|(from, source)| {
            let target = if effect == Effect::Copies { source.moved(bytes.start, target.start) } else { target };
            Arrow { to, from, target, source, effect, crossing, read_as: item }
        }));
    }
}

impl<'a> AsMut<Draft<'a>> for Draft<'a> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

#[derive(Default)]
pub struct Code {
    pub operations: Vec<Operation>,
    pub reads: Vec<Read>,
    /// Further values of operations: each operation, and a port that it reads.
    pub companions: Vec<(u32, u32)>,
    pub assumptions: Vec<crate::cases::Assumption>,
    pub tag_tests: Vec<crate::kinds::TagTest>,
    labels: Vec<u32>,
    /// For each paragraph, its first operation.
    pub starts: Vec<u32>,
    /// The first of the operations that hand the caller its results.
    pub epilogue: u32,
    /// Working storage lasts from call to call.
    pub keeps_storage: bool,
}

impl Code {
    pub fn target(&self, label: Label) -> u32 {
        self.labels[label.0 as usize]
    }

    pub fn reads_of(&self, operation: &Operation) -> &[Read] {
        &self.reads[operation.reads.start as usize..operation.reads.end as usize]
    }
}

struct Lowerer<'a, 'd> {
    draft: &'d mut Draft<'a>,
    unit: &'a Unit,
    program: &'a Program,
    id: ProgramId,
    code: Code,
    /// The statement that is being lowered, and its site once it has needed one.
    statement: (&'a str, Span),
    site: u32,
    verbs: FxHashMap<&'a str, Text>,
    exits: control::Exits,
    /// Where `ALTER` may send the `GO TO` of each paragraph.
    altered: FxHashMap<ParagraphId, Vec<ParagraphId>>,
    /// Where CICS may go when a command fails.
    handlers: Vec<ParagraphId>,
    /// Each door's label and its parameters with their positions.
    doors: Vec<calls::Entrance>,
    /// Each place where an address is stored, and whose address it is.
    pointers: Vec<(Location, shallflow_exact::Reference)>,
    /// The value that stands for the records of each sort file.
    sorts: FxHashMap<shallflow_exact::FileId, u32>,
}

pub fn lower(draft: &mut Draft, id: ProgramId) -> Code {
    let (unit, program) = (draft.unit, &draft.unit[id]);
    // A paragraph's label has its index, and one more stands past the last.
    let code = Code { labels: vec![0; program.paragraphs.len() + 1], ..Code::default() };
    let (verbs, exits, altered, handlers, doors, pointers, sorts) = Default::default();
    let statement = ("PROCEDURE DIVISION", program.span);
    let mut lowerer = Lowerer {
        draft,
        unit,
        program,
        id,
        code,
        statement,
        site: NONE,
        verbs,
        exits,
        altered,
        handlers,
        doors,
        pointers,
        sorts,
    };
    lowerer.procedure();
    lowerer.note_pointers();
    lowerer.code
}

impl<'a> Lowerer<'a, '_> {
    fn begin(&mut self, verb: &'a str, span: Span) {
        (self.statement, self.site) = ((verb, span), NONE);
    }

    fn site(&mut self) -> u32 {
        if self.site == NONE {
            let (verb, span) = self.statement;
            let verb = self.verbs.entry(verb).or_insert_with(|| verb.into()).clone();
            self.site = self.draft.site(self.id.0, verb, span);
        }
        self.site
    }

    fn label(&mut self) -> Label {
        self.code.labels.push(0);
        Label(self.code.labels.len() as u32 - 1)
    }

    fn place(&mut self, label: Label) {
        self.code.labels[label.0 as usize] = self.code.operations.len() as u32;
    }

    fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    fn push(&mut self, control: Control, value: u32, write: Option<Location>) -> u32 {
        let at = self.code.reads.len() as u32;
        self.code.operations.push(Operation { control, value, write, reads: at..at });
        value
    }

    fn go(&mut self, control: Control) {
        self.push(control, NONE, None);
    }

    /// The reads that follow are those of the decision.
    fn fork(&mut self, labels: Vec<Label>) -> u32 {
        let site = self.site();
        let decision = self.draft.value(Origin::Decision, site, NONE, BIT);
        self.push(Control::Fork(labels), decision, None)
    }

    /// The reads that follow go into the value that is stored.
    fn store_at(&mut self, location: Location) -> u32 {
        let site = self.site();
        let value = self.draft.value(Origin::Stored, site, location.item, location.bytes);
        self.mention(location.item, true);
        self.push(Control::Next, value, Some(location))
    }

    /// `layout` describes the record that passes through it.
    fn port(&mut self, end: End, is_outward: bool, layout: Option<Location>) -> u32 {
        let (site, (field, length)) = (self.site(), layout.map_or((NONE, 1), |it| (it.item, it.bytes.length())));
        let port = self.draft.port(end, is_outward, site, field, length);
        self.push(Control::Next, port, None)
    }

    fn outside(&mut self, medium: Medium, name: &str) -> End {
        End::Channel(self.draft.named_channel(self.id.0, medium, name))
    }

    /// Stores a value that is already there.
    fn deliver(&mut self, from: u32, location: Location, effect: Effect) -> u32 {
        let value = self.store_at(location);
        let effect = if location.is_aligned { effect } else { effect.max(Effect::Computes) };
        self.draft.whole(from, value, effect, Crossing::None);
        value
    }

    fn note_use(&mut self, channel: u32, operation: Access, record: u32) {
        let site = self.site();
        // Only the site of a value is known to run.
        let value = self.draft.value(Origin::Merged, site, NONE, BIT);
        self.push(Control::Next, value, None);
        self.draft.flow.uses.push(Use { channel, operation, record, site });
    }

    fn mention(&mut self, item: u32, is_set: bool) {
        if let (Some(paragraph), true) = (self.exits.paragraph, item != NONE) {
            let (item, line) = (shallflow_exact::ItemId(item), self.statement.1.first);
            self.draft.mentions.push(crate::Mention { program: self.id, item, line, paragraph, is_set });
        }
    }

    /// The value of the last operation.
    fn current(&self) -> u32 {
        self.code.operations.last().map_or(NONE, |operation| operation.value)
    }

    /// The last operation takes storage into these bytes of its value.
    fn read_into(&mut self, mut from: Location, mut target: Bytes, mut effect: Effect) {
        let Some(operation) = self.code.operations.last_mut() else { return };
        if effect == Effect::Copies && from.is_aligned && operation.write.is_none_or(|write| write.is_aligned) {
            let length = from.bytes.length().min(target.length());
            (from.bytes, target) = (Bytes::at(from.bytes.start, length), Bytes::at(target.start, length));
        } else if effect == Effect::Copies {
            effect = Effect::Computes;
        }
        self.code.reads.push(Read { from, target, effect });
        operation.reads.end += 1;
        self.mention(from.item, false);
    }

    fn read(&mut self, from: Location, effect: Effect) {
        self.read_into(from, self.draft.bytes(self.current()), effect);
    }
}
