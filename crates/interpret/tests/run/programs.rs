//! Each program in `tests/programs` prints its `.out`, which is what GnuCOBOL 3.1.2's program prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use shallflow_exact::Dialect;

/// Each with what it must print.
fn programs() -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").read_dir().unwrap();
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "cob"));
    let programs: Vec<_> =
        paths.map(|path| (path.clone(), fs::read_to_string(path.with_extension("out")).unwrap())).collect();
    assert!(!programs.is_empty());
    programs
}

#[test]
fn each_program_prints_what_gnucobol_prints() {
    for (path, expected) in programs() {
        assert_eq!(
            crate::output(&fs::read_to_string(&path).unwrap(), Dialect::GnuCobol),
            expected,
            "{}",
            path.display()
        );
    }
}

#[test]
#[ignore = "needs cobc"]
fn the_expected_output_is_gnucobols() {
    for (path, expected) in programs() {
        let folder = tempfile::tempdir().unwrap();
        let run =
            Command::new("cobc").args(["-x", "-free", "-w", "-j"]).arg(&path).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&run.stdout), expected, "{}", path.display());
    }
}
