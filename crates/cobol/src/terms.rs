//! The names in a program's business rules, each with what the source shows of its meaning.

use std::collections::{BTreeMap, BTreeSet};

use shallflow_cobol_syntax::text::Expanded;
use shallflow_flow::Mention;
use shallflow_model::{Action, Cond, Expr, NameKind, Nameable, Plumbing, Procedure, Reading, Role, Rule, Text};

use super::comments;
use super::data::{Area, Item};
use super::naming::Namer;
use super::program::Program;
use super::registers::register;

const LINES_OF_A_PARAGRAPH: usize = 10;
const STEPS_OF_A_FUNCTION: usize = 24;

/// An item's entry on one line, as the compiler sees it.
pub fn definition(source: &Expanded, item: &Item) -> Text {
    let lines = item.lines.clone().filter(|line| !source.lines[*line as usize].is_comment);
    lines.map(|line| source.replaced_text(line)).collect::<Vec<_>>().join(" ").into()
}

fn has_name(text: &str, item: &Item) -> bool {
    !item.name.is_empty() && text.to_uppercase().contains(item.name)
}

pub fn add(program: &Program, procedures: &[Procedure], mentions: &[Mention], reading: &mut Reading) {
    let Some(namer) = program.symbols.namer() else { return };
    let (source, glossary) = (namer.source, namer.context.glossary);
    let (name, first_line) = (program.exact.name.trim(), program.exact.span.first);
    if program.id.index() == 0 {
        reading.title =
            glossary.whole_name(NameKind::Function, super::file_at(source, first_line), name).map(Text::from);
    }
    if !glossary.takes_proposals() {
        return;
    }
    let mut list = List { namer: &namer, terms: &mut reading.terms };
    let is_step = |rule: &Rule| matches!(rule.plumbing, None | Some(Plumbing::Sequencing));
    let steps = program.outline.headings.iter().zip(procedures).filter(|(heading, procedure)| {
        heading.name != super::headings::UNNAMED && procedure.code.rules.iter().any(is_step)
    });
    let rules = || procedures.iter().flat_map(|procedure| &procedure.code.rules).filter(|rule| rule.plumbing.is_none());
    if program.id.index() == 0 && rules().next().is_some() {
        let header = comments::of_program(source, name, first_line, program.exact.data_line);
        let titles: Vec<&str> = steps.clone().map(|(heading, _)| heading.name).take(STEPS_OF_A_FUNCTION).collect();
        let used = program.findings.accesses.iter().map(|(_, resource, how)| format!("{how:?} {}", resource.words));
        let used = Vec::from_iter(used.collect::<BTreeSet<_>>());
        let evidence = header.into_iter().chain([titles.join(" ").into(), used.join(", ").into()]);
        list.add(NameKind::Function, first_line, name, reading.title.as_deref().unwrap_or(name), "", evidence);
    }
    for (heading, Procedure { code, .. }) in steps {
        let lines = code.text.lines().skip(1).filter(|line| line.contains(char::is_alphabetic));
        let opening =
            lines.take(LINES_OF_A_PARAGRAPH).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ").into();
        let evidence = comments::of_paragraph(source, heading.line, heading.name).into_iter().chain([opening]);
        list.add(NameKind::Paragraph, heading.line, heading.name, &code.title, "", evidence);
    }
    // For each item, the first line that sets it and the first that uses it. A long statement's first may not show it.
    let mut uses: BTreeMap<(u32, bool), u32> = BTreeMap::new();
    for Mention { item, is_set, line, .. } in mentions {
        let shows = |id: &u32| has_name(&source.replaced_text(*line), &namer.data.items[*id as usize]);
        if let Some(id) = namer.data.known(*item).filter(|id| !uses.contains_key(&(*id, *is_set))).filter(shows) {
            uses.insert((id, *is_set), *line);
        }
    }
    for (id, words) in named_in(rules(), program, &namer) {
        let lines: BTreeSet<u32> = uses.range((id, false)..=(id, true)).map(|(_, line)| *line).collect();
        list.add_item(id, &words, lines.into_iter());
    }
}

