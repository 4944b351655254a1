//! Actions in words.

use std::borrow::Cow;

use shallflow_model::{
    Action, Cobol, Common, Cond, Digits, Expr, Field, FieldType, Literal, Named, Operator, Phrase, ResourceKind, Role,
    Rule, State, Transfer, Verb,
};

use super::condition::named_values;
use super::grouping::{bracketed_if, is_compound};
use super::lists::{is_verb, is_word};
use super::phrases::joined;
use super::value::{definite, literal, losses, message, phrase, told_apart, value};

/// From this many, copies into one record are told as one.
const MIN_FOLDED_COPIES: usize = 4;
/// A title goes on without an article after its verb when one of these comes next.
const NO_ARTICLE: [&str; 17] =
    ["a", "all", "an", "and", "back", "by", "for", "from", "if", "in", "on", "or", "out", "the", "to", "up", "with"];

/// An action in lower case, starting with its verb.
pub fn action(action: &Action) -> String {
    match action {
        Action::Set { target, value: new } => assignment(target, new),
        Action::Adjust { target, operator, amount, result } => adjustment(target, *operator, amount, result),
        Action::Mark { target, state } => {
            let first = &state.values[..state.values.len().min(1)];
            match first {
                [(text @ Literal::Text(_), _)] if has_role(target, Role::Message) && is_speech(text) => {
                    assignment(target, &Expr::Literal(text.clone()))
                }
                _ => format!("set {} to {}", value(target), marked(state)),
            }
        }
        Action::Clear(target) => format!("clear {}", value(target)),
        Action::Report(text) => {
            format!("report {}", message(text).or_else(|| spaced(text)).unwrap_or_else(|| value(text)))
        }
        Action::Transfer(transfer) => transfer_words(transfer),
        Action::Run(Named { words: title, .. }) => command(title).unwrap_or_else(|| format!("carry out \"{title}\"")),
        Action::ContinueWith(Named { words: title, .. }) => format!("continue with \"{title}\""),
        Action::Stop(Named { words: title, .. }) => {
            match command(title).as_ref().and_then(|command| command.split_once(' ')) {
                Some((verb, rest)) => format!("stop {} {rest}", gerund(verb)),
                None => format!("skip the rest of \"{title}\""),
            }
        }
        Action::Call { program, arguments, returns } => call(program, arguments, *returns),
        Action::Return(result) => format!("return {}", value(result)),
        Action::Raise { error: Named { words: error, .. }, message: None } => format!("fail with {error}"),
        Action::Raise { error: Named { words: error, .. }, message: Some(text) } => {
            format!("fail with {error}: {}", message(text).unwrap_or_else(|| value(text)))
        }
        Action::End => "end the program".into(),
        Action::Abort(None) => "end abnormally".into(),
        Action::Abort(Some(code)) => format!("end abnormally with code {}", value(code)),
        Action::Phrase(words) => phrase(words),
    }
}

/// Three or more values that are displayed with nothing but spaces between them.
fn spaced(line: &Expr) -> Option<String> {
    let Expr::Concat(parts) = line else { return None };
    let shown = Vec::from_iter(parts.iter().map(value).filter(|part| *part != literal(&Literal::Spaces)));
    (shown.len() > 2).then(|| format!("a line of {}", joined(shown, " and ")))
}

/// A rule's actions as they are to be told: a result that was first found to fit loses no leading digits.
pub fn to_tell(rule: &Rule) -> Cow<'_, [Action]> {
    let fits = |test: &Cond| matches!(test, Cond::Phrase { test, holds: false } if test.is(Cobol::TooLarge) || test.is(Cobol::UndefinedOrTooLarge));
    let own = if let Cond::All(parts) = &rule.when { parts.last() } else { Some(&rule.when) };
    let mut is_checked = false;
    own.into_iter().for_each(|own| own.visit_tests(&mut |test| is_checked |= fits(test)));
    let mut actions = Cow::from(&rule.actions[..]);
    if is_checked {
        let results = actions.to_mut().iter_mut().map_while(|action| match action {
            Action::Set { value, .. } | Action::Adjust { result: value, .. } => Some(value),
            _ => None,
        });
        for result in results {
            if let Expr::Stored { value, digits, .. } = result
                && (matches!(**value, Expr::Binary(..)) || value.unrounded().is_some())
            {
                digits.integer = u8::MAX;
            }
        }
    }
    actions
}

