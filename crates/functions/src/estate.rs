//! Which file calls which, and in whose chapter each stands. It reads no story.
//!
//! A program belongs to its callers' chapter if they all have the same one. Any other has a chapter of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::Synopsis;
use shallflow_artifacts::validation::{EntryPoint, FileSummary, Validation};
use shallflow_dataflows::Encoding;
use shallflow_model::{EntryKind, Language, Screen, Text, tidy};

use super::keys::Keys;
use super::stores::Stores;
use super::{families, naming};

/// The data sets of a function that more jobs can run are not told apart by job.
pub const MOST_JOBS: usize = 8;
/// A called program with more business rules than this is a chapter of its own, however few call it.
const MAX_RULES_OF_A_PART: usize = 40;

pub struct Estate<'a> {
    pub(crate) files: Vec<File<'a>>,
    pub(crate) stores: Stores<'a>,
    /// By the name of the map. `None` for a name that different screens have.
    pub(crate) screens: FxHashMap<&'a Text, Option<&'a Screen>>,
    pub(crate) keys: Keys,
}

/// Other files are indexes into [`Estate::files`].
pub struct File<'a> {
    pub summary: &'a FileSummary,
    pub story: &'a Synopsis,
    pub subsystem: Option<&'a Text>,
    pub rule_count: usize,
    pub is_cobol: bool,
    pub calls: Vec<usize>,
    /// The same by each of their names, in capitals.
    calls_by_name: FxHashMap<String, Vec<usize>>,
    pub callers: Vec<usize>,
    /// Its own entry points, and the transactions that start it.
    pub started_by: Vec<&'a EntryPoint>,
    /// The jobs that can run it, or one more than [`MOST_JOBS`] of them.
    pub jobs: Vec<usize>,
    /// The next near copy of it.
    pub newer: Option<usize>,
    /// The first file of its chapter, and for that one all the chapter's files.
    pub home: usize,
    pub members: Vec<usize>,
}

impl File<'_> {
    /// Those by which it can be called.
    fn names(&self) -> impl Iterator<Item = &str> {
        let member = self.summary.file_path.rsplit('/').next().and_then(|name| name.split('.').next());
        self.summary.programs.iter().map(|name| &**name).chain(member)
    }

    fn defines(&self, program: &str) -> bool {
        self.names().any(|name| name.eq_ignore_ascii_case(program))
    }

    /// Those of the files that it calls that define a program.
    pub fn callees(&self, program: &str) -> &[usize] {
        self.calls_by_name.get(&program.to_ascii_uppercase()).map_or(&[], |files| files)
    }

    pub fn is_online(&self) -> bool {
        self.story.traits.has_screen || self.started_by.iter().any(|entry| entry.kind == EntryKind::Transaction)
    }

    pub fn name(&self) -> Text {
        let path = &self.summary.file_path;
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let member = file_name.split('.').next().unwrap_or(file_name);
        match &self.summary.programs[..] {
            [only] => only.clone(),
            several => several
                .iter()
                .find(|name| name.eq_ignore_ascii_case(member))
                .cloned()
                .unwrap_or_else(|| file_name.into()),
        }
    }

    pub fn purpose(&self) -> Option<String> {
        naming::from_comment(self.summary.description.as_deref()?)
    }

    pub fn is_job(&self) -> bool {
        self.summary.language == Language::Jcl
    }

    pub fn id(&self, choice: &str) -> Text {
        let hash = Encoding::default().text(&self.summary.file_path).text(choice).finish();
        let name: String =
            self.name().chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-').take(30).collect();
        format!("{name}-F{:012x}", hash >> 16).into()
    }
}

