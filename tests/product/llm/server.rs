//! A model server whose every reply a test decides. It speaks raw HTTP, so that it can also break off or stall.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const REMARK: &str = "It prices the loan.";
const DIMENSIONS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Name,
    Extract,
    Entail,
    Contradict,
    Reduce,
    Embed,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Counted from 0, in order of arrival.
    pub number: usize,
    pub arrived: Instant,
    /// How many had not been answered when it arrived, itself included.
    pub in_flight: usize,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

/// A rule as a prompt lists it.
pub struct Rule {
    pub number: u32,
    pub when: String,
    pub then: Vec<String>,
}

pub enum Reply {
    Http(u16, Vec<(&'static str, String)>, String),
    /// Closes the connection half-way through a reply.
    Break,
    /// Says nothing until the client hangs up.
    Stall,
}

#[derive(Default)]
struct Log {
    requests: Vec<Request>,
    in_flight: usize,
}

pub struct Server {
    address: SocketAddr,
    log: Arc<Mutex<Log>>,
    is_closed: Arc<AtomicBool>,
}

impl Server {
    pub fn honest() -> Self {
        Self::start(honest)
    }

    /// Honest wherever `fault` gives no reply.
    pub fn faulty(fault: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        Self::start(move |request| fault(request).unwrap_or_else(|| honest(request)))
    }

    pub fn start(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), log: Arc::default(), is_closed: Arc::default() };
        let (log, is_closed, reply) = (server.log.clone(), server.is_closed.clone(), Arc::new(reply));
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let (log, reply) = (log.clone(), reply.clone());
                thread::spawn(move || serve(stream, &log, &*reply));
            }
        });
        server
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().requests.clone()
    }

    pub fn asked(&self, task: Task) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.task() == task).collect()
    }

    pub fn wait_for(&self, count: usize) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while self.log.lock().unwrap().requests.len() < count {
            assert!(Instant::now() < deadline, "request {count} never came");
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: TcpStream, log: &Mutex<Log>, reply: &dyn Fn(&Request) -> Reply) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    loop {
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let path = head.first()?.split(' ').nth(1)?.to_owned();
        let fields = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        let body = serde_json::from_slice(&body).ok()?;
        let request = {
            let mut log = log.lock().unwrap();
            log.in_flight += 1;
            let (number, in_flight) = (log.requests.len(), log.in_flight);
            let request = Request { number, arrived: Instant::now(), in_flight, path, headers, body };
            log.requests.push(request.clone());
            request
        };
        let reply = reply(&request);
        log.lock().unwrap().in_flight -= 1;
        match reply {
            Reply::Http(status, headers, body) => {
                let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let text = format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len());
                stream.write_all(text.as_bytes()).ok()?;
            }
            Reply::Break => return stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{\"choi").ok(),
            Reply::Stall => return reader.read_exact(&mut [0]).ok(),
        }
    }
}

