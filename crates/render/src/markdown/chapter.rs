//! A subsystem's chapters. Each tells one trigger's functions: what they take and change, their refusals and their steps.

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::{Block, Chapter, Faults, Function, Lead, Start, Story};
use shallflow_model::Text;
use shallflow_wording::brief;
use shallflow_wording::phrases::{as_clause, capitalised, count, joined, list, list_of_at_most};

use super::escape::{Inert, inert};
use super::page::Page;
use super::refusals::Refusals;
use super::series;
use super::steps::{Steps, Told};
use super::summaries;
use super::versions::Likeness;

/// `validation.json` holds the whole of a longer list.
const MOST_NAMES: usize = 24;
const FEW_NAMES: usize = 3;
/// A header that is longer than the name by fewer characters adds nothing to it.
const LEAST_NEWS: usize = 20;

/// What stands before a subsystem's chapters.
pub fn write_opening<'a>(page: &mut Page<'a>, index: usize) {
    let layout = page.layout;
    page.heading(2, &layout.subsystem_headings[index]);
    summaries::write(page, &summaries::written(&layout.outline.subsystems[index].reductions));
}

pub fn write<'a>(page: &mut Page<'a>, index: usize) {
    let (layout, validation) = (page.layout, page.layout.outline.validation);
    let chapter = &validation.chapters[index];
    let functions = &validation.functions[chapter.function..=chapter.function + chapter.choices.len()];
    let newer = layout.chapters.later_versions(validation, index).next();
    let later = Vec::from_iter(layout.chapters.later_versions(validation, index).map(|it| &validation.chapters[it]));
    let likeness = Likeness::new(later.first().copied(), later.iter().skip(1).last().copied());
    let told: Vec<Told> = chapter.stories.iter().map(|story| Told::new(layout.outline, story)).collect();
    let refusals = Refusals::new(&told, functions, &likeness, &chapter.causes);
    let choices = chapter.choices.iter().zip(&functions[1..]).map(|((story, block), function)| {
        (&told[*story].story.blocks[*block as usize], label(&functions[0], function))
    });
    let steps = Steps { refusals: &refusals, likeness: &likeness, choices: choices.collect() };

    page.heading(3, &layout.chapters.headings[index]);
    write_facts(page, chapter, &functions[0], newer);
    refusals.write(page, 0, &told);
    let mut is_written = vec![false; told.len()];
    let mut write_story = |page: &mut Page<'a>, at: usize| {
        if !std::mem::replace(&mut is_written[at], true) {
            write_blocks(page, &told[at], at > 0, &steps);
        }
    };
    let main = chapter.choices.first().map_or(0, |(story, _)| *story);
    (0..=main).for_each(|at| write_story(page, at));
    for (number, ((story, block), function)) in (1..).zip(chapter.choices.iter().zip(&functions[1..])) {
        let block = &told[*story].story.blocks[*block as usize];
        page.heading(4, label(&functions[0], function));
        if let Start::Choice(choice) = &block.start
            && !function.name.ends_with(&*choice.test)
        {
            page.paragraph(format_args!("When {}.", Inert(&choice.test)));
        }
        summaries::write(page, &layout.summaries.of_choice(function));
        write_data(page, chapter, function);
        refusals.write(page, number, &told);
        page.paragraph("The system shall:");
        steps.write(page, &told[*story], &block.lines);
        super::examples::write(page, function);
        let is_called =
            |at: &usize| told[*at].story.blocks.first().is_some_and(|block| function.programs.contains(&block.program));
        (0..told.len()).filter(is_called).for_each(|at| write_story(page, at));
    }
    (0..told.len()).for_each(|at| write_story(page, at));
    if chapter.choices.is_empty() {
        super::examples::write(page, &functions[0]);
    }
    write_lists(page, &told);
    super::tables::write_used(page, chapter);
    write_faults(page, told.iter().map(|told| &told.story.faults));
    likeness.write_counterparts(page, &told, &later);
}

