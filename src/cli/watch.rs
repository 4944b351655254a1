//! `shallflow watch`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use shallflow_engine::{Change, Job, Outcome, Watcher};
use shallflow_model::Result;
use shallflow_settings::Settings;

use super::console::{self, Bar};
use super::print_error;

/// The waits before a publication that failed is tried again double between these.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);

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
    /// Look for changes this often, on a network drive or wherever the system does not report them
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    poll: Option<u32>,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let mut job = Job::open(&args.path, &args.out, &settings, args.overwrite)?;
    // It starts before the first scan, so that no change falls between the two.
    let mut watcher = Watcher::start(&args.path, &args.out, &settings, args.poll)?;
    let (mut change, mut has_published) = (Change::Everything, false);
    let (mut retry, mut last_error) = (None::<Duration>, None);
    while change != Change::Stop {
        let (start, is_mending) = (Instant::now(), job.lacks_report() && change == Change::Paths(Vec::new()));
        let updated = update(&mut job, &change, &mut watcher, has_published, has_published && !is_mending);
        let error = updated.as_ref().err().map(ToString::to_string);
        match updated {
            Ok(None) => {}
            // Its changes have been shown already.
            Ok(Some(_)) if is_mending && job.lacks_report() => job.warnings.clear(),
            Ok(Some(_)) if is_mending => eprintln!("The report is written now."),
            Ok(Some(outcome)) => {
                if !has_published {
                    console::summarise(&outcome, &args.out, start.elapsed());
                    job.save();
                }
                job.warnings.extend(outcome.metadata.failure(settings.strict));
                console::warn(&mut job.warnings);
                if !std::mem::replace(&mut has_published, true) {
                    eprintln!("Watching {}. Press Ctrl-C to stop.", args.path.display());
                }
            }
            Err(_) if error == last_error => {}
            Err(error) if has_published => print_error(&error),
            Err(error) => return Err(error),
        }
        let longer = retry.map_or(FIRST_RETRY, |wait| SLOWEST_RETRY.min(2 * wait));
        retry = (error.is_some() || job.lacks_report()).then_some(longer);
        last_error = error;
        change = watcher.wait(retry);
    }
    if has_published {
        job.save();
    }
    console::warn(&mut job.warnings);
    eprintln!("Stopped.");
    Ok(ExitCode::SUCCESS)
}

/// Nothing is published when the run is interrupted, or when no file turns out to have changed.
fn update(
    job: &mut Job,
    change: &Change,
    watcher: &mut Watcher,
    has_published: bool,
    shows_changes: bool,
) -> Result<Option<Outcome>> {
    let mut bar = Bar::new(job.session.is_model());
    // A model takes long enough for its requests to go out of date. `rules` finishes first, so it cannot be starved.
    let yields_to_changes = job.session.is_model();
    let mut observer = |progress| {
        bar.show(progress);
        if watcher.interrupts(yields_to_changes) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let flow = match change {
        Change::Paths(paths) => job.refresh(paths, &mut observer)?,
        Change::Everything | Change::Stop => job.scan(&mut observer)?,
    };
    if flow.is_break() || has_published && job.is_published() {
        return Ok(None);
    }
    bar.wait("Writing");
    let announce = |outcome: &Outcome| {
        if shows_changes {
            bar.clear();
            console::show_changes(outcome);
        }
    };
    job.publish(announce).map(Some)
}
