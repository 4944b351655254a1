//! Where answers are kept: a file that several processes may share, or the caller's own backend.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use futures_util::future::BoxFuture;
use redb::{ConcurrencyMode, Database, ReadableDatabase, ReadableTable, TableDefinition};
use sha2::{Digest, Sha256};
use shallflow_model::{Error, ErrorKind, Result};
use tokio::sync::oneshot;

/// Of the file's tables and of the answers in them. It is in every key too, for stores that versions share.
const FORMAT_VERSION: u64 = 1;
const FILE_NAME: &str = "answers.redb";
const ANSWERS: TableDefinition<&[u8], &[u8]> = TableDefinition::new("answers");
const FORMAT: TableDefinition<&str, u64> = TableDefinition::new("format");
const CACHE_BYTES: usize = 32 << 20;

/// A hash of all that an answer depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnswerKey(pub [u8; 32]);

impl AnswerKey {
    pub(super) fn of(parts: &[&str]) -> Self {
        let mut hasher = Sha256::new_with_prefix(FORMAT_VERSION.to_le_bytes());
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for AnswerKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

/// Keeps answers, which are opaque to it and never change.
pub trait AnswerStore: Send + Sync {
    fn get<'a>(&'a self, key: &'a AnswerKey) -> BoxFuture<'a, Result<Option<Vec<u8>>>>;
    /// The first writer wins. Returns the answer that stands under the key, once it is durable.
    fn put<'a>(&'a self, key: &'a AnswerKey, answer: Vec<u8>) -> BoxFuture<'a, Result<Vec<u8>>>;
}

#[derive(Clone)]
pub enum Store {
    /// A file in this folder.
    Folder(PathBuf),
    Shared(Arc<dyn AnswerStore>),
}

impl Store {
    pub(super) fn open(self) -> Result<Arc<dyn AnswerStore>> {
        match self {
            Self::Folder(folder) => Ok(Arc::new(FileStore::open(&folder)?)),
            Self::Shared(store) => Ok(store),
        }
    }

    pub(super) fn exists(&self) -> bool {
        match self {
            Self::Folder(folder) => folder.join(FILE_NAME).exists(),
            Self::Shared(_) => true,
        }
    }
}

struct Write {
    key: AnswerKey,
    answer: Vec<u8>,
    done: oneshot::Sender<Result<Vec<u8>>>,
}

struct FileStore {
    path: PathBuf,
    database: Arc<Database>,
    /// One thread commits all the writes that are waiting, so that they share one sync.
    writer: Option<(mpsc::Sender<Write>, JoinHandle<()>)>,
}

impl FileStore {
    fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::at(ErrorKind::Output, folder, cause))?;
        let path = folder.join(FILE_NAME);
        let (database, version) = open_database(&path).map_err(|cause| {
            Error::at(ErrorKind::Stored, &path, format_args!("the answer store cannot be opened: {cause}"))
                .with_hint("if it is damaged, restore it or move it away; the answers in it are then asked for again")
        })?;
        if version > FORMAT_VERSION {
            let cause = format!("the answer store has format {version}, and this version reads {FORMAT_VERSION}");
            return Err(
                Error::at(ErrorKind::Stored, &path, cause).with_hint("upgrade shallflow, or use another output folder")
            );
        }
        let database = Arc::new(database);
        let (sender, writes) = mpsc::channel();
        let thread = thread::spawn({
            let (database, path) = (database.clone(), path.clone());
            move || write_until_closed(&database, &path, &writes)
        });
        Ok(Self { path, database, writer: Some((sender, thread)) })
    }

    fn read(&self, key: &AnswerKey) -> std::result::Result<Option<Vec<u8>>, redb::Error> {
        let table = self.database.begin_read()?.open_table(ANSWERS)?;
        Ok(table.get(key.0.as_slice())?.map(|answer| answer.value().to_vec()))
    }
}

