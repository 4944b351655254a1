//! One call to the server: its address and key, the bounds on it, and the retries.

use std::error::Error as _;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::{LlmSettings, shown};
use url::{Host, Url};

use super::answers::{Failure, Outcome};
use super::fault::{Fault, Kind};
use super::meter::{Meter, Reservation, Tokens};
use super::throttle::{Slot, Throttle};

const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A server that asks for a longer wait has a daily limit, and the user had better know.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_BODY_BYTES: usize = 256 << 20;
/// Local servers are given keys such as "x" or "none", which are ordinary words in a reply.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone, Copy)]
pub enum Api {
    Chat,
    Embeddings,
}

pub struct Call<'a> {
    pub api: Api,
    pub model: &'a str,
    pub expected: Tokens,
    /// Made anew for each attempt.
    pub body: &'a (dyn Fn() -> Value + Sync),
    /// Given a body and why it was refused, says whether the next body will be different.
    pub adapt: &'a (dyn Fn(&Value, &Fault) -> bool + Sync),
}

/// A reply. Its request counts as in flight until this is dropped, so keep it until the answer is stored.
pub struct Received<'a> {
    pub body: Value,
    _reservation: Reservation,
    _slot: Slot<'a>,
}

pub struct Client {
    pub settings: LlmSettings,
    key: String,
    http: reqwest::Client,
    meter: Meter,
    throttle: Throttle,
}

