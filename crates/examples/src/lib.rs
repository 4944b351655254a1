//! Worked examples: inputs that reach every branch of a COBOL program, with the outputs that it gives for them.
//!
//! Invariant: every expected value comes from a run in the interpreter. The result depends on the source and the
//! settings alone, and not on threads, time or what an earlier search left.

pub mod against;
mod branches;
mod case;
mod changes;
mod layout;
mod library;
mod program;
mod proof;
mod run;
mod samples;
mod search;
mod tell;
mod world;

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_artifacts::examples::{ProgramExamples, SourceDigest};
use shallflow_artifacts::validation::Requirement;
use shallflow_cache::{Cache, Key};
use shallflow_estate::Programs;
use shallflow_exact::{Dialect, Text};
use shallflow_interpret::Module;
use shallflow_model::{Error, ErrorKind, Result, given_path};
use shallflow_settings::Settings;

pub use changes::Change;
use library::{Called, Cast, Library};
use program::Found;
use tell::Rules;

/// The same settings in each dialect, the chosen one first.
pub struct Dialects([Settings; 2]);

impl Dialects {
    pub fn of(settings: &Settings) -> Self {
        let mut other = settings.clone();
        other.cobol.dialect = if settings.cobol.dialect == Dialect::Ibm { Dialect::GnuCobol } else { Dialect::Ibm };
        Self([settings.clone(), other])
    }
}

pub struct Finder<'a> {
    settings: &'a Settings,
    library: Library<'a>,
    other: Library<'a>,
    cache: Cache,
}

/// One program's examples, and what they cost.
pub struct Outcome {
    pub program: ProgramExamples,
    /// `None` when an earlier search still stood.
    pub runs: Option<usize>,
    /// Those that were tried out on it.
    pub changes: Vec<Change>,
    key: Key,
    /// Why it could not be kept.
    unkept: Option<String>,
}

/// A search, with what each name that it called stood for.
#[derive(serde::Serialize, serde::Deserialize)]
struct Kept {
    calls: Vec<(String, Vec<SourceDigest>)>,
    found: Found,
}

impl<'a> Finder<'a> {
    /// Results are kept in the folder `store`.
    pub fn open(source: &Path, dialects: &'a Dialects, store: &Path) -> Result<Self> {
        let [settings, other] = &dialects.0;
        let (library, other) =
            (Library::new(Programs::open(source, settings)?), Library::new(Programs::open(source, other)?));
        Ok(Self { settings, library, other, cache: Cache::new(store.to_owned()) })
    }

    /// The members that hold programs, or the one that has this name or path.
    pub fn paths(&self, name: Option<&str>) -> Result<Vec<Text>> {
        let (programs, all) = (&self.library.programs, self.library.programs.paths());
        let Some(name) = name else { return Ok(all) };
        if let Some(path) = all.iter().find(|path| &***path == name) {
            return Ok(vec![path.clone()]);
        }
        let module = programs.called(name, None).map_err(|error| error.with_hint("give one of those paths instead"))?;
        let missing = || Error::new(ErrorKind::Usage, format!("the estate has no COBOL program named {name}"));
        Ok(vec![module.ok_or_else(missing)?.unit().paths[0].clone()])
    }

