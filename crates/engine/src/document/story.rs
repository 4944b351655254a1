//! Hands a file's rules to the telling of its steps, each with the requirement that states it.

use rustc_hash::FxHashMap;
use shallflow_artifacts::functions::Story;
use shallflow_artifacts::validation::{Class, Requirement, Verdict};
use shallflow_functions::{self as functions, Stated};
use shallflow_model::Text;

use super::Sources;
use crate::file::{Opened, Routine};

pub fn of(file: &Opened, requirements: &[Requirement], sources: &Sources) -> Story {
    let numbers: FxHashMap<&Text, u32> = requirements.iter().map(|requirement| &requirement.id).zip(0..).collect();
    let stated = |routine: &Routine| {
        let rules = &file.procedure(routine).code.rules;
        let mut stated: Vec<Stated> =
            rules.iter().map(|rule| rule.plumbing.map_or(Stated::Doubted, |_| Stated::Plumbing)).collect();
        let leaves = sources.answers.of_node(routine.key).map(|extracted| extracted.leaves());
        for leaf in leaves.iter().flat_map(|leaves| leaves.iter()) {
            let number = numbers[&leaf.name];
            let requirement = &requirements[number as usize];
            for &rule in leaf.rules.iter().filter(|_| requirement.verdict == Verdict::Entailed) {
                let known = &mut stated[rule as usize];
                if matches!(known, Stated::Doubted | Stated::Plumbing) {
                    *known =
                        if requirement.class == Class::Business { Stated::Plainly(number) } else { Stated::Plumbing };
                }
            }
        }
        stated
    };
    let mut wholes: Vec<&[Routine]> = file.routines.chunk_by(|one, next| one.owner == next.owner).collect();
    wholes.sort_by_key(|chunks| file.procedure(&chunks[0]).run_order);
    let whole = |chunks: &&[Routine]| {
        let mut rules = Vec::new();
        for chunk in *chunks {
            let procedure = file.procedure(chunk);
            let numbers = procedure.rule_numbers.iter().copied().chain(std::iter::repeat(0));
            rules.extend(numbers.zip(procedure.code.rules.iter().zip(stated(chunk))));
        }
        rules.sort_by_key(|(number, _)| *number);
        let first = file.procedure(&chunks[0]);
        let program = &file.routine(chunks[0].key).program;
        functions::Routine {
            program,
            symbol: &first.code.symbol,
            title: &first.code.title,
            inherited: &first.inherited,
            outline: first.outline.as_deref(),
            rules: rules.into_iter().map(|(_, rule)| rule).collect(),
        }
    };
    let mut routines: Vec<functions::Routine> = wholes.iter().map(whole).collect();
    let mut programs = FxHashMap::default();
    for routine in &file.routines {
        let next = programs.len();
        programs.entry(&routine.program).or_insert(next);
    }
    routines.sort_by_key(|routine| programs[routine.program]);
    functions::tell(&file.source.path, file.source.language, &routines, requirements)
}
