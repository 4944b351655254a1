//! Two sentences compared word by word. A number or a quoted literal is one word.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Aspect, Difference};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)"[^"]*"|\B'[^']*'|-?[0-9]+(?:[.,][0-9]+)*\b|\w+(?:['-]\w+)*|."#).expect("the pattern is valid")
});

pub fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

pub fn is_value(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit()) || (token.len() > 1 && token.starts_with(['"', '\'', '-']))
}

/// A stretch of the old text and what stands for it in the new one. They are equal where nothing changed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Piece(pub String, pub String);

impl Piece {
    fn is_kept(&self) -> bool {
        self.0 == self.1
    }
}

pub fn pieces(old: &str, new: &str) -> Vec<Piece> {
    let (old, new) = (tokens(old), tokens(new));
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    let mut pieces: Vec<Piece> = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        let piece = Piece(old[operation.old_range()].concat(), new[operation.new_range()].concat());
        // A space that both have would cut one changed phrase into single words.
        let is_gap = piece.0.trim().is_empty() && index + 1 < operations.len();
        match pieces.last_mut() {
            Some(last) if !last.is_kept() && (operation.tag() != DiffTag::Equal || is_gap) => {
                last.0.push_str(&piece.0);
                last.1.push_str(&piece.1);
            }
            _ => pieces.push(piece),
        }
    }
    pieces
}

pub fn differences(aspect: Aspect, old: &str, new: &str) -> Vec<Difference> {
    let mut found = Vec::new();
    for Piece(old, new) in pieces(old, new).iter().filter(|piece| !piece.is_kept()) {
        let difference = Difference { aspect, old: old.trim().to_owned(), new: new.trim().to_owned() };
        if !found.contains(&difference) {
            found.push(difference);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(old: &str, new: &str) -> Vec<String> {
        differences(Aspect::Statement, old, new).iter().map(|found| format!("{}>{}", found.old, found.new)).collect()
    }

    #[test]
    fn a_number_or_a_literal_changes_as_a_whole() {
        assert_eq!(replaced("over the limit (500.00).", "over the limit (750.00)."), ["500.00>750.00"]);
        assert_eq!(replaced("the card's code is 'A B'.", "the card's code is 'A C'."), ["'A B'>'A C'"]);
    }

    #[test]
    fn a_changed_phrase_is_one_difference() {
        assert_eq!(replaced("it is greater than 5", "it is at least 5"), ["greater than>at least"]);
    }
}
