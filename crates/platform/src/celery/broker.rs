//! Kombu's Redis transport. A message is always either in its queue or in `unacked`: each move is one script.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use redis::{Script, ScriptInvocation};
use serde_json::Value;
use uuid::Uuid;

use super::Signature;
use super::line::{self, Place};
use super::message::with_retries;
use crate::services::{Redis, Served};

pub(super) const SEPARATOR: &str = "\x06\x16";
const PRIORITY_STEPS: [u64; 4] = [0, 3, 6, 9];
const UNACKED: &str = "unacked";
const UNACKED_INDEX: &str = "unacked_index";
const REJECTED_KEPT: isize = 1000;

/// The position of the most urgent list that has a message, and that message.
static PEEK: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "for index = 1, #KEYS do
             local raw = redis.call('LINDEX', KEYS[index], -1)
             if raw then return {index - 1, raw} end
         end",
    )
});

/// Gives nothing when another worker was first. What is not a JSON object goes straight to the rejects: in `unacked`
/// it would stop Kombu's own workers.
static TAKE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&format!(
        "local raw = redis.call('LINDEX', KEYS[4], -1)
         if raw ~= ARGV[4] then return end
         redis.call('RPOP', KEYS[4])
         if ARGV[5] == '0' then
             redis.call('LPUSH', KEYS[3], raw)
             return 1
         end
         redis.call('HSET', KEYS[1], ARGV[1], '[' .. raw .. ARGV[3])
         redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1])
         if KEYS[5] then
             local line, tags, task, tag = KEYS[5], KEYS[6], ARGV[6], ARGV[1]
             {}
         end
         return 1",
        line::JOIN
    ))
});

static ACKNOWLEDGE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&format!(
        "if redis.call('HDEL', KEYS[1], ARGV[1]) == 1 and KEYS[3] then
             local line, tags, task, tag = KEYS[3], KEYS[4], ARGV[2], ARGV[1]
             {}
         end
         redis.call('ZREM', KEYS[2], ARGV[1])",
        line::LEAVE
    ))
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
    place: Option<Place>,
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

    /// The oldest message of the most urgent priority. `turn` gives the line that its task joins, and the task's id.
    pub async fn take(&self, turn: impl Fn(&[u8]) -> Option<(String, String)>) -> Served<Option<Delivery>> {
        let lists = self.lists();
        while let Some((list, raw)) = self.redis.script::<Option<(usize, Vec<u8>)>>(&PEEK.key(&lists)).await? {
            let tag = Uuid::new_v4().to_string();
            let is_held = serde_json::from_slice(&raw).is_ok_and(|envelope: Value| envelope.is_object());
            let place = turn(&raw).map(|(line, task_id)| Place::new(&self.queue, &line, task_id));
            let mut take = about(&TAKE, &tag);
            take.key(self.rejects()).key(&lists[list]);
            take.arg(seconds(Timestamp::now())).arg(self.entry_tail()).arg(&raw).arg(is_held);
            place.iter().for_each(|place| place.add_to(&mut take));
            if self.redis.script(&take).await? {
                return Ok(Some(Delivery { tag, raw, is_rejected: !is_held, place }));
            }
        }
        Ok(None)
    }

    /// Whether every task that joined its line before this one has ended.
    pub async fn has_turn(&self, delivery: &Delivery) -> Served<bool> {
        match &delivery.place {
            Some(place) => place.is_first(&self.redis, UNACKED, &self.lists()).await,
            None => Ok(true),
        }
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
        let mut acknowledge = about(&ACKNOWLEDGE, &delivery.tag);
        delivery.place.iter().for_each(|place| place.add_to(&mut acknowledge));
        self.redis.script(&acknowledge).await
    }

    /// Moves a message to the list of rejects, which keeps the latest.
    pub async fn set_aside(&self, delivery: &Delivery) -> Served<()> {
        let mut pipeline = redis::pipe();
        pipeline.atomic().hdel(UNACKED, &delivery.tag).zrem(UNACKED_INDEX, &delivery.tag);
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

    fn lists(&self) -> [String; PRIORITY_STEPS.len()] {
        PRIORITY_STEPS.map(|step| list_name(&self.queue, step))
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
