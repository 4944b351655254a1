//! Conditional compilation: `>>DEFINE`, `>>IF`, `>>ELSE` and their Micro Focus spellings.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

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
    /// The names that the user says are not defined.
    absent: Vec<String>,
    open: Vec<Branch>,
    /// The tests that were already reported.
    doubted: FxHashSet<String>,
}

impl Conditions {
    /// Each of `defines` is `NAME`, `NAME=VALUE`, or `NAME=OFF` for one that is not defined.
    pub fn new(defines: &[String]) -> Self {
        let mut conditions = Self::default();
        for define in defines.iter().map(|define| define.to_ascii_uppercase()) {
            match define.split_once('=').unwrap_or((&define, "1")) {
                (name, "OFF") => conditions.absent.push(name.to_owned()),
                (name, value) => drop(conditions.constants.insert(name.to_owned(), unquoted(value).to_owned())),
            }
        }
        conditions
    }

    pub fn is_skipping(&self) -> bool {
        self.open.last().is_some_and(|branch| *branch != Branch::Taken)
    }

    /// Returns a note for the user when the outcome rests on a compiler option.
    pub fn obey(&mut self, directive: &str) -> Option<String> {
        let upper = directive.split("*>").next().unwrap_or_default().to_ascii_uppercase();
        let is_sign = |c: char| "<=>".contains(c);
        let upper = match upper.find(is_sign).zip(upper.rfind(is_sign)) {
            Some((first, last)) => format!("{} {} {}", &upper[..first], &upper[first..=last], &upper[last + 1..]),
            None => upper,
        };
        let is_noise = |word: &&str| matches!(*word, "IS" | "AS" | "CONSTANT" | "TO" | "THAN");
        let words: Vec<&str> = upper.split_whitespace().filter(|word| !is_noise(word)).collect();
        match words.as_slice() {
            ["DEFINE" | "SET", _, "PARAMETER", ..] => {}
            ["DEFINE" | "SET", name, "OFF", ..] => {
                self.constants.remove(*name);
                self.absent.push((*name).to_owned());
            }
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
        let test = test.join(" ");
        (!is_known && self.doubted.insert(test.clone())).then(|| {
            format!(
                "the compiler's options decide \"{test}\"; it was taken as {holds}; set source.defines to settle it"
            )
        })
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
            [name, "DEFINED" | "SET"] => {
                value(name).map(|_| true).or(self.absent.iter().any(|absent| absent == name).then_some(false))
            }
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
