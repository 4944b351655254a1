//! A validation arranged for reading: subsystems, their files, and what is known of each file.

use std::ops::AddAssign;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_artifacts::paged::Page;
use shallflow_artifacts::sums::Tally;
use shallflow_artifacts::validation::{
    Class, CrudEntry, EntryPoint, FileSummary, LedgerEntry, Reduction, Requirement, Tier, Validation, Verdict,
};
use shallflow_model::{EntryKind, Language, Text};
use shallflow_wording::phrases;

/// A business rule that the code bears out: what the body of a document shows.
pub fn is_rule(requirement: &Requirement) -> bool {
    requirement.class == Class::Business && requirement.verdict == Verdict::Entailed
}

/// Each entry point that is not a step, with its steps, which follow it.
pub fn with_steps(entries: &[EntryPoint]) -> impl Iterator<Item = (&EntryPoint, &[EntryPoint])> {
    entries.chunk_by(|_, next| next.kind == EntryKind::JobStep).filter_map(<[_]>::split_first)
}

#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Totals {
    pub files: usize,
    pub programs: usize,
    /// Files of JCL.
    pub jobs: usize,
    pub lines: usize,
    pub rules: usize,
    /// Those of the rules that were held against a run.
    pub run: usize,
    pub plumbing: usize,
    pub unsupported: usize,
    pub decisions: Tally,
    pub procedures: Tally,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.programs += other.programs;
        self.jobs += other.jobs;
        self.lines += other.lines;
        self.rules += other.rules;
        self.run += other.run;
        self.plumbing += other.plumbing;
        self.unsupported += other.unsupported;
        self.decisions += other.decisions;
        self.procedures += other.procedures;
    }
}

/// What a file with procedures is, in the order in which a subsystem lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Program,
    Job,
    Tables,
}

pub struct File<'a> {
    pub summary: &'a FileSummary,
    pub rules: Option<&'a Page<Requirement>>,
    /// Its own entries, and those of the lines that it copies in.
    pub ledger: Option<&'a Page<LedgerEntry>>,
    pub started_by: Vec<&'a EntryPoint>,
    /// Those that it defines, each with its steps.
    pub entry_points: Vec<(&'a EntryPoint, &'a [EntryPoint])>,
    pub data: Vec<&'a CrudEntry>,
    /// Indexes into [`Outline::files`].
    pub calls: Vec<usize>,
    pub called_by: Vec<usize>,
    pub reductions: Vec<&'a Reduction>,
    /// An index into [`Outline::subsystems`].
    pub subsystem: Option<usize>,
    pub totals: Totals,
}

impl<'a> File<'a> {
    fn new(summary: &'a FileSummary) -> Self {
        Self {
            summary,
            rules: None,
            ledger: None,
            started_by: Vec::new(),
            entry_points: Vec::new(),
            data: Vec::new(),
            calls: Vec::new(),
            called_by: Vec::new(),
            reductions: Vec::new(),
            subsystem: None,
            totals: Totals { files: 1, lines: summary.lines as usize, ..Totals::default() },
        }
    }

