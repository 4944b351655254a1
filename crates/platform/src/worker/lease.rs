//! The right to work on a project. It lasts as long as the task's message stays out of the queue.

use std::sync::LazyLock;
use std::time::Duration;

use redis::{Cmd, Script, ScriptInvocation};
use tokio::time::{Instant, sleep, sleep_until};

use crate::celery::{Broker, Delivery};
use crate::services::Served;

/// Longer than any wait between two starts of a task.
const REMEMBER_SECONDS: u64 = 30 * 86_400;
const FINISHED: i64 = -1;

/// The second key counts the task's starts that did not end in good order.
static ACQUIRE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local starts = math.max(tonumber(redis.call('GET', KEYS[2]) or 0), 0)
         if redis.call('GET', KEYS[1]) == ARGV[1] then return starts end
         if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return false end
         redis.call('SET', KEYS[2], starts + 1, 'EX', ARGV[3])
         return starts + 1",
    )
});

static RENEW: LazyLock<Script> = LazyLock::new(|| {
    Script::new("return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0")
});

static RELEASE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return end
         redis.call('DEL', KEYS[1])
         redis.call('SET', KEYS[2], ARGV[2], 'EX', ARGV[3])",
    )
});

pub struct Lease<'a> {
    broker: &'a Broker,
    delivery: &'a Delivery,
    keys: [String; 2],
    length: Duration,
}

impl<'a> Lease<'a> {
    pub fn new(broker: &'a Broker, delivery: &'a Delivery, project: &str, task_id: &str) -> Self {
        let keys = [format!("shallflow:1:lease:{project}"), format!("shallflow:1:starts:{task_id}")];
        Self { broker, delivery, keys, length: broker.visibility_timeout }
    }

    /// Whether the task was started before and has not finished, so that its project is `rag_processing`.
    pub async fn is_under_way(&self) -> Served<bool> {
        Ok(self.starts().await?.is_some_and(|starts| starts != FINISHED))
    }

    /// Whether Redis came back without its data.
    pub async fn is_forgotten(&self) -> Served<bool> {
        Ok(self.starts().await?.is_none())
    }

    async fn starts(&self) -> Served<Option<i64>> {
        self.broker.redis.command(&Cmd::get(&self.keys[1])).await
    }

    /// How many workers in a row died on this task, or `None` while another task has the project.
    pub async fn acquire(&self) -> Served<Option<u32>> {
        let mut acquire = self.invoke(&ACQUIRE);
        acquire.arg(self.length.as_millis() as u64).arg(REMEMBER_SECONDS);
        Ok(self.broker.redis.script::<Option<u32>>(&acquire).await?.map(|starts| starts.saturating_sub(1)))
    }

    /// Renews the lease and the message's timeout. It ends when either is lost, or might be before it could tell.
    pub async fn keep(&self, since: Instant) {
        let (mut renewed, safe_for) = (since, self.length.mul_f64(0.9));
        loop {
            let renewal = async {
                let asked = Instant::now();
                let outcome = self.renew().await;
                (asked, outcome)
            };
            tokio::select! {
                biased;
                () = sleep_until(renewed + safe_for) => return,
                outcome = renewal => match outcome {
                    (asked, Ok(true)) => renewed = asked,
                    (_, Ok(false)) => return,
                    (_, Err(outage)) => tracing::warn!(cause = %outage, "the task's lease was not renewed"),
                },
            }
            sleep((self.length / 6).min((renewed + safe_for).saturating_duration_since(Instant::now()))).await;
        }
    }

    async fn renew(&self) -> Served<bool> {
        let mut renew = self.invoke(&RENEW);
        renew.arg(self.length.as_millis() as u64);
        Ok(self.broker.redis.script(&renew).await? && self.broker.keep(self.delivery).await?)
    }

    pub async fn release(&self, is_finished: bool) -> Served<()> {
        let mut release = self.invoke(&RELEASE);
        self.broker.redis.script(release.arg(if is_finished { FINISHED } else { 0 }).arg(REMEMBER_SECONDS)).await
    }

    fn invoke<'s>(&self, script: &'s Script) -> ScriptInvocation<'s> {
        let mut invocation = script.key(&self.keys);
        invocation.arg(&self.delivery.tag);
        invocation
    }
}
