//! The four services, each behind one module. Connections are made on first use and after a fault.

mod blob;
mod environment;
mod neo4j;
mod postgres;
mod postgres_address;
mod redis;
mod redis_tls;
mod relay;
mod tls;
mod transport;

use std::fmt::{self, Display};
use std::time::Duration;

use shallflow_model::Error;

pub use self::redis::Redis;
pub use blob::{Blob, is_safe_segment};
pub use environment::Environment;
pub use neo4j::Neo4j;
pub use postgres::{Postgres, ProjectStatus};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A request that a service did not carry out.
#[derive(Debug, Clone)]
pub struct Outage {
    service: &'static str,
    cause: String,
    /// The service is there and refuses, so waiting for it cures nothing.
    is_refusal: bool,
}

pub type Served<T> = Result<T, Outage>;

impl Outage {
    fn new(service: &'static str, cause: impl Display) -> Self {
        Self { service, cause: cause.to_string(), is_refusal: false }
    }
}

impl Display for Outage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} failed: {}", self.service, self.cause)
    }
}

impl From<Outage> for Error {
    fn from(outage: Outage) -> Self {
        Self::new(shallflow_model::ErrorKind::Service, outage.to_string())
            .with_hint("check that it is running, and its address and password")
    }
}

/// A server that hangs is as absent as one that refuses.
async fn within<T, E: Display>(
    service: &'static str,
    limit: Duration,
    request: impl Future<Output = Result<T, E>>,
) -> Served<T> {
    match tokio::time::timeout(limit, request).await {
        Ok(outcome) => outcome.map_err(|cause| Outage::new(service, cause)),
        Err(_) => Err(Outage::new(service, format!("no answer in {} s", limit.as_secs()))),
    }
}

/// Repeats a request until it is carried out. Dropping the future gives up.
pub async fn persistently<T, F: Future<Output = Served<T>>>(request: impl Fn() -> F) -> T {
    let mut pause = FIRST_PAUSE;
    loop {
        match request().await {
            Ok(value) => return value,
            Err(outage) => tracing::warn!(cause = %outage, "waiting for a service"),
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// Waits for a service that is away, but not for one that refuses the request.
pub async fn unless_refused<T, F: Future<Output = Served<T>>>(request: impl Fn() -> F) -> Served<T> {
    persistently(|| async {
        match request().await {
            Err(outage) if !outage.is_refusal => Err(outage),
            answer => Ok(answer),
        }
    })
    .await
}
