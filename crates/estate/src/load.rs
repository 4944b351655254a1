//! From a file's bytes to the members that it is or holds.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_model::{Gap, GapKind, MEMBER_MARK, Skipped, Text};
use shallflow_source::{self as source, Encoding, Kind, Unload, limits};

use super::members::{Listing, Member};
use crate::languages;

/// Control cards and bits of copybooks are smaller than this; data files need not stay in memory.
const MAX_UNKNOWN_BYTES: usize = 1 << 20;
/// A job may load a library, one of whose jobs compiles a program.
const MAX_NESTING: usize = 3;

/// A file, decoded and sorted.
pub enum Loaded {
    Member(Member),
    /// For the readers of the other languages.
    Modern(Text),
    Skipped(Skipped),
}

impl Loaded {
    pub fn new(path: &Text, bytes: Result<Vec<u8>, String>, is_library: bool, encoding: &Encoding) -> Self {
        let skipped = |reason: String, language: Option<Kind>, lines| {
            let language = language.map(|kind| kind.language().name().to_owned());
            Self::Skipped(Skipped { file_path: path.clone(), reason, language, lines })
        };
        let decoded = bytes.and_then(|bytes| match limits::size_fault(bytes.len() as u64) {
            Some(fault) => Err(fault),
            None => source::decode(bytes, encoding).ok_or_else(|| "a binary file".to_owned()),
        });
        let decoded = match decoded {
            Ok(decoded) => decoded,
            Err(_) if is_library => return Self::Member(Member::unusable(path)),
            Err(reason) => return skipped(reason, None, 0),
        };
        if !is_library && languages::wants(path) {
            return Self::Modern(decoded.text.into());
        }
        let text = source::with_plain_spaces(&decoded.text, decoded.double_width);
        let blank = Member { is_library, double_width: decoded.double_width, ..Member::unusable(path) };
        match sorted(blank, text, 0) {
            Ok(mut member) => {
                let doubt = decoded.doubt.filter(|_| member.text.is_some());
                member.doubts.extend(doubt.map(|(line, why)| Gap::new(path, line, why).of_kind(GapKind::Guessed)));
                Self::Member(member)
            }
            Err((member, line)) => {
                let reason = format!("line {line} is longer than the limit of {} bytes", limits::LINE_BYTES);
                skipped(reason, Some(member.kind), member.line_count)
            }
        }
    }
}

/// Gives a member its kind, its text and its parts. Fails with the number of a line that is too long.
fn sorted(mut member: Member, text: Cow<str>, depth: usize) -> Result<Member, (Box<Member>, u32)> {
    let path = member.path.clone();
    let (line_count, longest) = measure(&text);
    let is_printout = source::may_be_printout(&path) && longest.0 <= limits::LINE_BYTES;
    let mut unload = (is_printout && depth < MAX_NESTING).then(|| source::unload(&text, member.first_line)).flatten();
    let listed = (is_printout && unload.is_none()).then(|| source::listed_source(&text)).flatten();
    member.listing = listed.and_then(|code| Some(Listing { program: source::program_id(&code)?, code: code.into() }));
    member.line_count = line_count;
    member.kind = match (&unload, &member.listing) {
        (Some(_), _) => Kind::Library,
        (_, Some(_)) => Kind::Cobol,
        _ => source::classify(&path, &text),
    };
    match member.kind {
        Kind::Unread(_) => return Ok(member),
        Kind::Other if text.len() > MAX_UNKNOWN_BYTES || longest.0 > limits::LINE_BYTES => return Ok(member),
        Kind::Other if !source::may_be_included(&path) => return Ok(member),
        // An export may be one line.
        Kind::Schedule => {}
        _ if longest.0 > limits::LINE_BYTES => return Err((Box::new(member), longest.1)),
        Kind::Jcl => {
            member.is_job = source::has_statement(&text, &["JOB"]);
            unload = (depth < MAX_NESTING).then(|| shallflow_jobs::in_stream(&path, &text, member.first_line));
        }
        Kind::Copybook => member.is_headless = source::is_headless_program(&path, &text),
        _ => {}
    }
    if text.trim().is_empty() {
        member.doubts.push(Gap::new(&path, member.first_line, "the file is empty").of_kind(GapKind::MissingMember));
    }
    member.text = Some(Text::from(text).into());
    add_parts(&mut member, unload.unwrap_or_default(), depth);
    Ok(member)
}

fn add_parts(holder: &mut Member, Unload { parts, faults }: Unload, depth: usize) {
    holder.doubts.extend(faults.into_iter().map(|(line, fault)| Gap::new(&holder.path, line, fault)));
    let mut namesakes: FxHashMap<String, u32> = FxHashMap::default();
    for part in parts.into_iter().filter(|part| !part.text.is_empty()) {
        let rank = namesakes.entry(part.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let suffix = if *rank == 1 { String::new() } else { format!(".{rank}") };
        let blank = Member {
            first_line: part.first_line,
            is_library: holder.is_library || part.is_alias,
            double_width: holder.double_width,
            ..Member::unusable(&[&holder.path, MEMBER_MARK, &part.name, &suffix].concat().into())
        };
        // No line of a part is longer than those of its holder.
        if let Ok(mut member) = sorted(blank, part.text.into(), depth + 1) {
            holder.parts.append(&mut member.parts);
            holder.parts.push(Arc::new(member));
        }
    }
}

/// The number of lines, and the length and number of the longest.
fn measure(text: &str) -> (u32, (usize, u32)) {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let (mut count, mut start, mut longest) = (0, 0, (0, 0));
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain(unended) {
        count += 1;
        longest = longest.max((end - start, count));
        start = end + 1;
    }
    (count, longest)
}
