//! CALL, and the names that a variable can stand for.

use shallflow_analysis::ir::{Act, Kind};
use shallflow_exact::{Argument, Call};
use shallflow_model::{
    Action, Cobol, Common, Edge, EdgeType, Expr, Literal, Name, Named, Namespace, Outcome, Phrase, Plumbing, Resource,
    ResourceKind, Text, Transfer, Verb,
};
use shallflow_wording::names::{self, Unnamed};

use super::ims_calls::INTERFACES;
use super::outcome::{Subject, outcome};
use super::{Body, Reader, storages};

/// The confidence of an edge to one of several names that a variable can hold.
const POSSIBLE: u8 = 70;
const MAX_NAMES_TOLD: usize = 4;
const ABENDS: [&str; 4] = ["CEE3ABD", "CEE3AB2", "ILBOABN0", "CBL_ABORT_RUN_UNIT"];

impl<'a> Reader<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a Call, body: &mut Body) {
        let (named, mut writes) = (self.value(&call.program), self.shared_storage());
        let (mut arguments, mut told) = (Vec::new(), Vec::new());
        let returning = call.returning.clone().map(Argument::Reference);
        for argument in call.arguments.iter().chain(&returning) {
            let (value, is_copy) = match argument {
                Argument::Reference(item) => (self.reference(item), false),
                Argument::Content(value) | Argument::Value(value) => (self.value(value), true),
                Argument::Omitted => continue,
            };
            writes.extend(storages(Some(&value).filter(|_| !is_copy)));
            let is_variable = value.field().is_some() && value.literal().is_none();
            told.push(if is_copy && is_variable {
                Expr::phrase(Cobol::CopyOf, [value.clone()])
            } else {
                value.clone()
            });
            arguments.push(value);
        }
        // Micro Focus numbers some of its own routines.
        if let Some(Literal::Hex(number)) =
            named.literal().filter(|name| matches!(name, Literal::Hex(digits) if digits.len() == 2))
        {
            let action = Action::phrase(Cobol::NumberedRoutine, [Expr::spelled(number)]);
            self.act(
                Act { action, writes, reads: storages(&arguments), plumbing: Some(Plumbing::RunTime), weight: None },
                body,
            );
            return self.finish(&call.exception, |_| outcome(&Unnamed::Program.named(), Outcome::Failure), body);
        }
        let (program, names) = self.resolve(named, Namespace::Program, EdgeType::Calls);
        let callee = if let [name] = names.as_slice() { names::program(name) } else { Unnamed::Program.named() };
        self.found.subjects.push((self.here.id, callee.clone()));
        if matches!(names.as_slice(), [name] if ABENDS.contains(&&**name)) {
            self.push(Kind::Halt(Action::Abort(None)), body);
        } else {
            let reads = storages(&arguments);
            let queueing = names.first().filter(|_| names.len() == 1).and_then(|name| self.queueing(name, &arguments));
            let action = queueing.unwrap_or(Action::Call { program, arguments: told, returns: true });
            let mut act = Act { writes, reads, ..Act::new(action) };
            if let [name] = names.as_slice()
                && INTERFACES.contains(&&**name)
            {
                act = self.ims_call(name, &arguments, act);
            }
            self.act(act, body);
        }
        self.finish(&call.exception, |_| outcome(&callee, Outcome::Failure), body);
    }

    /// A call of MQ as what it does to its queue. Its last two arguments take its outcome.
    fn queueing(&mut self, program: &str, arguments: &[Expr]) -> Option<Action> {
        let verb = match program {
            "MQCONN" | "MQOPEN" => Verb::Open,
            "MQCLOSE" | "MQDISC" => Verb::Close,
            "MQGET" => Verb::ReadNext,
            "MQPUT" | "MQPUT1" => Verb::Add,
            _ => return None,
        };
        storages(arguments.iter().rev().take(2)).into_iter().for_each(|status| self.found.uses.statuses.insert(status));
        let resource = Resource {
            kind: ResourceKind::Queue,
            name: Resource::MQ.into(),
            words: Unnamed::MessageQueue.named().words,
        };
        let content = arguments
            .get(5)
            .filter(|_| matches!(verb, Verb::ReadNext | Verb::Add))
            .map(|area| Phrase::new(Common::Plain, [area.clone()]));
        Some(self.transfer(Transfer { verb, resource, content, selection: None }))
    }

    /// What any called program may change.
    fn shared_storage(&self) -> Vec<shallflow_model::Storage> {
        let data = &self.symbols.data;
        data.shared.iter().copied().chain(data.named("RETURN-CODE")).map(|id| data.items[id as usize].storage).collect()
    }

    /// The names that `value` can be seen to hold here.
    pub(super) fn names_of(&self, value: &Expr) -> Vec<Text> {
        let moved =
            || self.moved.iter().rfind(|(storage, _)| matches!(value, Expr::Field(field) if field.storage == *storage));
        match (value.literal(), moved(), value.field().zip(self.symbols.uses.as_ref())) {
            (Some(Literal::Text(name)), ..) | (_, Some((_, name)), _) => vec![name.trim().into()],
            (.., Some((field, uses))) => uses.texts(&self.symbols.data, field.id),
            _ => Vec::new(),
        }
    }

    /// Refers to each program or transaction that `value` can name.
    pub(super) fn resolve(&mut self, value: Expr, space: Namespace, kind: EdgeType) -> (Expr, Vec<Text>) {
        let mut names = self.names_of(&value);
        // Off the mainframe, a program may be called by its path.
        for name in names.iter_mut().filter(|name| space == Namespace::Program && name.contains(['/', '\\'])) {
            *name = name.rsplit(['/', '\\']).next().and_then(|file| file.split('.').next()).unwrap_or_default().into();
        }
        names.retain(|name| !name.is_empty() && !name.contains(' '));
        // A field that is filled from outside can hold other names than those seen here.
        let is_exact = value.literal().is_some()
            || value.field().is_some_and(|field| {
                field.role != shallflow_model::Role::Data
                    || self.moved.iter().any(|(storage, _)| *storage == field.storage)
            });
        let is_certain = is_exact && names.len() == 1;
        for name in &names {
            let target = Name { space, text: name.to_uppercase().into() };
            self.found.references.push((self.site(), kind, target, if is_certain { Edge::CERTAIN } else { POSSIBLE }));
        }
        let form = if space == Namespace::Program { Cobol::ProgramNamedBy } else { Cobol::TransactionNamedBy };
        if names.is_empty() {
            let noun = if space == Namespace::Program { "program" } else { "transaction" };
            let name = value.field().map_or("an expression", |field| &field.name);
            self.gap_of(shallflow_model::GapKind::UnknownTarget, format!("the {noun} that {name} names is not known"));
        }
        let choice = (1..=MAX_NAMES_TOLD).contains(&names.len()).then(|| {
            let form = if is_exact { Cobol::OneOfNames } else { Cobol::SomeNames };
            Expr::phrase(form, [Expr::any_of(names.iter().map(Expr::spelled))])
        });
        let told =
            if is_certain { Expr::text(names[0].clone()) } else { Expr::phrase(form, [value, Expr::options(choice)]) };
        (told, names)
    }

    pub(super) fn work_on(&mut self, named: Named) {
        self.found.subjects.push((self.here.id, named.clone()));
        self.subject = Some(Subject { named, verb: None });
    }
}
