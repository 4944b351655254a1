//! The report's folder. A data file is named after its content, so one that exists need not be written again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashSet;
use serde::Serialize;
use shallflow_model::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::xxh3_64;

pub const PAGE: &str = "index.html";
pub const REVIEWS: &str = "reviews.js";
pub const CHANGES: &str = "changes.js";
pub const DATA: &str = "data";

pub struct Folder {
    pub root: PathBuf,
    existing: FxHashSet<String>,
    used: Mutex<FxHashSet<String>>,
}

impl Folder {
    pub fn open(root: PathBuf) -> Result<Self> {
        let data = root.join(DATA);
        let names = fs::create_dir_all(&data)
            .and_then(|()| fs::read_dir(&data))
            .map_err(|cause| Error::at(ErrorKind::Output, &data, cause))?;
        let existing = names.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        Ok(Self { root, existing, used: Mutex::default() })
    }

    /// Stores a value, and returns the name by which the page loads it.
    pub fn put(&self, kind: &str, value: &impl Serialize) -> Result<String> {
        let json = json(value);
        self.put_keyed(kind, xxh3_64(&json), || json)
    }

    /// The same for JSON that is costly to make. `key` is a hash of all that it depends on.
    pub fn put_keyed(&self, kind: &str, key: u64, json: impl FnOnce() -> Vec<u8>) -> Result<String> {
        let name = format!("{kind}-{:016x}", key ^ xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()));
        self.put_file(format!("{name}.js"), || script(&name, &json()))?;
        Ok(name)
    }

    pub fn put_file(&self, file: String, bytes: impl FnOnce() -> Vec<u8>) -> Result<()> {
        let path = self.root.join(DATA).join(&file);
        let is_there = self.existing.contains(&file);
        let is_first = self.used.lock().expect("no thread panics while it holds the names").insert(file);
        if is_first && !is_there { replace(&path, &bytes()) } else { Ok(()) }
    }

    pub fn remove_unused(self) -> Result<()> {
        let used = self.used.into_inner().expect("no thread panics while it holds the names");
        let mut unused = self.existing.difference(&used).filter(|file| is_data_file(file));
        unused.try_for_each(|file| remove(&self.root.join(DATA).join(file)))
    }
}

/// Only what this module names is ever deleted.
fn is_data_file(file: &str) -> bool {
    let hash = file.split_once('.').and_then(|(stem, _)| stem.rsplit_once('-')).map_or("", |(_, hash)| hash);
    hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An earlier report would show requirements that are out of date.
pub fn remove_report(root: &Path) -> Result<()> {
    if root.join(REVIEWS).exists() {
        Folder::open(root.to_owned())?.remove_unused()?;
        [PAGE, CHANGES, REVIEWS].iter().try_for_each(|file| remove(&root.join(file)))?;
        // They stay if the user keeps something in them.
        let _ = fs::remove_dir(root.join(DATA)).and_then(|()| fs::remove_dir(root));
    }
    Ok(())
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::at(ErrorKind::Output, path, cause)),
        _ => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the report's data has only text and numbers")
}

/// A script that hands JSON to the page. It holds no `<`, so no text in it can end a script element.
pub fn script(name: &str, json: &[u8]) -> Vec<u8> {
    let mut script = Vec::with_capacity(json.len() + 128);
    script.extend_from_slice(format!("receive(\"{name}\",").as_bytes());
    let mut copied = 0;
    for index in memchr::memchr_iter(b'<', json) {
        script.extend_from_slice(&json[copied..index]);
        script.extend_from_slice(b"\\u003c");
        copied = index + 1;
    }
    script.extend_from_slice(&json[copied..]);
    script.extend_from_slice(b");\n");
    script
}

/// A reader sees the old bytes or the new ones, never a part.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes))
}

/// The same, for what no run can make again.
pub fn replace_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes).and_then(|()| file.sync_all()))
}

fn replace_with(path: &Path, write: impl FnOnce(&mut fs::File) -> io::Result<()>) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(format!(".{}.partial", std::process::id()));
    let written =
        fs::File::create(&partial).and_then(|mut file| write(&mut file)).and_then(|()| fs::rename(&partial, path));
    written.map_err(|cause| {
        let _ = fs::remove_file(&partial);
        Error::at(ErrorKind::Output, path, cause)
    })
}
