//! What comments say of a program, a paragraph or a field.

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{Expanded, Line};
use shallflow_model::Text;

use super::data::{Data, Item};

const MAX_DESCRIPTION: usize = 240;
const MAX_WORDS_FOR_FIELD: usize = 7;
/// Comments above their fields are the custom, so one chance resemblance does not overrule it.
const MIN_LEANING: i32 = 2;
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
    let starts_like_code = shallflow_cobol_syntax::is_reserved(first) || first.parse::<u8>().is_ok();
    text.contains(" PIC ") || starts_like_code && (text.contains('-') || text.len() == first.len())
}

/// The comment lines that stand directly above `line`.
fn above(source: &Expanded, line: u32) -> &[Line] {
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

/// A line that only names the program or its language, or spells a word out in single letters.
fn is_caption(line: &str, program: &str) -> bool {
    let words: Vec<&str> = line.split([' ', ':']).filter(|word| !word.is_empty()).collect();
    let is_name =
        |word: &&str| [program, "COBOL"].iter().any(|name| word.trim_end_matches('.').eq_ignore_ascii_case(name));
    words.len() <= 2 && words.iter().any(is_name) || words.len() > 3 && words.iter().all(|word| word.len() == 1)
}

/// `Purpose: text`, or an entry of the IDENTIFICATION DIVISION such as `REMARKS. text`.
fn labelled(line: &str) -> Option<(&str, &str)> {
    const ENTRIES: [&str; 6] = ["REMARKS", "AUTHOR", "INSTALLATION", "DATE-WRITTEN", "DATE-COMPILED", "SECURITY"];
    let entry = line.split_once('.').filter(|(word, _)| ENTRIES.iter().any(|entry| entry.eq_ignore_ascii_case(word)));
    entry.or_else(|| line.split_once(':'))
}

/// From the comments around the IDENTIFICATION DIVISION: a labelled purpose, else the first plain sentences.
pub fn of_program(source: &Expanded, name: &str, first_line: u32, end_line: u32) -> Option<Text> {
    let start = first_line as usize - above(source, first_line).len();
    let comments = source.lines[start..end_line.max(first_line) as usize].iter().filter(|line| line.is_comment);
    let lines: Vec<&str> =
        comments.map(|line| prose(source.line_text(line))).filter(|line| !is_caption(line, name)).collect();
    let label = |line: &str| labelled(line).map(|(label, _)| label.trim_matches([' ', '.']).to_lowercase());
    let is_plain =
        |line: &&str| !line.is_empty() && label(line).is_none_or(|label| label.contains(' ') && label.len() > 16);
    let purpose =
        lines.iter().position(|line| label(line).is_some_and(|label| PURPOSE_LABELS.contains(&label.as_str())));
    if let Some(at) = purpose {
        let first = labelled(lines[at]).map(|(_, rest)| rest);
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

/// The one comment line on each side of a definition, where there is just one and it is in the same file.
fn neighbours<'a>(source: &'a Expanded, item: &Item) -> [Option<&'a str>; 2] {
    let after = &source.lines[item.lines.end as usize..];
    let below = &after[..after.iter().position(|line| !line.is_comment).unwrap_or(after.len())];
    let file = source.lines[item.lines.start as usize].file;
    let only = |lines: &'a [Line]| {
        let mut own = lines.iter().filter(|line| line.file == file);
        own.next().filter(|_| own.next().is_none()).map(|line| source.line_text(line))
    };
    [only(above(source, item.lines.start)), only(below)]
}

/// How many words of a comment have their first letters in a name.
fn resemblance(comment: &str, name: &str) -> i32 {
    let starts = comment.split(|letter: char| !letter.is_alphabetic()).filter_map(|word| word.get(..3));
    starts.filter(|start| name.contains(&start.to_uppercase())).count() as i32
}

/// Finds the comment that belongs to a definition. Some records have each one below its field, not above.
pub struct FieldComments {
    /// By record and file: above 0 when the comments below the fields resemble them more than those above.
    leanings: FxHashMap<(u32, u32), i32>,
}

impl FieldComments {
    pub fn new(source: &Expanded, data: &Data) -> Self {
        let mut leanings = FxHashMap::default();
        for (id, item) in (0..).zip(&data.items).filter(|(_, item)| !item.lines.is_empty()) {
            let [over, under] = neighbours(source, item);
            if over.is_some() || under.is_some() {
                let file = source.lines[item.lines.start as usize].file;
                // A copybook that ends in a comment has no field below it for the comment to be about.
                let ends_file = source.lines.get(item.lines.end as usize + 1).is_none_or(|next| next.file != file);
                let score = |comment: Option<&str>| comment.map_or(0, |text| resemblance(text, item.name));
                let is_last_word = ends_file && under.is_some_and(|text| !prose(text).is_empty());
                *leanings.entry((data.record(id), file)).or_default() +=
                    score(under) - score(over) + i32::from(is_last_word);
            }
        }
        Self { leanings }
    }

    /// A few words at the end of a definition's line, or alone on the line beside it.
    pub fn of(&self, source: &Expanded, data: &Data, id: u32) -> Option<String> {
        let item = Some(&data.items[id as usize]).filter(|item| !item.lines.is_empty())?;
        let line = &source.lines[item.lines.start as usize];
        let inline = source.line_text(line).rsplit_once("*>").map(|(_, comment)| comment);
        let is_below = self.leanings.get(&(data.record(id), line.file)).is_some_and(|leaning| *leaning >= MIN_LEANING);
        let beside = |item: &Item| neighbours(source, item)[usize::from(is_below)];
        // A comment over the first of several fields is their heading if it is in the plural, and that field's name is not.
        let next =
            data.items.get(item.end as usize).filter(|next| !next.lines.is_empty() && next.parent == item.parent);
        let is_own = |comment: &&str| {
            let text = prose(comment).trim_end_matches(['.', ':']).to_lowercase();
            let is_plural =
                text.ends_with('s') && !text.ends_with("ss") && !text.ends_with("us") && !item.name.ends_with('S')
                    || text.split(' ').any(|word| matches!(word, "fields" | "variables"));
            is_below || !is_plural || next.is_none_or(|next| beside(next).is_some())
        };
        as_name(inline.or_else(|| beside(item).filter(is_own))?)
    }
}

fn as_name(comment: &str) -> Option<String> {
    let text = prose(comment).trim_end_matches(['.', ':']);
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || " '’".contains(letter))
        && words.iter().all(|word| word.starts_with(char::is_alphabetic));
    let named = match words.as_slice() {
        [article, rest @ ..] if article.eq_ignore_ascii_case("the") => rest,
        all => all,
    };
    (is_plain && !is_code(text) && (1..=MAX_WORDS_FOR_FIELD).contains(&named.len()))
        .then(|| named.join(" ").to_lowercase())
}
