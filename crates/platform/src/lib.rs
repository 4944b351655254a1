//! The platform: its Celery queue, its graph in Neo4j, its tables in Postgres and its Blob storage.
//!
//! Invariant: it is a thin driver of the engine, and the only crate that knows these services. No secret is logged.

mod celery;
mod graph;
pub mod index;
pub mod ingest;
mod services;
pub mod worker;

use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::WorkerSettings;

/// Runs one command's requests to the services.
fn block_on<T>(settings: &WorkerSettings, requests: impl Future<Output = Result<T>>) -> Result<T> {
    settings.validate()?;
    // It fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring is the provider that the services' drivers use")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))?;
    let outcome = runtime.block_on(requests);
    runtime.shutdown_background();
    outcome
}
