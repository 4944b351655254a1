//! Lowers every COBOL program under a folder, and prints each gap and how many statements have no exact form.
//!
//! `cargo run -p shallflow-exact --example gaps -- FOLDER [gnucobol]`

use std::collections::BTreeMap;
use std::sync::Arc;

use shallflow_cobol_syntax::text::{Found, Lexed, Library, Options, Request, expand, lex};
use shallflow_exact::{Action, Block, Dialect, Text, lower::lower};
use shallflow_source::{Encoding, Folder, Kind, SourceSettings, classify, decode, distance, member_name};

/// The text of each file, with whether its columns count bytes.
struct Members(BTreeMap<String, Vec<(Text, Kind, String, bool)>>);

fn lexed(text: &str, double_width: bool, debugging: bool) -> Lexed {
    lex(text, Options { double_width, debugging, ..Options::default() })
}

impl Library for &Members {
    fn find(&mut self, request: &Request, from: &Text, debugging: bool) -> Option<Found> {
        let named = self.0.get(&member_name(&request.name))?.iter().filter(|(path, ..)| path != from);
        let (path, _, text, double_width) =
            named.min_by_key(|(path, kind, ..)| (*kind != Kind::Copybook, distance(from, path)))?;
        Some(Found { path: path.clone(), lexed: Arc::new(lexed(text, *double_width, debugging)), choice: None })
    }
}

/// How many statements there are, and how many of them are not supported.
fn count(block: &Block, counts: &mut (usize, usize)) {
    for statement in block {
        counts.0 += 1;
        counts.1 += usize::from(matches!(statement.action, Action::Unsupported { .. }));
        statement.action.blocks().into_iter().for_each(|inner| count(inner, counts));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("name a folder")?;
    let dialect = if arguments.next().as_deref() == Some("gnucobol") { Dialect::GnuCobol } else { Dialect::Ibm };
    let mut members = Members(BTreeMap::new());
    for (path, entry) in Folder::open(folder.as_ref(), None, &SourceSettings::default())?.list() {
        let Some(decoded) = entry.read().ok().and_then(|bytes| decode(bytes, &Encoding::Auto)) else { continue };
        let kind = classify(&path, &decoded.text);
        if matches!(kind, Kind::Cobol | Kind::Copybook | Kind::Other) {
            members.0.entry(member_name(&path)).or_default().push((path, kind, decoded.text, decoded.double_width));
        }
    }
    let (mut programs, mut faulty, mut lines, mut gaps, mut counts) = (0, 0, 0, 0, (0, 0));
    for (path, _, text, double_width) in members.0.values().flatten().filter(|member| member.1 == Kind::Cobol) {
        let unit = lower(&expand(path, lexed(text, *double_width, false), &mut &members), dialect);
        unit.gaps.iter().for_each(|gap| println!("{}:{}: {}", gap.file_path, gap.line, gap.message));
        let paragraphs = unit.programs.iter().flat_map(|program| &program.paragraphs);
        paragraphs.flat_map(|paragraph| &paragraph.sentences).for_each(|sentence| count(sentence, &mut counts));
        programs += unit.programs.len();
        faulty += unit.programs.iter().filter(|program| !program.faults.is_empty()).count();
        (lines, gaps) = (lines + text.lines().count(), gaps + unit.gaps.len());
    }
    let (statements, unsupported) = counts;
    eprintln!(
        "{programs} programs ({faulty} with a fault), {lines} lines, {gaps} gaps; \
         {unsupported} of {statements} statements are not supported"
    );
    Ok(())
}
