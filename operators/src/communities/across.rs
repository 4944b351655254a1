//! Merges small communities across partitions.
//!
//! In each round, every small community chooses the small neighbour to which it is most strongly tied, and two that
//! choose each other are merged if they fit. A change therefore spreads only a few ties in a round.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::within::total;
use super::{Community, CommunitySettings, rank};
use crate::part::Address;
use crate::{Collection, Edge};

/// A community, with what a merge needs to know as long as it is small.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Group {
    pub community: Community,
    shared: Vec<(u64, u32)>,
    leaving: Vec<Edge>,
}

impl Group {
    pub(super) fn new(
        mut community: Community,
        mut shared: Vec<(u64, u32)>,
        mut leaving: Vec<Edge>,
        settings: &CommunitySettings,
    ) -> Self {
        if community.weight >= settings.merge_below {
            (shared, leaving) = (Vec::new(), Vec::new());
        }
        community.members.sort_unstable();
        shared.sort_unstable();
        shared.dedup();
        leaving.sort_unstable();
        Self { community, shared, leaving }
    }

    /// A group goes by the address of its first member.
    fn name(&self) -> Address {
        self.community.members[0]
    }

    /// Tells each member which group has it, and the far end of each leaving edge which group pulls at it.
    fn announcements(&self) -> Vec<Letter> {
        let holds = self.community.members.iter().map(|&member| (member, Note::HeldBy(self.name())));
        let tying = self.leaving.iter().filter(|edge| edge.strength > 0);
        holds.chain(tying.map(|edge| (edge.address(), Note::Tie(self.name(), edge.strength.into())))).collect()
    }

    fn joined(&self, other: &Self, settings: &CommunitySettings) -> Option<Self> {
        let mut members = [&self.community.members[..], &other.community.members].concat();
        members.sort_unstable();
        let edges = self.leaving.iter().chain(&other.leaving);
        let (inner, leaving): (Vec<Edge>, _) = edges.partition(|edge| members.binary_search(&edge.address()).is_ok());
        let joining: u64 = inner.iter().map(|edge| u64::from(edge.weight)).sum();
        let in_both = total(self.shared.iter().filter(|item| other.shared.binary_search(item).is_ok()));
        let weight = self.community.weight + other.community.weight + joining - in_both;
        let shared = [&self.shared[..], &other.shared].concat();
        (weight <= settings.budget).then(|| Self::new(Community { members, weight }, shared, leaving, settings))
    }
}

/// One type serves all steps of all rounds, so that their `reduce` is compiled once. The order of variants matters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Note {
    Group(Arc<Group>),
    HeldBy(Address),
    /// Another group, and the strength of a tie to it.
    Tie(Address, u64),
    /// A group whose chosen neighbour is the one named.
    Suitor(Arc<Group>, Address),
}

type Letter = (Address, Note);
type Step = fn(Address, &[(&Note, isize)], &CommunitySettings) -> Vec<Letter>;

pub(super) fn merge(mut groups: Collection<'_, Arc<Group>>, settings: CommunitySettings) -> Collection<'_, Arc<Group>> {
    for _ in 0..settings.merge_rounds {
        let is_small = move |group: &Arc<Group>| group.community.weight < settings.merge_below;
        let small = groups.clone().filter(is_small);
        let ties = deliver(small.clone().flat_map(|group| group.announcements()), introduce, settings);
        let suitors = deliver(small.map(|group| (group.name(), Note::Group(group))).concat(ties), choose, settings);
        let merged = deliver(suitors, marry, settings).explode(|(_, note)| match note {
            Note::Group(joined) => Some((joined, 1)),
            Note::Suitor(part, _) => Some((part, -1)),
            _ => None,
        });
        groups = groups.concat(merged).consolidate();
    }
    groups
}

/// Runs a step on the notes at each address.
fn deliver(letters: Collection<'_, Letter>, step: Step, settings: CommunitySettings) -> Collection<'_, Letter> {
    let replies = letters.reduce_named("Merge", move |&address, notes, out| {
        out.extend(step(address, notes, &settings).into_iter().map(|letter| (letter, 1)));
    });
    replies.map(|(_, letter)| letter)
}

/// At a node: tells the group that has it, and each group that pulls at it, of one another.
fn introduce(_: Address, notes: &[(&Note, isize)], _: &CommunitySettings) -> Vec<Letter> {
    let &Note::HeldBy(holder) = notes[0].0 else { return Vec::new() };
    ties(notes).flat_map(|(other, sum)| [(holder, Note::Tie(other, sum)), (other, Note::Tie(holder, sum))]).collect()
}

/// At a group: sends it to meet its strongest tie, at the lower of their two names.
fn choose(name: Address, notes: &[(&Note, isize)], settings: &CommunitySettings) -> Vec<Letter> {
    let Note::Group(group) = notes[0].0 else { return Vec::new() };
    // Both ends rank an equal tie alike, so the strongest tie of a neighbourhood is always mutual.
    let lot = |other: Address| rank(name.1, settings.seed) ^ rank(other.1, settings.seed);
    let best = ties(notes).min_by_key(|&(other, strength)| (Reverse(strength), lot(other)));
    best.map(|(other, _)| (name.min(other), Note::Suitor(group.clone(), other))).into_iter().collect()
}

/// At a group: if its choice chose it too, and they fit, gives the joined group and the two that it replaces.
fn marry(name: Address, notes: &[(&Note, isize)], settings: &CommunitySettings) -> Vec<Letter> {
    let suitor = |name: Address| {
        notes.iter().find_map(|&(note, _)| match note {
            Note::Suitor(group, choice) if group.name() == name => Some((note, group, *choice)),
            _ => None,
        })
    };
    let wedding = || {
        let (host_note, host, choice) = suitor(name)?;
        let (guest_note, guest, _) = suitor(choice).filter(|&(.., choice)| choice == name)?;
        Some([Note::Group(Arc::new(host.joined(guest, settings)?)), host_note.clone(), guest_note.clone()])
    };
    wedding().into_iter().flatten().map(|note| (name, note)).collect()
}

/// The total strength of the ties to each group.
fn ties(notes: &[(&Note, isize)]) -> impl Iterator<Item = (Address, u64)> + use<> {
    let mut sums: Vec<(Address, u64)> = Vec::new();
    for &(note, count) in notes {
        let &Note::Tie(other, strength) = note else { continue };
        let strength = strength * count.unsigned_abs() as u64;
        match sums.last_mut() {
            Some((last, sum)) if *last == other => *sum += strength,
            _ => sums.push((other, strength)),
        }
    }
    sums.into_iter()
}
