//! The answers that the dataflow holds, with the text that it knows only by hashes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_boundary::{Judgement, Themes};
use shallflow_dataflows::{Draft, Embedding, Id, Input, RequestKey};
use shallflow_model::{Result, Text};
use shallflow_operators::Key;

use super::catalog::Updates;
use super::invariants::{self, Invariant};
use super::leaves::{Extracted, Leaf};

pub enum Answered {
    /// For each node of the bundle, in its order.
    Extracted(Vec<(Key, Arc<Extracted>)>),
    /// The unit has no leaves, for this reason.
    Unextracted(String),
    Entailment(Judgement),
    Comparison(Judgement),
    Embedded(Arc<Embedding>),
    Reduced(Arc<Reduced>),
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Reduced {
    pub drafts: Arc<Vec<Draft>>,
    /// The statement of each draft, what lies under it, and whether a model wrote it as a summary.
    pub texts: Vec<(Text, Themes, bool)>,
}

impl Answered {
    fn inputs(&self, key: RequestKey) -> Vec<Input> {
        match self {
            Self::Extracted(nodes) => {
                let stating = nodes.iter().filter(|(_, extracted)| !extracted.leaves.is_empty());
                stating.map(|(node, extracted)| Input::Claims(*node, extracted.record.clone())).collect()
            }
            Self::Entailment(judgement) => vec![Input::Judged(key, judgement.verdict)],
            Self::Embedded(embedding) => vec![Input::Embedded(key, embedding.clone())],
            Self::Reduced(reduced) => vec![Input::Reduced(key, reduced.drafts.clone())],
            Self::Unextracted(_) | Self::Comparison(_) => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Answers {
    by_request: FxHashMap<RequestKey, Answered>,
    by_node: FxHashMap<Key, (RequestKey, Arc<Extracted>)>,
    /// Each leaf's node, and its index there.
    by_leaf: FxHashMap<Id, (Key, u32)>,
}

impl Answers {
    pub fn insert(&mut self, key: RequestKey, answer: Answered, updates: &mut Updates) -> Result<()> {
        if let Answered::Extracted(nodes) = &answer {
            for (node, extracted) in nodes {
                for (index, claim) in (0..).zip(&extracted.record.claims) {
                    if self.by_leaf.insert(claim.id, (*node, index)).is_some() {
                        let name = &extracted.leaves[index as usize].name;
                        return Err(invariants::violation(
                            Invariant::StableIdentity,
                            format_args!("two leaves are {name}"),
                        ));
                    }
                }
                self.by_node.insert(*node, (key, extracted.clone()));
            }
        }
        updates.extend(answer.inputs(key).into_iter().map(|input| (input, 1)));
        self.by_request.insert(key, answer);
        Ok(())
    }

    pub fn remove(&mut self, key: RequestKey, updates: &mut Updates) -> Option<Answered> {
        let answer = self.by_request.remove(&key)?;
        updates.extend(answer.inputs(key).into_iter().map(|input| (input, -1)));
        if let Answered::Extracted(nodes) = &answer {
            for (node, extracted) in nodes {
                self.by_node.remove(node);
                extracted.record.claims.iter().for_each(|claim| _ = self.by_leaf.remove(&claim.id));
            }
        }
        Some(answer)
    }

    /// Puts other leaves in the place of those that a node has.
    pub fn amend(&mut self, node: Key, amended: Extracted, updates: &mut Updates) -> Result<()> {
        let key = self.by_node.get(&node).map(|(key, _)| *key);
        let Some((key, Answered::Extracted(mut nodes))) = key.and_then(|key| Some((key, self.remove(key, updates)?)))
        else {
            return Err(invariants::violation(Invariant::UnionAggregation, "leaves that no unit has were amended"));
        };
        if let Some((_, extracted)) = nodes.iter_mut().find(|(member, _)| *member == node) {
            *extracted = Arc::new(amended);
        }
        self.insert(key, Answered::Extracted(nodes), updates)
    }

    pub fn get(&self, key: RequestKey) -> Option<&Answered> {
        self.by_request.get(&key)
    }

    pub fn all(&self) -> impl Iterator<Item = (RequestKey, &Answered)> {
        self.by_request.iter().map(|(key, answer)| (*key, answer))
    }

    pub fn of_node(&self, node: Key) -> Option<&Arc<Extracted>> {
        self.by_node.get(&node).map(|(_, extracted)| extracted)
    }

    pub fn leaf_count(&self) -> usize {
        self.by_leaf.len()
    }

    /// A leaf's node, that node's leaves, and the leaf's index in them.
    pub fn locate(&self, id: Id) -> Result<(Key, &Arc<Extracted>, usize)> {
        let found = self.by_leaf.get(&id).and_then(|&(node, index)| Some((node, self.of_node(node)?, index as usize)));
        found.ok_or_else(|| {
            invariants::violation(Invariant::UnionAggregation, format_args!("no source has the leaf {id:016x}"))
        })
    }

    pub fn leaf(&self, id: Id) -> Result<&Leaf> {
        self.locate(id).map(|(_, extracted, index)| &extracted.leaves[index])
    }

    pub fn reduced(&self, key: RequestKey) -> Result<&Arc<Reduced>> {
        match self.get(key) {
            Some(Answered::Reduced(reduced)) => Ok(reduced),
            _ => Err(invariants::violation(Invariant::UnionAggregation, "a summary has no answer")),
        }
    }
}
