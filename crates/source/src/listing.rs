//! The source code inside a compiler's listing.

use std::sync::LazyLock;

use regex::Regex;

/// A listing names its compiler this early, even after the log of its job.
const SAMPLE: usize = 256 << 10;
/// The column, counted from 0, in which a division's header starts.
const AREA_A: usize = 7;
const MARGIN: usize = 72;

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// One numbered line of source.
struct Listed {
    code: String,
    /// It came from a copybook.
    is_copied: bool,
}

/// The code, with a line for each line of the listing. `None` for any other text.
///
/// A listing shows each copybook after its COPY statement, so that statement is left out.
pub fn listed_source(text: &str) -> Option<String> {
    static SIGN: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        regex::bytes::Regex::new(
            r"(?m-u)^[ 01\x0c]{0,4}(?:LineID +PL +SL |PP +(?:NO\. +)?5\d{3}-\w{3} .*COBOL|GnuCOBOL \d.* Page \d+|CB545 V\d|\* Micro Focus .* Page +\d+)",
        ).expect("a valid pattern")
    });
    // Every sign has one of these, which are found far more quickly. Each run asks this of every file.
    let sample = &text.as_bytes()[..text.len().min(SAMPLE)];
    let has = |word: &&str| memchr::memmem::find(sample, word.as_bytes()).is_some();
    if !["LineID", "COBOL", "CB545", "Micro Focus"].iter().any(has) || !SIGN.is_match(sample) {
        return None;
    }
    let lines: Vec<&str> = text.lines().map(|line| line.trim_start_matches('\x0c')).collect();
    let mut listed =
        if lines.iter().any(|line| ruler(line).is_some()) { under_rulers(&lines) } else { unruled(&lines)? };
    leave_out_copy_statements(&mut listed);
    let code = listed.iter().flat_map(|line| [line.as_ref().map_or("", |line| &line.code), "\n"]);
    Some(code.collect())
}

/// The columns of the code, as the heading of each page of source shows them.
fn ruler(line: &str) -> Option<(usize, usize)> {
    static RULER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^.? *LineID +PL +SL +(----\+)|^LINE +(PG/LN) +A\.\.\.B|^LINE +(\.+)SOURCE\."));
    let found = RULER.captures(line.contains("Line").then_some(line).or(line.starts_with("LINE").then_some(line))?)?;
    match found.get(1) {
        Some(start) => Some((line[..start.start()].chars().count(), MARGIN)),
        None => Some((found.get(2).or(found.get(3))?.start(), usize::MAX)),
    }
}

fn is_page_heading(line: &str) -> bool {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bPage +\d+ *$"));
    HEADING.is_match(line)
}

/// What stands before the code, and the code.
fn split(line: &str, start: usize, width: usize) -> (&str, String) {
    let (margin, code) = line.split_at(line.char_indices().nth(start).map_or(line.len(), |(offset, _)| offset));
    (margin, code.chars().take(width).collect::<String>().trim_end().to_owned())
}

fn under_rulers(lines: &[&str]) -> Vec<Option<Listed>> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[ 0+\-] +)? *\d{6}([C+])?[*= \d]*$"));
    let (mut listed, mut columns) = (Vec::<Option<Listed>>::with_capacity(lines.len()), None);
    for line in lines {
        let mut found = None;
        if let Some(ruled) = ruler(line) {
            columns = Some(ruled);
        } else if let Some((start, width)) = columns {
            let (margin, code) = split(line, start, width);
            match NUMBER.captures(margin).map(|number| number.get(1).map(|mark| mark.as_str())) {
                // GnuCOBOL folds a long line.
                Some(Some("+")) => listed.iter_mut().flatten().next_back().into_iter().for_each(|last| {
                    last.code.push_str(&code);
                }),
                Some(mark) => found = Some(Listed { code, is_copied: mark.is_some() }),
                // Maps and cross-references follow the source, and they too have numbered lines.
                None => {
                    let words = margin.get(1..).unwrap_or_default().trim();
                    let is_message = ["==", "error:", "warning", "note:"].iter().any(|mark| margin.contains(mark));
                    columns = columns.filter(|_| words.is_empty() || is_message || is_page_heading(line));
                }
            }
        }
        listed.push(found);
    }
    listed
}

/// Older compilers draw no ruler. Their first division shows where the code starts, and its lines count up from there.
fn unruled(lines: &[&str]) -> Option<Vec<Option<Listed>>> {
    static HEADER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^[ 0-9+\-]*\d[ \w]*? (ID|IDENTIFICATION) +DIVISION *\."));
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[0+\-] +)? *(\d{1,6})( ?C\b)?"));
    let (first, column) = lines.iter().find_map(|line| Some((line, HEADER.captures(line)?.get(1)?.start())))?;
    let (start, digits_end) = (column.checked_sub(AREA_A)?, NUMBER.captures(first)?.get(1)?.end());
    let mut last = None;
    let listed = lines.iter().map(|line| {
        let found = NUMBER.captures(line)?;
        let number = found.get(1).filter(|number| number.end() == digits_end)?.as_str().parse::<u32>().ok()?;
        // Micro Focus writes the number over the sequence area, and marks no copied lines.
        let line = format!("{:digits_end$}{}", "", &line[digits_end..]);
        last.is_none_or(|last| number == last + 1).then(|| {
            last = Some(number);
            Listed { code: split(&line, start, MARGIN).1, is_copied: found.get(2).is_some() && start > digits_end }
        })
    });
    Some(listed.collect())
}

fn leave_out_copy_statements(listed: &mut [Option<Listed>]) {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)^(?:[^'"]*?[ .])??(COPY +\S|EXEC +SQL +INCLUDE\b)"#));
    let mut lines: Vec<&mut Listed> = listed.iter_mut().flatten().collect();
    let is_comment =
        |line: &Listed| matches!(line.code.chars().nth(6), Some('*' | '/')) || line.code.trim_start().starts_with("*>");
    let mut at = 0;
    while at < lines.len() {
        let found = START.captures(&lines[at].code).filter(|_| !is_comment(lines[at])).and_then(|found| found.get(1));
        let Some(start) = found.map(|found| found.start()) else {
            at += 1;
            continue;
        };
        let mut is_in_pseudo_text = false;
        let mut ends_statement = |line: &Listed| {
            is_in_pseudo_text ^= line.code.matches("==").count() % 2 == 1;
            let code = line.code.split("*>").next().unwrap_or_default().trim_end();
            !is_in_pseudo_text && !is_comment(line) && (code.ends_with('.') || code.ends_with("END-EXEC"))
        };
        let end = (at..lines.len()).find(|index| ends_statement(lines[*index])).unwrap_or(lines.len() - 1);
        if lines.get(end + 1).is_some_and(|next| next.is_copied) {
            // In the old form `01 NAME COPY MEMBER`, the member's first line repeats the level.
            let word = |line: &Listed| line.code.get(AREA_A..)?.split_whitespace().next().map(str::to_owned);
            let first = lines[end + 1..].iter().find(|line| !is_comment(line) && word(line).is_some());
            let is_repeated = first.is_some_and(|first| word(first) == word(lines[at]));
            lines[at].code.truncate(if is_repeated { 0 } else { start });
            lines[at + 1..=end].iter_mut().for_each(|line| line.code.clear());
        }
        at = end + 1;
    }
}
