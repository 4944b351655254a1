//! Where the files of one family of languages are, and what their manifests say.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::Text;
use shallflow_source::{distance, file_name};

use super::syntax::File;

/// What an import leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    File(usize),
    /// The files that have this package.
    Package(String),
    /// A folder that is a module though no file stands for it.
    Folder(usize),
    /// Its first word is a name like any other.
    Named,
    /// The standard library or a third party's.
    Foreign,
    Missing,
}

pub struct Layout<'a> {
    pub files: &'a [Arc<File>],
    /// Every folder that has a file somewhere below it. The root is empty.
    pub folders: Vec<&'a str>,
    pub include_paths: &'a [String],
    manifests: &'a BTreeMap<Text, Text>,
    /// The sources that were passed over. An import of one is no phantom.
    passed_over: FxHashSet<&'a str>,
    by_path: FxHashMap<&'a str, usize>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    packages: FxHashSet<&'a str>,
    settings: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl<'a> Layout<'a> {
    pub fn new(
        files: &'a [Arc<File>],
        manifests: &'a BTreeMap<Text, Text>,
        passed_over: FxHashSet<&'a str>,
        include_paths: &'a [String],
    ) -> Self {
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        files
            .iter()
            .enumerate()
            .for_each(|(index, file)| by_name.entry(file_name(&file.path)).or_default().push(index));
        let folders: FxHashSet<&str> = files.iter().flat_map(|file| folders_above(&file.path)).collect();
        let mut folders = Vec::from_iter(folders);
        folders.sort_unstable();
        Self {
            by_path: files.iter().enumerate().map(|(index, file)| (&*file.path, index)).collect(),
            packages: files.iter().filter_map(|file| file.package.as_deref()).collect(),
            settings: OnceLock::new(),
            files,
            folders,
            include_paths,
            manifests,
            passed_over,
            by_name,
        }
    }

    pub fn file(&self, path: &str) -> Option<Location> {
        let known = self.by_path.get(path).map(|index| Location::File(*index));
        known.or_else(|| self.passed_over.contains(path).then_some(Location::Foreign))
    }

    pub fn folder(&self, path: &str) -> Option<Location> {
        self.folders.binary_search(&path).ok().map(Location::Folder)
    }

    pub fn package(&self, name: &str) -> Option<Location> {
        self.packages.contains(name).then(|| Location::Package(name.to_owned()))
    }

    pub fn packages(&self) -> impl Iterator<Item = &'a str> {
        self.packages.iter().copied()
    }

    pub fn passed_over(&self) -> impl Iterator<Item = &'a str> {
        self.passed_over.iter().copied()
    }

    /// The file nearest to `from` whose path is `ending` after a folder that `is_root` accepts.
    pub fn ending_with(&self, ending: &str, from: &str, is_root: impl Fn(&str) -> bool) -> Option<Location> {
        let fits = |index: &&usize| {
            let root = self.files[**index].path.strip_suffix(ending);
            root.is_some_and(|root| (root.is_empty() || root.ends_with('/')) && is_root(root.trim_end_matches('/')))
        };
        let namesakes = self.by_name.get(file_name(ending))?.iter().filter(fits);
        namesakes.min_by_key(|index| distance(from, &self.files[**index].path)).map(|index| Location::File(*index))
    }

    pub fn manifest(&self, path: &str) -> Option<&'a str> {
        self.manifests.get(path).map(|text| &**text)
    }

    /// The folder and the text of each manifest with this name.
    pub fn manifests(&self, name: &'static str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.manifests
            .iter()
            .filter(move |(path, _)| file_name(path) == name)
            .map(|(path, text)| (folder_of(path), &**text))
    }

    /// What a language works out from its manifests, once for all of its imports.
    pub fn settings<T: Any + Send + Sync>(&self, read: fn(&Self) -> T) -> &T {
        let settings = self.settings.get_or_init(|| Box::new(read(self)));
        settings.downcast_ref().expect("a family has one type of settings")
    }
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// From a path's own folder up to the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// A path with its `.` and `..` worked out. One that leaves the root starts with `..`.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What a path that was not found is: outside the folder that was read, or missing from it.
pub fn not_found(path: &str) -> Location {
    if path.starts_with("..") { Location::Foreign } else { Location::Missing }
}
