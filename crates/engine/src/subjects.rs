//! The main data of each program, in one word.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_model::{EdgeType, NodeKey, Operation, ResourceKind, tidy};

use super::file::File;

/// Fewer programs on the same data make no subsystem.
const FEWEST_PROGRAMS: usize = 2;
/// How many calls away a file may find its subject.
const MOST_CALLS: usize = 3;
/// These say what kind of store it is, or what part it plays, and not what it holds.
const PLAIN_WORDS: &str = "data file table segment record master input output in out new old daily monthly work sort sorted \
    temporary report print error reject log control parameter index of the and";

/// What a file changes counts for more than what it only reads.
pub fn own(file: &File) -> Option<String> {
    let mut uses: Vec<_> =
        file.brief.accesses.iter().map(|access| (&access.resource, access.operation != Operation::Read)).collect();
    tidy(&mut uses);
    let mut weights = BTreeMap::<&str, usize>::new();
    for (resource, changes) in uses {
        let is_kept = !matches!(resource.kind, ResourceKind::Map | ResourceKind::Queue | ResourceKind::Container);
        let telling = || {
            resource
                .words
                .split(' ')
                .filter(|word| word.len() > 2 && !PLAIN_WORDS.split(' ').any(|plain| plain == *word))
        };
        // An abbreviation that nothing explains keeps its capitals.
        if let Some(word) =
            telling().find(|word| word.starts_with(char::is_lowercase)).or_else(|| telling().next()).filter(|_| is_kept)
        {
            let is_plural = word.ends_with('s') && !["ss", "us", "is", "ies"].iter().any(|end| word.ends_with(end));
            *weights.entry(if is_plural { &word[..word.len() - 1] } else { word }).or_default() +=
                if changes { 3 } else { 1 };
        }
    }
    weights.into_iter().min_by_key(|(_, weight)| Reverse(*weight)).map(|(word, _)| word.to_owned())
}

pub fn callees(file: &File) -> impl Iterator<Item = NodeKey> {
    file.source
        .links
        .iter()
        .filter(|edge| matches!(edge.kind, EdgeType::Calls | EdgeType::ConfigWires))
        .map(|edge| edge.target)
}

/// For each of `files`, the subject that it shares with others.
pub fn of_all<'a>(files: &[&File], file_of: impl Fn(NodeKey) -> Option<&'a File>) -> Vec<Option<String>> {
    let mut subjects: Vec<Option<String>> = files.iter().map(|file| own(file)).collect();
    let mut counts = FxHashMap::<String, usize>::default();
    subjects.iter().flatten().for_each(|subject| *counts.entry(subject.clone()).or_default() += 1);
    subjects.iter_mut().for_each(|subject| _ = subject.take_if(|subject| counts[subject.as_str()] < FEWEST_PROGRAMS));
    if subjects.iter().all(Option::is_none) {
        return subjects;
    }
    let index: FxHashMap<_, usize> = files.iter().map(|file| file.partition).zip(0..).collect();
    let has_screen = |file: &&File| file.brief.accesses.iter().any(|access| access.resource.kind == ResourceKind::Map);
    let has_screen: Vec<bool> = files.iter().map(has_screen).collect();
    let (mut calls, mut callers) = (vec![Vec::new(); files.len()], vec![Vec::new(); files.len()]);
    for (caller, file) in files.iter().enumerate() {
        calls[caller]
            .extend(callees(file).filter_map(&file_of).filter_map(|callee| index.get(&callee.partition).copied()));
        // A screen that another one hands over to is no part of it.
        calls[caller].retain(|callee: &usize| !has_screen[*callee]);
        tidy(&mut calls[caller]);
        calls[caller].iter().for_each(|callee: &usize| callers[*callee].push(caller));
    }
    for neighbours in [&calls, &callers].into_iter().flat_map(|neighbours| [neighbours; MOST_CALLS]) {
        // A menu of many subjects, and a routine that many use, belong to none of them.
        let agreed = |at: usize| {
            let mut known = neighbours[at].iter().filter_map(|other| subjects[*other].as_ref());
            known.next().filter(|first| known.all(|other| other == *first)).cloned()
        };
        subjects = (0..files.len()).map(|at| subjects[at].clone().or_else(|| agreed(at))).collect();
    }
    subjects
}
