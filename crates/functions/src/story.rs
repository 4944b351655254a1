//! One file's routines as blocks of lines.

use shallflow_artifacts::functions::{Block, Line, LineKind, Start, Story};
use shallflow_artifacts::validation::{Class, Requirement, Verdict};
use shallflow_model::{Action, Cobol, Cond, Language, ResourceKind, Text, tidy};
use shallflow_wording as wording;

use super::lines::{Place, Teller, Wanted};
use super::recent::Recent;
use super::{Routine, Stated, choices, faults};

/// `routines` are in the order in which they run, and `requirements` are all those of the file.
pub fn tell(file_path: &Text, language: Language, routines: &[Routine], requirements: &[Requirement]) -> Story {
    let mut blocks = Vec::new();
    // Only the paragraphs of one COBOL program lead to one another.
    let is_one_program = |one: &Routine, next: &Routine| language == Language::Cobol && one.program == next.program;
    for program in routines.chunk_by(is_one_program) {
        let mut teller = Teller::new(program, requirements, blocks.len() as u32);
        let is_entry = |index: &usize| program[*index].outline.is_some_and(|outline| outline.is_entry);
        let (entries, others): (Vec<usize>, Vec<usize>) = (0..program.len()).partition(is_entry);
        let mut done = 0;
        for root in entries.into_iter().chain(others) {
            let has_rules = program[root].rules.iter().any(|(_, stated)| number(*stated).is_some());
            if teller.is_told[root] || !has_rules && (!is_entry(&root) || language != Language::Cobol) {
                continue;
            }
            teller.seeks_dispatch = language == Language::Cobol && is_entry(&root);
            teller.block_of(root);
            let first = done;
            while done < teller.wanted.len() {
                let start = match () {
                    () if done > first => Start::Step,
                    () if is_entry(&root) => Start::Entry,
                    () => Start::Provided(sentences(program[root].inherited)),
                };
                let mut told = block(&mut teller, done, start);
                told.lines.splice(..0, (done == 0).then(|| teller.starts()).flatten());
                blocks.push(told);
                done += 1;
            }
        }
        // Nothing is left out, whatever the outlines hold.
        blocks.extend((0..program.len()).filter_map(|routine| remainder(&mut teller, routine)));
    }
    blocks.extend(further_claims(&blocks, requirements));
    let actions = routines.iter().flat_map(|routine| &routine.rules).flat_map(|(rule, _)| &rule.actions);
    let has_screen = actions.clone().any(|action| match action {
        Action::Transfer(transfer) => transfer.resource.kind == ResourceKind::Map,
        other => matches!(other, Action::Phrase(shown) if shown.is(Cobol::ShowScreen)),
    });
    let mut assigned = Vec::from_iter(actions.filter_map(|action| Some(action.target()?.field()?.name.clone())));
    tidy(&mut assigned);
    Story {
        has_screen,
        assigned,
        file_path: file_path.clone(),
        ids: requirements.iter().map(|requirement| requirement.id.clone()).collect(),
        blocks,
        faults: faults::of(routines),
    }
}

fn number(stated: Stated) -> Option<u32> {
    if let Stated::Plainly(number) = stated { Some(number) } else { None }
}

fn sentences(conditions: &[Cond]) -> Vec<Text> {
    wording::preconditions(conditions).into_iter().map(Text::from).collect()
}

fn block(teller: &mut Teller, index: usize, start: Start) -> Block {
    teller.recent = Recent::default();
    let (routine, start, lines) = match teller.wanted[index] {
        Wanted::Routine(routine) if teller.routines[routine].outline.is_none() => {
            (routine, start, one_by_one(teller, routine))
        }
        Wanted::Routine(routine) => (routine, start, teller.routine(Place::start_of(routine))),
        Wanted::Choice(routine, test, body) => {
            teller.selected_by = Some(test);
            let lines = teller.lines(body, Place::start_of(routine));
            teller.selected_by = None;
            (routine, Start::Choice(choices::describe(teller, test, body)), lines)
        }
    };
    Block { program: teller.routines[routine].program.clone(), title: teller.titles[routine].clone(), start, lines }
}

/// The requirements of a routine that no line states yet, each in its own sentence under its own preconditions.
fn one_by_one(teller: &mut Teller, routine: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for (index, (rule, stated)) in (0..).zip(&teller.routines[routine].rules) {
        if number(*stated).is_some_and(|number| !teller.cited.contains(&number)) {
            let line = teller.statement(routine, index);
            lines.push(match Cond::all(rule.given.iter().cloned()) {
                given if given.is_always() => line,
                given => Line::new(
                    LineKind::Choice,
                    "",
                    vec![Line::new(LineKind::Case, wording::clause(&given), vec![line])],
                ),
            });
        }
    }
    lines
}

fn remainder(teller: &mut Teller, routine: usize) -> Option<Block> {
    let lines = Some(one_by_one(teller, routine)).filter(|lines| !lines.is_empty())?;
    let Routine { program, title, inherited, .. } = teller.routines[routine];
    Some(Block { program: program.clone(), title: title.clone(), start: Start::Provided(sentences(inherited)), lines })
}

/// A model may say several things of one rule, and only the first stands in that rule's place.
fn further_claims(blocks: &[Block], requirements: &[Requirement]) -> Vec<Block> {
    let mut is_told = vec![false; requirements.len()];
    for line in blocks.iter().flat_map(|block| &block.lines) {
        line.visit(&mut |inner| inner.rules.iter().for_each(|rule| is_told[*rule as usize] = true));
    }
    let holds = |claim: &Requirement| claim.class == Class::Business && claim.verdict == Verdict::Entailed;
    let further = (0..).zip(requirements).filter(|(number, claim)| !is_told[*number as usize] && holds(claim));
    let alone = |(number, claim): (u32, &Requirement)| Block {
        program: claim.program.clone(),
        title: claim.title.clone(),
        start: Start::Provided(claim.preconditions.clone()),
        lines: vec![Line {
            rules: vec![number],
            ..Line::new(LineKind::Statement, claim.statement.clone(), Vec::new())
        }],
    };
    further.map(alone).collect()
}
