//! The answers of the `rules` extractor, kept from one process to the next. A model's answers have their own store.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use shallflow_cache::{decode, encode};
use shallflow_dataflows::RequestKey;
use shallflow_model::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::answers::{Answered, Answers};

/// Then the format, the build, the entries (key, length, answer), and a hash of all before it.
const MAGIC: &[u8] = b"shallflow rules\n";
const FORMAT_VERSION: u32 = 1;

#[derive(Default)]
pub struct Memo {
    bytes: Vec<u8>,
    entries: FxHashMap<RequestKey, Range<usize>>,
}

impl Memo {
    /// Empty if there is no file, or another build wrote it.
    pub fn read(path: &Path, build: u128) -> Result<Self> {
        match std::fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::at(ErrorKind::Stored, path, cause)),
            Ok(bytes) => match bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes)
            {
                Some(version) if version > FORMAT_VERSION => {
                    Err(Error::at(ErrorKind::Stored, path, "a newer version of shallflow wrote it"))
                }
                _ => Self::parse(bytes, build).ok_or_else(|| Error::at(ErrorKind::Stored, path, "it is damaged")),
            },
        }
    }

    fn parse(bytes: Vec<u8>, build: u128) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        (xxh3_128(body) == u128::from_le_bytes(*checksum)).then_some(())?;
        let (writer, mut rest) = body.get(MAGIC.len() + size_of::<u32>()..)?.split_first_chunk()?;
        if u128::from_le_bytes(*writer) != build {
            return Some(Self::default());
        }
        let mut entries = FxHashMap::default();
        while let Some((key, after)) = rest.split_first_chunk() {
            let (length, after) = after.split_first_chunk()?;
            let (start, length) = (body.len() - after.len(), u32::from_le_bytes(*length) as usize);
            entries.insert(u128::from_le_bytes(*key), start..start + length);
            rest = after.get(length..)?;
        }
        Some(Self { bytes, entries })
    }

    pub fn get<T: DeserializeOwned>(&self, key: RequestKey) -> Option<T> {
        decode(&self.bytes[self.entries.get(&key)?.clone()])
    }

    /// An answer that it holds already is copied.
    pub fn write(&self, answers: &Answers, build: u128, file: &mut impl Write) -> io::Result<()> {
        let mut checksum = Xxh3Default::new();
        let mut put = |bytes: &[u8]| {
            checksum.update(bytes);
            file.write_all(bytes)
        };
        put(&[MAGIC, &FORMAT_VERSION.to_le_bytes(), &build.to_le_bytes()].concat())?;
        for (key, answer) in answers.all() {
            let bytes: Cow<[u8]> = match answer {
                _ if let Some(range) = self.entries.get(&key) => self.bytes[range.clone()].into(),
                Answered::Extracted(extraction) if let Some(stored) = extraction.stored() => encode(&stored).into(),
                Answered::Reduced(reduced) => encode(reduced).into(),
                _ => continue,
            };
            put(&key.to_le_bytes())?;
            put(&u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes())?;
            put(&bytes)?;
        }
        file.write_all(&checksum.digest128().to_le_bytes())
    }
}
