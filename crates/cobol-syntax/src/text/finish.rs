//! From text words to tokens: joins what replacement left in pieces, and tells numbers, pictures and operators apart.

use compact_str::CompactString;

use super::words::{is_word_byte, kind_of};
use super::{Expanded, Token, TokenKind};

pub fn finish(expanded: &mut Expanded) {
    let tokens = &mut expanded.tokens;
    let out = Vec::with_capacity(tokens.len() + tokens.len() / 16);
    let mut words = std::mem::take(tokens).into_iter();
    let mut finisher = Finisher { out, ..Finisher::default() };
    while let Some(mut word) = words.next() {
        if finisher.expects_picture() && !word.is_word("IS") && word.kind != TokenKind::Period && !word.is_comma() {
            while let Some(next) = joined_if(&mut words, |next| next.kind != TokenKind::Period && !next.is_comma()) {
                word.text.push_str(&next.text);
            }
            finisher.out.push(Token { kind: TokenKind::Picture, ..word });
            continue;
        }
        while let Some(next) = joined_if(&mut words, |next| is_piece(next) && is_piece(&word)) {
            word.text.push_str(&next.text);
            word.kind = kind_of(&word.text);
        }
        if word.kind == TokenKind::Symbol { finisher.split(&word) } else { finisher.push(word) }
    }
    (expanded.tokens, expanded.joined) = (finisher.out, finisher.joined);
    expanded.decimal_comma = finisher.decimal_comma;
}

/// Takes the next word, if no space parts it from the last and it fits.
fn joined_if(words: &mut std::vec::IntoIter<Token>, fits: impl Fn(&Token) -> bool) -> Option<Token> {
    words.as_slice().first().filter(|next| next.is_joined && fits(next))?;
    words.next()
}

/// Whether a text word can be part of a longer one.
fn is_piece(word: &Token) -> bool {
    match word.kind {
        TokenKind::Word | TokenKind::Number => true,
        TokenKind::Symbol => !matches!(word.text.as_str(), "(" | ")" | ":" | "," | ";" | "=="),
        _ => false,
    }
}

#[derive(Default)]
struct Finisher {
    out: Vec<Token>,
    joined: Vec<(usize, Token)>,
    after_comma: bool,
    decimal_comma: bool,
    in_exec: bool,
}

impl Finisher {
    fn expects_picture(&self) -> bool {
        let is_keyword = |token: &Token| token.is_word("PIC") || token.is_word("PICTURE");
        !self.in_exec
            && match self.out.as_slice() {
                [.., keyword, last] if last.is_word("IS") => is_keyword(keyword),
                [.., last] => is_keyword(last),
                [] => false,
            }
    }

    fn push(&mut self, mut token: Token) {
        match (token.kind, token.text.as_str()) {
            (TokenKind::Word, "EXEC") => self.in_exec = true,
            (TokenKind::Word, "END-EXEC") => self.in_exec = false,
            (TokenKind::Word, "DECIMAL-POINT") => self.decimal_comma = true,
            (TokenKind::Period, _) if self.in_exec => self.in_exec = false,
            (TokenKind::Text | TokenKind::Hex, _) if !self.in_exec && self.concatenate(&token) => return,
            (TokenKind::Symbol, "," | ";") if !self.in_exec => return self.after_comma = true,
            (TokenKind::Symbol, ".") if !self.in_exec => token.kind = TokenKind::Period,
            _ => {}
        }
        token.follows_comma = std::mem::take(&mut self.after_comma);
        self.out.push(token);
    }

    /// Joins a literal to the one before its `&`. The null that ends a string for C is no part of its text.
    fn concatenate(&mut self, next: &Token) -> bool {
        let index = self.out.len().saturating_sub(2);
        let [.., first, sign] = self.out.as_mut_slice() else { return false };
        if !sign.is_symbol("&") {
            return false;
        }
        let written = self.joined.last().is_none_or(|(last, _)| *last != index).then(|| (index, first.clone()));
        match (first.kind, next.kind) {
            (TokenKind::Text, TokenKind::Text) | (TokenKind::Hex, TokenKind::Hex) => first.text.push_str(&next.text),
            (_, TokenKind::Hex) if next.text == "00" => {}
            (TokenKind::Text, _) => {
                let pairs = (0..next.text.len()).step_by(2).filter_map(|at| next.text.get(at..at + 2));
                let bytes = pairs.map(|pair| u8::from_str_radix(pair, 16).ok().filter(u8::is_ascii_graphic));
                first.text.extend(bytes.map(|byte| byte.map_or(' ', char::from)));
            }
            _ => return false,
        }
        self.joined.extend(written.into_iter().chain([(index, next.clone())]));
        self.out.pop().is_some()
    }

    /// Cuts a run such as `A=B+1.5` into its tokens.
    fn split(&mut self, run: &Token) {
        let text = run.text.as_str();
        let mut at = 0;
        while at < text.len() {
            let is_joined = at > 0 || run.is_joined;
            let ends_value = |last: &Token| last.kind != TokenKind::Symbol || last.text == ")";
            let after_comma = text[..at].ends_with([',', ';']);
            let may_be_signed = !is_joined || after_comma || !self.out.last().is_some_and(ends_value);
            let (kind, length) = self.token_at(&text[at..], may_be_signed, at > 0 && !after_comma);
            let piece = &text[at..at + length];
            let text: CompactString = match kind {
                TokenKind::Number => piece.chars().map(|digit| if digit == ',' { '.' } else { digit }).collect(),
                _ if piece == "==" => "=".into(),
                _ => piece.into(),
            };
            self.push(Token { kind, text, line: run.line, in_area_a: run.in_area_a && at == 0, is_joined, ..*run });
            at += length;
        }
    }

    fn token_at(&self, text: &str, may_be_signed: bool, is_inside: bool) -> (TokenKind, usize) {
        let bytes = text.as_bytes();
        let is_stray_mark = is_inside && !may_be_signed && matches!(bytes[0], b'.' | b',');
        if let Some(length) = self.number_length(bytes, may_be_signed).filter(|_| !is_stray_mark) {
            return (TokenKind::Number, length);
        }
        if bytes[0] != b'-' && is_word_byte(bytes[0]) {
            let run = bytes.iter().take_while(|&&byte| is_word_byte(byte)).count();
            let word = text[..run].trim_end_matches('-');
            return (kind_of(word), word.len());
        }
        let is_pair = ["**", "<=", ">=", "<>", "==", "||", "!=", "^="].iter().any(|pair| text.starts_with(pair));
        (TokenKind::Symbol, 1 + usize::from(is_pair))
    }

    fn number_length(&self, bytes: &[u8], may_be_signed: bool) -> Option<usize> {
        let digits_from = |at: usize| bytes.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count();
        let sign_at = |at: usize| usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
        let sign = if may_be_signed { sign_at(0) } else { 0 };
        let mut end = sign + digits_from(sign);
        let is_mark = |mark: &u8| *mark == b'.' || (*mark == b',' && self.decimal_comma);
        if bytes.get(end).is_some_and(is_mark) && digits_from(end + 1) > 0 {
            end += 1 + digits_from(end + 1);
            let exponent = end + 1 + sign_at(end + 1);
            if bytes.get(end) == Some(&b'E') && digits_from(exponent) > 0 {
                end = exponent + digits_from(exponent);
            }
            return Some(end);
        }
        (end > sign && !bytes.get(end).is_some_and(|&next| is_word_byte(next))).then_some(end)
    }
}
