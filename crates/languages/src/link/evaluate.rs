//! The values of terms. Within one function, a variable holds what was last assigned to it.

use rustc_hash::FxHashMap;
use shallflow_model::Literal;

use super::calls::Argument;
use super::cells::{CellId, ScopeId, Value, Values, add_all};
use super::library::{key_of, position_key};
use super::names::Meaning;
use super::{Found, Linker};
use crate::syntax::{Binary, Case, Form, Span, Symbol, Term};

/// Where the evaluation of one scope stands.
#[derive(Default)]
pub struct Walk {
    pub scope: ScopeId,
    /// What is known to be in some cells at this point.
    pub held: FxHashMap<CellId, Values>,
    pub branches: u32,
    pub loops: u32,
    /// The alias that is being expanded, which does not mean itself.
    pub hidden: Option<CellId>,
    pub aliases: usize,
    /// The scope whose annotation is being read.
    pub annotated: Option<ScopeId>,
}

impl<'a> Linker<'a> {
    pub(super) fn evaluate_scope(&mut self, scope: ScopeId) {
        let home = self.home(scope);
        self.walk.scope = scope;
        self.walk.held.clear();
        self.found[scope as usize] = Found::default();
        for parameter in home.scope.function().into_iter().flat_map(|function| &function.parameters) {
            let mut values = self.evaluate(&parameter.default);
            if let (Form::Name(name), cell) = (&parameter.pattern.form, self.parameter_cell(scope, parameter)) {
                self.cells.write(cell, &values);
                // What is assigned to it later is not what it was given.
                if home.file.reassigned.contains(&Symbol::of(name)) && !home.file.dialect.is_typed {
                    let given = self.read(cell);
                    self.walk.held.insert(cell, given);
                }
            } else {
                let cell = self.parameter_cell(scope, parameter);
                add_all(&mut values, self.cells.read(cell));
                parameter.declared.iter().for_each(|declared| values = self.annotated(scope, declared));
                self.bind(&parameter.pattern, &values, true);
            }
        }
        self.evaluate(&home.scope.body);
    }

    /// Has the current scope evaluated once more at the end. Returns false when this is the end.
    fn postpone(&mut self) -> bool {
        self.postponed.as_mut().map(|scopes| scopes.push(self.walk.scope)).is_some()
    }

