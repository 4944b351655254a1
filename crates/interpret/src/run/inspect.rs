//! `INSPECT`.

use std::ops::Range;

use memchr::memmem;
use shallflow_exact::{Bounds, Converting, Expr, Inspect, Matching, Pattern, Usage};

use super::{Run, unsupported};
use crate::StopKind;
use crate::data::{Shape, Value, repeated};
use crate::stop::Step;

/// One phrase, ready to look for.
struct Sought<'a> {
    matching: &'a Matching,
    /// Empty for `CHARACTERS`.
    bytes: Vec<u8>,
    within: Range<usize>,
}

impl Sought<'_> {
    fn size(&self) -> usize {
        self.bytes.len().max(1)
    }

    fn is_at(&self, text: &[u8], at: usize) -> bool {
        at >= self.within.start && at + self.size() <= self.within.end && text[at..].starts_with(&self.bytes)
    }
}

impl<'a> Run<'a, '_> {
    pub(super) fn inspect(&mut self, statement: &'a Inspect) -> Step {
        let page = self.page;
        let place = if let Expr::Item(subject) = &statement.subject { Some(self.locate(subject)?) } else { None };
        // A signed number is inspected without its sign, and keeps it.
        let (mut text, sign) = match place.map(|place| (place, place.shape)) {
            Some((place, Shape::Number(numeric))) if numeric.usage == Usage::Display && numeric.is_signed => {
                let (text, is_negative) = numeric.unsigned_text(self.bytes(place), page);
                (text, Some((numeric, is_negative)))
            }
            Some((place, _)) => (self.bytes(place).to_vec(), None),
            None => (self.operand_bytes(&statement.subject)?, None),
        };
        let (_, counts) = self.scan(&text, statement.tallying.iter().map(|(pattern, _)| pattern))?;
        for ((_, counter), found) in statement.tallying.iter().zip(counts) {
            self.add_to_counter(counter, found.len())?;
        }
        if statement.replacing.is_empty() && statement.converting.is_none() {
            return Ok(());
        }
        let (sought, matches) = self.scan(&text, statement.replacing.iter().map(|(pattern, _)| pattern))?;
        for (((_, by), sought), found) in statement.replacing.iter().zip(sought).zip(matches) {
            let by = self.replacement(by, sought.size())?;
            found.into_iter().for_each(|at| text[at as usize..][..by.len()].copy_from_slice(&by));
        }
        if let Some(converting) = &statement.converting {
            self.convert(converting, &mut text)?;
        }
        let place = place.ok_or_else(|| unsupported("INSPECT changes what is not an item"))?;
        match sign {
            Some((numeric, is_negative)) => {
                numeric.write_text(text.into_iter(), is_negative, self.bytes_mut(place), page)
            }
            None => self.bytes_mut(place).copy_from_slice(&text),
        }
        Ok(())
    }

    fn inspected_bytes(&mut self, operand: &'a Expr) -> Step<Vec<u8>> {
        self.value(operand)?.characters(self.page)
    }

    fn replacement(&mut self, by: &'a Expr, size: usize) -> Step<Vec<u8>> {
        let value = self.value(by)?;
        let bytes = value.characters(self.page)?;
        match value {
            Value::Repeated(_) | Value::Zero => Ok(repeated(&bytes, size)),
            _ if bytes.len() == size => Ok(bytes),
            _ => Err(StopKind::BadData.because(format!("INSPECT replaces {size} characters by {}", bytes.len()))),
        }
    }

    fn convert(&mut self, converting: &'a Converting, text: &mut [u8]) -> Step {
        let from = self.inspected_bytes(&converting.from)?;
        let to = self.replacement(&converting.to, from.len())?;
        let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
        from.iter().zip(to).rev().for_each(|(&from, to)| table[usize::from(from)] = to);
        let within = self.bounded(&converting.bounds, text)?;
        text[within].iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
        Ok(())
    }

    fn bounded(&mut self, bounds: &'a Bounds, text: &[u8]) -> Step<Range<usize>> {
        let mut within = 0..text.len();
        if let Some(after) = &bounds.after {
            let after = self.inspected_bytes(after)?;
            within.start = memmem::find(text, &after).map_or(text.len(), |at| at + after.len());
        }
        if let Some(before) = &bounds.before {
            let from = if bounds.is_after_first && !self.page.is_ibm() { within.start } else { 0 };
            let found = memmem::find(&text[from..], &self.inspected_bytes(before)?);
            within.end = found.map_or(text.len(), |at| from + at).max(within.start);
        }
        Ok(within)
    }

    /// The phrases, and where each matches. No character is in two matches.
    fn scan(
        &mut self,
        text: &[u8],
        patterns: impl Iterator<Item = &'a Pattern>,
    ) -> Step<(Vec<Sought<'a>>, Vec<Vec<u32>>)> {
        let mut sought = Vec::new();
        for Pattern { matching, bounds } in patterns {
            let bytes = match matching {
                Matching::Characters => Vec::new(),
                Matching::All(what) | Matching::Leading(what) | Matching::First(what) | Matching::Trailing(what) => {
                    self.inspected_bytes(what)?
                }
            };
            self.machine.spend(text.len() * (1 + bytes.len() / 128) / 16)?;
            sought.push(Sought { matching, bytes, within: self.bounded(bounds, text)? });
        }
        let has_trailing = sought.iter().any(|one| matches!(one.matching, Matching::Trailing(_)));
        let found =
            if self.page.is_ibm() && !has_trailing { by_position(text, &sought) } else { by_phrase(text, &sought) };
        Ok((sought, found))
    }
}

/// The standard's way: at each position, the first phrase that matches.
fn by_position(text: &[u8], sought: &[Sought]) -> Vec<Vec<u32>> {
    let mut found = vec![Vec::new(); sought.len()];
    let mut at = 0;
    while at < text.len() {
        let chosen = sought.iter().zip(&mut found).find(|(one, found)| {
            let may_match = match one.matching {
                Matching::First(_) => found.is_empty(),
                Matching::Leading(_) => at == one.within.start + found.len() * one.size(),
                _ => true,
            };
            may_match && one.is_at(text, at)
        });
        at += chosen.map_or(1, |(one, found)| {
            found.push(at as u32);
            one.size()
        });
    }
    found
}

/// GnuCOBOL's way: each phrase goes over all that the earlier ones have left.
fn by_phrase(text: &[u8], sought: &[Sought]) -> Vec<Vec<u32>> {
    let mut is_taken = vec![false; text.len()];
    let matches = sought.iter().map(|one| {
        let size = one.size();
        let mut take = |&at: &usize| {
            let is_free = one.is_at(text, at) && !is_taken[at..at + size].contains(&true);
            if is_free {
                is_taken[at..at + size].fill(true);
            }
            is_free
        };
        let positions = one.within.start..(one.within.end + 1).saturating_sub(size);
        let found: Vec<_> = match one.matching {
            Matching::Leading(_) => positions.step_by(size).take_while(take).collect(),
            Matching::Trailing(_) => positions.rev().step_by(size).take_while(take).collect(),
            Matching::First(_) => positions.into_iter().find(&mut take).into_iter().collect(),
            _ => positions.filter(take).collect(),
        };
        found.into_iter().map(|at| at as u32).collect()
    });
    matches.collect()
}
