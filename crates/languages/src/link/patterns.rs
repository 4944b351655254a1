//! Assignments and patterns: where values go.

use super::Linker;
use super::calls::Argument;
use super::cells::{Value, Values, add_all};
use super::library::{key_of, position_key};
use super::names::Meaning;
use crate::literals::is_capitalised;
use crate::syntax::{Binary, Form, Symbol, Term, Type};

impl<'a> Linker<'a> {
    /// A pattern of a `match` or a `switch`, in which a name may also be a constant.
    pub(super) fn bind_matched(&mut self, pattern: &'a Term, values: &[Value]) {
        let is_own = |name: &str| self.own_variable(self.walk.scope, Symbol::of(name)).is_some();
        match &pattern.form {
            Form::Name(name) if !is_capitalised(name) && is_own(name) && self.family.has_explicit_receiver => {
                self.bind(pattern, values, true)
            }
            // Java's cases name the constants of an enum without their class.
            Form::Name(name) if self.meaning(self.walk.scope, name, u32::MAX).is_none() => {
                let mut members = self.members_of(values, name);
                self.note_constants(&mut members, pattern.span);
            }
            Form::Other(choices) => choices.iter().for_each(|choice| self.bind_matched(choice, values)),
            Form::Is(..) | Form::List(_) | Form::Map(_) => self.bind(pattern, values, true),
            Form::Call(_, _) | Form::New(..)
                if self.family.has_explicit_receiver && is_capitalised(pattern.last_name()) =>
            {
                self.bind(pattern, values, true);
            }
            _ => _ = self.evaluate(pattern),
        }
    }

    /// Gives `values` to the names, members and entries of a pattern.
    pub(super) fn bind(&mut self, pattern: &'a Term, values: &[Value], declares: bool) {
        let scope = self.walk.scope;
        match &pattern.form {
            Form::Name(name) => self.bind_name(pattern, name, values, declares),
            Form::Member(base, name) if !declares || self.family.overloads => {
                let owners = self.evaluate(base);
                self.attach(values, &owners);
                if self.family.has_implicit_this
                    && !self.is_typed()
                    && !pattern.span.of(&self.home(scope).file.text).starts_with('@')
                {
                    let mut setters = self.members_of(&owners, &format!("{name}="));
                    setters.retain(|setter| setter.function().is_some());
                    if !setters.is_empty() {
                        self.call_values(pattern, pattern, &setters, &[Argument::of(values.to_vec())]);
                    }
                }
                owners.iter().for_each(|owner| self.set_member(*owner, name, pattern, values));
            }
            Form::Index(base, index) => {
                let (holders, keys) = (self.evaluate(base), self.key(index));
                for &holder in holders.iter().filter(|holder| matches!(holder, Value::Holder(_))) {
                    self.store(holder, key_of(&keys), values);
                    if let Some(key) = key_of(&keys) {
                        let cell = self.slot(holder, key);
                        self.hold(cell, values, holders.len() == 1);
                    }
                }
            }
            Form::List(parts) => {
                let rest = parts.iter().position(|part| matches!(part.form, Form::Spread(_)));
                for (position, part) in parts.iter().enumerate() {
                    let entries = match rest {
                        Some(rest) if position >= rest => {
                            self.after_spread(part, values, position, parts.len() - position - 1, position == rest)
                        }
                        _ => self.at_position(values, position),
                    };
                    self.bind(part, &entries, declares);
                }
            }
            Form::Map(pairs) => {
                for (key, part) in pairs {
                    let members = key.as_text().map_or(values.to_vec(), |name| self.members_of(values, name));
                    self.bind(part, &members, declares);
                }
            }
            Form::Call(variant, parts) => {
                let variants: Values =
                    self.evaluate(variant).into_iter().filter(|value| value.class().is_some()).collect();
                for (position, part) in parts.iter().enumerate() {
                    let content = match variant.last_name() {
                        "Err" => Values::new(),
                        _ if variants.is_empty() => self.entries(values, None),
                        _ => self.members_of(&variants, &position.to_string()),
                    };
                    self.bind(part, &content, declares);
                }
            }
            Form::New(class, parts) => {
                let objects = self.type_values(scope, class, 0);
                for part in parts {
                    if let Form::Named(name, inner) = &part.form {
                        let mut members = self.members_of(&objects, name);
                        members.retain(|member| member.function().is_none());
                        self.bind(inner, &members, declares);
                    }
                }
            }
            Form::Is(inner, declared) => {
                let typed = self.annotated(scope, declared);
                self.bind(inner, if typed.is_empty() { values } else { &typed }, declares);
            }
            Form::Binary(Binary::Fallback, inner, default) => {
                let mut all = self.evaluate(default);
                add_all(&mut all, values);
                self.bind(inner, &all, declares);
            }
            Form::Spread(inner) => self.bind(inner, values, declares),
            Form::Other(parts) => parts.iter().for_each(|part| self.bind(part, &[], declares)),
            _ => _ = self.evaluate(pattern),
        }
    }

