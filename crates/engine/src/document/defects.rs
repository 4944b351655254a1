//! The suspected defects: those that each file's reader found, and the calls whose two sides disagree.

use rustc_hash::FxHashMap;
use shallflow_model::{Defect, DefectKind, Layout, Passing, tidy};

use crate::catalog::Catalog;

pub fn all(catalog: &Catalog) -> Vec<Defect> {
    let briefs = || catalog.in_order().map(|file| &file.brief);
    // `None` for a name that several programs have.
    let mut callees: FxHashMap<&str, Option<&Passing>> = FxHashMap::default();
    for taken in briefs().flat_map(|brief| &brief.takes) {
        callees.entry(&taken.callee).and_modify(|known| *known = None).or_insert(Some(taken));
    }
    let calls = briefs().flat_map(|brief| &brief.passes).filter_map(|call| {
        let message = difference(call, (*callees.get(&*call.callee)?)?)?;
        Some(Defect {
            place: call.place.clone(),
            kind: DefectKind::LayoutsDiffer,
            program: call.program.clone(),
            message,
        })
    });
    let mut defects: Vec<Defect> = briefs().flat_map(|brief| &brief.defects).cloned().chain(calls).collect();
    tidy(&mut defects);
    // What a copybook brings into several programs is told once.
    defects.dedup_by(|next, one| (&one.place, &one.message) == (&next.place, &next.message));
    defects
}

fn difference(call: &Passing, taken: &Passing) -> Option<String> {
    let (callee, passed) = (&taken.program, call.layouts.len());
    let is_used = |layout: &Layout| layout.size.is_some();
    if let Some(missing) = taken.layouts.iter().skip(passed).flatten().find(|layout| is_used(layout)) {
        return Some(format!("{callee} uses its parameter {}, which this call does not pass.", missing.name));
    }
    call.layouts.iter().zip(&taken.layouts).find_map(|(ours, theirs)| {
        let (ours, theirs) = ours.as_deref().zip(theirs.as_deref())?;
        if let Some((size, used)) = ours.size.zip(theirs.size).filter(|(size, used)| used > size) {
            return Some(format!(
                "{} has {size} bytes, but {callee} uses {used} bytes of it as {}.",
                ours.name, theirs.name
            ));
        }
        theirs.numbers.iter().find_map(|their| {
            let mut there = ours
                .numbers
                .iter()
                .filter(|our| our.offset < their.offset + their.size && their.offset < our.offset + our.size);
            let our = there.clone().next()?;
            // Whole digits may be grouped otherwise, as a date's are.
            let agrees = there.any(|our| {
                our.coding == their.coding
                    && (our.coding == (0, 0) || (our.offset, our.size) == (their.offset, their.size))
            });
            (!agrees).then(|| {
                format!(
                    "{} is a {} at byte {}, but {callee} takes those bytes as {}, a {} at byte {}.",
                    our.name,
                    our.data_type,
                    our.offset + 1,
                    their.name,
                    their.data_type,
                    their.offset + 1
                )
            })
        })
    })
}
