//! Where a value goes when it leaves a file or a store, or where it came from.

use shallflow_dataflows::hash64;
use shallflow_model::flow::{Bytes, End, Medium, Port};

use crate::Atlas;
use crate::cases::CallSite;
use crate::file::{File, having};
use crate::kinds::{EVERY_KIND, Kinds};
use crate::walk::{At, Direction};

/// What a step of a walk does to its chain of calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Turn {
    Straight,
    /// Into a paragraph or a program, by the call with this number.
    Down(u64),
    Up(u64),
    /// Whatever called is no longer known.
    Forget,
}

pub struct Hop<'a> {
    pub to: At<'a>,
    /// Only these bytes go this way.
    pub window: Bytes,
    pub turn: Turn,
    /// It is there only when this job step runs. 0 for always.
    pub step: u64,
    /// To or from a store, the kinds of record that go this way.
    pub kinds: Kinds,
    /// The call by which it goes down or up.
    pub call: Option<CallSite<'a>>,
}

fn hop(to: At<'_>, turn: Turn) -> Hop<'_> {
    Hop { to, window: Bytes::ALL, turn, step: 0, kinds: EVERY_KIND, call: None }
}

fn values<'a>(file: &'a File, ports: &'a [Port]) -> impl Iterator<Item = At<'a>> {
    ports.iter().map(move |port| At::Value(file, port.value))
}

impl Atlas {
    /// From an outward port these lead forwards, and from an inward one backwards.
    pub(crate) fn hops<'a>(&'a self, file: &'a File, port: Port) -> Vec<Hop<'a>> {
        let (mut hops, end) = (Vec::new(), At::End(file, port.value, port.end));
        match port.end {
            End::Channel(channel) if self.is_ruled_out(file, channel) => {}
            End::Channel(channel) => match file.name_key(channel) {
                None => hops.push(hop(end, Turn::Straight)),
                Some(name) => {
                    let column = file.flow.channels[channel as usize].column.as_deref();
                    let meanings = self.meanings.starting(&[file.key, name]);
                    hops.extend(meanings.map(|[.., step, store]| Hop {
                        step,
                        kinds: self.kinds(store, file, &port),
                        ..hop(At::Store(store, column), Turn::Forget)
                    }));
                }
            },
            End::Argument(index, position) => {
                let call = &file.flow.calls[index as usize];
                let turn = if call.is_transaction { Turn::Forget } else { Turn::Down(hash64(&(file.key, index))) };
                // The bytes from here on come back as they went, by one callee or another.
                let (mut untouched, mut is_open) = (u32::MAX, call.holder.is_some());
                for name in file.callee_keys(call) {
                    let mut targets = self.callees.starting(&[file.key, name]).peekable();
                    is_open |= targets.peek().is_none();
                    for (target, program) in
                        targets.filter_map(|[.., target, program]| Some((self.file(target)?, program)))
                    {
                        for end in having(&target.doors, program, |it| it.0)
                            .iter()
                            .map(|(_, door)| End::Parameter(*door, position))
                        {
                            hops.extend(
                                values(target, target.ports_at(end, !port.is_outward))
                                    .map(|to| Hop { call: Some((file, index)), ..hop(to, turn) }),
                            );
                            let exit = target.ports_at(end, true).first();
                            untouched = untouched.min(exit.map_or(0, |exit| target.flow.end_of(exit)));
                        }
                    }
                }
                hops.extend(is_open.then(|| hop(end, Turn::Straight)));
                let window = Bytes { start: if is_open { 0 } else { untouched }, ..Bytes::ALL };
                hops.extend(
                    values(file, file.ports_at(port.end, !port.is_outward))
                        .map(|to| Hop { window, ..hop(to, Turn::Straight) }),
                );
            }
            End::Parameter(door, position) => {
                let mut is_run_by_job = false;
                for (caller, index) in self.calls_into(file, Some(door)) {
                    let call = &caller.flow.calls[index as usize];
                    let turn = if call.is_transaction { Turn::Forget } else { Turn::Up(hash64(&(caller.key, index))) };
                    hops.extend(
                        values(caller, caller.ports_at(End::Argument(index, position), !port.is_outward))
                            .map(|to| Hop { call: Some((caller, index)), ..hop(to, turn) }),
                    );
                    is_run_by_job |= caller.step_key(call.owner).is_some();
                }
                let is_called = self.callers.starting(&[file.key]).next().is_some();
                if !is_called && position != End::RETURN_CODE || is_run_by_job && !port.is_outward {
                    hops.push(hop(end, Turn::Straight));
                }
            }
        }
        hops
    }

    /// To the ports that read a store, or backwards to those that write it.
    pub(crate) fn store_hops<'a>(&'a self, store: u64, column: Option<&str>, direction: Direction) -> Vec<Hop<'a>> {
        let mut hops = Vec::new();
        for [_, file, name, step] in self.users.starting(&[store]) {
            let Some(file) = self.file(file) else { continue };
            for (index, channel) in file.channels_named(name) {
                if channel.medium != Medium::Spool
                    && column.zip(channel.column.as_deref()).is_none_or(|(one, other)| one == other)
                    && !self.is_ruled_out(file, index)
                {
                    let ports = file.ports_at(End::Channel(index), direction == Direction::Backwards);
                    hops.extend(ports.iter().map(|port| Hop {
                        step,
                        kinds: self.kinds(store, file, port),
                        ..hop(At::Value(file, port.value), Turn::Forget)
                    }));
                }
            }
        }
        hops
    }
}
