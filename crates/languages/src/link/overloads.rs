//! Choosing among functions of one name: by their parameters, or failing all else by the name alone.

use shallflow_source::distance;

use super::calls::Argument;
use super::cells::{ScopeId, Value};
use super::library::effect_of;
use super::{LOW, Linker, MEDIUM};
use crate::syntax::{Form, Function, Symbol};

/// A method's name that fits more candidates than this says nothing.
const MAX_GUESSES: usize = 4;
const MISFIT: i32 = -20;

const fn symbols<const N: usize>(names: [&str; N]) -> [Symbol; N] {
    let (mut symbols, mut index) = ([Symbol(0); N], 0);
    while index < N {
        symbols[index] = Symbol::of(names[index]);
        index += 1;
    }
    symbols
}

const NUMBERS: [Symbol; 11] =
    symbols(["int", "long", "short", "byte", "float", "double", "Integer", "Long", "Double", "size_t", "Number"]);
const TEXTS: [Symbol; 5] = symbols(["String", "CharSequence", "string", "str", "string_view"]);
const OTHER_PRIMITIVES: [Symbol; 3] = symbols(["boolean", "char", "bool"]);

fn takes(function: &Function, count: usize) -> bool {
    let required = function.parameters.iter().filter(|parameter| parameter.default.is_nothing() && !parameter.is_rest);
    count >= required.count()
        && (count <= function.parameters.len() || function.parameters.iter().any(|parameter| parameter.is_rest))
}

impl<'a> Linker<'a> {
    /// Keeps the functions that fit the arguments best, and of those the nearest.
    pub(super) fn choose(&mut self, functions: &mut Vec<ScopeId>, arguments: &[Argument<'a>]) {
        let name = |function: &ScopeId| &self.homes[*function as usize].scope.name;
        if functions.len() < 2
            || !self.is_typed()
            || functions.iter().any(|function| name(function) != name(&functions[0]))
        {
            return;
        }
        let (from, first) = (&self.home(self.walk.scope).file.path, self.class_of(functions[0]));
        let mut ranked = Vec::new();
        for &function in functions.iter() {
            let is_inherited = self.class_of(function) != first;
            let lineage = first.filter(|_| is_inherited).map(|first| self.hierarchy.lineage(first));
            let depth =
                lineage.and_then(|lineage| lineage.iter().position(|class| Some(*class) == self.class_of(function)));
            let nearness =
                if first.is_none() { distance(from, &self.home(function).file.path) } else { (depth.unwrap_or(0), 0) };
            ranked.push(((-self.fit(function, arguments), nearness), function));
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        *functions = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, function)| function).collect();
    }

    fn fit(&mut self, scope: ScopeId, arguments: &[Argument<'a>]) -> i32 {
        let Some(function) = self.home(scope).scope.function() else { return MISFIT };
        let mut score = match () {
            () if function.parameters.iter().any(|parameter| parameter.is_rest) && takes(function, arguments.len()) => {
                -2
            }
            () if takes(function, arguments.len()) => 0,
            // In C++ the defaults are in the prototype.
            () if arguments.len() < function.parameters.len() => 3 * MISFIT,
            () => 9 * MISFIT,
        };
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let cell = self.parameter_cell(scope, parameter);
            let mut wanted = self.cells.at(cell).values.clone();
            if parameter.is_rest && !matches!(argument.values.first(), Some(Value::Holder(_))) {
                wanted = self.entries(&wanted, None);
            }
            let wanted = wanted.into_iter().find(|value| value.function().is_none());
            score += argument.values.iter().map(|given| self.likeness(*given, wanted)).max().unwrap_or(0);
        }
        score
    }

