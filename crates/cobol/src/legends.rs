//! What the comments say that the codes of a field mean.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{Expanded, Line};
use shallflow_exact::Span;
use shallflow_model::{Legend, Text};

use super::data::Data;
use super::usage::Uses;

const MAX_CODE: usize = 4;
/// A longer meaning is an essay, and half of one could mislead.
const MAX_WORDS: usize = 14;
/// One line such as `10 = the limit` is no legend.
const MIN_CODES: usize = 2;

/// A list of `CODE = meaning` belongs to the field that its comment last named, or else to the definition just above it.
pub fn find(source: &Expanded, span: Span, data: &Data, uses: &Uses) -> FxHashMap<u32, Arc<Legend>> {
    let holds_code = |id: &u32| {
        let item = &data.items[*id as usize];
        uses.named.contains(id) && !item.is_group && !item.lines.is_empty() && item.shape.size <= MAX_CODE as u64
    };
    let by_end: FxHashMap<u32, u32> =
        uses.named.iter().copied().filter(holds_code).map(|id| (data.items[id as usize].lines.end, id)).collect();
    // `None` for a code that is given two meanings.
    let mut found: BTreeMap<(u32, Text), Option<String>> = BTreeMap::new();
    let lines = &source.lines[span.first as usize..source.lines.len().min(span.last as usize + 1)];
    let mut start = span.first;
    for block in lines.chunk_by(|one, next| one.is_comment && next.is_comment) {
        let above = block[0].is_comment.then(|| by_end.get(&start).copied());
        start += block.len() as u32;
        let Some(above) = above else { continue };
        // Between two definitions, it may as well be about the one below.
        let mut field = above.filter(|_| !is_before_definition(source, data, start, above));
        for (at, line) in block.iter().enumerate() {
            let Some((code, meaning)) = entry(source, line, block.get(at + 1)) else {
                let hyphenated = Some(text(source, line)).filter(|text| text.contains('-')).unwrap_or_default();
                let words = hyphenated.split(|mark: char| !mark.is_alphanumeric() && mark != '-');
                let mut named =
                    words.filter(|word| word.contains('-')).filter_map(|word| data.find(&word.to_uppercase()));
                field = named.next_back().map_or(field, |id| Some(id).filter(holds_code));
                continue;
            };
            if let Some(field) = field {
                let known = found.entry((field, Legend::key(code).into())).or_insert_with(|| meaning.clone());
                known.take_if(|known| Some(&*known) != meaning.as_ref());
            }
        }
    }
    let found: Vec<_> =
        found.into_iter().filter_map(|((field, code), meaning)| Some((field, code, meaning?))).collect();
    let legends = found.chunk_by(|one, next| one.0 == next.0).filter(|codes| codes.len() >= MIN_CODES);
    let legend =
        |codes: &[(u32, Text, String)]| codes.iter().map(|(_, code, it)| (code.clone(), it.as_str().into())).collect();
    legends.map(|codes| (codes[0].0, Arc::new(Legend(legend(codes))))).collect()
}

fn is_before_definition(source: &Expanded, data: &Data, line: u32, above: Option<u32>) -> bool {
    let next = above.and_then(|id| data.items.get(data.items[id as usize].end as usize));
    let is_code_sized = |item: &&super::data::Item| !item.is_group && item.shape.size <= MAX_CODE as u64;
    (line as usize) < source.lines.len() && next.filter(is_code_sized).is_some_and(|item| item.lines.start == line)
}

fn text<'a>(source: &'a Expanded, line: &Line) -> &'a str {
    source.line_text(line).trim_matches(|mark: char| mark.is_whitespace() || mark == '*')
}

fn code_and_rest(text: &str) -> Option<(&str, &str)> {
    let (code, rest) =
        text.split_once(" = ").into_iter().chain(text.split_once(" - ")).min_by_key(|(code, _)| code.len())?;
    let code = code.trim().trim_matches(['\'', '"']);
    let is_code =
        (1..=MAX_CODE).contains(&code.len()) && code.chars().all(|it| it.is_ascii_digit() || it.is_ascii_uppercase());
    (is_code && rest.contains(char::is_alphabetic)).then_some((code, rest))
}

/// A code and its meaning, which is `None` when it is too long or seems to run on into the next line.
fn entry<'a>(source: &'a Expanded, line: &Line, next: Option<&Line>) -> Option<(&'a str, Option<String>)> {
    let (code, rest) = code_and_rest(text(source, line))?;
    let next = next.map(|next| text(source, next)).filter(|next| !next.contains(['=', ':']) && !next.contains(" - "));
    let runs_on = next.is_some_and(|next| next.contains(char::is_alphanumeric));
    let words: Vec<&str> = rest.trim_end_matches('.').split_whitespace().collect();
    Some((code, (!runs_on && words.len() <= MAX_WORDS).then(|| words.join(" ").replace('"', "'"))))
}