/// A rule's actions as one predicate.
pub fn actions(all: &[Action]) -> String {
    predicate(deeds(all))
}

/// Actions one by one, with runs of like assignments folded.
pub fn deeds(all: &[Action]) -> Vec<String> {
    let mut told: Vec<String> = Vec::new();
    let all = with_keys_folded(all);
    for group in groups(&all) {
        let targets = || distinct(&group.iter().filter_map(Action::target).collect::<Vec<_>>());
        let is_uniform = group.len() > 1 && group.iter().all(|other| is_same_assignment(&group[0], other));
        match &group[0] {
            Action::Report(_) if is_uniform => {
                let texts = group.iter().map(|report| action(report)["report ".len()..].to_owned());
                told.push(format!("report {}", joined(texts, " and ")));
            }
            Action::Mark { state, .. } if is_uniform => told.push(format!("set {} to {}", targets(), marked(state))),
            Action::Clear(_) if is_uniform => told.push(format!("clear {}", targets())),
            Action::Set { value: Expr::Literal(Literal::Spaces), .. } if is_uniform => {
                told.push(format!("clear {}", targets()))
            }
            Action::Set { value: new, .. } if is_uniform => told.push(format!("set {} to {}", targets(), value(new))),
            _ => match folded_copies(group) {
                Some(fill) => told.push(fill),
                None => told.extend(group.iter().map(action)),
            },
        }
    }
    told
}

/// Runs of actions that may be told as one.
pub fn groups(all: &[Action]) -> impl Iterator<Item = &[Action]> {
    all.chunk_by(|one, other| is_same_assignment(one, other) || is_copy_to_same_record(one, other))
}

pub fn folded_copies(group: &[Action]) -> Option<String> {
    let pairs = group.iter().map(copied).collect::<Option<Vec<_>>>()?;
    let is_one_copy = group.windows(2).all(|pair| is_copy_to_same_record(&pair[0], &pair[1]));
    (is_one_copy && pairs.len() >= MIN_FOLDED_COPIES).then(|| copies(group, &pairs))
}

/// The target and the new value of an assignment that is neither a message nor a formula.
pub fn sides(action: &Action) -> Option<(String, String)> {
    match action {
        _ if has_role(action.target()?, Role::Message) => None,
        Action::Set { target, value: new } if !matches!(new.unstored(), Expr::Binary(..)) => Some(given(target, new)),
        Action::Mark { target, state } => Some((value(target), marked(state))),
        _ => None,
    }
}

fn given(target: &Expr, new: &Expr) -> (String, String) {
    let (name, told) = told_apart(target, new);
    (name, commented(target, new).map_or_else(|| told.clone(), |meaning| format!("{told} (\"{meaning}\")")))
}

fn marked(state: &State) -> String {
    named_values(&state.words, &state.values.first().map(|(first, _)| literal(first)).unwrap_or_default())
}

pub fn predicate(told: Vec<String>) -> String {
    let has_inner_list = told.len() > 1 && told.iter().any(|part| part.contains(", ") || part.contains(" and "));
    match told.split_last() {
        None => "do nothing".into(),
        Some((last, earlier)) if has_inner_list => format!("{}; and {last}", earlier.join("; ")),
        _ => joined(told, " and "),
    }
}

/// "Set the key to X and read by the key" is "read by X".
pub fn with_keys_folded(all: &[Action]) -> Vec<Action> {
    let mut folded: Vec<Action> = Vec::with_capacity(all.len());
    for next in all {
        if let (Some(Action::Set { target, value }), Action::Transfer(transfer)) = (folded.last(), next)
            && let Some(Phrase { form, operands }) = &transfer.selection
            && transfer.verb == Verb::Read
            && **operands == *std::slice::from_ref(target)
            && value.field().is_some()
        {
            let selection = Some(Phrase::new(form.clone(), [value.clone()]));
            folded.pop();
            folded.push(Action::Transfer(Transfer { selection, ..(**transfer).clone() }.into()));
        } else {
            folded.push(next.clone());
        }
    }
    folded
}

/// A list of fields, with their names in the source where their words are the same.
fn distinct(targets: &[&Expr]) -> String {
    let words: Vec<String> = targets.iter().map(|target| value(target)).collect();
    let told = targets.iter().zip(&words).map(|(target, own)| match target.field() {
        Some(field) if words.iter().filter(|other| *other == own).nth(1).is_some() => format!("{own} ({})", field.name),
        _ => own.clone(),
    });
    joined(told, " and ")
}

