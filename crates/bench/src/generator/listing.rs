//! Writes COBOL in fixed format.

use std::fmt::Write;

use super::{File, Planted};

/// Columns 8 to 72.
const CODE_WIDTH: usize = 65;
/// Nested statements stop moving right here, so that the longest word always fits.
const DEEPEST_INDENT: usize = 24;

pub struct Listing {
    text: String,
    pub lines: usize,
    /// Whether lines carry sequence numbers, as those of many older programs do.
    numbered: bool,
    planted: Option<(u32, usize, u32)>,
}

impl Listing {
    pub fn new(numbered: bool) -> Self {
        Self { text: String::new(), lines: 0, numbered, planted: None }
    }

    /// Writes at `depth` steps of indentation, of which 0 is area A, and wraps between words.
    pub fn code(&mut self, depth: usize, text: &str) {
        let (mut indent, mut rest) = ((4 * depth).min(DEEPEST_INDENT), text);
        while indent + rest.len() > CODE_WIDTH {
            let outside_literal = |&(at, _): &(usize, &str)| rest[..at].matches('\'').count() % 2 == 0;
            let Some((at, _)) = rest[..CODE_WIDTH - indent].rmatch_indices(' ').find(outside_literal) else { break };
            self.line(' ', indent, &rest[..at]);
            (indent, rest) = ((4 * depth + 4).min(DEEPEST_INDENT), &rest[at + 1..]);
        }
        self.line(' ', indent, rest);
    }

    /// Writes several lines, each indented by a step for every leading space.
    pub fn block(&mut self, depth: usize, text: &str) {
        for line in text.lines() {
            let code = line.trim_start();
            self.code(depth + line.len() - code.len(), code);
        }
    }

    pub fn comment(&mut self, text: &str) {
        self.line('*', 1, text);
    }

    pub fn banner(&mut self, text: &str) {
        let rule = "-".repeat(CODE_WIDTH - 2);
        [&rule, text, &rule].into_iter().for_each(|line| self.comment(line));
    }

    pub fn blank(&mut self) {
        self.line(' ', 0, "");
    }

    /// Writes the rule that the harness looks for. `number` makes it unique in the estate.
    pub fn plant(&mut self, amount: &str, number: usize) {
        let (limit, code) = (7_000_001 + number, 9_000 + (number % 1_000) as u32);
        self.planted = Some((self.lines as u32 + 1, limit, code));
        self.block(1, &format!("IF {amount} > {limit}\n MOVE {code} TO WS-REJECT-CODE\nEND-IF"));
    }

    pub fn finish(self, path: String) -> File {
        let planted = self.planted.map(|(line, limit, code)| Planted { file_path: path.clone(), line, limit, code });
        File { path, text: self.text, planted }
    }

    fn line(&mut self, indicator: char, indent: usize, text: &str) {
        self.lines += 1;
        let sequence = if self.numbered { format!("{:06}", self.lines * 10 % 1_000_000) } else { String::new() };
        let _ = writeln!(self.text, "{sequence:6}{indicator}{:indent$}{text}", "");
    }
}
