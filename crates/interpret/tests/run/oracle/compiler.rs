//! Runs programs under GnuCOBOL: one compilation for all of them, and a process for each.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::program::{Outcome, Program};

/// Without a formula in the file, cobc can leave out a C header that a function's result needs.
const DRIVER: &str = "       >>SOURCE FORMAT FREE
IDENTIFICATION DIVISION.
PROGRAM-ID. DRIVER.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 CALLED PIC X(30).
01 N PIC 9V9 VALUE 1.
PROCEDURE DIVISION.
    COMPUTE N = N * N / 3
    ACCEPT CALLED FROM COMMAND-LINE
    CALL CALLED
    STOP RUN.
END PROGRAM DRIVER.
";

/// GnuCOBOL's run time can loop for ever, so a program gets two seconds of CPU.
const RUN: &str = "ulimit -t 2; exec ./all $0";

pub fn run(programs: &[Program]) -> Vec<Outcome> {
    let folder = TempDir::new().unwrap();
    let source = DRIVER.to_owned() + &programs.iter().map(Program::source).collect::<String>();
    fs::write(folder.path().join("all.cbl"), &source).unwrap();
    let compiled = Command::new("cobc")
        .current_dir(folder.path())
        .args(["-x", "-free", "-w", "-O0", "-A", "-g0", "-o", "all", "all.cbl"])
        .output()
        .expect("these tests need GnuCOBOL's cobc on the PATH");
    assert!(compiled.status.success(), "{}", with_lines(&String::from_utf8_lossy(&compiled.stderr), &source));

    let run = |program: &Program| {
        let ran = Command::new("sh").current_dir(folder.path()).args(["-c", RUN, &program.name]).output().unwrap();
        let fault = format!("{}: {}", ran.status, String::from_utf8_lossy(&ran.stderr).trim());
        Outcome { output: ran.stdout, fault: (!ran.status.success()).then_some(fault) }
    };
    programs.iter().map(run).collect()
}

/// Puts the line that each message names under it.
fn with_lines(messages: &str, source: &str) -> String {
    let line = |message: &str| source.lines().nth(message.split(':').nth(1)?.parse::<usize>().ok()?.checked_sub(1)?);
    messages.lines().map(|message| format!("{message}\n    {}\n", line(message).unwrap_or_default())).collect()
}
