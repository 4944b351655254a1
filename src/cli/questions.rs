//! `shallflow show`, `search` and `mcp`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_questions::{Query, Reply, Run};
use shallflow_render::search::Kind;
use shallflow_settings::Settings;

use super::print;

const SHOW_EXAMPLES: &str = "\
Where things of several kinds have one name, put the kind first, as in store:CUSTOMER.

Examples:
  shallflow show ./out POSTTRAN-41c9
  shallflow show ./out POSTTRAN.ACCT-BAL
  shallflow show ./out cbl/POSTTRAN.cbl:100-110";

const SEARCH_EXAMPLES: &str = "\
Examples:
  shallflow search ./out overdraft limit
  shallflow search ./out ACCT-BAL --kind rule --json";

const MCP_EXAMPLES: &str = "\
An MCP client starts this command and talks to it on stdin and stdout. Its settings take lines such as:
  {\"mcpServers\": {\"shallflow\": {\"command\": \"shallflow\", \"args\": [\"mcp\", \"/path/to/out\"]}}}";

#[derive(Debug, clap::Args)]
#[command(after_help = SHOW_EXAMPLES)]
pub struct ShowArgs {
    /// The output folder of a run
    dir: PathBuf,
    /// An id or its start, a function, transaction, program, store, table or field, or FILE:FIRST-LAST
    name: String,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = SEARCH_EXAMPLES)]
pub struct SearchArgs {
    /// The output folder of a run
    dir: PathBuf,
    /// Words, a message, a number, a name from the source, or an id
    #[arg(required = true, allow_negative_numbers = true)]
    words: Vec<String>,
    /// Only hits of this kind
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Search the plumbing too
    #[arg(long)]
    plumbing: bool,
    /// Give at most so many hits; 0 gives all
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = MCP_EXAMPLES)]
#[cfg_attr(not(feature = "mcp"), allow(dead_code))]
pub struct McpArgs {
    /// The output folder of a run
    dir: PathBuf,
}

fn give(reply: Reply, as_json: bool) -> Result<ExitCode> {
    print(if as_json { format!("{:#}\n", reply.json) } else { reply.text }.as_bytes())
}

pub fn show(args: ShowArgs, settings: Settings) -> Result<ExitCode> {
    give(Run::open(&args.dir, &settings)?.show(&args.name)?, args.json)
}

pub fn search(args: SearchArgs, settings: Settings) -> Result<ExitCode> {
    let limit = if args.limit == 0 { usize::MAX } else { args.limit };
    let query = Query { words: &args.words.join(" "), kind: args.kind, has_plumbing: args.plumbing, skip: 0, limit };
    give(Run::open(&args.dir, &settings)?.search(&query)?, args.json)
}

#[cfg(feature = "mcp")]
pub fn mcp(args: McpArgs, settings: Settings) -> Result<ExitCode> {
    shallflow_questions::mcp::serve(&args.dir, &settings).map(|()| ExitCode::SUCCESS)
}

#[cfg(not(feature = "mcp"))]
pub fn mcp(_: McpArgs, _: Settings) -> Result<ExitCode> {
    Err(shallflow_model::Error::without_feature("`shallflow mcp`", "mcp"))
}
