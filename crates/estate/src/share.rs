//! Lets other processes read some of the programs. They are sent all that they need, and open no file.
//!
//! Invariant: a program's reading is the same wherever it is made. One that could differ is made here.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_cache::{decode, encode};
use shallflow_jobs::Wiring;
use shallflow_model::{Body, Error, ErrorKind, Gap, Lazy, Reading, Result, SourceText, Text, given_file};
use shallflow_source::{Kind, member_name};

use super::ims::Catalogue;
use super::lookup::Lookup;
use super::members::{Member, Members};
use super::read::{Readers, Screens, Unit};
use super::summary::Summary;

/// What `COPY` can find. Programs come last, and are sent only to be read.
const SENT_KINDS: [Kind; 4] = [Kind::Copybook, Kind::Other, Kind::Bms, Kind::Cobol];

/// The way to the processes that have a [`Peer`].
pub trait Peers: Send + Sync {
    /// Each process, as often as it can have requests open.
    fn seats(&self) -> Vec<usize>;
    /// A process gets its requests in order.
    fn send(&self, process: usize, ticket: usize, request: Vec<u8>);
    /// Waits for a ticket and its reply. `None` once a process is lost.
    fn reply(&self) -> Option<(usize, Vec<u8>)>;
}

/// All that a reading can look up.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub readers: &'a Readers,
    pub members: &'a Members,
    pub screens: &'a Screens,
    pub ims: &'a Catalogue,
}

#[derive(Serialize, Deserialize)]
enum Request<B> {
    /// For the programs that follow.
    Brief(B),
    Read(Sent),
}

#[derive(Serialize, Deserialize)]
struct Sent {
    path: Text,
    kind: usize,
    text: Option<Text>,
    first_line: u32,
    line_count: u32,
    is_library: bool,
    double_width: bool,
    doubts: Vec<Gap>,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    lookups: Vec<Lookup>,
    included: Vec<Text>,
    body: Lazy<Reading>,
}

impl Sent {
    fn of(member: &Member) -> Option<Self> {
        let Member { path, text, first_line, line_count, is_library, double_width, doubts, .. } = member;
        Some(Self {
            path: path.clone(),
            kind: SENT_KINDS.iter().position(|kind| *kind == member.kind)?,
            text: text.as_ref().map(SourceText::load),
            first_line: *first_line,
            line_count: *line_count,
            is_library: *is_library,
            double_width: *double_width,
            doubts: doubts.clone(),
        })
    }

    fn into_member(self) -> Member {
        let Self { path, kind, text, first_line, line_count, is_library, double_width, doubts } = self;
        let kind = SENT_KINDS.get(kind).copied().unwrap_or(Kind::Other);
        let text = text.map(SourceText::from);
        Member { kind, text, first_line, line_count, is_library, double_width, doubts, ..Member::unusable(&path) }
    }
}

type Queue<'a> = Mutex<VecDeque<&'a Arc<Member>>>;
/// A program, with the reply of the process that has read it.
type Turn<'a> = (&'a Arc<Member>, Option<Vec<u8>>);

fn next<'a>(queue: &Queue<'a>) -> Option<&'a Arc<Member>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
}

