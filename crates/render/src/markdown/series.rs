//! Lines that are repeated with nothing changed but a number that counts up, as the rows of a screen are.

use shallflow_artifacts::functions::{Lead, Line, LineKind};

/// With fewer, one and its range are no shorter than all of them.
const SHORTEST: usize = 3;
/// The most lines that are repeated together.
pub const LONGEST_PERIOD: usize = 6;
pub const COUNTER: &str = "‹n›";

pub struct Series {
    /// The first of its rounds, with [`COUNTER`] for the number, and with the rules of all rounds.
    pub lines: Vec<Line>,
    pub rounds: usize,
    /// The first and the last number as they are written. `None` when the rounds are just the same.
    pub range: Option<(String, String)>,
}

/// Runs of digits, and what stands between them.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).map(move |run| {
        start += run.len();
        &text[start - run.len()..start]
    })
}

/// Where two rounds differ: each place counted in pieces, with the two numbers and whether they are within quotes.
type Slots<'l> = Vec<(usize, &'l str, &'l str, bool)>;

fn compare<'l>(one: &'l [Line], other: &'l [Line], at: &mut usize, slots: &mut Slots<'l>) -> Option<()> {
    (one.len() == other.len()).then_some(())?;
    for (line, next) in one.iter().zip(other) {
        (line.kind == next.kind && !matches!(line.kind, LineKind::Refusal | LineKind::Function)).then_some(())?;
        let (mut theirs, mut quotes) = (pieces(&next.text), 0);
        for piece in pieces(&line.text) {
            let their = theirs.next()?;
            if piece != their {
                (piece.parse::<u32>().ok()?.checked_add(1)? == their.parse::<u32>().ok()?).then_some(())?;
                slots.push((*at, piece, their, quotes % 2 == 1));
            }
            quotes += piece.matches(['\'', '"']).count() - piece.matches("'s ").count();
            *at += 1;
        }
        theirs.next().is_none().then_some(())?;
        compare(&line.inner, &next.inner, at, slots)?;
    }
    Some(())
}

/// The places of the counter, and how it is written in each of two rounds.
type Step<'l> = (Vec<usize>, Option<(&'l str, &'l str)>);

fn step<'l>(one: &'l [Line], other: &'l [Line]) -> Option<Step<'l>> {
    let mut slots = Vec::new();
    compare(one, other, &mut 0, &mut slots)?;
    // Leading zeros matter in a text, and not in a name.
    let Some(&(_, first, second, _)) =
        slots.iter().find(|slot| slot.3).or(slots.iter().min_by_key(|slot| slot.1.len()))
    else {
        return Some((Vec::new(), None));
    };
    let agrees = |(_, own, next, is_quoted): &(usize, &str, &str, bool)| match is_quoted {
        true => (*own, *next) == (first, second),
        false => own.parse::<u32>() == first.parse(),
    };
    slots.iter().all(agrees).then(|| (slots.iter().map(|slot| slot.0).collect(), Some((first, second))))
}

fn with_counter(lines: &mut [Line], slots: &[usize], at: &mut usize) {
    for line in lines {
        let mut piece = |own| {
            *at += 1;
            if slots.binary_search(&(*at - 1)).is_ok() { COUNTER } else { own }
        };
        line.text = pieces(&line.text).map(&mut piece).collect::<String>().into();
        line.reach.0.retain(|lead| !matches!(lead, Lead::Subject { .. } | Lead::Asks(_) | Lead::Sets(_)));
        with_counter(&mut line.inner, slots, at);
    }
}

fn take_in_rules(lines: &mut [Line], round: &[Line]) {
    for (line, same) in lines.iter_mut().zip(round) {
        line.rules.extend(&same.rules);
        take_in_rules(&mut line.inner, &same.inner);
    }
}

/// The series with which some lines start.
pub fn find(lines: &[Line], longest_period: usize) -> Option<Series> {
    (1..=longest_period.min(lines.len() / SHORTEST)).find_map(|period| {
        let (slots, numbers) = step(&lines[..period], &lines[period..2 * period])?;
        let (mut rounds, mut last) = (2, numbers.map(|(_, second)| second));
        while let Some(pair) = lines.get((rounds - 1) * period..(rounds + 1) * period)
            && let Some((_, next)) = step(&pair[..period], &pair[period..]).filter(|(own, _)| *own == slots)
        {
            (rounds, last) = (rounds + 1, next.map(|(_, second)| second));
        }
        (rounds >= SHORTEST).then_some(())?;
        let mut first = lines[..period].to_vec();
        with_counter(&mut first, &slots, &mut 0);
        lines.chunks(period).take(rounds).skip(1).for_each(|round| take_in_rules(&mut first, round));
        let range = numbers.zip(last).map(|((first, _), last)| (first.to_owned(), last.to_owned()));
        Some(Series { lines: first, rounds, range })
    })
}

/// "Row 1" to "row 9" of some names, as one of them.
pub fn folded_names(names: &[&str]) -> Vec<String> {
    let split = |name: &'_ str| {
        name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(stem, _)| stem.to_owned())
    };
    let mut groups: Vec<(Option<String>, Vec<&str>)> = Vec::new();
    for name in names {
        let stem = split(name);
        match groups.iter_mut().find(|(other, _)| stem.is_some() && *other == stem) {
            Some((_, members)) => members.push(name),
            None => groups.push((stem, vec![name])),
        }
    }
    let last_word = |name: &str| name.rsplit(' ').next().unwrap_or_default().to_owned();
    let told = groups.into_iter().flat_map(|(_, members)| {
        let numbers: Vec<u32> = members.iter().filter_map(|name| last_word(name).parse().ok()).collect();
        match members[..] {
            [first, _, .., last] if numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) => {
                vec![format!("{first} to {}", last_word(last))]
            }
            _ => members.iter().map(|name| (*name).to_owned()).collect(),
        }
    });
    told.collect()
}
