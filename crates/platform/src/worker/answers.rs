//! A model's answers in Redis, where they outlive the process and every worker finds them.

use std::sync::{Arc, LazyLock};

use futures_util::future::BoxFuture;
use redis::{Cmd, Expiry, Script};
use shallflow_llm::{AnswerKey, AnswerStore, Store};
use shallflow_model::{Error, ErrorKind, Result};
use tokio::runtime::Handle;

use crate::services::{Redis, persistently};

static PUT: LazyLock<Script> = LazyLock::new(|| {
    Script::new("redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2]) return redis.call('GET', KEYS[1])")
});

struct Answers {
    redis: Redis,
    seconds: u64,
    /// The connection lives on the worker's runtime, which outlasts any engine's.
    runtime: Handle,
}

pub fn store(redis: Redis, days: u32) -> Store {
    Store::Shared(Arc::new(Answers { redis, seconds: u64::from(days) * 86_400, runtime: Handle::current() }))
}

impl Answers {
    /// The request goes on when the run is dropped, so that an answer that was paid for is kept.
    fn detached<T: Send + 'static>(
        &self,
        request: impl Future<Output = T> + Send + 'static,
    ) -> BoxFuture<'_, Result<T>> {
        let request = self.runtime.spawn(request);
        Box::pin(async { request.await.map_err(|_| Error::new(ErrorKind::Interrupted, "the worker is stopping")) })
    }
}

impl AnswerStore for Answers {
    fn get<'a>(&'a self, key: &'a AnswerKey) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        let (redis, get) = (self.redis.clone(), Cmd::get_ex(name(key), Expiry::EX(self.seconds)));
        self.detached(async move { persistently(|| redis.command(&get)).await })
    }

    fn put<'a>(&'a self, key: &'a AnswerKey, answer: Vec<u8>) -> BoxFuture<'a, Result<Vec<u8>>> {
        let (redis, mut put) = (self.redis.clone(), PUT.key(name(key)));
        put.arg(answer).arg(self.seconds);
        self.detached(async move { persistently(|| redis.script(&put)).await })
    }
}

fn name(key: &AnswerKey) -> String {
    format!("shallflow:1:answer:{key}")
}
