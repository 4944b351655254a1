//! `requirements.md`: the requirements as a document that is read from the top.

mod appendix;
mod conditions;
mod escape;
mod overview;
mod page;
mod program;
mod reference;
mod rules;
mod sharing;

use rayon::prelude::*;

pub use self::escape::{Inert, inert};
pub use self::page::FOLDER;
use self::page::{Layout, Page};
use self::sharing::Sharing;
use crate::artifacts::validation::{Requirement, Validation};
use crate::report::ReportSettings;
use crate::report::outline::{Outline, is_rule};
use crate::report::phrases::split_statement;

const MAIN_FILE: &str = "requirements.md";

/// A part of the document that follows the subsystems.
struct Part {
    heading: &'static str,
    is_present: fn(&Outline) -> bool,
    write: fn(&mut Page),
}

impl Part {
    fn file(&self) -> String {
        format!("{}.md", escape::slug(self.heading))
    }

    fn link(&self, page: &Page, text: &str) -> String {
        page.link(text, &self.file(), self.heading)
    }
}

fn parts(outline: &Outline) -> Vec<&'static Part> {
    let all = [
        &reference::ENTRY_POINTS,
        &reference::CRUD,
        &reference::DICTIONARY,
        &reference::ABBREVIATIONS,
        &appendix::GAPS,
        &appendix::UNREACHABLE,
        &appendix::PLUMBING,
        &appendix::UNSUPPORTED,
        &appendix::CONTRADICTIONS,
        &appendix::ASSUMPTIONS,
    ];
    all.into_iter().filter(|part| (part.is_present)(outline)).collect()
}

/// The files of the document, by their paths within the output folder. The first is `requirements.md`;
/// any others lie in [`FOLDER`].
pub fn render(validation: &Validation, settings: &ReportSettings) -> Vec<(String, Vec<u8>)> {
    let outline = Outline::new(validation);
    let sharing = Sharing::new(&outline);
    // What it takes at the least, so that a large estate is not rendered twice.
    let size = |rule: &Requirement| match split_statement(&rule.statement) {
        Some((_, outcome)) if sharing.original(rule).is_none() => rule.id.len() + outcome.len(),
        _ => rule.id.len(),
    };
    let rules = validation.requirements.iter().filter(|leaf| is_rule(leaf)).map(size);
    let items = validation.dictionary.iter().map(|item| item.name.len() + item.words.len() + item.data_type.len());
    let least: usize = rules.chain(items).sum();
    if least <= settings.max_markdown_bytes {
        let whole = render_whole(&Layout::new(&outline, settings, false), &sharing);
        if whole.len() <= settings.max_markdown_bytes {
            return vec![(MAIN_FILE.to_owned(), whole)];
        }
    }
    render_split(&Layout::new(&outline, settings, true), &sharing)
}

/// Each subsystem and each part after them, with the name of its file.
fn chapters<'a>(layout: &'a Layout<'a>, sharing: &'a Sharing<'a>) -> impl ParallelIterator<Item = (String, Page<'a>)> {
    let subsystems = (0..layout.outline.subsystems.len()).into_par_iter().map(move |index| {
        let mut page = Page::new(layout, layout.is_split);
        program::write_subsystem(&mut page, index, sharing);
        (layout.subsystem_files[index].clone(), page)
    });
    subsystems.chain(parts(layout.outline).into_par_iter().map(move |part| {
        let mut page = Page::new(layout, layout.is_split);
        page.heading(2, part.heading);
        (part.write)(&mut page);
        (part.file(), page)
    }))
}

fn render_whole<'a>(layout: &'a Layout<'a>, sharing: &'a Sharing<'a>) -> Vec<u8> {
    let mut page = overview::page(layout);
    let chapters: Vec<_> = chapters(layout, sharing).collect();
    chapters.into_iter().for_each(|(_, chapter)| page.append(chapter));
    page.into_bytes()
}

fn render_split<'a>(layout: &'a Layout<'a>, sharing: &'a Sharing<'a>) -> Vec<(String, Vec<u8>)> {
    let mut files = vec![(MAIN_FILE.to_owned(), overview::page(layout).into_bytes())];
    files.par_extend(chapters(layout, sharing).map(|(name, mut page)| {
        page.paragraph(format_args!("[Back to the overview](../{MAIN_FILE})"));
        (format!("{FOLDER}/{name}"), page.into_bytes())
    }));
    files
}
