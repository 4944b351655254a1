//! Conditional compilation: `>>DEFINE`, `>>IF`, `>>ELSE` and their Micro Focus spellings.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch of this `IF` has been taken yet.
    Waiting,
    Done,
}

#[derive(Default)]
pub struct Conditions {
    constants: FxHashMap<String, String>,
    open: Vec<Branch>,
}

impl Conditions {
    pub fn is_skipping(&self) -> bool {
        self.open.last().is_some_and(|branch| *branch != Branch::Taken)
    }

    /// Returns a note for the user when the outcome rests on a compiler option.
    pub fn obey(&mut self, directive: &str) -> Option<String> {
        let upper = directive.to_ascii_uppercase();
        let is_noise = |word: &&str| matches!(*word, "IS" | "AS" | "CONSTANT" | "TO" | "THAN");
        let words: Vec<&str> = upper.split_whitespace().filter(|word| !is_noise(word)).collect();
        match words.as_slice() {
            ["DEFINE" | "SET", name, "OFF" | "PARAMETER", ..] => drop(self.constants.remove(*name)),
            ["DEFINE" | "SET", name, value, ..] if !self.is_skipping() => {
                self.constants.insert((*name).to_owned(), unquoted(value).to_owned());
            }
            ["IF", ..] if self.is_skipping() => self.open.push(Branch::Done),
            ["IF", test @ ..] => {
                self.open.push(Branch::Waiting);
                return self.try_branch(test);
            }
            ["ELIF" | "ELSE-IF", test @ ..] => return self.try_branch(test),
            ["ELSE", ..] => return self.try_branch(&["1", "=", "1"]),
            ["END-IF" | "END", ..] => drop(self.open.pop()),
            ["EVALUATE", ..] => return Some("every branch of this >>EVALUATE was read as code".to_owned()),
            _ => {}
        }
        None
    }

    fn try_branch(&mut self, test: &[&str]) -> Option<String> {
        let (holds, is_known) = self.evaluate(test);
        let branch = self.open.last_mut()?;
        if *branch != Branch::Waiting {
            *branch = Branch::Done;
            return None;
        }
        *branch = if holds { Branch::Taken } else { Branch::Waiting };
        (!is_known).then(|| format!("the compiler's options decide \"{}\"; it was taken as {holds}", test.join(" ")))
    }

    /// Whether a test holds when no option is set, and whether the file alone settles it.
    fn evaluate(&self, test: &[&str]) -> (bool, bool) {
        let negated = test.contains(&"NOT");
        let words: Vec<&str> = test.iter().copied().filter(|word| *word != "NOT").collect();
        let value = |word: &str| {
            let is_literal = word.starts_with(|first: char| first.is_ascii_digit() || first == '"' || first == '\'');
            if is_literal { Some(unquoted(word).to_owned()) } else { self.constants.get(word).cloned() }
        };
        let outcome = match words.as_slice() {
            [name, "DEFINED" | "SET"] => value(name).map(|_| true),
            [left, relation, right] => {
                value(left).zip(value(right)).and_then(|(left, right)| compare(&left, relation, &right))
            }
            _ => None,
        };
        (outcome.unwrap_or(false) != negated, outcome.is_some())
    }
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

fn compare(left: &str, relation: &str, right: &str) -> Option<bool> {
    let order = match (left.parse::<i64>(), right.parse::<i64>()) {
        (Ok(left), Ok(right)) => left.cmp(&right),
        _ => left.cmp(right),
    };
    let test = match relation {
        "=" | "EQUAL" => Ordering::is_eq,
        "<>" => Ordering::is_ne,
        "<" | "LESS" => Ordering::is_lt,
        ">" | "GREATER" => Ordering::is_gt,
        "<=" => Ordering::is_le,
        ">=" => Ordering::is_ge,
        _ => return None,
    };
    Some(test(order))
}
