//! The model's verdicts for Gates 2 and 3.

use serde::{Deserialize, Serialize};
use serde_json::json;
use shallflow_boundary::{Answer, Judgement, Question, Verdict};
use shallflow_model::Code;

use super::answers::Outcome;
use super::chat::Chat;
use super::prompt::{Prompt, object, one_line, quote, quote_definitions};

const ENTAIL: &str = include_str!("../../../config/prompts/entail.md");
const CONTRADICT: &str = include_str!("../../../config/prompts/contradict.md");
const LONGEST_REASON: usize = 240;
const EXPECTED_OUTPUT: u64 = 60;
const COMMENT_STARTS: [&str; 4] = ["*", "#", "//", "/*"];

#[derive(Serialize, Deserialize)]
pub struct Said {
    #[serde(default)]
    reason: String,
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

pub async fn judge(chat: &Chat, question: &Question) -> Outcome<Answer<Judgement>> {
    if matches!(question, Question::Entailment { .. }) && !chat.settings().judge_claims {
        let value = Judgement { verdict: Verdict::Entailed, reason: "the facts bear it out".into() };
        return Ok(Answer { value, is_reused: true });
    }
    let said = chat.ask::<Said>(&prompt(question), false).await?;
    let verdict = match said.value.verdict {
        SaidVerdict::Entailed => Verdict::Entailed,
        SaidVerdict::NotSupported => Verdict::NotSupported,
        SaidVerdict::Contradicted => Verdict::Contradicted,
    };
    Ok(Answer { value: Judgement { verdict, reason: one_line(&said.value.reason) }, is_reused: said.is_reused })
}

pub fn prompt(question: &Question) -> Prompt {
    let mut material = String::new();
    let (name, instructions, verdicts) = match question {
        Question::Entailment { statement, code, lines } => {
            quote_code(&mut material, code);
            material.push_str(&format!("\nCited: lines {}-{}\n", lines.0 + 1, lines.1 + 1));
            quote(&mut material, "Statement ", statement);
            ("entailment", ENTAIL, json!(["entailed", "not_supported", "contradicted"]))
        }
        Question::Contradiction(one, other) => {
            quote(&mut material, 1, one.min(other));
            quote(&mut material, 2, one.max(other));
            ("contradiction", CONTRADICT, json!(["consistent", "contradicted"]))
        }
    };
    let schema = object(json!({
        "reason": { "type": "string", "maxLength": LONGEST_REASON },
        "verdict": { "type": "string", "enum": verdicts },
    }));
    Prompt { name, instructions, material, schema, expected_output: EXPECTED_OUTPUT, is_judgement: true }
}

/// Comment lines prove nothing, and one that misled the writer must not mislead the judge too.
fn quote_code(material: &mut String, code: &Code) {
    let mut previous = "";
    for (number, line) in (1..).zip(code.text.lines().map(str::trim_start)) {
        if !is_comment(line, previous) {
            quote(material, number, line);
            previous = line;
        }
    }
    quote_definitions(material, [code]);
}

/// A line that starts with a star may also carry on a multiplication, or write through a pointer.
fn is_comment(line: &str, previous_code: &str) -> bool {
    let may_be_code =
        line.starts_with('*') && !line.starts_with("*>") && (previous_code.contains('=') || line.ends_with(';'));
    COMMENT_STARTS.iter().any(|start| line.starts_with(start)) && !may_be_code
}
