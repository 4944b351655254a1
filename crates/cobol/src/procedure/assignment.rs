//! MOVE, SET, INITIALIZE, ACCEPT and DISPLAY.

use shallflow_analysis::ir::Act;
use shallflow_model::{Action, Expr, FieldType, Literal, Operator, Outcome, Plumbing};

use super::outcome::{Handler, outcome};
use super::{Body, Parser, storages};
use crate::cursor::keyword;
use crate::literal::fitted;
use crate::picture::Usage;

impl Parser<'_, '_> {
    pub(super) fn move_statement(&mut self, body: &mut Body) -> Option<()> {
        let is_corresponding = self.cursor.eat_any(&["CORR", "CORRESPONDING"]).is_some();
        let value = self.operand()?;
        self.cursor.expect("TO")?;
        let targets = self
            .operands()
            .filter(|targets| !targets.is_empty() && targets.iter().all(|target| target.field().is_some()))?;
        for target in targets {
            let pairs = if is_corresponding { self.corresponding(&target, &value) } else { Vec::new() };
            if pairs.is_empty() {
                self.assign(target, value.clone(), body);
            }
            pairs.into_iter().for_each(|(target, value)| self.assign(target, value, body));
        }
        Some(())
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr, body: &mut Body) {
        let data_type = match &target {
            Expr::Slice(_) => FieldType::Formatted,
            whole => whole.field().map_or(FieldType::Untyped, |field| field.data_type),
        };
        let value = match (value, data_type) {
            (Expr::Literal(literal), _) => Expr::Literal(fitted(literal, data_type)),
            (value, FieldType::Number(digits)) if value.digits().is_some() || value.field().is_none() => {
                value.stored_in(digits, false)
            }
            (value, _) => value,
        };
        let text = match (&target, value.literal()) {
            (Expr::Field(field), Some(Literal::Text(text))) if text.len() <= 64 => Some((field.storage, text.clone())),
            _ => None,
        };
        let action = match self.symbols.state_for(&target, &value) {
            Some(state) => Action::Mark { target, state },
            None => Action::Set { target, value },
        };
        self.act(Act::new(action), body);
        self.moved.drain(..self.moved.len().saturating_sub(8));
        self.moved.extend(text);
    }

    /// The items of two groups that have the same names, each as target and source.
    pub(super) fn corresponding(&mut self, target: &Expr, source: &Expr) -> Vec<(Expr, Expr)> {
        let (Expr::Field(target), Expr::Field(source)) = (target, source) else { return Vec::new() };
        let data = &self.symbols.data;
        let takes_part = |id: &u32| {
            let item = &data.items[*id as usize];
            !item.name.is_empty() && item.takes_space() && item.occurs.is_none() && item.redefines.is_none()
        };
        let (mut pairs, mut pending) = (Vec::new(), vec![(target.id, source.id)]);
        while let Some((target, source)) = pending.pop() {
            for child in data.children(source).filter(takes_part) {
                let item = &data.items[child as usize];
                match data
                    .named(item.name)
                    .filter(takes_part)
                    .find(|other| data.items[*other as usize].parent == Some(target))
                {
                    Some(other) if item.is_group && data.items[other as usize].is_group => pending.push((other, child)),
                    Some(other) => pairs.push((child, other)),
                    None => {}
                }
            }
        }
        pairs.sort_unstable();
        let mut field = |id: u32| Expr::Field(self.symbols.field(id));
        pairs.into_iter().map(|(source, target)| (field(target), field(source))).collect()
    }

    pub(super) fn set(&mut self, body: &mut Body) -> Option<()> {
        let start = self.cursor.at;
        if matches!(self.cursor.word(), "ADDRESS" | "ENVIRONMENT") {
            let tokens = self.skip_operands();
            self.opaque(Action::phrase("set up an address or a setting", []), tokens, Some(Plumbing::RunTime), body);
            return Some(());
        }
        let mut targets = Vec::new();
        while self.is_name_ahead() {
            let id = self.item()?;
            let state = self.symbols.data.items[id as usize].is_condition().then(|| self.symbols.state(id));
            let (field, state) =
                state.map_or_else(|| (self.symbols.field(id), None), |(field, state)| (field, Some(state)));
            targets.push((self.subscripted(Expr::Field(field))?, state));
        }
        let way = self.cursor.eat_any(&["TO", "UP", "DOWN"])?;
        self.cursor.eat("BY");
        if self.cursor.eat("ENTRY") {
            self.skip_operands();
            self.opaque(
                Action::phrase("set up an address", []),
                self.cursor.since(start),
                Some(Plumbing::RunTime),
                body,
            );
            return Some(());
        }
        let value = match self.cursor.eat_any(&["TRUE", "ON", "FALSE", "OFF"]) {
            Some(word) => Expr::Literal(Literal::Boolean(matches!(word, "TRUE" | "ON"))),
            None => self.expression()?,
        };
        for (target, state) in targets {
            let action = match (way, state) {
                ("TO", Some(state)) if value.literal() == Some(&Literal::Boolean(true)) => {
                    Action::Mark { target, state }
                }
                ("TO", Some(state)) => {
                    let off = self.symbols.data.items[state.id as usize].false_value.clone();
                    Action::Set {
                        target,
                        value: off
                            .map_or_else(|| Expr::phrase(format!("other than {}", state.words), []), Expr::Literal),
                    }
                }
                ("TO", None) => Action::Set { target, value: value.clone() },
                _ => {
                    let operator = if way == "UP" { Operator::Add } else { Operator::Subtract };
                    let result = Expr::binary(operator, target.clone(), value.clone());
                    Action::Adjust { target, operator, amount: value.clone(), result }
                }
            };
            let is_index = action
                .target()
                .and_then(Expr::field)
                .is_some_and(|field| self.symbols.data.items[field.id as usize].usage == Usage::Index);
            self.act(Act { plumbing: is_index.then_some(Plumbing::Initialisation), ..Act::new(action) }, body);
        }
        // `SET A TO ON B TO OFF`.
        if self.is_name_ahead() { self.nested(|parser| parser.set(body)) } else { Some(()) }
    }

