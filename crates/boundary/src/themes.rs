//! What a body of rules deals with: the stuff of a summary that no model writes.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shallflow_model::{Action, Rule, Text, Verb};

/// A summary that names more than these is a list.
const MOST_OF_A_KIND: usize = 6;

/// Each list has the commonest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Themes {
    /// The titles of procedures.
    pub steps: Vec<Text>,
    pub written: Vec<Text>,
    pub read: Vec<Text>,
    pub shown: Vec<Text>,
}

impl Themes {
    pub fn of<'a>(title: &Text, rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut themes = Self::default();
        themes.steps.extend(Some(title.clone()).filter(|title| !matches!(&**title, "main" | "main line")));
        for action in rules.flat_map(|rule| &rule.actions) {
            let Action::Transfer(transfer) = action else { continue };
            let list = match transfer.verb {
                Verb::Add | Verb::Update | Verb::Delete => &mut themes.written,
                Verb::Read | Verb::ReadNext | Verb::ReadPrevious => &mut themes.read,
                Verb::Show | Verb::Receive => &mut themes.shown,
                Verb::Open | Verb::Close | Verb::Position => continue,
            };
            list.push(transfer.resource.words.clone());
        }
        themes
    }

    /// Counts decide the order but are not kept, so that one more rule seldom changes the tiers above.
    pub fn merged<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let commonest = |list: fn(&Self) -> &Vec<Text>| {
            let mut counts: FxHashMap<&Text, (Reverse<usize>, usize)> = FxHashMap::default();
            for (position, name) in parts.clone().flat_map(list).filter(|name| !name.is_empty()).enumerate() {
                counts.entry(name).or_insert((Reverse(0), position)).0.0 += 1;
            }
            let mut names: Vec<_> = counts.into_iter().collect();
            names.sort_unstable_by_key(|(_, order)| *order);
            names.into_iter().take(MOST_OF_A_KIND).map(|(name, _)| name.clone()).collect()
        };
        Self {
            steps: commonest(|themes| &themes.steps),
            written: commonest(|themes| &themes.written),
            read: commonest(|themes| &themes.read),
            shown: commonest(|themes| &themes.shown),
        }
    }
}
