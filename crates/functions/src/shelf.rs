//! The stories that one chapter is made from.

use std::cell::RefCell;
use std::sync::Arc;

use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;
use shallflow_artifacts::functions::{Line, Story};
use shallflow_model::Text;

use super::estate::Estate;

/// A story is loaded when it is first wanted, and is held as long as this is.
pub struct Shelf<'e> {
    pub estate: &'e Estate<'e>,
    stories: FrozenMap<usize, Arc<Story>, FxBuildHasher>,
    opened: RefCell<Vec<usize>>,
}

impl<'e> Shelf<'e> {
    pub fn new(estate: &'e Estate<'e>) -> Self {
        Self { estate, stories: FrozenMap::default(), opened: RefCell::default() }
    }

    pub fn story(&self, file: usize) -> &Story {
        self.stories.get(&file).unwrap_or_else(|| {
            self.opened.borrow_mut().push(file);
            self.stories.insert(file, self.estate.files[file].story.story.load())
        })
    }

    /// The files whose stories were wanted.
    pub fn opened(&self) -> Vec<usize> {
        self.opened.borrow().clone()
    }

    /// The id by which a refusal is known.
    pub fn first_rule(&self, file: usize, refusal: &Line) -> Option<&Text> {
        let mut first = None;
        refusal.visit(&mut |inner| first = first.or(inner.rules.first()));
        Some(&self.story(file).ids[*first? as usize])
    }
}
