//! ICETOOL, which runs several sorts in one step.

use shallflow_model::Operation;
use shallflow_wording::phrases::joined;

use super::Work;
use super::commands::commands;
use super::sort::{self, Flow};
use super::sort_fields::Layout;
use crate::card::excerpt;
use crate::operands::{Words, split};

pub fn run(work: &mut Work) {
    let layout = Layout::read(&work.control("SYMNAMES").cards, work.findings.glossary);
    for command in commands(&work.control("TOOLIN").cards) {
        let upper = command.text.to_uppercase();
        let words = Words::parse(&upper);
        let mut data = |keyword, operation| {
            let names = words.get(&[keyword]).map(split).unwrap_or_default();
            joined(names.into_iter().map(|dd| work.data(dd.trim(), operation)), " and ")
        };
        let flow = Flow { from: data("FROM", Operation::Read), to: data("TO", Operation::Create) };
        let keys = words.0.iter().filter(|(word, _)| word == "ON").map(|(_, field)| layout.field_words(field));
        let (Flow { from, to }, keys) = (&flow, joined(keys, " and "));
        let (lines, rules) = (work.sheet.add(&command.cards), work.sheet.rule_count());
        match words.word(0) {
            "SORT" | "COPY" | "MERGE" | "MODE" | "DEFAULTS" => {}
            "SELECT" => work.sheet.state(lines, format!("copy from {from} to {to} {}", selection(&words, &keys))),
            "SPLICE" => work.sheet.state(lines, format!("join the records of {from} that agree in {keys} into {to}")),
            "DISPLAY" | "OCCUR" | "OCCURS" | "STATS" | "COUNT" | "RANGE" | "UNIQUE" | "VERIFY" => {
                work.sheet.state(lines, format!("report on {from} with the operator {}", excerpt(&upper)));
            }
            _ => work.gap(&command.cards[0], format!("this ICETOOL operator is not read: {}", excerpt(&upper))),
        }
        if let Some(prefix) = words.get(&["USING"]) {
            let deck = work.control(&format!("{prefix}CNTL"));
            sort::obey(&deck.cards, &flow, &layout, work);
        }
        if work.sheet.rule_count() == rules && !to.is_empty() {
            work.sheet.state(lines, format!("copy {from} to {to}"));
        }
    }
}

fn selection(words: &Words, keys: &str) -> String {
    let criterion = |(word, count): &(String, &str)| {
        Some(match word.as_str() {
            "FIRST" | "LAST" if count.is_empty() => {
                format!("the {} record for each value of {keys}", word.to_lowercase())
            }
            "FIRST" => format!("the first {count} records for each value of {keys}"),
            "FIRSTDUP" => format!("the first record for each repeated value of {keys}"),
            "LASTDUP" => format!("the last record for each repeated value of {keys}"),
            "ALLDUPS" => format!("the records whose value of {keys} occurs more than once"),
            "NODUPS" => format!("the records whose value of {keys} occurs only once"),
            "HIGHER" => format!("the records whose value of {keys} occurs more than {count} times"),
            "LOWER" => format!("the records whose value of {keys} occurs fewer than {count} times"),
            "EQUAL" => format!("the records whose value of {keys} occurs exactly {count} times"),
            _ => return None,
        })
    };
    words.0.iter().find_map(criterion).unwrap_or_else(|| format!("the records selected by {keys}"))
}