    pub fn path(&self) -> &'a str {
        &self.summary.file_path
    }

    /// Its only program, or the one that it is named after, or else its file's name.
    pub fn name(&self) -> &'a str {
        let file_name = shallflow_source::file_name(self.path());
        let stem = file_name.split('.').next().unwrap_or(file_name);
        match self.summary.programs.as_slice() {
            [only] => only,
            several => several.iter().find(|name| name.eq_ignore_ascii_case(stem)).map_or(file_name, |name| name),
        }
    }

    /// Its requirements, in the order in which they run.
    pub fn load(&self) -> Arc<Vec<Requirement>> {
        self.rules.map(|page| page.entries.load()).unwrap_or_default()
    }

    /// The same, and they stay in memory.
    pub fn requirements(&self) -> &'a [Requirement] {
        self.rules.map_or(&[], |page| &page.entries)
    }

    /// Those of its requirements.
    pub fn marks(&self) -> &'a [u64] {
        self.rules.map_or(&[], |page| &page.sums.marks)
    }

    pub fn has_procedures(&self) -> bool {
        self.rules.is_some() || self.ledger.is_some()
    }

    pub fn role(&self) -> Option<Role> {
        self.has_procedures().then_some(match self.summary.language {
            Language::Jcl => Role::Job,
            Language::Sql => Role::Tables,
            _ => Role::Program,
        })
    }

    pub fn is_program(&self) -> bool {
        self.role() == Some(Role::Program)
    }

    /// Whether the document has a section for it. A job with no rule stands only among the entry points.
    pub fn has_section(&self) -> bool {
        self.is_program() || self.totals.rules > 0
    }

    fn take_rules(&mut self, page: &'a Page<Requirement>) {
        let (totals, sums) = (&mut self.totals, &page.sums);
        (totals.rules, totals.run, totals.unsupported) = (sums.rules, sums.run, sums.unsupported());
        totals.plumbing = sums.plumbing.iter().map(|(_, count)| count).sum();
        self.rules = Some(page);
    }

    fn take_ledger(&mut self, page: &'a Page<LedgerEntry>) {
        (self.totals.decisions, self.totals.procedures) = (page.sums.decisions, page.sums.procedures);
        self.ledger = Some(page);
    }
}

pub struct Subsystem<'a> {
    pub name: &'a str,
    /// Indexes into [`Outline::files`], in the order in which they run.
    pub files: Vec<usize>,
    pub reductions: Vec<&'a Reduction>,
    pub totals: Totals,
}

impl Totals {
    /// Such as "3 programs and 1 job".
    pub fn members(&self) -> String {
        let kinds = [(self.programs, "program"), (self.jobs, "job")];
        match phrases::list(
            kinds.iter().filter(|(total, _)| *total > 0).map(|&(total, noun)| phrases::count(total, noun)),
        ) {
            none if none.is_empty() => phrases::count(self.files, "file"),
            some => some,
        }
    }
}

pub struct Outline<'a> {
    pub validation: &'a Validation,
    pub files: Vec<File<'a>>,
    /// Every file with procedures is in exactly one.
    pub subsystems: Vec<Subsystem<'a>>,
    /// What the system as a whole does, without assumptions.
    pub reductions: Vec<&'a Reduction>,
    pub totals: Totals,
    by_path: FxHashMap<&'a str, usize>,
}

impl<'a> Outline<'a> {
    /// Whether a setting kept Gate 2 from running any rule.
    pub fn was_gate_off(&self) -> bool {
        self.validation.requirements.pages().any(|page| page.sums.was_gate_off)
    }

    pub fn new(validation: &'a Validation) -> Self {
        let files: Vec<File> = validation.files.iter().map(File::new).collect();
        let by_path = files.iter().enumerate().map(|(index, file)| (file.path(), index)).collect();
        let mut outline = Self {
            validation,
            files,
            subsystems: Vec::new(),
            reductions: Vec::new(),
            totals: Totals::default(),
            by_path,
        };
        outline.distribute(validation.requirements.pages().map(|page| (&page.path, page)), File::take_rules);
        outline.distribute(validation.ledger.pages().map(|page| (&page.path, page)), File::take_ledger);
        let crud = validation.crud.chunk_by(|one, next| one.file_path == next.file_path);
        outline.distribute(crud.map(|own| (&own[0].file_path, own)), |file, own| file.data.extend(own));
        for file in &mut outline.files {
            file.totals.programs = usize::from(file.is_program());
            file.totals.jobs = usize::from(file.role() == Some(Role::Job));
        }
        outline.link_calls();
        outline.link_entry_points();
        outline.form_subsystems();
        outline.place_reductions();
        outline.files.iter().for_each(|file| outline.totals += file.totals);
        outline
    }