fn has_role(target: &Expr, role: Role) -> bool {
    target.field().is_some_and(|field| field.role == role)
}

fn is_speech(text: &Literal) -> bool {
    matches!(text, Literal::Text(text) if text.trim().len() > 3)
}

/// What the comments say that a code means in a field.
fn commented<'a>(target: &'a Expr, code: &Expr) -> Option<&'a str> {
    let (Expr::Field(field), Expr::Literal(code)) = (target, code) else { return None };
    field.legend.as_ref()?.meaning(code)
}

fn assignment(target: &Expr, new: &Expr) -> String {
    if let Some(text) = has_role(target, Role::Message).then(|| message(new)).flatten().filter(|text| text.len() > 5) {
        return format!("report {text}");
    }
    let is_group = target.field().is_some_and(|field| field.data_type == FieldType::Formatted);
    let is_explained = commented(target, new).is_some();
    let (target, told) = given(target, new);
    match new {
        _ if is_explained => ["set ", &target, " to ", &told].concat(),
        Expr::Literal(Literal::Spaces) => format!("clear {target}"),
        Expr::Literal(Literal::LowValues) if is_group => format!("clear {target}"),
        Expr::Binary(..) => ["calculate ", &target, " as ", &told].concat(),
        Expr::Stored { value: inner, digits, rounded } if matches!(**inner, Expr::Binary(..)) => {
            let losses = losses(inner, *digits, *rounded).map(|losses| format!(", {losses}"));
            format!("calculate {target} as {}{}", value(inner), losses.unwrap_or_default())
        }
        _ => ["set ", &target, " to ", &told].concat(),
    }
}

fn adjustment(target: &Expr, operator: Operator, amount: &Expr, result: &Expr) -> String {
    let is_counting = matches!(amount, Expr::Literal(_)) && matches!(operator, Operator::Add | Operator::Subtract);
    let losses = match result {
        Expr::Stored { value, digits, rounded } if !is_counting || value.outgrows(*digits) => {
            losses(value, *digits, *rounded)
        }
        _ => None,
    };
    let is_product_of_parts = matches!(operator, Operator::Multiply | Operator::Divide) && is_compound(amount);
    let (target, amount) = told_apart(target, amount);
    let amount = bracketed_if(is_product_of_parts, amount);
    let told = match operator {
        Operator::Add => format!("add {amount} to {target}"),
        Operator::Subtract => format!("subtract {amount} from {target}"),
        Operator::Multiply => format!("multiply {target} by {amount}"),
        Operator::Divide => format!("divide {target} by {amount}"),
        Operator::Remainder | Operator::Power => return format!("calculate {target} as {}", value(result)),
    };
    losses.map_or(told.clone(), |losses| format!("{told} (the result {losses})"))
}

fn transfer_words(transfer: &Transfer) -> String {
    let (name, kind) = (&transfer.resource.words, transfer.resource.kind);
    let is_table = matches!(kind, ResourceKind::Table | ResourceKind::AdabasFile);
    let record = if kind == ResourceKind::Table { "row" } else { "record" };
    // Its name is that of one record, and not of what holds many.
    let is_single = matches!(kind, ResourceKind::Segment | ResourceKind::Record);
    let content = transfer.content.as_ref().map(phrase);
    let told = match (transfer.verb, content) {
        (Verb::Position, _) if is_single => format!("find the {name}"),
        (Verb::ReadNext, _) if is_single => format!("read the next {name}"),
        (Verb::ReadPrevious, _) if is_single => format!("read the previous {name}"),
        (Verb::Add, None) if is_single => format!("add a new {name}"),
        (Verb::Add, Some(content)) if is_single => format!("add {content} as a new {name}"),
        (Verb::Delete, _) if is_single => format!("delete the {name}"),
        (Verb::ReadPrevious, Some(content)) => format!("read {content} from the previous {record} of the {name}"),
        (Verb::Open, _) => format!("open the {name}"),
        (Verb::Close, _) => format!("close the {name}"),
        (Verb::Position, _) => format!("position the {name}"),
        (Verb::Read, None) => format!("read the {name}"),
        (Verb::Read, Some(content)) => format!("read {content} from the {name}"),
        (Verb::ReadNext, None) => format!("read the next {record} of the {name}"),
        (Verb::ReadNext, Some(content)) => format!("read {content} from the next {record} of the {name}"),
        (Verb::ReadPrevious, _) => format!("read the previous {record} of the {name}"),
        (Verb::Add, None) => format!("add a {record} to the {name}"),
        (Verb::Add, Some(content)) if is_table => format!("add a {record} to the {name}, with {content}"),
        (Verb::Add, Some(content)) => format!("write {content} to the {name}"),
        (Verb::Update, None) => format!("update the {name}"),
        (Verb::Update, Some(content)) if is_table => format!("update {content} in the {name}"),
        (Verb::Update, Some(content)) => format!("update the {name} with {content}"),
        (Verb::Delete, _) => format!("delete from the {name}"),
        (Verb::Show, _) => format!("show the {name}"),
        (Verb::Receive, _) => format!("receive the {name}"),
    };
    match &transfer.selection {
        Some(selection) if selection.is(Common::Options) => told + &phrase(selection),
        Some(selection) => format!("{told} {}", phrase(selection)),
        None => told,
    }
}

