//! A run as an example: its inputs and outputs by name, and what it rests on.

mod dialect;
mod names;
mod rules;

use rustc_hash::FxHashSet;
use shallflow_artifacts::examples::{Answer, Argument, Ending, Example, Remark, RemarkKind, Values};
use shallflow_interpret::Held;
use shallflow_interpret::trace::{FIRST_VALUE, FieldId, Role, Tag, UNSET, View, input_of, node_of};

use crate::layout::{Leaf, Used, layout};
use crate::library::Cast;
use crate::run::{Run, for_each_stretch, mark_nodes};
use crate::samples::described_text;
use crate::world::{CLOCKS, Given, GivenKind, Sent, key_name};
pub use dialect::difference;
use names::Names;
pub use rules::{Footprint, Rules};

const UNSET_NAMED: usize = 3;

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = Vec::with_capacity(2 * bytes.len());
    for byte in bytes {
        text.extend_from_slice(&[DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
    }
    String::from_utf8(text).unwrap_or_default()
}

/// Text without its padding, a number with its decimal places, and other bytes as COBOL writes them.
pub fn readable(held: Held) -> String {
    match held {
        Held::Number(text) | Held::Text(text) => text,
        Held::Bytes(bytes) if bytes.iter().all(|byte| *byte == 0) => "LOW-VALUES".to_owned(),
        Held::Bytes(bytes) if bytes.iter().all(|byte| *byte == 255) => "HIGH-VALUES".to_owned(),
        Held::Bytes(bytes) => format!("X'{}'", hex(&bytes).to_uppercase()),
    }
}

struct Teller<'a> {
    cast: &'a Cast<'a>,
    run: &'a Run,
    /// By their input.
    views: Vec<View>,
    /// For each byte of input, whether a decision or an output rests on it.
    matters: Vec<bool>,
    given: Names,
    then: Names,
    chosen: Vec<String>,
    others: Vec<(String, String)>,
    /// The items that a statement read by name.
    tested: FxHashSet<FieldId>,
}

/// Its id and its requirements are still to come.
pub fn example(cast: &Cast, run: &Run) -> Example {
    let (matters, unset) = dependence(cast, run);
    let ((given, then, chosen, others), tested) =
        (Default::default(), run.trace.reads.iter().map(|read| read.field).collect());
    let mut views = run.trace.views.clone();
    views.sort_by_key(|view| view.input);
    let mut teller = Teller { cast, run, views, matters, given, then, chosen, others, tested };
    let (mut answers, mut arguments, mut givens) = (Vec::new(), Vec::new(), run.log.givens.iter().peekable());
    for (index, ask) in run.log.asks.iter().enumerate() {
        let used = if ask.sent.is_empty() { Used::default() } else { teller.used_for(index) };
        let sent = ask.sent.iter().flat_map(|sent| teller.tell_sent(sent, &used)).collect();
        let own = std::iter::from_fn(|| givens.next_if(|given| given.ask == index));
        let received = own.flat_map(|given| teller.tell_given(given)).collect();
        if !ask.system.is_empty() {
            let (system, command, resource) = (ask.system.into(), ask.command.clone(), ask.resource.as_str().into());
            let (status, failed, bytes) =
                (ask.status.clone(), ask.failed, ask.bytes.iter().map(|bytes| hex(bytes)).collect());
            answers.push(Answer { system, command, resource, status, failed, sent, received, bytes });
        }
        for (sent, before) in ask.sent.iter().filter_map(|sent| Some((sent, &run.log.givens[sent.before?]))) {
            let name = before.field.map(|field| cast.field(field).name().to_owned()).unwrap_or_default();
            if name != "DFHCOMMAREA" && before.ask == 0 {
                arguments.push(Argument { name: name.into(), before: hex(&before.bytes), after: hex(&sent.bytes) });
            }
        }
    }
    if run.log.uses_clock {
        let status = CLOCKS[run.case.clock].to_string();
        answers.insert(0, Answer { system: "clock".into(), command: "NOW".into(), status, ..Answer::default() });
    }
    if run.is_clean()
        && (run.return_code != 0 || cast.main.unit().programs[0].return_code.is_some())
        && !run.log.has_abended
    {
        teller.then.add("RETURN-CODE".to_owned(), run.return_code.to_string());
    }
    let printed = String::from_utf8_lossy(&run.log.printed);
    Example {
        given: Values(teller.given.values),
        then: Values(teller.then.values),
        chosen: teller.chosen,
        others: Values(teller.others),
        answers,
        arguments,
        prints: printed.split_terminator('\n').map(str::to_owned).collect(),
        ending: match (&run.stop, run.log.has_abended) {
            (Some(_), _) => Ending::Fault,
            (None, true) => Ending::Abend,
            (None, false) => Ending::Normal,
        },
        remarks: remarks(run, unset),
        ..Example::default()
    }
}

