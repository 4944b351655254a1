//! One program, from its divisions to the form that the analysis reads.

use shallflow_analysis::ir::{self, Definition, Routine, Statement};
use shallflow_cobol_syntax::text::Expanded;
use shallflow_model::LineMap;

use super::Context;
use super::cursor::keyword;
use super::data::{Area, Data};
use super::environment::Environment;
use super::outline::{Divisions, Heading, Outline, Part, UNNAMED};
use super::procedure::{Findings, Parser, cursors};
use super::symbols::Symbols;

pub struct Program<'a> {
    pub symbols: Symbols<'a>,
    pub outline: Outline<'a>,
    pub findings: Findings,
    pub flow: ir::Program,
}

impl<'a> Program<'a> {
    pub fn read(source: &'a Expanded, programs: &[Divisions<'a>], index: usize, context: &'a Context<'a>) -> Self {
        let own = &programs[index];
        let (mut data, mut environment) = (Data::default(), Environment::default());
        // A contained program sees the GLOBAL items of those around it.
        let has_globals = |outer: &&Divisions| outer.data.iter().any(|token| keyword(token) == "GLOBAL");
        let outer = std::iter::successors(own.parent, |parent| programs[*parent].parent).take(MAX_OUTER_PROGRAMS);
        let visible: Vec<&Divisions> =
            [own].into_iter().chain(outer.map(|parent| &programs[parent]).filter(has_globals)).collect();
        for divisions in visible.into_iter().rev() {
            data.read(divisions.data, source.decimal_comma);
            environment.read(divisions.environment);
        }
        let outermost = std::iter::successors(own.parent, |parent| programs[*parent].parent).last();
        if let Some(outermost) = outermost {
            let mut outer = Environment::default();
            outer.read(programs[outermost].environment);
            environment.functions.extend(outer.functions);
        }
        let (outline, cursors) = (Outline::of(own.procedure), cursors(own.all));
        let mut symbols = Symbols::new(data, source, context);

        let (bodies, mut first) = Parser::parse(&mut symbols, &outline, &environment, &cursors);
        bodies.iter().for_each(|body| first.uses.note(body));
        let data = &symbols.data;
        let statuses =
            ["SQLCODE", "SQLSTATE", "EIBRESP", "EIBRESP2", "DIBSTAT"].into_iter().flat_map(|name| data.named(name));
        statuses.for_each(|id| first.uses.statuses.insert(data.items[id as usize].storage));
        symbols.learn(first.uses);
        let (bodies, mut findings) = Parser::parse(&mut symbols, &outline, &environment, &cursors);

        findings
            .gaps
            .extend(symbols.data.unread.iter().map(|line| (*line, "this data entry is not understood".to_owned())));
        // With a copybook missing, its gap already explains the names that have no definition.
        let is_declared = |name: &str| own.environment.iter().chain(own.data).any(|token| token.text == name);
        for (line, id) in first.undefined.into_iter().filter(|_| source.gaps.is_empty()).take(MAX_UNDEFINED) {
            let name = symbols.data.items[id as usize].name;
            if !super::registers::is_supplied(name) && !is_declared(name) {
                findings.gaps.push((line, format!("{name} is not defined")));
            }
        }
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
        shallflow_analysis::name_file_ends(&mut flow);
        super::chores::mark(&mut flow.routines, &symbols);
        Self { symbols, outline, findings, flow }
    }
}

const MAX_OUTER_PROGRAMS: usize = 16;
const MAX_UNDEFINED: usize = 200;

fn routine(heading: &Heading, body: Vec<Statement>, outline: &Outline, symbols: &Symbols) -> Routine {
    let (source, glossary) = (symbols.source, symbols.context.glossary);
    let (mut text, mut line_map) = (String::new(), LineMap::default());
    for line in &source.lines[heading.line as usize..=heading.last_line() as usize] {
        line_map.push(&source.files[line.file as usize], line.number);
        text.extend([if line.is_comment { "*> " } else { "" }, source.line_text(line), "\n"]);
    }
    // A paragraph that is named `010` or `START` says less than its section does.
    let title = |heading: &Heading| {
        glossary.title(if glossary.defines(heading.name) {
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
        Some(section) if is_vague => title(section),
        _ => own,
    };
    Routine { symbol: heading.name.into(), title, text, line_map, body, plumbing: None }
}

/// The definitions of the items that the code names.
fn definitions(symbols: &Symbols) -> Vec<Option<Definition>> {
    let (source, mut definitions) = (symbols.source, vec![None; symbols.data.items.len()]);
    for id in symbols.fields.keys().chain(symbols.states.keys()) {
        let item = &symbols.data.items[*id as usize];
        if item.area != Area::Undefined {
            let lines =
                source.lines[item.lines.start as usize..item.lines.end as usize].iter().filter(|line| !line.is_comment);
            let words: Vec<&str> = lines.map(|line| source.line_text(line)).collect();
            let place = super::place(source, item.lines.start, item.lines.end - 1);
            definitions[*id as usize] = Some(Definition { place, text: words.join(" ").into() });
        }
    }
    definitions
}
