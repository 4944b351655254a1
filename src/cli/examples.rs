//! `shallflow examples`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use shallflow_artifacts::examples::{Branches, Examples, FORMAT_VERSION, ProgramExamples};
use shallflow_artifacts::validation::Requirement;
use shallflow_artifacts::{EXAMPLES, METADATA, Metadata, Output, state_folder, stored};
use shallflow_engine::Job;
use shallflow_examples::against::{self, Verdict};
use shallflow_examples::{Change, Dialects, Finder, Outcome};
use shallflow_model::Result;
use shallflow_settings::Settings;
use shallflow_wording::phrases::{count, number, percent, printable};

use super::{console, extract, print};

const REPLY_DIFFERS: u8 = 1;
const OBSTACLES_SHOWN: usize = 5;
const FAILURES_SHOWN: usize = 20;
const DIFFERENCES_SHOWN: usize = 5;

const HELP: &str = "\
With --against, the exit status is 1 when a reply differs.

Examples:
  shallflow examples ./estate --out ./out
  shallflow examples ./estate --out ./out --program INTCALC --against 'python3 interest.py'";

#[derive(Debug, clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The folder for examples.json and the other artifacts
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Only this program, by its name or its file's path within PATH
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    /// Send each example to this shell command as a line of JSON, and compare its reply
    #[arg(long, value_name = "COMMAND")]
    against: Option<String>,
    /// Make so many small changes to the business rules, one at a time, and list those that no example notices
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    changes: usize,
    /// Replace files in DIR that shallflow did not write, or that were edited since
    #[arg(long)]
    overwrite: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    #[derive(Deserialize)]
    struct Leaves {
        requirements: Vec<Requirement>,
    }
    let (start, dialects) = (Instant::now(), Dialects::of(&settings));
    let finder = Finder::open(&args.path, &dialects, &state_folder(&args.out).join("examples"))?;
    let paths = finder.paths(args.program.as_deref())?;
    Examples::check_place(&args.out, args.overwrite)?;
    let is_own_run = has_same_settings(&args.out, &settings);
    if is_own_run {
        publish(&args, &settings)?;
    }
    let leaves: Leaves = stored::read(&args.out)?;
    let style = ProgressStyle::with_template("Finding examples [{bar:30}] {pos}/{len} programs ({elapsed})");
    let bar = ProgressBar::new(paths.len() as u64);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
    bar.tick();
    let outcomes = finder.find(&paths, &leaves.requirements, args.changes, &|| bar.inc(1));
    bar.finish_and_clear();
    console::warn(&mut finder.finish(&outcomes, args.program.is_none()));
    summarise(&outcomes);
    if args.changes > 0 {
        print(unnoticed(&outcomes).as_bytes())?;
    }
    let found: Vec<ProgramExamples> = outcomes.into_iter().map(|outcome| outcome.program).collect();
    let output = Output::lock(&args.out)?;
    with_earlier(&args, &settings, found.clone()).write(&output)?;
    drop(output);
    if is_own_run {
        publish(&args, &settings)?;
    } else {
        eprintln!(
            "The document was made with other settings, so it is as it was. The next `extract` adds the examples."
        );
    }
    eprintln!("Wrote {} in {:.2} s.", args.out.join(EXAMPLES).display(), start.elapsed().as_secs_f64());
    let Some(command) = &args.against else { return Ok(ExitCode::SUCCESS) };
    let verdict = against::check(command, &found)?;
    print(told(&verdict, &leaves.requirements).as_bytes())?;
    Ok(if verdict.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(REPLY_DIFFERS) })
}

fn unnoticed(outcomes: &[Outcome]) -> String {
    let all = || outcomes.iter().flat_map(|outcome| &outcome.changes);
    let line = |change: &Change| {
        printable(&format!("{}:{}: a change to {} goes unnoticed", change.file_path, change.line, change.what)) + "\n"
    };
    let (noticed, total) = (all().filter(|change| change.is_noticed).count(), all().count());
    let lines: String = all().filter(|change| !change.is_noticed).map(line).collect();
    format!("{lines}The examples notice {} of {}.\n", number(noticed), count(total, "change"))
}

