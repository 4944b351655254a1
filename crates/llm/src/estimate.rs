//! What a run would ask and cost, worked out without asking.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use shallflow_boundary::{Bundle, Question};
use shallflow_model::{Nameable, Result};
use shallflow_settings::{LlmSettings, Needs};

use super::chat::SPLIT;
use super::extract::Work;
use super::meter::Tokens;
use super::prompt::{even_parts, tokens_in};
use super::{AnswerStore, Store, embed, judge, naming, reduce};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Stage {
    pub requests: u64,
    pub tokens: Tokens,
}

/// Naming and extraction are counted from their prompts. The later stages depend on the answers, so the drafts stand in.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub name: Stage,
    pub extract: Stage,
    pub judge: Stage,
    pub reduce: Stage,
    pub embed: Stage,
    /// Requests for extraction that the store already answers.
    pub stored: u64,
    pub cost: Option<f64>,
}

pub async fn estimate(
    settings: &LlmSettings,
    needs: Needs,
    store: Store,
    terms: &[Nameable],
    bundles: &[Bundle],
) -> Result<Estimate> {
    settings.validate_ranges()?;
    let store = store.exists().then(|| store.open()).transpose()?;
    let mut tally =
        Tally { settings, store: store.as_deref(), estimate: Estimate::default(), to_embed: BTreeMap::new() };
    tally.naming(terms).await?;
    let mut summaries_by_file = BTreeMap::new();
    for bundle in bundles {
        let work = Work::whole(bundle);
        if !needs.extractor {
            tally.embeddings(&work).await?;
        } else if tally.extraction(work).await? {
            tally.judging(&Work::whole(bundle).questions()).await?;
            let drafts: Vec<String> = Work::whole(bundle).drafts().collect();
            let summaries = tally.reduction(drafts.len(), drafts.iter().map(|draft| tokens_in(draft)).sum());
            *summaries_by_file.entry(&bundle.nodes[0].file_path).or_default() += summaries;
        }
    }
    let mut summaries = summaries_by_file.into_values().map(|count| tally.higher_reduction(count)).sum();
    for _subsystem_then_system in 0..2 {
        summaries = tally.higher_reduction(summaries);
    }
    let mut estimate = tally.estimate;
    if settings.embeds(needs) {
        estimate.embed.requests = tally.to_embed.len().div_ceil(settings.embedding_batch) as u64;
        estimate.embed.tokens.embedding = tally.to_embed.values().sum();
    }
    estimate.cost = estimate.total().tokens.cost(settings);
    Ok(estimate)
}

struct Tally<'a> {
    settings: &'a LlmSettings,
    store: Option<&'a dyn AnswerStore>,
    estimate: Estimate,
    /// Distinct statements, and their tokens.
    to_embed: BTreeMap<String, u64>,
}

impl Tally<'_> {
    async fn stored(&self, key: super::AnswerKey) -> Result<Option<Vec<u8>>> {
        match self.store {
            Some(store) => store.get(&key).await,
            None => Ok(None),
        }
    }

    async fn naming(&mut self, terms: &[Nameable]) -> Result<()> {
        for batch in batches(&naming::open(terms), self.settings.names_per_request) {
            let prompt = naming::prompt(terms, batch);
            if self.stored(prompt.key(self.settings)).await?.is_none() {
                self.estimate.name.count(prompt.tokens());
            }
        }
        Ok(())
    }

    async fn judging(&mut self, questions: &[Question]) -> Result<()> {
        let mut open = Vec::new();
        for question in questions.iter().filter(|_| self.settings.judge_claims) {
            if self.stored(judge::key(self.settings, question)).await?.is_none() {
                open.push(question);
            }
        }
        for batch in batches(&open, self.settings.rules_per_request) {
            self.estimate.judge.count(judge::prompt(batch).tokens());
        }
        Ok(())
    }

    /// Splits the work as a run would, and says whether any of it is still to be asked.
    async fn extraction(&mut self, work: Work<'_>) -> Result<bool> {
        let mut is_asked = false;
        let mut pending = vec![work];
        while let Some(work) = pending.pop() {
            if work.rule_count() == 0 {
                continue;
            }
            let prompt = work.prompt();
            let stored = self.stored(prompt.key(self.settings)).await?;
            let is_too_long = stored.as_deref().map_or(!prompt.fits(self.settings), |answer| answer == SPLIT);
            if is_too_long || work.rule_count() > self.settings.rules_per_request {
                pending.extend(work.parts(self.settings.rules_per_request));
            } else if stored.is_some() {
                self.estimate.stored += 1;
            } else {
                is_asked = true;
                self.estimate.extract.count(prompt.tokens());
                self.embeddings(&work).await?;
            }
        }
        Ok(is_asked)
    }

    async fn embeddings(&mut self, work: &Work<'_>) -> Result<()> {
        for draft in work.drafts().collect::<Vec<_>>() {
            if self.stored(embed::key(self.settings, &draft)).await?.is_none() {
                let tokens = tokens_in(&draft);
                self.to_embed.insert(draft, tokens);
            }
        }
        Ok(())
    }

    /// Returns how many summaries come of it.
    fn reduction(&mut self, statements: usize, tokens: u64) -> usize {
        let summaries = reduce::most_summaries(statements);
        if statements > 1 {
            let output = summaries as u64 * reduce::TOKENS_PER_SUMMARY;
            self.estimate.reduce.count(Tokens {
                input: tokens_in(reduce::INSTRUCTIONS) + tokens,
                output,
                embedding: 0,
            });
        }
        summaries
    }

    fn higher_reduction(&mut self, summaries: usize) -> usize {
        self.reduction(summaries, summaries as u64 * reduce::TOKENS_PER_SUMMARY)
    }
}

fn batches<T>(items: &[T], most: usize) -> Vec<&[T]> {
    if (1..=most).contains(&items.len()) { vec![items] } else { even_parts(items, most).collect() }
}

impl Stage {
    fn count(&mut self, tokens: Tokens) {
        *self = Self { requests: self.requests + 1, tokens: self.tokens + tokens };
    }
}

impl Estimate {
    fn stages(&self) -> [(&'static str, Stage); 5] {
        [
            ("name", self.name),
            ("extract", self.extract),
            ("judge", self.judge),
            ("reduce", self.reduce),
            ("embed", self.embed),
        ]
    }

    fn total(&self) -> Stage {
        let add = |sum: Stage, (_, stage): (_, Stage)| Stage {
            requests: sum.requests + stage.requests,
            tokens: sum.tokens + stage.tokens,
        };
        self.stages().into_iter().fold(Stage::default(), add)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{:8}{:>10}{:>14}{:>14}", "", "requests", "tokens in", "tokens out")?;
        for (name, Stage { requests, tokens }) in self.stages().into_iter().chain([("total", self.total())]) {
            writeln!(formatter, "{name:8}{requests:>10}{:>14}{:>14}", tokens.input + tokens.embedding, tokens.output)?;
        }
        if self.stored > 0 {
            writeln!(formatter, "Stored extractions, not counted: {}", self.stored)?;
        }
        match self.cost {
            Some(cost) => write!(formatter, "Cost: about {cost:.*}", if cost < 1.0 { 4 } else { 2 }),
            None => write!(formatter, "Cost: set llm.input_price and llm.output_price to see it"),
        }
    }
}
