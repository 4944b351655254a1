//! One Markdown file in the making, and where its links lead.

use std::fmt::{Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::Requirement;
use shallflow_model::Text;
use shallflow_settings::ReportSettings;
use shallflow_source::file_name;
use shallflow_wording::phrases::{capitalised, line_range};

use super::contents::Contents;
use super::escape::{Inert, percent_encoded, slug};
use super::examples::Showcase;
use super::schedule::Runs;
use crate::outline::Outline;

pub const FOLDER: &str = shallflow_artifacts::PAGES;

/// The headings and file names of the whole document, so that any part can link to any other.
pub struct Layout<'a> {
    pub outline: &'a Outline<'a>,
    pub settings: &'a ReportSettings,
    pub is_split: bool,
    /// File names that several folders hold, in lower case, since link labels ignore case.
    ambiguous_names: FxHashSet<String>,
    pub subsystem_headings: Vec<String>,
    pub subsystem_files: Vec<String>,
    pub chapters: Contents<'a>,
    /// By the index of a file, the indexes of the tables that its rules use.
    pub tables: FxHashMap<usize, Vec<usize>>,
    pub runs: Runs<'a>,
    pub showcase: Showcase<'a>,
    pub summaries: super::summaries::Summaries<'a>,
}

impl<'a> Layout<'a> {
    pub fn new(outline: &'a Outline<'a>, settings: &'a ReportSettings, is_split: bool) -> Self {
        let chapters = Contents::new(outline);
        let mut subsystem_headings = vec![String::new(); outline.subsystems.len()];
        for (number, index) in (1..).zip(chapters.subsystems_told()) {
            subsystem_headings[index] = format!("{number}. {}", capitalised(outline.subsystems[index].name));
        }
        Self {
            outline,
            settings,
            is_split,
            ambiguous_names: repeated(outline.files.iter().map(|file| file_name(file.path()).to_lowercase())),
            subsystem_headings,
            subsystem_files: subsystem_files(outline),
            chapters,
            tables: super::tables::by_file(outline),
            summaries: super::summaries::Summaries::new(outline.validation),
            showcase: Showcase::new(outline.validation),
            runs: Runs::new(&outline.validation.schedule),
        }
    }

    fn label(&self, path: &str, start: u32, end: u32) -> String {
        let name = file_name(path);
        let is_ambiguous = !self.ambiguous_names.is_empty() && self.ambiguous_names.contains(&name.to_lowercase());
        let name = Inert(if is_ambiguous { path } else { name });
        if start == 0 { format!("[{name}]") } else { format!("[{name}:{}]", line_range(start, end)) }
    }

    /// The address of some lines, with `{start}` and `{end}` still to be filled in.
    fn address(&self, path: &str, has_lines: bool) -> Option<String> {
        let path = percent_encoded(path);
        let template = match self.settings.source_link.as_str() {
            "" if !self.settings.html => return None,
            "" if has_lines => "report/index.html#/source/{path}?lines={start}-{end}".to_owned(),
            "" => "report/index.html#/source/{path}".to_owned(),
            template if template.contains("{path}") => template.to_owned(),
            prefix => format!("{}/{{path}}#L{{start}}-L{{end}}", prefix.trim_end_matches('/')),
        };
        Some(template.replace(' ', "%20").replace("{path}", &path))
    }
}

pub fn repeated(names: impl Iterator<Item = String>) -> FxHashSet<String> {
    let mut seen = FxHashSet::default();
    names.filter_map(|name| seen.replace(name)).collect()
}

/// Named after the subsystem and not its number, so that a file keeps its name from run to run.
fn subsystem_files(outline: &Outline) -> Vec<String> {
    let mut uses = FxHashMap::<String, usize>::default();
    let names = outline.subsystems.iter().map(|subsystem| {
        let name: String = slug(subsystem.name).chars().filter(char::is_ascii).take(60).collect();
        let earlier = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *earlier == 1 { format!("subsystem-{name}.md") } else { format!("subsystem-{name}.{earlier}.md") }
    });
    names.collect()
}

pub struct Page<'a> {
    pub layout: &'a Layout<'a>,
    /// It lies in [`FOLDER`].
    is_nested: bool,
    /// It is another file than the main one, and lies beside that.
    is_beside: bool,
    text: String,
    /// The lines that it cites. Their addresses go at the end, out of the reader's way.
    citations: Vec<(Text, u32, u32)>,
}

impl<'a> Page<'a> {
    pub fn new(layout: &'a Layout<'a>, is_nested: bool) -> Self {
        Self { layout, is_nested, is_beside: false, text: String::new(), citations: Vec::new() }
    }

    pub fn beside(layout: &'a Layout<'a>) -> Self {
        Self { is_beside: true, ..Self::new(layout, false) }
    }

    pub fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    pub fn paragraph(&mut self, text: impl Display) {
        self.line(text);
        self.blank();
    }

