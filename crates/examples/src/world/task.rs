//! The start and the end of a program: its parameters, and under CICS its key and its communication area.

use std::collections::BTreeMap;

use shallflow_exact::{Action, Expr, ParagraphId, Text};
use shallflow_interpret::Module;
use shallflow_interpret::code::Op;
use shallflow_interpret::trace::{FIRST_VALUE, Reply, Scene, Spot, Tag};

use super::{CLOCKS, Director, GivenKind};
use crate::case::{Feed, Slot};

/// Where the interface block has `EIBCALEN` and `EIBAID`.
const LENGTH: usize = 24;
pub(super) const KEY: usize = 26;
/// The length of an area of which a program does not say how long it is.
const USUAL_LENGTH: usize = 1000;

/// The attention keys, and the characters that stand for them.
pub const KEYS: [(&str, u8); 29] = [
    ("ENTER", b'\''),
    ("CLEAR", b'_'),
    ("PA1", b'%'),
    ("PA2", b'>'),
    ("PA3", b','),
    ("PF1", b'1'),
    ("PF2", b'2'),
    ("PF3", b'3'),
    ("PF4", b'4'),
    ("PF5", b'5'),
    ("PF6", b'6'),
    ("PF7", b'7'),
    ("PF8", b'8'),
    ("PF9", b'9'),
    ("PF10", b':'),
    ("PF11", b'#'),
    ("PF12", b'@'),
    ("PF13", b'A'),
    ("PF14", b'B'),
    ("PF15", b'C'),
    ("PF16", b'D'),
    ("PF17", b'E'),
    ("PF18", b'F'),
    ("PF19", b'G'),
    ("PF20", b'H'),
    ("PF21", b'I'),
    ("PF22", 0xA2),
    ("PF23", b'.'),
    ("PF24", b'<'),
];

pub fn key_name(latin: u8) -> Option<&'static str> {
    KEYS.iter().find(|(_, key)| *key == latin).map(|(name, _)| *name)
}

#[derive(Default)]
pub(super) struct Task {
    /// By the depth of calls, where each condition or key leads. `None` ignores it.
    pub handlers: BTreeMap<u32, BTreeMap<Text, Option<ParagraphId>>>,
    /// That of the interface block.
    pub block: Option<Slot>,
    /// What the last `RETURN` left for the next turn.
    pub next_area: Option<(Vec<u8>, Vec<Tag>)>,
    /// The feeds of `GNP`, which start again under each parent.
    pub children: Vec<Feed>,
    /// For each spot of the start that is an input, its index among the givens.
    parameters: Vec<(usize, usize)>,
}

impl Director<'_> {
    pub(super) fn start(&mut self, scene: &mut Scene) -> Reply {
        let spots = scene.spots;
        self.begin(scene, "", "START", String::new());
        self.task.handlers.clear();
        self.task.parameters.clear();
        self.log.can_go_on = false;
        let count = spots.len() - if scene.module.is_for_cics() { 2 } else { 0 };
        for (at, spot) in spots[..count].iter().enumerate() {
            self.task.parameters.push((at, self.log.givens.len()));
            self.give_data(scene, at, spot, 0);
        }
        let [block, area] = &spots[count..] else { return Reply::Done };
        let (earlier, start) = (self.task.next_area.take(), block.range.start);
        let now = CLOCKS[self.case.clock];
        let packed = |number: i32| u32::from_str_radix(&format!("{number}C"), 16).unwrap_or(0xC).to_be_bytes();
        let time = i32::from(now.hour()) * 10_000 + i32::from(now.minute()) * 100 + i32::from(now.second());
        let day = (i32::from(now.year()) - 1900) * 1000 + i32::from(now.day_of_year());
        let (transaction, terminal) = (self.page.bytes(b"TRAN"), self.page.bytes(b"T001"));
        let head = [&packed(time)[..], &packed(day), &transaction, &packed(42), &terminal].concat();
        scene.bytes[start..start + head.len()].copy_from_slice(&head);
        let length = start + LENGTH..start + LENGTH + 2;
        scene.bytes[length.clone()].copy_from_slice(&(usual_length(scene.module, area) as u16).to_be_bytes());
        scene.bytes[start + KEY] = self.page.byte(KEYS[0].1);
        self.task.block = Some(self.slot(scene, count));
        self.give(scene, count, block, GivenKind::Data);
        if let Some((bytes, tags)) = earlier {
            let range = area.range.start..area.range.start + bytes.len().min(area.range.len());
            scene.bytes[length.clone()].copy_from_slice(&(range.len() as u16).to_be_bytes());
            scene.set_tags(length, FIRST_VALUE);
            scene.bytes[range.clone()].copy_from_slice(&bytes[..range.len()]);
            scene.tags(range.clone()).copy_from_slice(&tags[..range.len()]);
            return Reply::Done;
        }
        let size = usize::from(u16::from_be_bytes([scene.bytes[length.start], scene.bytes[length.start + 1]]));
        if size > 0 && area.item.is_some() {
            self.task.parameters.push((count + 1, self.log.givens.len()));
            self.give_data(scene, count + 1, &super::calls::shortened(area, Some(size as i64)), 0);
        }
        Reply::Done
    }

    pub(super) fn end(&mut self, scene: &mut Scene) -> Reply {
        self.begin(scene, "", "END", String::new());
        for (at, given) in std::mem::take(&mut self.task.parameters) {
            let size = self.log.givens[given].bytes.len() as i64;
            self.send(scene, &Text::default(), &super::calls::shortened(&scene.spots[at], Some(size)));
            self.ask().sent.last_mut().into_iter().for_each(|sent| sent.before = Some(given));
        }
        (self.turn, self.asked, self.counts) = (self.turn + 1, Default::default(), Default::default());
        if self.log.can_go_on && self.turn <= self.case.more_turns { Reply::Again } else { Reply::Done }
    }
}

/// That of the area that the program leaves for its own next turn, or else the one that it declares.
fn usual_length(module: &Module, area: &Spot) -> usize {
    let unit = module.unit();
    let commands = module.code()[0].ops.iter().filter_map(|(_, op)| match op {
        Op::Do(Action::Exec(exec)) if &*exec.command == "RETURN" => Some(exec),
        _ => None,
    });
    let left = commands.flat_map(|exec| &exec.operands).filter_map(|operand| match &operand.value {
        Some(Expr::Item(area)) if &*operand.name == "COMMAREA" => Some(unit[area.item].size as usize),
        _ => None,
    });
    let declared = area.item.map(|item| unit[item].size as usize).filter(|size| (2..area.range.len()).contains(size));
    left.chain(declared).max().unwrap_or(USUAL_LENGTH).min(i16::MAX as usize)
}
