//! The answers that the dataflow holds, with the text that it knows only by hashes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_boundary::{Judgement, Themes};
use shallflow_dataflows::{Draft, Embedding, Id, Input, RequestKey};
use shallflow_model::{Result, Text};
use shallflow_operators::Key;

use super::catalog::Updates;
use super::invariants::{self, Invariant};
use super::leaves::{Extracted, Extraction};

pub enum Answered {
    Extracted(Extraction),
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
            Self::Extracted(Extraction { nodes, .. }) => {
                let stating = nodes.iter().filter(|(_, extracted)| !extracted.record.claims.is_empty());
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
        if let Answered::Extracted(Extraction { nodes, .. }) = &answer {
            for (node, extracted) in nodes {
                for (index, claim) in (0..).zip(&extracted.record.claims) {
                    if self.by_leaf.insert(claim.id, (*node, index)).is_some() {
                        let name = extracted.name(claim.id);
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
        if let Answered::Extracted(Extraction { nodes, .. }) = &answer {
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
        let Some((key, Answered::Extracted(Extraction { mut nodes, .. }))) =
            key.and_then(|key| Some((key, self.remove(key, updates)?)))
        else {
            return Err(invariants::violation(Invariant::UnionAggregation, "leaves that no unit has were amended"));
        };
        if let Some((_, extracted)) = nodes.iter_mut().find(|(member, _)| *member == node) {
            *extracted = Arc::new(amended);
        }
        self.insert(key, Answered::Extracted(Extraction { nodes, parcel: None }), updates)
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

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = shallflow_cache::Key> {
        self.by_request.values().filter_map(|answer| match answer {
            Answered::Extracted(extraction) => extraction.parcel.as_ref()?.key(),
            _ => None,
        })
    }

    /// A leaf's node, that node's leaves, and the leaf's index in them.
    pub fn locate(&self, id: Id) -> Result<(Key, &Arc<Extracted>, usize)> {
        let found = self.by_leaf.get(&id).and_then(|&(node, index)| Some((node, self.of_node(node)?, index as usize)));
        found.ok_or_else(|| {
            invariants::violation(Invariant::UnionAggregation, format_args!("no source has the leaf {id:016x}"))
        })
    }

    /// A leaf's id, as people read it.
    pub fn name(&self, id: Id) -> Result<Text> {
        self.locate(id).map(|(_, extracted, _)| extracted.name(id))
    }

    pub fn statement(&self, id: Id) -> Result<Text> {
        self.locate(id).map(|(_, extracted, index)| extracted.leaves()[index].statement.clone())
    }

    pub fn reduced(&self, key: RequestKey) -> Result<&Arc<Reduced>> {
        match self.get(key) {
            Some(Answered::Reduced(reduced)) => Ok(reduced),
            _ => Err(invariants::violation(Invariant::UnionAggregation, "a summary has no answer")),
        }
    }
}
