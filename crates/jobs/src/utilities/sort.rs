//! The control statements of DFSORT and Syncsort: which records are kept, in what order and in what form.

use shallflow_model::{Cond, Lines, Operation};
use shallflow_wording::phrases::joined;

use super::Work;
use super::sort_fields::Layout;
use crate::card::{Card, Command, MARGIN, excerpt, is_marked, split_at_column};
use crate::operands::{Operands, append_field, first_word, list as parts, unbracketed};

const VERBS: &str = "SORT MERGE INCLUDE OMIT SUM INREC OUTREC OUTFIL JOINKEYS JOIN REFORMAT OPTION RECORD ALTSEQ MODS DEBUG END DUPKEYS";

/// With more IFTHEN clauses before it than this, a clause does not repeat their tests.
const MAX_SPELLED_OUT: usize = 4;

fn no_earlier_clause() -> Cond {
    Cond::phrase("no earlier clause applies to the record", "an earlier clause applies to the record", [])
}

/// The input and the output, in words.
pub struct Flow {
    pub from: String,
    pub to: String,
}

pub fn run(work: &mut Work) {
    let layout = Layout::read(&work.control("SYMNAMES").cards, work.findings.glossary);
    let cards: Vec<Card> = ["SYSIN", "DFSPARM"].into_iter().flat_map(|dd| work.control(dd).cards).collect();
    let inputs = work.step.dds.iter().filter(|dd| dd.name.starts_with("SORTIN"));
    let from = joined(inputs.map(|dd| work.data(&dd.name, Operation::Read)), " and ");
    let to = work.step.dd("SORTOUT").map(|_| work.data("SORTOUT", Operation::Create)).unwrap_or_default();
    let flow = Flow { from: if from.is_empty() { "the joined records".to_owned() } else { from }, to };
    let rules = work.sheet.rule_count();
    obey(&cards, &flow, &layout, work);
    if work.sheet.rule_count() == rules {
        work.sheet.state(work.exec, format!("sort {}{}", flow.from, flow.destination("into")));
    }
}

impl Flow {
    fn destination(&self, preposition: &str) -> String {
        if self.to.is_empty() { String::new() } else { format!(" {preposition} {}", self.to) }
    }
}

/// Each statement's verb, and its operands as the command's text.
fn statements(cards: &[Card]) -> Vec<(String, Command)> {
    let mut statements: Vec<(String, Command)> = Vec::new();
    let (mut is_open, mut is_quoted) = (false, false);
    let is_verb = |word: &str| VERBS.split(' ').any(|verb| verb.eq_ignore_ascii_case(word));
    for card in cards.iter().filter(|card| !card.text.is_empty() && !card.text.starts_with(['*', '/'])) {
        let is_marked = is_marked(&card.text) || (card.text.chars().count() == MARGIN && card.text.ends_with('*'));
        let mut line = if is_marked { split_at_column(&card.text, MARGIN - 1).0 } else { &card.text }.trim_start();
        if !is_open {
            let (word, rest) = first_word(line);
            let is_label = !card.text.starts_with(char::is_whitespace) && !is_verb(word) && is_verb(first_word(rest).0);
            let (verb, operands) = if is_label { first_word(rest) } else { (word, rest) };
            statements.push((verb.to_uppercase(), Command::default()));
            (line, is_quoted) = (operands, false);
        }
        let Some((_, command)) = statements.last_mut() else { continue };
        command.cards.push(card.clone());
        is_quoted = append_field(&mut command.text, line, is_quoted);
        is_open = command.text.ends_with([',', ';', ':']) || (is_marked && !line.ends_with(' '));
    }
    statements
}

pub fn obey(cards: &[Card], flow: &Flow, layout: &Layout, work: &mut Work) {
    let mut statements: Vec<(String, Lines, Command)> =
        statements(cards).into_iter().map(|(verb, command)| (verb, work.sheet.add(&command.cards), command)).collect();
    // Whatever their order on the cards, this is the order in which they take effect.
    const ORDER: [&str; 10] =
        ["JOINKEYS", "JOIN", "REFORMAT", "INCLUDE", "OMIT", "INREC", "OPTION", "SORT", "MERGE", "SUM"];
    statements.sort_by_key(|(verb, ..)| ORDER.iter().position(|known| known == verb).unwrap_or(ORDER.len()));
    let mut sorter = Sorter { flow, layout, work, joined: Vec::new() };
    for (verb, lines, command) in &statements {
        sorter.obey(verb, *lines, command);
    }
}

