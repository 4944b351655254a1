//! Holds what an engine printed against what GnuCOBOL printed.

use super::program::{Outcome, Program};

/// The first scene that differs, as a program of its own with both outputs. A run that stops agrees with nothing.
pub fn disagreement(program: &Program, expected: &Outcome, actual: &Outcome) -> Option<String> {
    let (theirs, ours) = (expected.scenes(), actual.scenes());
    let is_whole = expected.fault.is_none() && actual.fault.is_none() && theirs.len() == program.scenes.len();
    if is_whole && expected.output == actual.output {
        return None;
    }
    let last = theirs.len().min(ours.len()).saturating_sub(1);
    let at = (0..last).find(|&at| theirs[at] != ours[at]).unwrap_or(last);
    let small = Program { name: program.name.clone(), scenes: vec![program.scenes[at].clone()] };
    let mut report = small.source();
    let lines = |scenes: &[&[u8]]| -> Vec<String> {
        let output = scenes.get(at).copied().unwrap_or_default();
        output.split(|&byte| byte == b'\n').map(|line| line.escape_ascii().to_string()).collect()
    };
    let (theirs, ours) = (lines(&theirs), lines(&ours));
    if let Some(line) = (0..theirs.len().max(ours.len())).find(|&line| theirs.get(line) != ours.get(line)) {
        let shown = |lines: &[String]| lines.get(line).cloned().unwrap_or_default();
        report += &format!("*> Line {} of its output:\n", line + 1);
        report += &format!("*> GnuCOBOL  {}\n*> shallflow {}\n", shown(&theirs), shown(&ours));
    }
    for (engine, outcome) in [("GnuCOBOL", expected), ("shallflow", actual)] {
        report.extend(outcome.fault.iter().map(|fault| format!("*> {engine} stopped: {fault}\n")));
    }
    Some(report)
}
