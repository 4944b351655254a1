//! `shallflow run`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use shallflow_estate::Programs;
use shallflow_interpret::{Folder, Limits, Machine, Module, Stop, StopKind, Terminal};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::Settings;
use shallflow_wording::phrases::{list_of_at_most, printable};

const NAMES_SHOWN: usize = 10;

const EXAMPLES: &str = "\
DISPLAY goes to stdout, and ACCEPT reads stdin. The exit status is 0 when the program ends, and 2 when it cannot be run.

Examples:
  shallflow run ./estate PAYROLL
  shallflow run ./estate PAYROLL --files ./data --set cobol.dialect=gnucobol";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The program's name, or its file's path within PATH
    program: String,
    /// A file is this folder and its ASSIGN name [default: files are in memory]
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let open = |path: PathBuf| Folder::open(&path).map_err(|cause| Error::at(ErrorKind::Input, path, cause));
    let mut world = Terminal::new(args.files.map(open).transpose()?);
    let programs = Programs::open(&args.path, &settings)?;
    let (name, main) = main_program(&programs, &args.program)?;
    let mut load = |name: &str| match main.defines(name) {
        true => Ok(Some(main.clone())),
        false => programs.called(name, Some(&main.unit().paths[0])).map_err(|error| error.to_string()),
    };
    let memory = settings.cobol.max_memory_mb.saturating_mul(1 << 20);
    let limits = Limits { steps: settings.cobol.max_steps, memory, ..Limits::default() };
    let ending = Machine::new(&mut world, &mut load, limits).run(&name).map_err(stopped)?;
    if ending.return_code != 0 {
        eprintln!("{} ended with the return code {}.", printable(&name), ending.return_code);
    }
    Ok(ExitCode::SUCCESS)
}

/// With the name to call it by.
fn main_program(programs: &Programs, given: &str) -> Result<(String, Arc<Module>)> {
    if let Some(unit) = programs.at(given).filter(|unit| !unit.programs.is_empty()) {
        return Ok((unit.programs[0].name.to_string(), Module::new(unit)));
    }
    let found = programs.called(given, None).map_err(|error| error.with_hint("give one of those paths instead"))?;
    found.map(|module| (given.to_owned(), module)).ok_or_else(|| {
        let hint = match list_of_at_most(NAMES_SHOWN, programs.names()) {
            names if names.is_empty() => "the folder holds no COBOL program".to_owned(),
            names => format!("it holds {}", printable(&names)),
        };
        Error::new(ErrorKind::Usage, format!("the estate has no program named {given}")).with_hint(hint)
    })
}

fn stopped(stop: Stop) -> Error {
    let kind = if stop.kind == StopKind::Unsupported { ErrorKind::Unsupported } else { ErrorKind::Input };
    let error = Error::new(kind, printable(&stop.to_string()));
    match stop.kind {
        StopKind::Limit => {
            error.with_hint("cobol.max_steps and cobol.max_memory_mb raise the limits on steps and memory")
        }
        _ => error,
    }
}
