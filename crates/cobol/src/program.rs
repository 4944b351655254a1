//! One program, from its exact form to the form that the analysis reads.

use shallflow_analysis::ir::{self, Definition, Routine, Statement};
use shallflow_cobol_syntax::text::Expanded;
use shallflow_exact::{self as exact, ProgramId, Unit};
use shallflow_model::{LineMap, NameKind};

use super::Context;
use super::data::{Area, Data, Owned};
use super::headings::{Heading, Outline, Part, UNNAMED};
use super::procedure::{Findings, Reader};
use super::symbols::Symbols;

const MAX_OUTER_PROGRAMS: usize = 16;

pub struct Program<'a> {
    pub id: ProgramId,
    pub exact: &'a exact::Program,
    pub symbols: Symbols<'a>,
    pub outline: Outline<'a>,
    pub findings: Findings,
    pub flow: ir::Program,
    pub end_flags: Vec<shallflow_analysis::EndFlag>,
}

impl<'a> Program<'a> {
    pub fn read(
        source: &'a Expanded,
        unit: &'a Unit,
        owned: &'a Owned,
        id: ProgramId,
        context: &'a Context<'a>,
    ) -> Self {
        let exact = &unit[id];
        // A contained program sees the GLOBAL files of those around it.
        let outer = std::iter::successors(exact.parent, |parent| unit[*parent].parent).take(MAX_OUTER_PROGRAMS);
        let global =
            outer.flat_map(|outer| &owned.files[outer.index()]).filter(|file| unit[unit[**file].area].is_global);
        let files: Vec<_> = owned.files[id.index()].iter().chain(global).copied().collect();
        let outline = Outline::of(exact);
        let mut symbols = Symbols::new(Data::new(unit, source, owned, id), source, context);

        let (bodies, mut first) = Reader::read(&mut symbols, exact, &outline, &files);
        bodies.iter().for_each(|body| first.uses.note(body));
        let data = &symbols.data;
        let statuses =
            ["SQLCODE", "SQLSTATE", "EIBRESP", "EIBRESP2", "DIBSTAT"].into_iter().flat_map(|name| data.named(name));
        statuses.for_each(|id| first.uses.statuses.insert(data.items[id as usize].storage));
        symbols.learn(first.uses, exact.span, &outline, &bodies);
        let (bodies, mut findings) = Reader::read(&mut symbols, exact, &outline, &files);
        let routines =
            outline.headings.iter().zip(bodies).map(|(heading, body)| routine(heading, body, &outline, &symbols));
        let starts = (0..outline.headings.len() as u32)
            .filter(|at| *at == outline.start || outline.headings[*at as usize].part == Part::Entry);
        let mut flow = ir::Program {
            routines: routines.collect(),
            definitions: definitions(&symbols),
            entries: starts.map(|start| outline.onwards(start)).collect(),
            handlers: std::mem::take(&mut findings.handlers),
        };
        // A paragraph that does nothing at all is in the ledger as a whole.
        for (index, lines) in std::mem::take(&mut findings.idle) {
            let routine = &mut flow.routines[index as usize];
            routine.idle.extend((!routine.body.is_empty()).then_some(lines));
        }
        let end_flags = shallflow_analysis::name_file_ends(&mut flow);
        super::chores::mark(&mut flow.routines, &symbols);
        Self { id, exact, symbols, outline, findings, flow, end_flags }
    }
}

fn routine(heading: &Heading, mut body: Vec<Statement>, outline: &Outline, symbols: &Symbols) -> Routine {
    let (source, glossary) = (symbols.source, symbols.context.glossary);
    let (mut text, mut line_map) = (String::new(), LineMap::default());
    for (index, line) in (heading.line..).zip(&source.lines[heading.line as usize..=heading.last_line as usize]) {
        line_map.push(&source.files[line.file as usize], line.number);
        let words = if line.file == 0 { source.line_text(line).into() } else { source.replaced_text(index) };
        text.extend([if line.is_comment { "*> " } else { "" }, &words, "\n"]);
    }
    // A paragraph that is named `010` or `START` says less than its section does.
    let title = |heading: &Heading| {
        symbols.title(if glossary.defines(heading.name) {
            heading.name
        } else {
            source.spelling(heading.line, heading.name)
        })
    };
    let own = title(heading);
    let is_code = !own.contains(char::is_lowercase)
        || own.split(' ').count() == 2 && own.ends_with('0') && !glossary.read(heading.name).unknown.is_empty();
    let is_vague = is_code || matches!(&*own, "start" | "begin" | "entry" | "main");
    let title = match heading.section.map(|section| &outline.headings[section as usize]) {
        _ if heading.name == UNNAMED => "main line".into(),
        _ if let Some(words) =
            glossary.whole_name(NameKind::Paragraph, super::file_at(source, heading.line), heading.name) =>
        {
            words.into()
        }
        Some(section) if is_vague => title(section),
        _ => own,
    };
    symbols.tables.fold_moves(&symbols.data, heading.line, &mut body);
    Routine { symbol: heading.name.into(), title, text, line_map, body, idle: Vec::new(), plumbing: None }
}

/// The definitions of the items that the code names.
fn definitions(symbols: &Symbols) -> Vec<Option<Definition>> {
    let (source, mut definitions) = (symbols.source, vec![None; symbols.data.items.len()]);
    for id in symbols.fields.keys().chain(symbols.states.keys()) {
        let item = &symbols.data.items[*id as usize];
        if item.area != Area::Undefined {
            let place = super::place(source, item.lines.start, item.lines.end - 1);
            definitions[*id as usize] =
                Some(Definition { place, text: super::terms::definition(source, item), start: symbols.start(*id) });
        }
    }
    definitions
}
