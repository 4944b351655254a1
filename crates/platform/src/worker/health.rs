//! `/health` and `/version`.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use futures_util::future::join_all;
use serde_json::{Value, json};
use shallflow_model::{Error, ErrorKind, Result};
use tokio::net::TcpListener;

use super::Worker;

const DEPENDENCIES: [&str; 5] = ["postgres", "neo4j", "redis", "blob-storage", "celery"];
/// A probe must answer before its caller gives up.
const PATIENCE: Duration = Duration::from_secs(4);

/// Returns the address on which it listens.
pub async fn start(worker: &Arc<Worker>) -> Result<Option<String>> {
    let address = &worker.settings.worker.listen;
    if address.is_empty() {
        return Ok(None);
    }
    let refused = |cause| {
        Error::new(ErrorKind::System, format!("/health cannot listen on {address}: {cause}"))
            .with_hint("choose another address with --listen, or none with --listen ''")
    };
    let listener = TcpListener::bind(address).await.map_err(refused)?;
    let bound = listener.local_addr().map_err(refused)?;
    let version = json!({"name": "shallflow", "version": env!("CARGO_PKG_VERSION")});
    let routes = Router::new()
        .route("/health", get(async |State(worker): State<Arc<Worker>>| Json(all(&worker).await)))
        .route("/health/ready", get(ready))
        .route("/health/{dependency}", get(one))
        .route("/version", get(async || Json(version)));
    tokio::spawn(axum::serve(listener, routes.with_state(worker.clone())).into_future());
    Ok(Some(bound.to_string()))
}

/// Only this route fails with a dependency, since restarting the worker would not bring a service back.
async fn ready(State(worker): State<Arc<Worker>>) -> (StatusCode, Json<Value>) {
    let report = all(&worker).await;
    (if report["status"] == "ok" { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(report))
}

async fn one(
    State(worker): State<Arc<Worker>>,
    Path(name): Path<String>,
) -> std::result::Result<Json<Value>, StatusCode> {
    if DEPENDENCIES.contains(&&*name) { Ok(Json(probe(&worker, &name).await)) } else { Err(StatusCode::NOT_FOUND) }
}

async fn all(worker: &Worker) -> Value {
    let probes = join_all(DEPENDENCIES.map(|name| probe(worker, name))).await;
    let mut report =
        json!({"status": if probes.iter().all(|probe| probe["healthy"] == true) { "ok" } else { "degraded" }});
    for (name, probe) in DEPENDENCIES.into_iter().zip(probes) {
        report[name] = probe;
    }
    report
}

async fn probe(worker: &Worker, name: &str) -> Value {
    let ping = async {
        match name {
            "postgres" => worker.postgres.ping().await,
            "neo4j" => worker.neo4j.ping().await,
            "redis" => worker.redis.ping().await,
            "blob-storage" => worker.blob.ping().await,
            _ => worker.broker.redis.ping().await.and(worker.results.0.ping().await),
        }
    };
    match tokio::time::timeout(PATIENCE, ping).await {
        Ok(Ok(())) => json!({"healthy": true}),
        Ok(Err(outage)) => json!({"healthy": false, "error": outage.to_string()}),
        Err(_) => json!({"healthy": false, "error": format!("no answer in {} s", PATIENCE.as_secs())}),
    }
}