    /// Go's `value, ok := ...` has the value first and no tuple.
    fn at_position(&mut self, values: &[Value], position: usize) -> Values {
        let (holders, mut others): (Values, Values) =
            values.iter().partition(|value| matches!(value, Value::Holder(_)));
        others.retain(|value| value.is_foreign() || position == 0 && self.is_typed());
        add_all(&mut others, &self.entries(&holders, position_key(position)));
        others
    }

    /// The `b` or the `c` of `a, *b, c`, which has `later` parts after it.
    fn after_spread(
        &mut self,
        part: &Term,
        values: &[Value],
        position: usize,
        later: usize,
        is_spread: bool,
    ) -> Values {
        let all = (0..).map_while(position_key).map(|key| self.entries(values, Some(key)));
        let all: Vec<Values> = all.take_while(|entry| !entry.is_empty()).collect();
        let end = all.len().saturating_sub(later);
        if is_spread {
            vec![self.tuple_of(self.walk.scope, part.span.start, all.get(position..end).unwrap_or_default())]
        } else {
            all.get(end.wrapping_sub(1)).cloned().unwrap_or_default()
        }
    }

    fn bind_name(&mut self, pattern: &'a Term, name: &str, values: &[Value], declares: bool) {
        let (scope, symbol) = (self.walk.scope, Symbol::of(name));
        let own = self.own_variable(scope, symbol).map(Meaning::Variable);
        let cell = match own.or_else(|| self.meaning(scope, name, pattern.span.start)) {
            Some(Meaning::Variable(cell)) => cell,
            Some(Meaning::Member(class)) => return self.set_member(Value::Typed(class), name, pattern, values),
            _ => return,
        };
        let (owner, variable) = self.variables[cell as usize];
        if variable.is_constant {
            return;
        }
        // A typed variable keeps the type that it was declared with.
        let is_settled = !declares && self.is_typed() && self.walk.held.get(&cell).is_some_and(|held| !held.is_empty());
        if is_settled && values.iter().all(|value| value.function().is_none()) {
            return;
        }
        self.cells.write(cell, values);
        if owner != scope || variable.is_shared || self.cells.at(cell).is_pinned && !declares {
        } else if declares && (self.is_typed() || !self.walk.held.contains_key(&cell) || self.walk.branches == 0) {
            self.walk.held.insert(cell, values.to_vec());
        } else {
            self.hold(cell, values, true);
        }
    }

    fn set_member(&mut self, owner: Value, name: &str, target: &'a Term, values: &[Value]) {
        let symbol = Symbol::of(name);
        let cell = match owner {
            Value::Holder(_) | Value::Function(_) => return self.store(owner, Some(symbol), values),
            Value::Module(module) => self.own_variable(module, symbol),
            _ => owner.class().and_then(|class| {
                let declared = self.declaration(class, symbol);
                let accessors = declared.map(|cell| self.cells.at(cell).values.clone()).unwrap_or_default();
                self.use_properties(&accessors, target, 1);
                if self.home(class).file.dialect.is_typed {
                    declared.filter(|cell| self.variable(*cell).1.definitions.is_empty())
                } else {
                    Some(self.slot(Value::Instance(class), symbol))
                }
            }),
        };
        cell.into_iter().for_each(|cell| self.cells.write(cell, values));
    }

    /// In JavaScript, a function that is made a member has its owner for `this`.
    pub(super) fn attach(&mut self, values: &[Value], owners: &[Value]) {
        for home in values.iter().filter_map(|value| value.function()).map(|function| self.homes[function as usize]) {
            if home.scope.function().is_some_and(|function| function.has_own_this) {
                self.cells.write(home.result + 1, owners);
            }
        }
    }

    /// After a test of its type, a variable may be of that type.
    pub(super) fn narrow(&mut self, tested: &Term, declared: &Type) {
        let typed = self.type_values(self.walk.scope, declared, 0);
        if let Form::Name(name) = &tested.form
            && !self.family.overloads
            && let Some(cell) = self.own_variable(self.walk.scope, Symbol::of(name))
        {
            let mut values = self.variable_values(cell);
            add_all(&mut values, &typed);
            self.walk.held.insert(cell, values);
        }
    }
}