fn call(program: &Expr, arguments: &[Expr], returns: bool) -> String {
    let program = match (program.literal(), program) {
        (Some(Literal::Text(name)), _) => name.trim().to_owned(),
        (_, Expr::Phrase(words)) => phrase(words),
        _ => format!("the program named by {}", value(program)),
    };
    let verb = if returns { "call" } else { "transfer control to" };
    match arguments {
        [] => format!("{verb} {program}"),
        _ => format!("{verb} {program} with {}", joined(arguments.iter().map(value), " and ")),
    }
}

/// "post transaction" as "post the transaction"; `None` when the title does not start with a verb.
pub fn command(title: &str) -> Option<String> {
    let (verb, rest) = title.split_once(' ').filter(|(verb, _)| is_verb(verb))?;
    let next = rest.split(' ').next().unwrap_or_default();
    if rest.as_bytes().first()?.is_ascii_digit() {
        return None;
    }
    let verb = match verb {
        "look" if next == "up" => return rest.strip_prefix("up ").map(|what| format!("look up the {what}")),
        "setup" => "set up",
        plain => plain,
    };
    Some(if NO_ARTICLE.contains(&next) { format!("{verb} {rest}") } else { format!("{verb} the {rest}") })
}

fn gerund(verb: &str) -> String {
    match verb {
        "get" | "put" | "set" | "reset" | "log" | "submit" | "format" | "transfer" | "cancel" => {
            format!("{verb}{}ing", &verb[verb.len() - 1..])
        }
        _ => format!("{}ing", verb.strip_suffix('e').unwrap_or(verb)),
    }
}

fn is_same_assignment(one: &Action, other: &Action) -> bool {
    match (one, other) {
        (Action::Set { value, target }, Action::Set { value: second, target: next }) => {
            value == second
                && (message(value).is_none() || !has_role(target, Role::Message) && !has_role(next, Role::Message))
        }
        (Action::Mark { target, state }, Action::Mark { target: next, state: second }) => {
            let is_same = state.values.first() == second.values.first();
            is_same && state.words == second.words && !has_role(target, Role::Message) && !has_role(next, Role::Message)
        }
        (Action::Clear(_), Action::Clear(_)) | (Action::Report(_), Action::Report(_)) => true,
        _ => false,
    }
}

/// The target and the source of a plain copy from one field to another.
fn copied(action: &Action) -> Option<(&Field, &Field)> {
    let Action::Set { target, value } = action else { return None };
    // Some characters of a field are not that field.
    (!matches!(target, Expr::Slice(_)) && !matches!(value.unstored(), Expr::Slice(_))).then_some(())?;
    let source = match value {
        Expr::Stored { value, .. } => value.field(),
        plain => plain.field(),
    };
    Some((target.field()?, source.filter(|source| source.constant.is_none())?))
}

fn is_copy_to_same_record(one: &Action, other: &Action) -> bool {
    copied(one).zip(copied(other)).is_some_and(|((one, from), (other, next_from))| {
        !one.record.is_empty()
            && !from.record.is_empty()
            && one.record != from.record
            && one.record == other.record
            && from.record == next_from.record
    })
}

