use fastrand::Rng;

use super::*;

/// As Celery 5.7 wrote it, with a countdown, an expiry, time limits, a callback and an errback.
const SAMPLE: &str = include_str!("../../../../tests/services/platform/samples/message.json");
const KEYS: [&str; 2] = ["project_id", "repo_fingerprint"];

fn with_body(body: Value) -> Message {
    Message::parse(wrap(&body, json!({"task": "t", "id": "1"}), "", "q", Value::Null).to_string().as_bytes()).unwrap()
}

#[test]
fn a_message_from_celery_is_read() {
    let message = Message::parse(SAMPLE.as_bytes()).unwrap();
    assert_eq!(message.task, "tasks.code_requirements.extract_requirements_task");
    assert_eq!(message.bind(KEYS).unwrap(), ["5b1e7c0e-3f52-4a3b-9d55-0c6f2f8a7e41", "git:0a1b"]);
    assert!(message.eta.unwrap() < message.expires.unwrap());
    assert_eq!(message.time_limit, Some(Duration::from_secs(50)));
    assert_eq!((message.after_success(&json!(1)).len(), message.after_failure().len()), (1, 1));
}

#[test]
fn protocol_1_is_read_and_retried() {
    let body = json!({"task": "t", "id": "1", "args": ["p", "f"], "eta": "2030-01-01T00:00:00"});
    let raw = wrap(&body, json!({}), "", "q", Value::Null).to_string();
    let message = Message::parse(&with_retries(raw.as_bytes(), 2).unwrap()).unwrap();
    assert_eq!((message.retries, message.bind(KEYS).unwrap()), (2, ["p".to_owned(), "f".to_owned()]));
    assert_eq!(message.eta, "2030-01-01T00:00:00Z".parse().ok());
}

#[test]
fn arguments_that_python_would_refuse_are_refused() {
    let cases = [
        (json!([["p"], {}, {}]), "is missing the argument 'repo_fingerprint'"),
        (json!([["p", "f", "x"], {}, {}]), "takes 2 positional arguments but 3 were given"),
        (json!([["p", "f"], {"project_id": "q"}, {}]), "got multiple values for argument 'project_id'"),
        (json!([[1, "f"], {}, {}]), "needs text for 'project_id'"),
    ];
    for (body, cause) in cases {
        assert_eq!(with_body(body).bind(KEYS).unwrap_err().message, format!("t() {cause}"));
    }
}

#[test]
fn a_huge_or_deeply_nested_message_is_refused() {
    assert!(Message::parse(&vec![b' '; LARGEST_MESSAGE + 1]).unwrap_err().cause.contains("the limit"));
    assert!(Message::parse(&b"{\"a\":".repeat(100_000)).unwrap_err().cause.contains("recursion limit"));
}

/// Set `FUZZ_ROUNDS` for a longer run.
#[test]
fn no_mutation_of_a_message_panics_and_a_retry_changes_only_its_count() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let sample = envelope(SAMPLE.as_bytes()).unwrap();
    let (mut random, mut accepted) = (Rng::with_seed(11), 0);
    for _ in 0..rounds {
        let raw = mutant(&sample, &mut random);
        let retried = with_retries(&raw, 9);
        let Ok(message) = Message::parse(&raw) else { continue };
        accepted += 1;
        let again = Message::parse(&retried.unwrap()).unwrap();
        assert_eq!((again.retries, &again.id, again.bind(KEYS)), (9, &message.id, message.bind(KEYS)));
        for linked in message.after_success(&json!({})).into_iter().chain(message.after_failure()) {
            assert_eq!(Message::parse(linked.envelope.to_string().as_bytes()).unwrap().id, linked.id);
        }
    }
    assert!((rounds / 10..rounds).contains(&accepted), "{accepted} of {rounds} were accepted");
}

fn mutant(sample: &Value, random: &mut Rng) -> Vec<u8> {
    let (mut envelope, mut body) = (sample.clone(), body(sample).unwrap());
    if random.u8(..8) == 0 {
        let mut fields = sample["headers"].clone();
        (fields["args"], fields["callbacks"]) = (body[0].take(), body[2]["callbacks"].take());
        body = fields;
    }
    (0..random.u8(..3)).for_each(|_| mutate(&mut body, random));
    envelope["body"] = BASE64_STANDARD.encode(body.to_string()).into();
    (0..random.u8(..3)).for_each(|_| mutate(&mut envelope, random));
    let mut raw = envelope.to_string().into_bytes();
    let at = random.usize(..raw.len());
    match random.u8(..12) {
        0 => raw.truncate(at),
        1 => raw[at] = random.u8(..),
        _ => {}
    }
    raw
}

/// Replaces or removes one value, at any depth.
fn mutate(value: &mut Value, random: &mut Rng) {
    let (descends, removes, pick) = (random.u8(..10) > 0, random.u8(..10) == 0, random.usize(..1000));
    match value {
        Value::Object(fields) if descends && !fields.is_empty() => {
            let key = fields.keys().nth(pick % fields.len()).unwrap().clone();
            if removes { drop(fields.remove(&key)) } else { mutate(&mut fields[&key], random) }
        }
        Value::Array(items) if descends && !items.is_empty() => mutate(random.choice(items).unwrap(), random),
        _ => {
            let odd = json!([
                null, true, 0, -1, 1e308, -1e18, 3e11, u64::MAX, "", "\u{0}", "=", "9999-12-31T23:59:59-23:59", "0000-01-01",
                [], [[]], [null, null, null], {}, {"task": "t"}, {"task": "t", "options": 1, "args": {}},
                {"__type__": "uuid", "__value__": 1}, [{"task": "t", "options": {"countdown": 1e18, "link": 2}}],
            ]);
            *value = odd[pick % odd.as_array().unwrap().len()].clone();
        }
    }
}
