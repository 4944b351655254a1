//! Stores, and the values that go through them.

use shallflow_model::ResourceKind;

use super::*;

fn writer() -> (String, String) {
    let procedure = ". ACCEPT W-KEY ACCEPT W-AMT OPEN OUTPUT OUT-FILE WRITE OUT-REC GOBACK.";
    program("WRITER", &[("OUT", "05 W-KEY PIC X(4). 05 W-AMT PIC 9(6).")], "", procedure)
}

fn reader(name: &str, entries: &str) -> (String, String) {
    program(name, &[("INP", entries)], "", ". OPEN INPUT INP-FILE READ INP-FILE DISPLAY INP-REC GOBACK.")
}

/// Each store's name and aliases.
fn stores(atlas: &Atlas) -> Vec<String> {
    atlas.stores().iter().map(|store| [std::slice::from_ref(&store.name), &store.aliases].concat().join(" ")).collect()
}

#[test]
fn a_data_set_is_one_store_whatever_each_program_calls_it() {
    let online = "01 R PIC X(10). 01 K PIC X(4).";
    let atlas = atlas(&[
        writer(),
        reader("READER", "05 R-KEY PIC X(4). 05 R-AMT PIC 9(6)."),
        program("ONLINE", &[], online, ". EXEC CICS READ FILE('BYAMT') INTO(R) RIDFLD(K) END-EXEC GOBACK."),
        ("A.csd".into(), "DEFINE FILE(BYAMT) GROUP(G) DSNAME(APP.MAIN.PATH)\n".into()),
        job(
            "NIGHT",
            "//S1 EXEC PGM=WRITER\n//OUT DD DSN=APP.MAIN,DISP=OLD\n//S2 EXEC PGM=READER\n//INP DD DSN=APP.MAIN,DISP=SHR
            //STEPLIB DD DSN=APP.LOAD,DISP=SHR\n//S3 EXEC PGM=IDCAMS\n//SYSIN DD *
            |DEFINE AIX (NAME(APP.MAIN.AIX) RELATE(APP.MAIN) KEYS(6 4))
            |DEFINE PATH (NAME(APP.MAIN.PATH) PATHENTRY(APP.MAIN.AIX))",
        ),
    ]);
    assert_eq!(stores(&atlas), ["APP.MAIN APP.MAIN.AIX APP.MAIN.PATH BYAMT INP INP-FILE OUT OUT-FILE"]);
    assert_eq!(impact(&atlas, "W-AMT"), "R R-AMT W-AMT");
    let meant = atlas.meanings_of("ONLINE.cbl", &"ONLINE".into(), ResourceKind::CicsFile, &"BYAMT".into());
    assert_eq!(Vec::from_iter(meant.iter().map(|it| (&*it.name, it.kind))), [("APP.MAIN", ResourceKind::DataSet)]);
    let store = &atlas.stores()[0];
    let amount = &store.layouts.iter().find(|layout| &*layout.name == "OUT-REC").unwrap().fields[1];
    assert_eq!((&*amount.name, amount.offset, amount.length, store.findings.len()), ("W-AMT", 4, 6, 0));
}

#[test]
fn one_dd_name_for_two_data_sets_joins_nothing_and_a_name_without_a_job_stays_apart() {
    let entries = |name: &str| format!("05 {name} PIC X(10).");
    let atlas = atlas(&[
        writer(),
        reader("NEAR", &entries("NEAR-ALL")),
        reader("FAR", &entries("FAR-ALL")),
        reader("LOST", &entries("LOST-ALL")),
        job(
            "ONE",
            "//S1 EXEC PGM=WRITER\n//OUT DD DSN=APP.DAILY(+1),DISP=(NEW,CATLG)\n//S2 EXEC PGM=NEAR\n//INP DD DSN=APP.DAILY.G0007V00,DISP=SHR",
        ),
        job("TWO", "//S1 EXEC PGM=FAR\n//INP DD DSN=APP.OTHER,DISP=SHR"),
    ]);
    assert_eq!(impact(&atlas, "W-AMT"), "NEAR-ALL W-AMT");
    let lost = atlas.stores().into_iter().find(|store| &*store.name == "INP").unwrap();
    assert_eq!((lost.scope.as_deref(), lost.note.as_deref()), (Some("LOST"), Some("no job says which data set it is")));
    assert!(ask(&atlas, Direction::Backwards, "LOST-ALL", None).unresolved[0].contains("no job says"));
}

