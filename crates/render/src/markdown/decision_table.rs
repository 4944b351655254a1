//! Cases that each do one small thing, as the cells of a table. What all rows say stands once, in its headings.

use shallflow_artifacts::functions::{Lead, Line, LineKind};
use shallflow_model::Text;
use shallflow_wording::phrases::list;

/// Fewer separate decisions read better as sentences.
const LEAST_DECISIONS: usize = 4;
const MOST_SUBJECTS: usize = 4;
const MOST_WORDS: usize = 20;

pub struct Cells {
    /// What every row sets beside its own cells.
    pub common: Option<String>,
    /// The headings, and then a row for each case.
    pub rows: Vec<Vec<String>>,
}

/// A heading and its cells.
type Column = (String, Vec<String>);
type Pairs = [(Text, Text)];

fn asks(case: &Line) -> Option<&Pairs> {
    case.reach.0.iter().find_map(|lead| if let Lead::Asks(asked) = lead { Some(&asked[..]) } else { None })
}

fn sets(case: &Line) -> Option<&Pairs> {
    case.reach.0.iter().find_map(|lead| if let Lead::Sets(set) = lead { Some(&set[..]) } else { None })
}

fn have_same_heads(one: Option<&Pairs>, other: Option<&Pairs>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.iter().map(|pair| &pair.0).eq(other.iter().map(|pair| &pair.0)))
}

pub fn is_row(case: &Line) -> bool {
    let is_short = matches!(&case.inner[..], [only] if only.kind == LineKind::Deed && only.text.split(' ').nth(MOST_WORDS).is_none());
    case.kind == LineKind::Case && (is_short || sets(case).is_some())
}

/// The cases of the decisions with which some lines start, if those set the same fields or test the same ones.
pub fn decisions(lines: &[Line]) -> Option<Vec<&Line>> {
    let cases = lines.iter().enumerate().map_while(|(at, line)| match &line.inner[..] {
        [only] if line.kind == LineKind::Choice && (at == 0 || line.rules.is_empty()) && is_row(only) => Some(only),
        _ => None,
    });
    let first = cases.clone().next()?;
    let alike = |part: fn(&Line) -> Option<&Pairs>| {
        Vec::from_iter(cases.clone().take_while(|case| have_same_heads(part(first), part(case))))
    };
    [alike(asks), alike(sets)].into_iter().max_by_key(Vec::len).filter(|cases| cases.len() >= LEAST_DECISIONS)
}

pub fn cells(cases: &[&Line]) -> Cells {
    let (mut columns, mut common) = (questions(cases), Vec::new());
    match sets(cases[0])
        .filter(|first| first.len() > 1 && cases.iter().all(|it| have_same_heads(Some(first), sets(it))))
    {
        Some(first) => {
            for (at, (target, value)) in first.iter().enumerate() {
                let values = Vec::from_iter(cases.iter().filter_map(|case| Some(sets(case)?[at].1.to_string())));
                match values.iter().all(|other| **other == **value) {
                    true => common.push(format!("{target} to {value}")),
                    false => columns.push((format!("Set {target} to"), values)),
                }
            }
        }
        None => {
            let deeds = cases.iter().map(|case| Vec::from_iter(case.inner.iter().map(|deed| &*deed.text)).join("; "));
            let deeds = Vec::from_iter(deeds);
            // A cell that goes on to something else would not fit its heading.
            let goes_on = deeds.iter().any(|deed| deed.contains("; ") || deed.matches(" = ").nth(1).is_some());
            columns.push(factored("The system shall", deeds, if goes_on { &[] } else { &["to", "as", "report", "="] }));
        }
    }
    let headings = columns.iter().map(|(heading, _)| heading.clone()).collect();
    let rows = (0..cases.len()).map(|row| columns.iter().map(|(_, cells)| cells[row].clone()).collect());
    Cells { common: (!common.is_empty()).then(|| list(common)), rows: std::iter::once(headings).chain(rows).collect() }
}

/// A column for each subject, if most rows ask about most of those.
fn questions(cases: &[&Line]) -> Vec<Column> {
    let tested = || cases.iter().filter(|case| !case.text.is_empty());
    let (mut subjects, mut filled) = (Vec::<&Text>::new(), 0);
    for (subject, _) in tested().flat_map(|case| asks(case).unwrap_or_default()) {
        filled += 1;
        subjects.extend((subjects.len() <= MOST_SUBJECTS && !subjects.contains(&subject)).then_some(subject));
    }
    let is_dense = 5 * filled >= 3 * subjects.len() * cases.len() && tested().all(|case| asks(case).is_some());
    if !is_dense || !(2..=MOST_SUBJECTS).contains(&subjects.len()) {
        let (heading, mut cells) = factored("When", tested().map(|case| case.text.to_string()).collect(), &["is"]);
        cells.resize(cases.len(), "otherwise".to_owned());
        return vec![(heading, cells)];
    }
    let column = |(at, subject): (usize, &&Text)| {
        let cell = |case: &&Line| {
            let asked = asks(case).unwrap_or_default().iter().find(|(own, _)| own == *subject);
            asked.map_or("anything", |(_, predicate)| predicate).to_owned()
        };
        (format!("{} {subject} is", if at == 0 { "When" } else { "and" }), cases.iter().map(cell).collect())
    };
    subjects.iter().enumerate().map(column).collect()
}

/// Moves the words with which all cells open into their heading, up to one of `last_words`.
fn factored(heading: &str, cells: Vec<String>, last_words: &[&str]) -> Column {
    let first = cells.first().map_or("", String::as_str);
    let before_quotes = &first[..first.find(['"', '\'', '(', ',', ';']).unwrap_or(first.len())];
    let ends = before_quotes.match_indices(' ').map(|(at, _)| at + 1);
    let is_joint = |end: &usize| first[..end - 1].rsplit(' ').next().is_some_and(|word| last_words.contains(&word));
    match ends.filter(is_joint).find(|end| cells.iter().all(|cell| cell.starts_with(&first[..*end]))) {
        Some(end) => {
            (format!("{heading} {}", &first[..end - 1]), cells.iter().map(|cell| cell[end..].to_owned()).collect())
        }
        None => (heading.to_owned(), cells),
    }
}
