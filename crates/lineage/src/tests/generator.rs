//! Random estates: a job whose steps hand a record on, and the subprograms that they share.
//!
//! Data never steers control. Only the digits of the file `CTL` and literals do, so a change in a data field can
//! reach an output by no way but its value. Every byte is a digit, so that any of them can be calculated with.

use fastrand::Rng;

use super::{job, program};

/// The bytes of a record, and of the file that steers.
pub const RECORD: usize = 12;
pub const SWITCHES: usize = 4;
/// The records in each step's own input.
pub const RECORDS: usize = 2;
const PARAGRAPHS: usize = 3;

pub struct Generated {
    pub files: Vec<(String, String)>,
    /// For each step its program, and the data sets of its DD names `INP`, `AUX` and `OUT`.
    pub steps: Vec<(String, [String; 3])>,
}

/// An operand's text and length.
type Operand = (String, usize);

struct Writer<'a> {
    rng: &'a mut Rng,
    records: Vec<String>,
    /// The elementary items, which all are numbers.
    fields: Vec<Operand>,
    /// The subprograms that it may call.
    callees: std::ops::Range<usize>,
    is_main: bool,
}

pub fn generate(seed: u64) -> Generated {
    let rng = &mut Rng::with_seed(seed);
    let (subprograms, mains) = (rng.usize(1..4), rng.usize(1..4));
    let mut files: Vec<_> = (0..subprograms).map(|index| subprogram(index, subprograms, rng)).collect();
    files.extend((0..mains).map(|index| main(index, subprograms, rng)));
    let (mut steps, mut text, mut last) = (Vec::new(), String::new(), "D.FIRST".to_owned());
    for index in 0..rng.usize(mains..=mains + 1) {
        let (program, out) = (format!("MAIN{}", index % mains), format!("D.OUT{index}"));
        let data_sets = [std::mem::replace(&mut last, out.clone()), format!("D.AUX{index}"), out];
        text += &format!("//S{index} EXEC PGM={program}\n//CTL DD DSN=D.CTL,DISP=SHR\n");
        text += &format!("//TMP DD DSN=D.TMP{index},DISP=OLD\n");
        text.extend(
            ["INP", "AUX", "OUT"].iter().zip(&data_sets).map(|(dd, name)| format!("//{dd} DD DSN={name},DISP=OLD\n")),
        );
        steps.push((program, data_sets));
    }
    files.push(job("J", &text));
    Generated { files, steps }
}

fn main(index: usize, subprograms: usize, rng: &mut Rng) -> (String, String) {
    let mut writer = Writer { rng, records: Vec::new(), fields: Vec::new(), callees: 0..subprograms, is_main: true };
    let [inp, aux, out] = ["INP", "AUX", "OUT"].map(|dd| writer.entries(&format!("{dd}-REC"), ""));
    let data = writer.working_storage();
    let start = "OPEN INPUT CTL-FILE INP-FILE AUX-FILE OUTPUT OUT-FILE\nMOVE ZERO TO INP-REC AUX-REC OUT-REC\n\
        READ CTL-FILE INTO STEER\nREAD INP-FILE INTO W1 AT END CONTINUE END-READ\nREAD AUX-FILE INTO W2 AT END CONTINUE END-READ";
    let (body, last) = (writer.block(0, 0, 9), writer.record());
    let end = format!(
        "WRITE OUT-REC WRITE OUT-REC FROM {}\nCLOSE CTL-FILE INP-FILE AUX-FILE OUT-FILE GOBACK",
        if last == "OUT-REC" { "W1" } else { &last }
    );
    let procedure = format!(".\nMAIN.\n{start}\n{body}\n{end}.\n{}", writer.paragraphs());
    let control = format!("05 FILLER PIC X({SWITCHES}).");
    let tagged = format!("05 TMP-TAG PIC X.\n05 TMP-BODY PIC X({RECORD}).\n");
    let files = [("CTL", &*control), ("INP", &inp), ("AUX", &aux), ("OUT", &out), ("TMP", &tagged)];
    let data = format!("{data}01 HELD.\n{}01 MORE PIC X.\n", tagged.replace("TMP-", "HELD-"));
    program(&format!("MAIN{index}"), &files, &format!("{data}01 STEER.\n05 SW PIC 9 OCCURS {SWITCHES}.\n"), &procedure)
}

fn subprogram(index: usize, subprograms: usize, rng: &mut Rng) -> (String, String) {
    let mut writer =
        Writer { rng, records: Vec::new(), fields: Vec::new(), callees: index + 1..subprograms, is_main: false };
    let mut data = writer.working_storage()
        + &format!(
            "LINKAGE SECTION.\n01 FUNC PIC X.\n88 IS-LOW VALUE '1' '2'.\n01 STEER.\n05 SW PIC 9 OCCURS {SWITCHES}.\n"
        );
    for name in ["L1", "L2"] {
        data += &format!("01 {name}.\n{}", writer.entries(name, ""));
    }
    let body = writer.block(0, 0, 5);
    program(
        &format!("SUB{index}"),
        &[],
        &data,
        &format!("USING FUNC STEER L1 L2.\nMAIN.\n{body}\nGOBACK.\n{}", writer.paragraphs()),
    )
}

