//! Where each business rule stands: in the function whose chapter tells its file, or the first choice there that it serves.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::sums::mark;
use shallflow_artifacts::validation::{Requirement, Validation};
use shallflow_cache::digest;

use crate::outline::is_rule;

pub struct Homes<'a> {
    chapters: Vec<Home<'a>>,
    /// By path.
    of_files: FxHashMap<&'a str, usize>,
}

struct Home<'a> {
    /// The whole, and then its choices.
    functions: &'a [Function],
    /// By the mark of a rule.
    choices: OnceLock<FxHashMap<u64, &'a Function>>,
    digest: u128,
}

impl<'a> Homes<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let home = |functions: &'a [Function]| {
            let names = Vec::from_iter(functions.iter().map(|function| (&function.id, &function.name)));
            let lists = Vec::from_iter(functions[1..].iter().map(|choice| &choice.requirements));
            Home { functions, choices: OnceLock::new(), digest: digest(&(names, lists)) }
        };
        let chapters = Vec::from_iter(validation.functions.chunk_by(|_, next| next.part_of.is_some()).map(home));
        let files = chapters.iter().enumerate();
        let files = files.flat_map(|(at, home)| home.functions[0].files.iter().map(move |path| (&**path, at)));
        Self { of_files: files.collect(), chapters }
    }

    pub fn of(&self, rule: &Requirement) -> Option<&'a Function> {
        let Home { functions, choices, .. } = &self.chapters[*self.of_files.get(&*rule.file_path)?];
        let choices = choices.get_or_init(|| {
            let mut all = FxHashMap::default();
            for choice in functions[1..].iter().rev() {
                all.extend(choice.requirements.load().iter().map(|id| (mark(id), choice)));
            }
            all
        });
        is_rule(rule).then(|| choices.get(&mark(&rule.id)).copied().unwrap_or(&functions[0]))
    }

    /// A hash of all that the homes of a file's rules depend on, apart from those rules.
    pub fn digest(&self, path: &str) -> Option<u128> {
        Some(self.chapters[*self.of_files.get(path)?].digest)
    }
}
