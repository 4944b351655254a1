//! Seeded random programs. They need only compile and end: the compiler says what they mean.

use std::ops::Range;

use fastrand::Rng;

use super::conditions::Vocabulary;
use super::program::{Line, Program, Role};

const RUNS: usize = 40;
/// What fixed format leaves of a line after its sequence area and indicator.
const LINE_WIDTH: usize = 65;
const WORDS: [&str; 16] = [
    "APPLE", "BIRCH", "CEDAR", "DAISY", "ELDER", "FERN", "GRAPE", "HAZEL", "IRIS", "JUNIPER", "KALE", "LEMON", "MAPLE",
    "NETTLE", "OLIVE", "PEACH",
];
const LAST_WORD: &str = "WILLOW";

const DATA_DIVISION: &str = "\
DATA DIVISION.
WORKING-STORAGE SECTION.
01  WS-LIMIT PIC 99 VALUE 45.
01  WS-NUMBERS.
    05 WS-TEMP PIC S9(4)V9 SIGN LEADING SEPARATE VALUE 0.
01  WS-WORK PIC 99 VALUE 0.
01  WS-REASON PIC 99 VALUE 0.
01  WS-PAIR.
    05 WS-HIGH PIC 99 VALUE 0.
    05 WS-LOW PIC 99 VALUE 0.
01  WS-WHOLE REDEFINES WS-PAIR PIC 9(4).
01  WS-FLAGS.
    05 WS-ERROR-FLAG PIC X VALUE 'N'.
        88 ERROR-ON VALUE 'Y'.
        88 ERROR-OFF VALUE 'N'.
    05 WS-FOUND-SW PIC X VALUE 'N'.
        88 FOUND-ON VALUE 'Y'.
        88 FOUND-OFF VALUE 'N'.
01  WS-PASS PIC 9 VALUE 0.
LINKAGE SECTION.
01  IN-REC.
    05 IN-AGE PIC 99.
    05 IN-QTY PIC 99.
    05 IN-BAL PIC S99V9 SIGN LEADING SEPARATE.
    05 IN-ZONE PIC 9.
        88 ZONE-NEAR VALUE 0 THRU 2.
        88 ZONE-ODD VALUE 1 3.
    05 IN-KIND PIC X.
        88 KIND-GOLD VALUE 'A' 'C'.
        88 KIND-BASIC VALUE 'B'.
        88 KIND-LATE VALUE 'A' 'D' THRU 'E'.
PROCEDURE DIVISION USING IN-REC.";

/// Paragraphs come in groups. GO TO stays within a group, and PERFORM leads to a later group.
struct Generator {
    words: Vocabulary,
    lines: Vec<Line>,
    groups: Vec<Range<usize>>,
    has_sections: bool,
    group: usize,
    paragraph: usize,
    markers: u32,
    /// How many more decisions the current paragraph may hold.
    decisions_left: u8,
    open_loops: u8,
}

pub fn generate(seed: u64) -> Program {
    let mut words = Vocabulary::new(Rng::with_seed(seed));
    let size = words.rng.u8(1..=4);
    let mut groups: Vec<Range<usize>> = Vec::new();
    for _ in 0..words.rng.u8(1..=size) {
        let first = groups.last().map_or(0, |group| group.end);
        groups.push(first..first + words.rng.usize(1..=usize::from(size.min(3))));
    }
    let has_sections = words.chance(20);
    let mut generator = Generator {
        words,
        lines: Vec::new(),
        groups,
        has_sections,
        group: 0,
        paragraph: 0,
        markers: 0,
        decisions_left: 0,
        open_loops: 0,
    };
    generator.procedure_division(size);
    generator.finish(format!("P{seed:07}"))
}

fn paragraph_name(paragraph: usize) -> String {
    format!("CHECK-{}", WORDS[paragraph])
}

impl Generator {
    fn finish(mut self, name: String) -> Program {
        let mut head = vec!["IDENTIFICATION DIVISION.".to_owned(), format!("PROGRAM-ID. {name}.")];
        for line in DATA_DIVISION.lines() {
            head.push(line.into());
            let states = self.words.states.iter().filter(|(field, _)| line.contains(&format!(" {field} PIC")));
            head.extend(states.map(|(_, definition)| format!("        {definition}")));
        }
        let lines = head.into_iter().map(|text| Line { text, role: Role::Untraced }).chain(self.lines).collect();
        Program::new(name, lines, (0..RUNS).map(|_| self.words.input_record()).collect())
    }

