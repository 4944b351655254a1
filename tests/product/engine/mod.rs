//! `extract`, `watch` and the library, as users run them.

mod cluster;
mod command;
mod faults;
mod library;
mod long_run;
mod pieces;
mod reuse;
mod settings;
mod watch;

use std::process::Command;

use crate::running::{Running, wait_until};
use crate::support::{Project, shallflow};

/// A program that refuses an amount over `limit`, with these lines of working storage.
fn program(name: &str, storage: &str, limit: &str) -> String {
    let text = format!(
        "IDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n{storage}\n\
         LINKAGE SECTION.\n01 AMOUNT PIC 9(7).\n01 REASON-CODE PIC 9(3).\nPROCEDURE DIVISION USING AMOUNT REASON-CODE.\n\
         CHECK-AMOUNT.\n    IF AMOUNT > {limit}\n        MOVE 51 TO REASON-CODE\n    END-IF."
    );
    text.lines().map(|line| format!("       {line}\n")).collect()
}

fn loan(limit: u32) -> String {
    program("LOAN", "", &limit.to_string())
}

/// The two artifacts that are the same bytes for the same input.
fn artifacts(project: &Project) -> [String; 2] {
    ["requirements.md", "validation.json"].map(|name| project.artifact(name))
}

fn command(verb: &str, project: &Project) -> Command {
    let mut command = shallflow();
    command.arg(verb).arg(project.source()).arg("--out").arg(project.out());
    command
}
