//! A generated program, as the product reads it and as its traced twin.

use std::collections::HashMap;
use std::fmt::Write;

/// The fields in the order in which a trace line holds them: name, width and decimal places.
pub const INPUT_FIELDS: [(&str, usize, usize); 5] =
    [("IN-AGE", 2, 0), ("IN-QTY", 2, 0), ("IN-BAL", 4, 1), ("IN-ZONE", 1, 0), ("IN-KIND", 1, 0)];
pub const WORKING_FIELDS: [(&str, usize, usize); 9] = [
    ("WS-TEMP", 6, 1),
    ("WS-WORK", 2, 0),
    ("WS-REASON", 2, 0),
    ("WS-HIGH", 2, 0),
    ("WS-LOW", 2, 0),
    ("WS-WHOLE", 4, 0),
    ("WS-ERROR-FLAG", 1, 0),
    ("WS-FOUND-SW", 1, 0),
    ("WS-PASS", 1, 0),
];
const SHOW_STATE: &str = "WS-NUMBERS WS-WORK WS-REASON WS-PAIR WS-WHOLE WS-FLAGS WS-PASS";

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    /// Anything that starts no statement.
    Untraced,
    /// Starts a paragraph or section, whose name holds this word.
    Heading(&'static str),
    Statement,
    Marker(String),
    /// Performs from the paragraph or section whose name holds this word.
    Perform(&'static str),
    /// The literals and 88-level names by which its tests of working fields are recognised.
    Decision(Vec<String>),
}

#[derive(Debug, Clone)]
pub struct Line {
    pub text: String,
    pub role: Role,
}

#[derive(Debug, Clone)]
pub struct Program {
    pub name: String,
    pub lines: Vec<Line>,
    /// One record of `INPUT_FIELDS` for each run.
    pub inputs: Vec<String>,
    decisions: HashMap<String, Vec<usize>>,
}

impl Program {
    pub fn new(name: String, lines: Vec<Line>, inputs: Vec<String>) -> Self {
        let mut decisions: HashMap<String, Vec<usize>> = HashMap::new();
        for (line, number) in lines.iter().zip(1..) {
            if let Role::Decision(keys) = &line.role {
                keys.iter().for_each(|key| decisions.entry(key.clone()).or_default().push(number));
            }
        }
        Self { name, lines, inputs, decisions }
    }

    /// The lines of the decisions that hold this key.
    pub fn deciding(&self, key: &str) -> &[usize] {
        self.decisions.get(key).map_or(&[], Vec::as_slice)
    }

    /// Whether another 88-level of the same field has the same values.
    pub fn has_twin(&self, state: &str) -> bool {
        let states: Vec<Option<(&str, &str)>> =
            self.lines.iter().map(|line| line.text.trim_start().strip_prefix("88 ")?.split_once(' ')).collect();
        states.split(Option::is_none).any(|of_field| {
            let all = || of_field.iter().flatten();
            all().any(|(name, values)| *name == state && all().any(|(other, same)| other != name && same == values))
        })
    }

    /// Lines are counted from 1.
    pub fn role(&self, line: usize) -> &Role {
        &self.lines[line - 1].role
    }

    pub fn source(&self) -> String {
        self.lines.iter().map(|line| format!("       {}\n", line.text)).collect()
    }

    pub fn listing(&self) -> String {
        let body = self.lines.iter().position(|line| line.text.starts_with("PROCEDURE")).unwrap();
        let shown =
            self.lines.iter().zip(1..).filter(|(line, number)| *number > body || line.text.contains(" 88 TEST"));
        shown.map(|(line, number)| format!("{number:3} {}\n", line.text)).collect()
    }

    /// The same program, showing its working fields before each statement and each return from a PERFORM.
    pub fn twin(&self) -> String {
        let mut twin = String::new();
        for (Line { text, role }, number) in self.lines.iter().zip(1..) {
            let trace = |event: char| format!("DISPLAY '{event}{number:04}' {SHOW_STATE}");
            let _ = match role {
                Role::Untraced => writeln!(twin, "{text}"),
                Role::Heading(_) => writeln!(twin, "{text}\n{}.", trace('L')),
                Role::Perform(_) => {
                    let statement = text.trim_end_matches('.');
                    writeln!(twin, "{}\n{statement}\n{}{}", trace('P'), trace('R'), &text[statement.len()..])
                }
                _ => writeln!(twin, "{}\n{text}", trace('L')),
            };
        }
        twin + &format!("END PROGRAM {}.\n", self.name)
    }
}
