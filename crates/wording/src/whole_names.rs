//! The rows of a glossary that name one thing, such as `field:ACCOUNT.cpy:ACCT-BAL`, and so rename nothing else.

use std::collections::BTreeMap;

use shallflow_model::{NameKind, Nameable};

/// By kind, then by the file and the name in capitals. The file is empty in a row that holds for every file.
#[derive(Debug, Default, Hash, serde::Serialize, serde::Deserialize)]
pub struct WholeNames(BTreeMap<(NameKind, String, String), String>);

impl WholeNames {
    /// Takes its rows out of `terms`.
    pub fn take_from(terms: &mut Vec<(String, String)>) -> Self {
        let mut rows = BTreeMap::new();
        terms.retain(|(term, words)| key(term).map(|key| rows.insert(key, words.clone())).is_none());
        Self(rows)
    }

    pub fn get(&self, kind: NameKind, path: &str, name: &str) -> Option<&str> {
        let files = [Nameable::file_of(path), ""].into_iter().filter(|_| !self.0.is_empty());
        files
            .filter_map(|file| self.0.get(&(kind, file.to_uppercase(), name.to_uppercase())))
            .map(String::as_str)
            .next()
    }
}

fn key(term: &str) -> Option<(NameKind, String, String)> {
    let (kind, rest) = term.split_once(':')?;
    let kind = NameKind::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(kind))?;
    let (file, name) = rest.rsplit_once(':').unwrap_or(("", rest));
    Some((kind, file.to_uppercase(), name.to_uppercase()))
}
