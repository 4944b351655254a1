//! Turns a request's hashes back into text, puts it to whoever answers, and turns the answer into records.

use std::cmp::Reverse;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rustc_hash::FxHashMap;
use shallflow_boundary::{
    Answer, Bundle, BundleNode, Claim, Declined, Embedder, Extractor, Group, Judgement, Namer, Question, Rules,
    Summary, Themes, Tier, Verdict,
};
use shallflow_dataflows::{self as flow, Draft, Embedding, Id, Request, RequestKey, Unit, hash64};
use shallflow_llm::{self as llm, Meter, Store};
use shallflow_model::{Error, ErrorKind, Result, Text};
use shallflow_operators::Key;
use shallflow_settings::{ExtractorKind, Needs, Settings};

use super::answers::{Answered, Answers, Reduced};
use super::catalog::Catalog;
use super::file::File;
use super::invariants::{self, Invariant};
use super::leaves::{Extracted, Extraction};
use super::memo::Memo;
use super::results::Results;

pub type Rename = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// Who answers the dataflow's requests.
#[derive(Clone)]
pub struct Plugs {
    pub extractor: Arc<dyn Extractor>,
    /// Without one, names come from the word lists and the user's glossary alone.
    pub namer: Option<Arc<dyn Namer>>,
    /// Without one, similarity is lexical.
    pub embedder: Option<Arc<dyn Embedder>>,
    pub meter: Option<Meter>,
    /// How many requests the extractor serves at once. With 0 it never waits, so stages gain nothing by overlapping.
    pub slots: usize,
    /// Puts canonical names into a statement before it is compared with others. What is shown stays as it is.
    pub rename: Option<Rename>,
    /// Where the requests run, if not on a runtime of the engine's own.
    pub runtime: Option<tokio::runtime::Handle>,
}

impl Plugs {
    pub fn rules() -> Self {
        Self {
            extractor: Arc::new(Rules),
            namer: None,
            embedder: None,
            meter: None,
            slots: 0,
            rename: None,
            runtime: None,
        }
    }

    /// Those that the settings ask for. Nothing is sent yet.
    pub fn connect(settings: &Settings, store: Store) -> Result<Self> {
        let needs = Needs { extractor: settings.extractor == ExtractorKind::Llm };
        let llm::Connection { extractor, namer, embedder, meter } = llm::connect(&settings.llm, needs, store)?;
        let meter = (extractor.is_some() || embedder.is_some()).then_some(meter);
        let slots = if needs.extractor { settings.llm.concurrency } else { 0 };
        Ok(Self {
            extractor: extractor.unwrap_or_else(|| Arc::new(Rules)),
            namer,
            embedder,
            meter,
            slots,
            ..Self::rules()
        })
    }

    pub fn is_model(&self) -> bool {
        self.extractor.name() != Rules::NAME
    }
}

pub struct Received {
    pub answer: Answered,
    pub is_reused: bool,
    /// Why the answer is only a stand-in.
    pub declined: Option<String>,
    /// What the model wrote and is not used, with the reason.
    pub dropped: Vec<String>,
}

impl Received {
    fn reused(answer: Answered) -> Self {
        Self { answer, is_reused: true, declined: None, dropped: Vec::new() }
    }

    fn new<T>(
        reply: std::result::Result<Answer<T>, Declined>,
        answer: impl FnOnce(std::result::Result<T, &str>) -> Answered,
    ) -> Self {
        match reply {
            Ok(Answer { value, is_reused, dropped }) => {
                Self { answer: answer(Ok(value)), is_reused, declined: None, dropped }
            }
            Err(Declined(reason)) => {
                Self { answer: answer(Err(&reason)), is_reused: false, declined: Some(reason), dropped: Vec::new() }
            }
        }
    }
}

pub type Asked = BoxFuture<'static, Result<Received>>;
type Member = (Arc<File>, Key);

pub struct Asker<'a> {
    pub plugs: &'a Plugs,
    pub memo: &'a Arc<Memo>,
    pub catalog: &'a Catalog,
    pub answers: &'a Answers,
    pub results: &'a Results,
    pub budget: u32,
}

