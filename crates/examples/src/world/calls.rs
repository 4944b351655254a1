//! What the programs that an estate lacks reply, and what lies in the system's control blocks.

use shallflow_interpret::trace::{Reply, Scene, Spot};

use super::{Director, Fork, GivenKind, feed_of};

/// The routines that end a run abnormally.
const ABENDS: [&str; 4] = ["CEE3ABD", "CEE3AB2", "ILBOABN0", "ILBOABN"];
const NO_MESSAGE: i128 = 2033;
/// Where a PCB has its status.
const PCB_STATUS: usize = 10;
/// The operands whose edits choose a status that is part of an argument, and whether the program is there at all.
const STATUS: usize = 90;
const PRESENCE: usize = 91;

impl Director<'_> {
    pub(super) fn missing_program(&mut self, scene: &mut Scene, program: &str, handles_failure: bool) -> Reply {
        let (spots, name) = (scene.spots, program.to_uppercase());
        self.begin(scene, "call", "CALL", program.to_owned());
        if handles_failure {
            let (slot, mut is_absent) = (self.slot(scene, PRESENCE), [0]);
            self.edit(slot, &mut is_absent);
            self.log.forks.push(Fork { site: scene.site, slot, offset: 0, values: vec![vec![1]] });
            if is_absent == [1] {
                self.settle("not found", true);
                return Reply::Raised;
            }
        }
        match spots {
            [.., _, _] if name.starts_with("MQ") => self.queue_manager(scene, &name),
            [_, _, ..] if matches!(&*name, "CBLTDLI" | "AIBTDLI") => self.dli_call(scene),
            _ => {
                let option = name.as_str().into();
                spots.iter().filter(|spot| spot.item.is_some()).for_each(|spot| self.send(scene, &option, spot));
                self.log.has_abended |= ABENDS.contains(&&*name);
                for (at, spot) in spots.iter().enumerate().filter(|(_, spot)| spot.item.is_some()) {
                    // The services of Language Environment clear their last argument when all is well.
                    if name.starts_with("CEE") && at + 1 == spots.len() && spot.range.len() == 12 {
                        scene.bytes[spot.range.clone()].fill(0);
                    }
                    if !self.log.has_abended {
                        self.give_kept(scene, at, spot);
                    }
                }
            }
        }
        self.ask().bytes = spots.iter().map(|spot| scene.bytes[spot.range.clone()].to_vec()).collect();
        if self.log.has_abended { Reply::EndRun } else { Reply::Done }
    }

    /// Each call ends with its completion code and its reason. `MQGET` and the puts have a buffer as their sixth.
    fn queue_manager(&mut self, scene: &mut Scene, name: &str) {
        let (spots, is_get) = (scene.spots, name == "MQGET");
        let (ordinal, is_there) = if is_get { self.next_of(scene, feed_of("mq", "")) } else { (0, true) };
        let (completion, reason) = (spots.len() - 2, spots.len() - 1);
        let code = self.give_code(scene, completion, &spots[completion], if is_there { 0 } else { 2 }, &[0, 2, 1]);
        let usual = if code == 0 {
            0
        } else if is_get {
            NO_MESSAGE
        } else {
            2085
        };
        let why = self.give_code(scene, reason, &spots[reason], usual, &[usual, 2009]);
        self.settle(why.to_string(), code != 0);
        match spots {
            [_, _, descriptor, _, _, buffer, length, _, _] if is_get && code == 0 => {
                self.give_kept(scene, 2, descriptor);
                self.give_data(scene, 5, buffer, ordinal);
                self.put_number(scene, length, buffer.range.len() as i128);
                self.give(scene, 6, length, GivenKind::Data);
            }
            [_, _, _, _, length, buffer, _, _] if name.starts_with("MQPUT") => {
                self.send(scene, &name.into(), &shortened(buffer, length.number));
            }
            _ => {}
        }
    }

    fn dli_call(&mut self, scene: &mut Scene) {
        let spots = scene.spots;
        let (function, block) = (self.text_of(scene, &spots[0]), &spots[1]);
        self.ask().command = format!("CALL {function}").into();
        let is_next = function.contains('N') && function.starts_with('G');
        let feed = feed_of(&function, &scene.site.0.to_string());
        let (ordinal, is_there) = if is_next { self.next_of(scene, feed) } else { self.lookup() };
        let mut status = String::new();
        if block.range.len() >= PCB_STATUS + 2 {
            let start = block.range.start + PCB_STATUS;
            let spot = Spot { range: start..start + 2, ..Spot::default() };
            let usual = if is_there {
                "  "
            } else if is_next && !function.ends_with('P') {
                "GB"
            } else {
                "GE"
            };
            status = self.give_word(scene, STATUS, &spot, usual, &["  ", "GE", "GB", "II", "AI", "QC"]);
        }
        let succeeds = matches!(&*status, "" | "GA" | "GK");
        self.settle(status, !succeeds);
        let option = function.as_str().into();
        for (at, spot) in spots.iter().enumerate().skip(2).filter(|(_, spot)| spot.item.is_some()) {
            match (at, function.starts_with('G')) {
                (2, true) if succeeds => self.give_data(scene, at, spot, ordinal),
                (2, true) => {}
                _ => self.send(scene, &option, spot),
            }
        }
    }

    /// A chain of blocks ends in one of zeros.
    pub(super) fn block(&mut self, scene: &mut Scene) -> Reply {
        let spot = &scene.spots[0];
        let name = spot.item.and_then(|item| scene.module.unit()[item].name.as_deref()).unwrap_or_default();
        self.begin(scene, "storage", "SET ADDRESS", name.to_owned());
        self.log.uses_blocks = true;
        match self.next_of(scene, feed_of("storage", name)) {
            (ordinal, true) => self.give_data(scene, 0, spot, ordinal),
            (_, false) => self.give(scene, 0, spot, GivenKind::Data),
        }
        Reply::Done
    }
}

/// The first `length` bytes of a spot, if it has so many.
pub(super) fn shortened(spot: &Spot, length: Option<i64>) -> Spot {
    let size = length.and_then(|length| usize::try_from(length).ok()).map_or(usize::MAX, |length| length);
    Spot { range: spot.range.start..spot.range.start + size.min(spot.range.len()), ..spot.clone() }
}
