//! `SPECIAL-NAMES` and the collating sequence.

use shallflow_cobol_syntax::tree::{self, SpecialName};

use super::scope::Symbol;
use super::{Lowered, Lowerer};
use crate::{Alphabet, AlphabetEntry, Character, Class, Currency, Dialect, Expr, Figurative, Literal};

impl Lowerer<'_> {
    pub(super) fn special_names(&mut self, environment: &tree::Environment) {
        self.scope().functions.clone_from(&environment.functions);
        // Symbolic characters may name an alphabet that comes after them.
        let is_symbolic = |name: &SpecialName| matches!(name, SpecialName::Symbolic { alphabet: Some(_), .. });
        for late in [false, true] {
            for (span, name) in environment.special_names.iter().filter(|(_, name)| is_symbolic(name) == late) {
                self.here = (*span).into();
                let outcome = self.special_name(name);
                self.or_fault(outcome);
            }
        }
        if let Some(name) = &environment.collating_sequence {
            let alphabet = self.alphabet_named(name);
            self.current().collation = self.or_fault(alphabet).unwrap_or_default();
        }
    }

    fn special_name(&mut self, name: &SpecialName) -> Lowered<()> {
        match name {
            SpecialName::Mnemonic { system, name, on, off } => {
                name.iter().for_each(|name| self.declare_plain(name, Symbol::Mnemonic(system.clone())));
                on.iter().for_each(|name| self.declare_plain(name, Symbol::SwitchState(system.clone(), true)));
                off.iter().for_each(|name| self.declare_plain(name, Symbol::SwitchState(system.clone(), false)));
            }
            SpecialName::Alphabet { name, alphabet } => {
                let alphabet = self.alphabet(alphabet)?;
                self.declare_plain(name, Symbol::Alphabet(alphabet));
            }
            SpecialName::Symbolic { characters, alphabet } => {
                let alphabet = self.maybe(alphabet.as_ref(), Self::alphabet_named)?.unwrap_or_default();
                for (name, position) in characters {
                    let literal = self.character_at(position, &alphabet)?;
                    self.declare_plain(name, Symbol::Constant(Expr::All(literal)));
                }
            }
            SpecialName::Constant { name, value } => self.declare_constant(name, value)?,
            SpecialName::Class { name, members } => {
                let ranges = self.each(members, Self::character_ranges)?.concat();
                self.declare_plain(name, Symbol::Class(Class::Listed { name: name.as_str().into(), ranges }));
            }
            SpecialName::Currency { sign, symbol } => {
                let symbol = symbol.as_ref().unwrap_or(sign).chars().next().ok_or("the currency sign is empty")?;
                self.scope().currencies.push(Currency { symbol, sign: sign.as_str().into() });
            }
            SpecialName::DecimalComma => self.current().decimal_comma = true,
            SpecialName::SeparateSign => self.scope().has_separate_signs = true,
            SpecialName::CrtStatus(item) | SpecialName::Cursor(item) => self.scope().screen_status.push(item.clone()),
        }
        Ok(())
    }

    pub(super) fn alphabet_named(&mut self, name: &tree::Name) -> Lowered<Alphabet> {
        match (self.lookup(name, &[])?, name.as_str()) {
            (Some(Symbol::Alphabet(alphabet)), _) => Ok(alphabet.clone()),
            (None, "NATIVE") => Ok(Alphabet::Native),
            (None, "EBCDIC") => Ok(Alphabet::Ebcdic),
            (None, "ASCII" | "STANDARD-1" | "STANDARD-2") => Ok(Alphabet::Ascii),
            _ => Err(format!("the alphabet {name} is not defined")),
        }
    }

    fn alphabet(&mut self, alphabet: &tree::Alphabet) -> Lowered<Alphabet> {
        let positions = match alphabet {
            tree::Alphabet::Native => return Ok(Alphabet::Native),
            tree::Alphabet::Ascii => return Ok(Alphabet::Ascii),
            tree::Alphabet::Ebcdic => return Ok(Alphabet::Ebcdic),
            tree::Alphabet::Other(name) => return Err(format!("the alphabet {name} is not known")),
            tree::Alphabet::Listed(positions) => positions,
        };
        let mut entries = Vec::new();
        for (range, also) in positions {
            entries.extend(self.character_ranges(range)?.into_iter().map(|(first, last)| match range.last {
                Some(_) => AlphabetEntry::Range(first, last),
                None => AlphabetEntry::Same(vec![first]),
            }));
            let also = self.each(also, Self::characters)?.concat();
            if let Some(AlphabetEntry::Same(same)) = entries.last_mut() {
                same.extend(also);
            }
        }
        Ok(Alphabet::Listed(entries))
    }

    fn character_ranges(&mut self, range: &tree::ValueRange) -> Lowered<Vec<(Character, Character)>> {
        let first = self.characters(&range.first)?;
        match (first.as_slice(), self.maybe(range.last.as_ref(), Self::characters)?.as_deref()) {
            (all, None) => Ok(all.iter().map(|character| (*character, *character)).collect()),
            ([first], Some([last])) => Ok(vec![(*first, *last)]),
            _ => Err("each end of a range must be one character".to_owned()),
        }
    }

    fn characters(&mut self, value: &tree::Expr) -> Lowered<Vec<Character>> {
        Ok(match self.constant(value)? {
            Expr::Number(_) => vec![Character::Byte(self.ordinal(value)?)],
            Expr::Literal(literal) | Expr::All(literal) => characters_of(&literal),
            Expr::Figurative(Figurative::Zero) => vec![Character::Text('0')],
            Expr::Figurative(Figurative::Space) => vec![Character::Text(' ')],
            Expr::Figurative(Figurative::Quote) => vec![Character::Text('"')],
            Expr::Figurative(Figurative::HighValue) => vec![Character::Byte(u8::MAX)],
            _ => vec![Character::Byte(0)],
        })
    }

    /// A position counted from 1, as one counted from 0.
    fn ordinal(&mut self, position: &tree::Expr) -> Lowered<u8> {
        let index = self.count(position)?.checked_sub(1).and_then(|index| u8::try_from(index).ok());
        index.ok_or_else(|| "a character's position must be from 1 to 256".to_owned())
    }

    fn character_at(&mut self, position: &tree::Expr, alphabet: &Alphabet) -> Lowered<Literal> {
        let index = self.ordinal(position)?;
        match (alphabet, self.unit.dialect) {
            (Alphabet::Native, _) | (Alphabet::Ebcdic, Dialect::Ibm) | (Alphabet::Ascii, Dialect::GnuCobol) => {
                Ok(Literal::Bytes(vec![index]))
            }
            (Alphabet::Ascii, _) if index.is_ascii() => Ok(Literal::Text(char::from(index).to_string().into())),
            _ => Err("symbolic characters of this alphabet are not supported".to_owned()),
        }
    }

    /// The system's name for a device, a channel or a switch.
    pub(super) fn system_name(&self, name: &str) -> Option<tree::Name> {
        match self.lookup(name, &[]) {
            Ok(Some(Symbol::Mnemonic(system))) => Some(system.clone()),
            Ok(None) => Some(name.into()),
            _ => None,
        }
    }
}

fn characters_of(literal: &Literal) -> Vec<Character> {
    match literal {
        Literal::Text(text) => text.chars().map(Character::Text).collect(),
        Literal::Bytes(bytes) => bytes.iter().copied().map(Character::Byte).collect(),
        Literal::Joined(parts) => parts.iter().flat_map(characters_of).collect(),
    }
}

pub fn switch_number(system: &str) -> Lowered<u8> {
    let number = ["UPSI-", "SWITCH-", "SW-"].iter().find_map(|prefix| system.strip_prefix(prefix)?.parse().ok());
    number.filter(|number| *number <= 36).ok_or_else(|| format!("the switch {system} is not known"))
}
