//! Which subsystem a file belongs to.
//!
//! A program goes with the others that work on its main data. One with no data of its own goes with those that it
//! calls or that call it. The rest go by their folder and their way of running. No search for communities is made, so
//! that an edit far away never moves a chapter of the document.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_model::{EntryKind, EntryPoint, Language, NodeKey, ResourceKind, Text};
use shallflow_wording::phrases::capitalised;

use super::file::{File, stem};
use super::subjects;

/// A larger subsystem is split by the first letters of its members, in which estates code the application.
const MOST_FILES: usize = 200;
const LONGEST_PREFIX: usize = 8;
/// A named folder with fewer programs stays whole.
const FEWEST_TO_SPLIT: usize = 12;
/// These say what kind of file they hold, not what it is for.
const PLAIN_FOLDERS: &[&str] = &[
    "src", "source", "sources", "cbl", "cob", "cobol", "pgm", "programs", "main", "lib", "java", "jcl", "jobs", "proc",
    "procs", "proclib", "cntl", "ctl", "ddl", "sql",
];

/// How a file's code is run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Online,
    Batch,
    Called,
    Jobs,
    Database,
    /// It is not mainframe code, so its folder says all.
    Unspecified,
}

impl Mode {
    /// As far as the file itself shows.
    pub fn of(file: &File) -> Self {
        let (brief, is_called) = (&file.brief, !file.brief.parameters.is_empty());
        let is_online = |kind| matches!(kind, ResourceKind::CicsFile | ResourceKind::Map | ResourceKind::Container);
        let uses_cics = brief.accesses.iter().any(|access| is_online(access.resource.kind))
            || brief.parameters.iter().any(|name| &**name == "DFHCOMMAREA");
        match file.source.language {
            Language::Cobol if uses_cics => Self::Online,
            Language::Cobol if is_called => Self::Called,
            Language::Cobol => Self::Batch,
            Language::Bms | Language::Csd => Self::Online,
            Language::Jcl | Language::Schedule => Self::Jobs,
            Language::Sql => Self::Database,
            _ => Self::Unspecified,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Online => "Online programs",
            Self::Batch => "Batch programs",
            Self::Called => "Called programs",
            Self::Jobs => "Jobs",
            Self::Database => "Database",
            Self::Unspecified => "Main folder",
        }
    }
}

/// The subsystem of each of `files`, by its path.
pub fn assign<'a, E: AsRef<EntryPoint>>(
    files: impl Iterator<Item = &'a File>,
    entry_points: &[E],
    file_of: impl Fn(NodeKey) -> Option<&'a File>,
) -> Vec<(Text, Text)> {
    let mut started: FxHashMap<&str, Mode> = FxHashMap::default();
    for entry in entry_points.iter().map(E::as_ref) {
        let mode = match entry.kind {
            EntryKind::Transaction => Mode::Online,
            EntryKind::Job | EntryKind::JobStep => Mode::Batch,
            _ => continue,
        };
        for program in &entry.runs {
            started.entry(program).and_modify(|known| *known = mode.min(*known)).or_insert(mode);
        }
    }
    let mut folders: BTreeMap<String, Vec<(Mode, &Text)>> = BTreeMap::new();
    let files = Vec::from_iter(files);
    let subjects = subjects::of_all(&files, file_of);
    let mut by_subject: BTreeMap<&str, Vec<&Text>> = BTreeMap::new();
    for (file, subject) in files.iter().zip(&subjects) {
        if let Some(subject) = subject {
            by_subject.entry(subject).or_default().push(&file.source.path);
            continue;
        }
        let (own, path) = (Mode::of(file), &file.source.path);
        let mode = started.get(&*file.name()).filter(|_| own <= Mode::Called).map_or(own, |mode| own.min(*mode));
        folders.entry(folder(shallflow_model::given_file(path))).or_default().push((mode, path));
    }
    let mut assigned = Vec::new();
    for (subject, paths) in by_subject {
        split(&format!("{} data", capitalised(subject)), "", paths, &mut assigned);
    }
    for (folder, mut members) in folders {
        members.sort_unstable();
        let programs = members.iter().filter(|(mode, _)| *mode <= Mode::Called).count();
        let is_whole =
            !folder.is_empty() && (programs < FEWEST_TO_SPLIT || members[0].0 == members[members.len() - 1].0);
        for part in members.chunk_by(|a, b| is_whole || a.0 == b.0) {
            let name = match part[0].0 {
                mode if folder.is_empty() => mode.title().to_owned(),
                mode if is_whole || mode == Mode::Unspecified => folder.clone(),
                mode => format!("{folder}: {}", mode.title().to_lowercase()),
            };
            split(&name, "", part.iter().map(|(_, path)| *path).collect(), &mut assigned);
        }
    }
    assigned
}

fn folder(path: &str) -> String {
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
    let is_plain_word =
        |word: &str| word.is_empty() || PLAIN_FOLDERS.iter().any(|plain| plain.eq_ignore_ascii_case(word));
    let is_plain = |name: &str| name.split(['_', '-']).all(is_plain_word);
    folders.filter(|name| !is_plain(name)).collect::<Vec<_>>().join("/")
}

fn split(name: &str, prefix: &str, paths: Vec<&Text>, assigned: &mut Vec<(Text, Text)>) {
    let length = prefix.chars().count() + 1;
    let mut parts: BTreeMap<String, Vec<&Text>> = BTreeMap::new();
    let mut rest = Vec::new();
    let is_too_large = paths.len() > MOST_FILES && length <= LONGEST_PREFIX;
    for path in paths {
        let longer: String = stem(path).chars().take(length).collect();
        if is_too_large && longer != prefix { parts.entry(longer).or_default().push(path) } else { rest.push(path) }
    }
    let title: Text = if prefix.is_empty() { name.into() } else { format!("{name} ({prefix}…)").into() };
    assigned.extend(rest.into_iter().map(|path| (path.clone(), title.clone())));
    parts.into_iter().for_each(|(prefix, paths)| split(name, &prefix, paths, assigned));
}
