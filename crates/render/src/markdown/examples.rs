//! One worked example beside each function and each formula.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_artifacts::examples::{Answer, Ending, Example, Formula, ProgramExamples, RemarkKind};
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::{Requirement, Validation};
use shallflow_model::Text;
use shallflow_wording::phrases::{count, list};

use super::escape::{Inert, inert};
use super::page::Page;

/// `examples.json` has the rest.
const MOST_VALUES: usize = 6;
const LONGEST_VALUE: usize = 80;

/// The examples that are current, and the words for their fields.
pub struct Showcase<'a> {
    /// Programs in different folders may have one name.
    by_name: FxHashMap<&'a str, Vec<&'a ProgramExamples>>,
    formulas: FxHashMap<&'a str, &'a Formula>,
    /// By name.
    pub words: BTreeMap<Text, Text>,
}

impl<'a> Showcase<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let programs = || validation.examples.iter();
        let mut formulas: FxHashMap<&str, &Formula> = FxHashMap::default();
        let examples =
            programs().flat_map(|program| &program.examples).filter(|example| example.ending != Ending::Fault);
        for formula in examples.flat_map(|example| &example.formulas).filter(|formula| is_calculation(formula)) {
            let best = formulas.entry(&formula.requirement).or_insert(formula);
            *best = if interest(formula) > interest(best) { formula } else { *best };
        }
        let mut by_name: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        programs().for_each(|program| by_name.entry(&program.program).or_default().push(program));
        let mut words = BTreeMap::new();
        for page in validation.dictionary.pages().filter(|_| !validation.examples.is_empty()) {
            words.extend(page.entries.load().iter().map(|entry| (entry.name.clone(), entry.words.clone())));
        }
        Self { by_name, formulas, words }
    }

    /// A sentence with a space before it, or nothing.
    pub fn formula(&self, rules: &[&Requirement]) -> String {
        let Some(formula) = rules.iter().find_map(|rule| self.formulas.get(&*rule.id)) else { return String::new() };
        let named = |values: &[(String, String)]| {
            list(values.iter().map(|(name, value)| format!("{} {value}", self.words_for(name))))
        };
        let verb = if formula.operands.0.len() == 1 { "gives" } else { "give" };
        format!(" *Example: {} {verb} {}.*", Inert(named(&formula.operands.0)), Inert(named(&formula.results.0)))
    }

    /// `name` may have a subscript or a number after it.
    fn words_for(&self, name: &str) -> String {
        let (own, rest) = name.split_at(name.find(['(', '#', ' ']).unwrap_or(name.len()));
        match (own, self.words.get(own)) {
            ("EIBAID", _) => format!("key{rest}"),
            (_, Some(words)) if !words.is_empty() => format!("{words}{}", rest.replace('#', " #").replace('(', " (")),
            _ => name.to_owned(),
        }
    }

    fn values(&self, values: Vec<&(String, String)>) -> Vec<String> {
        let told = |(name, value): &&(String, String)| match value.trim() {
            "" | "LOW-VALUES" => format!("{} blank", self.words_for(name)),
            number if number.parse::<f64>().is_ok() && !number.contains(char::is_alphabetic) => {
                format!("{} {number}", self.words_for(name))
            }
            text => format!("{} \"{text}\"", self.words_for(name)),
        };
        let short = values.iter().filter(|(_, value)| value.trim().len() <= LONGEST_VALUE && !value.starts_with("X'"));
        let mut shown: Vec<String> = short.take(MOST_VALUES).map(told).collect();
        shown.extend(Some(values.len() - shown.len()).filter(|rest| *rest > 0).map(|rest| count(rest, "other value")));
        shown
    }
}

/// A counter is none.
fn is_calculation(formula: &Formula) -> bool {
    formula.operands.0.iter().any(|(name, _)| formula.results.get(name).is_none())
}

/// Zeros and ones show little of a formula.
fn interest(formula: &Formula) -> usize {
    let is_telling =
        |(_, value): &&(String, String)| value.parse::<f64>().is_ok_and(|number| number != 0.0 && number != 1.0);
    formula.operands.0.iter().chain(&formula.results.0).filter(is_telling).count()
}

/// Every loop over records comes to their end, which is no failure.
fn is_end(answer: &Answer) -> bool {
    matches!(&*answer.status, "10" | "ENDFILE" | "ITEMERR" | "QZERO" | "2033")
        || matches!(&*answer.command, "FETCH" | "GN" | "GNP") && matches!(&*answer.status, "100" | "GB" | "GE")
}

/// The example that gets furthest through the function without a refusal or a failure.
pub fn write(page: &mut Page, function: &Function) {
    let showcase = &page.layout.showcase;
    if showcase.by_name.is_empty() {
        return;
    }
    let (refusals, requirements) = (function.refusals.load(), function.requirements.load());
    let among = |example: &Example, ids: &[Text]| example.requirements.iter().filter(|id| ids.contains(id)).count();
    let fits = |example: &&Example| example.ending == Ending::Normal && among(example, &requirements) > 0;
    let mut programs = function.programs.iter().filter_map(|name| showcase.by_name.get(&**name)).flatten();
    let Some(program) = programs.find(|program| program.examples.iter().any(|example| fits(&example))) else { return };
    let rank = |example: &&Example| {
        let failures = example.answers.iter().filter(|answer| answer.failed && !is_end(answer)).count();
        (among(example, &refusals), failures, Reverse(among(example, &requirements)), example.chosen.len())
    };
    let Some(example) = program.examples.iter().filter(fits).min_by_key(rank) else { return };
    let mut given: Vec<_> = example.given.0.iter().filter(|(name, _)| !name.starts_with("EIBCALEN")).collect();
    given.sort_by_key(|(name, _)| !example.chosen.contains(name));
    // Headings are the same in every example, and what is only passed on says little.
    let mut then: Vec<_> = example.then.0.iter().collect();
    then.sort_by_cached_key(|(name, value)| {
        let varies = program.examples.iter().any(|other| other.then.get(name).is_some_and(|own| own != value));
        let is_result =
            example.formulas.iter().any(|formula| formula.results.0.iter().any(|(_, result)| result == value));
        let is_empty = value.trim_matches([' ', '0', '.']).is_empty() || value == "LOW-VALUES";
        (is_empty, !is_result, example.given.0.iter().any(|(_, given)| given == value), !varies)
    });
    let mut gives = showcase.values(then);
    gives
        .extend(example.prints.last().filter(|_| gives.is_empty()).map(|line| format!("the line \"{}\"", line.trim())));
    if gives.is_empty() {
        return;
    }
    let opening = Some(list(showcase.values(given))).filter(|given| !given.is_empty());
    let opening = opening.map_or("It".to_owned(), |given| format!("With {}, it", inert(given)));
    let remarks = example
        .remarks
        .iter()
        .filter(|remark| remark.kind != RemarkKind::Dialect || !remark.text.ends_with("prints otherwise."));
    let remarks: String = remarks.map(|remark| format!(" {}", Inert(&remark.text))).collect();
    let text = format!("**Example.** {opening} gives {}.{remarks} {}", Inert(list(gives)), Inert(&example.id));
    page.paragraph(text);
}
