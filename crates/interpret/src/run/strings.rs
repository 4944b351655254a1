//! `STRING` and `UNSTRING`.

use memchr::memmem;
use shallflow_exact::{Concatenation, Expr, Reference, Unstring};

use super::{Outcome, Run};
use crate::data::Value;
use crate::stop::Step;

impl<'a> Run<'a, '_> {
    /// An operand's bytes as they are. A figurative constant is one character.
    pub(super) fn operand_bytes(&mut self, expr: &'a Expr) -> Step<Vec<u8>> {
        Ok(self.value(expr)?.into_bytes(self.page))
    }

    fn counter(&mut self, counter: &'a Reference) -> Step<i64> {
        let value = self.fetch(counter)?;
        self.integer_of(&value)
    }

    fn set_counter(&mut self, counter: &'a Reference, number: i128) -> Step {
        self.assign(&Value::whole(number, 1, self.page), counter)
    }

    pub(super) fn add_to_counter(&mut self, counter: &'a Reference, more: usize) -> Step {
        let old = self.counter(counter)?;
        self.set_counter(counter, i128::from(old) + more as i128)
    }

    /// Where `POINTER` points, counted from 0, if that is inside `size` bytes.
    fn starting_point(&mut self, pointer: Option<&'a Reference>, size: usize) -> Step<Option<usize>> {
        let position = pointer.map_or(Ok(1), |pointer| self.counter(pointer))?;
        Ok(usize::try_from(position.saturating_sub(1)).ok().filter(|at| *at < size))
    }

    pub(super) fn string(&mut self, statement: &'a Concatenation) -> Step<Outcome> {
        let target = self.locate_target(&statement.into)?;
        let Some(mut at) = self.starting_point(statement.pointer.as_ref(), target.size)? else {
            return Ok(Outcome::Raised);
        };
        let mut overflows = false;
        for (part, delimiter) in &statement.parts {
            let mut bytes = self.operand_bytes(part)?;
            if let Some(delimiter) = delimiter {
                bytes.truncate(memmem::find(&bytes, &self.operand_bytes(delimiter)?).unwrap_or(bytes.len()));
            }
            let taken = bytes.len().min(target.size - at);
            self.bytes_mut(target)[at..at + taken].copy_from_slice(&bytes[..taken]);
            at += taken;
            overflows = taken < bytes.len();
            if overflows {
                break;
            }
        }
        if let Some(pointer) = &statement.pointer {
            self.set_counter(pointer, at as i128 + 1)?;
        }
        Ok(Outcome::raised_if(overflows))
    }

    pub(super) fn unstring(&mut self, statement: &'a Unstring) -> Step<Outcome> {
        let source = self.operand_bytes(&statement.from)?;
        let Some(mut at) = self.starting_point(statement.pointer.as_ref(), source.len())? else {
            return Ok(Outcome::Raised);
        };
        let mut delimiters = Vec::new();
        for delimiter in &statement.delimiters {
            delimiters.push((self.operand_bytes(&delimiter.value)?, delimiter.is_all));
        }
        let mut filled = 0;
        for target in &statement.into {
            let rest = &source[at..];
            if rest.is_empty() {
                break;
            }
            self.machine.spend_on(rest.len() * delimiters.len())?;
            let place = self.locate_target(&target.field)?;
            let found = delimiters.iter().filter(|(bytes, _)| !bytes.is_empty());
            let found = found
                .filter_map(|delimiter| Some((memmem::find(rest, &delimiter.0)?, delimiter)))
                .min_by_key(|found| found.0);
            let length = match (found, place.shape) {
                (Some((length, _)), _) => length,
                _ if !delimiters.is_empty() => rest.len(),
                (_, crate::data::Shape::Number(numeric)) => rest.len().min(numeric.digits as usize),
                _ => rest.len().min(place.size),
            };
            self.store(&Value::text(rest[..length].to_vec()), place)?;
            at += length;
            if let Some((_, (bytes, is_all))) = found {
                at += bytes.len();
                while *is_all && source[at..].starts_with(bytes) {
                    at += bytes.len();
                }
            }
            if let Some(holder) = &target.delimiter {
                self.assign(&Value::text(found.map(|(_, (bytes, _))| bytes.clone()).unwrap_or_default()), holder)?;
            }
            if let Some(count) = &target.count {
                self.set_counter(count, length as i128)?;
            }
            filled += 1;
        }
        if let Some(pointer) = &statement.pointer {
            self.set_counter(pointer, at as i128 + 1)?;
        }
        if let Some(tally) = &statement.tallying {
            self.add_to_counter(tally, filled)?;
        }
        Ok(Outcome::raised_if(at < source.len()))
    }
}
