//! The two ways in which mainframe statements write their operands: `A=1,B=(2,3)` and `A(1) B(2 3)`.

/// Each character with its offset, and whether it stands outside all quotes and brackets.
fn scan(text: &str, has_quotes: bool) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    text.char_indices().map(move |(offset, character)| {
        let was_outside = depth == 0 && !is_quoted;
        match character {
            '\'' if has_quotes => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        (offset, character, was_outside)
    })
}

/// The parts between the commas that stand outside quotes and brackets.
pub fn split(text: &str) -> Vec<&str> {
    let commas = scan(text, true).filter(|&(_, character, is_outside)| is_outside && character == ',');
    let mut start = 0;
    let part = |end: usize| &text[std::mem::replace(&mut start, end + 1)..end];
    commas.map(|(offset, ..)| offset).chain((!text.is_empty()).then_some(text.len())).map(part).collect()
}

/// The parts of `(A,B)`, or a single value as the only part.
pub fn list(value: &str) -> Vec<&str> {
    split(unbracketed(value))
}

pub fn unbracketed(value: &str) -> &str {
    value.strip_prefix('(').map_or(value, |inner| inner.strip_suffix(')').unwrap_or(inner))
}

pub fn unquoted(value: &str) -> String {
    match value.strip_prefix('\'') {
        Some(inner) => inner.strip_suffix('\'').unwrap_or(inner).replace("''", "'"),
        None => value.to_owned(),
    }
}

/// The first word, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Adds the operands of one line to `joined`, in upper case outside quotes. They end at the first blank: the rest
/// is a remark. Returns whether a quote is still open.
pub fn append_field(joined: &mut String, line: &str, mut is_quoted: bool) -> bool {
    for character in line.chars() {
        if character.is_whitespace() && !is_quoted {
            break;
        }
        is_quoted ^= character == '\'';
        joined.push(if is_quoted { character } else { character.to_ascii_uppercase() });
    }
    is_quoted
}

/// Operands parted by commas, in their order. One with no keyword has an empty one.
#[derive(Debug, Clone, Default)]
pub struct Operands(pub Vec<(String, String)>);

impl Operands {
    pub fn parse(text: &str) -> Self {
        let operand = |part: &str| match part.split_once('=') {
            Some((keyword, value)) if !keyword.contains(['(', '\'']) => (keyword.to_owned(), value.to_owned()),
            _ => (String::new(), part.to_owned()),
        };
        Self(split(text).into_iter().map(operand).collect())
    }

    pub fn get(&self, keyword: &str) -> Option<&str> {
        self.0.iter().rev().find(|(known, _)| known == keyword).map(|(_, value)| value.as_str())
    }

    pub fn positional(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(keyword, _)| keyword.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, word: &str) -> bool {
        self.positional().any(|value| value == word)
    }
}

/// Words parted by blanks, each in upper case and perhaps with a value in brackets.
#[derive(Debug, Default)]
pub struct Words<'a>(pub Vec<(String, &'a str)>);

impl<'a> Words<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self::scanned(text, true)
    }

    /// For statements in which an apostrophe is only an apostrophe.
    pub fn parse_without_quotes(text: &'a str) -> Self {
        Self::scanned(text, false)
    }

    fn scanned(text: &'a str, has_quotes: bool) -> Self {
        let mut words: Vec<(String, &str)> = Vec::new();
        let outside = scan(text, has_quotes).filter(|(.., is_outside)| *is_outside);
        let mut starts = outside.map(|(offset, character, _)| (offset, character)).peekable();
        let mut is_in_word = false;
        while let Some((start, character)) = starts.next() {
            let piece = &text[start..starts.peek().map_or(text.len(), |next| next.0)];
            let is_letter = !character.is_whitespace() && !matches!(character, '(' | ',');
            match words.last_mut() {
                Some((_, value)) if character == '(' && value.is_empty() => *value = unbracketed(piece).trim(),
                Some((word, _)) if is_letter && is_in_word => word.push_str(&piece.to_uppercase()),
                _ if is_letter || character == '(' => words.push(match character {
                    '(' => (String::new(), unbracketed(piece).trim()),
                    _ => (piece.to_uppercase(), ""),
                }),
                _ => {}
            }
            is_in_word = is_letter;
        }
        Self(words)
    }

    /// The word at a position, or an empty one.
    pub fn word(&self, position: usize) -> &str {
        self.0.get(position).map_or("", |(word, _)| word)
    }

    /// The value of the first word that is one of `spellings`.
    pub fn get(&self, spellings: &[&str]) -> Option<&'a str> {
        self.0.iter().find(|(word, _)| spellings.contains(&word.as_str())).map(|(_, value)| *value)
    }
}
