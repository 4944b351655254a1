//! The summaries of one group of statements.

use std::ops::Range;

use futures_util::future::{BoxFuture, join_all};
use serde::{Deserialize, Serialize};
use serde_json::json;
use shallflow_boundary::{Answer, Group, Summary, Tier};

use super::answers::{Failure, Outcome, joined};
use super::chat::Chat;
use super::fault::excerpt;
use super::figures;
use super::prompt::{Prompt, object, one_line, quote};

pub const INSTRUCTIONS: &str = include_str!("../../../config/prompts/reduce.md");
pub const TOKENS_PER_SUMMARY: u64 = 70;
const STATEMENTS_PER_SUMMARY: usize = 3;
const MOST_SUMMARIES: usize = 12;
const MOST_STATEMENTS: usize = 200;
const LONGEST_SUMMARY: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Said {
    summaries: Vec<SaidSummary>,
}

#[derive(Serialize, Deserialize)]
struct SaidSummary {
    statement: String,
    #[serde(default)]
    sources: Vec<i64>,
    #[serde(default)]
    assumption: bool,
}

pub async fn reduce(chat: &Chat, group: &Group) -> Outcome<Answer<Vec<Summary>>> {
    ask(chat, group, 0..group.statements.len()).await
}

pub fn most_summaries(statements: usize) -> usize {
    statements.div_ceil(STATEMENTS_PER_SUMMARY).min(MOST_SUMMARIES)
}

fn ask<'a>(chat: &'a Chat, group: &'a Group, range: Range<usize>) -> BoxFuture<'a, Outcome<Answer<Vec<Summary>>>> {
    Box::pin(async move {
        if range.len() <= 1 {
            return Ok(Answer::new(range.map(|index| unchanged(group, index)).collect(), true));
        }
        if range.len() <= MOST_STATEMENTS {
            match chat.ask::<Said>(&prompt(group, range.clone()), true).await {
                Err(Failure::TooLong(_)) => {}
                outcome => return outcome.map(|said| summaries(group, range, &said)),
            }
        }
        let middle = range.start.midpoint(range.end);
        joined(join_all([ask(chat, group, range.start..middle), ask(chat, group, middle..range.end)]).await)
    })
}

fn prompt(group: &Group, range: Range<usize>) -> Prompt {
    let mut material = String::new();
    quote(&mut material, format!("Tier: {:?} ", group.tier).to_lowercase(), &group.name);
    (1..).zip(&group.statements[range.clone()]).for_each(|(number, statement)| quote(&mut material, number, statement));
    let most = most_summaries(range.len());
    material.push_str(&format!("\nWrite at most {most}.\n"));
    let source = json!({ "type": "integer", "minimum": 1, "maximum": range.len() });
    let summary = object(json!({
        "statement": { "type": "string", "maxLength": LONGEST_SUMMARY },
        "sources": { "type": "array", "items": source, "minItems": 1, "maxItems": range.len() },
        "assumption": { "type": "boolean" },
    }));
    Prompt {
        name: "summaries",
        instructions: INSTRUCTIONS,
        material,
        schema: object(json!({ "summaries": { "type": "array", "items": summary, "maxItems": most } })),
        expected_output: most as u64 * TOKENS_PER_SUMMARY,
        is_judgement: false,
    }
}

/// The sound summaries, then each statement that none of them stands for, so that nothing drops out.
fn summaries(group: &Group, range: Range<usize>, said: &Answer<Said>) -> Answer<Vec<Summary>> {
    let (mut summaries, mut dropped) = (Vec::new(), Vec::new());
    for summary in &said.value.summaries {
        match checked(group, &range, summary) {
            Ok(summary) => summaries.push(summary),
            Err(flaw) => dropped.push(format!("the summary \"{}\": {flaw}", excerpt(&summary.statement))),
        }
    }
    let is_cited = |index: &usize| {
        summaries.iter().any(|summary| !summary.is_assumption && summary.sources.contains(&(*index as u32)))
    };
    let left_out: Vec<usize> = range.filter(|index| !is_cited(index)).collect();
    summaries.extend(left_out.into_iter().map(|index| unchanged(group, index)));
    Answer { value: summaries, is_reused: said.is_reused, dropped }
}

fn checked(group: &Group, range: &Range<usize>, said: &SaidSummary) -> Result<Summary, String> {
    let index = |number: &i64| range.clone().nth(usize::try_from(*number).ok()?.checked_sub(1)?);
    let mut sources: Vec<usize> = said.sources.iter().filter_map(index).collect();
    sources.sort_unstable();
    sources.dedup();
    let statement = one_line(&said.statement);
    if sources.is_empty() || !statement.contains(char::is_alphabetic) {
        return Err("it sums up no requirement".into());
    }
    let cited = sources.iter().map(|index| &*group.statements[*index]).chain([&*group.name]);
    let invented = figures::invented(&statement, cited).map(|figure| format!("its sources do not have {figure}"));
    let excess = invented.or_else(|| said.assumption.then(|| "only the system tier may assume".to_owned()));
    match excess {
        Some(flaw) if group.tier != Tier::System => Err(flaw),
        excess => {
            let sources = sources.into_iter().map(|index| index as u32).collect();
            Ok(Summary { statement, sources, is_assumption: excess.is_some(), is_copy: false })
        }
    }
}

fn unchanged(group: &Group, index: usize) -> Summary {
    Summary {
        statement: group.statements[index].to_string(),
        sources: vec![index as u32],
        is_assumption: false,
        is_copy: true,
    }
}
