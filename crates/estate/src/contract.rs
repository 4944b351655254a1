//! What an entry point reads and writes, by the names that the data has outside the programs.

use std::collections::{BTreeMap, BTreeSet};

use shallflow_jobs::{DataSet, Step};
use shallflow_model::{EntryKind, EntryPoint, IoContract, NodeKey, Operation, Resource, ResourceKind, Text};

use super::summary::Outline;

/// A job reaches hundreds of messages, each of which is a requirement already.
const MAX_ERRORS: usize = 40;

/// Where a program's own names for files lead.
pub struct Names<'a> {
    pub step: Option<&'a Step>,
    pub data_set_of: &'a dyn Fn(&Text) -> Option<Text>,
}

#[derive(Clone, Default)]
struct Use {
    /// Such as "data set BANK.ACCOUNTS".
    what: String,
    /// What a program calls it, such as "account file".
    words: Option<Text>,
    /// Such as "DD ACCTIN".
    through: Option<String>,
    operations: BTreeSet<Operation>,
    /// It is written afresh before anything reads it, so it is no input.
    is_made_here: bool,
    /// It does not outlive its job.
    is_temporary: bool,
}

#[derive(Default)]
pub struct Contract {
    /// By real name.
    uses: BTreeMap<Text, Use>,
    /// The DD names that some program was seen to use.
    opened: BTreeSet<Text>,
    inputs: BTreeSet<String>,
    outputs: BTreeSet<String>,
    /// Those of the nearest programs first, up to the limit.
    errors: Vec<Text>,
    has_more_errors: bool,
}

impl Contract {
    pub fn add_program(&mut self, program: &Outline, is_first: bool, names: &Names) {
        for (resource, operation) in &program.accesses {
            self.add_access(resource, *operation, names);
        }
        let Some(interface) = &program.interface else { return };
        self.add_errors(&interface.errors);
        for parameter in interface.parameters.iter().filter(|_| is_first) {
            let description = format!("parameter {}", parameter.name);
            self.inputs.extend(parameter.is_read.then(|| description.clone()));
            self.outputs.extend(parameter.is_written.then_some(description));
        }
    }

    fn add_errors(&mut self, errors: &[Text]) {
        for error in errors {
            match self.errors.len() {
                _ if self.errors.contains(error) => {}
                MAX_ERRORS => return self.has_more_errors = true,
                _ => self.errors.push(error.clone()),
            }
        }
    }

    fn add_access(&mut self, Resource { kind, name, words }: &Resource, operation: Operation, names: &Names) {
        let noun = match kind {
            ResourceKind::File => {
                let allocated = names.step.into_iter().flat_map(|step| &step.data_sets);
                let allocated: Vec<&DataSet> =
                    allocated.filter(|data_set| data_set.dd.as_ref() == Some(name)).collect();
                for data_set in &allocated {
                    self.opened.insert(name.clone());
                    self.add_data_set(data_set, operation, Some(words));
                }
                if !allocated.is_empty() {
                    return;
                }
                "file"
            }
            ResourceKind::CicsFile => match (names.data_set_of)(name) {
                Some(data_set) => {
                    let (what, through) = (format!("data set {data_set}"), Some(format!("CICS file {name}")));
                    return self.add(
                        &data_set,
                        operation,
                        Use { what, words: telling(words, name), through, ..Use::default() },
                    );
                }
                None => "CICS file",
            },
            ResourceKind::Table => "table",
            ResourceKind::Map => "map",
            ResourceKind::Queue => "queue",
            ResourceKind::Container => "container",
            ResourceKind::Segment => "segment",
            ResourceKind::DataSet => "data set",
            ResourceKind::Record => "record",
            ResourceKind::AdabasFile => "Adabas file",
        };
        self.add(
            name,
            operation,
            Use { what: format!("{noun} {name}"), words: telling(words, name), ..Use::default() },
        );
    }

    fn add_data_set(&mut self, data_set: &DataSet, operation: Operation, words: Option<&Text>) {
        let DataSet { name, dd, noun, .. } = data_set;
        if *noun == DataSet::NOTHING {
            return;
        }
        let is_made_here =
            operation == Operation::Create && data_set.operation == Some(operation) && *noun != DataSet::TABLE;
        let real_name = if data_set.is_stored() { name } else { dd.as_ref().unwrap_or(name) };
        // Most programs of a step use the data sets that an earlier one has.
        let says_as_much = |known: &Use| {
            known.operations.contains(&operation) && known.words.is_some() && (known.is_made_here || !is_made_here)
        };
        if self.uses.get(real_name).is_some_and(says_as_much) {
            return;
        }
        let used = Use {
            what: data_set.words(),
            words: words.zip(dd.as_ref()).and_then(|(words, dd)| telling(words, dd)),
            through: dd.as_ref().map(|dd| format!("DD {dd}")),
            operations: BTreeSet::new(),
            is_made_here,
            is_temporary: name.starts_with("&&"),
        };
        self.add(real_name, operation, used);
    }

