//! What a command or a call of DL/I does to which segments.

use shallflow_analysis::ir::Act;
use shallflow_exact::Exec;
use shallflow_model::ims::{Ims, Pcb, PcbKind, Segment};
use shallflow_model::{
    Action, Common, Cond, Database, Expr, Named, Operation, Phrase, Plumbing, Relation, Resource, ResourceKind, Text,
    Transfer, Verb,
};
use shallflow_wording::names::{self, Unnamed};

use super::sql_values::{name_of, part, test_part};
use super::{Body, Reader};

/// One level of the path from a root to the segment that is reached.
#[derive(Default)]
pub struct Level {
    /// The names that the segment can have.
    pub names: Vec<Text>,
    /// Alternatives, each of tests that must all hold: a field of the segment, a relation and a value.
    pub tests: Vec<Vec<(Text, Relation, Expr)>>,
    /// A search argument whose qualification is put together at run time.
    pub specified_by: Option<Expr>,
    pub area: Option<Expr>,
    /// Its data passes too, in a path call.
    pub is_moved: bool,
}

pub fn verb_of(function: &str) -> Option<Verb> {
    match function {
        "GU" | "GHU" => Some(Verb::Read),
        "GN" | "GNP" | "GHN" | "GHNP" => Some(Verb::ReadNext),
        "ISRT" | "LOAD" => Some(Verb::Add),
        "REPL" => Some(Verb::Update),
        "DLET" => Some(Verb::Delete),
        _ => None,
    }
}

fn operation_of(verb: Verb) -> Operation {
    match verb {
        Verb::Add => Operation::Create,
        Verb::Update => Operation::Update,
        Verb::Delete => Operation::Delete,
        _ => Operation::Read,
    }
}

fn segment(names: &[Text]) -> Resource {
    let name = if let [only] = names { only.clone() } else { Text::default() };
    let words = if names.is_empty() { Unnamed::Segment.named().words } else { names::segment(names) };
    Resource { kind: ResourceKind::Segment, name, words }
}

impl Reader<'_, '_> {
    pub(super) fn dli(&mut self, exec: &Exec, body: &mut Body) {
        let (mut writes, reads) = self.exchanged_by(exec);
        writes.extend(self.system_statuses(&["DIBSTAT"]));
        let act = match verb_of(&exec.command) {
            Some(_) => {
                let levels = self.levels(exec);
                let mut databases = self.pcbs().into_iter().filter(|pcb| pcb.kind == PcbKind::Database);
                let pcb = databases.next().filter(|_| databases.next().is_none());
                Act::new(self.on_segments(&exec.command, levels, pcb.as_ref()))
            }
            None => self.ims_service(&exec.command),
        };
        self.act(Act { writes, reads, ..act }, body);
    }

    pub(super) fn ims_service(&mut self, function: &str) -> Act {
        self.work_on(Unnamed::ImsDatabase.named());
        match function {
            "CHKP" | "SYMCHKP" | "SYNC" => Act::new(Action::phrase(Common::Commit, [])),
            "ROLB" | "ROLL" => Act::new(Action::phrase(Common::Rollback, [])),
            _ => {
                let action = Action::phrase(Database::OtherCommand, [Expr::spelled("IMS"), Expr::spelled(function)]);
                Act { plumbing: Some(Plumbing::RunTime), ..Act::new(action) }
            }
        }
    }

    /// Never none. An area before any segment is that of the last.
    fn levels(&mut self, exec: &Exec) -> Vec<Level> {
        let (mut levels, mut early) = (Vec::<Level>::new(), Level::default());
        for operand in &exec.operands {
            let Some(value) = operand.value.as_ref().map(|value| self.value(value)) else { continue };
            let level = levels.last_mut().unwrap_or(&mut early);
            match (&*operand.name, &operand.key) {
                ("SEGMENT", _) => levels.push(Level { names: self.texts_of(&value), ..Level::default() }),
                ("INTO" | "FROM", _) => (level.area, level.is_moved) = (Some(value), true),
                ("KEYS", _) => level.specified_by = Some(value),
                (joint, Some((field, relation))) => {
                    level.tests.extend((joint != "AND").then(Vec::new));
                    level
                        .tests
                        .last_mut()
                        .into_iter()
                        .for_each(|all| all.push((field.clone(), *relation, value.clone())));
                }
                _ => {}
            }
        }
        match levels.last_mut() {
            Some(last) => last.area = last.area.take().or(early.area),
            None => levels.push(early),
        }
        levels
    }

