//! Times edits against a warm dataflow, as `watch` keeps one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use shallflow_artifacts::state_folder;
use shallflow_engine::Job;
use shallflow_lineage::{Direction, Question};
use shallflow_model::flow::Origin;
use shallflow_model::{Error, ErrorKind, Result, SourceFile};
use shallflow_settings::Settings;

use super::edits::{Edit, Editor, Kind};

/// Each writes every artifact again, which takes long on a large estate.
const PUBLICATIONS: usize = 3;

#[derive(Debug, Serialize)]
pub struct Warm {
    pub edits: Vec<Latency>,
    /// None when the estate has no number to edit.
    pub republication: Option<Republication>,
    pub answers: Vec<AnswerLatency>,
}

/// From a new `PERFORM` or `CALL` until a question about a field that the program sets is answered.
#[derive(Debug, Serialize)]
pub struct AnswerLatency {
    pub question: &'static str,
    pub count: usize,
    pub median_seconds: f64,
    pub p99_seconds: f64,
    /// The size of the answer.
    pub median_steps: f64,
}

/// From the new text of a file until the dataflow has settled.
#[derive(Debug, Serialize)]
pub struct Latency {
    pub kind: Kind,
    pub count: usize,
    pub median_seconds: f64,
    pub p99_seconds: f64,
    /// The mean for an edit. With a model, these are what is paid for.
    pub extract_requests: f64,
    pub reduce_requests: f64,
}

/// From an edit of a paragraph until all is written again.
#[derive(Debug, Serialize)]
pub struct Republication {
    pub median_seconds: f64,
    pub bytes: u64,
    /// What it takes only to write the same files and flush them to disk.
    pub plain_write_seconds: f64,
}

/// It also gives an edit of one paragraph, if the estate has a place for one.
pub fn measure(
    source: &Path,
    out: &Path,
    settings: &Settings,
    count: usize,
    seed: u64,
) -> Result<(Warm, Option<Edit>)> {
    let mut job = Job::open(source, out, settings, false)?;
    let _ = job.scan(&mut |_| ControlFlow::Continue(()))?;
    job.publish(|_| {})?;
    let snapshot = job.session.snapshot().clone();
    let mut editor = Editor::new(&snapshot, seed);
    let republication = republish(&mut job, out, &editor.edits(Kind::Paragraph, PUBLICATIONS))?;
    let mut edits = Vec::new();
    for kind in Kind::ALL {
        edits.extend(latency(&mut job, kind, &editor.edits(kind, count))?);
    }
    let (rewirings, mut answers) =
        ([Kind::Perform, Kind::Call].map(|kind| editor.edits(kind, count.div_ceil(2))), Vec::new());
    for direction in [Direction::Backwards, Direction::Forwards] {
        answers.extend(answer_latency(&mut job, direction, rewirings.iter().flatten(), seed)?);
    }
    Ok((Warm { edits, republication, answers }, editor.edits(Kind::Paragraph, 1).pop()))
}

fn answer_latency<'a>(
    job: &mut Job,
    direction: Direction,
    edits: impl Iterator<Item = &'a Edit>,
    seed: u64,
) -> Result<Option<AnswerLatency>> {
    let (mut times, mut steps, mut question, mut rng) = (Vec::new(), Vec::new(), "", fastrand::Rng::with_seed(seed));
    for edit in edits {
        let Some(name) = field_set_in(&job.session.snapshot().files[&edit.path], &mut rng) else { continue };
        let start = Instant::now();
        settle(job, edit, &edit.after)?;
        // Two programs may have one name, and then so have their fields.
        if let Ok(answer) = job.session.answer(&Question { name: &name, direction, widen: None }) {
            times.push(start.elapsed().as_secs_f64());
            steps.push(answer.steps.len() as f64);
            question = answer.question;
        }
        settle(job, edit, &edit.before)?;
    }
    let figures = percentile(&mut times, 50).zip(percentile(&mut times, 99)).zip(percentile(&mut steps, 50));
    Ok(figures.map(|((median_seconds, p99_seconds), median_steps)| AnswerLatency {
        question,
        count: times.len(),
        median_seconds,
        p99_seconds,
        median_steps,
    }))
}

