//! Several assignments in a row as one list: "set fee = 5, level = 'B', payer = customer number".

use shallflow_model::{Action, Expr, Phrase};

use crate::action::{deeds, folded_copies, groups, shared_lead, sides, with_keys_folded, without_field};
use crate::value::{definite, value};

pub const FEWEST: usize = 2;
/// A longer list is cut in two.
const MOST_WORDS: usize = 40;

/// One value, and all that is given it.
struct Item<'a> {
    actions: &'a [Action],
    targets: Vec<String>,
    value: String,
}

pub fn with_assignments_listed(actions: &[Action]) -> Vec<String> {
    let (actions, mut told, mut run) = (with_keys_folded(actions), Vec::new(), Vec::new());
    for group in groups(&actions) {
        match items(group).filter(|_| folded_copies(group).is_none()) {
            Some(items) => run.extend(items),
            None => {
                told.extend(listed(&std::mem::take(&mut run)));
                told.extend(deeds(group));
            }
        }
    }
    told.extend(listed(&run));
    told
}

fn items(group: &[Action]) -> Option<Vec<Item<'_>>> {
    let all = group.iter().map(sides).collect::<Option<Vec<_>>>()?;
    if all.iter().all(|(_, value)| *value == all[0].1) {
        let value = all[0].1.clone();
        return Some(vec![Item {
            actions: group,
            targets: all.into_iter().map(|(target, _)| target).collect(),
            value,
        }]);
    }
    let alone = |(actions, (target, value))| Item { actions, targets: vec![target], value };
    Some(group.chunks(1).zip(all).map(alone).collect())
}

pub fn bare(words: &str) -> &str {
    words.strip_prefix("the ").unwrap_or(words)
}

pub fn equation(target: &str, value: &str) -> String {
    [bare(target), " = ", bare(value)].concat()
}

/// The columns of a statement, with one article and without the word that they share with their table.
pub fn columns(content: &Phrase, table: &str) -> Phrase {
    let words = Vec::from_iter(content.operands.iter().map(value));
    let names = Vec::from_iter(words.iter().map(|words| bare(words)));
    let lead = shared_lead(&names).filter(|lead| table.starts_with(lead)).unwrap_or_default();
    let column = |(at, name): (usize, &&str)| {
        let short = name.strip_prefix(lead).filter(|rest| !rest.starts_with("set to ")).unwrap_or(name);
        Expr::name("", if at == 0 && words[0] != *name { definite(short) } else { short.to_owned() })
    };
    Phrase::new(content.form.clone(), Vec::from_iter(names.iter().enumerate().map(column)))
}

/// The record that holds all the targets, and the word of its name with which each of theirs starts, if any.
fn common_record<'i>(items: &'i [Item]) -> Option<(&'i str, &'i str)> {
    let record = |action: &'i Action| match action.target() {
        Some(Expr::Field(field)) if !field.record.is_empty() => Some(&*field.record),
        _ => None,
    };
    let mut actions = items.iter().flat_map(|item| item.actions);
    let first = record(actions.next()?).filter(|first| actions.all(|other| record(other) == Some(first)))?;
    let targets = || items.iter().flat_map(|item| &item.targets).map(|target| bare(target));
    let lead = bare(&items[0].targets[0]).split_inclusive(' ').next().filter(|lead| lead.ends_with(' '));
    match lead.filter(|lead| first.contains(lead) && targets().all(|target| target.starts_with(lead))) {
        _ if targets().all(|target| without_field(target) != target) => Some((first, "")),
        lead => Some((first, lead?)),
    }
}

fn listed(items: &[Item]) -> Vec<String> {
    if items.iter().map(|item| item.targets.len()).sum::<usize>() < FEWEST || items.len() == 1 {
        return items.iter().flat_map(|item| deeds(item.actions)).collect();
    }
    let record = common_record(items);
    let opening = record.map_or_else(|| "set".to_owned(), |(record, _)| format!("set {}'s", definite(record)));
    let mut lines: Vec<String> = Vec::new();
    let mut items = items.iter().peekable();
    while let Some(item) = items.next() {
        let short = |target: &String| match record {
            Some((_, "")) => without_field(bare(target)).to_owned(),
            Some((_, lead)) => bare(target)[lead.len()..].to_owned(),
            None => bare(target).to_owned(),
        };
        let (mut targets, mut last) = (Vec::from_iter(item.targets.iter().map(short)), item);
        // A value that is passed straight on is one chain, read from the right.
        while let Some(next) = items.next_if(|next| last.targets == [&*next.value]) {
            targets.splice(..0, next.targets.iter().map(short));
            last = next;
        }
        let told = equation(&targets.join(" = "), &item.value);
        let words = |text: &str| 1 + text.bytes().filter(|byte| *byte == b' ').count();
        match lines.last_mut().filter(|line| words(line) + words(&told) <= MOST_WORDS) {
            Some(line) => line.extend([", ", &told]),
            None => lines.push(format!("{opening} {told}")),
        }
    }
    lines
}
