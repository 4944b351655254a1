//! What only the report holds of a run, read back: its source text and its chapters.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use shallflow_model::{Error, ErrorKind, Result};

use super::chapters::Node;
use super::files::{self, DATA, PAGE};

pub struct Published {
    data: PathBuf,
    about: About,
    /// In the order of the shards.
    paths: Vec<String>,
}

#[derive(Deserialize)]
struct About {
    shards: Vec<Shard>,
    #[serde(default)]
    functions: Functions,
}

#[derive(Deserialize)]
struct Shard {
    end: usize,
    source: Option<String>,
}

#[derive(Default, Deserialize)]
struct Functions {
    chapters: Option<String>,
}

impl Published {
    /// None when the run has no report.
    pub fn open(out_dir: &Path) -> Result<Option<Self>> {
        let root = out_dir.join(super::FOLDER);
        let page = fs::read_to_string(root.join(PAGE)).unwrap_or_default();
        let Some(name) = page.split("<body data-index=\"").nth(1).and_then(|rest| rest.split('"').next()) else {
            return Ok(None);
        };
        type File = ((String, IgnoredAny, IgnoredAny, IgnoredAny, IgnoredAny), IgnoredAny, IgnoredAny);
        let data = root.join(DATA);
        let (about, files): (About, Vec<File>) = load(&data, name)?;
        Ok(Some(Self { data, about, paths: files.into_iter().map(|((path, ..), ..)| path).collect() }))
    }

    pub fn has_source(&self) -> bool {
        self.about.shards.iter().all(|shard| shard.source.is_some())
    }

    /// The texts of the files for which `is_wanted` holds. A member has none, since its library's holds it.
    pub fn texts(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
        let (mut found, mut start) = (Vec::new(), 0);
        for Shard { end, source } in &self.about.shards {
            let paths = self.paths.get(std::mem::replace(&mut start, *end)..*end).unwrap_or_default();
            if let Some(source) = source.as_ref().filter(|_| paths.iter().any(|path| is_wanted(path))) {
                let texts: Vec<String> = load(&self.data, source)?;
                found.extend(paths.iter().cloned().zip(texts).filter(|(path, _)| is_wanted(path)));
            }
        }
        Ok(found)
    }

    /// That of a function which is no part of another.
    pub fn chapter(&self, id: &str) -> Result<Option<Vec<Node>>> {
        let Some(list) = &self.about.functions.chapters else { return Ok(None) };
        let places: BTreeMap<String, (String, usize, IgnoredAny)> = load(&self.data, list)?;
        let Some((run, place, _)) = places.get(id) else { return Ok(None) };
        Ok(load::<Vec<Vec<Node>>>(&self.data, run)?.into_iter().nth(*place))
    }
}

fn load<T: DeserializeOwned>(data: &Path, name: &str) -> Result<T> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::at(ErrorKind::Stored, data, format_args!("the report's part {name} cannot be read: {cause}"))
            .with_hint("run `shallflow extract` again")
    };
    // The name comes from a file, and must not lead out of the folder.
    if !name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'-') {
        return Err(damaged(&"that is no name of one"));
    }
    let script = fs::read(data.join(format!("{name}.js"))).map_err(|cause| damaged(&cause))?;
    let json = files::json_of(name, &script).ok_or_else(|| damaged(&"it is not whole"))?;
    serde_json::from_slice(json).map_err(|cause| damaged(&cause))
}
