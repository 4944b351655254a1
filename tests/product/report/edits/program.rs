//! Seeded programs that can be edited, each with a twin that shows what each statement does.

use fastrand::Rng;

/// `[a|b]` is one of some texts, and `[1..9]` a number. An edit chooses again.
const STORAGE: &str = "\
01 LIMIT-QTY PIC 99 VALUE [20..80].
01 BASE-RATE PIC 9V99 VALUE [0.25|0.75|1.5].
01 OPEN-TEXT PIC X(4) VALUE '[OPEN|SHUT]'.
01 ZONE-VALUES. 05 PIC X(6) VALUE '[10..99][10..99][10..99]'. 05 PIC X(6) VALUE '[10..99]4050'.
01 ZONE-TABLE REDEFINES ZONE-VALUES. 05 ZONE-RATE PIC [99|9V9] OCCURS 6.
01 KIND-VALUES PIC X(9) VALUE '[A|D][10..99]B[10..99][C|E]30'.
01 KIND-TABLE REDEFINES KIND-VALUES. 05 KIND-ROW OCCURS [2|3] INDEXED BY KX. 10 KIND-KEY PIC X. 10 KIND-FEE PIC 99.
01 PASS PIC 99.";
const INPUT: &str = "\
01 SALE. 05 QTY PIC 99. 05 AGE PIC 99. 05 ZONE PIC 9. 05 KIND PIC X.
88 GOLD VALUE '[A|B]' '[C|D]'.
05 DISTRICT PIC 99.
88 NEAR VALUE [5..20] THRU [40..70].";
const TESTS: [&str; 9] = [
    "QTY [>|>=|<] [10..90]",
    "AGE [>|<|NOT <] LIMIT-QTY",
    "QTY > [10..50] [AND|OR] AGE < [50..90]",
    "[|NOT] GOLD",
    "REMOTE",
    "NEAR",
    "KIND [=|NOT =] '[A|B|C]'",
    "[QTY|AGE] + [1..9] > DISTRICT",
    "ZONE-RATE (ZONE) > [4..60]",
];
const NUMBER: &str = "[99|999|9(4)V9|S999|S9(4)V99]";
/// `@` is the field that it sets, and `?` a test. A line that starts with `!` is a statement to be watched, and one with
/// `^` feeds those after it through the work field `%`.
const SHAPES: [(&str, &str); 22] = [
    (NUMBER, "IF ?\n!MOVE [1..4] TO @\nELSE\n!MOVE [5..9] TO @\nEND-IF"),
    (NUMBER, "IF ?\nIF ?\n!ADD [1..60] TO @\nEND-IF\nEND-IF"),
    (
        NUMBER,
        "IF QTY > [10..30]\n!ADD [1..3] TO @\nEND-IF\nIF QTY > [40..60]\n!ADD [1..3] TO @\nEND-IF\nIF QTY > [70..90]\n!ADD [1..3] TO @\nEND-IF",
    ),
    (
        NUMBER,
        "EVALUATE TRUE\nWHEN AGE < [10..30]\n!MOVE [1..3] TO @\nWHEN AGE < [40..60]\n!MOVE [1..3] TO @\nWHEN ?\n!MOVE [1..3] TO @\nWHEN OTHER\n!MOVE [4..6] TO @\nEND-EVALUATE",
    ),
    (NUMBER, "EVALUATE ZONE\nWHEN [1|2]\n!MOVE [1..3] TO @\nWHEN 3 THRU [4|5]\n!MOVE [QTY|AGE] TO @\nEND-EVALUATE"),
    (NUMBER, "IF ?\n!COMPUTE @ [|ROUNDED] = QTY [*|+|-] BASE-RATE [/|*] [3..7]\nEND-IF"),
    (NUMBER, "IF ?\n![SUBTRACT AGE FROM|MULTIPLY AGE BY|DIVIDE 7 INTO] @ [|ROUNDED]\nEND-IF"),
    (NUMBER, "IF ?\n!MOVE ZONE-RATE ([ZONE|2|5]) TO @\nEND-IF"),
    (
        NUMBER,
        "SET KX TO [1|2]\nSEARCH KIND-ROW AT END\n!MOVE [1..9] TO @\nWHEN KIND-KEY (KX) = KIND\n!MOVE KIND-FEE (KX) TO @\nEND-SEARCH",
    ),
    (NUMBER, "PERFORM VARYING PASS FROM [1|2] BY [1|2] UNTIL PASS > [3..6]\n!ADD ZONE-RATE (PASS) TO @\nEND-PERFORM"),
    (NUMBER, "^MOVE [2|30|4.5|150] TO %\nIF ?\n!COMPUTE @ = QTY * %\nEND-IF"),
    (NUMBER, "^COMPUTE % = QTY [*|-] [2..30]\nIF % > [5..60]\n!MOVE % TO @\nEND-IF"),
    (NUMBER, "IF ?\n!COMPUTE @ = FUNCTION [MAX|MIN|MOD] (QTY [7..60])\nEND-IF"),
    (NUMBER, "PERFORM [2..4] TIMES\nIF ?\n!ADD [QTY|AGE] TO @\nEND-IF\nEND-PERFORM"),
    (NUMBER, "IF ?\n!COMPUTE @ = QTY * [3..30] ON SIZE ERROR CONTINUE END-COMPUTE\nEND-IF"),
    ("[ZZ9|999|**9|Z9|ZZ9.9|999 BLANK WHEN ZERO]", "IF ?\n!MOVE [QTY|AGE] TO @\nEND-IF"),
    ("X([3|6]) [|JUSTIFIED]", "IF ?\n!MOVE [KIND|OPEN-TEXT|QTY] TO @\nEND-IF"),
    ("X([3|6])", "IF ?\n!INSPECT @ REPLACING [ALL|FIRST] '*' BY ['A'|'B'|KIND]\nEND-IF"),
    ("X([3|6])", "IF ?\n!UNSTRING KIND-VALUES DELIMITED BY '[B|3]' INTO @\nEND-IF"),
    ("X([3|6|9])", "IF ?\n!MOVE ['REFUSED'|'REFERRED'|'OK'|OPEN-TEXT|SPACES] TO @\nEND-IF"),
    ("X([3|6|9])", "IF ?\n!STRING KIND '[-|/]' OPEN-TEXT ([1|2]:[2|3]) DELIMITED SIZE INTO @\nEND-IF"),
    ("X. 88 @-HELD VALUE '[H|K]'", "IF ?\n!SET @-HELD TO TRUE\nEND-IF"),
];
const NAMES: [&str; 6] = ["FEE", "TAX", "BONUS", "PRICE", "GRADE", "REBATE"];
pub const MOST_WATCHED: usize = 40;
/// The bytes in which the twin shows one statement's result.
pub const SHOWN: usize = 16;

