//! The sections, paragraphs and sentences of the PROCEDURE DIVISION.

use super::Parser;
use super::words::Role;
use crate::text::TokenKind;
use crate::tree::{Label, Labels, Name, Paragraph, Procedure, Sentence};

impl Parser<'_> {
    pub(super) fn procedure(&mut self) -> Procedure {
        let start = self.at;
        let mut procedure = Procedure::default();
        self.at += 2;
        if self.procedure_header(&mut procedure).is_none() {
            self.at = start + 2;
            self.skip_to_boundary();
            self.not_understood(start);
        }
        procedure.span = self.span_from(start);
        let mut is_declarative = false;
        while !self.is_done() {
            if self.eat_all(&["END", "DECLARATIVES"]) {
                is_declarative = false;
            } else if self.eat("DECLARATIVES") {
                is_declarative = true;
            } else if !self.eat(".") {
                procedure.paragraphs.push(self.paragraph(is_declarative));
            }
        }
        procedure
    }

    fn procedure_header(&mut self, procedure: &mut Procedure) -> Option<()> {
        self.eat("EXTERN");
        if let Some(word) = self.eat_any(&["USING", "CHAINING"]) {
            procedure.is_chained = word == "CHAINING";
            procedure.using = self.arguments()?;
        }
        if self.eat_any(&["RETURNING", "GIVING"]).is_some() && !self.eat("OMITTED") {
            procedure.returning = Some(self.qualified()?);
        }
        self.is_boundary().then_some(())
    }

    fn paragraph(&mut self, is_declarative: bool) -> Paragraph {
        let start = self.at;
        let name = self.is_header().then(|| self.advance()).flatten().map(|token| token.text.clone());
        let is_section = name.is_some() && self.eat("SECTION");
        let priority = is_section.then(|| self.take(TokenKind::Number)?.parse().ok()).flatten();
        let mut sentences = Vec::new();
        loop {
            self.skip(&["."]);
            if self.is_done() || self.is_header() || self.is_declaratives_mark() {
                break;
            }
            if self.word() == "NOTE" && !self.declared.contains("NOTE") {
                self.skip_note(sentences.is_empty());
                continue;
            }
            let (start, mut statements) = (self.at, Vec::new());
            while !self.is_done() && self.word() != "." && !self.is_late_header() && !self.is_declaratives_mark() {
                self.statement(&mut statements);
            }
            self.eat(".");
            sentences.push(Sentence { span: self.span_from(start), statements });
        }
        Paragraph { name, span: self.span_from(start), is_section, priority, is_declarative, sentences }
    }

    /// In COBOL-68 and OS/VS COBOL, `NOTE` makes a comment of its sentence, or of the paragraph that it opens.
    fn skip_note(&mut self, opens_paragraph: bool) {
        while !self.is_done() {
            let ends_sentence = self.word() == ".";
            self.at += 1;
            if ends_sentence && (!opens_paragraph || self.is_late_header()) {
                break;
            }
        }
    }

    pub(super) fn is_declaratives_mark(&self) -> bool {
        self.word() == "DECLARATIVES" || (self.word() == "END" && self.look(1) == "DECLARATIVES")
    }

    fn is_label_ahead(&self) -> bool {
        self.role_at(0) == Role::Name || self.kind_at(0) == Some(TokenKind::Number) || self.is_borrowed_label()
    }

    /// A word that only some dialects reserve, and that heads a paragraph somewhere.
    fn is_borrowed_label(&self) -> bool {
        self.role_at(0) != Role::Other && self.borrowed_labels.contains(self.word())
    }

    /// Whether a header stands here, at the start of a sentence. Its period may be forgotten.
    fn is_header(&self) -> bool {
        let is_alone = self.peek().is_some_and(|token| token.in_area_a) && self.starts_line(1);
        self.is_label_ahead()
            && (matches!(self.look(1), "." | "SECTION") || (is_alone && self.role_at(1) == Role::Verb))
    }

    /// Whether a header follows a statement whose period was forgotten.
    pub(super) fn is_late_header(&self) -> bool {
        self.peek().is_some_and(|token| token.in_area_a)
            && matches!(self.look(1), "." | "SECTION")
            && self.role_at(0) != Role::Keyword
            && self.is_label_ahead()
    }

    /// The same, where one more operand could stand: only a name that is known for a label counts.
    pub(super) fn is_unannounced_header(&self) -> bool {
        let is_label = |name: &str| self.labels.contains(name) && !self.declared.contains(name);
        self.is_late_header() && (self.look(1) == "SECTION" || self.peek().is_some_and(|token| is_label(&token.text)))
    }

    pub(super) fn is_label_operand_ahead(&self) -> bool {
        self.is_label_ahead() && !self.is_late_header()
    }

    pub(super) fn label(&mut self) -> Option<Label> {
        let word = |parser: &mut Self| -> Option<Name> {
            let is_named = parser.is_label_ahead() || !super::words::is_core(parser.word());
            parser
                .advance()
                .filter(|token| is_named && matches!(token.kind, TokenKind::Word | TokenKind::Number))
                .map(|token| token.text.clone())
        };
        let name = word(self)?;
        let section = if self.eat_any(&["OF", "IN"]).is_some() { Some(word(self)?) } else { None };
        Some(Label { name, section })
    }

    pub(super) fn labels(&mut self) -> Option<Labels> {
        let first = self.label()?;
        let last = if self.eat_any(&["THRU", "THROUGH"]).is_some() { Some(self.label()?) } else { None };
        Some(Labels { first, last })
    }

    /// Whether the word after `PERFORM` is a label, and not the start of a loop or of a statement.
    pub(super) fn is_performed_label_ahead(&mut self) -> bool {
        let start = self.at;
        let is_count = self.operand().is_some() && self.word() == "TIMES";
        self.at = start;
        let starts_loop = matches!((self.word(), self.look(1)), ("TEST", "BEFORE" | "AFTER") | ("WITH", "TEST"))
            || (matches!(self.word(), "VARYING" | "FOREVER") && self.look(1) != ".");
        self.is_label_ahead() && !is_count && !starts_loop
    }
}