    /// Adds `text`, wrapped so that a period still fits, and returns the index of its first line.
    fn emit(&mut self, depth: usize, text: &str, role: Role) -> usize {
        let first = self.lines.len();
        let indent = " ".repeat(if depth == 0 { 0 } else { 2 + 2 * depth });
        let mut words = text.split(' ');
        self.lines.push(Line { text: format!("{indent}{}", words.next().unwrap()), role });
        for word in words {
            let line = &mut self.lines.last_mut().unwrap().text;
            if line.len() + word.len() + 2 > LINE_WIDTH {
                self.lines.push(Line { text: format!("{indent}    {word}"), role: Role::Untraced });
            } else {
                *line += &format!(" {word}");
            }
        }
        first
    }

    fn period(&mut self) {
        self.lines.last_mut().unwrap().text.push('.');
    }

    fn procedure_division(&mut self, size: u8) {
        for (index, group) in self.groups.clone().into_iter().enumerate() {
            self.group = index;
            self.section(WORDS[group.start]);
            for paragraph in group {
                self.paragraph = paragraph;
                self.decisions_left = self.words.rng.u8(1..=size + 1);
                self.paragraph_body();
            }
            // Now and then the main line runs on into the paragraphs that it performs.
            if index == 0 && self.words.chance(90) {
                self.emit(1, "GOBACK.", Role::Statement);
            }
        }
        self.section(LAST_WORD);
        self.emit(0, &format!("CHECK-{LAST_WORD}."), Role::Heading(LAST_WORD));
        self.marker(1);
        self.emit(1, "GOBACK.", Role::Statement);
    }

    fn section(&mut self, word: &str) {
        if self.has_sections {
            self.emit(0, &format!("PART-{word} SECTION."), Role::Untraced);
        }
    }

    fn paragraph_body(&mut self) {
        self.emit(0, &format!("{}.", paragraph_name(self.paragraph)), Role::Heading(WORDS[self.paragraph]));
        if self.words.uses_working_fields() && self.words.chance(50) {
            let reset = self.words.pick(&["SET ERROR-OFF TO TRUE", "MOVE 0 TO WS-REASON", "MOVE 'N' TO WS-ERROR-FLAG"]);
            self.emit(1, reset, Role::Statement);
        }
        for _ in 0..self.words.rng.u8(1..=3) {
            self.statements(1, true);
            self.period();
        }
        if self.group + 1 < self.groups.len() && self.paragraph == self.groups[self.group].start {
            self.perform(1, self.group + 1);
            self.period();
        }
    }

    /// A period follows when `ends_sentence`, so the last statement needs no terminator of its own.
    fn statements(&mut self, depth: usize, ends_sentence: bool) {
        for left in (0..self.words.rng.u8(1..=2)).rev() {
            self.statement(depth, ends_sentence && left == 0);
        }
    }

    fn statement(&mut self, depth: usize, ends_sentence: bool) {
        if self.words.uses_working_fields() && self.words.chance(45) {
            let assignment = self.words.assignment();
            self.emit(depth, &assignment, Role::Statement);
        }
        if self.decisions_left > 0 && self.words.chance(if depth == 1 { 75 } else { 30 }) {
            self.decisions_left -= 1;
            match self.words.rng.u8(..21) {
                0..=13 => self.if_statement(depth, ends_sentence),
                14..=17 => self.evaluate(depth, ends_sentence),
                18 => self.inline_loop(depth),
                19 => self.go_back(depth),
                _ => self.go_to_depending(depth),
            }
        } else if self.group + 1 < self.groups.len() && self.words.chance(30) {
            let group = self.words.rng.usize(self.group + 1..self.groups.len());
            self.perform(depth, group);
        } else {
            self.marker(depth);
        }
    }

    fn marker(&mut self, depth: usize) {
        self.markers += 1;
        let marker = format!("M{:03}", self.markers);
        self.emit(depth, &format!("CALL 'MARK' USING '{marker}'"), Role::Marker(marker));
    }

    fn perform(&mut self, depth: usize, group: usize) {
        let group = self.groups[group].clone();
        let first = if self.words.chance(80) { group.start } else { self.words.rng.usize(group.clone()) };
        let (from, to) = (paragraph_name(first), paragraph_name(group.end - 1));
        let (text, word) = match () {
            () if self.has_sections => (format!("PERFORM PART-{}", WORDS[group.start]), WORDS[group.start]),
            () if from == to => (format!("PERFORM {from}"), WORDS[first]),
            () => (format!("PERFORM {from} THRU {to}"), WORDS[first]),
        };
        self.emit(depth, &text, Role::Perform(word));
    }

    fn later_paragraph(&mut self) -> String {
        let later = self.paragraph + 1..self.groups[self.group].end;
        if later.is_empty() { format!("CHECK-{LAST_WORD}") } else { paragraph_name(self.words.rng.usize(later)) }
    }

