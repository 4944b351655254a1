//! A question to the chat model: from the store if it is there, else asked, read and stored.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use shallflow_boundary::Answer;
use shallflow_settings::LlmSettings;

use super::answers::{Answers, Failure, Outcome, damaged};
use super::client::{Api, Call, Client, Received};
use super::fault::{Fault, Kind, excerpt};
use super::prompt::{Prompt, without_bounds};
use super::{AnswerStore, lock, reply};

/// Stands in the store for work that had to be split, so that the next run goes straight to its parts.
pub const SPLIT: &[u8] = b"split";
/// No server has a smaller window. A lower count is a server that leaves cached tokens out.
const SMALLEST_WINDOW: u64 = 256;

/// How the reply's form is asked for, from the strictest to the most widely understood.
#[derive(Clone, Copy, Default, PartialEq)]
enum Format {
    #[default]
    BoundedSchema,
    Schema,
    Object,
    Unstated,
}

/// What a model has refused so far. It changes how a question is sent, not its key.
#[derive(Clone, Copy, Default)]
struct Dialect {
    format: Format,
    wants_completion_tokens: bool,
    refuses_temperature: bool,
    refuses_system_role: bool,
    refuses_limit: bool,
}

pub struct Chat {
    client: Arc<Client>,
    answers: Arc<Answers>,
    /// Of the main model, and of the fast one if it is another.
    dialects: [Mutex<Dialect>; 2],
}

impl Chat {
    pub fn new(client: Arc<Client>, answers: Arc<Answers>) -> Self {
        Self { client, answers, dialects: Default::default() }
    }

    pub fn settings(&self) -> &LlmSettings {
        &self.client.settings
    }

    pub fn store(&self) -> &dyn AnswerStore {
        &*self.answers.store
    }

    /// Fails with `TooLong` if the work does not fit. When it `can_split`, that is remembered.
    pub async fn ask<T: Serialize + DeserializeOwned>(&self, prompt: &Prompt, can_split: bool) -> Outcome<Answer<T>> {
        let key = prompt.key(self.settings());
        let _turn = self.answers.turn(key).await;
        let stored = self.answers.store.get(&key).await?;
        let is_reused = stored.is_some();
        let bytes = match stored {
            Some(bytes) => bytes,
            None => match self.ask_anew::<T>(prompt, can_split).await {
                Ok((answer, _slot)) => self.answers.store.put(&key, json!(answer).to_string().into_bytes()).await?,
                Err(Failure::TooLong(_)) if can_split && prompt.fits(self.settings()) => {
                    self.answers.store.put(&key, SPLIT.to_vec()).await?
                }
                Err(failure) => return Err(failure),
            },
        };
        if bytes == SPLIT {
            return Err(Failure::TooLong("too long for the model".into()));
        }
        Ok(Answer::new(serde_json::from_slice(&bytes).map_err(|_| damaged(&key))?, is_reused))
    }

    /// Without the store. A reply that is empty, unreadable, or cut off and indivisible gets one more chance.
    /// Hold what was received until the answer is stored: it keeps the next request back, so a kill loses no more.
    pub async fn ask_anew<T: DeserializeOwned>(&self, prompt: &Prompt, can_split: bool) -> Outcome<(T, Received<'_>)> {
        if !prompt.fits(self.settings()) {
            return Err(Failure::TooLong("too long for llm.context_tokens".into()));
        }
        let mut limit = self.settings().max_output_tokens;
        let mut flaw = "";
        for _ in 0..2 {
            let received = self.send(prompt, limit).await?;
            let choice = &received.body["choices"][0];
            ensure_read_whole(prompt, &received.body["usage"])?;
            ensure_willing(choice)?;
            let text = reply::content(&choice["message"]);
            if choice["finish_reason"] == "length" {
                flaw = "the reply was cut off at the length limit (llm.max_output_tokens)";
                if can_split {
                    return Err(Failure::TooLong(flaw.into()));
                }
                limit *= 2;
            } else if let Some(answer) = reply::parse::<T>(&text) {
                return Ok((answer, received));
            } else if text.trim().is_empty() {
                flaw = "the model's reply was empty";
            } else {
                flaw = "the model's reply was not JSON of the form asked for";
            }
        }
        Err(Failure::Declined(flaw.into()))
    }