fn remarks(run: &Run, unset: Vec<String>) -> Vec<Remark> {
    let mut remarks = Vec::from_iter(
        run.stop.as_ref().map(|stop| Remark { kind: RemarkKind::Fault, text: format!("It stops at {stop}.") }),
    );
    if !unset.is_empty() {
        let more =
            if unset.len() > UNSET_NAMED { format!(" and {} more", unset.len() - UNSET_NAMED) } else { String::new() };
        let text = format!(
            "It reads storage that nothing has set: {}{more}.",
            unset[..unset.len().min(UNSET_NAMED)].join(", ")
        );
        remarks.push(Remark { kind: RemarkKind::UnsetStorage, text });
    }
    if run.log.uses_blocks {
        let text =
            "It follows pointers into storage outside the program, such as control blocks, whose content is made up.";
        remarks.push(Remark { kind: RemarkKind::ControlBlocks, text: text.to_owned() });
    }
    remarks
}

/// Which bytes of input the decisions and the outputs rest on, and which items that were never set.
fn dependence(cast: &Cast, run: &Run) -> (Vec<bool>, Vec<String>) {
    let trace = &run.trace;
    let mut is_needed = run.shown_nodes();
    trace.reads.iter().filter(|read| read.is_tested).for_each(|read| mark_nodes(trace.tags_of(read), &mut is_needed));
    run.spread(&mut is_needed);
    let mut matters = vec![false; run.log.givens.last().map_or(0, |last| last.first + last.bytes.len())];
    let mut note = |tags: &[Tag], unchanged: Option<usize>| {
        for_each_stretch(tags, |range, tag| {
            let input = input_of(tag).filter(|input| unchanged.is_none_or(|first| *input != first + range.start));
            if let Some(bytes) = input.and_then(|input| matters.get_mut(input..input + range.len())) {
                bytes.fill(true);
            }
        });
    };
    for sent in run.log.asks.iter().flat_map(|ask| &ask.sent) {
        note(&sent.tags, sent.before.map(|before| run.log.givens[before].first));
    }
    let needed = trace.nodes.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed);
    let needed = needed.flat_map(|(node, _)| &trace.reads[node.reads.clone()]);
    let mut unset = Vec::new();
    for read in trace.reads.iter().filter(|read| read.is_tested).chain(needed) {
        let tags = trace.tags_of(read);
        note(tags, None);
        // The fillers of a group are seldom set, and nothing rests on them.
        if read.role != Role::Earlier && tags.first() == Some(&UNSET) && tags.last() == Some(&UNSET) {
            let name = Some(cast.field(read.field).name().to_owned()).filter(|name| !name.is_empty());
            unset.extend(name.filter(|name| !unset.contains(name)));
        }
    }
    // A handler tests a key, though no condition does.
    for fork in &run.log.forks {
        let given = run.log.givens.iter().find(|given| given.slot == fork.slot && fork.offset < given.bytes.len());
        given.into_iter().for_each(|given| matters[given.first + fork.offset] = true);
    }
    (matters, unset)
}

