//! `shallflow query`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use shallflow_graph::{CodeGraph, Coupling, Finding};
use shallflow_model::Result;
use shallflow_settings::Settings;
use shallflow_wording::phrases::printable;

use super::graph::{to_stdout, write_json};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder, or one file
    path: PathBuf,
    #[command(subcommand)]
    question: Question,
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Question {
    /// Where a function, method, class, program or paragraph is called
    Callers {
        /// Such as `withdraw`, `Account.withdraw` or `2000-POST`
        name: String,
    },
    /// What nothing calls, apart from the entry points
    DeadCode,
    /// The files that call, import or copy a file
    Dependents {
        /// Its path, or the end of its path
        file: PathBuf,
    },
    /// The classes that inherit from a class, however indirectly
    Subclasses {
        /// The name of a class, interface or trait
        class: String,
    },
    /// Files that change together in git, hidden coupling and dead dependencies
    Coupling,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let graph = CodeGraph::open(&args.path, &settings)?;
    let (question, findings) = match &args.question {
        Question::Callers { name } => ("callers", graph.callers(name)?),
        Question::DeadCode => ("dead-code", graph.dead_code()),
        Question::Dependents { file } => ("dependents", graph.dependents(file)?),
        Question::Subclasses { class } => ("subclasses", graph.subclasses(class)?),
        Question::Coupling => return answer_coupling(&graph.coupling()?, args.json),
    };
    if args.json {
        return to_stdout(|out| write_json(out, &json!({ "question": question, "results": findings })));
    }
    if findings.is_empty() {
        eprintln!("None found.");
    }
    to_stdout(|out| {
        findings.iter().try_for_each(|finding| writeln!(out, "{}", printable(&line(&args.question, finding))))
    })
}

fn line(question: &Question, finding: &Finding) -> String {
    let Finding { symbol, file_path, start_line, kind, .. } = finding;
    let (place, target) = (format!("{file_path}:{start_line}"), finding.target.as_deref().unwrap_or_default());
    match question {
        Question::Dependents { .. } => format!("{file_path}  {}", Vec::from_iter(finding.through.clone()).join(", ")),
        Question::Subclasses { .. } => format!("{place}  {symbol} inherits from {target}"),
        Question::Callers { .. } => {
            let doubt = finding.confidence.filter(|confidence| *confidence < 1.0);
            let doubt = doubt.map(|confidence| format!(" (confidence {confidence})")).unwrap_or_default();
            format!("{place}  {symbol} calls {target}{doubt}")
        }
        Question::DeadCode | Question::Coupling => format!("{place}  {kind} {symbol}"),
    }
}

fn answer_coupling(coupling: &Coupling, as_json: bool) -> Result<ExitCode> {
    if coupling.history.is_shallow {
        eprintln!(
            "warning: the clone is shallow, so only part of the history counts; `git fetch --unshallow` gets the rest"
        );
    }
    if as_json {
        return to_stdout(|out| write_json(out, &json!({ "question": "coupling", "results": coupling })));
    }
    to_stdout(|out| write_coupling(out, coupling))
}

fn write_coupling(out: &mut impl Write, coupling: &Coupling) -> io::Result<()> {
    let history = &coupling.history;
    writeln!(out, "Commits counted: {}. Bulk commits left out: {}.", history.commits, history.bulk_commits)?;
    for (title, pairs) in [
        ("Hidden coupling (change together, with no edge)", &coupling.hidden_coupling),
        ("Co-change along an edge", &coupling.co_changes),
    ] {
        writeln!(out, "\n{title}: {}", pairs.len())?;
        for pair in pairs {
            let (first, second) = (printable(&pair.first), printable(&pair.second));
            let (commits, lift, confidence) = (pair.commits, pair.lift, pair.confidence);
            writeln!(out, "  {first} and {second}: {commits} commits, lift {lift:.1}, confidence {confidence:.2}")?;
        }
    }
    writeln!(out, "\nDead dependencies (an edge, but never a shared commit): {}", coupling.dead_dependencies.len())?;
    coupling.dead_dependencies.iter().try_for_each(|dead| {
        let (source, target) = (printable(&dead.source), printable(&dead.target));
        writeln!(out, "  {source} ({} commits) uses {target} ({} commits)", dead.source_commits, dead.target_commits)
    })
}
