//! The model's verdicts for Gates 2 and 3: asked for in batches, stored one by one.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use futures_util::future::{BoxFuture, join_all};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use shallflow_boundary::{Answer, Judgement, Question, Verdict};
use shallflow_model::{Action, Code, Cond, Rule, Text};
use shallflow_settings::LlmSettings;

use super::AnswerKey;
use super::answers::{Failure, Outcome, damaged};
use super::chat::Chat;
use super::prompt::{Prompt, even_parts, object, one_line, quote, quote_code, quote_definitions};
use super::reply::lenient_number;

const ENTAIL: &str = include_str!("../../../config/prompts/entail.md");
const CONTRADICT: &str = include_str!("../../../config/prompts/contradict.md");
const LONGEST_REASON: usize = 240;
const TOKENS_PER_VERDICT: u64 = 20;
const COMMENT_STARTS: [&str; 4] = ["*", "#", "//", "/*"];

#[derive(Serialize, Deserialize)]
struct Said {
    verdicts: Vec<SaidJudgement>,
}

#[derive(Serialize, Deserialize)]
struct SaidJudgement {
    #[serde(default, deserialize_with = "lenient_number")]
    number: f64,
    #[serde(default)]
    reason: Option<String>,
    verdict: SaidVerdict,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SaidVerdict {
    #[serde(alias = "consistent")]
    Entailed,
    #[serde(alias = "not supported")]
    NotSupported,
    Contradicted,
}

type Judged = Outcome<Answer<Judgement>>;

/// The questions are all of one gate.
pub async fn judge(chat: &Chat, questions: &[Question]) -> Vec<Judged> {
    if matches!(questions.first(), Some(Question::Entailment { .. })) && !chat.settings().judge_claims {
        let value = Judgement { verdict: Verdict::Entailed, reason: "the facts bear it out".into() };
        return vec![Ok(Answer::new(value, true)); questions.len()];
    }
    let stored = join_all(questions.iter().map(|question| stored(chat, question))).await;
    let open: Vec<&Question> = questions.iter().zip(&stored).filter(|(_, it)| it.is_none()).map(|(it, _)| it).collect();
    let mut asked = ask(chat, &open).await.into_iter();
    stored.into_iter().filter_map(|stored| stored.or_else(|| asked.next())).collect()
}

/// That of the question on its own, so that a verdict outlives the batch in which it came.
pub fn key(settings: &LlmSettings, question: &Question) -> AnswerKey {
    prompt(&[question]).key(settings)
}

async fn stored(chat: &Chat, question: &Question) -> Option<Judged> {
    let key = key(chat.settings(), question);
    let bytes = chat.store().get(&key).await.transpose()?;
    Some(bytes.map_err(Failure::from).and_then(|bytes| read(&key, &bytes, true)))
}

fn read(key: &AnswerKey, bytes: &[u8], is_reused: bool) -> Judged {
    Ok(Answer::new(serde_json::from_slice(bytes).map_err(|_| damaged(key))?, is_reused))
}

fn ask<'a>(chat: &'a Chat, questions: &'a [&Question]) -> BoxFuture<'a, Vec<Judged>> {
    Box::pin(async move {
        let most = chat.settings().rules_per_request;
        if (1..=most).contains(&questions.len()) {
            match chat.ask_anew::<Said>(&prompt(questions), questions.len() > 1).await {
                Err(Failure::TooLong(_)) if questions.len() > 1 => {}
                Err(failure) => return vec![Err(failure); questions.len()],
                Ok((said, _slot)) => {
                    let numbered = (1..).zip(questions);
                    return join_all(numbered.map(|(number, question)| keep(chat, question, &said, number))).await;
                }
            }
        }
        join_all(even_parts(questions, most).map(|part| ask(chat, part))).await.concat()
    })
}

async fn keep(chat: &Chat, question: &Question, said: &Said, number: u32) -> Judged {
    let own = said.verdicts.iter().find(|said| said.number == f64::from(number));
    let own = own.ok_or_else(|| Failure::Declined("the model's reply left it out".into()))?;
    let verdict = match own.verdict {
        SaidVerdict::Entailed => Verdict::Entailed,
        SaidVerdict::NotSupported => Verdict::NotSupported,
        SaidVerdict::Contradicted => Verdict::Contradicted,
    };
    let judgement = json!(Judgement { verdict, reason: one_line(own.reason.as_deref().unwrap_or_default()) });
    let key = key(chat.settings(), question);
    read(&key, &chat.store().put(&key, judgement.to_string().into_bytes()).await?, false)
}

pub fn prompt(questions: &[&Question]) -> Prompt {
    let mut material = String::new();
    let (name, instructions, verdicts) = if matches!(questions[0], Question::Entailment { .. }) {
        quote_claims(&mut material, questions);
        ("entailment", ENTAIL, json!(["entailed", "not_supported", "contradicted"]))
    } else {
        for (number, question) in (1..).zip(questions) {
            let Question::Contradiction(one, other) = question else { continue };
            quote(&mut material, format_args!("Pair {number}, one "), one.min(other));
            quote(&mut material, "and the other ", one.max(other));
        }
        ("contradiction", CONTRADICT, json!(["consistent", "contradicted"]))
    };
    let count = questions.len();
    let verdict = object(json!({
        "number": { "type": "integer", "minimum": 1, "maximum": count },
        "reason": { "type": "string", "maxLength": LONGEST_REASON },
        "verdict": { "type": "string", "enum": verdicts },
    }));
    let schema =
        object(json!({ "verdicts": { "type": "array", "items": verdict, "minItems": count, "maxItems": count } }));
    let expected_output = count as u64 * TOKENS_PER_VERDICT;
    Prompt { name, instructions, material, schema, expected_output, is_judgement: true }
}

struct Claimed<'a> {
    number: u32,
    statement: &'a Text,
    remark: Option<&'a Text>,
    file_path: &'a Text,
    code: &'a Arc<Code>,
    rule: &'a Rule,
}