impl Teller<'_> {
    fn value(&self, leaf: &Leaf, bytes: &[u8]) -> String {
        let (page, field, bytes) = (self.cast.page, self.cast.field(leaf.field), &bytes[leaf.offset..leaf.end()]);
        match field.name() {
            "EIBAID" if let Some(key) = key_name(page.latin(bytes[0])) => key.to_owned(),
            _ if leaf.part.is_some() => readable(page.held_text(bytes)),
            _ => readable(page.held(field.item(), bytes)),
        }
    }

    fn names_of(&self, fields: impl Iterator<Item = FieldId>) -> Used {
        let fields: FxHashSet<_> = fields.collect();
        fields.into_iter().filter_map(|field| self.cast.field(field).item().name.clone()).collect()
    }

    /// What was written since the last question of the same kind, which says what kind of record this one sends.
    fn used_for(&self, index: usize) -> Used {
        let (asks, trace) = (&self.run.log.asks, &self.run.trace);
        let ask = &asks[index];
        let earlier =
            asks[..index].iter().rfind(|other| other.command == ask.command && other.resource == ask.resource);
        let (nodes, views) =
            earlier.filter(|other| other.nodes < ask.nodes).map_or((0, 0), |other| (other.nodes, other.views));
        let written = trace.nodes[nodes..ask.nodes].iter().filter_map(|node| node.field);
        self.names_of(written.chain(trace.views[views..ask.views].iter().map(|view| view.field)))
    }

    /// Gives the names that it adds.
    fn tell_given(&mut self, given: &Given) -> Vec<String> {
        let Some(field) = given.field.filter(|_| !matches!(given.kind, GivenKind::Status(_))) else {
            return Vec::new();
        };
        let (laid, edits) = (self.run.case.layouts_of(given.slot.source), self.run.case.edits_of(given.slot));
        if edits.is_empty() && matches!(given.kind, GivenKind::Kept) {
            return Vec::new();
        }
        let own = &self.views[self.views.partition_point(|view| view.input < given.first)..];
        let used = self.names_of(
            own.iter().take_while(|view| view.input < given.first + given.bytes.len()).map(|view| view.field),
        );
        let leaves = layout(self.cast, field, given.bytes.len(), laid, Some(&used));
        let (twins, mut names) = (names::twins(self.cast, &leaves), Vec::new());
        for (index, leaf) in leaves.iter().enumerate() {
            let matters = self.matters[given.first..][leaf.offset..leaf.end()].contains(&true);
            let is_chosen = matters && edits.iter().any(|edit| edit.offset < leaf.end() && edit.end() > leaf.offset);
            // What a call left as it was is no input, and neither is blank filling.
            let field = self.cast.field(leaf.field);
            let is_filling = field.name().is_empty() || leaf.part.is_some() && !matters;
            // The length and the flag of a screen's field only count where the program looks at them.
            let is_looked_at = || {
                self.tested.contains(&leaf.field) || described_text(self.cast, &field, &leaves[index + 1..]).is_none()
            };
            if !is_chosen && (is_filling || matches!(given.kind, GivenKind::Kept) || !is_looked_at()) {
                continue;
            }
            let (name, value) =
                (self.given.numbered(names::name(self.cast, leaf, &twins)), self.value(leaf, &given.bytes));
            if matters && (is_chosen || leaf.part.is_none() || !value.is_empty()) {
                self.chosen.extend(is_chosen.then(|| name.clone()));
                names.push(name.clone());
                self.given.values.push((name, value));
            } else {
                self.others.push((name, value));
            }
        }
        names
    }

    fn tell_sent(&mut self, sent: &Sent, used: &Used) -> Vec<String> {
        let (cast, page) = (self.cast, self.cast.page);
        let Some(field) = sent.field else {
            return vec![self.then.add(sent.option.to_string(), readable(page.held_text(&sent.bytes)))];
        };
        let before = sent.before.map(|before| &self.run.log.givens[before]);
        let laid = before.map_or(&[][..], |before| self.run.case.layouts_of(before.slot.source));
        let leaves = layout(cast, field, sent.bytes.len(), &[laid, &sent.groups].concat(), Some(used));
        let (twins, mut found, mut has_captions) = (names::twins(cast, &leaves), Vec::new(), false);
        for leaf in &leaves {
            let (tags, bytes) = (&sent.tags[leaf.offset..leaf.end()], &sent.bytes[leaf.offset..leaf.end()]);
            let mut is_output = false;
            for_each_stretch(tags, |range, tag| {
                is_output |= tag != UNSET
                    && before.is_none_or(|before| input_of(tag) != Some(before.first + leaf.offset + range.start));
            });
            let is_blank = || bytes.iter().all(|byte| *byte == 0 || *byte == page.space());
            if !is_output || leaf.part.is_some() && is_blank() {
                continue;
            }
            if !cast.field(leaf.field).name().is_empty() {
                // Low values leave a field of a screen as it is.
                if &*sent.option != "FROM" || cast.field(leaf.field).is_number() || bytes.iter().any(|byte| *byte != 0)
                {
                    found.push((names::name(cast, leaf, &twins), self.value(leaf, &sent.bytes)));
                }
                continue;
            }
            // A filler may have been written under another name, as the place of a screen's cursor is.
            for_each_stretch(tags, |range, tag| {
                let writer =
                    node_of(tag).and_then(|node| self.run.trace.nodes[node].field).map(|field| cast.field(field));
                match writer.filter(|writer| writer.item().size as usize == range.len() && !writer.name().is_empty()) {
                    Some(writer) => {
                        found.push((writer.name().to_owned(), readable(page.held(writer.item(), &bytes[range]))))
                    }
                    None => has_captions |= (tag == FIRST_VALUE || node_of(tag).is_some()) && !is_blank(),
                }
            });
        }
        if let (true, Held::Text(line)) = (has_captions, page.held_text(&sent.bytes)) {
            found.push((cast.field(field).name().to_owned(), line));
        }
        found.into_iter().map(|(name, value)| self.then.add(name, value)).collect()
    }
}