struct Sorter<'a, 'b, 'c> {
    flow: &'a Flow,
    layout: &'a Layout<'a>,
    work: &'a mut Work<'b, 'c>,
    /// The files of a join so far, each with its key.
    joined: Vec<(String, String, Lines)>,
}

impl Sorter<'_, '_, '_> {
    fn obey(&mut self, verb: &str, lines: Lines, command: &Command) {
        let (operands, from) = (Operands::parse(&command.text), &self.flow.from);
        let fields = operands.get("FIELDS").map(unbracketed);
        match (verb, fields) {
            ("SORT" | "MERGE", Some("COPY")) => self.copy(lines),
            ("OPTION", _) if operands.has("COPY") => self.copy(lines),
            ("SORT" | "MERGE", Some(keys)) => {
                let (verb, into, keys) = (verb.to_lowercase(), self.flow.destination("into"), self.layout.keys(keys));
                self.work.sheet.state(lines, format!("{verb} {from}{into} by {keys}"));
            }
            ("INCLUDE" | "OMIT", _) => {
                let condition = operands.get("COND").unwrap_or_default();
                self.filter(verb == "INCLUDE", condition, &format!("of {from}"), lines, command);
            }
            ("SUM", Some("NONE")) => {
                self.work
                    .sheet
                    .state(lines, format!("keep only one of the records of {from} that have the same sort key"));
            }
            ("SUM", Some(totals)) => {
                let totals = self.layout.field_words(totals);
                let action =
                    format!("combine the records of {from} that have the same sort key into one, adding up {totals}");
                self.work.sheet.state(lines, action);
            }
            ("INREC", _) => self.reformat(&operands, &format!("of {from}"), lines, command),
            ("OUTREC" | "REFORMAT", _) if self.flow.to.is_empty() => {
                self.reformat(&operands, "of the output", lines, command)
            }
            ("OUTREC" | "REFORMAT", _) => self.reformat(&operands, &format!("for {}", self.flow.to), lines, command),
            ("OUTFIL", _) => self.output_file(&operands, lines, command),
            ("JOINKEYS", Some(keys)) => self.join(&operands, keys, lines, command),
            ("JOIN", _) => self.unpaired(&operands, lines),
            ("OPTION" | "RECORD" | "ALTSEQ" | "DEBUG" | "END", _) => {}
            _ => {
                let message =
                    format!("this sort statement is not read: {}", excerpt(&format!("{verb} {}", command.text)));
                self.work.gap(&command.cards[0], message);
            }
        }
        if let Some(count) = operands.get("SKIPREC") {
            self.work.sheet.state(lines, format!("leave out the first {count} records of {from}"));
        }
        if let Some(count) = operands.get("STOPAFT") {
            self.work.sheet.state(lines, format!("take at most {count} records from {from}"));
        }
    }

    fn copy(&mut self, lines: Lines) {
        if !self.flow.to.is_empty() {
            self.work.sheet.state(lines, format!("copy {} to {}", self.flow.from, self.flow.to));
        }
    }

    fn condition(&mut self, text: &str, command: &Command) -> Option<Cond> {
        let condition = self.layout.condition(text);
        if condition.is_none() {
            self.work.gap(&command.cards[0], format!("this sort condition was not understood: {}", excerpt(text)));
        }
        condition
    }

    /// `whose` tells which records are meant: "of data set A", or "for data set B".
    fn filter(&mut self, includes: bool, text: &str, whose: &str, lines: Lines, command: &Command) {
        let (keyword, action) = match includes {
            true => ("INCLUDE", format!("keep the record {whose}, leaving out all others")),
            false => ("OMIT", format!("leave out the record {whose}")),
        };
        match unbracketed(text) {
            "ALL" | "NONE" if (unbracketed(text) == "ALL") == includes => {}
            "ALL" | "NONE" => self.work.sheet.state(lines, format!("leave out every record {whose}")),
            _ => {
                let condition = self.condition(text, command);
                self.work.sheet.decide(keyword, lines, condition, action);
            }
        }
    }

    fn reformat(&mut self, operands: &Operands, whose: &str, lines: Lines, command: &Command) {
        if let Some(change) = self.layout.change(operands, &format!("each record {whose}")) {
            self.work.sheet.state(lines, change);
        }
        // The first clause whose test holds is the last to be tried, unless it says HIT=NEXT.
        let mut exclusive: Vec<Cond> = Vec::new();
        for (_, clause) in operands.0.iter().filter(|(keyword, _)| keyword == "IFTHEN") {
            let clause = Operands::parse(unbracketed(clause));
            let change = |record: &str| {
                let change = self.layout.change(&clause, &format!("{record} {whose}"));
                change.unwrap_or_else(|| format!("change {record} {whose}"))
            };
            let (each, action) = (change("each record"), change("the record"));
            let test = match clause.get("WHEN").unwrap_or("INIT") {
                "INIT" | "GROUP" => {
                    self.work.sheet.state(lines, each);
                    continue;
                }
                "NONE" => Some(no_earlier_clause()),
                "ANY" => Some(no_earlier_clause().negated()),
                text => self.condition(text, command),
            };
            let given = match clause.get("WHEN") {
                Some("NONE") => Vec::new(),
                _ if exclusive.len() > MAX_SPELLED_OUT => vec![no_earlier_clause()],
                _ => exclusive.iter().map(Cond::negated).collect(),
            };
            self.work.sheet.decide_given("IFTHEN", lines, given, test.clone(), action);
            exclusive.extend(test.filter(|_| clause.get("HIT").is_none()));
        }
    }

    fn output_file(&mut self, operands: &Operands, lines: Lines, command: &Command) {
        let suffixed = parts(operands.get("FILES").unwrap_or_default()).into_iter().map(|suffix| match suffix {
            "OUT" => "SORTOUT".to_owned(),
            suffix => format!("SORTOF{suffix}"),
        });
        let named = parts(operands.get("FNAMES").unwrap_or_default()).into_iter().map(str::to_owned);
        let files: Vec<String> = named.chain(suffixed).map(|dd| self.work.data(&dd, Operation::Create)).collect();
        let to = if files.is_empty() { self.flow.to.clone() } else { joined(files, " and ") };
        let (from, whose) = (&self.flow.from, format!("for {to}"));
        match (operands.get("INCLUDE"), operands.get("OMIT")) {
            (Some(text), _) => self.filter(true, text, &format!("of {from} {whose}"), lines, command),
            (_, Some(text)) => self.filter(false, text, &format!("of {from} {whose}"), lines, command),
            _ if operands.has("SAVE") => {
                self.work.sheet.state(lines, format!("write to {to} the records of {from} that go to no other output"));
            }
            _ if operands.positional().any(|word| word.starts_with("SPLIT")) => {
                self.work.sheet.state(lines, format!("share out the records of {from} between {to}"));
            }
            _ if to == self.flow.to => {}
            _ => self.work.sheet.state(lines, format!("write the records of {from} to {to}")),
        }
        self.reformat(operands, &whose, lines, command);
    }

    fn join(&mut self, operands: &Operands, keys: &str, lines: Lines, command: &Command) {
        let by_number = operands.get("FILE").or(operands.get("FILES")).map(|file| format!("SORTJN{file}"));
        let dd = operands.get("F1").or(operands.get("F2")).map(str::to_owned).or(by_number).unwrap_or_default();
        let file = self.work.data(&dd, Operation::Read);
        for (keyword, includes) in [("INCLUDE", true), ("OMIT", false)] {
            if let Some(text) = operands.get(keyword) {
                self.filter(includes, text, &format!("of {file}"), lines, command);
            }
        }
        let is_first = operands.get("F1").is_some() || dd.ends_with("F1");
        self.joined.insert(if is_first { 0 } else { self.joined.len() }, (file, self.layout.field_words(keys), lines));
        if let [(first, first_key, start), (second, second_key, end)] = self.joined.as_slice() {
            let action =
                format!("pair the records of {first} with those of {second}, matching {first_key} to {second_key}");
            self.work.sheet.state(start.joined(*end), action);
        }
    }

    fn unpaired(&mut self, operands: &Operands, lines: Lines) {
        let is_kept = |file: &str| operands.has(file) || !(operands.has("F1") || operands.has("F2"));
        let kept = ["F1", "F2"].into_iter().zip(&self.joined).filter(|(file, _)| is_kept(file));
        let (files, only) = (joined(kept.map(|(_, (file, ..))| file.clone()), " and "), operands.has("ONLY"));
        let action =
            format!("{} the records of {files} that have no partner", if only { "keep only" } else { "also keep" });
        self.work.sheet.state(lines, action);
    }
}
