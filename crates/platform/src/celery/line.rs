//! Tasks that must run in the order in which they were first taken, whichever workers take them.
//!
//! A task joins its line in the script that takes its message, and leaves in the one that acknowledges it. So it keeps
//! its place while it waits, is retried, or outlives its worker. `line` lists the tasks' ids, and `tags` holds the
//! latest delivery of each.

use std::sync::LazyLock;

use redis::{Script, ScriptInvocation};

use crate::services::{Redis, Served};

/// A line that nobody joins for 30 days goes.
pub(super) const JOIN: &str = "
    if redis.call('HSET', tags, task, tag) == 1 then redis.call('RPUSH', line, task) end
    redis.call('EXPIRE', line, 30 * 86400)
    redis.call('EXPIRE', tags, 30 * 86400)";

pub(super) const LEAVE: &str = "
    if redis.call('HGET', tags, task) == tag then
        redis.call('HDEL', tags, task)
        redis.call('LREM', line, 0, task)
    end";

/// A task whose message is not held, while the queue is empty, has been purged and holds nobody up.
static IS_FIRST: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local line, tags = KEYS[1], KEYS[2]
         while redis.call('HEXISTS', tags, ARGV[1]) == 1 do
             local first = redis.call('LINDEX', line, 0)
             if not first or first == ARGV[1] then break end
             if redis.call('HEXISTS', KEYS[3], redis.call('HGET', tags, first) or '') == 1 then return 0 end
             if redis.call('EXISTS', unpack(KEYS, 4)) > 0 then return 0 end
             redis.call('LPOP', line)
             redis.call('HDEL', tags, first)
         end
         return 1",
    )
});

#[derive(Debug, Clone)]
pub(super) struct Place {
    keys: [String; 2],
    task_id: String,
}

impl Place {
    pub fn new(queue: &str, line: &str, task_id: String) -> Self {
        Self { keys: ["line", "tags"].map(|kind| format!("shallflow:1:{kind}:{queue}:{line}")), task_id }
    }

    /// Appends `line` and `tags` to the keys, and `task` to the arguments.
    pub fn add_to(&self, script: &mut ScriptInvocation) {
        script.key(&self.keys).arg(&self.task_id);
    }

    pub async fn is_first(&self, redis: &Redis, unacked: &str, lists: &[String]) -> Served<bool> {
        let mut script = IS_FIRST.prepare_invoke();
        self.add_to(&mut script);
        redis.script(script.key(unacked).key(lists)).await
    }
}