    /// Level 2 is a part of the document, which is a file of its own when the document is split.
    pub fn heading(&mut self, level: usize, text: &str) {
        let marks = &"######"[..level - usize::from(self.is_nested)];
        // Behind the marks, a leading number starts no list.
        let text = Inert(format!("x{text}")).to_string();
        self.paragraph(format_args!("{marks} {}", &text[1..]));
    }

    pub fn bullets(&mut self, items: impl IntoIterator<Item = impl Display>) {
        let length = self.text.len();
        items.into_iter().for_each(|item| self.line(format_args!("- {item}")));
        if self.text.len() > length {
            self.blank();
        }
    }

    /// A heading that ends in a colon is set to the right.
    pub fn table_head(&mut self, headings: &[&str]) {
        self.row(headings.iter().map(|heading| heading.trim_end_matches(':')));
        self.row(headings.iter().map(|heading| if heading.ends_with(':') { "--:" } else { "---" }));
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        cells.into_iter().for_each(|cell| write!(self.text, "| {cell} ").expect("a string takes any text"));
        self.text.push_str("|\n");
    }

    /// Leaves one blank line, whether or not the list ended in a table.
    pub fn end_list(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.blank();
        }
    }

    pub fn words(&self) -> usize {
        self.text.split_whitespace().count() + 2 * self.citations.len()
    }

    /// A link to some lines, or to the whole file when `start` is 0.
    pub fn cite(&mut self, path: &str, start: u32, end: u32) -> String {
        let path = shallflow_model::given_file(path);
        let last = self.citations.last().map(|(last, ..)| last).filter(|last| ***last == *path);
        self.citations.push((last.map_or_else(|| path.into(), Text::clone), start, end.max(start)));
        self.layout.label(path, start, end)
    }

    pub fn own_lines(&mut self, rule: &Requirement) -> String {
        rule.evidence.first().map(|own| self.cite(&own.file_path, own.start_line, own.end_line)).unwrap_or_default()
    }

    /// A link to a heading, in the file that holds it when the document is split.
    pub fn link(&self, text: &str, file: &str, heading: &str) -> String {
        let text = Inert(text);
        match (self.layout.is_split, self.is_nested) {
            (false, _) if self.is_beside => format!("[{text}]({}#{})", super::MAIN_FILE, slug(heading)),
            (false, _) => format!("[{text}](#{})", slug(heading)),
            (true, true) => format!("[{text}]({file}#{})", slug(heading)),
            (true, false) => format!("[{text}]({FOLDER}/{file}#{})", slug(heading)),
        }
    }

    pub fn link_to_subsystem(&self, index: usize) -> String {
        let layout = self.layout;
        let name = capitalised(layout.outline.subsystems[index].name);
        self.link(&name, &layout.subsystem_files[index], &layout.subsystem_headings[index])
    }

    pub fn link_to_chapter(&self, index: usize) -> String {
        self.link_into_chapter(&self.layout.chapters.headings[index], index)
    }

    pub fn link_into_chapter(&self, text: &str, index: usize) -> String {
        let Layout { chapters, subsystem_files, .. } = self.layout;
        match chapters.listed.get(&index) {
            Some(listed) => listed.part().link(self, text),
            None => self.link(text, &subsystem_files[chapters.subsystems[index]], &chapters.headings[index]),
        }
    }

    /// The file's name, as a link if a chapter tells it.
    pub fn link_to_program(&self, index: usize) -> String {
        let name = self.layout.outline.files[index].name();
        self.layout
            .chapters
            .of_file
            .get(&index)
            .map_or_else(|| Inert(name).to_string(), |chapter| self.link_into_chapter(name, *chapter))
    }

    /// In bytes, so far.
    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn citations(&self) -> &[(Text, u32, u32)] {
        &self.citations
    }

    /// Text that was written earlier, with the citations that it made.
    pub fn quote(&mut self, text: &str, citations: impl Iterator<Item = (Text, u32, u32)>) {
        self.text.push_str(text);
        self.citations.extend(citations);
    }

    pub fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.citations.extend(other.citations);
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        let mut citations = std::mem::take(&mut self.citations);
        citations.sort_unstable();
        citations.dedup();
        for run in citations.chunk_by(|left, right| left.0 == right.0 && (left.1 == 0) == (right.1 == 0)) {
            let Some(address) = self.layout.address(&run[0].0, run[0].1 > 0) else { break };
            let is_relative = !address.contains(':') && !address.starts_with('/');
            let up = if self.is_nested && is_relative { "../" } else { "" };
            let pieces = Vec::from_iter(address.split("{start}").map(|piece| Vec::from_iter(piece.split("{end}"))));
            for &(ref path, start, end) in run {
                self.text.extend([&self.layout.label(path, start, end), ": ", up]);
                for (at, piece) in pieces.iter().enumerate() {
                    for (within, text) in piece.iter().enumerate() {
                        let line = if within > 0 { Some(end) } else { (at > 0).then_some(start) };
                        line.into_iter().for_each(|line| _ = write!(self.text, "{}", line.max(1)));
                        self.text.push_str(text);
                    }
                }
                self.blank();
            }
        }
        self.text.truncate(self.text.trim_end().len());
        self.text.push('\n');
        self.text.into_bytes()
    }
}
