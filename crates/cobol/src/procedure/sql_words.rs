//! SQL expressions as English, with their host variables as operands.

use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_model::{Expr, Phrase};

use super::Reader;
use super::sql_tokens::{Cursor, keyword};

const KEYWORDS: &str = "AND OR NOT IS NULL IN BY AS CASE WHEN THEN ELSE END SELECT FROM WHERE EXISTS DISTINCT ALL ANY ON \
    JOIN GROUP ORDER DAY DAYS MONTH MONTHS YEAR YEARS ESCAPE NEXT VALUE FOR DEFAULT";

/// A phrase in the making.
#[derive(Default)]
pub struct Words {
    template: String,
    operands: Vec<Expr>,
}

impl Words {
    pub fn starting(text: &str) -> Self {
        Self { template: text.to_owned(), operands: Vec::new() }
    }

    pub fn push(&mut self, text: &str) {
        self.template.push_str(text);
    }

    fn word(&mut self, word: &str) {
        let is_spaced = !self.template.is_empty() && !self.template.ends_with([' ', '(']) && !matches!(word, ")" | ",");
        self.push(if is_spaced { " " } else { "" });
        self.push(word);
    }

    fn operand(&mut self, value: Expr) {
        self.word("{}");
        self.operands.push(value);
    }

    /// "a, b and c".
    pub fn list<T>(&mut self, items: impl Iterator<Item = T>, mut tell: impl FnMut(T, &mut Self)) {
        let items: Vec<T> = items.collect();
        let count = items.len();
        for (position, item) in items.into_iter().enumerate() {
            self.push(match position {
                0 => "",
                _ if position + 1 == count => " and ",
                _ => ", ",
            });
            tell(item, self);
        }
    }

    pub fn finish(self) -> Phrase {
        Phrase::new(self.template.trim_end(), self.operands)
    }

    pub fn optional(self) -> Option<Phrase> {
        (!self.template.is_empty()).then(|| self.finish())
    }
}

pub fn relation(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "=" | "EQ" => "is",
        "<>" | "!=" | "^=" | "¬=" | "NE" => "is not",
        "<" | "LT" => "is less than",
        "<=" | "LE" => "is at most",
        ">" | "GT" => "is greater than",
        ">=" | "GE" => "is at least",
        _ => return None,
    })
}

impl<'a> Reader<'_, 'a> {
    /// `:NAME` or `:GROUP.NAME`, with the cursor after its colon.
    fn host_variable(&mut self, cursor: &mut Cursor<'a>) -> Option<Expr> {
        let mut names: Vec<&'a str> = cursor.take(TokenKind::Word)?.split('.').collect();
        while cursor.word() == "." && cursor.rest().get(1).is_some_and(|next| next.is_joined) {
            cursor.advance();
            names.push(cursor.take(TokenKind::Word)?);
        }
        names.reverse();
        let data = &self.symbols.data;
        let is_in = |id: u32, group: &&str| data.lineage(id).any(|above| data.items[above as usize].name == *group);
        let named = self.hosts.iter().filter_map(Expr::field).filter(|field| &*field.name == names[0]);
        named.min_by_key(|field| !names[1..].iter().all(|group| is_in(field.id, group))).cloned().map(Expr::Field)
    }

    pub(super) fn host_variables(&mut self, tokens: &'a [Token]) -> Vec<Expr> {
        let (mut cursor, mut found) = (Cursor::new(tokens), Vec::new());
        while !cursor.is_done() {
            cursor.until(":");
            found.extend(self.host_variable(&mut cursor));
        }
        found
    }

    /// A column and its new value. A field of the same name as the column goes without saying.
    pub(super) fn tell_column(&mut self, column: &'a [Token], joint: &str, value: &'a [Token], words: &mut Words) {
        let (mut named, mut given) = (Words::default(), Words::default());
        self.tell_sql(column, &mut named);
        self.tell_sql(value, &mut given);
        let letters = |text: &str| text.replace(' ', "").to_lowercase();
        let is_namesake = matches!(given.operands.as_slice(), [Expr::Field(field)] if given.template == "{}"
            && field.constant.is_none()
            && letters(&field.words).ends_with(&letters(named.template.trim_start_matches("the "))));
        words.push(&named.template);
        words.operands.append(&mut named.operands);
        if !is_namesake {
            words.push(&format!("{joint}{}", given.template));
            words.operands.append(&mut given.operands);
        }
    }

    pub(super) fn tell_sql(&mut self, tokens: &'a [Token], words: &mut Words) {
        let mut cursor = Cursor::new(tokens);
        while let Some(token) = cursor.advance() {
            match (token.kind, keyword(token)) {
                (TokenKind::Number, _) => words.operand(Expr::number(token.text.as_str())),
                (TokenKind::Text | TokenKind::Hex, _) => words.operand(Expr::text(token.text.as_str())),
                (_, ":") => {
                    if let Some(Expr::Field(field)) = self.host_variable(&mut cursor) {
                        let reads_like_column = words.template.ends_with(&format!("the {} is", field.words));
                        let name = reads_like_column.then(|| format!(" ({})", field.name));
                        words.operand(Expr::Field(field));
                        words.push(&name.unwrap_or_default());
                    }
                    // An indicator variable says only whether the value is null.
                    if cursor.eat("INDICATOR") | cursor.eat(":") {
                        cursor.advance();
                    }
                }
                (_, "*") if tokens.len() == 1 => words.word("every column"),
                (_, "COUNT")
                    if cursor.eat_all(&["(", "*", ")"])
                        || cursor
                            .clone()
                            .bracketed()
                            .is_some_and(|inside| inside.len() == 1 && inside[0].text == "1") =>
                {
                    cursor.bracketed();
                    words.word("the number of rows");
                }
                (_, "CURRENT") => {
                    words.word(&format!("the current {}", cursor.advance().map_or("", keyword).to_lowercase()))
                }
                (_, "NOT") if matches!(cursor.word(), "IN" | "LIKE" | "BETWEEN") => {
                    words.word(&format!("is not {}", cursor.advance().map_or("", keyword).to_lowercase()));
                }
                (_, word @ ("IN" | "LIKE" | "BETWEEN")) => words.word(&format!("is {}", word.to_lowercase())),
                (_, "ASC") => words.word("(ascending)"),
                (_, "DESC") => words.word("(descending)"),
                (TokenKind::Word, _) if cursor.eat(".") => {}
                (TokenKind::Word, word)
                    if (tokens.len() > 1 || word != "VALUE")
                        && KEYWORDS.split_ascii_whitespace().any(|known| known == word) =>
                {
                    words.word(&word.to_lowercase())
                }
                (TokenKind::Word, word) if cursor.word() == "(" && !cursor.eat_all(&["(", ")"]) => {
                    words.word(&format!("the {} of", self.symbols.context.glossary.words(word)))
                }
                (TokenKind::Word, _) if self.symbols.uses.is_none() => {}
                (TokenKind::Word, word) => {
                    let column = word.rsplit('.').next().unwrap_or(word);
                    words.word(&format!("the {}", self.symbols.context.glossary.words(column)));
                }
                (_, symbol) => words.word(relation(symbol).unwrap_or(match symbol {
                    "+" => "plus",
                    "-" => "minus",
                    "*" => "times",
                    "/" => "divided by",
                    "||" => "followed by",
                    "(" | ")" | "," => symbol,
                    _ => "",
                })),
            }
        }
    }
}
