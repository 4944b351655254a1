//! The `[llm]` settings. `config/llm.toml` explains each one.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use shallflow_model::{Error, ErrorKind, Result};
use url::Url;

/// The platform's variables, and the settings that they give. `OAI_KEY` is no setting, so that it is never shown.
pub const ENVIRONMENT: &[(&str, &str)] = &[
    ("OAI_BASE_URL", "llm.base_url"),
    ("OAI_API_VERSION", "llm.api_version"),
    ("OAI_MODEL", "llm.model"),
    ("OAI_MODEL_FAST", "llm.fast_model"),
    ("OAI_EMBED_MODEL_NAME", "llm.embedding_model"),
    ("OAI_EMBED_DEPLOYMENT_NAME", "llm.embedding_deployment"),
];

const MOST_INPUTS_PER_BATCH: usize = 2048;
const MOST_CONCURRENCY: usize = 4096;
const MOST_SECONDS: f64 = 86_400.0;

/// The `[llm]` settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LlmSettings {
    pub base_url: Address,
    pub api_version: String,
    pub model: String,
    pub fast_model: String,
    pub embeddings: EmbeddingUse,
    pub embedding_model: String,
    pub embedding_deployment: String,
    pub embedding_url: Address,
    pub embedding_batch: usize,
    pub temperature: f64,
    pub reasoning_effort: String,
    pub max_output_tokens: u64,
    pub context_tokens: u64,
    pub rules_per_request: usize,
    pub judge_claims: bool,
    pub names: bool,
    pub names_per_request: usize,
    pub concurrency: usize,
    pub timeout_seconds: f64,
    pub retries: u32,
    pub backoff_seconds: f64,
    pub input_price: f64,
    pub output_price: f64,
    pub embedding_price: f64,
    pub max_tokens: u64,
    pub max_cost: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EmbeddingUse {
    #[default]
    Auto,
    On,
    Off,
}

/// What the run wants of a model, beyond what the settings say.
#[derive(Debug, Clone, Copy)]
pub struct Needs {
    pub extractor: bool,
}

/// A URL that is shown without its user, password and query, any of which may be a secret.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Address(String);

impl Address {
    pub fn url(&self) -> Option<Url> {
        Url::parse(self.0.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }
}

pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.url().as_ref().map(shown).unwrap_or_default())
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{self:?}"))
    }
}

fn first_set<'a>(preferred: &'a str, otherwise: &'a str) -> &'a str {
    if preferred.is_empty() { otherwise } else { preferred }
}

impl LlmSettings {
    pub fn embeds(&self, needs: Needs) -> bool {
        match self.embeddings {
            EmbeddingUse::Auto => needs.extractor && !self.embedder().is_empty(),
            EmbeddingUse::On => true,
            EmbeddingUse::Off => false,
        }
    }

    pub fn is_azure(&self) -> bool {
        !self.api_version.is_empty()
    }

    pub fn judge(&self) -> &str {
        first_set(&self.fast_model, &self.model)
    }

    /// The name by which the server knows the embedding model.
    pub fn embedder(&self) -> &str {
        if self.is_azure() {
            first_set(&self.embedding_deployment, &self.embedding_model)
        } else {
            first_set(&self.embedding_model, &self.embedding_deployment)
        }
    }

    pub fn embedding_address(&self) -> &Address {
        if self.embedding_url.0.is_empty() { &self.base_url } else { &self.embedding_url }
    }

    pub fn has_prices(&self) -> bool {
        self.input_price + self.output_price + self.embedding_price > 0.0
    }

    pub fn validate(&self, needs: Needs) -> Result<()> {
        if needs.extractor {
            require_endpoint(&self.base_url, &self.model, "OAI_MODEL or llm.model")?;
        }
        if self.embeds(needs) {
            require_endpoint(self.embedding_address(), self.embedder(), "OAI_EMBED_MODEL_NAME or llm.embedding_model")?;
        }
        if self.max_cost > 0.0 && !self.has_prices() {
            return Err(Error::new(ErrorKind::Settings, "a cap on cost needs prices")
                .with_hint("set llm.input_price and llm.output_price, or cap llm.max_tokens instead"));
        }
        self.validate_ranges()
    }

    pub fn validate_ranges(&self) -> Result<()> {
        let ranges = [
            ("concurrency", self.concurrency as f64, 1.0, MOST_CONCURRENCY as f64),
            ("embedding_batch", self.embedding_batch as f64, 1.0, MOST_INPUTS_PER_BATCH as f64),
            ("rules_per_request", self.rules_per_request as f64, 1.0, f64::INFINITY),
            ("names_per_request", self.names_per_request as f64, 1.0, f64::INFINITY),
            ("max_output_tokens", self.max_output_tokens as f64, 1.0, f64::from(u32::MAX)),
            ("temperature", self.temperature, 0.0, 2.0),
            ("timeout_seconds", self.timeout_seconds, 0.001, MOST_SECONDS),
            ("backoff_seconds", self.backoff_seconds, 0.0, MOST_SECONDS),
            ("input_price", self.input_price, 0.0, f64::INFINITY),
            ("output_price", self.output_price, 0.0, f64::INFINITY),
            ("embedding_price", self.embedding_price, 0.0, f64::INFINITY),
            ("max_cost", self.max_cost, 0.0, f64::INFINITY),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(*least..=*most).contains(value)) {
            None => Ok(()),
            Some((key, value, least, most)) => {
                let upper = if most.is_finite() { format!(" and at most {most}") } else { String::new() };
                Err(Error::new(
                    ErrorKind::Settings,
                    format!("llm.{key} is {value}, but must be at least {least}{upper}"),
                ))
            }
        }
    }
}

fn require_endpoint(address: &Address, model: &str, model_setting: &str) -> Result<()> {
    let hint = "set OAI_BASE_URL or llm.base_url, for example to http://localhost:11434/v1";
    if address.0.is_empty() {
        Err(Error::new(ErrorKind::Settings, "no endpoint is set for the model").with_hint(hint))
    } else if address.url().is_none() {
        Err(Error::new(ErrorKind::Settings, "the model's endpoint is not an http or https URL").with_hint(hint))
    } else if model.is_empty() {
        Err(Error::new(ErrorKind::Settings, "no model is named").with_hint(format!("set {model_setting}")))
    } else {
        Ok(())
    }
}
