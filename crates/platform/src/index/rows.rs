//! The nodes and relationships that a code base should have in the index.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use shallflow_graph::Checkout;
use shallflow_model::{FileIndex, NodeKey};
use shallflow_source::file_name;

use super::schema::{Label, Relation};
use super::{Entries, Properties};

pub struct Rows {
    /// Starts every id of the repository, and no id of another.
    pub prefix: String,
    pub nodes: BTreeMap<Label, Entries>,
    pub relationships: BTreeMap<Relation, Entries>,
    functions: FxHashSet<NodeKey>,
    classes: FxHashSet<NodeKey>,
}

impl Rows {
    pub fn new(repository: &str, checkout: &Checkout, files: &[FileIndex]) -> Self {
        let mut rows = Self {
            prefix: format!("{}:", repository.replace('%', "%25").replace(':', "%3A")),
            nodes: BTreeMap::new(),
            relationships: BTreeMap::new(),
            functions: files.iter().flat_map(|file| &file.functions).map(|function| function.key).collect(),
            classes: files.iter().flat_map(|file| &file.classes).map(|class| class.key).collect(),
        };
        for file in files {
            let id = format!("{}{}", rows.prefix, file.path);
            let properties = json!({
                "path": file.path, "name": file_name(&file.path), "language": file.language, "repository": repository,
                "repository_url": checkout.url, "commit": checkout.commit, "branch": checkout.branch,
            });
            rows.node(Label::File, &id, properties);
            rows.add_definitions(file, &id);
            rows.add_calls(file, &id);
            rows.add_imports(file, &id);
        }
        rows
    }

    /// `None` for what is neither a class nor a function. An id stays when its lines move.
    fn id(&self, key: NodeKey) -> Option<String> {
        (self.functions.contains(&key) || self.classes.contains(&key))
            .then(|| format!("{}#{:016x}", self.prefix, key.0))
    }

    /// A file contains its methods too, so that its dependents are found in one step.
    fn add_definitions(&mut self, file: &FileIndex, file_id: &str) {
        for class in &file.classes {
            let Some(id) = self.id(class.key) else { continue };
            let properties = json!({
                "name": class.name, "docstring": class.docstring, "start_line": class.start_line,
                "end_line": class.end_line, "file_id": file_id, "parents": class.parents,
            });
            self.node(Label::Class, &id, properties);
            self.relate(file_id, Relation::Contains, &id, Value::Null);
            for parent in &class.inherits_from {
                if let Some(parent) = self.id(*parent).filter(|_| self.classes.contains(parent)) {
                    self.relate(&id, Relation::InheritsFrom, &parent, Value::Null);
                }
            }
        }
        for function in &file.functions {
            let Some(id) = self.id(function.key) else { continue };
            let class_id = function.class.and_then(|class| self.id(class));
            let properties = json!({
                "name": function.name, "docstring": function.docstring, "start_line": function.start_line,
                "end_line": function.end_line, "params": function.params, "return_type": function.return_type,
                "file_id": file_id, "class_id": class_id, "is_method": class_id.is_some(),
            });
            self.node(Label::Function, &id, properties);
            for container in [Some(file_id), class_id.as_deref()].into_iter().flatten() {
                self.relate(container, Relation::Contains, &id, Value::Null);
            }
        }
    }

    fn add_calls(&mut self, file: &FileIndex, file_id: &str) {
        let mut ids = SiteIds::default();
        let mut lines: BTreeMap<(String, String), BTreeSet<u32>> = BTreeMap::new();
        for site in &file.call_sites {
            let [function_id, class_id] = [site.caller_function, site.caller_class].map(|key| self.id(key?));
            let caller = function_id.as_deref().unwrap_or(file_id);
            let id = ids.next(format!("{caller}#call:{}", site.call_name));
            let properties = json!({
                "caller_file_id": file_id, "caller_function_id": function_id, "caller_class_id": class_id,
                "call_name": site.call_name, "call_module": site.call_module, "is_attribute_call": site.is_attribute_call,
                "start_line": site.start_line, "start_col": site.start_col,
                "end_line": site.end_line, "end_col": site.end_col,
            });
            self.node(Label::CallSite, &id, properties);
            for container in [Some(file_id), function_id.as_deref().or(class_id.as_deref())].into_iter().flatten() {
                self.relate(container, Relation::Contains, &id, Value::Null);
            }
            for &(key, confidence) in &site.targets {
                let Some(target) = self.id(key) else { continue };
                self.relate(&id, Relation::ResolvesTo, &target, json!({"score": f64::from(confidence) / 100.0}));
                if self.functions.contains(&key) {
                    lines.entry((caller.to_owned(), target)).or_default().insert(site.start_line);
                }
            }
        }
        for ((caller, callee), line_numbers) in lines {
            self.relate(&caller, Relation::Calls, &callee, json!({"line_numbers": line_numbers}));
        }
    }

    fn add_imports(&mut self, file: &FileIndex, file_id: &str) {
        let mut ids = SiteIds::default();
        for site in &file.import_sites {
            let (name, module, alias) = (&site.import_name, &site.module_name, &site.alias);
            let import = format!("{}#import:{}", self.prefix, short(&json!([module, name, alias]).to_string()));
            self.node(Label::Import, &import, json!({"name": name, "module": module, "alias": alias}));
            self.relate(file_id, Relation::Imports, &import, Value::Null);
            let id = ids.next(format!("{file_id}#import:{module}.{name}"));
            let properties = json!({
                "file_id": file_id, "import_name": name, "module_name": module, "alias": alias,
                "is_from_import": site.is_from_import, "start_line": site.start_line, "end_line": site.end_line,
            });
            self.node(Label::ImportSite, &id, properties);
            self.relate(file_id, Relation::Contains, &id, Value::Null);
            for key in &site.targets {
                if let Some(target) = self.id(*key) {
                    self.relate(&id, Relation::ResolvesTo, &target, json!({"score": 1.0}));
                }
            }
        }
    }

    fn node(&mut self, label: Label, id: &str, properties: Value) {
        self.nodes.entry(label).or_default().insert(vec![id.to_owned()], fields(properties));
    }

    fn relate(&mut self, source: &str, relation: Relation, target: &str, properties: Value) {
        let key = vec![source.to_owned(), target.to_owned()];
        self.relationships.entry(relation).or_default().insert(key, fields(properties));
    }
}

/// Numbers the sites that share a place and a name, so that an id holds no line.
#[derive(Default)]
struct SiteIds(FxHashMap<String, u32>);

impl SiteIds {
    fn next(&mut self, name: String) -> String {
        let name = short(&name);
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        format!("{name}:{count}")
    }
}

/// Neo4j refuses to index a key of more than a few kilobytes.
fn short(text: &str) -> String {
    const LONGEST: usize = 1000;
    text[..text.floor_char_boundary(LONGEST)].to_owned()
}

fn fields(properties: Value) -> Properties {
    let Value::Object(mut fields) = properties else { return Properties::new() };
    for (_, value) in fields.iter_mut().filter(|(field, _)| field.ends_with("name") || *field == "call_module") {
        if let Value::String(name) = value {
            *name = short(name);
        }
    }
    fields
}
