//! `shallflow extract`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use shallflow_engine::{Cluster, Job, ModelGlossary, Outcome, Plugs, Session};
use shallflow_estate::Estate;
use shallflow_llm as llm;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::{ExtractorKind, Needs, Settings};
use shallflow_wording::phrases::count;

use super::console::{self, Bar};
use super::print;

const GATE_FAILED: u8 = 1;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The folder for the artifacts, and for what the next run reuses
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Replace files in DIR that shallflow did not write, or that were edited since
    #[arg(long)]
    overwrite: bool,
    /// Print what a model would be asked and what that would cost; send and write nothing
    #[arg(long, conflicts_with = "processes")]
    estimate: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
struct ClusterArgs {
    /// Spread the reading and the dataflow over this many processes, each started with the same --workers
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    processes: Option<u16>,
    /// Which of them this is; process 0 opens the source and writes the artifacts
    #[arg(long, value_name = "INDEX", requires = "processes", default_value_t = 0)]
    process: u16,
    /// A file with one host:port for each process [default: 127.0.0.1, from port 2101]
    #[arg(long, value_name = "FILE", requires = "processes")]
    hostfile: Option<PathBuf>,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    if args.estimate {
        return estimate(&args.path, &args.out, &settings, true);
    }
    let start = Instant::now();
    let cluster = match args.cluster.connect(&settings)? {
        Some(cluster) if args.cluster.process > 0 => {
            eprintln!("Read {} for process 0.", count(cluster.serve()?, "program"));
            return Ok(ExitCode::SUCCESS);
        }
        cluster => cluster,
    };
    let mut job = Job::open(&args.path, &args.out, &settings, args.overwrite)?;
    let outcome = extract(&mut job, cluster);
    console::warn(&mut job.warnings);
    let outcome = outcome?;
    console::summarise(&outcome, &args.out, start.elapsed());
    // Freeing a large estate piece by piece takes seconds, and the process is about to end.
    if !job.session.is_model() {
        std::mem::forget(job);
    }
    Ok(outcome.metadata.failure(settings.strict).map_or(ExitCode::SUCCESS, |failure| {
        eprintln!("error: {failure}\nhint: `gates` in validation.json has the findings");
        ExitCode::from(GATE_FAILED)
    }))
}

pub fn extract(job: &mut Job, cluster: Option<Cluster>) -> Result<Outcome> {
    let mut bar = Bar::new(job.session.is_model());
    match cluster {
        Some(cluster) => job.lead(cluster),
        None => {
            if let Some(outcome) = job.confirm()? {
                return Ok(outcome);
            }
        }
    }
    let _ = job.scan(&mut |progress| {
        bar.show(progress);
        ControlFlow::Continue(())
    })?;
    bar.wait("Writing");
    job.session.stop()?;
    let outcome = job.publish(|_| {})?;
    job.save();
    Ok(outcome)
}

/// Of the names alone, unless it `extracts`.
pub fn estimate(path: &Path, out: &Path, settings: &Settings, extracts: bool) -> Result<ExitCode> {
    let needs = Needs { extractor: settings.extractor == ExtractorKind::Llm };
    let mut estate = Estate::open(path, Some(out), settings)?;
    if needs.extractor && settings.llm.names {
        ModelGlossary::new(out).hand_to(&mut estate, settings)?;
    }
    let snapshot = estate.scan()?;
    let terms = shallflow_engine::terms(&snapshot);
    let bundles = if extracts { Session::with(settings, Plugs::rules())?.bundles(snapshot)? } else { Vec::new() };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .map_err(|cause| Error::new(ErrorKind::System, cause.to_string()))?;
    let estimate = runtime.block_on(llm::estimate(&settings.llm, needs, Job::store(out), &terms, &bundles))?;
    print(format!("{estimate}\n").as_bytes())
}

impl ClusterArgs {
    fn connect(&self, settings: &Settings) -> Result<Option<Cluster>> {
        let (processes, process) = (usize::from(self.processes.unwrap_or(1)), usize::from(self.process));
        if process >= processes {
            return Err(Error::new(
                ErrorKind::Usage,
                format!("--process counts from 0, so it must be less than {processes}"),
            ));
        }
        if processes == 1 {
            return Ok(None);
        }
        // Timely reports a lost peer by panics in its threads. The error that follows them says it better.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let message = panic.payload_as_str().unwrap_or_default();
            let signs = ["timely communication error", "MergeQueue", "Send thread panic", "Recv thread panic"];
            if !signs.iter().any(|sign| message.contains(sign)) {
                report(panic);
            }
        }));
        let addresses = Cluster::addresses(processes, self.hostfile.as_deref())?;
        Cluster::connect(&addresses, process, settings.worker_threads()).map(Some)
    }
}
