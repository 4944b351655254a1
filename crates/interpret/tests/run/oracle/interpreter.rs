//! Runs a program in the interpreter, from its text.

use shallflow_exact::Dialect;
use shallflow_interpret::{InMemory, Limits, Machine};

use super::program::Outcome;

pub fn run(name: &str, source: &str) -> Outcome {
    let module = crate::module(source, Dialect::GnuCobol);
    let mut world = InMemory::default();
    let ending = Machine::new(&mut world, &mut |_| Ok(Some(module.clone())), Limits::default()).run(name);
    Outcome { output: world.output, fault: ending.err().map(|stop| stop.to_string()) }
}