/// A choice's name, within the chapter of its whole.
pub fn label<'f>(whole: &Function, choice: &'f Function) -> &'f str {
    choice.name.strip_prefix(&*whole.name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&choice.name)
}

/// The long lists of values that the steps only name.
fn write_lists(page: &mut Page, told: &[Told]) {
    let mut seen = FxHashSet::default();
    for line in told.iter().flat_map(|told| &told.story.blocks).flat_map(|block| &block.lines) {
        line.visit(&mut |inner| {
            for lead in &inner.reach.0 {
                match lead {
                    Lead::List(state) if seen.insert(&**state) => {
                        page.paragraph(format_args!(
                            "**The list {}**: {}.",
                            Inert(&state.name),
                            Inert(brief::listed_values(state))
                        ));
                    }
                    _ => {}
                }
            }
        });
    }
}

fn write_facts<'a>(page: &mut Page<'a>, chapter: &'a Chapter, function: &Function, newer: Option<usize>) {
    let (layout, outline) = (page.layout, page.layout.outline);
    let sources = list(chapter.stories.iter().map(|story| page.cite(&story.file_path, 0, 0)));
    page.paragraph(format_args!("{}. Source: {sources}.", Inert(&function.trigger)));
    let files = || {
        chapter.stories.iter().filter_map(|story| outline.file_index(&story.file_path)).map(|file| &outline.files[file])
    };
    let header = files().next().and_then(|file| file.summary.description.as_deref());
    if let Some(header) = header.filter(|header| header.len() > function.name.len() + LEAST_NEWS) {
        page.paragraph(format_args!("Its header says: {}", Inert(header)));
    }
    summaries::write(page, &summaries::of_chapter(outline, chapter));
    if let Some(newer) = newer {
        page.paragraph(format_args!(
            "It is a near copy of {}. What is the same there is only named here.",
            page.link_to_chapter(newer)
        ));
    }
    let unaccounted: usize = files().map(|file| file.totals.decisions.unaccounted).sum();
    if unaccounted > 0 {
        page.paragraph(format_args!(
            "**{} not accounted for**, so steps may be missing.",
            count(unaccounted, "decision")
        ));
    }
    for (_, steps) in files().flat_map(|file| &file.entry_points).filter(|(_, steps)| !steps.is_empty()) {
        super::jobs::write_steps(page, steps);
    }
    super::schedule::write_runs(page, &function.file_path);
    write_data(page, chapter, function);
    let others = function.uses.iter().map(|id| page.link_to_chapter(layout.chapters.of_function[&**id]));
    let others = list_of_at_most(MOST_NAMES, others);
    if !others.is_empty() {
        page.paragraph(format_args!("**Leads to** {others}."));
    }
}

fn write_data(page: &mut Page, chapter: &Chapter, function: &Function) {
    // A choice has the words alone, since its chapter opens with both.
    let stores = |names: &[Text], known: &[Text]| {
        let named = names.iter().map(|name| match chapter.store_words.get(name) {
            Some(words)
                if function.part_of.is_some()
                    || known.contains(name)
                    || words.to_uppercase().replace(' ', "_").starts_with(&**name) =>
            {
                format!("the {words}")
            }
            Some(words) if words.ends_with(&format!("({name})")) => format!("the {words}"),
            Some(words) if let Some(open) = words.strip_suffix(')') => format!("the {open}, {name})"),
            Some(words) => format!("the {words} ({name})"),
            None => name.to_string(),
        });
        inert(list_of_at_most(MOST_NAMES, named))
    };
    let names = |names: &[Text]| inert(list_of_at_most(6 * MOST_NAMES, names));
    let takes = Vec::from_iter(
        function.takes.iter().take(MOST_NAMES * MOST_NAMES).map(|words| words.strip_suffix(" field").unwrap_or(words)),
    );
    let rest = function.takes[takes.len()..].iter().cloned();
    let takes: Vec<Text> = series::folded_names(&takes).into_iter().map(Text::from).chain(rest).collect();
    let whole = &page.layout.outline.validation.functions[chapter.function];
    let takes = match function.part_of.is_some() && takes.len() > FEW_NAMES && function.takes == whole.takes {
        true => vec!["all of the above".into()],
        false => takes,
    };
    let contents = &page.layout.chapters;
    let validation = page.layout.outline.validation;
    let newer = function
        .version_of
        .as_ref()
        .map(|id| &validation.functions[validation.chapters[contents.of_function[&**id]].function]);
    let (takes, gives) = match newer {
        Some(newer) => (against(&function.takes, &newer.takes), against(&function.gives, &newer.gives)),
        None => (names(&takes), names(&function.gives)),
    };
    let facts = [
        ("Takes", takes),
        ("Gives", gives),
        ("Reads", stores(&function.reads, &[])),
        ("Changes", stores(&function.changes, &function.reads)),
    ];
    let facts = facts.iter().filter(|(_, names)| !names.is_empty()).map(|(verb, names)| format!("**{verb}** {names}."));
    let text = facts.collect::<Vec<_>>().join("\n");
    if !text.is_empty() {
        page.paragraph(text);
    }
}

