//! Calls: what they reach, what they pass, and what comes back.

use shallflow_model::Language;

use super::cells::{CellId, ScopeId, Value, Values, add_all};
use super::library::{Effect, effect_of, position_key};
use super::names::Meaning;
use super::{HIGH, LOW, Linker, MEDIUM, Site};
use crate::dialects::lists;
use crate::syntax::{Form, Parameter, Symbol, Term, Type};

pub struct Argument<'a> {
    pub term: Option<&'a Term>,
    pub values: Values,
}

impl<'a> Argument<'a> {
    pub fn of(values: Values) -> Self {
        Self { term: None, values }
    }

    /// The keys of a literal map.
    pub fn pairs(&self) -> impl Iterator<Item = Symbol> {
        let pairs = match self.term.map(|term| &term.form) {
            Some(Form::Map(pairs)) => pairs.as_slice(),
            _ => &[],
        };
        pairs.iter().filter_map(|(key, _)| key.as_text().map(Symbol::of))
    }

    fn keyword(&self) -> Option<&'a str> {
        if let Form::Named(name, _) = &self.term?.form { Some(name) } else { None }
    }
}

/// One call, as it is worked out.
struct Call<'a, 'b> {
    term: &'a Term,
    callee: &'a Term,
    arguments: &'b [Argument<'a>],
    targets: Vec<(ScopeId, u8)>,
    results: Values,
    is_broken: bool,
}

impl<'a, 'b> Call<'a, 'b> {
    fn new(term: &'a Term, callee: &'a Term, arguments: &'b [Argument<'a>]) -> Self {
        Self { term, callee, arguments, targets: Vec::new(), results: Values::new(), is_broken: false }
    }
}

