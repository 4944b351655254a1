//! The claims about one bundle: asked for, checked, asked for once more, and filled in.

use std::fmt::Write;

use futures_util::future::{BoxFuture, join_all};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use shallflow_boundary::{Answer, Bundle, Claim, Question, Rules, Verdict};
use shallflow_model::{Code, Lines, Rule};
use shallflow_wording as wording;

use super::answers::{Failure, Outcome, joined};
use super::chat::Chat;
use super::check::{self, Accepted, Objection};
use super::prompt::{Prompt, object, one_line, quote, quote_definitions, tokens_in};

const INSTRUCTIONS: &str = include_str!("../../../config/prompts/extract.md");
const AGAIN: &str = include_str!("../../../config/prompts/again.md");
/// A claim's keys, numbers and rationale.
const TOKENS_AROUND_A_STATEMENT: u64 = 60;
/// Longer bounds make a grammar that llama.cpp refuses.
const LONGEST_BOUNDED_STATEMENT: usize = 1500;
const LONGEST_RATIONALE: usize = 200;
const CERTAIN: u8 = 100;

#[derive(Serialize, Deserialize)]
pub struct Said {
    claims: Vec<SaidClaim>,
}

#[derive(Serialize, Deserialize)]
struct SaidClaim {
    #[serde(default, deserialize_with = "lenient_number")]
    rule: f64,
    #[serde(default, deserialize_with = "lenient_number")]
    first_line: f64,
    #[serde(default, deserialize_with = "lenient_number")]
    last_line: f64,
    statement: String,
    #[serde(default)]
    rationale: String,
    #[serde(default, deserialize_with = "lenient_number")]
    confidence: f64,
}

/// Without a schema to hold them, models write numbers as strings.
fn lenient_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    Ok(number.filter(|number| number.is_finite()).unwrap_or_default())
}

/// A node's index in the bundle, and a rule's in that node.
type RuleId = (usize, usize);

/// The rules that one request asks about, and the nodes that it shows.
pub struct Work<'a> {
    bundle: &'a Bundle,
    nodes: Vec<usize>,
    rules: Vec<RuleId>,
    is_second_ask: bool,
}

pub async fn extract(chat: &Chat, bundle: &Bundle) -> Outcome<Answer<Vec<Claim>>> {
    let work = Work::whole(bundle);
    let mut answer = ask(chat, &work).await?;
    match ask(chat, &work.skipped_by(&answer.value)).await {
        Ok(again) => {
            answer.value.extend(again.value);
            answer.is_reused &= again.is_reused;
        }
        Err(stop @ Failure::Stop(_)) => return Err(stop),
        Err(_) => answer.is_reused = false,
    }
    let skipped = work.skipped_by(&answer.value).rules;
    let unworded = rules_of(bundle).filter(|(id, rule)| rule.plumbing.is_some() || skipped.contains(id));
    answer.value.extend(unworded.map(|((node, index), rule)| Claim {
        is_filled: rule.plumbing.is_none(),
        ..Rules::claim(node as u32, &bundle.nodes[node].code, index as u32)
    }));
    answer
        .value
        .sort_by(|a, b| (a.node, &a.rules, &a.statement, a.verdict).cmp(&(b.node, &b.rules, &b.statement, b.verdict)));
    answer.value.dedup_by(|a, b| (a.node, &a.rules, &a.statement) == (b.node, &b.rules, &b.statement));
    Ok(answer)
}

fn ask<'a>(chat: &'a Chat, work: &'a Work) -> BoxFuture<'a, Outcome<Answer<Vec<Claim>>>> {
    Box::pin(async move {
        if work.rules.is_empty() {
            return Ok(Answer { value: Vec::new(), is_reused: true });
        }
        let parts = work.parts();
        if work.rules.len() <= chat.settings().rules_per_request {
            match chat.ask::<Said>(&work.prompt(), !parts.is_empty()).await {
                Err(Failure::TooLong(_)) if !parts.is_empty() => {}
                outcome => {
                    return outcome.map(|said| Answer { value: work.claims(&said.value), is_reused: said.is_reused });
                }
            }
        }
        joined(join_all(parts.iter().map(|part| ask(chat, part))).await)
    })
}

