//! What a function is called.

use std::sync::LazyLock;

use shallflow_wording::Glossary;
use shallflow_wording::phrases::capitalised;

const MAX_WORDS: usize = 10;
/// Openings that say only that a program follows.
const EMPTY_OPENINGS: [&str; 17] = [
    "this program is to ",
    "this job is to ",
    "this jcl is to ",
    "batch program to ",
    "this is the ",
    "this is an ",
    "this jcl will ",
    "this subroutine will ",
    "this program is used to ",
    "this program will ",
    "this program is ",
    "this program ",
    "this module ",
    "this job will ",
    "this job ",
    "this is a ",
    "program to ",
];
/// A comment that opens with one of these tells the history of the code, and not what it is for.
const HISTORY: [&str; 13] = [
    "effective",
    "change",
    "changed",
    "changes",
    "modified",
    "modification",
    "modifications",
    "revision",
    "revised",
    "version",
    "history",
    "copyright",
    "licensed",
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const NO_NAME: [&str; 14] = [
    "by", "jcl", "takes", "receives", "this", "these", "it", "the", "note", "began", "made", "wrote", "rewrote", "used",
];
/// A name does not end in one of these when it is cut short.
const JOINTS: [&str; 12] = ["a", "an", "and", "by", "for", "from", "in", "of", "on", "the", "to", "with"];

/// In lower case, but for what is plainly no word: a listed acronym, or letters with no vowel or with a digit.
fn unshouted(text: &str) -> String {
    static GLOSSARY: LazyLock<Glossary> = LazyLock::new(Glossary::default);
    let spelled = |word: &str| {
        let reading = GLOSSARY.read(word);
        let is_listed = word.len() > 1 && reading.unknown.is_empty() && reading.words == [word];
        let is_code = word.contains(|letter: char| letter.is_ascii_digit())
            || word.len() > 1 && word.is_ascii() && !word.contains(['A', 'E', 'I', 'O', 'U', 'Y']);
        if is_listed || is_code { word.to_owned() } else { word.to_lowercase() }
    };
    Vec::from_iter(text.split(' ').map(spelled)).join(" ")
}

fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// A screen's title, not shouted.
pub fn from_screen(title: &str) -> Option<String> {
    let is_shouted = !title.contains(char::is_lowercase);
    title.contains(' ').then(|| capitalised(&if is_shouted { unshouted(title) } else { title.to_owned() }))
}

/// The start of a header comment, unless that is a change log.
pub fn from_comment(comment: &str) -> Option<String> {
    let sentence =
        [". ", " - ", "; ", " (", ": "].iter().fold(comment, |text, end| text.split(end).next().unwrap_or(text));
    let sentence = sentence.trim().trim_end_matches(['.', '…', ',', ':']);
    let is_shouted = !sentence.contains(char::is_lowercase);
    let opening = EMPTY_OPENINGS
        .iter()
        .find(|opening| sentence.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening)));
    let mut words: Vec<&str> = sentence[opening.map_or(0, |opening| opening.len())..].split_whitespace().collect();
    // "Program LOAN01 is the renewal screen which shows" names the renewal screen.
    if let [first, _, verb, article, ..] = words[..]
        && is_one_of(first, &["program"])
        && is_one_of(verb, &["is"])
    {
        is_one_of(article, &["the", "a", "an"]).then_some(())?;
        words.drain(..4);
        words.truncate(words.iter().position(|word| is_one_of(word, &["which", "that"])).unwrap_or(words.len()));
    }
    let is_date = |word: &&str| word.split(['/', '-', '.']).filter(|part| part.parse::<u16>().is_ok()).count() > 1;
    let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    if words.iter().any(is_date)
        || words.windows(2).any(|pair| is_one_of(pair[0], &MONTHS) && is_number(pair[1]))
        || words.first().is_some_and(|first| is_one_of(first, &HISTORY))
    {
        return None;
    }
    // A report in the past tense is history too, and a sentence about the program is no name for what it does.
    let first = words.first().map(|first| first.to_lowercase()).unwrap_or_default();
    if first.len() > 4 && first.ends_with("ed") && !first.ends_with("eed")
        || NO_NAME.contains(&&*first)
        || !first.starts_with(char::is_alphanumeric)
    {
        return None;
    }
    // "The transfer program of the bank suite" is for transfers.
    words.truncate(
        words.iter().position(|word| word.eq_ignore_ascii_case("program")).filter(|at| *at > 1).unwrap_or(words.len()),
    );
    if words.len() > MAX_WORDS {
        let is_joint = |word: &&str| is_one_of(word, &JOINTS);
        words.truncate(words[..=MAX_WORDS].iter().rposition(is_joint).filter(|at| *at > 2).unwrap_or(MAX_WORDS));
        while words.pop_if(|word| is_joint(word)).is_some() {}
    }
    let name = words.join(" ");
    (words.len() > 1).then(|| capitalised(&if is_shouted { unshouted(&name) } else { name }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_short_start_of_a_comment_and_never_a_change_log() {
        for (comment, name) in [
            ("Loan Renewal - Renews a loan that is due.", Some("Loan Renewal")),
            ("THIS PROGRAM PRINTS THE STATEMENTS. RUN MONTHLY.", Some("Prints the statements")),
            (
                "Copy the members of the old register to the new register and count them",
                Some("Copy the members of the old register"),
            ),
            ("This is the loan renewal program of the library suite", Some("Loan renewal")),
            ("PROGRAM LOAN01 IS THE RENEWAL SCREEN WHICH SHOWS A LOAN", Some("Renewal screen")),
            ("Program LOAN01 is part of the library suite", None),
            ("Takes a book number and returns", None),
            ("12/03/1998 JB new rates", None),
            ("EFFECTIVE DATE = THE NEXT TAX YEAR", None),
            ("COPY A VSAM FILE TO THE GDG", Some("Copy a VSAM file to the GDG")),
            ("Rates from April 1, 2016", None),
            ("THIS JOB IS TO LOAD THE RATES", Some("Load the rates")),
            ("Added the second address line", None),
            ("This routine is the property of the bank", None),
            ("Changed for the new tax year", None),
        ] {
            assert_eq!(from_comment(comment).as_deref(), name);
        }
    }
}
