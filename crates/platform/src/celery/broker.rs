//! Kombu's Redis transport. A message is always either in its queue or in `unacked`: each move is one script.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use redis::{Script, ScriptInvocation};
use serde_json::Value;
use uuid::Uuid;

use super::Signature;
use super::message::with_retries;
use crate::services::{Redis, Served};

pub(super) const SEPARATOR: &str = "\x06\x16";
const PRIORITY_STEPS: [u64; 4] = [0, 3, 6, 9];
const UNACKED: &str = "unacked";
const UNACKED_INDEX: &str = "unacked_index";
const REJECTED_KEPT: isize = 1000;

/// What is not a JSON object goes straight to the rejects: in `unacked` it would stop Kombu's own workers.
static TAKE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "for index = 4, #KEYS do
             local raw = redis.call('RPOP', KEYS[index])
             if raw then
                 local is_json, envelope = pcall(cjson.decode, raw)
                 if is_json and type(envelope) == 'table' then
                     redis.call('HSET', KEYS[1], ARGV[1], '[' .. raw .. ARGV[3])
                     redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1])
                     return {raw, 1}
                 end
                 redis.call('LPUSH', KEYS[3], raw)
                 return {raw, 0}
             end
         end",
    )
});

static STAMP: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then return 0 end
         if ARGV[3] then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
         redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1])
         return 1",
    )
});

/// Looks at the score again, since the owner may have renewed it meanwhile.
static RESTORE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local score = redis.call('ZSCORE', KEYS[2], ARGV[1])
         if not score or tonumber(score) > tonumber(ARGV[2]) then return 0 end
         redis.call('ZREM', KEYS[2], ARGV[1])
         redis.call('HDEL', KEYS[1], ARGV[1])
         redis.call('RPUSH', KEYS[3], ARGV[3])
         return 1",
    )
});

/// A message that this worker has taken and not yet acknowledged.
#[derive(Debug, Clone)]
pub struct Delivery {
    /// New for each delivery, so that a worker that comes back late cannot acknowledge another's.
    pub tag: String,
    pub raw: Vec<u8>,
    is_rejected: bool,
}

pub struct Broker {
    pub redis: Redis,
    queue: String,
    pub visibility_timeout: Duration,
}

impl Broker {
    pub fn new(redis: Redis, queue: &str, visibility_timeout: Duration) -> Self {
        Self { redis, queue: queue.to_owned(), visibility_timeout }
    }

    pub async fn send(&self, signature: &Signature) -> Served<()> {
        let list = list_of(&signature.queue, &signature.envelope);
        self.redis.command(&redis::Cmd::lpush(list, signature.envelope.to_string())).await
    }

    /// The oldest message of the most urgent priority.
    pub async fn take(&self) -> Served<Option<Delivery>> {
        let tag = Uuid::new_v4().to_string();
        let mut take = about(&TAKE, &tag);
        take.key(self.rejects()).key(&PRIORITY_STEPS.map(|step| list_name(&self.queue, step)));
        take.arg(seconds(Timestamp::now())).arg(self.entry_tail());
        let taken: Option<(Vec<u8>, bool)> = self.redis.script(&take).await?;
        Ok(taken.map(|(raw, is_held)| Delivery { tag, raw, is_rejected: !is_held }))
    }

    /// Starts the visibility timeout again. False when the message has gone back to the queue.
    pub async fn keep(&self, delivery: &Delivery) -> Served<bool> {
        self.redis.script(about(&STAMP, &delivery.tag).arg(seconds(Timestamp::now()))).await
    }

    /// Lets go of a message so that its visibility timeout ends at `due`, when any worker will restore it.
    pub async fn postpone(&self, delivery: &Delivery, due: Timestamp, retries: Option<u32>) -> Served<()> {
        let mut stamp = about(&STAMP, &delivery.tag);
        stamp.arg(seconds(due) - self.visibility_timeout.as_secs_f64());
        if let Some(raw) = retries.and_then(|retries| with_retries(&delivery.raw, retries)) {
            stamp.arg([b"[", &raw[..], self.entry_tail().as_bytes()].concat());
        }
        self.redis.script(&stamp).await
    }

