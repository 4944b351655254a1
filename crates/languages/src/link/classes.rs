//! Classes: their parts, their ancestors and descendants, and their members.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::cells::{CellId, ScopeId, Value, Values, add_all};
use crate::syntax::{ClassKind, Symbol, Type};

const MAX_ANCESTORS: usize = 64;
/// A call is not followed to more overriding methods than this, nor a member looked for in more subclasses.
const MAX_DESCENDANTS: usize = 200;

#[derive(Default)]
pub struct Hierarchy {
    /// The class that each extension or reopening belongs to.
    wholes: FxHashMap<ScopeId, ScopeId>,
    by_qualified_name: FxHashMap<String, ScopeId>,
    /// The class that each of JavaScript's constructor functions makes.
    constructed: FxHashMap<ScopeId, ScopeId>,
    pub bases: FxHashMap<ScopeId, Vec<ScopeId>>,
    /// The interfaces that a class satisfies without saying so.
    pub satisfied: FxHashMap<ScopeId, Vec<ScopeId>>,
    with_foreign_base: FxHashSet<ScopeId>,
    lineages: FxHashMap<ScopeId, Rc<[ScopeId]>>,
    descendants: FxHashMap<ScopeId, Vec<ScopeId>>,
    overrides: FxHashMap<(ScopeId, Symbol), Rc<[ScopeId]>>,
}

impl Hierarchy {
    pub fn canonical(&self, class: ScopeId) -> ScopeId {
        self.wholes.get(&class).copied().unwrap_or(class)
    }

    pub fn made_by(&self, function: ScopeId) -> Option<ScopeId> {
        self.constructed.get(&function).copied()
    }

    /// A class and its ancestors, in the order in which members are looked for.
    pub fn lineage(&self, class: ScopeId) -> Rc<[ScopeId]> {
        self.lineages.get(&class).cloned().unwrap_or_else(|| Rc::new([class]))
    }

    pub fn has_foreign_base(&self, class: ScopeId) -> bool {
        self.lineage(class).iter().any(|ancestor| self.with_foreign_base.contains(ancestor))
    }

    /// Depth first, with an ancestor that two bases share after both of them, as Python has it.
    fn trace(&mut self, class: ScopeId, depth: usize) -> Rc<[ScopeId]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        // This stands in for it while its bases are traced, in case it is among their ancestors.
        self.lineages.insert(class, Rc::new([class]));
        let mut lineage = vec![class];
        for base in self.bases.get(&class).filter(|_| depth < MAX_ANCESTORS).cloned().unwrap_or_default() {
            let further = self.trace(base, depth + 1);
            lineage.retain(|earlier| *earlier == class || !further.contains(earlier));
            lineage.extend(further.iter().filter(|ancestor| **ancestor != class));
        }
        lineage.truncate(MAX_ANCESTORS);
        self.lineages.entry(class).insert_entry(lineage.into()).get().clone()
    }
}

