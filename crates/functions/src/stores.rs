//! The store that a program or a job means by a name.

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::Validation;
use shallflow_model::Text;

pub struct Stores<'a> {
    /// By the path of a program and its name for them. Each list is sorted.
    of_programs: FxHashMap<(&'a Text, &'a Text), Vec<&'a Text>>,
    /// By a store's own name, and by those of its indexes and paths.
    of_jobs: FxHashMap<&'a Text, &'a Text>,
}

impl<'a> Stores<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let mut of_programs = FxHashMap::<_, Vec<_>>::default();
        for entry in &validation.crud {
            for name in entry.aliases.iter().chain([&entry.resource]) {
                of_programs.entry((&entry.file_path, name)).or_default().push(&entry.resource);
            }
        }
        of_programs.values_mut().for_each(shallflow_model::tidy);
        // Unlike a DD name, the name of a data set has qualifiers, and means the same everywhere.
        let aliases = validation.stores.iter().flat_map(|store| {
            store.aliases.iter().filter(|alias| alias.contains('.')).map(|alias| (alias, &store.name))
        });
        let own = validation.stores.iter().map(|store| (&store.name, &store.name));
        Self { of_programs, of_jobs: aliases.chain(own).collect() }
    }

    pub fn named_by_a_program(&self, path: &'a Text, name: &'a Text) -> &[&'a Text] {
        self.of_programs.get(&(path, name)).map_or(&[], Vec::as_slice)
    }

    /// `None` for a DD name that leads to no store, such as that of a utility's log.
    pub fn named_by_a_job(&self, name: &'a Text) -> Option<&'a Text> {
        self.of_jobs.get(name).copied().or(Some(name).filter(|name| name.contains('.')))
    }
}
