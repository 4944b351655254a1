//! Tells which columns of a file hold code.

use shallflow_source::Format;

/// Columns 1 to 6 hold the sequence number, and column 7 the indicator.
pub const INDICATOR: usize = 6;
/// Code ends with this column in fixed format.
pub const MARGIN: usize = 72;
const CARD: usize = 80;

/// The byte at which `columns` columns of `line` end. With `double_width`, as in Shift-JIS, a kanji takes two.
#[inline]
pub fn offset_of(line: &str, columns: usize, double_width: bool) -> usize {
    let head = &line.as_bytes()[..columns.min(line.len())];
    if head.is_ascii() {
        return head.len();
    }
    let mut used = 0;
    let past = line.char_indices().find(|&(_, character)| {
        let is_past = used >= columns;
        used += width_of(character, double_width);
        is_past
    });
    past.map_or(line.len(), |(offset, _)| offset)
}

pub fn width_of(character: char, double_width: bool) -> usize {
    let is_narrow = character.is_ascii() || ('\u{ff61}'..='\u{ff9f}').contains(&character);
    if double_width && !is_narrow { 2 } else { 1 }
}

/// Cuts the tags off the lines that hold East Asian text, in a file of whole cards, and tells whether there were any.
/// Converted to Unicode, such a line has lost the second column of each character and those of its shift codes.
pub fn cut_displaced_tags(lines: &mut [&str]) -> bool {
    let is_displaced =
        |line: &str| line.chars().any(|character| character >= '\u{1100}') && line.chars().count() < CARD;
    let tag_of = |line: &str| {
        let (code, tag) = line.split_at_checked(line.len().checked_sub(CARD - MARGIN)?)?;
        let is_tag =
            tag.bytes().all(|byte| byte.is_ascii_alphanumeric()) && tag.ends_with(|c: char| c.is_ascii_digit());
        is_tag.then_some(code.len())
    };
    let plain = || lines.iter().filter(|line| line.is_ascii() && !line.is_empty());
    let has_tags = 2 * plain().filter(|line| tag_of(line) == Some(MARGIN)).count() > plain().count();
    let mut is_any_cut = false;
    for line in lines.iter_mut().filter(|line| has_tags && is_displaced(line)) {
        if let Some(end) = tag_of(line) {
            (*line, is_any_cut) = (&line[..end], true);
        }
    }
    is_any_cut
}

/// The quote that is still open after `text`, given the one that was open before it.
pub fn open_quote(text: &str, mut open: Option<u8>) -> Option<u8> {
    for &byte in text.as_bytes() {
        match open {
            Some(quote) if byte == quote => open = None,
            None if byte == b'"' || byte == b'\'' => open = Some(byte),
            _ => {}
        }
    }
    open
}

/// What the lines of a file suggest.
pub struct Guess {
    pub format: Format,
    /// A line whose last columns could be either code or a tag.
    pub doubt: Option<u32>,
}

#[derive(Default)]
struct Votes {
    fixed: u32,
    free: u32,
    tagged: u32,
    wide: u32,
    surely_wide: bool,
    first_wide: Option<u32>,
}

pub fn guess(lines: &[&str], double_width: bool) -> Guess {
    let mut votes = Votes::default();
    for (index, line) in lines.iter().enumerate() {
        let (sequence, rest) = line.split_at(offset_of(line, INDICATOR, double_width));
        votes.count_left(sequence, rest);
        if line.len() > MARGIN && rest.starts_with([' ', '-']) {
            let is_continued = lines.get(index + 1).is_some_and(|next| next.as_bytes().get(INDICATOR) == Some(&b'-'));
            votes.count_right(line, index as u32 + 1, is_continued, double_width);
        }
    }
    if votes.free > votes.fixed {
        Guess { format: Format::Free, doubt: None }
    } else if votes.wide > votes.tagged {
        Guess { format: Format::Variable, doubt: votes.first_wide.filter(|_| !votes.surely_wide) }
    } else {
        Guess { format: Format::Fixed, doubt: None }
    }
}

