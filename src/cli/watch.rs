//! `shallflow watch`.

use std::process::ExitCode;

use crate::{Error, Result, settings::Settings};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _settings: Settings) -> Result<ExitCode> {
    Err(Error::new("watch is not built yet"))
}
