//! Tasks to send: a new one, or those that a finished task links to.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use uuid::Uuid;

use super::message::{Message, wrap};

/// Where Celery sends a task that no route names.
const DEFAULT_QUEUE: &str = "celery";

/// A task in its envelope, ready for its queue.
#[derive(Debug, Clone)]
pub struct Signature {
    pub id: String,
    pub(super) queue: String,
    pub(super) envelope: Value,
}

impl Signature {
    pub fn new(task: &str, queue: &str, kwargs: Value) -> Self {
        Self::build(&json!({"task": task, "kwargs": kwargs, "options": {"queue": queue}}), None, &[], None)
    }

    /// `signature` has the form of Celery's `Signature`. It gets `argument` first unless it is immutable.
    fn build(signature: &Value, argument: Option<&Value>, chain: &[Value], parent: Option<&Message>) -> Self {
        let options = &signature["options"];
        let id = options["task_id"].as_str().map_or_else(|| Uuid::new_v4().to_string(), str::to_owned);
        let queue = options["queue"].as_str().or(options["routing_key"].as_str()).unwrap_or(DEFAULT_QUEUE);
        let first = argument.filter(|_| signature["immutable"] != true);
        let args: Vec<&Value> = first.into_iter().chain(list(&signature["args"])).collect();
        let kwargs = signature["kwargs"].as_object().cloned().unwrap_or_default();
        let headers = json!({
            "lang": "py", "task": signature["task"], "id": id, "shadow": null,
            "eta": eta(options), "expires": null, "group": null, "group_index": null, "retries": 0,
            "timelimit": [options["time_limit"], options["soft_time_limit"]],
            "root_id": parent.map_or(&*id, |parent| parent.headers["root_id"].as_str().unwrap_or(&parent.id)),
            "parent_id": parent.map(|parent| &parent.id),
            "argsrepr": json!(args).to_string(), "kwargsrepr": json!(kwargs).to_string(),
            "origin": "shallflow", "ignore_result": options["ignore_result"] == true,
        });
        let embedded = json!({
            "callbacks": list(&options["link"]), "errbacks": list(&options["link_error"]), "chain": chain, "chord": null,
        });
        let properties = json!({
            "correlation_id": id,
            "reply_to": options["reply_to"].as_str().unwrap_or_default(),
            "priority": options["priority"].as_u64().unwrap_or_default(),
        });
        let envelope = wrap(&json!([args, kwargs, embedded]), headers, "", queue, properties);
        Self { id, queue: queue.to_owned(), envelope }
    }
}

fn eta(options: &Value) -> Option<String> {
    let countdown = SignedDuration::try_from_secs_f64(options["countdown"].as_f64()?).ok()?;
    Some(Timestamp::now().checked_add(countdown).ok()?.to_string())
}

/// Celery writes one signature alone or in a list.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Object(_) => std::slice::from_ref(value),
        _ => &[],
    }
}

/// A group or a chord needs Celery's own bookkeeping in the result backend.
fn is_plain(signature: &&Value) -> bool {
    let is_plain = signature["task"].is_string() && signature["subtask_type"].is_null();
    if !is_plain {
        tracing::warn!("a linked group, chain or chord is not supported, and was not sent");
    }
    is_plain
}

impl Message {
    /// The callbacks and the next task of the chain, which Celery keeps in reverse order.
    pub fn after_success(&self, result: &Value) -> Vec<Signature> {
        if !self.embedded["chord"].is_null() {
            tracing::warn!("the task is part of a chord, which is not supported: its body will not run");
        }
        let callbacks = list(&self.embedded["callbacks"]).iter().map(|callback| (callback, &[][..]));
        (callbacks.chain(list(&self.embedded["chain"]).split_last()))
            .filter(|(signature, _)| is_plain(signature))
            .map(|(signature, rest)| Signature::build(signature, Some(result), rest, Some(self)))
            .collect()
    }

    /// The errbacks, which get the id of the task that failed.
    pub fn after_failure(&self) -> Vec<Signature> {
        let errbacks = list(&self.embedded["errbacks"]).iter().filter(is_plain);
        errbacks.map(|errback| Signature::build(errback, Some(&self.id.clone().into()), &[], Some(self))).collect()
    }

    /// The later tasks of its chain. They fail with it, so that nobody waits for them.
    pub(super) fn chained_ids(&self) -> impl Iterator<Item = &str> {
        list(&self.embedded["chain"]).iter().filter_map(|signature| signature["options"]["task_id"].as_str())
    }
}