#[test]
fn a_temporary_data_set_belongs_to_its_job() {
    let atlas = atlas(&[
        writer(),
        reader("NEAR", "05 NEAR-ALL PIC X(10)."),
        reader("FAR", "05 FAR-ALL PIC X(10)."),
        job(
            "ONE",
            "//S1 EXEC PGM=WRITER\n//OUT DD DSN=&&T,DISP=(NEW,PASS)\n//S2 EXEC PGM=NEAR\n//INP DD DSN=*.S1.OUT,DISP=OLD",
        ),
        job("TWO", "//S1 EXEC PGM=FAR\n//INP DD DSN=&&T,DISP=OLD"),
    ]);
    assert_eq!(impact(&atlas, "W-AMT"), "NEAR-ALL W-AMT");
}

#[test]
fn a_program_that_two_steps_run_joins_only_the_data_sets_of_each() {
    let files = [("INP", "05 A PIC X(4)."), ("OUT", "05 B PIC X(4).")];
    let copier = program(
        "COPIER",
        &files,
        "",
        ". OPEN INPUT INP-FILE OUTPUT OUT-FILE READ INP-FILE MOVE A TO B WRITE OUT-REC GOBACK.",
    );
    let step =
        |n: u32| format!("//S{n} EXEC PGM=COPIER\n//INP DD DSN=IN{n}.X,DISP=SHR\n//OUT DD DSN=OUT{n}.X,DISP=OLD\n");
    let atlas = atlas(&[copier, job("J", &(step(1) + &step(2)))]);
    assert_eq!(ask(&atlas, Direction::Forwards, "IN1.X", None).stores.join(" "), "IN1.X OUT1.X");
    assert_eq!(Vec::from_iter(atlas.stores().iter().map(|store| store.sources.join(" "))), ["", "", "IN1.X", "IN2.X"]);
}

#[test]
fn sort_cards_move_fields_to_new_offsets() {
    for (cards, reached) in [
        ("|SORT FIELDS=(1,4,CH,A)", "R2 R3"),
        ("|SORT FIELDS=COPY\n|OUTREC FIELDS=(5,6,1,4)", "R1 R2"),
        ("|SORT FIELDS=COPY\n|OUTREC BUILD=(1,4,2X,C'AB',11:5,6)", "R4"),
        ("|OPTION COPY\n|INREC BUILD=(AMT)\n|OUTREC BUILD=(6X,1,4)", "R3"),
        ("|OPTION COPY\n|INREC OVERLAY=(7:C'0000',11:5,2)", "R2 R4"),
        ("|OPTION COPY\n|OUTFIL BUILD=(5,6,ZD,TO=PD,LENGTH=4,1,4)", "R1"),
        ("|OPTION COPY\n|OUTREC BUILD=(1,4,5,6,ZD,M4,11:1,4)", "R2 R3"),
        ("|OPTION COPY\n|OUTREC IFTHEN=(WHEN=(1,1,CH,EQ,C'A'),BUILD=(10X,5,6))", "R2 R3 R4"),
        ("|RECORD TYPE=V\n|OPTION COPY\n|OUTREC BUILD=(1,4,9,4)", "R1"),
    ] {
        let steps = format!(
            "//S1 EXEC PGM=WRITER\n//OUT DD DSN=A.RAW,DISP=OLD\n//S2 EXEC PGM=SORT\n//SORTIN DD DSN=A.RAW,DISP=SHR
            //SORTOUT DD DSN=A.SORTED,DISP=OLD\n//SYMNAMES DD *\nCODE,1,4,CH\nAMT,*,6,ZD\n//SYSIN DD *\n{cards}
            //S3 EXEC PGM=IEBGENER\n//SYSUT1 DD DSN=A.SORTED,DISP=SHR\n//SYSUT2 DD DSN=A.COPY,DISP=OLD
            //S4 EXEC PGM=IDCAMS\n//SYSIN DD *\n|REPRO INDATASET(A.COPY) OUTDATASET(A.LAST)
            //S5 EXEC PGM=READER\n//INP DD DSN=A.LAST,DISP=SHR"
        );
        let reader = reader("READER", "05 R1 PIC X(4). 05 R2 PIC XX. 05 R3 PIC X(4). 05 R4 PIC X(6).");
        assert_eq!(
            impact(&atlas(&[writer(), reader, job("J", &steps)]), "W-AMT"),
            format!("{reached} W-AMT"),
            "{cards}"
        );
    }
}

