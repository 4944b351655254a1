//! `shallflow glossary`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_artifacts::MODEL_GLOSSARY;
use shallflow_engine::Job;
use shallflow_model::Result;
use shallflow_settings::{ExtractorKind, Settings};
use shallflow_wording::phrases::{count, number};

use super::console::{self, Bar};

const INCOMPLETE: u8 = 1;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The folder for model-glossary.csv, and for the model's answers
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Print what a model would be asked and what that would cost; send and write nothing
    #[arg(long)]
    estimate: bool,
}

pub fn run(args: Args, mut settings: Settings) -> Result<ExitCode> {
    (settings.extractor, settings.llm.names) = (ExtractorKind::Llm, true);
    if args.estimate {
        return super::extract::estimate(&args.path, &args.out, &settings, false);
    }
    // No artifact is written, so none can be in the way.
    let (mut job, mut bar) = (Job::open(&args.path, &args.out, &settings, true)?, Bar::new(true));
    let terms = job.name(&mut |progress| {
        bar.show(progress);
        ControlFlow::Continue(())
    });
    drop(bar);
    let (unanswered, refused) = job.session.naming_faults();
    let unanswered = unanswered.iter().map(|reason| format!("no answer to {reason}"));
    let refused =
        (!refused.is_empty()).then(|| format!("{} refused; their notes say why", count(refused.len(), "name")));
    job.warnings.extend(unanswered.chain(refused).collect::<Vec<_>>());
    console::warn(&mut job.warnings);
    let terms = terms?;
    let settled = terms.iter().filter(|term| !term.is_open()).count();
    match terms.len() {
        0 => eprintln!("Found nothing to name: no COBOL program has a business rule."),
        all => eprintln!(
            "Settled {} of {} in {}.",
            number(settled),
            count(all, "name"),
            args.out.join(MODEL_GLOSSARY).display()
        ),
    }
    Ok(if settled == terms.len() { ExitCode::SUCCESS } else { ExitCode::from(INCOMPLETE) })
}