impl Linker<'_> {
    fn classes(&self) -> Vec<ScopeId> {
        (0..self.homes.len() as ScopeId).filter(|scope| self.home(*scope).scope.class().is_some()).collect()
    }

    fn qualified_name(&self, scope: ScopeId) -> String {
        let mut names: Vec<&str> = std::iter::successors(Some(scope), |scope| self.parent(*scope))
            .map(|scope| self.home(scope).scope.name.as_str())
            .collect();
        names.retain(|name| !name.is_empty());
        names.reverse();
        names.join(".")
    }

    /// In Ruby, every `class` or `module` of one name is the same.
    pub(super) fn merge_reopened_classes(&mut self) {
        for class in self.classes().into_iter().filter(|_| self.family.has_implicit_this && self.family.hoists) {
            let name = self.qualified_name(class);
            let first = *self.hierarchy.by_qualified_name.entry(name).or_insert(class);
            self.hierarchy.wholes.insert(class, first);
        }
    }

    /// `class A::B` is a member of `A`.
    pub(super) fn declare_nested(&mut self, scope: ScopeId, cell: CellId) {
        let outer = self.variable(cell).1.name.rsplit_once('.').map_or("", |(outer, _)| outer);
        let candidates = [format!("{}.{outer}", self.qualified_name(scope)), outer.to_owned()];
        if let Some(outer) = candidates.iter().find_map(|name| self.hierarchy.by_qualified_name.get(name)) {
            self.join(Value::Class(*outer), cell);
        }
    }

    pub(super) fn attach_extensions(&mut self) {
        let mut unknown: FxHashMap<(ScopeId, &str), ScopeId> = FxHashMap::default();
        for extension in self.classes() {
            let home = self.home(extension);
            if !home.scope.is_class_of(ClassKind::Extension) {
                continue;
            }
            let target = Type::new(home.scope.span, &home.scope.name, Vec::new());
            let named = self.type_named(self.parent(extension).unwrap_or(extension), &target);
            let first = *unknown.entry((home.module, &home.scope.name)).or_insert(extension);
            let owner = named.iter().find(|value| matches!(value, Value::Class(_) | Value::Package(_))).copied();
            let owner = owner.unwrap_or_else(|| match named.iter().find_map(|value| value.function()) {
                Some(function) => {
                    let class = *self.hierarchy.constructed.entry(function).or_insert(first);
                    self.cells.write(self.home(function).result + 1, &[Value::Typed(class)]);
                    Value::Class(class)
                }
                None => Value::Class(first),
            });
            self.hierarchy.wholes.extend(owner.class().map(|class| (extension, class)));
            let mut variables: Vec<usize> = home.scope.names.values().copied().collect();
            variables.sort_unstable();
            variables.into_iter().for_each(|variable| self.join(owner, home.first_cell + variable as CellId));
        }
    }

    /// Returns whether the hierarchy changed.
    pub(super) fn find_bases(&mut self) -> bool {
        let (classes, mut bases, mut foreign) =
            (self.classes(), FxHashMap::<ScopeId, Vec<ScopeId>>::default(), FxHashSet::default());
        for &part in &classes {
            let (home, class) = (self.home(part), self.hierarchy.canonical(part));
            for base in home.scope.class().into_iter().flat_map(|class| &class.bases) {
                let around = self.parent(part).unwrap_or(part);
                let found = [around, part].into_iter().find_map(|scope| {
                    self.type_values(scope, base, 0).into_iter().filter_map(Value::class).find(|base| *base != class)
                });
                match found {
                    Some(base) if bases.get(&class).is_some_and(|known| known.contains(&base)) => {}
                    Some(base) => bases.entry(class).or_default().push(base),
                    None => _ = foreign.insert(class),
                }
            }
        }
        let hierarchy = &mut self.hierarchy;
        let has_changed = hierarchy.bases != bases;
        (hierarchy.bases, hierarchy.with_foreign_base) = (bases, foreign);
        if has_changed || hierarchy.lineages.is_empty() {
            (hierarchy.lineages, hierarchy.descendants, hierarchy.overrides) = Default::default();
            for &class in &classes {
                for ancestor in hierarchy.trace(class, 0).iter().skip(1) {
                    hierarchy.descendants.entry(*ancestor).or_default().push(class);
                }
            }
            self.find_implementations(&classes);
        }
        has_changed
    }

    /// In Go, a type implements each interface whose methods it has.
    fn find_implementations(&mut self, classes: &[ScopeId]) {
        self.hierarchy.satisfied.clear();
        for &interface in
            classes.iter().filter(|class| self.homes[**class as usize].scope.is_class_of(ClassKind::Structural))
        {
            let lineage = self.hierarchy.lineage(interface);
            let wanted =
                lineage.iter().flat_map(|part| self.home(*part).scope.names.keys().map(move |name| (*part, *name)));
            let arity = |class: ScopeId, name: Symbol| {
                let cell = self
                    .hierarchy
                    .lineage(class)
                    .iter()
                    .find_map(|part| self.members.get(&(Value::Class(*part), name)))?;
                let method = self.cells.all[*cell as usize].values.iter().find_map(|value| value.function())?;
                self.home(method).scope.function().map(|function| function.parameters.len())
            };
            let wanted: Vec<(Symbol, usize)> =
                wanted.filter_map(|(part, name)| Some((name, arity(part, name)?))).collect();
            let mut candidates: Vec<ScopeId> = Vec::new();
            let rarest = wanted
                .iter()
                .filter_map(|(name, _)| self.methods.get(name))
                .min_by_key(|methods| (methods.len(), methods[0]));
            for owner in rarest.into_iter().flatten().filter_map(|method| self.class_of(*method)) {
                candidates.extend(
                    std::iter::once(&owner).chain(self.hierarchy.descendants.get(&owner).into_iter().flatten()),
                );
            }
            candidates.sort_unstable();
            candidates.dedup();
            candidates.retain(|class| {
                !self.home(*class).scope.is_class_of(ClassKind::Structural)
                    && !self.hierarchy.lineage(*class).contains(&interface)
                    && wanted.iter().all(|(name, count)| arity(*class, *name) == Some(*count))
            });
            candidates.iter().for_each(|class| self.hierarchy.satisfied.entry(*class).or_default().push(interface));
            self.hierarchy.descendants.entry(interface).or_default().extend(candidates);
        }
    }

    /// The class of a method.
    pub fn class_of(&self, function: ScopeId) -> Option<ScopeId> {
        self.home(function).scope.function().filter(|function| function.is_method)?;
        self.parent(function).map(|class| self.hierarchy.canonical(class))
    }

    pub(super) fn declares(&self, class: ScopeId, name: Symbol) -> bool {
        self.declaration(class, name).is_some()
    }

    pub(super) fn declaration(&self, class: ScopeId, name: Symbol) -> Option<CellId> {
        let own = |class: &ScopeId| self.members.get(&(Value::Class(*class), name)).copied();
        match self.hierarchy.lineages.get(&class) {
            Some(lineage) => lineage.iter().find_map(own),
            None => own(&class),
        }
    }

    /// Whether a method replaces one that a caller may know it by, in the project or in a library.
    pub fn may_override(&self, method: ScopeId) -> bool {
        let (Some(class), Some(part)) = (self.class_of(method), self.parent(method)) else { return false };
        let (own, part) = (self.home(method).scope, self.home(part).scope);
        let is_marked = own.attributes.iter().any(|mark| mark.last_name().eq_ignore_ascii_case("override"));
        let is_plain = own.function().is_some_and(|function| !function.is_constructor && !function.is_static);
        if part.is_class_of(ClassKind::Extension) && self.family.has_explicit_receiver {
            return part.class().is_some_and(|part| !part.bases.is_empty());
        }
        is_marked
            || is_plain
                && !own.name.starts_with('_')
                && !self.family.overloads
                && self.hierarchy.has_foreign_base(class)
    }

    /// A member of a class or of its objects, leaving out the first `skipped` classes of its lineage.
    pub(super) fn class_member(&mut self, owner: Value, name: Symbol, skipped: usize) -> Option<Values> {
        let (class, mut values, mut is_declared) = (owner.class()?, Values::new(), false);
        let is_dynamic = self.assigned.contains(&name) && !self.home(class).file.dialect.is_typed;
        for &ancestor in self.hierarchy.lineage(class).iter().skip(skipped) {
            if is_dynamic {
                let cell = self.slot(Value::Instance(ancestor), name);
                add_all(&mut values, self.cells.read(cell));
            }
            let is_hidden =
                is_declared && !(self.family.overloads && values.iter().any(|value| value.function().is_some()));
            if let Some(&first) = self.members.get(&(Value::Class(ancestor), name)).filter(|_| !is_hidden) {
                self.cells.read_all(first, &mut values);
                is_declared = true;
            }
        }
        // A template method, or a mixin, uses what only its subclasses have.
        if !is_declared && skipped == 0 && matches!(owner, Value::Typed(_)) && !self.home(class).file.dialect.is_typed {
            for below in self.descendants(class) {
                if is_dynamic {
                    let cell = self.slot(Value::Instance(below), name);
                    add_all(&mut values, self.cells.read(cell));
                }
                if let Some(first) = self.declaration(below, name) {
                    self.cells.read_all(first, &mut values);
                    is_declared = true;
                }
            }
        }
        // A class and its objects may each have a method of one name.
        let is_static = |value: &Value| {
            value
                .function()
                .and_then(|function| self.home(function).scope.function())
                .map(|function| function.is_static)
        };
        let wanted = matches!(owner, Value::Class(_));
        if values.len() > 1 && !self.family.overloads && values.iter().any(|value| is_static(value) == Some(wanted)) {
            values.retain(|value| is_static(value) != Some(!wanted));
        }
        (is_declared || is_dynamic).then_some(values)
    }

    fn descendants(&self, class: ScopeId) -> Vec<ScopeId> {
        self.hierarchy.descendants.get(&class).into_iter().flatten().take(MAX_DESCENDANTS).copied().collect()
    }

    /// The methods of this name that the classes below `class` have instead of its own.
    pub(super) fn overrides(&mut self, class: ScopeId, name: Symbol) -> Rc<[ScopeId]> {
        if let Some(known) = self.hierarchy.overrides.get(&(class, name)) {
            return known.clone();
        }
        let (own, mut methods) = (self.declaration(class, name), Vec::new());
        for cell in self.descendants(class).into_iter().filter_map(|below| self.declaration(below, name)) {
            let chain = std::iter::successors(Some(cell).filter(|cell| Some(*cell) != own), |cell| {
                self.cells.all[*cell as usize].namesake
            });
            for (home, variable) in chain.map(|cell| self.variable(cell)) {
                methods.extend(variable.definitions.iter().map(|method| home.module + *method as ScopeId));
            }
        }
        methods.retain(|method| self.home(*method).scope.function().is_some_and(|function| !function.is_abstract));
        methods.sort_unstable();
        methods.dedup();
        self.hierarchy.overrides.entry((class, name)).or_insert(methods.into()).clone()
    }
}
