//! The bodies of paragraphs, in the mix of statements that the public estates have.

use fastrand::Rng;

use super::listing::Listing;
use super::pick;
use super::plan::{self, Plan};
use super::program::Paragraph;
use super::records::{Code, Record};
use super::words::FAULTS;

const DEEPEST_NESTING: usize = 3;

pub struct Statements<'a> {
    pub rng: Rng,
    pub listing: Listing,
    pub records: Vec<&'a Record>,
    pub plan: &'a Plan,
    pub caller: usize,
}

impl<'a> Statements<'a> {
    /// Writes about `lines` lines, with each of `performs` somewhere among them.
    pub fn paragraph(&mut self, paragraph: &Paragraph, lines: usize, mut performs: Vec<String>) {
        let end = self.listing.lines + lines.saturating_sub(if paragraph.exit.is_some() { 7 } else { 5 });
        self.listing.blank();
        self.listing.banner(&paragraph.name.to_lowercase().replace('-', " "));
        self.listing.code(0, &format!("{}.", paragraph.name));
        if let Some(exit) = &paragraph.exit {
            let (condition, rejection) = (self.condition(), self.rejection());
            self.listing.block(1, &format!("IF {condition}\n {rejection}\n GO TO {exit}\nEND-IF"));
        }
        let first = self.action();
        self.listing.block(1, &first);
        while self.listing.lines < end || !performs.is_empty() {
            match performs.pop_if(|_| self.listing.lines >= end || self.rng.u8(..3) == 0) {
                Some(perform) => self.perform(&perform),
                None => self.statement(1),
            }
        }
        self.listing.code(1, ".");
        if let Some(exit) = &paragraph.exit {
            self.listing.block(0, &format!("{exit}.\n EXIT."));
        }
    }

    fn perform(&mut self, perform: &str) {
        if self.rng.u8(..4) == 0 {
            let condition = self.condition();
            self.listing.block(1, &format!("IF {condition}\n {perform}\nEND-IF"));
        } else {
            self.listing.code(1, perform);
        }
    }

    fn statement(&mut self, depth: usize) {
        match self.rng.u8(..100) {
            0..18 if depth == 1 => self.listing.blank(),
            18..38 if depth == 1 => {
                let field = self.amount().to_lowercase().replace('-', " ");
                self.listing.comment(&format!("See the manual on the {field}"));
            }
            38..45 if depth < DEEPEST_NESTING => self.decision(depth),
            45..48 if depth == 1 => self.evaluation(depth),
            _ => {
                let action = self.action();
                // Real programs give about half of their statements a second line.
                let action = if self.rng.bool() { action.replacen(" TO ", "\n TO ", 1) } else { action };
                self.listing.block(depth, &action);
            }
        }
    }

    fn branch(&mut self, depth: usize, header: &str) {
        self.listing.code(depth, header);
        (0..*pick(&mut self.rng, &[1, 1, 2, 3])).for_each(|_| self.statement(depth + 1));
    }

    fn decision(&mut self, depth: usize) {
        let header = format!("IF {}", self.condition());
        self.branch(depth, &header);
        if self.rng.bool() {
            self.branch(depth, "ELSE");
        }
        self.listing.code(depth, "END-IF");
    }

    fn evaluation(&mut self, depth: usize) {
        let (code, by_truth) = (self.code(), self.rng.bool());
        self.listing.code(depth, &format!("EVALUATE {}", if by_truth { "TRUE" } else { &code.name }));
        for (_, value) in &code.states {
            let case = if by_truth { self.condition() } else { format!("'{value}'") };
            self.branch(depth + 1, &format!("WHEN {case}"));
        }
        self.branch(depth + 1, "WHEN OTHER");
        self.listing.code(depth, "END-EVALUATE");
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..10) {
            0 => format!("{} AND {}", self.comparison(), self.comparison()),
            1 => format!("{} OR {}", self.comparison(), self.comparison()),
            _ => self.comparison(),
        }
    }

    fn comparison(&mut self) -> String {
        let relation = pick(&mut self.rng, &[">", "<", ">=", "<=", "=", "NOT ="]);
        match self.rng.u8(..10) {
            0..4 => format!("{} {relation} {}", self.amount(), self.number()),
            4..6 => format!("{} {relation} {}", self.amount(), self.amount()),
            6 => format!("{} = SPACES OR LOW-VALUES", self.text()),
            7 => format!("NOT {}", self.state()),
            _ => self.state().to_owned(),
        }
    }

    fn action(&mut self) -> String {
        match self.rng.u8(..100) {
            0..8 => format!(
                "STRING {}\n ' '\n {}\n DELIMITED BY SIZE\n INTO {}\nEND-STRING",
                self.text(),
                self.text(),
                self.text()
            ),
            8..12 => format!("INITIALIZE {}\n {}", self.text(), self.amount()),
            12..30 => format!("MOVE {} TO {}", self.text(), self.text()),
            30..48 => format!("MOVE {} TO {}", self.amount(), self.amount()),
            48..56 => format!("MOVE {} TO {}", self.number(), self.amount()),
            56..62 => format!("MOVE SPACES TO {}", self.text()),
            62..76 => self.rejection(),
            76..88 => format!("SET {} TO TRUE", self.state()),
            88..93 => format!("DISPLAY 'VALUE: ' {}", self.amount()),
            93..96 => format!("ADD {} TO {}", self.amount(), self.amount()),
            96..98 => format!("COMPUTE {} = {} * {} / 100", self.amount(), self.amount(), self.number()),
            _ => match self.plan.callee(&mut self.rng, self.caller) {
                callee if callee == self.caller => "CONTINUE".to_owned(),
                callee => format!("CALL '{}'", plan::name(callee)),
            },
        }
    }

    fn rejection(&mut self) -> String {
        if self.rng.bool() {
            return format!("MOVE {} TO WS-REJECT-CODE", self.rng.u32(1..900));
        }
        let subject = self.amount().split('-').skip(1).collect::<Vec<_>>().join(" ").to_lowercase();
        format!("MOVE 'The {subject} {}' TO WS-MESSAGE", pick(&mut self.rng, FAULTS))
    }

    fn number(&mut self) -> u32 {
        self.rng.u32(1..100) * pick(&mut self.rng, &[1, 1, 10, 100, 1000])
    }

    fn field<T>(&mut self, of_kind: fn(&'a Record) -> &'a [T]) -> &'a T {
        let record = *pick(&mut self.rng, &self.records);
        pick(&mut self.rng, of_kind(record))
    }

    fn amount(&mut self) -> &'a str {
        self.field::<String>(|record| &record.amounts)
    }

    fn text(&mut self) -> &'a str {
        self.field::<String>(|record| &record.texts)
    }

    fn code(&mut self) -> &'a Code {
        self.field(|record| &record.codes)
    }

    fn state(&mut self) -> &'a str {
        let code = self.code();
        &pick(&mut self.rng, &code.states).0
    }
}
