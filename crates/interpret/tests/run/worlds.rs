//! What crosses between a program and its world.

use std::fs;
use std::path::Path;

use shallflow_exact::{Device, Dialect, Exec};
use shallflow_interpret::{Answer, Clock, Folder, InMemory, Limits, Machine, Page, Stop, StopKind, Terminal, World};

use crate::{module, run_in, sample, sample_with_file};

const KEYED: &str = "assign 'KEYED' indexed access dynamic record key k status fs";
const KEYED_RECORD: &str = ". 01 r. 02 k pic x. 02 v pic xx.";

fn in_folder(folder: &Path, source: &str) -> Result<(), Stop> {
    run_in(&mut Terminal::new(Some(Folder::open(folder).unwrap())), source, Dialect::GnuCobol, Limits::default())
}

fn with_file(name: &str, bytes: &[u8], source: &str, dialect: Dialect) -> Result<String, Stop> {
    let mut world = InMemory { files: [(name.to_owned(), bytes.to_vec())].into(), ..InMemory::default() };
    run_in(&mut world, source, dialect, Limits::default()).map(|()| String::from_utf8(world.output).unwrap())
}

#[test]
fn each_kind_of_file_has_its_bytes() {
    let writes = "open output f write r from 'A1' write r from 'B' close f";
    let prints = "open output f write r from 'A1' after 2 write r from 'B' after page close f";
    let (fixed, variable) = (". 01 r pic xx.", ". 01 r pic xx. 01 longer pic x(9).");
    for (dialect, organization, record, statements, bytes) in [
        (Dialect::GnuCobol, "", fixed, writes, &b"A1B "[..]),
        (Dialect::GnuCobol, "", variable, writes, b"\0\x02\0\0A1\0\x02\0\0B "),
        (Dialect::GnuCobol, "line sequential", fixed, writes, b"A1\nB\n"),
        (Dialect::GnuCobol, "", fixed, prints, b"\n\nA1\x0cB \n"),
        (Dialect::Ibm, "", fixed, writes, b"\xC1\xF1\xC2\x40"),
        (Dialect::Ibm, "", variable, writes, b"\0\x06\0\0\xC1\xF1\0\x06\0\0\xC2\x40"),
        (Dialect::Ibm, "line sequential", fixed, writes, b"A1\nB\n"),
        (Dialect::Ibm, "", fixed, prints, b"\nA1\n\x0cB\n"),
    ] {
        let (mut world, source) =
            (InMemory::default(), sample_with_file(&format!("assign OUT {organization}"), record, statements));
        run_in(&mut world, &source, dialect, Limits::default()).unwrap();
        assert_eq!(world.files["OUT"], bytes, "{source}");
    }
}

#[test]
fn under_ibm_records_are_read_from_ebcdic_or_from_text() {
    let source =
        sample_with_file("assign UT-S-DATA", ". 01 r pic s99.", "open input f read f read f add 1 to r display r");
    for bytes in [&b"\xF0\xC1\xF1\xD2"[..], b"0A\n1K\n", b"0A\r\n1K", b"0A1K"] {
        assert_eq!(with_file("DATA", bytes, &source, Dialect::Ibm).unwrap(), "1J\n");
    }
}

#[test]
fn an_indexed_file_lasts_from_run_to_run_even_after_a_stop() {
    let folder = tempfile::tempdir().unwrap();
    let writes =
        sample_with_file(KEYED, KEYED_RECORD, "open output f write r from 'b22' write r from 'a11' call 'absent'");
    assert_eq!(in_folder(folder.path(), &writes).unwrap_err().kind, StopKind::Unanswered);
    let stored = fs::read(folder.path().join("KEYED")).unwrap();
    assert!(stored.starts_with(b"shallflow records 1 gnucobol indexed 0 1\n"));

    let reads = sample_with_file(KEYED, KEYED_RECORD, "open input f display fs read f next display r");
    let read = |bytes: &[u8], dialect| with_file("KEYED", bytes, &reads, dialect);
    assert_eq!(read(&stored, Dialect::GnuCobol).unwrap(), "00\na11\n");
    assert_eq!(read(b"b22\na11\n", Dialect::GnuCobol).unwrap(), "00\na11\n");
    assert!(read(b"shallflow records 1 gnucobol relative\n", Dialect::GnuCobol).unwrap().starts_with("39\n"));
    for (bytes, dialect, words) in [
        (&stored[..stored.len() - 1], Dialect::GnuCobol, "damaged"),
        (&stored, Dialect::Ibm, "other dialect"),
        (b"shallflow records 2 gnucobol indexed 0 1\n", Dialect::GnuCobol, "another version"),
        (b"a11a22", Dialect::GnuCobol, "number 2 is refused: duplicate key"),
    ] {
        assert!(read(bytes, dialect).unwrap_err().message.contains(words), "{words}");
    }
}

