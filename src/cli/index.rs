//! `shallflow index`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_settings::Settings;

const EXAMPLES: &str = "\
It needs NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD; see docs/code-index.md.
It prints as JSON how many nodes and relationships it added, changed and removed.

Example:
  shallflow index ./shop --repository shop";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(feature = "platform"), allow(dead_code))]
pub struct Args {
    /// A folder of source code, or one file
    path: PathBuf,
    /// The name under which it is indexed; an earlier index of that name is replaced [default: the folder's name]
    #[arg(long, value_name = "NAME")]
    repository: Option<String>,
}

#[cfg(feature = "platform")]
pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let summary = shallflow_platform::index::run(&args.path, args.repository, &settings)?;
    super::print(format!("{:#}\n", serde_json::json!(summary)).as_bytes())
}

#[cfg(not(feature = "platform"))]
pub fn run(_: Args, _: Settings) -> Result<ExitCode> {
    Err(shallflow_model::Error::without_feature("`shallflow index`", "platform"))
}
