//! `ACCEPT` and `DISPLAY`, on a console or a screen.

use super::Parser;
use crate::text::TokenKind;
use crate::tree::{AcceptFrom, Name, OtherVerb, StatementKind};

/// The words of positions and attributes that are not reserved everywhere.
const SCREEN_WORDS: &str = "AUTO AUTO-SKIP BACKGROUND-COLOR BACKGROUND-COLOUR BEEP BELL BLANK BLINK COL COLOR COLUMN CHARACTER \
    CONVERSION CONVERT ECHO EOL EOS ERASE FOREGROUND-COLOR FOREGROUND-COLOUR FULL HIGH HIGHLIGHT LOW LOWER LOWLIGHT \
    MODE NO-ECHO OVERLINE POS POSITION PROMPT REQUIRED REVERSE REVERSE-VIDEO SCREEN SCROLL SECURE TAB TIME-OUT TIMEOUT \
    UNDERLINE UPDATE UPPER";

impl Parser<'_> {
    fn is_screen_word(&self) -> bool {
        let word = self.word();
        !self.declared.contains(word) && SCREEN_WORDS.split_ascii_whitespace().any(|known| known == word)
    }

    /// Passes over one word of a position or an attribute, with its value.
    fn screen_phrase(&mut self) -> Option<()> {
        let word = self.word();
        let is_reserved =
            matches!(word, "AT" | "IS" | "LINE" | "WITH" | "SIZE" | "NO" | "REVERSED" | "OFF" | "UP" | "DOWN");
        (is_reserved || self.is_screen_word()).then(|| self.at += 1)?;
        let takes_value =
            matches!(word, "AT" | "IS" | "LINE" | "COL" | "COLUMN" | "POS" | "POSITION" | "SIZE" | "TIMEOUT")
                || word.contains("COLO")
                || word == "TIME-OUT";
        if takes_value {
            self.skip(&["NUMBER", "IS", "AFTER"]);
            let start = self.at;
            if (self.is_operand_ahead() || self.word() == "(") && !self.is_screen_word() && self.expression().is_none()
            {
                self.at = start;
            }
        }
        Some(())
    }

    pub(super) fn display(&mut self) -> Option<StatementKind> {
        let (mut values, mut upon, mut is_advancing, mut is_on_screen) = (Vec::new(), None, true, false);
        // Microsoft's `DISPLAY (LINE, COLUMN) ...`.
        if let Some(close) = self.close().filter(|_| self.word() == "(") {
            (self.at, is_on_screen) = (close + 1, true);
        }
        loop {
            if self.eat_all(&["WITH", "NO", "ADVANCING"]) || self.eat_all(&["NO", "ADVANCING"]) {
                is_advancing = false;
            } else if self.eat("UPON") {
                upon = Some(self.take(TokenKind::Word)?.into());
            } else if self.is_operand_ahead() && !self.is_screen_word() {
                values.push(self.operand()?);
            } else if self.is_boundary() {
                return Some(StatementKind::Display { values, upon, is_advancing, is_on_screen });
            } else {
                // Attributes differ from one compiler to the next, and change no data.
                self.screen_phrase().or_else(|| is_on_screen.then(|| self.at += 1))?;
                is_on_screen = true;
            }
        }
    }

    pub(super) fn exhibit(&mut self) -> Option<StatementKind> {
        let (is_changed, is_named) = (self.eat("CHANGED"), self.eat("NAMED"));
        Some(StatementKind::Exhibit { values: self.operands()?, is_named, is_changed })
    }

    pub(super) fn accept(&mut self) -> Option<StatementKind> {
        let mut from = AcceptFrom::Input;
        if let Some(close) = self.close().filter(|_| self.word() == "(") {
            (self.at, from) = (close + 1, AcceptFrom::Screen);
        }
        let into = if self.eat("OMITTED") { None } else { Some(self.boxed_reference()?) };
        if matches!(self.word(), "MESSAGE" | "COUNT") {
            return self.other(OtherVerb::Communication);
        }
        if self.eat("FROM") {
            from = self.accept_source()?;
        }
        while !self.is_boundary() {
            self.screen_phrase().or_else(|| (from == AcceptFrom::Screen).then(|| self.at += 1))?;
            from = AcceptFrom::Screen;
        }
        Some(StatementKind::Accept { into, from })
    }

    fn accept_source(&mut self) -> Option<AcceptFrom> {
        Some(match self.take(TokenKind::Word)? {
            "DATE" => AcceptFrom::Date { has_century: self.eat("YYYYMMDD") },
            "DAY" => AcceptFrom::Day { has_century: self.eat("YYYYDDD") },
            "DAY-OF-WEEK" => AcceptFrom::DayOfWeek,
            "TIME" => AcceptFrom::Time,
            "CRT" => AcceptFrom::Screen,
            "ENVIRONMENT" => AcceptFrom::Environment(self.operand()?),
            word => AcceptFrom::Named(match self.eat_any(&["KEY", "STATUS", "NAME", "NUMBER"]) {
                Some(second) => compact_str::format_compact!("{word} {second}"),
                None => Name::from(word),
            }),
        })
    }
}
