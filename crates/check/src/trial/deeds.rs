//! The actions that assign nothing: output, input, calls and jumps.

use shallflow_exact::{self as exact, Exec, ItemId, Operation, ReadOrder, System, Usage};
use shallflow_interpret::Moment;
use shallflow_model::{Action, Cobol, Common, Expr, Form, Named, Phrase, Transfer, Verb};

use super::Trial;
use super::actions::Judgement;
use crate::tree::{Class, Kind, Known, State, Unknown};
use crate::world::Script;

/// The routines of IBM's and other run-time systems that do not return.
const ABENDS: [&str; 4] = ["CEE3ABD", "CEE3AB2", "ILBOABN0", "CBL_ABORT_RUN_UNIT"];

/// What an action is to hand over, as its tree says before the statement acts.
pub struct Deed {
    values: Vec<Known<Vec<u8>>>,
    /// How much had been displayed by then.
    shown: usize,
}

impl Deed {
    pub fn new(action: &Action, statement: Option<&exact::Action>, state: &State, shown: usize) -> Self {
        let values = match (action, statement) {
            (Action::Report(text), Some(exact::Action::Display { .. })) => vec![displayed(text, state)],
            (Action::Transfer(_), _) => Vec::new(),
            (Action::Phrase(phrase), _) => phrase.operands.iter().map(|value| state.raw(value)).collect(),
            _ => action.operands().into_iter().map(|value| state.raw(value)).collect(),
        };
        Self { values, shown }
    }
}

/// A number that is not a plain whole one is displayed as each compiler likes.
fn displayed(value: &Expr, state: &State) -> Known<Vec<u8>> {
    if let Expr::Concat(parts) = value {
        return Ok(parts.iter().map(|part| displayed(part, state)).collect::<Known<Vec<_>>>()?.concat());
    }
    let Ok((place, Kind::Number(numeric))) = state.locate(value).map(|place| (place, place.kind)) else {
        let is_plain = state.class(value) != Class::Number || matches!(value, Expr::Literal(_));
        return if is_plain { state.raw(value) } else { Err(Unknown::Open) };
    };
    let (layout, is_zoned) = (state.layout, numeric.usage == Usage::Display);
    if is_zoned && layout.is_ibm() {
        return state.raw(value);
    } else if numeric.fills_bytes() || !(0..=numeric.digits as i32).contains(&numeric.scale) {
        return Err(Unknown::Open);
    }
    let units = numeric.units(state.bytes(place), layout.page)?;
    let mut text = format!("{:01$}", units.unsigned_abs(), numeric.digits as usize);
    if layout.is_ibm() {
        return if units > 0 { layout.encoded(&text) } else { Err(Unknown::Open) };
    }
    if numeric.scale > 0 {
        text.insert(text.len() - numeric.scale as usize, if layout.decimal_comma { ',' } else { '.' });
    }
    if numeric.is_signed {
        let at = if is_zoned && numeric.sign.is_separate && !numeric.sign.is_leading { text.len() } else { 0 };
        text.insert(at, if units < 0 { '-' } else { '+' });
    }
    layout.encoded(&text)
}

fn cics(action: &exact::Action) -> Option<(&str, &Exec)> {
    match action {
        exact::Action::Exec(exec) if exec.system == System::Cics => Some((exec.command.split(' ').next()?, exec)),
        _ => None,
    }
}

fn has(exec: &Exec, option: &str) -> bool {
    exec.command.split(' ').any(|word| word == option) || exec.operands.iter().any(|operand| &*operand.name == option)
}

fn abends(action: &exact::Action, script: &Script) -> bool {
    matches!(cics(action), Some(("ABEND", _)))
        || matches!(action, exact::Action::Call(_)) && ABENDS.contains(&script.called.borrow().as_str())
}

/// Whether the world would not have come back from a statement that has just acted.
pub fn ends_program(action: &exact::Action, script: &Script) -> bool {
    matches!(cics(action), Some(("RETURN" | "XCTL", _))) || abends(action, script)
}

fn unless(agrees: bool, fault: impl FnOnce() -> String) -> Judgement {
    Ok((!agrees).then(fault))
}

fn otherwise(agrees: bool) -> Judgement {
    unless(agrees, || "the code does something else than the rule says".to_owned())
}

