//! IDCAMS: copies, and the upkeep of VSAM data sets.

use shallflow_model::{Action, Cond, Expr, Fate, Lines, Operation, Plumbing, Rule};
use shallflow_source::limits;

use super::Work;
use super::commands::commands;
use crate::card::Command;
use crate::operands::{Words, unquoted};
use crate::{DataSet, logic};

pub fn run(work: &mut Work) {
    let deck = work.control("SYSIN");
    // The tests of the open DO groups, and the last test, which an ELSE turns round.
    let (mut groups, mut last): (Vec<Cond>, Cond) = (Vec::new(), Cond::ALWAYS);
    let mut last_decision = None;
    for command in commands(&deck.cards) {
        let tokens = logic::tokens(&command.text);
        let upper = format!(" {} ", command.text.to_ascii_uppercase());
        let mut clauses = Vec::new();
        let (start, otherwise) = match upper.split_once(" ELSE ") {
            Some((start, otherwise)) => (start, Some(otherwise)),
            None => (upper.as_str(), None),
        };
        match (tokens.first().map(String::as_str), start.split_once(" THEN")) {
            (Some("IF"), Some((_, then))) => {
                let lines = work.sheet.add(&command.cards);
                let test = test(&tokens[1..]);
                if test.is_none() {
                    work.sheet.leave_unread("IF", lines);
                }
                last_decision =
                    test.as_ref().map(|_| work.sheet.note("IF", lines, Fate::Plumbing(Plumbing::StatusCheck)));
                last = test.unwrap_or(Cond::ALWAYS);
                clauses.push((last.clone(), then));
            }
            (Some("END"), _) => last = groups.pop().unwrap_or(Cond::ALWAYS),
            _ => clauses.push((Cond::ALWAYS, start)),
        }
        clauses.extend(otherwise.filter(|_| !last.is_always()).map(|text| (last.negated(), text)));
        for (test, text) in clauses {
            if text.trim() == "DO" && groups.len() < limits::CONDITION_DEPTH {
                groups.push(test);
                continue;
            }
            let first = work.sheet.rule_count();
            obey(&Command { cards: command.cards.clone(), text: text.to_owned() }, work);
            let condition = Cond::all(groups.iter().cloned().chain([test]));
            if !condition.is_always() {
                work.sheet.guard_from(first, &condition, last_decision);
            }
        }
    }
}

fn test(tokens: &[String]) -> Option<Cond> {
    let [code, operator, value, ..] = tokens else { return None };
    let subject = match code.as_str() {
        "LASTCC" => "the condition code of the last command",
        "MAXCC" => "the highest condition code so far",
        _ => return None,
    };
    Some(Cond::compare(Expr::phrase(subject, []), logic::relation(operator)?, Expr::Literal(logic::literal(value)?)))
}

/// TSO knows these commands too. Others are passed over.
pub fn obey(command: &Command, work: &mut Work) {
    let words = Words::parse(&command.text);
    let action = match words.word(0) {
        "REPRO" => return repro(command, &words, work),
        "DEF" | "DEFINE" => return define(command, &words, work),
        "DEL" | "DELETE" => {
            let names = match words.0[0].1 {
                "" => Words(words.0.iter().skip(1).take(1).cloned().collect()),
                several => Words::parse(several),
            };
            let named = |(name, member): &(String, &str)| match *member {
                "" => work.named(DataSet::stored(&unquoted(name), Operation::Delete)),
                member => work.named(DataSet::stored(&format!("{name}({member})"), Operation::Delete)),
            };
            format!("delete {}", shallflow_wording::phrases::joined(names.0.iter().map(named), " and "))
        }
        "BIX" | "BLDINDEX" => {
            let (from, to) = (input(&words, work), output(&words, work));
            format!("build the alternate index in {to} from {from}")
        }
        "PRINT" => format!("print {}", input(&words, work)),
        "SET" => match logic::tokens(&command.text).as_slice() {
            [_, _, _, code] => format!("set the condition code to {code}"),
            _ => return,
        },
        _ => return,
    };
    let lines = work.sheet.add(&command.cards);
    work.serve(action, lines);
}

fn side(words: &Words, by_dd: &[&str], by_name: &[&str], operation: Operation, work: &mut Work) -> String {
    let first = |value: &str| Words::parse(value).word(0).to_owned();
    match (words.get(by_dd), words.get(by_name)) {
        (Some(dd), _) => work.data(&first(dd), operation),
        (_, Some(name)) => work.named(DataSet::stored(&unquoted(&name.to_uppercase()), operation)),
        _ => "the data".to_owned(),
    }
}

fn input(words: &Words, work: &mut Work) -> String {
    side(words, &["INFILE", "IFILE"], &["INDATASET", "IDS"], Operation::Read, work)
}

fn output(words: &Words, work: &mut Work) -> String {
    side(words, &["OUTFILE", "OFILE"], &["OUTDATASET", "ODS"], Operation::Create, work)
}

fn repro(command: &Command, words: &Words, work: &mut Work) {
    let mut action = format!("copy {} to {}", input(words, work), output(words, work));
    for (spellings, before, after) in [
        (&["FROMKEY", "FKEY"][..], ", from key ", ""),
        (&["TOKEY", "TKEY"], ", up to key ", ""),
        (&["SKIP"], ", leaving out the first ", " records"),
        (&["COUNT"], ", stopping after ", " records"),
        (&["REPLACE", "REP"], ", replacing the records that have the same key", ""),
    ] {
        action.extend(words.get(spellings).into_iter().flat_map(|value| [before, value, after]));
    }
    let lines = work.sheet.add(&command.cards);
    work.sheet
        .state(lines, action.replace("first 1 records", "first record").replace("after 1 records", "after one record"));
}

fn define(command: &Command, words: &Words, work: &mut Work) {
    let Some((kind, body)) = words.0.get(1) else { return };
    let attributes = Words::parse(body);
    let Some(name) = attributes.get(&["NAME"]).map(|name| unquoted(&name.to_uppercase())) else { return };
    let data = words.get(&["DATA"]).map(Words::parse).unwrap_or_default();
    let numbers = |spellings: &[&str]| -> Vec<u32> {
        let value = attributes.get(spellings).or(data.get(spellings)).unwrap_or_default();
        value.split([' ', ',']).filter_map(|number| number.parse().ok()).collect()
    };
    let key = match numbers(&["KEYS"]).as_slice() {
        &[length, offset] => {
            format!(", keyed on positions {} to {}", u64::from(offset) + 1, u64::from(offset) + u64::from(length))
        }
        _ => String::new(),
    };
    let lines = work.sheet.add(&command.cards);
    let defined = work.named(DataSet::stored(&name, Operation::Create));
    match (kind.as_str(), numbers(&["LIMIT", "LIM"]).first()) {
        // How long data is kept is a rule of the business.
        ("GDG" | "GENERATIONDATAGROUP", Some(limit)) => keep_generations(*limit, &defined, lines, work),
        ("AIX" | "ALTERNATEINDEX", _) => work.serve(format!("define {defined} as an alternate index{key}"), lines),
        ("PATH", _) => work.serve(format!("define {defined} as the path through an alternate index"), lines),
        _ => work.serve(format!("define {defined}{key}"), lines),
    }
}

fn keep_generations(limit: u32, data_set: &str, lines: Lines, work: &mut Work) {
    let action =
        Action::phrase(format!("keep at most {{}} generations of {data_set}"), [Expr::number(limit.to_string())]);
    work.sheet.push(Rule::new(lines, vec![action]));
}
