//! Places as evidence: with the node that holds them, and a hash of their lines.

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::Evidence;
use shallflow_model::{Place, Text};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::catalog::Catalog;
use crate::file::File;
use crate::hex;

/// From this many lines on, a hash is kept so that it can be carried further.
const LONG_LINES: u32 = 50;

/// The files that one section cites.
pub struct Citations<'a> {
    catalog: &'a Catalog,
    files: FxHashMap<Text, Option<Cited<'a>>>,
    snippet: Vec<u8>,
    /// By file and first line: the last line that was hashed, and the state. Each rule of a long run of decisions
    /// cites all those before it, so hashing each place afresh would cost the square of their number.
    long: FxHashMap<(Text, u32), (u32, Xxh3Default)>,
}

struct Cited<'a> {
    file: &'a File,
    text: Text,
    /// The offset at which each line starts, then the end of the text.
    starts: Vec<usize>,
    /// The first and last line and the key of each procedure, sorted.
    procedures: Vec<(u32, u32, u64)>,
}

impl<'a> Cited<'a> {
    fn new(file: &'a File) -> Self {
        let text = file.source.text.load();
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        let own = file
            .routines
            .iter()
            .map(|routine| file.node(routine))
            .filter(|node| node.place.file_path == file.source.path);
        let mut procedures: Vec<_> = own.map(|node| (node.place.start_line, node.place.end_line, node.key.0)).collect();
        procedures.sort_unstable();
        Self { file, starts: [0].into_iter().chain(ends).chain([text.len()]).collect(), text, procedures }
    }

    fn text(&self, place: &Place) -> &str {
        let offset = |line: u32| self.starts[(line as usize).min(self.starts.len() - 1)];
        self.text.get(offset(place.start_line.saturating_sub(1))..offset(place.end_line)).unwrap_or_default()
    }

    /// The procedure at this line, or else the file's outermost node.
    fn node(&self, line: u32) -> Option<u64> {
        let before = &self.procedures[..self.procedures.partition_point(|(start, ..)| *start <= line)];
        let procedure = before.last().filter(|(_, end, _)| line <= *end).map(|(.., key)| *key);
        procedure.or_else(|| self.file.brief.nodes.first().map(|node| node.key.0))
    }
}

impl<'a> Citations<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, files: FxHashMap::default(), snippet: Vec::new(), long: FxHashMap::default() }
    }

    /// Lines of the node with this id.
    pub fn own(&mut self, place: &Place, node_id: &Text) -> Evidence {
        let (Place { file_path, start_line, end_line }, snippet_hash) = (place.clone(), hex(self.hash(place)));
        Evidence { file_path, start_line, end_line, node_id: node_id.clone(), snippet_hash }
    }

    fn hash(&mut self, place: &Place) -> u64 {
        if place.end_line.saturating_sub(place.start_line) < LONG_LINES {
            return xxh3_64(self.snippet(place));
        }
        let key = (place.file_path.clone(), place.start_line);
        let (start_line, mut hasher) = match self.long.remove(&key) {
            Some((reached, hasher)) if reached <= place.end_line => (reached.saturating_add(1), hasher),
            _ => (place.start_line, Xxh3Default::new()),
        };
        hasher.update(self.snippet(&Place { start_line, ..place.clone() }));
        let hash = hasher.digest();
        self.long.insert(key, (place.end_line, hasher));
        hash
    }

    /// The lines, without their trailing blanks.
    fn snippet(&mut self, place: &Place) -> &[u8] {
        self.file(&place.file_path);
        let text = self.files[&place.file_path].as_ref().map_or("", |file| file.text(place));
        self.snippet.clear();
        for line in text.lines() {
            self.snippet.extend_from_slice(line.trim_ascii_end().as_bytes());
            self.snippet.push(b'\n');
        }
        &self.snippet
    }

    /// Lines that the node with this id relies on.
    pub fn support(&mut self, place: &Place, relying: &Text) -> Evidence {
        let holder = self.file(&place.file_path).and_then(|file| file.node(place.start_line)).map(hex);
        self.own(place, holder.as_ref().unwrap_or(relying))
    }

    /// The files that were cited, in order, each with its [`digest`].
    pub fn into_digests(self) -> Vec<(Text, u128)> {
        let mut paths = Vec::from_iter(self.files.into_keys());
        paths.sort_unstable();
        paths.into_iter().map(|path| (path.clone(), digest(self.catalog, &path))).collect()
    }

    fn file(&mut self, path: &Text) -> Option<&Cited<'a>> {
        if !self.files.contains_key(path) {
            self.files.insert(path.clone(), self.catalog.file(path).map(|file| Cited::new(file)));
        }
        self.files[path].as_ref()
    }
}

/// A hash of all that evidence takes from a file, or from the lack of it.
pub fn digest(catalog: &Catalog, path: &str) -> u128 {
    catalog.file(path).map_or(0, |file| file.digest.wrapping_add(file.shape))
}
