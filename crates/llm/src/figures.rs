//! The one check that free words get: they bring no number or quoted code of their own.

use rustc_hash::FxHashSet;

/// The first number or quoted text in `text` that none of `sources` has.
pub fn invented<'t, 's>(text: &'t str, sources: impl Iterator<Item = &'s str> + Clone) -> Option<&'t str> {
    // `1,500` may be one number or two.
    let spellings =
        |number: &'s str| [number].into_iter().chain(number.split([',', '.']).filter(|_| number.contains(',')));
    let known: FxHashSet<String> = sources.clone().flat_map(numbers).flat_map(spellings).map(value).collect();
    let is_known = |quoted: &&str| sources.clone().any(|source| source.to_lowercase().contains(&quoted.to_lowercase()));
    numbers(text).find(|number| !known.contains(&value(number))).or_else(|| quotations(text).find(|it| !is_known(it)))
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|letter: char| !letter.is_numeric() && !matches!(letter, '.' | ','));
    runs.map(|run| run.trim_matches(['.', ','])).filter(|run| !run.is_empty())
}

/// `01,500.50` is `1500.5`.
fn value(number: &str) -> String {
    let plain = number.replace(',', "");
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0'))
}

/// Messages without their quotes, and codes with theirs, since a letter alone is in any text.
fn quotations(text: &str) -> impl Iterator<Item = &str> {
    let messages = text.split('"').skip(1).step_by(2).map(|message| message.trim_end_matches(['.', ',']));
    let words = text.split(' ').map(|word| word.trim_matches(['(', ')', ',', '.', ';', ':']));
    messages.chain(words.filter(|word| word.len() > 2 && word.starts_with('\'') && word.ends_with('\'')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_sources_lack_is_invented() {
        let sources = ["the address line 2 is over 1500.50", "the grade is 'G', so report \"No funds.\" and 007"];
        for (text, expected) in [
            ("Over 1,500.5, the customer's line 2 gets code 7 and \"no funds\" for grade 'G'.", None),
            ("Over 1500.", Some("1500")),
            ("Within 50 days.", Some("50")),
            ("For grade 'A'.", Some("'A'")),
            ("It says \"Fraud\".", Some("Fraud")),
        ] {
            assert_eq!(invented(text, sources.into_iter()), expected, "{text}");
        }
    }
}