/// `PROGRAM.NAME`.
fn field_set_in(file: &SourceFile, rng: &mut fastrand::Rng) -> Option<String> {
    let flow = &file.reading.flow;
    let stored = flow.values.iter().filter(|value| value.origin == Origin::Stored);
    let fields =
        stored.filter_map(|value| flow.fields.get(value.field as usize)).filter(|field| field.coding.is_some());
    let field = rng.choice(Vec::from_iter(fields))?;
    Some(format!("{}.{}", flow.owners[field.owner as usize].name, field.name.as_ref()?))
}

fn latency(job: &mut Job, kind: Kind, edits: &[Edit]) -> Result<Option<Latency>> {
    let (mut times, mut extracted, mut reduced) = (Vec::new(), 0, 0);
    for edit in edits {
        times.push(settle(job, edit, &edit.after)?);
        let requests = job.session.requests();
        (extracted, reduced) = (extracted + requests.extract.computed, reduced + requests.reduce.computed);
        settle(job, edit, &edit.before)?;
    }
    Ok(percentile(&mut times, 50).zip(percentile(&mut times, 99)).map(|(median_seconds, p99_seconds)| Latency {
        kind,
        count: edits.len(),
        median_seconds,
        p99_seconds,
        extract_requests: extracted as f64 / edits.len() as f64,
        reduce_requests: reduced as f64 / edits.len() as f64,
    }))
}

fn republish(job: &mut Job, out: &Path, edits: &[Edit]) -> Result<Option<Republication>> {
    let mut times = Vec::new();
    for edit in edits {
        let start = Instant::now();
        settle(job, edit, &edit.after)?;
        job.publish(|_| {})?;
        times.push(start.elapsed().as_secs_f64());
        settle(job, edit, &edit.before)?;
    }
    let Some(median_seconds) = percentile(&mut times, 50) else { return Ok(None) };
    let (bytes, plain_write_seconds) = write_again(out).map_err(|cause| Error::at(ErrorKind::Output, out, cause))?;
    Ok(Some(Republication { median_seconds, bytes, plain_write_seconds }))
}

/// Gives the edited file this text, in memory only.
fn settle(job: &mut Job, edit: &Edit, text: &str) -> Result<f64> {
    let change = vec![(edit.path.to_string(), Some(text.as_bytes().to_vec()))];
    let start = Instant::now();
    job.session.apply(job.estate.apply(change)?)?;
    Ok(start.elapsed().as_secs_f64())
}

/// The size of the published files, and the seconds that it takes to write those bytes into one.
fn write_again(out: &Path) -> io::Result<(u64, f64)> {
    let mut copy = tempfile::tempfile_in(out)?;
    let (mut pending, mut bytes, mut seconds): (Vec<PathBuf>, _, _) = (vec![out.to_owned()], 0, 0.0);
    while let Some(path) = pending.pop() {
        if path.is_file() {
            let content = fs::read(path)?;
            bytes += content.len() as u64;
            seconds += timed(&mut copy, |copy| copy.write_all(&content))?;
        } else if path != state_folder(out) {
            pending.extend(fs::read_dir(path)?.flatten().map(|entry| entry.path()));
        }
    }
    Ok((bytes, seconds + timed(&mut copy, |copy| copy.sync_data())?))
}

fn timed(file: &mut File, work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<f64> {
    let start = Instant::now();
    work(file).map(|()| start.elapsed().as_secs_f64())
}

/// By nearest rank, so it is always a time that was measured.
fn percentile(times: &mut [f64], percent: usize) -> Option<f64> {
    times.sort_by(f64::total_cmp);
    times.get((times.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}