    fn likeness(&self, given: Value, wanted: Option<Value>) -> i32 {
        let Some(wanted) = wanted else { return 1 };
        let is_basic = |name| NUMBERS.contains(name) || TEXTS.contains(name) || OTHER_PRIMITIVES.contains(name);
        match (&given, &wanted) {
            (&Value::FOREIGN, Value::Foreign(_)) => 1,
            (&Value::FOREIGN, _) => 0,
            (Value::Foreign(one), Value::Foreign(other)) => match () {
                () if one == other => 6,
                () if [&NUMBERS[..], &TEXTS].iter().any(|kind| kind.contains(one) && kind.contains(other)) => 4,
                () if is_basic(one) || is_basic(other) => -3,
                () => 2,
            },
            (Value::Holder(_), Value::Holder(_)) => 5,
            (Value::Holder(_) | Value::Function(_), Value::Foreign(name)) => {
                if is_basic(name) {
                    MISFIT
                } else {
                    2
                }
            }
            (Value::Function(_), _) => 2,
            (Value::Foreign(name), Value::Holder(_)) if !is_basic(name) => 1,
            _ => match (given.class(), wanted) {
                (Some(class), Value::Typed(base)) => {
                    let depth = self.hierarchy.lineage(class).iter().position(|ancestor| *ancestor == base);
                    depth.map_or(MISFIT, |depth| 7 - depth.min(4) as i32)
                }
                (Some(class), Value::Foreign(name)) if !is_basic(&name) && self.hierarchy.has_foreign_base(class) => 2,
                (Some(class), Value::Holder(_)) if self.hierarchy.has_foreign_base(class) => 2,
                _ => MISFIT,
            },
        }
    }

    /// The methods that a call on an object of unknown type may mean.
    pub(super) fn guess(&self, name: &str, arguments: &[Argument<'a>]) -> Vec<(ScopeId, u8)> {
        let Some(namesakes) = self.methods.get(&Symbol::of(name)).filter(|namesakes| namesakes.len() < 200) else {
            return Vec::new();
        };
        let home = self.home(self.walk.scope);
        let is_spread =
            arguments.iter().any(|argument| argument.term.is_some_and(|term| matches!(term.form, Form::Spread(_))));
        // JavaScript takes any number of arguments, and Ruby's block is one more.
        let fits = |method: &ScopeId| {
            let is_test = |scope: ScopeId| crate::screening::is_test_file(&self.home(scope).file.path);
            self.home(*method).scope.function().is_some_and(|function| {
                let is_loose = function.has_own_this && arguments.len() <= function.parameters.len();
                let with_block =
                    arguments.last().is_some_and(|last| last.values.iter().any(|value| value.function().is_some()));
                is_spread
                    || is_loose
                    || takes(function, arguments.len())
                    || with_block && takes(function, arguments.len() - 1)
            }) && (!is_test(*method) || is_test(home.module))
        };
        let is_near = |method: &ScopeId| {
            let other = self.home(*method);
            other.module == home.module
                || home
                    .file
                    .package
                    .as_ref()
                    .is_some_and(|package| !package.is_empty() && Some(package) == other.file.package.as_ref())
                || self.imports_of(home.module).iter().any(|imported| imported.modules.contains(&other.module))
        };
        let (near, far): (Vec<ScopeId>, Vec<ScopeId>) = namesakes.iter().copied().filter(fits).partition(is_near);
        // A name that the standard library has too is believed only of a class that the file imports.
        let is_common = effect_of(name).is_some();
        let (methods, confidence) = match (near.len(), far.len()) {
            _ if is_common && (home.file.dialect.is_typed || near.len() != 1 || home.file.package.is_some()) => {
                return Vec::new();
            }
            (1, _) => (near, if is_common { LOW } else { MEDIUM }),
            // A name that is also a field's, or that several unrelated files have, points nowhere.
            (0, 1) if !self.assigned.contains(&Symbol::of(name)) => (far, LOW),
            _ => (near, LOW),
        };
        if methods.len() > MAX_GUESSES {
            Vec::new()
        } else {
            methods.into_iter().map(|method| (method, confidence)).collect()
        }
    }
}