impl Client {
    pub fn new(settings: &LlmSettings, meter: Meter) -> Result<Self> {
        // It fails only when the program has already chosen a provider.
        #[allow(deprecated, reason = "ring is the provider that the other clients in this program use")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let key = std::env::var("OAI_KEY").unwrap_or_default().trim().to_owned();
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("shallflow/", env!("CARGO_PKG_VERSION")))
            .default_headers(key_header(settings, &key)?)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(Duration::from_secs_f64(settings.timeout_seconds));
        let urls: Vec<Url> =
            [&settings.base_url, settings.embedding_address()].iter().filter_map(|at| at.url()).collect();
        if urls.iter().all(is_loopback) {
            builder = builder.no_proxy();
        }
        if urls.iter().all(|url| url.scheme() == "http") {
            // A machine with no network often has no certificates either.
            builder = builder.tls_certs_only([]);
        }
        let http = builder
            .build()
            .map_err(|cause| Error::new(ErrorKind::System, format!("cannot set up HTTP: {}", causes(cause))))?;
        Ok(Self { settings: settings.clone(), key, http, meter, throttle: Throttle::new(settings.concurrency) })
    }

    pub async fn call(&self, call: Call<'_>) -> Outcome<Received<'_>> {
        let url = self.url(call.api, call.model)?;
        let (mut attempts, mut faults) = (0, 0);
        // After a rate limit the request queues again, under the lower bound. Through other faults it keeps its
        // slot, so that an outage ends the run soon, however long the queue is.
        loop {
            let slot = self.throttle.slot().await;
            let reservation = self.meter.reserve(call.expected).await?;
            loop {
                self.meter.count_request(attempts > 0);
                attempts += 1;
                let request = (call.body)();
                let fault = match self.post(&url, &request).await {
                    Ok(body) => {
                        slot.succeeded();
                        self.meter.spend(billed(&body["usage"], &call));
                        return Ok(Received { body, _reservation: reservation, _slot: slot });
                    }
                    Err(fault) => fault,
                };
                let stop = |hint: &str| {
                    Error::new(ErrorKind::Model, format!("{} at {}: {}", call.model, shown(&url), fault.message))
                        .with_hint(hint)
                };
                let resume = || stop("the answers so far are stored: run again when the server is ready, to resume");
                match fault.kind {
                    Kind::RateLimit => {
                        slot.pause_all(self.wait(&fault, slot.rate_limited()).ok_or_else(resume)?);
                        break;
                    }
                    Kind::Passing => {
                        faults += 1;
                        tokio::time::sleep(self.wait(&fault, faults).ok_or_else(resume)?).await;
                    }
                    Kind::Invalid | Kind::NoRoomForReply if (call.adapt)(&request, &fault) => {}
                    Kind::Invalid => {
                        return Err(stop("check the [llm] settings against what this model accepts").into());
                    }
                    Kind::Lasting(hint) => return Err(stop(hint).into()),
                    Kind::TooLong | Kind::NoRoomForReply => {
                        return Err(Failure::TooLong(format!("too long for the model ({})", fault.message)));
                    }
                    Kind::Filtered => {
                        return Err(Failure::Declined(format!("a content filter stopped it ({})", fault.message)));
                    }
                }
            }
        }
    }

    /// How long to wait after this many faults in a row, unless it is time to give up.
    fn wait(&self, fault: &Fault, count: u32) -> Option<Duration> {
        let doubled = self.settings.backoff_seconds * 2f64.powi(count.clamp(1, 32) as i32 - 1);
        let backoff =
            Duration::from_secs_f64(doubled.min(LONGEST_BACKOFF.as_secs_f64()) * (0.75 + fastrand::f64() / 4.0));
        let wait = fault.retry_after.unwrap_or_default().max(backoff);
        (count <= self.settings.retries && wait <= LONGEST_WAIT).then_some(wait)
    }

    async fn post(&self, url: &Url, request: &Value) -> std::result::Result<Value, Fault> {
        let broken = |cause: reqwest::Error| {
            Fault::passing(if cause.is_timeout() {
                "no reply in time (llm.timeout_seconds)".into()
            } else {
                causes(cause)
            })
        };
        let mut response = self.http.post(url.clone()).json(request).send().await.map_err(broken)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MOST_BODY_BYTES {
                return Err(Fault::passing("the reply has no end"));
            }
        }
        let text = self.without_key(&String::from_utf8_lossy(&bytes));
        let is_answer = |body: &Value| body["choices"].is_array() || body["data"].is_array();
        let answer = serde_json::from_str(&text).ok().filter(|body| response.status().is_success() && is_answer(body));
        answer.ok_or_else(|| Fault::from_response(response.status().as_u16(), response.headers(), &text))
    }

    /// Some servers repeat the key that they refuse.
    fn without_key(&self, text: &str) -> String {
        let key = self.key.as_str();
        if key.len() < SHORTEST_SECRET {
            return text.to_owned();
        }
        text.replace(key, "(hidden)").replace(&key.replace('/', "\\/"), "(hidden)")
    }

    fn url(&self, api: Api, model: &str) -> Result<Url> {
        let (address, route): (_, &[&str]) = match api {
            Api::Chat => (&self.settings.base_url, &["chat", "completions"]),
            Api::Embeddings => (self.settings.embedding_address(), &["embeddings"]),
        };
        let mut url =
            address.url().ok_or_else(|| Error::new(ErrorKind::Settings, "no endpoint is set for the model"))?;
        let path =
            url.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/embeddings");
        let mut root = path.to_owned();
        let mut deployment = None;
        if self.settings.is_azure() && !path.ends_with("/openai/v1") {
            root = format!("{}/openai/deployments", path.split("/openai").next().unwrap_or_default());
            deployment = Some(model);
            url.query_pairs_mut().clear().append_pair("api-version", &self.settings.api_version);
        } else if root.is_empty() {
            root.push_str("/v1");
        }
        url.set_path(&root);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(deployment).extend(route);
        }
        Ok(url)
    }
}

fn key_header(settings: &LlmSettings, key: &str) -> Result<HeaderMap> {
    let (name, text) = match key {
        "" => return Ok(HeaderMap::new()),
        key if settings.is_azure() => (HeaderName::from_static("api-key"), key.to_owned()),
        key => (AUTHORIZATION, format!("Bearer {key}")),
    };
    let mut value = HeaderValue::try_from(text).map_err(|_| {
        Error::new(ErrorKind::Settings, "the model's key holds a character that no key has").with_hint("check OAI_KEY")
    })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(name, value)]))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// What the server counted, or what was expected if it does not say.
fn billed(usage: &Value, call: &Call) -> Tokens {
    let count = |name: &str, expected: u64| usage[name].as_u64().filter(|count| *count > 0).unwrap_or(expected);
    match call.api {
        Api::Chat => Tokens {
            input: count("prompt_tokens", call.expected.input),
            output: count("completion_tokens", call.expected.output),
            embedding: 0,
        },
        Api::Embeddings => Tokens { embedding: count("prompt_tokens", call.expected.embedding), ..Tokens::default() },
    }
}

/// The whole chain, since reqwest's own words say little. The URL is left out, as its query may hold a secret.
fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(error.source(), |&cause| cause.source());
    chain.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}
