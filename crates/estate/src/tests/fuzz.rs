//! Seeded mutations of every kind of mainframe file. `FUZZ_ROUNDS` runs more, and `FUZZ_ESTATE` adds a folder of seeds.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use shallflow_model::{Fate, Snapshot};

use super::{estate, gaps, nodes, rules};

/// What opens, closes or continues something in one of the languages.
const PIECES: &str = "( ) (( )) ' '' \" , . ; : = == - + * /* */ -- // //* & && &A. ¬ é 漢 0 -1 99999999999999999999 \n \n\n \t \r \
    COPY REPLACING REPLACE BY EXEC END-EXEC IF THEN ELSE ENDIF END-IF NOT AND OR PERFORM THRU GO TO EVALUATE WHEN ALSO \
    PIC OCCURS REDEFINES 01 88 66 >>SOURCE FREE PROC PEND DD DATA DLM= COND= INCLUDE DEFINE CHECK DFHMDF POS= LENGTH= DO END";

pub type Files = Vec<(String, Vec<u8>)>;

pub fn seeds() -> Files {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = [root.join("examples/estate"), root.join("tests/product/intake/estate")];
    let mut files = Files::new();
    for folder in folders.into_iter().chain(std::env::var_os("FUZZ_ESTATE").map(Into::into)) {
        for entry in ignore::Walk::new(&folder).flatten().filter(|entry| entry.path().is_file()) {
            let path = entry.path().strip_prefix(&folder).unwrap().to_string_lossy().into_owned();
            files.push((path, std::fs::read(entry.path()).unwrap()));
        }
    }
    files.sort();
    files
}

pub fn mutate(original: &[u8], others: &Files, rng: &mut Rng) -> Vec<u8> {
    let pieces: Vec<&str> = PIECES.split(' ').filter(|piece| !piece.is_empty()).collect();
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..8) {
        let start = rng.usize(..=bytes.len());
        let length = if rng.u8(..4) == 0 { rng.usize(..300) } else { rng.usize(..10) };
        let end = (start + length).min(bytes.len());
        let piece = pieces[rng.usize(..pieces.len())];
        let new = match rng.u8(..8) {
            0 | 1 => Vec::new(),
            2 => piece.into(),
            3 => format!(" {piece} ").into(),
            4 => [piece.as_bytes(), &bytes[start..end]].concat(),
            5 => bytes[start..end].repeat(rng.usize(2..40)),
            6 => vec![rng.u8(..)],
            _ => {
                let other = &others[rng.usize(..others.len())].1;
                other.iter().skip(rng.usize(..=other.len())).take(rng.usize(..200)).copied().collect()
            }
        };
        bytes.splice(start..end, new);
    }
    bytes
}

/// No reader failed, and all that a reading points to exists.
fn faults(snapshot: &Snapshot) -> Vec<String> {
    let mut faults: Vec<String> = gaps(snapshot).into_iter().filter(|gap| gap.contains("the reader failed")).collect();
    for node in nodes(snapshot) {
        let Some(procedure) = &node.procedure else { continue };
        let code = &procedure.code;
        let cited =
            code.rules.iter().map(|rule| rule.lines).chain(code.decisions.iter().map(|decision| decision.lines));
        let is_sound = cited.into_iter().all(|lines| {
            let places = procedure.line_map.places(lines);
            lines.first <= lines.last
                && lines.last < procedure.line_map.len()
                && places.iter().all(|place| {
                    snapshot.files.get(&place.file_path).is_some_and(|file| place.end_line <= file.line_count)
                })
        });
        let has_its_rules = code.decisions.iter().all(|decision| match &decision.fate {
            Fate::Captured(rules) => rules.iter().all(|rule| (*rule as usize) < code.rules.len()),
            _ => true,
        });
        faults.extend((!is_sound || !has_its_rules).then(|| format!("{} cites what is not there", node.symbol)));
    }
    faults.extend(rules(snapshot).into_iter().filter(|rule| !rule.contains("he system shall ")));
    faults
}

fn fuzz(extensions: &[&str]) {
    let (seeds, mut estate) = (seeds(), estate());
    estate.apply(seeds.iter().map(|(path, bytes)| (path.clone(), Some(bytes.clone()))).collect()).unwrap();
    let is_target = |(path, _): &&(String, Vec<u8>)| extensions.contains(&shallflow_source::extension(path).as_str());
    let targets: Vec<_> = seeds.iter().filter(is_target).collect();
    for seed in 0..std::env::var("FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let (path, original) = targets[rng.usize(..targets.len())];
        let bytes = mutate(original, &seeds, &mut rng);
        let mut snapshot = estate.apply(vec![(path.clone(), Some(bytes.clone()))]).unwrap();
        let clean = estate.apply(vec![(path.clone(), Some(original.clone()))]).unwrap();
        // What the mutation did not reach need not be checked again.
        for file in snapshot.files.values_mut() {
            if clean.files.get(&file.path).is_some_and(|same| Arc::ptr_eq(same, file)) {
                Arc::make_mut(file).reading = Default::default();
            }
        }
        assert_eq!(faults(&snapshot), [""; 0], "seed {seed}, {path}:\n{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn no_cobol_breaks_its_reader() {
    fuzz(&["cbl", "cob", "cpy"]);
}

#[test]
fn no_job_breaks_its_reader() {
    fuzz(&["jcl", "prc", "ctl"]);
}

#[test]
fn no_map_breaks_its_reader() {
    fuzz(&["bms"]);
}

#[test]
fn no_definition_breaks_its_reader() {
    fuzz(&["csd", "ddl"]);
}
