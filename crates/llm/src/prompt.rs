//! A question for the chat model, and the pieces that questions are made of.

use std::fmt::Write;

use serde_json::{Value, json};
use shallflow_model::{Text, estimate_tokens};
use shallflow_settings::LlmSettings;

use super::AnswerKey;
use super::meter::Tokens;

/// They keep a small model from running on, but not every server takes them.
const BOUNDS: [&str; 5] = ["maxLength", "minItems", "maxItems", "minimum", "maximum"];

pub struct Prompt {
    /// Of the reply's schema.
    pub name: &'static str,
    pub instructions: &'static str,
    pub material: String,
    pub schema: Value,
    /// A guess at the reply's length, in tokens.
    pub expected_output: u64,
    pub is_judgement: bool,
}

impl Prompt {
    pub fn model<'a>(&self, settings: &'a LlmSettings) -> &'a str {
        if self.is_judgement { settings.judge() } else { &settings.model }
    }

    /// The address and the key are left out: the same model gives the same answers wherever it is served.
    pub fn key(&self, settings: &LlmSettings) -> AnswerKey {
        let parameters =
            format!("{} {} {}", settings.temperature, settings.max_output_tokens, settings.reasoning_effort);
        AnswerKey::of(&[self.model(settings), &parameters, self.instructions, &self.material, &self.schema.to_string()])
    }

    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: tokens_in(self.instructions) + tokens_in(&self.material),
            output: self.expected_output,
            embedding: 0,
        }
    }

    pub fn fits(&self, settings: &LlmSettings) -> bool {
        settings.context_tokens == 0 || self.tokens().total() <= settings.context_tokens
    }

    /// No tokenizer in use joins two words or two numbers, so a count below this means that text was dropped.
    pub fn fewest_tokens(&self) -> u64 {
        let runs = |text: &str| {
            text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|run| !run.is_empty()).count()
        };
        (runs(self.instructions) + runs(&self.material) + self.material.lines().count()) as u64
    }
}

pub fn tokens_in(text: &str) -> u64 {
    estimate_tokens(text.len()).into()
}

/// Adds a line of data. It can neither start a line of its own nor hold a chat template's special token.
pub fn quote(material: &mut String, label: impl std::fmt::Display, data: &str) {
    let data = one_line(data).replace("<|", "< |");
    let _ = writeln!(material, "{label}| {data}");
}

pub fn one_line(text: &str) -> String {
    text.trim().replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ")
}

/// The same for a line of code, unless it is only a rule of stars or dashes.
pub fn quote_code(material: &mut String, label: impl std::fmt::Display, line: &str) {
    if !line.starts_with("*>") || line.contains(char::is_alphanumeric) {
        quote(material, label, &squeezed(line));
    }
}

/// Without the blanks that line code up in columns. Those in a literal stay.
pub fn squeezed(line: &str) -> String {
    let (code, literals) = line.split_at(line.find(['\'', '"']).unwrap_or(line.len()));
    let space = if code.ends_with(' ') && !literals.is_empty() { " " } else { "" };
    [&code.split_whitespace().collect::<Vec<_>>().join(" "), space, literals].concat()
}

/// Runs of about one length, of at most `most` items and at least two in number. One item has no parts.
pub fn even_parts<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    let length = items.len().div_ceil(items.len().div_ceil(most).max(2));
    items.chunks(length.max(1)).filter(move |_| items.len() > 1)
}

pub fn quote_definitions<'a>(material: &mut String, definitions: impl IntoIterator<Item = &'a Text>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for definition in definitions {
        if seen.is_empty() {
            material.push_str("\nDefinitions\n");
        }
        if seen.insert(definition) {
            quote_code(material, "", definition);
        }
    }
}

/// An object as strict structured output wants it: every property required, and no other allowed.
pub fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn without_bounds(schema: &Value) -> Value {
    match schema.as_object() {
        Some(entries) => {
            let kept = entries.iter().filter(|(name, _)| !BOUNDS.contains(&name.as_str()));
            Value::Object(kept.map(|(name, value)| (name.clone(), without_bounds(value))).collect())
        }
        None => schema.clone(),
    }
}
