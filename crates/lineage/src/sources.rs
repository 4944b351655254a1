//! Which stores feed which, with no store between.

use rayon::prelude::*;
use shallflow_dataflows::hash64;
use shallflow_model::flow::{Bytes, End};
use shallflow_model::tidy;

use crate::Atlas;
use crate::closure::{self, Pass, Tap};
use crate::file::File;
use crate::hops::Turn;
use crate::passes::{argument_port, parameter_port, store_port};

impl Atlas {
    /// Each store and one that feeds it, in order.
    pub fn feeders(&self) -> Vec<(u64, u64)> {
        let files = Vec::from_iter(self.files()).into_par_iter();
        let passes = files.flat_map_iter(|file| file.passes().iter().copied().chain(self.crossings(file)));
        let [reads, writes] = [false, true].map(|is_outward| {
            let tap =
                |[file, name, step, store]: [u64; 4]| Tap { port: store_port(file, name, is_outward), store, step };
            Vec::from_iter(self.meanings.starting(&[]).map(tap))
        });
        closure::feeders(passes.collect(), &reads, &writes)
    }

    /// The passes between a file's arguments and the parameters of its callees.
    fn crossings(&self, file: &File) -> Vec<Pass> {
        let argument = |end: End| if let End::Argument(call, position) = end { Some((call, position)) } else { None };
        let mut arguments: Vec<(u32, u32)> = file.flow.ports.iter().filter_map(|port| argument(port.end)).collect();
        tidy(&mut arguments);
        let mut passes = Vec::new();
        for (index, position) in arguments {
            let (call, site) = (&file.flow.calls[index as usize], hash64(&(file.key, index)));
            let [given, back] = [true, false].map(|is_outward| argument_port(file.key, index, position, is_outward));
            let mut add = |from, turn, to| {
                passes.push(Pass { from, turn, to, source: Bytes::ALL, target: Bytes::ALL, is_copy: true })
            };
            let mut is_open = call.holder.is_some();
            for name in file.callee_keys(call) {
                let mut targets = self.callees.starting(&[file.key, name]).peekable();
                is_open |= targets.peek().is_none();
                for [.., target, program] in targets {
                    let [entry, exit] =
                        [false, true].map(|is_outward| parameter_port(target, program, position, is_outward));
                    if call.is_transaction {
                        add(given, Turn::Forget, entry);
                    } else {
                        add(given, Turn::Down(site), entry);
                        add(exit, Turn::Up(site), back);
                    }
                }
            }
            if is_open {
                add(given, Turn::Straight, back);
            }
        }
        passes
    }
}