#[derive(Clone)]
struct Part {
    options: Vec<String>,
    chosen: usize,
}

#[derive(Clone)]
pub struct Watched {
    /// It stays through edits.
    pub tag: usize,
    pub field: String,
    pub feeder: Option<usize>,
    is_text: bool,
}

#[derive(Clone)]
struct Line {
    parts: Vec<Part>,
    watched: Option<Watched>,
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    lines: Vec<Line>,
}

impl Line {
    fn new(template: &str, random: &mut Rng) -> Self {
        let part = |(at, text): (usize, &str)| {
            let options: Vec<String> = match text.split_once("..") {
                _ if at % 2 == 0 => vec![text.to_owned()],
                Some((low, high)) => {
                    (low.parse::<u32>().unwrap()..=high.parse().unwrap()).map(|it| it.to_string()).collect()
                }
                None => text.split('|').map(str::to_owned).collect(),
            };
            Part { chosen: random.usize(..options.len()), options }
        };
        Self { parts: template.split(['[', ']']).enumerate().map(part).collect(), watched: None }
    }

    fn text(&self) -> String {
        self.parts.iter().map(|part| &*part.options[part.chosen]).collect()
    }
}

impl Program {
    pub fn new(name: String, random: &mut Rng) -> Self {
        let (mut storage, mut results, mut main, mut called) =
            (STORAGE.to_owned(), String::new(), Vec::new(), Vec::new());
        let mut tags = 0..MOST_WATCHED;
        for (number, field) in NAMES.iter().take(random.usize(2..=4)).enumerate() {
            let ((picture, shape), work) = (random.choice(SHAPES).unwrap(), format!("WORK-{field}"));
            results += &format!("\n05 {field} PIC {}.", picture.replace('@', field));
            storage.extend(shape.contains('%').then(|| format!("\n01 {work} PIC {NUMBER}.")));
            let (mut lines, mut feeder) = (Vec::new(), None);
            for template in shape.replace('@', field).replace('%', &work).lines() {
                let text = template.trim_start_matches(['!', '^']).replace('?', random.choice(TESTS).unwrap());
                let mut line = Line::new(&text, random);
                if template.starts_with(['!', '^']) {
                    let (tag, feeds) = (tags.next().unwrap(), template.starts_with('^'));
                    let (field, is_text) = (if feeds { work.clone() } else { field.to_string() }, picture != NUMBER);
                    line.watched = Some(Watched { tag, field, feeder, is_text });
                    feeder = feeder.or(feeds.then_some(tag));
                }
                lines.push(line);
            }
            let mut line = |text: String| Line::new(&text.replace('?', random.choice(TESTS).unwrap()), random);
            if number % 2 == 0 {
                main.extend(lines);
            } else {
                main.push(line(format!("IF ? PERFORM 10-SET-{field} END-IF")));
                called.extend([line(format!("10-SET-{field}."))].into_iter().chain(lines).chain([line(".".into())]));
            }
        }
        let districts =
            (0..48).map(|at| if at % 16 == 9 { format!("[{}|{}]", 2 * at, 2 * at + 1) } else { format!("{}", 2 * at) });
        let head = format!(
            ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n{storage}\n\
             LINKAGE SECTION.\n{INPUT}\n88 REMOTE VALUE {}.\n01 RESULT.{results}\nPROCEDURE DIVISION USING SALE RESULT.\nMAIN.",
            Vec::from_iter(districts).join(" ")
        );
        let head = Vec::from_iter(head.lines().map(|text| Line::new(text, random)));
        let lines = head.into_iter().chain(main).chain([Line::new("GOBACK.", random)]).chain(called).collect();
        Self { name, lines }
    }

