//! The ENVIRONMENT DIVISION: files, and the names of switches and classes.

use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_model::Text;

use super::cursor::{Cursor, keyword, split_outside_brackets};

#[derive(Debug, Default)]
pub struct File<'a> {
    pub name: &'a str,
    /// Its DD name, or its path.
    pub external: Text,
    pub is_keyed: bool,
    /// Whether a plain READ takes a key rather than the next record.
    pub is_random: bool,
    pub key: Option<&'a [Token]>,
    pub status: Option<&'a [Token]>,
}

#[derive(Debug, Default)]
pub struct Environment<'a> {
    pub files: Vec<File<'a>>,
    pub classes: Vec<&'a str>,
    /// What the REPOSITORY lets the code use without the word FUNCTION, with `ALL` for the intrinsic ones.
    pub functions: Vec<&'a str>,
}

impl<'a> Environment<'a> {
    pub fn read(&mut self, tokens: &'a [Token]) {
        for piece in
            split_outside_brackets(tokens, |word| matches!(word, "SELECT" | "CLASS" | "FUNCTION" | "I-O-CONTROL"))
        {
            let mut cursor = Cursor::new(piece);
            if cursor.eat("CLASS") {
                self.classes.push(cursor.word());
            } else if cursor.eat("FUNCTION") {
                self.functions.extend(
                    cursor
                        .rest()
                        .iter()
                        .map(keyword)
                        .take_while(|word| !matches!(*word, "." | "AS" | "INTRINSIC" | "PROGRAM")),
                );
            } else if cursor.eat("SELECT") {
                self.files.extend(select(cursor));
            }
        }
    }

    pub fn file(&self, name: &str) -> Option<&File<'a>> {
        self.files.iter().rev().find(|file| file.name == name)
    }
}

fn select(mut cursor: Cursor) -> Option<File> {
    cursor.skip(&["NOT", "OPTIONAL"]);
    let name = cursor.take(TokenKind::Word)?;
    let mut file = File { name, external: name.into(), ..File::default() };
    while let Some(token) = cursor.advance() {
        match keyword(token) {
            "ASSIGN" => {
                cursor.skip(&["TO", "USING", "EXTERNAL", "DYNAMIC", "DISK", "FROM"]);
                let is_name = |name: &&Token| !matches!(keyword(name), "." | "ORGANIZATION" | "ACCESS" | "FILE");
                file.external = cursor.peek().filter(is_name).map_or(file.external, external_name);
            }
            "INDEXED" | "RELATIVE" if !matches!(cursor.word(), "KEY" | "IS") => file.is_keyed = true,
            "RANDOM" | "DYNAMIC" => file.is_random = true,
            "ALTERNATE" => cursor.skip(&["RECORD"]),
            "RECORD" | "RELATIVE" if !matches!(cursor.word(), "DELIMITER" | "SEQUENTIAL" | "BINARY") => {
                cursor.skip(&["KEY", "IS"]);
                file.key = Some(cursor.rest());
            }
            "STATUS" => {
                cursor.skip(&["IS"]);
                file.status = Some(cursor.rest());
            }
            _ => {}
        }
    }
    Some(file)
}

/// On a mainframe the DD name is the last part of `UT-S-NAME`.
fn external_name(token: &Token) -> Text {
    let parts: Vec<&str> = token.text.split('-').collect();
    match (token.kind, parts.as_slice()) {
        (TokenKind::Word, [.., "S" | "AS" | "I" | "R" | "D", name] | ["UT" | "DA" | "UR", .., name]) => (*name).into(),
        _ => token.text.trim().into(),
    }
}