impl Writer<'_> {
    /// Cuts a record into fields. Those named `SAME` correspond between records.
    fn entries(&mut self, record: &str, value: &str) -> String {
        let (mut text, mut left, same) = (String::new(), RECORD, self.rng.usize(..3));
        for index in 0.. {
            let (length, own) = (self.rng.usize(2..5).min(left), format!("{record}-F{index}"));
            let (name, operand) =
                if index == same { ("SAME".to_owned(), format!("SAME OF {record}")) } else { (own.clone(), own) };
            text += &format!("05 {name} PIC 9({length}){value}.\n");
            self.fields.push((operand, length));
            left -= length;
            if left == 0 {
                break;
            }
        }
        self.records.push(record.to_owned());
        text
    }

    fn working_storage(&mut self) -> String {
        let mut text =
            String::from_iter(["W1", "W2"].map(|name| format!("01 {name}.\n{}", self.entries(name, " VALUE 0"))));
        text += &format!("01 VIEW2 REDEFINES W2.\n{}", self.entries("VIEW2", ""));
        // A record and its other view would overlap in a move.
        self.records.pop();
        text += "01 TAB VALUE ZERO.\n03 ROW-OF OCCURS 3.\n05 CELL-A PIC 99.\n05 CELL-B PIC 99.\n";
        self.records.push("TAB".to_owned());
        text += "01 SCRATCH PIC 9(4) VALUE 0.\n01 PACKED PIC 9(5) COMP-3 VALUE 0.\n01 OP PIC X VALUE '1'.\n";
        text += "01 SPARE PIC 999 VALUE 0.\n01 AT-END PIC X VALUE 'N'.\n88 ENDED VALUE 'Y'.\n";
        self.fields.extend(["SCRATCH", "SCRATCH"].map(|name| (name.to_owned(), 4)));
        text + &String::from_iter((0..=PARAGRAPHS).map(|index| format!("01 I{index} PIC 9 VALUE 1.\n")))
    }

    fn paragraphs(&mut self) -> String {
        let paragraph = |index: usize| {
            let (first, leave, rest) = (self.block(index, 1, 3), self.condition(), self.block(index, 1, 2));
            format!("P{index}.\n{first}\nIF {leave} GO TO P{index}-END END-IF\n{rest}.\nP{index}-END. EXIT.\n")
        };
        (1..=PARAGRAPHS).map(paragraph).collect()
    }

    fn switch(&mut self) -> String {
        format!("SW({})", self.rng.usize(1..=SWITCHES))
    }

    fn condition(&mut self) -> String {
        match (self.rng.u8(..7), self.rng.u8(1..4), self.is_main) {
            (0 | 1, code, false) => format!("FUNC = '{code}'"),
            (2, code, false) => format!("FUNC NOT = '{code}'"),
            (3, _, false) => format!("IS-LOW {} {} = 1", if self.rng.bool() { "AND" } else { "OR" }, self.switch()),
            (_, value, _) => format!("{} {} {value}", self.switch(), if self.rng.bool() { "=" } else { "NOT =" }),
        }
    }

    fn record(&mut self) -> String {
        self.records[self.rng.usize(..self.records.len())].clone()
    }

    fn two_records(&mut self) -> (String, String) {
        let (first, count) = (self.rng.usize(..self.records.len()), self.records.len());
        (self.records[first].clone(), self.records[(first + self.rng.usize(1..count)) % count].clone())
    }

    fn field(&mut self) -> Operand {
        match self.rng.u8(..12) {
            0 => (format!("CELL-{}({})", if self.rng.bool() { "A" } else { "B" }, self.switch()), 2),
            1 => (format!("CELL-{}({})", if self.rng.bool() { "A" } else { "B" }, self.rng.u8(1..4)), 2),
            _ => self.fields[self.rng.usize(..self.fields.len())].clone(),
        }
    }

    fn slice(&mut self, record: &str, length: usize) -> String {
        let start =
            if self.rng.u8(..5) == 0 { self.switch() } else { self.rng.usize(1..=RECORD + 1 - length).to_string() };
        format!("{record}({start}:{length})")
    }

    fn block(&mut self, paragraph: usize, depth: usize, most: usize) -> String {
        let count = self.rng.usize(most.div_ceil(2)..=most);
        Vec::from_iter((0..count).map(|_| self.statement(paragraph, depth))).join("\n")
    }

    fn statement(&mut self, paragraph: usize, depth: usize) -> String {
        let ((one, _), (other, _), (target, _), (from, to)) =
            (self.field(), self.field(), self.field(), self.two_records());
        let length = self.rng.usize(1..6);
        match self.rng.u8(..26) {
            0 | 1 => format!("MOVE {from} TO {to}"),
            2 | 3 => format!("MOVE {} TO {}", self.slice(&from, length), self.slice(&to, length)),
            4 if from != "TAB" && to != "TAB" => format!("MOVE CORRESPONDING {from} TO {to}"),
            5 => format!("ADD {one} TO {target}"),
            6 => format!("COMPUTE {target} = {one} * 3 + {other}"),
            7 => format!("MOVE {one} TO PACKED MOVE PACKED TO {target}"),
            8 => {
                format!("STRING {} '7' {} DELIMITED BY SIZE INTO {to}", self.slice(&from, length), self.slice(&from, 3))
            }
            9 => format!("UNSTRING {from} INTO SCRATCH SPARE MOVE SPARE TO {target}"),
            10 => [format!("INITIALIZE {to}"), format!("MOVE ZERO TO {target}")][self.rng.usize(..2)].clone(),
            11 | 12 if depth < 2 => {
                format!(
                    "IF {}\n{}\nELSE\n{}\nEND-IF",
                    self.condition(),
                    self.block(paragraph, depth + 1, 2),
                    self.block(paragraph, depth + 1, 1)
                )
            }
            13 | 14 if depth < 2 && !self.is_main => {
                let arms = String::from_iter(
                    (1..4).map(|code| format!("WHEN '{code}'\n{}\n", self.block(paragraph, depth + 1, 2))),
                );
                format!("EVALUATE FUNC\n{arms}END-EVALUATE")
            }
            15 if depth == 0 => {
                let body = self.block(paragraph, 1, 2);
                format!(
                    "PERFORM VARYING I{paragraph} FROM 1 BY 1 UNTIL I{paragraph} > {}\n{body}\nMOVE {one} TO CELL-A(I{paragraph})\nEND-PERFORM",
                    self.switch()
                )
            }
            16..=18 if paragraph < PARAGRAPHS => {
                format!("PERFORM P{0} THRU P{0}-END", self.rng.usize(paragraph + 1..=PARAGRAPHS))
            }
            19..=22 if !self.callees.is_empty() => {
                let (before, code) = match (self.rng.u8(..6), self.rng.u8(1..4)) {
                    (0 | 1, _) if !self.is_main => (String::new(), "FUNC".to_owned()),
                    (2, _) => (String::new(), "OP".to_owned()),
                    (3, _) => (format!("MOVE {} TO OP ", self.switch()), "OP".to_owned()),
                    (4, code) => (String::new(), format!("BY CONTENT '{code}' BY REFERENCE")),
                    (_, code) => (format!("MOVE '{code}' TO OP "), "OP".to_owned()),
                };
                let (callee, mode) =
                    (self.rng.usize(self.callees.clone()), if self.rng.bool() { "CONTENT" } else { "REFERENCE" });
                format!("{before}CALL 'SUB{callee}' USING {code} STEER BY {mode} {from} BY REFERENCE {to}")
            }
            23 if !self.is_main && self.rng.u8(..4) == 0 => format!("MOVE '{}' TO FUNC", self.rng.u8(1..4)),
            23 if self.is_main => format!("WRITE OUT-REC FROM {}", if from == "OUT-REC" { &to } else { &from }),
            24 if self.is_main && depth == 0 && to != "AUX-REC" => {
                format!("IF NOT ENDED READ AUX-FILE INTO {to} AT END SET ENDED TO TRUE END-READ END-IF")
            }
            25 if self.is_main && depth == 0 && paragraph == 0 => self.through_tagged_file(),
            _ => format!("MOVE {one} TO {target}"),
        }
    }

    /// Writes records of several kinds to a work file, and reads them back by their tags.
    fn through_tagged_file(&mut self) -> String {
        let mut text = "OPEN OUTPUT TMP-FILE\n".to_owned();
        for _ in 0..3 {
            let tag = if self.rng.u8(..6) == 0 { self.switch() } else { format!("'{}'", self.rng.u8(1..4)) };
            text += &format!("MOVE {tag} TO TMP-TAG MOVE {} TO TMP-BODY WRITE TMP-REC\n", self.record());
        }
        text += "CLOSE TMP-FILE OPEN INPUT TMP-FILE MOVE 'Y' TO MORE\nPERFORM UNTIL MORE = 'N'\n";
        let read = "READ TMP-FILE INTO HELD AT END MOVE 'N' TO MORE END-READ\n";
        text += read;
        for _ in 0..2 {
            let (area, tag) = (if self.rng.bool() { "TMP" } else { "HELD" }, self.rng.u8(1..4));
            let [before, inside] = [0; 2].map(|_| match self.rng.u8(..12) {
                0 => format!("MOVE '{tag}' TO {area}-TAG\n"),
                1 => format!("IF MORE = 'Y' {read}END-IF\n"),
                2 => "MOVE TMP-BODY TO HELD-BODY\n".to_owned(),
                _ => String::new(),
            });
            text +=
                &format!("{before}IF {area}-TAG = '{tag}'\n{inside}MOVE {area}-BODY TO {}\nEND-IF\n", self.record());
        }
        text + "END-PERFORM CLOSE TMP-FILE"
    }
}