    pub(super) fn here(&mut self) -> &mut Found<'a> {
        &mut self.found[self.walk.scope as usize]
    }

    pub(super) fn is_typed(&self) -> bool {
        self.home(self.walk.scope).file.dialect.is_typed
    }

    /// Notes what a cell holds from here on. In a branch it may also still hold what it did.
    pub(super) fn hold(&mut self, cell: CellId, values: &[Value], replaces: bool) {
        match self.walk.held.get_mut(&cell) {
            Some(held) if !replaces || self.walk.branches > 0 => add_all(held, values),
            None if self.walk.branches > 0 => {}
            _ => _ = self.walk.held.insert(cell, values.to_vec()),
        }
    }

    pub(super) fn variable_values(&mut self, cell: CellId) -> Values {
        let may_have_changed = |linker: &Self| {
            let (home, variable) = linker.variable(cell);
            linker.walk.loops > 0
                && !home.file.dialect.is_typed
                && home.file.reassigned.contains(&Symbol::of(&variable.name))
        };
        match self.walk.held.get(&cell) {
            Some(held) if !may_have_changed(self) => held.clone(),
            _ => self.read(cell),
        }
    }

    fn literal(&self, literal: &Literal) -> Option<Value> {
        Some(match literal {
            Literal::Boolean(_) => Value::BOOLEAN,
            Literal::Text(_) if self.is_typed() => Value::TEXT,
            Literal::Number(digits) if self.is_typed() => {
                Value::Foreign(Symbol::of(if digits.contains('.') { "double" } else { "int" }))
            }
            _ => Value::Key(literal_key(literal)?),
        })
    }

    /// The values of a name or a member that is not being called.
    fn used(&mut self, mut values: Values, term: &'a Term) -> Values {
        self.note_constants(&mut values, term.span);
        if !values.iter().any(|value| value.function().is_some()) {
            return values;
        }
        let function =
            |linker: &Self, value: &Value| value.function().and_then(|scope| linker.home(scope).scope.function());
        let (properties, mut values): (Values, Values) =
            values.into_iter().partition(|value| function(self, value).is_some_and(|function| function.is_property));
        // A field may have the name of a method, and Ruby has no other way to mean the field.
        let sends_messages = self.family.has_implicit_this && !self.is_typed();
        if sends_messages || self.is_typed() && values.iter().any(|value| value.function().is_none()) {
            values.retain(|value| function(self, value).is_none_or(|function| !function.is_method));
        }
        let is_named = |scope: &ScopeId| self.home(*scope).scope.short_name() == term.last_name();
        let mentioned: Vec<ScopeId> = values.iter().filter_map(|value| value.function()).filter(is_named).collect();
        self.here().mentions.extend(mentioned);
        add_all(&mut values, &self.use_properties(&properties, term, 0));
        values
    }

    pub(super) fn note_constants(&mut self, values: &mut Values, span: Span) {
        while let Some(position) = values.iter().position(|value| matches!(value, Value::Constant(_))) {
            let Value::Constant(cell) = values.remove(position) else { continue };
            self.here().constants.push((span, cell));
            if values.is_empty() {
                let constant = self.variable(cell).1;
                values.extend(constant.literal.as_ref().and_then(|literal| self.literal(literal)));
                values.extend((!constant.choices.is_empty()).then_some(Value::FOREIGN));
            }
        }
    }

    /// The class that `this` is an object of, and whether the code around is static.
    pub(super) fn this(&mut self) -> Values {
        let mut next = Some(self.walk.scope);
        while let Some(scope) = next {
            let home = self.home(scope);
            match (home.scope.function(), self.class_of(scope)) {
                (Some(function), Some(class)) => {
                    return vec![if function.is_static { Value::Class(class) } else { Value::Typed(class) }];
                }
                (Some(function), None) if function.has_own_this => return self.read(home.result + 1),
                (None, _) if home.scope.class().is_some() => {
                    return vec![Value::Typed(self.hierarchy.canonical(scope))];
                }
                _ => next = self.parent(scope),
            }
        }
        Values::new()
    }

    /// The members of the bases of the class around this point.
    pub(super) fn inherited(&mut self, name: Symbol) -> Values {
        let this = self.this();
        this.first().and_then(|this| self.class_member(*this, name, 1)).unwrap_or(vec![Value::FOREIGN])
    }

    pub(super) fn members_of(&mut self, owners: &[Value], name: &str) -> Values {
        let mut values = Values::new();
        for &owner in owners {
            let found = self.member(owner, name).unwrap_or_else(|| vec![Value::FOREIGN]);
            add_all(&mut values, &found);
        }
        values
    }

    pub(super) fn key(&mut self, index: &'a Term) -> Values {
        match &index.form {
            Form::Literal(literal) => Vec::from_iter(literal_key(literal).map(Value::Key)),
            _ => self.evaluate(index),
        }
    }

    fn branching<T>(&mut self, is_loop: bool, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.walk.branches += 1;
        self.walk.loops += u32::from(is_loop);
        let result = evaluate(self);
        self.walk.branches -= 1;
        self.walk.loops -= u32::from(is_loop);
        result
    }

    fn cases(&mut self, subject: &[Value], cases: &'a [Case]) -> Values {
        let mut values = Values::new();
        for case in cases {
            case.patterns.iter().for_each(|pattern| self.bind_matched(pattern, subject));
            self.evaluate(&case.guard);
            add_all(&mut values, &self.branching(false, |linker| linker.evaluate(&case.body)));
        }
        values
    }

    pub(super) fn evaluate(&mut self, term: &'a Term) -> Values {
        let (scope, at) = (self.walk.scope, term.span.start);
        let home = self.home(scope);
        match &term.form {
            Form::Nothing | Form::Super | Form::Break(_) | Form::Continue(_) | Form::GoTo(_) => Values::new(),
            Form::Literal(literal) => Vec::from_iter(self.literal(literal)),
            Form::This => self.this(),
            Form::Name(name) => {
                let values = match self.meaning(scope, name, at) {
                    Some(Meaning::Variable(cell)) => self.variable_values(cell),
                    Some(Meaning::Member(class)) => {
                        self.class_member(Value::Typed(class), Symbol::of(name), 0).unwrap_or_default()
                    }
                    Some(Meaning::Values(values)) => values,
                    None => vec![Value::FOREIGN],
                };
                self.used(values, term)
            }
            Form::Member(base, name) => {
                let values = match base.form {
                    Form::Super => self.inherited(Symbol::of(name)),
                    _ => {
                        let owners = self.evaluate(base);
                        self.members_of(&owners, name)
                    }
                };
                self.used(values, term)
            }
            Form::Index(base, index) => {
                let (holders, keys) = (self.evaluate(base), self.key(index));
                self.indexed(&holders, &keys)
            }
            Form::Slice(base, range) => self.sliced(base, range),
            Form::Unwrap(inner) => {
                let holders = self.evaluate(inner);
                self.entries(&holders, None)
            }
            Form::Call(callee, arguments) => self.call(term, callee, arguments),
            Form::New(class, arguments) => self.create(term, class, arguments),
            Form::Decorate(decorator, target) => self.decorate(decorator, target),
            Form::Named(_, inner) | Form::Spread(inner) | Form::Labelled(_, inner) => self.evaluate(inner),
            Form::List(items) => self.list(term, items),
            Form::Map(pairs) => self.map(term, pairs),
            Form::Binary(operator, left, right) => {
                let (mut values, others) = (self.evaluate(left), self.evaluate(right));
                match operator {
                    Binary::Compare(_) | Binary::In => return vec![Value::BOOLEAN],
                    Binary::And => return others,
                    Binary::Or | Binary::Fallback => add_all(&mut values, &others),
                    _ if others == [Value::TEXT] => return others,
                    _ => values
                        .iter_mut()
                        .filter(|value| matches!(value, Value::Key(_)))
                        .for_each(|value| *value = Value::FOREIGN),
                }
                values
            }
            Form::Cast(declared, inner) => {
                let (values, typed) = (self.evaluate(inner), self.annotated(scope, declared));
                let is_lost = typed.is_empty() && !matches!(declared.name(), "any" | "Object")
                    || values.iter().any(|value| value.function().is_some());
                if is_lost { values } else { typed }
            }
            Form::Is(inner, declared) => {
                self.evaluate(inner);
                self.narrow(inner, declared);
                vec![Value::BOOLEAN]
            }
            Form::Matches(value, pattern) => {
                let values = self.evaluate(value);
                self.bind_matched(pattern, &values);
                vec![Value::BOOLEAN]
            }
            Form::Definition(definition) => {
                let (definition, name) = (home.module + *definition as ScopeId, &home.file.scopes[*definition].name);
                let values = vec![self.value_of(definition)];
                // In Python, a second `def` of a name replaces the first.
                if let Some(cell) =
                    self.own_variable(scope, Symbol::of(name)).filter(|cell| self.walk.held.contains_key(cell))
                {
                    self.hold(cell, &values, true);
                }
                values
            }
            Form::Import(import) => self.read(self.imports[home.first_import + import].cell),
            Form::Handler(trigger, inner) => {
                let values = self.evaluate(inner);
                self.here()
                    .handlers
                    .extend(values.iter().filter_map(|value| value.function()).map(|handler| (handler, &**trigger)));
                values
            }
            Form::Assign(target, operator, value) => {
                let mut values = self.evaluate(value);
                if operator.is_some() {
                    add_all(&mut values, &self.evaluate(target));
                    values.retain(|value| !matches!(value, Value::Key(_)));
                }
                self.bind(target, &values, false);
                values
            }
            Form::Declare(pattern, declared, value) => {
                let mut values = self.evaluate(value);
                let typed = declared.as_ref().map(|declared| self.annotated(scope, declared)).unwrap_or_default();
                values.retain(|value| typed.is_empty() || !home.file.dialect.is_typed || value.function().is_some());
                add_all(&mut values, &typed);
                self.bind(pattern, &values, true);
                values
            }
            Form::Block(statements) => statements.iter().fold(Values::new(), |_, statement| self.evaluate(statement)),
            Form::If(arms) => arms.iter().fold(Values::new(), |mut values, arm| {
                self.evaluate(&arm.condition);
                add_all(&mut values, &self.branching(false, |linker| linker.evaluate(&arm.body)));
                values
            }),
            Form::Switch(subject, cases) => {
                let subject = self.evaluate(subject);
                self.cases(&subject, cases)
            }
            Form::While(parts, _) => {
                self.branching(true, |linker| parts.iter().fold(Values::new(), |_, part| linker.evaluate(part)))
            }
            Form::Each(parts) => {
                let [item, collection, body] = &**parts;
                let items = self.iterate(collection);
                self.bind(item, &items, true);
                self.branching(true, |linker| linker.evaluate(body))
            }
            Form::Try(body, handlers, last) => {
                let mut values = self.branching(false, |linker| linker.evaluate(body));
                add_all(&mut values, &self.cases(&[], handlers));
                self.evaluate(last);
                values
            }
            Form::Return(value) => {
                let values = self.evaluate(value);
                self.give_context(home.result, &values);
                self.cells.write(home.result, &values);
                Values::new()
            }
            Form::Yield(value) => {
                let values = self.evaluate(value);
                let yielded = if matches!(value.form, Form::Spread(_)) { self.entries(&values, None) } else { values };
                if !self.family.has_implicit_this {
                    let generator = self.holder_of(scope, home.scope.span.start + 1, &yielded);
                    self.cells.write(home.result, &[generator]);
                }
                Values::new()
            }
            Form::Raise(error) => {
                // Python makes an object of a class that is raised.
                let classes: Values =
                    self.evaluate(error).into_iter().filter(|value| matches!(value, Value::Class(_))).collect();
                if !classes.is_empty() {
                    self.call_values(error, error, &classes, &[]);
                }
                Values::new()
            }
            Form::Template(_) | Form::Not(_) | Form::Range(..) | Form::Other(_) => {
                term.each_part(&mut |part| _ = self.evaluate(part));
                match term.form {
                    Form::Template(_) => vec![Value::TEXT],
                    Form::Not(_) => vec![Value::BOOLEAN],
                    Form::Range(..) => vec![Value::FOREIGN],
                    _ => Values::new(),
                }
            }
        }
    }

    fn indexed(&mut self, holders: &[Value], keys: &[Value]) -> Values {
        let keys: Option<Vec<Symbol>> = keys.iter().map(|key| key_of(&[*key])).collect();
        match keys {
            // A key that is passed in may not have arrived yet, so an unknown one waits until nothing else moves.
            Some(keys) if !keys.is_empty() || !self.is_typed() && self.postpone() => {
                keys.into_iter().fold(Values::new(), |mut values, key| {
                    add_all(&mut values, &self.entries(holders, Some(key)));
                    values
                })
            }
            _ => self.entries(holders, None),
        }
    }

    fn sliced(&mut self, base: &'a Term, range: &'a Term) -> Values {
        let values = self.evaluate(base);
        let Form::Range(from, to, _) = &range.form else { return values };
        let [from, to] = [from, to].map(|end| {
            key_of(&self.key(end)).and_then(|key| (0..).map_while(position_key).position(|other| other == key))
        });
        let Some(from @ 1..) = from.filter(|_| !self.is_typed()) else { return values };
        let kept = (from..to.unwrap_or(usize::MAX)).map_while(position_key);
        let entries: Vec<Values> = kept.map(|key| self.entries(&values, Some(key))).collect();
        vec![self.tuple_of(self.walk.scope, range.span.start, &entries)]
    }

    fn list(&mut self, term: &'a Term, items: &'a [Term]) -> Values {
        // Its end, unlike its start, is not shared with a list that is its first item.
        let (holder, mut is_in_step) = (self.holder(self.walk.scope, term.span.end), true);
        for (position, item) in items.iter().enumerate() {
            let mut values = self.evaluate(item);
            if let Form::Spread(inner) = &item.form {
                is_in_step = false;
                values = if matches!(inner.form, Form::Each(_)) { values } else { self.entries(&values, None) };
            }
            self.store(holder, position_key(position).filter(|_| is_in_step), &values);
        }
        vec![holder]
    }

    fn map(&mut self, term: &'a Term, pairs: &'a [(Term, Term)]) -> Values {
        let mut made = vec![self.holder(self.walk.scope, term.span.start)];
        for (key, value) in pairs {
            let (key, values) = (key_of(&self.key(key)), self.evaluate(value));
            if matches!(value.form, Form::Spread(_)) {
                add_all(&mut made, &values);
            } else {
                self.store(made[0], key, &values);
                self.attach(&values, &made[..1]);
            }
        }
        made
    }

    /// Python asks an object for its items.
    fn iterate(&mut self, collection: &'a Term) -> Values {
        let mut values = self.evaluate(collection);
        for step in ["__iter__", "__next__"].into_iter().filter(|_| self.family.constructor == "__init__") {
            let (objects, others): (Values, Values) =
                values.into_iter().partition(|value| matches!(value, Value::Instance(_) | Value::Typed(_)));
            let methods: Values =
                self.members_of(&objects, step).into_iter().filter(|value| value.function().is_some()).collect();
            let results = if methods.is_empty() {
                methods
            } else {
                self.call_values(collection, collection, &methods, &[] as &[Argument])
            };
            values = match step {
                "__next__" => return [self.entries(&others, None), results].concat(),
                _ => [others, results].concat(),
            };
        }
        self.entries(&values, None)
    }
}

/// A number is not the same key as its digits in quotes.
fn literal_key(literal: &Literal) -> Option<Symbol> {
    match literal {
        Literal::Number(digits) if digits.starts_with('-') => None,
        Literal::Number(digits) => Some(Symbol::of(digits)),
        Literal::Text(text) if text.starts_with(|letter: char| letter.is_ascii_digit()) => {
            Some(Symbol(!Symbol::of(text).0))
        }
        Literal::Text(text) => Some(Symbol::of(text)),
        _ => None,
    }
}
