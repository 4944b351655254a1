//! Learns how input is laid out from the items through which the program reads it.
//!
//! A record or a communication area is often declared as one long text, and only moved to its fields later.

use rustc_hash::FxHashSet;
use shallflow_exact::{Action, UnstringTarget};
use shallflow_interpret::code::Op;
use shallflow_interpret::trace::{FieldId, Read, Role, View, input_of};

use super::comparisons::padded;
use crate::case::{Case, Edit, Source};
use crate::layout::{layout, leaves, refines};
use crate::library::{Cast, Field};
use crate::run::Run;
use crate::samples::sample;
use crate::tell::readable;
use crate::world::GivenKind;

/// A case is run again so many times at most.
pub const MOST_FITS: usize = 4;
const SHORTEST_DELIMITED: usize = 12;

/// The views that were found to need nothing, each with how many layouts its source had.
#[derive(Default)]
pub struct Fitting(FxHashSet<(Source, usize, FieldId, usize)>);

impl Fitting {
    /// The same case with usual values in the fields that the run has shown, if it has shown any.
    pub fn better(&mut self, cast: &Cast, run: &Run) -> Option<Case> {
        let mut better: Option<Case> = None;
        for view in &run.trace.views {
            let Some((given, offset)) = run.given_at(view.input) else { continue };
            let (GivenKind::Data, Some(record), source) = (&given.kind, given.field, given.slot.source) else {
                continue;
            };
            let laid = better.as_ref().unwrap_or(&run.case).layouts_of(source);
            let key = (source, offset, view.field, laid.len());
            if self.0.contains(&key) {
                continue;
            }
            let (field, known) = (cast.field(view.field), layout(cast, record, given.bytes.len(), laid, None));
            let is_changed = laid.len() > run.case.layouts_of(source).len();
            let wanted = if field.item().field.is_none() {
                refines(&known, offset, &leaves(cast, view.field, None)).then_some((offset, view.field))
            } else {
                let is_in_buffer = known.iter().any(|leaf| {
                    leaf.is_buffer && leaf.offset <= offset && offset + view.size <= leaf.end() && view.size < leaf.size
                });
                let is_edited = run
                    .case
                    .edits_of(given.slot)
                    .iter()
                    .any(|edit| edit.offset < offset + view.size && edit.end() > offset);
                let is_bad = !is_changed && !is_edited && is_bad_number(cast, &field, view, &given.bytes[offset..]);
                (is_in_buffer && view.size == field.item().size as usize || is_bad)
                    .then(|| with_siblings(&field, offset))
            };
            match wanted.filter(|wanted| !laid.contains(wanted)) {
                Some(wanted) => {
                    better.get_or_insert_with(|| run.case.clone()).layouts.entry(source).or_default().push(wanted)
                }
                None if is_changed => {}
                None => _ = self.0.insert(key),
            }
        }
        better.or_else(|| delimited(cast, run))
    }
}

/// Gives a text that `UNSTRING` parts, and that has no delimiter yet, a usual value for each target.
fn delimited(cast: &Cast, run: &Run) -> Option<Case> {
    let (trace, page) = (&run.trace, cast.page);
    let is_long_input =
        |read: &Read| trace.tags_of(read).get(SHORTEST_DELIMITED).is_some_and(|tag| input_of(*tag).is_some());
    trace.nodes.iter().filter(|node| trace.reads[node.reads.clone()].iter().any(is_long_input)).find_map(|node| {
        let module = cast.module(node.site.module());
        let (_, Op::Do(Action::Unstring(parts)) | Op::Try { action: Action::Unstring(parts), .. }) =
            &module.code()[node.site.program()].ops[node.site.at()]
        else {
            return None;
        };
        let delimiter = page.as_text(&parts.delimiters.first()?.value, 1)?;
        let tags = trace.tags_of(trace.reads[node.reads.clone()].iter().find(|read| read.role == Role::Value)?);
        let (given, offset) = run.given_at(input_of(*tags.first()?)?)?;
        let size = tags.len().min(given.bytes.len() - offset);
        let is_edited =
            run.case.edits_of(given.slot).iter().any(|edit| edit.offset < offset + size && edit.end() > offset);
        if is_edited
            || !matches!(given.kind, GivenKind::Data)
            || delimiter[0] != page.space() && given.bytes[offset..][..size].contains(&delimiter[0])
        {
            return None;
        }
        let piece = |target: &UnstringTarget| {
            let field = cast.field(FieldId(module.key(), target.field.item));
            let value = sample(page, &field, 0).map(|bytes| readable(page.held(field.item(), &bytes)));
            page.bytes(value.unwrap_or_default().replace('.', if field.is_number() { "" } else { "." }).as_bytes())
        };
        let text = parts.into.iter().map(piece).collect::<Vec<_>>().join(&delimiter[..]);
        let mut case = run.case.clone();
        case.edit(given.slot, Edit { offset, bytes: padded(page, &text, false, size), number: None });
        Some(case)
    })
}

fn is_bad_number(cast: &Cast, field: &Field, view: &View, bytes: &[u8]) -> bool {
    let bytes = bytes.get(..view.size).filter(|bytes| bytes.len() == field.item().size as usize);
    field.is_number()
        && field.digits().is_some()
        && bytes.is_some_and(|bytes| cast.page.number_in(field.item(), bytes, 0).is_none())
}

/// The `REDEFINES` within a record that a field is part of, or else the field.
fn with_siblings(field: &Field, offset: usize) -> (usize, FieldId) {
    let (unit, item) = (field.unit(), field.item());
    let around = unit.ancestry(field.id.1).take_while(|id| unit[*id].occurs.is_none() && unit[*id].parent.is_some());
    let whole = around.filter(|id| unit[*id].redefines.is_some()).last();
    let start = |id: shallflow_exact::ItemId| {
        offset.checked_sub((item.offset - unit[id].offset) as usize).map(|start| (start, FieldId(field.id.0, id)))
    };
    whole.and_then(start).unwrap_or((offset, field.id))
}