/// For each procedure, the lines of its claims' rules, each once, and then those claims.
fn quote_claims(material: &mut String, questions: &[&Question]) {
    let claims = (1..).zip(questions).filter_map(|(number, question)| {
        let Question::Entailment { statement, remark, file_path, code, rule } = question else { return None };
        let rule = &code.rules[*rule as usize];
        Some(Claimed { number, statement, remark: remark.as_ref(), file_path, code, rule })
    });
    let claims: Vec<Claimed> = claims.collect();
    let mut definitions = Vec::new();
    for own in claims.chunk_by(|one, next| Arc::ptr_eq(one.code, next.code)) {
        let code = own[0].code;
        quote(material, "Procedure ", &format!("{} in {}", code.symbol, own[0].file_path));
        let wanted = own.iter().flat_map(|claim| lines_of(claim.rule, code)).collect();
        let shown = quote_lines(material, code, &with_subjects(wanted, code));
        let mut last_remark = None;
        for Claimed { number, statement, remark, rule, .. } in own {
            let first = shown.partition_point(|line| *line < rule.lines.first) + 1;
            let last = shown.partition_point(|line| *line <= rule.lines.last);
            quote(material, format_args!("Claim {number}, lines {first}-{} ", last.max(first)), statement);
            match remark {
                Some(_) if *remark == last_remark => material.push_str("The same remark\n"),
                Some(remark) => quote(material, "Remark ", remark),
                None => {}
            }
            last_remark = *remark;
        }
        let _ = writeln!(material);
        let names: FxHashSet<String> = own.iter().flat_map(|claim| names_in(claim.rule)).collect();
        let is_named = |text: &&Text| {
            let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
            words.any(|word| names.contains(&word.to_uppercase()))
        };
        definitions.extend(code.definitions.iter().filter(is_named));
    }
    quote_definitions(material, definitions);
}

/// Its own lines, and the first of each decision around them.
fn lines_of(rule: &Rule, code: &Code) -> impl Iterator<Item = u32> {
    let around = code.decisions.iter().map(|decision| decision.lines);
    let around = around.filter(|lines| lines.first < rule.lines.first && rule.lines.last <= lines.last);
    around.map(|lines| lines.first).chain(rule.lines.first..=rule.lines.last)
}

/// A `WHEN` says nothing without its `EVALUATE`.
fn with_subjects(mut wanted: BTreeSet<u32>, code: &Code) -> BTreeSet<u32> {
    let mut open = Vec::new();
    for (index, line) in (0..).zip(code.text.lines()) {
        match line.split([' ', '.']).next().unwrap_or_default().to_ascii_uppercase().as_str() {
            "EVALUATE" => open.push(index),
            "END-EVALUATE" => _ = open.pop(),
            "WHEN" if wanted.contains(&index) => wanted.extend(open.last()),
            _ => {}
        }
    }
    wanted
}

/// Of its fields and 88-levels, in capitals.
fn names_in(rule: &Rule) -> Vec<String> {
    let mut names = Vec::new();
    rule.visit_values(&mut |value| names.extend(value.field().map(|field| field.name.to_uppercase())));
    rule.when.visit_tests(&mut |test| {
        if let Cond::InState { state, .. } = test {
            names.push(state.name.to_uppercase());
        }
    });
    for action in &rule.actions {
        if let Action::Mark { state, .. } = action {
            names.push(state.name.to_uppercase());
        }
    }
    names
}

/// Numbers them from 1, so that an edit elsewhere in the procedure changes nothing, and returns those that it shows.
/// Comment lines prove nothing, and one that misled the writer must not mislead the judge too.
fn quote_lines(material: &mut String, code: &Code, wanted: &BTreeSet<u32>) -> Vec<u32> {
    let (mut shown, mut previous, mut has_skipped) = (Vec::new(), "", false);
    for (index, line) in (0..).zip(code.text.lines().map(str::trim_start)) {
        if is_comment(line, previous) {
            continue;
        }
        previous = line;
        if !wanted.contains(&index) {
            has_skipped = !shown.is_empty();
            continue;
        }
        if std::mem::take(&mut has_skipped) {
            material.push_str("...\n");
        }
        shown.push(index);
        quote_code(material, shown.len(), line);
    }
    shown
}

/// A line that starts with a star may also carry on a multiplication, or write through a pointer.
fn is_comment(line: &str, previous_code: &str) -> bool {
    let may_be_code =
        line.starts_with('*') && !line.starts_with("*>") && (previous_code.contains('=') || line.ends_with(';'));
    COMMENT_STARTS.iter().any(|start| line.starts_with(start)) && !may_be_code
}
