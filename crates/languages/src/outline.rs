//! The nodes of one file. They depend on nothing outside it.

use rustc_hash::FxHashMap;
use shallflow_model::{NodeKey, NodeKind, Text};

use super::screening::{is_test_file, is_test_scope};
use super::syntax::{File, Owner};

pub struct Outline {
    /// For each scope: its own key if it is a node, and otherwise that of the node around it.
    pub keys: Vec<NodeKey>,
    pub symbols: Vec<Text>,
    is_test: bool,
}

impl Outline {
    pub fn of(file: &File) -> Self {
        let mut outline = Self { keys: Vec::new(), symbols: Vec::new(), is_test: is_test_file(&file.path) };
        let mut ordinals: FxHashMap<(NodeKind, Text), u32> = FxHashMap::default();
        for scope in &file.scopes {
            let outer = scope.parent.filter(|parent| *parent > 0).map_or("", |parent| &*outline.symbols[parent]);
            let symbol: Text = match (outer, scope.name.as_str()) {
                _ if scope.parent.is_none() => module_name(&file.path).into(),
                (name, "") | ("", name) => name.into(),
                (_, label) if label.contains(' ') && label.starts_with(char::is_uppercase) => label.into(),
                (outer, name) => format!("{outer}.{name}").into(),
            };
            let key = match scope.parent {
                Some(parent) if !scope.is_node() => outline.keys[parent],
                _ => {
                    let kind = kind_of(&scope.owner);
                    let ordinal = ordinals.entry((kind, symbol.clone())).and_modify(|count| *count += 1).or_default();
                    NodeKey::new(&file.path, kind, &symbol, *ordinal)
                }
            };
            outline.keys.push(key);
            outline.symbols.push(symbol);
        }
        outline
    }

    pub fn is_test(&self, file: &File, scope: usize) -> bool {
        self.is_test || is_test_scope(file, scope)
    }
}

pub fn kind_of(owner: &Owner) -> NodeKind {
    match owner {
        Owner::Module => NodeKind::Module,
        Owner::Class(_) => NodeKind::Class,
        Owner::Function(_) => NodeKind::Function,
    }
}

/// The file's name without its extension, or its folder's where the file stands for that.
fn module_name(path: &str) -> &str {
    let mut parts = path.rsplit_once('.').map_or(path, |(stem, _)| stem).rsplit('/');
    match parts.next().unwrap_or_default() {
        stem @ ("__init__" | "index" | "mod") => parts.next().unwrap_or(stem),
        stem => stem,
    }
}
