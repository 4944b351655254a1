//! "Provided that" lines. A long condition that many of a program's procedures inherit is stated once, by a name.

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::Requirement;
use shallflow_model::Text;
use shallflow_wording::phrases::{as_clause, list};

use super::escape::inert;
use super::page::Page;

/// A shorter condition costs less to read again than to look up.
const LONG_CONDITION: usize = 160;
const LEAST_PROCEDURES: usize = 3;
/// Two conditions that are longer than this together are set as a list.
const SHORT_CONDITIONS: usize = 140;

/// The long conditions of one program, and those that have been referred to, in the order of their names.
pub struct Conditions<'a> {
    procedures: FxHashMap<&'a str, (usize, &'a str)>,
    named: Vec<&'a str>,
}

impl<'a> Conditions<'a> {
    pub fn new(rules: &[&'a Requirement]) -> Self {
        let mut procedures = FxHashMap::<&str, (usize, &str)>::default();
        for rule in rules {
            for condition in rule.preconditions.iter().filter(|text| text.len() > LONG_CONDITION) {
                let (total, last) = procedures.entry(condition).or_default();
                *total += usize::from(std::mem::replace(last, &rule.symbol) != &*rule.symbol);
            }
        }
        procedures.retain(|_, (total, _)| *total >= LEAST_PROCEDURES);
        Self { procedures, named: Vec::new() }
    }

    fn name(&mut self, condition: &'a str) -> String {
        let index = self.named.iter().position(|named| *named == condition).unwrap_or_else(|| {
            self.named.push(condition);
            self.named.len() - 1
        });
        format!("C{}", index + 1)
    }

    pub fn write_provided(&mut self, page: &mut Page, conditions: &'a [Text], adds_to_others: bool) {
        let opening = if adds_to_others { "Provided also that" } else { "Provided that" };
        let (long, short): (Vec<_>, Vec<_>) =
            conditions.iter().partition(|text| self.procedures.contains_key(&***text));
        let names: Vec<String> = long.into_iter().map(|condition| self.name(condition)).collect();
        let named = match names.len() {
            0 => None,
            1 => Some(format!("condition {} (below) holds", names[0])),
            _ => Some(format!("conditions {} (below) hold", list(names))),
        };
        let clauses: Vec<String> = named.into_iter().chain(short.iter().map(|text| inert(as_clause(text)))).collect();
        match clauses.as_slice() {
            [only] => page.paragraph(format_args!("{opening} {only}:")),
            [first, second] if first.len() + second.len() <= SHORT_CONDITIONS && !clauses.concat().contains(" or ") => {
                page.paragraph(format_args!("{opening} {first} and {second}:"));
            }
            _ => {
                page.paragraph(format_args!("{opening} all of these hold:"));
                page.bullets(&clauses);
            }
        }
    }

    pub fn write_named(self, page: &mut Page, program: &str) {
        if !self.named.is_empty() {
            page.heading(4, &format!("Long conditions of {program}"));
            page.bullets((1..).zip(self.named).map(|(number, text)| format!("C{number}: {}", inert(text))));
        }
    }
}
