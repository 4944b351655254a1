//! Neo4j. A query's text is a constant, so that data can reach it only as parameters.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use neo4rs::{BoltNull, BoltType, ConfigBuilder, Graph, Query};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use shallflow_model::Result;
use shallflow_settings::WorkerSettings;
use url::Url;

use super::environment::invalid;
use super::relay::Relay;
use super::{Environment, Served, tls, within};

const NAME: &str = "Neo4j";
const PORT: u16 = 7687;

#[derive(Clone)]
pub struct Neo4j {
    graph: Graph,
    relay: Option<Arc<Relay>>,
    timeout: Duration,
    pub page_size: usize,
}

impl Neo4j {
    pub async fn new(environment: &Environment, settings: &WorkerSettings) -> Result<Self> {
        let (name, address) = environment.require(&["NEO4J_URI"])?;
        let (address, relay) = route(address).map_err(|cause| invalid(name, cause))?;
        let config = ConfigBuilder::default()
            .uri(address)
            .user(environment.get("NEO4J_USERNAME").unwrap_or("neo4j"))
            .password(environment.get("NEO4J_PASSWORD").unwrap_or_default())
            .db(environment.get("NEO4J_DATABASE").unwrap_or("neo4j"))
            .fetch_size(settings.page_size)
            .build()
            .map_err(|cause| invalid(name, cause))?;
        let graph = Graph::connect(config).await.map_err(|cause| invalid(name, cause))?;
        Ok(Self { graph, relay, timeout: settings.request_timeout(), page_size: settings.page_size })
    }

    /// Other requests begin with this: outside a transaction, the driver retries a refused connection or password
    /// for a minute before it names the cause.
    pub async fn ping(&self) -> Served<()> {
        let answer = within(NAME, self.timeout, async { self.graph.start_txn().await?.rollback().await }).await;
        answer.map_err(|outage| Relay::explain(self.relay.as_deref(), outage))
    }

    pub async fn run(&self, text: &'static str, parameters: &Value) -> Served<()> {
        self.ping().await?;
        within(NAME, self.timeout, self.graph.run(query(text, parameters))).await
    }

    /// The server sends the rows a page at a time.
    pub async fn rows<T: DeserializeOwned>(&self, text: &'static str, parameters: &Value) -> Served<Vec<T>> {
        self.ping().await?;
        let mut stream = within(NAME, self.timeout, self.graph.execute(query(text, parameters))).await?;
        let mut rows = Vec::new();
        let decode = |row: neo4rs::Row| row.to_strict().map_err(|cause| super::Outage::new(NAME, cause));
        while let Some(row) = within(NAME, self.timeout, stream.next()).await? {
            rows.push(decode(row)?);
        }
        Ok(rows)
    }

    /// Runs the query once for each batch of `rows`, which it finds in `$rows`.
    pub async fn write(&self, text: &'static str, parameters: &Value, rows: &[impl Serialize]) -> Served<()> {
        for batch in rows.chunks(self.page_size) {
            let batch = bolt(&serde_json::json!(batch));
            within(NAME, self.timeout, self.graph.run(query(text, parameters).param("rows", batch))).await?;
        }
        Ok(())
    }
}

/// Where the driver connects. `+ssc` accepts any certificate, and the driver would check it all the same.
fn route(address: &str) -> std::result::Result<(String, Option<Arc<Relay>>), String> {
    let is_unchecked = |url: &Url| matches!(url.scheme(), "bolt+ssc" | "neo4j+ssc");
    let Some(url) = Url::parse(address).ok().filter(is_unchecked) else { return Ok((address.to_owned(), None)) };
    let server = (url.host_str().ok_or("it has no host")?, url.port().unwrap_or(PORT));
    let relay = Relay::new(NAME, server, tls::for_any_name(None, None)?, None);
    let local = relay.listen_on_loopback().map_err(|cause| format!("`+ssc` needs a port on loopback: {cause}"))?;
    Ok((format!("{}://{local}", url.scheme().trim_end_matches("+ssc")), Some(relay)))
}

fn query(text: &'static str, parameters: &Value) -> Query {
    let parameters = parameters.as_object().into_iter().flatten();
    neo4rs::query(text).params(parameters.map(|(name, value)| (name.as_str(), bolt(value))))
}

fn bolt(value: &Value) -> BoltType {
    match value {
        Value::Null => BoltType::Null(BoltNull),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), BoltType::from),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => BoltType::List(items.iter().map(bolt).collect::<Vec<_>>().into()),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.as_str(), bolt(value))).collect::<HashMap<_, _>>().into()
        }
    }
}
