//! Kombu's envelope, and the task inside it.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::Exception;

/// Far above any real task. Past it a message is set aside unread.
const LARGEST_MESSAGE: usize = 1 << 20;

/// A request to run a task.
#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub id: String,
    pub task: String,
    pub args: Vec<Value>,
    pub kwargs: Map<String, Value>,
    pub eta: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub retries: u32,
    pub time_limit: Option<Duration>,
    pub ignores_result: bool,
    pub(super) headers: Value,
    /// `callbacks`, `errbacks`, `chain` and `chord`.
    pub(super) embedded: Value,
}

/// Why a message cannot be run, and whom to tell when it says so.
#[derive(Debug, Clone, PartialEq)]
pub struct Malformed {
    pub id: Option<String>,
    pub cause: String,
}

impl Message {
    /// Reads protocol 2, and protocol 1 as Celery's workers do.
    pub fn parse(raw: &[u8]) -> Result<Self, Malformed> {
        let envelope = envelope(raw).map_err(|cause| Malformed { id: correlation_id(raw), cause })?;
        let id = || envelope["headers"]["id"].as_str().map(str::to_owned).or_else(|| correlation_id(raw));
        Self::from_envelope(&envelope).map_err(|cause| Malformed { id: id(), cause })
    }

    fn from_envelope(envelope: &Value) -> Result<Self, String> {
        let body = body(envelope)?;
        let (headers, args, kwargs, embedded) = match &body {
            Value::Array(parts) if parts.len() == 3 => (&envelope["headers"], &parts[0], &parts[1], &parts[2]),
            Value::Object(fields) if fields.contains_key("task") => (&body, &body["args"], &body["kwargs"], &body),
            _ => return Err("the body is not [args, kwargs, options]".into()),
        };
        let text = |name: &str| headers[name].as_str().map(str::to_owned).ok_or(format!("it has no `{name}`"));
        let limits = headers["timelimit"].as_array().into_iter().flatten();
        Ok(Self {
            id: text("id")?,
            task: text("task")?,
            args: or_empty(args, Value::as_array).ok_or("`args` is not a list")?,
            kwargs: or_empty(kwargs, Value::as_object).ok_or("`kwargs` is not a mapping")?,
            eta: time(headers, "eta")?,
            expires: time(headers, "expires")?,
            retries: headers["retries"].as_u64().map_or(0, |retries| retries.try_into().unwrap_or(u32::MAX)),
            time_limit: (limits.filter_map(|limit| Duration::try_from_secs_f64(limit.as_f64()?).ok()))
                .filter(|limit| !limit.is_zero())
                .min(),
            ignores_result: headers["ignore_result"] == true,
            headers: headers.clone(),
            embedded: embedded.clone(),
        })
    }

    /// Binds the arguments as Python would bind them to a function with these parameters and `**kwargs`.
    pub fn bind<const N: usize>(&self, parameters: [&str; N]) -> Result<[String; N], Exception> {
        let wrong = |cause: String| Exception::builtin("TypeError", format!("{}() {cause}", self.task));
        if self.args.len() > N {
            return Err(wrong(format!("takes {N} positional arguments but {} were given", self.args.len())));
        }
        let mut values = [const { String::new() }; N];
        for (index, name) in parameters.into_iter().enumerate() {
            let value = match (self.args.get(index), self.kwargs.get(name)) {
                (Some(_), Some(_)) => return Err(wrong(format!("got multiple values for argument '{name}'"))),
                (None, None) => return Err(wrong(format!("is missing the argument '{name}'"))),
                (Some(value), None) | (None, Some(value)) => value,
            };
            values[index] = argument_text(value).ok_or_else(|| wrong(format!("needs text for '{name}'")))?;
        }
        Ok(values)
    }
}

/// The task's id, from a message that is too large to parse or is no JSON. Kombu writes the properties last.
fn correlation_id(raw: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"\"correlation_id\"";
    let after = raw.windows(KEY.len()).rposition(|window| window == KEY)? + KEY.len();
    let value = raw[after..].trim_ascii_start().strip_prefix(b":")?;
    serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
}

fn or_empty<T: Clone + Default>(value: &Value, read: impl Fn(&Value) -> Option<&T>) -> Option<T> {
    if value.is_null() { Some(T::default()) } else { read(value).cloned() }
}

/// Kombu writes a `uuid.UUID` as a tagged object.
fn argument_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        _ if value["__type__"] == "uuid" => {
            Some(Uuid::parse_str(value["__value__"]["hex"].as_str()?).ok()?.to_string())
        }
        _ => None,
    }
}

/// A time with no offset is in UTC.
fn time(headers: &Value, name: &str) -> Result<Option<Timestamp>, String> {
    let parse = |text: &str| text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse().ok()?).ok());
    match &headers[name] {
        Value::Null => Ok(None),
        value => value.as_str().and_then(parse).map(Some).ok_or(format!("`{name}` is not a time")),
    }
}

pub(super) fn envelope(raw: &[u8]) -> Result<Value, String> {
    if raw.len() > LARGEST_MESSAGE {
        return Err(format!("it has {} bytes, and the limit is {LARGEST_MESSAGE}", raw.len()));
    }
    match serde_json::from_slice(raw) {
        Ok(envelope @ Value::Object(_)) => Ok(envelope),
        Ok(_) => Err("it is not a JSON object".into()),
        Err(cause) => Err(format!("it is not JSON: {cause}")),
    }
}

pub(super) fn body(envelope: &Value) -> Result<Value, String> {
    if envelope["content-type"] != "application/json" {
        return Err("its content type is not application/json".into());
    }
    if !envelope["headers"]["compression"].is_null() {
        return Err("its body is compressed".into());
    }
    let text = envelope["body"].as_str().ok_or("it has no body")?;
    let bytes = match envelope["properties"]["body_encoding"].as_str() {
        Some("base64") => BASE64_STANDARD.decode(text).map_err(|cause| format!("the body is not base64: {cause}"))?,
        _ => text.into(),
    };
    serde_json::from_slice(&bytes).map_err(|cause| format!("the body is not JSON: {cause}"))
}

/// Puts a body into an envelope. `properties` are added to those that every message has.
pub(super) fn wrap(body: &Value, headers: Value, exchange: &str, routing_key: &str, properties: Value) -> Value {
    let mut envelope = json!({
        "body": BASE64_STANDARD.encode(body.to_string()),
        "content-encoding": "utf-8",
        "content-type": "application/json",
        "headers": headers,
        "properties": {
            "delivery_mode": 2,
            "delivery_info": {"exchange": exchange, "routing_key": routing_key},
            "priority": 0,
            "body_encoding": "base64",
            "delivery_tag": Uuid::new_v4(),
        },
    });
    for (name, value) in properties.as_object().into_iter().flatten() {
        envelope["properties"][name] = value.clone();
    }
    envelope
}

/// The same message with another count of retries.
pub(super) fn with_retries(raw: &[u8], retries: u32) -> Option<Vec<u8>> {
    let mut envelope = envelope(raw).ok()?;
    match body(&envelope).ok()? {
        Value::Object(mut fields) => {
            fields.insert("retries".into(), retries.into());
            envelope["body"] = BASE64_STANDARD.encode(Value::Object(fields).to_string()).into();
            let properties = envelope.get_mut("properties")?.as_object_mut()?;
            properties.insert("body_encoding".into(), "base64".into());
        }
        _ => drop(envelope.get_mut("headers")?.as_object_mut()?.insert("retries".into(), retries.into())),
    }
    Some(envelope.to_string().into_bytes())
}

#[cfg(test)]
#[path = "message_tests.rs"]
mod tests;
