//! Whether an example comes out otherwise in the other dialect.

use std::rc::Rc;

use shallflow_artifacts::examples::{Example, Remark, RemarkKind};
use shallflow_exact::Dialect;
use shallflow_interpret::trace::{FieldId, SCALE};

use crate::case::{Case, Edit};
use crate::layout::leaves;
use crate::library::Cast;
use crate::run::Run;
use crate::world::Usual;

pub fn difference(cast: &Cast, run: &Run, example: &Example, (other, usual): (&Cast, &Usual)) -> Option<Remark> {
    // Its items must be known before the case can name them.
    cast.calls.borrow().keys().for_each(|name| _ = other.load(name));
    let tried = Run::new(other, usual, translated(cast, other, run)?, 4 * run.steps + 10_000, false);
    let there = tried.is_usable().then(|| super::example(other, &tried))?;
    let name = if other.page.0 == Dialect::Ibm { "ibm" } else { "gnucobol" };
    // Bytes that are no text differ with the code page alone.
    let is_bytes = |value: &str| value.starts_with("X'");
    let differs = |(field, value): &&(String, String)| {
        there.then.get(field).is_some_and(|new| new != value && !is_bytes(new) && !is_bytes(value))
    };
    let way =
        |run: &Run| run.trace.decisions.iter().map(|decision| (decision.site, decision.outcome)).collect::<Vec<_>>();
    let text = match (&tried.stop, example.then.0.iter().find(differs)) {
        (Some(stop), _) if run.is_clean() => format!("Under {name} it stops at {stop}."),
        (None, _) if !run.is_clean() => format!("Under {name} it does not stop."),
        (_, Some((field, _))) => format!("Under {name}, {field} is \"{}\".", there.then.get(field)?),
        _ if way(run) != way(&tried) => format!("Under {name} it takes other branches."),
        _ if there.prints != example.prints => format!("Under {name} it prints otherwise."),
        _ => return None,
    };
    Some(Remark { kind: RemarkKind::Dialect, text })
}

/// The same values in the other code page, and at the places that they have there.
fn translated(cast: &Cast, other: &Cast, run: &Run) -> Option<Case> {
    let mut case = run.case.clone();
    let mut laid = case.layouts.values().flatten().map(|(_, field)| *field);
    if !laid.all(|field| other.has(field)) {
        return None;
    }
    for (slot, edits) in &mut case.edits {
        let given = run.log.givens.iter().find(|given| given.slot == *slot);
        let record = given.and_then(|given| given.field).filter(|record| other.has(*record));
        let sizes_differ = |record: &FieldId| cast.field(*record).item().size != other.field(*record).item().size;
        let places =
            record.filter(sizes_differ).map(|record| (leaves(cast, record, None), leaves(other, record, None)));
        let translate = |edit: &Edit| {
            let moved = places.as_ref().and_then(|(here, there)| {
                let (from, to) =
                    here.iter().zip(there).find(|(leaf, _)| (leaf.offset..leaf.end()).contains(&edit.offset))?;
                Some(to.offset + edit.offset - from.offset)
            });
            let item =
                edit.number.or(record.filter(|record| cast.field(*record).is_number())).filter(|item| other.has(*item));
            let number = item.and_then(|item| {
                let (from, to) = (cast.field(item), other.field(item));
                let is_same_binary = from.name() == "EIBCALEN";
                let value = cast.page.number_in(from.item(), &edit.bytes, SCALE)?;
                if is_same_binary { Some(edit.bytes.clone()) } else { other.page.with_number(to.item(), value, SCALE) }
            });
            let is_figurative = edit.bytes.iter().all(|byte| *byte == 255);
            let text = || {
                edit.bytes
                    .iter()
                    .map(|byte| if is_figurative { *byte } else { other.page.byte(cast.page.latin(*byte)) })
                    .collect()
            };
            Edit { offset: moved.unwrap_or(edit.offset), bytes: number.unwrap_or_else(text), number: edit.number }
        };
        *edits = Rc::new(edits.iter().map(translate).collect());
    }
    Some(case)
}
