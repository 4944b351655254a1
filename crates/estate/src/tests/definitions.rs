use shallflow_jobs::{self as jobs, Library, Member, Source};
use shallflow_model::{EntryKind, NodeKind, Text};
use shallflow_source::Kind;
use shallflow_wording::Glossary;

use super::{entry, gaps, nodes, read, rules};

#[test]
fn cics_definitions_are_read_from_files_and_from_jobs() {
    let definitions = "* DEFINE TRANSACTION(GONE)
 Define Transaction(pay1) Group(BANK)
        DESCRIPTION(The teller's payment)
        Program(PAYMENT)
 DEF FILE(ACCOUNTS) GROUP(BANK)
        DELETE(YES) DSN(BANK.ACCOUNTS)";
    let job = format!("//J JOB\n//S EXEC PGM=DFHCSDUP\n//SYSIN DD *\n{definitions}");
    for files in [&[("BANK.csd", definitions)][..], &[("J.jcl", &job)], &[("BANK.csd", definitions), ("J.jcl", &job)]] {
        let snapshot = read(files);
        assert_eq!(snapshot.entry_points.iter().filter(|entry| entry.kind == EntryKind::Transaction).count(), 1);
        assert_eq!(entry(&snapshot, "PAY1").runs, [shallflow_model::Text::from("PAYMENT")]);
        let node = |kind| nodes(&snapshot).find(|node| node.kind == kind).unwrap();
        assert_eq!(node(NodeKind::Transaction).description.as_deref(), Some("The teller's payment"));
        assert_eq!(&*node(NodeKind::DataSet).symbol, "BANK.ACCOUNTS");
    }
}

#[test]
fn constraints_are_rules_and_columns_are_in_the_dictionary() {
    let ddl = "-- Loans that are still running.
CREATE TABLE BANK.LOAN (
  LOAN_ID INTEGER NOT NULL,
  CUST_ID INTEGER REFERENCES BANK.CUSTOMER ON DELETE CASCADE,
  KIND    CHAR(1) NOT NULL WITH DEFAULT CHECK (KIND IN ('F', 'V')), /* fixed; variable */
  AMOUNT  DECIMAL(9,2),
  PRIMARY KEY (LOAN_ID));
CREATE UNIQUE INDEX BANK.XLOAN ON BANK.LOAN (LOAN_ID ASC);
ALTER TABLE BANK.LOAN ADD CONSTRAINT SIZE CHECK (AMOUNT BETWEEN 100 AND 5000.50);";
    let snapshot = read(&[("loan.sql", ddl)]);
    assert_eq!(
        rules(&snapshot),
        [
            "The system shall refuse a row of the loan table that lacks the loan ID.",
            "The system shall refuse a row of the loan table whose customer ID is not found in the customer table.",
            "The system shall delete, with a row of the customer table, the rows of the loan table that refer to it.",
            "When the kind is neither 'F' nor 'V', the system shall refuse the row of the loan table.",
            "The system shall refuse a second row of the loan table with the same loan ID.",
            "When the amount is less than 100 or is greater than 5000.50, the system shall refuse the row of the loan table.",
        ]
    );
    let columns = &snapshot.files["loan.sql"].reading.data_items;
    assert_eq!((columns[2].definition.start_line, &columns[2].valid_values), (5, &vec!["'F'".into(), "'V'".into()]));
    assert_eq!((&*columns[3].data_type, columns[3].size), ("signed number, 7 digits and 2 decimals", 5));
    assert_eq!(nodes(&snapshot).next().unwrap().description.as_deref(), Some("Loans that are still running."));
    assert!(gaps(&snapshot).is_empty());
}

fn labels(fields: &str) -> Vec<String> {
    struct Nothing;
    impl Library for Nothing {
        fn member(&mut self, _: &str, _: Option<&str>, _: &[Kind], _: &Text) -> Option<Member> {
            None
        }
    }
    let text = format!("SET DFHMSD TYPE=MAP\nMAP DFHMDI SIZE=(24,80)\n{fields}");
    let source = Source { first_line: 1, kind: Kind::Bms, path: &"SET.bms".into(), text: &text, is_included: false };
    let (_, wiring) = jobs::read(&source, &mut Nothing, &Glossary::default());
    wiring.maps[0].1.iter().map(|(field, label)| format!("{field}={label}")).collect()
}

#[test]
fn a_field_is_called_by_the_text_to_its_left() {
    let fields = format!(
        "{:71}X\n{:15}{:>56}X\n{:15}mit . . :'
LIM  DFHMDF POS=(4,20),LENGTH=9
NEXT DFHMDF POS=(4,40),LENGTH=9
     DFHMDF POS=(5,1),LENGTH=16,INITIAL='Owner''s age (y):'
AGE  DFHMDF POS=339,LENGTH=3",
        "     DFHMDF POS=(4,1),LENGTH=18,", "", "INITIAL='Credit li", ""
    );
    assert_eq!(labels(&fields), ["AGE=Owner's age", "LIM=Credit limit"]);
}

#[test]
fn a_list_is_called_by_its_heading_and_the_parts_of_a_date_by_their_label() {
    let fields = "     DFHMDF POS=(1,1),LENGTH=7,INITIAL='Opened:'
YEAR DFHMDF POS=(1,10),LENGTH=4
     DFHMDF POS=(1,15),LENGTH=1,INITIAL='-'
MON  DFHMDF POS=(1,17),LENGTH=2
     DFHMDF POS=(3,1),LENGTH=6,INITIAL='Amount'
     DFHMDF POS=(4,1),LENGTH=6,INITIAL='------'
AM1  DFHMDF POS=(5,1),LENGTH=8
AM2  DFHMDF POS=(6,1),LENGTH=8";
    assert_eq!(labels(fields), ["AM1=Amount 1", "AM2=Amount 2", "MON=Opened month", "YEAR=Opened year"]);
}
