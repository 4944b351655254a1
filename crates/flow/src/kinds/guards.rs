//! The statements that run only while a tag has one of some values.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shallflow_exact::AreaId;
use shallflow_model::flow::{Bytes, End, NONE, Test};

use crate::Budget;
use crate::cases::{Case, of_sites, successors, widen};
use crate::control::Bodies;
use crate::draft::Draft;
use crate::lower::Code;

/// A bit for each tag. A program's further tags are not followed.
type Tags = u128;

/// At one operation, some bytes of an area are known to be one of these.
pub struct TagTest {
    pub operation: u32,
    pub area: AreaId,
    pub bytes: Bytes,
    pub literals: Vec<Vec<u8>>,
}

/// Past the budget no statement has a guard, which only lets more be reached.
pub fn find(draft: &mut Draft, code: &Code, bodies: &Bodies, budget: &mut Budget) -> Option<()> {
    let is_store = |end: End| matches!(end, End::Channel(it) if draft.flow.channels[it as usize].medium.keeps());
    draft.flow.ports.iter().find(|port| !code.tag_tests.is_empty() && !port.is_outward && is_store(port.end))?;
    draft.kinds.add_writes(code);
    let (mut tags, mut tests) = (Vec::new(), FxHashMap::default());
    for TagTest { operation, area, bytes, literals } in
        code.tag_tests.iter().filter(|it| bodies.live[it.operation as usize])
    {
        let tag = (*area, *bytes);
        if !tags.contains(&tag) && tags.len() < Tags::BITS as usize && draft.stored_with(*area, *bytes).is_some() {
            tags.push(tag);
        }
        let test =
            |index: usize| (*operation, Test { position: index as u32, bytes: *bytes, literals: literals.clone() });
        tests.extend(tags.iter().position(|known| *known == tag).map(test));
    }
    (!tests.is_empty()).then_some(())?;

    let (changed, next) = (changes(code, bodies, &tags, budget)?, successors(code, bodies));
    let (mut cases, mut pending): (Vec<Option<Case>>, _) = (vec![None; code.operations.len()], vec![0]);
    cases[0] = Some(Case::default());
    while let Some(at) = pending.pop() {
        let mut case = cases[at as usize].clone()?;
        let lasts = |test: &Test| changed[at as usize] >> test.position & 1 == 0;
        if !case.iter().all(lasts) {
            case = Rc::new(case.iter().filter(|test| lasts(test)).cloned().collect());
        }
        if let Some(test) = tests.get(&at) {
            let Some(both) = Test::both(&case, std::slice::from_ref(test)) else { continue };
            case = Rc::new(both);
        }
        budget.spend(1 + next.of(at).len())?;
        pending.extend(next.of(at).iter().filter(|to| widen(&mut cases[**to as usize], &case)));
    }
    for (case, site) in of_sites(draft, code, &cases).into_iter().zip(0..) {
        let in_area = |test: &Test| (site, Test { position: tags[test.position as usize].0.0, ..test.clone() });
        draft.kinds.guards.extend(case.iter().flat_map(|case| case.iter().map(in_area)));
    }
    Some(())
}

/// For each operation, the tags that it may store in. What a `PERFORM` stores counts where it comes back.
fn changes(code: &Code, bodies: &Bodies, tags: &[(AreaId, Bytes)], budget: &mut Budget) -> Option<Vec<Tags>> {
    let touched = |area: AreaId, bytes: Bytes| {
        let hit = tags.iter().zip(0..).filter(|(tag, _)| tag.0 == area && tag.1.overlap(bytes).is_some());
        hit.fold(0, |all: Tags, (_, bit): (_, u32)| all | 1 << bit)
    };
    let mut changed: Vec<Tags> =
        code.operations.iter().map(|it| it.write.map_or(0, |write| touched(write.area, write.bytes))).collect();
    let own =
        |operations: &[u32]| operations.iter().filter(|it| **it != NONE).fold(0, |all, it| all | changed[*it as usize]);
    let mut of_bodies: Vec<Tags> = bodies.all.iter().map(|body| own(&body.operations)).collect();
    let mut pending = Vec::from_iter(0..bodies.all.len());
    while let Some(callee) = pending.pop() {
        budget.spend(bodies.all[callee].callers.len())?;
        for &(caller, node) in &bodies.all[callee].callers {
            let (inner, caller) = (of_bodies[callee], caller as usize);
            changed[bodies.all[caller].operations[node as usize] as usize + 1] |= inner;
            pending.extend((inner & !of_bodies[caller] != 0).then_some(caller));
            of_bodies[caller] |= inner;
        }
    }
    Some(changed)
}
