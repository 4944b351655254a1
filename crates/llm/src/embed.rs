//! Embeddings: stored one by one, asked for in batches.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value, json};
use shallflow_boundary::{Answer, Embedder, Reply};
use shallflow_model::{Error, ErrorKind, Text};
use shallflow_settings::LlmSettings;
use tokio::sync::oneshot;

use super::answers::{Answers, Failure, Outcome, damaged, settle};
use super::client::{Api, Call, Client};
use super::meter::Tokens;
use super::prompt::tokens_in;
use super::{AnswerKey, lock};

/// How long a statement waits for others to share its request.
const GATHERING: Duration = Duration::from_millis(10);

struct Wanted {
    statement: Text,
    done: oneshot::Sender<Outcome<Vec<u8>>>,
}

#[derive(Clone)]
pub struct Embeddings {
    client: Arc<Client>,
    answers: Arc<Answers>,
    waiting: Arc<Mutex<Vec<Wanted>>>,
}

pub fn key(settings: &LlmSettings, statement: &str) -> AnswerKey {
    AnswerKey::of(&["embedding", &settings.embedding_model, settings.embedder(), statement])
}

impl Embedder for Embeddings {
    fn embed(&self, statement: Text) -> Reply<'_, Vec<f32>> {
        Box::pin(async move { settle(self.vector(statement).await) })
    }
}

impl Embeddings {
    pub fn new(client: Arc<Client>, answers: Arc<Answers>) -> Self {
        Self { client, answers, waiting: Arc::default() }
    }

    async fn vector(&self, statement: Text) -> Outcome<Answer<Vec<f32>>> {
        let key = key(&self.client.settings, &statement);
        let _turn = self.answers.turn(key).await;
        let stored = self.answers.store.get(&key).await?;
        let is_reused = stored.is_some();
        let bytes = match stored {
            Some(bytes) => bytes,
            None => self
                .enqueue(statement)
                .await
                .map_err(|_| Error::new(ErrorKind::Internal, "a request for embeddings was lost"))??,
        };
        match bytes.as_chunks() {
            (numbers @ [_, ..], []) => {
                Ok(Answer::new(numbers.iter().copied().map(f32::from_le_bytes).collect(), is_reused))
            }
            _ => Err(damaged(&key).into()),
        }
    }

    fn enqueue(&self, statement: Text) -> oneshot::Receiver<Outcome<Vec<u8>>> {
        let (done, answer) = oneshot::channel();
        let mut waiting = lock(&self.waiting);
        if waiting.is_empty() {
            tokio::spawn(self.clone().send_waiting());
        }
        waiting.push(Wanted { statement, done });
        answer
    }

    async fn send_waiting(self) {
        tokio::time::sleep(GATHERING).await;
        let mut waiting =
            std::mem::take(&mut *lock(&self.waiting)).into_iter().filter(|wanted| !wanted.done.is_closed());
        let batches =
            std::iter::repeat_with(|| waiting.by_ref().take(self.client.settings.embedding_batch).collect::<Vec<_>>());
        let batches: Vec<_> = batches.take_while(|batch| !batch.is_empty()).collect();
        join_all(batches.into_iter().map(|batch| self.serve(batch))).await;
    }

    /// Gives up when nobody waits for the batch any more.
    async fn serve(&self, mut batch: Vec<Wanted>) {
        let statements: Vec<Text> = batch.iter().map(|wanted| wanted.statement.clone()).collect();
        let outcomes = tokio::select! {
            outcomes = self.ask_or_halve(&statements) => outcomes,
            _ = join_all(batch.iter_mut().map(|wanted| wanted.done.closed())) => return,
        };
        for (wanted, outcome) in batch.into_iter().zip(outcomes) {
            let _ = wanted.done.send(outcome);
        }
    }

    /// Halving finds the statement at fault, and the largest batch that the server takes.
    fn ask_or_halve<'a>(&'a self, statements: &'a [Text]) -> BoxFuture<'a, Vec<Outcome<Vec<u8>>>> {
        Box::pin(async move {
            match self.ask(statements).await {
                Ok(outcomes) => outcomes,
                Err(Failure::TooLong(_) | Failure::Declined(_)) if statements.len() > 1 => {
                    let halves = statements.chunks(statements.len().div_ceil(2));
                    join_all(halves.map(|half| self.ask_or_halve(half))).await.concat()
                }
                Err(failure) => vec![Err(failure); statements.len()],
            }
        })
    }

    async fn ask(&self, statements: &[Text]) -> Outcome<Vec<Outcome<Vec<u8>>>> {
        let model = self.client.settings.embedder();
        let expected = Tokens { embedding: statements.iter().map(|text| tokens_in(text)).sum(), ..Tokens::default() };
        let body = || json!({ "model": model, "input": statements });
        let received =
            self.client.call(Call { api: Api::Embeddings, model, expected, body: &body, adapt: &|_, _| false }).await?;
        let vectors = in_order(&received.body["data"], statements.len())?;
        let size = self.settled_size(&vectors).await?;
        let stored = statements.iter().zip(&vectors).map(|(statement, vector)| async move {
            if vector.len() != size {
                return Err(Failure::Declined(format!(
                    "the embedding has {} numbers, and the model's others have {size}",
                    vector.len()
                )));
            }
            let bytes = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
            Ok(self.answers.store.put(&key(&self.client.settings, statement), bytes).await?)
        });
        Ok(join_all(stored).await)
    }

    /// Vectors can be compared only if they have one size: the usual one in the model's first reply.
    async fn settled_size(&self, vectors: &[Vec<f32>]) -> Outcome<usize> {
        // No statement is empty, so this key is free.
        let key = key(&self.client.settings, "");
        let mut sizes: Vec<usize> = vectors.iter().map(Vec::len).collect();
        sizes.sort_unstable();
        let bytes = match self.answers.store.get(&key).await? {
            Some(bytes) => bytes,
            None => self.answers.store.put(&key, sizes[sizes.len() / 2].to_string().into_bytes()).await?,
        };
        Ok(serde_json::from_slice(&bytes).map_err(|_| damaged(&key))?)
    }
}

/// The vectors at unit length, placed by their `index`.
fn in_order(data: &Value, count: usize) -> Outcome<Vec<Vec<f32>>> {
    let declined = |reason: &str| Failure::Declined(format!("the server sent {reason}"));
    let entries = data.as_array().map_or(&[][..], Vec::as_slice);
    if entries.len() != count {
        return Err(declined(&format!("{} embeddings for {count} statements", entries.len())));
    }
    let mut vectors = vec![Vec::new(); count];
    for (position, entry) in entries.iter().enumerate() {
        let index = entry.get("index").map_or(Some(position), |index| usize::try_from(index.as_u64()?).ok());
        let place = index.and_then(|index| vectors.get_mut(index)).filter(|place| place.is_empty());
        *place.ok_or_else(|| declined("embeddings whose order cannot be told"))? =
            unit_vector(&entry["embedding"]).ok_or_else(|| declined("an embedding that is no vector"))?;
    }
    Ok(vectors)
}

fn unit_vector(embedding: &Value) -> Option<Vec<f32>> {
    let numbers: Vec<f64> = embedding.as_array()?.iter().map(Value::as_f64).collect::<Option<_>>()?;
    let length = numbers.iter().map(|number| number * number).sum::<f64>().sqrt();
    length.is_normal().then(|| numbers.iter().map(|number| (number / length) as f32).collect())
}
