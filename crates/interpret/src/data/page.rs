//! Code pages and collating sequences.

use std::cmp::Ordering;

use shallflow_exact::{Alphabet, AlphabetEntry, Character, Dialect, Literal};

use crate::StopKind;
use crate::stop::Step;

/// The Latin-1 character of each byte of code page 037.
static FROM_EBCDIC: [u8; 256] = *b"\
    \x00\x01\x02\x03\x9c\x09\x86\x7f\x97\x8d\x8e\x0b\x0c\x0d\x0e\x0f\
    \x10\x11\x12\x13\x9d\x85\x08\x87\x18\x19\x92\x8f\x1c\x1d\x1e\x1f\
    \x80\x81\x82\x83\x84\x0a\x17\x1b\x88\x89\x8a\x8b\x8c\x05\x06\x07\
    \x90\x91\x16\x93\x94\x95\x96\x04\x98\x99\x9a\x9b\x14\x15\x9e\x1a\
    \x20\xa0\xe2\xe4\xe0\xe1\xe3\xe5\xe7\xf1\xa2\x2e\x3c\x28\x2b\x7c\
    \x26\xe9\xea\xeb\xe8\xed\xee\xef\xec\xdf\x21\x24\x2a\x29\x3b\xac\
    \x2d\x2f\xc2\xc4\xc0\xc1\xc3\xc5\xc7\xd1\xa6\x2c\x25\x5f\x3e\x3f\
    \xf8\xc9\xca\xcb\xc8\xcd\xce\xcf\xcc\x60\x3a\x23\x40\x27\x3d\x22\
    \xd8\x61\x62\x63\x64\x65\x66\x67\x68\x69\xab\xbb\xf0\xfd\xfe\xb1\
    \xb0\x6a\x6b\x6c\x6d\x6e\x6f\x70\x71\x72\xaa\xba\xe6\xb8\xc6\xa4\
    \xb5\x7e\x73\x74\x75\x76\x77\x78\x79\x7a\xa1\xbf\xd0\xdd\xde\xae\
    \x5e\xa3\xa5\xb7\xa9\xa7\xb6\xbc\xbd\xbe\x5b\x5d\xaf\xa8\xb4\xd7\
    \x7b\x41\x42\x43\x44\x45\x46\x47\x48\x49\xad\xf4\xf6\xf2\xf3\xf5\
    \x7d\x4a\x4b\x4c\x4d\x4e\x4f\x50\x51\x52\xb9\xfb\xfc\xf9\xfa\xff\
    \x5c\xf7\x53\x54\x55\x56\x57\x58\x59\x5a\xb2\xd4\xd6\xd2\xd3\xd5\
    \x30\x31\x32\x33\x34\x35\x36\x37\x38\x39\xb3\xdb\xdc\xd9\xda\x9f";

static TO_EBCDIC: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[FROM_EBCDIC[byte] as usize] = byte as u8;
        byte += 1;
    }
    table
};

/// How a dialect holds text: code page 037 under `ibm`, and the bytes of UTF-8 under `gnucobol`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Page(pub Dialect);

impl Page {
    #[inline]
    pub(crate) fn is_ibm(self) -> bool {
        self.0 == Dialect::Ibm
    }

    /// The byte for a Latin-1 character.
    #[inline]
    pub fn byte(self, latin: u8) -> u8 {
        if self.is_ibm() { TO_EBCDIC[usize::from(latin)] } else { latin }
    }

    #[inline]
    pub fn latin(self, byte: u8) -> u8 {
        if self.is_ibm() { FROM_EBCDIC[usize::from(byte)] } else { byte }
    }

    #[inline]
    pub fn space(self) -> u8 {
        self.byte(b' ')
    }

    pub fn bytes(self, latin: &[u8]) -> Vec<u8> {
        latin.iter().map(|&latin| self.byte(latin)).collect()
    }

    /// Text as a program holds it. The error is a character that the code page lacks.
    pub fn encode(self, text: &[u8]) -> Result<Vec<u8>, char> {
        str::from_utf8(text).map_or_else(|_| Ok(self.bytes(text)), |text| self.encode_text(text))
    }

    pub fn encode_text(self, text: &str) -> Result<Vec<u8>, char> {
        if self.is_ibm() && !text.is_ascii() {
            return text.chars().map(|one| self.single(one).ok_or(one)).collect();
        }
        Ok(self.bytes(text.as_bytes()))
    }

    /// A program's bytes as text for the user.
    pub fn decode(self, bytes: &[u8]) -> Vec<u8> {
        if !self.is_ibm() {
            return bytes.to_vec();
        }
        bytes.iter().map(|&byte| char::from(self.latin(byte))).collect::<String>().into_bytes()
    }