    fn go_to_depending(&mut self, depth: usize) {
        let targets: Vec<_> = (0..self.words.rng.u8(2..=3)).map(|_| self.later_paragraph()).collect();
        self.emit(depth, &format!("GO TO {} DEPENDING ON IN-ZONE", targets.join(" ")), Role::Statement);
        // GnuCOBOL 3.1 runs on into the next WHEN when one ends in a GO TO DEPENDING that does not jump.
        self.emit(depth, "CONTINUE", Role::Untraced);
    }

    fn inline_loop(&mut self, depth: usize) {
        self.emit(depth, "PERFORM 2 TIMES", Role::Statement);
        self.open_loops += 1;
        self.statements(depth + 1, false);
        self.open_loops -= 1;
        self.emit(depth, "END-PERFORM", Role::Untraced);
    }

    /// A loop made of GO TO. Nothing else writes its counter, so it ends.
    fn go_back(&mut self, depth: usize) {
        let target = self.words.rng.usize(self.groups[self.group].start..=self.paragraph);
        self.emit(depth, "IF WS-PASS < 2", Role::Decision(vec!["2".into()]));
        self.emit(depth + 1, "ADD 1 TO WS-PASS", Role::Statement);
        self.emit(depth + 1, &format!("GO TO {}", paragraph_name(target)), Role::Statement);
        self.emit(depth, "END-IF", Role::Untraced);
    }

    fn branch(&mut self, depth: usize, ends_sentence: bool) {
        if self.words.uses_working_fields() && self.words.chance(30) {
            let assignment = self.words.flag_assignment();
            self.emit(depth, &assignment, Role::Statement);
            if self.words.chance(50) {
                return;
            }
        }
        if self.words.chance(78) {
            return self.statement(depth, ends_sentence);
        }
        if self.words.chance(50) {
            self.statement(depth, false);
        }
        let jump = match self.words.rng.u8(..10) {
            0 | 1 => "GOBACK".into(),
            2 => "CONTINUE".into(),
            3 if self.has_sections => "EXIT SECTION".into(),
            3 | 4 => "EXIT PARAGRAPH".into(),
            5..=7 if self.open_loops > 0 => self.words.pick(&["EXIT PERFORM", "EXIT PERFORM CYCLE"]).into(),
            _ => format!("GO TO {}", self.later_paragraph()),
        };
        self.emit(depth, &jump, Role::Statement);
    }

    fn if_branch(&mut self, depth: usize, ends_sentence: bool) {
        if self.words.chance(7) {
            self.emit(depth, "NEXT SENTENCE", Role::Untraced);
        } else {
            self.branch(depth, ends_sentence);
        }
    }

    fn if_statement(&mut self, depth: usize, ends_sentence: bool) {
        let condition = self.words.condition(2);
        let keys = std::mem::take(&mut self.words.keys);
        self.emit(depth, &format!("IF {condition}"), Role::Decision(keys));
        let (is_open, has_else) = (ends_sentence && self.words.chance(50), self.words.chance(45));
        self.if_branch(depth + 1, is_open && !has_else);
        if has_else {
            self.emit(depth, "ELSE", Role::Untraced);
            self.if_branch(depth + 1, is_open);
        }
        if !is_open {
            self.emit(depth, "END-IF", Role::Untraced);
        }
    }

    fn evaluate(&mut self, depth: usize, ends_sentence: bool) {
        let subjects: Vec<_> = (0..self.words.pick(&[1, 1, 2])).map(|_| self.words.subject()).collect();
        let head = self.emit(depth, &format!("EVALUATE {}", subjects.join(" ALSO ")), Role::Statement);
        let mut keys = Vec::new();
        for _ in 0..self.words.rng.u8(1..=3) {
            for _ in 0..self.words.pick(&[1, 1, 1, 2]) {
                let objects: Vec<_> = subjects.iter().map(|subject| self.object(subject, subjects.len())).collect();
                self.emit(depth, &format!("WHEN {}", objects.join(" ALSO ")), Role::Untraced);
            }
            keys.append(&mut self.words.keys);
            self.branch(depth + 1, false);
        }
        if self.words.chance(60) {
            self.emit(depth, "WHEN OTHER", Role::Untraced);
            self.branch(depth + 1, false);
        }
        self.lines[head].role = Role::Decision(keys);
        if !ends_sentence || self.words.chance(70) {
            self.emit(depth, "END-EVALUATE", Role::Untraced);
        }
    }

    fn object(&mut self, subject: &str, subjects: usize) -> String {
        if subjects > 1 && self.words.chance(25) { "ANY".into() } else { self.words.object(subject) }
    }
}