fn copies(group: &[Action], pairs: &[(&Field, &Field)]) -> String {
    let (into, from) = (&pairs[0].0.record, &pairs[0].1.record);
    let own_words = Vec::from_iter(pairs.iter().map(|(target, source)| within_record(target, source)));
    let lead = shared_lead(&own_words).filter(|lead| {
        let is_numbered =
            own_words[0].strip_prefix(lead).is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        let is_code = !is_word(lead.trim_end()) && own_words.chunk_by(PartialEq::eq).count() >= MIN_FOLDED_COPIES;
        // "The account ID of the account record" says it twice, and a code says nothing.
        is_numbered || into.contains(lead) || from.contains(lead) || is_code
    });
    // What all the names open with is said once, before them.
    let stem = lead.is_none().then(|| shared_stem(&own_words)).flatten();
    let lead = lead.or(stem);
    let usual = usual_label(pairs);
    let name = |((copy, (target, source)), words): ((&Action, &(&Field, &Field)), &str)| {
        let words = lead.and_then(|lead| words.strip_prefix(lead)).unwrap_or(words);
        // The record is named once, after the list.
        let name = words.strip_suffix(&*target.record).and_then(|name| name.strip_suffix(" of the ")).unwrap_or(words);
        let lost = match copy {
            Action::Set { value: Expr::Stored { value, digits, rounded }, .. } => {
                losses(value, Digits { signed: true, ..*digits }, *rounded)
            }
            _ => None,
        };
        // A source goes unnamed only where it is the target's namesake.
        let own = || name.split(' ');
        let shared = source.words.split(' ').filter(|word| own().any(|other| other == *word)).count();
        let is_unusual = usual.is_some() && label(target, source).is_some_and(|own| Some(own) != usual);
        let from =
            (2 * shared < own().count() || is_unusual).then(|| format!("from the {}", without_field(&source.words)));
        match joined(from.into_iter().chain(lost), ", ") {
            remarks if remarks.is_empty() => name.to_owned(),
            remarks => format!("{name} ({remarks})"),
        }
    };
    let mut names: Vec<String> = group.iter().zip(pairs).zip(own_words.iter().copied()).map(name).collect();
    // The entries of one table have one name.
    names.dedup();
    let names = match stem {
        Some(stem) => format!("{stem}fields ({})", joined(names, ", ")),
        None => joined(names, " and "),
    };
    let which = usual.map(|label| format!("the \"{label}\" fields of ")).unwrap_or_default();
    format!("fill the {names} of {} from {which}{}", definite(into), definite(from))
}

/// The word, such as "old", that a source has before those of its target.
fn label<'f>(target: &Field, source: &'f Field) -> Option<&'f str> {
    let has = |words: &str, word: &str| words.split(' ').any(|other| other == word);
    // These only say how or where a value is held.
    let (first, _) = ["numeric ", "edited ", "working ", "database "]
        .iter()
        .fold(&*source.words, |words, form| words.trim_start_matches(form))
        .split_once(' ')?;
    (!has(&target.words, first) && !has(&source.record, first)).then_some(first)
}

fn usual_label<'f>(pairs: &[(&Field, &'f Field)]) -> Option<&'f str> {
    let labels = || pairs.iter().map(|(target, source)| label(target, source));
    labels()
        .flatten()
        .take(MIN_FOLDED_COPIES)
        .find(|own| 2 * labels().filter(|other| *other == Some(own)).count() > pairs.len())
}

/// The words, with their last space, with which all of some names start.
fn shared_stem<'w>(names: &[&'w str]) -> Option<&'w str> {
    let first = names.first()?;
    let mut stems = first.rmatch_indices(' ').map(|(at, _)| &first[..=at]);
    stems.find(|stem| names.iter().all(|name| name.starts_with(stem))).filter(|_| names.len() > MIN_FOLDED_COPIES)
}

/// The word, with its space, with which the first of some names starts and two in three of them do.
pub fn shared_lead<'w>(names: &[&'w str]) -> Option<&'w str> {
    let lead = names.first()?.split_inclusive(' ').next().filter(|lead| lead.ends_with(' '))?;
    (3 * names.iter().filter(|name| name.starts_with(lead)).count() >= 2 * names.len()).then_some(lead)
}

/// A screen's field needs no noun where its screen is named.
pub fn without_field(words: &str) -> &str {
    words.strip_suffix(" field").unwrap_or(words)
}

/// A target's words, without a first one that only tells it from its source.
fn within_record<'f>(target: &'f Field, source: &Field) -> &'f str {
    let words = without_field(&target.words);
    words.split_once(' ').map(|(_, rest)| rest).filter(|rest| *rest == without_field(&source.words)).unwrap_or(words)
}
