//! Links the files of one family: follows functions, classes and objects through names, assignments, arguments and
//! results until nothing new is found, and notes what each call reaches.
//!
//! Each variable, member and result is a cell. A function is evaluated again when a cell that it read has grown.

mod calls;
mod cells;
mod classes;
mod evaluate;
mod imports;
mod library;
mod names;
mod overloads;
mod patterns;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialects::Family;
use super::layout::{Layout, Location, folder_of};
use super::syntax::{File, Import, Scope, Span, Symbol, Trigger, Variable};
use cells::{CellId, Cells, Value, Values};
use classes::Hierarchy;

pub use cells::ScopeId;

/// The three tiers of confidence, in hundredths.
pub const HIGH: u8 = 100;
pub const MEDIUM: u8 = 60;
pub const LOW: u8 = 30;

/// A scope, with where its file's scopes, variables and imports start in the family's numbering.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    pub file: &'a File,
    pub scope: &'a Scope,
    pub module: ScopeId,
    first_cell: CellId,
    first_import: usize,
    /// What a function returns. The next cell is its `this`.
    result: CellId,
}

pub struct Site<'a> {
    pub span: Span,
    pub name: &'a str,
    pub qualifier: &'a str,
    pub is_member: bool,
    pub targets: Vec<(ScopeId, u8)>,
    /// It names something of the project's that is not there.
    pub is_broken: bool,
}

/// What the last evaluation of a scope found.
#[derive(Default)]
pub struct Found<'a> {
    pub sites: Vec<Site<'a>>,
    /// The functions that it uses as values.
    pub mentions: Vec<ScopeId>,
    pub constants: Vec<(Span, CellId)>,
    pub handlers: Vec<(ScopeId, &'a Trigger)>,
}

pub struct Imported<'a> {
    pub import: &'a Import,
    scope: ScopeId,
    location: Location,
    cell: CellId,
    /// The modules that it depends on.
    pub modules: Vec<ScopeId>,
    /// The functions and classes that it names.
    pub definitions: Vec<ScopeId>,
    pub is_phantom: bool,
    is_foreign: bool,
}

pub struct Linker<'a> {
    layout: &'a Layout<'a>,
    family: &'static Family,
    pub homes: Vec<Home<'a>>,
    /// The first scope of each file.
    pub modules: Vec<ScopeId>,
    pub found: Vec<Found<'a>>,
    /// Each scope that declares something with a class of the project's, and that class.
    pub typed: FxHashSet<(ScopeId, ScopeId)>,
    pub hierarchy: Hierarchy,
    imports: Vec<Imported<'a>>,
    /// By their cells, which come first.
    variables: Vec<(ScopeId, &'a Variable)>,
    cells: Cells,
    members: FxHashMap<(Value, Symbol), CellId>,
    packages: FxHashMap<Symbol, Vec<ScopeId>>,
    methods: FxHashMap<Symbol, Vec<ScopeId>>,
    /// Every name that something assigns to.
    assigned: FxHashSet<Symbol>,
    /// The folders of which some source was not read.
    partial_folders: FxHashSet<&'a str>,
    /// Every import has led as far as it will, so what is not found now is absent.
    is_settled: bool,
    postponed: Option<Vec<ScopeId>>,
    walk: evaluate::Walk,
}

impl<'a> Linker<'a> {
    pub fn link(layout: &'a Layout<'a>, family: &'static Family) -> Self {
        let mut linker = Self::new(layout, family);
        linker.declare();
        linker.follow_imports();
        linker.attach_extensions();
        linker.is_settled = true;
        linker.follow_imports();
        linker.find_bases();
        linker.declare_types();
        linker.evaluate_all(|scope| scope.function().is_none());
        // A base may be any value, as in `class B extends require('./a')`.
        if linker.find_bases() {
            linker.evaluate_all(|scope| scope.function().is_none());
        }
        linker.evaluate_all(|scope| scope.function().is_some());
        for scope in linker.postponed.take().unwrap_or_default() {
            linker.cells.schedule(linker.imports.len() as u32 + scope);
        }
        linker.run();
        linker.finish_imports();
        linker
    }

