//! What a traced run asks of its [`World`](crate::World), which answers in the program's own storage.

use std::ops::Range;

use shallflow_exact::{Exec, File, ItemId, ParagraphId};

use super::{FieldId, Site, Tag, Trace};
use crate::Module;

#[derive(Debug, Clone, Copy)]
pub enum Question<'a> {
    /// The spots are the parameters. Under CICS, the interface block and the communication area follow them.
    Start,
    /// With the same spots, whether or not the run stopped.
    End,
    /// With a spot for each operand.
    Exec(&'a Exec),
    /// The same again, since the estate lacks the program that [`Reply::Link`] named.
    Unlinked(&'a Exec),
    /// The spots are the record, and for a read by key the key.
    File {
        file: &'a File,
        verb: &'static str,
        is_keyed: bool,
        handles_failure: bool,
    },
    /// A program that the estate lacks, with a spot for each argument.
    Call {
        program: &'a str,
        handles_failure: bool,
    },
    /// Storage at an address that the run did not give out, such as a control block of the system.
    Block,
    Accept,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Done,
    /// A file's status, with the number that [`Scene::take_status`] gave it.
    Status([u8; 2], usize),
    /// A call's exception.
    Raised,
    GoTo(ParagraphId),
    /// Ends the program that CICS started or linked to.
    Return,
    EndRun,
    /// The next turn of a conversation follows.
    Again,
    /// Runs a program with these bytes as its communication area.
    Link {
        program: String,
        area: Range<usize>,
    },
}

/// An operand.
#[derive(Debug, Clone, Default)]
pub struct Spot {
    /// `None` for what is not in storage.
    pub item: Option<ItemId>,
    pub range: Range<usize>,
    /// It is not a reference modification.
    pub is_whole: bool,
    /// The bytes of what is not in storage.
    pub literal: Vec<u8>,
    pub number: Option<i64>,
}

pub struct Scene<'a> {
    pub module: &'a Module,
    pub site: Site,
    /// How many calls are open.
    pub depth: u32,
    pub question: Question<'a>,
    pub spots: &'a [Spot],
    pub bytes: &'a mut [u8],
    pub(super) trace: &'a mut Trace,
}

impl Scene<'_> {
    pub fn bytes_of<'s>(&'s self, spot: &'s Spot) -> &'s [u8] {
        if spot.item.is_some() { &self.bytes[spot.range.clone()] } else { &spot.literal }
    }

    pub fn tags(&mut self, range: Range<usize>) -> &mut [Tag] {
        self.trace.tags_mut(range)
    }

    /// Counts these bytes as the next ones of the input, and gives the number of the first.
    pub fn take_input(&mut self, range: Range<usize>) -> usize {
        self.trace.take_input(range)
    }

    /// The same for the two bytes of a file's status.
    pub fn take_status(&mut self) -> usize {
        self.trace.inputs += 2;
        self.trace.inputs - 2
    }

    pub fn set_tags(&mut self, range: Range<usize>, tag: Tag) {
        self.trace.fill(range, tag);
    }

    /// The groups that were moved into these bytes, each with its offset. They say how a buffer is laid out.
    pub fn groups_in(&self, range: Range<usize>) -> Vec<(usize, FieldId)> {
        self.trace.live.groups.range(range.clone()).map(|(start, group)| (start - range.start, *group)).collect()
    }

    /// What has been noted so far.
    pub fn trace(&self) -> &Trace {
        self.trace
    }
}