impl<'a> Estate<'a> {
    /// `stories` are those of the files with procedures, in the order of their paths.
    pub fn new(
        validation: &'a Validation,
        stories: &[&'a Synopsis],
        screens: impl Iterator<Item = &'a Screen>,
    ) -> Self {
        let (files, stores) = (Self::files(validation, stories), Stores::new(validation));
        let mut estate = Self { files, stores, screens: FxHashMap::default(), keys: Keys::default() };
        for screen in screens {
            let known = estate.screens.entry(&screen.map).or_insert(Some(screen));
            *known = known.filter(|known| *known == screen);
        }
        let newer = families::successors(&estate.files, &|file| estate.screen_title(file));
        estate.find_homes(&newer);
        for (index, newer) in newer.into_iter().enumerate() {
            let home = estate.files[index].home;
            estate.files[home].members.push(index);
            estate.files[index].newer = newer;
        }
        estate.find_jobs();
        estate.keys = Keys::new(&estate, validation);
        estate
    }

    /// The first file of each chapter, by its place among the stories.
    pub fn homes(&self) -> Vec<usize> {
        let has_rules = |home: &File| home.members.iter().any(|file| self.files[*file].rule_count > 0);
        (0..self.files.len()).filter(|home| has_rules(&self.files[*home]) || self.files[*home].is_job()).collect()
    }

    fn files(validation: &'a Validation, stories: &[&'a Synopsis]) -> Vec<File<'a>> {
        let summaries: FxHashMap<&Text, &FileSummary> =
            validation.files.iter().map(|file| (&file.file_path, file)).collect();
        let rule_counts: FxHashMap<&Text, usize> =
            validation.requirements.pages().map(|page| (&page.path, page.sums.business)).collect();
        let subsystems = validation.subsystems.iter();
        let subsystems: FxHashMap<&Text, &Text> =
            subsystems.flat_map(|subsystem| subsystem.files.iter().map(|path| (path, &subsystem.name))).collect();
        let index: FxHashMap<&Text, usize> = stories.iter().map(|story| &story.file_path).zip(0..).collect();
        let file = |(home, &story): (usize, &&'a Synopsis)| {
            let summary = summaries[&story.file_path];
            File {
                summary,
                story,
                subsystem: subsystems.get(&story.file_path).copied(),
                rule_count: rule_counts.get(&story.file_path).copied().unwrap_or(0),
                is_cobol: summary.language == Language::Cobol,
                calls: summary.calls.iter().filter_map(|path| index.get(path).copied()).collect(),
                calls_by_name: FxHashMap::default(),
                callers: Vec::new(),
                started_by: Vec::new(),
                jobs: Vec::new(),
                newer: None,
                home,
                members: Vec::new(),
            }
        };
        let mut files: Vec<File> = stories.iter().enumerate().map(file).collect();
        // A job that loads CICS definitions names programs that it does not run.
        let mut runs = FxHashMap::<&Text, Vec<&Text>>::default();
        for entry in validation.entry_points.iter().filter(|entry| entry.kind != EntryKind::Transaction) {
            runs.entry(&entry.file_path).or_default().extend(&entry.runs);
        }
        for caller in 0..files.len() {
            let run = runs.get(&files[caller].summary.file_path).map_or(&[][..], |run| run);
            // Nor does a program call that job when it starts one of those transactions.
            let is_called = |callee: &usize| match files[caller].is_job() {
                true => run.iter().any(|name| files[*callee].defines(name)),
                false => !files[*callee].is_job(),
            };
            files[caller].calls = files[caller].calls.iter().copied().filter(is_called).collect();
            for callee in files[caller].calls.clone() {
                files[callee].callers.push(caller);
                let mut names = Vec::from_iter(files[callee].names().map(str::to_ascii_uppercase));
                tidy(&mut names);
                for name in names {
                    files[caller].calls_by_name.entry(name).or_default().push(callee);
                }
            }
        }
        for entry in &validation.entry_points {
            let started: Vec<usize> = match (entry.kind, summaries.get(&entry.file_path)) {
                (EntryKind::Transaction, Some(definitions)) => {
                    let wired = definitions.calls.iter().filter_map(|path| index.get(path).copied());
                    wired.filter(|file| entry.runs.iter().any(|name| files[*file].defines(name))).collect()
                }
                _ => Vec::from_iter(index.get(&entry.file_path).copied()),
            };
            started.into_iter().for_each(|file| files[file].started_by.push(entry));
        }
        files
    }

    /// Callers come first. The programs of a ring are never all reached, and keep their own chapters, as versions do.
    fn find_homes(&mut self, newer: &[Option<usize>]) {
        let versions: FxHashSet<usize> =
            newer.iter().enumerate().filter_map(|(older, newer)| Some([older, (*newer)?])).flatten().collect();
        let is_root = |file: &File| !file.is_cobol || file.callers.is_empty() || !file.started_by.is_empty();
        let mut waiting: Vec<usize> =
            self.files.iter().map(|file| if is_root(file) { 0 } else { file.callers.len() }).collect();
        let mut pending: Vec<usize> = (0..self.files.len()).filter(|file| waiting[*file] == 0).collect();
        while let Some(caller) = pending.pop() {
            for callee in self.files[caller].calls.clone() {
                let Some(left) = waiting[callee].checked_sub(1) else { continue };
                waiting[callee] = left;
                if left == 0 {
                    let (file, home) = (&self.files[callee], self.files[caller].home);
                    let is_small = file.rule_count <= MAX_RULES_OF_A_PART || self.files[caller].is_job();
                    // What has a screen of its own is something that a user does.
                    if is_small
                        && !file.story.traits.has_screen
                        && !versions.contains(&callee)
                        && file.callers.iter().all(|other| self.files[*other].home == home)
                    {
                        self.files[callee].home = home;
                    }
                    pending.push(callee);
                }
            }
        }
    }

    /// Each job passes down its calls, until it comes to a file that too many have reached.
    fn find_jobs(&mut self) {
        for job in Vec::from_iter((0..self.files.len()).filter(|file| self.files[*file].is_job())) {
            let mut pending = vec![job];
            while let Some(file) = pending.pop() {
                let File { jobs, calls, .. } = &mut self.files[file];
                if jobs.len() <= MOST_JOBS && jobs.last() != Some(&job) {
                    jobs.push(job);
                    pending.extend(&*calls);
                }
            }
        }
    }

    fn screen_title(&self, file: &File) -> Option<&'a Text> {
        let mut maps = file.story.traits.maps.iter().filter(|_| file.story.traits.has_screen);
        maps.find_map(|map| self.screens.get(map).copied()??.title.as_ref())
    }
}
