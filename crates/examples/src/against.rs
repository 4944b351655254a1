//! Holds another program, such as a rewrite, against the examples.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use shallflow_artifacts::examples::{Answer, Ending, Example, ProgramExamples, Values};
use shallflow_model::{Error, ErrorKind, Result, Text};

/// How much of a reply that is no JSON is quoted.
const QUOTED: usize = 80;

pub struct Failure<'a> {
    pub example: &'a Example,
    pub differences: Vec<Difference>,
}

pub struct Difference {
    pub name: String,
    pub expected: String,
    /// `None` if the reply lacks it.
    pub found: Option<String>,
}

pub struct Verdict<'a> {
    pub sent: usize,
    pub failures: Vec<Failure<'a>>,
    /// The requirements that the failures point to most, each with how many of its examples fail and how many it has.
    pub suspects: Vec<(Text, usize, usize)>,
}

/// Starts `command` once in the shell, writes one line to it for each example, and reads one line for each.
/// The examples that end in a fault are left out: no rewrite should copy those.
pub fn check<'a>(command: &str, programs: &'a [ProgramExamples]) -> Result<Verdict<'a>> {
    let all = programs.iter().flat_map(|program| program.examples.iter().map(move |example| (program, example)));
    let examples: Vec<_> = all.filter(|(_, example)| example.ending != Ending::Fault).collect();
    let fault = |cause: String| Error::new(ErrorKind::Input, format!("--against `{command}`: {cause}"));
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let started = Command::new(shell).args([flag, command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started.map_err(|cause| fault(format!("it cannot be started: {cause}")))?;
    let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(fault("it has no input or output".to_owned()));
    };
    let replies = std::thread::scope(|scope| {
        let examples = &examples;
        // It may answer as it reads, or read all first. If it ends early, its replies say so.
        scope.spawn(move || {
            examples.iter().try_for_each(|(program, example)| writeln!(input, "{}", request(program, example)))
        });
        let lines = BufReader::new(output).split(b'\n').map_while(std::io::Result::ok);
        lines.filter(|line| !line.trim_ascii().is_empty()).take(examples.len()).collect::<Vec<_>>()
    });
    let status = child.wait().map_err(|cause| fault(cause.to_string()))?;
    if let Some((_, example)) = examples.get(replies.len()) {
        let cause = format!(
            "it ended ({status}) after {} of {} replies, with none for {}",
            replies.len(),
            examples.len(),
            example.id
        );
        return Err(fault(cause).with_hint("it must print one line of JSON for each line that it reads"));
    }
    let mut failures = Vec::new();
    for ((_, example), line) in examples.iter().zip(&replies) {
        let reply = serde_json::from_slice::<Value>(line).ok().filter(Value::is_object).ok_or_else(|| {
            let start: String = String::from_utf8_lossy(line).chars().take(QUOTED).collect();
            fault(format!("its reply to {} is not a JSON object: {start:?}", example.id))
        })?;
        let differences = differences(example, &reply);
        failures.extend((!differences.is_empty()).then_some(Failure { example, differences }));
    }
    let suspects = suspects(examples.iter().map(|(_, example)| *example), &failures);
    Ok(Verdict { sent: examples.len(), failures, suspects })
}

/// It holds no expected value.
fn request(program: &ProgramExamples, example: &Example) -> Value {
    let given = Values(example.given.0.iter().chain(&example.others.0).cloned().collect());
    let answer = |answer: &Answer| Answer { sent: Vec::new(), bytes: Vec::new(), ..answer.clone() };
    let arguments: Vec<_> =
        example.arguments.iter().map(|one| json!({ "name": one.name, "before": one.before })).collect();
    let answers: Vec<_> = example.answers.iter().map(answer).collect();
    json!({ "id": example.id, "program": program.program, "given": given, "answers": answers, "arguments": arguments })
}

/// The outputs are under `then`, or are the reply itself. `prints` and `ending` count only if the reply has them.
fn differences(example: &Example, reply: &Value) -> Vec<Difference> {
    let then = reply.get("then").unwrap_or(reply);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim_end().to_owned());
    let mut found = Vec::new();
    for (name, expected) in &example.then.0 {
        let value = then.get(name).filter(|value| !value.is_null());
        if !value.is_some_and(|value| is_same(expected, &text(value), value.is_number())) {
            found.push(Difference { name: name.clone(), expected: expected.clone(), found: value.map(text) });
        }
    }
    let trimmed = |lines: &Value| lines.as_array().map(|lines| json!(lines.iter().map(text).collect::<Vec<_>>()));
    for (name, expected) in [("prints", json!(example.prints)), ("ending", json!(example.ending))] {
        let differs = |value: &&Value| {
            trimmed(value).unwrap_or((*value).clone()) != trimmed(&expected).unwrap_or(expected.clone())
        };
        found.extend(reply.get(name).filter(differs).map(|value| Difference {
            name: name.to_owned(),
            expected: text(&expected),
            found: Some(text(value)),
        }));
    }
    found
}

/// Numbers are the same by value. Digits with a zero in front are a code, and only a JSON number stands for them.
fn is_same(expected: &str, found: &str, is_number: bool) -> bool {
    let number = |text: &str| {
        let (sign, digits) = text.strip_prefix('-').map_or(("", text), |digits| ("-", digits));
        let (whole, places) = digits.split_once('.').unwrap_or((digits, ""));
        let is_decimal = !whole.is_empty() && whole.bytes().chain(places.bytes()).all(|byte| byte.is_ascii_digit());
        let is_code = whole.len() > 1 && whole.starts_with('0');
        let digits = format!("{}.{}", whole.trim_start_matches('0'), places.trim_end_matches('0'));
        (is_decimal && (is_number || !is_code)).then(|| if digits == "." { digits } else { format!("{sign}{digits}") })
    };
    expected == found || number(expected).is_some_and(|expected| Some(expected) == number(found))
}

/// Those whose examples all fail, or else those with the highest share. Of these, the ones with most failures come first.
fn suspects<'a>(examples: impl Iterator<Item = &'a Example>, failures: &[Failure]) -> Vec<(Text, usize, usize)> {
    let mut counts: FxHashMap<&Text, (usize, usize)> = FxHashMap::default();
    examples.flat_map(|example| &example.requirements).for_each(|id| counts.entry(id).or_default().1 += 1);
    failures
        .iter()
        .flat_map(|failure| &failure.example.requirements)
        .for_each(|id| counts.entry(id).or_default().0 += 1);
    let mut all: Vec<_> = counts
        .into_iter()
        .filter(|(_, (failed, _))| *failed > 0)
        .map(|(id, (failed, all))| (id.clone(), failed, all))
        .collect();
    all.sort_by(|left, right| {
        (right.1 * left.2).cmp(&(left.1 * right.2)).then(right.1.cmp(&left.1)).then(left.0.cmp(&right.0))
    });
    let (failed, of) = all.first().map_or((0, 0), |first| (first.1, first.2));
    all.retain(|(_, own_failed, own_of)| 2 * own_failed * of > failed * own_of);
    all
}
