//! Seeded edits of the kinds that programmers make, for any estate. They exist only in memory.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_model::{EdgeType, Language, Node, NodeKey, NodeKind, Snapshot, SourceFile, Text};

/// An estate may have no place for some kind of edit.
const TRIES_FOR_EDIT: usize = 50;
/// Where fixed-format code starts and ends.
const AREA_A: usize = 7;
const MARGIN: usize = 72;
const AREA_B_INDENT: &str = "           ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A digit changes in a line that a rule cites.
    Paragraph,
    /// A blank line moves all the code below it.
    MovedLines,
    Perform,
    Call,
    /// A copybook gains a field that nothing uses.
    Copybook,
    /// The same, in the copybook that most files include.
    SharedCopybook,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Paragraph, Self::MovedLines, Self::Perform, Self::Call, Self::Copybook, Self::SharedCopybook];

    pub fn description(self) -> &'static str {
        match self {
            Self::Paragraph => "a number in a paragraph",
            Self::MovedLines => "a blank line",
            Self::Perform => "a new PERFORM",
            Self::Call => "a new CALL",
            Self::Copybook => "a field in a copybook",
            Self::SharedCopybook => "the most used copybook",
        }
    }

    /// A copybook's edit rereads all its programs, so a few of them take as long as many of the others.
    fn share_of(self, count: usize) -> usize {
        match self {
            Self::Copybook => count.div_ceil(5),
            Self::SharedCopybook => count.min(1),
            _ => count,
        }
    }
}

pub struct Edit {
    pub path: Text,
    pub before: Text,
    pub after: String,
}

pub struct Editor<'a> {
    rng: Rng,
    /// Each reachable procedure that stands in its own file.
    procedures: Vec<(&'a SourceFile, &'a Node)>,
    programs: Vec<&'a Node>,
    /// The most included first.
    copybooks: Vec<&'a SourceFile>,
}

impl<'a> Editor<'a> {
    pub fn new(snapshot: &'a Snapshot, seed: u64) -> Self {
        let nodes =
            || snapshot.files.values().flat_map(|file| file.reading.nodes.iter().map(move |node| (&**file, node)));
        let mut inclusions: FxHashMap<NodeKey, usize> = FxHashMap::default();
        let links = snapshot.files.values().flat_map(|file| &file.links);
        links
            .filter(|edge| edge.kind == EdgeType::Includes)
            .for_each(|edge| *inclusions.entry(edge.target).or_default() += 1);
        let mut copybooks: Vec<_> = nodes().filter(|(_, node)| node.kind == NodeKind::Copybook).collect();
        copybooks.sort_by_key(|(_, node)| std::cmp::Reverse(inclusions.get(&node.key)));
        Self {
            rng: Rng::with_seed(seed),
            procedures: nodes().filter(|(file, node)| is_editable(file, node)).collect(),
            programs: nodes().map(|(_, node)| node).filter(|node| node.kind == NodeKind::Program).collect(),
            copybooks: copybooks.into_iter().map(|(file, _)| file).collect(),
        }
    }

    /// Each edit starts from the estate as it is.
    pub fn edits(&mut self, kind: Kind, count: usize) -> Vec<Edit> {
        let count = kind.share_of(count);
        (0..count * TRIES_FOR_EDIT).filter_map(|attempt| self.attempt(kind, attempt)).take(count).collect()
    }

    fn attempt(&mut self, kind: Kind, attempt: usize) -> Option<Edit> {
        let (file, node) = *self.rng.choice(&self.procedures)?;
        match kind {
            Kind::Paragraph => self.change_digit(file, node),
            Kind::MovedLines => replace_line(file, node.place.start_line, |line| Some(format!("\n{line}"))),
            Kind::Perform => {
                let target = self.rng.choice(&file.reading.nodes)?;
                let is_later = target.place.start_line > node.place.end_line && target.parent == node.parent;
                (target.kind == NodeKind::Paragraph && is_later).then_some(())?;
                self.add_statement(file, node, &format!("PERFORM {}", target.symbol))
            }
            Kind::Call => {
                let callee = self.rng.choice(&self.programs)?;
                self.add_statement(file, node, &format!("CALL '{}'", callee.symbol))
            }
            Kind::Copybook => add_field(self.rng.choice(self.copybooks.get(1..)?)?),
            Kind::SharedCopybook => add_field(self.copybooks.get(attempt)?),
        }
    }

    fn change_digit(&mut self, file: &SourceFile, node: &Node) -> Option<Edit> {
        let procedure = node.procedure.as_ref()?;
        let rule = self.rng.choice(&procedure.code.rules)?;
        let place = procedure.line_map.places(rule.lines).into_iter().find(|place| place.file_path == file.path)?;
        let step = self.rng.u8(1..9);
        replace_line(file, self.rng.u32(place.start_line..=place.end_line), |line| {
            let at = number_in(line, file.language == Language::Cobol)?;
            let digit = char::from(b'1' + (line.as_bytes()[at] - b'0' + 8 + step) % 9);
            Some(format!("{}{digit}{}", &line[..at], &line[at + 1..]))
        })
    }

    /// A line that starts with MOVE starts a statement, so another may stand before it.
    fn add_statement(&mut self, file: &SourceFile, node: &Node, statement: &str) -> Option<Edit> {
        replace_line(file, self.rng.u32(node.place.start_line..=node.place.end_line), |line| {
            let is_move = file.language == Language::Cobol && first_word(line)?.eq_ignore_ascii_case("MOVE");
            is_move.then(|| format!("{AREA_B_INDENT}{statement}\n{line}"))
        })
    }
}

fn is_editable(file: &SourceFile, node: &Node) -> bool {
    node.place.file_path == file.path && node.procedure.as_ref().is_some_and(|procedure| procedure.is_reachable)
}

/// A field beside the copybook's last elementary item, at the same level.
fn add_field(file: &SourceFile) -> Option<Edit> {
    let level_of = |line: &str| first_word(line)?.parse::<u8>().ok().filter(|level| (1..50).contains(level));
    let text = file.text.load();
    let items = (1..).zip(text.lines()).filter(|(_, line)| line.to_ascii_uppercase().contains(" PIC"));
    let (number, level) = items.filter_map(|(number, line)| Some((number, level_of(line)?))).last()?;
    replace_line(file, number, |line| Some(format!("{AREA_B_INDENT}{level:02} NEWLY-ADDED-FIELD PIC X.\n{line}")))
}

fn replace_line(file: &SourceFile, number: u32, change: impl FnOnce(&str) -> Option<String>) -> Option<Edit> {
    let text = file.text.load();
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(number.checked_sub(1)? as usize).map(str::len).sum();
    let line = lines.next()?;
    let after = [&text[..start], &change(line)?, &text[start + line.len()..]].concat();
    Some(Edit { path: file.path.clone(), before: text.clone(), after })
}

/// Of a line of COBOL that is no comment.
fn first_word(line: &str) -> Option<&str> {
    line.get(AREA_A - 1..)?.strip_prefix(' ')?.split_whitespace().next()
}

/// The position of a digit that starts a word of digits alone.
fn number_in(line: &str, is_cobol: bool) -> Option<usize> {
    let columns = if is_cobol { first_word(line).map(|_| AREA_A..MARGIN)? } else { 0..line.len() };
    let starts = line.match_indices(' ').map(|(at, _)| at + 1).filter(|at| columns.contains(at));
    starts.into_iter().find(|&at| {
        let word = line[at..].split([' ', '\n', '.', ',', ')', ':', ';']).next().unwrap_or_default();
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
    })
}