    fn add(&mut self, name: &Text, operation: Operation, used: Use) {
        self.merge(name, Use { operations: BTreeSet::from([operation]), ..used });
    }

    fn merge(&mut self, name: &Text, used: Use) {
        let known = self.uses.entry(name.clone()).or_insert_with(|| used.clone());
        known.is_made_here |= used.is_made_here && !known.operations.contains(&Operation::Read);
        known.words = known.words.take().or(used.words);
        known.operations.extend(used.operations);
    }

    /// Adds what the job itself says of the data that no program was seen to use.
    pub fn add_step(&mut self, step: &Step) {
        for data_set in &step.data_sets {
            let is_opened = data_set.dd.as_ref().is_some_and(|dd| self.opened.contains(dd));
            if let Some(operation) = data_set.operation.filter(|_| !is_opened) {
                self.add_data_set(data_set, operation, None);
            }
        }
        self.inputs.extend(step.parameter.iter().map(|parameter| format!("PARM '{parameter}'")));
    }

    pub fn add_later_step(&mut self, step: &Contract) {
        for (name, used) in step.uses.iter().filter(|(_, used)| !used.is_temporary) {
            // A DD name means nothing outside its step, unless the data has no other name.
            let through = used.through.clone().filter(|_| !used.what.ends_with(&**name));
            self.merge(name, Use { through, ..used.clone() });
        }
        self.inputs.extend(step.inputs.iter().cloned());
        self.outputs.extend(step.outputs.iter().cloned());
        self.add_errors(&step.errors);
        self.has_more_errors |= step.has_more_errors;
    }

    pub fn hand_over(&mut self, transaction: &str, program: &str) {
        self.outputs.insert(format!("control, to the program of transaction {transaction} ({program})"));
    }

    pub fn note_cut(&mut self, programs: usize) {
        self.inputs.insert(format!("whatever the programs beyond the nearest {programs} read"));
        self.outputs.insert(format!("whatever the programs beyond the nearest {programs} write"));
    }

    pub fn into_entry(self, node: NodeKey, symbol: &Text, path: &Text, kind: EntryKind, runs: Vec<Text>) -> EntryPoint {
        let is_job = kind != EntryKind::JobStep;
        let is_read = |used: &&Use| used.operations.contains(&Operation::Read) && !(used.is_made_here && is_job);
        let inputs = self.uses.values().filter(is_read).map(Use::description).chain(self.inputs);
        let outputs = self.uses.values().filter_map(Use::as_output).chain(self.outputs);
        let more = self.has_more_errors.then(|| "more, which the requirements of its programs state".to_owned());
        let errors = self.errors.iter().map(ToString::to_string).chain(more).collect();
        let io_contract = IoContract { inputs: inputs.collect(), outputs: outputs.collect(), errors };
        let data = self
            .uses
            .iter()
            .flat_map(|(name, used)| used.operations.iter().map(|operation| (name.clone(), *operation)));
        EntryPoint {
            node,
            symbol: symbol.clone(),
            file_path: path.clone(),
            kind,
            runs,
            io_contract,
            data: data.collect(),
        }
    }
}

/// Words that only repeat a name, such as "LOANMST file", tell nothing.
fn telling(words: &Text, name: &str) -> Option<Text> {
    let stem: String = words.rsplit_once(' ').map_or(&**words, |(stem, _)| stem).split(' ').collect();
    (!stem.eq_ignore_ascii_case(name) || words.split(' ').count() > 2).then(|| words.clone())
}

impl Use {
    /// Such as "account file (data set BANK.ACCOUNTS, DD ACCTIN)".
    fn description(&self) -> String {
        let what = &self.what;
        match (&self.words, &self.through) {
            (Some(words), Some(through)) => format!("{words} ({what}, {through})"),
            (Some(words), None) => format!("{words} ({what})"),
            (None, Some(through)) => format!("{what} ({through})"),
            (None, None) => what.clone(),
        }
    }

    fn as_output(&self) -> Option<String> {
        let verbs = self.operations.iter().filter_map(|operation| match operation {
            Operation::Create => Some("writes"),
            Operation::Update => Some("updates"),
            Operation::Delete => Some("deletes"),
            Operation::Read => None,
        });
        match verbs.collect::<Vec<_>>().as_slice() {
            [] => None,
            ["writes", "deletes"] if self.is_made_here => Some(format!("{}: replaces", self.description())),
            ["writes"] => Some(self.description()),
            verbs => Some(format!("{}: {}", self.description(), verbs.join(", "))),
        }
    }
}