fn rules_of(bundle: &Bundle) -> impl Iterator<Item = (RuleId, &Rule)> {
    let nodes = bundle.nodes.iter().enumerate();
    nodes.flat_map(|(at, node)| node.code.rules.iter().enumerate().map(move |(index, rule)| ((at, index), rule)))
}

impl<'a> Work<'a> {
    pub fn whole(bundle: &'a Bundle) -> Self {
        let rules = rules_of(bundle).filter(|(_, rule)| rule.plumbing.is_none()).map(|(id, _)| id).collect();
        Self { bundle, nodes: (0..bundle.nodes.len()).collect(), rules, is_second_ask: false }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    pub fn drafts(&self) -> impl Iterator<Item = String> {
        self.rules.iter().map(|id| wording::statement(self.rule(*id)))
    }

    /// What Gate 2 would ask if the model kept to the drafts.
    pub fn questions(&self) -> impl Iterator<Item = Question> {
        self.rules.iter().zip(self.drafts()).map(|(id, draft)| {
            let Lines { first, last } = self.rule(*id).lines;
            Question::Entailment {
                statement: draft.into(),
                code: self.bundle.nodes[id.0].code.clone(),
                lines: (first, last),
            }
        })
    }

    /// Two smaller pieces of work, or none if this is one rule of one node. No node's text is ever cut.
    pub fn parts(&self) -> Vec<Self> {
        let part = |nodes: &[usize], rules: &[RuleId]| Self {
            nodes: nodes.to_vec(),
            rules: rules.iter().copied().filter(|id| nodes.contains(&id.0)).collect(),
            ..*self
        };
        match (self.nodes.len(), self.rules.len()) {
            (0 | 1, 0 | 1) => Vec::new(),
            (1, count) => self.rules.chunks(count.div_ceil(2)).map(|rules| part(&self.nodes, rules)).collect(),
            (count, _) => self.nodes.chunks(count.div_ceil(2)).map(|nodes| part(nodes, &self.rules)).collect(),
        }
    }

    /// The rules that no sound claim states in full.
    fn skipped_by(&self, claims: &[Claim]) -> Self {
        let is_stated = |&(node, index): &RuleId| {
            claims.iter().any(|claim| claim.is_whole && claim.node as usize == node && claim.rules == [index as u32])
        };
        let rules: Vec<RuleId> = self.rules.iter().copied().filter(|id| !is_stated(id)).collect();
        let mut nodes: Vec<usize> = rules.iter().map(|id| id.0).collect();
        nodes.dedup();
        Self { bundle: self.bundle, nodes, rules, is_second_ask: true }
    }

    fn code(&self, node: usize) -> &'a Code {
        &self.bundle.nodes[node].code
    }