#[test]
fn layouts_that_disagree_are_a_finding() {
    let steps = "//S1 EXEC PGM=WRITER\n//OUT DD DSN=A.B,DISP=OLD\n//S2 EXEC PGM=READER\n//INP DD DSN=A.B,DISP=SHR";
    let findings = |entries| atlas(&[writer(), reader("READER", entries), job("J", steps)]).stores().remove(0).findings;
    assert_eq!(findings("05 WHOLE PIC X(10)."), [""; 0]);
    assert!(findings("05 R-KEY PIC X(5). 05 R-AMT PIC 9(5).")[0].contains("disagree on its layout"));
    assert!(findings("05 R-KEY PIC X(4). 05 R-AMT PIC 9(11) COMP-3.")[0].contains("COMP-3"));
}

#[test]
fn a_program_too_tangled_to_sum_up_by_bytes_still_feeds_only_what_it_can() {
    let files = [("INP", "05 A PIC X(400)."), ("AUX", "05 B PIC X(4)."), ("OUT", "05 C PIC X(400).")];
    let turn = "MOVE A(2:399) TO W MOVE W TO A(1:399) MOVE A(1:390) TO W(8:390) MOVE W TO A";
    let procedure =
        format!(". READ INP-FILE READ AUX-FILE PERFORM 9 TIMES {turn} END-PERFORM MOVE A TO C WRITE OUT-REC GOBACK.");
    let steps = "//S EXEC PGM=P\n//INP DD DSN=A.IN,DISP=SHR\n//AUX DD DSN=B.AUX,DISP=SHR\n//OUT DD DSN=C.OUT,DISP=OLD";
    let atlas = atlas(&[program("P", &files, "01 W PIC X(400).", &procedure), job("J", steps)]);
    assert_eq!(atlas.stores()[2].sources.join(" "), "A.IN");
}

/// A writer of two kinds of record, and a reader with this code.
fn two_kinds(code: &str) -> Atlas {
    let views = "01 REC. 05 TAG PIC X. 88 IS-B VALUE 'B'. 05 A PIC X(4). 05 B REDEFINES A PIC X(4).";
    let writes = ". ACCEPT IN-A ACCEPT IN-B MOVE 'A' TO TAG MOVE IN-A TO A WRITE OUT-REC FROM REC
        SET IS-B TO TRUE MOVE IN-B TO B WRITE OUT-REC FROM REC GOBACK.";
    let (record, steps) = (
        "05 FILLER PIC X(5).",
        "//S1 EXEC PGM=W\n//OUT DD DSN=A.B,DISP=OLD\n//S2 EXEC PGM=R\n//INP DD DSN=A.B,DISP=SHR",
    );
    let paragraphs = "FETCH. READ INP-FILE INTO REC. USE-A. MOVE A TO GOT. IDLE. CONTINUE. OUTER. PERFORM FETCH.";
    atlas(&[
        program("W", &[("OUT", record)], &format!("{views} 01 IN-A PIC X(4). 01 IN-B PIC X(4)."), writes),
        program(
            "R",
            &[("INP", record)],
            &format!("{views} 01 GOT PIC X(4). 01 KEPT PIC X(5)."),
            &format!(
                ".\nMAIN. PERFORM 9 TIMES PERFORM FETCH {code} END-PERFORM GOBACK.\n{}",
                paragraphs.replace(". ", ".\n")
            ),
        ),
        job("J", steps),
    ])
}

