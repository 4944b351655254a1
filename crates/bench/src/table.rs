//! The measurements as tables for a terminal.

use std::fmt::{self, Display};

use shallflow_wording::phrases::{count, number};

use super::Measurements;
use super::process::Run;
use super::warm::Warm;

impl Display for Measurements {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lines, files, workers) =
            (count(self.lines, "line"), count(self.files, "file"), count(self.workers, "worker"));
        let (requirements, units) = (count(self.requirements, "requirement"), count(self.units, "unit"));
        writeln!(out, "{lines} in {files} gave {requirements} in {units}, on {workers}.")?;
        if let Some(rules) = &self.planted_rules {
            writeln!(
                out,
                "Planted rules found: {} of {}.",
                number(rules.planted - rules.missing.len()),
                number(rules.planted)
            )?;
        }
        stages(out, &self.fresh)?;
        writeln!(out, "\n{} lines a second.", number((self.lines as f64 / self.fresh.seconds) as usize))?;
        let against_fresh = |seconds: f64| format!("{} ({})", time(seconds), share(seconds, self.fresh.seconds));
        writeln!(out, "A new process, nothing changed: {}.", against_fresh(self.unchanged_seconds))?;
        if let Some(edited) = &self.edited {
            let cpu = edited.cpu_seconds.zip(self.fresh.cpu_seconds);
            let cpu = cpu.map(|(edited, fresh)| format!(", and {} of CPU ({})", time(edited), share(edited, fresh)));
            writeln!(
                out,
                "A new process, one paragraph changed: {}{}.",
                against_fresh(edited.seconds),
                cpu.unwrap_or_default()
            )?;
        }
        let Some(warm) = &self.warm else { return Ok(()) };
        if let Some(again) = &warm.republication {
            let (all, bytes, plain) =
                (against_fresh(again.median_seconds), size(Some(again.bytes)), time(again.plain_write_seconds));
            writeln!(out, "An edit, until all is written again: {all}. Only to write its {bytes}: {plain}.")?;
        }
        edits(out, warm, self.fresh.seconds)
    }
}

fn stages(out: &mut fmt::Formatter<'_>, run: &Run) -> fmt::Result {
    let mut row = |name: &str, time: &str, memory: &str| writeln!(out, "{name:<26}{time:>10}{memory:>14}");
    row("\nStage of a fresh run      ", "Time", "Peak memory")?;
    for stage in &run.stages {
        row(&stage.name, &time(stage.seconds), &size(stage.peak_memory_bytes))?;
    }
    row("in all", &time(run.seconds), &size(run.peak_memory_bytes))
}

fn edits(out: &mut fmt::Formatter<'_>, warm: &Warm, fresh_seconds: f64) -> fmt::Result {
    writeln!(out)?;
    let mut row = |[edit, count, median, p99, share, extract, reduce]: [&str; 7]| {
        writeln!(out, "{edit:<26}{count:>5}{median:>10}{p99:>10}{share:>20}{extract:>9}{reduce:>8}")
    };
    row(["Edit, until settled", "Count", "Median", "99th", "", "Extract", "Reduce"])?;
    for edit in &warm.edits {
        row([
            edit.kind.description(),
            &number(edit.count),
            &time(edit.median_seconds),
            &time(edit.p99_seconds),
            &share(edit.median_seconds, fresh_seconds),
            &format!("{:.1}", edit.extract_requests),
            &format!("{:.1}", edit.reduce_requests),
        ])?;
    }
    writeln!(out, "\nExtract and Reduce are the mean requests for one edit.")?;
    for answer in &warm.answers {
        let (median, p99, steps) =
            (time(answer.median_seconds), time(answer.p99_seconds), count(answer.median_steps as usize, "step"));
        let (question, share) = (answer.question, share(answer.median_seconds, fresh_seconds));
        writeln!(out, "An edit, until a field's {question} is answered: {median} ({share}), 99th {p99}, for {steps}.")?;
    }
    Ok(())
}

fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn share(seconds: f64, fresh_seconds: f64) -> String {
    match fresh_seconds / seconds {
        ratio if ratio >= 10.0 => format!("1/{} of fresh", number(ratio as usize)),
        ratio => format!("{:.2} of fresh", 1.0 / ratio),
    }
}

fn size(bytes: Option<u64>) -> String {
    bytes.map_or("unknown".to_owned(), |bytes| format!("{} MB", number(bytes.div_ceil(1_000_000) as usize)))
}