impl Scene<'_> {
    /// Gives `finish` each of these members, with its unit if another process has read it. Whichever process has a
    /// thread free takes the next, so a slow machine holds up no other.
    pub fn share<T: Send>(
        self,
        due: &[Arc<Member>],
        peers: &dyn Peers,
        finish: impl Fn(&Arc<Member>, Option<Unit>) -> T + Sync,
    ) -> Vec<T> {
        let (mut programs, own): (VecDeque<_>, VecDeque<_>) = due
            .iter()
            .partition(|member| member.kind == Kind::Cobol && member.stands_alone() && member.listing.is_none());
        let first: Vec<_> = programs.drain(..peers.seats().len().min(programs.len())).collect();
        let (queue, (turns, replies)) = (&Mutex::new(programs), channel());
        let mut namesakes = FxHashMap::<Lookup, Vec<&Text>>::default();
        for (path, _) in self.members.by_path.iter().filter(|(_, member)| member.kind == Kind::Cobol) {
            namesakes.entry(Lookup::member(&member_name(path))).or_default().push(path);
        }
        let take = |(member, reply): Turn<'_>| {
            // The other process had no program but this one, and `COPY` can take in a program.
            let missed_one = |lookup: &Lookup| namesakes.get(lookup).is_some_and(|paths| *paths != [&member.path]);
            let reply = reply.and_then(|bytes| decode::<Reply>(&bytes));
            finish(member, reply.filter(|reply| !reply.lookups.iter().any(missed_one)).map(Reply::into_unit))
        };
        std::thread::scope(|threads| {
            threads.spawn(move || self.dispatch(first, queue, peers, |turn| _ = turns.send(turn)));
            let own = own.into_iter().map(|member| (member, None));
            own.chain(in_turn(queue, replies)).par_bridge().map(take).collect()
        })
    }

    /// Keeps every seat taken. What a lost process had is handed back unread.
    fn dispatch<'a>(
        self,
        first: Vec<&'a Arc<Member>>,
        queue: &Queue<'a>,
        peers: &dyn Peers,
        hand_back: impl Fn(Turn<'a>),
    ) {
        let seats = peers.seats();
        let (mut brief, mut briefed, mut open) = (None, Vec::new(), FxHashMap::default());
        let mut ask = |(seat, member): (usize, &'a Arc<Member>)| {
            let process = seats[seat];
            if !briefed.contains(&process) {
                briefed.push(process);
                peers.send(process, seat, brief.get_or_insert_with(|| self.brief()).clone());
            }
            let program = Sent::of(member).expect("programs are among the kinds that are sent");
            peers.send(process, seat, encode(&Request::<()>::Read(program)));
            (seat, member)
        };
        open.extend(first.into_iter().enumerate().map(&mut ask));
        while !open.is_empty()
            && let Some((seat, reply)) = peers.reply()
        {
            let Some(member) = open.remove(&seat) else { continue };
            open.extend(next(queue).map(|member| ask((seat, member))));
            hand_back((member, Some(reply)));
        }
        open.into_values().for_each(|member| hand_back((member, None)));
    }

    fn brief(self) -> Vec<u8> {
        let all = &self.members.by_path;
        let copied = || all.values().filter(|member| member.kind != Kind::Cobol && member.text.is_some());
        let mut members: Vec<Sent> = copied().filter_map(|member| Sent::of(member)).collect();
        let mut holders: Vec<&Arc<Member>> =
            members.iter().filter_map(|sent| all.get(given_file(&sent.path))).collect();
        holders.retain(|holder| holder.is_library && !holder.parts.is_empty());
        holders.dedup_by(|one, other| Arc::ptr_eq(one, other));
        members.extend(holders.into_iter().filter_map(|holder| Sent::of(&Member::unusable(&holder.path))));
        encode(&Request::Brief((self.readers, members, self.screens, self.ims)))
    }
}

/// Replies go before unread programs, so that few wait in memory.
fn in_turn<'a>(queue: &Queue<'a>, replies: Receiver<Turn<'a>>) -> impl Iterator<Item = Turn<'a>> {
    std::iter::from_fn(move || {
        replies.try_recv().ok().or_else(|| Some((next(queue)?, None))).or_else(|| replies.recv().ok())
    })
}

impl Reply {
    fn into_unit(self) -> Unit {
        let Self { lookups, included, body } = self;
        let summary = Arc::new(Summary::of(&body, Wiring::default()));
        let body = Body { flow: body.flow.clone(), references: body.references[..].into(), whole: body };
        Unit { summary, body, lookups, included, is_included: false, superseded_by: None }
    }
}

/// The other end of [`Peers`].
#[derive(Default)]
pub struct Peer(Option<Arc<(Readers, Members, Screens, Catalogue)>>);

impl Peer {
    /// Takes the requests in order. One that wants a reply gives the work that makes it, for any thread with a large stack.
    pub fn take(&mut self, request: &[u8]) -> Result<Option<impl FnOnce() -> Vec<u8> + Send + use<>>> {
        match (decode::<Request<(Readers, Vec<Sent>, Screens, Catalogue)>>(request), &self.0) {
            (Some(Request::Brief((readers, sent, screens, ims))), _) => {
                let mut members = Members::default();
                sent.into_iter().for_each(|sent| members.insert(sent.into_member()));
                self.0 = Some(Arc::new((readers, members, screens, ims)));
                Ok(None)
            }
            (Some(Request::Read(program)), Some(brief)) => {
                let brief = brief.clone();
                Ok(Some(move || {
                    let (readers, members, screens, ims) = &*brief;
                    let Unit { lookups, included, body, .. } =
                        readers.read(&program.into_member(), false, members, screens, ims);
                    encode(&Reply { lookups, included, body: body.whole })
                }))
            }
            _ => Err(Error::new(ErrorKind::Service, "process 0 sent a request that this one cannot read")),
        }
    }
}
