//! Finds the JSON in what a model wrote.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

/// Bounds the work on a reply that is all brackets.
const MOST_STARTS: usize = 256;
const THINKING: [(&str, &str); 4] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>"), ("[THINK]", "[/THINK]")];

/// A message's content, which is a string or a list of parts.
pub fn content(message: &Value) -> String {
    match &message["content"] {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        text => text.as_str().unwrap_or_default().to_owned(),
    }
}

/// The last whole JSON value of the wanted form, whatever thinking, prose or fence stands around it.
pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    if let Ok(whole) = serde_json::from_str::<Value>(text) {
        return read(whole);
    }
    let mut rest = after_thinking(text)?;
    let mut found = None;
    for _ in 0..MOST_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let mut length = 1;
        if let Some(Ok(value)) = values.next() {
            length = values.byte_offset();
            found = read(value).or(found);
        }
        rest = &rest[start + length..];
    }
    found
}

/// Without a schema to hold them, models write numbers as strings, and a list of one without its brackets.
pub fn lenient_number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(number(&Value::deserialize(deserializer)?))
}

pub fn lenient_numbers<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    Ok(list(Value::deserialize(deserializer)?).iter().map(number).collect())
}

pub fn lenient_texts<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(list(Value::deserialize(deserializer)?).into_iter().map(text).collect())
}

fn number(value: &Value) -> f64 {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.is_finite()).unwrap_or_default()
}

fn list(value: Value) -> Vec<Value> {
    if let Value::Array(items) = value { items } else { vec![value] }
}

/// The item that a model means by a number, counted from 1.
pub fn nth<T>(items: &[T], number: f64) -> Option<&T> {
    items.get((number as usize).checked_sub(1)?).filter(|_| number.fract() == 0.0)
}

fn read<T: DeserializeOwned>(value: Value) -> Option<T> {
    value.is_object().then(|| serde_json::from_value(value).ok())?
}

/// Nothing if the model never stopped thinking: a draft in there is not its answer.
fn after_thinking(text: &str) -> Option<&str> {
    for (open, close) in THINKING {
        let is_opened = text.trim_start().starts_with(open);
        match text.split_once(close) {
            // Some templates put the opening tag in the prompt. A closing tag inside JSON has a quote after it on its line.
            Some((_, answer)) if is_opened || !answer.lines().next().is_some_and(|line| line.contains('"')) => {
                return Some(answer);
            }
            None if is_opened => return None,
            _ => {}
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    struct Wanted {
        claims: Vec<String>,
    }

    const PIECES: &[&str] = &[
        "{", "}", "[", "]", "\"", "\\", ":", ",", "```", "\n", " ", "é", "𝄞", "claims", "1e999", "<think>", "</think>",
        "\0",
    ];

    fn noise(random: &mut fastrand::Rng) -> String {
        (0..random.usize(..40)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
    }

    #[test]
    fn an_answer_is_found_in_any_wrapping_and_no_prefix_of_it_is_an_answer() {
        let mut random = fastrand::Rng::with_seed(5);
        let draft = r#"{"claims": ["draft"]}"#;
        for _ in 0..2000 {
            let claims = vec![noise(&mut random), noise(&mut random)];
            let answer = json!({ "claims": claims });
            let answer = if random.bool() { format!("{answer:#}") } else { answer.to_string() };
            let text = match random.u8(..6) {
                0 => answer.clone(),
                1 => format!("```json\n{answer}\n```"),
                2 => format!("Here {{ is }} \"it\" {{\"a\": 1}}:\n{answer}\nAnything else? {{"),
                3 => format!("<think>{draft} {{</think>{answer}"),
                4 => format!("perhaps {draft}\n</think>\n\n```\n{answer}```"),
                _ => format!("The form is {draft}, so:\n{answer}"),
            };
            assert_eq!(parse(&text), Some(Wanted { claims }), "{text}");
            let cut = answer.floor_char_boundary(random.usize(..answer.len()));
            assert_eq!(parse::<Wanted>(&answer[..cut]), None, "{}", &answer[..cut]);
        }
        assert_eq!(parse::<Wanted>(&format!("<think>{draft}")), None);
    }

    #[test]
    fn noise_is_never_an_answer() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            assert_eq!(parse::<Wanted>(&noise(&mut random)), None);
        }
        assert_eq!(parse::<Wanted>(&"{\"a\":".repeat(100_000)), None);
    }
}
