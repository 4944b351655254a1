//! Looks in `validation.json` for the rules that the generator planted.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::validation::Class;
use shallflow_model::{Error, ErrorKind, Place, Result};

use super::generator::Planted;

#[derive(Debug, Serialize)]
pub struct Findings {
    pub planted: usize,
    /// The file and line of each rule that no business requirement states with both its numbers.
    pub missing: Vec<String>,
}

#[derive(Deserialize)]
struct Leaf {
    statement: String,
    class: Class,
    evidence: Vec<Place>,
}

/// The file may be larger than memory, and has one requirement on each line.
pub fn find(planted: &[Planted], validation: &Path) -> Result<Findings> {
    let unreadable = |cause| Error::at(ErrorKind::Stored, validation, cause);
    let mut sought: FxHashMap<&str, &Planted> = planted.iter().map(|rule| (&*rule.file_path, rule)).collect();
    let lines = BufReader::new(File::open(validation).map_err(unreadable)?).lines();
    for line in lines.take_while(|line| !line.as_ref().is_ok_and(|line| line.starts_with(']'))) {
        let Ok(leaf) = serde_json::from_str::<Leaf>(line.map_err(unreadable)?.trim_end_matches(',')) else { continue };
        let Some(place) = leaf.evidence.first() else { continue };
        if sought.get(&*place.file_path).is_some_and(|rule| states(&leaf, place, rule)) {
            sought.remove(&*place.file_path);
        }
    }
    let mut missing: Vec<String> = sought.values().map(|rule| format!("{}:{}", rule.file_path, rule.line)).collect();
    missing.sort();
    Ok(Findings { planted: planted.len(), missing })
}

fn states(leaf: &Leaf, place: &Place, rule: &Planted) -> bool {
    let says = |number: String| leaf.statement.replace(',', "").split([' ', '.', '(', ')']).any(|word| word == number);
    leaf.class == Class::Business
        && (place.start_line..=place.end_line).contains(&rule.line)
        && says(rule.limit.to_string())
        && says(rule.code.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_with_another_number_line_or_class_is_missing() {
        let leaves = [
            ("a", 7001, 3, "business"),
            ("b", 70011, 3, "business"),
            ("c", 7001, 9, "business"),
            ("d", 7001, 3, "plumbing"),
        ];
        let lines = leaves.map(|(file, limit, line, class)| {
            let evidence = [Place::new(&file.into(), line, line + 2)];
            let statement = format!("Over {limit}, the system shall set the code to 90.");
            format!("{},\n", serde_json::json!({ "statement": statement, "class": class, "evidence": evidence }))
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.concat()).unwrap();
        let planted = leaves.map(|(file, ..)| Planted { file_path: file.to_owned(), line: 3, limit: 7001, code: 90 });
        assert_eq!(find(&planted, file.path()).unwrap().missing, ["b:3", "c:3", "d:3"]);
    }
}