fn open_database(path: &Path) -> std::result::Result<(Database, u64), redb::Error> {
    let database = Database::builder()
        .set_cache_size(CACHE_BYTES)
        .set_concurrency_mode(ConcurrencyMode::MultiWriter)
        .set_check_integrity_on_open(true)
        .create(path)?;
    let transaction = database.begin_write()?;
    let found = transaction.open_table(FORMAT)?.get("version")?.map(|version| version.value());
    if found.is_none() {
        transaction.open_table(FORMAT)?.insert("version", FORMAT_VERSION)?;
        transaction.open_table(ANSWERS)?;
        transaction.commit()?;
    } else {
        transaction.abort()?;
    }
    Ok((database, found.unwrap_or(FORMAT_VERSION)))
}

fn write_until_closed(database: &Database, path: &Path, writes: &mpsc::Receiver<Write>) {
    while let Ok(first) = writes.recv() {
        let mut batch: Vec<Write> = std::iter::once(first).chain(writes.try_iter()).collect();
        let outcome = commit(database, &mut batch).map_err(|cause| Error::at(ErrorKind::Output, path, cause));
        for write in batch {
            // The answer is kept even if its request was cancelled meanwhile.
            let _ = write.done.send(outcome.clone().map(|()| write.answer));
        }
    }
}

/// Stores the new answers, and replaces the others by those that another run stored first.
fn commit(database: &Database, batch: &mut [Write]) -> std::result::Result<(), redb::Error> {
    let transaction = database.begin_write()?;
    let mut table = transaction.open_table(ANSWERS)?;
    for write in batch {
        let standing = table.get(write.key.0.as_slice())?.map(|answer| answer.value().to_vec());
        match standing {
            Some(answer) => write.answer = answer,
            None => drop(table.insert(write.key.0.as_slice(), write.answer.as_slice())?),
        }
    }
    drop(table);
    Ok(transaction.commit()?)
}

impl AnswerStore for FileStore {
    fn get<'a>(&'a self, key: &'a AnswerKey) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async move { self.read(key).map_err(|cause| Error::at(ErrorKind::Stored, &self.path, cause)) })
    }

    fn put<'a>(&'a self, key: &'a AnswerKey, answer: Vec<u8>) -> BoxFuture<'a, Result<Vec<u8>>> {
        let (done, stored) = oneshot::channel();
        if let Some((sender, _)) = &self.writer {
            // A failed send drops `done`, which is reported below.
            let _ = sender.send(Write { key: *key, answer, done });
        }
        Box::pin(async move {
            stored.await.map_err(|_| Error::at(ErrorKind::Output, &self.path, "the answer could not be written"))?
        })
    }
}

impl Drop for FileStore {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::{extract, reduce};

    fn sample() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE_NAME), include_bytes!("../../../tests/product/llm/answers-v1.redb"))
            .unwrap();
        folder
    }

    fn is_read_as<T: DeserializeOwned>(store: &FileStore, name: &str) -> bool {
        serde_json::from_slice::<T>(&store.read(&AnswerKey::of(&[name])).unwrap().unwrap()).is_ok()
    }

    #[test]
    fn a_store_of_format_1_still_opens() {
        let folder = sample();
        let store = FileStore::open(folder.path()).unwrap();
        assert!(is_read_as::<extract::Said>(&store, "claims"));
        assert!(is_read_as::<shallflow_boundary::Judgement>(&store, "verdict"));
        assert!(is_read_as::<reduce::Said>(&store, "summaries"));
        assert_eq!(
            store.read(&AnswerKey::of(&["vector"])).unwrap(),
            Some([0.6f32, 0.8].map(f32::to_le_bytes).concat())
        );
    }

    #[test]
    fn a_store_of_a_later_format_is_refused() {
        let folder = sample();
        let (database, _) = open_database(&folder.path().join(FILE_NAME)).unwrap();
        let transaction = database.begin_write().unwrap();
        transaction.open_table(FORMAT).unwrap().insert("version", FORMAT_VERSION + 1).unwrap();
        transaction.commit().unwrap();
        drop(database);
        assert!(FileStore::open(folder.path()).err().unwrap().to_string().contains("has format 2"));
    }

    #[tokio::test]
    async fn of_two_runs_the_first_to_store_an_answer_wins() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other] = [(); 2].map(|()| FileStore::open(folder.path()).unwrap());
        let key = AnswerKey::of(&["question"]);
        assert_eq!(one.put(&key, b"first".to_vec()).await.unwrap(), b"first");
        assert_eq!(other.put(&key, b"second".to_vec()).await.unwrap(), b"first");
    }
}
