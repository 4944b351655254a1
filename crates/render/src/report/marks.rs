//! What the margin of the source view says of lines that are no rule's own.

use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_model::{EdgeType, Language, Snapshot};

use crate::outline::Outline;

/// Its first and last line, and what stands there.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Mark<'a>(u32, u32, Matter<'a>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Matter<'a> {
    /// A path, or the name of a member that was not read.
    Copies(&'a str),
    Gap(&'a str),
}

/// By the path of the file that holds the lines.
pub fn by_file<'a>(outline: &Outline<'a>, snapshot: &'a Snapshot) -> FxHashMap<&'a str, Vec<Mark<'a>>> {
    let mut marks = FxHashMap::<&str, Vec<Mark>>::default();
    let programs = snapshot.files.values().filter(|file| file.language == Language::Cobol);
    for copy in programs.flat_map(|file| file.reading.references.iter()).filter(|it| it.kind == EdgeType::Includes) {
        let mark = Mark(copy.place.start_line, copy.place.end_line, Matter::Copies(&copy.target.text));
        marks.entry(&copy.place.file_path).or_default().push(mark);
    }
    for gap in &outline.validation.gaps {
        marks.entry(&gap.file_path).or_default().push(Mark(gap.line, gap.line, Matter::Gap(&gap.message)));
    }
    marks.values_mut().for_each(shallflow_model::tidy);
    marks
}
