//! Compiles the traced twins with GnuCOBOL, and runs each on its inputs.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

use super::program::Program;
use crate::support::{stderr, stdout};

pub const NEEDS_COBC: &str = "these tests need GnuCOBOL's cobc on the PATH";

/// The programs that the generated ones call.
pub const HELPERS: &str = "       IDENTIFICATION DIVISION.
       PROGRAM-ID. MARK.
       DATA DIVISION.
       LINKAGE SECTION.
       01  MARKER PIC X(4).
       PROCEDURE DIVISION USING MARKER.
           DISPLAY MARKER
           GOBACK.
       END PROGRAM MARK.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. BUMP.
       DATA DIVISION.
       LINKAGE SECTION.
       01  AMOUNT PIC 99.
       PROCEDURE DIVISION USING AMOUNT.
           COMPUTE AMOUNT = 99 - AMOUNT
           GOBACK.
       END PROGRAM BUMP.
";

/// Calls the program that each line of its input names, in its initial state.
const DRIVER: &str = "IDENTIFICATION DIVISION.
PROGRAM-ID. DRIVER.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 REQUEST.
   05 CALLED PIC X(8).
   05 ARGUMENTS PIC X(10).
PROCEDURE DIVISION.
    ACCEPT REQUEST
    PERFORM UNTIL CALLED = 'END'
        CALL CALLED USING ARGUMENTS
        CANCEL CALLED
        DISPLAY 'END'
        ACCEPT REQUEST
    END-PERFORM
    STOP RUN.
END PROGRAM DRIVER.
";

/// A statement that is about to run.
#[derive(Debug, Clone)]
pub struct Step {
    pub line: usize,
    /// The record of `WORKING_FIELDS`.
    pub state: String,
}

#[derive(Debug, Clone, Default)]
pub struct Run {
    pub input: String,
    pub steps: Vec<Step>,
    /// Each marker printed, and the index of the step that printed it.
    pub printed: Vec<(String, usize)>,
    /// The lines of the PERFORMs that never returned.
    pub unfinished: Vec<usize>,
}

impl Run {
    fn parse(input: &str, trace: &str) -> Self {
        let mut run = Self { input: input.into(), ..Self::default() };
        for event in trace.lines() {
            if event.starts_with('M') {
                run.printed.push((event.into(), run.steps.len() - 1));
                continue;
            }
            let line = event[1..5].parse().unwrap();
            match &event[..1] {
                "P" => run.unfinished.push(line),
                "R" => {
                    assert_eq!(run.unfinished.pop(), Some(line));
                    continue;
                }
                _ => {}
            }
            run.steps.push(Step { line, state: event[5..].into() });
        }
        run
    }
}

/// The runs of each program.
pub fn run(programs: &[Program]) -> Vec<Vec<Run>> {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    let twins: String = programs.iter().map(Program::twin).collect();
    fs::write(path("twins.cbl"), [DRIVER, HELPERS, &twins].concat()).unwrap();
    let flags = ["-x", "-free", "-w", "-O0", "-o", "twins", "twins.cbl"];
    let compiled = Command::new("cobc").current_dir(folder.path()).args(flags).output().expect(NEEDS_COBC);
    assert!(compiled.status.success(), "{}", stderr(&compiled));

    let requests = programs.iter().flat_map(|program| program.inputs.iter().map(|input| [&program.name, input, "\n"]));
    fs::write(path("requests"), requests.flatten().collect::<String>() + "END\n").unwrap();
    let output = Command::new(path("twins")).stdin(File::open(path("requests")).unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let output = stdout(&output);
    let mut traces = output.split_terminator("END\n");
    let mut runs =
        |program: &Program| program.inputs.iter().map(|input| Run::parse(input, traces.next().unwrap())).collect();
    programs.iter().map(&mut runs).collect()
}