impl Asker<'_> {
    /// Nearest to the entry points first, then the largest cycle, then by name.
    pub fn schedule(&self, requests: &mut [(RequestKey, Request)]) {
        requests.sort_by_cached_key(|(key, request)| {
            let Request::Extract(unit) = request else { return (None, *key) };
            let order = unit.members.iter().map(|&(file, node)| {
                let place = self.results.placed(file, node).map(|placed| (placed.level, Reverse(placed.size)));
                let file = &self.catalog.files[&file];
                (place, &file.source.path, &file.node(file.routine(node)).symbol)
            });
            (order.min(), *key)
        });
    }

    /// The requests of one stage, in the groups that go out together: a unit's claims, all of Gate 3, or one alone.
    pub fn batches(&self, mut requests: Vec<(RequestKey, Request)>) -> Result<Vec<Vec<(RequestKey, Request)>>> {
        if self.plugs.is_model() {
            self.schedule(&mut requests);
        } else {
            // Nothing waits for `rules`, so it goes file by file, and loads each body once.
            let first =
                |request: &Request| if let Request::Extract(unit) = request { Some(unit.members[0]) } else { None };
            requests.sort_unstable_by_key(|(key, request)| (first(request), *key));
        }
        let (mut batches, mut judged) = (Vec::new(), Vec::new());
        for (key, request) in requests {
            match request {
                Request::Entail(id) => {
                    let (node, extracted, index) = self.answers.locate(id)?;
                    let file = &self.catalog.files[&extracted.record.file];
                    judged.push((extracted.record.unit, Some((place(file, node), index)), key, request));
                }
                Request::Compare(..) => judged.push((0, None, key, request)),
                _ => batches.push(vec![(key, request)]),
            }
        }
        judged.sort_unstable();
        let together = judged.chunk_by(|one, next| one.0 == next.0);
        batches.extend(together.map(|batch| batch.iter().map(|(.., key, request)| (*key, request.clone())).collect()));
        Ok(batches)
    }

    /// One for each request of a batch.
    pub fn ask(&self, batch: &[(RequestKey, Request)]) -> Result<Vec<Asked>> {
        let (key, request) = &batch[0];
        let key = *key;
        let asked: Result<Asked> = match request {
            Request::Extract(unit) => Ok(self.extract(key, unit.clone())),
            Request::Entail(_) => return self.judge(batch, Answered::Entailment),
            Request::Compare(..) => return self.judge(batch, Answered::Comparison),
            Request::Embed(id) => {
                let embedder = self
                    .plugs
                    .embedder
                    .clone()
                    .ok_or_else(|| Error::new(ErrorKind::Internal, "no embedder is connected"))?;
                let statement = self.answers.statement(*id)?;
                Ok(Box::pin(async move {
                    let embedded = |vector: Vec<f32>| Answered::Embedded(Arc::new(Embedding::new(&vector)));
                    Ok(Received::new(embedder.embed(statement).await?, |vector| embedded(vector.unwrap_or_default())))
                }))
            }
            Request::Reduce(group) => self.reduce(key, group),
        };
        Ok(vec![asked?])
    }

    /// What a request is about, for a message.
    pub fn subject(&self, request: &Request) -> String {
        let leaf = |id: &Id| self.answers.name(*id).map(|name| name.to_string()).unwrap_or_default();
        match request {
            Request::Extract(unit) => {
                let paths = unit
                    .members
                    .iter()
                    .filter_map(|(file, _)| self.catalog.files.get(file))
                    .map(|file| &*file.source.path);
                format!("unit-{:016x} in {}", unit.id, paths.min().unwrap_or_default())
            }
            Request::Entail(id) | Request::Embed(id) => leaf(id),
            Request::Compare(one, other) => format!("{} and {}", leaf(one), leaf(other)),
            Request::Reduce(group) => group.name().to_string(),
        }
    }

    pub fn bundle(&self, unit: &Unit) -> Bundle {
        bundle(&mut self.members(unit))
    }

    fn members(&self, unit: &Unit) -> Vec<Member> {
        unit.members.iter().map(|(file, node)| (self.catalog.files[file].clone(), *node)).collect()
    }

    fn extract(&self, key: RequestKey, unit: Arc<Unit>) -> Asked {
        let (plugs, memo) = (self.plugs.clone(), self.memo.clone());
        let (mut members, budget) = (self.members(&unit), self.budget);
        // A model's leaves are amended as its judge answers, so they stay in memory.
        let pieces = Some(self.catalog.pieces.clone()).filter(|pieces| pieces.are_kept() && !plugs.is_model());
        Box::pin(async move {
            if let Some(extraction) = pieces.as_ref().and_then(|pieces| Extraction::restore(memo.get(key)?, pieces)) {
                return Ok(Received::reused(Answered::Extracted(extraction)));
            }
            let bundle = bundle(&mut members);
            // The budget is a model's context. `rules` reads a procedure of any size.
            let reply = if plugs.is_model() && unit.tokens > u64::from(budget) {
                Err(Declined(format!(
                    "{} takes {} tokens and is never cut: raise max_uoa_tokens, which is {budget}",
                    bundle.nodes[0].code.symbol, unit.tokens
                )))
            } else {
                plugs.extractor.extract(bundle).await?
            };
            if reply.as_ref().is_ok_and(|answer| answer.value.iter().any(|claim| claim.node as usize >= members.len()))
            {
                return Err(invariants::violation(
                    Invariant::SourceIsolation,
                    "a claim names a node outside its bundle",
                ));
            }
            Ok(Received::new(reply, |claims| match claims {
                Ok(claims) => {
                    Answered::Extracted(Extraction::new(leaves(&members, unit.id, claims, &plugs), pieces.as_deref()))
                }
                Err(reason) => Answered::Unextracted(reason.to_owned()),
            }))
        })
    }

    fn question(&self, request: &Request) -> Result<Question> {
        match request {
            Request::Entail(id) => {
                let (node, extracted, index) = self.answers.locate(*id)?;
                let (file, leaf) = (&self.catalog.files[&extracted.record.file], &extracted.leaves()[index]);
                Ok(Question::Entailment {
                    statement: leaf.statement.clone(),
                    remark: leaf.remark.clone(),
                    file_path: file.source.path.clone(),
                    code: file.open().procedure(file.routine(node)).code.clone(),
                    rule: leaf.rules[0],
                })
            }
            Request::Compare(one, other) => {
                Ok(Question::Contradiction(self.answers.statement(*one)?, self.answers.statement(*other)?))
            }
            _ => Err(Error::new(ErrorKind::Internal, "a batch for the judge holds another request")),
        }
    }

    /// The batch is cancelled when none of its requests is wanted any more.
    fn judge(&self, batch: &[(RequestKey, Request)], answered: fn(Judgement) -> Answered) -> Result<Vec<Asked>> {
        let questions = batch.iter().map(|(_, request)| self.question(request)).collect::<Result<Vec<_>>>()?;
        let extractor = self.plugs.extractor.clone();
        let replies = async move { extractor.judge(questions).await.map(Arc::new) }.boxed().shared();
        let asked = |index: usize| -> Asked {
            let replies = replies.clone();
            Box::pin(async move {
                // The facts have borne the claim out already, so it stands when the judge says nothing.
                let silence = |reason: &str| Judgement { verdict: Verdict::Entailed, reason: reason.to_owned() };
                let reply = replies.await?[index].clone();
                Ok(Received::new(reply, |judgement| answered(judgement.unwrap_or_else(silence))))
            })
        };
        Ok((0..batch.len()).map(asked).collect())
    }

    fn reduce(&self, key: RequestKey, group: &flow::Group) -> Result<Asked> {
        if let Some(reduced) = self.memo.get(key) {
            return Ok(Box::pin(std::future::ready(Ok(Received::reused(Answered::Reduced(reduced))))));
        }
        let (tier, name) = (group.scope.tier(), group.name());
        let items = group.items.iter().map(|item| self.item(tier, item.id)).collect::<Result<Vec<Item>>>()?;
        let (extractor, is_model) = (self.plugs.extractor.clone(), self.plugs.is_model());
        Ok(Box::pin(async move {
            let texts: Vec<(Text, Themes, bool)> = items.iter().map(Item::text).collect();
            let statements = texts.iter().map(|(statement, ..)| statement.clone()).collect();
            let group = Group { tier, name, statements, themes: Themes::merged(texts.iter().map(|text| &text.1)) };
            let reply = extractor.reduce(group.clone()).await?;
            Ok(Received::new(reply, |summaries| {
                let is_synthesised = is_model && summaries.is_ok();
                reduced(summaries.unwrap_or_else(|_| vec![Rules::summary(&group)]), &texts, is_synthesised)
            }))
        }))
    }

    fn item(&self, tier: Tier, id: Id) -> Result<Item> {
        if tier == Tier::Unit {
            let (_, extracted, index) = self.answers.locate(id)?;
            return Ok(Item::Leaf(extracted.clone(), index));
        }
        let summary = &self.results.summaries[&id];
        Ok(Item::Summary(self.answers.reduced(summary.request)?.clone(), summary.item.position as usize))
    }
}