    fn new(layout: &'a Layout<'a>, family: &'static Family) -> Self {
        let mut linker = Self {
            layout,
            family,
            homes: Vec::new(),
            modules: Vec::new(),
            found: Vec::new(),
            typed: FxHashSet::default(),
            hierarchy: Hierarchy::default(),
            imports: Vec::new(),
            variables: Vec::new(),
            cells: Cells::default(),
            members: FxHashMap::default(),
            packages: FxHashMap::default(),
            methods: FxHashMap::default(),
            assigned: layout.files.iter().flat_map(|file| &file.reassigned).copied().collect(),
            partial_folders: layout.passed_over().map(folder_of).collect(),
            is_settled: false,
            postponed: Some(Vec::new()),
            walk: evaluate::Walk::default(),
        };
        layout.files.iter().flat_map(|file| &file.variables).for_each(|_| _ = linker.cells.add());
        for file in layout.files {
            let (module, first_cell, first_import) =
                (linker.homes.len() as ScopeId, linker.variables.len() as CellId, linker.imports.len());
            linker.modules.push(module);
            linker
                .variables
                .extend(file.variables.iter().map(|variable| (module + variable.scope as ScopeId, variable)));
            for scope in &file.scopes {
                let [result, _] = [linker.cells.add(), linker.cells.add()];
                linker.homes.push(Home { file, scope, module, first_cell, first_import, result });
                linker.found.push(Found::default());
            }
            for import in &file.imports {
                linker.imports.push(Imported {
                    import,
                    scope: module + import.scope as ScopeId,
                    location: (family.locate)(layout, file, import),
                    cell: linker.cells.add(),
                    modules: Vec::new(),
                    definitions: Vec::new(),
                    is_phantom: false,
                    is_foreign: false,
                });
            }
            if let Some(package) = &file.package {
                linker.packages.entry(Symbol::of(package)).or_default().push(module);
            }
            if !file.errors.is_empty() {
                linker.partial_folders.insert(folder_of(&file.path));
            }
        }
        linker
    }

    pub fn home(&self, scope: ScopeId) -> Home<'a> {
        self.homes[scope as usize]
    }

    pub fn parent(&self, scope: ScopeId) -> Option<ScopeId> {
        let home = self.home(scope);
        home.scope.parent.map(|parent| home.module + parent as ScopeId)
    }

    pub fn node_of(&self, scope: ScopeId) -> ScopeId {
        let Home { file, module, .. } = self.home(scope);
        module + file.node_of((scope - module) as usize) as ScopeId
    }

    pub fn imports_of(&self, module: ScopeId) -> &[Imported<'a>] {
        let home = self.home(module);
        &self.imports[home.first_import..][..home.file.imports.len()]
    }

    pub fn variable(&self, cell: CellId) -> (Home<'a>, &'a Variable) {
        let (scope, variable) = self.variables[cell as usize];
        (self.home(scope), variable)
    }

    fn follow_imports(&mut self) {
        (0..self.imports.len()).for_each(|import| self.cells.schedule(import as u32));
        self.run();
    }

    fn evaluate_all(&mut self, is_due: fn(&Scope) -> bool) {
        let due = self.homes.iter().enumerate().filter(|(_, home)| is_due(home.scope));
        due.for_each(|(scope, _)| self.cells.schedule((self.imports.len() + scope) as u32));
        self.run();
    }

    /// The units are the imports and then the scopes.
    fn run(&mut self) {
        while let Some(unit) = self.cells.next_unit() {
            match (unit as usize).checked_sub(self.imports.len()) {
                Some(scope) => self.evaluate_scope(scope as ScopeId),
                None => self.follow_import(unit as usize),
            }
        }
    }

    fn read(&mut self, cell: CellId) -> Values {
        self.cells.read(cell).to_vec()
    }

    /// The cell of a member that nothing declares.
    fn slot(&mut self, owner: Value, name: Symbol) -> CellId {
        *self.members.entry((owner, name)).or_insert_with(|| self.cells.add())
    }
}
