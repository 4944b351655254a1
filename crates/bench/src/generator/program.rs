//! One batch program: it reads a file, performs a tree of paragraphs on each record, and writes another.

use fastrand::Rng;

use super::listing::Listing;
use super::plan::{self, Plan};
use super::records::Record;
use super::statements::Statements;
use super::words::{QUALIFIERS, VERBS};
use super::{File, pick, stream};

/// The lines that every program has, and the mean length of one of its own paragraphs.
const FRAME_LINES: usize = 125;
const PARAGRAPH_LINES: usize = 37;

const ENVIRONMENT: &str = "\
ENVIRONMENT DIVISION.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
 SELECT INPUT-FILE ASSIGN TO INFILE
  FILE STATUS IS WS-IN-STATUS.
 SELECT OUTPUT-FILE ASSIGN TO OUTFILE
  FILE STATUS IS WS-OUT-STATUS.

DATA DIVISION.
FILE SECTION.";

const STORAGE: &str = "\
WORKING-STORAGE SECTION.
01  WS-IN-STATUS    PIC XX.
01  WS-OUT-STATUS   PIC XX.
01  WS-EOF-FLAG     PIC X VALUE 'N'.
 88  END-OF-INPUT VALUE 'Y'.
01  WS-REJECT-CODE  PIC 9(4) VALUE 0.
01  WS-MESSAGE      PIC X(60).";

const MAIN_LINE: &str = "\
PROCEDURE DIVISION.
0000-MAIN.
 PERFORM 0100-OPEN-FILES
 PERFORM 0200-READ-INPUT
 PERFORM UNTIL END-OF-INPUT
  PERFORM 0300-PROCESS-RECORD
  PERFORM 0200-READ-INPUT
 END-PERFORM
 CLOSE INPUT-FILE OUTPUT-FILE
 GOBACK.

0100-OPEN-FILES.
 OPEN INPUT INPUT-FILE
 OPEN EXTEND OUTPUT-FILE
 IF WS-IN-STATUS NOT = '00' OR WS-OUT-STATUS NOT = '00'
  DISPLAY 'ERROR OPENING FILES'
  PERFORM 9999-ABEND
 END-IF.

0200-READ-INPUT.
 READ INPUT-FILE
  AT END SET END-OF-INPUT TO TRUE
 END-READ.

9999-ABEND.
 DISPLAY 'ABENDING ' WS-IN-STATUS ' ' WS-OUT-STATUS
 MOVE 12 TO RETURN-CODE
 STOP RUN.
";

pub struct Paragraph {
    pub name: String,
    /// The paragraph that ends its range, when it may be left early with GO TO.
    pub exit: Option<String>,
    performs: Vec<usize>,
}

impl Paragraph {
    fn perform(&self) -> String {
        let through = self.exit.as_ref().map(|exit| format!(" THRU {exit}"));
        format!("PERFORM {}{}", self.name, through.unwrap_or_default())
    }
}

pub(super) fn write(plan: &Plan, index: usize) -> File {
    let plan::Program { lines, original } = plan.programs[index];
    let mut rng = stream(plan.seed, "program", original);
    let storage = Record::new(&mut rng, String::new(), String::new(), "WS", lines / 8);
    let mut records = plan.records_of(index);
    let mut listing = Listing::new(rng.bool());
    declarations(&mut listing, index, &records, &storage);
    let paragraphs =
        paragraphs(&mut rng, &records, lines.saturating_sub(FRAME_LINES + storage.lines()) / PARAGRAPH_LINES + 1);
    listing.block(0, MAIN_LINE);
    process_record(&mut listing, plan, index, &records, &paragraphs[0]);
    records.extend([&storage, &storage]);
    let mut statements = Statements { rng, listing, records, plan, caller: original };
    for (at, paragraph) in paragraphs.iter().enumerate() {
        let share = lines.saturating_sub(statements.listing.lines) / (paragraphs.len() - at);
        let stretch = if at + 1 == paragraphs.len() { 1.0 } else { 0.2 + 1.6 * statements.rng.f64() };
        let performs = paragraph.performs.iter().map(|&next| paragraphs[next].perform()).collect();
        statements.paragraph(paragraph, (share as f64 * stretch) as usize, performs);
    }
    statements.listing.finish(format!("{}/cbl/{}.cbl", plan::folder(index), plan::name(index)))
}

fn declarations(listing: &mut Listing, index: usize, records: &[&Record], storage: &Record) {
    listing.banner(&format!("Nightly processing of each {} record", records[1].prefix.to_lowercase()));
    listing.block(0, &format!("IDENTIFICATION DIVISION.\nPROGRAM-ID. {}.\n\n{ENVIRONMENT}", plan::name(index)));
    let copy = |record: &Record| format!(" COPY {}.\n", record.member);
    listing
        .block(0, &format!("FD  INPUT-FILE.\n{}FD  OUTPUT-FILE.\n{}\n{STORAGE}", copy(records[1]), copy(records[2])));
    storage.declare(listing);
    records[..1].iter().chain(&records[3..]).for_each(|record| listing.block(0, &copy(record)));
    listing.blank();
}

fn process_record(listing: &mut Listing, plan: &Plan, index: usize, records: &[&Record], first: &Paragraph) {
    listing.block(0, "\n0300-PROCESS-RECORD.\n MOVE 0 TO WS-REJECT-CODE");
    listing.code(1, &first.perform());
    listing.plant(&records[1].amounts[0], index);
    if plan::starts_job(index) && index + 1 < plan.programs.len() {
        listing.code(1, &format!("CALL '{}'", plan::name(index + 1)));
    }
    listing.block(1, &format!("IF WS-REJECT-CODE = 0\n WRITE {}\nEND-IF.", records[2].name()));
}

/// A tree in which some paragraphs are also performed from a second place, and a few from none.
fn paragraphs(rng: &mut Rng, records: &[&Record], count: usize) -> Vec<Paragraph> {
    let mut all: Vec<Paragraph> = Vec::with_capacity(count);
    for at in 0..count {
        let number = 1000 + 10 * at;
        let name = format!("{number}-{}-{}-{}", pick(rng, VERBS), pick(rng, QUALIFIERS), pick(rng, records).prefix);
        let callers = if at == 0 { 0 } else { *pick(rng, &[1, 1, 1, 1, 2, 2, 3]) * u8::from(rng.u8(..40) > 0) };
        for _ in 0..callers {
            all[rng.u64(at as u64 / 6..=at as u64 / 3) as usize].performs.push(at);
        }
        all.push(Paragraph { name, exit: (rng.u8(..4) == 0).then(|| format!("{number}-EXIT")), performs: Vec::new() });
    }
    all
}
