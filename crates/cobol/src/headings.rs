//! A program's paragraphs as the routines of the analysis.

use shallflow_analysis::ir::Range;
use shallflow_exact::{Action, Exit, ParagraphId, Procedure, Program, Span, Statement};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Section,
    Paragraph,
    /// What follows an ENTRY statement.
    Entry,
    /// Where EXIT SECTION leads. It has no text.
    SectionEnd,
}

pub struct Heading<'a> {
    pub name: &'a str,
    pub part: Part,
    pub line: u32,
    pub last_line: u32,
    pub sentences: Vec<&'a [Statement]>,
    pub section: Option<u32>,
    /// The last routine that a PERFORM of this one covers.
    pub last: u32,
}

/// The name of statements that stand before any paragraph.
pub const UNNAMED: &str = "PROCEDURE-DIVISION";

#[derive(Default)]
pub struct Outline<'a> {
    pub headings: Vec<Heading<'a>>,
    /// The first routine after the declaratives.
    pub start: u32,
    /// The first and the last routine of each paragraph.
    paragraphs: Vec<Range>,
}

impl<'a> Outline<'a> {
    pub fn of(program: &'a Program) -> Self {
        let (mut outline, mut exits_section) = (Self::default(), false);
        for (index, paragraph) in program.paragraphs.iter().enumerate() {
            let first = outline.headings.len() as u32;
            let is_section = paragraph.section.is_some_and(|section| section.index() == index);
            let section = paragraph.section.map(|id| outline.paragraphs.get(id.index()).map_or(first, |its| its.first));
            let part = if is_section { Part::Section } else { Part::Paragraph };
            outline.add(paragraph.name.as_deref().unwrap_or(UNNAMED), part, paragraph.span, section);
            // The text of a missing member has its gap, and no line.
            let is_there =
                |sentence: &&Vec<Statement>| sentence.first().is_none_or(|first| first.written.verb != "COPY");
            for sentence in paragraph.sentences.iter().filter(is_there) {
                outline.add_sentence(sentence, paragraph.span.last, section);
                exits_section |= section.is_some() && has_exit_section(sentence);
            }
            let last = outline.headings.len() as u32 - 1;
            outline.paragraphs.push(Range { first, last });
            outline.headings[first as usize].last = last;
            let ends = program.paragraphs.get(index + 1).is_none_or(|next| next.section != paragraph.section);
            if let Some(section) = section.filter(|_| ends) {
                if std::mem::take(&mut exits_section) {
                    let (name, line) = (outline.headings[section as usize].name, outline.headings[last as usize].line);
                    outline.add(name, Part::SectionEnd, Span { first: line, last: line }, Some(section));
                }
                outline.headings[section as usize].last = outline.headings.len() as u32 - 1;
            }
        }
        let start = outline.paragraphs.get(program.start as usize);
        outline.start = start.map_or(outline.headings.len() as u32, |range| range.first);
        outline
    }

    fn add(&mut self, name: &'a str, part: Part, span: Span, section: Option<u32>) {
        let (last, sentences) = (self.headings.len() as u32, Vec::new());
        self.headings.push(Heading { name, part, line: span.first, last_line: span.last, sentences, section, last });
    }

    fn add_sentence(&mut self, sentence: &'a [Statement], last_line: u32, section: Option<u32>) {
        for run in sentence.chunk_by(|_, next| !matches!(next.action, Action::Entry { .. })) {
            if let (Action::Entry { name, .. }, Some(before)) = (&run[0].action, self.headings.last_mut()) {
                let ended = before.sentences.last().and_then(|sentence| sentence.last());
                before.last_line = ended.map_or(before.line, |statement| statement.span.last);
                if before.name == UNNAMED && ended.is_none() {
                    self.headings.pop();
                }
                self.add(name.trim(), Part::Entry, Span { first: run[0].span.first, last: last_line }, section);
            }
            self.headings.last_mut().into_iter().for_each(|heading| heading.sentences.push(run));
        }
    }

    pub fn first_of(&self, paragraph: ParagraphId) -> u32 {
        self.paragraphs[paragraph.index()].first
    }

    /// A section with no statements of its own is entered at its first paragraph.
    pub fn landing(&self, paragraph: ParagraphId) -> u32 {
        let first = self.first_of(paragraph);
        let heading = &self.headings[first as usize];
        first + u32::from(heading.part == Part::Section && heading.sentences.is_empty() && heading.last > first)
    }

    pub fn range(&self, procedure: Procedure) -> Range {
        let (first, last) = (self.first_of(procedure.first), self.paragraphs[procedure.last.index()].last);
        let end = self.headings.get(last as usize + 1).filter(|next| next.part == Part::SectionEnd);
        let takes_section = end.and_then(|end| end.section).is_some_and(|section| first <= section);
        Range { first, last: last + u32::from(takes_section) }
    }

    /// Control that enters at `first` and never returns.
    pub fn onwards(&self, first: u32) -> Range {
        Range { first, last: self.headings.len() as u32 - 1 }
    }
}

fn has_exit_section(block: &[Statement]) -> bool {
    block.iter().any(|Statement { action, .. }| {
        matches!(action, Action::Exit(Exit::Section))
            || action.blocks().into_iter().any(|inner| has_exit_section(inner))
    })
}
