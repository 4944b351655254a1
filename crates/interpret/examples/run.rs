//! `run PATH PROGRAM [--files DIR] [--set cobol.dialect=gnucobol]`, with no settings and no estate: a program or a
//! copybook is the file under `PATH` that has its name.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use shallflow_cobol_syntax::text::{Found, Lexed, Library, Options, Request, expand, lex};
use shallflow_exact::{Dialect, Text, lower::lower};
use shallflow_interpret::{Folder, Limits, Machine, Module, STACK_BYTES, Terminal};
use shallflow_source::{Encoding, decode, extension, member_name};

struct Sources(Vec<PathBuf>);

fn list(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
    let mut paths: Vec<_> = entries.flatten().flat_map(|entry| list(&entry.path())).collect();
    paths.sort();
    paths
}

fn read(path: &Path, debugging: bool) -> Option<(Text, Lexed)> {
    let decoded = decode(std::fs::read(path).ok()?, &Encoding::Auto)?;
    Some((path.to_string_lossy().into(), lex(&decoded.text, Options { debugging, ..Options::default() })))
}

impl Library for Sources {
    fn find(&mut self, request: &Request, _: &Text, debugging: bool) -> Option<Found> {
        let named = self.0.iter().filter(|path| member_name(&path.to_string_lossy()) == member_name(&request.name));
        let library = request.library.as_deref().unwrap_or_default();
        let rank = |path: &&PathBuf| {
            (
                !path.parent().is_some_and(|folder| folder.ends_with(library)),
                extension(&path.to_string_lossy()) != "cpy",
            )
        };
        let (path, lexed) = read(named.min_by_key(rank)?, debugging)?;
        Some(Found { path, lexed: Arc::new(lexed), choice: None })
    }
}

impl Sources {
    fn load(&mut self, name: &str, dialect: Dialect) -> Option<Arc<Module>> {
        let mut paths = self.0.clone();
        paths.retain(|path| paths_hold_programs(path) || self.0.len() == 1);
        paths.sort_by_key(|path| member_name(&path.to_string_lossy()) != name.to_uppercase());
        let mut modules = paths
            .iter()
            .filter_map(|path| read(path, false))
            .map(|(path, lexed)| Module::new(lower(&expand(&path, lexed, self), dialect)));
        modules.find(|module| module.defines(name))
    }
}

fn paths_hold_programs(path: &Path) -> bool {
    matches!(&*extension(&path.to_string_lossy()), "cbl" | "cob")
}

fn run() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [_, path, program, options @ ..] = &arguments[..] else { return Err("usage: run PATH PROGRAM".to_owned()) };
    let (mut dialect, mut folder) = (Dialect::Ibm, None);
    for option in options.chunks(2) {
        match (&*option[0], option.get(1).map(String::as_str)) {
            ("--files", Some(path)) => {
                folder = Some(Folder::open(Path::new(path)).map_err(|error| format!("{path}: {error}"))?)
            }
            ("--set", Some("cobol.dialect=gnucobol")) => dialect = Dialect::GnuCobol,
            ("--set", Some("cobol.dialect=ibm")) => dialect = Dialect::Ibm,
            _ => return Err(format!("unknown option {}", option.join(" "))),
        }
    }
    let mut sources = Sources(list(Path::new(path)));
    let mut loader = |name: &str| Ok(sources.load(name, dialect));
    Machine::new(&mut Terminal::new(folder), &mut loader, Limits::default())
        .run(program)
        .map(drop)
        .map_err(|stop| stop.to_string())
}

fn main() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).expect("a thread starts");
    thread.join().expect("a run does not panic").map_or_else(
        |message| {
            eprintln!("error: {message}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