/// One of the things that a group sums up.
enum Item {
    Leaf(Arc<Extracted>, usize),
    Summary(Arc<Reduced>, usize),
}

impl Item {
    fn text(&self) -> (Text, Themes, bool) {
        match self {
            Self::Leaf(extracted, index) => {
                let leaf = &extracted.leaves()[*index];
                (leaf.statement.clone(), Themes::clone(&leaf.themes), false)
            }
            Self::Summary(reduced, index) => reduced.texts[*index].clone(),
        }
    }
}

/// By name, since an answer must not depend on where the lines stand. The chunks of a procedure keep their order.
fn place(file: &File, node: Key) -> (Text, Text, u32) {
    let routine = file.routine(node);
    (file.source.path.clone(), file.node(routine).symbol.clone(), routine.index)
}

/// Sorts `members` into the bundle's order.
fn bundle(members: &mut [Member]) -> Bundle {
    members.sort_by_cached_key(|(file, node)| place(file, *node));
    let index_of: FxHashMap<Key, u32> = members.iter().map(|(_, node)| *node).zip(0..).collect();
    let mut bundle = Bundle { nodes: Vec::with_capacity(members.len()), edges: Vec::new() };
    for (from, (file, node)) in (0..).zip(members.iter()) {
        let routine = file.routine(*node);
        bundle.nodes.push(BundleNode {
            file_path: file.source.path.clone(),
            language: file.source.language,
            code: file.open().procedure(routine).code.clone(),
        });
        let inner = routine
            .edges
            .iter()
            .filter_map(|edge| Some((from, edge.kind, *index_of.get(&edge.target.0)?, edge.confidence)));
        bundle.edges.extend(inner);
    }
    bundle.edges.sort_unstable();
    bundle
}

