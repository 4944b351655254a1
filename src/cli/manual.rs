//! `shallflow completions`, `man` and `settings`: the program describing itself.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::{Error, ErrorKind, Result};

use crate::settings::{Layers, Settings};

#[derive(Debug, clap::Args)]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

#[derive(Debug, clap::Args)]
pub struct ManArgs {
    /// Write a page for every command into this folder, instead of the main page to stdout
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct SettingsArgs {
    /// Print the values in effect, instead of the commented defaults
    #[arg(long)]
    effective: bool,
}

pub fn completions(args: &CompletionsArgs, mut command: clap::Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "shallflow", &mut script);
    print(&script)
}

pub fn man(args: &ManArgs, command: clap::Command) -> Result<ExitCode> {
    if let Some(folder) = &args.to {
        std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .map_err(|cause| Error::at(ErrorKind::Output, folder, cause))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command)
        .render(&mut page)
        .map_err(|cause| Error::new(ErrorKind::Output, cause.to_string()))?;
    print(&page)
}

pub fn settings(args: &SettingsArgs, settings: &Settings) -> Result<ExitCode> {
    let text = if args.effective {
        toml::to_string(settings).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))?
    } else {
        Layers::default_text()
    };
    print(text.as_bytes())
}

/// Writes data to stdout. A reader that has gone, as `head` does, is no fault.
pub fn print(bytes: &[u8]) -> Result<ExitCode> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::at(ErrorKind::Output, "stdout", cause)),
        _ => Ok(ExitCode::SUCCESS),
    }
}
