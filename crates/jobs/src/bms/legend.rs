//! Finds a screen's title, and what it says of its menu options and keys.

use shallflow_model::{Screen, Text};

use super::Map;

const LAST_ROW_OF_A_TITLE: u32 = 4;
const INSTRUCTIONS: [&str; 4] = ["enter", "press", "please", "provide"];
const MAX_WORDS: usize = 8;

pub(super) fn screen(map: &Map) -> Screen {
    let texts = map.fields.iter().filter_map(|field| Some((field.position()?, field.literal("INITIAL")?, field)));
    let mut texts = Vec::from_iter(texts);
    texts.sort_by_key(|(position, ..)| *position);
    let title = texts.iter().find_map(|((row, column), text, field)| {
        // A label has a field to fill in right after it.
        let end = column + field.length();
        let mut variables =
            map.fields.iter().filter(|other| !other.name.is_empty()).filter_map(|other| other.position());
        let is_placed = *row <= LAST_ROW_OF_A_TITLE;
        // "The library - Lend a book."
        let text = text.trim().trim_end_matches('.').rsplit("- ").next().unwrap_or_default();
        let words: Vec<&str> = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
        let is_worded = (2..=MAX_WORDS).contains(&words.len())
            && words[0].starts_with(char::is_alphabetic)
            && !text.trim_end().ends_with([':', '.', '>', '?'])
            && !text.contains('=')
            && !words.iter().any(|word| INSTRUCTIONS.iter().any(|other| word.eq_ignore_ascii_case(other)))
            && !words.iter().all(|word| is_placeholder(word))
            && !text.trim().contains("   ");
        let is_title = is_placed
            && is_worded
            && !variables.any(|(other, start)| other == *row && (end..end + 10).contains(&start));
        is_title.then(|| words.join(" ").into())
    });
    Screen {
        map: map.head.name.as_str().into(),
        title,
        options: texts.iter().flat_map(|(_, text, _)| options(text)).collect(),
    }
}

/// "dd", "mmm" or "hh:mm", which stands where the program puts the date or time.
fn is_placeholder(word: &str) -> bool {
    word.split(['/', ':', '.', '-']).all(|part| part.bytes().all(|letter| letter == part.as_bytes()[0]))
}

/// From "2. Add a reader", or from "ENTER=Fetch F5=Save and exit".
fn options(text: &str) -> Vec<(Text, Text)> {
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for (at, word) in text.split_whitespace().enumerate() {
        let numbered = word.strip_suffix(['.', ')']).filter(|number| at == 0 && number.parse::<u8>().is_ok());
        match (word.split_once('=').and_then(|(name, rest)| Some((key(name)?, rest))), numbered, found.last_mut()) {
            (Some((key, rest)), ..) => found.push((key, Vec::from_iter((!rest.is_empty()).then_some(rest)))),
            (_, Some(number), _) => found.push((number.to_owned(), Vec::new())),
            (.., Some((_, words))) => words.push(word),
            _ => {}
        }
    }
    found
        .into_iter()
        .filter(|(_, words)| !words.is_empty())
        .map(|(key, words)| (key.into(), words.join(" ").trim_end_matches(['.', ',']).into()))
        .collect()
}

/// As the program's tests of the attention key name it.
fn key(name: &str) -> Option<String> {
    let name = name.to_uppercase();
    match name.trim_start_matches('P').strip_prefix('F').and_then(|number| number.parse::<u8>().ok()) {
        Some(number) => Some(format!("PF{number}")),
        None => matches!(&*name, "ENTER" | "CLEAR").then_some(name),
    }
}