#[test]
fn a_name_cannot_leave_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, beside) = (outer.path().join("files"), outer.path().join("beside"));
    fs::create_dir(&folder).unwrap();
    fs::write(&beside, "kept").unwrap();
    let mut names = vec!["../beside", beside.to_str().unwrap()];
    #[cfg(unix)]
    for (link, target, name) in [("link", "../beside", "link"), ("up", "..", "up/beside"), ("loose", "../new", "loose")]
    {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        names.push(name);
    }
    for (name, mode) in names.iter().flat_map(|name| [(name, "input"), (name, "output")]) {
        let source =
            sample_with_file(&format!("assign '{name}' status fs"), ". 01 r pic x.", &format!("open {mode} f"));
        assert!(in_folder(&folder, &source).unwrap_err().message.contains("leads out of the folder"), "{name}");
    }
    assert_eq!((fs::read(&beside).unwrap(), outer.path().read_dir().unwrap().count()), (b"kept".to_vec(), 2));
}

#[test]
fn the_clock_and_the_input_come_from_the_world() {
    let clock = Some(Clock { time: jiff::civil::date(2024, 2, 29).at(13, 5, 9, 250_000_000), offset: -330 });
    let statements =
        "accept n from day yyyyddd display n accept n from time display n accept n from day-of-week display n
        display function current-date accept t display t";
    for dialect in [Dialect::Ibm, Dialect::GnuCobol] {
        let mut world = InMemory { clock, input: [b"typed".to_vec()].into(), ..InMemory::default() };
        run_in(&mut world, &sample("01 n pic 9(8). 01 t pic x(6).", statements), dialect, Limits::default()).unwrap();
        assert_eq!(world.output, b"02024060\n13050925\n00000004\n2024022913050925-0530\ntyped \n");
    }
}

#[test]
fn a_call_passes_bytes_keeps_storage_and_loads_only_what_it_reaches() {
    let caller =
        "identification division. program-id. adds. data division. working-storage section. 01 total pic 99 value 0.
        linkage section. 01 n pic 99. procedure division using n.
        add n to total move total to n if total > 50 call 'rare' end-if move 3 to return-code goback.";
    let (mut world, mut asked, page) = (InMemory::default(), Vec::new(), Page(Dialect::Ibm));
    let mut loader = |name: &str| {
        asked.push(name.to_owned());
        Ok(Some(module(caller, Dialect::Ibm)))
    };
    let mut machine = Machine::new(&mut world, &mut loader, Limits::default());
    for expected in [b"07", b"14"] {
        let mut arguments = [page.encode(b"07").unwrap()];
        assert_eq!(machine.call("ADDS", &mut arguments).unwrap().return_code, 3);
        assert_eq!(page.decode(&arguments[0]), expected);
    }
    assert_eq!(machine.call("OTHER", &mut []).unwrap_err().kind, StopKind::NoProgram);
    machine.finish().unwrap();
    assert_eq!(asked, ["ADDS", "OTHER"]);
}

struct Scripted(InMemory);

impl World for Scripted {
    fn display(&mut self, device: Device, text: &[u8]) -> Answer<()> {
        self.0.display(device, text)
    }

    fn accept(&mut self) -> Answer<Option<Vec<u8>>> {
        self.0.accept()
    }

    fn read_file(&mut self, name: &str, most: usize) -> Answer<Option<Vec<u8>>> {
        self.0.read_file(name, most)
    }

    fn write_file(&mut self, name: &str, bytes: &[u8], append: bool) -> Answer<()> {
        self.0.write_file(name, bytes, append)
    }

    /// Answers with the first value that the statement reads, backwards.
    fn exec(&mut self, exec: &Exec, values: &mut [Vec<u8>]) -> Answer<()> {
        let read = exec.operands.iter().position(|operand| operand.is_read).unwrap();
        let written = exec.operands.iter().position(|operand| operand.is_written).unwrap();
        values[written] = values[read].iter().rev().copied().collect();
        Ok(())
    }

    fn call(&mut self, program: &str, arguments: &mut [Vec<u8>]) -> Answer<i64> {
        arguments.fill(program.into());
        Ok(8)
    }
}

#[test]
fn a_world_answers_sql_and_missing_programs() {
    let statements = "exec sql select a into :found from t where k = :sought end-exec display found
        call 'MQ1' using found by content sought display found sought return-code";
    let mut world = Scripted(InMemory::default());
    run_in(
        &mut world,
        &sample("01 sought pic xxx value 'abc'. 01 found pic xxx.", statements),
        Dialect::GnuCobol,
        Limits::default(),
    )
    .unwrap();
    assert_eq!(String::from_utf8_lossy(&world.0.output), "cba\nMQ1abc+000000008\n");
}
