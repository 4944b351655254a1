//! `shallflow ingest`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_settings::Settings;

const EXAMPLES: &str = "\
It needs NEO4J_URI and DATABASE_URL, and for --enqueue CELERY_BROKER_URL; see docs/worker.md.
It prints the fingerprint, the counts and the task's id as JSON.

Example:
  shallflow ingest ./estate --project-id 5b1e7c0e-3f52-4a3b-9d55-0c6f2f8a7e41 --enqueue";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(feature = "platform"), allow(dead_code))]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The project's UUID; a new one makes a new project
    #[arg(long, value_name = "ID")]
    project_id: String,
    /// Also send the task that extracts its requirements
    #[arg(long)]
    enqueue: bool,
    /// The Celery queue [default: code_requirements]
    #[arg(short = 'Q', long, value_name = "NAME", requires = "enqueue")]
    queue: Option<String>,
}

#[cfg(feature = "platform")]
pub fn run(args: Args, mut settings: Settings) -> Result<ExitCode> {
    settings.worker.queue = args.queue.unwrap_or(settings.worker.queue);
    let summary = shallflow_platform::ingest::run(&args.path, &args.project_id, args.enqueue, &settings)?;
    super::print(format!("{summary:#}\n").as_bytes())
}

#[cfg(not(feature = "platform"))]
pub fn run(_: Args, _: Settings) -> Result<ExitCode> {
    Err(shallflow_model::Error::without_feature("`shallflow ingest`", "platform"))
}