    fn rule(&self, (node, index): RuleId) -> &'a Rule {
        &self.code(node).rules[index]
    }

    /// The numbers that a node's lines have in the prompt, where they run on from 1 through all nodes.
    fn numbers(&self, node: usize) -> std::ops::Range<u32> {
        let length = |node: usize| self.code(node).text.lines().count() as u32;
        let first = 1 + self.nodes.iter().take_while(|shown| **shown != node).map(|shown| length(*shown)).sum::<u32>();
        first..first + length(node)
    }

    pub fn prompt(&self) -> Prompt {
        let mut material = self.source();
        material.push_str("\nRules\n");
        let (mut expected_output, mut longest) = (0, 0);
        for ((number, id), draft) in (1..).zip(&self.rules).zip(self.drafts()) {
            let (start, lines) = (self.numbers(id.0).start, self.rule(*id).lines);
            quote(
                &mut material,
                format_args!("Rule {number}, lines {}-{} ", start + lines.first, start + lines.last),
                &draft,
            );
            expected_output += tokens_in(&draft) + TOKENS_AROUND_A_STATEMENT;
            longest = longest.max(draft.len());
        }
        if self.is_second_ask {
            let _ = write!(material, "\n{AGAIN}");
        }
        let schema = self.schema(2 * longest + 100);
        Prompt { name: "claims", instructions: INSTRUCTIONS, material, schema, expected_output, is_judgement: false }
    }

    fn source(&self) -> String {
        let mut material = String::new();
        for (part, &index) in (1..).zip(&self.nodes) {
            let node = &self.bundle.nodes[index];
            quote(
                &mut material,
                format_args!("Part {part} ({}) ", node.language.name()),
                &format!("{} in {}", node.code.symbol, node.file_path),
            );
            self.numbers(index)
                .zip(node.code.text.lines())
                .for_each(|(number, line)| quote(&mut material, number, line));
        }
        quote_definitions(&mut material, self.nodes.iter().map(|node| self.code(*node)));
        let part_of = |node: u32| Some(self.nodes.iter().position(|shown| *shown == node as usize)? + 1);
        let shown = self
            .bundle
            .edges
            .iter()
            .filter_map(|&(from, kind, to, sure)| Some((part_of(from)?, kind, part_of(to)?, sure)));
        for (index, (from, kind, to, confidence)) in
            shown.collect::<std::collections::BTreeSet<_>>().into_iter().enumerate()
        {
            let heading = if index == 0 { "\nRelations\n" } else { "" };
            let _ = writeln!(material, "{heading}Part {from} {kind:?} part {to} ({confidence}%)");
        }
        material
    }

    fn schema(&self, longest_statement: usize) -> Value {
        let mut statement = json!({ "type": "string" });
        if longest_statement <= LONGEST_BOUNDED_STATEMENT {
            statement["maxLength"] = longest_statement.into();
        }
        let last_line = self.nodes.last().map_or(1, |node| self.numbers(*node).end - 1);
        let line = json!({ "type": "integer", "minimum": 1, "maximum": last_line });
        let claim = object(json!({
            "rule": { "type": "integer", "minimum": 1, "maximum": self.rules.len() },
            "first_line": line,
            "last_line": line,
            "statement": statement,
            "rationale": { "type": "string", "maxLength": LONGEST_RATIONALE },
            "confidence": { "type": "number" },
        }));
        object(json!({ "claims": { "type": "array", "items": claim, "maxItems": self.rules.len() } }))
    }

    fn claims(&self, said: &Said) -> Vec<Claim> {
        said.claims.iter().filter(|claim| !claim.statement.trim().is_empty()).map(|claim| self.checked(claim)).collect()
    }

    fn checked(&self, said: &SaidClaim) -> Claim {
        let statement = one_line(&said.statement);
        let id = (said.rule as usize).checked_sub(1).and_then(|index| self.rules.get(index)).copied();
        let (first, last) = (said.first_line as u32, said.last_line as u32);
        let cited_node = self.nodes.iter().copied().find(|node| self.numbers(*node).contains(&first));
        let node = id.map(|id| id.0).or(cited_node).unwrap_or(self.nodes[0]);
        let numbers = self.numbers(node);
        let cited = (first <= last && numbers.contains(&first) && numbers.contains(&last))
            .then(|| Lines::new(first - numbers.start, last - numbers.start));
        let rule = id.map(|id| self.rule(id));
        let outcome = match (rule, cited) {
            (None, _) => Err(Objection::unsupported("it states no rule of the code")),
            (_, None) => Err(Objection::unsupported("it cites lines outside the procedure that holds its rule")),
            (Some(rule), Some(cited)) if cited.last < rule.lines.first || rule.lines.last < cited.first => {
                Err(Objection::unsupported("it cites other lines than those of its rule"))
            }
            (Some(rule), Some(_)) => check::check(&statement, rule, self.code(node)),
        };
        let (statement, is_whole, objection) = match outcome {
            Ok(Accepted { statement, is_whole }) => (statement, is_whole, None),
            Err(objection) => (statement, false, Some(objection)),
        };
        // The parser knows a rule's lines better than the model does.
        let lines = rule.map(|rule| rule.lines).or(cited).unwrap_or_default();
        let percent = if said.confidence > 1.0 { said.confidence } else { said.confidence * 100.0 };
        Claim {
            node: node as u32,
            lines: (lines.first, lines.last),
            rules: id.iter().map(|id| id.1 as u32).collect(),
            statement,
            rationale: one_line(&said.rationale),
            confidence: (percent.round() as u8).min(CERTAIN),
            is_plumbing: false,
            is_filled: false,
            is_whole,
            verdict: objection.as_ref().map_or(Verdict::Entailed, |objection| objection.verdict),
            objection: objection.map(|objection| objection.reason),
        }
    }
}
