//! Reads the example estate, raises a limit in memory, and prints the rules that change.
//!
//! `cargo run --example embed`

use std::error::Error;
use std::fs;
use std::path::Path;

use shallflow::{Engine, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let estate = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/estate");
    let mut engine = Engine::open(&estate, &Options::default().set("workers", "2")?)?;
    engine.scan()?;
    println!("{} business rules", engine.requirements().filter(|rule| rule.is_business()).count());

    let limits = fs::read_to_string(estate.join("cpy/BANKLIM.cpy"))?.replace("500.00", "750.00");
    let update = engine.apply([("cpy/BANKLIM.cpy", Some(limits))])?;
    println!("{} changed; units extracted again: {}", update.changed().len(), update.extractions());
    for (old, new) in update.changed().filter(|(old, new)| old.statement() != new.statement()) {
        println!("{}\n  was: {}\n  now: {}", new.place(), old.statement(), new.statement());
    }
    Ok(())
}
