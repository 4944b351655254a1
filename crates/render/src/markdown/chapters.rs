//! Each chapter on its own, for the report and the shell, so that all three tell a function alike.

use rustc_hash::FxHashMap;
use shallflow_artifacts::Reuse;
use shallflow_settings::ReportSettings;

use super::escape::slug;
use super::keys::Keys;
use super::page::{Layout, Page};
use crate::outline::Outline;

pub struct Chapters<'a> {
    layout: Layout<'a>,
    by_anchor: FxHashMap<String, usize>,
    keys: Keys,
}

impl<'a> Chapters<'a> {
    pub fn new(outline: &'a Outline<'a>, settings: &'a ReportSettings, reuse: &Reuse) -> Self {
        let mut layout = Layout::new(outline, settings, false);
        // Here each has a page of its own to link to.
        layout.chapters.listed.clear();
        let by_anchor = layout.chapters.headings.iter().map(|heading| slug(heading)).zip(0..).collect();
        Self { keys: Keys::new(&layout, reuse), layout, by_anchor }
    }

    /// A hash of all that the texts of some chapters and their links depend on, unless nothing is reused.
    pub fn key(&self, indexes: impl Iterator<Item = usize>) -> Option<u128> {
        self.keys.of(indexes)
    }

    /// The Markdown of one of the validation's chapters.
    pub fn text(&'a self, index: usize) -> String {
        let mut page = Page::new(&self.layout, false);
        super::chapter::write(&mut page, index);
        String::from_utf8(page.into_bytes()).expect("a page is text")
    }

    /// The name of the subsystem in which a function's chapter stands.
    pub fn subsystem_of(&self, function: &str) -> Option<&'a str> {
        let Layout { chapters, outline, .. } = &self.layout;
        Some(outline.subsystems.get(chapters.subsystems[*chapters.of_function.get(function)?])?.name)
    }

    /// The id of the function whose chapter a link leads to.
    pub fn function_at(&self, anchor: &str) -> Option<&'a str> {
        let validation = self.layout.outline.validation;
        Some(&validation.functions[validation.chapters[*self.by_anchor.get(anchor)?].function].id)
    }
}
