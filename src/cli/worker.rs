//! `shallflow worker`.

use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_settings::Settings;

const EXAMPLES: &str = "\
The services' addresses and passwords come from the environment: NEO4J_URI, DATABASE_URL, REDIS_URL,
CELERY_BROKER_URL, AZURE_STORAGE_CONNECTION_STRING and the others that docs/worker.md lists.

Examples:
  shallflow worker
  shallflow worker --queue requirements --concurrency 4 --listen 0.0.0.0:8000";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(feature = "platform"), allow(dead_code))]
pub struct Args {
    /// The Celery queue [default: code_requirements]
    #[arg(short = 'Q', long, value_name = "NAME")]
    queue: Option<String>,
    /// Tasks at once, each for a different project [default: 1]
    #[arg(short, long, value_name = "N")]
    concurrency: Option<usize>,
    /// Where /health listens; '' turns it off [default: 127.0.0.1:8000]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
}

#[cfg(feature = "platform")]
pub fn run(args: Args, mut settings: Settings) -> Result<ExitCode> {
    let worker = &mut settings.worker;
    worker.queue = args.queue.unwrap_or(worker.queue.clone());
    worker.concurrency = args.concurrency.unwrap_or(worker.concurrency);
    worker.listen = args.listen.unwrap_or(worker.listen.clone());
    shallflow_platform::worker::run(settings).map(|()| ExitCode::SUCCESS)
}

#[cfg(not(feature = "platform"))]
pub fn run(_: Args, _: Settings) -> Result<ExitCode> {
    Err(shallflow_model::Error::without_feature("`shallflow worker`", "platform"))
}
