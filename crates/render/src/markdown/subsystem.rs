//! A subsystem's page in a split document. A chapter with the same key as on the last such page is copied from there.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::Reuse;
use shallflow_cache::digest;
use shallflow_model::Text;
use xxhash_rust::xxh3::xxh3_128;

use super::chapter;
use super::keys::Keys;
use super::page::{Layout, Page};

/// Where a chapter stands on its page, and what it cites. Its key covers the list of files, so an index tells a file.
#[derive(Serialize, Deserialize)]
struct Placed {
    key: u128,
    bytes: Range<usize>,
    citations: Vec<(usize, u32, u32)>,
}

/// The page's checksum, and its chapters.
type Note = (u128, Vec<Placed>);

pub fn page<'a>(layout: &'a Layout<'a>, index: usize, path: &str, keys: &Keys, reuse: &Reuse) -> Vec<u8> {
    let note_key = digest(&("chapters of", path));
    let bytes = reuse.page(path, keys.of_subsystem(layout, index), || {
        let (earlier, known) =
            reuse.recall(Some(note_key)).and_then(|note| read(note, path, reuse)).unwrap_or_default();
        let write = |&at: &usize| {
            let (key, mut page) = (keys.of([at].into_iter()), Page::new(layout, true));
            match key.and_then(|key| known.get(&key)) {
                Some(Placed { bytes, citations, .. }) => {
                    let cited = |&(file, start, end): &(usize, u32, u32)| {
                        (layout.outline.files[file].summary.file_path.clone(), start, end)
                    };
                    page.quote(&earlier[bytes.clone()], citations.iter().map(cited));
                }
                None => chapter::write(&mut page, at),
            }
            (key, page)
        };
        let (mut page, mut placed) = (Page::new(layout, true), Vec::new());
        chapter::write_opening(&mut page, index);
        for (key, own) in layout.chapters.of_subsystem[index].par_iter().map(write).collect::<Vec<_>>() {
            let cited = |(path, start, end): &(Text, u32, u32)| Some((layout.outline.file_index(path)?, *start, *end));
            let bytes = page.length()..page.length() + own.length();
            placed.extend(key.and_then(|key| {
                Some(Placed { key, bytes, citations: own.citations().iter().map(cited).collect::<Option<_>>()? })
            }));
            page.append(own);
        }
        let bytes = super::finished(page);
        reuse.note(reuse.key(|| note_key), &(xxh3_128(&bytes), placed));
        bytes
    });
    reuse.carry_over(note_key);
    bytes
}

fn read((checksum, chapters): Note, path: &str, reuse: &Reuse) -> Option<(String, FxHashMap<u128, Placed>)> {
    let text = String::from_utf8(reuse.published(path, checksum)?).ok()?;
    Some((text, chapters.into_iter().map(|chapter| (chapter.key, chapter)).collect()))
}
