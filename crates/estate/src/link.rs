//! Resolves the names by which files refer to one another.

use rustc_hash::FxHashMap;
use shallflow_model::{
    Edge, EdgeType, Gap, GapKind, Name, Namespace, NodeKey, Reference, Text, Unresolved, UnresolvedType, tidy,
};
use shallflow_source::{self as source, Kind};

use super::members::{Members, choice};
use super::summary::Summary;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub path: Text,
    pub node: NodeKey,
}

#[derive(Default)]
pub struct Definitions {
    by_name: FxHashMap<Name, Vec<Definition>>,
}

#[derive(Default)]
pub struct Links {
    pub edges: Vec<Edge>,
    pub unresolved: Vec<Unresolved>,
    pub gaps: Vec<Gap>,
}

impl Definitions {
    pub fn add(&mut self, path: &Text, summary: &Summary) {
        for (name, node) in &summary.definitions {
            self.by_name.entry(name.clone()).or_default().push(Definition { path: path.clone(), node: *node });
        }
    }

    pub fn remove(&mut self, path: &Text, summary: &Summary) {
        for (name, _) in &summary.definitions {
            let Some(namesakes) = self.by_name.get_mut(name) else { continue };
            namesakes.retain(|definition| definition.path != *path);
            if namesakes.is_empty() {
                self.by_name.remove(name);
            }
        }
    }

    /// The one in the same file, else the nearest, else that in the member of the same name.
    pub fn nearest(&self, name: &Name, from: &str) -> Option<&Definition> {
        match self.by_name.get(name)?.as_slice() {
            [only] => Some(only),
            several => several.iter().min_by_key(|Definition { path, .. }| {
                (**path != *from, source::distance(from, path), source::member_name(path) != *name.text, path)
            }),
        }
    }

    pub fn link(&self, path: &Text, references: &[Reference], members: &Members) -> Links {
        let mut links = Links::default();
        for reference in references {
            let Reference { source, kind, target, confidence, place } = reference;
            let found = self.nearest(target, path);
            links.edges.extend(found.map(|found| Edge {
                source: *source,
                target: found.node,
                kind: *kind,
                confidence: *confidence,
            }));
            let message = match found {
                None if target.space == Namespace::Job => Some((
                    GapKind::MissingMember,
                    format!("the JCL of the scheduled job {} was not found", target.text),
                )),
                // A CICS definition names programs that may be written in any language, or supplied with the system.
                _ if target.space != Namespace::Program || *kind == EdgeType::References => None,
                Some(found) => {
                    self.choice(target, found).filter(|_| found.path != *path).map(|choice| (GapKind::Guessed, choice))
                }
                None => explain_missing(reference, members, &mut links.unresolved),
            };
            links.gaps.extend(
                message.map(|(kind, message)| Gap::new(&place.file_path, place.start_line, message).of_kind(kind)),
            );
        }
        tidy(&mut links.edges);
        tidy(&mut links.unresolved);
        tidy(&mut links.gaps);
        links
    }

    fn choice(&self, name: &Name, chosen: &Definition) -> Option<String> {
        let mut rivals: Vec<&str> =
            self.by_name[name].iter().map(|rival| &*rival.path).filter(|path| **path != *chosen.path).collect();
        tidy(&mut rivals);
        choice(&name.text, &chosen.path, &rivals)
    }
}

fn explain_missing(
    reference: &Reference,
    members: &Members,
    unresolved: &mut Vec<Unresolved>,
) -> Option<(GapKind, String)> {
    let Reference { target: Name { text: name, .. }, place, .. } = reference;
    let unread = members.named(name).iter().filter_map(|member| match member.kind {
        Kind::Unread(language) if !member.is_library => Some((&member.path, language)),
        _ => None,
    });
    if let Some((path, language)) = unread.min() {
        return Some((
            GapKind::UnreadLanguage,
            format!("program {name} is written in {language} ({path}), which is not read"),
        ));
    }
    (!source::is_system_program(name)).then(|| {
        let (file_path, line) = (place.file_path.clone(), place.start_line);
        unresolved.push(Unresolved { file_path, line, name: name.clone(), kind: UnresolvedType::BrokenCall });
        (GapKind::MissingMember, format!("program {name} was not found"))
    })
}
