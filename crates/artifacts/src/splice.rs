//! Writes a large file from fragments, and copies from its last version those that were made from the same inputs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_model::Text;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// The file of a large estate is larger than its memory may be, so about this many bytes are made at a time.
const BYTES_AT_ONCE: usize = 8 << 20;
const READ_BYTES: usize = 256 << 10;

pub struct Fragment<'a> {
    /// A hash of all that its bytes depend on. Without one it is always made.
    pub key: Option<u128>,
    pub holds: Holds,
    /// A guess.
    pub size: usize,
    pub write: Maker<'a>,
}

type Maker<'a> = Box<dyn Fn(&mut Vec<u8>) -> io::Result<()> + Sync + Send + 'a>;

/// What the list of changes needs to know of a fragment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Holds {
    /// Those of the file with this path, and a hash of what they say.
    Requirements(Text, u128),
    /// All of them, with their hash.
    Tables(u128),
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct Span {
    key: Option<u128>,
    pub holds: Holds,
    range: Range<u64>,
    checksum: u128,
}

/// They cover the whole file.
pub type Spans = Vec<Span>;

/// A file that was written from fragments.
pub struct Spliced {
    file: File,
    pub(crate) spans: Spans,
}

impl Spliced {
    pub(crate) fn open(path: &Path, spans: Spans) -> Option<Self> {
        let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        (file.metadata().ok()?.len() == spans.last()?.range.end).then_some(())?;
        Some(Self { file, spans })
    }

    /// Reads all of it, to tell whether it is just as it was written.
    pub(crate) fn is_whole(&self) -> bool {
        let mut reader = BufReader::with_capacity(READ_BYTES, &self.file);
        self.spans.iter().all(|span| {
            let mut part = reader.by_ref().take(span.range.end - span.range.start);
            let mut checksum = Xxh3Default::new();
            while let Ok(bytes @ [_, ..]) = part.fill_buf() {
                let length = bytes.len();
                checksum.update(bytes);
                part.consume(length);
            }
            checksum.digest128() == span.checksum
        })
    }

    pub(crate) fn read(&self, span: &Span) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(span.range.clone(), &mut bytes).map(|()| bytes)
    }

    /// Into a file, the system does the copying, and may share the blocks.
    fn copy(&self, range: Range<u64>, to: &mut impl Write) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        let length = range.end - range.start;
        let copied = io::copy(&mut (&self.file).take(length), to)?;
        if copied == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

enum Ready<'a> {
    Made(Vec<u8>, u128),
    Kept(&'a Span),
}

pub fn write(fragments: &[Fragment], earlier: Option<&Spliced>, file: &mut (impl Write + Send)) -> io::Result<Spans> {
    let earlier_spans = earlier.iter().flat_map(|earlier| &earlier.spans);
    let kept: FxHashMap<u128, &Span> = earlier_spans.filter_map(|span| Some((span.key?, span))).collect();
    let find = |fragment: &Fragment| kept.get(&fragment.key?).copied();
    let prepare = |fragment: &Fragment| {
        if let Some(span) = find(fragment) {
            return Ok(Ready::Kept(span));
        }
        let mut bytes = Vec::with_capacity(fragment.size);
        (fragment.write)(&mut bytes)?;
        let checksum = xxh3_128(&bytes);
        Ok(Ready::Made(bytes, checksum))
    };
    let (mut spans, mut rest, mut ready) = (Spans::new(), fragments, Vec::new());
    while !rest.is_empty() || !ready.is_empty() {
        let mut size = 0;
        let has_room = |fragment: &&Fragment| {
            let before = size;
            size += if find(fragment).is_some() { 0 } else { fragment.size };
            before < BYTES_AT_ONCE
        };
        let (batch, later) = rest.split_at(rest.iter().take_while(has_room).count());
        let (written, next) = rayon::join(
            || append(&ready, &fragments[spans.len()..], earlier, file, &mut spans),
            || batch.par_iter().map(prepare).collect::<io::Result<Vec<Ready>>>(),
        );
        (ready, rest) = (written.and(next)?, later);
    }
    Ok(spans)
}

fn append(
    ready: &[Ready],
    fragments: &[Fragment],
    earlier: Option<&Spliced>,
    file: &mut impl Write,
    spans: &mut Spans,
) -> io::Result<()> {
    let are_together = |one: &Ready, next: &Ready| matches!((one, next), (Ready::Kept(one), Ready::Kept(next)) if one.range.end == next.range.start);
    for run in ready.chunk_by(are_together) {
        match (&run[0], &run[run.len() - 1], earlier) {
            (Ready::Made(bytes, _), ..) => file.write_all(bytes)?,
            (Ready::Kept(first), Ready::Kept(last), Some(earlier)) => {
                earlier.copy(first.range.start..last.range.end, file)?
            }
            _ => unreachable!("only what is kept comes in runs, and it comes from the earlier file"),
        }
    }
    for (ready, fragment) in ready.iter().zip(fragments) {
        let (length, checksum) = match ready {
            Ready::Made(bytes, checksum) => (bytes.len() as u64, *checksum),
            Ready::Kept(span) => (span.range.end - span.range.start, span.checksum),
        };
        let start = spans.last().map_or(0, |span| span.range.end);
        spans.push(Span { key: fragment.key, holds: fragment.holds.clone(), range: start..start + length, checksum });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// The bytes, their spans, and the words that had to be made.
    fn spliced(words: &[&'static str], earlier: Option<&Spliced>) -> (Vec<u8>, Spans, String) {
        let (made, mut bytes) = (Mutex::new(Vec::new()), Vec::new());
        let fragments = Vec::from_iter(words.iter().map(|word| Fragment {
            key: Some(xxh3_128(word.as_bytes())),
            holds: Holds::Other,
            size: BYTES_AT_ONCE / 2,
            write: Box::new(|bytes| {
                made.lock().unwrap().push(*word);
                bytes.write_all(word.as_bytes())
            }),
        }));
        let spans = write(&fragments, earlier, &mut bytes).unwrap();
        let mut made = made.lock().unwrap().clone();
        made.sort_unstable();
        (bytes, spans, made.join(" "))
    }

    #[test]
    fn only_new_fragments_are_made_and_a_changed_file_gives_none() {
        let folder = tempfile::tempdir().unwrap();
        let (path, words) = (folder.path().join("file"), ["one", "two", "three", "four", "five"]);
        let open = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            Spliced::open(&path, spliced(&words, None).1).filter(Spliced::is_whole)
        };
        let good = spliced(&words, None).0;
        let (bytes, _, made) = spliced(&["four", "five", "six", "one", "three", "ten"], open(&good).as_ref());
        assert_eq!((&bytes[..], &made[..]), (&b"fourfivesixonethreeten"[..], "six ten"));
        for at in 0..good.len() {
            assert!(open(&good[..at]).is_none() && open(&[&good[..at], b"?", &good[at + 1..]].concat()).is_none());
        }
        assert!(open(&[&good[..], b"\n"].concat()).is_none());
    }
}
