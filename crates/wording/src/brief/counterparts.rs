//! Many comparisons of a field with its counterpart, such as each new value with the old one, as one list.

use shallflow_model::{Cobol, Cond, Expr, Relation};

use crate::phrases::joined;
use crate::value::value;

const FEWEST: usize = 4;
/// More words than these that set two names apart are no label, such as "old".
const MOST_WORDS_APART: usize = 2;

/// A value without the functions that are applied to it alone.
fn bare(mut value: &Expr) -> &Expr {
    while let Some([_, only]) = value.as_form(Cobol::Function).map(|call| &*call.operands) {
        value = only;
    }
    value
}

/// The labels of the two sides, the words that they share, and how both are taken, such as " in upper case".
fn pair(test: &Cond, listed: Relation) -> Option<([String; 2], String, String)> {
    let Cond::Compare { left, relation, right } = test else { return None };
    (*relation == listed && left.literal().is_none() && right.literal().is_none()).then_some(())?;
    let mut words = [value(left), value(right)];
    let manner = words[0].strip_prefix(&value(bare(left))).unwrap_or_default().to_owned();
    words[1].ends_with(&manner).then_some(())?;
    words.iter_mut().for_each(|side| side.truncate(side.len() - manner.len()));
    let [left, right] =
        [words[0].strip_prefix("the ")?, words[1].strip_prefix("the ")?].map(|side| Vec::from_iter(side.split(' ')));
    let shared = left.iter().rev().zip(right.iter().rev()).take_while(|(one, other)| one == other).count();
    let labels = [&left, &right].map(|side| &side[..side.len() - shared]);
    let is_pair = shared > 0 && !labels[1].is_empty() && labels.iter().all(|label| label.len() <= MOST_WORDS_APART);
    is_pair.then(|| (labels.map(|label| label.join(" ")), left[left.len() - shared..].join(" "), manner))
}

/// The tests of an "and" (all `Equal`) or of an "or" (any `NotEqual`) that make such a list, in words, and the others.
pub fn split(parts: &[Cond], listed: Relation) -> Option<(String, Vec<Cond>)> {
    let pairs: Vec<_> = parts.iter().map(|test| pair(test, listed)).collect();
    let labels = &pairs.iter().flatten().next()?.0;
    let (mut names, mut others) = (Vec::new(), Vec::new());
    for (test, pair) in parts.iter().zip(&pairs) {
        match pair {
            Some((own, name, manner)) if own == labels => names.push((manner, name)),
            _ => others.push(test.clone()),
        }
    }
    (names.len() >= FEWEST).then_some(())?;
    let [one, other] = labels;
    let sides =
        if one.is_empty() { format!("its \"{other}\" counterpart") } else { format!("\"{one}\" and \"{other}\"") };
    let opening = match (listed, one.is_empty()) {
        (Relation::Equal, true) => format!("each of these equals {sides}"),
        (Relation::Equal, false) => format!("{sides} agree in each of these"),
        (_, true) => format!("any of these differs from {sides}"),
        (_, false) => format!("{sides} differ in any of these"),
    };
    names.sort_by_key(|(manner, _)| *manner);
    let lists = names.chunk_by(|one, next| one.0 == next.0).map(|alike| {
        let list = joined(alike.iter().map(|(_, name)| (*name).clone()), ", ");
        if alike[0].0.is_empty() { list } else { format!("{}: {list}", alike[0].0.trim_start()) }
    });
    Some((format!("{opening} ({})", Vec::from_iter(lists).join("; ")), others))
}
