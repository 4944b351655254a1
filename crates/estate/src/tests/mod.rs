//! Estates held in memory, read without the engine.

mod archive;
mod bypassed;
mod copybooks;
mod definitions;
mod fuzz;
mod jobs;
mod share;
mod sorts;
mod updates;
mod utilities;

use shallflow_model::{EntryPoint, Node, Snapshot};
use shallflow_settings::Settings;
use shallflow_wording::{clause, statement};

use super::Estate;

fn estate() -> Estate {
    Estate::in_memory(&Settings::default()).unwrap()
}

fn read(files: &[(&str, &str)]) -> Snapshot {
    estate().apply(files.iter().map(|(path, text)| ((*path).into(), Some(text.as_bytes().into()))).collect()).unwrap()
}

fn nodes(snapshot: &Snapshot) -> impl Iterator<Item = &Node> {
    snapshot.files.values().flat_map(|file| &file.reading.nodes)
}

/// Each rule's statement, after its preconditions in brackets. Plumbing is marked with `~`.
fn rules(snapshot: &Snapshot) -> Vec<String> {
    let mut told = Vec::new();
    for procedure in nodes(snapshot).filter_map(|node| node.procedure.as_ref()) {
        for rule in &procedure.code.rules {
            let given: String =
                procedure.inherited.iter().chain(&rule.given).map(|given| format!("[{}] ", clause(given))).collect();
            told.push(format!("{}{given}{}", if rule.plumbing.is_some() { "~" } else { "" }, statement(rule)));
        }
    }
    told
}

/// The readers' gaps. Those of linking, such as a missing program, are left out.
fn gaps(snapshot: &Snapshot) -> Vec<String> {
    let all = snapshot.files.values().flat_map(|file| &file.reading.gaps);
    all.map(|gap| format!("{}:{} {}", gap.file_path, gap.line, gap.message)).collect()
}

fn entry<'a>(snapshot: &'a Snapshot, symbol: &str) -> &'a EntryPoint {
    snapshot.entry_points.iter().find(|entry| *entry.symbol == *symbol).expect(symbol)
}