/// What a statement does to its file, table, queue or screen. Where a command can be told in two ways, both.
fn verbs_of(action: &exact::Action) -> Known<&'static [Verb]> {
    Ok(match action {
        exact::Action::Open(_) => &[Verb::Open],
        exact::Action::Close(_) => &[Verb::Close],
        exact::Action::Record(access) => match access.operation {
            Operation::Read { order: ReadOrder::Keyed(_), .. } => &[Verb::Read],
            Operation::Read { order: ReadOrder::Previous, .. } => &[Verb::ReadPrevious],
            Operation::Read { .. } | Operation::Return { .. } => &[Verb::ReadNext],
            Operation::Write { .. } | Operation::Release { .. } => &[Verb::Add],
            Operation::Rewrite { .. } => &[Verb::Update],
            Operation::Delete => &[Verb::Delete],
            Operation::Start { .. } => &[Verb::Position],
        },
        exact::Action::Exec(exec) => match exec.command.split(' ').next().unwrap_or_default() {
            "READ" | "GU" | "GHU" => &[Verb::Read],
            "READQ" | "GET" => &[Verb::Read, Verb::ReadNext],
            "READNEXT" | "GN" | "GNP" | "GHN" | "GHNP" => &[Verb::ReadNext],
            "READPREV" => &[Verb::ReadPrevious],
            "WRITEQ" if has(exec, "REWRITE") => &[Verb::Update],
            "WRITE" | "WRITEQ" | "PUT" | "ISRT" => &[Verb::Add],
            "REWRITE" | "REPL" => &[Verb::Update],
            "DELETE" | "DELETEQ" | "DLET" => &[Verb::Delete],
            "STARTBR" | "RESETBR" => &[Verb::Position],
            "ENDBR" | "UNLOCK" => &[Verb::Close],
            "SEND" => &[Verb::Show],
            "RECEIVE" => &[Verb::Receive],
            _ => return Err(Unknown::Form),
        },
        exact::Action::Call(call) if let exact::Expr::Literal(exact::Literal::Text(name)) = &call.program => {
            match &**name {
                "MQCONN" | "MQOPEN" => &[Verb::Open],
                "MQCLOSE" | "MQDISC" => &[Verb::Close],
                "MQGET" => &[Verb::ReadNext],
                "MQPUT" | "MQPUT1" => &[Verb::Add],
                _ => return Err(Unknown::Form),
            }
        }
        _ => return Err(Unknown::Form),
    })
}

/// One statement can do several things: a query may hold a change, which a cursor makes when it is opened.
fn sql_does(sql: &exact::Sql, cursor: Option<&exact::Sql>, verb: Verb) -> bool {
    use exact::syntax::{Position, Statement};
    use shallflow_model::Operation::{Create, Delete, Update};
    let statement = &sql.tree.statement;
    let opened = cursor.filter(|_| matches!(statement, Statement::Open(_)));
    let changes =
        |operation| opened.into_iter().chain([sql]).flat_map(|sql| &sql.tables).any(|(_, own)| *own == operation);
    match (verb, statement) {
        (Verb::Add, _) => changes(Create),
        (Verb::Update, _) => changes(Update),
        (Verb::Delete, _) => changes(Delete),
        (_, Statement::Fetch { position: Position::Next, .. }) => verb == Verb::ReadNext,
        (_, Statement::Fetch { position: Position::Prior, .. }) => verb == Verb::ReadPrevious,
        (_, Statement::Fetch { position: Position::Outside, .. }) => verb == Verb::Position,
        (Verb::Read, Statement::Change(change)) => !change.returning.is_empty(),
        (Verb::Read, Statement::Query(_) | Statement::Fetch { .. })
        | (Verb::Open, Statement::Open(_))
        | (Verb::Close, Statement::Close(_)) => true,
        _ => false,
    }
}

fn item_of(value: &exact::Expr) -> Option<ItemId> {
    if let exact::Expr::Item(reference) = value { Some(reference.item) } else { None }
}

