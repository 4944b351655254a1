//! Runs a program in the interpreter, from its text.

use shallflow_cobol_syntax::text::{Found, Library, Options, Request, expand, lex};
use shallflow_exact::{Dialect, Text, lower::lower};
use shallflow_interpret::{InMemory, Limits, Machine, Module};

use crate::program::Outcome;

struct NoCopybooks;

impl Library for NoCopybooks {
    fn find(&mut self, _: &Request, _: &Text, _: bool) -> Option<Found> {
        None
    }
}

pub fn run(name: &str, source: &str) -> Outcome {
    let expanded = expand(&format!("{name}.cbl").into(), lex(source, Options::default()), &mut NoCopybooks);
    let module = Module::new(lower(&expanded, Dialect::GnuCobol));
    let mut world = InMemory::default();
    let ending = Machine::new(&mut world, &mut |_| Ok(Some(module.clone())), Limits::default()).run(name);
    Outcome { output: world.output, fault: ending.err().map(|stop| stop.to_string()) }
}
