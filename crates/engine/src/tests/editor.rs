//! A small estate that is edited at random.

use std::collections::BTreeMap;

use fastrand::Rng;

/// Few names and values, so that calls close cycles, and rules repeat and contradict one another.
const PROGRAMS: u8 = 5;
const MODULES: u8 = 3;
const MOST_PARAGRAPHS: usize = 5;
const FOLDERS: [&str; 3] = ["cbl", "cbl/old", "loans"];

pub struct Editor {
    random: Rng,
    programs: BTreeMap<u8, Program>,
    others: BTreeMap<String, String>,
    written: BTreeMap<String, String>,
}

struct Program {
    folder: &'static str,
    blank_lines: usize,
    /// Each paragraph's number, condition and action.
    paragraphs: Vec<(u8, String, String)>,
}

impl Editor {
    pub fn new(seed: u64) -> Self {
        let (programs, others, written) = Default::default();
        let mut editor = Self { random: Rng::with_seed(seed), programs, others, written };
        (0..PROGRAMS).for_each(|number| editor.add_program(number));
        (0..12).for_each(|_| editor.edit_other_file());
        editor
    }

    pub fn files(&self) -> Vec<(String, Option<Vec<u8>>)> {
        self.written.iter().map(|(path, text)| (path.clone(), Some(text.clone().into_bytes()))).collect()
    }

    /// Edits until a file differs, and returns the files that do.
    pub fn edit(&mut self) -> Vec<(String, Option<Vec<u8>>)> {
        loop {
            if self.random.u8(..4) == 0 {
                self.edit_other_file()
            } else {
                self.edit_program()
            }
            let mut now = self.others.clone();
            now.extend(self.programs.iter().map(|(number, program)| program.file(*number)));
            let before = std::mem::replace(&mut self.written, now);
            let gone = before.keys().filter(|path| !self.written.contains_key(*path)).map(|path| (path.clone(), None));
            let differing = self.written.iter().filter(|(path, text)| before.get(*path) != Some(text));
            let changes: Vec<_> =
                gone.chain(differing.map(|(path, text)| (path.clone(), Some(text.clone().into_bytes())))).collect();
            if !changes.is_empty() {
                return changes;
            }
        }
    }

