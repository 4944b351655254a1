//! The report's folder. A data file is named after its content, so one that exists need not be written again.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_artifacts::Reuse;
use shallflow_artifacts::file::{PARTIAL, remove, replace};
use shallflow_artifacts::guard::{self, Guard};
use shallflow_cache::digest;
use shallflow_model::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::layout::Picture;

pub const PAGE: &str = "index.html";
pub const REVIEWS: &str = "reviews.js";
pub const CHANGES: &str = "changes.js";
pub const DATA: &str = "data";
/// Part of each data file's name. Raise its last number when the same key comes to give other data.
const EDITION: &str = concat!(env!("CARGO_PKG_VERSION"), "/3");
const SCRIPT_END: &[u8; 3] = b");\n";

/// By their names.
type Files = Vec<(String, Vec<u8>)>;

/// Where an item stands in the JSON of a data file.
#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    bytes: Range<usize>,
    checksum: u128,
}

#[derive(Default)]
pub struct Folder {
    root: PathBuf,
    existing: FxHashSet<String>,
    used: Mutex<FxHashSet<String>>,
    drawing_time: Mutex<Duration>,
    /// The data of a report that is not written to disk.
    kept: Option<Mutex<Files>>,
}

impl Folder {
    pub fn open(root: PathBuf) -> Result<Self> {
        let data = root.join(DATA);
        let names = fs::create_dir_all(&data)
            .and_then(|()| fs::read_dir(&data))
            .map_err(|cause| Error::at(ErrorKind::Output, &data, cause))?;
        let existing = names.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        Ok(Self { root, existing, ..Self::default() })
    }

    pub fn in_memory() -> Self {
        Self { kept: Some(Mutex::default()), ..Self::default() }
    }

    /// What a folder in memory was given.
    pub fn into_files(self) -> Files {
        self.kept.and_then(|kept| kept.into_inner().ok()).unwrap_or_default()
    }

    /// Makes a picture, and counts the time that this takes.
    pub fn draw(&self, picture: impl FnOnce() -> Picture) -> Picture {
        let start = Instant::now();
        let picture = picture();
        *self.drawing_time.lock().expect("no thread panics while it holds the time") += start.elapsed();
        picture
    }

    /// Summed over the threads.
    pub fn drawing_time(&self) -> Duration {
        *self.drawing_time.lock().expect("no thread panics while it holds the time")
    }

    /// Stores a value, and returns the name by which the page loads it.
    pub fn put(&self, kind: &str, value: &impl Serialize) -> Result<String> {
        let json = json(value);
        self.put_keyed(kind, xxh3_64(&json), || json)
    }

    /// The name that `put` gave for the same key in the last publication, if that file is still there.
    pub fn remembered(
        &self,
        reuse: &Reuse,
        kind: &str,
        key: Option<u128>,
        put: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        let key = key.map(|key| digest(&(kind, key)));
        let is_there = |name: &String| {
            let file = format!("{name}.js");
            let is_whole = ends_as_script(&self.root.join(DATA).join(&file)).unwrap_or(false);
            self.used.lock().expect("no thread panics while it holds the names").extend(is_whole.then_some(file));
            is_whole
        };
        let name = reuse.recall(key).filter(is_there).map_or_else(put, Ok)?;
        reuse.note(key, &name);
        Ok(name)
    }

    /// Stores a list from the JSON of its items. `keys` has a hash of all that each depends on, unless nothing is reused.
    /// An item with the same key as in the last publication is copied from the file that it stood in.
    pub fn put_items(
        &self,
        reuse: &Reuse,
        kind: &str,
        keys: &[Option<u128>],
        item: impl Fn(usize) -> Vec<u8> + Sync,
    ) -> Result<String> {
        let keys = Vec::from_iter(keys.iter().map(|key| key.map(|key| digest(&(kind, "item", key)))));
        let name = self.remembered(reuse, kind, reuse.key(|| digest(&keys)), || {
            let items = self.earlier_items(reuse, &keys).into_par_iter().enumerate();
            let items: Vec<Vec<u8>> = items.map(|(at, kept)| kept.unwrap_or_else(|| inert(&item(at)))).collect();
            let json = [b"[", &items.join(&b',')[..], b"]"].concat();
            let name = self.put_keyed(kind, xxh3_64(&json), || json)?;
            let mut start = 1;
            for (key, item) in keys.iter().zip(&items) {
                reuse.note(
                    *key,
                    &Item { name: name.clone(), bytes: start..start + item.len(), checksum: xxh3_128(item) },
                );
                start += item.len() + 1;
            }
            Ok(name)
        })?;
        keys.into_iter().flatten().for_each(|key| reuse.carry_over(key));
        Ok(name)
    }

    fn earlier_items(&self, reuse: &Reuse, keys: &[Option<u128>]) -> Vec<Option<Vec<u8>>> {
        let mut scripts = FxHashMap::<String, Vec<u8>>::default();
        let mut earlier = |key: Option<u128>| {
            let Item { name, bytes, checksum } = reuse.recall(key)?;
            let read = || fs::read(self.root.join(DATA).join(format!("{name}.js"))).unwrap_or_default();
            let item = json_of(&name, scripts.entry(name.clone()).or_insert_with(read))?.get(bytes)?;
            (xxh3_128(item) == checksum).then(|| item.to_vec())
        };
        keys.iter().map(|key| earlier(*key)).collect()
    }

    /// Like [`Self::put`], for a value that is so large that a hash of it costs much less than its JSON.
    pub fn put_large(&self, reuse: &Reuse, kind: &str, value: &(impl Serialize + Hash)) -> Result<String> {
        self.remembered(reuse, kind, reuse.key(|| digest(value)), || self.put(kind, value))
    }