    /// In the order of `paths`, with so many `changes` tried out on them in all. `done` is called as each one ends.
    pub fn find(
        &self,
        paths: &[Text],
        requirements: &[Requirement],
        changes: usize,
        done: &(dyn Fn() + Sync),
    ) -> Vec<Outcome> {
        let mut by_file: FxHashMap<&str, Vec<&Requirement>> = FxHashMap::default();
        requirements.iter().for_each(|rule| by_file.entry(&rule.file_path).or_default().push(rule));
        let rules_of = |path: &Text| by_file.get(&*given_path(path)).map_or(&[][..], |rules| rules);
        let count =
            |path: &Text| self.library.programs.at(path).map_or(0, |unit| changes::count(&unit, rules_of(path)));
        let counts: Vec<usize> = paths.par_iter().map(|path| if changes > 0 { count(path) } else { 0 }).collect();
        let possible = counts.iter().enumerate().flat_map(|(at, count)| (0..*count).map(move |number| (at, number)));
        let mut chosen = fastrand::Rng::with_seed(1).choose_multiple(possible, changes.min(counts.iter().sum()));
        chosen.sort_unstable();
        // The longest go first, so that none is left to run alone at the end.
        let mut order: Vec<usize> = (0..paths.len()).collect();
        order.sort_by_key(|at| std::cmp::Reverse(self.library.programs.text(&paths[*at]).map_or(0, |text| text.len())));
        let one = |at: usize| {
            let own: Vec<usize> =
                chosen.iter().filter(|(program, _)| *program == at).map(|(_, number)| *number).collect();
            let outcome = self.find_one(&paths[at], rules_of(&paths[at]), &own);
            done();
            Some((at, outcome?))
        };
        let mut outcomes: Vec<_> = order.into_iter().par_bridge().filter_map(one).collect();
        outcomes.sort_by_key(|(at, _)| *at);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Gives the warnings about what is kept. With `are_all`, it drops what is kept for other programs than these.
    pub fn finish(&self, outcomes: &[Outcome], are_all: bool) -> Vec<String> {
        let dropped = are_all.then(|| self.cache.retain(outcomes.iter().map(|outcome| outcome.key)).err()).flatten();
        let unwritten = outcomes.iter().find_map(|outcome| outcome.unkept.clone());
        self.cache.take_fault().into_iter().chain(dropped).map(|fault| fault.to_string()).chain(unwritten).collect()
    }

    fn find_one(&self, path: &str, requirements: &[&Requirement], chosen: &[usize]) -> Option<Outcome> {
        let main_in =
            |library: &Library| library.programs.at(path).filter(|unit| !unit.programs.is_empty()).map(Module::new);
        let cast = Cast::new(&self.library, main_in(&self.library)?);
        let (own, settings) = (self.digests(&cast.main), self.settings);
        let (cobol, source) = (&settings.cobol, &settings.source);
        let key = Key::of(&format!(
            "{own:?} {:?} {} {:?} {:?}",
            cobol.dialect, cobol.example_steps, source.format, source.defines
        ));
        let called = |found: &Called| match found {
            Ok(Some(module)) => self.digests(module),
            _ => Vec::new(),
        };
        // What is kept does not hold the cases, which changes are tried on.
        let kept = self
            .cache
            .get::<String>(key)
            .filter(|_| chosen.is_empty())
            .and_then(|json| serde_json::from_str::<Kept>(&json).ok());
        let kept = kept.filter(|kept| {
            kept.calls.iter().all(|(name, digests)| called(&self.library.called(name, path)) == *digests)
        });
        let (is_new, mut unkept, mut changes) = (kept.is_none(), None, Vec::new());
        let Kept { calls, found } = kept.unwrap_or_else(|| {
            let other = main_in(&self.other).map(|main| Cast::new(&self.other, main));
            let (found, cases) = program::find(&cast, other.as_ref(), cobol.example_steps);
            let calls = cast.calls.borrow().iter().map(|(name, found)| (name.clone(), called(found))).collect();
            changes =
                if chosen.is_empty() { Vec::new() } else { changes::try_out(&cast, &cases, requirements, chosen) };
            let kept = Kept { calls, found };
            unkept = self
                .cache
                .put(key, &serde_json::to_string(&kept).unwrap_or_default())
                .err()
                .map(|error| error.to_string());
            kept
        });
        let (mut program, rules) = (found.program, Rules::new(&cast.main, requirements));
        program
            .examples
            .iter_mut()
            .zip(&found.footprints)
            .for_each(|(example, footprint)| rules.attach(example, footprint));
        program.sources = own.into_iter().chain(calls.into_iter().flat_map(|(_, digests)| digests)).collect();
        program.sources.sort();
        program.sources.dedup();
        Some(Outcome { program, runs: is_new.then_some(found.runs), changes, key, unkept })
    }

    fn digests(&self, module: &Module) -> Vec<SourceDigest> {
        let digest = |path: &Text| Some(SourceDigest::of(path.clone(), &self.library.programs.text(path)?));
        module.unit().paths.iter().filter_map(digest).collect()
    }
}
