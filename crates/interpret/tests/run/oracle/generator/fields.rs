//! Elementary items. Each is alone in a group, through which its bytes are shown.

use std::fmt::{self, Display};

use super::Maker;
use super::pictures::Numeric;

pub const MIXED: &str = "ABCXYZabz0159  -.,$";

#[derive(Debug, Clone)]
pub struct Field {
    name: String,
    pub group: String,
    has_trailing_p: bool,
    pub is_packed: bool,
}

impl Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Maker {
    pub fn field(&self, clauses: &str) -> Field {
        let name = self.name("F");
        let group = name.replace('F', "G");
        self.declare(format!("01 {group}. 05 {name} {clauses}"));
        let is_packed = clauses.contains("COMP-3") || clauses.contains("PACKED");
        Field { name, group, is_packed, has_trailing_p: clauses.contains("9P") || clauses.contains(")P") }
    }

    pub fn holding(&self, numeric: Numeric, value: impl Display) -> Field {
        self.field(&format!("{} VALUE {value}", self.clauses(numeric)))
    }

    pub fn number_of(&self, numeric: Numeric) -> Field {
        self.holding(numeric, self.fitting(numeric))
    }

    pub fn number(&self) -> Field {
        self.number_of(self.numeric())
    }

    /// An integer of any usage, with room to count.
    pub fn counter(&self, value: i32) -> Field {
        self.holding(Numeric { digits: self.within(3..=9), ..self.integer() }, value)
    }

    /// A literal, or an item that holds it.
    pub fn count(&self, value: i32) -> String {
        if self.one_in(2) { value.to_string() } else { self.counter(value).to_string() }
    }

    pub fn edited(&self) -> Field {
        let mut clauses = self.edited_number().0;
        // Avoided: arithmetic into `$$.$$`, whose decimal places GnuCOBOL overlooks.
        if let Some(point) = clauses.find(['.', 'V']) {
            let places = clauses.split_off(point);
            clauses += &places.replace('$', "9");
        }
        let field = self.field(&clauses);
        self.state(format!("MOVE 1 TO {field}"));
        field
    }

    pub fn quoted(&self, alphabet: &str, size: i32) -> String {
        format!("'{}'", self.characters(alphabet, size))
    }

    pub fn text(&self, alphabet: &str, size: i32) -> Field {
        let filled = self.pick(&[size, size, self.within(1..=size)]);
        self.field(&format!("PIC X({size}) VALUE {}", self.quoted(alphabet, filled)))
    }

    /// A literal, or an item that holds it.
    pub fn text_operand(&self, alphabet: &str, size: i32) -> String {
        if self.one_in(3) { self.text(alphabet, size).to_string() } else { self.quoted(alphabet, size) }
    }

    pub fn text_target(&self) -> Field {
        self.field(&format!("PIC X({}){} VALUE ALL '#'", self.within(1..=12), self.maybe(3, " JUSTIFIED")))
    }

    /// A reference modification within so many bytes.
    pub fn slice(&self, size: i32) -> String {
        let start = self.within(1..=size);
        let length = if self.one_in(4) { String::new() } else { self.count(self.within(1..=size - start + 1)) };
        let start = if self.one_in(5) { format!("{} - 2", self.counter(start + 2)) } else { self.count(start) };
        format!("({start}:{length})")
    }

    pub fn figurative(&self) -> String {
        let all = format!("ALL {}", self.quoted(MIXED, self.within(1..=3)));
        self.pick(&["SPACES", "ZEROS", "HIGH-VALUES", "LOW-VALUES", "QUOTES", &all, &all]).into()
    }

    /// Displays each as its value and as its bytes.
    pub fn show<'a>(&self, fields: impl IntoIterator<Item = &'a Field>) {
        for field in fields {
            // Avoided: DISPLAY of an item whose picture ends in P. GnuCOBOL may add a stray digit.
            let value = if field.has_trailing_p { "" } else { &field.name };
            self.state(format!("DISPLAY {value} '|' {}", field.group));
        }
    }
}

pub fn is_literal(operand: &str) -> bool {
    operand.parse::<f64>().is_ok()
}

pub fn listed(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