    pub fn file_index(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    fn distribute<T>(&mut self, items: impl Iterator<Item = (&'a Text, T)>, add: impl Fn(&mut File<'a>, T)) {
        for (path, item) in items {
            if let Some(index) = self.file_index(path) {
                add(&mut self.files[index], item);
            }
        }
    }

    fn link_calls(&mut self) {
        for caller in 0..self.files.len() {
            for path in &self.files[caller].summary.calls {
                if let Some(callee) = self.file_index(path).filter(|&callee| callee != caller) {
                    self.files[caller].calls.push(callee);
                    // What a job runs is told with its step, as an entry point.
                    let is_program = self.files[caller].is_program();
                    self.files[callee].called_by.extend(is_program.then_some(caller));
                }
            }
        }
    }

    fn link_entry_points(&mut self) {
        let mut by_program = FxHashMap::<&str, Vec<usize>>::default();
        for (index, file) in self.files.iter().enumerate().filter(|(_, file)| file.is_program()) {
            file.summary.programs.iter().for_each(|name| by_program.entry(name).or_default().push(index));
        }
        for (entry, steps) in with_steps(&self.validation.entry_points) {
            if let Some(index) = self.file_index(&entry.file_path) {
                self.files[index].entry_points.push((entry, steps));
            }
        }
        for entry in &self.validation.entry_points {
            let own = self.file_index(&entry.file_path).filter(|&index| self.files[index].is_program());
            // Of several programs with one name, it starts the one that its file is linked to.
            let linked = self.file_index(&entry.file_path).map_or(&[][..], |index| &self.files[index].calls);
            let meant = |namesakes: &Vec<usize>| {
                Vec::from_iter(namesakes.iter().copied().filter(|file| namesakes.len() == 1 || linked.contains(file)))
            };
            let run = entry.runs.iter().filter_map(|name| by_program.get(&**name)).flat_map(meant);
            let mut started: Vec<usize> = own.map_or_else(|| run.collect(), |index| vec![index]);
            started.sort_unstable();
            started.dedup();
            started.into_iter().for_each(|index| self.files[index].started_by.push(entry));
        }
    }

    fn form_subsystems(&mut self) {
        let indexes = |paths: &[Text]| paths.iter().filter_map(|path| self.file_index(path)).collect::<Vec<_>>();
        let mut given: Vec<_> =
            self.validation.subsystems.iter().map(|one| (&*one.name, indexes(&one.files))).collect();
        // Where work starts comes first, then what is only called, then jobs and tables.
        given.sort_by_cached_key(|(_, files)| {
            let files = files.iter().map(|&index| &self.files[index]);
            files.filter_map(|file| Some((file.role()?, file.started_by.is_empty()))).min()
        });
        given.into_iter().for_each(|(name, files)| self.add_subsystem(name, files));
        let programs = (0..self.files.len()).filter(|&index| self.files[index].has_procedures()).collect();
        self.add_subsystem("Other programs", programs);
    }

    fn add_subsystem(&mut self, name: &'a str, mut files: Vec<usize>) {
        files.retain(|&index| self.files[index].subsystem.is_none());
        let mut totals = Totals::default();
        files.iter().for_each(|&index| totals += self.files[index].totals);
        files.sort_by_key(|&index| self.files[index].role());
        if files.iter().any(|&index| self.files[index].has_procedures()) {
            files.iter().for_each(|&index| self.files[index].subsystem = Some(self.subsystems.len()));
            self.subsystems.push(Subsystem { name, files, reductions: Vec::new(), totals });
        }
    }

    fn place_reductions(&mut self) {
        let by_name: FxHashMap<&str, usize> =
            self.subsystems.iter().enumerate().map(|(index, subsystem)| (subsystem.name, index)).collect();
        for reduction in self.validation.reduction.iter().filter(|reduction| !reduction.assumption) {
            let home = match reduction.tier {
                Tier::Unit => None,
                Tier::File => self.file_index(&reduction.group).map(|index| &mut self.files[index].reductions),
                Tier::Subsystem => by_name.get(&*reduction.group).map(|&index| &mut self.subsystems[index].reductions),
                Tier::System => Some(&mut self.reductions),
            };
            if let Some(reductions) = home {
                reductions.push(reduction);
            }
        }
    }
}