    pub async fn acknowledge(&self, delivery: &Delivery) -> Served<()> {
        self.redis.pipeline(&removal(delivery)).await
    }

    /// Moves a message to the list of rejects, which keeps the latest.
    pub async fn set_aside(&self, delivery: &Delivery) -> Served<()> {
        let mut pipeline = removal(delivery);
        if !delivery.is_rejected {
            pipeline.lpush(self.rejects(), &delivery.raw);
        }
        self.redis.pipeline(pipeline.ltrim(self.rejects(), 0, REJECTED_KEPT - 1)).await
    }

    /// Puts a message back at the head of its queue, unless another worker has done so.
    pub async fn give_back(&self, delivery: &Delivery) -> Served<()> {
        self.restore(&delivery.tag, f64::MAX, envelope_of(delivery)).await
    }

    /// Sends a message again that Redis has lost.
    pub async fn resend(&self, delivery: &Delivery) -> Served<()> {
        self.redis.command(&redis::Cmd::rpush(list_of(&self.queue, &envelope_of(delivery)), &delivery.raw)).await
    }

    /// Restores this queue's messages whose timeout has passed. Other services may have other timeouts.
    pub async fn restore_overdue(&self) -> Served<()> {
        let latest = seconds(Timestamp::now()) - self.visibility_timeout.as_secs_f64();
        // Each goes to the head of the queue, so the oldest must go last.
        let overdue = redis::Cmd::zrevrangebyscore(UNACKED_INDEX, latest, "-inf");
        for tag in self.redis.command::<Vec<Vec<u8>>>(&overdue).await? {
            let entry: Option<Vec<u8>> = self.redis.command(&redis::Cmd::hget(UNACKED, &tag)).await?;
            let entry = entry.and_then(|entry| serde_json::from_slice::<(Value, Value, String)>(&entry).ok());
            if let Some((envelope, ..)) = entry.filter(|(_, _, routing_key)| *routing_key == self.queue) {
                self.restore(&String::from_utf8_lossy(&tag), latest, envelope).await?;
            }
        }
        Ok(())
    }

    async fn restore(&self, tag: &str, latest: f64, mut envelope: Value) -> Served<()> {
        for place in ["/headers", "/properties/delivery_info"] {
            if let Some(Value::Object(fields)) = envelope.pointer_mut(place) {
                fields.insert("redelivered".into(), true.into());
            }
        }
        let mut restore = about(&RESTORE, tag);
        self.redis.script(restore.key(list_of(&self.queue, &envelope)).arg(latest).arg(envelope.to_string())).await
    }

    pub fn rejects(&self) -> String {
        format!("{}.rejected", self.queue)
    }

    /// An entry of `unacked` is `[message, exchange, routing key]`. With no exchange, the key is the queue.
    fn entry_tail(&self) -> String {
        format!(",\"\",{}]", Value::from(&*self.queue))
    }
}

fn about<'a>(script: &'a Script, tag: &str) -> ScriptInvocation<'a> {
    let mut invocation = script.key(UNACKED);
    invocation.key(UNACKED_INDEX).arg(tag);
    invocation
}

fn removal(delivery: &Delivery) -> redis::Pipeline {
    let mut pipeline = redis::pipe();
    pipeline.atomic().hdel(UNACKED, &delivery.tag).zrem(UNACKED_INDEX, &delivery.tag);
    pipeline
}

fn envelope_of(delivery: &Delivery) -> Value {
    serde_json::from_slice(&delivery.raw).unwrap_or_else(|_| String::from_utf8_lossy(&delivery.raw).into())
}

fn list_of(queue: &str, envelope: &Value) -> String {
    let priority = envelope["properties"]["priority"].as_u64().unwrap_or_default();
    list_name(queue, PRIORITY_STEPS.into_iter().rfind(|step| *step <= priority).unwrap_or_default())
}

fn list_name(queue: &str, step: u64) -> String {
    if step == 0 { queue.to_owned() } else { format!("{queue}{SEPARATOR}{step}") }
}

fn seconds(time: Timestamp) -> f64 {
    time.as_duration().as_secs_f64()
}