    /// The euro has the place that code page 1140 gives it.
    pub(crate) fn single(self, character: char) -> Option<u8> {
        u8::try_from(if character == '€' { '¤' } else { character }).ok().map(|latin| self.byte(latin))
    }

    pub(crate) fn text(self, text: &[u8]) -> Step<Vec<u8>> {
        self.encode(text).map_err(lacks)
    }

    /// For a name or a message: without the padding around it.
    pub fn string(self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(&self.decode(bytes)).trim_matches([' ', '\0']).to_owned()
    }

    pub(crate) fn literal(self, literal: &Literal) -> Step<Vec<u8>> {
        match literal {
            Literal::Text(text) => self.encode_text(text).map_err(lacks),
            Literal::Bytes(bytes) => Ok(bytes.clone()),
            Literal::Joined(parts) => {
                Ok(parts.iter().map(|part| self.literal(part)).collect::<Step<Vec<_>>>()?.concat())
            }
        }
    }

    pub(crate) fn character(self, character: Character) -> Step<u8> {
        match character {
            Character::Byte(byte) => Ok(byte),
            Character::Text(character) => self.single(character).ok_or_else(|| lacks(character)),
        }
    }

    /// Without the spaces at its end.
    pub(crate) fn trim_end(self, bytes: &[u8]) -> &[u8] {
        let space = self.space();
        &bytes[..bytes.iter().rposition(|&byte| byte != space).map_or(0, |last| last + 1)]
    }
}

fn lacks(character: char) -> crate::stop::Halt {
    StopKind::Unsupported.because(format!("the code page has no single byte for {character:?}"))
}

#[derive(Debug, Clone)]
pub struct Collation {
    /// The place of each byte. `None` for the native order.
    places: Option<Box<[u8; 256]>>,
    pub lowest: u8,
    pub highest: u8,
}

impl Collation {
    pub const NATIVE: Self = Self { places: None, lowest: 0, highest: 255 };

    pub fn new(alphabet: &Alphabet, page: Page) -> Step<Self> {
        let entries = match alphabet {
            Alphabet::Ascii if page.is_ibm() => return Ok(Self { places: Some(FROM_EBCDIC.into()), ..Self::NATIVE }),
            Alphabet::Ebcdic if !page.is_ibm() => return Ok(Self { places: Some(TO_EBCDIC.into()), ..Self::NATIVE }),
            Alphabet::Listed(entries) => entries,
            _ => return Ok(Self::NATIVE),
        };
        let mut groups: Vec<Vec<u8>> = Vec::new();
        for entry in entries {
            match entry {
                AlphabetEntry::Same(same) => {
                    groups.push(same.iter().map(|&one| page.character(one)).collect::<Step<_>>()?)
                }
                AlphabetEntry::Range(from, to) => match (page.character(*from)?, page.character(*to)?) {
                    (from, to) if from <= to => groups.extend((from..=to).map(|byte| vec![byte])),
                    (from, to) => groups.extend((to..=from).rev().map(|byte| vec![byte])),
                },
            }
        }
        groups.extend((0..=255).map(|byte| vec![byte]));
        let (mut places, mut is_placed, mut order) = ([0; 256], [false; 256], Vec::new());
        let mut place = 0u8;
        for group in groups {
            let before = order.len();
            for byte in group {
                if !std::mem::replace(&mut is_placed[usize::from(byte)], true) {
                    places[usize::from(byte)] = place;
                    order.push(byte);
                }
            }
            place = place.saturating_add(u8::from(order.len() > before));
        }
        Ok(Self { places: Some(places.into()), lowest: order[0], highest: order[255] })
    }

    #[inline]
    pub fn place(&self, byte: u8) -> u8 {
        self.places.as_ref().map_or(byte, |places| places[usize::from(byte)])
    }

    pub fn byte_at(&self, place: u8) -> Option<u8> {
        (0..=255).find(|&byte| self.place(byte) == place)
    }

    /// The shorter is taken as padded.
    pub fn compare(&self, left: &[u8], right: &[u8], padding: u8) -> Ordering {
        let shared = left.len().min(right.len());
        let start = match (&self.places, left[..shared].cmp(&right[..shared])) {
            (_, Ordering::Equal) => shared,
            (None, order) => return order,
            (Some(_), _) => 0,
        };
        let place = |bytes: &[u8], at: usize| self.place(bytes.get(at).copied().unwrap_or(padding));
        let mut orders = (start..left.len().max(right.len())).map(|at| place(left, at).cmp(&place(right, at)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}
