//! What each import brings in, and which files it makes its own file depend on.

use super::Linker;
use super::cells::{ScopeId, Value, Values, add_all};
use crate::layout::Location;
use crate::syntax::{EXPORTS, Symbol};

/// A package of more files than this is depended on only through the names that are used.
const MAX_PACKAGE_FILES: usize = 64;

impl Linker<'_> {
    pub(super) fn located(&self, location: &Location) -> Option<Value> {
        Some(match location {
            Location::File(file) => Value::Module(self.modules[*file]),
            Location::Package(name) => Value::Package(Symbol::of(name)),
            Location::Folder(folder) => Value::Folder(*folder),
            Location::Foreign => Value::FOREIGN,
            Location::Missing => Value::Missing,
            Location::Named => return None,
        })
    }

    pub(super) fn follow_import(&mut self, index: usize) {
        let (import, scope, cell) = (self.imports[index].import, self.imports[index].scope, self.imports[index].cell);
        let home = self.home(scope);
        let mut values = match self.located(&self.imports[index].location) {
            Some(value) => vec![value],
            None => {
                let mut named = self.named(scope, &import.module, u32::MAX).unwrap_or_default();
                named.extend(self.beside(home.module, &import.module));
                named.retain(|value| import.members.is_empty() || value.function().is_none());
                if named.is_empty() && self.is_settled { vec![Value::FOREIGN] } else { named }
            }
        };
        let is_phantom = values == [Value::Missing];
        let mut holders = values.clone();
        for name in &import.members {
            let mut inner = Values::new();
            for &owner in &values {
                let absent = || if self.is_closed(owner) { Value::Missing } else { Value::FOREIGN };
                let absent = Vec::from_iter(self.is_settled.then(absent));
                add_all(&mut inner, &self.member(owner, name).unwrap_or(absent));
            }
            values = inner;
            if values.iter().any(|value| matches!(value, Value::Module(_) | Value::Folder(_))) {
                holders.clone_from(&values);
            }
        }
        if let ([Value::Module(module)], true) = (values.as_slice(), import.members.is_empty())
            && let Some(exports) = self.own_variable(*module, Symbol::of(EXPORTS))
        {
            add_all(&mut values, self.cells.read(exports));
        }
        self.cells.write(cell, &values);
        import.binding.into_iter().for_each(|variable| self.cells.write(home.first_cell + variable as u32, &values));

        let definitions: Vec<ScopeId> = values.iter().filter_map(|value| value.function().or(value.class())).collect();
        let mut modules: Vec<ScopeId> = definitions.iter().map(|definition| self.home(*definition).module).collect();
        for holder in holders.iter().chain(&values) {
            match holder {
                Value::Module(module) => modules.push(*module),
                Value::Constant(cell) | Value::Alias(cell) => modules.push(self.variable(*cell).0.module),
                Value::Package(package) if import.members.is_empty() && !import.is_silent => {
                    let files = self.packages.get(package).filter(|files| files.len() <= MAX_PACKAGE_FILES);
                    let is_source = |file: &&ScopeId| !crate::screening::is_test_file(&self.home(**file).file.path);
                    modules.extend(files.into_iter().flatten().filter(is_source));
                }
                _ => {}
            }
        }
        modules.retain(|module| *module != home.module);
        let imported = &mut self.imports[index];
        imported.is_phantom = is_phantom || values == [Value::Missing];
        imported.is_foreign = values.contains(&Value::FOREIGN);
        (imported.modules, imported.definitions) = (modules, definitions);
    }

    pub(super) fn finish_imports(&mut self) {
        for imported in &mut self.imports {
            imported.is_phantom &= !imported.import.is_silent;
            imported.modules.sort_unstable();
            imported.modules.dedup();
        }
    }

    pub(super) fn beside(&self, module: ScopeId, name: &str) -> Option<Value> {
        self.located(&(self.family.beside)(self.layout, &self.home(module).file.path, name)?)
    }
}
