//! `shallflow`.

use std::fmt::{Debug, Display};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shallflow::{Engine, Error, Options, Requirement, Result, Rule, Update};

use super::Auto;

implement!([Auto + Debug + Clone + Eq + Display + std::error::Error + 'static]: Error);
implement!([Auto + Debug + Clone + Default + 'static]: Options);
implement!([Auto + Debug + 'static]: Update);
implement!([Auto + Debug + Copy]: Rule<'static>, Requirement<'static>);
implement!([Send + Unpin + 'static]: Engine);

/// What a caller can do with a returned `impl ExactSizeIterator`, whose `Send` and `Sync` show through.
fn yields<T>(_: impl ExactSizeIterator<Item = T> + Send + Sync) {}

fn errors<T>(result: Result<T>) -> std::result::Result<T, Error> {
    let _: fn(&Error) -> Option<&str> = Error::hint;
    let _: fn() -> ExitCode = shallflow::cli::main;
    result
}

fn options<File: AsRef<Path>, Folder: Into<PathBuf>>() {
    let _: fn(Options, &str, &str) -> Result<Options> = Options::set;
    let _: fn(Options, File) -> Result<Options> = Options::config_file;
    let _: fn(Options, Folder) -> Options = Options::output_folder;
}

fn engine<Folder: AsRef<Path>, Writer: Write + Send>(engine: &Engine) {
    let _: fn(Folder, &Options) -> Result<Engine> = Engine::open;
    let _: fn(&Options) -> Result<Engine> = Engine::in_memory;
    let _: fn(&mut Engine) -> Result<Update> = Engine::scan;
    let _: fn(&mut Engine, &[PathBuf]) -> Result<Update> = Engine::refresh;
    let _: fn(&mut Engine) -> Result<Option<String>> = Engine::gate_failure;
    let _: fn(&Engine) -> String = Engine::markdown;
    let _: fn(&Engine, Writer) -> io::Result<()> = Engine::write_validation;
    let _: fn(&mut Engine, Folder) -> Result<()> = Engine::publish;
    yields::<Requirement<'_>>(Engine::requirements(engine));
}

fn changes<P, B, Changes, Files>()
where
    P: Into<String>,
    B: Into<Vec<u8>>,
    Changes: IntoIterator<Item = (P, Option<B>)>,
    Files: IntoIterator<Item = (P, B)>,
{
    let _: fn(&mut Engine, Changes) -> Result<Update> = Engine::apply::<P, B>;
    let _: fn(&mut Engine, Files) -> Result<Update> = Engine::replace::<P, B>;
}

fn update<'a>(update: &'a Update) {
    let _: fn(&Update) -> u64 = Update::extractions;
    yields::<Rule<'a>>(Update::added(update));
    yields::<Rule<'a>>(Update::removed(update));
    yields::<(Rule<'a>, Rule<'a>)>(Update::changed(update));
}

fn rule<'a>(rule: Rule<'a>) {
    let _: [fn(Rule<'a>) -> &'a str; 3] = [Rule::id, Rule::statement, Rule::place];
    yields::<&'a str>(Rule::preconditions(rule));
}

fn requirement<'a>(leaf: Requirement<'a>) {
    let _: [fn(Requirement<'a>) -> &'a str; 3] = [Requirement::id, Requirement::statement, Requirement::symbol];
    let _: [fn(Requirement<'a>) -> bool; 2] = [Requirement::is_business, Requirement::is_entailed];
    yields::<&'a str>(Requirement::preconditions(leaf));
    yields::<(&'a str, RangeInclusive<u32>)>(Requirement::evidence(leaf));
}

fn covariant<'short, 'long: 'short>(both: (Rule<'long>, Requirement<'long>)) -> (Rule<'short>, Requirement<'short>) {
    both
}
