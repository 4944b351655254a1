//! Record layouts, which programs share through copybooks or keep in their own storage.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::listing::Listing;
use super::words::{AMOUNTS, CODES, QUALIFIERS, STATES, TEXTS};
use super::{File, pick};

/// A one-letter field, with the name and value of each of its 88-levels.
pub struct Code {
    pub name: String,
    pub states: Vec<(String, char)>,
}

pub struct Record {
    pub folder: String,
    pub member: String,
    /// What every name of the record starts with.
    pub prefix: String,
    pub amounts: Vec<String>,
    pub texts: Vec<String>,
    pub codes: Vec<Code>,
}

impl Record {
    /// A record of about `fields` fields, with at least one of each kind.
    pub fn new(rng: &mut Rng, folder: String, member: String, prefix: &str, fields: usize) -> Self {
        let mut stems = |nouns: &[&str], count: usize| -> BTreeSet<String> {
            (0..=count).map(|_| format!("{prefix}-{}-{}", pick(rng, QUALIFIERS), pick(rng, nouns))).collect()
        };
        let amounts = Vec::from_iter(stems(AMOUNTS, fields * 4 / 10));
        let texts = Vec::from_iter(stems(TEXTS, fields * 5 / 10));
        let codes = stems(CODES, fields / 14);
        let code = |name: String| {
            let states = STATES.iter().cycle().skip(rng.u8(..).into()).zip('A'..).take(rng.u8(2..5).into());
            Code { states: states.map(|(state, value)| (format!("{name}-{state}"), value)).collect(), name }
        };
        Self { folder, member, prefix: prefix.to_owned(), amounts, texts, codes: codes.into_iter().map(code).collect() }
    }

    pub fn name(&self) -> String {
        format!("{}-RECORD", self.prefix)
    }

    pub fn lines(&self) -> usize {
        1 + self.amounts.len() + self.texts.len() + self.codes.iter().map(|code| 1 + code.states.len()).sum::<usize>()
    }

    pub fn declare(&self, listing: &mut Listing) {
        listing.code(0, &format!("01  {}.", self.name()));
        for name in &self.texts {
            listing.code(1, &format!("05  {name:30} PIC X({}).", 2 * name.len() - 10));
        }
        for name in &self.amounts {
            listing.code(1, &format!("05  {name:30} PIC S9(9)V99 COMP-3."));
        }
        for code in &self.codes {
            listing.code(1, &format!("05  {:30} PIC X.", code.name));
            code.states.iter().for_each(|(name, value)| listing.code(2, &format!("88  {name:30} VALUE '{value}'.")));
        }
    }

    pub(super) fn copybook(&self) -> File {
        let mut listing = Listing::new(false);
        listing.banner(&format!("Layout of the {} record", self.prefix.to_lowercase()));
        self.declare(&mut listing);
        listing.finish(format!("{}/cpy/{}.cpy", self.folder, self.member))
    }
}
