//! A validation arranged for reading: subsystems, their files, and what is known of each file.

use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::{
    Checked, Class, CrudEntry, Disposition, EntryPoint, FileSummary, LedgerEntry, LedgerKind, Reduction, Requirement,
    Tier, Validation, Verdict,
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

/// How many ledger entries have each disposition.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Tally {
    pub captured: usize,
    pub plumbing: usize,
    pub unreachable: usize,
    pub unaccounted: usize,
}

impl Tally {
    fn add(&mut self, disposition: Disposition) {
        *match disposition {
            Disposition::Captured => &mut self.captured,
            Disposition::Plumbing => &mut self.plumbing,
            Disposition::Unreachable => &mut self.unreachable,
            Disposition::Unaccounted => &mut self.unaccounted,
        } += 1;
    }

    pub fn accounted(&self) -> usize {
        self.captured + self.plumbing + self.unreachable
    }

    pub fn total(&self) -> usize {
        self.accounted() + self.unaccounted
    }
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

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.captured += other.captured;
        self.plumbing += other.plumbing;
        self.unreachable += other.unreachable;
        self.unaccounted += other.unaccounted;
    }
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
    /// In the order in which they run.
    pub requirements: Vec<&'a Requirement>,
    /// Its own entries, and those of the lines that it copies in.
    pub ledger: Vec<&'a LedgerEntry>,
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
            requirements: Vec::new(),
            ledger: Vec::new(),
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

    pub fn has_procedures(&self) -> bool {
        !self.requirements.is_empty() || !self.ledger.is_empty()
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

    fn add_requirement(&mut self, requirement: &'a Requirement) {
        *match (requirement.verdict, requirement.class) {
            (Verdict::Entailed, Class::Business) => &mut self.totals.rules,
            (Verdict::Entailed, Class::Plumbing) => &mut self.totals.plumbing,
            _ => &mut self.totals.unsupported,
        } += 1;
        let how = (requirement.verdict, requirement.class, requirement.checked);
        self.totals.run += usize::from(how == (Verdict::Entailed, Class::Business, Checked::Run));
        self.requirements.push(requirement);
    }

    fn add_ledger_entry(&mut self, entry: &'a LedgerEntry) {
        match entry.kind {
            LedgerKind::Decision => self.totals.decisions.add(entry.disposition),
            LedgerKind::Paragraph | LedgerKind::Function => self.totals.procedures.add(entry.disposition),
            LedgerKind::Statement => {}
        }
        self.ledger.push(entry);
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
        let reason = Some(shallflow_model::Unrun::SwitchedOff.reason());
        self.validation.requirements.iter().any(|rule| rule.read_because == reason)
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
        outline.distribute(&validation.requirements, |leaf| &leaf.file_path, File::add_requirement);
        outline.distribute(
            &validation.ledger,
            |entry| entry.included_by.as_ref().unwrap_or(&entry.file_path),
            File::add_ledger_entry,
        );
        outline.distribute(&validation.crud, |entry| &entry.file_path, |file, entry| file.data.push(entry));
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

    /// By a rule's id: the function in whose chapter it stands, or the first choice there that it serves.
    pub fn homes(&self) -> FxHashMap<&'a str, &'a Function> {
        let mut homes = FxHashMap::<&str, &Function>::default();
        for function in &self.validation.functions {
            for id in &function.requirements {
                let known = homes.entry(id).or_insert(function);
                let is_nearer = function.part_of.as_ref() == Some(&known.id) || known.uses.contains(&function.id);
                *known = if is_nearer { function } else { known };
            }
        }
        homes
    }

    /// The requirements with these ids.
    pub fn find<'i>(&self, ids: impl Iterator<Item = &'i str>) -> FxHashMap<&'a str, &'a Requirement> {
        let wanted: FxHashSet<&str> = ids.collect();
        if wanted.is_empty() {
            return FxHashMap::default();
        }
        let found = self.validation.requirements.iter().filter(|leaf| wanted.contains(&*leaf.id));
        found.map(|leaf| (&*leaf.id, leaf)).collect()
    }

    fn distribute<T>(&mut self, items: &'a [T], path: impl Fn(&T) -> &str, add: impl Fn(&mut File<'a>, &'a T)) {
        for run in items.chunk_by(|left, right| path(left) == path(right)) {
            if let Some(index) = self.file_index(path(&run[0])) {
                run.iter().for_each(|item| add(&mut self.files[index], item));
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
