//! The statements that run only when a parameter has one of some values, as with a function code.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shallflow_model::flow::{Bytes, NONE, Test};
use shallflow_model::tidy;

use crate::Budget;
use crate::content::{Content, content};
use crate::control::Bodies;
use crate::dominance::Lists;
use crate::draft::Draft;
use crate::lower::{Code, Control};

/// Where more values meet, the test is dropped, which only lets more be reached. Each new one sorts them all again.
const MAX_LITERALS: usize = 128;

/// From one operation on, its value is known to be one of these.
pub struct Assumption {
    pub operation: u32,
    pub literals: Vec<Vec<u8>>,
}

/// The tests that every way to a point has passed. They are of what the caller gave, so no statement undoes them.
pub type Case = Rc<Vec<Test>>;

/// Past the budget no statement has a case, which only lets more be reached.
pub fn mark(draft: &mut Draft, code: &Code, bodies: &Bodies, budget: &mut Budget) -> Option<()> {
    (!code.assumptions.is_empty()).then_some(())?;
    tidy(&mut draft.flow.arrows);
    let mut tests: FxHashMap<u32, Test> = FxHashMap::default();
    for Assumption { operation, literals } in code.assumptions.iter().filter(|it| bodies.live[it.operation as usize]) {
        let (value, length) = (code.operations[*operation as usize].value, literals[0].len() as u32);
        let byte = |byte: u32| content(&draft.flow, value, byte, &|_, _, _| false);
        if let Some(Content::Parameter(position, start)) = byte(0)
            && (1..length).all(|next| byte(next) == Some(Content::Parameter(position, start + next)))
        {
            tests.insert(*operation, Test { position, bytes: Bytes::at(start, length), literals: literals.clone() });
        }
    }
    (!tests.is_empty()).then_some(())?;

    let next = successors(code, bodies);
    let (mut cases, mut pending): (Vec<Option<Case>>, _) = (vec![None; code.operations.len()], vec![0]);
    cases[0] = Some(Case::default());
    while let Some(at) = pending.pop() {
        let mut case = cases[at as usize].clone()?;
        if let Some(test) = tests.get(&at) {
            let Some(both) = Test::both(&case, std::slice::from_ref(test)) else { continue };
            case = Rc::new(both);
        }
        budget.spend(1 + next.of(at).len())?;
        pending.extend(next.of(at).iter().filter(|to| widen(&mut cases[**to as usize], &case)));
    }

    let of_sites = of_sites(draft, code, &cases);
    let (flow, mut numbers) = (&mut draft.flow, FxHashMap::default());
    for (site, case) in flow.sites.iter_mut().zip(of_sites) {
        if let Some(case) = case.filter(|case| !case.is_empty()) {
            site.case = *numbers.entry(case).or_insert_with_key(|case| {
                flow.cases.push(case.to_vec());
                flow.cases.len() as u32 - 1
            });
        }
    }
    Some(())
}

/// For each operation, those that can follow it. A `PERFORM` leads both into its paragraphs and past them.
pub fn successors(code: &Code, bodies: &Bodies) -> Lists {
    let mut edges = Vec::new();
    for body in &bodies.all {
        edges.extend(
            body.edges.iter().map(|&(from, to)| (body.operations[from as usize], body.operations[to as usize])),
        );
    }
    for (operation, index) in code.operations.iter().zip(0..) {
        if let Control::Perform(range) = operation.control {
            edges.push((index, code.starts[range.first.index()]));
        }
    }
    edges.retain(|&(from, to)| from != NONE && to != NONE);
    Lists::new(code.operations.len(), edges.iter().copied())
}

/// For each site, what holds at all of its operations.
pub fn of_sites(draft: &Draft, code: &Code, cases: &[Option<Case>]) -> Vec<Option<Case>> {
    let mut of_sites: Vec<Option<Case>> = vec![None; draft.flow.sites.len()];
    for (operation, case) in code.operations.iter().zip(cases) {
        let site =
            draft.flow.values.get(operation.value as usize).and_then(|value| of_sites.get_mut(value.site as usize));
        site.zip(case.as_ref()).into_iter().for_each(|(site, case)| _ = widen(site, case));
    }
    of_sites
}

/// Makes a case hold for another way too, and tells whether that changed it.
pub fn widen(known: &mut Option<Case>, other: &Case) -> bool {
    let Some(case) = known else { return known.replace(other.clone()).is_none() };
    if case == other {
        return false;
    }
    let either = |test: &Test| {
        let mut literals =
            [&test.literals[..], &other.iter().find(|it| it.subject() == test.subject())?.literals].concat();
        tidy(&mut literals);
        (literals.len() <= MAX_LITERALS).then_some(Test { literals, ..*test })
    };
    let wider: Case = Rc::new(case.iter().filter_map(either).collect());
    std::mem::replace(case, wider) != *case
}
