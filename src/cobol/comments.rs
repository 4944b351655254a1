//! What comments say of a program, a paragraph or a field.

use super::text::Expanded;
use crate::model::Text;

const MAX_DESCRIPTION: usize = 240;
const MAX_WORDS_FOR_FIELD: usize = 7;
const PURPOSE_LABELS: [&str; 12] = [
    "function",
    "purpose",
    "description",
    "remarks",
    "abstract",
    "summary",
    "objective",
    "objet",
    "fonction",
    "but",
    "formål",
    "beskrivelse",
];
const NOT_A_DESCRIPTION: [&str; 9] =
    ["copyright", "licen", "rights reserved", "(c)", "http", "warrant", "disclos", "author", "restricted"];

/// A comment without the stars and dashes that frame it; empty when it has no words.
fn prose(comment: &str) -> &str {
    let text = comment.trim_matches(|mark: char| mark.is_whitespace() || "*-=+#/_|>~".contains(mark));
    if text.chars().filter(|letter| letter.is_alphabetic()).nth(2).is_some() { text } else { "" }
}

fn is_code(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let starts_like_code = super::reserved::is_reserved(first) || first.parse::<u8>().is_ok();
    text.contains(" PIC ") || starts_like_code && (text.contains('-') || text.len() == first.len())
}

/// The comment lines that stand directly above `line`.
fn above(source: &Expanded, line: u32) -> &[super::text::Line] {
    let before = &source.lines[..line as usize];
    &before[before.iter().rposition(|line| !line.is_comment).map_or(0, |code| code + 1)..]
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Text> {
    let mut text = String::new();
    const RUNS_ON: [&str; 14] =
        ["the", "a", "an", "of", "to", "and", "or", "for", "from", "in", "with", "by", "on", "into"];
    'lines: for line in lines.map(str::trim) {
        let starts_sentence =
            line.starts_with(char::is_uppercase) && line.chars().nth(1).is_some_and(char::is_lowercase);
        let last = text.rsplit(' ').next().unwrap_or_default();
        if starts_sentence && last.ends_with(char::is_alphanumeric) && !RUNS_ON.contains(&last) {
            text.push('.');
        }
        for word in line.split_whitespace() {
            if text.len() + word.len() > MAX_DESCRIPTION {
                text.push('…');
                break 'lines;
            }
            text.push_str(if text.is_empty() { "" } else { " " });
            text.push_str(word);
        }
    }
    Some(text).filter(|text| text.contains(' ')).map(Text::from)
}

/// From the comments around the IDENTIFICATION DIVISION: a labelled purpose, else the first plain sentences.
pub fn of_program(source: &Expanded, first_line: u32, end_line: u32) -> Option<Text> {
    let start = first_line as usize - above(source, first_line).len();
    let comments = source.lines[start..end_line.max(first_line) as usize].iter().filter(|line| line.is_comment);
    let lines: Vec<&str> = comments.map(|line| prose(source.line_text(line))).collect();
    let label = |line: &str| line.split_once(':').map(|(label, _)| label.trim_matches([' ', '.']).to_lowercase());
    let is_plain =
        |line: &&str| !line.is_empty() && label(line).is_none_or(|label| label.contains(' ') && label.len() > 16);
    let purpose =
        lines.iter().position(|line| label(line).is_some_and(|label| PURPOSE_LABELS.contains(&label.as_str())));
    if let Some(at) = purpose {
        let first = lines[at].split_once(':').map(|(_, rest)| rest);
        return joined(first.into_iter().chain(lines[at + 1..].iter().copied().take_while(is_plain)));
    }
    let is_telling = |block: &&[&str]| {
        let is_legal = |line: &&str| NOT_A_DESCRIPTION.iter().any(|word| line.to_lowercase().contains(word));
        block.iter().all(|line| is_plain(line) && !is_code(line) && !is_legal(line))
    };
    let before_licence = lines.iter().position(|line| line.to_lowercase().contains("license")).unwrap_or(lines.len());
    let blocks = lines[..before_licence].split(|line| line.is_empty()).filter(is_telling);
    joined(blocks.flatten().copied())
}

pub fn of_paragraph(source: &Expanded, line: u32, name: &str) -> Option<Text> {
    let lines = above(source, line).iter().map(|line| prose(source.line_text(line)));
    joined(lines.filter(|text| !is_code(text) && !text.eq_ignore_ascii_case(name)))
}

/// A few words at the end of a definition's line, or alone on the line above it.
pub fn of_field(source: &Expanded, line: u32) -> Option<String> {
    let inline = source.line_text(source.lines.get(line as usize)?).rsplit_once("*>").map(|(_, comment)| comment);
    let comment = match (inline, above(source, line)) {
        (Some(comment), _) => comment,
        (None, [only]) if only.file == source.lines[line as usize].file => source.line_text(only),
        _ => return None,
    };
    let text = prose(comment).trim_end_matches(['.', ':']);
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_plain = text.chars().all(|letter| letter.is_alphabetic() || " '’".contains(letter));
    let named = match words.as_slice() {
        [article, rest @ ..] if article.eq_ignore_ascii_case("the") => rest,
        all => all,
    };
    (is_plain && !is_code(text) && (1..=MAX_WORDS_FOR_FIELD).contains(&named.len()))
        .then(|| named.join(" ").to_lowercase())
}
