//! The branches of a file: each way that one of its decisions can go.

use shallflow_exact::{Action, Condition, Span};
use shallflow_interpret::Module;
use shallflow_interpret::code::{BranchKind, Op};
use shallflow_interpret::trace::Site;

pub struct Branch {
    pub site: Site,
    pub outcome: u32,
    pub span: Span,
    pub words: String,
}

pub fn branches(module: &Module) -> Vec<Branch> {
    let mut branches = Vec::new();
    for (program, code) in (0..).zip(module.code()) {
        for (at, (span, op)) in code.ops.iter().enumerate() {
            let site = Site::new(module.key(), program, at);
            branches.extend(ways(op).into_iter().map(|(outcome, words)| Branch { site, outcome, span: *span, words }));
        }
    }
    branches
}

/// Each outcome that is a branch. A `WHEN` that does not hold only leads to the next one, and is none.
pub fn ways(op: &Op) -> Vec<(u32, String)> {
    let both = |holds: &str, fails: &str| vec![(1, holds.to_owned()), (0, fails.to_owned())];
    match op {
        Op::Branch { condition: Condition::Constant(_), kind: BranchKind::Until, .. } => Vec::new(),
        Op::Branch { kind: BranchKind::If, .. } => both("IF, when it holds", "IF, when it does not hold"),
        Op::Branch { kind: BranchKind::When, .. } => vec![(1, "WHEN".to_owned())],
        Op::Branch { kind: BranchKind::LastWhen, .. } => both("WHEN", "OTHER, after this last WHEN"),
        Op::Branch { kind: BranchKind::Until, .. } => both("UNTIL, when the loop ends", "UNTIL, when the loop goes on"),
        Op::CountDown { .. } => both("TIMES, when the loop ends", "TIMES, when the loop goes on"),
        Op::PastTable { .. } => vec![(1, "SEARCH, at the end".to_owned())],
        Op::SearchAll { .. } => both("SEARCH ALL, when it finds", "SEARCH ALL, at the end"),
        Op::GoToDepending { targets, .. } => {
            let chosen = (1..=targets.len() as u32).map(|number| (number, format!("DEPENDING ON, for {number}")));
            chosen.chain([(0, "DEPENDING ON, for any other value".to_owned())]).collect()
        }
        Op::Try { action, .. } => {
            let phrase = match action {
                Action::Arithmetic(_) => "ON SIZE ERROR",
                Action::Call(_) => "ON EXCEPTION",
                Action::Record(_) => "AT END or INVALID KEY",
                _ => "ON OVERFLOW",
            };
            both(phrase, &format!("NOT {phrase}"))
        }
        _ => Vec::new(),
    }
}