/// Some names, by how they differ from those of the next version.
fn against(own: &[Text], newer: &[Text]) -> String {
    let only = |these: &[Text], those: &[Text]| {
        let those: FxHashSet<&Text> = those.iter().collect();
        inert(list_of_at_most(3 * MOST_NAMES, these.iter().filter(|name| !those.contains(name))))
    };
    let (more, fewer) = (only(own, newer), only(newer, own));
    if own.is_empty() || newer.is_empty() {
        return more;
    }
    let changes = [("; also ", more), ("; not ", fewer)].into_iter().filter(|(_, names)| !names.is_empty());
    changes.fold("the same".to_owned(), |text, (opening, names)| text + opening + &names)
}

/// All of a story but its choices.
fn write_blocks(page: &mut Page, told: &Told, is_called: bool, steps: &Steps) {
    let Story { blocks, .. } = &*told.story;
    let is_own = |block: &&Block| !matches!(block.start, Start::Choice(_)) && !block.is_constraints();
    super::constraints::write(page, std::slice::from_ref(told));
    let entries = blocks.iter().filter(|block| block.start == Start::Entry).count();
    let mut program = None;
    for block in blocks.iter().filter(is_own) {
        let is_new = program.replace(&block.program) != Some(&block.program);
        if is_new && (is_called || blocks[0].program != block.program) {
            page.heading(4, &format!("Program {}", block.program));
        }
        let title = Inert(capitalised(&block.title));
        match &block.start {
            Start::Entry if is_new && (entries == 1 || told.is_cobol) => page.paragraph("The system shall:"),
            Start::Provided(conditions) if !conditions.is_empty() => {
                let clauses: Vec<String> = conditions.iter().map(|sentence| as_clause(sentence)).collect();
                page.paragraph(format_args!("**{title}**, provided that {}", Inert(clauses.join("; and "))));
            }
            _ => page.paragraph(format_args!("**{title}**")),
        }
        steps.write(page, told, &block.lines);
    }
}

fn write_faults<'f>(page: &mut Page, faults: impl Iterator<Item = &'f Faults> + Clone) {
    let kinds = [
        (faults.clone().any(|faults| faults.reports), "reports it"),
        (faults.clone().any(|faults| faults.undoes), "undoes its changes"),
        (faults.clone().any(|faults| faults.aborts), "ends abnormally"),
    ];
    let seen = kinds.iter().filter(|(holds, _)| *holds).map(|(_, words)| (*words).to_owned());
    let mut said = FxHashSet::default();
    let codes = faults.flat_map(|faults| &faults.codes).filter(|code| said.insert(*code)).map(inert);
    let responses = Vec::from_iter(seen.chain(codes));
    let is_plain = responses.iter().all(|words| !words.contains(" or "));
    let responses = joined(responses, if is_plain { " or " } else { ", or " });
    if !responses.is_empty() {
        page.paragraph(format_args!("**On a technical fault** it {responses}."));
    }
}