    fn pick<const N: usize>(&mut self, choices: [&'static str; N]) -> &'static str {
        choices[self.random.usize(..N)]
    }

    fn paragraph(&mut self) -> (u8, String, String) {
        let condition = match self.random.u8(..8) {
            0 => "GOLD".to_owned(),
            1 => self.pick(["AGE > 17 AND AMOUNT > 500", "AMOUNT > 500 AND AGE > 17"]).to_owned(),
            _ => format!("AMOUNT {} {}", self.pick([">", ">", "<"]), self.pick(["500", "750", "DAILY-LIMIT"])),
        };
        let action = match self.random.u8(..8) {
            0 | 1 => format!("CALL 'PROG{}' USING ACCOUNT", self.random.u8(..PROGRAMS)),
            2 => format!("PERFORM STEP-{}", self.random.u8(..8)),
            _ => self.pick(["MOVE 51 TO REASON-CODE", "MOVE 52 TO REASON-CODE", "ADD 5 TO FEE", "GOBACK"]).to_owned(),
        };
        (self.random.u8(..8), condition, action)
    }

    fn add_program(&mut self, number: u8) {
        let paragraphs = (0..self.random.usize(1..MOST_PARAGRAPHS)).map(|_| self.paragraph()).collect();
        self.programs.insert(number, Program { folder: FOLDERS[0], blank_lines: 0, paragraphs });
    }

    fn edit_program(&mut self) {
        let (number, new, folder) = (self.random.u8(..PROGRAMS), self.paragraph(), self.pick(FOLDERS));
        let Some(program) = self.programs.get_mut(&number) else { return self.add_program(number) };
        let count = program.paragraphs.len();
        let at = self.random.usize(..count);
        match self.random.u8(..14) {
            0..3 => program.paragraphs[at].1 = new.1,
            3..6 => program.paragraphs[at].2 = new.2,
            6 | 7 if count < MOST_PARAGRAPHS => program.paragraphs.insert(at, new),
            8 | 9 if count > 1 => drop(program.paragraphs.remove(at)),
            10 => program.paragraphs.swap(0, at),
            11 => program.blank_lines = self.random.usize(..4),
            12 => program.folder = folder,
            13 => drop(self.programs.remove(&number)),
            _ => {}
        }
    }

    fn edit_other_file(&mut self) {
        let (limit, gap) = (self.pick(["500", "750", "900"]), self.pick(["", "\n", "01 UNUSED-FIELD PIC X.\n"]));
        let (path, text) = match self.random.u8(..7) {
            0 | 1 => {
                let (gold, tag) = (self.pick(["'G'", "'G' 'P'"]), self.pick(["", " *> raised"]));
                let text = format!(
                    "{gap}01 DAILY-LIMIT PIC 9(5) VALUE {limit}.{tag}\n01 TIER PIC X.\n    88 GOLD VALUE {gold}."
                );
                ("cpy/LIMITS.cpy".to_owned(), fixed_format(&text))
            }
            2 => {
                ("cpy/AUDIT.cpy".to_owned(), fixed_format(&format!("AUDIT.\n    IF BALANCE > {limit} MOVE 7 TO FEE.")))
            }
            3 => {
                let (first, second) = (self.random.u8(..PROGRAMS), self.random.u8(..PROGRAMS));
                (
                    "jcl/NIGHT.jcl".to_owned(),
                    format!("//NIGHT JOB (1)\n//ONE EXEC PGM=PROG{first}\n//TWO EXEC PGM=PROG{second},COND=(4,LT)\n"),
                )
            }
            _ => {
                let (own, other) = (self.random.u8(..MODULES), self.random.u8(..MODULES));
                let body = format!(
                    "    if amount > LIMIT{other}:\n        raise ValueError(\"too much\")\n    return check{other}(amount)\n"
                );
                (
                    format!("app/part{own}.py"),
                    format!(
                        "from part{other} import check{other}, LIMIT{other}\n\nLIMIT{own} = {limit}\n\ndef check{own}(amount):\n{body}"
                    ),
                )
            }
        };
        if self.random.u8(..8) == 0 {
            self.others.remove(&path)
        } else {
            self.others.insert(path, text)
        };
    }
}

impl Program {
    fn file(&self, number: u8) -> (String, String) {
        let mut code = "MAIN-LINE.\n".to_owned();
        self.paragraphs.iter().step_by(2).for_each(|(step, ..)| code.push_str(&format!("    PERFORM STEP-{step}\n")));
        code.push_str("    PERFORM AUDIT\n    IF AGE = 0 GOBACK.\n");
        for (step, condition, action) in &self.paragraphs {
            code.push_str(&format!("STEP-{step}.\n    IF {condition}\n        {action}\n    END-IF.\n"));
        }
        let text = program(&format!("PROG{number}"), "    COPY LIMITS.", &(code + "    COPY AUDIT."));
        (format!("{}/PROG{number}.cbl", self.folder), "\n".repeat(self.blank_lines) + &text)
    }
}

/// A called program over an account, with these lines of working storage and of code.
pub fn program(name: &str, storage: &str, code: &str) -> String {
    let text = format!(
        "IDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n{storage}\n\
         LINKAGE SECTION.\n01 ACCOUNT.\n    05 AMOUNT PIC 9(7).\n    05 BALANCE PIC 9(7).\n    05 AGE PIC 9(3).\n\
         \x20   05 FEE PIC 9(7).\n    05 REASON-CODE PIC 9(3).\nPROCEDURE DIVISION USING ACCOUNT.\n{code}\n"
    );
    fixed_format(&text)
}

pub fn fixed_format(text: &str) -> String {
    text.lines().map(|line| format!("       {line}\n")).collect()
}