    /// Like [`Self::put`], for JSON that is costly to make. `key` is a hash of all that it depends on.
    pub fn put_keyed(&self, kind: &str, key: u64, json: impl FnOnce() -> Vec<u8>) -> Result<String> {
        let name = format!("{kind}-{:016x}", key ^ xxh3_64(EDITION.as_bytes()));
        self.put_file(format!("{name}.js"), ends_as_script, || script(&name, &json()))?;
        Ok(name)
    }

    pub fn put_text(&self, file: String, text: &str) -> Result<()> {
        self.put_file(file, |path| Ok(fs::read(path)? == text.as_bytes()), || text.into())
    }

    /// A file that was emptied or cut short is written again.
    fn put_file(
        &self,
        file: String,
        is_whole: impl FnOnce(&Path) -> io::Result<bool>,
        bytes: impl FnOnce() -> Vec<u8>,
    ) -> Result<()> {
        shallflow_model::Halt::checkpoint();
        let (path, is_there) = (self.root.join(DATA).join(&file), self.existing.contains(&file));
        let is_first = self.used.lock().expect("no thread panics while it holds the names").insert(file.clone());
        if let Some(kept) = self.kept.as_ref().filter(|_| is_first) {
            let bytes = bytes();
            kept.lock().expect("no thread panics while it holds the files").push((file, bytes));
            return Ok(());
        }
        if !is_first || is_there && is_whole(&path).unwrap_or(false) { Ok(()) } else { replace(&path, &bytes()) }
    }

    pub fn remove_unused(self) -> Result<()> {
        let used = self.used.into_inner().expect("no thread panics while it holds the names");
        let mut unused = self
            .existing
            .difference(&used)
            .map(|file| self.root.join(DATA).join(file))
            .filter(|path| is_data_file(path));
        unused.try_for_each(|path| remove(&path))
    }
}

fn ends_as_script(path: &Path) -> io::Result<bool> {
    let (mut file, mut end) = (File::open(path)?, [0; SCRIPT_END.len()]);
    file.seek(SeekFrom::End(-(end.len() as i64)))?;
    file.read_exact(&mut end)?;
    Ok(end == *SCRIPT_END)
}

/// A data file says its own name, and the style and the scripts are named after their hash.
fn is_data_file(path: &Path) -> bool {
    let Some((stem, ending)) = path.file_name().and_then(|name| name.to_str()?.split_once('.')) else { return false };
    let Some((kind, hash)) = stem.rsplit_once('-').filter(|(_, hash)| hash.len() == 16) else { return false };
    let Ok(hash) = u64::from_str_radix(hash, 16) else { return false };
    let has_hash = |bytes: Vec<u8>| xxh3_64(&bytes) == hash || xxh3_64(guard::text(&bytes).as_bytes()) == hash;
    match (kind, ending) {
        ("app", "js") | ("style", "css") => path.is_file() && fs::read(path).is_ok_and(has_hash),
        (_, "js") => guard::holds(path, |head| is_script(stem, head)),
        _ => {
            let writer = ending.strip_suffix(PARTIAL).and_then(|rest| rest.split_once('.'));
            matches!(writer, Some(("js" | "css", process)) if process.parse::<u32>().is_ok())
        }
    }
}

fn is_script(name: &str, head: &str) -> bool {
    head.starts_with(&format!("receive(\"{name}\","))
}

/// `file` is [`PAGE`], [`CHANGES`] or [`REVIEWS`].
fn is_ours(file: &str, head: &str) -> bool {
    match file.strip_suffix(".js") {
        Some(name) => is_script(name, head),
        None => head.contains("<body data-index=\"index-") && head.contains("<script src=\"data/app-"),
    }
}

/// Whether the folder holds this one of the three files, as a run wrote it.
pub fn has(root: &Path, file: &str) -> bool {
    guard::holds(&root.join(file), |head| is_ours(file, head))
}

pub fn claim(guard: &mut Guard, root: &Path, file: &str) {
    guard.claim(&root.join(file), |head| is_ours(file, head));
}

/// What is left of a report whose page is gone.
pub fn remove_data(root: &Path) -> Result<()> {
    Folder::open(root.to_owned())?.remove_unused()?;
    // They stay if the user keeps something in them.
    let _ = fs::remove_dir(root.join(DATA)).and_then(|()| fs::remove_dir(root));
    Ok(())
}

pub fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the report's data has only text and numbers")
}

/// A script that hands JSON to the page. It holds no `<`, so no text in it can end a script element.
pub fn script(name: &str, json: &[u8]) -> Vec<u8> {
    let mut script = Vec::with_capacity(json.len() + 128);
    script.extend_from_slice(format!("receive(\"{name}\",").as_bytes());
    append_inert(json, &mut script);
    script.extend_from_slice(SCRIPT_END);
    script
}

/// As it stands in a script.
fn inert(json: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(json.len());
    append_inert(json, &mut bytes);
    bytes
}

fn append_inert(json: &[u8], bytes: &mut Vec<u8>) {
    let mut copied = 0;
    for index in memchr::memchr_iter(b'<', json) {
        bytes.extend_from_slice(&json[copied..index]);
        bytes.extend_from_slice(b"\\u003c");
        copied = index + 1;
    }
    bytes.extend_from_slice(&json[copied..]);
}

/// The reverse of [`script`].
pub fn json_of<'a>(name: &str, script: &'a [u8]) -> Option<&'a [u8]> {
    script.strip_prefix(format!("receive(\"{name}\",").as_bytes())?.trim_ascii_end().strip_suffix(b");")
}
