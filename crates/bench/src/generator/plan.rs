//! Which programs and records an estate has, and how they are related.

use std::f64::consts::TAU;

use fastrand::Rng;

use super::records::Record;
use super::words::ENTITIES;
use super::{Recipe, jobs, pick, skewed, stream};

const PROGRAMS_IN_SUBSYSTEM: usize = 40;
const RECORDS_IN_SUBSYSTEM: usize = 30;
/// The records that all subsystems share. Every program copies the first.
const COMMON_RECORDS: usize = 8;
/// Sizes are log-normal, with the median and spread of the public estates.
const MEDIAN_LINES: f64 = 440.0;
const SPREAD: f64 = 0.85;
const PROGRAM_LINES: std::ops::RangeInclusive<usize> = 180..=20_000;
const CLONED_SHARE: f64 = 0.06;

pub struct Program {
    pub lines: usize,
    /// The program whose text this one repeats. Its own number, unless it is a clone.
    pub original: usize,
}

pub struct Plan {
    pub seed: u64,
    pub programs: Vec<Program>,
    /// The common records, then those of each subsystem.
    pub records: Vec<Record>,
}

impl Plan {
    pub fn new(recipe: Recipe) -> Self {
        let mut plan = Self { seed: recipe.seed, programs: Vec::new(), records: Vec::new() };
        let mut rng = stream(recipe.seed, "plan", 0);
        let mut lines = plan.add_records(&mut rng, "common", &ENTITIES[..COMMON_RECORDS]);
        while plan.programs.is_empty() || lines + PROGRAM_LINES.start() / 2 < recipe.lines {
            let index = plan.programs.len();
            if index.is_multiple_of(PROGRAMS_IN_SUBSYSTEM) {
                // A small estate has only as many layouts as it has programs to use them.
                let count = (recipe.lines.saturating_sub(lines) / 800).clamp(1, RECORDS_IN_SUBSYSTEM);
                let mut entities = ENTITIES[COMMON_RECORDS..].to_vec();
                rng.shuffle(&mut entities);
                lines += plan.add_records(&mut rng, &folder(index), &entities[..count]);
            }
            let program = plan.next_program(&mut rng, recipe.lines.saturating_sub(lines));
            lines += program.lines + if starts_job(index) { jobs::LINES } else { 0 };
            plan.programs.push(program);
        }
        plan
    }

    /// The records that a program copies: the one that all share, its input, its output, then others.
    pub fn records_of(&self, index: usize) -> Vec<&Record> {
        let Program { lines, original } = self.programs[index];
        let mut rng = stream(self.seed, "records", original);
        let first = COMMON_RECORDS + original / PROGRAMS_IN_SUBSYSTEM * RECORDS_IN_SUBSYSTEM;
        let own = &self.records[first..self.records.len().min(first + RECORDS_IN_SUBSYSTEM)];
        let mut chosen = vec![&self.records[0], pick(&mut rng, own)];
        while chosen.len() < (4 + lines / 350).min(COMMON_RECORDS + own.len()).min(20) {
            let record = pick(
                &mut rng,
                if chosen.len() % 2 == 0 && own.len() > 20 { own } else { &self.records[..COMMON_RECORDS] },
            );
            let record =
                if chosen.iter().any(|other| other.member == record.member) { pick(&mut rng, own) } else { record };
            if chosen.iter().all(|other| other.member != record.member) {
                chosen.push(record);
            }
        }
        chosen
    }

    /// A program to call: mostly one of the estate's utilities or a later neighbour, at times an earlier one, which
    /// closes a cycle, or any other.
    pub fn callee(&self, rng: &mut Rng, caller: usize) -> usize {
        let (roll, count) = (rng.u8(..100), self.programs.len());
        let near = rng.u32(1..12) as usize;
        let callee = match roll {
            0..45 => count - 1 - skewed(rng, count.min(24)),
            45..90 => caller + near,
            90..95 => caller.saturating_sub(near / 3 + 1),
            _ => caller + rng.u64(..(count - caller) as u64) as usize,
        };
        callee.min(count - 1)
    }

    fn add_records(&mut self, rng: &mut Rng, folder: &str, entities: &[&str]) -> usize {
        let first = self.records.len();
        for entity in entities {
            let (member, fields) = (format!("C{:07}", self.records.len()), 12 + skewed(rng, 240));
            self.records.push(Record::new(rng, folder.to_owned(), member, entity, fields));
        }
        self.records[first..].iter().map(|record| 3 + record.lines()).sum()
    }

    fn next_program(&self, rng: &mut Rng, room: usize) -> Program {
        let index = self.programs.len();
        let neighbours = &self.programs[index - index % PROGRAMS_IN_SUBSYSTEM..];
        if !neighbours.is_empty() && rng.f64() < CLONED_SHARE {
            let &Program { lines, original } = pick(rng, neighbours);
            if lines <= room {
                return Program { lines, original };
            }
        }
        let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
        let lines = ((MEDIAN_LINES * (SPREAD * normal).exp()) as usize).min(room);
        Program { lines: lines.clamp(*PROGRAM_LINES.start(), *PROGRAM_LINES.end()), original: index }
    }
}

pub fn name(index: usize) -> String {
    format!("P{index:07}")
}

pub fn folder(index: usize) -> String {
    format!("s{:04}", index / PROGRAMS_IN_SUBSYSTEM)
}

/// Every other program is called by the one before it, so that all can be reached from a job.
pub fn starts_job(index: usize) -> bool {
    index.is_multiple_of(2)
}
