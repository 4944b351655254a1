//! Which programs find a DD statement: those that its step runs, and those that they call.

use shallflow_operators::Collection;

use super::Fact;
use super::rows::{Record, Rows, change, distinct, iterate, join, pair, record, select, spread};

/// A DD statement goes no further down a chain of calls than through so many programs that open it. Where all programs
/// have the same DD names and call one another, each would otherwise be joined to the data sets of nearly every job.
pub const MOST_OPENERS: u64 = 4;

/// By `pair(step, dd)`: each file that opens it, the DD name, and the step.
pub fn openers<'s>(facts: Collection<'s, Fact>, callees: Rows<'s, u64>) -> Rows<'s, u64> {
    let opens = select(&facts, |fact| match fact {
        Fact::Uses { file, name, is_dd: true } => record(pair(file, name), &[file, name]),
        _ => None,
    });
    let runs = select(&facts, |fact| match fact {
        Fact::Runs { step, file, program } => record(pair(file, program), &[step]),
        _ => None,
    });
    let allocated = select(&facts, |fact| match fact {
        Fact::Allocates { step, dd, .. } => record(dd, &[step]),
        _ => None,
    });
    let opened_names = distinct(change(opens.clone(), |(_, [_, dd, ..])| record(dd, &[])));
    let wanted = join(allocated, opened_names, |dd, [step, ..], _| record(step, &[dd]));
    let first = join(runs, callees.clone(), |_, [step, ..], [_, _, target, ..]| {
        record(step, &[target]).filter(|_| target != 0)
    });
    // By file: the step, the DD name, and how many programs on the way have opened it.
    let seeds = join(first, wanted, |step, [file, ..], [dd, ..]| record(file, &[step, dd]));

    // A transaction that is started runs outside the step.
    let callers = change(callees, |(_, [file, name, target, program, _])| {
        record(target, &[file]).filter(|_| target != 0 && name == program)
    });
    let lead_to_files = spread(change(opens.clone(), |(_, [file, ..])| record(file, &[])), callers.clone());
    let calls = join(callers, lead_to_files, |target, [file, ..], _| record(file, &[target]));
    let reached = iterate(seeds, [calls, opens.clone()], |known, [calls, opens]| {
        let opened = join(change(known.clone(), by_file_and_name), opens, |_, [file, step, dd, count, _], _| {
            record(file, &[step, dd, count])
        });
        let counted = change(opened.clone(), |(file, [step, dd, count, ..])| {
            record(file, &[step, dd, count + 1]).filter(|_| count + 1 < MOST_OPENERS)
        });
        join(known.concat(opened.negate()).concat(counted), calls, |_, row, [target, ..]| Some((target, row)))
    });
    distinct(join(change(reached, by_file_and_name), opens, |_, [file, step, dd, ..], _| {
        record(pair(step, dd), &[file, dd, step])
    }))
}

fn by_file_and_name((file, [step, dd, count, ..]): Record) -> Option<Record> {
    record(pair(file, dd), &[file, step, dd, count])
}
