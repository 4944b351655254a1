//! What a name means in a scope, and what a member means on a value.

use shallflow_model::Language;

use super::Linker;
use super::cells::{CellId, ScopeId, Value, Values, add_all};
use crate::dialects::lists;
use crate::layout::folder_of;
use crate::syntax::{ClassKind, EXPORTS, Owner, Symbol};

pub enum Meaning {
    Variable(CellId),
    /// A member of the class around the name.
    Member(ScopeId),
    Values(Values),
}

impl Linker<'_> {
    /// Puts each definition in its cell, and each cell among the members of its class or package.
    pub(super) fn declare(&mut self) {
        self.merge_reopened_classes();
        for cell in 0..self.variables.len() as CellId {
            let (scope, variable) = self.variables[cell as usize];
            let home = self.home(scope);
            let definitions = variable.definitions.iter().map(|definition| home.module + *definition as ScopeId);
            let mut values: Values = definitions.clone().map(|definition| self.value_of(definition)).collect();
            values.extend(variable.is_alias.then_some(Value::Alias(cell)));
            values.extend(variable.is_constant.then_some(Value::Constant(cell)));
            self.cells.write(cell, &values);
            self.cells.at(cell).is_pinned = variable.is_constant;
            let is_reopened = |class| self.hierarchy.canonical(class) != class;
            match (&home.scope.owner, &home.file.package) {
                _ if definitions.len() > 0 && definitions.clone().all(is_reopened) => {}
                _ if variable.name.contains('.') && !variable.definitions.is_empty() => {
                    self.declare_nested(scope, cell)
                }
                (Owner::Module, Some(package)) if !variable.is_private => {
                    self.join(Value::Package(Symbol::of(package)), cell)
                }
                (Owner::Class(class), _) if class.kind != ClassKind::Extension => {
                    self.join(Value::Class(self.hierarchy.canonical(scope)), cell);
                }
                _ => {}
            }
        }
        for (scope, home) in self.homes.iter().enumerate() {
            let is_attached = |function: &crate::syntax::Function| function.is_method || home.scope.name.contains('.');
            if home.scope.function().is_some_and(is_attached) {
                self.methods.entry(Symbol::of(home.scope.short_name())).or_default().push(scope as ScopeId);
            }
        }
    }

    pub(super) fn value_of(&self, definition: ScopeId) -> Value {
        match self.home(definition).scope.function() {
            Some(_) => Value::Function(definition),
            None => Value::Class(self.hierarchy.canonical(definition)),
        }
    }

    /// Makes a variable a member of a class or a package.
    pub(super) fn join(&mut self, owner: Value, cell: CellId) {
        let (home, variable) = self.variable(cell);
        let first = variable.definitions.first().and_then(|first| home.file.scopes[*first].function());
        let is_constructor = first.is_some_and(|function| function.is_constructor);
        let name =
            if is_constructor { self.family.constructor } else { variable.name.rsplit('.').next().unwrap_or_default() };
        let first = *self.members.entry((owner, Symbol::of(name))).or_insert(cell);
        if first != cell && !variable.is_imported {
            self.cells.at(cell).namesake = self.cells.at(first).namesake.replace(cell);
        }
        // Ruby's `alias` gives one variable a second name.
        if !self.home(home.module).file.dialect.is_typed && self.family.has_implicit_this {
            let aliases = home.scope.names.iter().filter(|(_, index)| home.first_cell + **index as CellId == cell);
            aliases.for_each(|(alias, _)| _ = self.members.entry((owner, *alias)).or_insert(cell));
        }
    }

    pub(super) fn own_variable(&self, scope: ScopeId, name: Symbol) -> Option<CellId> {
        let home = &self.homes[scope as usize];
        home.scope.names.get(&name).map(|variable| home.first_cell + *variable as CellId)
    }

    /// What `name` means at the byte `at` of a scope.
    pub(super) fn meaning(&mut self, from: ScopeId, name: &str, at: u32) -> Option<Meaning> {
        let (symbol, mut next) = (Symbol::of(name), Some(from));
        while let Some(scope) = next {
            let home = self.home(scope);
            let own = self.own_variable(scope, symbol).filter(|cell| Some(*cell) != self.walk.hidden);
            let variable = own.map(|cell| self.variables[cell as usize].1);
            let is_visible = variable.is_some_and(|variable| match &home.scope.owner {
                Owner::Module => true,
                Owner::Function(_) => self.family.hoists || variable.span.end <= at,
                Owner::Class(_) if variable.is_alias => true,
                Owner::Class(class) => {
                    class.kind == ClassKind::Namespace
                        || scope == from && !home.file.dialect.is_typed && !self.family.has_implicit_this
                }
            });
            if is_visible {
                return own.map(Meaning::Variable);
            }
            if home.scope.class().is_some() {
                let class = self.hierarchy.canonical(scope);
                if name == "Self" {
                    return Some(Meaning::Values(vec![Value::Class(class)]));
                }
                if self.family.has_implicit_this && self.declares(class, symbol) {
                    return Some(Meaning::Member(class));
                }
            }
            if let Some(values) = self.shared(scope, symbol, &mut Vec::new()) {
                return Some(Meaning::Values(values));
            }
            next = self.parent(scope);
        }
        self.beside(self.home(from).module, name).map(|value| Meaning::Values(vec![value]))
    }

    pub(super) fn named(&mut self, from: ScopeId, name: &str, at: u32) -> Option<Values> {
        match self.meaning(from, name, at)? {
            Meaning::Variable(cell) => Some(self.read(cell)),
            Meaning::Member(class) => self.class_member(Value::Typed(class), Symbol::of(name), 0),
            Meaning::Values(values) => Some(values),
        }
    }

    /// A name that a scope has from its package or from a glob.
    fn shared(&mut self, scope: ScopeId, name: Symbol, seen: &mut Vec<ScopeId>) -> Option<Values> {
        let home = self.home(scope);
        let package = home.file.package.as_ref().filter(|_| scope == home.module);
        if let Some(values) = package.and_then(|package| self.declared(Value::Package(Symbol::of(package)), name)) {
            return Some(values);
        }
        if home.scope.globs.is_empty() || seen.contains(&scope) {
            return None;
        }
        seen.push(scope);
        // A barrel's files often import from the barrel, and such a name is empty until its own file is reached.
        let mut is_named = false;
        let found = home.scope.globs.iter().rev().find_map(|glob| {
            self.read(self.imports[home.first_import + glob].cell)
                .into_iter()
                .find_map(|source| match source {
                    Value::Module(module) => self.exported(module, name, seen),
                    Value::Class(_) => self.class_member(source, name, 0),
                    _ => self.declared(source, name),
                })
                .inspect(|_| is_named = true)
                .filter(|values| !values.is_empty())
        });
        found.or(is_named.then(Values::new))
    }

    fn exported(&mut self, module: ScopeId, name: Symbol, seen: &mut Vec<ScopeId>) -> Option<Values> {
        self.own_variable(module, name).map(|cell| self.read(cell)).or_else(|| self.shared(module, name, seen))
    }

    pub(super) fn declared(&mut self, owner: Value, name: Symbol) -> Option<Values> {
        let (first, mut values) = (*self.members.get(&(owner, name))?, Values::new());
        self.cells.read_all(first, &mut values);
        Some(values)
    }

    /// `None` when the owner has no such member.
    pub(super) fn member(&mut self, owner: Value, name: &str) -> Option<Values> {
        let symbol = Symbol::of(name);
        match owner {
            Value::Module(module) => {
                let own = self.exported(module, symbol, &mut Vec::new());
                // `from . import name`, in a package's own file, is the submodule.
                let mut values = match (own, self.beside(module, name)) {
                    (Some(own), Some(submodule)) if own.iter().all(|value| *value == submodule) => {
                        Some(vec![submodule])
                    }
                    (own, submodule) => own.or(submodule.map(|submodule| vec![submodule])),
                };
                if let Some(exports) = self.own_variable(module, Symbol::of(EXPORTS)) {
                    let (whole, values) = (self.read(exports), values.get_or_insert_default());
                    add_all(values, if name == "default" { &whole } else { &[] });
                    for part in
                        whole.into_iter().filter(|part| !matches!(part, Value::Module(other) if *other <= module))
                    {
                        add_all(values, &self.member(part, name).unwrap_or_default());
                    }
                }
                values.or_else(|| (name == "default").then(|| vec![owner]))
            }
            Value::Folder(folder) => {
                Some(vec![self.located(&(self.family.beside)(self.layout, self.layout.folders[folder], name)?)?])
            }
            Value::Package(_) => self.declared(owner, symbol),
            Value::Class(_) if name == "prototype" => owner.class().map(|class| vec![Value::Typed(class)]),
            Value::Class(_) | Value::Instance(_) | Value::Typed(_) => self.class_member(owner, symbol, 0),
            Value::Function(function) if name == "prototype" => {
                Some(Vec::from_iter(self.hierarchy.made_by(function).map(Value::Typed)))
            }
            Value::Function(_) | Value::Holder(_) => Some(self.entry(owner, symbol)),
            Value::Alias(cell) => {
                let classes = self.aliased(cell, 0).into_iter().filter_map(Value::class).map(Value::Class);
                classes
                    .collect::<Values>()
                    .into_iter()
                    .find_map(|class| self.member(class, name))
                    .or(Some(vec![Value::FOREIGN]))
            }
            Value::Missing => Some(vec![Value::Missing]),
            Value::Constant(_) | Value::Key(_) | Value::Foreign(_) => Some(vec![Value::FOREIGN]),
        }
    }

    /// Whether all of an owner's members are known, so that any other is missing.
    pub(super) fn is_closed(&self, owner: Value) -> bool {
        let is_whole = |module: &ScopeId| !self.partial_folders.contains(folder_of(&self.home(*module).file.path));
        match owner {
            Value::Module(module) => {
                let home = self.home(module);
                !home.scope.is_open
                    && home.scope.globs.is_empty()
                    && home.file.errors.is_empty()
                    && self.family.name != Language::Ruby
            }
            Value::Folder(folder) => !self.partial_folders.contains(self.layout.folders[folder]),
            Value::Package(package) => {
                self.family.universal_methods.is_some() && self.packages[&package].iter().all(is_whole)
            }
            Value::Class(class) | Value::Instance(class) | Value::Typed(class) => {
                let is_known = |class: &ScopeId| {
                    let scope = self.home(*class).scope;
                    let is_wrapped = !scope.attributes.is_empty() && !self.home(*class).file.dialect.is_typed;
                    !scope.is_open && !is_wrapped && !scope.is_class_of(ClassKind::Extension) && is_whole(class)
                };
                let lineage = self.hierarchy.lineage(class);
                self.family.universal_methods.is_some()
                    && lineage.iter().all(is_known)
                    && !self.hierarchy.has_foreign_base(class)
            }
            _ => false,
        }
    }

    /// Whether a bare name that has no meaning must be missing.
    pub(super) fn is_undefined(&self, scope: ScopeId, name: &str) -> bool {
        let home = self.home(scope);
        let is_builtin = |builtins| lists(builtins, name) || name.ends_with("Error") || name.starts_with("__");
        let is_exception = !home.file.dialect.is_typed && crate::literals::is_capitalised(name);
        self.family.builtins.is_some_and(|builtins| !is_builtin(builtins))
            && !is_exception
            && self.is_closed(Value::Module(home.module))
            && (home.file.package.is_none() || !self.partial_folders.contains(folder_of(&home.file.path)))
    }
}