    async fn send(&self, prompt: &Prompt, limit: u64) -> Outcome<Received<'_>> {
        let settings = self.settings();
        let model = prompt.model(settings);
        let dialect = &self.dialects[usize::from(model != settings.model)];
        let body = || lock(dialect).request(prompt, settings, limit);
        let adapt = |refused: &Value, fault: &Fault| {
            let mut dialect = lock(dialect);
            // Another request may have learnt the same lesson first.
            if dialect.request(prompt, settings, limit) == *refused {
                dialect.learn(fault);
            }
            dialect.request(prompt, settings, limit) != *refused
        };
        self.client.call(Call { api: Api::Chat, model, expected: prompt.tokens(), body: &body, adapt: &adapt }).await
    }
}

impl Dialect {
    fn request(self, prompt: &Prompt, settings: &LlmSettings, limit: u64) -> Value {
        let messages = if self.refuses_system_role {
            json!([{ "role": "user", "content": format!("{}\n{}", prompt.instructions, prompt.material) }])
        } else {
            json!([{ "role": "system", "content": prompt.instructions }, { "role": "user", "content": prompt.material }])
        };
        let mut request = json!({ "model": prompt.model(settings), "messages": messages });
        if !self.refuses_limit {
            let room = settings.context_tokens.checked_sub(prompt.tokens().input).unwrap_or(limit);
            let name = if self.wants_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
            request[name] = limit.min(room).into();
        }
        if !self.refuses_temperature {
            request["temperature"] = settings.temperature.into();
        }
        if !settings.reasoning_effort.is_empty() {
            request["reasoning_effort"] = settings.reasoning_effort.as_str().into();
        }
        let strict = |schema: Value| json!({ "type": "json_schema", "json_schema": { "name": prompt.name, "strict": true, "schema": schema } });
        request["response_format"] = match self.format {
            Format::BoundedSchema => strict(prompt.schema.clone()),
            Format::Schema => strict(without_bounds(&prompt.schema)),
            Format::Object => json!({ "type": "json_object" }),
            Format::Unstated => return request,
        };
        request
    }

    /// Each lesson gives something up for good, so there is an end to them.
    fn learn(&mut self, fault: &Fault) {
        let refusal = fault.message.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| refusal.contains(word));
        if fault.kind == Kind::NoRoomForReply {
            self.refuses_limit = true;
        } else if names(&["max_completion_tokens"]) && !self.wants_completion_tokens {
            self.wants_completion_tokens = true;
        } else if names(&["max_tokens", "max_completion_tokens"]) {
            self.refuses_limit = true;
        } else if names(&["temperature"]) {
            self.refuses_temperature = true;
        } else if names(&["response_format", "schema", "json_object", "grammar"]) {
            self.format = match self.format {
                Format::BoundedSchema => Format::Schema,
                Format::Schema => Format::Object,
                Format::Object | Format::Unstated => Format::Unstated,
            };
        } else if names(&["system", "role"]) {
            self.refuses_system_role = true;
        }
    }
}

/// A server that drops part of a prompt without a word still counts only what it kept.
fn ensure_read_whole(prompt: &Prompt, usage: &Value) -> Outcome<()> {
    match usage["prompt_tokens"].as_u64() {
        Some(read) if (SMALLEST_WINDOW..prompt.fewest_tokens()).contains(&read) => {
            Err(Failure::TooLong(format!("the server shortened the prompt to {read} tokens: give it a larger context")))
        }
        _ => Ok(()),
    }
}

fn ensure_willing(choice: &Value) -> Outcome<()> {
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        Err(Failure::Declined(format!("the model refused: {}", excerpt(refusal))))
    } else if choice["finish_reason"] == "content_filter" {
        Err(Failure::Declined("a content filter stopped the reply".into()))
    } else {
        Ok(())
    }
}
