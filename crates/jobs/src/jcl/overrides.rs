//! Gives each DD statement to its step: as a new one, as part of a concatenation, or as an override.

use std::ops::Range;

use super::step::{Allocation, Dd, Step};

/// The steps of the last EXEC statement, and how far its DD statements have come.
#[derive(Default)]
pub struct Target {
    steps: Range<usize>,
    step: usize,
    /// The index of the last DD, and of its last part.
    last: Option<(usize, usize)>,
}

impl Target {
    pub fn new(steps: Range<usize>) -> Self {
        Self { step: steps.start, steps, last: None }
    }
}

/// Returns what is wrong with the statement, if it has no place.
pub fn allocate(steps: &mut [Step], target: &mut Target, name: &str, mut allocation: Allocation) -> Option<String> {
    let (step_name, name) = name.rsplit_once('.').unwrap_or(("", name));
    if target.steps.is_empty() {
        return None;
    }
    if !step_name.is_empty() {
        let is_meant = |index: &usize| steps[*index].is_named(step_name) || steps[*index].missing_procedure.is_some();
        let Some(step) = target.steps.clone().find(is_meant) else {
            target.last = None;
            return Some(format!("DD {name} was left out: the procedure has no step {step_name}"));
        };
        target.step = step;
    }
    if let Some(original) = allocation.data_set().and_then(|name| referred_to(name, &steps[..=target.step])) {
        allocation.operands.0.push(("DSN".into(), original));
    }
    let dds = &mut steps[target.step].dds;
    let (dd, part) = match dds.iter().position(|dd| dd.name == name) {
        _ if name.is_empty() => target.last.map(|(dd, part)| (dd, part + 1))?,
        Some(dd) => (dd, 0),
        None => {
            dds.push(Dd { name: name.to_owned(), parts: Vec::new() });
            (dds.len() - 1, 0)
        }
    };
    match dds[dd].parts.get_mut(part) {
        Some(original) => original.override_with(allocation),
        None => dds[dd].parts.push(allocation),
    }
    target.last = Some((dd, part));
    None
}

/// The data set that `*.STEP.DD` means in the last of `steps`.
pub fn referred_to(reference: &str, steps: &[Step]) -> Option<String> {
    let reference = reference.strip_prefix("*.")?;
    let (step, dd) = match reference.rsplit_once('.') {
        Some((step, dd)) => (steps.iter().rev().find(|known| known.is_named(step))?, dd),
        None => (steps.last()?, reference),
    };
    step.dd(dd)?.parts.first()?.data_set().map(str::to_owned)
}