/// The fields, records and 88-levels that some rules name, with their words.
fn named_in<'r>(rules: impl Iterator<Item = &'r Rule>, program: &Program, namer: &Namer) -> BTreeMap<u32, Text> {
    let (mut fields, mut named) = (BTreeSet::new(), BTreeMap::new());
    for rule in rules {
        let mut note = |value: &Expr| {
            fields.extend(value.field().filter(|field| field.role != Role::ScreenAttribute).map(|field| field.id));
        };
        rule.visit_values(&mut note);
        for condition in rule.given.iter().chain([&rule.when]) {
            condition.visit_values(&mut note);
            condition.visit_tests(&mut |test| {
                if let Cond::InState { state, .. } = test {
                    named.insert(state.id, state.words.clone());
                }
            });
        }
        for action in &rule.actions {
            if let Action::Mark { state, .. } = action {
                named.insert(state.id, state.words.clone());
            }
        }
    }
    for id in fields {
        let Some(naming) = program.symbols.namings.get(&id) else { continue };
        let record = namer.data.record(id);
        match namer.screen_field(id) {
            Some(own) => named.extend((record != id).then_some((id, own.words))),
            None => {
                let own = if naming.guess.is_some() { naming.words.clone() } else { namer.words(id).words.into() };
                named.insert(id, own);
                named.entry(record).or_insert_with(|| namer.words(record).words.into());
            }
        }
    }
    named
}

struct List<'l, 'n, 'a> {
    namer: &'l Namer<'n, 'a>,
    terms: &'l mut Vec<Nameable>,
}

impl List<'_, '_, '_> {
    fn add_item(&mut self, id: u32, words: &str, uses: impl Iterator<Item = u32>) {
        let (source, data) = (self.namer.source, self.namer.data);
        let Some(item) = data.items.get(id as usize) else { return };
        let (definition, mut uses) = (definition(source, item), uses.peekable());
        // A field of a missing copybook is known by its uses. What the compiler or CICS supplies has its words already.
        let is_known = if item.area == Area::Undefined { uses.peek().is_some() } else { has_name(&definition, item) };
        if !is_known || register(item.name).is_some() {
            return;
        }
        let parent = item.parent.map_or("", |parent| data.items[parent as usize].name);
        let above = source.lines[..item.lines.start as usize].last().filter(|line| line.is_comment);
        let comment = above.map(|line| source.line_text(line)).filter(|text| text.contains(char::is_alphabetic));
        let evidence = [definition]
            .into_iter()
            .chain((!parent.is_empty()).then(|| format!("in {parent}").into()))
            .chain(comment.map(|text| format!("*> {text}").into()))
            .chain(uses.map(|line| source.replaced_text(line).into()));
        match self.namer.map_field(id) {
            _ if item.is_condition() => self.add(NameKind::Code, item.lines.start, item.name, words, parent, evidence),
            // A screen field's input and output have one name.
            Some((_, field)) => {
                let words = words.trim_end_matches(" field");
                self.add(NameKind::Field, item.lines.start, &field.stem, words, "", evidence);
            }
            _ => self.add(NameKind::Field, item.lines.start, item.name, words, "", evidence),
        }
    }

    fn add(
        &mut self,
        kind: NameKind,
        line: u32,
        name: &str,
        words: &str,
        owner: &str,
        evidence: impl Iterator<Item = Text>,
    ) {
        let (path, glossary) = (super::file_at(self.namer.source, line), self.namer.context.glossary);
        let known = glossary.terms_in(name).into_iter().map(|(part, words)| format!("{part} means {words}").into());
        let evidence = match glossary.settles(kind, path, name) {
            true => Vec::new(),
            false => evidence.chain(known).filter(|text: &Text| !text.is_empty()).collect(),
        };
        let (file, name, words, owner) = (Nameable::file_of(path).into(), name.into(), words.into(), owner.into());
        self.terms.push(Nameable { kind, file, name, words, owner, evidence });
    }
}
