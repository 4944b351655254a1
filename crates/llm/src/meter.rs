//! What a run has spent, and the caps on it.

use std::ops::Add;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::LlmSettings;
use tokio::sync::Notify;

use super::lock;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub embedding: u64,
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            embedding: self.embedding.saturating_add(other.embedding),
        }
    }
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output).saturating_add(self.embedding)
    }

    pub(super) fn cost(self, settings: &LlmSettings) -> Option<f64> {
        let millionths = self.input as f64 * settings.input_price
            + self.output as f64 * settings.output_price
            + self.embedding as f64 * settings.embedding_price;
        settings.has_prices().then_some(millionths / 1e6)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Usage {
    /// Retries included.
    pub http_requests: u64,
    pub retries: u64,
    pub tokens: Tokens,
    /// Known only when prices are set.
    pub cost: Option<f64>,
}

#[derive(Default)]
struct Account {
    usage: Usage,
    /// What each request in flight is expected to take.
    reserved: Vec<Tokens>,
    /// Once one request does not fit, no smaller one may start and be cancelled by the stop.
    stop: Option<Error>,
}

struct Shared {
    settings: LlmSettings,
    account: Mutex<Account>,
    released: Notify,
}

#[derive(Clone)]
pub struct Meter(Arc<Shared>);

/// Room under the caps for one request, until it is dropped.
pub struct Reservation {
    meter: Meter,
    tokens: Tokens,
}

impl Meter {
    pub(super) fn new(settings: &LlmSettings) -> Self {
        Self(Arc::new(Shared { settings: settings.clone(), account: Mutex::default(), released: Notify::new() }))
    }

    pub fn usage(&self) -> Usage {
        let usage = lock(&self.0.account).usage.clone();
        Usage { cost: usage.tokens.cost(&self.0.settings), ..usage }
    }

    /// Counts from nothing again, against the same caps.
    pub fn start_run(&self) {
        let mut account = lock(&self.0.account);
        account.usage = Usage::default();
        account.stop = None;
    }

    pub(super) fn count_request(&self, is_retry: bool) {
        let usage = &mut lock(&self.0.account).usage;
        usage.http_requests += 1;
        usage.retries += u64::from(is_retry);
    }

    pub(super) fn spend(&self, tokens: Tokens) {
        let usage = &mut lock(&self.0.account).usage;
        usage.tokens = usage.tokens + tokens;
    }

    /// Fails only when nothing is in flight, so that a cap never wastes an answer that is paid for.
    pub(super) async fn reserve(&self, tokens: Tokens) -> Result<Reservation> {
        loop {
            let released = self.0.released.notified();
            if self.try_reserve(tokens)? {
                return Ok(Reservation { meter: self.clone(), tokens });
            }
            released.await;
        }
    }

    fn try_reserve(&self, tokens: Tokens) -> Result<bool> {
        let mut account = lock(&self.0.account);
        account.stop.clone().map_or(Ok(()), Err)?;
        let spent = account.usage.tokens;
        let Some(cap) = self.cap_passed_by(account.reserved.iter().copied().fold(spent + tokens, Add::add)) else {
            account.reserved.push(tokens);
            return Ok(true);
        };
        if !account.reserved.is_empty() {
            return Ok(false);
        }
        let hint = if spent.total() == 0 {
            "raise the cap: it leaves no room for one request"
        } else {
            "the answers so far are stored: run again with the same output folder to resume"
        };
        let message = format!("stopped after {} tokens, as the next request would pass the cap ({cap})", spent.total());
        Err(account.stop.insert(Error::new(ErrorKind::Model, message).with_hint(hint)).clone())
    }

    fn cap_passed_by(&self, tokens: Tokens) -> Option<String> {
        let settings = &self.0.settings;
        if settings.max_tokens > 0 && tokens.total() > settings.max_tokens {
            return Some(format!("llm.max_tokens = {}", settings.max_tokens));
        }
        let is_too_dear = settings.max_cost > 0.0 && tokens.cost(settings)? > settings.max_cost;
        is_too_dear.then(|| format!("llm.max_cost = {}", settings.max_cost))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut account = lock(&self.meter.0.account);
        if let Some(index) = account.reserved.iter().position(|tokens| *tokens == self.tokens) {
            account.reserved.swap_remove(index);
        }
        self.meter.0.released.notify_waiters();
    }
}
