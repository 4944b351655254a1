//! `shallflow completions`, `man` and `settings`: the program describing itself.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shallflow_artifacts::file;
use shallflow_artifacts::guard::Guard;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::{Layers, Settings};

use super::print;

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
    /// Replace pages in DIR that shallflow did not write
    #[arg(long, requires = "to")]
    overwrite: bool,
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
        return write_pages(folder, command, args.overwrite).map(|()| ExitCode::SUCCESS);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command)
        .render(&mut page)
        .map_err(|cause| Error::new(ErrorKind::Output, cause.to_string()))?;
    print(&page)
}

fn write_pages(folder: &Path, command: clap::Command, overwrite: bool) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (mut commands, mut pages, mut guard) = (vec![command], Vec::new(), Guard::new(overwrite));
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let (manual, mut page) = (clap_mangen::Man::new(command), Vec::new());
        let path = folder.join(manual.get_filename());
        manual.render(&mut page).map_err(|cause| Error::at(ErrorKind::Output, &path, cause))?;
        // The generator's pages define an apostrophe, and then give their title.
        guard.claim(&path, |head| head.starts_with(".ie ") && head.contains(".ds Aq '\n.TH shallflow"));
        pages.push((path, page));
    }
    guard.finish()?;
    std::fs::create_dir_all(folder).map_err(|cause| Error::at(ErrorKind::Output, folder, cause))?;
    pages.iter().try_for_each(|(path, page)| file::replace(path, page))
}

pub fn settings(args: &SettingsArgs, settings: &Settings) -> Result<ExitCode> {
    let text = if args.effective {
        toml::to_string(settings).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))?
    } else {
        Layers::default_text()
    };
    print(text.as_bytes())
}
