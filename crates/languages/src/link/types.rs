//! What a declared type says of a value.

use super::Linker;
use super::cells::{CellId, ScopeId, Value, Values, add_all};
use crate::dialects::lists;
use crate::syntax::{Form, Symbol, Type};

const MAX_ALIASES: usize = 6;

/// Types that say nothing of a value.
fn is_unknown(name: &str) -> bool {
    matches!(name, "any" | "Any" | "Object" | "object" | "unknown" | "auto" | "var" | "_" | "Callable" | "Function")
}

/// Wrappers whose methods are those of what they wrap.
fn is_transparent(name: &str, is_typed: bool) -> bool {
    const POINTERS: &str =
        "Box Rc Arc Cow Pin Ref RefMut MutexGuard unique_ptr shared_ptr Readonly Partial Required NonNullable";
    lists(POINTERS, name) || !is_typed && lists("Optional Union Annotated Final ClassVar Awaitable", name)
}

impl Linker<'_> {
    /// Gives each field, global, parameter and result the values of its declared type.
    pub(super) fn declare_types(&mut self) {
        for cell in 0..self.variables.len() as CellId {
            let (scope, variable) = self.variables[cell as usize];
            match &variable.declared {
                Some(declared) if variable.is_alias => _ = self.annotated(scope, declared),
                Some(declared) => self.pin(scope, cell, declared, false),
                None => {}
            }
        }
        for scope in 0..self.homes.len() as ScopeId {
            let home = self.home(scope);
            let Some(function) = home.scope.function() else { continue };
            function.returns.iter().for_each(|declared| self.pin(scope, home.result, declared, false));
            for parameter in &function.parameters {
                if let (Form::Name(name), Some(declared)) = (&parameter.pattern.form, &parameter.declared)
                    && let Some(cell) = self.own_variable(scope, Symbol::of(name))
                {
                    self.pin(scope, cell, declared, parameter.is_rest && declared.name() != Type::LIST);
                }
            }
        }
    }

    fn pin(&mut self, scope: ScopeId, cell: CellId, declared: &Type, is_many: bool) {
        let mut values = self.annotated(scope, declared);
        if is_many {
            values = vec![self.holder_of(scope, declared.span.end + 1, &values)];
        }
        let is_typed = self.home(scope).file.dialect.is_typed;
        let cell = self.cells.at(cell);
        add_all(&mut cell.values, &values);
        cell.is_pinned |= is_typed && (!values.is_empty() || !declared.path.is_empty());
    }

    /// As `type_values`, and notes the classes that the type names.
    pub(super) fn annotated(&mut self, scope: ScopeId, declared: &Type) -> Values {
        self.walk.annotated = Some(scope);
        let values = self.type_values(scope, declared, 0);
        self.walk.annotated = None;
        values
    }

    /// What the path of a type names.
    pub(super) fn type_named(&mut self, scope: ScopeId, declared: &Type) -> Values {
        let Some((first, rest)) = declared.path.split_first() else { return Values::new() };
        let is_type = |value: &Value| !matches!(value, Value::Typed(_) | Value::Instance(_) | Value::Holder(_));
        let mut values = self.named(scope, first, declared.span.start).unwrap_or_default();
        // In Go and C, a variable may have the name of its type or of its type's package.
        if !values.iter().any(|value| is_type(value) && !value.is_foreign()) && self.home(scope).file.dialect.is_typed {
            values = self.named(self.home(scope).module, first, u32::MAX).unwrap_or_default();
        }
        for name in rest {
            values = values.into_iter().flat_map(|owner| self.member(owner, name).unwrap_or_default()).collect();
        }
        values.retain(is_type);
        // Of several classes with one name, as in two C programs, the nearest is meant.
        if values.iter().filter(|value| value.class().is_some()).count() > 1 {
            let from = &self.home(scope).file.path;
            values.sort_by_key(|value| {
                value.class().map(|class| shallflow_source::distance(from, &self.home(class).file.path)).ok_or(())
            });
            values.truncate(if self.home(scope).file.dialect.is_typed { 1 } else { values.len() });
        }
        values
    }

    pub(super) fn aliased(&mut self, cell: CellId, depth: usize) -> Values {
        let (scope, variable) = self.variables[cell as usize];
        let Some(declared) = variable.declared.as_ref().filter(|_| self.walk.aliases < MAX_ALIASES) else {
            return Values::new();
        };
        let outer = (self.walk.hidden.replace(cell), self.walk.annotated.take());
        self.walk.aliases += 1;
        let values = self.type_values(scope, declared, depth + 1);
        self.walk.aliases -= 1;
        (self.walk.hidden, self.walk.annotated) = outer;
        values
    }

    pub(super) fn type_values(&mut self, scope: ScopeId, declared: &Type, depth: usize) -> Values {
        let is_followed = self.walk.aliases < 3 || declared.arguments.len() < 3;
        let arguments = declared.arguments.iter().filter(|_| is_followed);
        let arguments: Vec<Values> = arguments.map(|argument| self.type_values(scope, argument, depth)).collect();
        let (name, mut values) = (declared.name(), Values::new());
        if name == Type::TUPLE {
            return vec![self.tuple_of(scope, declared.span.start, &arguments)];
        }
        if let (Type::FUNCTION, [parameters @ .., result]) = (name, arguments.as_slice()) {
            return vec![self.signature(scope, declared.span.end, parameters, result)];
        }
        let named = if matches!(name, "" | Type::LIST | Type::FUNCTION) {
            Values::new()
        } else {
            self.type_named(scope, declared)
        };
        for &value in &named {
            match value {
                Value::Class(class) => {
                    self.typed.extend(self.walk.annotated.map(|user| (user, class)));
                    values.push(Value::Typed(class));
                }
                Value::Function(function) => values.extend(self.hierarchy.made_by(function).map(Value::Typed)),
                Value::Alias(cell) => add_all(&mut values, &self.aliased(cell, depth)),
                _ => {}
            }
        }
        let is_alias = named.iter().any(|value| matches!(value, Value::Alias(_)));
        if values.iter().any(|value| value.class().is_some()) || is_alias && arguments.is_empty() || is_unknown(name) {
            return values;
        }
        if name.is_empty() || !arguments.is_empty() && is_transparent(name, self.home(scope).file.dialect.is_typed) {
            arguments.iter().for_each(|argument| add_all(&mut values, argument));
            return values;
        }
        match arguments.as_slice() {
            [classes] if matches!(name, "type" | "Type") => {
                classes.iter().filter_map(|value| value.class()).map(Value::Class).collect()
            }
            [promised] if name == "Promise" => [promised.as_slice(), &[Value::FOREIGN]].concat(),
            [.., content] if !content.iter().all(|value| value.is_foreign()) => {
                vec![self.holder_of(scope, declared.span.end, content)]
            }
            _ => vec![Value::Foreign(Symbol::of(name))],
        }
    }
}
