//! Writes `validation.json` with one entry on each line, so that two runs can be compared by line.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use super::validation::{Dedup, Validation};

const ENTRIES_PER_TASK: usize = 256;
/// The file of a large estate is larger than its memory may be, so it is written a piece at a time.
const ENTRIES_AT_ONCE: usize = 32 * ENTRIES_PER_TASK;

pub fn write_validation(validation: &Validation, file: &mut (impl Write + Send)) -> io::Result<()> {
    let Validation {
        format_version,
        requirements,
        units,
        functions,
        chapters: _,
        ledger,
        entry_points,
        schedule,
        gaps,
        statements,
        dedup: Dedup { similarity, threshold, exact, similar },
        reduction,
        gates,
        subsystems,
        files,
        skipped,
        dictionary,
        crud,
        stores,
        unknown_abbreviations,
        tables,
        defects,
        outdated_examples,
        examples: _,
        id_version,
    } = validation;
    macro_rules! lists {
        ($($list:ident),*) => { $(list(file, stringify!($list), $list)?;)* };
    }
    write!(file, "{{\"format_version\":{format_version}")?;
    lists!(requirements, units, functions, ledger, entry_points, schedule, gaps);
    write!(file, ",\n\"statements\":{}", json(statements)?)?;
    write!(file, ",\n\"dedup\":{{\"similarity\":{},\"threshold\":{}", json(similarity)?, json(threshold)?)?;
    lists!(exact, similar);
    write!(file, "}},\n\"gates\":{}", json(gates)?)?;
    lists!(reduction, subsystems, files, skipped, dictionary, crud, stores, unknown_abbreviations, tables, defects);
    if !outdated_examples.is_empty() {
        lists!(outdated_examples);
    }
    // It comes last, where it can be read without the rest.
    write!(file, ",\n\"id_version\":{id_version}\n}}\n")
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn list<T: Serialize + Sync>(file: &mut (impl Write + Send), key: &str, entries: &[T]) -> io::Result<()> {
    let piece = |entries: &[T]| {
        let mut bytes = Vec::with_capacity(entries.len() * 256);
        for entry in entries {
            bytes.extend_from_slice(b",\n");
            serde_json::to_writer(&mut bytes, entry)?;
        }
        Ok(bytes)
    };
    write!(file, ",\n\"{key}\":[")?;
    let (mut ready, mut comma): (Vec<Vec<u8>>, usize) = (Vec::new(), 1);
    for entries in entries.chunks(ENTRIES_AT_ONCE).chain([&[][..]]) {
        let (written, next) = rayon::join(
            || ready.iter().try_for_each(|bytes| file.write_all(&bytes[std::mem::take(&mut comma)..])),
            || entries.par_chunks(ENTRIES_PER_TASK).map(piece).collect::<io::Result<_>>(),
        );
        ready = written.and(next)?;
    }
    file.write_all(if entries.is_empty() { b"]" } else { b"\n]" })
}
