//! What `extract` and `watch` show on stderr: a bar while they run, and a summary at the end.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use shallflow_artifacts::REQUIREMENTS;
use shallflow_boundary::Tier;
use shallflow_engine::{Outcome, Progress, Stage};
use shallflow_render::changes;
use shallflow_wording::phrases::{count, not_understood, number, percent, printable};

const CHANGES_SHOWN: usize = 5;
const DECLINED_SHOWN: usize = 3;
const LOG_INTERVAL: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(120);

/// Draws nothing unless stderr is a terminal. A log gets a line for each stage of a model's run, which can take hours.
pub struct Bar {
    bar: ProgressBar,
    stage: Option<Stage>,
    is_logged: bool,
    last_line: Instant,
}

impl Bar {
    pub fn new(is_model: bool) -> Self {
        let bar = ProgressBar::new_spinner();
        let mut bar = Self { is_logged: is_model && bar.is_hidden(), bar, stage: None, last_line: Instant::now() };
        bar.wait("Reading");
        if !bar.bar.is_hidden() {
            bar.bar.enable_steady_tick(TICK);
        }
        bar
    }

    /// For work whose length is not known.
    pub fn wait(&mut self, message: &'static str) {
        self.restyle("{spinner} {msg} ({elapsed})", message);
        self.stage = None;
    }

    pub fn show(&mut self, Progress { stage, done, reused, total }: Progress) {
        if self.stage.replace(stage) != Some(stage) {
            let message = match stage {
                Stage::Name => "Naming fields, codes, paragraphs and functions",
                Stage::Extract => "Extracting units",
                Stage::Entail => "Judging claims",
                Stage::Embed => "Embedding statements",
                Stage::Reduce(Tier::Unit) => "Summing up units",
                Stage::Reduce(Tier::File) => "Summing up files",
                Stage::Reduce(Tier::Subsystem) => "Summing up subsystems",
                Stage::Reduce(Tier::System) => "Summing up the system",
                Stage::Compare => "Comparing statements",
            };
            self.restyle("{spinner} {msg} [{bar:30}] {human_pos}/{human_len}{prefix} ({eta} left)", message);
            self.bar.set_length(total as u64);
            self.bar.reset_eta();
        }
        self.bar.set_position(done as u64);
        if !self.bar.is_hidden() {
            self.bar.set_prefix(if reused == 0 { String::new() } else { format!(", {} reused", number(reused)) });
        } else if self.is_logged && (done == total || self.last_line.elapsed() > LOG_INTERVAL) {
            eprintln!("{}: {done} done ({reused} reused), {} left", self.bar.message(), total - done);
            self.last_line = Instant::now();
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn restyle(&self, template: &str, message: &'static str) {
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
        self.bar.set_style(style.progress_chars("=> "));
        self.bar.set_message(message);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub fn warn(warnings: &mut Vec<String>) {
    warnings.drain(..).for_each(|warning| eprintln!("warning: {}", printable(&warning)));
}

pub fn summarise(outcome: &Outcome, out: &Path, time: Duration) {
    let (metadata, counts) = (&outcome.metadata, &outcome.metadata.counts);
    eprintln!(
        "Found {} in {} ({}), and set {} apart as plumbing.",
        count(counts.business_requirements, "business rule"),
        count(counts.files, "file"),
        count(counts.lines, "line"),
        number(counts.plumbing_requirements),
    );
    let decisions = match counts.decisions {
        0 => "Found no decision".to_owned(),
        all => {
            format!("Accounted for {} of {}", percent(all - counts.unaccounted_decisions, all), count(all, "decision"))
        }
    };
    eprintln!("{decisions}; {}; {} passed over.", count(counts.gaps, "gap"), count(counts.skipped_files, "file"));
    if counts.statements_not_understood > 0 {
        eprintln!("{}.", not_understood(counts.statements_not_understood, counts.statements));
    }
    let verdicts = &metadata.validation_summary;
    eprintln!(
        "Gates: {} of {} covered, {}, {}.",
        number(metadata.uoa_count_covered),
        count(metadata.uoa_count_total, "unit"),
        count(verdicts.not_supported + verdicts.contradicted, "unsupported claim"),
        count(counts.contradictions, "possible contradiction"),
    );
    show_changes(outcome);
    eprintln!("Wrote {} in {:.2} s.", out.join(REQUIREMENTS).display(), time.as_secs_f64());
}

pub fn show_changes(Outcome { metadata, changes }: &Outcome) {
    if let Some(changes) = changes {
        let extract = metadata.requests.extract;
        let (computed, reused) = (count(extract.computed as usize, "unit"), number(extract.reused as usize));
        eprintln!("Since the last run: {} ({computed} extracted, {reused} reused).", changes::summary(changes));
        if !changes.is_empty() {
            eprintln!("{}", changes::text(changes, CHANGES_SHOWN).trim_end());
        }
    }
    let mut declined: Vec<String> =
        metadata.declined.iter().take(DECLINED_SHOWN).map(|reason| format!("no answer to {reason}")).collect();
    if metadata.declined.len() > DECLINED_SHOWN {
        declined.push(format!(
            "{} in all had no answer; run-metadata.json lists them",
            count(metadata.declined.len(), "request")
        ));
    }
    if !metadata.dropped.is_empty() {
        let total = number(metadata.dropped.len());
        declined.push(format!(
            "{total} of the model's names, remarks and summaries were dropped; run-metadata.json says why"
        ));
    }
    warn(&mut declined);
}
