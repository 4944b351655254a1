//! Words for an estate's fields, codes, paragraphs and functions: asked for in batches, checked, asked for once more.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::{BoxFuture, join_all};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use shallflow_boundary::{Proposal, Proposals};
use shallflow_model::{NameKind, Nameable, Result};

use super::answers::Failure;
use super::chat::Chat;
use super::fault::excerpt;
use super::figures;
use super::prompt::{Prompt, even_parts, object, quote, squeezed, tokens_in};
use super::reply::{lenient_number, nth};

const INSTRUCTIONS: &str = include_str!("../../../config/prompts/name.md");
const LONGEST_NAME: usize = 80;
const LONGEST_EVIDENCE: usize = 500;
/// A name's keys, number and words.
const TOKENS_AROUND_A_NAME: u64 = 18;
/// After the first word of a name, these would read as part of the rule around it.
const WORDS_OF_RULES: [&str; 14] = [
    "shall",
    "when",
    "if",
    "unless",
    "except",
    "is",
    "plus",
    "minus",
    "times",
    "divided",
    "multiplied",
    "rounded",
    "truncated",
    "exceeds",
];

#[derive(Serialize, Deserialize)]
struct Said {
    names: Vec<SaidName>,
}

#[derive(Serialize, Deserialize)]
struct SaidName {
    #[serde(default, deserialize_with = "lenient_number")]
    number: f64,
    #[serde(default)]
    name: String,
    words: String,
}

/// A term's index, with its earlier words and why they were refused.
pub type Wanted = (usize, Option<(String, String)>);

/// What one request gave: for each of its terms the words, if any, or else why there was no answer.
type Heard = std::result::Result<Vec<(usize, Option<Words>)>, String>;

#[derive(Clone)]
struct Words {
    text: String,
    /// They came under the term's number, and under another name.
    is_astray: bool,
}

pub fn open(terms: &[Nameable]) -> Vec<Wanted> {
    (0..terms.len()).filter(|index| terms[*index].is_open()).map(|index| (index, None)).collect()
}

pub async fn propose(chat: &Chat, terms: &[Nameable], done: &AtomicUsize) -> Result<Proposals> {
    let (mut settled, mut declined, mut wanted) = (BTreeMap::new(), Vec::new(), open(terms));
    for _first_then_second in 0..2 {
        let mut proposed = Vec::new();
        for heard in ask(chat, terms, &wanted, done).await? {
            match heard {
                Ok(heard) => proposed.extend(heard),
                Err(reason) => declined.push(reason),
            }
        }
        settle(terms, proposed, &mut settled);
        let refused = settled.iter().filter_map(|(index, proposal)| match proposal {
            Proposal::Refused(words, reason) => Some((*index, Some((words.clone(), reason.clone())))),
            _ => None,
        });
        wanted = refused.collect();
    }
    Ok(Proposals { settled: settled.into_iter().collect(), declined })
}

/// Words that are in use stay with their term, so that a new name never displaces an old one.
fn settle(terms: &[Nameable], proposed: Vec<(usize, Option<Words>)>, settled: &mut BTreeMap<usize, Proposal>) {
    let mut changes = BTreeMap::new();
    for (index, words) in proposed {
        let term = &terms[index];
        let astray =
            words.as_ref().filter(|words| words.is_astray).map(|_| "the reply has another name beside it".into());
        let words = words.map(|words| tidied(term.kind, &words.text));
        match words.filter(|words| !words.is_empty() && **words != *term.words) {
            Some(words) => match astray.or_else(|| flaw(term, &words)) {
                Some(reason) => _ = settled.insert(index, Proposal::Refused(excerpt(&words), reason)),
                None => _ = changes.insert(index, words),
            },
            None => _ = settled.entry(index).or_insert(Proposal::Kept),
        }
    }
    let place = |index: usize, words: &str| {
        let Nameable { kind, file, owner, .. } = &terms[index];
        (*kind, (*kind != NameKind::Function).then_some(file), owner, words.to_lowercase())
    };
    let staying =
        (0..terms.len()).filter(|index| !changes.contains_key(index)).map(|index| match settled.get(&index) {
            Some(Proposal::Words(words)) => (place(index, words), index),
            _ => (place(index, &terms[index].words), index),
        });
    let mut taken: FxHashMap<_, usize> = staying.collect();
    for (index, words) in changes {
        let proposal = match *taken.entry(place(index, &words)).or_insert(index) {
            holder if holder == index => Proposal::Words(words),
            holder => Proposal::Refused(words, format!("{} has these words", terms[holder].name)),
        };
        settled.insert(index, proposal);
    }
}

/// With no article or full stop, and with a capital only for a function.
fn tidied(kind: NameKind, words: &str) -> String {
    let mut words: Vec<String> = words.trim().trim_end_matches('.').split_whitespace().map(str::to_owned).collect();
    if kind == NameKind::Function {
        return shallflow_wording::phrases::capitalised(&words.join(" "));
    }
    if words.len() > 1 && words[0].eq_ignore_ascii_case("the") {
        words.remove(0);
    }
    let is_capitalised =
        |word: &String| word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase);
    let is_title = words.iter().all(|word| !word.starts_with(char::is_lowercase));
    for word in words.iter_mut().take(if is_title { usize::MAX } else { 1 }) {
        if word.len() > 1 && is_capitalised(word) {
            *word = word.to_lowercase();
        }
    }
    words.join(" ")
}