    /// `levels` is never empty. Its last has no names when the call names no segment.
    pub(super) fn on_segments(&mut self, function: &str, mut levels: Vec<Level>, pcb: Option<&Pcb>) -> Action {
        let verb = verb_of(function).unwrap_or(Verb::Read);
        let mut last = levels.pop().unwrap_or_default();
        self.name_by_area(verb, &mut last, pcb);
        let (resource, operation) = (segment(&last.names), operation_of(verb));
        last.names.iter().for_each(|name| self.access(&segment(std::slice::from_ref(name)), operation));
        if matches!(function, "GN" | "GHN") {
            self.walked = Some(resource.named());
        }
        let mut clauses = Vec::from_iter(self.qualification(&last));
        let family = self.family(&resource.name, pcb);
        let parent = family.iter().find(|own| own.name == resource.name).and_then(|own| own.parent.clone());
        for level in levels.iter().rev() {
            let moves = level.is_moved.then(|| match (&level.area, operation) {
                (Some(area), Operation::Read) => part(Database::ReadToo, [name_of(area)]),
                (None, Operation::Read) => part(Database::ReadAlong, []),
                _ => part(Database::WrittenToo, []),
            });
            let options = Expr::options(self.qualification(level).into_iter().chain(moves));
            clauses.push(part(Database::Under, [Expr::Name(segment(&level.names).named()), options]));
            let operation = if level.is_moved { operation } else { Operation::Read };
            level.names.iter().for_each(|name| self.access(&segment(std::slice::from_ref(name)), operation));
        }
        match parent {
            _ if function.ends_with("NP") => clauses.push(part(Database::UnderParent, [])),
            Some(parent) if verb == Verb::Add && levels.is_empty() => {
                clauses.push(part(Database::UnderCurrent, [Expr::Name(segment(&[parent]).named())]));
            }
            _ => {}
        }
        if verb == Verb::Delete {
            clauses.extend(self.dependents(&resource.name, &family));
        }
        let (content, into) = if operation == Operation::Read { (None, last.area) } else { (last.area, None) };
        clauses.splice(..0, into.map(|area| part(Database::Into, [name_of(&area)])));
        let content = content.filter(|_| verb != Verb::Delete).map(|area| Phrase::new(Common::Plain, [area]));
        let selection = (!clauses.is_empty()).then(|| Phrase::new(Common::Options, clauses));
        self.transfer(Transfer { verb, resource, content, selection })
    }

    /// A call that names no segment changes the one that was read into its area, or reads any that its PCB sees.
    fn name_by_area(&mut self, verb: Verb, level: &mut Level, pcb: Option<&Pcb>) {
        let area = level.area.as_ref().and_then(Expr::field).map(|field| field.id);
        if let Some(area) = area.filter(|_| matches!(verb, Verb::Read | Verb::ReadNext)) {
            self.found.uses.segments.entry(area).or_default().extend(level.names.iter().cloned());
        }
        if level.names.is_empty() && matches!(verb, Verb::Update | Verb::Delete) {
            let held = self.symbols.uses.as_ref().zip(area).and_then(|(uses, area)| uses.segments.get(&area));
            level.names.extend(held.into_iter().flatten().cloned());
        }
        if level.names.is_empty() {
            level.names.extend(pcb.into_iter().flat_map(|pcb| &pcb.segments).cloned());
        }
        if level.names.is_empty() {
            let message = "the segment that this reaches is not known: its PSB was not found";
            self.gap_of(shallflow_model::GapKind::MissingMember, message.to_owned());
        }
    }

    /// The segments of the database that has this one.
    pub(super) fn family(&self, name: &str, pcb: Option<&Pcb>) -> Vec<Segment> {
        let databases = (self.symbols.context.ims)(name).into_iter().filter_map(|fact| match fact {
            Ims::Database(database) if database.segments.iter().any(|own| *own.name == *name) => Some(database),
            _ => None,
        });
        let meant = databases.min_by_key(|database| pcb.is_none_or(|pcb| pcb.database != database.name));
        meant.map(|database| database.segments.clone()).unwrap_or_default()
    }

    /// Deleting a segment deletes all that are under it. A parent is defined before its children.
    fn dependents(&mut self, name: &Text, family: &[Segment]) -> Option<Expr> {
        let mut names = vec![name.clone()];
        for own in family {
            if own.parent.as_ref().is_some_and(|parent| names.contains(parent)) {
                names.push(own.name.clone());
                self.access(&segment(std::slice::from_ref(&own.name)), Operation::Delete);
            }
        }
        (names.len() > 1)
            .then(|| part(Database::WithDependents, [Expr::name(names[1..].join(" "), names::segment(&names[1..]))]))
    }

    fn qualification(&mut self, level: &Level) -> Option<Expr> {
        if let Some(argument) = &level.specified_by {
            return Some(part(Database::AsSpecified, [argument.clone()]));
        }
        let mut alternatives = Vec::new();
        for all in &level.tests {
            let tests = all.iter().map(|(field, relation, value)| {
                let column = part(Database::Column, [Expr::Name(self.search_field(level, field)), Expr::options([])]);
                Cond::compare(column, *relation, value.clone())
            });
            alternatives.push(Cond::all(tests));
        }
        (!alternatives.is_empty()).then(|| test_part(Database::Where, Cond::any(alternatives)))
    }

    /// The DBD says where a field lies in its segment, and the program's own field there says what it is.
    fn search_field(&mut self, level: &Level, name: &Text) -> Named {
        let own =
            level.names.first().and_then(|own| self.family(own, None).into_iter().find(|segment| segment.name == *own));
        let field = own.and_then(|own| own.fields.into_iter().find(|field| field.name == *name));
        let data = &self.symbols.data;
        let there = field.zip(level.area.as_ref().and_then(Expr::field)).and_then(|(field, area)| {
            let start = area.storage.start + u64::from(field.offset);
            (area.id + 1..data.items[area.id as usize].end).find(|id| {
                let item = &data.items[*id as usize];
                !item.name.is_empty()
                    && item.takes_space()
                    && (item.storage.start, item.shape.size) == (start, field.size.into())
            })
        });
        there.map_or_else(
            || Named::spelled(name.clone()),
            |id| Named::new(name.clone(), self.symbols.field(id).words.clone()),
        )
    }
}
