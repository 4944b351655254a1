//! `extract`, `watch` and the library, as users run them.

mod cluster;
mod command;
mod faults;
mod library;
mod long_run;
mod reuse;
mod settings;
mod watch;

use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Project, shallflow};

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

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

/// A child that does not outlive its test.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.as_ref().unwrap().id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    fn has_ended(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_some()
    }

    fn output(mut self) -> Output {
        wait_until("the process to end", || self.has_ended());
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
