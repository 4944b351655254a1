//! What a reader of some JSON documents may rely on: their keys, each key's types, and which keys are always there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

/// Objects whose keys are data: ids, the names of stages, the types of edges.
const MAPS: [&str; 4] = ["reviews", "stages", "peak_memory_bytes", "types"];
/// Keys whose values a reader branches on.
const CHOICES: [&str; 8] =
    ["class", "verdict", "disposition", "tier", "status", "action", "question", "format_version"];
/// Under this key lie trees. Which node holds which follows the rule, so each kind of node is pinned wherever it is.
const TREES: &str = "logic";
const NODES: [&str; 11] =
    ["all", "any", "earlier", "compare", "state", "other", "number", "field", "arithmetic", "stored", "truth"];

#[derive(Default)]
pub struct Shape {
    places: BTreeMap<String, Place>,
}

#[derive(Default)]
struct Place {
    types: BTreeSet<&'static str>,
    choices: BTreeSet<String>,
    /// The keys that every object here has.
    always: Option<BTreeSet<String>>,
}

impl Shape {
    pub fn add(&mut self, path: &str, value: &Value) {
        let place = self.places.entry(path.to_owned()).or_default();
        place.types.insert(type_of(value));
        let name = path.rsplit_once('.').map_or("", |(_, name)| name);
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add(&format!("{path}[]"), item)),
            Value::Object(map) if MAPS.contains(&name) => {
                map.values().for_each(|value| self.add(&format!("{path}.*"), value));
            }
            Value::Object(node) if is_node(path, value) => {
                let root = path.split_once(TREES).unwrap().0;
                node.iter().for_each(|(kind, value)| self.add(&format!("{root}{TREES}.<{kind}>"), value));
            }
            Value::Object(object) => {
                let always = place.always.get_or_insert_with(|| object.keys().cloned().collect());
                always.retain(|key| object.contains_key(key));
                object.iter().for_each(|(key, value)| self.add(&format!("{path}.{key}"), value));
            }
            _ if CHOICES.contains(&name) => drop(place.choices.insert(value.to_string())),
            _ => {}
        }
    }

    /// How `now` would let down a program that reads documents of this shape.
    pub fn breaks(&self, now: &Self) -> Vec<String> {
        let mut breaks = Vec::new();
        for (path, released) in &self.places {
            let Some(now) = now.places.get(path) else {
                breaks.push(format!("{path} is gone"));
                continue;
            };
            let is_number = |kind: &str| kind == "integer" && released.types.contains("number");
            let new_types = now.types.difference(&released.types).filter(|kind| !is_number(kind));
            breaks.extend(new_types.map(|kind| format!("{path} was never {kind}")));
            breaks.extend(released.choices.difference(&now.choices).map(|lost| format!("{path} is never {lost}")));
            if let (Some(released), Some(now)) = (&released.always, &now.always) {
                breaks.extend(released.difference(now).map(|key| format!("{path}.{key} is not always there")));
            }
        }
        breaks
    }
}

fn is_node(path: &str, value: &Value) -> bool {
    let is_only = |kind: &str| value.get(kind).is_some() && value.as_object().is_some_and(|node| node.len() == 1);
    path.contains(&format!(".{TREES}.")) && (is_only("text") || NODES.into_iter().any(is_only))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[test]
fn additions_are_no_break_and_losses_are() {
    let shape = |value: Value| {
        let mut shape = Shape::default();
        shape.add("rules", &value);
        shape
    };
    let released = shape(json!([{ "id": "a", "class": "business", "line": 1 }, { "id": "b", "class": "business" }]));
    let breaks = |now: Value| released.breaks(&shape(now));
    assert!(breaks(json!([{ "id": "c", "class": "business", "line": 9, "new": [] }])).is_empty());
    assert_eq!(breaks(json!([{ "id": "a", "class": "business" }])), ["rules[].line is gone"]);
    assert_eq!(breaks(json!([{ "id": "a", "class": "business", "line": 1.5 }])), ["rules[].line was never number"]);
    assert_eq!(breaks(json!([{ "id": "a", "class": "core", "line": 1 }])), ["rules[].class is never \"business\""]);
    assert_eq!(
        breaks(json!([{ "id": "a", "class": "business", "line": 1 }, { "class": "business" }])),
        ["rules[].id is not always there"]
    );
}
