//! What cannot be run exactly stops, with its line.

use shallflow_exact::Dialect;
use shallflow_interpret::{InMemory, Limits, STACK_BYTES, StopKind};

use crate::{run_in, sample, sample_with_file};

const LIMITS: Limits = Limits { steps: 20_000, memory: 100_000, depth: 200, output: 1000 };

#[track_caller]
fn stops_under(dialect: Dialect, source: &str, line: u32, kind: StopKind, words: &str) {
    let stop = run_in(&mut InMemory::default(), source, dialect, LIMITS).unwrap_err();
    assert!(stop.kind == kind && stop.message.contains(words), "{stop:?}");
    assert!(stop.to_string().starts_with(&format!("sample.cob:{line}: ")), "{stop}");
}

#[track_caller]
fn stops(data: &str, statement: &str, kind: StopKind, words: &str) {
    for dialect in [Dialect::Ibm, Dialect::GnuCobol] {
        stops_under(dialect, &sample(data, &format!("continue\n{statement}")), 5, kind, words);
    }
}

#[test]
fn a_question_with_no_answer() {
    for (statement, words) in [
        ("exec sql select a into :x from t end-exec", "EXEC SQL SELECT"),
        ("exec cics send text from(x) end-exec", "EXEC CICS SEND"),
        ("exec dli gu segment(s) into(x) end-exec", "EXEC DLI GU"),
        ("call 'MQGET' using x", "MQGET"),
        ("accept x from date", "date and time"),
        ("accept x", "the input has ended"),
        ("accept x from environment 'HOME'", "HOME"),
    ] {
        stops("01 x pic x(8).", statement, StopKind::Unanswered, words);
    }
}

#[test]
fn what_is_not_supported_or_not_defined() {
    stops("01 x pic x(80).", "xml generate x from x", StopKind::Unsupported, "XML");
    stops("", "move 1 to nowhere", StopKind::Unsupported, "NOWHERE");
    stops("", "if no-such-flag continue end-if", StopKind::Unsupported, "NO-SUCH-FLAG");
    stops("", "set no-such-flag to true", StopKind::Unsupported, "NO-SUCH-FLAG");
    stops_under(Dialect::Ibm, &sample("", "display '漢'"), 4, StopKind::Unsupported, "code page");
}

#[test]
fn a_reference_out_of_range() {
    let data = "01 i pic s9 value 4. 01 t. 02 c pic x occurs 3. 01 v. 02 d pic x occurs 1 to 3 depending on i.
        linkage section. 01 l pic x(4)."
        .replace('\n', " ");
    for (statement, words) in [
        ("display c(i)", "C: the subscript 4 is outside 1 to 3"),
        ("display c(i - 4)", "the subscript 0"),
        ("display t(i:1)", "(4:1) is outside its 3 bytes"),
        ("display t(1:i)", "(1:4)"),
        ("display v", "cannot occur 4 times"),
        ("display l", "L: it has no address"),
        ("set address of l to address of t display l", "outside the storage"),
    ] {
        stops(&data, statement, StopKind::OutOfRange, words);
    }
}

#[test]
fn bytes_that_are_not_a_number() {
    let data = "01 g value x'1A3C'. 02 p pic s999 comp-3. 01 h value spaces. 02 z pic s99.";
    stops(data, "add 1 to p", StopKind::BadData, "P: X'1A3C' is not a valid packed");
    stops(data, "if p is not numeric move p to z end-if", StopKind::BadData, "X'1A3C'");
    stops_under(Dialect::Ibm, &sample(data, "add 1 to z"), 4, StopKind::BadData, "Z: X'4040' is not a valid zoned");
    stops_under(Dialect::Ibm, &sample(data, "compute z = function sqrt(-1)"), 4, StopKind::BadData, "SQRT");
}

#[test]
fn what_the_run_time_would_end_the_program_for() {
    stops("", "call 'sample'", StopKind::Abend, "not RECURSIVE");
    stops_under(
        Dialect::Ibm,
        &sample("01 z pic 9 value 0.", "compute z = 1 / z"),
        4,
        StopKind::Abend,
        "division by zero",
    );
    let source = sample_with_file("assign 'IN'", ". 01 r pic x.", "open input f");
    stops_under(Dialect::GnuCobol, &source, 4, StopKind::File, "assigned to IN: status 35 (no such file)");
}

#[test]
fn each_limit() {
    stops("", "perform until 1 = 2 continue end-perform", StopKind::Limit, "20000 steps");
    stops("", "perform forever display 'again' end-perform", StopKind::Limit, "1000 bytes of output");
    stops(
        "01 p pointer.",
        "perform forever allocate 999 characters returning p end-perform",
        StopKind::Limit,
        "memory",
    );
    stops_under(
        Dialect::Ibm,
        &sample("01 huge pic x(200000).", "continue"),
        2,
        StopKind::Limit,
        "100000 bytes of memory",
    );
}

#[test]
fn the_deepest_calls_fit_the_stated_stack() {
    let formula = format!("compute n = n{} call 'sample'", " + n".repeat(300));
    let source = sample("01 n pic 9 value 0.", &formula).replace("sample.\n", "sample recursive.\n");
    let run = move || run_in(&mut InMemory::default(), &source, Dialect::Ibm, Limits::default()).unwrap_err();
    let stop = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
    assert_eq!(stop.to_string(), "sample.cob:4: the limit of 200 calls inside one another is reached");
}
