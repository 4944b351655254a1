//! What linking found for one file, in the terms of the code graph.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{
    CallSite, ClassEntry, Edge, EdgeType, FileIndex, FunctionEntry, ImportSite, Language, NodeKey, Place, Text,
    Unresolved, UnresolvedType,
};

use super::facts::{Constant, Knowledge};
use super::link::{HIGH, Home, Linker, MEDIUM, ScopeId, Site};
use super::outline::Outline;
use super::syntax::{ClassKind, File, Owner, Trigger};
use super::triggers;

pub struct Findings {
    /// From the file's nodes, to its own and to those of other files.
    pub edges: Vec<Edge>,
    pub unresolved: Vec<Unresolved>,
    pub index: FileIndex,
    /// Its entry points, by their scopes.
    pub entries: Vec<(usize, Trigger)>,
    pub knowledge: Knowledge,
}

impl Findings {
    pub fn none(file: &File) -> Self {
        let index = FileIndex {
            path: file.path.clone(),
            language: file.dialect.language,
            classes: Vec::new(),
            functions: Vec::new(),
            call_sites: Vec::new(),
            import_sites: Vec::new(),
        };

        Self { edges: Vec::new(), unresolved: Vec::new(), index, entries: Vec::new(), knowledge: Knowledge::default() }
    }
}

struct Collector<'a> {
    linker: &'a Linker<'a>,
    /// By the family's numbering of scopes.
    keys: Vec<NodeKey>,
    typed: FxHashMap<ScopeId, Vec<ScopeId>>,
    handlers: FxHashMap<ScopeId, Vec<&'a Trigger>>,
    mentioned: FxHashSet<ScopeId>,
    wants_knowledge: bool,
}

/// One for each file, in order.
pub fn collect<'a>(linker: &'a Linker<'a>, outlines: &[&Outline], wants_knowledge: bool) -> Vec<Findings> {
    let keys = outlines.iter().flat_map(|outline| &outline.keys).copied().collect();
    let mut collector = Collector {
        linker,
        keys,
        typed: FxHashMap::default(),
        handlers: FxHashMap::default(),
        mentioned: FxHashSet::default(),
        wants_knowledge,
    };
    linker.typed.iter().for_each(|(user, class)| collector.typed.entry(*user).or_default().push(*class));
    for found in &linker.found {
        found
            .handlers
            .iter()
            .for_each(|(handler, trigger)| collector.handlers.entry(*handler).or_default().push(trigger));
        collector.mentioned.extend(&found.mentions);
    }
    linker.modules.iter().zip(outlines).map(|(module, outline)| collector.file(*module, outline)).collect()
}