fn flaw(term: &Nameable, words: &str) -> Option<String> {
    let most = match term.kind {
        NameKind::Field | NameKind::Code => 6,
        NameKind::Paragraph => 8,
        NameKind::Function => 10,
    };
    let is_plain = |letter: char| {
        letter.is_alphanumeric() || " -'/".contains(letter) || letter == ',' && term.kind == NameKind::Function
    };
    let is_new = |word: &&str| !term.words.split(' ').any(|own| own == *word);
    let mut later_words = words.split(' ').skip(1).filter(|_| term.kind != NameKind::Function).filter(is_new);
    // A picture's digits and a level number say nothing of what a thing is.
    let shown = term.evidence.iter().flat_map(|text| text.split(' ').skip(1)).filter(|word| !word.contains('('));
    let sources = [&*term.name, &*term.words].into_iter().chain(shown);
    if words.split(' ').count() > most || words.len() > LONGEST_NAME {
        Some(format!("it has more than {most} words"))
    } else if !words.starts_with(char::is_alphanumeric) || !words.chars().all(is_plain) {
        Some("it has other marks than hyphens, slashes and apostrophes".to_owned())
    } else if words.eq_ignore_ascii_case(&term.name) || !words.contains(char::is_lowercase) && words.contains('-') {
        Some("it is a name from the code".to_owned())
    } else if let Some(word) = later_words.find(|word| WORDS_OF_RULES.contains(&&*word.to_lowercase())) {
        Some(format!("\"{word}\" would read as part of a rule"))
    } else {
        figures::invented(words, sources).map(|figure| format!("the source does not give it {figure}"))
    }
}

fn ask<'a>(
    chat: &'a Chat,
    terms: &'a [Nameable],
    wanted: &'a [Wanted],
    done: &'a AtomicUsize,
) -> BoxFuture<'a, Result<Vec<Heard>>> {
    Box::pin(async move {
        let most = chat.settings().names_per_request;
        if (1..=most).contains(&wanted.len()) {
            match chat.ask::<Said>(&prompt(terms, wanted), wanted.len() > 1).await {
                Ok(said) => {
                    done.fetch_add(wanted.len(), Ordering::Relaxed);
                    return Ok(vec![Ok(heard(terms, wanted, &said.value))]);
                }
                Err(Failure::Stop(error)) => return Err(error),
                Err(Failure::TooLong(_)) if wanted.len() > 1 => {}
                Err(Failure::TooLong(reason) | Failure::Declined(reason)) => {
                    return Ok(vec![Err(format!("name {} and those after it: {reason}", terms[wanted[0].0].key()))]);
                }
            }
        }
        let parts = join_all(even_parts(wanted, most).map(|part| ask(chat, terms, part, done))).await;
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    })
}

/// A model that loses count must not give one thing another's words, so the name outranks the number.
fn heard(terms: &[Nameable], wanted: &[Wanted], said: &Said) -> Vec<(usize, Option<Words>)> {
    let (mut sure, mut astray) = (FxHashMap::default(), FxHashMap::default());
    for said in &said.names {
        let is_meant = |index: &usize| terms[*index].name.eq_ignore_ascii_case(said.name.trim());
        let namesakes: Vec<usize> = wanted.iter().map(|(index, _)| *index).filter(is_meant).collect();
        let (list, index) = match (nth(wanted, said.number), &namesakes[..]) {
            (Some((index, _)), _) if is_meant(index) => (&mut sure, index),
            (_, [only]) => (&mut sure, only),
            (Some((index, _)), _) => (&mut astray, index),
            (None, _) => continue,
        };
        list.entry(*index).or_insert(&said.words);
    }
    let words = |index: &usize| {
        let text = sure.get(index).or(astray.get(index))?;
        Some(Words { text: (*text).clone(), is_astray: !sure.contains_key(index) })
    };
    wanted.iter().map(|(index, _)| (*index, words(index))).collect()
}

pub fn prompt(terms: &[Nameable], wanted: &[Wanted]) -> Prompt {
    let (mut material, mut file, mut expected_output) = (String::new(), None, 0);
    for (number, (index, refusal)) in (1..).zip(wanted) {
        let term = &terms[*index];
        if file.replace(&term.file) != Some(&term.file) {
            quote(&mut material, "File ", &term.file);
        }
        let evidence = term.evidence.iter().map(|text| {
            let text = squeezed(text);
            text[..text.floor_char_boundary(LONGEST_EVIDENCE)].to_owned()
        });
        let facts = [term.name.to_string(), format!("now \"{}\"", term.words)].into_iter().chain(evidence);
        quote(&mut material, format_args!("{number} {}", term.kind.name()), &facts.collect::<Vec<_>>().join(" | "));
        if let Some((words, reason)) = refusal {
            quote(&mut material, "Refused earlier ", &format!("\"{words}\", because {reason}"));
        }
        expected_output += tokens_in(&term.name) + TOKENS_AROUND_A_NAME;
    }
    let longest = wanted.iter().map(|(index, _)| terms[*index].name.len()).max();
    let name = object(json!({
        "number": { "type": "integer", "minimum": 1, "maximum": wanted.len() },
        "name": { "type": "string", "maxLength": longest },
        "words": { "type": "string", "maxLength": LONGEST_NAME },
    }));
    let schema = object(json!({ "names": { "type": "array", "items": name, "maxItems": wanted.len() } }));
    Prompt { name: "names", instructions: INSTRUCTIONS, material, schema, expected_output, is_judgement: false }
}
