//! Random conditions and assignments over a fixed set of fields.

use fastrand::Rng;

const INPUTS: [&str; 3] = ["IN-AGE", "IN-QTY", "IN-BAL"];
const TEMPORARIES: [&str; 6] = ["WS-TEMP", "WS-TEMP", "WS-WORK", "WS-WORK", "WS-HIGH", "WS-LOW"];
const FLAGS: [(&str, &str); 2] = [("WS-ERROR-FLAG", "ERROR"), ("WS-FOUND-SW", "FOUND")];
const INPUT_STATES: [&str; 5] = ["KIND-GOLD", "KIND-BASIC", "KIND-LATE", "ZONE-NEAR", "ZONE-ODD"];
const KINDS: [&str; 5] = ["'A'", "'B'", "'C'", "'D'", "'E'"];
const RELATIONS: [&str; 12] =
    ["=", "<", ">", "<", ">", "<=", ">=", "NOT =", "NOT >", "NOT LESS THAN", "IS GREATER THAN", "EQUAL TO"];

pub struct Vocabulary {
    pub rng: Rng,
    /// How many of ten tests look at working fields.
    working_share: u8,
    /// Few fields, so that writes and tests meet.
    temporaries: [&'static str; 2],
    /// Each test of a working number takes its own literal from here.
    unused_literals: Vec<u8>,
    /// The literals in use, near which inputs are chosen.
    pub boundaries: Vec<u8>,
    /// The 88-levels made for single tests: field and definition.
    pub states: Vec<(&'static str, String)>,
    /// What recognises the tests of working fields made since this was last emptied.
    pub keys: Vec<String>,
}

impl Vocabulary {
    pub fn new(mut rng: Rng) -> Self {
        let mut unused_literals: Vec<u8> = (10..90).collect();
        rng.shuffle(&mut unused_literals);
        let working_share = [0, 3, 5, 7][rng.usize(..4)];
        let temporaries = [(); 2].map(|()| TEMPORARIES[rng.usize(..TEMPORARIES.len())]);
        let boundaries = vec![0, 45];
        Self { rng, working_share, temporaries, unused_literals, boundaries, states: Vec::new(), keys: Vec::new() }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn uses_working_fields(&self) -> bool {
        self.working_share > 0
    }

    fn wants_working_field(&mut self) -> bool {
        self.rng.u8(..10) < self.working_share
    }

    fn temporary(&mut self) -> &'static str {
        self.temporaries[self.rng.usize(..2)]
    }

    fn flag(&mut self) -> (&'static str, &'static str) {
        FLAGS[usize::from(self.chance(25))]
    }

    fn boundary(&mut self) -> u8 {
        self.boundaries[self.rng.usize(..self.boundaries.len())]
    }

    fn literal(&mut self, field: &str) -> u8 {
        let is_working = field.starts_with("WS-");
        // Inputs are often tested twice against one value, which invites wrong simplifications.
        if !is_working && self.chance(30) {
            return self.boundary();
        }
        let literal = self.unused_literals.pop().unwrap_or(50);
        self.boundaries.push(literal);
        if is_working {
            self.keys.push(literal.to_string());
        }
        literal
    }

    fn number_field(&mut self) -> &'static str {
        if self.wants_working_field() { self.temporary() } else { self.pick(&INPUTS) }
    }

    fn state(&mut self, field: &'static str, values: &str) -> String {
        let name = format!("TEST-{}", self.states.len() + 1);
        self.states.push((field, format!("88 {name} VALUE {values}.")));
        self.keys.push(name.clone());
        name
    }

    fn flag_test(&mut self) -> String {
        let (flag, value) = (self.flag().0, self.pick(&["Y", "Y", "N"]));
        match self.rng.u8(..10) {
            0..=5 => self.state(flag, &format!("'{value}'")),
            6 | 7 => {
                let values = self.pick(&["0", "1 THRU 3", "2 4"]);
                self.state("WS-REASON", values)
            }
            8 => {
                self.keys.push("0".into());
                format!("WS-REASON {} 0", self.pick(&["=", "NOT =", ">"]))
            }
            _ => {
                self.keys.push(value.into());
                format!("{flag} {} '{value}'", self.pick(&["=", "NOT ="]))
            }
        }
    }

    fn comparison(&mut self) -> String {
        let field = self.number_field();
        let first = format!("{field} {} {}", self.pick(&RELATIONS), self.literal(field));
        let join = self.pick(&["AND", "OR"]);
        match self.rng.u8(..12) {
            0 => format!("{first} {join} {}", self.literal(field)),
            1 | 2 => format!("{first} {join} {} {}", self.pick(&RELATIONS[..9]), self.literal(field)),
            3 => format!("{first} {join} NOT {}", self.literal(field)),
            _ => first,
        }
    }

    fn test(&mut self) -> String {
        if self.wants_working_field() && self.chance(55) {
            return self.flag_test();
        }
        let (input, relation) = (self.pick(&INPUTS), self.pick(&RELATIONS));
        match self.rng.u8(..20) {
            0..=2 => self.pick(&INPUT_STATES).into(),
            3 => format!("IN-KIND = {} OR {}", self.pick(&KINDS), self.pick(&KINDS)),
            4 => format!("IN-KIND NOT = {} AND {}", self.pick(&KINDS), self.pick(&KINDS)),
            5 => format!("{input} {relation} {}", self.pick(&["IN-QTY", "WS-LIMIT"])),
            6 => format!("{input} {} IN-AGE {relation} {}", self.pick(&["+", "-"]), self.literal(input)),
            7 => format!("IN-BAL IS {}", self.pick(&["POSITIVE", "NEGATIVE", "NOT ZERO"])),
            _ => self.comparison(),
        }
    }

    pub fn condition(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 7 } else { 10 }) {
            0..=5 => self.test(),
            6 => format!("NOT ({})", self.test()),
            7 | 8 => format!("{} {} {}", self.condition(depth - 1), self.pick(&["AND", "OR"]), self.test()),
            _ => {
                let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
                format!("{}({left}) {} ({right})", self.pick(&["", "NOT "]), self.pick(&["AND", "OR"]))
            }
        }
    }

    pub fn subject(&mut self) -> &'static str {
        match self.rng.u8(..10) {
            0..=3 => "TRUE",
            4 => self.pick(&["FALSE", "KIND-GOLD"]),
            5 => "IN-KIND",
            6 => "IN-ZONE",
            _ => self.number_field(),
        }
    }

    /// What a WHEN may hold for this subject of an EVALUATE.
    pub fn object(&mut self, subject: &str) -> String {
        let not = if self.chance(12) { "NOT " } else { "" };
        match subject {
            "TRUE" | "FALSE" => self.condition(1),
            "KIND-GOLD" => self.pick(&["TRUE", "FALSE"]).into(),
            "IN-KIND" => format!("{not}{}", self.pick(&["'A'", "'B'", "'C'", "'E'", "'B' THRU 'D'"])),
            "IN-ZONE" => format!("{not}{}", self.pick(&["0", "1", "2", "3", "2 THRU 4"])),
            field if self.chance(25) => format!("{not}{}", self.literal(field)),
            field => {
                let (one, other) = (self.literal(field), self.literal(field));
                format!("{not}{} THRU {}", one.min(other), one.max(other))
            }
        }
    }

    fn arithmetic(&mut self) -> String {
        let (left, right, small) = (self.number_field(), self.pick(&INPUTS), self.rng.u8(2..10));
        match self.rng.u8(..5) {
            0 => format!("{left} + {right}"),
            1 => format!("{left} - {right}"),
            2 => format!("{left} * {small} - {right}"),
            3 => format!("({left} + {right}) / {small}"),
            _ => format!("{left} * 1.{small}"),
        }
    }

    pub fn flag_assignment(&mut self) -> String {
        let (flag, word) = self.flag();
        match self.rng.u8(..8) {
            0..=2 => format!("SET {word}-{} TO TRUE", self.pick(&["ON", "ON", "OFF"])),
            3..=5 => format!("MOVE '{}' TO {flag}", self.pick(&["Y", "Y", "N"])),
            _ => format!("MOVE {} TO WS-REASON", self.rng.u8(..5)),
        }
    }

    /// A write that does not name the field that it changes, or hides it among others.
    fn indirect_assignment(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => format!("MOVE {} TO WS-WHOLE", self.rng.u16(1000..10_000)),
            1 => "COMPUTE WS-WHOLE = IN-AGE * IN-QTY".into(),
            2 => self.pick(&["MOVE ZEROS TO WS-PAIR", "INITIALIZE WS-PAIR", "MOVE '7218' TO WS-PAIR"]).into(),
            3 => format!("MOVE '{}' TO WS-PAIR({}:1)", self.rng.u8(..10), self.rng.u8(1..5)),
            4 => self.pick(&["MOVE 'NY' TO WS-FLAGS", "MOVE ALL 'Y' TO WS-FLAGS", "INITIALIZE WS-FLAGS"]).into(),
            5 => format!("CALL 'BUMP' USING {}", self.pick(&["WS-WORK", "WS-PAIR", "WS-LOW"])),
            6 => format!("MOVE {} TO WS-WORK WS-TEMP WS-LOW", self.pick(&INPUTS)),
            _ => format!("INITIALIZE {}", self.temporary()),
        }
    }

    pub fn assignment(&mut self) -> String {
        let (target, source) = (self.temporary(), self.number_field());
        match self.rng.u8(..16) {
            0..=3 => self.flag_assignment(),
            4 | 5 => self.indirect_assignment(),
            6 => format!("MOVE {} TO {target}", self.boundary()),
            7 | 8 => format!("MOVE {source} TO {target}"),
            9 => format!("ADD {source} TO {target}"),
            10 => format!("SUBTRACT {source} FROM IN-QTY GIVING {target}"),
            11 => format!("DIVIDE {source} BY 3 GIVING {target}{}", self.pick(&["", " ROUNDED"])),
            _ => format!("COMPUTE {target}{} = {}", self.pick(&["", "", " ROUNDED"]), self.arithmetic()),
        }
    }

    fn input_number(&mut self) -> i32 {
        if self.chance(50) { (i32::from(self.boundary()) + self.rng.i32(-1..=1)).max(0) } else { self.rng.i32(0..100) }
    }

    pub fn input_record(&mut self) -> String {
        let (age, quantity) = (self.input_number(), self.input_number());
        let tenths = (self.input_number() * 10 + self.pick(&[0, 0, 4, 5])) * self.pick(&[1, 1, 1, -1]);
        format!("{age:02}{quantity:02}{tenths:+04}{}{}", self.rng.u8(..5), self.rng.char('A'..='E'))
    }
}