    pub(super) fn initialize(&mut self, body: &mut Body) -> Option<()> {
        let mut targets = Vec::new();
        while self.is_name_ahead() {
            targets.push(self.identifier()?);
        }
        let replaces = self.skip_operands().iter().any(|token| keyword(token) == "BY" || keyword(token) == "VALUE");
        for target in targets {
            let action = match target.digits() {
                _ if replaces => Action::Set { target, value: Expr::phrase("its starting values", []) },
                Some(_) => Action::Set { target, value: Expr::number("0") },
                None => Action::Clear(target),
            };
            self.act(Act { plumbing: replaces.then_some(Plumbing::Initialisation), ..Act::new(action) }, body);
        }
        Some(())
    }

    pub(super) fn accept(&mut self, body: &mut Body) -> Option<()> {
        let target = if self.cursor.eat("OMITTED") { None } else { Some(self.identifier()?) };
        let source = if self.cursor.eat("FROM") { self.cursor.word() } else { "" };
        self.skip_screen_options();
        let words = match source {
            "DATE" => "the system date",
            "DAY" => "the system date (year and day)",
            "DAY-OF-WEEK" => "the system date's day of the week",
            "TIME" => "the system time",
            "COMMAND-LINE" | "ARGUMENT-VALUE" => "what is given on the command line",
            "ARGUMENT-NUMBER" => "the number of arguments",
            "ENVIRONMENT" | "ENVIRONMENT-VALUE" => "a setting of the environment",
            _ => "",
        };
        match (target, words) {
            (Some(target), "") => self.act(
                Act { writes: self.screen_fields(&target), ..Act::new(Action::phrase("take {} as input", [target])) },
                body,
            ),
            (Some(target), words) => self.act(Act::new(Action::Set { target, value: Expr::phrase(words, []) }), body),
            (None, _) => {}
        }
        self.finish("END-ACCEPT", &[Handler::Exception], |_| outcome(&"input".into(), Outcome::Failure), body);
        Some(())
    }

    /// What accepting `target` changes: itself and, for a screen, every field that its entries name.
    fn screen_fields(&self, target: &Expr) -> Vec<shallflow_model::Storage> {
        let (data, mut writes) = (&self.symbols.data, storages([target]));
        for field in target.field().into_iter() {
            let entries = &data.items[field.id as usize..data.items[field.id as usize].end as usize];
            let bound = entries.iter().filter_map(|entry| data.find(entry.receives?, &[]));
            writes.extend(bound.map(|id| data.items[id as usize].storage));
        }
        writes
    }

    /// Positions, colours and the like, which may hold words that elsewhere end a statement.
    fn skip_screen_options(&mut self) {
        self.cursor.eat_all(&["EXCEPTION", "STATUS"]);
        self.skip_operands();
    }

    pub(super) fn display(&mut self, body: &mut Body) -> Option<()> {
        const OPTIONS: [&str; 6] = ["COL", "COLUMN", "POSITION", "ERASE", "FOREGROUND-COLOR", "BACKGROUND-COLOR"];
        self.cursor.skip(&["NAMED", "CHANGED"]);
        self.cursor.bracketed();
        let mut parts = Vec::new();
        while self.is_operand_ahead()
            && !(OPTIONS.contains(&self.cursor.word()) && self.symbols.data.named(self.cursor.word()).next().is_none())
        {
            parts.push(self.operand()?);
        }
        self.skip_screen_options();
        if !parts.is_empty() {
            let message = if parts.len() == 1 { parts.remove(0) } else { Expr::Concat(parts.into()) };
            self.act(Act::new(Action::Report(message)), body);
        }
        self.cursor.eat("END-DISPLAY");
        Some(())
    }
}
