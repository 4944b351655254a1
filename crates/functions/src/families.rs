//! Near copies of a program, such as its yearly versions.

use rustc_hash::FxHashMap;
use shallflow_model::Text;

use super::estate::File;

/// Smaller programs resemble one another by chance.
const MIN_LINES: usize = 20;
/// The share of their lines that two programs must have in common, in percent. Screens are alike by design,
/// unless they have the same title.
const LIKENESS: usize = 50;
const LIKENESS_OF_SCREENS: usize = 90;
/// Each line is looked for in this many of the next programs that have it.
const MAX_COMPARED: usize = 8;

/// For each file, the next one by name that is a near copy of it. Names count up with the years.
pub fn successors<'t>(files: &[File], title: &dyn Fn(&File) -> Option<&'t Text>) -> Vec<Option<usize>> {
    let is_candidate = |(_, file): &(usize, &File)| file.is_cobol && file.story.traits.signature.len() >= MIN_LINES;
    let mut by_name: Vec<(usize, &File)> = files.iter().enumerate().filter(is_candidate).collect();
    by_name.sort_by_cached_key(|(index, file)| (file.name(), *index));
    let line_count = by_name.iter().map(|(_, file)| file.story.traits.signature.len()).sum();
    // A chain for each line: the last program that had it, and from each the place of the one before.
    let mut last = FxHashMap::<u64, u32>::with_capacity_and_hasher(line_count, Default::default());
    let (mut holders, mut found) = (Vec::<(u32, Option<u32>)>::with_capacity(line_count), vec![None; files.len()]);
    let titles = Vec::from_iter(by_name.iter().map(|(_, file)| title(file)));
    for (rank, (index, file)) in by_name.iter().enumerate().rev() {
        let mut shared = FxHashMap::<usize, usize>::default();
        for hash in &file.story.traits.signature {
            let next = last.insert(*hash, holders.len() as u32);
            let later = std::iter::successors(next, |at| holders[*at as usize].1).take(MAX_COMPARED);
            later.for_each(|at| *shared.entry(holders[at as usize].0 as usize).or_default() += 1);
            holders.push((rank as u32, next));
        }
        let is_copy = |(other, shared): &(usize, usize)| {
            let (has_its_title, other) = (titles[rank].is_some() && titles[rank] == titles[*other], by_name[*other].1);
            let likeness =
                if (file.is_online() || other.is_online()) && !has_its_title { LIKENESS_OF_SCREENS } else { LIKENESS };
            100 * shared >= likeness * file.story.traits.signature.len().max(other.story.traits.signature.len())
        };
        found[*index] = shared.into_iter().filter(is_copy).min().map(|(other, _)| by_name[other].0);
    }
    found
}
