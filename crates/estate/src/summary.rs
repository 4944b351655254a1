//! All that other files can see of one file.
//!
//! Invariant: an edit that leaves it as it was touches no other file. It holds no rule, and no position but those of
//! a scheduler's tasks.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_jobs::Wiring;
use shallflow_model::{Interface, Name, Namespace, NodeKey, NodeKind, Operation, Reading, Resource, Text, tidy};

use super::lookup::Lookup;

/// By path.
pub type Summaries = BTreeMap<Text, Arc<Summary>>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The names by which other files reach this one's nodes.
    pub definitions: Vec<(Name, NodeKey)>,
    /// The names by which it reaches theirs.
    references: Vec<Name>,
    /// In the order of the text.
    pub programs: Vec<Outline>,
    /// Only programs are stored, and they have none.
    #[serde(skip)]
    pub wiring: Wiring,
}

/// What can be seen of a program from outside.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub node: NodeKey,
    pub symbol: Text,
    pub is_nested: bool,
    pub calls: Vec<Name>,
    pub accesses: Vec<(Resource, Operation)>,
    pub interface: Option<Interface>,
}

impl Summary {
    pub fn of(body: &Reading, wiring: Wiring) -> Self {
        let mut references: Vec<Name> = body.references.iter().map(|reference| reference.target.clone()).collect();
        tidy(&mut references);
        Self { definitions: body.definitions.clone(), references, programs: outlines(body), wiring }
    }

    /// The names that linking looks up for it.
    pub fn targets(&self) -> impl Iterator<Item = Lookup> {
        self.references.iter().map(Lookup::of)
    }
}

fn outlines(body: &Reading) -> Vec<Outline> {
    let mut outlines: Vec<Outline> = Vec::new();
    let mut owners: FxHashMap<NodeKey, usize> = FxHashMap::default();
    for node in &body.nodes {
        if node.kind == NodeKind::Program {
            owners.insert(node.key, outlines.len());
            outlines.push(Outline {
                node: node.key,
                symbol: node.symbol.clone(),
                is_nested: node.parent.is_some(),
                calls: Vec::new(),
                accesses: Vec::new(),
                interface: None,
            });
        } else if let Some(&owner) = node.parent.and_then(|parent| owners.get(&parent)) {
            owners.insert(node.key, owner);
        }
    }
    for reference in body.references.iter().filter(|reference| reference.target.space == Namespace::Program) {
        if let Some(&owner) = owners.get(&reference.source) {
            outlines[owner].calls.push(reference.target.clone());
        }
    }
    for access in &body.accesses {
        if let Some(&owner) = owners.get(&access.program) {
            outlines[owner].accesses.push((access.resource.clone(), access.operation));
        }
    }
    for interface in &body.interfaces {
        if let Some(&owner) = owners.get(&interface.program) {
            outlines[owner].interface = Some(interface.clone());
        }
    }
    for outline in &mut outlines {
        tidy(&mut outline.calls);
        tidy(&mut outline.accesses);
    }
    outlines
}
