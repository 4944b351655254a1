//! Rules that several programs share. Each stands once, where the reader first meets it.

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::Requirement;

use crate::outline::{Outline, is_rule};

pub struct Sharing<'a> {
    group_by_id: FxHashMap<&'a str, usize>,
    /// The members of each group, in the order of the document.
    groups: Vec<Vec<&'a Requirement>>,
}

impl<'a> Sharing<'a> {
    pub fn new(outline: &Outline<'a>) -> Self {
        let exact = &outline.validation.dedup.exact;
        let members =
            exact.iter().enumerate().flat_map(|(index, group)| group.members.iter().map(move |id| (&**id, index)));
        let group_by_id: FxHashMap<&str, usize> = members.collect();
        let mut groups = vec![Vec::new(); exact.len()];
        let files = outline.subsystems.iter().flat_map(|subsystem| &subsystem.files);
        for &rule in files.flat_map(|&file| &outline.files[file].requirements).filter(|leaf| is_rule(leaf)) {
            if let Some(&group) = group_by_id.get(&*rule.id) {
                groups[group].push(rule);
            }
        }
        Self { group_by_id, groups }
    }

    fn group(&self, rule: &Requirement) -> &[&'a Requirement] {
        self.group_by_id.get(&*rule.id).map_or(&[], |&group| &self.groups[group])
    }

    /// The same rule in an earlier program.
    pub fn original(&self, rule: &Requirement) -> Option<&'a Requirement> {
        self.group(rule).first().copied().filter(|first| first.file_path != rule.file_path)
    }

    /// The same rule in later programs, if this is the one that stands for them.
    pub fn copies(&self, rule: &Requirement) -> Vec<&'a Requirement> {
        match self.group(rule) {
            [first, others @ ..] if first.id == rule.id => {
                others.iter().copied().filter(|other| other.file_path != rule.file_path).collect()
            }
            _ => Vec::new(),
        }
    }
}