impl Collector<'_> {
    fn key(&self, scope: ScopeId) -> NodeKey {
        self.keys[scope as usize]
    }

    fn is_node(&self, scope: ScopeId) -> bool {
        self.linker.home(scope).scope.is_node()
    }

    fn file(&self, module: ScopeId, outline: &Outline) -> Findings {
        let file = self.linker.home(module).file;
        let mut findings = Findings::none(file);
        self.imports(module, &mut findings);
        for local in 0..file.scopes.len() {
            let scope = module + local as ScopeId;
            if !outline.is_test(file, local) && self.is_node(scope) {
                let own = triggers::of_function(file, local)
                    .or((local == 0 && triggers::is_script(file)).then(Trigger::main));
                let registered = self.handlers.get(&scope).into_iter().flatten().copied().cloned();
                findings.entries.extend(own.into_iter().chain(registered).map(|trigger| (local, trigger)));
            }
            self.definition(scope, outline, &mut findings);
            self.uses(scope, &mut findings);
        }
        findings.entries.sort();
        findings.entries.dedup();
        findings.unresolved.sort();
        findings.unresolved.dedup();
        findings.index.call_sites.sort_by_key(|site| (site.start_line, site.start_col, site.end_line, site.end_col));
        findings.knowledge.constants.sort_by_key(|(span, _)| *span);
        findings.knowledge.own_calls.sort_unstable();
        tidy_edges(&mut findings.edges);
        findings
    }

    fn imports(&self, module: ScopeId, findings: &mut Findings) {
        let file = self.linker.home(module).file;
        for imported in self.linker.imports_of(module).iter().filter(|imported| !imported.import.is_silent) {
            let (import, source) = (imported.import, self.key(module));
            findings.edges.extend(
                imported.modules.iter().map(|target| Edge::certain(source, self.key(*target), EdgeType::Imports)),
            );
            let (start_line, end_line) = file.lines(import.span);
            let separator = if file.dialect.language == Language::Rust { "::" } else { "." };
            let (last, path) =
                import.members.split_last().map_or((None, &[][..]), |(last, path)| (Some(last.as_str()), path));
            let module_name = std::iter::once(&import.module)
                .chain(path)
                .map(|word| word.as_str())
                .collect::<Vec<_>>()
                .join(separator);
            let import_name = if import.is_glob { "*" } else { last.unwrap_or(&import.module) };
            if imported.is_phantom {
                // A module that is missing is named alone, and a missing member with its module.
                let is_path =
                    imported.modules.is_empty() && file.dialect.family.name != Language::Java || last.is_none();
                let name = if is_path { module_name.clone() } else { format!("{module_name}{separator}{import_name}") };
                let (file_path, kind) = (file.path.clone(), UnresolvedType::PhantomImport);
                findings.unresolved.push(Unresolved { file_path, line: start_line, name: name.into(), kind });
            }
            let binding = import.binding.map(|variable| file.variables[variable].name.as_str());
            findings.index.import_sites.push(ImportSite {
                import_name: import_name.into(),
                module_name: module_name.into(),
                alias: binding.filter(|binding| *binding != import_name).map(Text::from),
                is_from_import: last.is_some() || import.is_glob,
                start_line,
                end_line,
                targets: imported
                    .definitions
                    .iter()
                    .filter(|target| self.is_node(**target))
                    .map(|target| self.key(*target))
                    .collect(),
            });
        }
    }

    fn class_node(&self, class: ScopeId) -> Option<NodeKey> {
        let class = self.linker.hierarchy.canonical(class);
        Some(class).filter(|class| self.is_node(*class)).map(|class| self.key(class))
    }

    fn definition(&self, scope: ScopeId, outline: &Outline, findings: &mut Findings) {
        let (linker, key) = (self.linker, self.key(scope));
        let Home { file, scope: own, module, .. } = linker.home(scope);
        let Some(parent) = linker.parent(scope).filter(|_| own.is_node()) else { return };
        let class = linker.class_of(scope).filter(|class| self.is_node(*class));
        let holder =
            class.filter(|class| linker.home(*class).module == module && !self.is_node(parent)).unwrap_or(parent);
        findings.edges.push(Edge::certain(self.key(holder), key, EdgeType::Contains));
        let (start_line, end_line) = file.lines(own.span);
        let (name, docstring) = (own.short_name().into(), own.documentation.clone());
        let written = |span: super::syntax::Span| Text::from(span.of(&file.text).trim_start_matches([':', ' ']));
        match &own.owner {
            Owner::Class(declared) => {
                let tiers = [(&linker.hierarchy.bases, HIGH), (&linker.hierarchy.satisfied, MEDIUM)];
                let bases = tiers.into_iter().flat_map(|(bases, confidence)| {
                    bases
                        .get(&scope)
                        .into_iter()
                        .flatten()
                        .filter_map(move |base| Some((self.class_node(*base)?, confidence)))
                });
                let edge =
                    |(target, confidence)| Edge { source: key, target, kind: EdgeType::InheritsFrom, confidence };
                findings.edges.extend(bases.clone().map(edge));
                findings.index.classes.push(ClassEntry {
                    key,
                    name,
                    docstring,
                    start_line,
                    end_line,
                    parents: declared
                        .bases
                        .iter()
                        .map(|base| if base.path.is_empty() { written(base.span) } else { base.path.join(".").into() })
                        .collect(),
                    inherits_from: bases.map(|(base, _)| base).collect(),
                });
            }
            Owner::Function(function) => {
                let local = (scope - module) as usize;
                let is_registered =
                    own.attributes.iter().any(|mark| !crate::dialects::lists(PLAIN_MARKS, mark.last_name()));
                findings.index.functions.push(FunctionEntry {
                    key,
                    name,
                    docstring,
                    start_line,
                    end_line,
                    params: function.parameters.iter().map(|parameter| written(parameter.pattern.span)).collect(),
                    return_type: function.returns.as_ref().map(|returns| written(returns.span)),
                    class: class.map(|class| self.key(class)),
                    is_called_from_outside: is_registered
                        || own.name.starts_with('<')
                        || (file.dialect.family.is_hook)(own.short_name())
                        || self.mentioned.contains(&scope)
                        || linker.may_override(scope)
                        || outline.is_test(file, local),
                });
            }
            Owner::Module => {}
        }
    }

    /// What a site reaches among the nodes. A macro stands for the calls in it.
    fn targets(&self, site: &Site, depth: usize, found: &mut Vec<(ScopeId, u8)>) {
        const MAX_MACROS: usize = 4;
        for &(target, confidence) in &site.targets {
            let scope = self.linker.home(target).scope;
            if found.iter().any(|(known, _)| *known == target) {
                continue;
            }
            found.push((target, confidence));
            if scope.function().is_some_and(|function| function.is_inlined) && depth < MAX_MACROS {
                self.linker.found[target as usize].sites.iter().for_each(|inner| self.targets(inner, depth + 1, found));
            }
        }
    }

    fn uses(&self, scope: ScopeId, findings: &mut Findings) {
        let (linker, source) = (self.linker, self.key(scope));
        let (home, found, node) = (linker.home(scope), &linker.found[scope as usize], linker.node_of(scope));
        if home.scope.function().is_some_and(|function| function.is_inlined) {
            return;
        }
        let classes = self.typed.get(&scope).into_iter().flatten().filter_map(|class| self.class_node(*class));
        let own_class = linker.class_of(node).map(|class| self.key(class));
        let types = classes.filter(|class| *class != source && Some(*class) != own_class);
        findings.edges.extend(types.map(|class| Edge::certain(source, class, EdgeType::TypeFlow)));
        let mentions = found.mentions.iter().filter(|mentioned| self.is_node(**mentioned) && **mentioned != node);
        findings
            .edges
            .extend(mentions.map(|mentioned| Edge::certain(source, self.key(*mentioned), EdgeType::References)));

        for site in &found.sites {
            let mut targets = Vec::new();
            self.targets(site, 0, &mut targets);
            targets.retain(|(target, _)| self.is_node(*target));
            let is_class = |target: ScopeId| linker.home(target).scope.class().is_some();
            let has_constructor = targets.iter().any(|(target, _)| !is_class(*target));
            for &(target, confidence) in targets.iter().filter(|(target, _)| !has_constructor || !is_class(*target)) {
                findings.edges.push(Edge { source, target: self.key(target), kind: EdgeType::Calls, confidence });
            }
            let file = home.file;
            let (start_line, end_line) = file.lines(site.span);
            if site.is_broken {
                let name = if site.qualifier.is_empty() {
                    site.name.into()
                } else {
                    format!("{}.{}", site.qualifier, site.name).into()
                };
                findings.unresolved.push(Unresolved {
                    file_path: file.path.clone(),
                    line: start_line,
                    name,
                    kind: UnresolvedType::BrokenCall,
                });
            }
            targets.retain(|(target, _)| linker.parent(*target).is_some());
            findings.knowledge.own_calls.extend((self.wants_knowledge && !targets.is_empty()).then_some(site.span));
            let caller = linker.home(node).scope;
            findings.index.call_sites.push(CallSite {
                caller_function: caller.function().map(|_| source),
                caller_class: if caller.class().is_some() {
                    Some(source)
                } else {
                    linker.class_of(node).and_then(|class| self.class_node(class))
                },
                call_name: site.name.into(),
                call_module: Some(site.qualifier).filter(|qualifier| !qualifier.is_empty()).map(Text::from),
                is_attribute_call: site.is_member,
                start_line,
                start_col: file.column(site.span.start),
                end_line,
                end_col: site.span.end - file.line_starts[end_line as usize - 1],
                targets: targets.into_iter().map(|(target, confidence)| (self.key(target), confidence)).collect(),
            });
        }
        for &(span, cell) in found.constants.iter().filter(|_| self.wants_knowledge) {
            let (Home { file, scope, .. }, variable) = linker.variable(cell);
            let (start_line, end_line) = file.lines(variable.span);
            let constant = Constant {
                name: variable.name.as_str().into(),
                literal: variable.literal.clone(),
                choices: variable.choices.clone(),
                is_choice: scope.is_class_of(ClassKind::Enum),
                place: Place::new(&file.path, start_line, end_line),
                text: variable.span.of(&file.text).trim().chars().take(MAX_DEFINITION).collect::<String>().into(),
            };
            findings.knowledge.constants.push((span, constant));
        }
    }
}

const MAX_DEFINITION: usize = 400;
/// Decorators and attributes that hand a function to nobody.
const PLAIN_MARKS: &str = "staticmethod classmethod abstractmethod property setter cached_property cache lru_cache wraps \
    contextmanager inline must_use cfg allow doc cold deprecated Deprecated SuppressWarnings Nullable Transactional";

/// Sorts them, and of two that differ only in confidence keeps the surer.
pub fn tidy_edges(edges: &mut Vec<Edge>) {
    edges.sort_unstable_by_key(|edge| (edge.source, edge.target, edge.kind, std::cmp::Reverse(edge.confidence)));
    edges.dedup_by_key(|edge| (edge.source, edge.target, edge.kind));
}