impl Request {
    /// The text of all its messages.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
    }

    pub fn task(&self) -> Task {
        let openings = [
            ("You name", Task::Name),
            ("You write", Task::Extract),
            ("You check", Task::Entail),
            ("You compare", Task::Contradict),
            ("You sum", Task::Reduce),
        ];
        let prompt = self.prompt();
        openings.into_iter().find(|(opening, _)| prompt.starts_with(opening)).map_or(Task::Embed, |(_, task)| task)
    }

    pub fn rules(&self) -> Vec<Rule> {
        let rule = |text: &str| {
            let mut lines = text.lines();
            Some(Rule {
                number: lines.next()?.split_once(", lines ")?.0.parse().ok()?,
                when: serde_json::from_str(lines.next()?.strip_prefix("when: ")?).ok()?,
                then: serde_json::from_str(lines.next()?.strip_prefix("then: ")?).ok()?,
            })
        };
        self.prompt().split("\nRule ").filter_map(rule).collect()
    }

    /// The names from the code that it asks about, in order.
    pub fn names(&self) -> Vec<String> {
        let name = |line: &str| {
            let (label, facts) = line.split_once("| ")?;
            label.split_once(' ').filter(|(number, kind)| number.parse::<u32>().is_ok() && !kind.is_empty())?;
            Some(facts.split(" | ").next()?.to_owned())
        };
        self.prompt().lines().filter_map(name).collect()
    }

    pub fn proposals(&self, words: impl Fn(&str) -> Option<String>) -> Value {
        let names = (1..).zip(self.names());
        let said =
            names.filter_map(|(number, name)| Some(json!({ "number": number, "name": name, "words": words(&name)? })));
        json!({ "names": said.collect::<Vec<_>>() })
    }

    /// A verdict and a reason for the line of each claim or pair.
    pub fn verdicts(&self, judge: impl Fn(&str) -> (&'static str, &'static str)) -> Value {
        let prompt = self.prompt();
        let lines = prompt.lines().filter(|line| line.starts_with("Claim ") || line.starts_with("Pair "));
        let said = (1..).zip(lines.map(judge));
        let said =
            said.map(|(number, (verdict, reason))| json!({ "number": number, "reason": reason, "verdict": verdict }));
        json!({ "verdicts": said.collect::<Vec<_>>() })
    }

    pub fn inputs(&self) -> Vec<&str> {
        self.body["input"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// The numbers of the statements that it asks to have summed up.
    pub fn sources(&self) -> Vec<u32> {
        self.prompt().lines().filter_map(|line| line.split_once('|')?.0.parse().ok()).collect()
    }
}

impl Rule {
    pub fn claim(&self, when: &str, then: &[&str]) -> Value {
        json!({ "rule": self.number, "when": when, "then": then, "confidence": 0.9 })
    }

    /// In another frame, which shows whose words a statement is in.
    pub fn reworded(&self) -> Value {
        let then: Vec<String> = self.then.iter().map(|step| step.replace("set F1 to", "record F1 as")).collect();
        self.claim(&self.when, &then.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

impl Reply {
    pub fn json(status: u16, body: &Value) -> Self {
        Self::Http(status, Vec::new(), body.to_string())
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::json(status, &json!({ "error": { "message": message, "code": code } }))
    }

    pub fn choice(message: &Value, finish_reason: &str) -> Self {
        Self::json(200, &json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] }))
    }

    pub fn saying(content: impl ToString) -> Self {
        Self::choice(&json!({ "content": content.to_string() }), "stop")
    }

    pub fn claims(claims: impl IntoIterator<Item = Value>) -> Self {
        Self::saying(json!({ "claims": claims.into_iter().collect::<Vec<_>>() }))
    }
}

/// What a sound model would write.
pub fn answer(request: &Request) -> Value {
    match request.task() {
        Task::Name => request.proposals(|_| None),
        Task::Extract => {
            let rules = request.rules();
            let remark = json!({ "rules": rules.iter().map(|rule| rule.number).collect::<Vec<_>>(), "text": REMARK });
            json!({ "claims": rules.iter().map(Rule::reworded).collect::<Vec<_>>(), "remarks": [remark] })
        }
        Task::Entail => request.verdicts(|_| ("entailed", "")),
        Task::Contradict => request.verdicts(|_| ("consistent", "")),
        Task::Reduce => {
            // A word from the prompt keeps the summaries of different groups apart.
            let hash = xxhash_rust::xxh3::xxh3_64(request.prompt().as_bytes()).to_le_bytes();
            let kind: String = hash.iter().map(|byte| char::from(b'a' + byte % 26)).collect();
            let statement = format!("The system shall price {kind} loans.");
            json!({ "summaries": [{ "statement": statement, "sources": request.sources(), "assumption": false }] })
        }
        Task::Embed => {
            let entry = |(index, text): (usize, &str)| json!({ "index": index, "embedding": vector(text) });
            json!({ "data": request.inputs().into_iter().enumerate().map(entry).collect::<Vec<_>>() })
        }
    }
}

pub fn honest(request: &Request) -> Reply {
    match request.task() {
        Task::Embed => Reply::json(200, &answer(request)),
        _ => Reply::saying(answer(request)),
    }
}

/// A bag of words that is blind to numbers, as real embeddings nearly are.
fn vector(text: &str) -> Vec<f32> {
    let mut vector = vec![0.0; DIMENSIONS];
    for word in text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        vector[xxhash_rust::xxh3::xxh3_64(word.as_bytes()) as usize % DIMENSIONS] += 1.0;
    }
    vector
}