impl Trial<'_, '_, '_> {
    pub(super) fn judge(&mut self, action: &Action, deed: &Deed, moment: Option<&Moment>) -> Judgement {
        let (derivation, statement) = (self.program.derivation, self.program.action(self.own).ok_or(Unknown::Form)?);
        let routine = |index: u32| &derivation.flow.routines[index as usize];
        let is_named = |step: &Named, index: u32| {
            unless(routine(index).symbol == step.name, || {
                format!("the rule names {}, and the code goes to {}", step.name, routine(index).symbol)
            })
        };
        match (action, moment.ok_or(Unknown::Form)?) {
            // What a step does in the place of its caller is held to its values only.
            (_, Moment::Back) => Err(Unknown::Open),
            (Action::Run(step), Moment::Performs(procedure)) => {
                is_named(step, derivation.routines[procedure.first.index()].first)
            }
            (Action::ContinueWith(step), Moment::Jumped(paragraph)) => {
                is_named(step, derivation.routines[paragraph.index()].landing)
            }
            (Action::Stop(_), Moment::Jumped(paragraph)) => {
                otherwise(routine(derivation.routines[paragraph.index()].landing).body.is_empty())
            }
            (Action::Stop(_), Moment::ParagraphEnded) | (Action::End, Moment::Ended) => Ok(None),
            (Action::ContinueWith(_), Moment::ParagraphEnded) if matches!(statement, exact::Action::Exit(_)) => {
                Err(Unknown::Open)
            }
            (Action::End, Moment::Acted) => {
                otherwise(matches!(cics(statement), Some(("RETURN", exec)) if !has(exec, "TRANSID")))
            }
            (Action::Abort(None), Moment::Acted) => otherwise(abends(statement, self.script)),
            (Action::Abort(_), Moment::Acted) if abends(statement, self.script) => {
                self.handed_over(statement, "ABCODE", &deed.values[0])
            }
            (Action::Report(_), Moment::Acted) => self.reported(statement, deed),
            (Action::Transfer(transfer), Moment::Acted) => self.transferred(transfer, statement),
            (Action::Call { returns, .. }, Moment::Acted) => self.called(*returns, statement, deed),
            (Action::Phrase(phrase), moment) => self.carried_out(phrase, statement, deed, moment),
            (Action::Run(_) | Action::ContinueWith(_) | Action::Stop(_) | Action::End | Action::Abort(_), _) => {
                otherwise(false)
            }
            _ => Err(Unknown::Form),
        }
    }

    fn same(&mut self, what: &str, told: &[u8], found: &[u8]) -> Judgement {
        let state = self.state();
        let trimmed = |text: &[u8]| {
            text.iter().rposition(|byte| ![state.layout.space(), 0].contains(byte)).map_or(0, |last| last + 1)
        };
        unless(told[..trimmed(told)] == found[..trimmed(found)], || {
            format!("the rule gives {} as {what}, and the code {}", state.quoted(told), state.quoted(found))
        })
    }

    /// Whether the world got this value for an option.
    fn handed_over(&mut self, statement: &exact::Action, option: &str, told: &Known<Vec<u8>>) -> Judgement {
        let exact::Action::Exec(exec) = statement else { return Err(Unknown::Form) };
        let at = exec.operands.iter().position(|operand| &*operand.name == option).ok_or(Unknown::Form)?;
        let (script, told) = (self.script, told.as_ref().map_err(|unknown| *unknown)?);
        let judgement = self.same(option, told, script.given.borrow().get(at).ok_or(Unknown::Form)?)?;
        self.unless_held(judgement, exec.operands[at].value.as_ref().filter(|_| !matches!(option, "FROM" | "COMMAREA")))
    }

    /// A name in a variable is known from the whole program, which a run of one paragraph does not see.
    fn unless_held(&self, fault: Option<String>, holder: Option<&exact::Expr>) -> Judgement {
        let derivation = self.program.derivation;
        let field =
            holder.and_then(item_of).and_then(|item| derivation.items.iter().position(|known| *known == Some(item)));
        let is_variable = field.is_some_and(|field| !derivation.constants.overlaps(derivation.storages[field]));
        if fault.is_some() && is_variable { Err(Unknown::Open) } else { Ok(fault) }
    }

    fn reported(&mut self, statement: &exact::Action, deed: &Deed) -> Judgement {
        if cics(statement).is_some() {
            return self.handed_over(statement, "FROM", &deed.values[0]);
        }
        let (page, displayed) = (self.program.layout.page, self.script.displayed.borrow());
        let (told, line) = (deed.values[0].as_ref().map_err(|unknown| *unknown)?, &displayed[deed.shown..]);
        let is_same =
            line.strip_prefix(&page.decode(told)[..]).is_some_and(|rest| matches!(rest, b"" | b"\n" | b"\0" | b"\0\n"));
        let state = self.state();
        unless(is_same, || {
            let line = page.encode(line.strip_suffix(b"\n").unwrap_or(line)).unwrap_or_default();
            format!("the rule reports {}, and the code {}", state.quoted(told), state.quoted(&line))
        })
    }

    fn called(&mut self, returns: bool, statement: &exact::Action, deed: &Deed) -> Judgement {
        let (program, arguments) = deed.values.split_first().ok_or(Unknown::Form)?;
        let exact::Action::Call(call) = statement else {
            let is_right = cics(statement).ok_or(Unknown::Form)?.0 == if returns { "LINK" } else { "XCTL" };
            let area = arguments.first().and_then(|area| self.handed_over(statement, "COMMAREA", area).ok().flatten());
            return if area.is_some() || !is_right {
                Ok(area.or(otherwise(false)?))
            } else {
                self.handed_over(statement, "PROGRAM", program)
            };
        };
        let (script, layout) = (self.script, &self.program.layout);
        let given = script.given.borrow();
        let passed =
            call.arguments.iter().zip(given.iter()).filter(|(argument, _)| **argument != exact::Argument::Omitted);
        for ((argument, found), told) in passed.zip(arguments) {
            if let (
                exact::Argument::Reference(_)
                | exact::Argument::Content(exact::Expr::Item(_) | exact::Expr::Literal(_)),
                Ok(told),
            ) = (argument, told)
                && let Some(fault) = self.same("an argument", told, found)?
            {
                return Ok(Some(fault));
            }
        }
        let told = layout.decoded(program.as_ref().map_err(|unknown| *unknown)?);
        let called = script.called.borrow();
        let fault = unless(told.trim_matches([' ', '\0']) == *called, || {
            format!("the rule calls {}, and the code {called}", told.trim())
        })?;
        self.unless_held(fault, Some(&call.program))
    }

    /// The items whose values a statement gives or takes.
    fn exchanged(&self, statement: &exact::Action) -> Vec<ItemId> {
        let unit = self.program.layout.unit;
        match statement {
            exact::Action::Exec(exec) => {
                let declarations = &unit[self.program.derivation.program].declarations;
                let declared = exec.cursor.into_iter().flat_map(|cursor| &declarations[cursor].1.operands);
                exec.operands.iter().chain(declared).filter_map(|operand| item_of(operand.value.as_ref()?)).collect()
            }
            exact::Action::Record(access) => {
                let file = &unit[access.file];
                let key = |index: usize| file.keys.get(index).map(|key| key.item).or(file.relative_key);
                match &access.operation {
                    Operation::Read { order: ReadOrder::Keyed(index), into } => {
                        key(*index).into_iter().chain(into.iter().map(|into| into.item)).collect()
                    }
                    Operation::Read { into, .. } | Operation::Return { into } => {
                        into.iter().map(|into| into.item).collect()
                    }
                    Operation::Write { record, from, .. }
                    | Operation::Rewrite { record, from }
                    | Operation::Release { record, from } => from.iter().filter_map(item_of).chain([*record]).collect(),
                    Operation::Delete => Vec::from_iter(key(0)),
                    Operation::Start { item, .. } => vec![*item],
                }
            }
            exact::Action::Call(call) => {
                let item = |argument: &exact::Argument| match argument {
                    exact::Argument::Reference(reference) => Some(reference.item),
                    exact::Argument::Content(value) | exact::Argument::Value(value) => item_of(value),
                    exact::Argument::Omitted => None,
                };
                call.arguments.iter().filter_map(item).collect()
            }
            exact::Action::Accept { into, .. } => vec![into.item],
            _ => Vec::new(),
        }
    }

    fn exchanges<'e>(&self, statement: &exact::Action, values: impl IntoIterator<Item = &'e Expr>) -> Judgement {
        let (items, layout) = (self.exchanged(statement), &self.program.layout);
        let is_named = |item: ItemId| layout.unit.ancestry(item).any(|group| items.contains(&group));
        let stray = values
            .into_iter()
            .filter_map(Expr::field)
            .find(|field| layout.item(field).is_ok_and(|item| !is_named(item)));
        Ok(stray.map(|field| format!("the rule names {}, which the statement neither gives nor takes", field.name)))
    }

    fn transferred(&mut self, transfer: &Transfer, statement: &exact::Action) -> Judgement {
        let (unit, name) = (self.program.layout.unit, &transfer.resource.name);
        let of_sql = match statement {
            exact::Action::Exec(exec) if let Some(sql) = exec.sql() => {
                let declared =
                    exec.cursor.and_then(|cursor| unit[self.program.derivation.program].declarations[cursor].1.sql());
                Some(sql_does(sql, declared, transfer.verb))
            }
            _ => None,
        };
        if !of_sql.map_or_else(|| verbs_of(statement).map(|verbs| verbs.contains(&transfer.verb)), Ok)? {
            return otherwise(false);
        }
        let is_file = |file: exact::FileId| match &unit[file].assign {
            exact::Assign::Name(assigned) => {
                unit[file].assign_word.as_ref().unwrap_or(assigned).trim().ends_with(&**name)
            }
            exact::Assign::Item(_) => true,
        };
        let is_right = match statement {
            _ if name.is_empty() => true,
            exact::Action::Record(access) => is_file(access.file),
            exact::Action::Open(files) => files.iter().any(|(file, _)| is_file(*file)),
            exact::Action::Close(files) => files.iter().any(|(file, _)| is_file(*file)),
            exact::Action::Exec(exec) if exec.system == System::Cics => {
                let options = ["FILE", "DATASET", "QUEUE", "QNAME", "MAP", "CONTAINER"];
                let at =
                    exec.operands.iter().position(|operand| options.contains(&&*operand.name)).ok_or(Unknown::Form)?;
                let found = self.program.layout.decoded(self.script.given.borrow().get(at).ok_or(Unknown::Form)?);
                let fault = otherwise(found.trim().eq_ignore_ascii_case(name))?;
                self.unless_held(fault, exec.operands[at].value.as_ref())?.is_none()
            }
            exact::Action::Exec(exec) => {
                let declared = exec.cursor.map(|cursor| &unit[self.program.derivation.program].declarations[cursor].1);
                // A statement that is prepared at run time names its table elsewhere.
                declared
                    .into_iter()
                    .chain([&**exec])
                    .any(|exec| exec.text.to_uppercase().contains(&**name))
                    .then_some(())
                    .ok_or(Unknown::Open)?;
                true
            }
            _ => true,
        };
        if !is_right {
            return Ok(Some(format!("the rule names {name}, and the code works on something else")));
        }
        self.exchanges(statement, transfer.content.iter().chain(&transfer.selection).flat_map(Phrase::values))
    }

    fn carried_out(&mut self, phrase: &Phrase, statement: &exact::Action, deed: &Deed, moment: &Moment) -> Judgement {
        let command = if let exact::Action::Exec(exec) = statement {
            Some((&*exec.command, has(exec, "ROLLBACK")))
        } else {
            None
        };
        match (&phrase.form, cics(statement), moment) {
            (Form::Common(form @ (Common::Commit | Common::Rollback)), ..) => {
                let undoes = match command.ok_or(Unknown::Form)? {
                    ("ROLLBACK" | "ROLB" | "ROLL", _) | (_, true) => true,
                    ("COMMIT" | "SYNCPOINT" | "CHKP" | "SYMCHKP", _) => false,
                    _ => return Err(Unknown::Form),
                };
                otherwise(undoes == (*form == Common::Rollback))
            }
            (Form::Cobol(form @ (Cobol::AwaitInput | Cobol::HandOver | Cobol::Start)), Some((verb, _)), _) => {
                match if *form == Cobol::Start { matches!(verb, "START" | "RUN") } else { verb == "RETURN" } {
                    true => self.handed_over(statement, "TRANSID", deed.values.first().ok_or(Unknown::Form)?),
                    false => otherwise(false),
                }
            }
            (
                Form::Cobol(
                    Cobol::TakeInput
                    | Cobol::Retrieve
                    | Cobol::TakeNextNumber
                    | Cobol::TakeCurrentNumber
                    | Cobol::TakeTime
                    | Cobol::AskCics,
                ),
                _,
                Moment::Acted,
            ) => self.exchanges(statement, phrase.values()),
            (Form::Cobol(Cobol::NextPass), ..) => otherwise(matches!(moment, Moment::TurnEnds(_))),
            (Form::Cobol(Cobol::LeaveLoops), ..) => otherwise(*statement == exact::Action::NextSentence),
            (Form::Cobol(Cobol::StopRepeating), ..) => {
                otherwise(*statement == exact::Action::Exit(exact::Exit::Perform))
            }
            _ => Err(Unknown::Form),
        }
    }
}