fn told(verdict: &Verdict, requirements: &[Requirement]) -> String {
    let mut lines = Vec::new();
    for failure in verdict.failures.iter().take(FAILURES_SHOWN) {
        let example = failure.example;
        let inputs =
            example.given.0.iter().take(2 * DIFFERENCES_SHOWN).map(|(name, value)| format!("{name} = {value}"));
        let more = if example.given.0.len() > 2 * DIFFERENCES_SHOWN { " and more" } else { "" };
        lines.push(format!("{} fails, given {}{more}", example.id, inputs.collect::<Vec<_>>().join(", ")));
        lines.extend(failure.differences.iter().take(DIFFERENCES_SHOWN).map(|one| match &one.found {
            Some(found) => format!("  {} should be {}, and is {found}", one.name, one.expected),
            None => format!("  {} should be {}, and is missing", one.name, one.expected),
        }));
    }
    if let Some(rest) = verdict.failures.len().checked_sub(FAILURES_SHOWN).filter(|rest| *rest > 0) {
        lines.push(format!("and {} more", number(rest)));
    }
    lines.extend((!verdict.suspects.is_empty()).then(|| "The requirements that fail most:".to_owned()));
    for (id, failed, all) in verdict.suspects.iter().take(FAILURES_SHOWN) {
        let statement = requirements.iter().find(|rule| rule.id == *id).map_or("", |rule| &rule.statement);
        lines.push(format!("  {id} ({failed} of {all}): {statement}"));
    }
    lines.push(format!(
        "{} of {} agree.",
        number(verdict.sent - verdict.failures.len()),
        count(verdict.sent, "example")
    ));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// A run with other settings, such as a model's, is not replaced.
fn has_same_settings(out: &Path, settings: &Settings) -> bool {
    let earlier =
        std::fs::read(out.join(METADATA)).ok().and_then(|bytes| serde_json::from_slice::<Metadata>(&bytes).ok());
    earlier.is_none_or(|earlier| earlier.has_same_output_as(settings))
}

fn publish(args: &Args, settings: &Settings) -> Result<()> {
    let mut job = Job::open(&args.path, &args.out, settings, args.overwrite)?;
    let outcome = extract::extract(&mut job, None);
    console::warn(&mut job.warnings);
    outcome.map(drop)
}

/// With `--program`, the other programs keep the examples that they have.
fn with_earlier(args: &Args, settings: &Settings, mut programs: Vec<ProgramExamples>) -> Examples {
    let dialect = settings.cobol.dialect;
    let earlier = args.program.as_ref().and_then(|_| Examples::read(&args.out).ok().flatten());
    let mut others =
        earlier.filter(|earlier| earlier.dialect == dialect).map(|earlier| earlier.programs).unwrap_or_default();
    others.retain(|other| {
        programs.iter().all(|new| (&new.file_path, &new.program) != (&other.file_path, &other.program))
    });
    programs.extend(others);
    programs.sort_by(|left, right| left.file_path.cmp(&right.file_path));
    Examples { format_version: FORMAT_VERSION, dialect, programs }
}

fn summarise(outcomes: &[Outcome]) {
    let sum =
        |part: fn(&Branches) -> usize| outcomes.iter().map(|outcome| part(&outcome.program.branches)).sum::<usize>();
    let (total, covered, infeasible) = (sum(|all| all.total), sum(|all| all.covered), sum(|all| all.infeasible));
    eprintln!(
        "Found {} for {}, in {}; {} reused.",
        count(outcomes.iter().map(|outcome| outcome.program.examples.len()).sum(), "example"),
        count(outcomes.len(), "program"),
        count(outcomes.iter().filter_map(|outcome| outcome.runs).sum(), "run"),
        count(outcomes.iter().filter(|outcome| outcome.runs.is_none()).count(), "program"),
    );
    if total > 0 {
        eprintln!(
            "They take {} of {} branches (infeasible: {}, not found: {}), or {} of the possible ones.",
            number(covered),
            number(total),
            number(infeasible),
            number(total - covered - infeasible),
            percent(covered, total - infeasible),
        );
    }
    let hindered =
        outcomes.iter().filter_map(|outcome| Some((&outcome.program.program, outcome.program.obstacle.as_ref()?)));
    for (program, obstacle) in hindered.take(OBSTACLES_SHOWN) {
        eprintln!("warning: {}", printable(&format!("some runs of {program} could not go on: {obstacle}")));
    }
}