fn leaves(members: &[Member], unit: Id, claims: Vec<Claim>, plugs: &Plugs) -> Vec<(Key, Extracted)> {
    let mut by_node: Vec<Vec<Claim>> = vec![Vec::new(); members.len()];
    claims.into_iter().for_each(|claim| by_node[claim.node as usize].push(claim));
    let extracted = |((file, node), claims): (&Member, _)| {
        (*node, Extracted::new(&file.open(), file.routine(*node), unit, claims, plugs))
    };
    members.iter().zip(by_node).map(extracted).collect()
}

fn reduced(summaries: Vec<Summary>, below: &[(Text, Themes, bool)], is_by_model: bool) -> Answered {
    let (drafts, texts) = summaries
        .into_iter()
        .map(|Summary { statement, sources, is_assumption, is_copy }| {
            let mut cited = sources.iter().filter_map(|&at| below.get(at as usize));
            let themes = Themes::merged(cited.clone().map(|source| &source.1));
            let text =
                (Text::from(statement), themes, if is_copy { cited.any(|source| source.2) } else { is_by_model });
            (Draft { digest: hash64(&text), sources, is_assumption }, text)
        })
        .unzip();
    Answered::Reduced(Arc::new(Reduced { drafts: Arc::new(drafts), texts }))
}