impl<'a> Linker<'a> {
    fn arguments(&mut self, terms: &'a [Term]) -> Vec<Argument<'a>> {
        terms.iter().map(|term| Argument { term: Some(term), values: self.evaluate(term) }).collect()
    }

    pub(super) fn call(&mut self, term: &'a Term, callee: &'a Term, given: &'a [Term]) -> Values {
        let owners = match &callee.form {
            Form::Member(base, _) => self.evaluate(base),
            _ => Values::new(),
        };
        let arguments = self.arguments(given);
        let mut call = Call::new(term, callee, &arguments);
        match &callee.form {
            Form::Name(name) => self.call_name(&mut call, name),
            Form::Member(base, name) if matches!(base.form, Form::Super) => {
                let methods = self.inherited(Symbol::of(name));
                self.invoke(&mut call, &methods, None);
            }
            Form::Member(base, name) if owners.is_empty() => {
                call.targets = self.guess(name, &arguments);
                call.is_broken = matches!(base.form, Form::Name(_)) && self.is_nowhere(name);
            }
            Form::Member(_, name) => {
                let absent = owners.iter().filter(|owner| !self.call_member(&mut call, **owner, name)).count();
                let is_universal =
                    self.family.universal_methods.is_some_and(|methods| lists(methods, name)) || name.starts_with("__");
                call.is_broken |=
                    absent == owners.len() && !is_universal && owners.iter().all(|owner| self.is_closed(*owner));
                if call.targets.is_empty()
                    && !self.is_typed()
                    && owners.iter().any(|owner| matches!(owner, Value::Holder(_)))
                    && effect_of(name).is_none()
                {
                    call.targets = self.guess(name, &arguments);
                }
            }
            Form::Super | Form::This if self.class_of(self.node_of(self.walk.scope)).is_some() => {
                let this = self.this();
                let skipped = usize::from(matches!(callee.form, Form::Super));
                this.iter().filter_map(|this| this.class()).for_each(|class| self.construct(&mut call, class, skipped));
            }
            _ => {
                let values = self.evaluate(callee);
                self.invoke(&mut call, &values, None);
            }
        }
        self.finish(call)
    }

    /// Whether a method is in no class of the project's, in a file that uses no library either.
    fn is_nowhere(&self, name: &str) -> bool {
        let (home, symbol) = (self.home(self.walk.scope), Symbol::of(name));
        let imports = self.imports_of(home.module);
        !self.methods.contains_key(&symbol)
            && !self.assigned.contains(&symbol)
            && name.contains('_')
            && !name.starts_with("__")
            && self.family.builtins.is_some()
            && !imports.iter().any(|imported| imported.is_foreign)
    }

    pub(super) fn call_values(
        &mut self,
        term: &'a Term,
        callee: &'a Term,
        values: &[Value],
        arguments: &[Argument<'a>],
    ) -> Values {
        let mut call = Call::new(term, callee, arguments);
        self.invoke(&mut call, values, None);
        self.finish(call)
    }

    fn call_name(&mut self, call: &mut Call<'a, '_>, name: &'a str) {
        let (scope, at) = (self.walk.scope, call.callee.span.start);
        let mut meaning = self.meaning(scope, name, at);
        // Where methods go by their bare names, a variable does not hide one.
        if let Some(Meaning::Variable(cell)) = meaning
            && self.family.has_implicit_this
            && self.variable(cell).1.definitions.is_empty()
            && self.variable_values(cell).iter().all(|value| value.function().is_none())
        {
            self.walk.hidden = Some(cell);
            meaning = self.meaning(scope, name, at).or(meaning);
            self.walk.hidden = None;
        }
        let this = if self.family.has_implicit_this { self.this() } else { Values::new() };
        match meaning {
            Some(Meaning::Variable(cell)) => {
                let values = self.variable_values(cell);
                self.invoke(call, &values, None);
            }
            Some(Meaning::Values(values)) => self.invoke(call, &values, None),
            Some(Meaning::Member(class)) => {
                let own = this.into_iter().find(|this| this.class() == Some(class));
                self.call_member(call, own.unwrap_or(Value::Typed(class)), name);
            }
            None if !self.is_typed() && this.first().is_some_and(|this| self.call_member(call, *this, name)) => {}
            None => {
                let is_method =
                    self.family.overloads && self.family.universal_methods.is_some_and(|methods| !lists(methods, name));
                let around = std::iter::successors(Some(scope), |scope| self.parent(*scope));
                let mut owners = around.filter(|scope| self.home(*scope).scope.function().is_none()).map(|scope| {
                    match self.parent(scope) {
                        Some(_) => Value::Class(scope),
                        None => Value::Module(scope),
                    }
                });
                call.is_broken =
                    self.is_undefined(scope, name) || is_method && owners.all(|owner| self.is_closed(owner));
                self.invoke(call, &[Value::FOREIGN], None);
            }
        }
    }

    /// Returns whether the owner has the member.
    fn call_member(&mut self, call: &mut Call<'a, '_>, owner: Value, name: &'a str) -> bool {
        let (at, before) = (call.term.span.end, call.targets.len());
        match (owner, name) {
            (Value::Function(_), "bind") => add_all(&mut call.results, &[owner]),
            (Value::Function(function), _)
                if matches!(name, "call" | "apply") || self.is_typed() && self.family.overloads =>
            {
                let has_this = self.home(function).scope.function().is_some_and(|function| function.has_own_this);
                call.targets.push((function, HIGH));
                add_all(
                    &mut call.results,
                    &self.pass(function, call.arguments.get(usize::from(has_this)..).unwrap_or_default()),
                );
            }
            (Value::Class(class), "new") if !self.is_typed() => self.construct(call, class, 0),
            (Value::Holder(_), _) if let Some(effect) = effect_of(name) => {
                add_all(&mut call.results, &self.apply(owner, effect, call.arguments, at));
                // A JavaScript object may have a method of its own by that name.
                let own = self.slot(owner, Symbol::of(name));
                let own = self.read(own);
                self.invoke(call, &own, Some(owner));
                return true;
            }
            _ => {}
        }
        let Some(members) = self.member(owner, name) else {
            match (owner, effect_of(name)) {
                (Value::Module(module), _) => call.targets.push((module, MEDIUM)),
                (Value::Class(class), _) if name == "default" || name == "from" => {
                    add_all(&mut call.results, &[Value::Typed(class)])
                }
                (
                    Value::Typed(_) | Value::Instance(_),
                    Some(effect @ (Effect::Takes | Effect::Keeps | Effect::Maps | Effect::Chains)),
                ) => {
                    add_all(&mut call.results, &self.apply(owner, effect, call.arguments, at));
                }
                _ => add_all(&mut call.results, &[Value::FOREIGN]),
            }
            return name == "new" && !self.is_typed();
        };
        self.invoke(call, &members, Some(owner));
        if let Value::Typed(class) = owner {
            let called: Vec<ScopeId> = call.targets[before..].iter().map(|(target, _)| *target).collect();
            for &method in self.overrides(class, Symbol::of(name)).iter() {
                if !called.contains(&method) && called.iter().any(|declared| self.replaces(method, *declared)) {
                    call.targets.push((method, LOW));
                    if !self.is_typed() {
                        add_all(&mut call.results, &self.pass(method, call.arguments));
                    }
                }
            }
        }
        true
    }

    /// Whether a method of a subclass overrides `declared`, and is not just another overload.
    fn replaces(&self, method: ScopeId, declared: ScopeId) -> bool {
        let (Some(one), Some(other)) = (self.home(method).scope.function(), self.home(declared).scope.function())
        else {
            return false;
        };
        let name = |parameter: &'a Parameter| parameter.declared.as_ref().map_or("", Type::name);
        let is_alike =
            |(one, other): (&'a Parameter, &'a Parameter)| name(one) == name(other) || name(other).len() == 1;
        !other.is_static
            && (!self.family.overloads
                || one.parameters.len() == other.parameters.len()
                    && one.parameters.iter().zip(&other.parameters).all(is_alike))
    }

    fn invoke(&mut self, call: &mut Call<'a, '_>, callees: &[Value], owner: Option<Value>) {
        let mut functions: Vec<ScopeId> = callees.iter().filter_map(|callee| callee.function()).collect();
        let is_method = |function: &ScopeId| {
            self.class_of(*function)
                .is_some_and(|_| self.home(*function).scope.function().is_some_and(|own| !own.is_static))
        };
        let has_receiver = self.family.has_explicit_receiver
            && matches!(owner, Some(Value::Class(_)))
            && functions.iter().any(is_method);
        let arguments = call.arguments.get(usize::from(has_receiver)..).unwrap_or_default();
        self.choose(&mut functions, arguments);
        let confidence = if functions.len() == 1 { HIGH } else { MEDIUM };
        for &function in &functions {
            call.targets.push((function, confidence));
            add_all(&mut call.results, &self.pass(function, arguments));
        }
        let reads_fields = self.family.has_implicit_this && owner.is_some_and(|owner| owner.class().is_some());
        if functions.first().is_some_and(|function| self.home(*function).file.dialect.is_typed) {
            return;
        }
        for &callee in callees {
            let results = match callee {
                Value::Function(_) | Value::Module(_) | Value::Package(_) | Value::Folder(_) | Value::Constant(_) => {
                    continue;
                }
                Value::Class(class) if self.is_typed() || !self.family.has_implicit_this => {
                    self.construct(call, class, 0);
                    continue;
                }
                // A Ruby attribute or a Java record's component is read by a call.
                _ if reads_fields => vec![callee],
                Value::Alias(cell) => self.aliased(cell, 0),
                Value::Holder(_) => self.entries(&[callee], None),
                Value::Instance(_) | Value::Typed(_) if self.family.constructor == "__init__" => {
                    let methods = self.class_member(callee, Symbol::of("__call__"), 0).unwrap_or_default();
                    self.invoke(
                        call,
                        &methods.into_iter().filter(|method| method.function().is_some()).collect::<Values>(),
                        None,
                    );
                    continue;
                }
                Value::Missing => {
                    call.is_broken = true;
                    continue;
                }
                Value::Foreign(_) | Value::Key(_) => {
                    self.call_library(call.callee.last_name(), call.arguments, call.term.span.end)
                }
                _ => continue,
            };
            add_all(&mut call.results, &results);
        }
    }

    /// Calls the constructor of a class, or with `skipped` of its base.
    fn construct(&mut self, call: &mut Call<'a, '_>, class: ScopeId, skipped: usize) {
        let scope = self.home(class).scope;
        // What a variant of Rust's makes is of its enum.
        let made =
            self.parent(class).filter(|_| scope.name.is_empty() && self.family.has_explicit_receiver).unwrap_or(class);
        add_all(&mut call.results, &[Value::Instance(made)]);
        if self.family.constructor.is_empty() && !self.family.overloads {
            return self.typed.extend([(self.walk.scope, made)]);
        }
        let (name, lineage) = (Symbol::of(self.family.constructor), self.hierarchy.lineage(class));
        let reach = if self.family.overloads { 1 } else { usize::MAX };
        let constructors =
            lineage.iter().skip(skipped).take(reach).find_map(|class| self.declared(Value::Class(*class), name));
        let mut functions: Vec<ScopeId> = constructors.into_iter().flatten().filter_map(Value::function).collect();
        self.choose(&mut functions, call.arguments);
        for &function in &functions {
            call.targets.push((function, if functions.len() == 1 { HIGH } else { MEDIUM }));
            self.pass(function, call.arguments);
        }
        if skipped == 0
            && matches!(call.term.form, Form::New(..) | Form::Call(..))
            && !matches!(call.callee.form, Form::This)
        {
            call.targets.extend((self.home(class).file.dialect.language != Language::C).then_some((class, HIGH)));
        }
    }

    pub(super) fn create(&mut self, term: &'a Term, class: &'a Type, given: &'a [Term]) -> Values {
        let (scope, arguments) = (self.walk.scope, self.arguments(given));
        let mut call = Call::new(term, term, &arguments);
        let named = self.type_named(scope, class);
        call.is_broken = named == [Value::Missing];
        for function in named
            .iter()
            .filter_map(|value| value.function())
            .filter(|_| !self.home(scope).file.dialect.is_typed)
            .collect::<Vec<_>>()
        {
            call.targets.push((function, HIGH));
            add_all(&mut call.results, &self.pass(function, &arguments));
        }
        for made in self.type_values(scope, class, 0) {
            let Some(class) = made.class() else {
                add_all(&mut call.results, &[made]);
                continue;
            };
            self.construct(&mut call, class, 0);
            for argument in &arguments {
                let field = argument.keyword().and_then(|name| self.declaration(class, Symbol::of(name)));
                field.into_iter().for_each(|field| self.cells.write(field, &argument.values));
            }
        }
        // A collection whose type does not say what it holds learns it from what is put in.
        if call.results.iter().all(|made| made.is_foreign())
            && call.targets.is_empty()
            && lists("Map Set Array WeakMap", class.name())
        {
            call.results = vec![self.holder(scope, term.span.start)];
        }
        self.finish(call)
    }

    /// A decorator of a library's leaves a function what it was.
    pub(super) fn decorate(&mut self, decorator: &'a Term, target: &'a Term) -> Values {
        let (mut decorators, values) = (self.evaluate(decorator), self.evaluate(target));
        decorators.retain(|value| value.function().or(value.class()).is_some());
        if decorators.is_empty() {
            return values;
        }
        let mut results = self.call_values(decorator, decorator, &decorators, &[Argument::of(values.clone())]);
        let keeps_name =
            |function: ScopeId| self.home(function).scope.attributes.iter().any(|mark| mark.last_name() == "wraps");
        results.retain(|result| result.function().is_some_and(|function| !keeps_name(function)));
        if results.is_empty() { values } else { results }
    }

    /// Calls the getters or, with one argument, the setters among `members`.
    pub(super) fn use_properties(&mut self, members: &[Value], term: &'a Term, arguments: usize) -> Values {
        let is_accessor = |member: &Value| {
            let function = member.function().and_then(|scope| self.home(scope).scope.function());
            function.is_some_and(|function| function.is_property && function.parameters.len() == arguments)
        };
        let accessors: Values = members.iter().copied().filter(is_accessor).collect();
        if accessors.is_empty() { accessors } else { self.call_values(term, term, &accessors, &[]) }
    }

    pub(super) fn parameter_cell(&mut self, function: ScopeId, parameter: &Parameter) -> CellId {
        let own = if let Form::Name(name) = &parameter.pattern.form {
            self.own_variable(function, Symbol::of(name))
        } else {
            None
        };
        own.unwrap_or_else(|| self.slot(Value::Function(function), Symbol(u64::from(parameter.pattern.span.start))))
    }

    /// Gives a function its arguments, and returns its results.
    pub(super) fn pass(&mut self, scope: ScopeId, arguments: &[Argument<'a>]) -> Values {
        let home = self.home(scope);
        let Some(function) = home.scope.function() else { return Values::new() };
        let rest = function.parameters.iter().position(|parameter| parameter.is_rest);
        let mut returned = None;
        for (position, argument) in arguments.iter().enumerate().filter(|(_, argument)| !argument.values.is_empty()) {
            if argument.term.is_some_and(|term| matches!(term.form, Form::Spread(_))) {
                break;
            }
            let index = match argument.keyword() {
                Some(keyword) => {
                    function.parameters.iter().position(|parameter| parameter.pattern.last_name() == keyword)
                }
                None => Some(position.min(rest.unwrap_or(position))),
            };
            let Some(parameter) = index.and_then(|index| function.parameters.get(index)) else { continue };
            let cell = self.parameter_cell(scope, parameter);
            self.give_context(cell, &argument.values);
            if !parameter.is_rest
                || home.file.dialect.language == Language::Ruby && argument.values[0].function().is_some()
            {
                self.cells.write(cell, &argument.values);
            } else if !home.file.dialect.is_typed {
                let holder = self.holder(scope, parameter.pattern.span.start);
                self.store(holder, position_key(position - rest.unwrap_or(0).min(position)), &argument.values);
                self.cells.write(cell, &[holder]);
            }
            if index == function.returns_parameter
                && (!home.file.dialect.is_typed || self.cells.at(home.result).values.is_empty())
            {
                returned = Some(argument.values.clone());
            }
        }
        match returned {
            Some(values) => values,
            None if function.returns_parameter.is_some_and(|index| index < arguments.len())
                && function.returns.is_none() =>
            {
                Values::new()
            }
            None => self.read(home.result),
        }
    }

    fn finish(&mut self, call: Call<'a, '_>) -> Values {
        let Call { term, callee, mut targets, results, is_broken, .. } = call;
        targets.sort_unstable_by_key(|(target, confidence)| (*target, std::cmp::Reverse(*confidence)));
        targets.dedup_by_key(|(target, _)| *target);
        let is_sure =
            |(target, confidence): &(ScopeId, u8)| *confidence == HIGH && self.home(*target).scope.function().is_some();
        if targets.iter().filter(|target| is_sure(target)).count() > 1 {
            targets.iter_mut().for_each(|(_, confidence)| *confidence = MEDIUM.min(*confidence));
        }
        let (qualifier, is_member) = match &callee.form {
            Form::Member(base, _) if matches!(base.form, Form::Name(_) | Form::Member(..)) => (base.last_name(), true),
            form => ("", matches!(form, Form::Member(..))),
        };
        let is_broken = is_broken && targets.iter().all(|(target, _)| self.parent(*target).is_none());
        self.here().sites.push(Site {
            span: term.span,
            name: callee.last_name(),
            qualifier,
            is_member,
            targets,
            is_broken,
        });
        results
    }
}