#[test]
fn a_test_of_a_record_s_tag_lets_only_that_kind_through_while_it_holds() {
    for (code, sources) in [
        ("MOVE A TO GOT", "IN-A IN-B"),
        ("IF TAG = 'A' MOVE A TO GOT END-IF", "IN-A"),
        ("IF IS-B MOVE B TO GOT END-IF", "IN-B"),
        ("IF TAG = 'A' OR 'B' MOVE A TO GOT END-IF", "IN-A IN-B"),
        ("IF TAG = 'C' MOVE A TO GOT END-IF", ""),
        ("EVALUATE TAG WHEN 'A' PERFORM IDLE PERFORM USE-A WHEN 'B' PERFORM IDLE END-EVALUATE", "IN-A"),
        ("IF TAG = 'A' MOVE REC TO KEPT END-IF MOVE KEPT(2:4) TO GOT", "IN-A"),
        ("IF TAG = 'A' PERFORM USE-A END-IF PERFORM USE-A", "IN-A IN-B"),
        ("IF TAG = 'A' READ INP-FILE INTO REC MOVE A TO GOT END-IF", "IN-A IN-B"),
        ("IF TAG = 'A' PERFORM OUTER MOVE A TO GOT END-IF", "IN-A IN-B"),
        ("MOVE 'A' TO TAG IF TAG = 'A' MOVE A TO GOT END-IF", "IN-A IN-B"),
        ("MOVE 'A' TO INP-REC(1:1) MOVE INP-REC TO REC IF TAG = 'A' MOVE A TO GOT END-IF", "IN-A IN-B"),
        ("MOVE A TO KEPT PERFORM FETCH IF TAG = 'A' MOVE KEPT TO A MOVE A TO GOT END-IF", "IN-A IN-B"),
    ] {
        let atlas = two_kinds(code);
        let back = lineage(&atlas, "GOT");
        assert_eq!(Vec::from_iter(back.split(' ').filter(|name| name.starts_with("IN-"))).join(" "), sources, "{code}");
        let forth = ["IN-A", "IN-B"].into_iter().filter(|name| impact(&atlas, name).contains("GOT"));
        assert_eq!(Vec::from_iter(forth).join(" "), sources, "{code}");
    }
}

#[test]
fn each_queue_of_mq_has_its_own_name_and_operations() {
    let data = "01 OD. 05 FILLER PIC X(12). 05 QNAME PIC X(48). 01 H1 PIC X(4). 01 H2 PIC X(4). 01 X PIC X(4). 01 BUF PIC X(9).";
    let code = ". MOVE 'APP.ASK' TO QNAME CALL 'MQOPEN' USING X OD X H1 X X
        MOVE 'APP.REPLY' TO QNAME CALL 'MQOPEN' USING X OD X H2 X X
        CALL 'MQGET' USING X H1 X X X BUF X X X CALL 'MQPUT' USING X H2 X X X BUF X X GOBACK.";
    let queues = atlas(&[program("P", &[], data, code)]).queues_of("P.cbl", &"P".into());
    let told = Vec::from_iter(queues.iter().map(|(queue, operation)| format!("{} {operation:?}", queue.name)));
    assert_eq!(told, ["APP.ASK Read", "APP.REPLY Create"]);
}

#[test]
fn a_dd_statement_reaches_any_depth_of_calls_but_only_four_programs_that_open_it() {
    let link = |number: u32| {
        let (files, read) =
            if number.is_multiple_of(3) { (&[("INP", "05 A PIC X.")][..], "READ INP-FILE") } else { (&[][..], "") };
        program(&format!("P{number}"), files, "", &format!(". {read} CALL 'P{}' GOBACK.", number + 1))
    };
    let steps = job("J", "//S EXEC PGM=P0\n//INP DD DSN=A.IN,DISP=SHR");
    let atlas = atlas(&Vec::from_iter((0..13).map(link).chain([steps])));
    assert_eq!(Vec::from_iter(atlas.stores().iter().map(|store| store.programs.join(" "))), ["P0 P3 P6 P9", "P12"]);
    assert_eq!(ask(&atlas, Direction::Forwards, "P12.A", None).jobs.join(" "), "J");
}
