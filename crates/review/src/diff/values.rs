//! The values that differ between two rules whose words are the same.

use std::collections::BTreeSet;

use serde_json::Value;
use shallflow_artifacts::validation::Requirement;

use super::{Aspect, Difference};

/// Stands for values that the rule itself does not hold.
pub const OTHER_VALUES: &str = "other values";

/// Such as one code of a list that is too long to spell out, or the size of a counter.
pub fn difference(old: &Requirement, new: &Requirement) -> Difference {
    let (old, new) = (values(old), values(new));
    let only = |own: &BTreeSet<String>, other| own.difference(other).cloned().collect::<Vec<_>>().join(", ");
    match (only(&old, &new), only(&new, &old)) {
        (old, new) if old == new => Difference { aspect: Aspect::Statement, old, new: OTHER_VALUES.into() },
        (old, new) => Difference { aspect: Aspect::Statement, old, new },
    }
}

fn values(rule: &Requirement) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    gather(&serde_json::to_value(&rule.logic).unwrap_or_default(), &mut found);
    found
}

fn gather(logic: &Value, found: &mut BTreeSet<String>) {
    match logic {
        Value::Array(items) => items.iter().for_each(|item| gather(item, found)),
        Value::Object(members) => {
            for (key, member) in members {
                match (key.as_str(), member) {
                    ("number", Value::String(digits)) => _ = found.insert(digits.clone()),
                    ("text", Value::String(text)) if members.len() == 1 => _ = found.insert(format!("'{text}'")),
                    ("stored", _) => _ = found.insert(format!("a result of {} whole digits", member["integer"])),
                    _ => {}
                }
                gather(member, found);
            }
        }
        _ => {}
    }
}