impl Votes {
    fn count_left(&mut self, sequence: &str, rest: &str) {
        let Some(&indicator) = rest.as_bytes().first() else { return };
        let mark = sequence.trim_ascii();
        if mark.is_empty() && indicator == b' ' {
            return;
        }
        let is_numbered = mark.len() == INDICATOR && mark.bytes().all(|byte| byte.is_ascii_digit());
        let is_directive = || ["-INC", "++", "CBL ", "PROCES", ">>", "$"].iter().any(|start| mark.starts_with(start));
        match indicator {
            _ if is_numbered => self.fixed += 1,
            _ if is_directive() => {}
            b'*' | b'/' if mark.starts_with('*') && !mark.starts_with("*>") => {}
            _ if mark.starts_with("*>") => self.free += 1,
            b'*' if mark.is_empty() && rest.starts_with("*>") => {}
            b'*' | b'/' => self.fixed += 1,
            b'-' if mark.is_empty() || rest[1..].starts_with(' ') => self.fixed += 1,
            b' ' if starts_code(sequence) => self.free += 1,
            b' ' => self.fixed += u32::from(!sequence.starts_with(' ') && mark.contains(|c: char| c.is_ascii_digit())),
            b'$' | b'>' if mark.is_empty() => {}
            b'D' | b'd' if is_debugging_line(mark, &rest[1..]) => self.fixed += 1,
            _ => self.free += 1,
        }
    }

    fn count_right(&mut self, line: &str, number: u32, is_continued: bool, double_width: bool) {
        let (card, tail) = line.split_at(offset_of(line, MARGIN, double_width));
        let code = &card[offset_of(card, INDICATOR, double_width)..];
        let tag = tail.trim_ascii_end();
        if tag.is_empty() || code.contains('>') && code.contains("*>") || tag.trim_start().starts_with("*>") {
            return;
        }
        let fits_card = tag.chars().count() <= CARD - MARGIN;
        let closes_literal = tag.contains(['"', '\''])
            && open_quote(code, None).is_some_and(|quote| open_quote(tag, Some(quote)).is_none());
        let is_full_tag = tag.len() == CARD - MARGIN && tag.ends_with(|c: char| c.is_ascii_digit());
        let follows_sentence = code.trim_end().ends_with('.') && code.ends_with(' ');
        if closes_literal && !is_continued {
            self.surely_wide = true;
        } else if is_continued
            || is_full_tag
            || (code.ends_with(' ') && tag.trim_start().starts_with(['#', '!', '|', '%']))
            || follows_sentence
            || (fits_card && code.ends_with("  ") && !tag.ends_with('.'))
        {
            self.tagged += 1;
            return;
        }
        self.surely_wide |= !fits_card;
        self.wide += 1;
        self.first_wide.get_or_insert(number);
    }
}

/// Whether six characters are the start of a statement or an entry, rather than a change tag.
fn starts_code(sequence: &str) -> bool {
    const STARTS: [&str; 26] = [
        "01", "02", "03", "05", "10", "77", "78", "88", "FD", "IF", "ADD", "SET", "MOVE", "CALL", "ELSE", "COPY",
        "STOP", "OPEN", "READ", "WHEN", "EXEC", "SELECT", "ACCEPT", "END-IF", "STRING", "DIVIDE",
    ];
    let mut words = sequence.split_ascii_whitespace();
    let is_start = words.next().is_some_and(|first| STARTS.iter().any(|start| start.eq_ignore_ascii_case(first)));
    is_start && (sequence.starts_with(' ') || words.next().is_some() || !sequence.ends_with(' '))
}

/// Whether a word that starts with a D is one with which a line of code may start.
pub fn starts_statement(word: &str) -> bool {
    ["DATA", "DECLARATIVES", "DELETE", "DISPLAY", "DIVIDE"].iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// A `D` in column 7 can also be a letter of a word of free-format code.
fn is_debugging_line(mark: &str, code: &str) -> bool {
    code.starts_with("  ")
        || (mark.is_empty() && (code.starts_with(' ') || code.starts_with(|c: char| c.is_ascii_digit())))
}