    /// One edit, and its kind.
    pub fn edited(&self, random: &mut Rng) -> (Self, &'static str) {
        let mut new = self.clone();
        let places = |is_wanted: &dyn Fn(&Line) -> bool| {
            Vec::from_iter((0..self.lines.len()).filter(|at| is_wanted(&self.lines[*at])))
        };
        let starting = |start: &str| places(&|line| line.text().starts_with(start));
        let statement = random.choice(places(&|line| line.watched.is_some())).unwrap();
        let kind = match (random.u8(..20), &starting("WHEN AGE")[..]) {
            (0, _) => {
                new.lines[statement] = Line::new("CONTINUE", random);
                "a statement removed"
            }
            (1, _) => {
                let exit = format!("IF {} GOBACK END-IF", random.choice(TESTS).unwrap());
                new.lines.insert(statement, Line::new(&exit, random));
                "an exit added"
            }
            (2 | 3, [first, ..]) => {
                new.lines[*first..*first + 4].rotate_left(2);
                "two rows swapped"
            }
            (4, _) => {
                new.lines.insert(statement, Line::new("*> A remark.", random));
                "a comment added"
            }
            (5, _) => {
                let texts = new.lines.iter_mut().flat_map(|line| &mut line.parts).flat_map(|part| &mut part.options);
                texts.for_each(|text| *text = text.replace("10-SET-", "20-SET-"));
                "paragraphs renumbered"
            }
            (dice, _) => {
                let (procedure, in_data) = (starting("MAIN.")[0], dice >= 14);
                // A declaration that nothing names would tell nothing.
                let code = String::from_iter(self.lines[procedure..].iter().map(Line::text));
                let is_named = |line: &Line| {
                    let name = line
                        .text()
                        .split([' ', '.'])
                        .nth(1)
                        .unwrap_or_default()
                        .replace("-VALUES", "-")
                        .replace("-TABLE", "-");
                    code.contains(&name)
                };
                let all = places(&|line| line.parts.len() > 1);
                let at = all
                    .into_iter()
                    .filter(|at| if in_data { *at < procedure && is_named(&self.lines[*at]) } else { *at > procedure });
                let parts = &mut new.lines[random.choice(Vec::from_iter(at)).unwrap_or(statement)].parts;
                if let Some(part) = random.choice(Vec::from_iter(parts.iter_mut().skip(1).step_by(2))) {
                    part.chosen = (part.chosen + random.usize(1..part.options.len())) % part.options.len();
                }
                if in_data { "a value or a picture" } else { "a test or a formula" }
            }
        };
        (new, kind)
    }

    /// Each with its line.
    pub fn watched(&self) -> impl Iterator<Item = (u64, &Watched)> {
        (1..).zip(&self.lines).filter_map(|(number, line)| Some((number, line.watched.as_ref()?)))
    }

    pub fn source(&self) -> String {
        self.lines.iter().map(|line| line.text() + "\n").collect()
    }

    /// It gives a watched statement's field a fixed value before it, and adds up in a third parameter what it then holds.
    pub fn twin(&self) -> String {
        let told = |line: &Line| match (&line.watched, line.text()) {
            (Some(Watched { tag, field, is_text: true, .. }), text) => {
                format!("MOVE ALL '*' TO {field} (1:)\n{text}\nMOVE {field} TO SHOWN-TEXT ({})\n", tag + 1)
            }
            (Some(Watched { tag, field, .. }), text) => {
                format!(
                    "MOVE 50 TO {field}\n{text}\nCOMPUTE SHOWN-SUM ({0}) = SHOWN-SUM ({0}) + {field} + 100000\n",
                    tag + 1
                )
            }
            (None, text) if text.starts_with("PROCEDURE") => format!(
                "01 SHOWN. 05 OCCURS {MOST_WATCHED}. 10 SHOWN-TEXT PIC X({SHOWN}). 10 SHOWN-SUM REDEFINES SHOWN-TEXT PIC S9(12)V9(4).\n\
                 PROCEDURE DIVISION USING SALE RESULT SHOWN.\n"
            ),
            (None, text) => text + "\n",
        };
        self.lines.iter().map(told).collect()
    }
}

/// Every quantity, age and district comes once.
pub fn sales() -> impl Iterator<Item = Vec<u8>> {
    (0..100).map(|at| {
        format!("{at:02}{:02}{}{}{:02}", at * 37 % 100, at % 6 + 1, &"ABCDEAB"[at % 7..][..1], at * 71 % 100)
            .into_bytes()
    })
}
