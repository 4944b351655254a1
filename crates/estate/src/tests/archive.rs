//! A new estate, with the readings that an earlier one left.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use shallflow_settings::Settings;

use super::fuzz::{mutate, seeds};
use super::{Estate, estate};

type Files = BTreeMap<String, Option<Vec<u8>>>;

/// Gives the programs read and reused, once the result is known to be that of a fresh scan.
fn restart(folder: &Path, files: &Files, settings: &Settings) -> (usize, usize) {
    let mut kept = Estate::in_memory(settings).unwrap().kept_in(folder.to_owned());
    let snapshot = kept.apply(files.clone().into_iter().collect()).unwrap();
    assert!(kept.take_fault().is_none(), "a type in a reading cannot be read back; see `Reading`");
    assert!(snapshot == Estate::in_memory(settings).unwrap().apply(files.clone().into_iter().collect()).unwrap());
    kept.save().unwrap();
    let (read, all) = kept.programs_read();
    assert_eq!(folder.read_dir().into_iter().flatten().count(), all);
    (read, all - read)
}

#[test]
fn every_reading_comes_back_as_it_was_and_none_outlives_a_change() {
    let (seeds, folder, mut rng) = (seeds(), tempfile::tempdir().unwrap(), Rng::with_seed(23));
    let mut files: Files = seeds.iter().map(|(path, bytes)| (path.clone(), Some(bytes.clone()))).collect();
    let restart = |files: &Files| restart(folder.path(), files, &Settings::default());
    let (programs, _) = restart(&files);
    assert_eq!(restart(&files), (0, programs));
    for _ in 0..8 {
        for _ in 0..3 {
            let (path, bytes) = &seeds[rng.usize(..seeds.len())];
            let path = if rng.u8(..4) == 0 { format!("old/{path}") } else { path.clone() };
            files.insert(path, (rng.u8(..4) > 0).then(|| mutate(bytes, &seeds, &mut rng)));
        }
        restart(&files);
    }
}

#[test]
fn a_program_is_read_again_when_what_it_looked_up_or_a_setting_changes() {
    let text = |text: &str| Some(format!(">>SOURCE FREE\n{text}\n").into_bytes());
    let program = |name: &str, data: &str, code: &str| {
        text(&format!(
            "PROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n{data}\nPROCEDURE DIVISION.\n{code}."
        ))
    };
    let map = |label: &str| {
        let fields =
            format!("         DFHMDF POS=(1,1),LENGTH=7,INITIAL='{label}'\nAMT      DFHMDF POS=(1,9),LENGTH=4");
        Some(format!("FEES     DFHMSD TYPE=MAP\nFEEMAP   DFHMDI SIZE=(24,80)\n{fields}\n").into_bytes())
    };
    let screen = "01 FEEMAPI.\n02 AMTL PIC S9(4) COMP.\n02 AMTF PIC X.\n02 AMTI PIC X(4).";
    let receive = "EXEC CICS RECEIVE MAP('FEEMAP') MAPSET('FEES') END-EXEC IF AMTI = 'A' MOVE 'B' TO AMTI";
    let mut files: Files = [
        ("cbl/COPIER.cbl".into(), program("COPIER", "COPY REC.", "ADD 1 TO FEE")),
        ("cbl/SCREEN.cbl".into(), program("SCREEN", screen, receive)),
    ]
    .into();
    let (folder, plain) = (tempfile::tempdir().unwrap(), Settings::default());
    assert_eq!(restart(folder.path(), &files, &plain), (2, 0));
    for (path, bytes, expected) in [
        ("cpy/REC.cpy", text("01 FEE PIC 9."), (1, 1)),
        ("cpy/REC.cpy", text("01 FEE PIC 99."), (1, 1)),
        ("cbl/REC.cpy", text("01 FEE PIC 999."), (1, 1)),
        ("cbl/REC.cpy", None, (1, 1)),
        ("cpy/OTHER.cpy", text("01 TAX PIC 9."), (0, 2)),
        ("bms/FEES.bms", map("Charge:"), (1, 1)),
        ("bms/FEES.bms", map("Amount:"), (1, 1)),
    ] {
        files.insert(path.into(), bytes);
        assert_eq!(restart(folder.path(), &files, &plain), expected, "{path}");
    }
    for (setting, expected) in
        [("report.title=Bank", (0, 2)), ("cobol.run_rules=false", (2, 0)), ("cobol.dialect=gnucobol", (2, 0))]
    {
        assert_eq!(restart(folder.path(), &files, &Settings::with(&[setting]).unwrap()), expected, "{setting}");
    }
}

#[test]
fn what_a_warm_estate_saves_is_its_last_state() {
    let program = |fee: u32| {
        let text = format!(">>SOURCE FREE\nPROGRAM-ID. A.\nPROCEDURE DIVISION.\nDISPLAY {fee}.\n");
        Files::from([("A.cbl".to_owned(), Some(text.into_bytes()))])
    };
    let folder = tempfile::tempdir().unwrap();
    let mut warm = estate().kept_in(folder.path().to_owned());
    for fee in [1, 2, 1] {
        warm.apply(program(fee).into_iter().collect()).unwrap();
        warm.save().unwrap();
    }
    assert_eq!(restart(folder.path(), &program(1), &Settings::default()), (0, 1));
}
