//! What a server's error means. Servers agree on neither status nor shape, so the words count too.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

const MOST_MESSAGE_CHARACTERS: usize = 300;

const TOO_LONG: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "maximum context",
    "too large to process",
    "request too large",
    "too long",
    "too many tokens",
    "too many inputs",
    "tokens per request",
    "maximum model length",
    "batch size",
];
const REPLY_LIMIT: &[&str] = &["max_tokens", "max_completion_tokens", "in the completion", "output tokens"];
const FILTERED: &[&str] = &["content_filter", "content_policy", "content management policy", "invalid_prompt"];
const NO_MODEL: &[&str] = &["model_not_found", "deploymentnotfound", "unknown model", "invalid model", "no such model"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    RateLimit,
    /// It may be gone at the next attempt.
    Passing,
    TooLong,
    /// The prompt may fit, but not with a reply of the greatest length that was asked for.
    NoRoomForReply,
    Filtered,
    /// The request is not in a form that this server takes.
    Invalid,
    /// No request will succeed until the user follows this hint.
    Lasting(&'static str),
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: Kind,
    pub message: String,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub fn passing(message: impl Into<String>) -> Self {
        Self { kind: Kind::Passing, message: message.into(), retry_after: None }
    }

    pub fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // A gateway may send its upstream's error, and that one's status, under 200.
        let inner = json["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = if status == 200 { inner.unwrap_or(status) } else { status };
        let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
        let said = places.into_iter().find_map(Value::as_str).unwrap_or(body);
        Self {
            kind: classify(status, &body.to_lowercase()),
            message: format!("HTTP {status}: {}", excerpt(said)),
            retry_after: retry_after(headers),
        }
    }
}

fn classify(status: u16, body: &str) -> Kind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    match status {
        401 | 403 | 407 => {
            Kind::Lasting("check OAI_KEY, and that it may use this model; Azure also needs OAI_API_VERSION")
        }
        300..=399 => Kind::Lasting("redirects are not followed: set OAI_BASE_URL to the final address"),
        _ if status == 402 || says(&["insufficient_quota"]) => {
            Kind::Lasting("add credit or quota, then run again to resume")
        }
        _ if matches!(status, 404 | 405 | 501) || says(NO_MODEL) => Kind::Lasting(
            "check the model's name (on Azure, the deployment's), and that OAI_BASE_URL is the API's root, such as .../v1",
        ),
        413 => Kind::TooLong,
        400 | 422 if says(TOO_LONG) && says(REPLY_LIMIT) => Kind::NoRoomForReply,
        400 | 422 | 500 if says(TOO_LONG) => Kind::TooLong,
        // One request that is larger than a whole minute's allowance never passes, however long it waits.
        429 if says(&["request too large"]) => Kind::TooLong,
        429 => Kind::RateLimit,
        _ if says(FILTERED) => Kind::Filtered,
        200 | 408 | 409 | 500.. => Kind::Passing,
        _ => Kind::Invalid,
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |name: &str, scale: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * scale).ok();
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        date.duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}

/// A server's words, on one short line that is safe to print.
pub fn excerpt(text: &str) -> String {
    let words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(MOST_MESSAGE_CHARACTERS).collect()
}
