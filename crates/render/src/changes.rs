//! A diff as text and as Markdown.

use rustc_hash::FxHashMap;
use shallflow_review::diff::{Aspect, Change, Diff, Difference, Stated, only_in};
use shallflow_wording::phrases::{capitalised, count, number, printable};

use crate::markdown::Inert;

/// One item of a list, in a form that text and Markdown share.
struct Item<'a> {
    kind: &'static str,
    title: String,
    detail: String,
    /// Each line with its label.
    lines: Vec<(&'static str, String)>,
    /// The rules that a changed precondition reaches.
    rules: Vec<&'a Stated>,
}

impl<'a> Item<'a> {
    fn of_rule(kind: &'static str, rule: &Stated) -> Self {
        let preconditions = rule.preconditions.iter().map(|text| ("provided", text.to_string()));
        let lines = std::iter::once(("", rule.statement.to_string())).chain(preconditions).collect();
        Self { kind, title: rule.id.to_string(), detail: rule.place.clone(), lines, rules: Vec::new() }
    }

    fn of_change(change: &Change) -> Self {
        let Change { old, new, differences } = change;
        let mut lines = vec![("change", describe(differences))];
        if old.statement == new.statement {
            lines.push(("", new.statement.to_string()));
        } else {
            lines.extend([("was", old.statement.to_string()), ("now", new.statement.to_string())]);
        }
        lines.extend(precondition_lines(change));
        let detail = if old.id == new.id { new.place.clone() } else { format!("{} (was {})", new.place, old.id) };
        Self { kind: "Changed", title: new.id.to_string(), detail, lines, rules: Vec::new() }
    }

    /// One changed guard can reach hundreds of rules, and is told once.
    fn of_precondition(changes: &[&'a Change]) -> Self {
        Self {
            kind: "Changed",
            title: format!("A precondition of {}", count(changes.len(), "rule")),
            detail: String::new(),
            lines: precondition_lines(changes[0]),
            rules: changes.iter().map(|change| &change.new).collect(),
        }
    }
}

fn precondition_lines(change: &Change) -> Vec<(&'static str, String)> {
    let gone = only_in(&change.old, &change.new).into_iter().map(|text| ("was provided", text.to_owned()));
    gone.chain(only_in(&change.new, &change.old).into_iter().map(|text| ("now provided", text.to_owned()))).collect()
}

fn describe(differences: &[Difference]) -> String {
    let has_own = differences.iter().any(|difference| difference.aspect != Aspect::Precondition);
    let told = differences.iter().filter(|difference| !has_own || difference.aspect != Aspect::Precondition);
    let told = told.map(|Difference { old, new, .. }| match (old.is_empty(), new.is_empty()) {
        (true, _) => format!("adds {new}"),
        (_, true) => format!("drops {old}"),
        _ => format!("{old} → {new}"),
    });
    told.collect::<Vec<_>>().join("; ")
}

/// Such as "1 added, 0 removed, 2 changed".
pub fn summary(diff: &Diff) -> String {
    let mut text = if diff.is_empty() {
        "no requirement was added, removed or changed".to_owned()
    } else {
        let [added, removed, changed] = [diff.added.len(), diff.removed.len(), diff.changed.len()].map(number);
        format!("{added} added, {removed} removed, {changed} changed")
    };
    let inherited = diff.changed.iter().filter(|change| change.is_inherited()).count();
    if inherited > 0 {
        text.push_str(&format!(" ({} only in a precondition)", number(inherited)));
    }
    if !diff.moved.is_empty() {
        text.push_str(&format!("; {} moved", number(diff.moved.len())));
    }
    if diff.plumbing_left_out > 0 {
        text.push_str(&format!("; {} in plumbing", count(diff.plumbing_left_out, "difference")));
    }
    text
}

fn items(diff: &Diff) -> impl Iterator<Item = Item<'_>> {
    let mut groups: Vec<Vec<&Change>> = Vec::new();
    let mut indexes = FxHashMap::default();
    for change in diff.changed.iter().filter(|change| change.is_inherited()) {
        let index = *indexes.entry(precondition_lines(change)).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(change);
    }
    let own = diff.changed.iter().filter(|change| !change.is_inherited()).map(Item::of_change);
    own.chain(groups.into_iter().map(|changes| Item::of_precondition(&changes)))
        .chain(diff.added.iter().map(|rule| Item::of_rule("Added", rule)))
        .chain(diff.removed.iter().map(|rule| Item::of_rule("Removed", rule)))
}

/// The first `limit` items, for a terminal.
pub fn text(diff: &Diff, limit: usize) -> String {
    let mut lines = Vec::new();
    let mut items = items(diff);
    for item in items.by_ref().take(limit) {
        lines.push(format!("{:<8} {}  {}", item.kind, item.title, item.detail));
        for (label, text) in &item.lines {
            lines.push(if label.is_empty() { format!("    {text}") } else { format!("    {label}: {text}") });
        }
        lines.extend(item.rules.iter().take(limit).map(|rule| format!("      {}  {}", rule.id, rule.place)));
        if item.rules.len() > limit {
            lines.push(format!("      and {} more", number(item.rules.len() - limit)));
        }
    }
    match items.count() {
        0 => {}
        rest => lines.push(format!("and {} more", number(rest))),
    }
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

pub fn markdown(diff: &Diff) -> String {
    let mut text = format!("# Changes to the requirements\n\n{}.\n", capitalised(&summary(diff)));
    let mut kind = "";
    for item in items(diff) {
        if item.kind != kind {
            kind = item.kind;
            text.push_str(&format!("\n## {kind}\n\n"));
        }
        text.push_str(format!("- **{}** {}", Inert(&item.title), Inert(&item.detail)).trim_end());
        text.push('\n');
        for (label, line) in &item.lines {
            let label = if label.is_empty() { String::new() } else { format!("*{label}:* ") };
            text.push_str(&format!("  - {label}{}\n", Inert(line)));
        }
        for rule in &item.rules {
            text.push_str(&format!("  - **{}** {} {}\n", Inert(&rule.id), Inert(&rule.statement), Inert(&rule.place)));
        }
    }
    text
}
