//! A program's data dictionary, its parameters and the faults that it reports.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use shallflow_flow::Mention;
use shallflow_model::{
    Action, DataItem, Expr, Interface, NameKind, NodeKey, Parameter, Procedure, Reading, Role, Text, tidy,
};
use shallflow_wording::{self as wording, named_values, state_values};

use super::data::Area;
use super::headings::Part;
use super::program::Program;
use super::usage::visit_used;

const MAX_ERRORS: usize = 24;

/// Where the code names an item.
#[derive(Default)]
struct Places {
    set_in: Vec<NodeKey>,
    used_in: Vec<NodeKey>,
    lines: Vec<(u32, u32)>,
}

fn places(program: &mut Program, mentions: &[Mention], routines: &[NodeKey]) -> BTreeMap<u32, Places> {
    let (mut named, headings) = (BTreeMap::<u32, Places>::new(), &program.outline.headings);
    for mention in mentions {
        let id = program.symbols.data.id(mention.item);
        program.symbols.field(id);
        let (places, line) = (named.entry(id).or_default(), &program.symbols.data.unit.lines[mention.line as usize]);
        // Only ENTRY statements part a paragraph.
        let first = program.outline.first_of(mention.paragraph) as usize;
        let parts =
            headings[first + 1..].iter().take_while(|next| next.part == Part::Entry && next.line <= mention.line);
        if mention.is_set { &mut places.set_in } else { &mut places.used_in }.push(routines[first + parts.count()]);
        places.lines.push((line.path, line.number));
    }
    // A named constant has no storage, and `LENGTH OF` reads none.
    for (routine, node) in program.flow.routines.iter().zip(routines) {
        let mut note = |value: &Expr| {
            let Expr::Field(field) = value else { return };
            let places = named.entry(field.id).or_default();
            places.used_in.extend(places.lines.is_empty().then_some(*node));
        };
        routine.body.iter().for_each(|statement| statement.visit(&mut |inner| visit_used(&inner.kind, &mut note)));
    }
    for Places { set_in, used_in, lines } in named.values_mut() {
        [set_in, used_in].into_iter().for_each(tidy);
        tidy(lines);
    }
    named
}

pub fn add(
    program: &mut Program,
    mentions: &[Mention],
    key: NodeKey,
    routines: &[NodeKey],
    errors: Vec<Text>,
    reading: &mut Reading,
) {
    let is_supplied = |id: &u32| {
        program.symbols.data.items[*id as usize].area == Area::Undefined && !program.symbols.fields.contains_key(id)
    };
    let commarea = program.symbols.data.find("DFHCOMMAREA").filter(|id| !is_supplied(id));
    let (named, symbols) = (places(program, mentions, routines), &program.symbols);

    let mut unknown: BTreeMap<&str, u32> = BTreeMap::new();
    let mut texts: FxHashSet<Text> = FxHashSet::default();
    let mut shared = |text: &str| {
        texts.get(text).cloned().unwrap_or_else(|| {
            let new = Text::from(text);
            texts.insert(new.clone());
            new
        })
    };
    for (id, Places { set_in, used_in, lines }) in named {
        let (data, field) = (&symbols.data, &symbols.fields[&id]);
        let naming = symbols.namings.get(&id);
        for part in naming.into_iter().flat_map(|naming| &naming.unknown) {
            *unknown.entry(part).or_default() += (set_in.len() + used_in.len()) as u32;
        }
        let item = &data.items[id as usize];
        if item.area == Area::Undefined || field.role == Role::ScreenAttribute {
            continue;
        }
        let states = data.children(id).filter(|child| data.items[*child as usize].is_condition()).map(|child| {
            let (state, glossary) = (&data.items[child as usize], symbols.context.glossary);
            let path = super::file_at(symbols.source, state.lines.start);
            let words = glossary.whole_name(NameKind::Code, path, state.name).map(Text::from);
            named_values(&words.unwrap_or_else(|| glossary.words(state.name)), &state_values(&state.values))
        });
        reading.data_items.push(DataItem {
            name: field.name.clone(),
            words: field.words.clone(),
            guess: naming.and_then(|naming| naming.guess.clone()),
            record: shared(data.items[data.record(id) as usize].name),
            data_type: if item.is_group { shared("group") } else { shared(&item.shape.words(item.usage)) },
            size: u32::try_from(item.shape.size).unwrap_or(u32::MAX),
            valid_values: field.constant.iter().map(wording::literal).chain(states).map(Text::from).collect(),
            definition: super::place(symbols.source, item.lines.start, item.lines.end - 1),
            set_in,
            used_in,
            lines,
        });
    }
    reading.unknown_abbreviations.extend(unknown.into_iter().map(|(part, uses)| (part.into(), uses)));

    let data = &symbols.data;
    let listed = program.exact.parameters.iter().map(|parameter| parameter.item).chain(program.exact.returning);
    let names = listed.filter_map(|item| data.unit[item].name.as_deref()).filter(|name| !name.starts_with("DFH"));
    let ids =
        names.filter_map(|name| data.named(name).find(|id| data.items[*id as usize].parent.is_none())).chain(commarea);
    let items = ids.map(|id| &symbols.data.items[id as usize]).filter(|item| item.area != Area::Working);
    let parameters = items.map(|item| Parameter {
        name: item.name.into(),
        is_read: symbols.uses.as_ref().is_some_and(|uses| uses.read.overlaps(item.storage)),
        is_written: symbols.uses.as_ref().is_some_and(|uses| uses.written.overlaps(item.storage)),
    });
    reading.interfaces.push(Interface { program: key, parameters: parameters.collect(), errors });
}

/// The abends, return codes and messages that some condition leads to.
pub fn errors(procedures: &[Procedure]) -> Vec<Text> {
    let mut errors: Vec<Text> = Vec::new();
    for rule in procedures.iter().flat_map(|procedure| &procedure.code.rules) {
        for action in &rule.actions {
            let is_error = match action {
                Action::Abort(_) => true,
                Action::Set { target: Expr::Field(field), value }
                    if value.literal().is_some() && !rule.when.is_always() =>
                {
                    &*field.name == "RETURN-CODE" || field.role == Role::Message && rule.plumbing.is_none()
                }
                _ => false,
            };
            let words = (is_error && errors.len() < MAX_ERRORS).then(|| Text::from(wording::action(action)));
            errors.extend(words.filter(|words| !errors.contains(words) && !words.starts_with("clear")));
        }
    }
    errors
}
